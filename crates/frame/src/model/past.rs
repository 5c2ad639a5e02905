//! The order of rows in time, which `lag()` and `diff()` follow.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{calendar::TimeCode, side::Values};
use crate::{Error, Problem, Table, formula::Previous};

/// How a model's rows were ordered, and the last of them, from which new rows may carry on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Past {
    pub time: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// How the times are coded, if they are numbers such as `202012`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    code: Option<TimeCode>,
    /// The furthest apart that two neighbouring periods can be.
    longest_step: f64,
    /// Whether the periods are evenly spaced, so that a longer step means that some are absent.
    is_regular: bool,
    /// The columns whose values the `rows` have.
    pub columns: Vec<String>,
    rows: Vec<PastRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct PastRow {
    group: String,
    time: f64,
    values: Vec<Option<f64>>,
}

/// Each row's series and time. A row that lacks either has NaN for its time.
pub struct Timeline {
    series: Vec<usize>,
    labels: Vec<String>,
    times: Vec<f64>,
    are_dates: bool,
}

impl Timeline {
    fn new(time: &Values, group: Option<&Values>, code: Option<TimeCode>) -> Self {
        let (Values::Numbers(times) | Values::Dates(times)) = time else {
            unreachable!("a column of times is never read as categories")
        };
        let mut timeline = Self {
            series: vec![0; times.len()],
            labels: vec![String::new()],
            times: times.iter().map(|&time| code.map_or(time, |code| code.decode(time))).collect(),
            are_dates: matches!(time, Values::Dates(_)) || code == Some(TimeCode::Days),
        };
        let Some(group) = group else { return timeline };
        let mut positions = HashMap::default();
        for row in 0..times.len() {
            let label = match group {
                Values::Categories { codes, labels } => codes[row].map(|code| labels[code as usize].clone()),
                Values::Numbers(values) | Values::Dates(values) => {
                    (!values[row].is_nan()).then(|| values[row].to_string())
                }
            };
            match label {
                None => timeline.times[row] = f64::NAN,
                Some(label) => {
                    timeline.series[row] = *positions.entry(label).or_insert_with_key(|label| {
                        timeline.labels.push(label.clone());
                        timeline.labels.len() - 1
                    });
                }
            }
        }
        timeline
    }

    /// The different times, in order.
    fn periods(&self) -> Vec<f64> {
        let mut periods: Vec<_> = self.times.iter().copied().filter(|time| !time.is_nan()).collect();
        periods.sort_by(f64::total_cmp);
        periods.dedup();
        periods
    }

    /// The rows that have a time, series by series and then from the earliest.
    fn in_order(&self) -> Vec<usize> {
        let mut rows: Vec<_> = (0..self.times.len()).filter(|&row| !self.times[row].is_nan()).collect();
        rows.sort_by(|&a, &b| {
            self.series[a].cmp(&self.series[b]).then(self.times[a].total_cmp(&self.times[b]))
        });
        rows
    }
}

impl Past {
    /// The spacing of the training rows, with none remembered yet, and their timeline. Each column comes with its name.
    pub fn new((time, times): (&str, &Values), group: Option<(&str, &Values)>) -> (Self, Timeline) {
        let code = if let Values::Numbers(times) = times { TimeCode::of(times) } else { None };
        let timeline = Timeline::new(times, group.map(|(_, groups)| groups), code);
        let periods = timeline.periods();
        let mut steps: Vec<_> = periods.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_by(f64::total_cmp);
        let usual = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
        // Months and years differ a little in length.
        let even = steps.iter().filter(|&&step| (step - usual).abs() <= 0.15 * usual).count();
        // 1 January 1970 was a Thursday. Trading days skip weekends and holidays, and lack no period.
        let is_weekday = |days: &f64| !(2.0..4.0).contains(&days.rem_euclid(7.0));
        let are_working_days = timeline.are_dates && usual == 1.0 && periods.iter().all(is_weekday);
        let is_regular = 3 * even >= 2 * steps.len() && !are_working_days;
        let longest_step = if is_regular { 1.5 * usual } else { steps.last().copied().unwrap_or(0.0) };
        let (time, group) = (time.into(), group.map(|(name, _)| name.into()));
        (
            Self { time, group, code, longest_step, is_regular, columns: Vec::new(), rows: Vec::new() },
            timeline,
        )
    }

    /// The timeline of new rows.
    pub fn timeline(&self, times: &Values, groups: Option<&Values>) -> Timeline {
        Timeline::new(times, groups, self.code)
    }

    /// For each row, that of its series in the period before. A row's period must be its own in its series.
    pub fn previous(&self, timeline: &Timeline, table: &Table) -> Result<Vec<Option<usize>>, Error> {
        let (periods, times) = (timeline.periods(), &timeline.times);
        let rank = |row: usize| periods.partition_point(|&period| period < times[row]);
        let mut previous = vec![None; times.len()];
        for pair in
            timeline.in_order().windows(2).filter(|pair| timeline.series[pair[0]] == timeline.series[pair[1]])
        {
            let (before, row) = (pair[0], pair[1]);
            if times[before] == times[row] && row < table.rows {
                return Err(Problem::RepeatedPeriod.on_line(table.lines.of(row)).in_column(&self.time));
            }
            // Rows past the table's are remembered ones, and any time may have gone by since.
            let is_bounded = self.is_regular || before >= table.rows;
            if rank(before) + 1 == rank(row)
                && !(is_bounded && times[row] - times[before] > self.longest_step)
            {
                previous[row] = Some(before);
            }
        }
        Ok(previous)
    }

    /// Remembers the last `count` rows of each series, in the `columns` of `table`.
    pub fn remember(
        &mut self,
        timeline: &Timeline,
        previous: &Previous,
        count: usize,
        table: &Table,
        columns: &[usize],
    ) {
        self.columns = columns.iter().map(|&column| table.columns[column].name.clone()).collect();
        for series in timeline.in_order().chunk_by(|&a, &b| timeline.series[a] == timeline.series[b]) {
            for row in std::iter::successors(series.last().copied(), |&row| previous[row]).take(count) {
                let values = columns.iter().map(|&column| table.columns[column].numbers[row]);
                self.rows.push(PastRow {
                    group: timeline.labels[timeline.series[row]].clone(),
                    time: timeline.times[row],
                    values: values.map(|value| (!value.is_nan()).then_some(value)).collect(),
                });
            }
        }
    }

    /// Adds the remembered rows that come before their series' new ones to `timeline`, and returns their
    /// values in each of the `columns`.
    pub fn recall(&self, timeline: &mut Timeline) -> Vec<Vec<f64>> {
        let mut starts: HashMap<&str, (usize, f64)> = HashMap::default();
        for (&series, &time) in timeline.series.iter().zip(&timeline.times) {
            let (_, start) = starts.entry(&timeline.labels[series]).or_insert((series, time));
            *start = start.min(time);
        }
        let mut columns = vec![Vec::new(); self.columns.len()];
        for row in &self.rows {
            if let Some(&(series, start)) = starts.get(row.group.as_str())
                && row.time < start
            {
                timeline.series.push(series);
                timeline.times.push(row.time);
                for (position, column) in columns.iter_mut().enumerate() {
                    column.push(row.values.get(position).copied().flatten().unwrap_or(f64::NAN));
                }
            }
        }
        columns
    }
}
