//! The cells of a Python array, held for one call: by the buffer protocol, or else by DLPack.

use std::ffi::{CStr, c_void};
use std::{mem, slice};

use bend_driver::Scalar;
use bend_driver::call::{Description, Refusal};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCapsule};
use pyo3::{ffi, intern};

pub struct Borrowed<'py> {
    pub object: Bound<'py, PyAny>,
    hold: Hold<'py>,
}

enum Hold<'py> {
    /// An exporter may point into it, so it must not move.
    Buffer(Box<ffi::Py_buffer>),
    /// Nobody takes the tensor out of it, so it frees that itself.
    Capsule(Bound<'py, PyCapsule>),
}

/// `DLTensor` of `dlpack.h`, with its device and its data type written out.
#[repr(C)]
struct DlTensor {
    data: *mut u8,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    dtype: DlDataType,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct DlDataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

/// `DLManagedTensorVersioned`. The older `DLManagedTensor` starts with the tensor.
#[repr(C)]
struct DlVersioned {
    version: [u32; 2],
    manager: [*mut c_void; 2],
    flags: u64,
    tensor: DlTensor,
}

const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;
/// The CPU's memory, and that which CUDA has pinned.
const HOST_DEVICES: [i32; 2] = [1, 3];
/// By DLPack's codes.
const KINDS: [&str; 7] = ["int", "uint", "float", "handle", "bfloat", "complex", "bool"];

fn cell(kind: &str, bits: usize) -> Result<Option<Scalar>, String> {
    Ok(Some(match (kind, bits) {
        ("bool", 8) => Scalar::Flag,
        ("uint", 8) => Scalar::U8,
        ("uint", 16) => Scalar::U16,
        ("int", 16) => Scalar::I16,
        ("uint", 32) => Scalar::U32,
        ("int", 32) => Scalar::I32,
        ("uint", 64) => Scalar::U64,
        ("int", 64) => Scalar::I64,
        ("float", 32) => Scalar::F32,
        ("float", 64) => Scalar::F64,
        _ => return Err(format!("{kind}{bits}")),
    }))
}

/// # Safety
/// Unless it is null, the pointer is to so many numbers, which last.
unsafe fn numbers<'a>(first: *const i64, count: i32) -> Option<&'a [i64]> {
    // SAFETY: by the caller's promise.
    (!first.is_null()).then(|| unsafe { slice::from_raw_parts(first, count as usize) })
}

impl<'py> Borrowed<'py> {
    /// Nothing, if the object has neither protocol.
    pub fn from(object: &Bound<'py, PyAny>) -> PyResult<Option<Borrowed<'py>>> {
        let py = object.py();
        // SAFETY: the thread is attached, and zeros are a valid `Py_buffer`. Dropping the result releases it.
        let hold = unsafe {
            if ffi::PyObject_CheckBuffer(object.as_ptr()) != 0 {
                let mut buffer = Box::new(mem::zeroed());
                if ffi::PyObject_GetBuffer(object.as_ptr(), &mut *buffer, ffi::PyBUF_RECORDS_RO) != 0 {
                    return Err(PyErr::fetch(py));
                }
                Hold::Buffer(buffer)
            } else if let Some(export) = object.getattr_opt(intern!(py, "__dlpack__"))? {
                // PyTorch may keep a sign apart from the cells, as in `z.conj().imag`, and its export drops that.
                if object.getattr_opt(intern!(py, "is_neg"))?.map_or(Ok(false), |ask| ask.call0()?.is_truthy())? {
                    return Err(PyTypeError::new_err("its cells are yet to be negated, so use `resolve_neg()`"));
                }
                let capsule = export.call((), Some(&[(intern!(py, "max_version"), (1, 0))].into_py_dict(py)?));
                let older =
                    |error: PyErr| if error.is_instance_of::<PyTypeError>(py) { export.call0() } else { Err(error) };
                Hold::Capsule(capsule.or_else(older)?.cast_into()?)
            } else {
                return Ok(None);
            }
        };
        Ok(Some(Borrowed { object: object.clone(), hold }))
    }

    pub fn is_by_dlpack(&self) -> bool {
        matches!(self.hold, Hold::Capsule(_))
    }

    /// `has_wanted_records` if the caller has seen so from its dtype.
    pub fn description(&self, has_wanted_records: bool) -> Result<Description<'_>, Refusal> {
        match &self.hold {
            Hold::Buffer(buffer) => Ok(self.of_buffer(buffer, has_wanted_records)),
            Hold::Capsule(capsule) => of_capsule(capsule),
        }
    }

