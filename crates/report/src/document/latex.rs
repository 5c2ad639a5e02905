//! LaTeX with booktabs.

use tabled::settings::Style;

use super::model::{Block, Document};
use super::scripts::font_setup;
use super::table::{Align, Table};
use crate::escape::{latex, needs_lualatex};

/// More rows than this break across pages.
const ROWS_PER_PAGE: usize = 36;
/// The characters that fit across the page at the normal size.
const PAGE_WIDTH: usize = 95;
/// A column of text longer than this wraps.
const COLUMN_WIDTH: usize = 45;

const PREAMBLE: &str = r"\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,float,longtable,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\belowcaptionskip}{1ex}
\begin{document}
";

pub fn document(document: &Document) -> String {
    let blocks = document.prose().map(|block| match block {
        Block::Heading(text) => format!("\\subsection*{{{}}}\n", latex(text)),
        Block::Subheading(text) => format!("\\subsubsection*{{{}}}\n", latex(text)),
        Block::Verdict(text) => format!("\\textbf{{{}}}\n", latex(text)),
        Block::Paragraph(text) => latex(text) + "\n",
        Block::Bullets(items) => {
            let items: String = items.iter().map(|item| format!("\\item {}\n", latex(item))).collect();
            format!("\\begin{{itemize}}\n{items}\\end{{itemize}}\n")
        }
        Block::Code(code) => {
            let lines: Vec<String> = code.lines().map(|line| format!("\\mbox{{}}{}", latex(line))).collect();
            format!("\\begin{{flushleft}}\\ttfamily\\small\n{}\n\\end{{flushleft}}\n", lines.join("\\\\\n"))
        }
        // Floats would drift from their text, and LaTeX holds only so many.
        Block::Table(it) => Parts::of(it).in_place(),
        Block::Figure(_) => String::new(),
    });
    let body = blocks.collect::<Vec<_>>().join("\n");
    let body = format!("\\section*{{{}}}\n\n{body}\n\\end{{document}}\n", latex(&document.title));
    match font_setup(&body) {
        Some(fonts) => {
            format!("% !TeX program = lualatex\n\\documentclass{{article}}\n{fonts}{PREAMBLE}{body}")
        }
        None => format!("\\documentclass{{article}}\n\\usepackage[T1]{{fontenc}}\n{PREAMBLE}{body}"),
    }
}

pub fn table(table: &Table) -> String {
    let parts = Parts::of(table);
    if parts.is_long { parts.long() } else { parts.float("htbp") }
}

/// A table's pieces, escaped.
struct Parts {
    caption: String,
    /// The whole command, or nothing.
    label: String,
    columns: String,
    head: String,
    body: String,
    notes: String,
    characters: usize,
    is_long: bool,
}

impl Parts {
    fn of(table: &Table) -> Self {
        let mut grid = table.grid(|cell, _| {
            let spelling = table.spellings.iter().find(|(text, _)| *text == cell.text);
            let text = spelling.map_or_else(|| latex(&cell.typeset()), |(_, source)| source.clone());
            // Unboxed, a name that runs from right to left would turn its cell's alignment too.
            let is_boxed = cell.text.contains(needs_lualatex) && cell.text.chars().count() <= COLUMN_WIDTH;
            let text = if is_boxed { format!("\\mbox{{{text}}}") } else { text };
            let text = if cell.strong { format!("\\textbf{{\\boldmath {text}}}") } else { text };
            match cell.mark.as_str() {
                "" => text,
                mark => format!("{text}\\rlap{{\\textsuperscript{{{}}}}}", latex(mark)),
            }
        });
        let grid = grid.with(Style::empty().vertical('&')).to_string();
        let mut lines = grid.lines().map(|line| format!("{line}\\\\\n"));

        let (mut columns, mut characters) = (String::new(), 0);
        for (j, align) in table.aligns.iter().enumerate() {
            let texts = table.rows.iter().map(|row| &row[j].text).chain([&table.header[j]]);
            let width = texts.map(|text| text.chars().count()).max().unwrap_or(0);
            characters += if *align == Align::Left { width.min(COLUMN_WIDTH) } else { width } + 2;
            columns += match align {
                Align::Left if width > COLUMN_WIDTH => "p{20em}",
                Align::Left => "l",
                Align::Right => "r",
            };
        }
        let note = |note: &String| format!("\\par\\smallskip{{\\footnotesize {}\\par}}\n", latex(note));
        Self {
            caption: latex(&table.caption),
            label: table.label.iter().map(|name| format!("\\label{{tab:{name}}}")).collect(),
            columns,
            head: format!("\\toprule\n{}\\midrule\n", lines.next().unwrap_or_default()),
            body: lines.collect(),
            notes: table.notes.iter().map(note).collect(),
            characters,
            is_long: table.rows.len() > ROWS_PER_PAGE,
        }
    }

    fn in_place(&self) -> String {
        if self.is_long {
            return self.long();
        } else if !self.label.is_empty() {
            return self.float("H");
        }
        let (caption, table) = (&self.caption, self.short());
        format!(
            "\\medskip\\begin{{minipage}}{{\\linewidth}}\n\\centering\n{caption}\\par\\smallskip\n{table}\\end{{minipage}}\n"
        )
    }

    fn float(&self, placement: &str) -> String {
        let caption = self.numbered_caption().map(|caption| caption + "\n").unwrap_or_default();
        format!("\\begin{{table}}[{placement}]\n\\centering\n{caption}{}\\end{{table}}\n", self.short())
    }

    fn numbered_caption(&self) -> Option<String> {
        let Self { caption, label, .. } = self;
        (!caption.is_empty() || !label.is_empty()).then(|| format!("\\caption{{{caption}}}{label}"))
    }

    fn short(&self) -> String {
        let Self { columns, head, body, notes, .. } = self;
        let tabular = format!("\\begin{{tabular}}{{{columns}}}\n{head}{body}\\bottomrule\n\\end{{tabular}}");
        match self.characters > PAGE_WIDTH {
            true => format!("\\resizebox{{\\linewidth}}{{!}}{{{tabular}}}\n{notes}"),
            false => format!("{tabular}\n{notes}"),
        }
    }

    fn long(&self) -> String {
        let Self { columns, head, body, notes, .. } = self;
        let size = match 100 * self.characters / PAGE_WIDTH {
            ..=100 => "",
            101..=140 => "\\scriptsize\\setlength{\\tabcolsep}{4pt}",
            _ => "\\tiny\\setlength{\\tabcolsep}{2pt}",
        };
        let caption = self.numbered_caption().map(|caption| caption + "\\\\\n").unwrap_or_default();
        format!(
            "{{{size}\n\\begin{{longtable}}{{{columns}}}\n{caption}{head}\\endfirsthead\n{head}\\endhead\n\
             \\bottomrule\n\\endfoot\n{body}\\end{{longtable}}}}\n{notes}"
        )
    }
}
