//! Bytes to UTF-8, a piece at a time.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Error, Note, Problem, resources::reserve, wording::abridged};

/// How much the detector, which is slow, is shown.
const EVIDENCE_BYTES: usize = 16 << 10;

/// Is told how many bytes have been read, and may refuse to go on.
pub type Progress<'a> = &'a (dyn Fn(u64) -> Result<(), Problem> + Sync);

/// A stream of text in whatever encoding.
pub struct TextStream<'a> {
    source: &'a mut dyn Read,
    progress: Progress<'a>,
    bytes_read: u64,
    /// Unless it is named, chosen at the first byte beyond ASCII, since nothing before it tells encodings apart.
    decoder: Option<Decoder>,
    is_named: bool,
    encoded: Vec<u8>,
    pub is_finished: bool,
}

impl<'a> TextStream<'a> {
    pub fn new(
        source: &'a mut dyn Read,
        encoding: Option<&str>,
        progress: Progress<'a>,
    ) -> Result<Self, Problem> {
        let named = |name: &str| {
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or_else(|| Problem::UnknownEncoding(abridged(name)))
        };
        let decoder = encoding.map(named).transpose()?.map(Encoding::new_decoder);
        let is_named = decoder.is_some();
        Ok(Self {
            source,
            progress,
            bytes_read: 0,
            decoder,
            is_named,
            encoded: Vec::new(),
            is_finished: false,
        })
    }

    /// A note of the encoding, if it was a guess.
    pub fn note(&self) -> Option<Note> {
        let encoding = self.decoder.as_ref().filter(|_| !self.is_named)?.encoding();
        (![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding))
            .then(|| Note::EncodingAssumed(encoding.name().into()))
    }

    /// Appends about `bytes` more of the stream to `text`.
    pub fn extend(&mut self, text: &mut Vec<u8>, bytes: usize) -> Result<(), Error> {
        if self.is_finished {
            return Ok(());
        }
        let start = text.len();
        self.read(text, bytes)?;
        if self.decoder.is_none() && !text[start..].is_ascii() {
            self.read(text, EVIDENCE_BYTES)?;
            self.decoder = Some(encoding_of(&text[start..]).new_decoder());
        }
        if let Some(decoder) = &mut self.decoder {
            self.encoded.clear();
            reserve(&mut self.encoded, text.len() - start)?;
            self.encoded.extend_from_slice(&text[start..]);
            let room = decoder.max_utf8_buffer_length(self.encoded.len());
            let room = room.ok_or(Problem::OutOfMemory)?;
            text.truncate(start);
            reserve(text, room)?;
            text.resize(start + room, 0);
            let (_, _, written, _) =
                decoder.decode_to_utf8(&self.encoded, &mut text[start..], self.is_finished);
            text.truncate(start + written);
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut Vec<u8>, bytes: usize) -> Result<(), Error> {
        if !self.is_finished {
            reserve(buffer, bytes)?;
            let mut piece = (&mut self.source).take(bytes as u64);
            let count = piece.read_to_end(buffer).map_err(Problem::from)?;
            self.is_finished = count < bytes;
            self.bytes_read += count as u64;
            (self.progress)(self.bytes_read)?;
        }
        Ok(())
    }
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + EVIDENCE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end < EVIDENCE_BYTES);
    // Short headers give little evidence, and without a hint µ, £ and Ø pass for other scripts.
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}
