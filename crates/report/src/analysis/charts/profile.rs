//! A value for each predictor: along an axis if the names form one, and otherwise by name.

use super::NAMED;
use crate::analysis::largest::largest;
use crate::{Axis, Figure, Panel, Point, Series};

/// A value, with an interval that may be NaN.
pub struct Effect {
    pub value: f64,
    pub interval: (f64, f64),
}

impl From<f64> for Effect {
    fn from(value: f64) -> Self {
        Self { value, interval: (f64::NAN, f64::NAN) }
    }
}

pub struct Profile {
    pub name: &'static str,
    pub caption: String,
    pub label: String,
    /// The value that gets a line.
    pub reference: f64,
}

impl Profile {
    pub fn draw(mut self, terms: &[String], series: &[(impl AsRef<str>, Vec<Effect>)]) -> Figure {
        let point = |x, y, effect: &Effect| Point::new(x, y).between(effect.interval.0, effect.interval.1);
        if let Some(places) = axis(terms) {
            let across = format!("Predictor, {} to {}", terms[0], terms[terms.len() - 1]);
            let panels = series.iter().map(|(name, effects)| {
                let line =
                    Series::line("", effects.iter().zip(&places).map(|(it, &x)| point(x, it.value, it)));
                let panel = Panel::new(Axis::linear(&across), Axis::linear(&self.label)).title(name.as_ref());
                panel.series(line.banded()).horizontal_line(self.reference, "")
            });
            let height = if series.len() > 1 { 160 } else { 300 };
            return Figure::new(self.name, &self.caption).panels(panels).columns(1).panel_size(760, height);
        }
        let size = |j: usize| series.iter().map(|(_, effects)| effects[j].value.abs()).fold(0.0, f64::max);
        let sizes: Vec<f64> = (0..terms.len()).map(size).collect();
        let mut shown: Vec<usize> = (0..terms.len()).collect();
        if terms.len() > NAMED {
            let count = sizes.iter().filter(|&&size| size > 0.0).count().clamp(1, NAMED * 2 / 3);
            shown = largest(&sizes, count);
            shown.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
            self.caption += &format!(" These are the {count} largest of {}.", terms.len());
        }
        let points = series.iter().map(|(name, effects)| {
            let placed = shown
                .iter()
                .zip(0..)
                .map(|(&j, place)| point(effects[j].value, f64::from(place), &effects[j]));
            Series::points(name.as_ref(), placed)
        });
        let names = Axis::categories("", shown.iter().map(|&j| &terms[j]));
        let panel =
            Panel::new(Axis::linear(self.label), names).all_series(points).vertical_line(self.reference, "");
        let height = (shown.len() * (16 + 8 * series.len())).clamp(100, 1000);
        Figure::new(self.name, self.caption).panel(panel).panel_size(520, height as u32)
    }
}

/// The wavelengths or the like, if many names are a rising or falling number between the same letters.
fn axis(terms: &[String]) -> Option<Vec<f64>> {
    let first = terms.first().filter(|_| terms.len() > NAMED)?;
    let is_digit = |c: char| c.is_ascii_digit();
    let (prefix, suffix) = (&first[..first.find(is_digit)?], &first[first.rfind(is_digit)? + 1..]);
    let number = |term: &String| term.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
    let numbers: Vec<f64> = terms.iter().map(number).collect::<Option<_>>()?;
    (numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::axis;

    #[test]
    fn only_numbers_in_order_form_an_axis() {
        let names = |name: fn(usize) -> String| (0..40).map(name).collect::<Vec<_>>();
        assert_eq!(axis(&names(|j| format!("NIR.{} nm", 900 + 2 * j))).unwrap()[39], 978.0);
        assert_eq!(axis(&names(|j| format!("gene{}", j * 7 % 40))), None);
        assert_eq!(axis(&names(|j| format!("{}{j}", ["area", "rooms"][j % 2]))), None);
    }
}
