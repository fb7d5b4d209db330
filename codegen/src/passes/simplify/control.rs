//! Switches whose arm is known or that only assert, loops that do not repeat, and values that a loop only passes on.

use std::mem::take;

use bend_net::Scalar;
use rustc_hash::FxHashMap;

use super::{Ending, Simplifier};
use crate::ir::{Effect, Exit, Inst, Op, Operand, Region, Routine, Type, Value};
use crate::passes::cost::is_costly;

impl Simplifier {
    /// Writes a region in place of the instruction that has these results.
    fn splice(&mut self, region: Region, params: &[Operand], results: &[Value]) -> Result<(), Ending> {
        self.renaming.bind(&region.params, params);
        match self.contents(region) {
            (Exit::Yield, values) => self.renaming.bind(results, &values),
            ending => return Err(ending),
        }
        Ok(())
    }

    fn is_truth(&self, number: Operand) -> bool {
        let gives_truth = |verb: &str| verb.starts_with("is_") || matches!(verb, "and" | "or" | "not");
        let is_test = matches!(self.source(number), Some((Op::Prim(prim), _)) if gives_truth(prim.verb()));
        is_test && self.b.ty(number) == Type::BOOL
    }

    /// The place of the stop in an arm that does nothing else.
    fn stop_in(&self, arm: &Region) -> Option<usize> {
        let first = arm.insts.iter().position(|inst| inst.effect(&self.b.types) != Effect::Pure)?;
        (arm.insts[first].op == Op::Routine(Routine::Stop)).then_some(first)
    }

    /// The truth that a number has the bits of a key, or else that it has not.
    fn is_key(&mut self, number: Operand, key: u64, is_equal: bool) -> Operand {
        if self.is_truth(number) && key <= 1 {
            return if (key == 1) == is_equal { number } else { self.prim("not", &[number]) };
        }
        let scalar = self.b.ty(number).scalar().expect("it is a number");
        let ty = if matches!(scalar, Scalar::Enum | Scalar::Char) { Type::U32 } else { Type::Scalar(scalar) };
        let sides = [number, Operand::Const(scalar, key)].map(|side| self.emit(Op::Cast, &[side], ty));
        self.prim(if is_equal { "is_eq" } else { "is_ne" }, &sides)
    }

    /// A second test of the same truth can only pass.
    pub(super) fn expect(&mut self, inst: Inst) {
        let computation = (inst.op.clone(), vec![inst.args[0]], Type::BOOL);
        if inst.args[0] != Operand::TRUE && self.computed.insert(computation.clone(), Operand::TRUE).is_none() {
            self.order.push(computation);
            self.learn_from_assertion(inst.args[0]);
            self.b.append(inst);
        }
    }

    pub(super) fn switch(&mut self, mut inst: Inst) -> Result<(), Ending> {
        let (Op::Switch(keys), number) = (inst.op.clone(), inst.args[0]) else { unreachable!("it is a switch") };
        let is_reached = |arm: &Region| arm.exit != Exit::Unreachable || !arm.insts.is_empty();
        let reached: Vec<_> = (0..inst.regions.len()).filter(|&arm| is_reached(&inst.regions[arm])).collect();
        let bits = if let Operand::Const(_, bits) = number { Some(bits) } else { self.assumed.get(&number).copied() };
        let zero_test = self.zero_test(number, &keys);
        let only = match (bits, &reached[..]) {
            (Some(bits), _) => Some(keys.iter().position(|&key| key == bits).unwrap_or(keys.len())),
            (_, &[only]) => Some(only),
            _ => zero_test.and_then(|(size, empty)| Some(if *self.zeros.get(&size)? { empty } else { 1 - empty })),
        };
        if let Some(arm) = only {
            return self.splice(inst.regions.swap_remove(arm), &[], &inst.results);
        }

        let is_truth = self.is_truth(number);
        if let [key] = keys[..]
            && self.b.ty(number).is_integer()
            && let Some((failing, place)) = (0..2).find_map(|arm| Some((arm, self.stop_in(&inst.regions[arm])?)))
        {
            let mut insts = inst.regions.remove(failing).insts;
            let stop = insts.drain(place..).next().expect("it is there");
            self.splice(Region { insts, exit: Exit::Yield, ..Region::default() }, &[], &[])?;
            let holds = self.is_key(number, key, failing == 1);
            let args = [&[holds], &stop.args[..]].concat();
            self.inst(Inst { op: Op::Routine(Routine::Expect), args, ..stop })?;
            return self.splice(inst.regions.remove(0), &[], &inst.results);
        }
        let otherwise = if let (true, &[key @ (0 | 1)]) = (is_truth, &keys[..]) { Some(1 - key) } else { None };
        for (index, arm) in take(&mut inst.regions).into_iter().enumerate() {
            self.assumed.extend(keys.get(index).copied().or(otherwise).map(|bits| (number, bits)));
            let learnt = self.learnt.len();
            zero_test.inspect(|&(size, empty)| self.learn_zero(size, index == empty));
            inst.regions.push(self.region(arm));
            self.forget_since(learnt);
            self.assumed.remove(&number);
        }
        if let Some(key) = otherwise.map(|other| 1 - other)
            && let Some(truth) = self.without_branch(&inst, key == 1)
        {
            self.renaming.bind(&inst.results, &[truth]);
            return Ok(());
        }
        let yielded: Vec<_> =
            inst.regions.iter().filter(|arm| arm.exit == Exit::Yield).map(|arm| arm.args.clone()).collect();
        // What two arms both give was made outside them.
        let common = |index: usize| {
            let first = yielded.first()?[index];
            (yielded.iter().all(|args| args[index] == first) && (yielded.len() > 1 || first.value().is_none()))
                .then_some(first)
        };
        self.note_shapes(&inst, &yielded, zero_test);
        self.finish(inst, common);
        if yielded.is_empty() { Err((Exit::Unreachable, Vec::new())) } else { Ok(()) }
    }

