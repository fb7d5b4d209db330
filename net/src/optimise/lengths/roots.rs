//! Which wires of a definition carry one view: before and after writes, loans, calls, and a split with its join.

use rustc_hash::FxHashMap;

use crate::{Access, Agent, Book, Def, DefId, Net, Op, Port, ViewOp, Wire};

/// A result settles in two rounds, and one that waits for another takes more.
const MOST_ROUNDS: usize = 6;

/// What a result of a definition is.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    /// No path that gives it has been seen.
    Never,
    Param(usize),
    Other,
}

/// For each wire, the first that carried its view. A wire that never gets a value has none.
pub struct Roots {
    roots: Vec<Option<Wire>>,
    /// For the lower part of a split: the whole, and the upper part.
    splits: FxHashMap<Wire, (Option<Wire>, Wire)>,
}

impl Roots {
    /// Of a definition that calls itself as `id`. `given` has the results of those that it calls, and gets its own.
    pub fn of(book: &Book, id: DefId, def: &Def, given: &mut [Vec<Given>]) -> Roots {
        let calls_itself = def.net.any(|agent, _| agent.callees().contains(&id));
        given[id.index()] = vec![Given::Never; def.results.len()];
        for round in 0.. {
            let mut roots = Roots {
                roots: (0..def.wires.len() as u32).map(|w| Some(Wire(w))).collect(),
                splits: FxHashMap::default(),
            };
            roots.net(book, &def.net, given);
            let result = |(&port, &old): (&Port, &Given)| match roots.of_port(port) {
                _ if old == Given::Other || port.wire().is_none() => Given::Other,
                None => old,
                Some(root)
                    if root.index() < def.params && [Given::Never, Given::Param(root.index())].contains(&old) =>
                {
                    Given::Param(root.index())
                }
                Some(_) => Given::Other,
            };
            let mut found: Vec<_> = def.net.results.iter().zip(&given[id.index()]).map(result).collect();
            let is_settled = !calls_itself || found == given[id.index()];
            if !is_settled && round >= MOST_ROUNDS {
                found.fill(Given::Other);
            }
            given[id.index()] = found;
            if is_settled {
                return roots;
            }
        }
        unreachable!("it settles once no result is a parameter")
    }

    pub fn of_port(&self, port: Port) -> Option<Wire> {
        *self.roots.get(port.wire()?.index())?
    }

    fn net(&mut self, book: &Book, net: &Net, given: &[Vec<Given>]) {
        net.agents.iter().for_each(|agent| self.agent(book, agent, given));
    }

    fn same(&mut self, output: Wire, input: Port) {
        if input.wire().is_some() {
            self.roots[output.index()] = self.of_port(input);
        }
    }

    fn agent(&mut self, book: &Book, agent: &Agent, given: &[Vec<Given>]) {
        use ViewOp::{
            AsArray, Assign, CompareSwap, EndLoan, Freeze, Leaf, PutBack, Reclaim, Refill, Set, SetFields, Swap, Take,
            Thaw, Update,
        };
        let (inputs, outputs) = (&agent.inputs, &agent.outputs);
        match &agent.op {
            Op::Cast
            | Op::View(
                Set(_)
                | SetFields(..)
                | Swap(_)
                | AsArray
                | Leaf
                | Refill
                | Freeze
                | Thaw
                | EndLoan
                | Reclaim
                | CompareSwap
                | Update(_)
                | Assign
                | Take { .. }
                | PutBack { .. },
            ) => self.same(outputs[0], inputs[0]),
            Op::View(ViewOp::Halves | ViewOp::Split(_)) => {
                self.splits.insert(outputs[0], (self.of_port(inputs[0]), outputs[1]));
            }
            Op::View(ViewOp::Rejoin(_)) => match (self.of_port(inputs[0]), self.of_port(inputs[1])) {
                (Some(lower), Some(upper)) => {
                    if let Some(&(whole, _)) = self.splits.get(&lower).filter(|split| split.1 == upper) {
                        self.roots[outputs[0].index()] = whole;
                    }
                }
                _ => self.roots[outputs[0].index()] = None,
            },
            Op::Fail => outputs.iter().for_each(|wire| self.roots[wire.index()] = None),
            Op::Switch(switch) => {
                switch.arms().for_each(|arm| self.net(book, arm, given));
                for (index, &output) in outputs.iter().enumerate() {
                    let results = || switch.arms().map(|arm| arm.results[index]);
                    let mut roots = results().filter_map(|port| self.of_port(port));
                    let first = roots.next();
                    if roots.all(|root| Some(root) == first) && results().all(|port| port.wire().is_some()) {
                        self.roots[output.index()] = first;
                    }
                }
            }
            Op::Par(par) => {
                let (inputs, outputs) = (par.split_inputs(inputs), par.split_outputs(outputs));
                for ((&access, view), output) in par.views.iter().zip(&inputs.views).zip(&outputs.views) {
                    if matches!(access, Access::Update(_)) || access.axis().is_some() {
                        self.same(output.unwrap_or_else(|| outputs.own[0]), view[0]);
                    }
                }
                if let Some(target) = inputs.own.filter(|_| par.kind.deposits()) {
                    self.same(outputs.own[0], target);
                }
            }
            _ => {
                for call in agent.branches(book) {
                    for (&output, result) in call.outputs.iter().zip(&given[call.def.index()]) {
                        match *result {
                            Given::Never => self.roots[output.index()] = None,
                            Given::Param(param) => self.same(output, call.inputs[param]),
                            Given::Other => {}
                        }
                    }
                }
            }
        }
    }
}
