//! Numbers as programs write them, which is where the time goes in a large file.

use crate::DecimalMark;

const POWERS_OF_TEN: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];

/// The finite, correctly rounded number at the start of `text`, and its length in bytes.
///
/// Without a `mark`, only whole numbers are read. Codes such as `007` are refused, so that they
/// keep their spelling if the column turns out to hold categories.
#[inline(always)]
pub fn plain_number(text: &[u8], mark: Option<DecimalMark>) -> Option<(f64, usize)> {
    let negative = *text.first()? == b'-';
    let start = usize::from(negative);
    let (mut end, mut mantissa) = (start, 0_u64);
    while let Some(digit @ 0..=9) = text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
        mantissa = mantissa.wrapping_mul(10).wrapping_add(digit.into());
        end += 1;
    }
    let whole_digits = end - start;
    if whole_digits > 1 && text[start] == b'0' {
        return None;
    }
    if !(1..=8).contains(&whole_digits) {
        return any_length(text, mark);
    }
    let mut scale = 1;
    if mark.is_some_and(|mark| text.get(end) == Some(&mark.byte())) {
        let Some((fraction, digits)) = short_digits(&text[end + 1..]) else {
            return any_length(text, mark);
        };
        scale = POWERS_OF_TEN[digits];
        mantissa = mantissa * scale + fraction;
        end += 1 + digits;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        return any_length(text, mark);
    }
    // Both integers have at most 15 digits and so are exact: the division rounds once.
    let size = mantissa as i64 as f64 / scale as i64 as f64;
    Some((
        f64::from_bits(size.to_bits() | u64::from(negative) << 63),
        end,
    ))
}

/// The value and count of up to seven leading digits, found in one word without branching on each.
#[inline(always)]
fn short_digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * 0x30);
    let above_nine = (word.wrapping_add(EACH_BYTE * 0x76) | word) & (EACH_BYTE * 0x80);
    let count = above_nine.trailing_zeros() as usize / 8;
    if !(1..8).contains(&count) {
        return None;
    }
    let digits = word << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, count))
}

#[inline]
fn any_length(text: &[u8], mark: Option<DecimalMark>) -> Option<(f64, usize)> {
    let parsed = match mark {
        Some(DecimalMark::Point) => fast_float2::parse_partial(text).ok(),
        _ => without_point(text, mark.is_some()),
    };
    parsed.filter(|(value, _): &(f64, _)| value.is_finite())
}

/// Respells the number for `fast_float2`, which knows only the point.
fn without_point(text: &[u8], decimal_comma: bool) -> Option<(f64, usize)> {
    // A longer number stops short of its field's end, and is then read as styled text.
    let mut respelled = [0; 32];
    for (slot, &byte) in respelled.iter_mut().zip(text) {
        *slot = match byte {
            b',' if decimal_comma => b'.',
            b'.' => b' ',
            _ => byte,
        };
    }
    fast_float2::parse_partial(respelled).ok()
}
