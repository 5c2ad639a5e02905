//! Reading a run of numeric fields, without copying them or checking them as text.

use wide::u8x16;

use crate::{
    DecimalMark,
    cell::{
        plain_number,
        quick::{self, LOOKBEHIND},
    },
};

/// Bytes searched at once for the ends of fields, so that the processor can overlap their parsing.
const WINDOW: usize = 64;

/// The fields from `start`, up to the end of their row or the first that is not a plain number.
pub struct Run<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub separator: u8,
    /// Whether several separators count as one.
    pub repeats: bool,
    pub mark: Option<DecimalMark>,
    /// Where the numbers go, `stride` apart.
    pub slots: &'a mut [f64],
    pub stride: usize,
}

impl Run<'_> {
    /// Returns how many numbers were read, and where the last ended.
    #[inline(never)]
    pub fn read(self) -> (usize, usize) {
        let Self { text, mut start, separator, repeats, mark, slots, stride } = self;
        // No field holds a line end, so that stands for no mark.
        let mark_byte = mark.map_or(b'\n', DecimalMark::byte);
        let (mut window, mut slot, mut last_end) = (start, 0, start);
        'windows: while let Some(padded) = (window.checked_sub(LOOKBEHIND))
            .and_then(|from| text.get(from..)?.first_chunk::<{ LOOKBEHIND + WINDOW }>())
        {
            let mut ends = field_ends(&padded[LOOKBEHIND..], separator);
            if ends == 0 {
                break;
            }
            while ends != 0 {
                let offset = ends.trailing_zeros() as usize;
                let (end, after) = (window + offset, padded[LOOKBEHIND + offset]);
                let value =
                    padded[offset..].first_chunk().and_then(|it| quick::decimal(it, end - start, mark_byte));
                match (value.or_else(|| uncommon(text, start, end, mark)), slots.get_mut(slot)) {
                    (Some(value), Some(place)) => (*place, slot, last_end) = (value, slot + stride, end),
                    _ if repeats && start == end => {}
                    _ => break 'windows,
                }
                if after != separator {
                    break 'windows;
                }
                (ends, start) = (ends & (ends - 1), end + 1);
            }
            window += WINDOW;
        }
        (slot / stride, last_end)
    }
}

/// A plain number that may be padded or quoted, or have an exponent or many digits.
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
        let decimal = quick::decimal(text[..=end].last_chunk()?, field.len(), mark.byte());
        decimal.or_else(|| quick::scientific(&text[..end], field.len(), mark.byte()))
    });
    quick.or_else(|| plain_number(field, mark))
}

/// A bit for each byte that is a separator or a line end.
#[inline(always)]
fn field_ends(window: &[u8], separator: u8) -> u64 {
    window.as_chunks().0.iter().rev().fold(0, |ends, &bytes| {
        let is = |byte| u8x16::from_array(bytes).simd_eq(u8x16::splat(byte));
        ends << 16 | u64::from((is(separator) | is(b'\n') | is(b'\r')).to_bitmask())
    })
}
