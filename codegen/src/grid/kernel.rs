//! Moves a `par` out into functions for the device, chooses its grid, and writes the host's call that launches it.

use bend_machine::grid::{GRID_BLOCK_SIZE, MOST_PARTIALS};
use bend_net::{MOST_RANK, Origin, Prim};
use rustc_hash::FxHashSet;

use super::bins::inner_histogram;
use super::copy::{has, is_par, types_of};
use super::nest::{Condition, ONE, ZERO};
use crate::analysis::operators;
use crate::ir::{
    Builder, Conversion, Effect, Exit, Function, FunctionId, Inst, Linkage, Measure, Module, Op, Operand, Ownership,
    Region, Renaming, Routine, Type, Value,
};

/// The loads that a thread has in flight, if each takes little code.
const BATCH: u32 = 8;
const LONGEST_BATCHED: usize = 64;
/// What a block may have without asking for more.
const SHARED_BYTES: i64 = 48 << 10;

#[derive(Default)]
pub struct Kernels {
    /// The functions that the kernels are made of. Each takes the kernel's captures after its own parameters.
    pub module: Module,
    pub list: Vec<Kernel>,
    /// How many cells hold scalars on the device.
    pub scalars: u32,
}

pub struct Kernel {
    pub name: String,
    pub origin: Origin,
    pub schedule: Schedule,
    /// One iteration. It takes the index, which for a histogram is a leaf's and then a key's.
    pub element: FunctionId,
    pub captures: Vec<Type>,
    pub may_fail: bool,
}

impl Kernel {
    /// Whether its parameters fit in the 4 KiB that they may take. Four words are not captures, and a view takes
    /// one and then two for each axis.
    pub fn fits(&self) -> bool {
        4 + self.captures.iter().map(|ty| if ty.is_view() { 1 + 2 * MOST_RANK } else { 1 }).sum::<usize>() <= 512
    }
}

/// How the threads of a grid share the iterations. `grid.cuh` has each.
#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    /// A thread for each.
    Map,
    /// `finish` takes the result. Values are combined in the fixed bracketing, unless there are `operators` that allow any.
    Reduce { combine: FunctionId, finish: FunctionId, operators: Option<Vec<Prim>>, batch: u32 },
    /// Blocks share the keys of each leaf, whose bins `target` gives.
    Histogram { target: FunctionId, operator: Prim, is_in_shared: bool, batch: u32 },
}

/// The code of one kernel, among the host's values.
struct Source<'a> {
    name: String,
    types: &'a [Type],
    captures: &'a [Value],
}

impl Kernels {
    /// `finish` is for a reduction.
    pub fn launch(&mut self, b: &mut Builder, par: &Inst, finish: Option<&Region>) {
        let Some(histogram) = inner_histogram(par) else {
            return self.launch_as(b, par, finish, None);
        };
        let mut nest = super::nest::Nest::new(par);
        let keys = nest.on_host(b, histogram.args[0]).expect("every leaf has as many keys");
        let bins = match nest.definitions.get(histogram.args[1]) {
            Some(part) => nest.on_host(b, part.args[2]).expect("every leaf has as many bins"),
            None => b.measure(Measure::LENGTH, histogram.args[1]),
        };
        let (bins, size) = (b.cast(bins, Type::INDEX), b.ty(histogram.regions[0].args[1]).bytes());
        let (bytes, mut fits) = (b.mul(bins, Operand::index(size.into())), Condition::ALWAYS);
        fits.require_that(b, bytes, "is_le", Operand::index(SHARED_BYTES));
        fits.require_that(b, bins, "is_le", keys);
        let mut version =
            |b: &mut Builder, bytes| b.arm(|b| (self.launch_as(b, par, None, Some((keys, bytes))), Vec::new()).1);
        if let Some(truth) = fits.0.constant() {
            return version(b, if truth == 0 { ZERO } else { bytes }).insts.into_iter().for_each(|inst| b.append(inst));
        }
        let (shared, global) = (version(b, bytes), version(b, ZERO));
        b.branch(fits.0, shared, global);
    }

    /// A histogram comes with the number of a leaf's keys, and the bytes of its bins if they are to be in shared memory.
    fn launch_as(
        &mut self,
        b: &mut Builder,
        par: &Inst,
        finish: Option<&Region>,
        histogram: Option<(Operand, Operand)>,
    ) {
        let regions = || par.regions.iter().chain(finish);
        let mut captures: Vec<_> = regions().flat_map(Region::captures).collect();
        captures.sort();
        captures.dedup();
        let source = Source { name: format!("kernel{}", self.list.len()), types: &b.types, captures: &captures };
        let (schedule, element) = self.outline(&source, par, finish, histogram.is_some_and(|(_, bytes)| bytes != ZERO));
        let fails = |inst: &Inst| inst.op != Op::Loop && inst.effect(&b.types) == Effect::Fails;
        let (name, may_fail) = (source.name, regions().any(|region| region.any(fails)));

        let (count, mut written) = (par.args[0], FxHashSet::default());
        regions().for_each(|region| find_written(region, &mut written));
        for number in [count].into_iter().chain(histogram.map(|(keys, _)| keys)) {
            pass(b, number, false);
        }
        captures.iter().for_each(|&value| pass(b, value.into(), written.contains(&value)));
        let blocks = blocks(b, &schedule, count, histogram.map_or(ONE, |(keys, _)| keys));
        let shape = [blocks, histogram.map_or(ZERO, |(_, bytes)| bytes)].map(|number| b.cast(number, Type::U32));
        b.run(Routine::Launch, &[Operand::u32(self.list.len() as u32), shape[0], shape[1]]);
        self.list.push(Kernel {
            name,
            origin: par.origin,
            schedule,
            element,
            captures: types_of(b, &captures),
            may_fail,
        });
    }

