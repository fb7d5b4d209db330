//! Choosing an arm.

use super::Rule;
use crate::text::{bits_of, number_list};
use bend_machine::term::MOST_LABEL;
use bend_net::{Agent, CtorId, Known, Net, Op, Port, Switch, Type, Wire};

impl<'a> Rule<'a> {
    pub(super) fn switch(&mut self, switch: &'a Switch, number: Port, outputs: Option<&[Wire]>) {
        /// More are told apart by a table.
        const MOST_TESTS: usize = 3;
        let for_later = self.reserve_shells(self.ahead);
        let (shells, must_check_stack) = (self.shells.clone(), self.must_check_stack);
        let arm = |rule: &mut Self, arm| {
            rule.shells.clone_from(&shells);
            rule.net(arm, outputs);
            rule.must_check_stack = must_check_stack;
        };
        if (1..=MOST_TESTS).contains(&switch.cases.len()) {
            for (index, (key, net)) in switch.cases.iter().enumerate() {
                let test = self.test(number, *key);
                match index {
                    0 => self.out.open(format!("if ({test})")),
                    _ => self.out.reopen(&format!("else if ({test})")),
                }
                arm(self, net);
            }
            self.out.reopen("else");
            arm(self, &switch.default);
        } else {
            self.out.open(format!("switch ((u64){})", self.bits(number)));
            let labels = switch.cases.iter().map(|(key, _)| format!("case {key}ull:")).chain(["default:".into()]);
            for (label, net) in labels.zip(switch.arms()) {
                self.out.open(label);
                arm(self, net);
                if outputs.is_some() {
                    self.out.line("break;");
                }
                self.out.close();
            }
        }
        self.out.close();
        self.shells = for_later;
    }

    fn bits(&self, number: Port) -> String {
        bits_of(self.def.type_of(number), &self.value(number))
    }

    /// Whether a number has these bits.
    pub(super) fn test(&self, number: Port, key: u64) -> String {
        self.test_by_term(number, key).unwrap_or_else(|| format!("{} == {key}ull", self.bits(number)))
    }

    /// If the number is a value's constructor: a test for this one that looks at the term alone, if there is one.
    fn test_by_term(&self, number: Port, key: u64) -> Option<String> {
        let value = self.origins.examined(number).filter(|&value| self.def.type_of(value) == Type::Any)?;
        let constructor = self.conventions.book.constructor(CtorId(key as u32));
        if constructor.fields.is_empty() {
            return Some(format!("{} == enum_term({key})", self.value(value)));
        }
        if CtorId(key as u32) == Known::SCon.into() {
            return Some(format!("{} != enum_term(Known_SNil)", self.value(value)));
        }
        let tag = if constructor.packs().is_some() { "PACKED" } else { "CTOR" };
        (key < MOST_LABEL.into()).then(|| format!("has_top({}, Tag_{tag}, {key})", self.value(value)))
    }

    /// Emits a switch whose arms differ only in the code of the closure that they make, and says whether it is one.
    /// Whoever applies the closure must branch on that code anyway, so this looks it up in a table.
    pub(super) fn chooses_closure(&mut self, switch: &Switch, number: Port, outputs: &[Wire]) -> bool {
        const LONGEST_TABLE: u64 = 256;
        fn closure(arm: &Net) -> Option<(u32, &[Port])> {
            let (Agent { op: Op::Closure(def), inputs, .. }, []) = arm.tail()? else { return None };
            Some((def.0, inputs))
        }
        let Some((_, captures)) = closure(&switch.default).filter(|_| !self.has_second) else { return false };
        let Some(highest @ ..LONGEST_TABLE) = switch.cases.iter().map(|case| case.0).max() else { return false };
        let code = |key| closure(switch.arm_for(key)).filter(|closure| closure.1 == captures).map(|closure| closure.0);
        let Some(codes) = (0..=highest + 1).map(code).collect::<Option<Vec<_>>>() else { return false };
        let (made, bits) = (outputs[0], self.bits(number));
        self.out.line(format!("static const u32 codes_{made}[] = {{{}}};", number_list(&codes)));
        self.closure(made, format!("codes_{made}[U64_min({bits}, {})]", highest + 1), captures);
        true
    }
}
