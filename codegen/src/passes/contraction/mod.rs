//! Runs a nest that has the shape of a matrix product as a BLAS would, with the same bits.
//!
//! The shape is that of a contraction: each result sums terms, and a term combines operands that are the same along a row
//! of results with ones that are the same down a column. So a block of results needs far fewer operands than it has terms.
//! The operands are computed once for the block, by the nest's own instructions, whatever those are, and laid out for
//! vectors. That takes in any order of the loops, a transposed operand, a convolution and a table of distances.
//!
//! Each sum takes its terms in the order that was written. The nest stays, for counts that are too small to fill a block.

mod block;
pub mod cells;
mod expansion;
mod fission;
mod layout;
pub mod nest;
mod registers;
pub mod shape;
mod steps;

use std::mem::take;

use bend_net::Origin;
use rustc_hash::{FxHashMap, FxHashSet};

use self::block::{Block, Range};
use self::cells::Indices;
use self::fission::Fission;
use self::layout::Layout;
use self::nest::{Guard, Loops, Nest};
use self::shape::Contraction;
use crate::Target;
use crate::ir::{
    Builder, Definitions, Effect, Exit, FunctionId, Inst, Module, Op, Operand, Par, ParKind, Region, Renaming, Routine,
    Type, Value, operands,
};
use crate::report::{Finding, Remarks};

/// With fewer, laying the operands out costs more than it saves.
const FEWEST_ROWS: i64 = 4;
const FEWEST_OPERANDS: i64 = 8;
/// The most rows, columns or terms. Their counters then fit an index, and the product of two fits an `i64`.
pub const MOST: i64 = (1 << 31) - 1;
/// In terms. A block with fewer is not worth cutting for another worker.
const LEAST_WORK: i64 = 1 << 20;
/// With so many blocks for each worker, it hardly matters whether all have the same number.
const AMPLE_BLOCKS: i64 = 8;

pub fn block_contractions(module: &mut Module, id: FunctionId, target: &Target, remarks: &mut Remarks) {
    let mut function = take(&mut module[id]);
    let mut finder = Finder {
        b: Builder::over(&mut function),
        around: Definitions::of(&function.body),
        name: &function.name,
        module,
        target,
        remarks,
        is_divided: false,
        pitches: Vec::new(),
        replacements: FxHashMap::default(),
    };
    finder.search(&function.body);
    let Finder { mut b, replacements, .. } = finder;
    replace(&mut b, &mut function.body, replacements);
    function.types = b.types;
    module[id] = function;
}

fn replace(b: &mut Builder, region: &mut Region, mut replacements: FxHashMap<Value, Region>) {
    b.rewrite_region(region, &mut Renaming::default(), &mut |b, inst| {
        let counter = inst.regions.first().and_then(|body| body.params.first());
        let Some(replacement) = counter.and_then(|counter| replacements.remove(counter)) else { return Err(inst) };
        Ok(b.expand(&replacement, &[]))
    });
}

struct Finder<'a> {
    b: Builder,
    around: Definitions<'a>,
    name: &'a str,
    /// It gets a function for the blocks of each contraction.
    module: &'a mut Module,
    target: &'a Target,
    remarks: &'a mut Remarks,
    is_divided: bool,
    /// The distances between the rows of the tables that stand for an iteration's own slices.
    pitches: Vec<Operand>,
    /// By the counter of the outermost loop.
    replacements: FxHashMap<Value, Region>,
}

