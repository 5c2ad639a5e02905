//! A fit as a file.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use collinear_core::Forecaster;
use collinear_files::Output;
use collinear_frame::Recipe;
use collinear_report::analysis::{FitSummary, View};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: &str = "collinear-fit";
const VERSION: u64 = 1;
/// With more predictors nobody reads the file, and indenting it would add half to its size.
const MOST_INDENTED: usize = 100;

/// Numbers are stored as the shortest text that reads back exactly.
#[derive(Serialize, Deserialize)]
pub struct SavedFit {
    format: String,
    version: u64,
    /// What `fit --format json` prints. It is there for people and other programs.
    #[serde(skip_deserializing)]
    summary: Value,
    pub recipe: Recipe,
    pub forecaster: Forecaster,
}

/// What every version has.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

impl SavedFit {
    pub fn new(summary: &FitSummary, recipe: Recipe, forecaster: Forecaster) -> Self {
        Self { format: FORMAT.into(), version: VERSION, summary: summary.json(), recipe, forecaster }
    }

    pub fn write(&self, file: &Output) -> Result<()> {
        let is_readable = self.recipe.width() <= MOST_INDENTED;
        let text = if is_readable { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        Ok(file.write(text? + "\n")?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| path.display().to_string())
    }

    fn parse(path: &Path) -> Result<Self> {
        let open = || File::open(path).map(BufReader::new).context("cannot be read");
        let (Label { format, version }, fit) = match serde_json::from_reader::<_, Self>(open()?) {
            Ok(fit) => (Label { format: fit.format.clone(), version: fit.version }, Ok(fit)),
            Err(error) if error.is_io() => bail!("cannot be read: {error}"),
            Err(error) if error.is_eof() => bail!("the saved fit is cut short; fit and --save it again"),
            // A later version may not parse, yet its label will.
            Err(error) => {
                let label =
                    serde_json::from_reader(open()?).unwrap_or(Label { format: String::new(), version: 0 });
                (label, Err(anyhow!("the saved fit is damaged ({error}); fit and --save it again")))
            }
        };
        if format != FORMAT {
            bail!(
                "this is not a saved fit; make one with `collinear fit --save`, and name it before the data file"
            );
        } else if version != VERSION {
            bail!(
                "the fit was saved in version {version} of the format, and this program reads {VERSION}; upgrade it, or fit again"
            );
        }
        fit
    }
}
