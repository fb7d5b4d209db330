//! Applying closures. Two applications in a row are one call, so that `x => y => ..` makes no closure for `y`.

use bend_net::{Agent, Def, DefId, Net, Op, Port};

use super::Rule;
use crate::build::functions::Functions;
use crate::ir::{Entry, Exit, Function, Operand, Routine, Type, operands};

/// In agents: the most that is written a second time, for the entry that takes two arguments.
const LARGEST_CURRIED: usize = 40;

/// Whether a definition does little but make the closure that it gives.
pub fn is_curried(def: &Def) -> bool {
    let ends_in_closure = |net: &Net| net.tail().is_some_and(|(last, _)| matches!(last.op, Op::Closure(_)));
    def.net.size() <= LARGEST_CURRIED
        && !def.net.any(|agent, _| agent.par().is_some())
        && def.net.endings().into_iter().all(ends_in_closure)
}

/// The function that takes a closure apart, and then runs its definition on one argument or two.
pub fn define_closure_entry(functions: &mut Functions, id: DefId, entry: Entry) -> Function {
    let (conventions, is_curried) = (functions.conventions, matches!(entry, Entry::Curried(_)));
    let mut rule = Rule::new(functions, id);
    let open = rule.b.begin(&[Type::Term; 3][..2 + usize::from(is_curried)]);
    let (params, captures) = (operands(&open.params), rule.def.params.saturating_sub(1) as u32);
    let capture = |index| rule.b.get(Routine::Field, &[params[0], Operand::u32(index)]);
    let arguments: Vec<_> = (0..captures).map(capture).chain([params[1]]).take(rule.def.params).collect();
    if conventions.book.checks_closures() {
        rule.b.run(Routine::ExpectUnique, &params[..1]);
    }
    let dissolve = match rule.is_hot() {
        true if conventions.book.aliases_arrays => Routine::Dissolve,
        true => Routine::Free,
        false => Routine::ColdDissolve,
    };
    rule.b.run(dissolve, &[params[0], Operand::u32(captures)]);
    let ending = if is_curried {
        rule.second = Some(params[2]);
        rule.bind_params(&arguments);
        rule.net(&rule.def.net, None)
    } else {
        (Exit::Return, rule.tail_call(id, arguments))
    };
    Function {
        name: format!("enter{}{}", id.0, if is_curried { "_twice" } else { "" }),
        linkage: conventions.linkage(id),
        entry: Some(entry),
        body: rule.b.end(open, ending),
        types: rule.b.types,
        results: vec![Type::Term],
        origin: conventions.book.own_origin(id),
    }
}

impl Rule<'_, '_> {
    /// Whether the closure that this application gives is applied next, with nothing between that could tell if it waited.
    fn is_applied_again(&self, agent: &Agent) -> bool {
        let closure = Port::Wire(agent.outputs[0]);
        let is_blind = |other: &&Agent| self.can_go_first(other) && !other.inputs.contains(&closure);
        let next = self.ahead.iter().find(|other| !is_blind(other));
        self.is_hot() && next.is_some_and(|next| next.op == Op::Apply && next.inputs[0] == closure)
    }

    /// The closure, and its one or two arguments.
    fn application(&mut self, agent: &Agent) -> Vec<Operand> {
        match self.first_application.take() {
            Some([closure, first]) => vec![closure, first, self.term(agent.inputs[1])],
            None => self.values_as(&agent.inputs, &[Type::Term; 2]),
        }
    }

    pub(super) fn apply(&mut self, agent: &Agent) {
        if self.first_application.is_none() && self.is_applied_again(agent) {
            self.first_application = self.application(agent).try_into().ok();
            return;
        }
        self.check_stack();
        let arguments = self.application(agent);
        let result = self.b.get(if arguments.len() == 2 { Routine::Enter } else { Routine::EnterTwice }, &arguments);
        let result = self.b.get(Routine::Settle, &[result]);
        self.bind(agent.outputs[0], result);
    }

    pub(super) fn tail_apply(&mut self, agent: &Agent) -> Operand {
        let arguments = self.application(agent);
        let routine = match arguments.len() {
            2 if self.is_hot() => Routine::TailEnter,
            2 => Routine::Bounce,
            _ => Routine::TailEnterTwice,
        };
        self.b.get(routine, &arguments)
    }
}
