//! Rewrites a function so that it launches its schedules and its statements.
//!
//! A scalar on the device lies in a cell of one block that the whole program shares, and the host holds the number of
//! that cell in its place. To fetch the scalar is then to load a cell, which waits only if a kernel has run meanwhile.
//! Where ways meet, such a scalar may have come from the host after all. The host then has its value, and no cell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{has, is_launch, lambda, types_of};
use super::kernel::Kernels;
use super::nest::{Condition, ONE, ZERO};
use super::placement::{Placement, Targets, carried, is_arithmetic, is_transparent};
use crate::ir::{
    Builder, Exit, Field, Function, Inst, Op, Operand, Ownership, Region, Renaming, Routine, Schedule, Type, Value,
    operands,
};

const CELL: Field = Field { cell_size: 8, offset: 0 };
const NO_CELL: Operand = Operand::index(-1);
/// How far after a launch its statements are looked for.
const LOOKAHEAD: usize = 64;

/// A call that `reenters` the function would use the same cells. So if a scalar outlives one, none stays on the device.
pub fn launch_all(function: &mut Function, reenters: &dyn Fn(&Inst) -> bool, kernels: &mut Kernels) {
    let placement = Some(Placement::of(function))
        .filter(|placement| !placement.outlives(&function.body, reenters, &mut FxHashSet::default()))
        .unwrap_or_default();
    let mut uses: FxHashMap<Value, usize> = FxHashMap::default();
    function
        .body
        .visit_uses(&mut |operand| operand.value().into_iter().for_each(|value| *uses.entry(value).or_default() += 1));
    let mut b = Builder::over(function);
    let body = b.region(&types_of(&b, &function.body.params), |b, params| {
        let scalars = b.op(Op::Routine(Routine::DeviceScalars), &[], Type::View(Ownership::Shared));
        let renaming = Renaming::of(&function.body.params, params);
        let mut host =
            Host { placement, uses, kernels, scalars, renaming, held: FxHashMap::default(), carried: Vec::new() };
        host.contents(b, &function.body, Targets::default())
    });
    (function.body, function.types) = (body, b.types);
}

struct Host<'a> {
    placement: Placement,
    uses: FxHashMap<Value, usize>,
    kernels: &'a mut Kernels,
    scalars: Operand,
    /// A value on the device becomes the number of its cell.
    renaming: Renaming,
    /// For one that may have no cell, its value in that case.
    held: FxHashMap<Value, Operand>,
    /// The cells that the loops around this point carry.
    carried: Vec<Operand>,
}

