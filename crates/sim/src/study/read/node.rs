//! TOML values that know their line, so that every complaint can show it.
//!
//! Serde's derives cannot do this job. Most keys take a name, a number, a table or a list of those,
//! and an untagged enum loses the line and says only that no variant matched. Checks that span
//! several keys, such as β's length against p, need a line too.

use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::StudyError;
use crate::error::suggest;
use crate::study::contestant::QUOTED;

pub(super) type Checked<T> = Result<T, StudyError>;

pub(super) const TOP_LEVEL: [&str; 10] = [
    "version",
    "title",
    "seed",
    "replications",
    "precision",
    "measures",
    "scale",
    "intercept",
    "design",
    "estimator",
];

/// The TOML that is being read.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub text: &'a str,
    /// A study that came as a value has no lines to show.
    pub is_typed: bool,
}

impl Source<'_> {
    pub fn error(self, span: Range<usize>, message: String) -> StudyError {
        let shown = |text: &str| {
            text.chars().take(160).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>()
        };
        if !self.is_typed {
            return StudyError::new(format!("{message} (at {})", shown(&self.text[span])));
        }
        let before = &self.text.as_bytes()[..span.start.min(self.text.len())];
        let number = before.iter().filter(|&&byte| byte == b'\n').count();
        let line = self.text.lines().nth(number).unwrap_or_default().trim_end();
        StudyError { message, line: Some((number + 1, shown(line))) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    source: Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys are all known, in the file's order.
pub(super) struct Table<'a>(pub Vec<Node<'a>>);

impl<'a> Table<'a> {
    pub fn new(source: Source<'a>, table: &'a DeTable<'a>, known: &[&str]) -> Checked<Self> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let node = |(key, value): (&'a Spanned<_>, _)| {
            let name: &str = AsRef::as_ref(key.get_ref());
            if known.contains(&name) {
                return Ok(Node { source, key: name, value });
            }
            let advice = match TOP_LEVEL.contains(&name) {
                true => "it belongs at the top of the file, above every [table]".into(),
                false => suggest(name, known),
            };
            Err(source.error(key.span(), format!("unknown key `{name}`; {advice}")))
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
        self.source.error(self.value.span(), message.into())
    }

    pub fn expected(&self, what: &str) -> StudyError {
        let hint = match self.value.get_ref().as_array() {
            Some(items) if !items.is_empty() => {
                ", not a list; list whole values, as in [{ t = 3 }, { t = 5 }], or repeat the [[estimator]]"
            }
            _ => "",
        };
        self.error(format!("`{}` must be {what}{hint}", self.key))
    }

    /// A short line that stands for the value, or for the one value in a table.
    pub fn summary(&self) -> String {
        let value =
            self.value.get_ref().as_table().and_then(|table| table.values().next()).unwrap_or(self.value);
        let text = value.get_ref().as_str().or(self.source.text.get(value.span())).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(QUOTED).collect()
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

    /// Text that can label a row or a curve.
    pub fn name(self) -> Checked<String> {
        let is_printable = |name: &&str| {
            name.chars().count() <= 80 && !name.trim().is_empty() && !name.contains(char::is_control)
        };
        let name = self.as_text().filter(is_printable).map(String::from);
        name.ok_or_else(|| self.expected("one line of 1 to 80 characters, in quotes"))
    }

    pub fn boolean(self) -> Checked<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false, without quotes"))
    }

    /// The same value, to be read as if it were that of `key`.
    pub fn standing_for(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub fn is_list(&self) -> bool {
        self.value.get_ref().is_array()
    }

    /// The value of `key`, if this is a table that has it.
    pub fn entry(self, key: &'a str) -> Option<Self> {
        Some(Self { key, value: self.value.get_ref().as_table()?.get(key)?, ..self })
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
        Table::new(self.source, table, known)
    }

    /// The one entry of a table such as `{ t = 5 }`.
    pub fn variant(self, known: &[&str]) -> Checked<Self> {
        self.variant_with(known, &[])
    }

    /// The same in a table that may also have the keys `others`.
    pub fn variant_with(self, known: &[&str], others: &[&str]) -> Checked<Self> {
        let Table(mut entries) = self.table(&[known, others].concat())?;
        entries.retain(|entry| known.contains(&entry.key));
        match entries[..] {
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
