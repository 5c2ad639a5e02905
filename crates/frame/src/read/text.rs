//! Streaming a text file into columns: one thread reads while the others parse.

use rayon::prelude::*;

use super::{
    block::Block,
    decode::TextStream,
    fields::{Separator, count_line_ends},
    layout::Layout,
    sample::FEWEST_ROWS,
};
use crate::{
    Error, Problem, ReadOptions, Table,
    column::{Column, Kind},
    limits,
    resources::{map_each, reserve},
    table::Ragged,
};

/// Small enough for a block's text and cells to stay in a core's cache.
const BLOCK_BYTES: usize = 256 << 10;
/// A block of a wide file is larger, so as to bring each column several rows.
const BLOCK_BYTES_PER_COLUMN: usize = 32;
const BLOCKS_PER_THREAD: usize = 8;
const MOST_BLOCKS: usize = 64;

/// Reads the whole of `stream`, whose `size` in bytes, if known, saves growing the columns.
pub fn read(mut stream: TextStream, size: Option<u64>, options: &ReadOptions) -> Result<Table, Error> {
    let mut head = read_head(&mut stream)?;
    let whole_lines = if stream.is_finished { head.len() } else { whole_lines(&head) };
    let layout = Layout::detect(&head[..whole_lines], options);
    let mut layout = layout.map_err(|error| error.explained_by(stream.note().as_slice()))?;
    head.drain(..layout.data_start);

    // The first rows show which columns mix numbers with text. They are often all the rows.
    let first_rows = if stream.is_finished { head.len() } else { layout.separator.whole_rows(&head) };
    let mut table = Builder::new(&layout, None, options).whole(&head[..first_rows])?;
    let is_mixed = |column: &Column| {
        let has_number = column.numbers.iter().any(|value| !value.is_nan());
        has_number
            && if stream.is_finished { column.has_text(table.context()) } else { has_codes(column, &table) }
    };
    let asked = options.verbatim.iter().filter_map(|name| table.position(name).ok());
    layout.verbatim =
        asked.chain((0..table.columns.len()).filter(|&it| is_mixed(&table.columns[it]))).collect();
    layout.verbatim.sort_unstable();

    if !stream.is_finished {
        let block_bytes = (BLOCK_BYTES_PER_COLUMN * layout.names.len()).clamp(BLOCK_BYTES, 4 * BLOCK_BYTES);
        let mut cutter = Cutter { stream, separator: layout.separator, pending: head, block_bytes };
        let mut builder = Builder::new(&layout, size, options);
        builder.stream(&mut cutter)?;
        (table, stream) = (builder.table, cutter.stream);
    } else if !layout.verbatim.is_empty() {
        table = Builder::new(&layout, None, options).whole(&head)?;
    }
    table.notes = stream.note().into_iter().chain(layout.notes).collect();
    Ok(table)
}

/// The names of the columns that hold codes, and whose numbers were read without their spelling.
pub fn codes_without_spellings(table: &Table) -> Vec<String> {
    let lacks_spellings = |column: &&Column| {
        table.is_text
            && column.spellings.is_empty()
            && has_codes(column, table)
            && column.numbers.iter().any(|it| !it.is_nan())
    };
    table.columns.iter().filter(lacks_spellings).map(|column| column.name.clone()).collect()
}

/// Whether a column is text, or has more codes such as `V45` than a slip or a row of units would explain.
fn has_codes(column: &Column, table: &Table) -> bool {
    let is_code =
        |word: &str| word.starts_with(char::is_alphabetic) && word.contains(|c: char| c.is_ascii_digit());
    !column.words.is_empty()
        && (column.words.iter().filter(|(_, word)| is_code(word)).nth(2).is_some()
            || column.kind(table.context()) == Kind::Text)
}

/// Enough of the file to show its layout.
fn read_head(stream: &mut TextStream) -> Result<Vec<u8>, Error> {
    let mut head = Vec::new();
    stream.extend(&mut head, BLOCK_BYTES)?;
    let start = &head[..head.len().min(4096)];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=25 | 28..=31);
    if start.iter().filter(is_control).count() > 2 + start.len() / 40 {
        return Err(Problem::Binary.into());
    }
    let has_enough_rows = |head: &[u8]| {
        let long_lines = head.split(|&byte| matches!(byte, b'\n' | b'\r')).filter(|line| line.len() > 1024);
        count_line_ends(head) > 200 || long_lines.count() > FEWEST_ROWS + 1
    };
    while !stream.is_finished && head.len() <= limits::ROW_BYTES && !has_enough_rows(&head) {
        let more = head.len().min(limits::ROW_BYTES + 1 - head.len());
        stream.extend(&mut head, more)?;
    }
    if !stream.is_finished && whole_lines(&head) == 0 {
        return Err(Problem::RowTooLong.on_line(1));
    }
    Ok(head)
}

/// The length of `text` without its last line, which may be incomplete.
fn whole_lines(text: &[u8]) -> usize {
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)
}

/// Cuts a stream into runs of whole rows.
struct Cutter<'a> {
    stream: TextStream<'a>,
    separator: Separator,
    block_bytes: usize,
    /// Text read but not yet handed out.
    pending: Vec<u8>,
}

