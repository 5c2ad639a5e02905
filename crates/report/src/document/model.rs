//! What a document holds.

use super::table::Table;
use crate::figure::Figure;

/// A title and a sequence of blocks. All text is plain, and is escaped when rendered.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(super) enum Block {
    Heading(String),
    Subheading(String),
    Verdict(String),
    Paragraph(String),
    Bullets(Vec<String>),
    Code(String),
    Table(Table),
    Figure(Figure),
}

impl Document {
    /// An empty document.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    /// Starts a subsection.
    pub fn subheading(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Subheading(text.into()))
    }

    /// Adds a paragraph that stands out, for a conclusion.
    pub fn verdict(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Verdict(text.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    /// Adds a list, unless it is empty.
    pub fn bullets(&mut self, items: impl IntoIterator<Item: Into<String>>) -> &mut Self {
        let items: Vec<String> = items.into_iter().map(Into::into).collect();
        if items.is_empty() { self } else { self.push(Block::Bullets(items)) }
    }

    /// Adds lines that keep their layout, such as a command.
    pub fn code(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Code(text.into()))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    /// Adds a figure.
    pub fn figure(&mut self, figure: Figure) -> &mut Self {
        self.push(Block::Figure(figure))
    }

    /// The figures, in order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().filter_map(|block| if let Block::Figure(it) = block { Some(it) } else { None })
    }

    /// The tables, in order.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.blocks.iter().filter_map(|block| if let Block::Table(it) = block { Some(it) } else { None })
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    /// The blocks of a markup without figures, less any heading that this leaves bare.
    pub(super) fn prose(&self) -> impl Iterator<Item = &Block> {
        let is_content = |block: &Block| !matches!(block, Block::Figure(_) | Block::Subheading(_));
        self.blocks.iter().enumerate().filter_map(move |(i, block)| {
            let next = self.blocks[i + 1..].iter().find(|block| is_content(block));
            match (block, next) {
                (Block::Figure(_), _) => None,
                (Block::Heading(_) | Block::Subheading(_), None | Some(Block::Heading(_))) => None,
                _ => Some(block),
            }
        })
    }
}
