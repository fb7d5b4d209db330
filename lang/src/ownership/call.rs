//! Calls of defs and of closures, answered from summaries.

use super::frame::Frame;
use super::loans::Loans;
use super::pattern::Pattern;
use super::region::{Cut, Region, Way};
use super::solve::{Detail, Key, Routine};
use super::trace::Origin;
use super::value::{Tag, Value, Variant};
use crate::builtin::{Callee, RunOp};
use crate::typed::{Call, DefId, Site, Var};

impl Frame<'_, '_> {
    pub fn call(&mut self, call: &Call, arguments: Vec<Value>) -> Value {
        let is_unsafe = self.solver.program.signature(call.def).is_unsafe;
        let is_reached = !arguments.contains(&Value::Never);
        let result = match Callee::of(self.solver.program, call.def) {
            Callee::Run(RunOp::Divisor) => arguments[0].clone(),
            Callee::Number(_) | Callee::Run(_) => Value::Nothing,
            Callee::Array(op) => self.operate(op, call, &arguments),
            Callee::Def(def) => self.call_def(def, arguments, call.site),
        };
        let result = if is_reached { result } else { Value::Never };
        self.refine(result, &call.shape, if is_unsafe { Origin::Unsafe } else { Origin::Result(call.def) })
    }

    fn call_def(&mut self, def: DefId, mut arguments: Vec<Value>, site: Site) -> Value {
        if !self.solver.scope.may_touch_views(def) && !arguments.iter().any(Value::is_followed) {
            return Value::UNKNOWN;
        }
        let Some(source) = self.solver.source(def) else { return self.call_unknown(&arguments) };
        if source.signature.is_unsafe || self.is_unsafe() {
            arguments = self.forget_all(&arguments);
        }
        let shaped = arguments.into_iter().zip(&source.signature.params);
        let arguments = shaped.map(|(argument, shape)| self.refine(argument, shape, Origin::Unknown)).collect();
        self.consult(Routine { def, lambda: None }, arguments, false, Some(site))
    }

    pub fn apply(&mut self, function: &Value, argument: Value) -> Value {
        if !matches!(function, Value::Never | Value::Nothing | Value::OneOf(_)) || self.is_unsafe() {
            return self.call_unknown(&[function.clone(), argument]);
        }
        let call = |Variant { tag, fields }: &Variant| {
            if let Tag::Answer(def) = *tag {
                self.answer(def, fields, &argument);
                return Some(Value::UNKNOWN);
            }
            let Tag::Lambda(def, param) = *tag else { return None };
            let arguments = fields.iter().chain([&argument]).cloned().collect();
            Some(self.consult(Routine { def, lambda: Some(param) }, arguments, false, None))
        };
        let results = function.variants().iter().filter_map(call).collect();
        self.merge_all(results)
    }

    /// Accounts for the end of an action that another language has called.
    pub fn answer(&mut self, def: DefId, given: &[Value], result: &Value) {
        let held = result.certain_regions();
        let is_held = |view: &Value| matches!(view, Value::View { region, .. } if held.contains(region));
        let withheld = (0..given.len()).filter(|&position| *result != Value::Never && !is_held(&given[position]));
        self.trace.withheld.extend(withheld.map(|position| (def, position)));
    }

    /// Accounts for a call of a closure by code that is not followed.
    pub fn release(&mut self, def: DefId, param: Var, mut captured: Vec<Value>) {
        captured.push(Value::UNKNOWN);
        self.consult(Routine { def, lambda: Some(param) }, captured, true, None);
    }

    fn call_unknown(&mut self, inputs: &[Value]) -> Value {
        let loans = Loans::of(&self.forget_all(inputs));
        self.may_store(loans);
        Value::Unknown(loans)
    }

    /// Readers of these loans may go into a cell. If handles can alias, they then outlive the handle in sight.
    pub fn may_store(&mut self, loans: Loans) {
        if self.solver.scope.has_unsafe {
            self.leaks |= loans;
        }
    }

    fn consult(&mut self, routine: Routine, mut arguments: Vec<Value>, is_open: bool, site: Option<Site>) -> Value {
        let mut is_cut = false;
        let (key, binding) = loop {
            let (pattern, binding) = Pattern::of_arguments(&arguments, &self.cuts, is_cut);
            let has_spare_loan = Loans::of(&pattern.values).another().is_some();
            let key = Key { routine, arguments: pattern, is_open, is_performed: false };
            match self.solver.room_for(&key) {
                Detail::NoRecursion if !is_cut => {
                    arguments = arguments.iter().map(|argument| self.coarsen(argument, Detail::NoRecursion)).collect();
                    is_cut = true;
                }
                Detail::Exact | Detail::NoRecursion if has_spare_loan => break (key, binding),
                _ => return self.consult_blindly(routine, &arguments, site),
            }
        };
        let (callee, summary) = self.solver.summary(key, self.id);
        self.trace.calls.push((callee, site));
        self.leaks |= binding.loans(summary.leaks);
        let result = binding.import(&summary.result, &mut self.cuts);
        let given: Vec<_> = arguments.iter().flat_map(Value::regions).collect();
        let made = result.regions();
        for &region in made.iter().filter(|region| !given.contains(region)) {
            let unrelated = if site.is_some() { Origin::Result(routine.def) } else { Origin::Unknown };
            self.note(region, origin_among(region, &given, &made).unwrap_or(unrelated));
        }
        result
    }

    /// The one context that covers every call of a routine.
    fn consult_blindly(&mut self, routine: Routine, arguments: &[Value], site: Option<Site>) -> Value {
        let (unknown, _) = Pattern::of_arguments(&vec![Value::UNKNOWN; arguments.len()], &self.cuts, false);
        let (callee, _) =
            self.solver.summary(Key { routine, arguments: unknown, is_open: true, is_performed: false }, self.id);
        self.trace.calls.push((callee, site));
        self.call_unknown(arguments)
    }
}

/// How a callee made this region, one of `made`, from those that it was given. Only the report depends on it.
fn origin_among(region: Region, given: &[Region], made: &[Region]) -> Option<Origin> {
    let mut pairs = given.iter().flat_map(|&first| given.iter().map(move |&second| (first, second)));
    let make_it =
        |&(first, second): &(Region, Region)| Way::all().any(|way| first.followed_by(way, second) == Some(region));
    if let Some((first, second)) = pairs.find(make_it) {
        return Some(Origin::Joined(first, second));
    }
    // The starts, and then the ends, of a run of neighbours that goes outwards from it.
    let [starts, ends] = [0, 1].map(|side| {
        let beyond =
            |&cut: &Cut| made.iter().find(|other| other.cells()[1 - side] == cut).map(|other| other.cells()[side]);
        std::iter::successors(Some(region.cells()[side]), beyond).take(made.len()).collect::<Vec<_>>()
    });
    let mut wholes =
        given.iter().filter(|whole| starts.contains(&whole.cells()[0]) && ends.contains(&whole.cells()[1]));
    wholes.next().filter(|_| wholes.next().is_none()).map(|&whole| Origin::Within(whole))
}
