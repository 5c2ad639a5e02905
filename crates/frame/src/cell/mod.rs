//! What the text of one cell means.

mod date;
mod missing;
mod plain;
pub mod quick;
mod styled;

pub use date::{Moment, SECONDS_A_DAY, date_text, is_date};
pub use missing::Markers;
pub use plain::plain_number;
pub use styled::{Notation, Spelling, Votes, has_unit};
