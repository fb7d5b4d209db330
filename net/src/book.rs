//! Definitions and the Book that holds them.

use super::agent::{Agent, Op, Port, Switch, Type, Wire};
use super::interface::Export;
use super::{Known, Layout, RangeFork, Remark, Scalar, Source};
use bend_machine::object::BARE_FIELDS;
use bend_machine::term::MOST_LABEL;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub u32);

impl DefId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CtorId(pub u32);

impl From<Known> for CtorId {
    fn from(known: Known) -> CtorId {
        CtorId(known as u32)
    }
}

/// A program as nets.
///
/// Lowering may give a wire any number of consumers. [`optimise`](crate::optimise()) ends by adding the DUP and ERA
/// agents that leave exactly one, and only such a Book is printed or run.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Book {
    pub constructors: Vec<Constructor>,
    /// Of the records that lie flat in cells.
    pub layouts: Vec<Layout>,
    pub defs: Vec<Def>,
    /// Takes nothing and gives one value.
    pub main: DefId,
    /// If `main` gives an action, the continuation that ends one: it wraps its argument in `Emit`.
    pub finish: Option<DefId>,
    pub exports: Vec<Export>,
    /// Whether two live arrays may name the same cells, or a closure have two holders. Either takes `@unsafe`.
    pub aliases_arrays: bool,
    /// Places in the source, as `FILE:LINE:COLUMN`. Agents name them by number, from one.
    pub sites: Vec<String>,
    /// What each [`Origin`](super::Origin) stands for.
    pub origins: Vec<Source>,
    /// From lowering, for the pass `ranges`.
    pub range_forks: Vec<RangeFork>,
    /// What the passes made of the program's loops.
    pub remarks: Vec<Remark>,
    /// Whether it will run on a GPU, which pays more for a fork and less for a table of a tree's leaves.
    pub is_for_device: bool,
    /// Whether the back ends keep track of origins.
    pub is_profiled: bool,
    /// Whether fused rules check the ownership facts that they would otherwise trust.
    pub checks_facts: bool,
}

/// A constructor, or the request that an effect makes: its arguments and then its continuation.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Constructor {
    pub name: String,
    /// Each is a term, or a number of one type. Such a number has no box, however wide it is.
    pub fields: Vec<Type>,
    /// Whether no constructor of its datatype has a field.
    pub is_enum: bool,
}

impl Constructor {
    /// The type of its only field, if that is a number which the term itself holds, so that nothing is allocated.
    pub fn packs(&self) -> Option<Scalar> {
        if let [Type::Scalar(scalar)] = self.fields[..] {
            Some(scalar).filter(|_| self.bare_fields() == 0)
        } else {
            None
        }
    }

    /// A bit for each field that holds 64 bits of a number, and so is no term.
    pub fn bare_fields(&self) -> u32 {
        self.fields.iter().rfold(0, |mask, ty| mask << 1 | u32::from(ty.is_wide()))
    }
}

/// The names and field counts of [`Known`], in its order.
const KNOWN: [(&str, usize); Known::Handle as usize + 1] = [
    ("False", 0),
    ("True", 0),
    ("LT", 0),
    ("EQ", 0),
    ("GT", 0),
    ("$erased", 0),
    ("Unit", 0),
    ("Tuple", 2),
    ("Nil", 0),
    ("Con", 2),
    ("SNil", 0),
    ("SCon", 2),
    ("None", 0),
    ("Some", 1),
    ("Fail", 1),
    ("Done", 1),
    ("Emit", 1),
    ("Halt", 2),
    ("$handle", 1),
];

const ENUMS: [&str; 6] = ["False", "True", "LT", "EQ", "GT", "Unit"];

impl Default for Book {
    /// A Book with the [`Known`] constructors and no definitions.
    fn default() -> Book {
        let constructors = KNOWN
            .iter()
            .map(|&(name, fields)| Constructor {
                name: name.to_owned(),
                fields: vec![Type::Any; fields],
                is_enum: ENUMS.contains(&name),
            })
            .collect();
        Book {
            constructors,
            layouts: Vec::new(),
            defs: Vec::new(),
            main: DefId(0),
            finish: None,
            exports: Vec::new(),
            aliases_arrays: false,
            sites: Vec::new(),
            origins: Vec::new(),
            range_forks: Vec::new(),
            remarks: Vec::new(),
            is_for_device: false,
            is_profiled: false,
            checks_facts: false,
        }
    }
}

