//! Finding a column or a category by the name that someone typed.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::wording::LISTED;

/// `text` with its accents composed and each run of white space made one space.
pub fn tidy(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").nfc().collect()
}

/// The outcome of a search by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Match {
    One(usize),
    Several,
    None,
}

/// Positions by name. An exact match comes first, and then one that ignores letter case.
#[derive(Clone)]
pub struct NameIndex {
    exact: HashMap<String, Match>,
    caseless: HashMap<String, Match>,
}

impl NameIndex {
    pub fn new<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let index = |key: fn(&str) -> String| {
            let mut matches = HashMap::default();
            for (position, name) in names.clone().enumerate().filter(|(_, name)| !name.is_empty()) {
                matches
                    .entry(key(name))
                    .and_modify(|found| *found = Match::Several)
                    .or_insert(Match::One(position));
            }
            matches
        };
        Self { exact: index(str::to_owned), caseless: index(str::to_lowercase) }
    }

    pub fn find(&self, name: &str) -> Match {
        let exact = self.exact.get(name);
        let found = exact.or_else(|| self.exact.get(&tidy(name)));
        let found = found.or_else(|| self.caseless.get(&tidy(name).to_lowercase()));
        found.copied().unwrap_or(Match::None)
    }
}

/// The one name close to `wanted` or, failing that, the first few names.
pub fn suggestions<'a>(wanted: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    match collinear_syntax::nearest(wanted, names.clone()) {
        Some(name) => vec![name.to_owned()],
        None => names.filter(|name| !name.is_empty()).take(LISTED + 1).map(str::to_owned).collect(),
    }
}
