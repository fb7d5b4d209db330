//! The primitives whose results are known at compile time.

use bend_machine::number::NAT_MAX;

use crate::{Known, Port, Prim, Scalar};

pub fn operate(prim: Prim, inputs: &[Port]) -> Option<Port> {
    of_literals(prim, inputs).or_else(|| identity(prim, inputs))
}

fn of_literals(prim: Prim, inputs: &[Port]) -> Option<Port> {
    let result = prim.evaluate(inputs.iter().map(|port| port.bits()))?;
    // An overflow must fail when the program reaches it, if it ever does.
    (!prim.entry().checked || result <= NAT_MAX).then_some(Port::Number(prim.output(), result))
}

fn identity(prim: Prim, inputs: &[Port]) -> Option<Port> {
    let &[left, right] = inputs else { return None };
    let (yes, no) = (Port::constructor(Known::True.into()), Port::constructor(Known::False.into()));
    let other = |bits: u64| {
        [(left, right), (right, left)].into_iter().find(|pair| pair.0.bits() == Some(bits)).map(|pair| pair.1)
    };
    match (prim.inputs()[0], prim.verb()) {
        (Scalar::F32 | Scalar::F64, _) => None,
        (Scalar::Enum, "and") => other(Known::True as u64).or_else(|| other(Known::False as u64).and(Some(no))),
        (Scalar::Enum, "or") => other(Known::False as u64).or_else(|| other(Known::True as u64).and(Some(yes))),
        (_, "add") => other(0),
        (_, "mul") => other(1).or_else(|| other(0).and(Some(Port::Number(prim.output(), 0)))),
        (_, "sub") => (right.bits() == Some(0)).then_some(left),
        (_, "div") => (right.bits() == Some(1)).then_some(left),
        (_, "is_eq") => (left == right).then_some(yes),
        _ => None,
    }
}
