//! The values that the paper prints.

use collinear_sim::Quantity;

pub const BUNDLED: &str = "the paper's files are bundled, and tested";

/// One of its two tables.
pub(super) struct Published {
    /// What we take the table to show.
    pub quantity: Quantity,
    /// The table's units over ours.
    pub scale: f64,
    rows: Vec<(usize, [f64; 3])>,
}

impl Published {
    pub fn read(text: &str, quantity: Quantity, scale: f64) -> Self {
        let rows =
            csv::Reader::from_reader(text.as_bytes()).deserialize().collect::<Result<_, _>>().expect(BUNDLED);
        Self { quantity, scale, rows }
    }

    /// NaN at a sample size that the paper lacks.
    pub fn at(&self, n: usize, method: usize) -> f64 {
        self.rows.iter().find(|row| row.0 == n).map_or(f64::NAN, |(_, values)| values[method])
    }
}
