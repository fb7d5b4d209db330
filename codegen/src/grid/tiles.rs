//! Runs a [contraction](crate::passes::contraction), such as a matrix product, in tiles: see `product.cuh`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::collapse::{inner_map, one_iteration};
use super::copy::{is_launch, kind, lambda, map, repeat, types_of};
use super::nest::{Condition, ONE, product};
use super::sums::neutral;
use super::team::BLOCK;
use crate::analysis::{Strides, operators};
use crate::ir::{
    Builder, Definitions, Function, Inst, Op, Operand, ParKind, Region, Renaming, Routine, Schedule, Type, Value,
};
use crate::passes::contraction::cells::Indices;
use crate::passes::contraction::nest::{Loops, Nest, Step};
use crate::passes::contraction::shape::{Contraction, Node};
use crate::passes::contraction::{MOST, guards, is_rectangular, known_at_start, size};

/// A thread has so many sums along each side, and a block 16 threads.
pub const LARGE: u32 = 8;
const SMALL: u32 = 4;
/// With fewer rows or columns than these, a small tile or a large one is mostly waste.
const FEWEST_ROWS: [i64; 2] = [16, 96];
/// Fewer large tiles would leave some of a card's multiprocessors idle.
const FEWEST_LARGE_TILES: i64 = 128;
/// Of the sums of a result, and of the operands of a term. Wider operands, such as those of a loop that was written out,
/// are laid out for a quarter as many terms at a time.
const MOST_BYTES: u32 = 16;
const MOST_WIDE_BYTES: u32 = 88;
/// A tree has at most 2^LEVELS batches, of 16 terms.
const LEVELS: u32 = 12;
/// A thread's number then tells its block.
const MOST_BLOCKS: i64 = (1 << 32) / BLOCK as i64;

/// The counter and the count of a map whose iterations each have a product of their own.
type Outer = (Value, Operand);

pub fn tile_contractions(function: &mut Function) {
    fn search(b: &mut Builder, region: &Region, around: &Definitions, found: &mut FxHashMap<Value, Region>) {
        for inst in &region.insts {
            if kind(inst) == Some(ParKind::Map) {
                found.extend(replacement(b, inst, around).map(|it| (inst.regions[0].params[0], it)));
            } else if !is_launch(inst) {
                inst.regions.iter().for_each(|inner| search(b, inner, around, found));
            }
        }
    }
    let (mut b, mut found) = (Builder::over(function), FxHashMap::default());
    search(&mut b, &function.body, &Definitions::of(&function.body), &mut found);
    function.types = b.types;
    Builder::rewrite(function, |b, inst| {
        let replacement = inst.regions.first().and_then(|body| found.remove(body.params.first()?));
        replacement.map(|it| b.expand(&it, &[])).ok_or(inst)
    });
}

fn replacement(b: &mut Builder, root: &Inst, around: &Definitions) -> Option<Region> {
    let mut is_found = false;
    b.origin = root.origin;
    let arm = b.arm(|b| {
        let (mut one, mut outer) = (root.clone(), Vec::new());
        loop {
            is_found = in_tiles(b, root, &one, &outer, around).is_some();
            let Some((inner, count)) = inner_map(b, &one).filter(|_| !is_found) else { return Vec::new() };
            let counter = b.fresh(&[Type::INDEX])[0];
            outer.push((counter, one.args[0]));
            one = map(b, count, |b, index| one_iteration(b, &one.regions[0], inner, [counter.into(), index]));
        }
    });
    is_found.then_some(arm)
}

