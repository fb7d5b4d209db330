//! Recognises a contraction: sums whose terms combine what a row gives with what a column gives.

use bend_net::{Prim, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{Indices, Results};
use super::nest::{Loops, Nest, Step};
use crate::analysis::operators_among;
use crate::ir::{Effect, Inst, Op, Operand, Type, Value};

/// More would leave no registers for a block of each.
const MOST_SUMS: usize = 4;
/// In nodes.
const LARGEST_UPDATE: usize = 128;

/// A node of the arithmetic that takes the sums one term further. It names others by their positions.
pub enum Node {
    Sum(usize),
    /// An operand that no loop of the columns changes, by its place in [`Update::left`].
    Left(usize),
    Right(usize),
    Fixed(Operand),
    Prim(Prim, Vec<usize>),
}

#[derive(Default)]
pub struct Update {
    pub nodes: Vec<Node>,
    /// The node of each sum's next value; or of each element, if the sums are trees.
    pub roots: Vec<usize>,
    pub left: Vec<Operand>,
    pub right: Vec<Operand>,
}

/// Where a sum starts and ends.
pub enum Sum<'a> {
    Carried {
        first: Operand,
        last: Value,
    },
    /// In the cell of its result, which these load and store for each term.
    InCell {
        load: &'a Inst,
        store: &'a Inst,
    },
    /// In the fixed bracketing.
    Tree {
        result: Value,
    },
}

pub struct Contraction<'a> {
    pub nest: &'a Nest,
    pub indices: &'a Indices<'a>,
    /// The loops of the results are those of the rows and of the columns. The others go through the terms.
    pub rows: Loops,
    pub columns: Loops,
    pub terms: Loops,
    /// Of the lanes.
    pub scalar: Scalar,
    pub sums: Vec<Sum<'a>>,
    pub update: Update,
    /// For a tree, the operator of each sum.
    pub combine: Option<Vec<Prim>>,
}

/// The sums, what stands for the value of each before a term, and its value after.
#[derive(Default)]
struct Sums<'a> {
    sums: Vec<Sum<'a>>,
    /// A load of a cell that is a sum gives what was last stored there.
    loaded: FxHashMap<Value, Operand>,
    olds: Vec<Value>,
    news: Vec<Operand>,
}

impl<'a> Contraction<'a> {
    pub fn of(nest: &'a Nest, indices: &'a Indices<'a>, types: &[Type]) -> Option<Contraction<'a>> {
        let results = Results::of(nest, indices)?;
        let terms = nest.every_loop() & !results.loops;
        // The steps that are this deep or less run once for a result, if that.
        let outside = (terms != 0).then(|| terms.trailing_zeros() as usize)?;
        let sums = Sums::of(nest, &results, outside)?;
        let scalar = sums.news.first()?.ty(types).scalar()?;
        let combine = match &nest.reduction {
            Some(reduction) => Some(operators_among(&reduction.combine, has_lanes)?),
            None => None,
        };
        let fits = sums.sums.len() <= MOST_SUMS
            && matches!(in_lanes(scalar), Scalar::F32 | Scalar::F64 | Scalar::U32 | Scalar::U64)
            && sums.news.iter().all(|new| new.ty(types) == Type::Scalar(scalar))
            && are_in_order(nest, &results, outside);
        fits.then_some(())?;
        let choices = (1..results.loops).filter(|it| it & !results.loops == 0 && it & results.innermost != 0);
        let (columns, update) = choices.into_iter().find_map(|columns| {
            let rows = results.loops & !columns;
            let misses = |step: &Step, loops| nest.loops_used_by(&step.inst) & loops == 0;
            let mut tests = nest.steps.iter().filter(|step| step.effect == Effect::Fails && !step.is_after);
            let uses_sum = |step: &Step| step.inst.inputs().any(|value| sums.reaches(value.into(), indices, nest));
            let is_apart =
                |step| [rows, columns, terms].into_iter().any(|loops| misses(step, loops)) && !uses_sum(step);
            tests.all(is_apart).then_some(())?;
            let mut reader = Reader {
                nest,
                indices,
                sums: &sums,
                rows,
                columns,
                update: Update::default(),
                read: FxHashMap::default(),
            };
            reader.update.roots = sums.news.iter().map(|&new| reader.node(new, 0)).collect::<Option<_>>()?;
            let has = |operands: &[Operand], loops| operands.iter().any(|&it| nest.loops_of(it) & loops != 0);
            (has(&reader.update.left, rows) && has(&reader.update.right, columns)).then_some((columns, reader.update))
        })?;
        let rows = results.loops & !columns;
        Some(Contraction {
            nest,
            indices,
            rows,
            columns,
            terms,
            scalar: in_lanes(scalar),
            sums: sums.sums,
            update,
            combine,
        })
    }
}

/// Whether all that a result does before its terms can be done first, and all that it does after them last.
fn are_in_order(nest: &Nest, results: &Results, outside: usize) -> bool {
    let touches = |step: &Step, stores: bool| {
        let mut found = false;
        step.inst.visit(&mut |inst| {
            found |= matches!(inst.op, Op::Load(_) | Op::Store(_))
                && inst.results.is_empty() == stores
                && results.views.contains(&inst.args[0]);
        });
        found
    };
    let (after, before): (Vec<_>, Vec<_>) =
        nest.steps.iter().filter(|step| step.depth <= outside).partition(|step| step.is_after);
    // What follows the terms computes again what it needs from before them.
    let rereads =
        !after.is_empty() && [true, false].into_iter().all(|stores| before.iter().any(|step| touches(step, stores)));
    let is_once = |step: &Step| step.depth == outside && results.loops == (1 << outside) - 1;
    !rereads && nest.steps.iter().all(|step| !step.is_after || is_once(step))
}

/// Signed integers wrap as unsigned ones do, which C promises only of those.
fn in_lanes(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I32 => Scalar::U32,
        Scalar::I64 => Scalar::U64,
        other => other,
    }
}

