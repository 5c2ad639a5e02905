//! What the text of one cell means.

mod date;
pub mod long;
mod missing;
mod plain;
pub mod short;
mod styled;

pub use date::{Moment, SECONDS_A_DAY, YEARS, date_text, is_date, part_of_year};
pub use missing::Markers;
pub use plain::plain_number;
pub use styled::{Notation, Spelling, Votes, has_unit};