/// Writes what stands for `root`, which runs `one` in each iteration of some `outer` maps, if that is a contraction.
fn in_tiles(b: &mut Builder, root: &Inst, one: &Inst, outer: &[Outer], around: &Definitions) -> Option<()> {
    let nest = Nest::of(one, &b.types).filter(|nest| nest.loops.len() >= 3 && is_rectangular(nest))?;
    let types = b.types.clone();
    let indices = Indices::new(&nest, around, &types, Vec::new());
    let contraction = Contraction::of(&nest, &indices, &types)?;
    let (update, early) = (&contraction.update, known_at_start(&nest));
    let cell = Type::Scalar(contraction.scalar).bytes();
    let [operands, sums] =
        [update.left.len() + update.right.len(), update.roots.len()].map(|count| count as u32 * cell);
    let mut differing = FxHashSet::from_iter(outer.iter().map(|&(counter, _)| counter));
    let (of_product, of_all): (Vec<_>, Vec<_>) = nest.steps.iter().filter(|step| step.is_set_up).partition(|step| {
        let differs = step.inst.inputs().any(|value| differing.contains(&value));
        differing.extend(step.inst.results.iter().filter(|_| differs));
        differs
    });
    let is_ready = |step: &&Step| step.inst.results.iter().all(|result| early.contains(result));
    let shape = nest.loops.iter().map(|it| it.count).chain(nest.guards.iter().map(|it| it.scrutinee));
    let are_alike = !shape.filter_map(Operand::value).any(|value| differing.contains(&value));
    let fits = operands <= MOST_WIDE_BYTES && sums <= MOST_BYTES;
    (fits && are_alike && of_all.iter().chain(&of_product).all(is_ready)).then_some(())?;
    let reduction = nest.reduction.as_ref().map(|it| &it.combine);
    let is_tree = reduction.is_some_and(|combine| operators(combine).is_none());
    (!is_tree || (sums <= 8 && operands <= MOST_BYTES)).then_some(())?;

    let mut known = Renaming::default();
    of_all.iter().for_each(|step| b.copy(&step.inst, &mut known, None));
    let counts = [contraction.rows, contraction.columns, contraction.terms].map(|it| size(b, &nest, &known, it));
    let [rows, columns, terms] = counts;
    let [fewest, for_large] = FEWEST_ROWS.map(Operand::index);
    let (most, most_terms) = (Operand::index(MOST), Operand::index(if is_tree { 16 << LEVELS } else { MOST }));
    let limits = [(fewest, rows), (fewest, columns), (Operand::index(depth(operands, SMALL).into()), terms)];
    let mut pays = Condition::ordered(b, &[limits, [(rows, most), (columns, most), (terms, most_terms)]].concat());
    guards(b, &nest, &known).into_iter().for_each(|holds| pays.require(b, holds));
    let definitions = Definitions::of(&one.regions[0]);
    let tiles = Tiles { contraction: &contraction, known, outer, of_product, counts, is_tree, definitions };
    let blocks = tiles.blocks(b, SMALL);
    pays.require_that(b, blocks, "is_le", Operand::index(MOST_BLOCKS));
    let tiled = |b: &mut Builder| {
        let blocks = tiles.blocks(b, LARGE);
        let limits = [(for_large, rows), (for_large, columns), (Operand::index(FEWEST_LARGE_TILES), blocks)];
        let fits_registers = !is_tree && (operands, sums) == (8, 4);
        let is_large = if fits_registers { Condition::ordered(b, &limits).0 } else { Operand::FALSE };
        b.if_else(is_large, |b| tiles.launch(b, LARGE), |b| tiles.launch(b, SMALL))
    };
    b.if_else(pays.0, tiled, |b| repeat(b, root));
    Some(())
}

/// The terms that are laid out at a time, if the operands of each take so many bytes.
fn depth(operands: u32, side: u32) -> u32 {
    (if operands <= MOST_BYTES { 64 } else { 16 }) / side
}

/// Writes the values of the nest that hold throughout a block.
type Choice<'a> = &'a dyn Fn(&mut Builder) -> Renaming;

struct Tiles<'a> {
    contraction: &'a Contraction<'a>,
    /// The values of the nest that the host has worked out.
    known: Renaming,
    outer: &'a [Outer],
    /// The steps that set the nest up and depend on those counters.
    of_product: Vec<&'a Step>,
    /// Of the rows, the columns and the terms.
    counts: [Operand; 3],
    is_tree: bool,
    definitions: Definitions<'a>,
}

