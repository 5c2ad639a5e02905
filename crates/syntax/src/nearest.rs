//! The "did you mean" rule.

/// Longer names are compared by their start, which bounds the quadratic cost.
const COMPARED: usize = 64;

/// The name that `typed` most likely stands for: at most half of its letters differ, or it is the
/// start of the name. Letter case does not count, and of equally near names the closest in length is taken.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let key = |name: &str| name.chars().take(COMPARED).flat_map(char::to_lowercase).collect::<String>();
    let typed = key(typed);
    let distance = |name: &str| {
        let name = key(name);
        let longer = name.chars().count().max(typed.chars().count());
        let edits = strsim::osa_distance(&typed, &name) as f64 / longer as f64;
        if typed.len() >= 3 && name.starts_with(&typed) { edits.min(0.5) } else { edits }
    };
    let gap = |name: &str| name.len().abs_diff(typed.len());
    let scored = names.into_iter().filter(|name| !name.is_empty()).map(|name| (distance(name), name));
    scored
        .filter(|&(distance, _)| distance <= 0.5)
        .min_by(|a, b| a.0.total_cmp(&b.0).then(gap(a.1).cmp(&gap(b.1))))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_and_starts_are_recognised_and_strangers_are_not() {
        let names = ["correlation", "sigma", "population_r2"];
        assert_eq!(nearest("Corelation", names), Some("correlation"));
        assert_eq!(nearest("pop", names), Some("population_r2"));
        assert_eq!(nearest("weights", names), None);
    }
}
