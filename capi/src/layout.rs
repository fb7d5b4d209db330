//! Where the parts of a value lie, in the structs that `driver/src/library/header.rs` declares.

use std::alloc::Layout;

use bend_driver::Scalar;
use bend_driver::interface::{Data, Type};

/// A `bend_string`, or a list.
#[repr(C)]
pub struct Span {
    pub first: *mut u8,
    pub length: usize,
}

pub fn layout(ty: &Type) -> Layout {
    match ty {
        Type::Unit | Type::Bool | Type::Number(Scalar::U8 | Scalar::Flag) => Layout::new::<u8>(),
        Type::Number(Scalar::U16 | Scalar::I16) => Layout::new::<u16>(),
        Type::Number(Scalar::U32 | Scalar::I32 | Scalar::F32 | Scalar::Char | Scalar::Enum | Scalar::Case) => {
            Layout::new::<u32>()
        }
        Type::Number(Scalar::U64 | Scalar::I64 | Scalar::F64 | Scalar::Nat) => Layout::new::<u64>(),
        Type::String | Type::List(_) => Layout::new::<Span>(),
        Type::Recursive(..) => Layout::new::<*const u8>(),
        Type::Tensor(tensor) => Layout::array::<usize>(2 + 2 * tensor.rank as usize).expect("a rank is small"),
        Type::Tuple(parts) => whole(parts.iter().map(layout)),
        Type::Maybe(value) => whole([Layout::new::<bool>(), layout(value)]),
        Type::Data(data) => whole(has_tag(data).then_some(Layout::new::<u32>()).into_iter().chain([union(data)])),
    }
}

fn whole(members: impl IntoIterator<Item = Layout>) -> Layout {
    let extend = |before: Layout, member| before.extend(member).expect("a type is small").0;
    members.into_iter().fold(Layout::new::<()>(), extend).pad_to_align()
}

fn union(data: &Data) -> Layout {
    let cases = data.variants.iter().map(|variant| whole(variant.fields.iter().map(|(_, ty)| layout(ty))));
    let (size, align) = cases.fold((0, 1), |(size, align), case| (case.size().max(size), case.align().max(align)));
    Layout::from_size_align(size, align).expect("a type is small").pad_to_align()
}

pub fn has_tag(data: &Data) -> bool {
    !matches!(&data.variants[..], [only] if !only.fields.is_empty())
}

/// Each with its offset in a struct that has them after `start` bytes.
pub fn members<'a>(start: usize, types: impl IntoIterator<Item = &'a Type>) -> impl Iterator<Item = (&'a Type, usize)> {
    types.into_iter().scan(start, |end, ty| {
        let (size, offset) = (layout(ty).size(), end.next_multiple_of(layout(ty).align()));
        *end = offset + size;
        Some((ty, offset))
    })
}

pub fn fields(data: &Data, variant: usize) -> impl Iterator<Item = (&Type, usize)> {
    let start = if has_tag(data) { union(data).align().max(size_of::<u32>()) } else { 0 };
    members(start, data.variants[variant].fields.iter().map(|(_, ty)| ty))
}

/// Of the value in a `Maybe`, after its flag.
pub fn value_offset(value: &Type) -> usize {
    layout(value).align()
}
