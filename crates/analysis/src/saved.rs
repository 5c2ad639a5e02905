//! A fit as a file.

use collinear_core::Forecaster;
use collinear_frame::Recipe;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::Error;

const FORMAT: &str = "collinear-fit";
/// Version 1 had no checksum, and its forecaster lacked fields whose defaults give its behaviour.
const VERSION: u64 = 2;
/// With more predictors nobody reads the file, so it is neither indented nor padded with nulls.
const MOST_READABLE: usize = 100;

/// What predicting new rows needs, without the training data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedFit {
    /// What `fit --format json` prints. It is there for people and other programs.
    #[serde(default)]
    summary: Value,
    pub(crate) recipe: Recipe,
    pub(crate) forecaster: Forecaster,
    /// The column of weights, which new rows may have too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) weights: Option<String>,
}

impl SavedFit {
    pub(crate) fn new(
        mut summary: Value,
        recipe: Recipe,
        forecaster: Forecaster,
        weights: Option<String>,
    ) -> Self {
        let coefficients = summary["coefficients"].as_array_mut().filter(|all| all.len() > MOST_READABLE);
        for coefficient in coefficients.into_iter().flatten().filter_map(Value::as_object_mut) {
            coefficient.retain(|key, value| key == "estimate" || !value.is_null());
        }
        Self { summary, recipe, forecaster, weights }
    }

    /// The JSON of the fit that was saved.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// How the fit's columns are made from a file's.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The file's text. Every number reads back exactly.
    pub fn to_json(&self) -> String {
        let mut file = json!({ "format": FORMAT, "version": VERSION, "checksum": null });
        if let (Value::Object(file), Value::Object(own)) = (&mut file, json!(self)) {
            file.extend(own);
        }
        file["checksum"] = checksum(&file).into();
        if self.recipe.width() <= MOST_READABLE { format!("{file:#}\n") } else { format!("{file}\n") }
    }

    /// Reads a file of this or an earlier version, and checks that it is whole and makes sense.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Input(format!("{cause}; fit and save it again"));
        let mut file: Value = match serde_json::from_slice(text) {
            Err(error) if error.is_eof() && !text.is_empty() => {
                return Err(refuse("the saved fit is cut short"));
            }
            parsed => parsed.unwrap_or_default(),
        };
        if file["format"] != FORMAT {
            return Err(Error::Input(
                "this is not a saved fit; save one when fitting, and name it before the data".into(),
            ));
        }
        let stated = file["checksum"].take();
        match file["version"].as_u64() {
            Some(1) if stated.is_null() => {}
            Some(1..=VERSION) if stated == checksum(&file) => {}
            Some(1..=VERSION) => {
                return Err(refuse(
                    "the saved fit is damaged: it has changed since it was written, and fails its checksum",
                ));
            }
            _ => {
                let version = &file["version"];
                return Err(Error::Input(format!(
                    "the fit was saved in version {version} of the format, and this program reads up to {VERSION}; upgrade it, or fit again"
                )));
            }
        }
        let mut fit: Self = serde_json::from_value(file)
            .map_err(|error| refuse(&format!("the saved fit is damaged ({error})")))?;
        if fit.forecaster.check().is_err() || fit.forecaster.predictors() != fit.recipe.width() {
            return Err(refuse("the saved fit is damaged: its numbers contradict each other"));
        }
        if let (None, Some(response)) = (fit.recipe.response(), fit.summary["response"].as_str()) {
            fit.recipe.set_response(response);
        }
        Ok(fit)
    }
}

/// A CRC-32 of the values and not of the text, so that a file survives a change of line endings or layout.
fn checksum(file: &Value) -> String {
    fn add(value: &Value, sum: &mut crc32fast::Hasher) {
        match value {
            Value::Null => sum.update(b"n"),
            Value::Bool(truth) => sum.update(&[u8::from(*truth)]),
            Value::Number(number) => sum.update(&(number.as_f64().unwrap_or_default() + 0.0).to_le_bytes()),
            Value::String(text) => sum.update(text.as_bytes()),
            Value::Array(items) => items.iter().for_each(|item| add(item, sum)),
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_unstable_by_key(|field| field.0);
                for (key, value) in fields {
                    sum.update(key.as_bytes());
                    add(value, sum);
                }
            }
        }
        sum.update(b";");
    }
    let mut sum = crc32fast::Hasher::new();
    add(file, &mut sum);
    format!("{:08x}", sum.finalize())
}
