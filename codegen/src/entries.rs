//! The ways into a fused rule from untyped terms: the reducer's slots, and a closure.

use super::convention::Conventions;
use super::text::{Lines, c_type, convert, number_list, results_type, unpack_results};
use super::{Target, rule};
use bend_machine::term::MOST_LABEL;
use bend_net::{Calls, DefId, Type};

const FIRE_FUSED: &str = "HOT bool Machine_fire_fused(Machine *m, u32 def, Addr slots)";

pub fn define_all(out: &mut Lines, conventions: &Conventions) {
    if conventions.target == Target::Cpu {
        closure_entries(out, conventions);
    }
    let entered = entered_by_reducer(conventions);
    entered.iter().for_each(|&id| reducer_entry(out, conventions, id));
    out.open(FIRE_FUSED);
    out.open("switch (def)");
    for id in entered {
        out.line(format!("case {0}: fire{0}(m, slots); return true;", id.0));
    }
    for id in conventions.plan.iter().flat_map(|plan| &plan.jobs) {
        out.line(format!("case {0}: return ask_for_job(m, {0}, job_needs{0}(m, slots));", id.0));
    }
    out.close();
    out.line(if conventions.target == Target::Cpu { "return fire_closure(m, def, slots);" } else { "return false;" });
    out.close();
}

/// The rest are called only by other fused rules, and an entry for each would double the compiler's work. A run that is
/// still in the reducer when the rules arrive cannot go on for long without a closure, a loop or a recursion.
fn entered_by_reducer(conventions: &Conventions) -> Vec<DefId> {
    let book = conventions.book;
    if book.defs.is_empty() {
        return Vec::new();
    }
    let calls = Calls::new(book);
    let mut is_entered = calls.only(|call| conventions.target == Target::Cpu && !call.is_closure).on_cycle();
    book.roots().for_each(|root| is_entered[root.index()] = true);
    // On the CPU a closure's own entry serves the reducer too.
    for reference in calls.references().filter(|_| conventions.target == Target::Device) {
        is_entered[reference.to.index()] |= reference.is_closure || !conventions.is_fused(reference.from);
    }
    for call in calls.references().filter(|call| conventions.target == Target::Cpu && !call.is_closure) {
        is_entered[call.to.index()] |= !conventions.is_fused(call.from);
    }
    conventions.fused().filter(|id| is_entered[id.index()]).collect()
}

fn reducer_entry(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let argument = |(index, &ty)| convert(&format!("Machine_term_at(m, Addr_word(slots, {index}))"), Type::Any, ty);
    let arguments: Vec<_> = def.param_types().iter().enumerate().map(argument).collect();
    // An entry runs seldom on the CPU, where a compiler that optimised it would copy the whole rule into it.
    let linkage = if conventions.target == Target::Cpu { "UNOPTIMISED" } else { "COLD" };
    out.open(format!("{linkage} void fire{}(Machine *m, Addr slots)", id.0));
    out.line(format!("{} results = {};", results_type(&def.results), conventions.call(id, &arguments)));
    if let Some(yields) = conventions.yields(id).filter(|yields| !yields.resumptions.is_empty()) {
        let resumptions: Vec<_> = yields.resumptions.iter().map(|def| def.0).collect();
        out.line(format!("static const u32 resumptions[] = {{{}}};", number_list(&resumptions)));
        out.line("if (is_yielding(m)) return end_yield(m, resumptions);");
    }
    for (index, (result, &ty)) in unpack_results("results", def.results.len()).iter().zip(&def.results).enumerate() {
        out.line(format!("Machine_store(m, Addr_word(slots, {index}), {});", convert(result, ty, Type::Any)));
    }
    out.close();
}

fn closure_entries(out: &mut Lines, conventions: &Conventions) {
    let last = conventions.book.defs.len() - 1;
    let (mut once, mut twice) = (String::new(), format!("[0 ... {last}] = bounce_twice, "));
    let id = if last < MOST_LABEL as usize { "Term_label(closure)" } else { "Machine_id_of(m, closure)" };
    out.line(format!("\nHOT u32 closure_id(Machine *m, Term closure) {{ return {id}; }}"));
    for id in conventions.closure_targets() {
        if !conventions.is_fused(id) {
            once += &format!("[{}] = enter_reducer, ", id.0);
            continue;
        }
        let def = conventions.book.def(id);
        let arguments = open_entry(out, conventions, id, &format!("enter{}", id.0), "");
        out.line(format!("return {};", conventions.tail_call(id, &arguments)));
        out.close();
        once += &format!("[{0}] = enter{0}, ", id.0);
        if conventions.is_hot(id) && rule::is_curried(def) {
            let arguments = open_entry(out, conventions, id, &format!("enter{}_twice", id.0), ", Term second");
            for (wire, argument) in def.param_wires().zip(arguments) {
                out.line(format!("{} {wire} = {argument};", c_type(def.wires[wire.index()])));
            }
            rule::apply_curried(out, conventions, id);
            out.close();
            twice += &format!("[{0}] = enter{0}_twice, ", id.0);
        }
    }
    for (ty, name, table) in [("ClosureRule", "closure_rule", once), ("CurriedRule", "curried_rule", twice)] {
        out.open(format!("static inline {ty} {name}(u32 def)"));
        out.line(format!("static const {ty} rules[{}] = {{{table}}};", conventions.book.defs.len()));
        out.line("return rules[def];");
        out.close();
    }
}

/// Starts a function that takes a closure apart, and answers the arguments that its definition then has.
fn open_entry(out: &mut Lines, conventions: &Conventions, id: DefId, name: &str, more: &str) -> Vec<String> {
    let types = conventions.book.def(id).param_types();
    let captures = types.len().saturating_sub(1);
    out.open(format!("{} Term {name}(Machine *m, Term closure, Term t{captures}{more})", conventions.real_linkage(id)));
    (0..captures).for_each(|index| out.line(format!("Term t{index} = Machine_field(m, closure, {index});")));
    let book = conventions.book;
    if book.checks_closures() {
        out.line("Machine_expect_unique(m, closure);");
    }
    let dissolve = match conventions.is_hot(id) {
        true if book.aliases_arrays => "Machine_dissolve",
        true => "dissolve_unique",
        false => "dissolve",
    };
    out.line(format!("{dissolve}(m, closure, {captures});"));
    types.iter().enumerate().map(|(index, &ty)| convert(&format!("t{index}"), Type::Any, ty)).collect()
}
