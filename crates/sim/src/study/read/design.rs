//! The `[design]` table.

use std::collections::HashSet;
use std::sync::Arc;

use super::node::{Checked, Node, Table};
use crate::formula::Role;
use crate::study::design::Level;
use crate::study::limits::{CELLS, PREDICTORS, ROWS};
use crate::study::{Loader, cholesky};
use crate::{
    Beta, Cell, DataSource, Errors, Key, Outliers, Predictors, Rescale, Slopes, Structure, UserData,
};

/// Sizes whose fourth powers stay far inside the range of a double.
const SIZES: std::ops::RangeInclusive<f64> = 1e-20..=1e20;
/// The least of 1 − |correlation|, and its like, that leaves Σ a usable root.
pub(super) const SINGULAR: f64 = 1e-12;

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
        let (mut values, mut labels) = (HashSet::new(), HashSet::new());
        factors.push(list.each(|node| {
            let level = named(level(key, node, load)?, node, values.len() + 1)?;
            let cell = (level != Level::FittedSigma).then(|| Cell::new([&level].into_iter()));
            let is_new = values.insert(cell.as_ref().map(|cell| cell.identity(key)));
            match is_new && labels.insert(cell.map(|cell| cell.label(key))) {
                true => Ok(level),
                false => Err(node.error(format!("`{}` has the same level twice; remove one", node.key))),
            }
        })?);
    }
    check_keys(design, &table, &factors.concat())?;
    Ok(factors)
}

/// A level that is too long to print goes by its `position` in its list, unless it has a name.
fn named(level: Level, node: Node<'_>, position: usize) -> Checked<Level> {
    let name = match (node.entry("name"), &level) {
        (Some(name), _) => name.name()?,
        (_, Level::Beta(beta)) if beta.is_too_long_to_print() => format!("values {position}"),
        (_, Level::Structure(Structure::Matrix(_))) => format!("matrix {position}"),
        _ => return Ok(level),
    };
    Ok(Level::Named(name, Box::new(level)))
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
        Key::Outliers => Level::Outliers(outliers(node)?),
        Key::Matrices => Level::Matrices(node.count(2..=CELLS as u64)? as u32),
        Key::ValidationRows => Level::ValidationRows(node.count(1..=ROWS as u64)? as usize),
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
    let value = node.variant_with(&["block_size", "condition_number", "matrix"], &["name"])?;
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
    if !node.is_table() {
        let random = Random { slopes: Slopes::Normal, sparse: None };
        let names = [
            ("equal", Equal),
            ("leading", Leading),
            ("trailing", Trailing),
            ("zero", Zero),
            ("fitted", Fitted),
            ("random", random),
        ];
        return node.choice(&names, ", or { values = [1, 0, 2] }, { sparse = 3 } or { formula = \"1 / j\" }");
    }
    let count = |node: Node<'_>| Ok(node.count(1..=PREDICTORS as u64)? as usize);
    let slope =
        |entry: Node<'_>| entry.number("a list of numbers up to 1e20 in size", |b| b.abs() <= *SIZES.end());
    let value = match node.entry("random") {
        Some(_) => node.variant_with(&["random"], &["sparse", "name"])?,
        None => node.variant_with(&["values", "formula", "sparse", "random"], &["name"])?,
    };
    Ok(match value.key {
        "values" => Values(value.each(slope)?.into()),
        "sparse" => Sparse(count(value)?),
        "random" => Random {
            slopes: value.choice(&Slopes::NAMES, "")?,
            sparse: node.entry("sparse").map(count).transpose()?,
        },
        _ => {
            let text = value.text()?;
            crate::formula::Formula::parse(&text, Role::Slope).map_err(|message| value.error(message))?;
            Formula(text.split_whitespace().collect::<Vec<_>>().join(" ").into())
        }
    })
}

fn outliers(node: Node<'_>) -> Checked<Outliers> {
    if !node.is_table() {
        return node.choice(&[("none", Outliers::default())], ", or { y = 0.1, shift = 10 }");
    }
    let table = node.table(&["y", "x", "leverage", "shift", "columns", "name"])?;
    let share =
        |key| table.read(key, |it| it.number("a share from 0 to below 1", |x| (0.0..1.0).contains(&x)));
    let shift = table
        .read("shift", |it| it.number("up to 1e6 in size, and not 0", |x| x != 0.0 && x.abs() <= 1e6))?;
    let columns = table.read("columns", |it| it.count(1..=PREDICTORS as u64))?.map(|count| count as usize);
    let shares = [share("y")?, share("x")?, share("leverage")?];
    match shares.map(Option::unwrap_or_default) {
        _ if shares == [None; 3] => {
            Err(node.expected("a table with a share of rows for `y`, `x` or `leverage`"))
        }
        [0.0, 0.0, 0.0] => Ok(Outliers::default()),
        [y, x, leverage] => Ok(Outliers { y, x, leverage, shift: shift.unwrap_or(10.0), columns }),
    }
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
            ("cauchy", Cauchy),
        ];
        return node.choice(&names, ", or { t = 5 } or { ar1 = 0.7 }");
    }
    let table = node.table(&["t", "skewed", "contaminated", "scale", "heteroscedastic", "ar1"])?;
    if let (Some(share), scale) = (table.get("contaminated"), table.get("scale"))
        && table.0.len() == 1 + usize::from(scale.is_some())
    {
        let scale =
            scale.map(|scale| scale.number("from 1 to 1e6", |x| (1.0..=1e6).contains(&x))).transpose()?;
        let share = share.number("a share between 0 and 1", |x| x > 0.0 && x < 1.0)?;
        return Ok(Contaminated { share, scale: scale.unwrap_or(SCALE) });
    }
    let value = node.variant(&["t", "skewed", "contaminated", "heteroscedastic", "ar1"])?;
    Ok(match value.key {
        "t" => T(value
            .number("above 2, so that the errors have a variance (t with 1 is \"cauchy\")", |df| df > 2.0)?),
        "ar1" => Ar1(value.number("a correlation above −1 and below 1", |r| r.abs() <= 1.0 - 1e-6)?),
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
        match level.unnamed() {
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
    if let Some(node) = table.get("matrices").filter(|_| !sources.contains(&&Predictors::Fixed)) {
        return Err(node.error("`matrices` counts fixed matrices; add predictors = \"fixed\", or remove it"));
    }
    let random = sources.is_empty() || sources.contains(&&Predictors::Random);
    if let Some(node) = table.get("validation_rows").filter(|_| !random) {
        return Err(
            node.error("fixed predictors are validated on their own rows, with new errors; remove the key")
        );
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
