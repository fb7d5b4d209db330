//! Looking through regions, and changing them in place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Exit, FunctionId, Inst, Op, Operand, Region, Value, operands};

/// The instruction that gives each value.
#[derive(Default)]
pub struct Definitions<'a>(FxHashMap<Value, &'a Inst>);

impl<'a> Definitions<'a> {
    pub fn of(region: &'a Region) -> Definitions<'a> {
        Definitions::among(&region.insts)
    }

    pub fn among(insts: &'a [Inst]) -> Definitions<'a> {
        let mut definitions = FxHashMap::default();
        for inst in insts {
            inst.visit(&mut |inst| definitions.extend(inst.results.iter().map(|&value| (value, inst))));
        }
        Definitions(definitions)
    }

    /// These, and those of another region.
    pub fn and<'b>(&self, region: &'b Region) -> Definitions<'b>
    where
        'a: 'b,
    {
        let mut all = Definitions::of(region);
        all.0.extend(&self.0);
        all
    }

    pub fn get(&self, operand: Operand) -> Option<&'a Inst> {
        self.0.get(&operand.value()?).copied()
    }
}

impl Inst {
    /// Visits it, and then each instruction in its regions.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Inst)) {
        visitor(self);
        self.regions.iter().for_each(|region| region.visit(visitor));
    }

    /// Whether a path in it may take this exit from the region that it is in.
    pub fn takes(&self, exit: Exit) -> bool {
        let passes = matches!(self.op, Op::Switch(_)) || (self.op == Op::Loop && exit == Exit::Return);
        passes && self.regions.iter().any(|region| region.takes(exit))
    }

    /// The values from before it that it or its regions use.
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.args.iter().filter_map(|arg| arg.value()).chain(self.regions.iter().flat_map(Region::captures))
    }

    /// Whether it is a loop, or has one in its regions.
    pub fn holds_loop(&self) -> bool {
        self.is_loop() || self.regions.iter().any(|region| region.any(Inst::is_loop))
    }

    pub fn callees(&self) -> &[FunctionId] {
        match &self.op {
            Op::Call(callee) => std::slice::from_ref(callee),
            Op::Fork(callees, _) => callees,
            _ => &[],
        }
    }
}

impl Region {
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Inst)) {
        self.insts.iter().for_each(|inst| inst.visit(visitor));
    }

    pub fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Inst)) {
        for inst in &mut self.insts {
            visitor(inst);
            inst.regions.iter_mut().for_each(|region| region.visit_mut(visitor));
        }
    }

    pub fn any(&self, mut test: impl FnMut(&Inst) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |inst| found = found || test(inst));
        found
    }

    /// The number of instructions, at any depth.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |_| size += 1);
        size
    }

    /// This region and the arms of its switches, at any depth: those whose `continue` and `break` mean what its own do.
    pub fn paths(&self) -> Vec<&Region> {
        let (mut paths, mut next) = (vec![self], 0);
        while let Some(&region) = paths.get(next) {
            paths
                .extend(region.insts.iter().filter(|inst| matches!(inst.op, Op::Switch(_))).flat_map(|it| &it.regions));
            next += 1;
        }
        paths
    }

    pub fn paths_mut(&mut self, visitor: &mut impl FnMut(&mut Region)) {
        visitor(self);
        let switches = self.insts.iter_mut().filter(|inst| matches!(inst.op, Op::Switch(_)));
        switches.flat_map(|inst| &mut inst.regions).for_each(|arm| arm.paths_mut(visitor));
    }

    pub fn has_exit(&self, exit: Exit) -> bool {
        self.paths().iter().any(|path| path.exit == exit)
    }

    /// Makes each path that takes `exit` yield at the end of this region instead, if all are in tail position. The
    /// switches and the loop on their way get new results of these types.
    pub fn yield_for(&mut self, exit: Exit, fresh: &mut impl FnMut() -> Vec<Value>) -> bool {
        let can = self.takes_only_last(exit);
        if can {
            self.redirect(exit, fresh);
        }
        can
    }

    fn takes(&self, exit: Exit) -> bool {
        self.exit == exit || self.insts.iter().any(|inst| inst.takes(exit))
    }

    fn takes_only_last(&self, exit: Exit) -> bool {
        let Some((last, before)) = self.insts.split_last().filter(|(last, _)| last.takes(exit)) else {
            return !self.insts.iter().any(|inst| inst.takes(exit));
        };
        self.exit == Exit::Unreachable
            && !before.iter().any(|inst| inst.takes(exit))
            && last.regions.iter().all(|region| match last.op {
                Op::Loop => {
                    !region.has_exit(Exit::Break) && !region.any(|inst| inst.op == Op::Loop && inst.takes(exit))
                }
                _ => region.exit != Exit::Yield && region.takes_only_last(exit),
            })
    }

    fn redirect(&mut self, exit: Exit, fresh: &mut impl FnMut() -> Vec<Value>) {
        if let Some(last) = self.insts.last_mut().filter(|last| last.takes(exit)) {
            for region in &mut last.regions {
                match last.op {
                    Op::Loop => region
                        .paths_mut(&mut |path| path.exit = if path.exit == exit { Exit::Break } else { path.exit }),
                    _ => region.redirect(exit, fresh),
                }
            }
            last.results = fresh();
            (self.exit, self.args) = (Exit::Yield, operands(&last.results));
        } else if self.exit == exit {
            self.exit = Exit::Yield;
        }
    }

    /// Visits each use of a value or a constant.
    pub fn visit_uses(&self, visitor: &mut impl FnMut(Operand)) {
        for inst in &self.insts {
            inst.args.iter().copied().for_each(&mut *visitor);
            inst.regions.iter().for_each(|region| region.visit_uses(visitor));
        }
        self.args.iter().copied().for_each(visitor);
    }

    pub fn substitute(&mut self, replacements: &FxHashMap<Value, Operand>) {
        let replace = |args: &mut [Operand]| {
            for arg in args {
                *arg = arg.value().and_then(|value| replacements.get(&value).copied()).unwrap_or(*arg);
            }
        };
        for inst in &mut self.insts {
            replace(&mut inst.args);
            inst.regions.iter_mut().for_each(|region| region.substitute(replacements));
        }
        replace(&mut self.args);
    }

    /// Its parameters, and every value that is defined in it.
    pub fn own_values(&self) -> FxHashSet<Value> {
        let mut own: FxHashSet<_> = self.params.iter().copied().collect();
        self.visit(&mut |inst| own.extend(inst.regions.iter().flat_map(|region| &region.params).chain(&inst.results)));
        own
    }

    /// The values from outside that it uses, in the order of their first use.
    pub fn captures(&self) -> Vec<Value> {
        let (mut seen, mut captures) = (self.own_values(), Vec::new());
        self.visit_uses(&mut |operand| captures.extend(operand.value().filter(|&value| seen.insert(value))));
        captures
    }
}
