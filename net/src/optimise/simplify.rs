//! Reduction at compile time: fires the agents whose inputs are already known, and expands small references.
//!
//! Each definition is rebuilt once, after those it refers to. Agents never change order, so neither do effects.
//! Between the rounds of other passes, only the definitions that may come out differently are rebuilt.

use rustc_hash::{FxHashMap, FxHashSet};

use super::computed::Computed;
use super::fold::operate;
use super::prune::{drop_unused_agents, is_inert};
use super::rebuilt::Fields;
use super::thread::thread_switches;
use crate::build::Build;
use crate::{Agent, Book, Calls, Def, DefId, Net, Op, Origin, Port, Scalar, Switch, Type, Wire};

/// In agents: about the cost of a call and its frame.
const ALWAYS_INLINE: usize = 24;
/// For a definition with one caller, or a straight-line one in a loop, which the C compiler must see to vectorise.
const INLINE_IF_IT_PAYS: usize = 300;
/// For a definition with a `par` in it, which can be fused only with those of the same net.
const INLINE_TO_FUSE: usize = 80;
/// In wires. Past this a definition takes in no more, which keeps compile time linear in the program.
const LARGEST_CALLER: usize = 2000;
/// Expanded bodies were simplified already, so only a closure that turns into a call goes deep: one
/// level for each line of a `do` block.
const DEEPEST_INLINE: usize = 32;
/// Each may uncover another, one level of nested matches down.
const MOST_THREADINGS: usize = 3;

/// How the rest of the Book uses a definition.
#[derive(Clone, Copy, PartialEq)]
struct Context {
    has_one_caller: bool,
    is_within_par: bool,
    is_loop_head: bool,
}

/// What the choice to inline a definition depends on.
#[derive(Clone, Copy)]
struct Summary {
    context: Context,
    /// Whether rebuilding it last changed nothing, and no other pass has touched it since.
    is_settled: bool,
    size: usize,
    is_recursive: bool,
    is_straight: bool,
    has_par: bool,
    /// Whether it forks on branches that call it, and those differ. They are then a tree's, and it is its root.
    is_root: bool,
}

/// The `unfinished` definitions are not inlined, since they may yet turn out to call themselves.
pub fn simplify(book: &mut Book, unfinished: &[DefId]) {
    Simplifier::default().run(book, unfinished);
}

/// Remembers what it has made of each definition.
#[derive(Default)]
pub struct Simplifier {
    summaries: Vec<Option<Summary>>,
}

impl Simplifier {
    /// `old` has the number that each definition had.
    pub fn rename(&mut self, old: &[DefId]) {
        self.summaries = old.iter().map(|id| *self.summaries.get(id.index())?).collect();
    }

    /// For the definitions that another pass has changed.
    pub fn unsettle(&mut self, changed: &[DefId]) {
        changed.iter().for_each(|id| _ = self.summaries.get_mut(id.index()).map(Option::take));
    }

    pub fn run(&mut self, book: &mut Book, unfinished: &[DefId]) {
        let graph = Calls::new(book);
        let order = graph.callees_first(book.roots());
        let mut mentions = vec![0; book.defs.len()];
        order.iter().flat_map(|&id| graph.referred_to(id)).for_each(|to| mentions[to.index()] += 1);
        let is_within_par = graph.within_pars(book);
        // Inlining one of these would only unroll its loop, and hide the call that gives the loop its argument.
        let mut is_loop_head = graph.recursing_in_closures(book);
        unfinished.iter().for_each(|id| is_loop_head[id.index()] = true);
        let components = graph.only(|reference| !reference.fixes_signature()).components();
        let earlier = std::mem::replace(&mut self.summaries, vec![None; book.defs.len()]);
        let mut is_news = vec![false; book.defs.len()];
        for id in order {
            let at = id.index();
            let context = Context {
                has_one_caller: mentions[at] == 1,
                is_within_par: is_within_par[at],
                is_loop_head: is_loop_head[at],
            };
            let earlier = earlier.get(at).copied().flatten().filter(|it| it.is_settled && it.context == context);
            if earlier.is_some() && !graph.referred_to(id).any(|callee| is_news[callee.index()]) {
                self.summaries[at] = earlier;
                continue;
            }
            let is_settled = self.rebuild(book, id, context);
            is_news[at] = !is_settled || earlier.is_none();
            let net = &book.def(id).net;
            self.summaries[at] = Some(Summary {
                context,
                is_settled,
                size: net.size(),
                is_recursive: calls(book, id, id),
                is_straight: !net.any(|agent, _| agent.is_costly()),
                is_root: net.any(|agent, _| {
                    let on_cycle = agent.callees().iter().any(|callee| components[callee.index()] == components[at]);
                    on_cycle && agent.callees().windows(2).any(|pair| pair[0] != pair[1])
                }),
                has_par: net.any(|agent, _| agent.par().is_some()),
            });
        }
    }