impl Book {
    /// The number that every Book gives to this constructor of Base, if it is [`Known`].
    pub fn known(name: &str) -> Option<CtorId> {
        KNOWN.iter().position(|&(known, _)| known == name).map(|index| CtorId(index as u32))
    }

    /// Adds a constructor. A field whose type the heap's layout has no room to record becomes a term.
    pub fn declare(&mut self, name: String, mut fields: Vec<Type>) -> CtorId {
        let id = self.constructors.len() as u32;
        for (index, ty) in (0..).zip(&mut fields) {
            if !ty.is_scalar() || id >= MOST_LABEL || (ty.is_wide() && index >= BARE_FIELDS) {
                *ty = Type::Any;
            }
        }
        self.constructors.push(Constructor { name, fields, is_enum: false });
        CtorId(id)
    }

    /// Adds a constructor of a datatype none of whose constructors has a field.
    pub fn declare_enum(&mut self, name: String) -> CtorId {
        self.constructors.push(Constructor { name, fields: Vec::new(), is_enum: true });
        CtorId(self.constructors.len() as u32 - 1)
    }

    /// Fused rules trust that a closure has one holder, unless `@unsafe` code may have copied it.
    pub fn checks_closures(&self) -> bool {
        self.checks_facts && !self.aliases_arrays
    }

    pub fn def(&self, def: DefId) -> &Def {
        &self.defs[def.index()]
    }

    /// No view in a run has more axes.
    pub fn most_rank(&self) -> u32 {
        let signatures = self.exports.iter().map(|export| &export.signature);
        let given = signatures.flat_map(|it| it.params.iter().flat_map(|param| it.tensors(&param.ty)));
        let mut most = given.map(|tensor| tensor.rank).fold(1, u32::max);
        for def in &self.defs {
            def.net.visit(&mut |agent, _| most = most.max(if let Op::View(op) = agent.op { op.rank() } else { 1 }));
        }
        most
    }

    /// The number that the next definition will have, by which it can call itself.
    pub fn next_id(&self) -> DefId {
        DefId(self.defs.len() as u32)
    }

    pub fn add(&mut self, def: Def) -> DefId {
        self.defs.push(def);
        DefId(self.defs.len() as u32 - 1)
    }

    pub fn constructor(&self, id: CtorId) -> &Constructor {
        &self.constructors[id.0 as usize]
    }

    pub fn ids(&self) -> impl Iterator<Item = DefId> + use<> {
        (0..self.defs.len() as u32).map(DefId)
    }

    /// Whether the definition tail-calls itself.
    pub fn is_loop(&self, id: DefId) -> bool {
        self.def(id).net.any(|agent, is_tail| is_tail && agent.op.callee() == Some(id))
    }

    pub fn offloads(&self) -> bool {
        self.defs.iter().any(|def| def.net.any(|agent, _| agent.op == Op::Offload))
    }

    /// Whether it may write a trace, which only the CPU can.
    pub fn traces(&self) -> bool {
        let writes = |agent: &Agent, _| agent.op == Op::Trace && agent.inputs[1] == Port::u32(0);
        self.defs.iter().any(|def| def.net.any(writes))
    }

