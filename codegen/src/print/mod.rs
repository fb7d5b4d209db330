//! The IR as C, which is also CUDA. Nothing is decided here.

mod dispatch;
mod function;
mod lines;
mod spell;
mod tasks;

use std::collections::BTreeSet;

pub use dispatch::{reducer_dispatch, rule_tables};
pub use lines::Lines;
pub use spell::{c_type, conversion, literal, results_type, unpack_results};

use crate::ir::{Module, Op};

/// Every function of a module that has no `par` left, after the types and the prototypes that they need.
pub fn functions(out: &mut Lines, module: &Module) {
    let (mut records, mut forks) = (BTreeSet::new(), BTreeSet::new());
    for function in &module.functions {
        records.extend(spell::results_declaration(&function.results));
        function.body.visit(&mut |inst| {
            if let Op::Fork(callees, site) = &inst.op {
                records.extend(spell::results_declaration(&tasks::results(module, callees)));
                forks.insert((&callees[..], *site));
            }
            for region in inst.regions.iter().filter(|_| matches!(inst.op, Op::Schedule(..))) {
                let types: Vec<_> = region.args.iter().map(|arg| arg.ty(&function.types)).collect();
                records.extend(spell::results_declaration(&types));
            }
        });
    }
    // `toolchain/src/units/` knows this line.
    out.line("// The program's fused rules.");
    records.into_iter().for_each(|record| out.line(record));
    module.functions.iter().for_each(|function| out.line(format!("{};", function::signature(function))));
    tasks::define_all(out, module, &forks);
    module.functions.iter().for_each(|function| function::define(out, module, function));
    out.attribute(Default::default());
}
