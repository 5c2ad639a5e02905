//! The bytes of a Parquet file, for several threads to read at once.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    errors::{ParquetError, Result},
    file::reader::{ChunkReader, Length},
};

/// Enough for a page's header.
const HEADER_BYTES: usize = 1 << 10;

pub enum Source {
    /// A file and its size. The library's own reader of files seeks, so threads cannot share it.
    File(Arc<File>, u64),
    /// All that came through a pipe.
    Memory(Bytes),
}

impl Length for Source {
    fn len(&self) -> u64 {
        match self {
            Self::File(_, size) => *size,
            Self::Memory(bytes) => Length::len(bytes),
        }
    }
}

impl ChunkReader for Source {
    type T = Box<dyn Read>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(match self {
            Self::File(file, _) => {
                Box::new(BufReader::with_capacity(HEADER_BYTES, Cursor(file.clone(), start)))
            }
            Self::Memory(bytes) => Box::new(bytes.get_read(start)?),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match self {
            Self::File(_, size) if length as u64 > size.saturating_sub(start) => {
                Err(ParquetError::EOF(format!("{length} bytes from byte {start} pass the end of the file")))
            }
            Self::File(file, _) => {
                let mut bytes = vec![0; length];
                Cursor(file.clone(), start).read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
            Self::Memory(bytes) => bytes.get_bytes(start, length),
        }
    }
}

/// A position in a file that other cursors do not move.
struct Cursor(Arc<File>, u64);

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(file, position) = self;
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&**file, buffer, *position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&**file, buffer, *position)?;
        *position += count as u64;
        Ok(count)
    }
}
