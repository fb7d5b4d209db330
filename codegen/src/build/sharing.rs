//! Finds the values that never have a second holder, so that a rule may take them apart without reading their counts.
//!
//! Wires that can carry one value are in one class, and so are the same fields of the values in a class (after
//! Steensgaard, 1996). A class is shared if a DUP touches it, if it passes where the analysis does not follow (a cell,
//! an application, a kernel, the host), or if it is a field of a shared class.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use bend_net::{Agent, Book, CtorId, DefId, Op, Port, Type, Wire};

pub struct Sharing {
    /// Where each definition's wires start among all the wires. Its results follow them.
    starts: Vec<usize>,
    is_shared: Vec<bool>,
}

impl Sharing {
    /// Nothing is known of a program with `@unsafe`, which can share even a closure's captures.
    pub fn of(book: &Book) -> Option<Sharing> {
        (!book.aliases_arrays).then(|| Classes::of(book).spread())
    }

    pub fn is_unique(&self, id: DefId, wire: Wire) -> bool {
        !self.is_shared[self.starts[id.index()] + wire.index()]
    }
}

struct Classes<'a> {
    book: &'a Book,
    starts: Vec<usize>,
    sets: UnionFind<usize>,
    /// For the representative of a class, a member of each of its fields' classes.
    fields: FxHashMap<usize, FxHashMap<(CtorId, usize), usize>>,
    /// Members of the classes that are shared in their own right.
    shared: Vec<usize>,
}

impl<'a> Classes<'a> {
    fn of(book: &'a Book) -> Classes<'a> {
        let mut starts = vec![0];
        book.defs.iter().for_each(|def| starts.push(starts[starts.len() - 1] + def.wires.len() + def.results.len()));
        let sets = UnionFind::new(starts[book.defs.len()]);
        let mut classes = Classes { book, starts, sets, fields: FxHashMap::default(), shared: Vec::new() };
        for id in book.ids() {
            let net = &book.def(id).net;
            net.visit(&mut |agent, _| classes.agent(id, agent));
            for (index, &result) in net.results.iter().enumerate() {
                classes.unite(classes.port(id, result), classes.result(id, index));
            }
        }
        let in_kernels = book.references().into_iter().filter(|reference| reference.is_par);
        book.roots().chain(in_kernels.map(|reference| reference.to)).for_each(|id| classes.expose(id, 0));
        classes
    }

    /// Only a term has a class.
    fn port(&self, id: DefId, port: Port) -> Option<usize> {
        port.wire()
            .filter(|_| self.book.def(id).type_of(port) == Type::Any)
            .map(|wire| self.starts[id.index()] + wire.index())
    }

    fn wire(&self, id: DefId, wire: Wire) -> Option<usize> {
        self.port(id, Port::Wire(wire))
    }

    fn result(&self, id: DefId, index: usize) -> Option<usize> {
        let def = self.book.def(id);
        (def.results[index] == Type::Any).then_some(self.starts[id.index()] + def.wires.len() + index)
    }

    fn agent(&mut self, id: DefId, agent: &Agent) {
        let inputs: Vec<_> = agent.inputs.iter().map(|&port| self.port(id, port)).collect();
        let outputs: Vec<_> = agent.outputs.iter().map(|&wire| self.wire(id, wire)).collect();
        match &agent.op {
            Op::Era | Op::Operate(_) | Op::CheckIndex | Op::Which | Op::Text(_) | Op::Watch | Op::Fail => {}
            Op::Cast => self.unite(inputs[0], outputs[0]),
            Op::Dup => {
                self.unite(inputs[0], outputs[0]);
                self.shared.extend(outputs[0]);
            }
            Op::Make(constructor) => self.unite_fields(outputs[0], *constructor, &inputs),
            Op::Open(constructor) | Op::Peek(constructor) => self.unite_fields(inputs[0], *constructor, &outputs),
            Op::Closure(def) => {
                self.pass(id, &agent.inputs, *def);
                self.expose(*def, inputs.len());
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
                    self.unite(self.port(id, result), output);
                }
            }
            Op::Apply | Op::Offload | Op::Trace | Op::Par(_) | Op::View(_) => {
                self.shared.extend(inputs.into_iter().chain(outputs).flatten());
            }
        }
    }

    fn pass(&mut self, caller: DefId, arguments: &[Port], callee: DefId) {
        for (&argument, param) in arguments.iter().zip(self.book.def(callee).param_wires()) {
            self.unite(self.port(caller, argument), self.wire(callee, param));
        }
    }

    /// For a definition that has unseen callers, who give it all but its first `captures` arguments.
    fn expose(&mut self, id: DefId, captures: usize) {
        let def = self.book.def(id);
        let params = def.param_wires().skip(captures).map(|param| self.wire(id, param));
        let exposed: Vec<_> = params.chain((0..def.results.len()).map(|index| self.result(id, index))).collect();
        self.shared.extend(exposed.into_iter().flatten());
    }

    fn unite_fields(&mut self, value: Option<usize>, constructor: CtorId, fields: &[Option<usize>]) {
        let Some(value) = value else { return };
        for (index, field) in fields.iter().enumerate().filter_map(|(index, &field)| Some((index, field?))) {
            let class = self.sets.find_mut(value);
            let known = *self.fields.entry(class).or_default().entry((constructor, index)).or_insert(field);
            self.unite(Some(known), Some(field));
        }
    }

    fn unite(&mut self, one: Option<usize>, other: Option<usize>) {
        let mut pending = Vec::from_iter(one.zip(other));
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

    fn spread(mut self) -> Sharing {
        let mut is_shared = vec![false; self.starts[self.book.defs.len()]];
        while let Some(member) = self.shared.pop() {
            let class = self.sets.find_mut(member);
            is_shared[class] = true;
            self.shared.extend(self.fields.remove(&class).unwrap_or_default().into_values());
        }
        let is_shared = self.sets.into_labeling().into_iter().map(|class| is_shared[class]).collect();
        Sharing { starts: self.starts, is_shared }
    }
}
