//! Values that are far from the rest of their own column, and missing-value codes.

use super::sheet::Sheet;
use super::tail::{Standard, Tail, Test, count_of, quick_spread};
use super::{Fault, Variable};
use crate::numeric::vectors::quantile;

const STANDARD: Standard = Standard { gap: 2.0, share: 0.25 };
/// A column with no more distinct values than this may hold the levels of a design, such as doses.
const DESIGN_LEVELS: usize = 12;

/// A lone negative value nearer to 0 than this may well be a measurement.
pub(super) const LEAST_CODE: f64 = -9.0;

/// A cell of the sheet that is to blame for its row.
#[derive(Clone)]
pub(super) struct Blame {
    pub row: usize,
    pub column: usize,
    pub fault: Fault,
    /// The value less the one expected.
    pub error: f64,
    pub expected: f64,
    pub distance: f64,
    /// Other columns that may be to blame.
    pub others: Vec<usize>,
}

/// What one column says by itself.
#[derive(Default)]
pub(super) struct Profile {
    pub centre: f64,
    /// The size of its ordinary deviations; 0 for a constant.
    pub spread: f64,
    /// Whether it takes at most two values, as a category's columns do. Neither is then far out.
    pub is_indicator: bool,
    pub findings: Vec<Blame>,
}

impl Profile {
    pub fn new(sheet: &Sheet, column: usize, limit: f64) -> Self {
        let values = sheet.column(column);
        let bulk = &values[..sheet.frame.bulk];
        let mut some: Vec<f64> = bulk.iter().copied().step_by((bulk.len() / 32) | 1).collect();
        let centre = quantile(&mut some, 0.5);
        if let Some(other) = only_other_value(values, centre) {
            let codes =
                if other == centre { Vec::new() } else { two_valued_codes(values, column, centre, other) };
            return Self { centre, spread: (other - centre).abs(), is_indicator: true, findings: codes };
        }
        let spread = quick_spread(bulk, centre);
        let is_notable = |value: f64| (value - centre).abs() > 0.9 * limit * spread;
        // A centre from so few values may itself be a common code.
        let is_common = count_of(bulk, |value| value == centre) > 1 + bulk.len() / 25;
        let may_hide_code = is_common || impossible_code(values).is_some();
        if !may_hide_code && count_of(values, is_notable) == 0 {
            return Self { centre, spread, ..Self::default() };
        }
        let mut profile = Self::examine(sheet, column, limit);
        if sheet.derived[column] {
            profile.findings.clear();
        }
        profile
    }

    fn examine(sheet: &Sheet, column: usize, limit: f64) -> Self {
        let (values, variable) = (sheet.column(column), sheet.variables[column]);
        let code = impossible_code(values);
        let mut bulk: Vec<f64> =
            values[..sheet.frame.bulk].iter().copied().filter(|&value| Some(value) != code).collect();
        let centre = if bulk.is_empty() { 0.0 } else { quantile(&mut bulk, 0.5) };
        let deviation = |&value: &f64| if Some(value) == code { 0.0 } else { value - centre };
        let mut deviations: Vec<f64> = values.iter().map(deviation).collect();
        if let (Variable::Response, Some(weights)) = (variable, sheet.weights()) {
            // A row of low weight is expected to stray.
            let usual = quantile(&mut weights[..sheet.frame.bulk].to_vec(), 0.5);
            deviations
                .iter_mut()
                .zip(weights)
                .for_each(|(it, weight)| *it *= (weight / usual).min(1.0).sqrt());
        }
        let test =
            Test { standard: STANDARD, frame: sheet.frame, limit, fitted: 0, floor: centre.abs() * 1e-14 };
        let (mut far, spread) = match Tail::new(&deviations, test) {
            Some(tail) => {
                let places: Vec<usize> = tail.places().collect();
                let repeats = |k: usize| k > 1 && values[places[k - 1]] == values[places[k - 2]];
                let count = tail.outliers(|k| repeats(k) && is_round(values[places[k - 1]]));
                (places[..count].to_vec(), tail.spread(count))
            }
            None => (Vec::new(), deviations.iter().fold(0.0, |size: f64, it| size.max(it.abs()))),
        };
        far.extend((0..values.len()).filter(|&row| Some(values[row]) == code));
        let mut sorted: Vec<f64> = far.iter().map(|&row| values[row]).collect();
        sorted.sort_by(f64::total_cmp);
        let is_design = !far.is_empty() && has_few_levels(values);
        let finding = |row: usize| {
            let value = values[row];
            let copies = sorted.partition_point(|&it| it <= value) - sorted.partition_point(|&it| it < value);
            let is_code = Some(value) == code || (is_nines(value) && (copies > 1 || value.abs() > 900.0));
            let is_planned = value < centre + 100.0 * spread || copies * DESIGN_LEVELS >= values.len();
            let is_level = is_design && copies > 1 && value > 0.0 && is_planned;
            let fault = match () {
                _ if is_code => Fault::MissingCode,
                _ if is_level || (variable == Variable::Weight && value < centre) => return None,
                _ if copies > 1 && is_round(value) => Fault::MissingCode,
                _ => Fault::FarValue,
            };
            let (error, others) = (value - centre, Vec::new());
            Some(Blame {
                row,
                column,
                fault,
                error,
                expected: centre,
                distance: error.abs() / spread,
                others,
            })
        };
        Self { centre, spread, is_indicator: false, findings: far.into_iter().filter_map(finding).collect() }
    }
}

