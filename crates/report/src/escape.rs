//! Keeps text as text in each markup.

/// On one line, without the control characters that a terminal would obey and XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}

pub fn html(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).trim().chars() {
        if "\\`*_[]<>|&~$#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Also disarms what would start a list or a rule at the head of a line.
pub fn markdown_line(text: &str) -> String {
    let mut escaped = markdown(text);
    let rest = escaped.trim_start_matches(|c: char| c.is_ascii_digit());
    if escaped.starts_with(['-', '+', '=']) || rest.starts_with(". ") || rest.starts_with(") ") {
        escaped.insert(escaped.len() - rest.len(), '\\');
    }
    escaped
}

/// On one line, with a leading apostrophe if a spreadsheet would run the text as a formula.
pub fn spreadsheet(text: &str) -> String {
    let text = printable(text);
    if is_formula(&text) { format!("'{text}") } else { text }
}

/// Plain words after a sign, as in `-ve` or `+44 20`, can call nothing, and may be identifiers.
fn is_formula(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " _-.,'".contains(c);
    match text.trim_start().strip_prefix(['+', '-']) {
        Some(rest) => !rest.chars().all(is_plain) && text.parse::<f64>().is_err(),
        None => text.trim_start().starts_with(['=', '@']),
    }
}

/// Adds a user's `text` to a `line` of CSV as one field. It returns whether the text had to be changed, so
/// that a spreadsheet takes it as one line of text.
pub fn push_csv_field(line: &mut String, text: &str) -> bool {
    let changed = (is_formula(text) || text.contains(is_unprintable)).then(|| spreadsheet(text));
    match changed.as_deref().unwrap_or(text) {
        text if text.contains([',', '"']) => line.extend(["\"", &text.replace('"', "\"\""), "\""]),
        text => line.push_str(text),
    }
    changed.is_some()
}

pub const GREEK: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu \
    ξxi πpi ρrho ςvarsigma σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi \
    ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega";
pub const SIGNS: &str = "≤leq ≥geq ≠neq ≈approx ×times ·cdot ±pm ∞infty √surd ‖| →rightarrow ←leftarrow ∈in ∑Sigma \
    †dagger ‡ddagger •bullet ~sim |vert \\backslash ′prime ∝propto ÷div";
pub const SUPERSCRIPTS: (&str, &str) = ("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿᵀ", "0123456789-+nT");
pub const SUBSCRIPTS: (&str, &str) = ("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙₚₐₓᵣ", "0123456789ijkmnpaxr");

/// Greek letters and signs become maths. Other scripts stay as they are: see [`needs_lualatex`].
pub fn latex(text: &str) -> String {
    printable(text)
        .chars()
        .map(|c| latex_character(c).unwrap_or_else(|| c.into()))
        .collect::<String>()
        .replace("--", "-{}-")
}

/// Whether pdfLaTeX has no way to print it.
pub fn needs_lualatex(c: char) -> bool {
    !c.is_ascii() && latex_character(c).is_none()
}

fn latex_character(c: char) -> Option<String> {
    let math = |code: &str| format!("${code}$");
    let script = |(from, to): (&str, &str)| from.chars().position(|it| it == c).map(|i| to[i..=i].to_owned());
    Some(match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After a line break, these would be read as its arguments.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '^' => "\\^{}".into(),
        '`' => "\\`{}".into(),
        '<' | '>' => math(&format!("{{{c}}}")),
        // A combining hat, as in k̂, goes back over the letter before it.
        '\u{302}' => "\\llap{\\raisebox{0.5ex}{\\^{}}}".into(),
        '−' => math("-"),
        'ȳ' => math("\\bar y"),
        '–' | '—' | '‘' | '’' | '“' | '”' | '…' | '°' | '§' | '£' | '€' | '½' | '\u{a0}' => {
            c.into()
        }
        ' '..='}' if c != '\\' && c != '|' => c.into(),
        'À'..='ž' if !"×÷ĦħĸĿŀŉŦŧ".contains(c) => c.into(),
        _ => (GREEK.split(' ').chain(SIGNS.split(' ')))
            .find_map(|entry| entry.strip_prefix(c))
            .map(|name| math(&format!("\\{name}")))
            .or_else(|| script(SUPERSCRIPTS).map(|code| math(&format!("^{{{code}}}"))))
            .or_else(|| script(SUBSCRIPTS).map(|code| math(&format!("_{{{code}}}"))))?,
    })
}
