//! From the command line to a table.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use collinear_frame::{DecimalMark, Error, ReadOptions, Table};
use collinear_syntax::Dialect;

use crate::progress::{self, METER};

#[derive(Args)]
pub struct FileOptions {
    /// CSV, TSV, space-aligned text, a workbook or Parquet; - reads standard input
    pub file: PathBuf,
    /// A further marker of a missing value; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Reading")]
    na: Vec<String>,
    /// A usual marker of a missing value, such as NA, that is a category here; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Reading")]
    not_na: Vec<String>,
    /// A workbook's sheet, by name or position [default: the first visible one with numbers]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
    /// The character between fields, or `tab` or `space` [default: detected]
    #[arg(long, value_name = "CHARACTER", value_parser = separator, help_heading = "Reading")]
    separator: Option<u8>,
    /// The decimal mark [default: detected]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Reading")]
    decimal: Option<Decimal>,
    /// The encoding of text, such as utf-8, windows-1250 or gbk [default: detected]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    ReadOptions::separator_named(text).ok_or("give one ASCII character, `tab` or `space`")
}

impl FileOptions {
    pub fn name(&self) -> String {
        if self.is_standard_input() { "standard input".into() } else { self.file.display().to_string() }
    }

    fn is_standard_input(&self) -> bool {
        self.file == Path::new("-")
    }

    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.sheet.clone_from(&self.sheet);
        options.missing.clone_from(&self.na);
        options.not_missing.clone_from(&self.not_na);
        options.encoding.clone_from(&self.encoding);
        options.separator = self.separator;
        options.decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => DecimalMark::Point,
            Decimal::Comma => DecimalMark::Comma,
        });
        options
    }

    pub fn read(&self, options: &ReadOptions) -> Result<Table> {
        let table = progress::during("Reading", || {
            if self.is_standard_input() {
                return Table::from_reader(io::stdin(), &self.name(), options, &|_| {});
            }
            METER.count(0.0, self.file.metadata().map_or(0, |metadata| metadata.len()) as f64);
            Table::open(&self.file, options, &|bytes| METER.reach(bytes as f64))
        });
        table.map_err(for_shell)
    }
}

/// The error in the command line's terms, with the notes that explain it.
pub fn for_shell(error: Error) -> anyhow::Error {
    anyhow!(error.message(Dialect::Shell))
}
