//! From a call's result to Python's objects.

use std::ffi::c_int;

use bend_driver::Scalar;
use bend_driver::call::{Answer, Array, Node, Value, dtype_name};
use bend_driver::interface::{Signature, Tensor, Type};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{IntoPyObjectExt, ffi, intern};

use crate::borrowed::Borrowed;
use crate::function::Shared;

pub struct Builder<'a, 'py> {
    pub py: Python<'py>,
    pub shared: &'a Shared,
    pub given: &'a [Borrowed<'py>],
    /// The objects of the answer's nodes.
    pub nodes: Vec<Bound<'py, PyAny>>,
}

/// The memory of a tensor that a call has made, as bytes. An array over it keeps it alive.
#[pyclass(frozen, module = "bend")]
struct Cells {
    array: Array,
    _owner: Box<dyn Send + Sync>,
}

#[pymethods]
impl Cells {
    unsafe fn __getbuffer__(this: Bound<Self>, buffer: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let array = &this.get().array;
        // No stride of such a tensor is negative.
        let last =
            array.axes().map(|(extent, stride)| Some(extent.checked_sub(1)? as isize * stride)).sum::<Option<isize>>();
        let bytes = last.map_or(0, |last| (last + 1) * array.cell_bytes() as isize);
        // SAFETY: Python gave the buffer, which takes a reference to what owns these bytes.
        let status = unsafe { ffi::PyBuffer_FillInfo(buffer, this.as_ptr(), array.first().cast(), bytes, 0, flags) };
        if status == 0 { Ok(()) } else { Err(PyErr::fetch(this.py())) }
    }
}

impl<'py> Builder<'_, 'py> {
    pub fn answer(mut self, signature: &Signature, answer: Answer) -> PyResult<Bound<'py, PyAny>> {
        self.nodes.resize(answer.nodes.len(), self.py.None().into_bound(self.py));
        for (index, Node { ty, value }) in answer.nodes.into_iter().enumerate().rev() {
            self.nodes[index] = self.object(&signature.recursive[&ty], value)?;
        }
        self.object(&signature.result, answer.value)
    }

    fn object(&self, ty: &Type, value: Value) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match (ty, value) {
            (Type::Bool, Value::Bits(bits)) => (bits != 0).into_bound_py_any(py),
            (&Type::Number(scalar), Value::Bits(bits)) => number(py, scalar, bits),
            (_, Value::String(text)) => text.into_bound_py_any(py),
            (Type::Tuple(types), Value::Items(parts)) => Ok(PyTuple::new(py, self.all(types, parts)?)?.into_any()),
            (Type::List(ty), Value::Items(elements)) => {
                Ok(PyList::new(py, self.all(std::iter::repeat(&**ty), elements)?)?.into_any())
            }
            (Type::Maybe(ty), Value::Items(mut value)) if !value.is_empty() => self.object(ty, value.remove(0)),
            (Type::Unit | Type::Maybe(_), _) => Ok(py.None().into_bound(py)),
            (Type::Data(data), Value::Variant(index, fields))
                if data.variants[index].name == "None" && fields.is_empty() =>
            {
                Ok(py.None().into_bound(py))
            }
            (Type::Data(data), Value::Variant(index, fields)) => {
                let variant = &data.variants[index];
                let fields = PyTuple::new(py, self.all(variant.fields.iter().map(|(_, ty)| ty), fields)?)?;
                self.shared.classes.bind(py).as_any().get_item(&variant.name)?.call1(fields)
            }
            (_, Value::Node(node)) => Ok(self.nodes[node].clone()),
            (_, Value::Given(number)) => Ok(self.given[number].object.clone()),
            (Type::Tensor(ty), Value::Made(array, owner)) => self.array(ty, Cells { array: *array, _owner: owner }),
            _ => unreachable!("a result has its def's type"),
        }
    }

    fn all<'t>(
        &self,
        types: impl IntoIterator<Item = &'t Type>,
        values: Vec<Value>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        types.into_iter().zip(values).map(|(ty, value)| self.object(ty, value)).collect()
    }

    fn array(&self, ty: &Tensor, cells: Cells) -> PyResult<Bound<'py, PyAny>> {
        let (py, array) = (self.py, cells.array);
        let shape = PyTuple::new(py, array.axes().map(|(extent, _)| extent))?;
        let strides =
            PyTuple::new(py, array.axes().map(|(_, stride)| stride.wrapping_mul(array.cell_bytes() as isize)))?;
        let ndarray = self.shared.ndarray.bind(py);
        let Some(scalar) = ty.scalar() else {
            return ndarray.call1((shape, self.shared.dtypes.of(ty), cells, 0, strides));
        };
        let made = ndarray.call1((shape, dtype_name(scalar), cells, 0, strides))?;
        match self.given.iter().find(|given| given.is_by_dlpack()) {
            Some(given) => self.shared.helpers.bind(py).call_method1(intern!(py, "like"), (&given.object, made)),
            None => Ok(made),
        }
    }
}

fn number(py: Python, scalar: Scalar, bits: u64) -> PyResult<Bound<PyAny>> {
    match scalar {
        Scalar::F32 => f32::from_bits(bits as u32).into_bound_py_any(py),
        Scalar::F64 => f64::from_bits(bits).into_bound_py_any(py),
        Scalar::Char => char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER).into_bound_py_any(py),
        Scalar::I16 => (bits as i16).into_bound_py_any(py),
        Scalar::I32 => (bits as i32).into_bound_py_any(py),
        Scalar::I64 => (bits as i64).into_bound_py_any(py),
        _ => bits.into_bound_py_any(py),
    }
}
