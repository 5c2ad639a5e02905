//! Recognising dates and times. Their values are never needed, so day and month order is moot.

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
    let abbreviates =
        |names: &[&str], word: &str| word.len() >= 3 && names.iter().any(|name| name.starts_with(word));
    let numbers: Vec<_> = runs(|c| c.is_ascii_digit()).collect();
    let is_year = |run: &str| run.len() == 4 && ("1500".."2200").contains(&run);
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
        if abbreviates(&MONTHS, word) {
            has_month = true;
        } else if !FILLERS.contains(&word) && !abbreviates(&WEEKDAYS, word) {
            return false;
        }
    }
    match numbers[..] {
        [] => false,
        _ if has_month || is_full_date => true,
        [a, b, c, ..] => is_small(a) && is_small(b) && c.len() == 2,
        // Two numbers are more often a range, such as 18-24, or a ratio.
        [a, b] if text.contains(':') => matches!(a.parse(), Ok(0..=24)) && b.len() == 2,
        [a, b] => is_year(a) && is_month(b) || is_month(a) && is_year(b),
        [_] => false,
    }
}

fn is_month(run: &str) -> bool {
    run.len() <= 2 && matches!(run.parse(), Ok(1..=12))
}
