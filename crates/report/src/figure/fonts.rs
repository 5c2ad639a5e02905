//! The embedded font, and the installed ones that stand in for the scripts that it lacks.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, OnceLock};

use resvg::usvg::fontdb::{Database, FaceInfo, ID, Source, Style};
use resvg::usvg::{FontFamily, FontResolver, Options};
use rustybuzz::{Face, UnicodeBuffer};
use unicode_script::{Script, UnicodeScript};

/// The embedded font, and what a browser should use without it.
pub const FAMILIES: &str = "DejaVu Sans, Verdana, sans-serif";
/// With its position after this, an installed face is named to the converters.
const INSTALLED_FAMILY: &str = "installed";

/// Regular, then bold.
fn embedded_files() -> [&'static [u8]; 2] {
    [dejavu::sans::regular(), dejavu::sans::bold()]
}

static EMBEDDED: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
    embedded_files().map(|file| Face::from_slice(file, 0).expect("the embedded fonts are valid"))
});

/// Read only when some text needs it.
static INSTALLED: LazyLock<Installed> = LazyLock::new(Installed::load);

struct Installed {
    database: Arc<Database>,
    /// Each with its characters, once they are asked for.
    faces: Vec<(ID, OnceLock<HashSet<u32>>)>,
    /// Positions in `faces`, with the most like the embedded font first: for regular text, then for bold.
    preferences: [Vec<usize>; 2],
}

impl Installed {
    fn load() -> Self {
        let mut database = embedded_database();
        database.load_system_fonts();
        // macOS hides fonts behind a dot, and its last resort has a box for every character.
        let is_usable = |face: &&FaceInfo| {
            !face.post_script_name.starts_with('.') && !face.post_script_name.contains("LastResort")
        };
        let faces: Vec<&FaceInfo> = database.faces().filter(is_usable).collect();
        let preferences = [400u16, 700].map(|weight| {
            let mut order: Vec<usize> = (0..faces.len()).collect();
            order.sort_by_key(|&i| {
                let FaceInfo { post_script_name: name, style, weight: own, .. } = faces[i];
                (
                    *style != Style::Normal,
                    !name.contains("Sans"),
                    name.contains("Mono"),
                    own.0.abs_diff(weight),
                    name,
                )
            });
            order
        });
        let faces = faces.iter().map(|face| (face.id, OnceLock::new())).collect();
        Self { database: Arc::new(database), faces, preferences }
    }

    fn with_face<T>(&self, position: usize, read: impl FnOnce(&Face) -> T) -> Option<T> {
        let parsed = |file: &[u8], index| Face::from_slice(file, index).map(|face| read(&face));
        self.database.with_face_data(self.faces[position].0, parsed)?
    }

    fn covering(&self, text: &str, bold: bool) -> Option<usize> {
        self.preferences[usize::from(bold)].iter().copied().find(|&position| {
            let known = self.faces[position]
                .1
                .get_or_init(|| self.with_face(position, characters).unwrap_or_default());
            text.chars().filter(|&c| !is_blank(c)).all(|c| known.contains(&c.into()))
        })
    }
}

fn characters(face: &Face) -> HashSet<u32> {
    let mut characters = HashSet::new();
    for table in face.tables().cmap.iter().flat_map(|it| it.subtables).filter(|it| it.is_unicode()) {
        table.codepoints(|code| {
            characters.extend(table.glyph_index(code).filter(|it| it.0 != 0).map(|_| code))
        });
    }
    characters
}

fn embedded_database() -> Database {
    let mut database = Database::new();
    for file in embedded_files() {
        database.load_font_source(Source::Binary(Arc::new(file)));
    }
    database
}

/// Spaces, joiners, marks of direction and variation selectors, which need no glyph of their own.
fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}' | '\u{fe00}'..='\u{fe0f}')
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Embedded,
    Installed(usize),
    /// No font has the characters, and they are drawn as boxes.
    Missing,
}

impl Font {
    pub fn family(self) -> String {
        match self {
            Self::Installed(position) => format!("{INSTALLED_FAMILY}{position}"),
            _ => FAMILIES.into(),
        }
    }
}

/// A stretch of text in one font.
pub struct Run<'a> {
    pub text: &'a str,
    pub font: Font,
    /// In ems.
    pub width: f64,
}

