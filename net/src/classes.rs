//! Where a program's terms may go.
//!
//! Wires that can carry one value are in one *class*, and so are the same fields of the values in a class (after
//! Steensgaard, 1996). A closure's fields are its argument and its result. A class is *exposed* if it passes where the
//! analysis does not follow (a cell, a `par`, the host), or if it is a field of an exposed one.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::{Agent, Book, CtorId, DefId, Op, Port, Type, Wire};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Field {
    Of(CtorId, usize),
    Argument,
    Result,
}

pub struct Classes<'a> {
    book: &'a Book,
    /// Where each definition's wires start among the members. Its results follow them, and fields come last of all.
    starts: Vec<usize>,
    sets: UnionFind<usize>,
    /// For the representative of a class, a member of each of its fields' classes.
    fields: FxHashMap<usize, FxHashMap<Field, usize>>,
    exposed: Vec<Class>,
    duplicated: Vec<Class>,
    applied: Vec<Class>,
    sources: Vec<(Class, Type)>,
}

impl<'a> Classes<'a> {
    pub fn of(book: &'a Book) -> Classes<'a> {
        let mut starts = vec![0];
        book.defs.iter().for_each(|def| starts.push(starts[starts.len() - 1] + def.wires.len() + def.results.len()));
        let sets = UnionFind::new(starts[book.defs.len()]);
        let (fields, exposed, duplicated, applied, sources) = Default::default();
        let mut classes = Classes { book, starts, sets, fields, exposed, duplicated, applied, sources };
        for id in book.ids() {
            let net = &book.def(id).net;
            net.visit(&mut |agent, _| classes.agent(id, agent));
            for (index, &result) in net.results.iter().enumerate() {
                classes.flow(id, result, classes.result(id, index));
            }
        }
        let in_pars = book.references().into_iter().filter(|reference| reference.is_par);
        book.roots().chain(in_pars.map(|reference| reference.to)).for_each(|id| classes.expose(id));
        // From here on, finding a representative takes one step.
        (0..classes.sets.len()).for_each(|member| _ = classes.sets.find_mut(member));
        classes
    }

    /// Only a term has a class.
    pub fn port(&self, id: DefId, port: Port) -> Option<Class> {
        let wire = port.wire().filter(|_| self.book.def(id).type_of(port) == Type::Any)?;
        Some(self.class(self.starts[id.index()] + wire.index()))
    }

    pub fn wire(&self, id: DefId, wire: Wire) -> Option<Class> {
        self.port(id, Port::Wire(wire))
    }

    pub fn result(&self, id: DefId, index: usize) -> Option<Class> {
        let def = self.book.def(id);
        (def.results[index] == Type::Any).then(|| self.class(self.starts[id.index()] + def.wires.len() + index))
    }

    pub fn field(&self, class: Class, constructor: CtorId, index: usize) -> Option<Class> {
        Some(self.class(*self.fields.get(&class.0)?.get(&Field::Of(constructor, index))?))
    }

    /// Those that are exposed in their own right.
    pub fn exposed(&self) -> impl Iterator<Item = Class> {
        self.exposed.iter().map(|class| self.class(class.0))
    }

    /// Those that a DUP touches.
    pub fn duplicated(&self) -> impl Iterator<Item = Class> {
        self.duplicated.iter().map(|class| self.class(class.0))
    }

    /// Those that a closure takes or gives.
    pub fn applied(&self) -> impl Iterator<Item = Class> {
        self.applied.iter().map(|class| self.class(class.0))
    }

    /// The type of each value that starts in a class. That of an object is `Any`.
    pub fn sources(&self) -> impl Iterator<Item = (Class, Type)> {
        self.sources.iter().map(|&(class, ty)| (self.class(class.0), ty))
    }

    /// A test for these classes, their fields, and so on.
    pub fn with_fields<I: Iterator<Item = Class>>(&self, classes: I) -> impl Fn(Class) -> bool + use<I> {
        let (mut is_among, mut pending) = (vec![false; self.sets.len()], Vec::from_iter(classes));
        while let Some(Class(class)) = pending.pop() {
            if !std::mem::replace(&mut is_among[class], true) {
                pending.extend(self.fields.get(&class).into_iter().flatten().map(|(_, &field)| self.class(field)));
            }
        }
        move |class| is_among[class.0]
    }

    fn class(&self, member: usize) -> Class {
        Class(self.sets.find(member))
    }

    fn agent(&mut self, id: DefId, agent: &Agent) {
        let inputs: Vec<_> = agent.inputs.iter().map(|&port| self.port(id, port)).collect();
        let outputs: Vec<_> = agent.outputs.iter().map(|&wire| self.wire(id, wire)).collect();
        if let Op::Make(_) | Op::Closure(_) | Op::Text(_) = agent.op {
            self.sources.extend(outputs[0].map(|class| (class, Type::Any)));
        }
        match &agent.op {
            Op::Era | Op::Operate(_) | Op::CheckIndex | Op::Which | Op::Text(_) | Op::Watch | Op::Fail => {}
            Op::Cast => self.flow(id, agent.inputs[0], outputs[0]),
            Op::Dup => {
                self.unite(inputs[0], outputs[0]);
                self.duplicated.extend(outputs[0]);
            }
            &Op::Make(constructor) => {
                for (index, &input) in agent.inputs.iter().enumerate() {
                    let field = self.field_of(outputs[0], Field::Of(constructor, index));
                    self.flow(id, input, field);
                }
            }
            &Op::Open(constructor) | &Op::Peek(constructor) => {
                for (index, &output) in outputs.iter().enumerate() {
                    let field = self.field_of(inputs[0], Field::Of(constructor, index));
                    self.unite(field, output);
                }
            }
            &Op::Closure(def) => {
                self.pass(id, &agent.inputs, def);
                let [argument, result] = self.ends_of(outputs[0]);
                self.unite(argument, self.wire(def, Wire(inputs.len() as u32)));
                self.unite(result, self.result(def, 0));
            }
            Op::Apply => {
                let [argument, result] = self.ends_of(inputs[0]);
                self.flow(id, agent.inputs[1], argument);
                self.unite(result, outputs[0]);
                // What is no closure is erased, and what that gives is not known.
                self.exposed.extend(outputs[0].filter(|_| inputs[0].is_none()));
            }
            Op::Call(_) | Op::Loop(_) | Op::Next(_) | Op::Fork(_) => {
                for call in agent.branches(self.book) {
                    self.pass(id, call.inputs, call.def);
                    for (index, &output) in call.outputs.iter().enumerate() {
                        self.unite(self.wire(id, output), self.result(call.def, index));
                    }
                }
            }
            Op::Switch(switch) => {
                for (&result, &output) in switch.arms().flat_map(|arm| arm.results.iter().zip(&outputs)) {
                    self.flow(id, result, output);
                }
            }
            Op::Offload | Op::Trace | Op::Par(_) | Op::View(_) => {
                self.exposed.extend(inputs.into_iter().chain(outputs).flatten());
            }
        }
    }

    fn pass(&mut self, caller: DefId, arguments: &[Port], callee: DefId) {
        for (&argument, param) in arguments.iter().zip(self.book.def(callee).param_wires()) {
            self.flow(caller, argument, self.wire(callee, param));
        }
    }

    fn flow(&mut self, id: DefId, port: Port, to: Option<Class>) {
        match self.book.def(id).type_of(port) {
            Type::Any => self.unite(self.port(id, port), to),
            ty => self.sources.extend(to.map(|class| (class, ty))),
        }
    }

    /// For a definition that has unseen callers.
    fn expose(&mut self, id: DefId) {
        let def = self.book.def(id);
        let params = def.param_wires().map(|param| self.wire(id, param));
        let exposed: Vec<_> = params.chain((0..def.results.len()).map(|index| self.result(id, index))).collect();
        self.exposed.extend(exposed.into_iter().flatten());
    }

    fn ends_of(&mut self, closure: Option<Class>) -> [Option<Class>; 2] {
        let ends = [Field::Argument, Field::Result].map(|end| self.field_of(closure, end));
        self.applied.extend(ends.into_iter().flatten());
        ends
    }

    fn field_of(&mut self, value: Option<Class>, field: Field) -> Option<Class> {
        let fields = self.fields.entry(self.sets.find_mut(value?.0)).or_default();
        Some(Class(*fields.entry(field).or_insert_with(|| self.sets.new_set())))
    }

    fn unite(&mut self, one: Option<Class>, other: Option<Class>) {
        let mut pending = Vec::from_iter(one.zip(other).map(|(one, other)| (one.0, other.0)));
        while let Some((one, other)) = pending.pop() {
            let classes = [one, other].map(|member| self.sets.find_mut(member));
            if !self.sets.union(one, other) {
                continue;
            }
            let mut fields = classes.map(|class| self.fields.remove(&class).unwrap_or_default());
            fields.sort_by_key(FxHashMap::len);
            let [fewer, mut more] = fields;
            for (key, field) in fewer {
                pending.extend(more.insert(key, field).map(|known| (known, field)));
            }
            self.fields.insert(self.sets.find_mut(one), more);
        }
    }
}
