//! Fused rules: a definition's whole net, reduced in the order of its list, as one C function.
//!
//! Reduction is confluent, so that order gives what any other would. The same text is CUDA.

#![forbid(unsafe_code)]

mod bulk;
mod cold;
mod convention;
mod device;
mod entries;
mod evaluator;
mod flow;
mod fork;
mod number;
mod passing;
mod rule;
mod sharing;
mod strip;
mod text;

use convention::Conventions;
use device::Plan;
pub use evaluator::EvaluatorSource;
use text::{Lines, results_declaration};

use bend_net::{Book, Op, Origin};

/// What the rules need beside the machine's header and the target's own.
const SUPPORT: &str = concat!(include_str!("../c/rules.h"), "\n", include_str!("../c/strips.h"));

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Cpu,
    /// See [`Plan`].
    Device,
}

/// The C that `run-c` compiles: the machine, and the fused rules.
pub fn c_source(book: &Book) -> String {
    let (base, platform) = (include_str!("../c/native_base.h"), include_str!("../c/native.h"));
    [bend_machine::HEADER, base, SUPPORT, platform, &rules(book)].join("\n")
}

/// The CPU's rules, and the `Machine_fire_fused` through which the reducer fires them.
fn rules(book: &Book) -> String {
    let conventions = Conventions::for_cpu(book);
    let mut out = Lines::of(book);
    define_rules(&mut out, &conventions);
    entries::define_all(&mut out, &conventions);
    out.finish()
}

fn define_rules(out: &mut Lines, conventions: &Conventions) {
    let book = conventions.book;
    let mut forks = Vec::new();
    for id in conventions.fused() {
        book.def(id).net.visit(&mut |agent, _| forks.extend(matches!(agent.op, Op::Fork(_)).then(|| agent.callees())));
    }
    forks.sort();
    forks.dedup();
    let mut results: Vec<_> = conventions.fused().map(|id| book.def(id).results.clone()).collect();
    results.extend(conventions.fused().map(|id| conventions.recursion(id).returned(&book.def(id).results)));
    results.extend(conventions.fused().map(|id| passing::returned_types(conventions, id)));
    results.extend(forks.iter().map(|defs| fork::results(book, defs)));
    let records: std::collections::BTreeSet<_> =
        results.iter().filter_map(|types| results_declaration(types)).collect();

    out.line("// The program's fused rules.");
    records.into_iter().for_each(|record| out.line(record));
    conventions.fused().for_each(|id| rule::declare_versions(out, conventions, id));
    bulk::define_all(out, conventions);
    fork::define_all(out, conventions, &forks);
    for id in conventions.fused() {
        out.attribute(book.own_origin(id));
        rule::define(out, conventions, id);
    }
    out.attribute(Origin::default());
}
