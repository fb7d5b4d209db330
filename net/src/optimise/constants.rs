//! Removes the parameters that are the same number at every call, as the sizes of a kernel often are.
//!
//! A C compiler would do this too, but it cannot see every caller: the reducer may enter any loop.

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

/// Says whether it found any.
pub fn drop_constant_params(book: &mut Book) -> bool {
    let calls = Calls::new(book);
    let order = calls.callees_first(book.roots());
    let mut rank = vec![usize::MAX; book.defs.len()];
    order.iter().enumerate().for_each(|(index, id)| rank[id.index()] = index);
    let mut arguments: Vec<_> = book.defs.iter().map(|def| vec![Argument::Unseen; def.params]).collect();
    // Callers go first, so that a constant passes down a chain of calls. One that comes later is on a cycle.
    for reference in calls.references().filter(|reference| rank[reference.from.index()] != usize::MAX) {
        if reference.fixes_signature() || rank[reference.from.index()] < rank[reference.to.index()] {
            arguments[reference.to.index()].fill(Argument::Varies);
        }
    }
    for &id in order.iter().rev() {
        visit_calls(book, id, |callee, param, port| {
            if callee == id && port != Port::Wire(Wire(param as u32)) {
                arguments[id.index()][param].meet(port);
            }
        });
        visit_calls(book, id, |callee, param, port| {
            let passed_on = port.wire().and_then(|wire| arguments[id.index()].get(wire.index())?.constant());
            if callee != id {
                arguments[callee.index()][param].meet(passed_on.unwrap_or(port));
            }
        });
    }

    let is_dropped = |def: DefId, param: usize| arguments[def.index()][param].constant().is_some();
    if !order.iter().any(|&id| (0..book.def(id).params).any(|param| is_dropped(id, param))) {
        return false;
    }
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
    true
}

fn visit_calls(book: &Book, id: DefId, mut visit: impl FnMut(DefId, usize, Port)) {
    book.def(id).net.visit(&mut |agent, _| {
        for call in agent.branches(book) {
            call.inputs.iter().enumerate().for_each(|(param, &port)| visit(call.def, param, port));
        }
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
