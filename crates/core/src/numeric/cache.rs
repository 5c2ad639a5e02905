//! Getting rows from memory before they are needed. Nothing here changes a result.

use faer::MatRef;

/// The bytes that memory serves at a time.
const LINE: usize = 64;

/// Brings a row-major block into cache in the order that it is stored, which memory serves
/// several times faster than the strides in which it is then read.
pub fn warm(block: MatRef<'_, f64>) {
    if let Some(block) = block.try_as_row_major() {
        let lines = block.row_iter().flat_map(|row| row.as_slice().iter().step_by(LINE / size_of::<f64>()));
        std::hint::black_box(lines.fold(0, |bits, value| bits | value.to_bits()));
    }
}

/// Rows that will be read next. A loop that is busy with arithmetic asks for a line of them at each
/// step, so that memory works meanwhile.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    next: usize,
    end: usize,
    #[cfg(target_arch = "x86_64")]
    instructions: Option<pulp::core_arch::x86::Sse>,
}

impl Ahead {
    /// Up to `count` rows of `x` from the `first`, if they are stored one after another.
    pub fn rows(x: MatRef<'_, f64>, first: usize, count: usize) -> Self {
        if !Self::serves(x) {
            return Self::default();
        }
        let address = |row: usize| x.as_ptr().addr() + row.min(x.nrows()) * x.ncols() * size_of::<f64>();
        Self {
            next: address(first),
            end: address(first + count),
            #[cfg(target_arch = "x86_64")]
            instructions: pulp::core_arch::x86::Sse::try_new(),
        }
    }

    /// The `index`th of `count` equal shares.
    pub fn share(self, index: usize, count: usize) -> Self {
        let edge = |index: usize| self.next + (self.end - self.next) * index / count;
        Self { next: edge(index), end: edge(index + 1), ..self }
    }

    /// Whether it can fetch from this matrix.
    pub fn serves(x: MatRef<'_, f64>) -> bool {
        cfg!(target_arch = "x86_64") && x.col_stride() == 1 && x.row_stride() == x.ncols() as isize
    }

    #[inline(always)]
    pub fn fetch(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = self.instructions {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(self.next));
        }
        self.next = self.end.min(self.next + LINE);
    }
}
