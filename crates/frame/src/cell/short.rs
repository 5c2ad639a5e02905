//! Short numbers such as `-123.456`, read many at a time. They are where the time goes in a large file.
//!
//! A field is two words of eight bytes, with its first character in the lowest byte. The code has no branch and
//! no table, so that the compiler can give each field a lane of a vector.

/// The longest field that is read. With no more digits than this, every step is exact until one division rounds.
pub const LONGEST: usize = 15;

const fn each_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The correctly rounded value of the first `len` bytes of `words`, or NaN unless they are a number whose whole
/// part ends within the first word. As in [`plain_number`](super::plain_number), a code such as `007` is no number.
#[inline(always)]
pub fn value(words: [u64; 2], len: u64, mark: u8) -> f64 {
    let first_bytes = |count: u64| if count >= 8 { u64::MAX } else { (1 << (8 * count % 64)) - 1 };
    let field = first_bytes(len);
    // Each digit becomes its own value, and the sign and whatever follows the field become zeros.
    let head = (words[0] ^ each_byte(b'0')) & field;
    let tail = (words[1] ^ each_byte(b'0')) & first_bytes(len.saturating_sub(8));
    let is_negative = head & 0xff == u64::from(b'-' ^ b'0');
    let head = if is_negative { head & !0xff } else { head };

    let other = not_digits(head);
    let at_mark = (other << 1).wrapping_sub(other >> 7);
    let whole = (other >> 7).wrapping_sub(1) & field;
    let (first_digits, whole_digits) = if is_negative { (head >> 8, whole >> 8) } else { (head, whole) };
    let is_number = (len <= LONGEST as u64)
        & (other & other.wrapping_sub(1) == 0)
        & ((head ^ each_byte(mark ^ b'0')) & at_mark == 0)
        & ((other != 0) | (len <= 8))
        & (not_digits(tail) == 0)
        & (whole_digits != 0)
        & ((first_digits & 0xff != 0) | (whole_digits == 0xff));

    // The whole part moves up one byte, over the mark, which leaves fifteen places from the number's start.
    let high = eight_digits((head & whole) << 8 | head & !(whole | at_mark));
    let low = eight_digits(tail | (head & whole) >> 56);
    // With w bytes in the whole part, w nines and then zeros are 10⁸ − 10⁸⁻ʷ.
    let divisor = (1e8 - eight_digits(whole & each_byte(9))) * if is_negative { -1e7 } else { 1e7 };
    if is_number { (high * 1e8 + low) / divisor } else { f64::NAN }
}

/// The top bit of each byte that is over 9. A byte that is far over may mark the next one too.
#[inline(always)]
fn not_digits(bytes: u64) -> u64 {
    (bytes.wrapping_add(each_byte(0x80 - 10)) | bytes) & each_byte(0x80)
}

/// Joins digits into pairs, then fours, then eight.
#[inline(always)]
fn eight_digits(digits: u64) -> f64 {
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = (fours & 0xffff) * 10_000 + (fours >> 32);
    // Only the widest vectors convert 64-bit integers, but all can put one in the low bits of 2⁵².
    const SHIFT: f64 = (1_u64 << 52) as f64;
    f64::from_bits(eight | SHIFT.to_bits()) - SHIFT
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, seq::IndexedRandom};

    #[test]
    fn a_field_is_read_as_the_standard_library_reads_it_or_declined() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for _ in 0..500_000 {
            let mut bytes = [0; 16].map(|_| *b"00123456789".choose(&mut rng).unwrap());
            bytes[0] = *[bytes[0], b'-'].choose(&mut rng).unwrap();
            for _ in 0..rng.random_range(0..3) {
                bytes[rng.random_range(0..16)] = *[b'.', b'.', b'-', rng.random()].choose(&mut rng).unwrap();
            }
            let len = rng.random_range(0..=16);
            let field = String::from_utf8_lossy(&bytes[..len]);

            let (whole, fraction) = field.split_once('.').unwrap_or((&field, ""));
            let digits = whole.strip_prefix('-').unwrap_or(whole);
            let is_short = len <= super::LONGEST
                && whole.len() + usize::from(field.contains('.')) <= 8
                && digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
                && (digits == "0" || digits.starts_with(|first| first != '0'));
            let expected = if is_short { field.parse().unwrap() } else { f64::NAN };
            let words = bytemuck::cast::<_, [u64; 2]>(bytes).map(u64::from_le);
            assert_eq!(super::value(words, len as u64, b'.').to_bits(), expected.to_bits(), "{field}");
        }
    }
}
