//! Taking each variable's values out of a table.

use crate::{
    Error, Table,
    column::Column,
    formula::{Calculation, Previous},
    resources::copied,
};

/// Where a variable's values come from. Columns must have been settled as numbers.
pub enum Source<'a> {
    Column(usize),
    Calculated(&'a Calculation),
    Ready(Vec<f64>),
}

/// The values of each of the `sources`. The columns that `lag()` reads may run on past the table's rows,
/// with earlier rows that `previous` refers to.
///
/// This empties the table: a bare column's values are moved, not copied.
pub fn take(table: &mut Table, sources: Vec<Source>, previous: &Previous) -> Result<Vec<Vec<f64>>, Error> {
    let (mut values, mut bare) = (Vec::new(), Vec::new());
    let mut takers = vec![0_usize; table.columns.len()];
    for source in sources {
        values.push(match source {
            Source::Ready(values) => values,
            Source::Column(position) => {
                takers[position] += 1;
                bare.push((values.len(), position));
                Vec::new()
            }
            Source::Calculated(calculation) => {
                let column = |name: &str| Ok(table.columns[table.position(name)?].numbers.as_slice());
                let rows = if calculation.reach() > 0 { previous.len() } else { table.rows };
                calculation.evaluate(rows, &column, previous)?
            }
        });
    }
    for (slot, position) in bare {
        let numbers = &mut table.columns[position].numbers;
        takers[position] -= 1;
        values[slot] = if takers[position] == 0 { std::mem::take(numbers) } else { copied(numbers)? };
    }
    table.columns.iter_mut().for_each(Column::release);
    values.iter_mut().for_each(|values| values.truncate(table.rows));
    Ok(values)
}
