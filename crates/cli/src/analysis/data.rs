//! From the command line to a table and a design matrix.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args, ValueEnum};
use collinear_core::{Error, Regression};
use collinear_frame::{DecimalMark, Design, Model, Note, Omission, ReadOptions, Table};
use collinear_report::analysis::Subject;

use crate::progress;

/// Smaller files are read before a bar could be seen.
const BYTES_FOR_A_BAR: u64 = 20 << 20;

#[derive(Args)]
pub struct FileOptions {
    /// CSV, TSV, space-aligned text or a workbook; - reads standard input
    pub file: PathBuf,
    /// A further marker of a missing value; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Reading")]
    na: Vec<String>,
    /// A workbook's sheet, by name or position [default: the first with numbers]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
    /// The character between fields, or `tab` or `space` [default: detected]
    #[arg(long, value_name = "CHARACTER", value_parser = separator, help_heading = "Reading")]
    separator: Option<u8>,
    /// The decimal mark [default: detected]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Reading")]
    decimal: Option<Decimal>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}

impl FileOptions {
    pub fn name(&self) -> String {
        if self.is_standard_input() { "standard input".into() } else { self.file.display().to_string() }
    }

    fn is_standard_input(&self) -> bool {
        self.file == Path::new("-")
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            sheet: self.sheet.clone(),
            missing: self.na.clone(),
            separator: self.separator,
            decimal: self.decimal.map(|mark| match mark {
                Decimal::Point => DecimalMark::Point,
                Decimal::Comma => DecimalMark::Comma,
            }),
            ..ReadOptions::default()
        }
    }

    pub fn read(&self, options: &ReadOptions) -> Result<Table> {
        let size = self.file.metadata().map_or(0, |metadata| metadata.len());
        let table = if self.is_standard_input() {
            progress::during("Reading", || Table::from_reader(io::stdin(), &self.name(), options, &|_| {}))
        } else if size < BYTES_FOR_A_BAR {
            progress::during("Reading", || Table::open(&self.file, options, &|_| {}))
        } else {
            let bar = progress::bar("Reading", size);
            Table::open(&self.file, options, &|bytes| bar.set_position(bytes))
        };
        Ok(table?)
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("model").args(["response", "formula"])))]
pub struct DataOptions {
    /// The response; every other column predicts it
    #[arg(short = 'y', long, value_name = "COLUMN")]
    response: Option<String>,
    /// The model in R's notation, such as 'y ~ a + log(b) + a:c'
    #[arg(long, short)]
    formula: Option<String>,
    #[command(flatten)]
    file: FileOptions,
}

impl DataOptions {
    pub fn path(&self) -> &Path {
        &self.file.file
    }

    pub fn load(&self) -> Result<Data> {
        let model = match (&self.response, &self.formula) {
            (Some(column), _) => Model::Response(column.clone()),
            (_, Some(formula)) => Model::Formula(formula.clone()),
            _ => Model::AllColumns,
        };
        let design = self.file.read(&self.file.options())?.design(&model)?;
        Ok(Data { name: self.file.name(), arguments: self.arguments(&design), design })
    }

    /// These options as they would be typed again, with a place for the response if there is none.
    fn arguments(&self, design: &Design) -> String {
        let FileOptions { file, na, sheet, separator, decimal } = &self.file;
        let model = match (&self.response, &self.formula) {
            (Some(column), _) => ("-y", column.clone()),
            (_, Some(formula)) if design.y.is_some() => ("--formula", formula.clone()),
            (_, Some(formula)) => ("--formula", format!("RESPONSE {formula}")),
            _ => ("-y", "RESPONSE".into()),
        };
        let options = [model]
            .into_iter()
            .chain(na.iter().map(|marker| ("--na", marker.clone())))
            .chain(sheet.clone().map(|sheet| ("--sheet", sheet)))
            .chain(separator.map(|byte| {
                ("--separator", if byte == b'\t' { "tab".into() } else { char::from(byte).into() })
            }))
            .chain(decimal.and_then(|mark| Some(("--decimal", mark.to_possible_value()?.get_name().into()))));
        options.fold(quoted(&file.to_string_lossy()), |line, (option, value)| {
            format!("{line} {option} {}", quoted(&value))
        })
    }
}

/// As one word of a POSIX shell.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// A file's design matrix.
pub struct Data {
    name: String,
    arguments: String,
    pub design: Design,
}

impl Data {
    pub fn regression(&self) -> Result<Regression<'_>> {
        let y = self
            .design
            .y
            .as_ref()
            .ok_or_else(|| anyhow!("the formula has no response; put one before the ~"))?;
        Ok(Regression::new(self.design.x.as_ref(), y).intercept(self.design.intercept))
    }

    pub fn subject(&self) -> Subject<'_> {
        let design = &self.design;
        let mut subject = Subject::new(&self.name, design.x.as_ref(), &design.terms);
        if let (Some(name), Some(y)) = (&design.response, &design.y) {
            subject = subject.response(name, y);
        }
        subject.references.clone_from(&design.references);
        subject.intercept = design.intercept;
        subject.rows_dropped = design.rows_dropped;
        subject.arguments.clone_from(&self.arguments);
        for note in &design.notes {
            subject.notes.push(note.to_string());
            subject.left_out.extend(match note {
                Note::ColumnLeftOut { column, reason: Omission::Unnamed } => {
                    Some(format!("the unnamed column {column}"))
                }
                Note::ColumnLeftOut { column, .. } => Some(column.clone()),
                _ => None,
            });
        }
        subject
    }

    /// Puts a solver's error in the terms of the file and the command line.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        let cause = match error {
            Error::PredictorOutOfRange { column, size } => {
                anyhow!(
                    "`{}` has a size of {size:e}, too extreme to compute with; change its units",
                    self.design.terms[column]
                )
            }
            Error::Wide { .. } => anyhow!("{error}, as in --method ridge"),
            Error::TooFewRows { .. } if self.design.rows_dropped > 0 => {
                anyhow!("{error} ({} more had missing values)", self.design.rows_dropped)
            }
            _ => error.into(),
        };
        cause.context(self.name.clone())
    }
}