    /// Says whether it is as it was.
    fn rebuild(&self, book: &mut Book, id: DefId, context: Context) -> bool {
        let in_loop = context.is_within_par || calls(book, id, id);
        let mut def = rebuild(book, id, book.def(id), in_loop, &self.summaries);
        for _ in 0..MOST_THREADINGS {
            if !thread_switches(&mut def) {
                break;
            }
            def = rebuild(book, id, &def, in_loop, &self.summaries);
        }
        let old = std::mem::replace(&mut book.defs[id.index()], def);
        self.free_inlined(book, id, &old);
        old == *book.def(id)
    }

    /// Empties the definitions that only this one called, and no longer does. Each link of a chain would else keep a copy
    /// of those after it.
    fn free_inlined(&self, book: &mut Book, id: DefId, old: &Def) {
        let mut gone = FxHashSet::default();
        old.net.visit(&mut |agent, _| {
            let is_own = |callee: &DefId| self.summaries[callee.index()].is_some_and(|it| it.context.has_one_caller);
            gone.extend(agent.op.callee().filter(is_own));
        });
        book.def(id).net.visit(&mut |agent, _| agent.callees().iter().for_each(|callee| _ = gone.remove(callee)));
        for callee in gone {
            let def = book.def(callee);
            let (mut build, _) = Build::new(def.name.clone(), def.param_types());
            let results = build.agent(Op::Fail, Vec::new(), &def.results);
            book.defs[callee.index()] = build.finish(results, &def.results);
        }
    }
}

/// Fires what can be in a definition that is not yet the Book's.
pub fn without_inlining(book: &Book, id: DefId, def: &Def) -> Def {
    rebuild(book, id, def, false, &[])
}

fn rebuild(book: &Book, id: DefId, old: &Def, in_loop: bool, summaries: &[Option<Summary>]) -> Def {
    let (name, wires, results) = (old.name.clone(), old.param_types().to_vec(), old.results.clone());
    let mut builder = Builder {
        book,
        summaries,
        id,
        in_loop,
        def: Def { name, wires, params: old.params, results, ..Def::default() },
        makers: FxHashMap::default(),
        fields: Fields::default(),
        computed: Computed::default(),
        depth: 0,
        origin: Origin::default(),
    };
    let mut net = Net::default();
    net.results = builder.expand(old, &old.param_wires().map(Port::Wire).collect::<Vec<_>>(), &mut net.agents);
    let mut def = Def { net, ..builder.def };
    drop_unused_agents(&mut def);
    def
}

fn calls(book: &Book, caller: DefId, callee: DefId) -> bool {
    book.def(caller).net.any(|agent, _| agent.callees().contains(&callee))
}

/// What the wires of the definition being copied have become.
struct Copy<'a> {
    source: &'a Def,
    ports: Vec<Port>,
}

impl Copy<'_> {
    fn ports(&self, ports: &[Port]) -> Vec<Port> {
        ports.iter().map(|&port| port.wire().map_or(port, |wire| self.ports[wire.index()])).collect()
    }
}

struct Builder<'a> {
    book: &'a Book,
    summaries: &'a [Option<Summary>],
    id: DefId,
    in_loop: bool,
    def: Def,
    /// The constructor or closure that each wire is known to carry, with its inputs.
    makers: FxHashMap<Wire, (Op, Vec<Port>)>,
    fields: Fields,
    computed: Computed,
    depth: usize,
    /// That of the agent being copied, or else of the call that it is inlined for.
    origin: Origin,
}

