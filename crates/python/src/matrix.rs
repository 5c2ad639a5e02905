//! NumPy arrays, read where they lie.

use std::sync::Arc;

use collinear_core::faer::MatRef;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A two-dimensional float64 array of any layout, which a job on another thread can own.
#[derive(Clone)]
pub struct Matrix {
    /// It is `'static` in name only, so [`view`](Self::view) lends it for less.
    view: MatRef<'static, f64>,
    _owner: Arc<Py<PyArray2<f64>>>,
}

impl Matrix {
    pub fn view(&self) -> MatRef<'_, f64> {
        self.view
    }
}

impl<'py> FromPyObject<'_, 'py> for Matrix {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyArray2<f64>>()?.to_owned();
        let size = size_of::<f64>() as isize;
        let is_aligned = array.data().is_aligned() && array.strides().iter().all(|stride| stride % size == 0);
        let array = if is_aligned { array } else { array.call_method0("copy")?.cast_into()? };
        let (&[rows, columns], &[down, across]) = (array.shape(), array.strides()) else {
            return Err(PyValueError::new_err("the array must have two dimensions"));
        };
        // SAFETY: NumPy gave the pointer, shape and strides, which are aligned. It neither frees nor moves
        // the memory while `_owner` refers to the array. As for NumPy's own functions that release the
        // GIL, it is the caller who must not write to the array from another thread during a call.
        #[allow(unsafe_code)]
        let view = unsafe { MatRef::from_raw_parts(array.data(), rows, columns, down / size, across / size) };
        Ok(Self { view, _owner: Arc::new(array.unbind()) })
    }
}

pub fn columns(matrix: MatRef<'_, f64>) -> impl Iterator<Item = Vec<f64>> {
    matrix.col_iter().map(|column| column.iter().copied().collect())
}

/// These `columns`, which have one length, as the rows of an array.
pub fn stacked(py: Python<'_>, mut columns: Vec<Vec<f64>>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let shape = [columns.len(), columns.first().map_or(0, Vec::len)];
    let values = if shape[0] == 1 { columns.remove(0) } else { columns.concat() };
    values.into_pyarray(py).reshape(shape)
}