impl Finder<'_> {
    /// From the outside in, since a larger nest shares more.
    fn search(&mut self, region: &Region) {
        for inst in region.insts.iter().filter(|inst| inst.holds_loop()) {
            let (is_counted, before) = (matches!(inst.op, Op::For(_) | Op::Par(_)), self.replacements.len());
            let replacement = is_counted.then(|| self.replacement(inst, None)).flatten().or_else(|| {
                inst.regions.iter().for_each(|inner| self.search(inner));
                (is_counted && self.replacements.len() == before)
                    .then(|| self.fission(inst).or_else(|| self.expansion(inst)))?
            });
            self.replacements.extend(replacement.map(|replacement| (inst.regions[0].params[0], replacement)));
        }
    }

    /// The loop, with its statements apart, if that shows a contraction.
    fn fission(&mut self, root: &Inst) -> Option<Region> {
        // A loop that has been divided is not divided again.
        let fission = Fission::of(root, &self.around, &self.b.types).filter(|_| !self.is_divided)?;
        self.b.origin = root.origin;
        let open = self.b.begin(&[]);
        let (skipped, mut pitches) = (fission.skipped(&mut self.b), Vec::new());
        let mut divided = self.b.arm(|b| {
            pitches = fission.write(b, skipped);
            Vec::new()
        });
        let mut inner = Finder {
            b: take(&mut self.b),
            around: self.around.and(&divided),
            name: self.name,
            module: self.module,
            target: self.target,
            remarks: self.remarks,
            is_divided: true,
            pitches,
            replacements: FxHashMap::default(),
        };
        inner.search(&divided);
        let replacements = inner.replacements;
        self.b = inner.b;
        let (b, is_found) = (&mut self.b, !replacements.is_empty());
        replace(b, &mut divided, replacements);
        b.origin = root.origin;
        let (has_skipped, has_rest) = (b.less(Operand::index(0), skipped), b.less(skipped, root.args[0]));
        b.when(has_skipped, |b| _ = as_written(b, &Inst { args: vec![skipped], ..root.clone() }));
        b.when(has_rest, |b| _ = b.expand(&divided, &[]));
        Some(b.end(open, (Exit::Yield, Vec::new()))).filter(|_| is_found)
    }

    /// `pitch` is known to be the distance between the rows of the results.
    fn replacement(&mut self, root: &Inst, pitch: Option<Operand>) -> Option<Region> {
        let nest = Nest::of(root, &self.b.types).filter(|nest| nest.loops.len() >= 3 && is_rectangular(nest))?;
        let types = self.b.types.clone();
        let indices = Indices::new(&nest, &self.around, &types, self.pitches.iter().copied().chain(pitch).collect());
        let contraction = Contraction::of(&nest, &indices, &types)?;
        let layout = Layout::new(&contraction, self.target)?;

        let b = &mut self.b;
        b.origin = root.origin;
        let (open, mut known) = (b.begin(&[]), Renaming::default());
        let (early, late): (Vec<_>, Vec<_>) = {
            let early = known_at_start(&nest);
            let set_up = nest.steps.iter().filter(|step| step.is_set_up);
            set_up.partition(|step| step.inst.results.iter().all(|result| early.contains(result)))
        };
        early.iter().for_each(|step| b.copy(&step.inst, &mut known, None));
        let counts =
            [contraction.rows, contraction.columns, contraction.terms].map(|loops| size(b, &nest, &known, loops));
        let pays = pays(b, &contraction, &layout, &known, counts);
        if pays == Operand::FALSE {
            b.end(open, Default::default());
            return None;
        }
        self.remarks.add(root.origin, Finding::Blocked { rows: layout.rows, columns: layout.columns() });
        let (module, name) = (&mut *self.module, self.name);
        let blocked = |b: &mut Builder| {
            late.iter().for_each(|step| b.copy(&step.inst, &mut known, None));
            let [down, across] = plan(b, &layout, counts);
            let mut task = b.region(&[Type::INDEX], |b, task| {
                let (row, column) = (b.prim("div", &[task[0], across]), b.prim("mod", &[task[0], across]));
                let rows = Range::share(b, counts[0], layout.rows, row, down);
                let columns = Range::share(b, counts[1], layout.columns(), column, across);
                Block::new(b, &contraction, &layout, &known, rows, columns).write(b, counts[2]);
                (Exit::Return, Vec::new())
            });
            let tasks = b.mul(down, across);
            attribute_loops(&mut task, root.origin);
            let body = as_call(b, module, &format!("block{}_{name}", module.functions.len()), task);
            b.nested(Op::Par(Par { kind: ParKind::Map, cell: Vec::new() }), vec![tasks], &[], vec![body]);
            known.all(&nest.results)
        };
        let results = b.if_else(pays, blocked, |b| as_written(b, root));
        Some(b.end(open, (Exit::Yield, results)))
    }
}

fn as_written(b: &mut Builder, root: &Inst) -> Vec<Operand> {
    let (mut original, mut renaming) = (Region { insts: vec![root.clone()], ..Region::default() }, Renaming::default());
    attribute_loops(&mut original, root.origin);
    b.copy(&original.insts[0], &mut renaming, None);
    renaming.all(&operands(&root.results))
}

fn is_taken(b: &mut Builder, guard: &Guard, scrutinee: Operand) -> Operand {
    let answer = |arm| Region { exit: Exit::Yield, args: vec![Operand::bool(arm == guard.arm)], ..Region::default() };
    b.nested(
        Op::Switch(guard.keys.clone()),
        vec![scrutinee],
        &[Type::BOOL],
        (0..=guard.keys.len()).map(answer).collect(),
    )[0]
}

/// The values of a nest that can be worked out before it is known to run.
pub fn known_at_start(nest: &Nest) -> FxHashSet<Value> {
    let mut known = FxHashSet::default();
    for step in nest.steps.iter().filter(|step| step.effect == Effect::Pure) {
        if step.inst.inputs().all(|value| !nest.defines(value) || known.contains(&value)) {
            known.extend(&step.inst.results);
        }
    }
    known
}

