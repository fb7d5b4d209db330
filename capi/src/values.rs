//! Between C's structs and a call's values.
//!
//! Contract: `place` points at a struct of the type that the header declares for `ty`, whose own pointers are good.

use std::{ptr, slice};

use bend_driver::Scalar;
use bend_driver::call::{Answer, Arguments, Array, Description, Node, Refusal, Value, Walk};
use bend_driver::interface::{Signature, Tensor, Type};

use crate::layout::{Span, fields, has_tag, layout, members, value_offset};

type Owner = Box<dyn Send + Sync>;

fn refuse<T>(clause: &str) -> Result<T, Refusal> {
    Err(Refusal::Value(clause.into()))
}

/// Gives the refusal with the parameter's name.
///
/// # Safety
/// The module's contract for each parameter's place, until the call has returned.
pub unsafe fn read_arguments(
    signature: &Signature,
    places: *const *const u8,
) -> Result<Arguments<'_>, (&str, Refusal)> {
    let (mut arguments, mut walk) = (Arguments::new(signature), Walk::default());
    for (index, param) in signature.params.iter().enumerate() {
        let named = |refusal| (&*param.name, refusal);
        // SAFETY: by the contract.
        let value = unsafe { read(&mut arguments, &mut walk, &param.ty, places.add(index).read()) }.map_err(named)?;
        while let Some((ty, place)) = walk.resume() {
            if walk.is_in_a_circle(PartialEq::eq) {
                return Err(named(Refusal::circle()));
            }
            // SAFETY: by the contract.
            let node = unsafe { read(&mut arguments, &mut walk, &signature.recursive[&ty], place) };
            walk.finish(node.map_err(named)?);
        }
        arguments.values.push(value);
    }
    arguments.nodes = walk.nodes;
    Ok(arguments)
}

unsafe fn read(
    arguments: &mut Arguments,
    walk: &mut Walk<*const u8>,
    ty: &Type,
    place: *const u8,
) -> Result<Value, Refusal> {
    // SAFETY: by the contract, each part is at its offset.
    unsafe {
        let mut all = |parts: &mut dyn Iterator<Item = (&Type, usize)>, start: *const u8| {
            parts.map(|(ty, offset)| read(arguments, walk, ty, start.add(offset))).collect::<Result<Vec<_>, _>>()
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
            Type::Maybe(value) => Value::Items(vec![read(arguments, walk, value, place.add(value_offset(value)))?]),
            Type::Data(data) => match if has_tag(data) { place.cast::<u32>().read() as usize } else { 0 } {
                tag if tag < data.variants.len() => Value::Variant(tag, all(&mut fields(data, tag), place)?),
                tag => refuse(&format!("has the tag {tag}, which is no constructor of `{}`", data.name))?,
            },
            Type::Recursive(ty, name) => match place.cast::<*const u8>().read() {
                node if node.is_null() => refuse(&format!("has a null pointer for a `{name}`"))?,
                node => walk.defer(*ty, node),
            },
            Type::Tensor(tensor) => {
                let axes = slice::from_raw_parts(place.cast::<i64>().add(1), 2 * tensor.rank as usize);
                let (extents, strides) = axes.split_at(tensor.rank as usize);
                let description = Description {
                    first: place.cast::<*mut u8>().read(),
                    cell: Ok(tensor.scalar()),
                    extents,
                    strides: Some(strides).filter(|strides| strides.iter().any(|&stride| stride != 0)),
                    stride_unit: layout(&tensor.cell).size() as i64,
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
/// The module's contract, for the result's type.
pub unsafe fn write_answer(signature: &Signature, arguments: &Arguments, answer: Answer, place: *mut u8) {
    let nodes: Vec<_> =
        answer.nodes.iter().map(|node| allocate(layout(&signature.recursive[&node.ty]).size())).collect();
    // SAFETY: by the contract, and each node has a struct of zeros.
    unsafe {
        place.write_bytes(0, layout(&signature.result).size());
        write(arguments, &nodes, &signature.result, answer.value, place);
        for (Node { ty, value }, &place) in answer.nodes.into_iter().zip(&nodes) {
            write(arguments, &nodes, &signature.recursive[&ty], value, place);
        }
    }
}

/// To a struct of zeros.
unsafe fn write(arguments: &Arguments, nodes: &[*mut u8], ty: &Type, value: Value, place: *mut u8) {
    // SAFETY: by the contract, each part is at its offset.
    unsafe {
        let all = |parts: &mut dyn Iterator<Item = (&Type, usize)>, values: Vec<Value>, start: *mut u8| {
            parts.zip(values).for_each(|((ty, offset), value)| write(arguments, nodes, ty, value, start.add(offset)));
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
            (_, Value::Node(node)) => place.cast::<*mut u8>().write(nodes[node]),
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

/// It leaves zeros, which may be freed again.
///
/// # Safety
/// The module's contract, for a result of zeros or one that [`write_answer`] filled.
pub unsafe fn free_answer(signature: &Signature, place: *mut u8) {
    let mut nodes = Vec::new();
    // SAFETY: by the contract, and each node is reached once.
    unsafe {
        free(&mut nodes, &signature.result, place);
        place.write_bytes(0, layout(&signature.result).size());
        while let Some((ty, node)) = nodes.pop() {
            free(&mut nodes, &signature.recursive[&ty], node);
            libc::free(node.cast());
        }
    }
}

/// It leaves the values of recursive types in `nodes`.
unsafe fn free(nodes: &mut Vec<(u32, *mut u8)>, ty: &Type, place: *mut u8) {
    // SAFETY: by the contract, each part is at its offset, and each pointer is null or is the only one to its memory.
    unsafe {
        let mut free_part = |(ty, offset)| free(nodes, ty, place.add(offset));
        match ty {
            Type::Unit | Type::Bool | Type::Number(_) => {}
            Type::String => libc::free(place.cast::<Span>().read().first.cast()),
            Type::Tuple(parts) => members(0, parts).for_each(free_part),
            Type::List(element) => {
                let (Span { first, length }, size) = (place.cast::<Span>().read(), layout(element).size());
                (0..length).for_each(|index| free(nodes, element, first.add(index * size)));
                libc::free(first.cast());
            }
            Type::Maybe(value) => free_part((value, value_offset(value))),
            Type::Data(data) => {
                fields(data, if has_tag(data) { place.cast::<u32>().read() as usize } else { 0 }).for_each(free_part);
            }
            &Type::Recursive(ty, _) => {
                nodes.extend(Some((ty, place.cast::<*mut u8>().read())).filter(|(_, node)| !node.is_null()));
            }
            Type::Tensor(ty) => drop(owner_in(ty, place).read()),
        }
    }
}
