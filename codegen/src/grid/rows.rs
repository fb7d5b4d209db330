//! Serial loops along rows, in a map with a thread for each row. Each load of a warp would touch 32 sectors. So the warp moves
//! a strip of its rows to or from shared memory, with neighbouring lanes on neighbouring cells, and each lane runs its loop there.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::copy::{Step, expand, is_write, lambda, repeats};
use super::nest::{Nest, ZERO};
use super::team::{BLOCK, SHARED_BYTES, WARP};
use crate::analysis::Strides;
use crate::ir::{Builder, Effect, Field, For, Inst, Op, Operand, Ownership, Region, Renaming, Routine, Type, Value};

/// Of a strip, in cells. The first that fits is taken.
const WIDTHS: [i64; 2] = [16, 8];
/// Lanes whose cells are no further apart share sectors.
const NEAR: i64 = 4;
/// The most instructions of one index that are looked at.
const FUEL: u32 = 60;

/// The cells that a loop touches at one index, which moves along a row.
struct Strip<'a> {
    accesses: Vec<&'a Inst>,
    ty: Type,
    /// In shared memory.
    offset: i64,
}

struct Rows<'a> {
    nest: Nest<'a>,
    row: Value,
    /// For each loop that has any strips, their width.
    loops: FxHashMap<*const Inst, (i64, Vec<Strip<'a>>)>,
}

/// The body of such a map, and the bytes of shared memory that a block needs for it.
pub fn staged(b: &mut Builder, map: &Inst) -> Option<(Region, i64)> {
    let body = &map.regions[0];
    let mut rows = Rows { nest: Nest::new(map), row: body.params[0], loops: FxHashMap::default() };
    map.args[0].constant().is_none_or(|count| count >= WARP.into()).then_some(())?;
    let bytes = rows.search(b, body)?;
    let staged = lambda(b, &[Type::INDEX], |b, row| {
        let last = b.prim("or", &[row[0], Operand::index((WARP - 1).into())]);
        let (is_whole, mut renaming) = (b.less(last, map.args[0]), Renaming::default());
        let mut rule = |b: &mut Builder, inst: &Inst, renaming: &mut Renaming| {
            let Some((width, strips)) = rows.loops.get(&std::ptr::from_ref(inst)) else { return Step::Copy };
            Step::Replace(Staging { rows: &rows, inst, strips, width: *width }.run(b, is_whole, renaming))
        };
        expand(b, body, row, &mut renaming, &mut rule)
    });
    Some((staged, bytes))
}

fn field_of(access: &Inst) -> Option<Field> {
    if let Op::Load(field) | Op::Store(field) = access.op { Some(field) } else { None }
}

fn slot(ty: Type) -> Field {
    Field { cell_size: ty.bytes().max(4), offset: 0 }
}

impl<'a> Rows<'a> {
    /// Takes in the loops that all lanes run alike, and gives the most bytes that any needs.
    fn search(&mut self, b: &mut Builder, region: &'a Region) -> Option<i64> {
        let mut most = None;
        for inst in region.insts.iter().filter(|inst| repeats(inst) && inst.op != Op::Loop) {
            most = most.max(match inst.op {
                _ if self.nest.on_host(b, inst.args[0]).is_none() => None,
                Op::Switch(_) => inst.regions.iter().filter_map(|arm| self.search(b, arm)).max(),
                Op::For(_) => self.plan(inst, &b.types),
                _ => None,
            });
        }
        most
    }

