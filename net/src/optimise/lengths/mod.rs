//! Replaces the measure of a view with a number that is known to equal it: a literal, or the length it was made with.
//!
//! That shows two loops to have one index space, and gives a loop over the parts of an array a literal step.

mod literal;
mod masks;
mod roots;

use literal::Literals;
pub use masks::write_out_masks;
use roots::{Given, Roots};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::{guard, only_fails};
use crate::build::{Build, NO_SITE};
use crate::{Agent, Axis, Book, Calls, Def, DefId, Known, Net, Op, Port, Scalar, Selection, Type, ViewOp, Wire};

/// What is known of the views of each definition, until its wires are named afresh.
pub struct Lengths {
    /// For each definition, what its results are.
    given: Vec<Vec<Given>>,
    roots: Vec<Option<Roots>>,
    literals: Literals,
    /// Views, by their roots, each with a number that is its length.
    equal: FxHashSet<(DefId, Wire, Port)>,
}

impl Lengths {
    pub fn literal(&self, id: DefId, view: Port, axis: Axis) -> Option<u32> {
        self.literals.extents(id, view).along(axis)
    }

    /// For each result of another spelling of a definition, the parameter whose view it is.
    pub fn given_back(&mut self, book: &Book, id: DefId, def: &Def) -> Vec<Option<usize>> {
        self.given.resize(book.defs.len(), Vec::new());
        Roots::of(book, id, def, &mut self.given);
        self.given[id.index()]
            .iter()
            .map(|given| if let Given::Param(param) = *given { Some(param) } else { None })
            .collect()
    }

    fn root(&self, id: DefId, view: Port) -> Option<Wire> {
        self.roots.get(id.index())?.as_ref()?.of_port(view)
    }

    pub fn is_exactly(&self, id: DefId, view: Port, count: Port) -> bool {
        self.literal(id, view, Axis::FIRST).map(Port::u32) == Some(count)
            || self.root(id, view).is_some_and(|root| self.equal.contains(&(id, root, count)))
    }

    pub fn is_at_least(&self, id: DefId, view: Port, count: Port) -> bool {
        let literals = self.literal(id, view, Axis::FIRST).zip(count.bits());
        literals.is_some_and(|(length, count)| u64::from(length) >= count) || self.is_exactly(id, view, count)
    }
}

/// Also gives the definitions that it has changed.
pub fn fold_lengths(book: &mut Book) -> (Lengths, Vec<DefId>) {
    let order = Calls::new(book).callees_first(book.roots());
    let mut given = vec![Vec::new(); book.defs.len()];
    let mut roots: Vec<_> = book.ids().map(|_| None).collect();
    order.iter().for_each(|&id| roots[id.index()] = Some(Roots::of(book, id, book.def(id), &mut given)));
    let literals = Literals::of(book, &roots);
    let mut lengths = Lengths { given, roots, literals, equal: FxHashSet::default() };
    let mut changed = Vec::new();
    for id in order {
        let mut def = std::mem::take(&mut book.defs[id.index()]);
        let (mut net, build) = (std::mem::take(&mut def.net), Build::within(def));
        let mut folder =
            Folder { lengths: &mut lengths, id, build, known: FxHashMap::default(), log: Vec::new(), changed: false };
        folder.net(&mut net);
        changed.extend(folder.changed.then_some(id));
        book.defs[id.index()] = Def { net, ..folder.build.def };
    }
    (lengths, changed)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// That of the view with this root.
    Extent(Wire, Axis),
    /// Says that this number is not zero: it is the length of an array, or an extent that an index has been checked by.
    IsPositive(Port),
    /// Two, to this power.
    Power(Port),
}

struct Folder<'a> {
    lengths: &'a mut Lengths,
    id: DefId,
    build: Build,
    /// On the current path.
    known: FxHashMap<Fact, Port>,
    log: Vec<Fact>,
    changed: bool,
}

