//! The verb `score`.

use collinear_frame::{ApplyOptions, Table};
use collinear_report::analysis::TestScore;
use collinear_syntax::Dialect;

use crate::error::Error;
use crate::predict::Predictor;
use crate::saved::SavedFit;

/// Judges a saved fit on a `table` that has its response, on the scale of the formula's response. The
/// table is called `name`, and the intervals are at `level`.
pub fn score(
    fit: &SavedFit,
    table: Table,
    name: &str,
    level: f64,
    dialect: Dialect,
) -> Result<TestScore, Error> {
    let mut options = ApplyOptions::default();
    options.response = true;
    let predictor = Predictor::new(fit, table, &options, dialect)?;
    let predicted = predictor.predict(0..predictor.rows().x.nrows(), level)?;
    let (observed, response) =
        (predictor.rows().y.as_deref().unwrap_or_default(), fit.recipe.response().unwrap_or("y"));
    let mut score = TestScore::new((name, response), observed, &predicted.0, predictor.weights(), level).ok_or_else(|| {
        Error::Input(format!("{name}: no row has both a prediction and a value of {response}; give rows with every column filled"))
    })?;
    score.notes = predictor.doubts(predicted.unusual(), predicted.lacks_interval());
    Ok(score)
}
