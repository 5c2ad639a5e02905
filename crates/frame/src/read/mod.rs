//! From a file, or from columns in memory, to a [`Table`](crate::Table).

mod block;
mod decode;
mod fields;
mod layout;
mod margins;
#[cfg(feature = "parquet")]
mod parquet;
mod pieces;
mod reader;
mod run;
mod sample;
mod sheet;
mod statistics;
mod summaries;
mod text;
mod workbook;

pub use reader::Reader;