impl Folder<'_> {
    fn net(&mut self, net: &mut Net) {
        if only_fails(net) {
            return;
        }
        let (outer, mark) = (std::mem::take(&mut self.build.agents), self.log.len());
        for mut agent in std::mem::take(&mut net.agents) {
            self.build.origin = agent.origin;
            if let Op::Switch(switch) = &mut agent.op {
                switch.arms_mut().for_each(|arm| self.net(arm));
            }
            if let Some(port) = self.fold(&agent) {
                self.changed = true;
                self.build.agents.push(Agent::connect(port, agent.outputs[0]));
            } else {
                self.record(&agent);
                self.build.agents.push(agent);
            }
        }
        self.log.drain(mark..).for_each(|fact| _ = self.known.remove(&fact));
        net.agents = std::mem::replace(&mut self.build.agents, outer);
    }

    fn learn(&mut self, fact: Fact, port: Port) {
        self.known.entry(fact).or_insert_with(|| {
            self.log.push(fact);
            port
        });
    }

    fn learn_extent(&mut self, view: Port, axis: Axis, extent: Port) {
        let Some(root) = self.lengths.root(self.id, view) else { return };
        self.learn(Fact::Extent(root, axis), extent);
        self.lengths.equal.extend((axis == Axis::FIRST).then_some((self.id, root, extent)));
    }

    fn learn_shape(&mut self, view: Port, extents: &[Port]) {
        (0..).zip(extents).for_each(|(axis, &extent)| self.learn_extent(view, Axis(axis), extent));
    }

    fn record(&mut self, agent: &Agent) {
        let (inputs, output) = (&agent.inputs, || Port::Wire(agent.outputs[0]));
        match &agent.op {
            Op::Operate(prim) if prim.entry().name == "U32.shln" && inputs[0] == Port::u32(1) => {
                self.learn(Fact::Power(inputs[1]), output());
            }
            &Op::View(ViewOp::Extent(axis)) => self.learn_extent(inputs[0], axis, output()),
            &Op::View(ViewOp::NewTensor(rank)) => self.learn_shape(output(), &inputs[..rank as usize]),
            &Op::View(ViewOp::Reshape(rank)) => self.learn_shape(output(), &inputs[1..=rank as usize]),
            &Op::View(ViewOp::Select(Selection::Range(axis))) => self.learn_extent(output(), axis, inputs[2]),
            Op::View(ViewOp::New) if inputs[0].wire().is_some() => {
                let known = self.known.get(&Fact::Power(inputs[0])).copied();
                let length = known.unwrap_or_else(|| self.build.op("U32.shln", &[Port::u32(1), inputs[0]]));
                self.learn_shape(output(), &[length]);
                self.learn(Fact::IsPositive(length), length);
            }
            Op::CheckIndex => self.learn(Fact::IsPositive(inputs[1]), inputs[1]),
            Op::Par(par) => {
                par.slices(&agent.outputs)
                    .into_iter()
                    .for_each(|slice| self.learn_shape(Port::Wire(slice), &inputs[..1]));
            }
            _ => {}
        }
    }

    fn extent(&self, view: Port, axis: Axis) -> Option<Port> {
        let literal = self.lengths.literal(self.id, view, axis).map(Port::u32);
        literal.or_else(|| self.known.get(&Fact::Extent(self.lengths.root(self.id, view)?, axis)).copied())
    }

    /// What the agent's one output is known to be.
    fn fold(&mut self, agent: &Agent) -> Option<Port> {
        let is_positive = |port: Port| self.known.contains_key(&Fact::IsPositive(port));
        let truth = |known: Known| Some(Port::constructor(known.into()));
        match (&agent.op, &agent.inputs[..]) {
            (&Op::View(ViewOp::Extent(axis)), &[view]) => self.extent(view, axis),
            (Op::View(ViewOp::AsArray), &[view, site]) => {
                let length = self.extent(view, Axis::FIRST)?;
                self.expect_power_of_two(length, site);
                Some(view)
            }
            (Op::Operate(prim), &[length]) if prim.entry().name == "U32.is_zero" && is_positive(length) => {
                truth(Known::False)
            }
            (Op::Operate(prim), &[length, Port::Number(_, 0)])
                if prim.entry().name == "U32.is_le" && is_positive(length) =>
            {
                truth(Known::False)
            }
            _ => None,
        }
    }

    fn expect_power_of_two(&mut self, length: Port, site: Port) {
        let less = self.build.op("U32.sub", &[length, Port::u32(1)]);
        let up_to_lowest_bit = self.build.op("U32.xor", &[length, less]);
        let holds = self.build.op("U32.is_lt", &[less, up_to_lowest_bit]);
        guard(&mut self.build, holds, |build| {
            let slice = build.view(ViewOp::NEW_SLICE, &[length, Port::Number(Scalar::U8, 0), NO_SITE], Type::Array);
            build.view(ViewOp::AsArray, &[slice, site], Type::Array);
        });
    }
}