    fn plan(&mut self, inst: &'a Inst, types: &[Type]) -> Option<i64> {
        let (body, mut all) = (&inst.regions[0], Vec::new());
        body.visit(&mut |inner| all.extend((is_write(inner) || field_of(inner).is_some()).then_some(inner)));
        all.iter().all(|it| field_of(it).is_some() && !self.nest.is_inside(it.args[0])).then_some(())?;
        let mut along = Strides::new(&self.nest.definitions, body.params[0]);
        let mut strips: Vec<Strip> = Vec::new();
        for access in body.insts.iter().filter(|it| field_of(it).is_some()) {
            let (view, index) = (access.args[0], access.args[1]);
            let is_same = |other: &Inst| other.args[..2] == access.args[..2] && field_of(other) == field_of(access);
            // A strip of a view that is written is the only way to its cells.
            let mut of_view = all.iter().filter(|other| other.args[0] == view);
            let is_plain =
                |other: &&Inst| other.args[1] == index && body.insts.iter().any(|it| std::ptr::eq(it, *other));
            let is_alone = !of_view.clone().any(|other| is_write(other)) || of_view.all(is_plain);
            let is_far = |stride: Option<i64>| stride.is_none_or(|stride| stride.abs() > NEAR);
            if let Some(strip) = strips.iter_mut().find(|strip| is_same(strip.accesses[0])) {
                strip.accesses.push(access);
            } else if is_alone
                && matches!(along.of(index), Some(1 | -1))
                && self.across(index, body.params[0], types, &mut { FUEL }).is_some_and(is_far)
            {
                let ty = access.results.first().map_or_else(|| access.args[2].ty(types), |value| value.ty(types));
                strips.push(Strip { accesses: vec![access], ty, offset: 0 });
            }
        }
        let bytes = |strip: &Strip, width| i64::from(BLOCK * slot(strip.ty).cell_size) * (width + 1);
        let total = |width| strips.iter().map(|strip| bytes(strip, width)).sum::<i64>();
        let is_reached = |width| inst.args[0].constant().is_none_or(|count| count >= width);
        let width =
            WIDTHS.into_iter().find(|&width| is_reached(width) && (1..=SHARED_BYTES).contains(&total(width)))?;
        let mut end = 0;
        for strip in &mut strips {
            (strip.offset, end) = (end, end + bytes(strip, width));
        }
        self.loops.insert(inst, (width, strips));
        Some(end)
    }

    /// If an index is arithmetic on the row and on this counter: how far it usually moves from one lane to the next, unless
    /// that is unknown.
    fn across(&self, index: Operand, counter: Value, types: &[Type], fuel: &mut u32) -> Option<Option<i64>> {
        if !self.nest.is_inside(index) || index == counter.into() || index == self.row.into() {
            return Some(Some((index == self.row.into()).into()));
        }
        *fuel = fuel.checked_sub(1)?;
        let inst =
            self.nest.definitions.get(index).filter(|it| it.regions.is_empty() && it.effect(types) == Effect::Pure)?;
        let moves = inst.args.iter().map(|&arg| self.across(arg, counter, types, fuel)).collect::<Option<Vec<_>>>()?;
        Some(match (inst.verb(), &moves[..]) {
            _ if moves.iter().all(|&own| own == Some(0)) => Some(0),
            ("div" | "shrn", [Some(_), Some(0)]) => Some(0),
            ("mod" | "wrap" | "and", &[own, Some(0)]) | (_, &[own]) => own,
            ("add" | "sub", &[Some(one), Some(other)]) => one.abs().checked_add(other.abs()),
            ("mul", &[Some(own), Some(0)]) => inst.args[1].constant().and_then(|by| own.checked_mul(by.checked_abs()?)),
            _ => None,
        })
    }

    /// Writes such an index for another row and another count. `values` has those.
    fn index(&self, b: &mut Builder, index: Operand, values: &mut FxHashMap<Operand, Operand>) -> Operand {
        if let Some(&known) = values.get(&index) {
            return known;
        }
        let Some(inst) = self.nest.definitions.get(index) else { return index };
        let args = inst.args.iter().map(|&arg| self.index(b, arg, values)).collect_vec();
        let own = b.op(inst.op.clone(), &args, b.ty(index));
        *values.entry(index).or_insert(own)
    }
}

/// One loop, as it is being written.
struct Staging<'a> {
    rows: &'a Rows<'a>,
    inst: &'a Inst,
    strips: &'a [Strip<'a>],
    width: i64,
}

