//! Which types of `main` a compiled program can deal with.

use super::shape::{Shapes, is_live};
use crate::eval::{Definitions, Thunk, Value};
use crate::term::Quantity;

/// A datatype whose arguments change as it recurs has endless instances. The first few are taken to speak for all.
const MOST_INSTANCES: usize = 256;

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
    let (mut seen, mut pending) = (Vec::new(), std::collections::VecDeque::from([ty.clone()]));
    while let Some(ty) = pending.pop_front() {
        let (datatype, params) = match shapes.head(&ty) {
            Some(Value::Equal(_)) => continue,
            Some(Value::Data(datatype, params, _)) if book.base_def("IO.OP") != Some(datatype) => (datatype, params),
            _ => return false,
        };
        let earlier: Vec<_> = seen.iter().filter(|(other, _)| *other == datatype).map(|(_, ty)| ty).collect();
        if book.number(datatype).is_some()
            || earlier.len() == MOST_INSTANCES
            || earlier.into_iter().any(|other| shapes.same(other, &ty))
        {
            continue;
        }
        seen.push((datatype, ty));
        for &constructor in book.def(datatype).datatype().into_iter().flat_map(|datatype| &datatype.constructors) {
            for (field, ty) in shapes.fields(constructor, &params) {
                if !is_live(field) {
                    return false;
                }
                pending.push_back(ty);
            }
        }
    }
    true
}
