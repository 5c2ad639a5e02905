//! Names that hold LaTeX maths between dollar signs.

use std::str::Chars;

use crate::escape::{GREEK, SIGNS, SUBSCRIPTS, SUPERSCRIPTS, latex, printable};

/// The name for LaTeX, and as near as plain text comes; `None` unless it has pairs of dollar signs.
pub fn spellings(name: &str) -> Option<(String, String)> {
    let parts: Vec<&str> = name.split('$').collect();
    let join = |text: fn(&str) -> String, maths: fn(&str) -> String| -> String {
        parts.iter().zip([text, maths].into_iter().cycle()).map(|(part, spell)| spell(part)).collect()
    };
    (parts.len() > 1 && parts.len() % 2 == 1).then(|| {
        let source = join(latex, |maths| format!("${}$", printable(maths)));
        (source, join(str::to_owned, |maths| group(&mut maths.chars(), 0)))
    })
}

/// Deeper groups are read as flat.
const DEEPEST: usize = 20;

/// Up to the brace that closes it.
fn group(rest: &mut Chars<'_>, depth: usize) -> String {
    std::iter::from_fn(|| atom(rest, depth)).collect()
}

fn atom(rest: &mut Chars<'_>, depth: usize) -> Option<String> {
    let argument = |rest: &mut Chars<'_>| atom(rest, depth + 1).unwrap_or_default();
    let script = |sign: char, (small, large): (&str, &str), text: String| {
        let small = text.chars().map(|c| small.chars().nth(large.find(c)?)).collect::<Option<String>>();
        small.unwrap_or_else(|| format!("{sign}{text}"))
    };
    Some(match rest.find(|&c| c != ' ')? {
        c if depth > DEEPEST => c.into(),
        '}' => return None,
        '{' => group(rest, depth + 1),
        '_' => script('_', SUBSCRIPTS, argument(rest)),
        '^' => script('^', SUPERSCRIPTS, argument(rest)),
        '\\' => {
            let text = rest.as_str();
            let (command, after) =
                text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
            *rest = after.chars();
            match command {
                "" => rest.next().map(|c| if ",;: ".contains(c) { ' ' } else { c })?.into(),
                "hat" | "widehat" => argument(rest) + "\u{302}",
                "tilde" | "widetilde" => argument(rest) + "\u{303}",
                "bar" | "overline" => argument(rest) + "\u{304}",
                _ if command.starts_with("math") || command.starts_with("text") => argument(rest),
                _ => {
                    let mut symbols = GREEK.split(' ').chain(SIGNS.split(' '));
                    let symbol =
                        symbols.find_map(|it| it.strip_suffix(command).filter(|it| it.chars().count() == 1));
                    symbol.filter(|it| !it.is_ascii()).unwrap_or(command).into()
                }
            }
        }
        c => c.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::spellings;

    #[test]
    fn maths_is_kept_for_latex_and_approximated_elsewhere() {
        for (name, source, plain) in [
            (r"$\hat{k}_1$ & co", r"$\hat{k}_1$ \& co", "k\u{302}₁ & co"),
            (r"$\sigma^2/\lambda_{\max}$", r"$\sigma^2/\lambda_{\max}$", "σ²/λₘₐₓ"),
            (r"$k_\mathrm{HKB}$, $\eta$", r"$k_\mathrm{HKB}$, $\eta$", "k_HKB, η"),
        ] {
            assert_eq!(spellings(name), Some((source.into(), plain.into())));
        }
        assert_eq!(spellings("US$ 5"), None);
    }
}
