//! A long xlsx sheet as a series of short workbooks, which calamine can parse on several threads.
//!
//! Each piece has the workbook's styles and shared text, and a run of the sheet's rows, which say where they stand.

use std::io::{Cursor, Read, Write};

use calamine::{DataRef, Reader, Xlsx};
use memchr::memmem;
use zip::{
    CompressionMethod, ZipArchive, ZipWriter, read::ZipFile, result::ZipResult, write::SimpleFileOptions,
};

const FEWEST_BYTES: u64 = 1 << 20;
/// A piece has this many times the bytes that all pieces share, since each parses those again.
const TIMES_SHARED: u64 = 8;
const START: &[u8] = b"<worksheet><sheetData>";
const END: &[u8] = b"</sheetData></worksheet>";
/// Parts of a workbook that say nothing about a cell's value.
const BULK: [&str; 6] = ["worksheets/", "media/", "drawings/", "embeddings/", "pivotcache/", "calcchain"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// How to cut one sheet.
pub struct Plan {
    /// An archive of what every piece has.
    shared: Vec<u8>,
    /// The sheet's name in the archive.
    part: String,
    bytes: u64,
}

/// The XML of each piece in turn.
pub struct Pieces<'a, 'b> {
    xml: ZipFile<'b, Cursor<&'a [u8]>>,
    bytes: u64,
    /// The start of the next piece, until there is none.
    pending: Option<Vec<u8>>,
}

impl Plan {
    /// `None` if the `sheet` is too short to gain by it.
    pub fn new(archive: &mut Archive, sheet: &str) -> Option<Self> {
        let is_shared = |name: &str| !BULK.iter().any(|bulk| name.to_lowercase().contains(bulk));
        let sizes = (0..archive.len()).filter_map(|index| {
            let part = archive.by_index_raw(index).ok()?;
            Some((part.name().ok()?.into_owned(), part.size()))
        });
        let (shared, bulk): (Vec<_>, Vec<_>) = sizes.partition(|(name, _)| is_shared(name));
        let shared_bytes = shared.iter().fold(0, |sum, part| part.1.saturating_add(sum));
        let bytes = shared_bytes.saturating_mul(TIMES_SHARED).max(FEWEST_BYTES);
        let long: Vec<_> = bulk.into_iter().filter(|part| part.1 / 2 > bytes).map(|part| part.0).collect();
        long.first()?;

        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        shared.iter().try_for_each(|(name, _)| writer.raw_copy_file(archive.by_name(name)?)).ok()?;
        let shared = writer.finish().ok()?.into_inner();

        // calamine does not say which part is which sheet. So each is replaced by one cell with its name.
        let stubs = long.iter().map(|name| {
            (
                name.as_str(),
                [START, format!("<row><c t=\"str\"><v>{name}</v></c></row>").as_bytes(), END].concat(),
            )
        });
        let mut workbook = Xlsx::new(with_parts(&shared, stubs).ok()?).ok()?;
        let cell = workbook.worksheet_cells_reader(sheet).ok()?.next_cell().ok()??;
        let DataRef::String(part) = cell.get_value() else { return None };
        long.contains(part).then(|| Self { part: part.clone(), shared, bytes })
    }

    pub fn pieces<'a, 'b>(&self, archive: &'b mut Archive<'a>) -> ZipResult<Pieces<'a, 'b>> {
        Ok(Pieces { xml: archive.by_name(&self.part)?, bytes: self.bytes, pending: Some(Vec::new()) })
    }

    /// The workbook whose sheet is one piece's `xml`.
    pub fn workbook(&self, xml: Vec<u8>) -> ZipResult<Cursor<Vec<u8>>> {
        with_parts(&self.shared, [(self.part.as_str(), xml)].into_iter())
    }
}

fn with_parts<'a>(
    archive: &[u8],
    parts: impl Iterator<Item = (&'a str, Vec<u8>)>,
) -> ZipResult<Cursor<Vec<u8>>> {
    let mut writer = ZipWriter::new_append(Cursor::new(archive.to_vec()))?;
    for (name, xml) in parts {
        writer
            .start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        writer.write_all(&xml)?;
    }
    writer.finish()
}

impl Pieces<'_, '_> {
    /// The next piece, and whether it is the last, which has what follows the rows.
    pub fn next(&mut self) -> std::io::Result<Option<(Vec<u8>, bool)>> {
        let Some(mut xml) = self.pending.take() else { return Ok(None) };
        loop {
            let searched = xml.len().max(START.len() + 1);
            xml.try_reserve(self.bytes as usize + END.len())?;
            if (self.xml.by_ref().take(self.bytes).read_to_end(&mut xml)? as u64) < self.bytes {
                return Ok(Some((xml, true)));
            }
            if let Some(at) = memmem::rfind(&xml[searched..], b"<row r=") {
                self.pending = Some([START, &xml[searched + at..]].concat());
                xml.truncate(searched + at);
                xml.extend(END);
                return Ok(Some((xml, false)));
            } else if xml.len() > crate::limits::WORKBOOK_BYTES {
                return Err(std::io::Error::other("its rows are not numbered, and are too many to hold"));
            }
        }
    }
}
