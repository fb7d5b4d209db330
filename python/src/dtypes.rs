//! NumPy's structured dtypes, for tensors of records.

use bend_driver::call::dtype_name;
use bend_driver::interface::{Tensor, Type};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

/// Those of the cells that a program's defs take or give.
#[derive(Default)]
pub struct Dtypes(Vec<(Type, Py<PyAny>)>);

impl Dtypes {
    pub fn add<'py>(&mut self, py: Python<'py>, cell: &Type) -> PyResult<Bound<'py, PyAny>> {
        let dtype = dtype(py, cell)?;
        self.0.push((cell.clone(), dtype.clone().unbind()));
        Ok(dtype)
    }

    /// Nothing, unless its cells are records.
    pub fn of(&self, tensor: &Tensor) -> Option<&Py<PyAny>> {
        self.0.iter().find(|(cell, _)| *cell == *tensor.cell).map(|(_, dtype)| dtype)
    }
}

/// With `align`, NumPy lays fields out as C does, and so as Bend does.
fn dtype<'py>(py: Python<'py>, cell: &Type) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Type::Data(data) => {
            let fields = data.variants[0].fields.iter().map(|(name, ty)| Ok((name, dtype(py, ty)?)));
            let aligned = [("align", true)].into_py_dict(py)?;
            py.import("numpy")?.call_method("dtype", (fields.collect::<PyResult<Vec<_>>>()?,), Some(&aligned))
        }
        &Type::Number(scalar) => dtype_name(scalar).into_bound_py_any(py),
        _ => unreachable!("a cell is flat"),
    }
}
