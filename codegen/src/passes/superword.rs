//! Superword parallelism (Larsen and Amarasinghe, 2000): sums that a loop carries side by side become the lanes of vectors.
//!
//! Sums are side by side if they are worked out alike, each from the same values as its neighbour or from the next cells.
//! The order in which the program has the sums, or the operands of a sum or a product, does not matter. Each lane keeps
//! the order of its own terms. C compilers try this too, but lose their way in large blocks, or vectorise the loop instead.
//!
//! The scalar code stays as it is, reading the sums from their lanes. What the vectors make needless there is dead.

use std::hash::BuildHasher;

use bend_net::Scalar;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{Access, Linears, commutes};
use crate::ir::{Builder, Definitions, Field, For, Function, Inst, Level, Op, Operand, Region, Renaming, Type};
use crate::report::{Finding, Remarks};
use crate::target::Target;

/// In bytes.
const NARROWEST: u32 = 16;
/// In operations: the largest sum that is looked into.
const LARGEST_TREE: usize = 256;

pub fn pack_sums(function: &mut Function, target: &Target, remarks: &mut Remarks) {
    let before = function.clone();
    let mut linears = Linears::narrow(Definitions::of(&before.body), &before.types);
    let mut plans = FxHashMap::default();
    before.body.visit(&mut |inst| {
        if let (Op::For(For { level: Level::Serial, .. }), [body]) = (&inst.op, &inst.regions[..])
            && body.args.len() > 1
            && body.insts.iter().all(|inst| inst.regions.is_empty())
        {
            plans.insert(body.params[0], Planner::new(body, &mut linears, &before.types).groups(target));
        }
    });
    Builder::rewrite(function, |b, inst| {
        match inst
            .regions
            .first()
            .and_then(|body| plans.remove(body.params.first()?))
            .filter(|groups| !groups.is_empty())
        {
            Some(groups) => {
                remarks.add(inst.origin, Finding::SumsInLanes(groups.iter().map(Vec::len).sum()));
                Ok(packed(b, &inst, &groups))
            }
            None => Err(inst),
        }
    });
}

/// How a carried value's next one is worked out.
struct Tree {
    value: Operand,
    /// The same for two trees that can be lanes of one.
    shape: u64,
    kind: Kind,
}

enum Kind {
    Operation(Op, Vec<Tree>),
    /// Of a cell that the loop does not write, with the constant of its index.
    Load(i64),
    /// Any other value, which has to be put in its lane by itself unless it is carried in one.
    Leaf,
}

/// A carried value, by its number.
type Sum = (usize, Tree);

impl Tree {
    fn offsets(&self) -> Vec<i64> {
        match &self.kind {
            Kind::Operation(_, sides) => sides.iter().flat_map(Tree::offsets).collect(),
            Kind::Load(offset) => vec![*offset],
            Kind::Leaf => Vec::new(),
        }
    }
}

struct Planner<'a, 'l> {
    body: &'a Region,
    linears: &'l mut Linears<'a>,
    types: &'a [Type],
    writes: Vec<Access>,
}

/// Whether arithmetic on such numbers in a C vector is Bend's.
fn has_lanes(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::F32 | Scalar::U32 | Scalar::F64 | Scalar::U64))
}

impl<'a, 'l> Planner<'a, 'l> {
    fn new(body: &'a Region, linears: &'l mut Linears<'a>, types: &'a [Type]) -> Planner<'a, 'l> {
        let writes = Access::all(body, linears).into_iter().filter(|access| access.writes).collect();
        Planner { body, linears, types, writes }
    }

    fn tree(&mut self, value: Operand, room: &mut usize) -> Tree {
        let ty = value.ty(self.types);
        let inst = self.body.insts.iter().find(|inst| value.value().is_some_and(|value| inst.results == [value]));
        *room = room.saturating_sub(1);
        let (shape, kind) = match inst.filter(|_| *room > 0) {
            Some(inst @ Inst { op: op @ Op::Prim(prim), .. })
                if matches!(inst.verb(), "add" | "sub" | "mul" | "fma" | "and" | "or" | "xor")
                    || (inst.verb() == "div" && ty.is_float()) =>
            {
                let mut sides = inst.args.iter().map(|&side| self.tree(side, room)).collect_vec();
                if commutes(*prim) || inst.verb() == "fma" {
                    sides[..2].sort_by_key(|side| (side.shape, side.offsets()));
                }
                (
                    FxBuildHasher.hash_one((op, sides.iter().map(|side| side.shape).collect_vec())),
                    Kind::Operation(op.clone(), sides),
                )
            }
            Some(inst)
                if let Some(load) = Access::of(inst, self.linears)
                    && load.field == Field::whole(ty)
                    && !self.writes.iter().any(|write| write.may_alias(&load, self.types)) =>
            {
                (FxBuildHasher.hash_one((load.view, &load.index.terms)), Kind::Load(load.index.constant))
            }
            _ => (value.value().is_some_and(|value| self.body.params.contains(&value)).into(), Kind::Leaf),
        };
        Tree { value, shape, kind }
    }

    /// The sums of each vector, lane by lane.
    fn groups(&mut self, target: &Target) -> Vec<Vec<Sum>> {
        let sums = self.body.args.iter().enumerate().filter(|(_, next)| has_lanes(next.ty(self.types)));
        let sums: Vec<_> = sums.map(|(number, &next)| (number, self.tree(next, &mut { LARGEST_TREE }))).collect();
        let mut sums: Vec<_> = sums.into_iter().filter(|(_, tree)| matches!(tree.kind, Kind::Operation(..))).collect();
        sums.sort_by_key(|(_, tree)| (tree.shape, tree.offsets()));
        let mut groups = Vec::new();
        for (_, alike) in &sums.into_iter().chunk_by(|(_, tree)| tree.shape) {
            for mut run in longest_runs(alike.collect()) {
                let bytes = run[0].1.value.ty(self.types).bytes();
                for lanes in [target.vector_bytes / bytes, NARROWEST / bytes].map(|lanes| lanes as usize) {
                    while run.len() >= lanes {
                        groups.push(run.drain(..lanes).collect());
                    }
                }
            }
        }
        groups
    }
}