/// The value other than `common`, or `common` itself in a constant column; `None` if there are more.
fn only_other_value(values: &[f64], common: f64) -> Option<f64> {
    let other = values.iter().copied().find(|&value| value != common).unwrap_or(common);
    values.iter().all(|&value| value == common || value == other).then_some(other)
}

fn two_valued_codes(values: &[f64], column: usize, common: f64, other: f64) -> Vec<Blame> {
    let (code, expected) = (common.min(other), common.max(other));
    if impossible_code(values).is_none() {
        return Vec::new();
    }
    let (fault, error, distance) = (Fault::MissingCode, code - expected, f64::MAX);
    let finding = |row| Blame { row, column, fault, error, expected, distance, others: Vec::new() };
    (0..values.len()).filter(|&row| values[row] == code).map(finding).collect()
}

/// A value such as −999 that is the only negative one, so that it need not be far out to be wrong.
fn impossible_code(values: &[f64]) -> Option<f64> {
    let negatives = Some(count_of(values, |value| value < 0.0)).filter(|&count| count > 0)?;
    let code = *values.iter().find(|&&value| value < 0.0).filter(|&&value| value <= LEAST_CODE)?;
    let is_alone = values.iter().all(|&value| value >= 0.0 || value == code);
    let is_repeated = || negatives >= 3 && code.fract() == 0.0 && !has_few_levels(values);
    (is_alone && ((code <= -99.0 && is_nines(code)) || is_repeated())).then_some(code)
}

fn significant_digits(value: f64) -> Vec<u8> {
    format!("{value:e}").bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).collect()
}

/// 99, −999, 9999.9 and their like.
fn is_nines(value: f64) -> bool {
    let digits = significant_digits(value);
    value.abs() >= 9.0 && value.abs() < 10f64.powi(digits.len() as i32) && digits.iter().all(|&it| it == b'9')
}

/// Whether someone might choose this number as a code: 0, −1, −200, 888 or −32768.
fn is_round(value: f64) -> bool {
    let digits = significant_digits(value);
    let is_one_digit = digits.iter().all(|&digit| digit == digits[0]);
    is_nines(value) || (value.fract() == 0.0 && (is_one_digit || value < 0.0))
}

fn has_few_levels(values: &[f64]) -> bool {
    let mut levels = Vec::new();
    values.iter().all(|value| {
        if !levels.contains(value) {
            levels.push(*value);
        }
        levels.len() <= DESIGN_LEVELS
    })
}

/// Forgets the far values that a category explains: those that make up the whole of one of its levels.
pub(super) fn excuse_levels(sheet: &Sheet, profiles: &mut [Profile]) {
    if profiles.iter().all(|profile| profile.findings.is_empty()) {
        return;
    }
    let rarer_rows = |(j, profile): (usize, &Profile)| {
        let (values, rows) = (sheet.column(j), 0..sheet.rows());
        profile.is_indicator.then(|| rows.filter(|&row| values[row] != profile.centre).collect())
    };
    let levels: Vec<Vec<usize>> =
        profiles[..sheet.predictors].iter().enumerate().filter_map(rarer_rows).collect();
    for profile in profiles.iter_mut().filter(|profile| !profile.findings.is_empty()) {
        let (mut far, mut excused) = (vec![false; sheet.rows()], vec![false; sheet.rows()]);
        profile.findings.iter().for_each(|finding| far[finding.row] = true);
        for level in levels.iter().filter(|level| level.len() > 1 && level.iter().all(|&row| far[row])) {
            level.iter().for_each(|&row| excused[row] = true);
        }
        profile.findings.retain(|it| !excused[it.row] || is_nines(sheet.column(it.column)[it.row]));
    }
}
