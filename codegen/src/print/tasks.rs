//! A `fork`: it writes each call but the first as a task in its own frame, offers the tasks, makes the first call, and
//! then runs each of the others itself unless a thief has.
//!
//! Forks are seldom offered, and the scheduler's part then takes longer than theirs, so none of this is optimised.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Lines;
use super::spell::{after_machine, c_type, give, results_type, unpack_results};
use crate::ir::{FunctionId, Module, Type};

pub fn fork_name(module: &Module, callees: &[FunctionId], site: u32) -> String {
    format!("fork{site}_{}", callees.iter().map(|&callee| &module[callee].name).join("_and_"))
}

pub fn results(module: &Module, callees: &[FunctionId]) -> Vec<Type> {
    callees.iter().flat_map(|&callee| module[callee].results.clone()).collect()
}

pub fn define_all(out: &mut Lines, module: &Module, forks: &BTreeSet<(&[FunctionId], u32)>) {
    let offered: BTreeSet<_> = forks.iter().flat_map(|(callees, _)| &callees[1..]).collect();
    offered.into_iter().for_each(|&id| define_task(out, module, id));
    forks.iter().for_each(|&(callees, site)| define_fork(out, module, callees, site));
}

/// A call, whose results go to a variable if there are any.
fn call(module: &Module, id: FunctionId, variable: &str, args: impl Iterator<Item = String>) -> String {
    let assignment = if module[id].results.is_empty() { String::new() } else { format!("{variable} = ") };
    format!("{assignment}{}(m{});", module[id].name, after_machine(args))
}

fn define_task(out: &mut Lines, module: &Module, id: FunctionId) {
    let (params, results) = (module[id].param_types(), &module[id].results);
    let fields = params.iter().enumerate().map(|(index, &ty)| format!("{} a{index}; ", c_type(ty)));
    let fields: String =
        fields.chain((!results.is_empty()).then(|| format!("{} results; ", results_type(results)))).collect();
    let name = &module[id].name;
    out.line(format!("\ntypedef struct {{ Task head; {fields}}} Task_{name};"));
    out.open(format!("UNOPTIMISED void run_{name}(Machine *m, Task *head)"));
    out.line(format!("Task_{name} *task = (Task_{name} *)head;"));
    out.line(call(module, id, "task->results", (0..params.len()).map(|index| format!("task->a{index}"))));
    out.close();
}

fn define_fork(out: &mut Lines, module: &Module, callees: &[FunctionId], site: u32) {
    let args =
        |branch: usize| (0..module[callees[branch]].body.params.len()).map(move |index| format!("a{branch}_{index}"));
    let types = callees.iter().flat_map(|&callee| module[callee].param_types());
    let params = types.zip((0..callees.len()).flat_map(args)).map(|(ty, name)| format!("{} {name}", c_type(ty)));
    let (results, name) = (results(module, callees), fork_name(module, callees, site));
    out.open(format!("UNOPTIMISED {} {name}(Machine *m, u64 level{})", results_type(&results), after_machine(params)));
    for (branch, &id) in callees.iter().enumerate().skip(1).rev() {
        out.line(format!(
            "Task_{0} task{branch} = {{{{run_{0}, 0, {site}, level}}{1}}};",
            module[id].name,
            after_machine(args(branch))
        ));
        out.line(format!("scheduler->offer(m, &task{branch}.head);"));
    }
    let first = &module[callees[0]].results;
    out.line(call(module, callees[0], &format!("{} first", results_type(first)), args(0)));
    let mut values = unpack_results("first", first.len());
    for (branch, &id) in callees.iter().enumerate().skip(1) {
        out.line(format!(
            "if (scheduler->join(m, &task{branch}.head)) run_{}(m, &task{branch}.head);",
            module[id].name
        ));
        values.extend(unpack_results(&format!("task{branch}.results"), module[id].results.len()));
    }
    out.line(give(&results, &values));
    out.close();
}
