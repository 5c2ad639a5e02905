//! The `[design]` table.

use std::collections::HashSet;
use std::sync::Arc;

use super::Loader;
use super::node::{Checked, Node, Table};
use crate::model::cholesky;
use crate::study::design::Level;
use crate::study::limits::{CELLS, DENSE_PREDICTORS, PREDICTORS, ROWS};
use crate::{Beta, Cell, DataSource, Errors, Key, Predictors, Rescale, Structure, UserData};

/// Sizes whose fourth powers stay far inside the range of a double.
const SIZES: std::ops::RangeInclusive<f64> = 1e-20..=1e20;
/// The least of 1 − |correlation|, and its like, that leaves Σ a usable root.
const SINGULAR: f64 = 1e-12;

pub(super) fn keys() -> [&'static str; Key::NAMES.len()] {
    Key::NAMES.map(|(name, _)| name)
}

pub(super) fn factors(design: Node<'_>, load: Loader<'_>) -> Checked<Vec<Vec<Level>>> {
    let table = design.table(&keys())?;
    for [one, other] in [["population_r2", "beta_norm"], ["correlation", "rho"]] {
        if let (Some(_), Some(second)) = (table.get(one), table.get(other)) {
            return Err(second.error(format!("give `{one}` or `{other}`, not both")));
        }
    }
    let mut factors = Vec::new();
    for list in &table.0 {
        let key = Key::NAMES.iter().find(|(name, _)| *name == list.key).map_or(Key::N, |&(_, key)| key);
        if list.items()?.len() > CELLS {
            return Err(list.error(format!("a study can have at most {CELLS} cells; use fewer levels")));
        }
        let mut seen = HashSet::new();
        factors.push(list.each(|node| {
            let level = level(key, node, load)?;
            let label = (level != Level::FittedSigma).then(|| Cell::new([&level].into_iter()).label(key));
            match seen.insert(label) {
                true => Ok(level),
                false => Err(node.error(format!("`{}` has the same level twice; remove one", node.key))),
            }
        })?);
    }
    check_keys(design, &table, &factors.concat())?;
    Ok(factors)
}

fn level(key: Key, node: Node<'_>, load: Loader<'_>) -> Checked<Level> {
    let size = |node: Node<'_>| node.number("a number from 1e-20 to 1e20", |x| SIZES.contains(&x));
    Ok(match key {
        Key::N => Level::N(node.count(2..=ROWS as u64)? as usize),
        Key::P => Level::P(node.count(1..=PREDICTORS as u64)? as usize),
        Key::Structure => Level::Structure(structure(node)?),
        Key::Correlation => {
            Level::Correlation(node.number("above −1 and below 1", |r| r.abs() <= 1.0 - SINGULAR)?)
        }
        Key::Rho => {
            Level::Rho(node.number("at least 0 and below 1", |rho| (0.0..=1.0 - SINGULAR).contains(&rho))?)
        }
        Key::Beta => Level::Beta(beta(node)?),
        Key::PopulationR2 => {
            Level::PopulationR2(node.number("at least 0 and below 1", |r2| (0.0..1.0).contains(&r2))?)
        }
        Key::BetaNorm => {
            Level::BetaNorm(node.number("a number from 0 to 1e20", |x| x == 0.0 || SIZES.contains(&x))?)
        }
        Key::Sigma if node.as_text() == Some("fitted") => Level::FittedSigma,
        Key::Sigma => Level::Sigma(size(node)?),
        Key::Errors => Level::Errors(errors(node)?),
        Key::Predictors if node.is_table() => Level::Predictors(file(node, load)?),
        Key::Predictors => Level::Predictors(node.choice(
            &[("random", Predictors::Random), ("fixed", Predictors::Fixed)],
            ", or { file = \"data.csv\" }",
        )?),
        Key::Rescale => Level::Rescale(node.choice(
            &[
                ("raw", Rescale::Raw),
                ("unit_variance", Rescale::UnitVariance),
                ("unit_length", Rescale::UnitLength),
            ],
            "",
        )?),
    })
}

fn structure(node: Node<'_>) -> Checked<Structure> {
    use Structure::*;
    if !node.is_table() {
        let names = [
            ("equicorrelated", Equicorrelated),
            ("ar1", Ar1),
            ("standard", Standard),
            ("standard_shared", StandardShared),
        ];
        return node
            .choice(&names, ", or { block_size = 3 }, { condition_number = 30 } or { matrix = [[…], …] }");
    }
    let value = node.variant(&["block_size", "condition_number", "matrix"])?;
    match value.key {
        "block_size" => Ok(BlockSize(value.count(1..=PREDICTORS as u64)? as usize)),
        "condition_number" => {
            Ok(ConditionNumber(value.number("from 1 to 1e8", |x| (1.0..=1e8).contains(&x))?))
        }
        _ => matrix(value).map(|rows| Matrix(rows.into())),
    }
}

