//! A `par` agent and its body, taken apart so that views and values can come and go.

use crate::build::{Build, Copy};
use crate::optimise::prune::drop_unused_agents;
use crate::optimise::uses::Uses;
use crate::{Access, Agent, Book, Def, Net, Op, Origin, Par, Port, Type, Wire};

pub struct Draft {
    /// Its `views` and `body` are made anew at the end.
    pub par: Par,
    pub origin: Origin,
    pub count: Port,
    pub own_input: Option<Port>,
    pub own_outputs: Vec<Wire>,
    pub views: Vec<View>,
    pub env: Vec<Binding>,
    /// The ports below are this one's, and any of its wires may be a parameter.
    pub body: Build,
    pub index: Port,
    pub value: Vec<Port>,
}

#[derive(Clone)]
pub struct View {
    pub access: Access,
    pub inputs: Vec<Port>,
    pub output: Option<Wire>,
    pub params: Vec<Port>,
    pub results: Vec<Port>,
}

/// A port outside, and the parameter that has its value in the body.
#[derive(Clone, Copy)]
pub struct Binding {
    pub outer: Port,
    pub inner: Port,
}

impl Draft {
    pub fn of(book: &Book, agent: &Agent) -> Draft {
        let par = agent.par().expect("it is a `par`").clone();
        let (body, index) = Build::new(book.def(par.body).name.clone(), &[Type::U32]);
        let mut draft = Draft {
            par,
            origin: agent.origin,
            count: agent.inputs[0],
            own_input: None,
            own_outputs: Vec::new(),
            views: Vec::new(),
            env: Vec::new(),
            body,
            index: index[0],
            value: Vec::new(),
        };
        draft.append(book, agent, &[]);
        draft
    }

    pub fn params(&mut self, types: &[Type]) -> Vec<Port> {
        types.iter().map(|&ty| Port::Wire(self.body.def.new_wire(ty))).collect()
    }

    /// Adds the body, views and value of an agent with the same count. `links` has, for each of its views, the view
    /// here whose new cell it reads or updates, if there is one.
    pub fn append(&mut self, book: &Book, agent: &Agent, links: &[Option<usize>]) {
        let par = agent.par().expect("it is a `par`");
        let (inputs, outputs) = (par.split_inputs(&agent.inputs), par.split_outputs(&agent.outputs));
        let link = |index: usize| links.get(index).copied().flatten();
        let mut passed = Vec::new();
        for (index, access) in par.views.iter().enumerate() {
            let made = link(index).map(|view| self.views[view].results.clone());
            passed.push(made.unwrap_or_else(|| self.params(&access.passes(book))));
        }
        let env = self.params(par.env_types(book));
        self.env.extend(inputs.env.iter().zip(&env).map(|(&outer, &inner)| Binding { outer, inner }));
        let results = self.body.inline(book.def(par.body), &[vec![self.index], passed.concat(), env].concat());
        let results = par.split_results(book, &results);
        for (index, (&access, params)) in par.views.iter().zip(passed).enumerate() {
            let (output, results) = (outputs.views[index], results.views[index].to_vec());
            match link(index) {
                None => self.views.push(View { access, inputs: inputs.views[index].to_vec(), output, params, results }),
                Some(_) if access.is_read() => {}
                Some(view) => (self.views[view].output, self.views[view].results) = (output, results),
            }
        }
        self.value.extend(results.value);
        self.own_outputs.extend(outputs.own);
        self.own_input = inputs.own;
    }

    fn results(&self) -> Vec<Port> {
        self.views.iter().flat_map(|view| &view.results).chain(&self.value).copied().collect()
    }

    /// Drops the agents of the body that nothing needs, and says what is used then.
    pub fn uses(&mut self) -> Uses {
        self.body.def.net = Net { agents: std::mem::take(&mut self.body.agents), results: self.results() };
        drop_unused_agents(&mut self.body.def);
        let uses = Uses::new(&self.body.def);
        self.body.agents = std::mem::take(&mut self.body.def.net).agents;
        uses
    }

    /// Gives the wires of the body that were parameters their values from other ports, of types that fit.
    pub fn define(&mut self, params: &[Port], values: &[Port]) {
        let connect = |(param, &value): (&Port, &Port)| param.wire().map(|wire| Agent::connect(value, wire));
        self.body.agents.splice(..0, params.iter().zip(values).filter_map(connect));
    }

    /// The parameter that has the value of a port outside.
    pub fn bind(&mut self, outer: Port, ty: Type) -> Port {
        let inner = self.params(&[ty])[0];
        self.env.push(Binding { outer, inner });
        inner
    }

    pub fn finish(mut self, book: &mut Book) -> Agent {
        let passed =
            self.views.iter().flat_map(|view| &view.params).chain(self.env.iter().map(|binding| &binding.inner));
        let params: Vec<_> = [&self.index].into_iter().chain(passed).copied().collect();
        // A port may be of a narrower type than the result that it gives.
        let mut types: Vec<_> = self.views.iter().flat_map(|view| self.par.takes_back(book, view.access)).collect();
        types.extend(self.value_types(book));
        let (mut build, ports) = Build::new(self.body.def.name.clone(), &self.body.types(&params));
        let results = self.results();
        let source: Def = self.body.def;
        let mut copy = Copy::new(&source, &[]);
        params.iter().zip(ports).for_each(|(param, port)| copy.set(param.wire().expect("it is a wire"), port));
        self.body.agents.iter().for_each(|agent| build.copy(&mut copy, agent));
        self.par.body = book.add(build.finish(copy.ports(&results), &types));
        self.par.views = self.views.iter().map(|view| view.access).collect();

        let views = self.views.iter().flat_map(|view| &view.inputs).copied();
        let env = self.env.iter().map(|binding| binding.outer);
        let inputs = [self.count].into_iter().chain(views).chain(self.own_input).chain(env).collect();
        let outputs = self.views.iter().filter_map(|view| view.output).chain(self.own_outputs).collect();
        Agent { op: Op::Par(Box::new(self.par)), inputs, outputs, origin: self.origin }
    }

    fn value_types(&self, book: &Book) -> Vec<Type> {
        match (self.par.cell.filter(|_| self.par.kind.deposits()), self.par.combine) {
            (Some(cell), _) => [vec![Type::U32], cell.wires(book)].concat(),
            (None, Some(combine)) => book.def(combine).results.clone(),
            (None, None) => Vec::new(),
        }
    }
}
