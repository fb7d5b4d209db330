//! Between C's structs and a call's values.
//!
//! Contract: `place` points at a struct of the type that the header declares for `ty`, whose own pointers are good.

use std::{ptr, slice};

use bend_driver::Scalar;
use bend_driver::call::{Arguments, Array, Description, Refusal, Value};
use bend_driver::interface::{Tensor, Type};

use crate::layout::{Span, fields, has_tag, layout, members, value_offset};

type Owner = Box<dyn Send + Sync>;

fn refuse<T>(clause: &str) -> Result<T, Refusal> {
    Err(Refusal::Value(clause.into()))
}

/// # Safety
/// The module's contract, until the call has returned.
pub unsafe fn read(arguments: &mut Arguments, ty: &Type, place: *const u8) -> Result<Value, Refusal> {
    // SAFETY: by the contract, each part is at its offset.
    unsafe {
        let mut all = |parts: &mut dyn Iterator<Item = (&Type, usize)>, start: *const u8| {
            parts.map(|(ty, offset)| read(arguments, ty, start.add(offset))).collect::<Result<Vec<_>, _>>()
        };
        let span = || match place.cast::<Span>().read() {
            Span { length: 0, .. } => Ok((ptr::dangling(), 0)),
            Span { first, length } if !first.is_null() => Ok((first.cast_const(), length)),
            _ => refuse("has a length, and a null pointer"),
        };
        Ok(match ty {
            Type::Unit => Value::Items(Vec::new()),
            Type::Bool | Type::Number(_) => {
                let mut bytes = [0; 8];
                place.copy_to(bytes.as_mut_ptr(), layout(ty).size());
                match u64::from_le_bytes(bytes) {
                    bits if *ty == Type::Number(Scalar::Nat) && bits >> 48 != 0 => refuse("does not fit in Nat")?,
                    bits => Value::Bits(bits),
                }
            }
            Type::String => {
                let (first, length) = span()?;
                Value::String(str::from_utf8(slice::from_raw_parts(first, length)).or(refuse("is not UTF-8"))?.into())
            }
            Type::Tuple(parts) => Value::Items(all(&mut members(0, parts), place)?),
            Type::List(element) => {
                let ((first, length), size) = (span()?, layout(element).size());
                Value::Items(all(&mut (0..length).map(|index| (&**element, index * size)), first)?)
            }
            Type::Maybe(_) if place.read() == 0 => Value::Items(Vec::new()),
            Type::Maybe(value) => Value::Items(vec![read(arguments, value, place.add(value_offset(value)))?]),
            Type::Data(data) => match if has_tag(data) { place.cast::<u32>().read() as usize } else { 0 } {
                tag if tag < data.variants.len() => Value::Variant(tag, all(&mut fields(data, tag), place)?),
                tag => refuse(&format!("has the tag {tag}, which is no constructor of `{}`", data.name))?,
            },
            Type::Tensor(tensor) => {
                let axes = slice::from_raw_parts(place.cast::<i64>().add(1), 2 * tensor.rank as usize);
                let (extents, strides) = axes.split_at(tensor.rank as usize);
                let description = Description {
                    first: place.cast::<*mut u8>().read(),
                    cell: Ok(tensor.cell),
                    extents,
                    strides: Some(strides).filter(|strides| strides.iter().any(|&stride| stride != 0)),
                    stride_unit: layout(&Type::Number(tensor.cell)).size() as i64,
                    is_writable: true,
                };
                arguments.add_array(tensor, description)?
            }
        })
    }
}

/// Zeros, which `free` frees.
pub fn allocate(bytes: usize) -> *mut u8 {
    // SAFETY: it only allocates.
    let memory = unsafe { libc::calloc(bytes.max(1), 1) };
    if memory.is_null() { std::process::abort() } else { memory.cast() }
}

/// # Safety
/// The module's contract, for a struct of zeros.
pub unsafe fn write(arguments: &Arguments, ty: &Type, value: Value, place: *mut u8) {
    // SAFETY: by the contract, each part is at its offset.
    unsafe {
        let all = |parts: &mut dyn Iterator<Item = (&Type, usize)>, values: Vec<Value>, start: *mut u8| {
            parts.zip(values).for_each(|((ty, offset), value)| write(arguments, ty, value, start.add(offset)));
        };
        match (ty, value) {
            (Type::Unit, _) => {}
            (_, Value::Bits(bits)) => place.copy_from(bits.to_le_bytes().as_ptr(), layout(ty).size()),
            (_, Value::String(text)) => {
                let first = allocate(text.len() + 1);
                first.copy_from(text.as_ptr(), text.len());
                place.cast::<Span>().write(Span { first, length: text.len() });
            }
            (Type::Tuple(parts), Value::Items(values)) => all(&mut members(0, parts), values, place),
            (Type::List(element), Value::Items(values)) => {
                let (length, size) = (values.len(), layout(element).size());
                let first = allocate(length * size);
                all(&mut (0..length).map(|index| (&**element, index * size)), values, first);
                place.cast::<Span>().write(Span { first, length });
            }
            (Type::Maybe(ty), Value::Items(value)) => {
                place.write(value.len() as u8);
                all(&mut std::iter::once((&**ty, value_offset(ty))), value, place);
            }
            (Type::Data(data), Value::Variant(tag, values)) => {
                if has_tag(data) {
                    place.cast::<u32>().write(tag as u32);
                }
                all(&mut fields(data, tag), values, place);
            }
            (Type::Tensor(ty), Value::Given(number)) => write_tensor(ty, arguments.array(number), None, place),
            (Type::Tensor(ty), Value::Made(array, owner)) => write_tensor(ty, &array, Some(owner.into()), place),
            _ => unreachable!("a result has its def's type"),
        }
    }
}

unsafe fn write_tensor(ty: &Tensor, array: &Array, owner: Option<Box<Owner>>, place: *mut u8) {
    // SAFETY: these are the struct's members.
    unsafe {
        place.cast::<*mut u8>().write(array.first());
        for (word, (extent, stride)) in (1..).zip(array.axes()) {
            place.cast::<usize>().add(word).write(extent);
            place.cast::<isize>().add(word + ty.rank as usize).write(stride);
        }
        owner_in(ty, place).write(owner);
    }
}

fn owner_in(ty: &Tensor, place: *mut u8) -> *mut Option<Box<Owner>> {
    place.cast::<usize>().wrapping_add(1 + 2 * ty.rank as usize).cast()
}

/// # Safety
/// The module's contract, for a struct of zeros or one that [`write`] filled.
pub unsafe fn free(ty: &Type, place: *mut u8) {
    // SAFETY: by the contract, each part is at its offset, and each pointer is null or is the only one to its memory.
    unsafe {
        let free_part = |(ty, offset)| free(ty, place.add(offset));
        match ty {
            Type::Unit | Type::Bool | Type::Number(_) => {}
            Type::String => libc::free(place.cast::<Span>().read().first.cast()),
            Type::Tuple(parts) => members(0, parts).for_each(free_part),
            Type::List(element) => {
                let (Span { first, length }, size) = (place.cast::<Span>().read(), layout(element).size());
                (0..length).for_each(|index| free(element, first.add(index * size)));
                libc::free(first.cast());
            }
            Type::Maybe(value) => free_part((value, value_offset(value))),
            Type::Data(data) => {
                fields(data, if has_tag(data) { place.cast::<u32>().read() as usize } else { 0 }).for_each(free_part);
            }
            Type::Tensor(ty) => drop(owner_in(ty, place).read()),
        }
    }
}
