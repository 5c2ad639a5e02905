//! Where a result goes, and in what form.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use collinear_files::{Guard, Output};
use collinear_report::analysis::{Figures, View};
use collinear_report::{Document, Drawing, Markup};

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
            Self::Json => serde_json::to_string_pretty(&view.json())? + "\n",
            Self::Csv => view.table().render(Markup::Csv),
            Self::Markdown => view.annotated(Figures::Omit)?.render(Markup::Markdown),
            Self::Latex => view.annotated(Figures::Omit)?.render(Markup::Latex),
        })
    }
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
    /// Also write each figure into this folder, as PNG, PDF and SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

impl Presentation {
    /// Declares a command's inputs, each with its role, and its report. It refuses, before any work,
    /// an output that cannot be written or that would destroy another file.
    pub fn prepare(&self, inputs: &[(&str, &Path)]) -> Result<Outputs> {
        let mut guard = output::guard(inputs)?;
        self.plots.iter().try_for_each(|folder| guard.folder(folder))?;
        let report = self.report.as_ref().map(|path| guard.output("--report", path)).transpose()?;
        Ok(Outputs { guard, format: self.format, report, plots: self.plots.clone() })
    }
}

/// Everywhere that one command writes.
pub struct Outputs {
    guard: Guard,
    format: Format,
    report: Option<Output>,
    plots: Option<PathBuf>,
}

impl Outputs {
    /// Declares the file that an option names, if it was given.
    pub fn file(&mut self, option: &str, path: Option<&Path>) -> Result<Option<Output>> {
        Ok(path.map(|path| self.guard.output(option, path)).transpose()?)
    }

    /// Files come first, so that a reader who closes the pipe early still gets them.
    pub fn show(mut self, view: &dyn View) -> Result<()> {
        if self.report.is_some() || self.plots.is_some() {
            progress::during("Drawing", || self.draw(&view.annotated(Figures::Draw)?))?;
        }
        view.warnings().iter().for_each(output::warn);
        output::print(progress::during("Writing", || self.format.render(view))?)
    }

    /// The figures' names are known only now. If one is refused, none is written.
    fn draw(&mut self, document: &Document) -> Result<()> {
        let mut files = Vec::new();
        if let Some(folder) = &self.plots {
            for (name, contents) in output::figure_files("", document.figures()) {
                let file = self.guard.output("a figure", &folder.join(name))?;
                ensure!(
                    !file.path().is_file() || is_a_figure(file.path()),
                    "{} already exists, and is not one of this program's figures; move it, or give --plots another \
                     folder",
                    file.path().display()
                );
                files.push((file, contents));
            }
        }
        files.extend(self.report.take().map(|page| (page, document.render(Markup::Html).into_bytes())));
        Ok(files.iter().try_for_each(|(file, contents)| file.write(contents))?)
    }
}

/// The first release's PNG files bear no sign, and are known by the SVG beside them.
fn is_a_figure(path: &Path) -> bool {
    let is_signed =
        |path: &Path| path.is_file() && std::fs::read(path).is_ok_and(|it| Drawing::recognises(&it));
    let is_from_first_release = || {
        path.extension().is_some_and(|kind| kind == "png")
            && is_signed(&path.with_extension("svg"))
            && !path.with_extension("pdf").exists()
    };
    is_signed(path) || is_from_first_release()
}
