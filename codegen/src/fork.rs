//! The slow path of a latent fork, taken only while the worker's gate is open.
//!
//! It writes each branch but the first as a note in its own frame, offers the notes, runs the first branch, and then
//! runs each of the others itself unless a thief has.

use std::collections::BTreeSet;

use super::convention::Conventions;
use super::text::{Lines, after_machine, c_type, pack_results, results_type, unpack_results};
use bend_machine::state::FORK_SITES;
use bend_net::{Book, DefId, Type};

pub fn name(defs: &[DefId]) -> String {
    defs.iter().fold("fork".to_owned(), |name, def| format!("{name}_{}", def.0))
}

/// Which of a worker's floors a fork goes by. Definitions that call each other have near numbers, so they differ.
pub fn site(defs: &[DefId]) -> usize {
    defs.last().map_or(0, |def| def.index() % FORK_SITES)
}

pub fn results(book: &Book, defs: &[DefId]) -> Vec<Type> {
    defs.iter().flat_map(|&def| book.def(def).results.clone()).collect()
}

pub fn define_all(out: &mut Lines, conventions: &Conventions, forks: &[&[DefId]]) {
    let noted: BTreeSet<_> = forks.iter().flat_map(|defs| &defs[1..]).collect();
    noted.into_iter().for_each(|&id| define_note(out, conventions, id));
    forks.iter().for_each(|defs| define(out, conventions, defs));
}

fn define_note(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let def = conventions.book.def(id);
    let fields: String =
        def.param_wires().map(|wire| format!("{} {wire}; ", c_type(def.wires[wire.index()]))).collect();
    out.line(format!(
        "\ntypedef struct {{ Note head; {fields}{} results; }} Note{};",
        results_type(&def.results),
        id.0
    ));
    out.open(format!("static void run_note{}(Machine *m, Note *head)", id.0));
    out.line(format!("Note{0} *note = (Note{0} *)head;", id.0));
    let arguments: Vec<_> = def.param_wires().map(|wire| format!("note->{wire}")).collect();
    out.line(format!("note->results = {};", conventions.call(id, &arguments)));
    out.close();
}

fn define(out: &mut Lines, conventions: &Conventions, defs: &[DefId]) {
    let book = conventions.book;
    let arguments = |branch: usize| (0..book.def(defs[branch]).params).map(move |index| format!("a{branch}_{index}"));
    let types = defs.iter().flat_map(|&def| book.def(def).param_types());
    let params = types.zip((0..defs.len()).flat_map(arguments)).map(|(&ty, name)| format!("{} {name}", c_type(ty)));
    let results = results(book, defs);

    out.open(format!("COLD {} {}(Machine *m, u64 level{})", results_type(&results), name(defs), after_machine(params)));
    for (branch, def) in defs.iter().enumerate().skip(1).rev() {
        let head = format!("{{run_note{}, 0, {}, level}}", def.0, site(defs));
        out.line(format!("Note{} note{branch} = {{{head}{}}};", def.0, after_machine(arguments(branch))));
        out.line(format!("scheduler->offer(m, &note{branch}.head);"));
    }
    let first = &book.def(defs[0]).results;
    out.line(format!(
        "{} first = {};",
        results_type(first),
        conventions.call(defs[0], &arguments(0).collect::<Vec<_>>())
    ));
    let mut values = unpack_results("first", first.len());
    for (branch, &def) in defs.iter().enumerate().skip(1) {
        out.line(format!("if (scheduler->join(m, &note{branch}.head)) run_note{}(m, &note{branch}.head);", def.0));
        values.extend(unpack_results(&format!("note{branch}.results"), book.def(def).results.len()));
    }
    out.line(format!("return {};", pack_results(&results, &values)));
    out.close();
}
