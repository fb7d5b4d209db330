//! An inner node of a fork tree: its test, its splits, its branches, and what it makes of their results.

use std::rc::Rc;

use super::keys::{Key, Spelling};
use super::{Driver, Plan, WORD};
use crate::generate::Generator;
use crate::generate::code::{Code, Let};
use crate::generate::definition::{Def, Mark};
use crate::generate::number::Number;
use crate::generate::types::{Type, U32, View};
use crate::generate::views::{Cut, parts_of, set};

impl Generator {
    /// The newest variable is the depth below.
    pub(super) fn tree_node(&mut self, plan: &Plan, def: &Rc<Def>, leaf: &Rc<Def>, mut views: Vec<usize>) -> Code {
        let (below, mut lets) = (Code::variable(self.scope.newest()), Vec::new());
        let length = match plan.driver {
            Driver::Count => Code::variable(1),
            Driver::Interval => WORD.verb("sub", [2, 1].map(Code::variable)),
            _ if views.is_empty() => WORD.verb("shln", [Code::count(2), below.clone()]),
            _ => {
                let measured = plan.cut.extent(&parts_of(&plan.views[0]).1, self.scope.take(views[0]));
                lets.push(self.bind(&[plan.views[0].clone(), U32], measured));
                views[0] = self.scope.newest() - 1;
                Code::variable(self.scope.newest())
            }
        };
        if plan.driver == Driver::Depth {
            return self.tree_fork(plan, def, below, length, &views).after(lets);
        }
        let (grain, more) = (Code::count(plan.grain), Code::count(plan.grain + 1));
        let is_small = match self.choose.below(4) {
            0 if plan.grain == 1 => WORD.comparison("eq", [length.clone(), grain]),
            1 => WORD.comparison("gt", [more, length.clone()]),
            2 if plan.driver == Driver::Interval => {
                WORD.comparison("le", [Code::variable(2), WORD.verb("add", [Code::variable(1), grain])])
            }
            _ => WORD.comparison("le", [length.clone(), grain]),
        };
        let arm = |this: &mut Self, arm| match arm {
            0 => this.call_leaf(plan, leaf, &views),
            _ => this.tree_fork(plan, def, below.clone(), length.clone(), &views),
        };
        self.either(is_small, arm).after(lets)
    }

    /// The length of each branch but the last.
    fn share_of(&mut self, plan: &Plan, length: &Code) -> Code {
        let over = |divisor| WORD.verb("div", [length.clone(), Code::count(divisor)]);
        match self.choose.weighted(&[4, 2, 2, 2, 4 * usize::from(plan.driver == Driver::Interval), 1]) {
            way if way == 0 || plan.branches > 2 => over(plan.branches),
            1 => WORD.verb("shrn", [length.clone(), Number::Nat.literal(1)]),
            2 => WORD.verb("shr", [WORD.verb("inc", [length.clone()])]),
            3 => WORD.verb("sub", [length.clone(), over(2)]),
            4 => {
                WORD.verb("sub", [WORD.verb("shr", [WORD.verb("add", [1, 2].map(Code::variable))]), Code::variable(1)])
            }
            _ => WORD.verb("max", [over(3), Code::count(1)]),
        }
    }

