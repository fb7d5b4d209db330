//! Rewrites a function so that it launches its `par` instructions and its statements.
//!
//! A scalar on the device lies in a cell of one block that the whole program shares, and the host holds the number of
//! that cell in its place. To fetch the scalar is then to load a cell, which waits only if a kernel has run meanwhile.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bins::inner_histogram;
use super::copy::{has, inputs, is_par, types_of};
use super::kernel::Kernels;
use super::nest::ONE;
use super::placement::{Placement, Targets, carried, is_transparent};
use crate::ir::{
    Builder, Effect, Exit, Field, Function, Inst, Op, Operand, Ownership, Par, ParKind, Region, Renaming, Routine,
    Type, Value, operands,
};

const CELL: Field = Field { cell_size: 8, offset: 0 };
/// How far after a launch its statements are looked for.
const LOOKAHEAD: usize = 64;

/// A function that may be called again while it runs keeps no scalar on the device, where the inner call would use the
/// same cells.
pub fn launch_all(function: &mut Function, is_reentrant: bool, kernels: &mut Kernels) {
    let placement = if is_reentrant { Placement::default() } else { Placement::of(function) };
    let mut uses: FxHashMap<Value, usize> = FxHashMap::default();
    function
        .body
        .visit_uses(&mut |operand| operand.value().into_iter().for_each(|value| *uses.entry(value).or_default() += 1));
    let mut b = Builder::over(function);
    let body = b.region(&types_of(&b, &function.body.params), |b, params| {
        let scalars = b.op(Op::Routine(Routine::DeviceScalars), &[], Type::View(Ownership::Shared));
        let renaming = Renaming::of(&function.body.params, params);
        let mut host = Host { placement, uses, kernels, scalars, renaming, carried: Vec::new() };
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
            } else if is_par(inst) || self.placement.is_statement(inst) {
                let statements = self.gather(b, &region.insts[at..], &mut is_done[at..]);
                self.launch(b, Some(inst).filter(|inst| is_par(inst)), &statements);
            } else if is_transparent(inst) {
                self.structured(b, inst, targets);
            } else {
                let mut own = self.with_values(b, inputs(inst));
                b.copy(inst, &mut own, None);
                self.renaming.bind(&inst.results, &own.all(&operands(&inst.results)));
            }
        }
        (region.exit, self.passed(b, &region.args, targets.of(region.exit)))
    }

    /// An operand's value, on whichever side is being written.
    fn value(&self, b: &mut Builder, operand: Operand) -> Operand {
        let own = self.renaming.get(operand);
        if self.placement.has(operand) { b.load(CELL, self.scalars, own, b.ty(operand)) } else { own }
    }

    fn with_values(&self, b: &mut Builder, mut values: Vec<Value>) -> Renaming {
        values.sort();
        values.dedup();
        Renaming::of(&values, &values.iter().map(|&value| self.value(b, value.into())).collect::<Vec<_>>())
    }

    /// Operands in the forms that the variables which they set have. Any beyond those are the host's.
    fn passed(&mut self, b: &mut Builder, from: &[Operand], to: &[Value]) -> Vec<Operand> {
        let mut sent = Vec::new();
        let mut pass =
            |(at, &operand): (usize, &Operand)| match to.get(at).is_some_and(|&to| self.placement.has(to.into())) {
                false => self.value(b, operand),
                true if self.placement.has(operand) => self.renaming.get(operand),
                true => {
                    let cell = self.new_cell(b);
                    sent.push((cell, self.renaming.get(operand)));
                    cell
                }
            };
        let passed = from.iter().enumerate().map(&mut pass).collect();
        if !sent.is_empty() {
            self.run_once(b, |host, b| {
                sent.into_iter().for_each(|(cell, value)| b.store(CELL, host.scalars, cell, value))
            });
        }
        passed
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
                self.renaming.bind(&region.params, params);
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
        self.renaming.bind(&inst.results, &results);
    }

    fn types(&self, b: &Builder, values: &[Value]) -> Vec<Type> {
        values
            .iter()
            .map(|&value| if self.placement.has(value.into()) { Type::INDEX } else { b.ty(value.into()) })
            .collect()
    }

    /// The statements that can go with the launch of the first instruction. The thread that finishes a reduction runs
    /// those that follow it. The host's arithmetic that lies between them is written now.
    fn gather<'i>(&mut self, b: &mut Builder, insts: &'i [Inst], is_done: &mut [bool]) -> Vec<&'i Inst> {
        if is_par(&insts[0]) && insts[0].results.is_empty() {
            return Vec::new();
        }
        let (mut statements, mut later, mut has_passed_effect) = (Vec::new(), FxHashSet::<Value>::default(), false);
        let rest = insts.iter().zip(is_done).skip(usize::from(is_par(&insts[0]))).filter(|(_, is_done)| !**is_done);
        for (inst, is_done) in rest.take(LOOKAHEAD).take_while(|(inst, _)| !has(inst, is_par)) {
            let is_pure =
                !has(inst, |inner| inner.effect(&b.types) != Effect::Pure && !matches!(inner.op, Op::Switch(_)));
            let is_ready = !inputs(inst).iter().any(|input| later.contains(input));
            let is_arithmetic = is_pure && inst.regions.is_empty();
            if is_ready && self.placement.is_statement(inst) && (is_pure || !has_passed_effect) {
                statements.push(inst);
            } else if is_ready
                && is_arithmetic
                && !inst.args.iter().any(|&arg| self.placement.has(arg) || is_result(&insts[0], arg))
            {
                b.copy(inst, &mut self.renaming, None);
            } else {
                later.extend(&inst.results);
                has_passed_effect |= !is_arithmetic;
                continue;
            }
            *is_done = true;
        }
        statements
    }

    fn run_once(&mut self, b: &mut Builder, write: impl FnOnce(&mut Self, &mut Builder)) {
        let body = b.region(&[Type::INDEX], |b, _| (write(self, b), (Exit::Yield, Vec::new())).1);
        let op = Op::Par(Par { kind: ParKind::Map, cell: Vec::new() });
        self.kernels.launch(
            b,
            &Inst { op, args: vec![ONE], results: Vec::new(), regions: vec![body], origin: b.origin },
            None,
        );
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
        let finish = |host: &mut Self, b: &mut Builder, values: &[Operand]| {
            let mut renaming =
                host.with_values(b, group.captures().into_iter().filter(|it| !reduced.contains(it)).collect());
            renaming.bind(reduced, values);
            statements.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            kept.iter()
                .zip(&cells)
                .for_each(|(&value, &cell)| b.store(CELL, host.scalars, cell, renaming.get(value.into())));
        };
        if let Some(par) = par {
            let args = self.passed(b, &par.args, &[]);
            // The host shapes a histogram's grid by values that its leaves use.
            let fetched = inner_histogram(par).map(|_| self.with_values(b, par.regions[0].captures()));
            let regions = par.regions.iter().map(|region| self.on_device(b, region, fetched.clone())).collect();
            let finish =
                b.region(&types_of(b, reduced), |b, values| (finish(self, b, values), (Exit::Yield, Vec::new())).1);
            self.kernels.launch(
                b,
                &Inst { args, regions, ..par.clone() },
                Some(&finish).filter(|_| !reduced.is_empty()),
            );
        } else {
            self.run_once(b, |host, b| finish(host, b, &[]));
        }
        for (value, cell) in kept.into_iter().zip(cells) {
            let held = if self.placement.has(value.into()) {
                cell
            } else {
                b.load(CELL, self.scalars, cell, b.ty(value.into()))
            };
            self.renaming.bind(&[value], &[held]);
        }
    }

    /// A copy of a region of a `par`, which starts by loading the scalars that it uses, unless the host has.
    fn on_device(&self, b: &mut Builder, region: &Region, fetched: Option<Renaming>) -> Region {
        b.region(&types_of(b, &region.params), |b, params| {
            let mut renaming = fetched.unwrap_or_else(|| self.with_values(b, region.captures()));
            renaming.bind(&region.params, params);
            region.insts.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            (region.exit, renaming.all(&region.args))
        })
    }
}

fn is_result(inst: &Inst, operand: Operand) -> bool {
    operand.value().is_some_and(|value| inst.results.contains(&value))
}
