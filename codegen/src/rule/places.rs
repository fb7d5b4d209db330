//! A recursion that rebuilds a tree is given the address of each subtree, and leaves the new subtree there.
//!
//! A node that is rebuilt in its own shell then needs no store at all, nothing has to be kept across the calls on its
//! children, and the last of them is a jump. Any parameter may share a place with any result: a poor pairing only costs
//! the stores that it would have saved.

use super::recursion::Version;
use super::wrapping::carriers;
use super::{Origins, Rule};
use crate::convention::Conventions;
use crate::text::{Lines, after_machine, pack_results, results_type, unpack_results};
use bend_net::{Agent, Book, Branch, DefId, Op, Port, Type, Wire};

/// A parameter that arrives in a word of memory, and the result that replaces it there.
#[derive(Clone, Copy)]
pub struct Place {
    pub param: Wire,
    pub result: usize,
}

impl Place {
    pub fn address(self) -> String {
        format!("at_{}", self.param)
    }
}

/// Pairs, in order, the parameters that a recursive tree opens with the results that it makes of the same constructors.
pub fn find_places(book: &Book, id: DefId) -> Vec<Place> {
    let def = book.def(id);
    // The parameters of a loop move on from their places.
    if book.is_loop(id) || carriers(book, id, true).iter().any(Option::is_some) {
        return Vec::new();
    }
    // A rule finds a parameter's place by its origin, so that must have no second holder under any name.
    let (origins, mut opened, mut copied) = (Origins::new(def), Vec::new(), Vec::new());
    def.net.visit(&mut |agent, _| match (&agent.op, &agent.inputs[..]) {
        (&Op::Open(constructor), &[Port::Wire(param)]) if param.index() < def.params && agent.outputs.len() > 1 => {
            opened.push((param, constructor));
        }
        (Op::Dup, &[port]) if def.wires[agent.outputs[0].index()] == Type::Any => copied.push(origins.of(port)),
        _ => {}
    });
    opened.sort_by_key(|opened| opened.0);
    let endings = def.net.endings();
    let mut places: Vec<Place> = Vec::new();
    for (param, constructor) in opened.into_iter().filter(|opened| !copied.contains(&Port::Wire(opened.0))) {
        let is_made = |&result: &usize| {
            let makes = |agent: &Agent, port| agent.op == Op::Make(constructor) && Port::Wire(agent.outputs[0]) == port;
            endings.iter().any(|net| net.agents.iter().any(|agent| makes(agent, net.results[result])))
        };
        let is_free = |&result: &usize| places.iter().all(|place| place.param != param && place.result != result);
        places.extend((0..def.results.len()).filter(is_free).find(is_made).map(|result| Place { param, result }));
    }
    places
}

/// The function for the callers that know nothing of places.
pub fn define_by_value(out: &mut Lines, conventions: &Conventions, id: DefId) {
    let (def, recursion) = (conventions.book.def(id), conventions.recursion(id));
    if recursion.places.is_empty() {
        return;
    }
    let argument =
        |wire| if recursion.address_of(wire).is_some() { format!("(Addr)&{wire}") } else { wire.to_string() };
    let call = format!("{}(m{})", Version::Whole.name(conventions, id), after_machine(def.param_wires().map(argument)));
    let returned = recursion.returned(&def.results);
    out.open(conventions.prototype(id));
    out.line(if returned.is_empty() {
        format!("{call};")
    } else {
        format!("{} rest = {call};", results_type(&returned))
    });
    let mut rest = unpack_results("rest", returned.len()).into_iter();
    let result = |index| match recursion.places.iter().find(|place| place.result == index) {
        Some(place) => Some(place.param.to_string()),
        None => rest.next(),
    };
    let results: Vec<_> = (0..def.results.len()).filter_map(result).collect();
    out.line(format!("return {};", pack_results(&def.results, &results)));
    out.close();
}

impl<'a> Rule<'a> {
    fn places_of(&self, id: DefId) -> &'a [Place] {
        &self.conventions.recursion(id).places
    }

    pub(super) fn has_places(&self) -> bool {
        !self.places_of(self.id).is_empty()
    }

    /// The place that holds a value, if that is one of the rule's parameters.
    pub(super) fn place_of(&self, value: Port) -> Option<Place> {
        self.places_of(self.id).iter().copied().find(|place| Port::Wire(place.param) == self.origins.of(value))
    }

    pub(super) fn take_from_places(&mut self) {
        for place in self.places_of(self.id) {
            self.bind(place.param, format!("Machine_load(m, {})", place.address()));
        }
    }

    pub(super) fn leave_in_places(&mut self, results: &[Port]) {
        for place in self.places_of(self.id) {
            let result = self.origins.of(results[place.result]);
            if result.wire().is_none_or(|wire| *self.residents.get(&wire).unwrap_or(&wire) != place.param) {
                self.out.line(format!("Machine_store(m, {}, {});", place.address(), self.term(result)));
            }
        }
    }

    /// Finds the arguments of a call that still lie in the fields of shells. Those fields are then its places.
    pub(super) fn claim_places(&mut self, call: &Branch) {
        for place in self.places_of(call.def) {
            let output = call.outputs[place.result];
            let field = self.replace_in_shell(call.inputs[place.param.index()], output);
            self.lent_fields.extend(field.map(|address| (output, address)));
        }
    }

    /// Any other argument goes in the variable of the result that will replace it.
    pub(super) fn pass_places(&mut self, call: &Branch, arguments: &mut [String]) {
        for place in self.places_of(call.def) {
            let (output, argument) = (call.outputs[place.result], &mut arguments[place.param.index()]);
            *argument = self.lent_fields.get(&output).cloned().unwrap_or_else(|| {
                self.out.line(format!("{output} = {argument};"));
                format!("(Addr)&{output}")
            });
        }
    }

    /// The C compiler drops each of these loads whose value only stays where it is.
    pub(super) fn read_places(&mut self, call: &Branch) {
        for (output, address) in call.outputs.iter().filter_map(|wire| self.lent_fields.get_key_value(wire)) {
            self.out.line(format!("{output} = Machine_load(m, {address});"));
        }
    }

    /// For the results of a fork that was offered, which came back as values.
    pub(super) fn write_places(&mut self, outputs: &[Wire]) {
        for (output, address) in outputs.iter().filter_map(|wire| self.lent_fields.get_key_value(wire)) {
            self.out.line(format!("Machine_store(m, {address}, {output});"));
        }
    }
}
