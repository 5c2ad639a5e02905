//! Which of a table's columns could be a label or a time.

use collinear_core::{Clues, Label, LabelKind, Period};
use collinear_frame::{Design, SideColumn, Values};

/// A column with one of these in its name may label groups, or a panel's units.
const UNITS: &str = "firm company state country county region city district province unit subject patient participant person \
    individual household school store plant site station entity fips code tree seed plot animal mouse rat batch team player device \
    cluster classroom teacher hospital clinic village litter";
/// Whatever its name, so may one that counts up from near 0, with few gaps, to at least this many.
const COUNTED_UNITS: usize = 8;
/// Besides the names of times, these may order the measurements of one unit.
const OCCASIONS: [&str; 6] = ["age", "visit", "wave", "session", "occasion", "round"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Clues, with the name of each label and each period.
#[derive(Default)]
pub(crate) struct NamedClues {
    pub clues: Clues,
    pub labels: Vec<String>,
    pub periods: Vec<String>,
}

impl NamedClues {
    /// From every column beside the design, whether or not the model uses it.
    pub fn of(design: &Design) -> Self {
        let is_predictor =
            |column: &SideColumn| design.model_terms.iter().any(|term| term.sources.contains(&column.name));
        let columns = || {
            design
                .side
                .iter()
                .filter(|column| !column.is_reserved && (is_predictor(column) || !column.in_model))
        };
        let mut named = Self::default();
        for column in columns() {
            if let Some(period) = period(column) {
                named.add_period(column.name.clone(), period);
            } else if let Some(kind) = label_kind(column) {
                named.clues.labels.push(Label {
                    codes: codes(&column.values),
                    kind,
                    is_in_model: column.in_model,
                });
                named.labels.push(column.name.clone());
            }
        }
        // A year and its month or quarter often stand in two columns.
        for year in columns()
            .filter(|column| matches!(&column.values, Values::Numbers(values) if are_years(values)))
            .take(2)
        {
            for part in columns().filter(|part| part.is_named_like_time && part.name != year.name) {
                let Some(parts) = parts_of_a_year(&part.values) else { continue };
                let values =
                    times(&year.values).iter().zip(parts).map(|(year, part)| 1000.0 * year + part).collect();
                named.add_period(
                    format!("{} and {}", year.name, part.name),
                    Period { values, is_date: false },
                );
            }
        }
        named
    }

    /// With one time in place of all the others.
    pub fn with_time(mut self, column: &SideColumn) -> Self {
        (self.clues.periods, self.periods) = Default::default();
        self.add_period(column.name.clone(), Period { values: times(&column.values), is_date: true });
        self
    }

    fn add_period(&mut self, name: String, period: Period) {
        self.clues.periods.push(period);
        self.periods.push(name);
    }
}

/// A number for each row, the same for equal values, and rising with them if they are numbers.
pub(crate) fn codes(values: &Values) -> Vec<u32> {
    match values {
        Values::Categories { codes, labels } => {
            codes.iter().map(|code| code.unwrap_or(labels.len() as u32)).collect()
        }
        Values::Numbers(numbers) | Values::Dates(numbers) => {
            let distinct = distinct(numbers);
            numbers.iter().map(|&number| if number.is_nan() { distinct.len() } else { distinct.partition_point(|&other| other < number) } as u32).collect()
        }
    }
}

/// A row with no time counts as the earliest, so that it is never held out.
pub(crate) fn times(values: &Values) -> Vec<f64> {
    match values {
        Values::Numbers(times) | Values::Dates(times) => {
            times.iter().map(|&time| if time.is_nan() { f64::MIN } else { time }).collect()
        }
        Values::Categories { .. } => codes(values).into_iter().map(f64::from).collect(),
    }
}

/// Dates are times. Numbers are if they look like years, or have a time's name and either even steps
/// or the size of a timestamp, which a reaction time has not. Times that repeat can only be a panel's
/// periods, so their steps may be uneven.
fn period(column: &SideColumn) -> Option<Period> {
    let (Values::Dates(values) | Values::Numbers(values)) = &column.values else { return None };
    let is_timestamp = column.is_named_like_time && values.iter().all(|&value| value >= 1e5);
    let is_date = matches!(column.values, Values::Dates(_)) || is_timestamp;
    let is_occasion =
        column.is_named_like_time || words(&column.name).any(|word| OCCASIONS.contains(&word.as_str()));
    let is_time = is_date
        || (are_years(values) && !column.is_identifier)
        || (column.is_named_like_time && has_even_steps(values))
        || (is_occasion && 3 * distinct(values).len() <= 2 * values.len());
    let missing = values.iter().filter(|value| value.is_nan()).count();
    (is_time && 10 * missing <= values.len()).then(|| Period { values: times(&column.values), is_date })
}

/// What may follow a unit's name in the name of its label.
const NUMBERINGS: [&str; 8] = ["id", "no", "nr", "num", "number", "code", "key", "index"];

/// What sort of label a column would be. A time is none, and nor is a measurement in the model.
pub(crate) fn label_kind(column: &SideColumn) -> Option<LabelKind> {
    let is_unit = |word: &str| {
        UNITS.split_whitespace().any(|unit| word == unit || word.strip_suffix("id") == Some(unit))
    };
    // `firm` and `firm_no` are labels, and `firm_size` is a quantity.
    let last_word =
        words(&column.name).filter(|word| !word.is_empty() && !NUMBERINGS.contains(&word.as_str())).last();
    let counts_up = |values: &[f64]| match distinct(values)[..] {
        ref all @ [first, .., last] => {
            all.len() >= COUNTED_UNITS && first >= 0.0 && last <= 1.5 * all.len() as f64
        }
        _ => false,
    };
    let is_id = column.is_named_like_identifier && column.name.to_lowercase().ends_with("id");
    match &column.values {
        _ if column.is_identifier => Some(LabelKind::Identifier),
        _ if column.is_named_like_time => None,
        Values::Categories { .. } if is_id => Some(LabelKind::Identifier),
        Values::Categories { .. } if column.is_named_like_identifier => Some(LabelKind::Unit),
        _ if last_word.is_some_and(|word| is_unit(&word)) => Some(LabelKind::Unit),
        Values::Numbers(values) if counts_up(values) => Some(LabelKind::Count),
        Values::Numbers(_) => (!column.in_model).then_some(LabelKind::Number),
        _ => Some(LabelKind::Text),
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase)
}

fn are_years(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_nan() || (1700.0..2200.0).contains(value))
}

