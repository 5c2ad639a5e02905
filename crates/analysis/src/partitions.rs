//! An analysis of a table whose partitions are never in memory together.
//!
//! A sample of the rows settles the model's columns. Each partition is then reduced to moments where it
//! lies, and those are merged. A row that the sample did not prepare for, such as one of a rare category,
//! is a *misfit*: the caller adds it to the sample, and starts again.

use collinear_core::Moments;
use collinear_core::faer::Mat;
use collinear_frame::{ApplyOptions, Design, Table};
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::error::Error;
use crate::options::{DataOptions, Source};
use crate::prepared::Prepared;
use crate::weights::take_weights;

/// The columns of a model, as a sample of the table settles them.
///
/// ```
/// use collinear_analysis::collinear_frame::{Column, Table};
/// use collinear_analysis::{DataOptions, FitOptions, Partitioned, Source};
///
/// let partition = |first: u32| {
///     let x: Vec<f64> = (first..first + 4000).map(|i| f64::from(i).sin()).collect();
///     let y = x.iter().map(|x| 1.0 + 2.0 * x).collect();
///     Table::from_columns("part", vec![Column::numbers("x", x), Column::numbers("y", y)], &Default::default())
/// };
/// let table = Partitioned::new(partition(0)?, Source::named("data"), DataOptions::response("y"))?;
/// let (mut summary, _) = table.summarise(partition(0)?)?;
/// summary.merge(&table.summarise(partition(4000)?)?.0)?;
///
/// let fitted = table.data(&summary).fit(&FitOptions::default())?;
/// assert_eq!((fitted.fit().rows(), fitted.fit().slopes()[0].round()), (8000, 2.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Partitioned {
    design: Design,
    source: Source,
    options: DataOptions,
}

/// All that an analysis keeps of some partitions. Its size does not grow with their rows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    moments: Moments,
    incomplete: usize,
    weightless: usize,
}

impl Summary {
    /// Adds other partitions of the same table.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.moments.merge(&other.moments).map_err(|error| Error::Input(error.to_string()))?;
        self.incomplete += other.incomplete;
        self.weightless += other.weightless;
        Ok(())
    }
}

impl Partitioned {
    /// The `sample` should have two or more of each category's levels. Options that need the rows
    /// together are refused.
    pub fn new(sample: Table, source: Source, options: DataOptions) -> Result<Self, Error> {
        let unmet = [
            ("group", options.group.is_some()),
            ("time", options.time.is_some()),
            ("horizon", options.horizon.is_some()),
            ("skip_lines", !options.skip_lines.is_empty()),
            ("fill_missing", options.fill_missing),
        ];
        if let Some((option, _)) = unmet.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::Usage(format!(
                "{} needs all the rows together, and these are in partitions; leave it out, or bring the rows into memory",
                source.dialect.name(option)
            )));
        }
        Ok(Self { design: options.design(sample, source.dialect)?, source, options })
    }

    /// Whether both samples gave the model the same columns.
    pub fn has_columns_of(&self, other: &Self) -> bool {
        self.design.recipe == other.design.recipe
    }

    /// A partition's summary, and the rows that it leaves out, counting from 1. If there are any, ask
    /// which are [`misfits`](Self::misfits).
    pub fn summarise(&self, partition: Table) -> Result<(Summary, Vec<usize>), Error> {
        let mut wanted = ApplyOptions::default();
        wanted.response = self.design.y.is_some();
        wanted.numbers.extend(self.options.weights.clone());
        let rows = self.design.recipe.apply_with(partition, &wanted);
        let mut rows = rows.map_err(Error::of_table(self.source.dialect))?;
        let (mut x, mut weights) = (rows.x, rows.numbers.pop());
        let mut y = rows.y.unwrap_or_else(|| vec![0.0; x.nrows()]);

        let is_usable = |&row: &usize| {
            !x[(row, 0)].is_nan() && !y[row].is_nan() && weights.as_ref().is_none_or(|all| all[row] >= 0.0)
        };
        let (usable, left_out): (Vec<_>, Vec<_>) = (0..x.nrows()).partition(is_usable);
        if !left_out.is_empty() {
            let pick = |values: Vec<f64>| usable.iter().map(|&row| values[row]).collect::<Vec<_>>();
            x = Mat::from_fn(usable.len(), x.ncols(), |i, j| x[(usable[i], j)]);
            (y, weights) = (pick(y), weights.map(pick));
        }
        let mut moments = Moments::with_folds(x.ncols(), self.options.folds);
        let added = moments.add(x.as_ref(), &y, weights.as_deref());
        added.map_err(|error| Error::Input(format!("{}: {error}", self.source.name)))?;
        let summary =
            Summary { weightless: usable.len() - moments.rows(), incomplete: left_out.len(), moments };
        Ok((summary, left_out.into_iter().map(|row| rows.lines[row]).collect()))
    }

    /// Those of the rows `left_out` of a partition that an analysis in memory would use. A row that it
    /// would refuse, as for the logarithm of 0, is the same error here. `joined` is the partition
    /// followed by the sample.
    pub fn misfits(&self, joined: Table, name: &str, left_out: &[usize]) -> Result<Vec<usize>, Error> {
        let source = Source { name: name.into(), ..self.source.clone() };
        let mut design = self.options.design(joined, source.dialect)?;
        take_weights(&mut design, &source, &self.options)?;
        Ok(left_out.iter().copied().filter(|row| design.lines.binary_search(row).is_ok()).collect())
    }

    /// The data that the merged `summary` of every partition stands for. Their results say what was not checked.
    pub fn data(&self, summary: &Summary) -> Data {
        let (mut design, source, options) = (self.design.clone(), self.source.clone(), self.options.clone());
        // The sample's other notes count its own rows.
        design.notes.retain(|note| !note.columns_left_out().is_empty());
        design.retain_rows(&vec![false; design.x.nrows()]);
        design.rows_dropped = summary.incomplete;
        Data(
            Prepared::of_moments(design, source, options, summary.moments.clone(), summary.weightless).into(),
        )
    }
}
