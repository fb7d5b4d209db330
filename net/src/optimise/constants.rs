//! Removes the parameters that are the same number at every call, as the sizes of a kernel often are.
//!
//! A C compiler would do this too, but it cannot see every caller: the reducer may enter any loop.

use super::simplify::without_inlining;
use crate::{Book, Calls, Def, DefId, Op, Port, Wire};

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Unseen,
    Always(Port),
    Varies,
}

impl Argument {
    fn meet(&mut self, port: Port) {
        let is_same = port.wire().is_none() && [Argument::Unseen, Argument::Always(port)].contains(self);
        *self = if is_same { Argument::Always(port) } else { Argument::Varies };
    }

    fn constant(self) -> Option<Port> {
        if let Argument::Always(port) = self { Some(port) } else { None }
    }
}

/// Gives the definitions that it has changed.
pub fn drop_constant_params(book: &mut Book) -> Vec<DefId> {
    let calls = Calls::new(book);
    let order = calls.callees_first(book.roots());
    let mut rank = vec![usize::MAX; book.defs.len()];
    order.iter().enumerate().for_each(|(index, id)| rank[id.index()] = index);
    let mut arguments: Vec<_> = book.defs.iter().map(|def| vec![Argument::Unseen; def.params]).collect();
    let mut is_live = vec![false; book.defs.len()];
    book.roots().for_each(|root| is_live[root.index()] = true);
    // Callers go first, so that a constant passes down a chain of calls. One that comes later is on a cycle.
    for reference in calls.references().filter(|reference| rank[reference.from.index()] != usize::MAX) {
        if reference.fixes_signature() || rank[reference.from.index()] < rank[reference.to.index()] {
            arguments[reference.to.index()].fill(Argument::Varies);
            is_live[reference.to.index()] = true;
        }
    }
    let mut changed = Vec::new();
    for &id in order.iter().rev() {
        if !is_live[id.index()] {
            continue;
        }
        visit_calls(book, id, |callee, inputs| {
            let passed = inputs.iter().enumerate().filter(|&(param, &port)| port != Port::Wire(Wire(param as u32)));
            passed.filter(|_| callee == id).for_each(|(param, &port)| arguments[id.index()][param].meet(port));
        });
        // Folding at once finds the constants that follow from these, and the calls that can no longer be made.
        let own = &arguments[id.index()];
        if own.iter().any(|argument| argument.constant().is_some()) {
            let constant = |wire: Wire| own.get(wire.index())?.constant();
            book.defs[id.index()].net.substitute(&|wire| constant(wire).unwrap_or(Port::Wire(wire)));
            book.defs[id.index()] = without_inlining(book, id, book.def(id));
            changed.push(id);
        }
        visit_calls(book, id, |callee, inputs| {
            is_live[callee.index()] = true;
            if callee != id {
                arguments[callee.index()].iter_mut().zip(inputs).for_each(|(argument, &port)| argument.meet(port));
            }
        });
    }
    if changed.is_empty() {
        return changed;
    }

    let is_dropped = |def: DefId, param: usize| arguments[def.index()][param].constant().is_some();
    for (def, own) in book.defs.iter_mut().zip(&arguments) {
        def.net.visit_mut(&mut |agent| {
            if let Op::Call(_) | Op::Fork(_) = agent.op {
                let params = |&def: &DefId| (0..arguments[def.index()].len()).map(move |param| is_dropped(def, param));
                let mut dropped = agent.callees().iter().flat_map(params).collect::<Vec<_>>().into_iter();
                agent.inputs.retain(|_| dropped.next() == Some(false));
            }
        });
        if own.iter().any(|argument| argument.constant().is_some()) {
            substitute(def, own);
        }
    }
    changed
}

fn visit_calls(book: &Book, id: DefId, mut visit: impl FnMut(DefId, &[Port])) {
    book.def(id).net.visit(&mut |agent, _| {
        agent.branches(book).into_iter().for_each(|call| visit(call.def, call.inputs));
    });
}

/// The parameters that remain move to the front, and the other wires stay as they are.
fn substitute(def: &mut Def, arguments: &[Argument]) {
    def.params = 0;
    let mut ports = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        ports.push(argument.constant().unwrap_or_else(|| {
            def.wires[def.params] = def.wires[index];
            def.params += 1;
            Port::Wire(Wire(def.params as u32 - 1))
        }));
    }
    def.net.substitute(&|wire| ports.get(wire.index()).copied().unwrap_or(Port::Wire(wire)));
}