fn matrix(node: Node<'_>) -> Checked<Vec<Vec<f64>>> {
    let rows = node
        .each(|row| row.each(|entry| entry.number("rows of numbers from −1 to 1", |r| r.abs() <= 1.0)))?;
    for (i, (row, place)) in rows.iter().zip(node.items()?).enumerate() {
        let complain =
            |what: String| Err(place.error(format!("row {} of the correlation matrix {what}", i + 1)));
        if row.len() != rows.len() {
            return complain(format!(
                "has {} entries, and needs {} to make it square",
                row.len(),
                rows.len()
            ));
        } else if row[i] != 1.0 {
            return complain("needs 1 on the diagonal".into());
        } else if let Some(j) = (0..i).find(|&j| (row[j] - rows[j][i]).abs() > 1e-12) {
            return complain(format!("differs from its mirror image in column {}; make it symmetric", j + 1));
        }
    }
    match cholesky(&rows) {
        Some(_) => Ok(rows),
        None => Err(node.error(
            "no predictors have these correlations: the matrix is not positive definite; \
             give its entries more digits, or move them towards 0",
        )),
    }
}

fn beta(node: Node<'_>) -> Checked<Beta> {
    use Beta::*;
    if node.is_table() {
        let slope = |entry: Node<'_>| {
            entry.number("a list of numbers up to 1e20 in size", |b| b.abs() <= *SIZES.end())
        };
        return Ok(Values(node.variant(&["values"])?.each(slope)?.into()));
    }
    let names =
        [("equal", Equal), ("leading", Leading), ("trailing", Trailing), ("zero", Zero), ("fitted", Fitted)];
    node.choice(&names, ", or { values = [1, 0, 2] }")
}

fn errors(node: Node<'_>) -> Checked<Errors> {
    use Errors::*;
    const SCALE: f64 = 5.0;
    if !node.is_table() {
        let contaminated = Contaminated { share: 0.1, scale: SCALE };
        let names = [
            ("normal", Normal),
            ("skewed", Skewed(2.0)),
            ("contaminated", contaminated),
            ("heteroscedastic", Heteroscedastic(1.0)),
        ];
        return node.choice(&names, ", or { t = 5 }");
    }
    let table = node.table(&["t", "skewed", "contaminated", "scale", "heteroscedastic"])?;
    if let (Some(share), scale) = (table.get("contaminated"), table.get("scale"))
        && table.0.len() == 1 + usize::from(scale.is_some())
    {
        let scale =
            scale.map(|scale| scale.number("from 1 to 1e6", |x| (1.0..=1e6).contains(&x))).transpose()?;
        let share = share.number("a share between 0 and 1", |x| x > 0.0 && x < 1.0)?;
        return Ok(Contaminated { share, scale: scale.unwrap_or(SCALE) });
    }
    let value = node.variant(&["t", "skewed", "contaminated", "heteroscedastic"])?;
    Ok(match value.key {
        "t" => T(value.number("above 2, so that the errors have a variance", |df| df > 2.0)?),
        "skewed" => {
            Skewed(value.number("a skewness from 0.01 to 10 in size", |x| (0.01..=10.0).contains(&x.abs()))?)
        }
        _ => Heteroscedastic(value.number("from −5 to 5", |x| x.abs() <= 5.0)?),
    })
}

fn file(node: Node<'_>, load: Loader<'_>) -> Checked<Predictors> {
    let table = node.table(&["file", "y", "formula", "sheet", "na"])?;
    let source = DataSource {
        file: table.read("file", Node::text)?.ok_or_else(|| node.expected("a table with a `file`"))?,
        y: table.read("y", Node::text)?,
        formula: table.read("formula", Node::text)?,
        sheet: table.read("sheet", Node::text)?,
        na: table.read("na", |list| list.each(Node::text))?.unwrap_or_default(),
    };
    if source.y.is_some() && source.formula.is_some() {
        return Err(node.error("give `y` or `formula`, not both"));
    }
    let data = load(&source).and_then(|data| UserData::new(source, data));
    Ok(Predictors::File(Arc::new(
        data.map_err(|cause| node.error(format!("cannot use the predictors' file: {cause}")))?,
    )))
}

