//! Takes a recursion apart: the path to its calls of itself, what each of those is given, and how arrays are cut.

use rustc_hash::{FxHashMap, FxHashSet};

use super::combine::Combine;
use super::linear::Arith;
use super::walk::Walk;
use crate::build::Build;
use crate::optimise::prune::{drop_unused_agents, is_inert};
use crate::optimise::uses::Uses;
use crate::{Agent, Axis, Book, Def, DefId, Index, Irregularity, MOST_RANK, Net, Op, Port, Switch, Type, ViewOp, Wire};

pub struct Tree<'a> {
    pub id: DefId,
    pub def: &'a Def,
    /// What an inner node does before its calls.
    pub path: Vec<Step<'a>>,
    /// The arguments of those calls, in the order of their parts.
    pub children: Vec<&'a [Port]>,
    pub arrays: Vec<Array>,
    /// The results that are no arrays.
    pub values: Vec<usize>,
    pub combine: Option<Combine>,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Fire(&'a Agent),
    Test(Test<'a>),
}

/// A switch, all of whose arms but one are leaves.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub number: Port,
    pub switch: &'a Switch,
    pub onward: &'a Net,
}

impl Test<'_> {
    /// Each says whether it is the onward arm.
    pub fn cases(&self) -> Vec<(u64, bool)> {
        self.switch.cases.iter().map(|(bits, arm)| (*bits, self.goes_on(arm))).collect()
    }

    pub fn goes_on(&self, arm: &Net) -> bool {
        std::ptr::eq(arm, self.onward)
    }
}

#[derive(Clone, Copy)]
pub struct Array {
    pub param: usize,
    pub axis: Axis,
    /// Of its first split.
    pub site: Port,
    /// There is none if the leaves drop their parts.
    pub result: Option<usize>,
}

pub fn require(holds: bool, why: Irregularity) -> Result<(), Irregularity> {
    if holds { Ok(()) } else { Err(why) }
}

impl<'a> Tree<'a> {
    /// `given` has, for each result, the parameter whose view it is known to be.
    pub fn of(
        book: &Book,
        id: DefId,
        def: &'a Def,
        given: &[Option<usize>],
        members: &[DefId],
    ) -> Result<Tree<'a>, Irregularity> {
        let recurses = |agent: &Agent, _| agent.callees().iter().any(|callee| members.contains(callee));
        let (mut path, mut net) = (Vec::new(), &def.net);
        while let Some((Agent { op: Op::Switch(switch), inputs, .. }, before)) = net.tail()
            && let [onward] = switch.arms().filter(|arm| arm.any(recurses)).collect::<Vec<_>>()[..]
        {
            path.extend(before.iter().map(Step::Fire).chain([Step::Test(Test { number: inputs[0], switch, onward })]));
            net = onward;
        }
        let mut calls: Vec<_> = net.agents.iter().filter(|agent| agent.op == Op::Call(id)).collect();
        let mut count = 0;
        def.net.visit(&mut |agent, is_tail| count += usize::from(recurses(agent, is_tail)));
        require(calls.len() >= 2 && calls.len() == count && !path.is_empty(), Irregularity::Calls)?;
        require(!net.any(|agent, _| matches!(agent.op, Op::View(ViewOp::Join(_)))), Irregularity::Join)?;

        let mut made: FxHashSet<_> =
            calls.iter().flat_map(|call| &call.outputs).map(|&wire| Port::Wire(wire)).collect();
        let mut after = Vec::new();
        for agent in net.agents.iter().filter(|agent| agent.op != Op::Call(id)) {
            if agent.mentions().iter().any(|port| made.contains(port)) {
                made.extend(agent.outputs.iter().map(|&wire| Port::Wire(wire)));
                after.push(agent);
            } else {
                path.push(Step::Fire(agent));
            }
        }
        require(!calls.iter().flat_map(|call| &call.inputs).any(|port| made.contains(port)), Irregularity::Data)?;
        let mut tree =
            Tree { id, def, path, children: Vec::new(), arrays: Vec::new(), values: Vec::new(), combine: None };
        require(tree.agents().all(|agent| only_prepares(def, agent)), Irregularity::InnerWork)?;
        let is_passed_on = |param: Wire| calls.iter().all(|call| call.inputs[param.index()] == Port::Wire(param));
        let is_data = |param: &Wire| matches!(def.wires[param.index()], Type::Any | Type::Frozen);
        require(def.param_wires().filter(is_data).all(is_passed_on), Irregularity::Data)?;