/// Whether the count of every loop, and the way into it, are the same throughout.
pub fn is_rectangular(nest: &Nest) -> bool {
    let known = known_at_start(nest);
    let operands = nest.loops.iter().map(|it| it.count).chain(nest.guards.iter().map(|guard| guard.scrutinee));
    operands.filter_map(Operand::value).all(|value| !nest.defines(value) || known.contains(&value))
}

/// The iterations of some loops together, or any number above [`MOST`].
pub fn size(b: &mut Builder, nest: &Nest, known: &Renaming, loops: Loops) -> Operand {
    let beyond = Operand::index(MOST + 1);
    nest.members(loops).into_iter().fold(Operand::index(1), |product, own| {
        let count = b.prim("max", &[known.get(own.count), Operand::index(0)]);
        let count = b.min(count, beyond);
        let product = b.mul(product, count);
        b.min(product, beyond)
    })
}

/// For each switch on the way into the loops, whether it goes that way.
pub fn guards(b: &mut Builder, nest: &Nest, known: &Renaming) -> Vec<Operand> {
    nest.guards.iter().map(|guard| is_taken(b, guard, known.get(guard.scrutinee))).collect()
}

fn pays(
    b: &mut Builder,
    contraction: &Contraction,
    layout: &Layout,
    known: &Renaming,
    counts: [Operand; 3],
) -> Operand {
    let fewest_terms = (FEWEST_OPERANDS / contraction.update.right.len() as i64).max(2);
    let limits = [(FEWEST_ROWS, MOST), (layout.lanes, MOST), (fewest_terms, layout.most_terms().unwrap_or(MOST))];
    let mut conditions = Vec::new();
    for (count, (least, most)) in counts.into_iter().zip(limits) {
        conditions.push(b.prim("is_le", &[Operand::index(least), count]));
        conditions.push(b.prim("is_le", &[count, Operand::index(most)]));
    }
    conditions.extend(guards(b, contraction.nest, known));
    if conditions.contains(&Operand::FALSE) {
        return Operand::FALSE;
    }
    conditions.retain(|&condition| condition != Operand::TRUE);
    conditions.into_iter().reduce(|all, next| b.select(all, next, Operand::FALSE)).unwrap_or(Operand::TRUE)
}

/// How many blocks there are down the results, and across. They fit the buffers, and are as many for each worker.
fn plan(b: &mut Builder, layout: &Layout, [rows, columns, terms]: [Operand; 3]) -> [Operand; 2] {
    let fewest = [(rows, layout.block_rows), (columns, layout.block_columns)]
        .map(|(all, most)| b.div_ceil(all, Operand::index(most)));
    let workers = b.get(Routine::Workers, &[]);
    let ample = b.mul(workers, Operand::index(AMPLE_BLOCKS));
    let fewest_cells = b.prim("div", &[Operand::index(LEAST_WORK), terms]);
    let blocks = b.repeat(&fewest, |b, blocks| {
        let all = b.mul(blocks[0], blocks[1]);
        let (height, width) = (b.prim("div", &[rows, blocks[0]]), b.prim("div", &[columns, blocks[1]]));
        let (spare, cells, longer) =
            (b.prim("mod", &[all, workers]), b.mul(height, width), b.prim("max", &[height, width]));
        // No block may be left without a whole block of registers.
        let shortest = Operand::index(2 * layout.rows.max(layout.columns()));
        for (small, large) in [(spare, Operand::index(1)), (ample, all), (cells, fewest_cells), (longer, shortest)] {
            let is_done = b.less(small, large);
            b.leave_if(is_done, Exit::Break, blocks.to_vec());
        }
        let is_tall = b.less(width, height);
        let [down, across] = [0, 1].map(|axis| b.add(blocks[axis], Operand::index(1)));
        vec![b.select(is_tall, down, blocks[0]), b.select(is_tall, blocks[1], across)]
    });
    [blocks[0], blocks[1]]
}

/// A loop's body that calls a function with this one, so that its buffers are in no other frame.
fn as_call(b: &mut Builder, module: &mut Module, name: &str, body: Region) -> Region {
    let (params, results) = (b.types_of(&operands(&body.params)), b.types_of(&body.args));
    let (id, captures) = b.outline(module, name.to_owned(), body);
    b.region(&params, |b, params| {
        (Exit::Yield, b.nested(Op::Call(id), [params, &captures].concat(), &results, Vec::new()))
    })
}

/// So that the report has one line for the whole.
fn attribute_loops(region: &mut Region, origin: Origin) {
    region.visit_mut(&mut |inst| {
        if inst.is_loop() {
            inst.origin = origin;
        }
    });
}
