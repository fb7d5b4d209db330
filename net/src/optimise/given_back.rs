//! Finds the data that a definition takes apart only to give back as it was.
//!
//! That is how affine code reads a value that its caller still needs: `Map.has` answers the map, and a `Bool`. Without
//! that result the rebuilding is dead code, the caller uses its own argument again, and the definition borrows it.

use rustc_hash::FxHashMap;

use super::rebuilt::Fields;
use crate::{Agent, Book, Calls, Def, DefId, Net, Op, Port, Scalar, Type, Wire};

/// Pairs of a result and a parameter that are tried in one definition, each by a walk of it.
const MOST_GUESSES: usize = 32;

/// For each result of a definition, the parameter that it always equals. Empty if there is none.
type Identities = Vec<Option<usize>>;

/// Says whether it found any.
pub fn drop_results_given_back(book: &mut Book) -> bool {
    let mut identities = vec![Identities::new(); book.defs.len()];
    let mut is_fixed = vec![false; book.defs.len()];
    let calls = Calls::new(book);
    calls.references().for_each(|reference| is_fixed[reference.to.index()] |= reference.fixes_signature());
    book.roots().for_each(|root| is_fixed[root.index()] = true);
    for id in calls.callees_first(book.roots()).into_iter().filter(|id| !is_fixed[id.index()]) {
        identities[id.index()] = find(book, id, &mut identities);
    }
    if identities.iter().all(Vec::is_empty) {
        return false;
    }
    for id in book.ids() {
        let mut net = std::mem::take(&mut book.defs[id.index()].net);
        reroute(&mut net, book, &identities);
        book.defs[id.index()].net = net;
    }
    for (def, identities) in book.defs.iter_mut().zip(&identities).filter(|(_, found)| !found.is_empty()) {
        def.results = others(&def.results, identities);
        def.net.results = others(&def.net.results, identities);
    }
    true
}

fn others<T: Copy>(results: &[T], identities: &Identities) -> Vec<T> {
    let is_given_back = |index: usize| identities.get(index).is_some_and(Option::is_some);
    results.iter().enumerate().filter(|&(index, _)| !is_given_back(index)).map(|(_, &result)| result).collect()
}

fn find(book: &Book, id: DefId, identities: &mut [Identities]) -> Identities {
    let def = book.def(id);
    let mut found = vec![None; def.results.len()];
    let terms = |types: &[Type]| (0..types.len()).filter(|&index| types[index] == Type::Any).collect::<Vec<_>>();
    let params = terms(def.param_types());
    let guesses = terms(&def.results).into_iter().flat_map(|result| params.iter().map(move |&param| (result, param)));
    for (result, param) in guesses.take(MOST_GUESSES) {
        // A definition must give something.
        if found[result].is_some() || found.iter().filter(|param| param.is_none()).count() == 1 {
            continue;
        }
        // By induction, its calls to itself give the parameter back too.
        found[result] = Some(param);
        identities[id.index()].clone_from(&found);
        if !Equalities::new(book, def, identities).gives_back(def, result, Wire(param as u32)) {
            found[result] = None;
        }
    }
    if found.iter().all(Option::is_none) { Vec::new() } else { found }
}

#[derive(Default)]
struct Equalities {
    /// For a wire, the earliest that carries the same value.
    first: FxHashMap<Wire, Port>,
    /// For the output of a `which`, its input.
    examined: FxHashMap<Port, Port>,
    /// The constructor that a value has in the arms being looked at.
    assumed: Vec<(Port, Port)>,
}

impl Equalities {
    fn new(book: &Book, def: &Def, identities: &[Identities]) -> Equalities {
        let (mut this, mut fields) = (Equalities::default(), Fields::default());
        def.net.visit(&mut |agent, _| {
            let inputs: Vec<_> = agent.inputs.iter().map(|&port| this.first(port)).collect();
            let same = match agent.op {
                Op::Make(_) => fields.rebuilt(&agent.op, &inputs),
                Op::Cast => Some(inputs[0]).filter(|_| !def.wires[agent.outputs[0].index()].is_view()),
                _ => None,
            };
            this.first.extend(same.map(|port| (agent.outputs[0], port)));
            fields.record(&agent.op, &inputs, &agent.outputs);
            if agent.op == Op::Which {
                this.examined.insert(Port::Wire(agent.outputs[0]), inputs[0]);
            }
            for call in agent.branches(book) {
                for (&output, param) in call.outputs.iter().zip(&identities[call.def.index()]) {
                    let argument = param.map(|param| this.first(call.inputs[param]));
                    this.first.extend(argument.map(|argument| (output, argument)));
                }
            }
        });
        this
    }

    fn first(&self, port: Port) -> Port {
        port.wire().and_then(|wire| self.first.get(&wire).copied()).unwrap_or(port)
    }

    /// A parameter that is never matched may be an array, which its caller must not use twice.
    fn gives_back(&mut self, def: &Def, result: usize, param: Wire) -> bool {
        let param = Port::Wire(param);
        let is_read = |agent: &Agent, _| {
            let is_examined = matches!(agent.op, Op::Which | Op::Open(_)) && agent.inputs[0] == param;
            is_examined || (!agent.callees().is_empty() && self.passes_through(agent, param))
        };
        def.net.any(is_read) && self.gives(&def.net, result, param)
    }

    fn passes_through(&self, call: &Agent, param: Port) -> bool {
        call.outputs.iter().any(|&output| self.first(Port::Wire(output)) == param)
    }

    fn gives(&mut self, net: &Net, result: usize, wanted: Port) -> bool {
        let port = self.first(net.results[result]);
        let Port::Wire(wire) = port else { return self.assumed.contains(&(wanted, port)) };
        let Some(producer) = net.agents.iter().rfind(|agent| agent.outputs.contains(&wire)) else {
            return port == wanted;
        };
        let Op::Switch(switch) = &producer.op else { return producer.op == Op::Fail };
        let output = producer.outputs.iter().position(|&output| output == wire).expect("it is an output");
        let examined = self.examined.get(&producer.inputs[0]).copied();
        let case_gives = |this: &mut Self, (bits, arm): &(u64, Net)| {
            let outside = this.assumed.len();
            this.assumed.extend(examined.map(|value| (value, Port::Number(Scalar::Enum, *bits))));
            let gives = this.gives(arm, output, wanted);
            this.assumed.truncate(outside);
            gives
        };
        switch.cases.iter().all(|case| case_gives(self, case)) && self.gives(&switch.default, output, wanted)
    }
}

/// Connects each result that a call no longer gives to the call's own argument.
fn reroute(net: &mut Net, book: &Book, identities: &[Identities]) {
    for mut agent in std::mem::take(&mut net.agents) {
        if let Op::Switch(switch) = &mut agent.op {
            switch.arms_mut().for_each(|arm| reroute(arm, book, identities));
        }
        if agent.callees().iter().any(|callee| !identities[callee.index()].is_empty()) {
            let mut kept = Vec::new();
            for call in agent.branches(book) {
                let identities = &identities[call.def.index()];
                kept.extend(others(call.outputs, identities));
                for (&output, param) in call.outputs.iter().zip(identities) {
                    net.agents.extend(param.map(|param| Agent::connect(call.inputs[param], output)));
                }
            }
            agent.outputs = kept;
        }
        net.agents.push(agent);
    }
}
