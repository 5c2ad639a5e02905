//! The hash that keys random streams and guards stored runs.

/// 128-bit FNV-1a. The standard library's hashes may change between releases, and draws must not.
pub(crate) fn digest(bytes: impl IntoIterator<Item = u8>) -> u128 {
    let (basis, prime) = (0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, (1 << 88) + 0x13b);
    bytes.into_iter().fold(basis, |hash: u128, byte| (hash ^ u128::from(byte)).wrapping_mul(prime))
}