/// Cuts text where it enters or leaves a script that the embedded font lacks. usvg shapes a whole line
/// as one script, and so would misspell the Hindi in `log(कीमत)`, or leave it out.
pub fn runs(text: &str, bold: bool) -> Vec<Run<'_>> {
    let embedded = &EMBEDDED[usize::from(bold)];
    let lacks = |c: char| !is_blank(c) && embedded.glyph_index(c).is_none();
    let lacking: Vec<Script> = text.chars().filter(|&c| lacks(c)).map(|c| c.script()).collect();
    let mut starts: Vec<(usize, Option<Script>)> = Vec::new();
    for (at, c) in text.char_indices() {
        let current = starts.last().map(|&(_, script)| script);
        let script = match c.script() {
            _ if is_blank(c) => current.flatten(),
            Script::Inherited => current.flatten(),
            Script::Common => lacks(c).then_some(Script::Common),
            script => lacking.contains(&script).then_some(script),
        };
        starts.extend((current != Some(script)).then_some((at, script)));
    }
    let ends = starts.iter().skip(1).map(|&(at, _)| at).chain([text.len()]);
    let run = |(&(start, _), end): (&(usize, _), usize)| {
        let text = &text[start..end];
        let font = match text.chars().any(lacks) {
            true => INSTALLED.covering(text, bold).map_or(Font::Missing, Font::Installed),
            false => Font::Embedded,
        };
        let shaped = match font {
            Font::Installed(position) => INSTALLED.with_face(position, |face| shaped(face, text, font)),
            _ => None,
        };
        shaped.unwrap_or_else(|| vec![Run { text, font, width: unshaped_width(embedded, text) }])
    };
    starts.iter().zip(ends).flat_map(run).collect()
}

/// Measures text, and cuts it after each syllable of several glyphs, such as की. usvg leaves room for
/// only the widest of them.
fn shaped<'a>(face: &Face, text: &'a str, font: Font) -> Vec<Run<'a>> {
    let mut buffer = UnicodeBuffer::new();
    buffer.push_str(text);
    let glyphs = rustybuzz::shape(face, &[], buffer);
    let ems = |units: i32| f64::from(units) / f64::from(face.units_per_em());
    let glyphs: Vec<(usize, f64)> = (glyphs.glyph_infos().iter().zip(glyphs.glyph_positions()))
        .map(|(glyph, position)| (glyph.cluster as usize, ems(position.x_advance)))
        .collect();
    let runs_rightwards = glyphs.is_sorted_by_key(|&(cluster, _)| cluster);
    let (mut runs, mut start, mut width, mut is_due) = (Vec::new(), 0, 0.0, false);
    for cluster in glyphs.chunk_by(|a, b| a.0 == b.0) {
        if is_due {
            runs.push(Run { text: &text[start..cluster[0].0], font, width });
            (start, width) = (cluster[0].0, 0.0);
        }
        width += cluster.iter().map(|&(_, advance)| advance).sum::<f64>();
        is_due = runs_rightwards && cluster.iter().filter(|&&(_, advance)| advance > 0.0).count() > 1;
    }
    runs.push(Run { text: &text[start..], font, width });
    runs
}

/// Kerning and joining only narrow the embedded font, and a layout measures thousands of labels.
fn unshaped_width(face: &Face, text: &str) -> f64 {
    let advances =
        text.chars().filter_map(|c| face.glyph_hor_advance(face.glyph_index(c).unwrap_or_default()));
    advances.map(f64::from).sum::<f64>() / f64::from(face.units_per_em())
}

/// The converters' settings, for text that names its fonts by [`Font::family`].
pub fn options(uses_installed: bool) -> Options<'static> {
    static EMBEDDED_ONLY: LazyLock<Arc<Database>> = LazyLock::new(|| Arc::new(embedded_database()));
    let by_name = FontResolver::default_font_selector();
    let font_resolver = FontResolver {
        select_font: Box::new(move |font, database| {
            let position = match font.families() {
                [FontFamily::Named(name)] => {
                    name.strip_prefix(INSTALLED_FAMILY).and_then(|it| it.parse().ok())
                }
                _ => None,
            };
            position.map(|position: usize| INSTALLED.faces[position].0).or_else(|| by_name(font, database))
        }),
        select_fallback: Box::new(|_, _, _| None),
    };
    let fontdb = Arc::clone(if uses_installed { &INSTALLED.database } else { &EMBEDDED_ONLY });
    Options { fontdb, font_resolver, ..Options::default() }
}

#[cfg(test)]
mod tests {
    use super::{Font, runs};

    #[test]
    fn text_is_cut_only_at_scripts_that_the_embedded_font_lacks() {
        let pieces = |text| runs(text, false).iter().map(|run| run.text).collect::<Vec<_>>();
        assert_eq!(pieces("log(घर पर) in 价格"), ["log(", "घर पर", ") in ", "价格"]);
        for text in ["λ₁² ≤ Øst", "цена", "log(سعر البيت)", "מחיר 2"] {
            assert!(matches!(runs(text, true)[..], [ref run] if run.font == Font::Embedded), "{text}");
        }
    }
}
