//! Terminal text, Markdown and CSV.

use tabled::settings::Style;
use textwrap::{Options, WordSplitter};

use super::csv::Csv;
use super::model::{Block, Document};
use super::table::{Align, Cell, Table};
use crate::escape::{self, printable};
use crate::number;

const LINE_WIDTH: usize = 96;

pub fn text(document: &Document) -> String {
    let underlined = |text: &str, rule: &str| {
        format!("{}\n{}\n", printable(text), rule.repeat(text.chars().count().min(LINE_WIDTH)))
    };
    let blocks = document.prose().map(|block| match block {
        Block::Heading(text) => underlined(text, "─"),
        Block::Subheading(text) | Block::Verdict(text) | Block::Paragraph(text) => wrap(text, "", ""),
        Block::Bullets(items) => items.iter().map(|item| wrap(item, "- ", "  ")).collect(),
        Block::Code(code) => indented(code),
        Block::Table(table) => text_table(table),
        Block::Figure(_) => String::new(),
    });
    [underlined(&document.title, "═")].into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

pub fn text_table(table: &Table) -> String {
    let mut grid = table.grid(|cell, room| format!("{}{:room$}", printable(&cell.text), cell.mark));
    let rule = "─".repeat(grid.with(Style::empty()).total_width()) + "\n";
    let mut lines: Vec<String> =
        grid.to_string().lines().map(|line| format!("{}\n", line.trim_end())).collect();
    lines.insert(lines.len().min(1), rule);
    let notes = table.notes.iter().map(|note| wrap(note, " ", " "));
    [wrap(&table.caption, "", "")].into_iter().chain(lines).chain(notes).collect()
}

pub fn markdown(document: &Document) -> String {
    let line = |prefix: &str, text: &str| format!("{prefix}{}\n", escape::markdown_line(text));
    let blocks = document.prose().map(|block| match block {
        Block::Heading(text) => line("## ", text),
        Block::Subheading(text) => line("### ", text),
        Block::Verdict(text) => line("> ", text),
        Block::Paragraph(text) => line("", text),
        Block::Bullets(items) => items.iter().map(|item| line("- ", item)).collect(),
        Block::Code(code) => fenced(code),
        Block::Table(table) => markdown_table(table),
        Block::Figure(_) => String::new(),
    });
    [line("# ", &document.title)].into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

pub fn markdown_table(table: &Table) -> String {
    let mut grid = table.grid(|cell, _| {
        let stars = if cell.strong && !cell.text.is_empty() { "**" } else { "" };
        format!("{stars}{}{stars}", escape::markdown(&(cell.text.clone() + &cell.mark)))
    });
    let mut lines: Vec<String> = grid.with(Style::markdown()).to_string().lines().map(String::from).collect();
    if let Some(rule) = lines.get_mut(1) {
        let columns = rule.split('|').skip(1).zip(&table.aligns).map(|(dashes, align)| match align {
            Align::Left => format!("{dashes}|"),
            Align::Right => format!("{}:|", &dashes[1..]),
        });
        *rule = format!("|{}", columns.collect::<String>());
    }
    let caption = (!table.caption.is_empty()).then(|| format!("**{}**", escape::markdown(&table.caption)));
    let notes = table.notes.iter().map(|note| escape::markdown_line(note));
    caption.into_iter().chain([lines.join("\n")]).chain(notes).collect::<Vec<_>>().join("\n\n") + "\n"
}

pub fn csv_table(table: &Table) -> String {
    let field = |cell: &Cell| cell.value.map_or_else(|| escape::spreadsheet(&cell.text), number::exact);
    let mut csv = Csv::new(table.header.iter().map(String::as_str));
    for row in &table.rows {
        csv.row(row.iter().map(field));
    }
    csv.text()
}

/// Between fences longer than any run of backticks within.
fn fenced(code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let lines: String = code.lines().map(|line| printable(line) + "\n").collect();
    format!("{fence}\n{lines}{fence}\n")
}

fn indented(code: &str) -> String {
    code.lines().map(|line| format!("    {}", printable(line)).trim_end().to_owned() + "\n").collect()
}

/// Fills lines word by word, with one prefix for the first and another for the rest.
fn wrap(text: &str, first: &str, rest: &str) -> String {
    let options = Options::new(LINE_WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    match printable(text).trim() {
        "" => String::new(),
        text => textwrap::fill(text, options.initial_indent(first).subsequent_indent(rest)) + "\n",
    }
}
