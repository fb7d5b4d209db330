//! What can still be said against a program that checks: gaps, and reliance on code that the checker did not vouch for.

use crate::diagnostic::{Diagnostic, Problem};
use crate::source::Span;
use crate::term::{Book, Form, Implementation};
use crate::typed::DefId;

/// Whether the program has a law, an equation or a `{==}` of its own.
pub(crate) fn makes_claims(book: &Book) -> bool {
    // Only the def that fills a law gives no type.
    let mut found = book.order.iter().any(|step| !step.gives_type && !book.def(step.def).in_base);
    for whole in book.own_defs().flat_map(|def| book.terms_of(def)) {
        whole.visit(|term, _| found |= matches!(term.form(), Form::Equal(_) | Form::Refl));
    }
    found
}

/// Counts each `?TODO` and each open law.
pub(crate) fn incomplete(book: &Book) -> Option<Diagnostic> {
    let is_open =
        |def: &DefId| book.def(*def).function().is_some_and(|law| matches!(law.implementation, Implementation::Open));
    let laws = book.own_defs().filter(is_open).map(|law| (book.def(law).span, "no def fills this law"));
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
    let mentioned_by = book.mentioned_by(|_| None);
    let mut is_tainted = vec![false; book.defs.entries.len()];
    while let Some(DefId(def)) = pending.pop() {
        if !std::mem::replace(&mut is_tainted[def as usize], true) {
            pending.extend(&mentioned_by[def as usize]);
        }
    }
    let names: Vec<_> =
        book.own_defs().filter(|def| is_tainted[def.0 as usize]).map(|def| book.def(def).name.to_string()).collect();
    let mut sites: Vec<_> =
        bad_halves.iter().map(|&(_, site)| site).filter(|&site| !book.sources.in_base(site)).collect();
    sites.sort();
    sites.dedup();
    let list = (!names.is_empty()).then(|| Problem::Tainted(names).at(Span::NOWHERE));
    list.into_iter().chain(sites.into_iter().map(|site| Problem::HalvesNotData.at(site))).collect()
}