        tree.cut_arrays(&mut calls)?;
        if tree.arrays.is_empty() && tree.runs_backwards(book, &calls) {
            calls.reverse();
        }
        tree.children = calls.iter().map(|call| &call.inputs[..]).collect();
        tree.join_arrays(&calls, &after, &net.results, given)?;
        let builds = tree.values.iter().any(|&result| !def.results[result].is_scalar());
        require(!(builds && tree.arrays.is_empty()), Irregularity::Builds)?;
        if !tree.values.is_empty() {
            tree.combine = Some(Combine::of(&tree, &calls, &after, &net.results)?);
        } else {
            require(
                after.iter().all(|agent| matches!(agent.op, Op::View(ViewOp::Rejoin(_)))),
                Irregularity::InnerWork,
            )?;
        }
        Ok(tree)
    }

    pub fn agents(&self) -> impl DoubleEndedIterator<Item = &'a Agent> {
        self.path.iter().filter_map(|step| if let Step::Fire(agent) = *step { Some(agent) } else { None })
    }

    pub fn tests(&self) -> impl Iterator<Item = Test<'a>> {
        self.path.iter().filter_map(|step| if let Step::Test(test) = *step { Some(test) } else { None })
    }

    /// Those of the measures of a node's arrays, and of its arguments with a number in the place of each array.
    pub fn node_types(&self) -> Vec<Type> {
        let own = self.def.param_types().iter().map(|&ty| if ty == Type::Array { Type::U32 } else { ty });
        vec![Type::U32; MOST_RANK * self.arrays.len()].into_iter().chain(own).collect()
    }

    /// What the calls are given for one parameter.
    pub fn passed(&self, param: usize) -> impl Iterator<Item = Port> {
        self.children.iter().map(move |arguments| arguments[param])
    }

    pub fn is_invariant(&self, param: usize) -> bool {
        self.passed(param).all(|port| port == Port::Wire(Wire(param as u32)))
    }

    /// Also puts the calls in the order of their parts.
    fn cut_arrays(&mut self, calls: &mut [&'a Agent]) -> Result<(), Irregularity> {
        for param in self.def.param_wires().filter(|param| self.def.wires[param.index()] == Type::Array) {
            let (mut parts, mut cuts) = (vec![Port::Wire(param)], Vec::new());
            for agent in self.agents() {
                let axis = match agent.op {
                    Op::View(ViewOp::Halves) => Axis::HALVES,
                    Op::View(ViewOp::Split(axis)) => axis,
                    _ => continue,
                };
                if let Some(place) = parts.iter().position(|&part| part == agent.inputs[0]) {
                    parts.splice(place..=place, agent.outputs.iter().map(|&part| Port::Wire(part)));
                    cuts.push((axis, agent.inputs[agent.inputs.len() - 1]));
                }
            }
            if self.arrays.is_empty() {
                calls.sort_by_key(|call| parts.iter().position(|&part| part == call.inputs[param.index()]));
            }
            require(calls.iter().map(|call| call.inputs[param.index()]).eq(parts), Irregularity::Parts)?;
            let (axis, site) = cuts[0];
            require(cuts.iter().all(|cut| cut.0 == axis), Irregularity::Parts)?;
            self.arrays.push(Array { param: param.index(), axis, site, result: None });
        }
        Ok(())
    }

    /// Whether the second call is given a number that is plainly less than the first one's.
    fn runs_backwards(&self, book: &Book, calls: &[&Agent]) -> bool {
        let (build, params) = Build::new(String::new(), self.def.param_types());
        let (mut arith, mut walk) = (Arith::new(build), Walk::new(self, &params, &[]));
        self.agents().for_each(|agent| walk.fire(book, &mut arith, agent));
        let pairs = calls[0].inputs.iter().zip(&calls[1].inputs);
        pairs
            .into_iter()
            .find_map(|(&first, &second)| arith.plain_order(walk.port(first), walk.port(second)))
            .is_some_and(|order| order.is_gt())
    }

    fn join_arrays(
        &mut self,
        calls: &[&Agent],
        after: &[&Agent],
        results: &[Port],
        given: &[Option<usize>],
    ) -> Result<(), Irregularity> {
        let joins = after.iter().filter(|agent| matches!(agent.op, Op::View(ViewOp::Rejoin(_))));
        let joins: FxHashMap<_, _> = joins.map(|join| (Port::Wire(join.outputs[0]), &join.inputs[..2])).collect();
        for (index, &result) in results.iter().enumerate() {
            if self.def.results[index] != Type::Array {
                self.values.push(index);
                continue;
            }
            let parts = calls.iter().map(|call| Port::Wire(call.outputs[index]));
            require(parts.eq(leaves(result, &joins)), Irregularity::InnerWork)?;
            // The joins are proved, so the only array that a leaf can give back is its own.
            let is_alone = self.arrays.len() == 1;
            let array = self
                .arrays
                .iter_mut()
                .find(|array| array.result.is_none() && (is_alone || given[index] == Some(array.param)));
            array.ok_or(Irregularity::Join)?.result = Some(index);
        }
        Ok(())
    }

    /// The definition without the path that calls itself.
    pub fn leaf(&self) -> Def {
        let (mut def, depth) = (self.def.clone(), self.tests().count());
        let mut net = &mut def.net;
        for (level, test) in (1..).zip(self.tests()) {
            let arm = test.switch.arms().position(|arm| test.goes_on(arm)).expect("one arm goes on");
            if level == depth {
                remove_arm(net, arm);
                break;
            }
            let Some(Agent { op: Op::Switch(switch), .. }) = net.agents.last_mut() else {
                unreachable!("it is a test")
            };
            net = switch.arms_mut().nth(arm).expect("one arm goes on");
        }
        def
    }

    /// Makes a leaf give its arrays in the order of its parameters, even those that it drops, and then its values.
    pub fn as_iteration(&self, mut leaf: Def) -> Result<Def, Irregularity> {
        let mut results = Vec::new();
        for array in &self.arrays {
            let param = Port::Wire(Wire(array.param as u32));
            require(array.result.is_some() || keep(&mut leaf, param), Irregularity::Parts)?;
            results.push((array.result.map_or(param, |result| leaf.net.results[result]), Type::Array));
        }
        results.extend(self.values.iter().map(|&result| (leaf.net.results[result], leaf.results[result])));
        let carried = self.combine.iter().flat_map(|combine| &combine.carried);
        results.extend(carried.map(|&param| (Port::Wire(param), leaf.wires[param.index()])));
        (leaf.net.results, leaf.results) = results.into_iter().unzip();
        drop_unused_agents(&mut leaf);
        Ok(leaf)
    }
}

