//! Numbers as programs write them, which is where the time goes in a large file.

use crate::DecimalMark;

/// How many bytes [`decimal`] looks at, whatever the length of the number.
pub const LOOKAHEAD: usize = 40;

/// The most digits that always fit in a `u64`.
const MOST_DIGITS: usize = 19;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const POWERS_OF_TEN: [u64; MOST_DIGITS + 1] = {
    let mut powers = [1; MOST_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MOST_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The finite, correctly rounded number that is the whole of `text`.
///
/// Without a `mark`, only whole numbers are read. Codes such as `007` are refused, so that they
/// keep their spelling if the column turns out to hold categories.
pub fn plain_number(text: &[u8], mark: Option<DecimalMark>) -> Option<f64> {
    if let [] | [b'0', b'0'..=b'9', ..] | [b'A'..=u8::MAX, ..] = text {
        return None;
    }
    let value: f64 = match mark {
        Some(DecimalMark::Point) => fast_float2::parse(text).ok()?,
        _ if text.contains(&b'.') => return None,
        None => fast_float2::parse(text).ok()?,
        Some(DecimalMark::Comma) => {
            // A longer number is left to be read as styled text.
            let mut buffer = [0; LOOKAHEAD];
            let respelled = buffer.get_mut(..text.len())?;
            for (slot, &byte) in respelled.iter_mut().zip(text) {
                *slot = if byte == b',' { b'.' } else { byte };
            }
            fast_float2::parse(respelled).ok()?
        }
    };
    value.is_finite().then_some(value)
}

/// A short cut to [`plain_number`] for the first `len` bytes of `text`, which declines all but the
/// common form `-123.456`. It takes eight digits at a time and hardly branches.
#[inline(always)]
pub fn decimal(text: &[u8; LOOKAHEAD], len: usize, mark: Option<DecimalMark>) -> Option<f64> {
    let start = usize::from(text[0] == b'-');
    let word = digits_at(text, start)?;
    let whole_len = non_digits(word).trailing_zeros() as usize / 8;
    let starts_with_zero = text[start] == b'0';
    if !(1..8).contains(&whole_len) || starts_with_zero & (whole_len > 1) {
        return None;
    }
    let whole = value_of(leading(word, whole_len));
    let at = start + whole_len + 1;
    let size = if len < at {
        whole as i64 as f64
    } else {
        let places = len - at;
        if text[at - 1] != mark?.byte() || places + whole_len - usize::from(starts_with_zero) > MOST_DIGITS {
            return None;
        }
        let scale = *POWERS_OF_TEN.get(places)?;
        if places <= 8 {
            // Both integers have at most 15 digits and so are exact: the division rounds once.
            (whole * scale + integer_at(text, at, places)?) as i64 as f64 / scale as i64 as f64
        } else {
            let (middle, last) = ((places - 8).min(8), places.saturating_sub(16));
            let fraction =
                integer_at(text, at, 8)? * POWERS_OF_TEN[middle] + integer_at(text, at + 8, middle)?;
            let fraction = fraction * POWERS_OF_TEN[last] + integer_at(text, at + 16, last)?;
            quotient(whole * scale + fraction, scale)
        }
    };
    Some(f64::from_bits(size.to_bits() | (start as u64) << 63))
}

/// `numerator / denominator`, correctly rounded even if neither is exact as an `f64`.
#[inline(always)]
fn quotient(numerator: u64, denominator: u64) -> f64 {
    if numerator == 0 {
        return 0.0;
    }
    let (up, down) = (numerator.leading_zeros(), denominator.leading_zeros());
    let (dividend, divisor) = (u128::from(numerator << up) << 62, denominator << down);
    // The 62 or 63 bits hold nine more than are kept, and the last records any remainder.
    let bits = (dividend / u128::from(divisor)) as u64;
    let is_inexact = bits.wrapping_mul(divisor) != dividend as u64;
    let power_of_two = f64::from_bits(u64::from(1023 + down - up - 62) << 52);
    (bits | u64::from(is_inexact)) as i64 as f64 * power_of_two
}

/// The integer in the `len` bytes from `at`, if all are digits. `len` is at most 8.
#[inline(always)]
fn integer_at(text: &[u8], at: usize, len: usize) -> Option<u64> {
    let digits = leading(digits_at(text, at)?, len);
    (non_digits(digits) == 0).then(|| value_of(digits))
}

/// Eight bytes as a word in which each digit is its own value.
#[inline(always)]
fn digits_at(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0')))
}

/// The top bit of each byte above 9, exactly so as far as the first of them.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(EACH_BYTE * (0x80 - 10)) | word) & (EACH_BYTE * 0x80)
}

/// The first `len` digits, with zeros in front to make eight.
#[inline(always)]
fn leading(word: u64, len: usize) -> u64 {
    let half_shift = 32 - 4 * len;
    word << half_shift << half_shift
}

/// Joins eight digits into pairs, then fours, then one number.
#[inline(always)]
fn value_of(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