    fn tree_fork(&mut self, plan: &Plan, def: &Rc<Def>, below: Code, length: Code, views: &[usize]) -> Code {
        let share = self.share_of(plan, &length);
        let mut lets = vec![self.bind(&[U32], share)];
        let share = Code::variable(self.scope.newest());
        let parts: Vec<_> =
            (0..views.len()).map(|index| self.split(plan, index, views[index], &share, &mut lets)).collect();
        let spellings: Vec<Spelling> = plan.keys.iter().map(|&key| self.spelling(key)).collect();
        let branch = |branch: usize| {
            let middle = WORD.verb("add", [Code::variable(1), share.clone()]);
            let mut arguments = vec![below.clone()];
            match plan.driver {
                Driver::Count if branch == 0 => arguments.push(share.clone()),
                Driver::Count => arguments.push(WORD.verb("sub", [length.clone(), share.clone()])),
                Driver::Interval => {
                    arguments.extend_from_slice(&[Code::variable(1), middle, Code::variable(2)][branch..][..2])
                }
                _ => {}
            }
            let keys = (plan.first_key()..).zip(&spellings);
            arguments.extend(
                keys.map(|(slot, spelling)| spelling.of_branch(Code::variable(slot), branch, plan.branches, &share)),
            );
            arguments.push(Code::variable(plan.first_view() - 1));
            arguments.extend(plan.packed(parts.iter().map(|parts| self.scope.take(parts[branch])).collect()));
            self.call_with(def, arguments)
        };
        let mut calls: Vec<_> = (0..plan.branches).map(branch).collect();
        let is_reversed = self.choose.chance(25);
        if is_reversed {
            calls.reverse();
        }
        lets.push(self.fork(&vec![def.result.clone(); plan.branches], calls));
        let mut answers = self.newest_slots(plan.branches);
        if is_reversed {
            answers.reverse();
        }
        let open = |slot| {
            let answer = self.scope.take(slot);
            lets.push(self.bind(&plan.results(), answer));
            self.newest_slots(plan.results().len())
        };
        let answers: Vec<_> = answers.into_iter().map(open).collect();
        let result = |(index, ty): (usize, &Type)| {
            let mut sides: Vec<_> = answers.iter().map(|slots| self.scope.take(slots[index])).collect();
            if index == views.len() {
                return self.combination(plan, ty, sides, &share);
            }
            if self.choose.chance(4) {
                sides.reverse();
            }
            pairwise(sides, &mut |first, second| plan.cut.join(&parts_of(ty).1, first, second))
        };
        Code::tuple(plan.results().iter().enumerate().map(result).collect()).after(lets)
    }

    /// Gives the slots of a view's parts.
    fn split(&mut self, plan: &Plan, index: usize, slot: usize, share: &Code, lets: &mut Vec<Let>) -> Vec<usize> {
        let (ty, mut parts) = (&plan.views[index], vec![slot]);
        let cell = parts_of(ty).1;
        if self.choose.chance(3) {
            let place = vec![Code::count(0); if parts_of(ty).0 == View::Tile { 2 } else { 1 }];
            let written = set(ty, self.scope.take(slot), place, self.leaf(&cell));
            lets.push(self.bind(std::slice::from_ref(ty), written));
            parts[0] = self.scope.newest();
        }
        let at = if plan.widths[index] == 1 {
            share.clone()
        } else {
            WORD.verb("mul", [Code::count(plan.widths[index]), share.clone()])
        };
        for step in 0..plan.branches - 1 {
            let place = if plan.cut == Cut::Halves { [0, 1, 0][step] } else { step };
            let split = plan.cut.split(&cell, self.scope.take(parts[place]), at.clone());
            lets.push(self.bind(&[ty.clone(), ty.clone()], split));
            parts.splice(place..=place, self.newest_slots(2));
        }
        parts
    }

    fn combination(&mut self, plan: &Plan, ty: &Type, sides: Vec<Code>, share: &Code) -> Code {
        let Type::Number(number) = *ty else {
            let parameters = vec![(Mark::Reusable, ty.clone()); 2];
            let def = self.define(parameters, ty, |this, _| this.body(ty, 2));
            return pairwise(sides, &mut |first, second| self.call_with(&def, vec![first, second]));
        };
        let verb = if self.choose.chance(50) { "add" } else { self.choose.pick(number.binary_verbs()) };
        let total = match self.choose.chance(50) {
            true => pairwise(sides, &mut |first, second| number.verb(verb, [first, second])),
            false => {
                sides.into_iter().reduce(|first, second| number.verb(verb, [second, first])).expect("it has sides")
            }
        };
        let fixed =
            plan.keys.iter().position(|&key| key == Key::Fixed).map(|index| Code::variable(plan.first_key() + index));
        match (self.choose.weighted(&[10, 1, 4]), fixed) {
            (1, _) => number.verb("sub", [total, number.conversion(WORD, share.clone())]),
            (2, Some(fixed)) => number.verb("sub", [total, number.conversion(WORD, fixed)]),
            _ => total,
        }
    }
}

fn pairwise(mut sides: Vec<Code>, join: &mut impl FnMut(Code, Code) -> Code) -> Code {
    if sides.len() == 1 {
        return sides.remove(0);
    }
    let upper = sides.split_off(sides.len() / 2);
    let [first, second] = [sides, upper].map(|half| pairwise(half, join));
    join(first, second)
}
