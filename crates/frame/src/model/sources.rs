//! Reading the columns that a model uses, each in the way that it is used.

use crate::{
    Error, Table,
    column::{Column, Context},
    formula::Expression,
    resources::{copied, map_each},
};

impl Table {
    /// Runs `work` on each column that has a use, in parallel, and frees the others.
    ///
    /// Uses and results go by column. Of several errors, the one on the earliest line is returned.
    pub(super) fn map_used<U: Send, T: Send>(
        &mut self,
        uses: Vec<Option<U>>,
        work: impl Fn(&mut Column, U, Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<Option<T>>, Error> {
        let cells = self.rows * self.columns.len();
        let (columns, context) = self.parts();
        Error::earliest(map_each(columns.iter_mut().zip(uses).collect(), cells, |(column, usage)| {
            if usage.is_none() {
                column.release();
            }
            usage.map(|usage| work(column, usage, context)).transpose()
        }))
    }

    /// The values of `expressions`, whose columns must have been settled as numbers.
    ///
    /// This empties the table: a bare column's values are moved, not copied.
    pub(super) fn evaluate(&mut self, expressions: &[Option<&Expression>]) -> Result<Vec<Vec<f64>>, Error> {
        let mut values = vec![Vec::new(); expressions.len()];
        let mut bare = Vec::new();
        let mut takers = vec![0_usize; self.columns.len()];
        for (slot, expression) in expressions.iter().enumerate() {
            match expression {
                None => {}
                Some(Expression::Column(name)) => {
                    let position = self.position(name)?;
                    takers[position] += 1;
                    bare.push((slot, position));
                }
                Some(expression) => {
                    let column = |name: &str| Ok(self.columns[self.position(name)?].numbers.as_slice());
                    values[slot] = expression.evaluate(self.rows, &column)?;
                }
            }
        }
        for (slot, position) in bare {
            let numbers = &mut self.columns[position].numbers;
            takers[position] -= 1;
            values[slot] = if takers[position] == 0 { std::mem::take(numbers) } else { copied(numbers)? };
        }
        self.columns.iter_mut().for_each(Column::release);
        Ok(values)
    }
}
