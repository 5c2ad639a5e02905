//! A short cut to [`plain_number`](super::plain_number) for numbers of up to 19 digits, as programs write in full.
//!
//! A field is loaded into vectors that end where it ends, and the bytes before it are masked out.
//! Anything unusual is declined. With `fast_float2` alone, a 200 MB file takes about 60% longer to read.

use bytemuck::cast;
use wide::{i16x8, i32x4, i32x8, u8x16, u16x8};

const LANES: usize = 16;
/// The bytes in the two vectors that a number may fill.
const SPAN: usize = 2 * LANES;
/// How many bytes are loaded before the one that follows a field.
const LOOKBEHIND: usize = SPAN + 1;
/// Up to here a power of five fits in 63 bits.
const MOST_PLACES: usize = 27;

/// The bytes up to the end of a field, and one more that is not a digit.
pub type Surroundings = [u8; LOOKBEHIND + 1];

/// What a mark's position in the span implies. Position [`SPAN`] stands for no mark.
struct Split {
    /// Selects the bytes after the mark, or all if there is none.
    after: [u8; SPAN],
    places: usize,
}

static SPLITS: [Split; SPAN + 1] = {
    let mut splits = [const { Split { after: [u8::MAX; SPAN], places: 0 } }; SPAN + 1];
    let mut at = 0;
    while at < SPAN {
        let places = SPAN - 1 - at;
        splits[at] = Split { after: last(places), places };
        at += 1;
    }
    splits
};

const fn last(count: usize) -> [u8; SPAN] {
    let (mut mask, mut at) = ([0; SPAN], SPAN - count);
    while at < SPAN {
        mask[at] = u8::MAX;
        at += 1;
    }
    mask
}

/// Pairs (m, e) with m ≥ 2⁶³ and m ≤ 10⁻ᵖ·2ᵉ ≤ m + 1, for each number of places p.
const RECIPROCALS: [(u64, u32); MOST_PLACES + 1] = {
    let (mut reciprocals, mut places) = ([(0, 0); MOST_PLACES + 1], 0);
    while places <= MOST_PLACES {
        let fives = 5_u128.pow(places as u32);
        let shift = 63 + fives.next_power_of_two().ilog2();
        reciprocals[places] = (((1 << shift) / fives) as u64, shift + places as u32);
        places += 1;
    }
    reciprocals
};

/// The correctly rounded value of a field of `len` bytes, if it is like `-123.456`.
#[inline(always)]
pub fn decimal(text: &Surroundings, len: usize, mark: u8) -> Option<f64> {
    let (is_negative, len) = unsigned(text, len)?;
    let (eights, split) = digits(text, len, mark)?;
    quotient(eights, split.places, is_negative)
}

/// The same for a field like `1.234e-05`, which `text` ends with.
pub fn scientific(text: &[u8], len: usize, mark: u8) -> Option<f64> {
    let (text, &[sign @ (b'+' | b'-'), tens @ b'0'..=b'9', units @ b'0'..=b'9']) = text.split_last_chunk()?
    else {
        return None;
    };
    let text = text.last_chunk().filter(|text| matches!(text[LOOKBEHIND], b'e' | b'E'))?;
    let (is_negative, len) = unsigned(text, len.checked_sub(4)?)?;
    let (eights, Split { places, .. }) = digits(text, len, mark)?;
    let size = usize::from(10 * (tens - b'0') + (units - b'0'));
    quotient(eights, if sign == b'-' { places + size } else { places.checked_sub(size)? }, is_negative)
}

/// The sign, and the length of the rest, which must start with a digit and not be a code like `007`.
#[inline(always)]
fn unsigned(text: &Surroundings, len: usize) -> Option<(bool, usize)> {
    if !(1..SPAN).contains(&len) {
        return None;
    }
    let is_negative = text[LOOKBEHIND - len] == b'-';
    let len = len - usize::from(is_negative);
    let start = u16::from_be_bytes(*text[LOOKBEHIND - len..].first_chunk()?);
    let (is_digit, is_code) = (start.wrapping_sub(0x3000) < 0x0a00, start.wrapping_sub(0x3030) < 10);
    (is_digit && !is_code).then_some((is_negative, len))
}

/// The digits of an unsigned number, as integers of eight each, and where its mark is.
#[inline(always)]
fn digits(text: &Surroundings, len: usize, mark: u8) -> Option<([[i32; 2]; 2], &'static Split)> {
    let load = |bytes: &[u8], at: usize| bytes.get(at..)?.first_chunk().copied().map(u8x16::from_array);
    // The last `len` bytes of the span, moved up by `moved`, with each digit as its own value.
    let values = |at: usize, moved: usize| {
        let field = &SPLITS.get(SPAN - 1 - len + moved)?.after;
        Some((load(text, at + 1 - moved)? ^ u8x16::splat(b'0')) & load(field, at)?)
    };
    let starts = [0, LANES];
    let mut marks = 0;
    for at in starts {
        marks |= values(at, 0)?.simd_eq(u8x16::splat(mark ^ b'0')).to_bitmask() << at;
    }
    let split = &SPLITS[marks.trailing_zeros() as usize];
    let mut eights = [[0; 2]; 2];
    for (at, eights) in starts.into_iter().zip(&mut eights) {
        // The digits before the mark move up one byte, over it.
        let joined = load(&split.after, at)?.bitselect(values(at, 0)?, values(at, 1)?);
        if joined.saturating_add(u8x16::splat(0x80 - 10)).to_bitmask() != 0 {
            return None;
        }
        *eights = in_eights(joined);
    }
    Some((eights, split))
}

/// Joins digits into pairs, then fours, then eights.
#[inline(always)]
fn in_eights(digits: u8x16) -> [i32; 2] {
    let weights = |high: i16| i16x8::from_array([high, 1, high, 1, high, 1, high, 1]);
    let lanes = u16x8::from_array(cast::<_, [u16; 8]>(digits).map(u16::from_le));
    let pairs: i16x8 = cast((lanes * u16x8::splat(10 << 8 | 1)) >> 8_u32);
    let fours: i32x8 = cast::<[i32x4; 2], _>([pairs.dot(weights(100)); 2]);
    let [high, low, ..] = i16x8::from_i32x8_saturate(fours).dot(weights(10_000)).to_array();
    [high, low]
}

/// Up to 19 digits over 10^`places`, correctly rounded, unless that is nearly halfway between two numbers.
#[inline(always)]
fn quotient(eights: [[i32; 2]; 2], places: usize, is_negative: bool) -> Option<f64> {
    let [[0, top @ 0..1000], [high, low]] = eights else { return None };
    let digits = (top as u64 * 100_000_000 + high as u64) * 100_000_000 + low as u64;
    let (&(reciprocal, shift), up) = (RECIPROCALS.get(places)?, 63 - digits.checked_ilog2()?);
    // The exact product lies from `floor` to `floor` + 2, and rounding keeps order.
    let floor = ((u128::from(digits << up) * u128::from(reciprocal)) >> 66) as i64;
    let power_of_two = f64::from_bits(u64::from(is_negative) << 63 | u64::from(1023 + 66 - shift - up) << 52);
    (floor as f64 == (floor + 2) as f64).then_some(floor as f64 * power_of_two)
}
