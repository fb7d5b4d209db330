//! A call's arguments, and the tests that each of the caller's arrays must pass.

use super::overlap::{overlap, repeats_a_cell};
use super::{Node, Value};
use bend_machine::cell::cell_size;
use bend_machine::geometry::{MOST_RANK, View};
use bend_machine::term::Addr;
use bend_machine::view::{LONGEST_ARRAY, MOST_CELLS};
use bend_net::Scalar;
use bend_net::interface::{Passing, Signature, Tensor, Type};

/// Why an argument cannot be passed. Each has a clause that may follow the parameter's name.
#[derive(Debug)]
pub enum Refusal {
    Type(String),
    Value(String),
}

/// Cells outside the heap.
#[derive(Clone, Copy, Debug)]
pub struct Array(pub(super) View);

impl Array {
    pub fn first(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0.first.0 as usize)
    }

    pub fn cell_bytes(&self) -> usize {
        cell_size(self.0.cell) as usize
    }

    /// The extent of each axis, and its stride in cells.
    pub fn axes(&self) -> impl ExactSizeIterator<Item = (usize, isize)> {
        (0..self.0.rank).map(|axis| (self.0.extent(axis) as usize, self.0.stride(axis) as isize))
    }
}

/// An array as its owner tells of it.
pub struct Description<'a> {
    pub first: *mut u8,
    /// `Flag` for `Bool`, and nothing for the records that are wanted. Or else the name of another type.
    pub cell: Result<Option<Scalar>, String>,
    pub extents: &'a [i64],
    /// None, for C order with no gaps.
    pub strides: Option<&'a [i64]>,
    /// In bytes: 1, or the size of a cell.
    pub stride_unit: i64,
    pub is_writable: bool,
}

pub struct Arguments<'a> {
    signature: &'a Signature,
    /// One for each parameter, of its type. An array belongs to the parameter that is next when it is added.
    pub values: Vec<Value>,
    pub nodes: Vec<Node>,
    /// Each with its parameter.
    pub(super) arrays: Vec<(usize, Array)>,
    /// Those of them that the def writes.
    written: Vec<(usize, Array)>,
    strided: Vec<usize>,
}

impl Refusal {
    pub fn circle() -> Refusal {
        Refusal::Value("has a part that holds itself".into())
    }
}

impl<'a> Arguments<'a> {
    pub fn new(signature: &'a Signature) -> Arguments<'a> {
        let (nodes, arrays, written, strided) = Default::default();
        Arguments { signature, values: Vec::with_capacity(signature.params.len()), nodes, arrays, written, strided }
    }

    pub fn array(&self, number: usize) -> &Array {
        &self.arrays[number].1
    }

    /// Whether a parameter needs code for any last stride.
    pub fn is_strided(&self, param: usize) -> bool {
        self.strided.contains(&param)
    }

    /// # Safety
    /// The cells that are described can be read until the call has returned, and written if it says so.
    pub unsafe fn add_array(&mut self, ty: &Tensor, description: Description) -> Result<Value, Refusal> {
        let (param, array) = (self.values.len(), Array(view(ty, &description)?));
        let is_written = ty.passing == Passing::InPlace;
        if is_written && !description.is_writable {
            return Err(Refusal::Value("is read-only, and the def writes it in place".into()));
        }
        if is_written && repeats_a_cell(array.0) {
            return Err(Refusal::Value("has cells that may share memory, and the def writes it in place".into()));
        }
        let rivals = if is_written { &self.arrays } else { &self.written };
        if let Some(&(other, _)) = rivals.iter().find(|(_, other)| overlap(array.0, other.0)) {
            let [other, written] =
                [other, if is_written { param } else { other }].map(|it| &self.signature.params[it].name);
            return Err(Refusal::Value(format!("overlaps `{other}`, and the def writes `{written}` in place")));
        }
        // A copy has no gaps.
        if ty.passing != Passing::Owned && array.0.stride(ty.rank - 1) != 1 && !self.is_strided(param) {
            self.strided.push(param);
        }
        self.written.extend(is_written.then_some((param, array)));
        self.arrays.push((param, array));
        Ok(Value::Given(self.arrays.len() - 1))
    }
}

/// As NumPy has it.
pub fn dtype_name(cell: Scalar) -> &'static str {
    match cell {
        Scalar::Flag => "bool",
        Scalar::U8 => "uint8",
        Scalar::U16 => "uint16",
        Scalar::I16 => "int16",
        Scalar::U32 | Scalar::Char | Scalar::Enum | Scalar::Case => "uint32",
        Scalar::I32 => "int32",
        Scalar::F32 => "float32",
        Scalar::U64 | Scalar::Nat => "uint64",
        Scalar::I64 => "int64",
        Scalar::F64 => "float64",
    }
}

/// For a message. In Python, a record's class has its dtype.
pub fn wanted_dtype(ty: &Tensor) -> String {
    match (ty.scalar(), &*ty.cell) {
        (None, Type::Data(data)) => format!("{}.dtype", data.variants[0].name),
        (scalar, _) => scalar.map_or("", dtype_name).into(),
    }
}

fn view(ty: &Tensor, description: &Description) -> Result<View, Refusal> {
    let Description { first, cell, extents, strides, stride_unit, .. } = description;
    if *cell != Ok(ty.scalar()) {
        let found = cell.as_ref().map_or_else(String::as_str, |cell| cell.map_or("records", dtype_name));
        return Err(Refusal::Type(format!("must have dtype {}, and has {found}", wanted_dtype(ty))));
    }
    if extents.len() != ty.rank as usize {
        return Err(Refusal::Type(format!("must have rank {}, and has rank {}", ty.rank, extents.len())));
    }
    let cell = ty.stored;
    let mut view = View { first: Addr(first.expose_provenance() as u64), rank: ty.rank, ..View::line(0, cell) };
    for (axis, &extent) in (0..MOST_RANK).zip(*extents) {
        let too_long = |_| Refusal::Value(format!("has an extent of {extent}, and the most is {}", u32::MAX));
        view.extents[axis] = u32::try_from(extent).map_err(too_long)?;
    }
    let (mut view, size) = (view.dense(), i64::from(cell_size(cell)));
    if ty.is_array && !(view.cells().is_power_of_two() && view.cells() <= LONGEST_ARRAY) {
        return Err(Refusal::Value(format!("is an `Array`, so its length must be a power of two, not {}", extents[0])));
    }
    match view.cells() {
        0 => return Ok(view),
        _ if first.is_null() => return Err(Refusal::Value("has cells, and a null pointer to them".into())),
        cells if cells > MOST_CELLS => return Err(Refusal::Value("has more than 2^48 cells".into())),
        _ => {}
    }
    let alignment = ty.cell.flat().map_or(1, |cell| cell.alignment());
    let mut is_aligned = view.first.0.is_multiple_of(alignment.into());
    // The stride of an axis with one index is never used, and some libraries leave any number there.
    for (axis, stride) in strides.unwrap_or_default().iter().enumerate().filter(|&(axis, _)| extents[axis] > 1) {
        let bytes = stride.wrapping_mul(*stride_unit);
        is_aligned &= bytes % size == 0;
        view.strides[axis] = (bytes / size) as u64;
    }
    if is_aligned { Ok(view) } else { Err(Refusal::Value(format!("has cells that are not aligned to {size} bytes"))) }
}
