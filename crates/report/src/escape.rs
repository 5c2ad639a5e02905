//! Keeps text as text in each markup.

/// On one line, without the control characters that a terminal would obey and XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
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

/// A leading apostrophe stops a spreadsheet from running the text as a formula.
pub fn spreadsheet(text: &str) -> String {
    let text = printable(text);
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if runs { format!("'{text}") } else { text }
}

/// A user's text as one field of a CSV file, which a spreadsheet takes as text.
pub fn csv_field(text: &str) -> String {
    let text = spreadsheet(text);
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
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
