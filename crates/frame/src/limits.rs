//! Sizes past which input is refused. The manual lists them.

/// Columns in a file, and in a design matrix.
pub const COLUMNS: usize = 200_000;
/// Bytes in one row of a text file.
pub const ROW_BYTES: usize = 64 << 20;
/// Bytes in a workbook, which has to be held whole.
pub const WORKBOOK_BYTES: usize = 512 << 20;
/// A sheet's table may have this many cells for each that is in use, or else [`SPARSE_CELLS`] in all.
pub const SPARSENESS: usize = 50;
pub const SPARSE_CELLS: usize = 20_000_000;
/// Categories in one column.
pub const LEVELS: usize = 5_000;
/// Bytes in a formula.
pub const FORMULA_BYTES: usize = 1 << 20;
/// Periods that `lag()` and `diff()` may go back.
pub const LAG: usize = 1_000;
/// Mentions of variables while a formula is multiplied out.
pub const EXPANSION: usize = 2_000_000;
/// Cells that categories and formulas may add to those of the file.
pub const ADDED_CELLS: usize = 1_000_000_000;
/// Lines with too few or too many fields, among footnotes and lines to be skipped.
pub const RAGGED_LINES: usize = 1_000;
