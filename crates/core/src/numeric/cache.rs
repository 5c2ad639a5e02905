//! Getting rows from memory before they are needed. Nothing here changes a result.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_variables))]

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

/// A block that will be read next. A loop that is busy with arithmetic asks for a line of it at each
/// step, so that memory works meanwhile.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    /// The address of a run of neighbouring bytes, and how many of them have been asked for.
    start: usize,
    done: usize,
    length: usize,
    /// The runs that are left, and the bytes from one's start to the next's.
    runs: usize,
    stride: usize,
    #[cfg(target_arch = "x86_64")]
    instructions: Option<pulp::core_arch::x86::Sse>,
}

impl Ahead {
    /// Up to `count` rows of `x` from the `first`.
    #[inline(always)]
    pub fn rows(x: MatRef<'_, f64>, first: usize, count: usize) -> Self {
        let first = first.min(x.nrows());
        let block = x.subrows(first, count.min(x.nrows() - first));
        let block = if block.row_stride() == 1 { block } else { block.transpose() };
        let is_plain = block.row_stride() == 1 && block.col_stride() > 0 && block.nrows() > 0;
        Self {
            start: block.as_ptr().addr(),
            done: 0,
            length: block.nrows() * size_of::<f64>(),
            runs: if is_plain { block.ncols() } else { 0 },
            stride: block.col_stride().unsigned_abs() * size_of::<f64>(),
            #[cfg(target_arch = "x86_64")]
            instructions: pulp::core_arch::x86::Sse::try_new(),
        }
    }

    /// The `index`th of `count` equal shares.
    pub fn share(self, index: usize, count: usize) -> Self {
        let [first, end] = [index, index + 1].map(|index| self.runs * index / count);
        Self { start: self.start + first * self.stride, runs: end - first, ..self }
    }

    /// Asks for one line, this many bytes into the block. Past the block, that does no harm.
    #[inline(always)]
    fn fetch_at(&self, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = self.instructions {
            let address = self.start.wrapping_add(bytes);
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
        }
    }

    /// Asks for the block's `index`th sixteen values, as if they were all in one run.
    #[inline(always)]
    pub fn fetch_pack(&self, index: usize) {
        self.fetch_at(2 * index * LINE);
        self.fetch_at((2 * index + 1) * LINE);
    }

    /// Asks for the next line.
    #[inline(always)]
    pub fn fetch(&mut self) {
        if self.runs > 0 {
            self.fetch_at(self.done);
            self.done += LINE;
            if self.done >= self.length {
                (self.start, self.done, self.runs) = (self.start + self.stride, 0, self.runs - 1);
            }
        }
    }
}
