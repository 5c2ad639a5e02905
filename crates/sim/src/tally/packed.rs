//! How moments are stored: as deflated bytes in Base64, which is a quarter of their size in digits.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use super::Moments;

/// A run is stored every second, so speed counts for more than the last few bytes.
const EFFORT: u8 = 2;
/// More bytes than the moments of any study within the limits.
const LONGEST: usize = 1 << 26;

pub fn serialize<S: Serializer>(moments: &[Moments], serializer: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    moments.iter().for_each(|moments| moments.write(&mut bytes));
    serializer.serialize_str(&BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&bytes, EFFORT)))
}

/// Version 1 has a list in place of the text.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Moments>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Packed(String),
        Listed(Vec<Moments>),
    }
    match Stored::deserialize(deserializer)? {
        Stored::Packed(text) => unpack(&text).ok_or_else(|| D::Error::custom("its sums cannot be unpacked")),
        Stored::Listed(moments) => Ok(moments),
    }
}

fn unpack(text: &str) -> Option<Vec<Moments>> {
    let deflated = BASE64_STANDARD.decode(text).ok()?;
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, LONGEST).ok()?;
    let mut rest = &bytes[..];
    std::iter::from_fn(|| (!rest.is_empty()).then(|| Moments::read(&mut rest))).collect()
}