    fn of_buffer<'a>(&self, buffer: &'a ffi::Py_buffer, has_wanted_records: bool) -> Description<'a> {
        // SAFETY: the exporter keeps these until the buffer is released. Bend runs only where `isize` has 64 bits.
        let (format, extents, strides) = unsafe {
            let format = if buffer.format.is_null() { c"B" } else { CStr::from_ptr(buffer.format) };
            (format, numbers(buffer.shape.cast(), buffer.ndim), numbers(buffer.strides.cast(), buffer.ndim))
        };
        let kind = match format.to_bytes() {
            [code] | [b'@' | b'=' | b'<', code] => match code {
                b'b' | b'h' | b'i' | b'l' | b'q' | b'n' => Some("int"),
                b'B' | b'H' | b'I' | b'L' | b'Q' | b'N' => Some("uint"),
                b'e' | b'f' | b'd' => Some("float"),
                b'?' => Some("bool"),
                _ => None,
            },
            _ => None,
        };
        let other =
            || self.object.getattr("dtype").map_or_else(|_| format!("the format {format:?}"), |it| it.to_string());
        Description {
            first: buffer.buf.cast(),
            cell: match kind {
                Some(kind) => cell(kind, 8 * buffer.itemsize as usize),
                None if has_wanted_records => Ok(None),
                None => Err(other()),
            },
            extents: extents.unwrap_or_default(),
            strides,
            stride_unit: 1,
            is_writable: buffer.readonly == 0,
        }
    }
}

fn of_capsule<'a>(capsule: &'a Bound<PyCapsule>) -> Result<Description<'a>, Refusal> {
    let unknown = || Refusal::Type("gives a capsule that is not of DLPack 1 or earlier".into());
    // SAFETY: by DLPack, a capsule of each name points at that struct, which lasts as long as the capsule does.
    let (tensor, flags) = unsafe {
        if capsule.is_valid_checked(Some(c"dltensor_versioned")) {
            let managed = capsule.pointer_checked(Some(c"dltensor_versioned")).map_err(|_| unknown())?;
            let managed =
                Some(managed.cast::<DlVersioned>().as_ref()).filter(|it| it.version[0] == 1).ok_or_else(unknown)?;
            (&managed.tensor, managed.flags)
        } else {
            (capsule.pointer_checked(Some(c"dltensor")).map_err(|_| unknown())?.cast::<DlTensor>().as_ref(), 0)
        }
    };
    if !HOST_DEVICES.contains(&tensor.device_type) {
        return Err(Refusal::Value("is on a device, and must be in the host's memory".into()));
    }
    // SAFETY: as above.
    let (extents, strides) = unsafe { (numbers(tensor.shape, tensor.ndim), numbers(tensor.strides, tensor.ndim)) };
    let DlDataType { code, bits, lanes } = tensor.dtype;
    let kind = KINDS.get(usize::from(code)).filter(|_| lanes == 1).ok_or_else(|| "one that Bend lacks".to_owned());
    Ok(Description {
        first: tensor.data.wrapping_add(tensor.byte_offset as usize),
        cell: kind.and_then(|kind| cell(kind, bits.into())),
        extents: extents.unwrap_or_default(),
        strides,
        stride_unit: i64::from(bits / 8),
        is_writable: flags & (READ_ONLY | IS_COPIED) == 0,
    })
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        if let Hold::Buffer(buffer) = &mut self.hold {
            // SAFETY: it was filled by `PyObject_GetBuffer`, and the lifetime shows that the thread is attached.
            unsafe { ffi::PyBuffer_Release(&mut **buffer) }
        }
    }
}
