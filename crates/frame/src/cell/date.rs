//! Recognising dates, times and periods, and reading them as days since 1970.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

pub const SECONDS_A_DAY: f64 = 86_400.0;
/// The numbers that may be years.
pub const YEARS: Range<u32> = 1500..2200;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Words that may stand in a date beside a month's name.
const FILLERS: &[&str] =
    &["t", "z", "am", "pm", "utc", "gmt", "st", "nd", "rd", "th", "of", "年", "月", "日"];

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Whether `text` is a date, a month of some year, or a time of day.
pub fn is_date(text: &str) -> bool {
    if text.len() > 48 {
        return false;
    }
    let text = text.to_lowercase();
    let runs = |keep: fn(char) -> bool| text.split(move |c| !keep(c)).filter(|run| !run.is_empty());
    let numbers: Vec<_> = runs(|c| c.is_ascii_digit()).collect();
    let is_small = |run: &str| run.len() <= 2;

    // A year and two small numbers make a date whatever the language of the words around them.
    let starts_with_digit = text.starts_with(|c: char| c.is_ascii_digit());
    let is_full_date = matches!(numbers[..], [a, b, c, ..]
        if is_small(b) && (is_year(a) && is_small(c) || is_small(a) && is_year(c)));
    if starts_with_digit && is_full_date {
        return true;
    }
    let mut has_month = false;
    for word in runs(char::is_alphabetic) {
        if abbreviated(&MONTHS, word).is_some() {
            has_month = true;
        } else if !FILLERS.contains(&word) && abbreviated(&WEEKDAYS, word).is_none() {
            return false;
        }
    }
    match numbers[..] {
        [] => false,
        _ if has_month || is_full_date => true,
        [a, b, c, ..] => is_small(a) && is_small(b) && c.len() == 2,
        // Two numbers are more often a range, such as 18-24, or a ratio, such as 1:20.
        ["1", _] if text.starts_with("1:") && !text.ends_with('m') => false,
        [a, b] if text.contains(':') => matches!(a.parse(), Ok(0..=24)) && b.len() == 2 && b < "60",
        [a, b] => is_year(a) && is_month(b) || is_month(a) && is_year(b),
        [_] => false,
    }
}

fn is_month(run: &str) -> bool {
    run.len() <= 2 && matches!(run.parse(), Ok(1..=12))
}

fn is_year(run: &str) -> bool {
    run.len() == 4 && run.parse().is_ok_and(|year| YEARS.contains(&year))
}

/// The position among `names` of the one that `word` is short for.
fn abbreviated(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word))
}

/// The number of a month, quarter or week that is written as `Mar`, `Q3`, `III` or `week 3`.
pub fn part_of_year(text: &str) -> Option<u32> {
    let text = text.trim_end_matches('.').to_lowercase();
    let named = abbreviated(&MONTHS, &text).or(["i", "ii", "iii", "iv"].iter().position(|it| *it == text));
    named.map(|before| before as u32 + 1).or(text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok())
}

/// A date, period or time as it is written. Only its column can settle what is left open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Under 100 if the century is not written.
    pub year: i32,
    month: u32,
    day: u32,
    /// Whether `month` and `day` are merely in the order written, as in `03/04/2024`.
    pub may_be_swapped: bool,
    /// From the start of that day, in days.
    offset: f64,
}

