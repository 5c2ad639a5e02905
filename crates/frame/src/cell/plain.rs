//! Numbers as programs write them.

use crate::DecimalMark;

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
            let mut buffer = [0; 40];
            let respelled = buffer.get_mut(..text.len())?;
            for (slot, &byte) in respelled.iter_mut().zip(text) {
                *slot = if byte == b',' { b'.' } else { byte };
            }
            fast_float2::parse(respelled).ok()?
        }
    };
    value.is_finite().then_some(value)
}
