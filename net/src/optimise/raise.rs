//! Gives one more parameter to a definition whose result is a closure that is applied at once.
//!
//! An action or a state monad's step is such a closure. With the argument at hand its body is inlined, and a loop of them
//! becomes a plain loop. The new definitions must be simplified before anything else sees them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::prune::is_inert;
use super::thread::continue_paths;
use super::uses::Uses;
use crate::{Agent, Book, Calls, Def, DefId, Net, Op, Port, Type, Wire};

/// For a definition, the one that also applies its result.
#[derive(Default)]
pub struct Raised {
    versions: FxHashMap<DefId, DefId>,
    /// Those that the last round made of loops.
    pub new_loops: Vec<DefId>,
}

impl Raised {
    /// Says whether any call changed.
    pub fn raise_calls(&mut self, book: &mut Book) -> bool {
        let ends_in_closure = |id| book.def(id).net.any(|agent, is_tail| is_tail && matches!(agent.op, Op::Closure(_)));
        let calls = Calls::new(book);
        let gives_closure = calls.only(|call| call.is_tail_call).reaching(ends_in_closure);
        let is_loop = calls.recursing_in_closures(book);
        let mut wanted = Vec::new();
        let mut changed = false;
        let order = calls.callees_first(book.roots());
        // The simplifier may have emptied the others.
        let reached: FxHashSet<_> = order.iter().collect();
        self.versions.retain(|_, version| reached.contains(version));
        for &id in &order {
            if !book.def(id).net.any(|agent, _| agent.op == Op::Apply) {
                continue;
            }
            let (uses, known) = (Uses::new(book.def(id)), book.defs.len());
            let mut raise = |callee: DefId| {
                let add = || {
                    wanted.push(callee);
                    DefId((known + wanted.len() - 1) as u32)
                };
                let raised = gives_closure
                    .get(callee.index())
                    .is_some_and(|&gives| gives)
                    .then(|| *self.versions.entry(callee).or_insert_with(add));
                changed |= raised.is_some();
                raised
            };
            merge_applications(&mut book.defs[id.index()].net, &uses, &mut raise);
        }
        self.new_loops = wanted.iter().filter(|id| is_loop[id.index()]).map(|id| self.versions[id]).collect();
        let raised: Vec<_> = wanted.into_iter().map(|id| applied(book.def(id).clone())).collect();
        book.defs.extend(raised);
        changed
    }
}

fn merge_applications(net: &mut Net, uses: &Uses, raise: &mut impl FnMut(DefId) -> Option<DefId>) {
    for mut agent in std::mem::take(&mut net.agents) {
        match &mut agent.op {
            Op::Switch(switch) => switch.arms_mut().for_each(|arm| merge_applications(arm, uses, raise)),
            Op::Apply => {
                // The call moves down to the application, past agents that cannot tell.
                let last = net.agents.iter().rposition(|agent| !is_inert(&agent.op) || matches!(agent.op, Op::View(_)));
                if let Some(index) = last
                    && let Agent { op: Op::Call(callee), outputs, .. } = &net.agents[index]
                    && let [closure] = outputs[..]
                    && agent.inputs[0] == Port::Wire(closure)
                    && uses.count(closure) == 1
                    && let Some(raised) = raise(*callee)
                {
                    agent.inputs.splice(..1, net.agents.remove(index).inputs);
                    agent.op = Op::Call(raised);
                }
            }
            _ => {}
        }
        net.agents.push(agent);
    }
}

fn applied(mut def: Def) -> Def {
    // The parameters are the first wires, so the wire after them changes its name.
    let (argument, displaced) = (Wire(def.params as u32), def.new_wire(Type::Any));
    def.wires.swap(argument.index(), displaced.index());
    def.net.substitute(&|wire| Port::Wire(if wire == argument { displaced } else { wire }));
    def.params += 1;
    let (closure, result) = (def.new_wire(Type::Any), def.new_wire(Type::Any));
    let apply = Agent::new(Op::Apply, vec![Port::Wire(closure), Port::Wire(argument)], vec![result]);
    continue_paths(&mut def.net, &[closure], &[apply], &[result]);
    def
}
