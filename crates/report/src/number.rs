//! Numbers as a reader wants them. NaN reads as `undefined` and infinity as `Inf`.

use std::ops::Range;

/// The powers of ten that are written out in full.
const PLAIN_EXPONENTS: Range<i32> = -4..7;

/// To `digits` significant digits, keeping trailing zeros: `2.50`, `1235`, `1.23e-7`.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return fixed(value, 0);
    }
    let digits = digits.max(1);
    let exponent = exponent(value, digits);
    match PLAIN_EXPONENTS.contains(&exponent) {
        true => fixed(value, (digits as i32 - 1 - exponent).max(0) as usize),
        false => format!("{value:.*e}", digits - 1),
    }
}

/// To at most `digits` significant digits, without trailing zeros: `2.5`, `100`, `1e-7`.
pub fn compact(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    if !text.contains('.') {
        return text;
    }
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    format!("{}{exponent}", mantissa.trim_end_matches('0').trim_end_matches('.'))
}

/// With this many decimals, and never as a negative zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    match value {
        _ if value.is_nan() => "undefined".into(),
        f64::INFINITY => "Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ => {
            let size = format!("{:.decimals$}", value.abs());
            let negative = value < 0.0 && size.bytes().any(|digit| digit > b'0');
            if negative { format!("-{size}") } else { size }
        }
    }
}

/// A share as a percentage: `percent(0.953, 1)` is `95.3%`.
pub fn percent(share: f64, decimals: usize) -> String {
    fixed(100.0 * share, decimals) + if share.is_finite() { "%" } else { "" }
}

/// An estimate and its standard error, both rounded at the error's second digit: `1.234 (0.056)`.
pub fn with_error(estimate: f64, std_error: f64) -> String {
    if !(estimate.is_finite() && std_error.is_finite()) {
        return significant(estimate, 4);
    } else if std_error <= 0.0 {
        return format!("{} (0)", significant(estimate, 4));
    }
    let place = exponent(std_error, 2);
    let digits = exponent(estimate, 17) - place + 2;
    if (-5..7).contains(&place) && estimate.abs() < 1e7 {
        let decimals = (1 - place).max(0) as usize;
        format!("{} ({})", fixed(estimate, decimals), fixed(std_error, decimals))
    } else {
        format!("{} ({})", significant(estimate, digits.clamp(2, 7) as usize), significant(std_error, 2))
    }
}

/// A count with its thousands separated: `1,234,567`.
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// The shortest text that reads back as the same number, or nothing for NaN.
pub fn exact(value: f64) -> String {
    match value {
        _ if value.is_nan() => String::new(),
        _ if value.is_infinite() || value == 0.0 => fixed(value, 0),
        _ if (1e-5..1e16).contains(&value.abs()) => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// The power of ten of a finite value, once rounded to `digits`.
fn exponent(value: f64, digits: usize) -> i32 {
    let text = format!("{value:.*e}", digits - 1);
    text.rsplit('e').next().and_then(|exponent| exponent.parse().ok()).unwrap_or(0)
}
