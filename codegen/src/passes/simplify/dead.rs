//! Drops the instructions that nothing needs, and the values that switches and loops carry for nothing.

use crate::ir::{Effect, Exit, Function, Inst, Op, Operand, Region, Type, Value};

pub fn drop_dead_code(function: &mut Function) {
    let mut liveness = Liveness { types: &function.types, is_live: vec![false; function.types.len()], has_grown: true };
    // A value that a loop carries is found to be live after the instructions that make it have been passed.
    while std::mem::take(&mut liveness.has_grown) {
        liveness.mark(&function.body, Wanted::default());
    }
    liveness.sweep(&mut function.body, Wanted::default());
}

/// Which arguments of each exit are used; all are, of one that has no entry.
#[derive(Clone, Copy, Default)]
struct Wanted<'a> {
    yields: Option<&'a [bool]>,
    continues: Option<&'a [bool]>,
    breaks: Option<&'a [bool]>,
}

impl Wanted<'_> {
    fn has(self, exit: Exit, index: usize) -> bool {
        match exit {
            Exit::Yield => self.yields,
            Exit::Continue => self.continues,
            Exit::Break => self.breaks,
            _ => None,
        }
        .is_none_or(|wanted| wanted[index])
    }
}

/// Which of an instruction's results, and of the values that it carries, are to stay.
struct Kept {
    results: Vec<bool>,
    carried: Vec<bool>,
}

impl Kept {
    fn inside<'a>(&'a self, op: &Op, outside: Wanted<'a>) -> Wanted<'a> {
        match op {
            Op::Switch(_) => Wanted { yields: Some(&self.results), ..outside },
            Op::For(_) => Wanted { yields: Some(&self.carried), ..Wanted::default() },
            Op::Loop => Wanted { yields: None, continues: Some(&self.carried), breaks: Some(&self.results) },
            _ => Wanted::default(),
        }
    }
}

struct Liveness<'a> {
    types: &'a [Type],
    is_live: Vec<bool>,
    has_grown: bool,
}

/// Keeps the last items as `are_kept` says, and all that come before those.
fn retain<T>(items: &mut Vec<T>, are_kept: &[bool]) {
    let mut are_kept = std::iter::repeat_n(&true, items.len() - are_kept.len()).chain(are_kept);
    items.retain(|_| are_kept.next() == Some(&true));
}

impl Liveness<'_> {
    fn need(&mut self, operand: Operand) {
        if let Some(Value(number)) = operand.value() {
            self.has_grown |= !std::mem::replace(&mut self.is_live[number as usize], true);
        }
    }

    fn kept(&self, inst: &Inst) -> Kept {
        let live = |values: &[Value]| -> Vec<_> { values.iter().map(|value| self.is_live[value.0 as usize]).collect() };
        let results = live(&inst.results);
        match inst.op {
            Op::Loop => Kept { results, carried: live(&inst.regions[0].params) },
            Op::For(_) => {
                let carried: Vec<_> =
                    live(&inst.regions[0].params[1..]).into_iter().zip(results).map(|(a, b)| a || b).collect();
                Kept { results: carried.clone(), carried }
            }
            _ => Kept { results, carried: Vec::new() },
        }
    }

    fn must_run(&self, inst: &Inst, kept: &Kept) -> bool {
        inst.effect(self.types) >= Effect::Fails
            || inst.results.iter().any(|result| self.is_live[result.0 as usize])
            || kept.carried.is_empty() && inst.regions.iter().any(|region| region.exit != Exit::Yield)
    }

    /// Says whether any of its instructions must run.
    fn mark(&mut self, region: &Region, wanted: Wanted) -> bool {
        let args = region.args.iter().enumerate().filter(|&(index, _)| wanted.has(region.exit, index));
        args.for_each(|(_, &arg)| self.need(arg));
        let mut any = false;
        for inst in region.insts.iter().rev() {
            let kept = self.kept(inst);
            let inside =
                inst.regions.iter().fold(false, |any, inner| self.mark(inner, kept.inside(&inst.op, wanted)) | any);
            if inside || self.must_run(inst, &kept) {
                any = true;
                let are_kept = std::iter::repeat_n(&true, inst.args.len() - kept.carried.len()).chain(&kept.carried);
                inst.args.iter().zip(are_kept).filter(|(_, is_kept)| **is_kept).for_each(|(&arg, _)| self.need(arg));
            }
        }
        any
    }

    fn sweep(&self, region: &mut Region, wanted: Wanted) {
        let are_kept: Vec<_> = (0..region.args.len()).map(|index| wanted.has(region.exit, index)).collect();
        retain(&mut region.args, &are_kept);
        region.insts.retain_mut(|inst| {
            let kept = self.kept(inst);
            let must_run = self.must_run(inst, &kept);
            inst.regions.iter_mut().for_each(|inner| self.sweep(inner, kept.inside(&inst.op, wanted)));
            if matches!(inst.op, Op::Switch(_) | Op::Loop | Op::For(_)) {
                retain(&mut inst.results, &kept.results);
                retain(&mut inst.args, &kept.carried);
                inst.regions.iter_mut().for_each(|inner| retain(&mut inner.params, &kept.carried));
            }
            must_run || inst.regions.iter().any(|inner| !inner.insts.is_empty())
        });
    }
}