impl Staging<'_> {
    /// What is left after the whole strips runs as it was written, as does all of it in a warp with too few rows.
    fn run(&self, b: &mut Builder, is_whole: Operand, renaming: &mut Renaming) -> Vec<Operand> {
        let (args, body, width) = (renaming.all(&self.inst.args), &self.inst.regions[0], Operand::index(self.width));
        let (row, count) = (renaming.get(self.rows.row.into()), b.max(args[0], ZERO));
        let whole = b.prim("div", &[count, width]);
        let whole = b.select(is_whole, whole, ZERO);
        let carried = b.for_loop(For::default(), whole, &args[1..], |b, number, carried| {
            let first = b.mul(number, width);
            self.transfer(b, row, first, false);
            let carried = b.for_loop(For::default(), width, carried, |b, column, carried| {
                let params = [&[b.add(first, column)], carried].concat();
                expand(b, body, &params, renaming, &mut |b, inst, renaming| {
                    let has = |strip: &&Strip| strip.accesses.iter().any(|it| std::ptr::eq(*it, inst));
                    let Some(strip) = self.strips.iter().find(has) else { return Step::Copy };
                    let (cells, at) = self.place(b, strip, row, column);
                    Step::Replace(match inst.args[..] {
                        [_, _, value] => (b.store(slot(strip.ty), cells, at, renaming.get(value)), Vec::new()).1,
                        _ => vec![b.load(slot(strip.ty), cells, at, strip.ty)],
                    })
                })
            });
            self.transfer(b, row, first, true);
            carried
        });
        let done = b.mul(whole, width);
        let rest = b.sub(count, done);
        b.for_loop(For::default(), rest, &carried, |b, column, carried| {
            let params = [&[b.add(done, column)], carried].concat();
            expand(b, body, &params, renaming, &mut |_, _, _| Step::Copy)
        })
    }

    /// A spare cell after each row puts the rows in different banks.
    fn place(&self, b: &mut Builder, strip: &Strip, row: Operand, column: Operand) -> (Operand, Operand) {
        let cells =
            b.op(Op::Routine(Routine::Staged), &[Operand::u32(strip.offset as u32)], Type::View(Ownership::Staged));
        let row = b.prim("and", &[row, Operand::index((BLOCK - 1).into())]);
        let start = b.mul(row, Operand::index(self.width + 1));
        (cells, b.add(start, column))
    }

    /// Moves the strips that the loop loads to shared memory, or else those that it stores back. Each run of lanes as long as
    /// a strip is wide moves its own rows.
    fn transfer(&self, b: &mut Builder, row: Operand, first: Operand, is_back: bool) {
        let column = b.prim("and", &[row, Operand::index(self.width - 1)]);
        let (top, counter) = (b.sub(row, column), b.add(first, column));
        b.run(Routine::SyncWarp, &[]);
        for strip in self.strips.iter().filter(|strip| strip.accesses.iter().any(|it| is_write(it) == is_back)) {
            let (access, mut moved) = (strip.accesses[0], Vec::new());
            for below in 0..self.width {
                let row = b.add(top, Operand::index(below));
                let known = [(self.rows.row, row), (self.inst.regions[0].params[0], counter)];
                let index = self.rows.index(
                    b,
                    access.args[1],
                    &mut known.map(|(it, own)| (it.into(), own)).into_iter().collect(),
                );
                let (cells, at) = self.place(b, strip, row, column);
                let mut sides =
                    [(field_of(access).expect("it is one"), access.args[0], index), (slot(strip.ty), cells, at)];
                sides.rotate_left(is_back.into());
                let [(field, view, index), to] = sides;
                moved.push((to, b.load(field, view, index, strip.ty)));
            }
            moved.into_iter().for_each(|((field, view, index), value)| b.store(field, view, index, value));
        }
        b.run(Routine::SyncWarp, &[]);
    }
}