impl Tiles<'_> {
    /// Of one product.
    fn count(&self, b: &mut Builder, side: u32) -> Operand {
        self.counts[..2].iter().fold(ONE, |tiles, &count| {
            let along = b.div_ceil(count, Operand::index((16 * side).into()));
            product(b, tiles, along)
        })
    }

    fn blocks(&self, b: &mut Builder, side: u32) -> Operand {
        let tiles = self.count(b, side);
        self.outer.iter().fold(tiles, |blocks, &(_, count)| product(b, blocks, count))
    }

    /// Writes the host's part of finding a block's product, and gives the code of the block's part.
    fn choice(&self, b: &mut Builder, side: u32) -> impl Fn(&mut Builder) -> Renaming + use<'_> {
        let tiles = self.count(b, side);
        let tiles = b.cast(tiles, Type::U32);
        let counts: Vec<_> = self.outer.iter().map(|&(_, count)| b.cast(count, Type::U32)).collect();
        move |b| {
            let (mut values, thread) = (self.known.clone(), b.get(Routine::Thread, &[]));
            let block = b.prim("div", &[thread, Operand::u32(BLOCK)]);
            let mut rest = b.prim("div", &[block, tiles]);
            for (&(counter, _), &count) in self.outer.iter().zip(&counts).rev() {
                let index = b.prim("mod", &[rest, count]);
                values.bind(&[counter], &[b.cast(index, Type::INDEX)]);
                rest = b.prim("div", &[rest, count]);
            }
            self.of_product.iter().for_each(|step| b.copy(&step.inst, &mut values, None));
            values
        }
    }

    /// What the nest's values are in the iterations with these numbers, each of some loops.
    fn at(&self, b: &mut Builder, own: Choice, loops: [Loops; 2], numbers: &[Operand]) -> Renaming {
        let mut values = own(b);
        for (loops, &number) in loops.into_iter().zip(numbers) {
            let mut rest = b.cast(number, Type::U32);
            for (depth, member) in self.contraction.nest.members(loops).into_iter().enumerate().rev() {
                let count = b.cast(self.known.get(member.count), Type::U32);
                let index = if depth == 0 { rest } else { b.prim("mod", &[rest, count]) };
                values.bind(&[member.counter], &[b.cast(index, Type::INDEX)]);
                rest = b.prim("div", &[rest, count]);
            }
        }
        values
    }

    /// The region that computes the operands of one side, and whether their cells lie along the terms.
    fn side(
        &self,
        b: &mut Builder,
        own: Choice,
        operands: &[Operand],
        loops: Loops,
        is_usually_along: bool,
    ) -> (Region, bool) {
        let Contraction { nest, terms, .. } = *self.contraction;
        let steps = self.contraction.steps_for(operands, loops | terms);
        let [along, across] = [terms, loops].map(|loops| {
            let mut strides = Strides::new(&self.definitions, nest.loops[loops.ilog2() as usize].counter);
            steps
                .iter()
                .filter(|it| matches!(it.inst.op, Op::Load(_)) && strides.of(it.inst.args[1]) == Some(1))
                .count()
        });
        let region = lambda(b, &[Type::INDEX; 2], |b, numbers| {
            let mut values = self.at(b, own, [loops, terms], numbers);
            steps.iter().for_each(|step| b.copy(&step.inst, &mut values, None));
            values.all(operands)
        });
        (region, along > across || (along == across && is_usually_along))
    }

    fn launch(&self, b: &mut Builder, side: u32) -> Vec<Operand> {
        let contraction @ Contraction { update, nest, .. } = self.contraction;
        let own = &self.choice(b, side);
        let (results, combine) =
            ([contraction.rows, contraction.columns], nest.reduction.as_ref().map(|it| &it.combine));
        let start = lambda(b, &[Type::INDEX; 2], |b, numbers| {
            let mut values = self.at(b, own, results, numbers);
            let firsts = contraction.start(b, &mut values);
            match (combine.and_then(operators), &nest.reduction) {
                (Some(operators), _) => operators.into_iter().map(neutral).collect(),
                (_, Some(tree)) => {
                    types_of(b, &tree.results).into_iter().map(|ty| b.op(Op::Undefined, &[], ty)).collect()
                }
                _ => firsts,
            }
        });
        let (left, is_left_along) = self.side(b, own, &update.left, contraction.rows, true);
        let (right, is_right_along) = self.side(b, own, &update.right, contraction.columns, false);
        let [sums, lefts, rights] = [&start, &left, &right].map(|region| b.types_of(&region.args));
        let finish = lambda(b, &[&[Type::INDEX; 2], &sums[..]].concat(), |b, params| {
            let mut values = self.at(b, own, results, params);
            contraction.finish(b, &mut values, &|_, sum| params[2 + sum]);
            Vec::new()
        });
        let olds = if self.is_tree { &[] } else { &sums[..] };
        let term = lambda(b, &[olds, &lefts, &rights].concat(), |b, params| {
            let (olds, operands) = params.split_at(olds.len());
            let (fixed, mut values) = (own(b), Vec::new());
            for node in &update.nodes {
                values.push(match *node {
                    Node::Sum(sum) => olds[sum],
                    Node::Left(at) => operands[at],
                    Node::Right(at) => operands[lefts.len() + at],
                    Node::Fixed(number) => fixed.get(number),
                    Node::Prim(prim, ref args) => {
                        let args: Vec<_> = args.iter().map(|&arg| values[arg]).collect();
                        b.op(Op::Prim(prim), &args, Type::Scalar(prim.output()))
                    }
                });
            }
            let news: Vec<_> = update.roots.iter().map(|&root| values[root]).collect();
            combine.filter(|_| !self.is_tree).map_or(news.clone(), |it| b.expand(it, &[olds, &news].concat()))
        });
        // There are two buffers, with four operands to spare for each term.
        let operands: u32 = [lefts, rights].concat().iter().map(|ty| ty.bytes()).sum();
        let depth = depth(operands, side);
        let bytes = 2 * depth * (16 * side + 4) * operands;
        let mut args = vec![self.blocks(b, side), Operand::index(bytes.into())];
        args.extend(self.counts.map(|count| b.cast(count, Type::U32)));
        let (mut numbers, mut regions) =
            (vec![side, depth, is_left_along.into(), is_right_along.into()], vec![start, left, right, finish, term]);
        if let Some(combine) = combine.filter(|_| self.is_tree) {
            numbers.push(LEVELS);
            regions.push(lambda(b, &sums.repeat(2), |b, both| b.expand(combine, both)));
        }
        let schedule = if self.is_tree { Schedule::GridTreeProduct } else { Schedule::GridProduct };
        b.nested(Op::Schedule(schedule, numbers), args, &[], regions)
    }
}
