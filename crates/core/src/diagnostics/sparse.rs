//! The correlations of columns that are mostly zero, as a large category's are.

use faer::Mat;

use crate::numeric::vectors::contiguous;
use crate::rows::Standardized;

/// About how many products the dense kernel makes in the time of one scattered product.
const SCATTER_COST: usize = 100;

/// The lower triangle of Z'Z, from the cells that are not zero. `None` if those are too many to gain by.
pub(super) fn sparse_products(z: Standardized<'_, '_>) -> Option<Mat<f64>> {
    let (rows, columns) = (z.height(), &z.scales.columns);
    let mut budget = rows * columns.len().pow(2) / (2 * SCATTER_COST);
    let (mut cells, mut means, mut scratch) =
        (vec![Vec::<(usize, f64)>::new(); rows], Vec::new(), Vec::new());
    for (j, column) in columns.iter().enumerate() {
        // A column whose mean is below its spread is centred afterwards, which cancels no digit.
        let mean = column.mean * column.scale * z.scales.total_weight.sqrt();
        let keeps_zeros = mean.abs() <= 1.0;
        means.push(if keeps_zeros { mean } else { 0.0 });
        for (row, &value) in contiguous(z.rows.x().col(column.index), &mut scratch).iter().enumerate() {
            if value != 0.0 || !keeps_zeros {
                let value = if keeps_zeros { value } else { column.centre(value) };
                cells[row].push((j, value * column.scale * z.rows.weight(row).sqrt()));
                budget = budget.checked_sub(cells[row].len())?;
            }
        }
    }
    let mut products = Mat::from_fn(columns.len(), columns.len(), |i, j| -means[i] * means[j]);
    for cells in &cells {
        for (place, &(j, b)) in cells.iter().enumerate() {
            cells[place..].iter().for_each(|&(i, a)| products[(i, j)] += a * b);
        }
    }
    Some(products)
}
