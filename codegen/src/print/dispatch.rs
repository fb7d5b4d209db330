//! How the machine finds a module's entries by the numbers of definitions.

use bend_machine::term::MOST_LABEL;

use super::Lines;
use crate::ir::{Entry, Module};

/// A device's `Machine_fire_fused`, with these further cases.
pub fn reducer_dispatch(out: &mut Lines, module: &Module, cases: impl IntoIterator<Item = String>) {
    out.open("HOT bool Machine_fire_fused(Machine *m, u32 def, Addr slots)");
    out.open("switch (def)");
    for function in &module.functions {
        if let Some(Entry::Reducer(def)) = function.entry {
            out.line(format!("case {def}: {}(m, slots); return true;", function.name));
        }
    }
    cases.into_iter().for_each(|case| out.line(case));
    out.close();
    out.line("return false;");
    out.close();
}

/// The tables that `native.h` wants, for a Book of so many definitions. The closures of those that are `reduced` have no
/// rule.
pub fn rule_tables(out: &mut Lines, module: &Module, defs: usize, reduced: impl Iterator<Item = u32>) {
    let id = if defs <= MOST_LABEL as usize { "Term_label(closure)" } else { "Machine_id_of(m, closure)" };
    out.line(format!("\nHOT u32 closure_id(Machine *m, Term closure) {{ return {id}; }}"));
    let mut once: String = reduced.map(|def| format!("[{def}] = enter_reducer, ")).collect();
    let mut twice = format!("[0 ... {}] = bounce_twice, ", defs - 1);
    let mut fire = String::new();
    for function in &module.functions {
        match function.entry {
            Some(Entry::Closure(def)) => once += &format!("[{def}] = {}, ", function.name),
            Some(Entry::Curried(def)) => twice += &format!("[{def}] = {}, ", function.name),
            Some(Entry::Reducer(def)) => fire += &format!("[{def}] = {}, ", function.name),
            _ => {}
        }
    }
    for (ty, name, table) in
        [("ClosureRule", "closure_rule", once), ("CurriedRule", "curried_rule", twice), ("FireRule", "fire_rule", fire)]
    {
        out.line(format!("GLOBAL const {ty} {name}s[{defs}] = {{{table}}};"));
        out.line(format!("FN {ty} {name}(u32 def) {{ return {name}s[def]; }}"));
    }
}