    /// `a && b` or `a || b`, if `b` costs less than a branch. A vector of truths is then as narrow as what they compare.
    fn without_branch(&mut self, switch: &Inst, is_first_taken: bool) -> Option<Operand> {
        const MOST_INSTS: usize = 4;
        let [first, second] = &switch.regions[..] else { return None };
        let (then, otherwise) = if is_first_taken { (first, second) } else { (second, first) };
        let is_constant = |arm: &Region, truth| arm.insts.is_empty() && arm.exit == Exit::Yield && arm.args == [truth];
        let (verb, arm) = match () {
            _ if is_constant(otherwise, Operand::FALSE) => ("and", then),
            _ if is_constant(then, Operand::TRUE) => ("or", otherwise),
            _ => return None,
        };
        let is_cheap = |inst: &Inst| inst.effect(&self.b.types) == Effect::Pure && !is_costly(inst);
        let fits = matches!((arm.exit, &arm.args[..]), (Exit::Yield, &[other]) if self.is_truth(other));
        (fits && arm.insts.len() <= MOST_INSTS && arm.insts.iter().all(is_cheap)).then(|| {
            arm.insts.iter().for_each(|inst| self.b.append(inst.clone()));
            self.prim(verb, &[switch.args[0], arm.args[0]])
        })
    }

    pub(super) fn repeat(&mut self, mut inst: Inst) -> Result<(), Ending> {
        let mut body = inst.regions.remove(0);
        let types: Vec<_> = inst.results.iter().map(|result| result.ty(&self.b.types)).collect();
        if !body.has_exit(Exit::Continue) && body.yield_for(Exit::Break, &mut || self.b.fresh(&types)) {
            return self.splice(body, &inst.args, &inst.results);
        }
        let mut body = self.region(body);
        let given = |body: &Region, exit| -> Vec<_> {
            body.paths().into_iter().filter(|path| path.exit == exit).map(|path| path.args.clone()).collect()
        };
        let continued = given(&body, Exit::Continue);
        self.is_unfinished |= continued.is_empty();
        self.drop_invariants(&mut body, 0, &inst.args, &continued);
        let (broken, own) = (given(&body, Exit::Break), body.own_values());
        let common = |index: usize| {
            let first = broken.first()?[index];
            (broken.iter().all(|args| args[index] == first) && first.value().is_none_or(|it| !own.contains(&it)))
                .then_some(first)
        };
        self.finish(Inst { regions: vec![body], ..inst }, common);
        if broken.is_empty() { Err((Exit::Unreachable, Vec::new())) } else { Ok(()) }
    }

    pub(super) fn counted(&mut self, mut inst: Inst) {
        let (body, first) = (inst.regions.remove(0), inst.args[1..].to_vec());
        match inst.args[0].constant() {
            Some(..=0) => return self.renaming.bind(&inst.results, &first),
            Some(1) if body.exit == Exit::Yield => {
                let params = [&[Operand::index(0)], &first[..]].concat();
                self.renaming.bind(&body.params, &params);
                let (_, mut values) = self.contents(body);
                // An iteration that never ends leaves no values.
                values.extend(&first[values.len()..]);
                return self.renaming.bind(&inst.results, &values);
            }
            _ => {}
        }
        let mut body = self.region(body);
        let next = Vec::from_iter((body.exit == Exit::Yield).then(|| body.args.clone()));
        let is_invariant = self.drop_invariants(&mut body, 1, &first, &next);
        debug_assert_eq!(self.b.ty(inst.args[0]), Type::INDEX);
        self.finish(Inst { regions: vec![body], ..inst }, |index| is_invariant[index].then_some(first[index]));
    }

    /// Puts its first value for each carried one that never changes, and says which those are.
    fn drop_invariants(
        &mut self,
        body: &mut Region,
        skipped: usize,
        first: &[Operand],
        next: &[Vec<Operand>],
    ) -> Vec<bool> {
        let params = &body.params[skipped..];
        let stays = |index: usize| next.iter().all(|args| [params[index].into(), first[index]].contains(&args[index]));
        let is_invariant: Vec<_> = (0..first.len()).map(stays).collect();
        let invariants = params.iter().zip(first).zip(&is_invariant).filter(|(_, stays)| **stays);
        let replacements: FxHashMap<_, _> = invariants.map(|((&param, &first), _)| (param, first)).collect();
        if !replacements.is_empty() {
            body.substitute(&replacements);
            self.is_unfinished = true;
        }
        is_invariant
    }
}
