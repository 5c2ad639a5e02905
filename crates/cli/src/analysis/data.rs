//! From the command line to a table and a design matrix.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use collinear_core::{Error, Regression};
use collinear_frame::{Design, Model};
use collinear_report::analysis::Subject;
use collinear_syntax::Dialect;

use crate::reading::{FileOptions, for_shell};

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
        let design = self.file.read(&self.file.options())?.design(&model).map_err(for_shell)?;
        Ok(Data { name: self.file.name(), arguments: self.arguments(&design), design })
    }

    /// These options as they would be typed again, with a place for the response if there is none.
    fn arguments(&self, design: &Design) -> String {
        let model = match (&self.response, &self.formula) {
            (Some(column), _) => ("-y", column.clone()),
            (_, Some(formula)) if design.y.is_some() => ("--formula", formula.clone()),
            (_, Some(formula)) => ("--formula", format!("RESPONSE {formula}")),
            _ => ("-y", "RESPONSE".into()),
        };
        let reading = self.file.options().as_typed().into_iter();
        let reading = reading.map(|(name, value)| (Dialect::Shell.name(&name), value.unwrap_or_default()));
        let options = [(model.0.into(), model.1)].into_iter().chain(reading);
        options.fold(quoted(&self.path().to_string_lossy()), |line, (option, value)| {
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
            subject.notes.push(note.message(Dialect::Shell));
            subject.left_out.extend(note.columns_left_out());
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
