//! LaTeX with booktabs.

use tabled::settings::Style;

use super::escape::latex;
use super::{Align, Block, Document, Table};

/// More rows than this break across pages.
const ROWS_PER_PAGE: usize = 36;
/// The characters that fit across the page at the normal size.
const PAGE_WIDTH: usize = 95;
/// A column of text longer than this wraps.
const COLUMN_WIDTH: usize = 45;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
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
    format!("{PREAMBLE}\\section*{{{}}}\n\n{body}\n\\end{{document}}\n", latex(&document.title))
}

pub fn table(table: &Table) -> String {
    let parts = Parts::of(table);
    if parts.is_long {
        return parts.long();
    }
    let caption =
        if parts.caption.is_empty() { String::new() } else { format!("\\caption{{{}}}\n", parts.caption) };
    format!("\\begin{{table}}[htbp]\n\\centering\n{caption}{}\\end{{table}}\n", parts.short())
}

/// A table's pieces, escaped.
struct Parts {
    caption: String,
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
            let text = latex(&cell.typeset());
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
        }
        let (caption, table) = (&self.caption, self.short());
        format!(
            "\\medskip\\begin{{minipage}}{{\\linewidth}}\n\\centering\n{caption}\\par\\smallskip\n{table}\\end{{minipage}}\n"
        )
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
        let Self { caption, columns, head, body, notes, .. } = self;
        let size = match 100 * self.characters / PAGE_WIDTH {
            ..=100 => "",
            101..=140 => "\\scriptsize\\setlength{\\tabcolsep}{4pt}",
            _ => "\\tiny\\setlength{\\tabcolsep}{2pt}",
        };
        let caption =
            if caption.is_empty() { String::new() } else { format!("\\caption{{{caption}}}\\\\\n") };
        format!(
            "{{{size}\n\\begin{{longtable}}{{{columns}}}\n{caption}{head}\\endfirsthead\n{head}\\endhead\n\
             \\bottomrule\n\\endfoot\n{body}\\end{{longtable}}}}\n{notes}"
        )
    }
}
