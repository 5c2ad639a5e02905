//! Reading runs of numeric fields, without copying them or checking them as text.

use wide::u8x16;

use crate::{
    DecimalMark,
    cell::{long, plain_number, short},
};

/// Bytes searched at once for the ends of fields.
const WINDOW: usize = 64;
/// A stretch of text ends after this many windows, or once it has this many fields.
const MOST_WINDOWS: usize = 64;
const ENOUGH_FIELDS: usize = 256;
const ROOM: usize = ENOUGH_FIELDS + WINDOW;

/// Reads the numbers in a text from its start to its end.
///
/// It looks a stretch ahead, cuts that at every separator and line end, and reads all the plain numbers in it at
/// once. It knows nothing of quotes or padding, so a value counts only if a field proves to start where it did.
pub struct Runs<'a> {
    text: &'a [u8],
    separator: u8,
    /// Whether several separators count as one.
    repeats: bool,
    mark: Option<DecimalMark>,
    /// Where each field of the stretch starts. Each ends one byte before the next.
    starts: [usize; ROOM + 1],
    /// NaN where a field is not a number in the commonest forms.
    values: [f64; ROOM],
    fields: usize,
    /// The first of the `fields` that has not been passed.
    next: usize,
}

impl<'a> Runs<'a> {
    pub fn new(text: &'a [u8], separator: u8, repeats: bool, mark: Option<DecimalMark>) -> Self {
        Self { text, separator, repeats, mark, starts: [0; _], values: [0.0; _], fields: 0, next: 0 }
    }

    /// Reads the fields from `start` into `slots`, `stride` apart, up to the end of their row or the first that is
    /// not a plain number. Returns how many were read, and where the last ended.
    #[inline(never)]
    pub fn read(&mut self, mut start: usize, slots: &mut [f64], stride: usize) -> (usize, usize) {
        let Self { text, separator, repeats, mark, .. } = *self;
        let (mut slot, mut last_end) = (0, start);
        'stretches: while self.seek(start) {
            if self.starts[self.next] != start {
                self.values[self.next] = f64::NAN;
            }
            for field in self.next..self.fields.min(ROOM) {
                let (value, end) = (self.values[field], self.starts[field + 1] - 1);
                let value = if value.is_nan() { uncommon(text, start, end, mark) } else { Some(value) };
                let goes_on = match (value, slots.get_mut(slot)) {
                    (Some(value), Some(place)) => {
                        (*place, slot, last_end) = (value, slot + stride, end);
                        true
                    }
                    _ => repeats && start == end,
                };
                if !goes_on || text.get(end) != Some(&separator) {
                    self.next = field;
                    break 'stretches;
                }
                start = end + 1;
            }
            self.next = self.fields;
        }
        (slot / stride, last_end)
    }

    /// Moves on to the field in which `position` lies. Returns whether its end is in sight.
    #[inline(always)]
    fn seek(&mut self, position: usize) -> bool {
        while self.next < self.fields && self.starts[self.next + 1] <= position {
            self.next += 1;
        }
        if self.next == self.fields {
            vectorized(
                #[inline(always)]
                || self.look_ahead(position),
            );
        }
        self.next < self.fields
    }

    #[inline(always)]
    fn look_ahead(&mut self, start: usize) {
        // Two words are loaded from the start of each field, however short it is.
        let text = &self.text[start..];
        let windows = text[..text.len().saturating_sub(16)].as_chunks::<WINDOW>().0;
        let mut fields = 0;
        self.starts[0] = start;
        for (number, window) in windows.iter().take(MOST_WINDOWS).enumerate() {
            let mut ends = field_ends(window, self.separator);
            let Some(room) = self.starts[fields + 1..].first_chunk_mut::<WINDOW>() else { break };
            fields += ends.count_ones() as usize;
            // Writing four at a time, whether or not there are so many, spares a branch that is hard to predict.
            for four in room.as_chunks_mut::<4>().0 {
                for next_start in four {
                    *next_start = start + WINDOW * number + ends.trailing_zeros() as usize + 1;
                    ends &= ends.wrapping_sub(1);
                }
                if ends == 0 {
                    break;
                }
            }
        }
        (self.fields, self.next) = (fields, 0);

        // No field holds a line end, so that stands for no mark.
        let mark = self.mark.map_or(b'\n', DecimalMark::byte);
        let (starts, values) = (&self.starts[..=fields], &mut self.values[..fields]);
        if starts[fields] - start <= (short::LONGEST + 2) * fields {
            read_short(self.text, starts, mark, values);
        } else {
            values.fill(f64::NAN);
        }
        // Not stopping early lets the search be vectorised.
        if values.iter().fold(false, |any, value| any | value.is_nan()) {
            read_long(self.text, starts, mark, values);
        }
    }
}

/// Compiles `kernel` for each set of vector instructions, and runs the best. The bound lets it be inlined in each.
#[inline(always)]
fn vectorized(kernel: impl FnOnce()) {
    pulp::Arch::new().dispatch(kernel);
}

/// Gives each field its value if it is a short number, and else NaN.
#[inline(always)]
fn read_short(text: &[u8], starts: &[usize], mark: u8, values: &mut [f64]) {
    let mut words = [[0; 16]; ROOM];
    for (words, &start) in words.iter_mut().zip(&starts[..values.len()]) {
        words.copy_from_slice(&text[start..start + 16]);
    }
    for ((value, words), (start, next)) in values.iter_mut().zip(&words).zip(starts.iter().zip(&starts[1..]))
    {
        let words = bytemuck::cast::<_, [u64; 2]>(*words).map(u64::from_le);
        *value = short::value(words, (next - start - 1) as u64, mark);
    }
}

/// Gives each field that has no value yet its value, if it is a long number.
#[inline(always)]
fn read_long(text: &[u8], starts: &[usize], mark: u8, values: &mut [f64]) {
    for (value, (&start, &next)) in values.iter_mut().zip(starts.iter().zip(&starts[1..])) {
        if value.is_nan()
            && let Some(surroundings) = text[..next].last_chunk()
            && let Some(long) = long::decimal(surroundings, next - start - 1, mark)
        {
            *value = long;
        }
    }
}

/// A plain number that may be padded or quoted, or have an exponent or very many digits.
#[cold]
#[inline(never)]
fn uncommon(text: &[u8], start: usize, end: usize, mark: Option<DecimalMark>) -> Option<f64> {
    let padded = &text[start..end];
    let end = start + padded.iter().rposition(|&byte| byte != b' ')? + 1;
    let (field, end) = match &text[start + padded.iter().position(|&byte| byte != b' ')?..end] {
        [b'"', inside @ .., b'"'] => (inside, end - 1),
        field => (field, end),
    };
    let quick = mark.and_then(|mark| {
        let decimal = long::decimal(text[..=end].last_chunk()?, field.len(), mark.byte());
        decimal.or_else(|| long::scientific(&text[..end], field.len(), mark.byte()))
    });
    quick.or_else(|| plain_number(field, mark))
}

/// A bit for each byte that is a separator or a line end.
#[inline(always)]
fn field_ends(window: &[u8; WINDOW], separator: u8) -> u64 {
    window.as_chunks().0.iter().rev().fold(0, |ends, &bytes| {
        let is = |byte| u8x16::from_array(bytes).simd_eq(u8x16::splat(byte));
        ends << 16 | u64::from((is(separator) | is(b'\n') | is(b'\r')).to_bitmask())
    })
}
