//! Makes the model of each `par` agent: what it means, as calls of its parts and forks over halves.
//!
//! The reducer runs these, so it checks what the passes made of a loop, and not the code that they began with.

mod deposit;
mod scan;
mod tree;

use rustc_hash::FxHashMap;

use crate::build::Build;
use crate::{Access, Book, Def, DefId, Op, Par, ParKind, Port, Type};

/// Of a linear Book, which stays so.
pub fn add_models(book: &mut Book) {
    let mut models = FxHashMap::default();
    let written = book.defs.len();
    for id in book.ids() {
        let mut pars = Vec::new();
        book.def(id).net.visit(&mut |agent, _| pars.extend(agent.par().cloned()));
        for par in pars {
            models.entry(par).or_insert_with_key(|par| model(book, par));
        }
        book.defs[id.index()].net.visit_mut(&mut |agent| {
            if let Op::Par(par) = &mut agent.op {
                par.model = Some(models[&**par]);
            }
        });
    }
    book.ids().skip(written).for_each(|id| super::share::make_linear(book, id));
}

fn model(book: &mut Book, par: &Par) -> DefId {
    let (params, results) = (par.input_types(book), par.output_types(book));
    let (mut build, inputs) = Build::new(name(book, par, "model"), &params);
    // Only a net that was written by hand can have a count of zero.
    let fail = |build: &mut Build| build.agent(Op::Fail, Vec::new(), &results);
    let outputs = build.if_equal((inputs[0], 0), &results, fail, |build| match par.kind {
        ParKind::Map | ParKind::Reduce => tree::whole(book, par, build, &inputs),
        ParKind::Segments => tree::segments(book, par, build, &inputs),
        ParKind::Scan => scan::scan(book, par, build, &inputs),
        ParKind::Histogram | ParKind::Scatter => deposit::deposit(book, par, build, &inputs),
    });
    book.add(borrowing(build.finish(outputs, &results)))
}

fn name(book: &Book, par: &Par, role: &str) -> String {
    format!("{}${role}", book.def(par.body).name.trim_end_matches("$body"))
}

/// Borrows each term and frozen view among the parameters.
fn borrowing(mut def: Def) -> Def {
    let is_data = |ty| matches!(ty, Type::Any | Type::Frozen);
    def.borrowed = def.param_wires().filter(|wire| is_data(def.wires[wire.index()])).collect();
    def
}

/// Calls a body that writes no view. `shared` has a frozen view for each that it reads, and then the environment.
fn value_at(book: &Book, par: &Par, build: &mut Build, index: Port, shared: &[Port]) -> Vec<Port> {
    let (views, env) = shared.split_at(par.views.len());
    let mut arguments = vec![index];
    for (&access, &view) in par.views.iter().zip(views) {
        if let Access::Read(cell) | Access::Update(cell) = access {
            arguments.extend(build.read_cell(book, cell, view, index));
        }
    }
    build.call(book, par.body, [&arguments, env].concat())
}

fn combine(book: &Book, par: &Par, build: &mut Build, left: &[Port], right: &[Port]) -> Vec<Port> {
    par.combine.map_or_else(|| right.to_vec(), |combine| build.call(book, combine, [left, right].concat()))
}

fn pack(book: &Book, par: &Par, build: &mut Build, value: &[Port]) -> Vec<Port> {
    build.call(book, par.pack.expect("the kind has this part"), value.to_vec())
}

/// Where a range of two or more is cut.
struct Cut {
    /// The largest power of two below its length.
    half: Port,
    middle: Port,
    rest: Port,
}

impl Cut {
    fn new(build: &mut Build, first: Port, count: Port) -> Cut {
        let last = build.op("U32.sub", &[count, Port::u32(1)]);
        let depth = build.op("U32.log2", &[last]);
        let half = build.op("U32.shln", &[Port::u32(1), depth]);
        Cut { half, middle: build.op("U32.add", &[first, half]), rest: build.op("U32.sub", &[count, half]) }
    }
}
