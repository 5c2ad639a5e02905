//! Where a result goes, and in what form.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use collinear_report::analysis::{Figures, View};
use collinear_report::{Document, Markup};

use crate::{output, progress};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
}

impl Format {
    pub fn render(self, view: &dyn View) -> Result<String> {
        Ok(match self {
            // On a terminal the warnings stand just above, from standard error.
            Self::Text => view.document(Figures::Omit)?.render(Markup::Text),
            Self::Json => format!("{:#}\n", view.json()),
            Self::Csv => view.table().render(Markup::Csv),
            Self::Markdown => annotated(view, Figures::Omit)?.render(Markup::Markdown),
            Self::Latex => annotated(view, Figures::Omit)?.render(Markup::Latex),
        })
    }
}

/// A document that will be read apart from the terminal, and so carries its warnings.
fn annotated(view: &dyn View, figures: Figures) -> Result<Document> {
    let (mut document, warnings) = (view.document(figures)?, view.warnings());
    if !warnings.is_empty() {
        document.heading("Notes").bullets(warnings);
    }
    Ok(document)
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Presentation {
    /// The form of the standard output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Also write one self-contained page, with figures
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also write each figure into this folder, as PNG and SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

impl Presentation {
    /// Refuses, before any work, outputs that cannot be written or that would destroy another file.
    pub fn check(&self, input: &Path, save: Option<&Path>) -> Result<()> {
        if let Some(folder) = &self.plots {
            output::create_folder(folder)?;
        }
        let input = input.canonicalize().ok();
        for path in self.report.as_deref().into_iter().chain(save) {
            if input.is_some() && path.canonicalize().ok() == input {
                bail!("{} is the data file, and would be overwritten; choose another path", path.display());
            }
            output::check_writable(path)?;
        }
        if let Some(path) = save.filter(|_| save == self.report.as_deref()) {
            bail!("--save and --report both name {}; give each its own file", path.display());
        }
        Ok(())
    }

    /// Files come first, so that a reader who closes the pipe early still gets them.
    pub fn show(&self, view: &(dyn View + Sync)) -> Result<()> {
        if self.report.is_some() || self.plots.is_some() {
            progress::during("Drawing", || {
                let document = annotated(view, Figures::Draw)?;
                self.report
                    .iter()
                    .try_for_each(|path| output::write_file(path, document.render(Markup::Html)))?;
                self.plots.iter().try_for_each(|folder| output::write_figures(folder, document.figures()))
            })?;
        }
        view.warnings().iter().for_each(output::warn);
        output::print(self.format.render(view)?)
    }
}
