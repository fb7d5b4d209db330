//! Recognises a value that is put together from its own fields.
//!
//! A match consumes its scrutinee, so `case h <> t: h <> t` is how a program keeps what it has looked at.

use rustc_hash::FxHashMap;

use crate::{CtorId, Op, Port, Wire};

/// For each wire that is a field: the value, its constructor, and the field's position.
#[derive(Default)]
pub struct Fields(FxHashMap<Port, (Port, CtorId, usize)>);

impl Fields {
    pub fn record(&mut self, op: &Op, inputs: &[Port], outputs: &[Wire]) {
        if let &Op::Open(id) = op {
            self.0.extend(outputs.iter().enumerate().map(|(index, &wire)| (Port::Wire(wire), (inputs[0], id, index))));
        }
    }

    /// Notes a second wire for what may be a field.
    pub fn alias(&mut self, port: Port, other: Port) {
        self.0.extend(self.0.get(&port).map(|&field| (other, field)));
    }

    /// The value that this agent would make again.
    pub fn rebuilt(&self, op: &Op, inputs: &[Port]) -> Option<Port> {
        let &Op::Make(id) = op else { return None };
        let &(value, ..) = self.0.get(inputs.first()?)?;
        inputs.iter().enumerate().all(|(index, port)| self.0.get(port) == Some(&(value, id, index))).then_some(value)
    }
}
