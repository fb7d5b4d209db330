//! The agents on strings, whose last few characters may lie in the term: see `machine/string.rs`.

use super::Rule;
use crate::text::number_list;
use bend_net::{Agent, Op, Wire};

/// The longest literal that may need no node, so that the C compiler can work it out.
const LONGEST_FOLDED: usize = 6;

impl Rule<'_> {
    pub(super) fn text(&mut self, wire: Wire, text: &[u32]) {
        // The last number only keeps the array from being empty.
        self.out.line(format!("static const u32 text_{wire}[] = {{{}}};", number_list(&[text, &[0]].concat())));
        let is_folded = text.len() <= LONGEST_FOLDED && self.conventions.is_hot(self.id);
        self.bind(wire, format!("{}(m, text_{wire}, {})", if is_folded { "folded_text" } else { "text" }, text.len()));
    }

    /// Emits an agent that makes or examines an `SCon`, unless it is to be a node like any other: one whose tail is
    /// still to come, or one that such a node may be made of.
    pub(super) fn string(&mut self, agent: &Agent) -> bool {
        let first = self.term(agent.inputs[0]);
        match agent.op {
            Op::Make(_) if agent.inputs.iter().any(|&field| self.is_missing(field)) => return false,
            Op::Make(_) => {
                let function = if self.conventions.is_hot(self.id) { "Machine_prepend" } else { "prepend" };
                self.bind(agent.outputs[0], format!("{function}(m, {first}, {})", self.term(agent.inputs[1])));
            }
            Op::Open(_) if self.is_wrapping() && self.would_reuse(2) => return false,
            _ => {
                self.bind(agent.outputs[0], format!("Machine_string_head(m, {first})"));
                self.bind(agent.outputs[1], format!("Machine_string_tail(m, {first})"));
                if !agent.peeks() {
                    self.out.line(format!("Machine_dissolve_string(m, {first});"));
                }
            }
        }
        true
    }
}
