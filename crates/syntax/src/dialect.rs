//! Options and commands, as each interface spells them.

/// Who a message is for. A message that suggests an option asks its dialect for the spelling.
/// Options go by their Python names, such as `l1_ratio`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// A Rust program's.
    #[default]
    Library,
    /// The command line's.
    Shell,
    /// The Python package's.
    Python,
}

impl Dialect {
    /// An option by its name alone.
    pub fn name(self, option: &str) -> String {
        match self {
            Self::Library => format!("the option `{option}`"),
            Self::Shell if option == "y" => "-y".into(),
            Self::Shell => format!("--{}", option.replace('_', "-")),
            Self::Python => format!("{option}="),
        }
    }

    /// An option that is on or off, switched on.
    pub fn flag(self, option: &str) -> String {
        match self {
            Self::Python => format!("{option}=True"),
            _ => self.name(option),
        }
    }

    /// An option with its value.
    pub fn option(self, option: &str, value: &str) -> String {
        let name = self.name(option);
        match self {
            Self::Library => format!("{name} set to `{value}`"),
            // After a space, such a value would be taken for another option.
            Self::Shell if value.starts_with('-') => format!("{name}={}", shell_word(value)),
            Self::Shell => format!("{name} {}", shell_word(value)),
            Self::Python if option == "skip_lines" => format!("{name}{}", python_lines(value)),
            Self::Python => format!("{name}{}", python_literal(value)),
        }
    }

    /// A whole command that runs as printed. `file` is `None` for data in memory or from a pipe, and
    /// an option with no value is a [`flag`](Self::flag).
    pub fn command(self, verb: &str, file: Option<&str>, options: &[(String, Option<String>)]) -> String {
        let dialect = if self == Self::Python { self } else { Self::Shell };
        let spell = |(name, value): &(String, Option<String>)| match value {
            Some(value) => dialect.option(name, value),
            None => dialect.flag(name),
        };
        if self == Self::Python {
            // A keyword cannot be repeated, so its values make a list.
            let spelled = options.chunk_by(|a, b| a.0 == b.0).map(|repeats| match repeats {
                [option] => spell(option),
                _ => {
                    let values: Vec<_> =
                        repeats.iter().flat_map(|option| &option.1).map(|it| python_string(it)).collect();
                    format!("{}[{}]", dialect.name(&repeats[0].0), values.join(", "))
                }
            });
            let data = file.map_or("data".into(), python_string);
            return format!(
                "pycollinear.{verb}({})",
                [data].into_iter().chain(spelled).collect::<Vec<_>>().join(", ")
            );
        }
        let file = match file {
            Some(file) if file.starts_with('-') => shell_word(&format!("./{file}")),
            Some(file) => shell_word(file),
            None => "-".into(),
        };
        ["collinear".into(), verb.into(), file]
            .into_iter()
            .chain(options.iter().map(spell))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// `text` as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./,".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn python_literal(value: &str) -> String {
    let is_number =
        value.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == value);
    if is_number { value.into() } else { python_string(value) }
}

/// Lines such as `9,14-16` as a list. Left as it is, a range would be a subtraction.
fn python_lines(lines: &str) -> String {
    let item = |run: &str| match run.split_once('-').map(|(first, last)| (first, last.parse::<usize>())) {
        Some((first, Ok(last))) => format!("*range({first}, {})", last.saturating_add(1)),
        _ => run.into(),
    };
    format!("[{}]", lines.split(',').map(item).collect::<Vec<_>>().join(", "))
}

fn python_string(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        c => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::Dialect;

    #[test]
    fn a_command_keeps_awkward_names_as_text() {
        let options =
            [("y".into(), Some("it's".into())), ("no_scale".into(), None), ("k".into(), Some("0.5".into()))];
        assert_eq!(
            Dialect::Shell.command("fit", Some("-a $b.csv"), &options),
            r"collinear fit './-a $b.csv' -y 'it'\''s' --no-scale --k 0.5"
        );
        assert_eq!(
            Dialect::Python.command("fit", Some("a\"b.csv"), &options),
            r#"pycollinear.fit("a\"b.csv", y="it's", no_scale=True, k=0.5)"#
        );
    }

    #[test]
    fn python_takes_several_values_as_a_list() {
        let options = [("skip_lines", "9,14-16"), ("na", "-1"), ("na", "?")];
        assert_eq!(
            Dialect::Python.command(
                "fit",
                None,
                &options.map(|(name, value)| (name.into(), Some(value.into())))
            ),
            r#"pycollinear.fit(data, skip_lines=[9, *range(14, 17)], na=["-1", "?"])"#
        );
    }
}