/// The operands of a tree of agents, from left to right.
pub fn leaves(root: Port, nodes: &FxHashMap<Port, &[Port]>) -> Vec<Port> {
    let (mut leaves, mut pending) = (Vec::new(), vec![root]);
    // A wire that is used twice could double the work at each level.
    for _ in 0..=2 * nodes.len() {
        let Some(port) = pending.pop() else { break };
        match nodes.get(&port) {
            Some(operands) => pending.extend(operands.iter().rev()),
            None => leaves.push(port),
        }
    }
    [leaves, pending].concat()
}

/// Whether an agent only cuts or measures an array, or computes from numbers and from what nobody writes.
fn only_prepares(def: &Def, agent: &Agent) -> bool {
    let is_scalar = |port: Port| def.type_of(port).is_scalar();
    match &agent.op {
        Op::View(ViewOp::Halves | ViewOp::Split(_)) | Op::Operate(_) => true,
        Op::View(ViewOp::Extent(_)) => true,
        Op::Call(_) => {
            agent.inputs.iter().copied().chain(agent.outputs.iter().map(|&wire| Port::Wire(wire))).all(is_scalar)
        }
        op => {
            let arrays = agent.mentions().into_iter().chain(agent.outputs.iter().map(|&wire| Port::Wire(wire)));
            let is_pure = match op {
                Op::Switch(switch) => switch.arms().flat_map(|arm| &arm.agents).all(|agent| only_prepares(def, agent)),
                op => is_inert(op),
            };
            is_pure && arrays.into_iter().all(|port| def.type_of(port) != Type::Array)
        }
    }
}

/// Of the switch that ends a net.
fn remove_arm(net: &mut Net, arm: usize) {
    let Some(Agent { op: Op::Switch(switch), .. }) = net.agents.last_mut() else { unreachable!("it is a test") };
    if arm < switch.cases.len() {
        switch.cases.remove(arm);
    } else if let Some((_, last)) = switch.cases.pop() {
        switch.default = last;
    }
    if switch.cases.is_empty() {
        let only = std::mem::take(&mut switch.default);
        net.agents.pop();
        net.agents.extend(only.agents);
        net.results = only.results;
    }
}

/// Has a leaf get the number that it takes out of an array which it then drops. Says whether it now only reads that.
fn keep(leaf: &mut Def, array: Port) -> bool {
    let (uses, mut numbers) = (Uses::new(leaf), FxHashMap::default());
    leaf.net.visit(&mut |agent, _| {
        if agent.op == Op::Cast && leaf.wires[agent.outputs[0].index()].is_scalar() {
            numbers.insert(agent.inputs[0], leaf.wires[agent.outputs[0].index()]);
        }
    });
    let mut reads = 0;
    leaf.net.visit_mut(&mut |agent| {
        if agent.op == Op::View(ViewOp::Leaf)
            && agent.inputs[0] == array
            && uses.count(agent.outputs[0]) == 0
            && (numbers.contains_key(&Port::Wire(agent.outputs[1])) || uses.count(agent.outputs[1]) == 0)
        {
            agent.op = Op::View(ViewOp::Get(Index::Masked));
            agent.inputs.push(Port::u32(0));
            agent.outputs.remove(0);
            leaf.wires[agent.outputs[0].index()] =
                numbers.get(&Port::Wire(agent.outputs[0])).copied().unwrap_or(Type::Any);
        }
        reads += usize::from(matches!(agent.op, Op::View(op) if op.only_reads()) && agent.inputs[0] == array);
    });
    array.wire().is_some_and(|wire| uses.count(wire) == reads)
}
