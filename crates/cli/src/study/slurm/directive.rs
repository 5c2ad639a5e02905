//! One of the user's options for `sbatch`.

use std::fmt;
use std::str::FromStr;

use collinear_syntax::shell_word;

#[derive(Clone, Debug)]
pub struct Directive {
    /// With its dashes.
    name: String,
    /// As typed: `=`, a space or nothing.
    separator: &'static str,
    pub value: String,
}

impl Directive {
    /// `sbatch` also takes any start of a name that no other option shares.
    pub fn is_array(&self) -> bool {
        self.name == "-a" || self.name.len() > 3 && "--array".starts_with(&self.name)
    }
}

impl FromStr for Directive {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let starts_a_name = text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic());
        if !text.starts_with('-') || !starts_a_name || text.contains(char::is_control) {
            return Err("--sbatch takes one option on one line, such as --sbatch=--time=2:00:00");
        }
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let is_long = text.starts_with("--");
        let (name, rest) =
            text.split_at(if is_long { text.find(|c| !is_in_name(c)).unwrap_or(text.len()) } else { 2 });
        let separator = ["=", " "].into_iter().find(|it| rest.starts_with(it)).unwrap_or("");
        let value = rest[separator.len()..].trim_start();
        let within =
            |quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|it: &&str| !it.contains(quote));
        let value = within('"').or_else(|| within('\'')).unwrap_or(value);
        Ok(Self { name: name.into(), separator, value: value.into() })
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, separator, value } = self;
        // `sbatch` reads quotes as a shell does, except that a backslash escapes within them too.
        let is_plain = !value.contains([' ', '#', '"', '\'', '\\']);
        let value = if is_plain { value.clone() } else { shell_word(&value.replace('\\', r"\\")) };
        writeln!(f, "#SBATCH {name}{separator}{value}")
    }
}

#[cfg(test)]
mod tests {
    use super::Directive;

    #[test]
    fn a_value_is_one_word_however_it_was_typed() {
        for (typed, line) in [
            ("--time=2:00:00", "--time=2:00:00"),
            ("--exclusive", "--exclusive"),
            ("-p short", "-p short"),
            ("-Jmy study", "-J'my study'"),
            ("--comment=run #2", "--comment='run #2'"),
            ("--comment=\"two words\"", "--comment='two words'"),
            (r"--comment it's a\b", r"--comment 'it'\''s a\\b'"),
        ] {
            assert_eq!(typed.parse::<Directive>().unwrap().to_string(), format!("#SBATCH {line}\n"));
        }
        assert!(["time=5", "-", "--", "-é", "--a\nrm x"].iter().all(|it| it.parse::<Directive>().is_err()));
    }
}