impl Moment {
    /// A period, such as `1959Q1`, `2020-W05` or `Jan 2020`, stands for its first day.
    pub fn of(text: &str) -> Option<Self> {
        if let Some(moment) = Self::iso_date(text) {
            return Some(moment);
        }
        let text = (text.len() <= 48).then(|| text.to_lowercase())?;
        let (date, offset) = without_time(&text)?;
        let runs = |keep: fn(char) -> bool| date.split(move |c| !keep(c)).filter(|run| !run.is_empty());
        let numbers: Vec<_> = runs(|c| c.is_ascii_digit()).collect();
        let is_filler = |word: &&str| FILLERS.contains(word) || abbreviated(&WEEKDAYS, word).is_some();
        let words: Vec<_> = runs(char::is_alphabetic).filter(|word| !is_filler(word)).collect();
        let moment = |year: &str, month: u32, day: u32| {
            let year = year.parse().ok().filter(|_| year.len() == 2 || is_year(year))?;
            Some(Self { year, month, day, may_be_swapped: false, offset })
        };
        match (&words[..], &numbers[..]) {
            ([], []) if text.contains(':') => moment("1970", 1, 1),
            ([], &[year, month, day]) if is_year(year) => {
                moment(year, month.parse().ok()?, day.parse().ok()?)
            }
            // Only those who put the day first write dots.
            ([], &[day, month, year]) if date.contains('.') => {
                moment(year, month.parse().ok()?, day.parse().ok()?)
            }
            ([], &[month, day, year]) => {
                Some(Self { may_be_swapped: true, ..moment(year, month.parse().ok()?, day.parse().ok()?)? })
            }
            ([], &[year, month] | &[month, year]) if is_year(year) && is_month(month) => {
                moment(year, month.parse().ok()?, 1)
            }
            (&[unit @ ("q" | "h" | "m" | "w")], &[year, count] | &[count, year]) if is_year(year) => {
                match (unit, count.parse::<u32>().ok()?.checked_sub(1)?) {
                    ("q", before @ 0..4) => moment(year, 3 * before + 1, 1),
                    ("h", before @ 0..2) => moment(year, 6 * before + 1, 1),
                    ("m", before @ 0..12) => moment(year, before + 1, 1),
                    ("w", before) => {
                        let monday =
                            NaiveDate::from_isoywd_opt(year.parse().ok()?, before + 1, chrono::Weekday::Mon)?;
                        Some(Self { year: monday.year(), ..moment(year, monday.month(), monday.day())? })
                    }
                    _ => None,
                }
            }
            (&[word], numbers) => {
                let month = abbreviated(&MONTHS, word)? as u32 + 1;
                match *numbers {
                    [year] => moment(year, month, 1),
                    [year, day] if is_year(year) => moment(year, month, day.parse().ok()?),
                    [day, year] => moment(year, month, day.parse().ok()?),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A short cut for `2024-01-31` and `2024-01-31 18:30:00`, which fill large files.
    fn iso_date(text: &str) -> Option<Self> {
        let number = |from: usize, to: usize| text.get(from..to)?.parse::<u32>().ok();
        let seconds = match text.as_bytes() {
            [_, _, _, _, b'-', _, _, b'-', _, _] => 0,
            [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', _, _, b':', _, _, b':', _, _] => {
                3600 * number(11, 13)? + 60 * number(14, 16)? + number(17, 19)?
            }
            _ => return None,
        };
        let (year, month, day) = (number(0, 4)? as i32, number(5, 7)?, number(8, 10)?);
        Some(Self { year, month, day, may_be_swapped: false, offset: f64::from(seconds) / SECONDS_A_DAY })
    }

    /// Days since 1970, if there is such a day. A short year is taken to be `first_year` or later.
    pub fn days(self, is_day_first: bool, first_year: i32) -> Option<f64> {
        let year =
            if self.year < 100 { first_year + (self.year - first_year).rem_euclid(100) } else { self.year };
        let (month, day) =
            if is_day_first && self.may_be_swapped { (self.day, self.month) } else { (self.month, self.day) };
        Some(f64::from(NaiveDate::from_ymd_opt(year, month, day)?.to_epoch_days()) + self.offset)
    }
}

/// `text` without its time of day, and that time in days, less any offset from UTC.
fn without_time(text: &str) -> Option<(String, f64)> {
    let Some(colon) = text.find(':') else { return Some((text.into(), 0.0)) };
    let start = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let after = text[start..].trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | '.'));
    let mut parts = text[start..text.len() - after.len()].split(':').map(|part| part.parse::<f64>().ok());
    let (hours, minutes, seconds) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0.0))?);
    let hours = match after.trim_start().get(..2) {
        Some("am") => hours % 12.0,
        Some("pm") => hours % 12.0 + 12.0,
        _ => hours,
    };
    let (after, minutes_ahead) = match after.trim_start().split_at_checked(1) {
        Some((sign @ ("+" | "-"), zone)) => {
            let zone: u32 = format!("{:0<4}", zone.replace(':', "")).parse().ok()?;
            ("", f64::from(zone / 100 * 60 + zone % 100) * if sign == "+" { 1.0 } else { -1.0 })
        }
        _ => (after, 0.0),
    };
    let seconds = 3600.0 * hours + 60.0 * (minutes - minutes_ahead) + seconds;
    Some((format!("{} {after}", &text[..start]), seconds / SECONDS_A_DAY))
}

/// So many `days` since 1970 as `2024-01-31`, with the time of day unless it is midnight.
pub fn date_text(days: f64) -> String {
    let Some(at) = DateTime::from_timestamp_millis((days * SECONDS_A_DAY * 1e3).round() as i64) else {
        return days.to_string();
    };
    let (date, time) = (at.date_naive(), at.time());
    if time.num_seconds_from_midnight() == 0 && time.nanosecond() == 0 {
        date.to_string()
    } else {
        format!("{date} {time}")
    }
}