/// Refuses a key that no cell would use, and the lack of one that some cell needs.
fn check_keys(design: Node<'_>, table: &Table<'_>, levels: &[Level]) -> Checked<()> {
    let (mut sources, mut structures) = (Vec::new(), Vec::new());
    for level in levels {
        match level {
            Level::Predictors(source) => sources.push(source),
            Level::Structure(structure) => structures.push(structure),
            _ => {}
        }
    }
    let drawn = sources.is_empty() || sources.iter().any(|source| !matches!(source, Predictors::File(_)));
    let correlated =
        structures.is_empty() || structures.iter().any(|structure| structure.takes_correlation());
    let first = |keys: &[&str]| keys.iter().find_map(|key| table.get(key));
    if !drawn && let Some(node) = first(&["n", "p", "structure", "correlation", "rho"]) {
        return Err(node.error(format!("the predictors' file decides `{}`; remove the key", node.key)));
    } else if !correlated && let Some(node) = first(&["correlation", "rho"]) {
        return Err(node.error(format!("this structure decides the correlations; remove `{}`", node.key)));
    }
    let has_fit = |source: &&Predictors| matches!(source, Predictors::File(data) if data.fitted.is_some());
    for (key, fitted) in [("beta", Level::Beta(Beta::Fitted)), ("sigma", Level::FittedSigma)] {
        if levels.contains(&fitted) && (drawn || !sources.iter().all(has_fit)) {
            return Err(table.get(key).unwrap_or(design).error(
                "\"fitted\" needs predictors = { file = …, y = … } with more rows than least squares has \
                 coefficients, and residuals that are not all 0; name the response, or state the value",
            ));
        }
    }
    Ok(())
}

/// Refuses levels that are each valid but cannot go together.
pub(super) fn check_cells(design: Node<'_>, cells: &[Cell]) -> Checked<()> {
    let table = design.table(&keys())?;
    match cells.iter().find_map(conflict) {
        Some((key, message)) => Err(table.get(key.name()).unwrap_or(design).error(message)),
        None => Ok(()),
    }
}

fn conflict(cell: &Cell) -> Option<(Key, String)> {
    use Structure::*;
    let (p, correlation) = (cell.p, cell.correlation.unwrap_or(0.0));
    let lacks = |key: Key, example| {
        Some((key, format!("the design needs `{0}`; add {0} = {example}, or a list", key.name())))
    };
    if cell.n == 0 {
        return lacks(Key::N, "30");
    } else if p == 0 {
        return lacks(Key::P, "5");
    } else if let Beta::Values(values) = &cell.beta
        && values.len() != p
    {
        return Some((
            Key::Beta,
            format!("beta has {} values, but p = {p}; give one for each predictor", values.len()),
        ));
    }
    let structure = cell.structure.as_ref()?;
    let standard = matches!(structure, Standard | StandardShared);
    let needs_eigenvectors = matches!(cell.beta, Beta::Leading | Beta::Trailing)
        && cell.predictors == Predictors::Random
        && !matches!(structure, Equicorrelated | Standard);
    let together = match structure {
        Equicorrelated => p,
        BlockSize(size) => p.min(*size),
        _ => 1,
    };
    match structure {
        Matrix(rows) if rows.len() != p => {
            Some((Key::P, format!("p = {p}, but the correlation matrix has {} rows; remove `p`", rows.len())))
        }
        ConditionNumber(kappa) if p == 1 && *kappa != 1.0 => {
            Some((Key::P, "one predictor always has condition number 1; raise p".into()))
        }
        _ if p > DENSE_PREDICTORS && (needs_eigenvectors || !structure.takes_correlation()) => Some((
            Key::P,
            format!("p may be at most {DENSE_PREDICTORS} for {structure} with beta = {}", cell.beta),
        )),
        _ if cell.rho.is_some() && !standard => Some((
            Key::Rho,
            format!(
                "`rho` belongs to the standard generator, whose correlation is ρ²; use `correlation` for {structure}"
            ),
        )),
        _ if structure.takes_correlation() && cell.correlation.or(cell.rho).is_none() => {
            lacks(if standard { Key::Rho } else { Key::Correlation }, "0.9")
        }
        _ if standard && correlation < 0.0 => Some((
            Key::Correlation,
            "the standard generator's correlation is ρ², so it must be 0 or more".into(),
        )),
        _ if 1.0 + (together - 1) as f64 * correlation < SINGULAR => Some((
            Key::Correlation,
            format!(
                "{together} predictors cannot all have correlation {correlation}; it must be above −1/{}",
                together - 1
            ),
        )),
        _ => None,
    }
}