    fn outline(
        &mut self,
        source: &Source,
        par: &Inst,
        finish: Option<&Region>,
        is_in_shared: bool,
    ) -> (Schedule, FunctionId) {
        let body = &par.regions[0];
        if let Some(histogram) = inner_histogram(par) {
            let (key, leaf) = (&histogram.regions[0], body.insts.iter().filter(|inst| !is_par(inst)).cloned());
            let target = Region { insts: leaf.clone().collect(), args: vec![histogram.args[1]], ..body.clone() };
            let element = Region {
                params: [&body.params[..], &key.params].concat(),
                insts: leaf.chain(key.insts.clone()).collect(),
                ..key.clone()
            };
            let operator = operators(&histogram.regions[1]).expect("a kernel's histogram has an atomic operator")[0];
            let schedule = Schedule::Histogram {
                target: self.define(source, "bins", &target),
                operator,
                is_in_shared,
                batch: batch(&element),
            };
            return (schedule, self.define(source, "element", &element));
        }
        let schedule = finish.map_or(Schedule::Map, |finish| Schedule::Reduce {
            combine: self.define(source, "combine", &par.regions[1]),
            finish: self.define(source, "finish", finish),
            operators: operators(&par.regions[1]),
            batch: batch(body).min(batch(&par.regions[1])),
        });
        (schedule, self.define(source, "element", body))
    }

    fn define(&mut self, source: &Source, part: &str, region: &Region) -> FunctionId {
        let (mut b, params) = (Builder::default(), [&region.params, source.captures].concat());
        let types: Vec<_> = params.iter().map(|param| param.ty(source.types)).collect();
        let body = b.region(&types, |b, own| {
            let mut renaming = Renaming::of(&params, own);
            region.insts.iter().for_each(|inst| b.copy(inst, &mut renaming, Some(source.types)));
            (if region.exit == Exit::Yield { Exit::Return } else { region.exit }, renaming.all(&region.args))
        });
        let (name, results) = (format!("{}_{part}", source.name), b.types_of(&body.args));
        self.module.add(Function {
            name,
            linkage: Linkage::Inline,
            types: b.types,
            results,
            body,
            ..Function::default()
        })
    }
}

fn batch(region: &Region) -> u32 {
    if region.size() <= LONGEST_BATCHED && region.args.len() <= 4 && !region.any(Inst::is_loop) { BATCH } else { 1 }
}

/// The views that a region uses in any other way than to load from or to measure.
fn find_written(region: &Region, written: &mut FxHashSet<Value>) {
    written.extend(region.args.iter().filter_map(|arg| arg.value()));
    for inst in region.insts.iter().filter(|inst| !matches!(inst.op, Op::Load(_) | Op::Measure(_))) {
        written.extend(inst.args.iter().filter_map(|arg| arg.value()));
        inst.regions.iter().for_each(|inner| find_written(inner, written));
    }
}

fn pass(b: &mut Builder, operand: Operand, is_written: bool) {
    match b.ty(operand) {
        Type::View(ownership) => {
            b.run(Routine::PassView, &[operand, Operand::bool(is_written && ownership != Ownership::Frozen)])
        }
        Type::Term => b.run(Routine::PassWord, &[operand]),
        _ => {
            let word = b.op(Op::Convert(Conversion::ToField), &[operand], Type::Term);
            b.run(Routine::PassWord, &[word]);
        }
    }
}

fn blocks(b: &mut Builder, schedule: &Schedule, count: Operand, keys: Operand) -> Operand {
    let divided = |b: &mut Builder, number: Operand, by: Operand| {
        let last = b.sub(number, ONE);
        let before = b.prim("div", &[last, by]);
        b.add(before, ONE)
    };
    let (most, of_batches) =
        (Operand::index(MOST_PARTIALS as i64), |batch: u32| Operand::index((GRID_BLOCK_SIZE * batch).into()));
    match *schedule {
        Schedule::Map => divided(b, count, of_batches(1)),
        Schedule::Reduce { batch, .. } => {
            let wanted = divided(b, count, of_batches(batch));
            b.min(wanted, most)
        }
        // Each leaf gets as many as fill the device, if it has the keys for them.
        Schedule::Histogram { batch, .. } => {
            let (wanted, share) = (divided(b, keys, of_batches(batch)), divided(b, most, count));
            let each = b.min(wanted, share);
            b.mul(each, count)
        }
    }
}

/// Whether an instruction holds a launch.
pub fn launches(inst: &Inst) -> bool {
    has(inst, |inner| inner.op == Op::Routine(Routine::Launch))
}