fn has_lanes(prim: Prim) -> bool {
    let is_float = Type::Scalar(prim.output()).is_float();
    matches!(prim.verb(), "add" | "sub" | "mul" | "and" | "or" | "xor")
        || is_float && matches!(prim.verb(), "fma" | "div")
}

impl<'a> Sums<'a> {
    fn of(nest: &'a Nest, results: &Results, outside: usize) -> Option<Sums<'a>> {
        let (mut all, are_terms_inside) = (Sums::default(), results.loops == (1 << outside) - 1);
        for carried in &nest.carried {
            (are_terms_inside && carried.depth == outside && nest.reduction.is_none()).then_some(())?;
            all.sums.push(Sum::Carried { first: carried.first, last: carried.last });
            all.olds.push(carried.old);
            all.news.push(carried.new);
        }
        for step in nest.steps.iter().filter(|step| step.depth > outside) {
            let mut is_touched = false;
            step.inst.visit(&mut |inst| {
                is_touched |= matches!(inst.op, Op::Load(_) | Op::Store(_)) && results.views.contains(&inst.args[0]);
            });
            if is_touched {
                (step.depth == nest.loops.len() && nest.reduction.is_none()).then_some(())?;
                all.touch(&step.inst)?;
            }
        }
        if let Some(reduction) = &nest.reduction {
            (are_terms_inside && outside + 1 == nest.loops.len()).then_some(())?;
            all.sums.extend(reduction.results.iter().map(|&result| Sum::Tree { result }));
            all.news.extend(&reduction.elements);
        }
        let is_stored = |sum: &Sum| !matches!(sum, Sum::InCell { store, .. } if !store.results.is_empty());
        all.sums.iter().all(is_stored).then_some(all)
    }

    /// Takes in a load or a store of a result's cell.
    fn touch(&mut self, inst: &'a Inst) -> Option<()> {
        let (Op::Load(field) | Op::Store(field)) = inst.op else { return None };
        let is_same = |sum: &Sum| matches!(sum, Sum::InCell { load, .. } if load.op == Op::Load(field) && load.args[0] == inst.args[0]);
        match (self.sums.iter().position(is_same), &inst.results[..]) {
            (None, &[old]) => {
                self.sums.push(Sum::InCell { load: inst, store: inst });
                self.olds.push(old);
                self.news.push(old.into());
            }
            (None, _) => return None,
            (Some(sum), &[again]) => _ = self.loaded.insert(again, self.news[sum]),
            (Some(sum), _) => {
                self.news[sum] = inst.args[2];
                if let Sum::InCell { store, .. } = &mut self.sums[sum] {
                    *store = inst;
                }
            }
        }
        Some(())
    }

    /// Whether a value depends on a sum so far.
    fn reaches(&self, operand: Operand, indices: &Indices, nest: &Nest) -> bool {
        let (mut rest, mut seen) = (Vec::from_iter(operand.value()), FxHashSet::default());
        while let Some(value) = rest.pop() {
            if self.olds.contains(&value) || self.loaded.contains_key(&value) {
                return true;
            }
            if nest.defines(value) && seen.insert(value) {
                rest.extend(indices.definition(value.into()).into_iter().flat_map(Inst::inputs));
            }
        }
        false
    }
}

/// Reads the update, for one choice of rows and columns.
struct Reader<'r> {
    nest: &'r Nest,
    indices: &'r Indices<'r>,
    sums: &'r Sums<'r>,
    rows: Loops,
    columns: Loops,
    update: Update,
    read: FxHashMap<Operand, usize>,
}

impl Reader<'_> {
    fn node(&mut self, operand: Operand, depth: usize) -> Option<usize> {
        let place = |all: &mut Vec<Operand>| {
            all.push(operand);
            all.len() - 1
        };
        if let Some(&node) = self.read.get(&operand) {
            return Some(node);
        }
        (depth + self.update.nodes.len() < LARGEST_UPDATE).then_some(())?;
        let loops = self.nest.loops_of(operand);
        let node = match operand.value() {
            Some(value) if let Some(&stored) = self.sums.loaded.get(&value) => return self.node(stored, depth + 1),
            Some(value) if let Some(sum) = self.sums.olds.iter().position(|&old| old == value) => Node::Sum(sum),
            value if value.is_none_or(|value| !self.nest.defines(value)) => Node::Fixed(operand),
            _ if loops & self.columns == 0 => Node::Left(place(&mut self.update.left)),
            _ if loops & self.rows == 0 => Node::Right(place(&mut self.update.right)),
            _ => {
                let inst = self.indices.definition(operand)?;
                let Op::Prim(prim) = inst.op else { return None };
                has_lanes(prim).then_some(())?;
                Node::Prim(prim, inst.args.iter().map(|&arg| self.node(arg, depth + 1)).collect::<Option<_>>()?)
            }
        };
        self.read.insert(operand, self.update.nodes.len());
        self.update.nodes.push(node);
        Some(self.update.nodes.len() - 1)
    }
}
