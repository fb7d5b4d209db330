//! The ways into a fused rule from untyped terms: the reducer's slots, and a closure.

use bend_net::{Calls, DefId};

use super::Conventions;
use super::functions::Functions;
use super::rule::{self, Version, convert};
use crate::ir::{Builder, Entry, Exit, Function, Linkage, Op, Operand, Routine, Type};

pub fn define_all(functions: &mut Functions) {
    let conventions = functions.conventions;
    let mut entries = Vec::new();
    for id in
        conventions.closure_targets().into_iter().filter(|&id| conventions.plan.is_none() && conventions.is_fused(id))
    {
        entries.push(rule::define_closure_entry(functions, id, Entry::Closure(id.0)));
        if conventions.is_hot(id) && rule::is_curried(conventions.book.def(id)) {
            entries.push(rule::define_closure_entry(functions, id, Entry::Curried(id.0)));
        }
    }
    entries.extend(entered_by_reducer(conventions).into_iter().map(|id| reducer_entry(functions, id)));
    functions.module.functions.extend(entries);
}

/// The definitions that the reducer calls in a run that has had the rules from its start, by their numbers.
pub fn usual_entries(conventions: &Conventions) -> Vec<u32> {
    let book = conventions.book;
    let mut is_entered = vec![false; book.defs.len()];
    book.roots().filter(|_| !book.defs.is_empty()).for_each(|root| is_entered[root.index()] = true);
    // On the CPU a closure's own entry serves the reducer too.
    for reference in book.references() {
        is_entered[reference.to.index()] |=
            if reference.is_closure { conventions.plan.is_some() } else { !conventions.is_fused(reference.from) };
    }
    conventions.fused().filter(|id| is_entered[id.index()]).map(|id| id.0).collect()
}

/// The rest are called only by other fused rules, and an entry for each would double the compiler's work. A run that is
/// still in the reducer when the rules arrive cannot go on for long without a closure, a loop or a recursion.
fn entered_by_reducer(conventions: &Conventions) -> Vec<DefId> {
    let calls = Calls::new(conventions.book).only(|call| conventions.plan.is_none() && !call.is_closure);
    let mut is_entered = calls.on_cycle();
    usual_entries(conventions).into_iter().for_each(|def| is_entered[def as usize] = true);
    conventions.fused().filter(|id| is_entered[id.index()]).collect()
}

fn reducer_entry(functions: &mut Functions, id: DefId) -> Function {
    let conventions = functions.conventions;
    let (def, mut builder) = (conventions.book.def(id), Builder::default());
    let body = builder.region(&[Type::Addr], |b, params| {
        let slot = |b: &mut Builder, index| b.get(Routine::Word, &[params[0], Operand::u32(index)]);
        let argument = |(index, ty)| {
            let address = slot(b, index);
            let term = b.get(Routine::LoadWord, &[address]);
            convert(b, term, ty)
        };
        let arguments = (0..).zip(conventions.types(def.param_types())).map(argument).collect();
        let callee = Op::Call(functions.id(id, Version::Plain));
        let results = b.nested(callee, arguments, &conventions.types(&def.results), Vec::new());
        conventions.yields(id).inspect(|yields| rule::end_yield(b, yields));
        for (index, result) in (0..).zip(results) {
            let arguments = [slot(b, index), convert(b, result, Type::Term)];
            b.run(Routine::StoreWord, &arguments);
        }
        (Exit::Return, Vec::new())
    });
    // An entry runs seldom on the CPU, where a compiler that optimised it would copy the whole rule into it.
    let linkage = if conventions.plan.is_none() { Linkage::Unoptimised } else { Linkage::Cold };
    let entry = Some(Entry::Reducer(id.0));
    Function { name: format!("fire{}", id.0), linkage, entry, types: builder.types, body, ..Function::default() }
}
