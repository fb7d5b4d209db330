//! What runs when a def is called. The body of one of Base's may be only a model of it.

mod array;
mod bulk;
mod constructor;
mod run;

pub(crate) use array::{ArrayOp, Indexing, Part};
use bend_net::Prim;
pub(crate) use bulk::{BulkCall, BulkKind, RangeParts};
pub(crate) use constructor::Meaning;
pub(crate) use run::RunOp;

use crate::typed::{DefId, Program};

pub(crate) enum Callee {
    Number(Prim),
    Array(ArrayOp),
    Run(RunOp),
    Def(DefId),
}

impl Callee {
    pub fn of(program: &dyn Program, def: DefId) -> Callee {
        let signature = program.signature(def);
        if !signature.in_base {
            return Callee::Def(def);
        }
        let name = signature.name.trim_start_matches('$');
        let machine = Prim::named(name).map(Callee::Number).or_else(|| ArrayOp::named(name).map(Callee::Array));
        let machine = machine.or_else(|| RunOp::named(name).map(Callee::Run));
        machine.unwrap_or_else(|| Callee::Def(program.base_def(&twin_name(name)).unwrap_or(def)))
    }
}

/// The name of the def that runs in place of this one of Base's, if Base has it.
pub(crate) fn twin_name(name: &str) -> String {
    format!("$run.{}", name.trim_start_matches('$'))
}

/// A primitive that lowering itself needs.
pub(crate) fn prim(name: &str) -> Prim {
    Prim::named(name).unwrap_or_else(|| panic!("the machine has no `{name}`"))
}
