//! The cells that a loop's body touches, and whether its iterations meet in them.

use super::{Linear, Linears};
use crate::ir::{Field, Inst, Op, Operand, Ownership, Region, Type};

/// A load or a store.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub view: Operand,
    pub index: Linear,
    pub field: Field,
    pub writes: bool,
}

impl Access {
    pub fn of(inst: &Inst, linears: &mut Linears) -> Option<Access> {
        let (Op::Load(field) | Op::Store(field)) = inst.op else { return None };
        Some(Access { view: inst.args[0], index: linears.of(inst.args[1]), field, writes: inst.results.is_empty() })
    }

    pub fn all(body: &Region, linears: &mut Linears) -> Vec<Access> {
        let mut accesses = Vec::new();
        body.visit(&mut |inst| accesses.extend(Access::of(inst, linears)));
        accesses
    }

    /// Whether the two may be in one block. Two views never share a cell that either may write, but through `@unsafe`.
    pub fn may_alias(&self, other: &Access, types: &[Type]) -> bool {
        self.view == other.view || [self, other].iter().all(|it| it.view.ty(types) == Type::View(Ownership::Shared))
    }
}

/// Whether no iteration of a `for` that only loads and stores touches a cell which another writes. It is enough that each
/// view which is written is touched within one stride of an index that moves on at every iteration.
pub fn are_independent(body: &Region, accesses: &[Access], types: &[Type]) -> bool {
    let (counter, inside) = (body.params[0], body.own_values());
    accesses.iter().all(|access| access.view.value().is_some_and(|view| !inside.contains(&view)))
        && accesses.iter().filter(|access| access.writes).all(|write| {
            let stride = write.index.coefficient(counter);
            let is_affine =
                stride != 0 && write.index.terms.keys().all(|term| *term == counter || !inside.contains(term));
            let is_apart = |other: &Access| {
                let distance = other.index.constant.wrapping_sub(write.index.constant);
                other.view == write.view
                    && other.index.terms == write.index.terms
                    && (distance == 0 || distance % stride != 0)
            };
            is_affine && accesses.iter().filter(|other| write.may_alias(other, types)).all(is_apart)
        })
}

/// The same, for indices of 32 bits, in which only a step of one is sure never to come round.
pub fn are_independent_and_dense(body: &Region, accesses: &[Access], types: &[Type]) -> bool {
    accesses.iter().all(|access| !access.writes || access.index.coefficient(body.params[0]) == 1)
        && are_independent(body, accesses, types)
}
