//! What can still be said against a program that checks: gaps, and reliance on code that the checker did not vouch for.

use crate::diagnostic::{Diagnostic, Problem};
use crate::source::Span;
use crate::term::{Book, DefKind, Form, Implementation, Term};
use crate::typed::DefId;

/// The defs that the program declares, in order of first declaration.
fn own_defs(book: &Book) -> impl Iterator<Item = DefId> {
    book.order.iter().filter(|step| step.gives_type && !book.def(step.def).in_base).map(|step| step.def)
}

/// Counts each `?TODO` and each open law.
pub(crate) fn incomplete(book: &Book) -> Option<Diagnostic> {
    let is_open =
        |def: &DefId| book.def(*def).function().is_some_and(|law| matches!(law.implementation, Implementation::Open));
    let laws = own_defs(book).filter(is_open).map(|law| (book.def(law).span, "no def fills this law"));
    let mut gaps: Vec<_> = book.todos.iter().map(|&todo| (todo, "still to do")).chain(laws).collect();
    gaps.sort();
    let error = Problem::Incomplete(gaps.len()).at(gaps.first()?.0).label(gaps[0].1);
    Some(gaps[1..].iter().take(9).fold(error, |error, &(span, label)| error.related(span, label)))
}

/// Lists the program's declarations that are unsafe or foreign, or that mention one that is, however indirectly.
pub(crate) fn tainted(book: &Book, bad_halves: &[(DefId, Span)]) -> Vec<Diagnostic> {
    let is_source = |def: DefId| {
        let is_foreign = |implementation| matches!(implementation, &Implementation::Foreign) && !book.def(def).in_base;
        book.def(def).taints() || book.def(def).function().is_some_and(|function| is_foreign(&function.implementation))
    };
    let mut pending: Vec<_> = book.order.iter().map(|step| step.def).filter(|&def| is_source(def)).collect();
    pending.extend(bad_halves.iter().map(|&(def, _)| def));
    if pending.is_empty() {
        return Vec::new();
    }
    let mentioned_by = mentions(book, |_| None);
    let mut is_tainted = vec![false; book.defs.entries.len()];
    while let Some(DefId(def)) = pending.pop() {
        if !std::mem::replace(&mut is_tainted[def as usize], true) {
            pending.extend(&mentioned_by[def as usize]);
        }
    }
    let names: Vec<_> =
        own_defs(book).filter(|def| is_tainted[def.0 as usize]).map(|def| book.def(def).name.to_string()).collect();
    let mut sites: Vec<_> =
        bad_halves.iter().map(|&(_, site)| site).filter(|&site| !book.sources.in_base(site)).collect();
    sites.sort();
    sites.dedup();
    let list = (!names.is_empty()).then(|| Problem::Tainted(names).at(Span::NOWHERE));
    list.into_iter().chain(sites.into_iter().map(|site| Problem::HalvesNotData.at(site))).collect()
}

/// For each def, those that mention it in any part, live or dead. Covers all that the program's own defs reach.
/// A def also counts as mentioning its `twin`.
pub(crate) fn mentions(book: &Book, twin: impl Fn(DefId) -> Option<DefId>) -> Vec<Vec<DefId>> {
    let mut mentioned_by = vec![Vec::new(); book.defs.entries.len()];
    let mut is_walked = vec![false; book.defs.entries.len()];
    let mut pending: Vec<_> = own_defs(book).collect();
    while let Some(def) = pending.pop() {
        if std::mem::replace(&mut is_walked[def.0 as usize], true) {
            continue;
        }
        let mut mention = |other: Option<DefId>| {
            if let Some(other) = other.filter(|other| mentioned_by[other.0 as usize].last() != Some(&def)) {
                mentioned_by[other.0 as usize].push(def);
                pending.push(other);
            }
        };
        mention(twin(def));
        for part in parts(book, def) {
            part.visit(|term, _| match *term.form() {
                Form::Global(other) | Form::Data(other, ..) => mention(Some(other)),
                Form::Constructor(constructor, _) => mention(book.constructor(constructor).datatype),
                _ => {}
            });
        }
    }
    mentioned_by
}

pub(super) fn parts(book: &Book, def: DefId) -> Vec<&Term> {
    match &book.def(def).kind {
        DefKind::Function(function) => [&function.ty].into_iter().chain(function.body()).collect(),
        DefKind::Datatype(datatype) => {
            let fields =
                datatype.constructors.iter().flat_map(|&constructor| book.constructor(constructor).fields.iter());
            fields.map(|field| &field.ty).chain([&datatype.ty]).collect()
        }
        DefKind::Constant { .. } | DefKind::Undeclared => Vec::new(),
    }
}
