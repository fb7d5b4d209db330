//! Calls of the operations on tensors.
//!
//! Most of Base's defs on slices and tiles are other names for these. A call of one becomes the operation itself, so that
//! what is proved of it, and where it stops, is the caller's.

use std::rc::Rc;
use std::vec::IntoIter;

use super::Convention;
use super::body::Eraser;
use crate::builtin::ArrayOp;
use crate::check::derivation::Argument;
use crate::typed::{Body, Call, Code, DefId, Expr, Signature, Var};

fn is_operation(signature: &Signature) -> bool {
    is_of(signature, &["Tensor", "FrozenTensor"]) && ArrayOp::named(&signature.name).is_some()
}

fn is_of(signature: &Signature, families: &[&str]) -> bool {
    signature.in_base && signature.name.split_once('.').is_some_and(|(family, _)| families.contains(&family))
}

impl Eraser<'_> {
    /// See [`Call::rank`].
    pub(super) fn rank(&mut self, convention: &Convention, args: &[Argument]) -> Option<u32> {
        let is_ranked = is_operation(&convention.signature) && convention.params.len() > 2;
        args.get(1).filter(|_| is_ranked).and_then(|rank| self.shapes.natural(&rank.value))
    }

    pub(super) fn expanded(&mut self, convention: &Convention, call: Call) -> Call {
        let signature = &convention.signature;
        let may_be_spelling = is_of(signature, &["Slice", "FrozenSlice", "Tile"])
            && signature.declared_name() == signature.name
            && ArrayOp::named(&signature.name).is_none();
        let body = may_be_spelling.then(|| self.spelling(call.def)).flatten();
        let Some(Body { code: Code::Expr(Expr::Call(inner)), .. }) = body.as_deref() else { return call };
        let mut params = (0..).map(Var);
        let is_spelling = is_operation(&self.elaborator.convention(self.definitions, inner.def).signature)
            && inner.args.iter().all(|argument| passes_in_order(argument, &mut params))
            && params.next() == Some(Var(call.args.len() as u32));
        if !is_spelling {
            return call;
        }
        let mut given = call.args.into_iter();
        let args = inner.args.iter().map(|argument| substituted(argument, &mut given)).collect();
        let types = inner.types.iter().map(|shape| shape.substituted(&call.types)).collect();
        Call { def: inner.def, types, args, rank: inner.rank, ..call }
    }

    fn spelling(&mut self, def: DefId) -> Option<Rc<Body>> {
        if let Some(body) = self.elaborator.spellings.get(&def) {
            return body.clone();
        }
        self.elaborator.spellings.insert(def, None);
        let body = self.elaborator.body(self.definitions, def).ok();
        self.elaborator.spellings.insert(def, body.clone());
        body
    }
}

/// Whether an argument has only literals, lists, and the next parameters.
fn passes_in_order(argument: &Expr, params: &mut impl Iterator<Item = Var>) -> bool {
    match argument {
        Expr::Var(variable) => params.next() == Some(*variable),
        Expr::Number(..) => true,
        Expr::Construct(_, fields, _) => fields.iter().all(|field| passes_in_order(field, params)),
        _ => false,
    }
}

fn substituted(argument: &Expr, given: &mut IntoIter<Expr>) -> Expr {
    match *argument {
        Expr::Number(number, bits) => Expr::Number(number, bits),
        Expr::Construct(constructor, ref fields, site) => {
            Expr::Construct(constructor, fields.iter().map(|field| substituted(field, given)).collect(), site)
        }
        _ => given.next().expect("there is an argument for each parameter"),
    }
}