impl<'a> Builder<'a> {
    fn begin(source: &'a Def, arguments: &[Port]) -> Copy<'a> {
        let mut ports = arguments.to_vec();
        ports.resize(source.wires.len(), Port::Number(Scalar::Nat, 0));
        Copy { source, ports }
    }

    fn expand(&mut self, source: &'a Def, arguments: &[Port], out: &mut Vec<Agent>) -> Vec<Port> {
        self.depth += 1;
        let results = self.net(&source.net, &mut Self::begin(source, arguments), out);
        self.depth -= 1;
        results
    }

    fn net(&mut self, net: &'a Net, copy: &mut Copy<'a>, out: &mut Vec<Agent>) -> Vec<Port> {
        self.agents(&net.agents, copy, out);
        copy.ports(&net.results)
    }

    fn agents(&mut self, agents: &'a [Agent], copy: &mut Copy<'a>, out: &mut Vec<Agent>) {
        let outer = self.origin;
        for agent in agents {
            self.origin = agent.origin.or(outer);
            let inputs = copy.ports(&agent.inputs);
            let types: Vec<_> = agent.outputs.iter().map(|wire| copy.source.wires[wire.index()]).collect();
            let outputs = match &agent.op {
                Op::Switch(switch) => self.switch(switch, inputs[0], &types, copy, out),
                Op::Call(def) => self.call(*def, inputs, out),
                Op::Fork(defs) => self.fork(defs, &inputs, out),
                Op::Apply => match self.maker(inputs[0]) {
                    Some((Op::Closure(def), captures)) => self.call(*def, [captures, &inputs[1..]].concat(), out),
                    _ => self.push(Op::Apply, inputs, &types, out),
                },
                op => self.fire(op, &inputs, &types).unwrap_or_else(|| self.push(op.clone(), inputs, &types, out)),
            };
            for (wire, port) in agent.outputs.iter().zip(outputs) {
                copy.ports[wire.index()] = port;
            }
        }
        self.origin = outer;
    }

    fn push(&mut self, op: Op, inputs: Vec<Port>, types: &[Type], out: &mut Vec<Agent>) -> Vec<Port> {
        if let Some(earlier) = self.computed.find(&op, &inputs, types) {
            return earlier;
        }
        let outputs: Vec<_> = types.iter().map(|&ty| self.def.new_wire(ty)).collect();
        let ports: Vec<_> = outputs.iter().map(|&wire| Port::Wire(wire)).collect();
        self.computed.record(&op, &inputs, types, &ports);
        self.fields.record(&op, &inputs, &outputs);
        if op == Op::Cast && types[0].is_scalar() {
            self.fields.alias(inputs[0], ports[0]);
            let from = self.def.type_of(inputs[0]);
            if from.is_constructor() {
                self.computed.record(&op, &ports, &[from], &inputs);
            }
        }
        if matches!(op, Op::Make(_) | Op::Closure(_)) {
            self.makers.insert(outputs[0], (op.clone(), inputs.clone()));
        }
        out.push(Agent { op, inputs, outputs, origin: self.origin });
        ports
    }

    fn maker(&self, port: Port) -> Option<(&Op, &[Port])> {
        self.makers.get(&port.wire()?).map(|(op, inputs)| (op, &inputs[..]))
    }

    /// The outputs of an agent that can fire now.
    fn fire(&self, op: &Op, inputs: &[Port], types: &[Type]) -> Option<Vec<Port>> {
        let &first = inputs.first()?;
        match (op, self.maker(first)) {
            (Op::Cast, _) if types[0] == Type::Any => Some(vec![first]),
            (Op::Make(_), _) => self.fields.rebuilt(op, inputs).map(|value| vec![value]),
            (Op::Cast | Op::Which, _) if self.def.type_of(first) == types[0] => Some(vec![first]),
            (Op::Cast, _)
                if let (Some(id), Type::Scalar(scalar)) = (first.bits(), types[0])
                    && types[0].is_constructor() =>
            {
                Some(vec![Port::Number(scalar, id)])
            }
            (Op::Which, Some((Op::Make(id), _))) => Some(vec![Port::constructor(*id)]),
            (Op::Open(wanted), Some((Op::Make(id), fields))) if wanted == id => Some(fields.to_vec()),
            (Op::CheckIndex, _) => (first.bits()? < inputs[1].bits()?).then(|| vec![first]),
            (Op::Operate(prim), _) => operate(*prim, inputs).map(|result| vec![result]),
            _ => None,
        }
    }

    fn switch(
        &mut self,
        switch: &'a Switch,
        number: Port,
        types: &[Type],
        copy: &mut Copy<'a>,
        out: &mut Vec<Agent>,
    ) -> Vec<Port> {
        if let Some(bits) = self.computed.bits(number) {
            return self.net(switch.arm_for(bits), copy, out);
        }
        let mut arm = |case, arm| {
            let (mut agents, outside) = (Vec::new(), self.computed.enter_arm(switch, number, case));
            let results = self.net(arm, copy, &mut agents);
            self.computed.leave_arm(outside);
            Net { agents, results }
        };
        let cases = switch.cases.iter().map(|(bits, net)| (*bits, arm(Some(*bits), net))).collect();
        let default = arm(None, &switch.default);
        self.push(Op::Switch(Box::new(Switch { cases, default })), vec![number], types, out)
    }

    /// The summary of a definition that may be copied here.
    fn expandable(&self, def: DefId) -> Option<Summary> {
        (*self.summaries.get(def.index())?).filter(|summary| self.depth < DEEPEST_INLINE && !summary.is_recursive)
    }

    fn call(&mut self, def: DefId, arguments: Vec<Port>, out: &mut Vec<Agent>) -> Vec<Port> {
        let callee = self.book.def(def);
        let pays = |summary: Summary| {
            let closes_loop = || summary.size <= INLINE_IF_IT_PAYS && calls(self.book, def, self.id);
            let favoured = summary.context.has_one_caller || (self.in_loop && summary.is_straight) || closes_loop();
            let usual = if summary.has_par { INLINE_TO_FUSE } else { ALWAYS_INLINE };
            let most = if favoured { INLINE_IF_IT_PAYS } else { usual };
            summary.size <= 1 || (summary.size <= most && self.def.wires.len() < LARGEST_CALLER)
        };
        if self
            .expandable(def)
            .is_some_and(|summary| !summary.context.is_loop_head && !summary.is_root && pays(summary))
        {
            return self.expand(callee, &arguments, out);
        }
        self.push(Op::Call(def), arguments, &callee.results, out)
    }

    /// Does the cheap parts of each branch before and after the fork, so that a branch is one call and a cheap one is no
    /// branch.
    fn fork(&mut self, defs: &[DefId], mut inputs: &[Port], out: &mut Vec<Agent>) -> Vec<Port> {
        let (mut branches, mut calls) = (Vec::new(), Vec::new());
        for &def in defs {
            let callee = self.book.def(def);
            let arguments = inputs.split_off(..callee.params).expect("a fork has every branch's inputs");
            let small = self.expandable(def).filter(|summary| summary.size <= INLINE_IF_IT_PAYS);
            if small.is_some_and(|summary| summary.is_straight) {
                branches.push(Branch::Done(self.expand(callee, arguments, out)));
                continue;
            }
            let mut copy = Self::begin(callee, arguments);
            let Some((inner, captures, place)) = small.and_then(|_| self.as_one_call(&copy)) else {
                branches.push(Branch::Whole(callee.results.len()));
                calls.push((def, arguments.to_vec()));
                continue;
            };
            let (before, rest) = callee.net.agents.split_at(place);
            self.agents(before, &mut copy, out);
            let own = &rest[0].inputs[usize::from(rest[0].op == Op::Apply)..];
            calls.push((inner, [captures, copy.ports(own)].concat()));
            branches.push(Branch::Open(copy, rest));
        }
        let forked = match &calls[..] {
            [] => Vec::new(),
            [(def, arguments)] => self.call(*def, arguments.clone(), out),
            _ => {
                let types: Vec<_> = calls.iter().flat_map(|(def, _)| self.book.def(*def).results.clone()).collect();
                let (defs, arguments): (_, Vec<_>) = calls.into_iter().unzip();
                self.push(Op::Fork(defs), arguments.concat(), &types, out)
            }
        };
        let mut forked = forked.into_iter();
        let outputs = |branch| match branch {
            Branch::Done(results) => results,
            Branch::Whole(count) => forked.by_ref().take(count).collect(),
            Branch::Open(mut copy, rest) => {
                rest[0].outputs.iter().zip(&mut forked).for_each(|(wire, port)| copy.ports[wire.index()] = port);
                self.agents(&rest[1..], &mut copy, out);
                copy.ports(&copy.source.net.results)
            }
        };
        branches.into_iter().flat_map(outputs).collect()
    }

    /// If a definition is one call between cheap agents: the callee, what it has captured, and the call's place.
    fn as_one_call(&self, copy: &Copy<'a>) -> Option<(DefId, Vec<Port>, usize)> {
        let (def, mut costly) = (copy.source, 0);
        def.net.visit(&mut |agent, _| costly += usize::from(agent.is_costly()));
        let place = def.net.agents.iter().position(Agent::is_costly).filter(|_| costly == 1)?;
        // What follows the call moves past the other branches, which must not be able to tell.
        let can_wait = |agent: &Agent| is_inert(&agent.op) && !matches!(agent.op, Op::View(_));
        let call = Some(&def.net.agents[place]).filter(|_| def.net.agents[place + 1..].iter().all(can_wait))?;
        let closure = call.inputs.first().and_then(|port| port.wire()).filter(|wire| wire.index() < def.params);
        match (&call.op, closure.and_then(|wire| self.maker(copy.ports[wire.index()]))) {
            (&Op::Call(inner), _) => Some((inner, Vec::new(), place)),
            (Op::Apply, Some((&Op::Closure(inner), captures))) => Some((inner, captures.to_vec(), place)),
            _ => None,
        }
    }
}

/// A branch of a fork that is being simplified.
enum Branch<'a> {
    Done(Vec<Port>),
    /// It gives this many results.
    Whole(usize),
    /// Its call, and the agents after that.
    Open(Copy<'a>, &'a [Agent]),
}
