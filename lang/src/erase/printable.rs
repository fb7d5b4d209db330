//! Which types of `main` a compiled program can deal with.

use super::shape::{Shapes, is_live};
use crate::eval::{Definitions, Thunk, Value};
use crate::term::{Form, Quantity};

/// A datatype whose arguments change as it recurs has endless instances. The first few are taken to speak for all.
const MOST_UNFOLDINGS: usize = 4;
/// A type-valued def can make endless ones too.
const MOST_TYPES: usize = 1000;

/// Whether `ty` is what Base's `IO(A)` unfolds to: `@-R: Type -> (A -> IO.OP<R>) -> IO.OP<R>`.
pub(crate) fn is_action(definitions: &Definitions, ty: &Thunk) -> bool {
    let mut shapes = Shapes::new(definitions);
    let mut apply = |ty: &Thunk, quantity| match shapes.head(ty)? {
        Value::Pi(pi) if pi.binder.quantity == quantity => Some((pi.domain.clone(), pi.result.apply(shapes.unknown()))),
        _ => None,
    };
    let results = apply(ty, Quantity::Erased)
        .and_then(|(_, rest)| apply(&rest, Quantity::Once))
        .and_then(|(continuation, result)| Some([apply(&continuation, Quantity::Once)?.1, result]));
    let operation = definitions.book.base_def("IO.OP");
    results.is_some_and(|[continued, result]| {
        matches!(shapes.head(&result), Some(Value::Data(datatype, ..)) if Some(datatype) == operation)
            && shapes.same(&continued, &result)
    })
}

/// Whether no value of `ty` can hold a function, a type, a handle, an erased field or a field of a dependent type.
pub(crate) fn is_printable(definitions: &Definitions, ty: &Thunk) -> bool {
    let (book, mut shapes) = (&definitions.book, Shapes::new(definitions));
    // Each type comes with the datatypes whose own declarations led to it, as opposed to their arguments.
    let (mut seen, mut pending) = (Vec::new(), vec![(ty.clone(), Vec::new())]);
    while let Some((ty, path)) = pending.pop() {
        let (datatype, params) = match shapes.head(&ty) {
            Some(Value::Equal(_)) => continue,
            Some(Value::Data(datatype, params, _)) if book.base_def("IO.OP") != Some(datatype) => (datatype, params),
            _ => return false,
        };
        if book.number(datatype).is_some()
            || path.iter().filter(|&&outer| outer == datatype).count() == MOST_UNFOLDINGS
            || seen.iter().any(|(other, other_ty)| *other == datatype && shapes.same(other_ty, &ty))
        {
            continue;
        }
        seen.push((datatype, ty));
        // These run as views, whatever their models hold.
        if ["Tensor", "FrozenTensor"].into_iter().any(|view| book.base_def(view) == Some(datatype)) {
            pending.push((params[0].clone(), path));
            continue;
        }
        for &constructor in book.def(datatype).datatype().into_iter().flat_map(|datatype| &datatype.constructors) {
            for (field, ty) in shapes.fields(constructor, &params) {
                if !is_live(field) || seen.len() > MOST_TYPES {
                    return false;
                }
                let is_argument = matches!(field.ty.spine().0.form(), Form::Var(_));
                pending.push((ty, path.iter().copied().chain((!is_argument).then_some(datatype)).collect()));
            }
        }
    }
    true
}
