//! What a LaTeX preamble needs for names in scripts that pdfLaTeX does not have.

use std::collections::BTreeSet;

use unicode_script::{Script, UnicodeScript};

use crate::escape::needs_lualatex;

/// Each script's language in babel, and its font in the Noto family, after `Noto Sans`.
const SCRIPTS: [(Script, &str, &str); 21] = [
    (Script::Arabic, "arabic", "Arabic"),
    (Script::Armenian, "armenian", "Armenian"),
    (Script::Bengali, "bengali", "Bengali"),
    (Script::Devanagari, "hindi", "Devanagari"),
    (Script::Ethiopic, "amharic", "Ethiopic"),
    (Script::Georgian, "georgian", "Georgian"),
    (Script::Gujarati, "gujarati", "Gujarati"),
    (Script::Gurmukhi, "punjabi", "Gurmukhi"),
    (Script::Han, "chinese", "CJK SC"),
    (Script::Hangul, "korean", "CJK KR"),
    (Script::Hebrew, "hebrew", "Hebrew"),
    (Script::Hiragana, "japanese", "CJK JP"),
    (Script::Kannada, "kannada", "Kannada"),
    (Script::Katakana, "japanese", "CJK JP"),
    (Script::Khmer, "khmer", "Khmer"),
    (Script::Lao, "lao", "Lao"),
    (Script::Malayalam, "malayalam", "Malayalam"),
    (Script::Sinhala, "sinhala", "Sinhala"),
    (Script::Tamil, "tamil", "Tamil"),
    (Script::Telugu, "telugu", "Telugu"),
    (Script::Thai, "thai", "Thai"),
];

/// The lines that choose the fonts for `body`, if it needs LuaLaTeX. pdfLaTeX then still gets through,
/// and prints the code of each character that it lacks.
pub fn font_setup(body: &str) -> Option<String> {
    let characters: BTreeSet<char> = body.chars().filter(|&c| needs_lualatex(c)).collect();
    let is_used = |script: Script| characters.iter().any(|c| c.script() == script);
    let used: BTreeSet<(&str, &str)> =
        SCRIPTS.iter().filter(|it| is_used(it.0)).map(|it| (it.1, it.2)).collect();
    let languages = used.iter().map(|(language, font)| {
        format!(
            "\\babelprovide[import,onchar=ids fonts]{{{language}}}\n\\IfFontExistsTF{{Noto Sans {font}}}\
             {{\\babelfont[{language}]{{rm}}[Renderer=Harfbuzz]{{Noto Sans {font}}}}}{{}}\n"
        )
    });
    let codes = characters
        .iter()
        .map(|&c| format!("\\DeclareUnicodeCharacter{{{0:04X}}}{{{{[U+{0:04X}]}}}}\n", u32::from(c)));
    (!characters.is_empty()).then(|| {
        format!(
            "\\usepackage{{iftex}}\n\\ifLuaTeX\n\\usepackage[english,bidi=basic]{{babel}}\n\\usepackage{{fontspec}}\n\
             \\IfFontExistsTF{{Noto Serif}}{{\\babelfont{{rm}}{{Noto Serif}}}}{{}}\n{}\\fi\n\
             \\ifPDFTeX\n\\usepackage[T1]{{fontenc}}\n\
             \\PackageWarningNoLine{{collinear}}{{Some names are shown as codes; compile with lualatex}}\n{}\\fi\n",
            languages.collect::<String>(),
            codes.collect::<String>(),
        )
    })
}
