//! Applying closures. Two applications in a row are one call, so that `x => y => ..` makes no closure for `y`.

use super::Rule;
use bend_net::{Agent, Def, Net, Op, Port};

/// In agents: the most that is written a second time, for the entry that takes two arguments.
const LARGEST_CURRIED: usize = 40;

/// Whether a definition does little but make the closure that it gives.
pub fn is_curried(def: &Def) -> bool {
    let ends_in_closure = |net: &Net| net.tail().is_some_and(|(last, _)| matches!(last.op, Op::Closure(_)));
    def.net.size() <= LARGEST_CURRIED && def.net.endings().into_iter().all(ends_in_closure)
}

impl Rule<'_> {
    /// Whether the closure that this application gives is applied next, with nothing between that could tell if it waited.
    fn is_applied_again(&self, agent: &Agent) -> bool {
        let closure = Port::Wire(agent.outputs[0]);
        let is_blind = |other: &&Agent| self.can_go_first(other) && !other.inputs.contains(&closure);
        let next = self.ahead.iter().find(|other| !is_blind(other));
        self.conventions.is_hot(self.id) && next.is_some_and(|next| next.op == Op::Apply && next.inputs[0] == closure)
    }

    /// The closure and its one or two arguments, and the suffix of the function that takes them.
    fn application(&mut self, agent: &Agent) -> (String, &'static str) {
        let argument = self.term(agent.inputs[1]);
        match self.first_application.take() {
            Some(first) => (format!("{first}, {argument}"), "_twice"),
            None => (format!("{}, {argument}", self.term(agent.inputs[0])), ""),
        }
    }

    pub(super) fn apply(&mut self, agent: &Agent) {
        let result = agent.outputs[0];
        if self.first_application.is_none() && self.is_applied_again(agent) {
            self.out.line(format!("Term first_{result} = {};", self.term(agent.inputs[1])));
            self.first_application = Some(format!("{}, first_{result}", self.term(agent.inputs[0])));
            return;
        }
        self.check_stack();
        let (arguments, suffix) = self.application(agent);
        self.bind(result, format!("settle(m, enter{suffix}(m, {arguments}))"));
    }

    pub(super) fn tail_apply(&mut self, agent: &Agent) {
        let (arguments, suffix) = self.application(agent);
        let function = if self.conventions.is_hot(self.id) { "tail_enter" } else { "bounce" };
        self.out.line(format!("return {function}{suffix}(m, {arguments});"));
    }
}
