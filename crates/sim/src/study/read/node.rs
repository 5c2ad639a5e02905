//! TOML values that know their line, so that every complaint can show it.

use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::StudyError;
use crate::error::suggest;

pub(super) type Checked<T> = Result<T, StudyError>;

pub(super) fn error_at(text: &str, offset: usize, message: String) -> StudyError {
    let number = text.as_bytes()[..offset.min(text.len())].iter().filter(|&&byte| byte == b'\n').count();
    let line = text.lines().nth(number).unwrap_or_default().trim_end();
    let shown = line.chars().take(160).map(|c| if c.is_control() { ' ' } else { c }).collect();
    StudyError { message, line: Some((number + 1, shown)) }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    text: &'a str,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys are all known, in the file's order.
pub(super) struct Table<'a>(pub Vec<Node<'a>>);

impl<'a> Table<'a> {
    pub fn new(text: &'a str, table: &'a DeTable<'a>, known: &[&str]) -> Checked<Self> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let node = |(key, value): (&'a Spanned<_>, _)| {
            let name: &str = AsRef::as_ref(key.get_ref());
            if known.contains(&name) {
                return Ok(Node { text, key: name, value });
            }
            let advice = match super::TOP_LEVEL.contains(&name) {
                true => "it belongs at the top of the file, above every [table]".into(),
                false => suggest(name, known),
            };
            Err(error_at(text, key.span().start, format!("unknown key `{name}`; {advice}")))
        };
        entries.into_iter().map(node).collect::<Checked<_>>().map(Self)
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.0.iter().find(|node| node.key == key).copied()
    }

    /// Reads `key` if it is there.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(Node<'a>) -> Checked<T>) -> Checked<Option<T>> {
        self.get(key).map(read).transpose()
    }
}

impl<'a> Node<'a> {
    pub fn error(&self, message: impl Into<String>) -> StudyError {
        error_at(self.text, self.value.span().start, message.into())
    }

    pub fn expected(&self, what: &str) -> StudyError {
        let hint = match self.value.get_ref().as_array() {
            Some(items) if !items.is_empty() => {
                ", not a list; list whole levels, as in [{ t = 3 }, { t = 5 }], or repeat the [[estimator]]"
            }
            _ => "",
        };
        self.error(format!("`{}` must be {what}{hint}", self.key))
    }

    /// A short line that stands for the value, or for the one value in a table.
    pub fn summary(&self) -> String {
        let value =
            self.value.get_ref().as_table().and_then(|table| table.values().next()).unwrap_or(self.value);
        let text = value.get_ref().as_str().or(self.text.get(value.span())).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect()
    }

    pub fn as_text(&self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn text(self) -> Checked<String> {
        self.as_text().map(String::from).ok_or_else(|| self.expected("text in quotes"))
    }

    fn as_integer(&self) -> Option<i128> {
        let integer = self.value.get_ref().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    fn as_number(&self) -> Option<f64> {
        let float = self.value.get_ref().as_float().and_then(|float| float.as_str().parse::<f64>().ok());
        // Adding zero makes −0 and 0 one level.
        float.or(self.as_integer().map(|integer| integer as f64)).filter(|x| x.is_finite()).map(|x| x + 0.0)
    }

    pub fn number(self, what: &str, allowed: impl Fn(f64) -> bool) -> Checked<f64> {
        self.as_number().filter(|&number| allowed(number)).ok_or_else(|| self.expected(what))
    }

    /// A whole number, which may be written as 1e6.
    pub fn count(self, range: RangeInclusive<u64>) -> Checked<u64> {
        let whole = self.as_number().filter(|number| number.fract() == 0.0).map(|number| number as i128);
        let count = self.as_integer().or(whole).and_then(|count| u64::try_from(count).ok());
        let what = format!("a whole number from {} to {}", range.start(), range.end());
        count.filter(|count| range.contains(count)).ok_or_else(|| self.expected(&what))
    }

    /// One of `names`. `other_forms` shows what else the key may be.
    pub fn choice<T: Clone>(self, names: &[(&str, T)], other_forms: &str) -> Checked<T> {
        let known: Vec<&str> = names.iter().map(|&(name, _)| name).collect();
        let Some(text) = self.as_text() else {
            return Err(self.expected(&format!("one of \"{}\"{other_forms}", known.join("\", \""))));
        };
        names
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|(_, value)| value.clone())
            .ok_or_else(|| {
                let advice = suggest(text, &known);
                let other_forms = if advice.ends_with('?') { "" } else { other_forms };
                self.error(format!("unknown {} `{text}`; {advice}{other_forms}", self.key))
            })
    }

    pub fn table(self, known: &[&str]) -> Checked<Table<'a>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Table::new(self.text, table, known)
    }

    /// The one entry of a table such as `{ t = 5 }`.
    pub fn variant(self, known: &[&str]) -> Checked<Self> {
        match self.table(known)?.0[..] {
            [only] => Ok(only),
            _ => Err(self.expected(&format!("a table with exactly one of {}", known.join(", ")))),
        }
    }

    /// The items of a list, or a single value as a list of one.
    pub fn items(self) -> Checked<Vec<Self>> {
        match self.value.get_ref().as_array() {
            Some(items) if items.is_empty() => Err(self.expected("a list with at least one item")),
            Some(items) => Ok(items.iter().map(|value| Self { value, ..self }).collect()),
            None => Ok(vec![self]),
        }
    }

    pub fn each<T>(self, read: impl FnMut(Self) -> Checked<T>) -> Checked<Vec<T>> {
        self.items()?.into_iter().map(read).collect()
    }
}