/// Puts sums of one shape, in the order of their offsets, into runs. Along a run each load stays or moves on a cell.
fn longest_runs(sums: Vec<Sum>) -> Vec<Vec<Sum>> {
    let offsets: Vec<_> = sums.iter().map(|(_, tree)| tree.offsets()).collect();
    let step =
        |from: &[i64], to: &[i64]| -> Vec<_> { from.iter().zip(to).map(|(from, to)| to.wrapping_sub(*from)).collect() };
    let steps = offsets.iter().tuple_combinations().map(|(from, to)| step(from, to));
    let steps = steps.filter(|step| step.contains(&1) && step.iter().all(|cells| matches!(cells, 0 | 1))).counts();
    let Some((best, _)) = steps.into_iter().max_by_key(|(step, pairs)| (*pairs, step.clone())) else {
        return Vec::new();
    };
    let mut runs: Vec<(&[i64], Vec<Sum>)> = Vec::new();
    for (sum, own) in sums.into_iter().zip(&offsets) {
        match runs.iter_mut().find(|(last, _)| step(last, own) == best) {
            Some((last, run)) => (*last, _) = (own, run.push(sum)),
            None => runs.push((own, vec![sum])),
        }
    }
    runs.into_iter().map(|(_, run)| run).collect()
}

fn pack(b: &mut Builder, lanes: &[Operand]) -> Operand {
    let scalar = b.ty(lanes[0]).scalar().expect("a lane is a number");
    b.op(Op::Pack, lanes, Type::Vector(scalar, lanes.len() as u8))
}

/// The carried values of the loop as it was, from those that stay scalars and then the vectors.
fn unpack(b: &mut Builder, carried: &[Operand], groups: &[Vec<Sum>], types: &[Type]) -> Vec<Operand> {
    let mut values = carried[..types.len()].to_vec();
    for (group, &vector) in groups.iter().zip(&carried[types.len()..]) {
        (0..).zip(group).for_each(|(lane, &(sum, _))| values[sum] = b.op(Op::Lane(lane), &[vector], types[sum]));
    }
    values
}

fn packed(b: &mut Builder, inst: &Inst, groups: &[Vec<Sum>]) -> Vec<Operand> {
    let (Op::For(attributes), body) = (&inst.op, &inst.regions[0]) else { unreachable!("only a `for` has groups") };
    let (mut first, types) = (inst.args[1..].to_vec(), b.types_of(&inst.args[1..]));
    let lanes = |group: &Vec<Sum>, values: &[Operand]| -> Vec<_> { group.iter().map(|sum| values[sum.0]).collect() };
    first.extend(groups.iter().map(|group| pack(b, &lanes(group, &inst.args[1..]))));
    let last =
        b.for_loop(For { level: Level::Superword, ..*attributes }, inst.args[0], &first, |b, counter, carried| {
            let scalars = unpack(b, carried, groups, &types);
            let mut renaming = Renaming::of(&body.params, &[&[counter], &scalars[..]].concat());
            body.insts.iter().for_each(|inst| b.copy(inst, &mut renaming, None));
            let vectors =
                groups.iter().map(|group| lanes(group, &scalars)).zip(carried[types.len()..].iter().copied()).collect();
            let mut packer = Packer { body, renaming: &renaming, vectors };
            let next = groups.iter().map(|group| packer.vector(b, &group.iter().map(|sum| &sum.1).collect::<Vec<_>>()));
            renaming.all(&body.args).into_iter().chain(next).collect()
        });
    unpack(b, &last, groups, &types)
}

struct Packer<'a> {
    body: &'a Region,
    renaming: &'a Renaming,
    /// Those that have been made, by the scalars in their lanes.
    vectors: FxHashMap<Vec<Operand>, Operand>,
}

impl Packer<'_> {
    fn vector(&mut self, b: &mut Builder, trees: &[&Tree]) -> Operand {
        let lanes: Vec<_> = trees.iter().map(|tree| self.renaming.get(tree.value)).collect();
        if let Some(&vector) = self.vectors.get(&lanes) {
            return vector;
        }
        let ty = Type::Vector(b.ty(lanes[0]).scalar().expect("a lane is a number"), lanes.len() as u8);
        let sides = |side: usize| -> Option<Vec<_>> {
            trees
                .iter()
                .map(|tree| if let Kind::Operation(_, sides) = &tree.kind { sides.get(side) } else { None })
                .collect()
        };
        let is_row =
            |first: i64| (first..).zip(trees).all(|(at, tree)| matches!(tree.kind, Kind::Load(own) if own == at));
        let vector = match &trees[0].kind {
            _ if lanes.iter().all_equal() => pack(b, &lanes),
            Kind::Operation(op, own) if let Some(sides) = (0..own.len()).map(sides).collect::<Option<Vec<_>>>() => {
                let args = sides.iter().map(|side| self.vector(b, side)).collect_vec();
                b.op(op.clone(), &args, ty)
            }
            &Kind::Load(first) if is_row(first) => {
                let load = self.body.insts.iter().find(|inst| inst.results.first().copied() == trees[0].value.value());
                let load = load.expect("the tree is of this body");
                b.op(load.op.clone(), &self.renaming.all(&load.args), ty)
            }
            _ => pack(b, &lanes),
        };
        self.vectors.insert(lanes, vector);
        vector
    }
}
