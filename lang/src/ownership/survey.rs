//! Gathers what all the contexts of a def saw into one account of it.

use std::collections::BTreeMap;

use super::describe::{Words, def_name};
use super::report::{Account, Finding, Holdings, Report};
use super::solution::Solution;
use super::trace::{Branch, Event, Operand};
use crate::term::ParallelLoop;
use crate::typed::Site;

pub(super) fn report(solution: &Solution<'_>, loops: &[ParallelLoop]) -> Report {
    // By the place of the name, which the instances of a template share.
    let mut accounts: BTreeMap<Site, Account> = BTreeMap::new();
    for &id in &solution.reach.order {
        let routine = solution.contexts[id.0].key.routine;
        let (signature, words) = (solution.program.signature(routine.def), Words::new(solution, id));
        // Of Base, only what may copy is of interest.
        let is_told = |event: &Event| !signature.in_base || event.doubt().is_some();
        let account = accounts.entry(signature.site).or_insert_with(|| Account {
            name: if signature.is_helper {
                solution.sources.text(signature.site.0).to_owned()
            } else {
                def_name(solution.program, routine.def)
            },
            site: signature.site,
            is_unsafe: signature.is_unsafe,
            is_in_place: signature.is_in_place,
            ..Account::default()
        });
        for (site, event) in words.trace.events.iter().filter(|(_, event)| is_told(event)) {
            let known = account.findings.get(site);
            if known.is_none_or(|known| says_more(&words, event, known)) {
                account.findings.extend(finding(&words, event).map(|finding| (*site, finding)));
            }
        }
        if signature.in_base {
            continue;
        }
        account.aliased.extend(words.trace.aliased.iter().map(|&variable| words.variable(variable)));
        let given_back: Vec<_> = words.trace.gives_back.iter().map(|&region| words.region(region)).collect();
        if routine.lambda.is_none()
            && !signature.is_unsafe
            && !signature.is_helper
            && !given_back.is_empty()
            && !account.gives_back.contains(&given_back)
        {
            account.gives_back.push(given_back);
        }
    }
    for own in loops {
        let (site, name) = (Site(own.kernel), solution.sources.text(own.kernel).to_owned());
        let findings =
            &mut accounts.entry(site).or_insert_with(|| Account { name, site, ..Account::default() }).findings;
        // Its own splits and joins are worth telling of only if one may copy.
        findings.retain(|site, finding| site.0 != own.span || finding.is_proved() == Some(false));
        findings.extend(own.is_written.then(|| (Site(own.span.point()), Finding::Loop(own.clone()))));
    }
    let accounts = accounts.into_values().filter(|account| !account.is_empty()).collect();
    Report { sources: solution.sources.clone(), accounts }
}

/// A place is told as in the context where it is not proved, or where a fork has the most views.
fn says_more(words: &Words<'_>, event: &Event, known: &Finding) -> bool {
    match (event, known) {
        (Event::Fork(branches), Finding::Fork { branches: told, is_disjoint, .. }) => {
            let views: usize = branches.iter().map(|branch| by_variable(branch).count()).sum();
            (may_overlap(words, branches), views) > (!is_disjoint, told.iter().map(|told| told.owns.len()).sum())
        }
        _ => event.doubt().is_some() && known.is_proved() != Some(false),
    }
}

fn finding(words: &Words<'_>, event: &Event) -> Option<Finding> {
    let is_proved = event.doubt().is_none();
    Some(match event {
        Event::Fork(branches) => fork(words, branches),
        Event::Join(..) | Event::PutBack(..) => Finding::Join { is_proved, reason: words.reason(event) },
        Event::Loan(..) => Finding::Loan { is_proved, reason: words.reason(event) },
        Event::Alias(..) => Finding::Alias(words.reason(event)),
        Event::SharedThaw => return None,
    })
}

fn fork(words: &Words<'_>, branches: &[Branch]) -> Finding {
    let mut readers = BTreeMap::new();
    for &variable in branches.iter().flat_map(|branch| &branch.reads) {
        *readers.entry(variable).or_insert(0) += 1;
    }
    let holdings = |branch: &Branch| Holdings {
        result: words.variable(branch.result),
        owns: by_variable(branch).map(|views| words.operands(views)).collect(),
        reads: branch
            .reads
            .iter()
            .filter(|variable| readers[variable] == 1)
            .map(|&variable| words.variable(variable))
            .collect(),
    };
    let shared = readers.iter().filter(|&(_, &count)| count > 1).map(|(&variable, _)| words.variable(variable));
    Finding::Fork {
        branches: branches.iter().map(holdings).collect(),
        shared: shared.collect(),
        is_disjoint: !may_overlap(words, branches),
    }
}

fn by_variable(branch: &Branch) -> impl Iterator<Item = &[Operand]> {
    branch.owns.chunk_by(|first, second| first.variable == second.variable)
}

/// Affinity keeps the branches apart, unless two of them have handles that `@unsafe` code may have duplicated.
fn may_overlap(words: &Words<'_>, branches: &[Branch]) -> bool {
    branches.iter().filter(|branch| branch.owns.iter().any(|&view| words.may_be_shared(view))).count() > 1
}