impl Cutter<'_> {
    /// Refills each of `texts`, with nothing once the stream has ended. An overlong row is
    /// reported on line 0 of the text that would have followed.
    fn refill(&mut self, texts: &mut [Vec<u8>]) -> Result<(), Error> {
        texts.iter_mut().for_each(Vec::clear);
        for text in texts {
            std::mem::swap(text, &mut self.pending);
            let whole = loop {
                // Doubling keeps the repeated search of a long row linear.
                let more = self.block_bytes.max(text.len().min(limits::ROW_BYTES / 8));
                if let Err(error) = self.stream.extend(text, more) {
                    text.clear();
                    return Err(error);
                }
                if self.stream.is_finished {
                    return Ok(());
                }
                match self.separator.whole_rows(text) {
                    0 if text.len() > limits::ROW_BYTES => {
                        text.clear();
                        return Err(Problem::RowTooLong.on_line(0));
                    }
                    0 => {}
                    whole => break whole,
                }
            };
            reserve(&mut self.pending, text.len() - whole)?;
            self.pending.extend_from_slice(&text[whole..]);
            text.truncate(whole);
        }
        Ok(())
    }
}

/// Gathers parsed blocks into a table, in order.
struct Builder<'a> {
    table: Table,
    layout: &'a Layout,
    next_line: usize,
    /// The file's size, until it has been used to reserve the columns.
    size: Option<u64>,
    blocks: Vec<Block>,
}

impl<'a> Builder<'a> {
    fn new(layout: &'a Layout, size: Option<u64>, options: &ReadOptions) -> Self {
        let mut table = Table::new(
            layout.names.iter().map(|name| Column::named(name)).collect(),
            layout.notation,
            options,
        );
        table.is_text = true;
        Self { table, layout, next_line: layout.data_line, size, blocks: Vec::new() }
    }

    /// The table of rows that are all in `text`.
    fn whole(mut self, text: &[u8]) -> Result<Table, Error> {
        let mut block = Block::default();
        let outcome = block.parse(text, self.layout);
        self.blocks.push(block);
        self.append(vec![outcome], text.len())?;
        Ok(self.table)
    }

    fn stream(&mut self, cutter: &mut Cutter) -> Result<(), Error> {
        let count = MOST_BLOCKS.min(BLOCKS_PER_THREAD * rayon::current_num_threads());
        self.blocks.resize_with(count, Block::default);
        let (mut texts, mut next_texts) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut reading = cutter.refill(&mut texts);
        while reading.is_ok() && !texts[0].is_empty() {
            let mut parsing = Ok(());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| parsing = self.parse(&texts));
                reading = cutter.refill(&mut next_texts);
            });
            parsing?;
            std::mem::swap(&mut texts, &mut next_texts);
        }
        // The rows before a failure to read give its line, and may hold its cause.
        self.parse(&texts)?;
        reading.map_err(|error| self.counting_from_top(error))
    }

    fn parse(&mut self, texts: &[Vec<u8>]) -> Result<(), Error> {
        let blocks = self.blocks.par_iter_mut().zip(texts).with_max_len(1);
        let outcomes = blocks.map(|(block, text)| block.parse(text, self.layout)).collect();
        self.append(outcomes, texts.iter().map(Vec::len).sum())
    }

    /// Appends the blocks, which were parsed from so many `bytes` with these `outcomes`.
    fn append(&mut self, outcomes: Vec<Result<(), Error>>, bytes: usize) -> Result<(), Error> {
        let rows_before = self.table.rows;
        for (block, outcome) in self.blocks.iter().zip(outcomes) {
            let ragged = block.ragged.iter().map(|it| Ragged { line: it.line + self.next_line, ..*it });
            self.table.ragged.extend(ragged);
            // Reading cannot go on, and the first ragged line may be the cause.
            if outcome.is_err() || self.table.ragged.len() > limits::RAGGED_LINES {
                self.table.skip(&[])?;
            }
            outcome.map_err(|error| self.counting_from_top(error))?;
            self.table.lines.append(&block.lines, self.table.rows, self.next_line)?;
            self.table.beyond_names = self.table.beyond_names.or(block.unnamed);
            self.table.rows += block.rows;
            self.next_line += block.line_count;
        }
        let rows = self.table.rows - rows_before;
        let batches = self.size.take().map_or(0.0, |size| size as f64 / bytes.max(1) as f64);
        let expected_rows = (1.02 * batches * rows as f64) as usize;

        self.table.columns.iter_mut().for_each(|column| column.expect_rows(expected_rows));

        let columns: Vec<(usize, &mut Column)> = self.table.columns.iter_mut().enumerate().collect();
        let cells = rows * columns.len();
        let appended = map_each(columns, cells, |(position, column)| {
            let mut blocks = self.blocks.iter();
            blocks.try_for_each(|block| column.append(block.numbers(position), block.text(position)))
        });
        appended.into_iter().collect()
    }

    /// Turns a line counted within a block into a line of the file.
    fn counting_from_top(&self, error: Error) -> Error {
        error.placed(|place| place.line = place.line.map(|line| line + self.next_line))
    }
}