fn has_even_steps(values: &[f64]) -> bool {
    let mut steps: Vec<f64> = distinct(values).windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_unstable_by(f64::total_cmp);
    let Some(&usual) = steps.get(steps.len() / 2) else { return false };
    5 * steps.iter().filter(|&&step| (step / usual - 1.0).abs() < 0.1).count() >= 4 * steps.len()
}

/// Months, quarters, weeks or days, as numbers that rise through a year.
fn parts_of_a_year(values: &Values) -> Option<Vec<f64>> {
    match values {
        Values::Numbers(parts) => {
            parts.iter().all(|part| (0.0..=366.0).contains(part)).then(|| parts.clone())
        }
        Values::Categories { codes, labels } => {
            let place = |label: &String| {
                let month = MONTHS.iter().position(|month| label.to_lowercase().starts_with(month));
                month
                    .or(label.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok())
                    .map(|place| place as f64)
            };
            let places: Vec<f64> = labels.iter().map(place).collect::<Option<_>>()?;
            codes.iter().map(|code| Some(places[(*code)? as usize])).collect()
        }
        Values::Dates(_) => None,
    }
}

/// The values that occur, in order.
pub(crate) fn distinct(values: &[f64]) -> Vec<f64> {
    let mut distinct: Vec<f64> =
        values.iter().filter(|value| !value.is_nan()).map(|value| value + 0.0).collect();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    distinct
}
