//! Axes, their ranges and their ticks.

use crate::number;

/// Values beyond this size would overflow the arithmetic of a scale.
const LARGEST: f64 = 1e300;
/// The room left at each end of the data, as a share of their range.
const PADDING: f64 = 0.05;

/// With more categories than this, about ten are named.
const MOST_NAMES: usize = 80;

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Linear,
    Log,
    Categories(Vec<String>),
}

/// A labelled axis. Its range fits the data unless it is set.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    kind: Kind,
    ticks: Option<Vec<f64>>,
    range: Option<(f64, f64)>,
    included: Vec<f64>,
    whole: bool,
}

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            kind: Kind::Linear,
            ticks: None,
            range: None,
            included: vec![],
            whole: false,
        }
    }

    /// A linear axis whose ticks are whole numbers.
    pub fn counts(label: impl Into<String>) -> Self {
        Self { whole: true, ..Self::linear(label) }
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<String>) -> Self {
        Self { kind: Kind::Log, ..Self::linear(label) }
    }

    /// An axis of names, at 0, 1, 2, … from the left or from the top.
    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { kind: Kind::Categories(names.into_iter().map(Into::into).collect()), ..Self::linear(label) }
    }

    /// Puts the ticks at these values.
    pub fn ticks(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { ticks: Some(values.into_iter().collect()), ..self }
    }

    /// Fixes the range. What lies outside is clipped.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: (self.shows(low) && self.shows(high) && low < high).then_some((low, high)), ..self }
    }

    /// Extends the range to a value, such as 0.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    pub(super) fn category_count(&self) -> Option<usize> {
        if let Kind::Categories(names) = &self.kind { Some(names.len().max(1)) } else { None }
    }

    pub(super) fn shows(&self, value: f64) -> bool {
        value.abs() < LARGEST && (self.kind != Kind::Log || value > 1.0 / LARGEST)
    }

    /// Where bars start.
    pub(super) fn baseline(&self) -> f64 {
        if self.kind == Kind::Log { 1.0 } else { 0.0 }
    }

    fn transform(&self, value: f64) -> f64 {
        if self.kind == Kind::Log { value.max(1.0 / LARGEST).log10() } else { value.clamp(-LARGEST, LARGEST) }
    }

    /// Fits the axis to `values`, with about `wanted` ticks.
    pub(super) fn scale(&self, values: &[f64], wanted: f64) -> Scale<'_> {
        let (low, high) = self.bounds(values);
        let mut scale = Scale { axis: self, low, high, ticks: Vec::new() };
        let mut ticks = match (&self.kind, &self.ticks) {
            (Kind::Categories(names), _) => {
                let stride = if names.len() > MOST_NAMES { names.len().div_ceil(10) } else { 1 };
                (0..).map(f64::from).zip(names).step_by(stride).map(|(at, name)| (at, name.clone())).collect()
            }
            (_, Some(ticks)) => ticks.iter().map(|&tick| (tick, label(tick))).collect(),
            (Kind::Linear, None) => linear_ticks(low, high, wanted, self.whole),
            (Kind::Log, None) => log_ticks(low, high, wanted),
        };
        ticks.retain(|(tick, _)| self.shows(*tick) && (-1e-9..=1.0 + 1e-9).contains(&scale.share(*tick)));
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        scale.ticks = ticks;
        scale
    }

    fn bounds(&self, values: &[f64]) -> (f64, f64) {
        if let Some(count) = self.category_count() {
            return (-0.5, count as f64 - 0.5);
        } else if let Some((low, high)) = self.range {
            return (self.transform(low), self.transform(high));
        }
        let shown = values.iter().chain(&self.included).filter(|&&value| self.shows(value));
        let (low, high) = shown
            .map(|&value| self.transform(value))
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
        let size = low.abs().max(high.abs());
        let room = match high - low {
            _ if low > high => return (0.0, 1.0),
            span if span > 1e-10 * size && span > 1.0 / LARGEST => PADDING * span,
            _ if size < 1e-200 || self.kind == Kind::Log => 0.5,
            _ => 0.1 * size,
        };
        (low - room, high + room)
    }
}

/// An axis fitted to its data.
pub(super) struct Scale<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Scale<'_> {
    /// How far along the axis a value lies: 0 at its start and 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        ((self.axis.transform(value) - self.low) / (self.high - self.low)).clamp(-1e6, 1e6)
    }

    /// The inverse of [`share`](Self::share).
    pub fn value(&self, share: f64) -> f64 {
        let transformed = self.low + share * (self.high - self.low);
        if self.axis.kind == Kind::Log { 10f64.powf(transformed) } else { transformed }
    }
}

/// Multiples of 1, 2 or 5 times a power of ten.
pub(super) fn linear_ticks(low: f64, high: f64, wanted: f64, whole: bool) -> Vec<(f64, String)> {
    let rough = ((high - low) / wanted).max(if whole { 1.0 } else { 0.0 });
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power * 1.45 >= rough).unwrap_or(10.0);
    let decimals = -(step.log10() + 1e-9).floor();
    let plain = decimals <= 5.0 && low.abs().max(high.abs()) < 1e7;
    let values = (0..40).map(|i| ((low / step - 1e-9).ceil() + f64::from(i)) * step);
    let text =
        |value| if plain { minus(number::fixed(value, decimals.max(0.0) as usize)) } else { label(value) };
    values.take_while(|&value| value <= high + 1e-9 * step).map(|value| (value, text(value))).collect()
}

/// For a range of logarithms: powers of ten, with steps between them when they are few.
fn log_ticks(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    let decades = high - low;
    let multiples: &[f64] = match decades / wanted {
        _ if decades < 0.9 => return linear_ticks(10f64.powf(low), 10f64.powf(high), 1.4 * wanted, false),
        ..0.4 => &[1.0, 2.0, 5.0],
        _ if decades < 2.5 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let stride = (decades / (1.4 * wanted)).ceil().max(1.0) as i32;
    let as_powers = multiples.len() == 1 && (low < -4.0 || high >= 5.0);
    let exponents = (low.floor() as i32..=high.ceil() as i32).filter(|exponent| exponent % stride == 0);
    let tick = |exponent: i32, multiple: f64| {
        let value = multiple * 10f64.powi(exponent);
        (value, if as_powers { power_of_ten(&exponent.to_string()) } else { label(value) })
    };
    exponents.flat_map(|exponent| multiples.iter().map(move |&multiple| tick(exponent, multiple))).collect()
}

fn label(value: f64) -> String {
    let text = number::compact(value, 12);
    match text.split_once('e') {
        Some(("1", exponent)) => power_of_ten(exponent),
        Some((mantissa, exponent)) => format!("{}×{}", minus(mantissa.into()), power_of_ten(exponent)),
        None => minus(text),
    }
}

fn power_of_ten(exponent: &str) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|d| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(d as usize)).unwrap_or('⁻');
    "10".chars().chain(exponent.chars().map(raised)).collect()
}

pub(super) fn minus(number: String) -> String {
    number.replace('-', "−")
}
