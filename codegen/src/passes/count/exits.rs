//! The tests by which a `loop` ends, and the path of an iteration that passes them.

use crate::ir::{Builder, Exit, Inst, Op, Operand, Region, Renaming, operands};

/// What the number of a switch must be for the loop to go on.
#[derive(Clone, Copy)]
pub enum Stays {
    Equal(u64),
    Unequal(u64),
}

pub struct Test {
    pub number: Operand,
    pub stays: Stays,
}

fn leaves(inst: &Inst) -> bool {
    inst.takes(Exit::Break) || inst.takes(Exit::Return)
}

fn goes_on(arm: &Region) -> bool {
    arm.exit == Exit::Yield || arm.has_exit(Exit::Continue)
}

/// The path of an iteration that goes on, as a region that yields the next values; and the tests that it passes.
pub fn straighten(b: &mut Builder, body: &Region) -> Option<(Region, Vec<Test>)> {
    fn follow(
        b: &mut Builder,
        region: &Region,
        renaming: &mut Renaming,
        tests: &mut Vec<Test>,
    ) -> Option<(Exit, Vec<Operand>)> {
        for inst in &region.insts {
            if !leaves(inst) {
                b.copy(inst, renaming, None);
                continue;
            }
            let Op::Switch(keys) = &inst.op else { return None };
            let staying: Vec<_> = (0..inst.regions.len()).filter(|&arm| goes_on(&inst.regions[arm])).collect();
            let (&[arm], number) = (&staying[..], renaming.get(inst.args[0])) else { return None };
            match (keys.get(arm), &keys[..]) {
                (Some(&key), _) => tests.push(Test { number, stays: Stays::Equal(key) }),
                (None, &[key]) => tests.push(Test { number, stays: Stays::Unequal(key) }),
                _ => return None,
            }
            match follow(b, &inst.regions[arm], renaming, tests)? {
                (Exit::Yield, values) => renaming.bind(&inst.results, &values),
                ending => return Some(ending),
            }
        }
        Some((region.exit, renaming.all(&region.args)))
    }
    let types: Vec<_> = body.params.iter().map(|param| param.ty(&b.types)).collect();
    let (open, mut tests) = (b.begin(&types), Vec::new());
    let ending = follow(b, body, &mut Renaming::of(&body.params, &operands(&open.params)), &mut tests);
    let mut straight = b.end(open, ending.unwrap_or((Exit::Return, Vec::new())));
    (straight.yield_for(Exit::Continue, &mut || b.fresh(&types)) && straight.exit == Exit::Yield)
        .then_some((straight, tests))
}

/// No iteration passes all of the tests any more. Gives how many are still ahead.
pub fn cut_after_tests(region: &mut Region, mut tests: usize) -> usize {
    for arm in region
        .insts
        .iter_mut()
        .filter(|inst| leaves(inst))
        .flat_map(|inst| &mut inst.regions)
        .filter(|arm| goes_on(arm))
    {
        if tests == 1 {
            *arm = Region::default();
            return 0;
        }
        tests = cut_after_tests(arm, tests - 1);
        if tests == 0 {
            break;
        }
    }
    tests
}