    /// Makes a Book that runs in one heap.
    pub fn apply_in_place_of_offloads(&mut self) {
        for def in &mut self.defs {
            def.net.visit_mut(&mut |agent| {
                if agent.op == Op::Offload {
                    agent.op = Op::Apply;
                    agent.inputs.push(Port::constructor(Known::Erased.into()));
                }
            });
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = DefId> + use<> {
        let exports: Vec<_> = self.exports.iter().map(|export| export.def).collect();
        [self.main].into_iter().chain(self.finish).chain(exports)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Def {
    pub name: String,
    /// The type of each wire.
    pub wires: Vec<Type>,
    /// How many of the first wires are the parameters.
    pub params: usize,
    /// The parameters that are only read: the caller keeps them, and no count changes.
    pub borrowed: Vec<Wire>,
    pub results: Vec<Type>,
    pub net: Net,
}

impl Def {
    pub fn new_wire(&mut self, ty: Type) -> Wire {
        self.wires.push(ty);
        Wire(self.wires.len() as u32 - 1)
    }

    pub fn type_of(&self, port: Port) -> Type {
        match port {
            Port::Wire(wire) => self.wires[wire.index()],
            Port::Number(scalar, _) => Type::Scalar(scalar),
        }
    }

    pub fn param_types(&self) -> &[Type] {
        &self.wires[..self.params]
    }

    pub fn param_wires(&self) -> impl Iterator<Item = Wire> + use<> {
        (0..self.params as u32).map(Wire)
    }

    pub fn ends_in_apply(&self) -> bool {
        self.net.any(|agent, is_tail| is_tail && agent.op == Op::Apply)
    }

    pub fn borrowed_params(&self) -> impl Iterator<Item = bool> {
        self.param_wires().map(|wire| self.borrowed.contains(&wire))
    }
}

/// Agents in the order in which they fire, and the ports that carry the results.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Net {
    pub agents: Vec<Agent>,
    pub results: Vec<Port>,
}

impl Net {
    /// Whether the last agent's outputs are exactly the results, so that nothing is left to do after it.
    pub fn ends_in_tail(&self) -> bool {
        self.agents
            .last()
            .is_some_and(|last| last.outputs.iter().map(|&wire| Port::Wire(wire)).eq(self.results.iter().copied()))
    }

    /// The agent in tail position, and those before it.
    pub fn tail(&self) -> Option<(&Agent, &[Agent])> {
        self.agents.split_last().filter(|_| self.ends_in_tail())
    }

    pub fn tail_switch(&self) -> Option<&Switch> {
        if let Op::Switch(switch) = &self.tail()?.0.op { Some(switch) } else { None }
    }

    /// The nets that end its paths: itself, or those of the arms of a switch in tail position.
    pub fn endings(&self) -> Vec<&Net> {
        let (mut endings, mut pending) = (Vec::new(), vec![self]);
        while let Some(net) = pending.pop() {
            match net.tail_switch() {
                Some(switch) => pending.extend(switch.arms()),
                None => endings.push(net),
            }
        }
        endings
    }

    /// Visits every agent, those in arms too, and says whether it is in tail position.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Agent, bool)) {
        self.visit_from(true, visitor);
    }

    fn visit_from<'a>(&'a self, is_tail: bool, visitor: &mut impl FnMut(&'a Agent, bool)) {
        for (index, agent) in self.agents.iter().enumerate() {
            let is_tail = is_tail && index + 1 == self.agents.len() && self.ends_in_tail();
            visitor(agent, is_tail);
            if let Op::Switch(switch) = &agent.op {
                switch.arms().for_each(|arm| arm.visit_from(is_tail, visitor));
            }
        }
    }

    pub fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Agent)) {
        for agent in &mut self.agents {
            visitor(agent);
            if let Op::Switch(switch) = &mut agent.op {
                switch.arms_mut().for_each(|arm| arm.visit_mut(visitor));
            }
        }
    }

    pub fn any(&self, mut test: impl FnMut(&Agent, bool) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |agent, is_tail| found |= test(agent, is_tail));
        found
    }

    /// The number of agents.
    pub fn size(&self) -> usize {
        self.agents.iter().map(Agent::size).sum()
    }

    /// Replaces every mention of each wire. One that an agent produces must be replaced by a wire.
    pub fn substitute(&mut self, replacement: &impl Fn(Wire) -> Port) {
        let replace =
            |ports: &mut [Port]| ports.iter_mut().for_each(|port| *port = port.wire().map_or(*port, replacement));
        for agent in &mut self.agents {
            replace(&mut agent.inputs);
            agent.outputs.iter_mut().for_each(|wire| *wire = replacement(*wire).wire().unwrap_or(*wire));
            if let Op::Switch(switch) = &mut agent.op {
                switch.arms_mut().for_each(|arm| arm.substitute(replacement));
            }
        }
        replace(&mut self.results);
    }
}
