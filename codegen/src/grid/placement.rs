//! Which scalars of a function stay on the device, so that the host need not wait for them.
//!
//! A reduction's result does. So does what straight code makes of such a value before a later launch: that code is a
//! *statement*, which one thread of the device runs.

use rustc_hash::FxHashSet;

use super::copy::{has, is_launch};
use super::device::runs_on_device;
use crate::ir::{Effect, Exit, Function, Inst, Op, Operand, Region, Type, Value};

#[derive(Default)]
pub struct Placement {
    pub on_device: FxHashSet<Value>,
    statements: FxHashSet<*const Inst>,
    /// What the host needs for its own work, whatever is decided.
    needed: FxHashSet<Value>,
    /// The arithmetic that leads straight to a branch of the host, which must wait in any case.
    tests: FxHashSet<*const Inst>,
}

/// The values that each exit of a region sets, and whether a launch may come after it.
#[derive(Clone, Copy, Default)]
pub struct Targets<'a> {
    yields: (&'a [Value], bool),
    continues: &'a [Value],
    breaks: (&'a [Value], bool),
    is_in_loop: bool,
}

impl<'a> Targets<'a> {
    pub fn of(self, exit: Exit) -> &'a [Value] {
        match exit {
            Exit::Yield => self.yields.0,
            Exit::Continue => self.continues,
            Exit::Break => self.breaks.0,
            Exit::Return | Exit::Unreachable => &[],
        }
    }

    /// Those of the regions of a switch or a loop.
    pub fn inside(self, inst: &'a Inst, launches_after: bool) -> Targets<'a> {
        match inst.op {
            Op::Switch(_) => Targets { yields: (&inst.results, launches_after), ..self },
            Op::Loop => {
                Targets { continues: carried(inst), breaks: (&inst.results, launches_after), is_in_loop: true, ..self }
            }
            _ => Targets { yields: (carried(inst), true), is_in_loop: true, ..self },
        }
    }

    fn launches_after(self, exit: Exit) -> bool {
        match exit {
            Exit::Yield => self.yields.1,
            Exit::Continue => true,
            Exit::Break => self.breaks.1,
            Exit::Return | Exit::Unreachable => false,
        }
    }
}

/// The parameters of a loop that its last arguments start.
pub fn carried(inst: &Inst) -> &[Value] {
    &inst.regions[0].params[usize::from(matches!(inst.op, Op::For(_)))..]
}

/// Whether values on the device may pass through its regions. Any other loop is the host's alone.
pub fn is_transparent(inst: &Inst) -> bool {
    matches!(inst.op, Op::Switch(_)) || (!is_launch(inst) && has(inst, is_launch))
}

/// A switch is, if its arms are.
pub fn is_arithmetic(inst: &Inst, types: &[Type]) -> bool {
    !has(inst, |inner| inner.effect(types) != Effect::Pure && !matches!(inner.op, Op::Switch(_)))
}

fn may_be_statement(inst: &Inst, types: &[Type]) -> bool {
    // The host frees a block by its own copy, whose references must all be there.
    let stores_term = |inst: &Inst| matches!(inst.op, Op::Store(_)) && inst.args[2].ty(types) == Type::Term;
    inst.results.iter().all(|result| result.ty(types).scalar().is_some())
        && inst.falls_through()
        && ![Exit::Continue, Exit::Break, Exit::Return].into_iter().any(|exit| inst.takes(exit))
        && !has(inst, |inner| inner.is_loop() || stores_term(inner))
        && runs_on_device(inst, types)
}

impl Placement {
    pub fn of(function: &Function) -> Placement {
        let mut placement = Placement::default();
        placement.find_needed(&function.body, &function.types);
        loop {
            let before = placement.on_device.len();
            placement.spread(&function.body, Targets::default(), &function.types);
            if placement.on_device.len() == before {
                return placement;
            }
        }
    }

    pub fn is_statement(&self, inst: &Inst) -> bool {
        self.statements.contains(&std::ptr::from_ref(inst))
    }

    pub fn has(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.on_device.contains(&value))
    }

    /// Whether a value on the device may be used after an instruction that passes the test. `live` are those used after the region.
    pub fn outlives(&self, region: &Region, test: &dyn Fn(&Inst) -> bool, live: &mut FxHashSet<Value>) -> bool {
        live.extend(region.args.iter().filter_map(|arg| arg.value()).filter(|value| self.on_device.contains(value)));
        region.insts.iter().rev().any(|inst| {
            let used = || inst.inputs().filter(|value| self.on_device.contains(value));
            inst.results.iter().for_each(|result| _ = live.remove(result));
            live.extend(inst.is_loop().then(used).into_iter().flatten());
            let is_outlived = (test(inst) && !live.is_empty())
                || inst.regions.iter().any(|inner| inner.any(test) && self.outlives(inner, test, &mut live.clone()));
            live.extend(used());
            is_outlived
        })
    }

    fn find_needed(&mut self, region: &Region, types: &[Type]) {
        self.needed.extend(region.args.iter().filter_map(|arg| arg.value()));
        let mut awaited = FxHashSet::default();
        for inst in region.insts.iter().rev() {
            let is_branch = matches!(inst.op, Op::Switch(_)) && !may_be_statement(inst, types);
            if is_branch || has(inst, is_launch) {
                awaited = inst.args.iter().filter(|_| is_branch).filter_map(|arg| arg.value()).collect();
            } else if is_arithmetic(inst, types) && inst.results.iter().any(|it| awaited.contains(it)) {
                self.tests.insert(inst);
                awaited.extend(inst.inputs());
            }
            if may_be_statement(inst, types) {
                if inst.results.iter().any(|result| self.needed.contains(result)) {
                    self.needed.extend(inst.inputs());
                }
            } else if is_launch(inst) || is_transparent(inst) {
                self.needed.extend(inst.args.iter().filter_map(|arg| arg.value()));
                inst.regions.iter().filter(|_| !is_launch(inst)).for_each(|inner| self.find_needed(inner, types));
            } else {
                self.needed.extend(inst.inputs());
            }
        }
    }

    fn pass_on(&mut self, from: &[Operand], to: &[Value]) {
        for (&from, &to) in from.iter().zip(to) {
            if self.has(from) {
                self.on_device.insert(to);
            }
        }
    }

    fn spread(&mut self, region: &Region, targets: Targets, types: &[Type]) {
        let launches = |inst: &Inst| {
            has(inst, is_launch) || inst.takes(Exit::Continue) || (inst.takes(Exit::Break) && targets.breaks.1)
        };
        let last_launch = region.insts.iter().rposition(launches);
        for (at, inst) in region.insts.iter().enumerate() {
            let launches_after = targets.launches_after(region.exit) || last_launch.is_some_and(|last| at < last);
            // Between two passes, a cell is better touched where it is than fetched with all of its block.
            let touches_cell = targets.is_in_loop
                && has(inst, |inner| matches!(inner.op, Op::Load(_) | Op::Store(_)))
                && !inst.results.iter().any(|result| self.needed.contains(result));
            if is_launch(inst) {
                self.on_device.extend(&inst.results);
            } else if launches_after
                && (touches_cell || inst.inputs().any(|input| self.on_device.contains(&input)))
                && may_be_statement(inst, types)
                && !self.tests.contains(&std::ptr::from_ref(inst))
            {
                self.statements.insert(inst);
                self.on_device.extend(&inst.results);
            } else if is_transparent(inst) {
                if inst.is_loop() {
                    self.pass_on(&inst.args[inst.args.len() - carried(inst).len()..], carried(inst));
                }
                inst.regions.iter().for_each(|inner| self.spread(inner, targets.inside(inst, launches_after), types));
                if matches!(inst.op, Op::For(_)) {
                    self.pass_on(&crate::ir::operands(carried(inst)), &inst.results);
                }
            }
        }
        self.pass_on(&region.args, targets.of(region.exit));
    }
}
