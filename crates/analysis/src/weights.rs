//! The column of precision weights.

use collinear_frame::{Design, Values};

use crate::error::Error;
use crate::options::{DataOptions, Source};

/// The weights, once the rows that have none are out of the design.
pub(crate) fn take_weights(
    design: &mut Design,
    source: &Source,
    options: &DataOptions,
) -> Result<Option<Vec<f64>>, Error> {
    let Some(column) = options.weights.as_deref().and_then(|name| design.side_column(name)) else {
        return Ok(None);
    };
    let Values::Numbers(weights) = &column.values else {
        return Err(Error::Input(format!(
            "{}: the weights `{}` are not numbers; name a column of numbers",
            source.name, column.name
        )));
    };
    if let Some(row) = weights.iter().position(|&weight| weight < 0.0) {
        let place =
            format!("{}, {} {}, column `{}`", source.name, design.numbering, design.lines[row], column.name);
        return Err(Error::Input(format!(
            "{place}: the weight {} is negative; give one of zero or more",
            weights[row]
        )));
    }
    let (keep, mut weights): (Vec<bool>, _) =
        (weights.iter().map(|&weight| weight > 0.0).collect(), weights.clone());
    if keep.contains(&false) {
        weights.retain(|&weight| weight > 0.0);
        design.retain_rows(&keep);
    }
    Ok(Some(weights))
}