impl Host<'_> {
    fn contents(&mut self, b: &mut Builder, region: &Region, targets: Targets) -> (Exit, Vec<Operand>) {
        let mut is_done = vec![false; region.insts.len()];
        for (at, inst) in region.insts.iter().enumerate() {
            b.origin = inst.origin;
            if is_done[at] {
                continue;
            } else if is_launch(inst) || self.placement.is_statement(inst) {
                let statements = self.gather(b, &region.insts[at..], &mut is_done[at..]);
                self.launch(b, Some(inst).filter(|inst| is_launch(inst)), &statements);
            } else if is_transparent(inst) {
                self.structured(b, inst, targets);
            } else {
                let mut own = self.with_values(b, inst.inputs().collect());
                b.copy(inst, &mut own, None);
                self.renaming.bind(&inst.results, &own.all(&operands(&inst.results)));
            }
        }
        (region.exit, self.passed(b, &region.args, targets.of(region.exit)))
    }

    /// An operand's value, on whichever side is being written.
    fn value(&self, b: &mut Builder, operand: Operand) -> Operand {
        let own = self.renaming.get(operand);
        if !self.placement.has(operand) {
            return own;
        }
        let (is_held, held) = self.holding(b, operand);
        b.if_else(is_held, |_| vec![held], |b| vec![b.load(CELL, self.scalars, own, b.ty(operand))])[0]
    }

    /// Whether the host has a scalar that may be on the device, and its value if so.
    fn holding(&self, b: &mut Builder, operand: Operand) -> (Operand, Operand) {
        match operand.value().and_then(|value| self.held.get(&value)) {
            Some(&held) => (b.less(self.renaming.get(operand), ZERO), held),
            None => (Operand::FALSE, Operand::Const(b.ty(operand).scalar().expect("it is a number"), 0)),
        }
    }

    /// Gives some variables what [`Host::passed`] gave.
    fn bind(&mut self, variables: &[Value], operands: &[Operand]) {
        self.renaming.bind(variables, operands);
        let on_device = variables.iter().copied().filter(|&variable| self.placement.has(variable.into()));
        self.held.extend(on_device.zip(operands[variables.len()..].iter().copied()));
    }

    fn with_values(&self, b: &mut Builder, mut values: Vec<Value>) -> Renaming {
        values.sort();
        values.dedup();
        Renaming::of(&values, &values.iter().map(|&value| self.value(b, value.into())).collect::<Vec<_>>())
    }

    /// Operands in the forms that the variables which they set have. Any beyond those are the host's. After them all comes
    /// what the host holds for each variable on the device.
    fn passed(&self, b: &mut Builder, from: &[Operand], to: &[Value]) -> Vec<Operand> {
        let (mut passed, mut held) = (Vec::new(), Vec::new());
        for (at, &operand) in from.iter().enumerate() {
            if !to.get(at).is_some_and(|&to| self.placement.has(to.into())) {
                passed.push(self.value(b, operand));
            } else if self.placement.has(operand) {
                passed.push(self.renaming.get(operand));
                held.push(self.holding(b, operand).1);
            } else {
                passed.push(NO_CELL);
                held.push(self.renaming.get(operand));
            }
        }
        [passed, held].concat()
    }

    /// What this point made earlier can be live only if a loop around it carries it. So it takes turns with one cell more
    /// than those loops carry.
    fn new_cell(&mut self, b: &mut Builder) -> Operand {
        let mut cell = Operand::index(self.kernels.scalars.into());
        self.kernels.scalars += 1 + self.carried.len() as u32;
        for _ in &self.carried {
            let is_taken = self.carried.iter().fold(Operand::FALSE, |any, &other| {
                let is_same = b.prim("is_eq", &[cell, other]);
                b.prim("or", &[any, is_same])
            });
            let next = b.add(cell, ONE);
            cell = b.select(is_taken, next, cell);
        }
        cell
    }

    fn structured(&mut self, b: &mut Builder, inst: &Inst, targets: Targets) {
        let starts = if inst.is_loop() { carried(inst) } else { &[] };
        let (own, first) = inst.args.split_at(inst.args.len() - starts.len());
        let args = [self.passed(b, own, &[]), self.passed(b, first, starts)].concat();
        let mut regions = Vec::new();
        for region in &inst.regions {
            regions.push(b.region(&self.types(b, &region.params), |b, params| {
                let outer = self.carried.len();
                self.bind(&region.params, params);
                self.carried.extend(
                    region
                        .params
                        .iter()
                        .zip(params)
                        .filter(|(old, _)| self.placement.has((**old).into()))
                        .map(|it| *it.1),
                );
                let ending = self.contents(b, region, targets.inside(inst, false));
                self.carried.truncate(outer);
                ending
            }));
        }
        b.origin = inst.origin;
        let results = b.nested(inst.op.clone(), args, &self.types(b, &inst.results), regions);
        self.bind(&inst.results, &results);
    }

    fn types(&self, b: &Builder, values: &[Value]) -> Vec<Type> {
        let is_on_device = |value: &&Value| self.placement.has((**value).into());
        let own = values.iter().map(|value| if is_on_device(&value) { Type::INDEX } else { value.ty(&b.types) });
        own.chain(values.iter().filter(is_on_device).map(|value| value.ty(&b.types))).collect()
    }

    /// The statements that can go with the launch of the first instruction. The thread that finishes a reduction runs
    /// those that follow it. The host's arithmetic that lies between them is written now.
    fn gather<'i>(&mut self, b: &mut Builder, insts: &'i [Inst], is_done: &mut [bool]) -> Vec<&'i Inst> {
        if is_launch(&insts[0]) && insts[0].results.is_empty() {
            return Vec::new();
        }
        let (mut statements, mut later, mut has_passed_effect) = (Vec::new(), FxHashSet::<Value>::default(), false);
        let rest = insts.iter().zip(is_done).skip(usize::from(is_launch(&insts[0]))).filter(|(_, is_done)| !**is_done);
        for (inst, is_done) in rest.take(LOOKAHEAD).take_while(|(inst, _)| !has(inst, is_launch)) {
            let is_pure = is_arithmetic(inst, &b.types);
            let is_ready = !inst.inputs().any(|input| later.contains(&input));
            let is_simple = is_pure && inst.regions.is_empty();
            if is_ready && self.placement.is_statement(inst) && (is_pure || !has_passed_effect) {
                statements.push(inst);
            } else if is_ready
                && is_simple
                && !inst.args.iter().any(|&arg| self.placement.has(arg) || is_result(&insts[0], arg))
            {
                b.copy(inst, &mut self.renaming, None);
            } else {
                later.extend(&inst.results);
                has_passed_effect |= !is_simple;
                continue;
            }
            *is_done = true;
        }
        statements
    }

    /// The test that some statements need nothing from the device.
    fn are_near(&self, b: &mut Builder, statements: &Region) -> Operand {
        let mut near = Condition::ALWAYS;
        for input in statements.captures().into_iter().map(Operand::from) {
            let is_near = match b.ty(input) {
                Type::View(_) => b.get(Routine::IsNear, &[self.renaming.get(input), Operand::FALSE]),
                _ if self.placement.has(input) => self.holding(b, input).0,
                _ => Operand::TRUE,
            };
            near.require(b, is_near);
        }
        near.0
    }

    fn launch(&mut self, b: &mut Builder, par: Option<&Inst>, statements: &[&Inst]) {
        let reduced = par.map_or(&[][..], |par| &par.results);
        let own: Vec<_> = reduced.iter().chain(statements.iter().flat_map(|inst| &inst.results)).copied().collect();
        let mut used_here: FxHashMap<Value, usize> = FxHashMap::default();
        let group = Region { insts: statements.iter().copied().cloned().collect(), ..Region::default() };
        group.visit_uses(&mut |operand| {
            operand.value().into_iter().for_each(|value| *used_here.entry(value).or_default() += 1)
        });
        let kept: Vec<_> = own.iter().copied().filter(|value| self.uses.get(value) != used_here.get(value)).collect();
        let cells: Vec<_> = kept.iter().map(|_| self.new_cell(b)).collect();
        let run = |host: &Self, b: &mut Builder, values: &[Operand]| {
            let mut renaming =
                host.with_values(b, group.captures().into_iter().filter(|it| !reduced.contains(it)).collect());
            renaming.bind(reduced, values);
            statements.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            renaming.all(&operands(&kept))
        };
        let finish = |host: &Self, b: &mut Builder, values: &[Operand]| {
            cells.iter().zip(run(host, b, values)).for_each(|(&cell, value)| b.store(CELL, host.scalars, cell, value));
            Vec::new()
        };
        if let Some(par) = par {
            let args = self.passed(b, &par.args, &[]);
            let mut regions: Vec<_> = par.regions.iter().map(|region| self.on_device(b, region)).collect();
            if !reduced.is_empty() {
                regions.push(lambda(b, &types_of(b, reduced), |b, values| finish(self, b, values)));
            }
            self.kernels.launch(b, Inst { op: par.op.clone(), args, results: Vec::new(), regions, origin: par.origin });
            for (&value, &cell) in kept.iter().zip(&cells) {
                let is_kept_there = self.placement.has(value.into());
                let own = if is_kept_there { cell } else { b.load(CELL, self.scalars, cell, b.ty(value.into())) };
                self.renaming.bind(&[value], &[own]);
            }
            return;
        }
        let are_near = self.are_near(b, &group);
        let here = b.arm(|b| [vec![NO_CELL; kept.len()], run(self, b, &[])].concat());
        let there = b.arm(|b| {
            let (op, args) = (Op::Schedule(Schedule::GridMap, vec![1]), vec![ONE, ZERO, ONE]);
            let regions = vec![lambda(b, &[Type::INDEX], |b, _| finish(self, b, &[]))];
            self.kernels.launch(b, Inst { op, args, results: Vec::new(), regions, origin: b.origin });
            cells.iter().copied().chain(kept.iter().map(|&value| self.holding(b, value.into()).1)).collect()
        });
        let results = b.branch(are_near, here, there);
        self.bind(&kept, &results);
    }

    /// A copy of a region of a schedule, which starts by loading the scalars that it uses.
    fn on_device(&self, b: &mut Builder, region: &Region) -> Region {
        b.region(&types_of(b, &region.params), |b, params| {
            let mut renaming = self.with_values(b, region.captures());
            renaming.bind(&region.params, params);
            region.insts.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            (region.exit, renaming.all(&region.args))
        })
    }
}

fn is_result(inst: &Inst, operand: Operand) -> bool {
    operand.value().is_some_and(|value| inst.results.contains(&value))
}
