//! Reduces a net of combinators and reads it back.

use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::{Error, Stats};
use bend_machine::term::{Tag, Term};
use bend_net::{Combinators, Symbol, Tree};

/// The normal form of `@main`, as text.
pub fn normal_form(evaluator: &mut dyn Evaluator, nets: &Combinators) -> Result<(String, Stats), Error> {
    let mut reference = Term::reference(nets.main as u32);
    let mut expanded = Vec::new();
    // A reference expands when it meets something. At the root nothing will come, so the host asks.
    loop {
        let root = Term::at(Tag::VAR, evaluator.allocate(&[Term::EMPTY.0])?);
        evaluator.push(root, reference);
        evaluator.reduce()?;
        expanded.push(reference);
        reference = follow(evaluator, root)?;
        if reference.tag() == Tag::REF && !expanded.contains(&reference) {
            evaluator.push(root, Term::era());
            continue;
        }
        let text = nets.show(&read_tree(evaluator, root)?);
        // Erasing the result shows what leaked, but it is no part of the reduction.
        let mut stats = evaluator.stats()?;
        evaluator.push(root, Term::era());
        evaluator.reduce()?;
        let erased = evaluator.stats()?.counts;
        (stats.counts.allocations, stats.counts.frees) = (erased.allocations, erased.frees);
        return Ok((text, stats));
    }
}

fn follow(evaluator: &mut dyn Evaluator, mut port: Term) -> Result<Term, Error> {
    while port.tag() == Tag::VAR {
        match Term(evaluator.read(port.addr())?) {
            Term::EMPTY => break,
            parked => port = parked,
        }
    }
    Ok(port)
}

/// Wires are numbered as they are met, so the text does not depend on where the nodes lie.
fn read_tree(evaluator: &mut dyn Evaluator, root: Term) -> Result<Tree, Error> {
    let mut wires = FxHashMap::default();
    let mut symbols = Vec::new();
    let mut pending = vec![root];
    while let Some(port) = pending.pop() {
        let port = follow(evaluator, port)?;
        let next_wire = wires.len();
        let symbol = match port.tag() {
            Tag::VAR => Symbol::Wire(*wires.entry(port.0).or_insert(next_wire)),
            Tag::ERA => Symbol::Era,
            Tag::REF => Symbol::Reference(port.payload() as usize),
            Tag::CON => Symbol::Con,
            Tag::DUP => Symbol::Dup(port.label()),
            _ => Symbol::Number(port.payload() as u32),
        };
        if symbol.is_binary() {
            pending.extend([Term(evaluator.read(port.addr().word(1))?), Term(evaluator.read(port.addr())?)]);
        }
        symbols.push(symbol);
    }
    Ok(Tree(symbols))
}
