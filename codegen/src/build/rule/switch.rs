//! Choosing an arm.

use bend_machine::term::{MOST_LABEL, Tag};
use bend_net::{self as net, Agent, CtorId, Known, Net, Port, Switch, Wire};

use super::Rule;
use crate::ir::{Exit, Op, Operand, Region, Routine, Type};

/// More constructors than this are told apart by a table.
const MOST_TESTS: usize = 3;

impl<'a> Rule<'a, '_> {
    /// Without `outputs`, it is in tail position.
    pub(super) fn switch(&mut self, switch: &'a Switch, number: Port, outputs: Option<&[Wire]>) {
        let for_later = self.reserve_shells(self.ahead);
        let (shells, must_check_stack, origin) = (self.shells.clone(), self.must_check_stack, self.b.origin);
        let arm = |arm| {
            self.shells.clone_from(&shells);
            let open = self.b.begin(&[]);
            let ending = self.net(arm, outputs);
            self.must_check_stack = must_check_stack;
            self.b.end(open, ending)
        };
        let arms: Vec<_> = switch.arms().map(arm).collect();
        (self.shells, self.b.origin) = (for_later, origin);

        // What all arms give was made outside them.
        let common =
            |index: usize| arms.iter().all(|arm| arm.args[index] == arms[0].args[index]).then(|| arms[0].args[index]);
        let outputs = outputs.unwrap_or_default();
        let common: Vec<_> = (0..outputs.len()).map(|index| common(index).filter(|_| arms.len() > 1)).collect();
        let keys: Vec<_> = switch.cases.iter().map(|case| case.0).collect();
        let (number, types) = (self.bits(number), self.wire_types(outputs));
        let values = match self.examined.get(&number) {
            Some(&term)
                if (1..=MOST_TESTS).contains(&keys.len()) && keys.iter().all(|&key| key < MOST_LABEL.into()) =>
            {
                self.test_in_turn(term, &keys, arms, &types)
            }
            _ => self.b.nested(Op::Switch(keys), vec![number], &types, arms),
        };
        let values: Vec<_> = common.into_iter().zip(values).map(|(common, own)| common.unwrap_or(own)).collect();
        self.bind_all(outputs, &values);
    }

    fn bits(&mut self, number: Port) -> Operand {
        let value = self.value(number);
        if self.b.ty(value).is_float() { self.b.prim("bits", &[value]) } else { value }
    }

    /// Tests for each constructor by looking at the term alone.
    fn test_in_turn(&mut self, term: Operand, keys: &[u64], mut arms: Vec<Region>, types: &[Type]) -> Vec<Operand> {
        let (id, first) = (CtorId(keys[0] as u32), arms.remove(0));
        let rest = if keys.len() == 1 {
            arms.remove(0)
        } else {
            let (exit, open) =
                (if arms[0].exit == Exit::Yield { Exit::Yield } else { Exit::Unreachable }, self.b.begin(&[]));
            let values = self.test_in_turn(term, &keys[1..], arms, types);
            self.b.end(open, (exit, values))
        };
        let constructor = self.conventions.book.constructor(id);
        let (test, arms) = if id == Known::SCon.into() {
            (self.b.get(Routine::IsEnum, &[term, Operand::u32(Known::SNil as u32)]), vec![rest, first])
        } else if constructor.fields.is_empty() {
            (self.b.get(Routine::IsEnum, &[term, Operand::u32(id.0)]), vec![first, rest])
        } else {
            let tag = if constructor.packs().is_some() { Tag::PACKED } else { Tag::CTOR };
            (self.b.get(Routine::HasTop, &[term, Operand::u32(tag.0), Operand::u32(id.0)]), vec![first, rest])
        };
        self.b.nested(Op::Switch(vec![1]), vec![test], types, arms)
    }

    /// Builds a switch whose arms differ only in the code of the closure that they make, and says whether it is one.
    /// Whoever applies the closure must branch on that code anyway, so this looks it up in a table.
    pub(super) fn chooses_closure(&mut self, switch: &Switch, number: Port, outputs: &[Wire]) -> bool {
        const LONGEST_TABLE: u64 = 256;
        fn closure(arm: &Net) -> Option<(u32, &[Port])> {
            let (Agent { op: net::Op::Closure(def), inputs, .. }, []) = arm.tail()? else { return None };
            Some((def.0, inputs))
        }
        let Some((_, captures)) = closure(&switch.default).filter(|_| self.second.is_none()) else { return false };
        let Some(highest @ ..LONGEST_TABLE) = switch.cases.iter().map(|case| case.0).max() else { return false };
        let code = |key| closure(switch.arm_for(key)).filter(|closure| closure.1 == captures).map(|closure| closure.0);
        let Some(codes) = (0..=highest + 1).map(code).collect() else { return false };
        let bits = self.bits(number);
        let key = self.b.cast(bits, Type::U64);
        let entry = self.b.min(key, Operand::u64(highest + 1));
        let entry = self.b.cast(entry, Type::U32);
        let code = self.b.op(Op::Table(codes), &[entry], Type::U32);
        let closure = self.closure(code, captures);
        self.bind(outputs[0], closure);
        true
    }
}
