//! One page, with its styles and figures inline.

use rayon::prelude::*;

use super::model::{Block, Document};
use super::table::{Align, Table};
use crate::escape::html;

/// A page with this many sections gets a list of them.
const SECTIONS_FOR_CONTENTS: usize = 4;

/// Every rule is for the class `collinear` or for what it holds.
const STYLE: &str = include_str!("page.css");

pub fn page(document: &Document) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{title}</title>\n\
         <style>\nbody {{ margin: 0; background: #fff; }}\n{STYLE}</style>\n</head>\n<body>\n\
         <main class=\"collinear\">\n<h1>{title}</h1>\n{contents}{body}</main>\n</body>\n</html>\n",
        title = html(&document.title),
        contents = contents(document),
        body = body(document, |i| format!(" id=\"s{i}\"")),
    )
}

/// It has no ids, since one page may hold many fragments.
pub fn fragment(document: &Document) -> String {
    let (title, body) = (html(&document.title), body(document, |_| String::new()));
    format!("<div class=\"collinear\">\n<style>\n{STYLE}</style>\n<h1>{title}</h1>\n{body}</div>\n")
}

fn body(document: &Document, section_attributes: fn(usize) -> String) -> String {
    let blocks = document.blocks.par_iter().enumerate().map(|(i, block)| match block {
        Block::Heading(text) => format!("<h2{}>{}</h2>\n", section_attributes(i), html(text)),
        Block::Subheading(text) => format!("<h3>{}</h3>\n", html(text)),
        Block::Verdict(text) => format!("<p class=\"verdict\">{}</p>\n", html(text)),
        Block::Paragraph(text) => format!("<p>{}</p>\n", html(text)),
        Block::Bullets(items) => {
            let items: String = items.iter().map(|item| format!("<li>{}</li>\n", html(item))).collect();
            format!("<ul>\n{items}</ul>\n")
        }
        Block::Code(code) => {
            format!("<pre>{}</pre>\n", code.lines().map(html).collect::<Vec<_>>().join("\n"))
        }
        Block::Table(it) => table(it),
        Block::Figure(figure) => {
            format!(
                "<figure>\n{}<figcaption>{}</figcaption>\n</figure>\n",
                figure.svg(),
                html(figure.caption())
            )
        }
    });
    blocks.collect()
}

fn contents(document: &Document) -> String {
    let link = |(i, block): (usize, &Block)| match block {
        Block::Heading(text) => Some(format!("<a href=\"#s{i}\">{}</a>\n", html(text))),
        _ => None,
    };
    let links: Vec<String> = document.blocks.iter().enumerate().filter_map(link).collect();
    if links.len() < SECTIONS_FOR_CONTENTS {
        String::new()
    } else {
        format!("<nav>\n{}</nav>\n", links.concat())
    }
}

pub fn table(table: &Table) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let cells = cells.iter().zip(&table.aligns).map(|(cell, align)| match align {
            Align::Left => format!("<{tag} class=\"l\">{cell}</{tag}>"),
            Align::Right => format!("<{tag}>{cell}</{tag}>"),
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let head = row("th", table.header.iter().map(|name| html(name)).collect());
    let body = table.rows.iter().map(|cells| {
        let cells = cells.iter().map(|cell| {
            let text = html(&cell.typeset());
            let text = if cell.strong { format!("<b>{text}</b>") } else { text };
            if cell.mark.is_empty() { text } else { format!("{text}<sup>{}</sup>", html(&cell.mark)) }
        });
        row("td", cells.collect())
    });
    format!(
        "<div class=\"table\">\n<p class=\"caption\">{}</p>\n<div class=\"scroll\"><table>\n<thead>{head}</thead>\n\
         <tbody>\n{}</tbody>\n</table></div>\n{}</div>\n",
        html(&table.caption),
        body.collect::<String>(),
        table.notes.iter().map(|note| format!("<p class=\"note\">{}</p>\n", html(note))).collect::<String>(),
    )
}
