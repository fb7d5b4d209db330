//! Sums that would be a contraction if their results were stored, such as the distances of which an `argmin` takes the least.
//!
//! The outer loop is cut into bands. For each, a nest of just the sums fills a table, and then the loop runs as it was
//! written, but reads them from there.

use rustc_hash::FxHashSet;

use super::{FEWEST_ROWS, Finder, as_call};
use crate::ir::{
    Builder, Effect, Exit, Field, For, Inst, Level, Op, Operand, Ownership, Par, ParKind, Region, Renaming, Type, Value,
};

const TABLE_BYTES: i64 = 512 << 10;
const FEWEST_COLUMNS: i64 = 8;
/// A taller band would share no more, and would leave the cache.
const TALLEST_BAND: i64 = 256;
/// In instructions.
const LARGEST_BODY: usize = 2000;

/// An instruction of a region, by its position, and which of its own regions the way goes on in.
#[derive(Clone, Copy)]
struct Turn {
    inst: usize,
    region: usize,
}

/// The way from the body of the loop over rows to the loop over columns, and from the body of that to the sums.
struct Way<'a> {
    to_columns: Vec<Turn>,
    columns: &'a Inst,
    to_sums: Vec<Turn>,
    sums: &'a Inst,
}

/// The loops in a region that each iteration of the loop around them reaches, or none does.
fn loops_in<'a>(
    region: &'a Region,
    inside: &FxHashSet<Value>,
    stops_at: fn(&Inst) -> bool,
) -> Vec<(Vec<Turn>, &'a Inst)> {
    let mut found = Vec::new();
    for (position, inst) in region.insts.iter().enumerate().filter(|(_, inst)| inst.holds_loop()) {
        match inst.op {
            _ if inst.args.first().and_then(|arg| arg.value()).is_some_and(|value| inside.contains(&value)) => {}
            _ if stops_at(inst) => found.push((vec![Turn { inst: position, region: 0 }], inst)),
            Op::Switch(_) => inst.regions.iter().enumerate().for_each(|(arm, region)| {
                let inner = loops_in(region, inside, stops_at).into_iter();
                found.extend(inner.map(|(rest, it)| ([vec![Turn { inst: position, region: arm }], rest].concat(), it)));
            }),
            _ => {}
        }
    }
    found
}

/// The views from outside whose cells stay as they are while a loop runs, though they are not frozen.
fn unwritten(body: &Region, types: &[Type]) -> FxHashSet<Operand> {
    let is_unique = |view: &Operand| view.ty(types) == Type::View(Ownership::Unique);
    let mut views: FxHashSet<_> = body.captures().into_iter().map(Operand::from).filter(is_unique).collect();
    body.visit(&mut |inst| {
        let yielded = inst.regions.iter().flat_map(|region| &region.args);
        let is_read = matches!(inst.op, Op::Load(_) | Op::Measure(_));
        inst.args.iter().filter(|_| !is_read).chain(yielded).for_each(|view| _ = views.remove(view));
    });
    body.args.iter().for_each(|view| _ = views.remove(view));
    views
}

/// Whether it only computes, reads cells that nothing writes, and tests.
fn only_reads(inst: &Inst, types: &[Type], unwritten: &FxHashSet<Operand>) -> bool {
    let mut holds = true;
    inst.visit(&mut |inner| {
        holds &= match inner.op {
            Op::Switch(_) | Op::For(_) | Op::Par(Par { kind: ParKind::Reduce, .. }) => true,
            Op::Load(_) if unwritten.contains(&inner.args[0]) => true,
            _ => inner.effect(types) == Effect::Pure || inner.reads_frozen(types) || inner.is_test(),
        };
    });
    holds
}

/// Cells in the frame, with a plane for each sum.
struct Table<'a> {
    view: Operand,
    pitch: Operand,
    plane_bytes: u32,
    types: &'a [Type],
}

impl Table<'_> {
    fn place(&self, b: &mut Builder, row: Operand, column: Operand) -> Operand {
        let start = b.mul(row, self.pitch);
        b.add(start, column)
    }

    fn fields(&self) -> impl Iterator<Item = (Field, Type)> {
        let field = |(plane, &ty): (u32, &Type)| (Field { offset: plane * self.plane_bytes, ..Field::whole(ty) }, ty);
        (0..).zip(self.types).map(field)
    }
}

impl Finder<'_> {
    pub(super) fn expansion(&mut self, root: &Inst) -> Option<Region> {
        let is_cut = matches!(
            root.op,
            Op::For(For { level: Level::Serial, .. }) | Op::Par(Par { kind: ParKind::Map | ParKind::Reduce, .. })
        );
        let body = Some(&root.regions[0]).filter(|body| is_cut && body.size() <= LARGEST_BODY)?;
        let inside = body.own_values();
        let columns = loops_in(body, &inside, |inst| matches!(inst.op, Op::For(_) | Op::Par(_)));
        columns.into_iter().find_map(|(to_columns, columns)| {
            let sums = loops_in(&columns.regions[0], &inside, |inst| !inst.results.is_empty());
            sums.into_iter().find_map(|(to_sums, sums)| {
                self.in_bands(root, &Way { to_columns: to_columns.clone(), columns, to_sums, sums })
            })
        })
    }

    fn in_bands(&mut self, root: &Inst, way: &Way) -> Option<Region> {
        let b = &mut self.b;
        let types: Vec<_> = way.sums.results.iter().map(|result| result.ty(&b.types)).collect();
        (only_reads(way.sums, &b.types, &unwritten(&root.regions[0], &b.types))
            && types.iter().all(|ty| ty.scalar().is_some() && *ty == types[0]))
        .then_some(())?;
        let (rows, pitch) = (root.args[0], way.columns.args[0]);
        let cells = TABLE_BYTES / i64::from(types[0].bytes()) / types.len() as i64;

        b.origin = root.origin;
        let open = b.begin(&[]);
        let limits =
            [(FEWEST_ROWS, rows), (FEWEST_COLUMNS, pitch)].map(|(least, count)| (Operand::index(least), count));
        let limits = [limits[0], limits[1], (pitch, Operand::index(cells / FEWEST_ROWS))];
        let fits = limits.into_iter().fold(Operand::TRUE, |all, (small, large)| {
            let holds = b.prim("is_le", &[small, large]);
            b.select(all, holds, Operand::FALSE)
        });
        // A power of two keeps the bracketing of a reduction.
        let room = b.prim("div", &[Operand::index(cells), pitch]);
        let room = b.prim("max", &[room, Operand::index(1)]);
        let (bits, tallest) = (b.prim("log2", &[room]), Operand::index(TALLEST_BAND));
        let height = b.prim("shln", &[Operand::index(1), bits]);
        let height = b.min(height, tallest);
        let height = b.select(fits, height, tallest);

        let band = b.begin(&root.regions[0].params.iter().map(|param| param.ty(&b.types)).collect::<Vec<_>>());
        let first = b.mul(band.params[0].into(), height);
        let left = b.sub(rows, first);
        let count = b.min(left, height);
        let view = b.op(Op::Buffer(TABLE_BYTES as u32), &[], Type::View(Ownership::Unique));
        let table = Table { view, pitch, plane_bytes: cells as u32 * types[0].bytes(), types: &types };
        let filled = (fits != Operand::FALSE).then(|| sums_alone(b, root, way, (first, count), &table)).flatten();
        let Some(blocked) = filled.and_then(|nest| self.replacement(&nest, Some(pitch))) else {
            self.b.end(band, Default::default());
            self.b.end(open, Default::default());
            return None;
        };
        let b = &mut self.b;
        b.origin = root.origin;
        b.if_else(fits, |b| b.expand(&blocked, &[]), |_| Vec::new());
        let carried = band.params[1..].iter().map(|&param| param.into());
        let body = reading_table(b, root, way, first, fits, &table);
        let results = like(b, root, [count].into_iter().chain(carried).collect(), body);
        let band = b.end(band, (Exit::Return, results));

        let body = as_call(b, self.module, &format!("band{}_{}", self.module.functions.len(), self.name), band);
        let some = b.max(rows, Operand::index(0));
        let bands = b.div_ceil(some, height);
        let results = like(b, root, [&[bands], &root.args[1..]].concat(), body);
        Some(b.end(open, (Exit::Yield, results)))
    }
}

/// A loop of the same kind, with other arguments and another body.
fn like(b: &mut Builder, model: &Inst, args: Vec<Operand>, body: Region) -> Vec<Operand> {
    let types = b.types_of(&body.args);
    let combine = model
        .regions
        .get(1)
        .map(|combine| b.region(&types.repeat(2), |b, sides| (Exit::Yield, b.expand(combine, sides))));
    b.nested(model.op.clone(), args, &types, [body].into_iter().chain(combine).collect())
}

/// A nest that stores the sums of some rows. Nothing, if they need what is done beside them.
fn sums_alone(
    b: &mut Builder,
    root: &Inst,
    way: &Way,
    (first, count): (Operand, Operand),
    table: &Table,
) -> Option<Inst> {
    let mut pruner = Pruner {
        unwritten: unwritten(&root.regions[0], &b.types),
        inside: root.regions[0].own_values(),
        values: Renaming::default(),
    };
    let (open, mut is_stored) = (b.begin(&[]), false);
    b.origin = way.columns.origin;
    b.for_loop(For::default(), count, &[], |b, row, _| {
        let counter = b.add(first, row);
        pruner.know(root.regions[0].params[0], counter);
        pruner.follow(b, &root.regions[0], &way.to_columns, &mut |b, pruner| {
            b.for_loop(For::default(), table.pitch, &[], |b, column, _| {
                pruner.know(way.columns.regions[0].params[0], column);
                pruner.follow(b, &way.columns.regions[0], &way.to_sums, &mut |b, pruner| {
                    is_stored = pruner.keep(b, way.sums);
                    let place = table.place(b, row, column);
                    for ((field, _), &sum) in table.fields().zip(&way.sums.results) {
                        b.store(field, table.view, place, pruner.values.get(sum.into()));
                    }
                });
                Vec::new()
            });
        });
        Vec::new()
    });
    b.end(open, Default::default()).insts.pop().filter(|_| is_stored)
}

/// Copies only what needs nothing but counters and cells that stay as they are.
struct Pruner {
    unwritten: FxHashSet<Operand>,
    /// The values of the loop that the copy does not have.
    inside: FxHashSet<Value>,
    values: Renaming,
}

impl Pruner {
    fn know(&mut self, value: Value, copy: Operand) {
        self.inside.remove(&value);
        self.values.bind(&[value], &[copy]);
    }

    fn keep(&mut self, b: &mut Builder, inst: &Inst) -> bool {
        let can =
            only_reads(inst, &b.types, &self.unwritten) && inst.inputs().all(|value| !self.inside.contains(&value));
        if can {
            b.copy(inst, &mut self.values, None);
            inst.results.iter().for_each(|result| _ = self.inside.remove(result));
        }
        can
    }

    fn follow(
        &mut self,
        b: &mut Builder,
        region: &Region,
        way: &[Turn],
        end: &mut dyn FnMut(&mut Builder, &mut Pruner),
    ) {
        let (turn, rest) = way.split_first().expect("a way has an end");
        region.insts[..turn.inst].iter().filter(|inst| !inst.holds_loop()).for_each(|inst| _ = self.keep(b, inst));
        if rest.is_empty() {
            return end(b, self);
        }
        let switch = &region.insts[turn.inst];
        let mut arms = vec![b.arm(|_| Vec::new()); switch.regions.len()];
        arms[turn.region] = b.arm(|b| {
            self.follow(b, &switch.regions[turn.region], rest, end);
            Vec::new()
        });
        b.nested(switch.op.clone(), switch.args.clone(), &[], arms);
    }
}

/// The body of the loop over a band's rows.
fn reading_table(b: &mut Builder, root: &Inst, way: &Way, first: Operand, fits: Operand, table: &Table) -> Region {
    let body = &root.regions[0];
    b.region(&body.params.iter().map(|param| param.ty(&b.types)).collect::<Vec<_>>(), |b, params| {
        let mut values = Renaming::of(&body.params, params);
        values.bind(&body.params[..1], &[b.add(first, params[0])]);
        copy_but(b, body, &way.to_columns, &mut values, &mut |b, values| {
            let (mut with, mut without) = (values.clone(), values.clone());
            let read = |b: &mut Builder| {
                copy_through(b, way.columns, 0, &way.to_sums, &mut with, &mut |b, values| {
                    let place = table.place(b, params[0], values.get(way.columns.regions[0].params[0].into()));
                    let sums: Vec<_> = table.fields().map(|(field, ty)| b.load(field, table.view, place, ty)).collect();
                    values.bind(&way.sums.results, &sums);
                });
                way.columns.results.iter().map(|&result| with.get(result.into())).collect()
            };
            let results = b.if_else(fits, read, |b| {
                b.copy(way.columns, &mut without, None);
                way.columns.results.iter().map(|&result| without.get(result.into())).collect()
            });
            values.bind(&way.columns.results, &results);
        })
    })
}

/// Writes what takes the place of the instruction at the end of a way.
type End<'f> = &'f mut dyn FnMut(&mut Builder, &mut Renaming);

fn copy_but(b: &mut Builder, region: &Region, way: &[Turn], values: &mut Renaming, end: End) -> (Exit, Vec<Operand>) {
    for (position, inst) in region.insts.iter().enumerate() {
        match way {
            [turn] if turn.inst == position => end(b, values),
            [turn, rest @ ..] if turn.inst == position => copy_through(b, inst, turn.region, rest, values, end),
            _ => b.copy(inst, values, None),
        }
    }
    (region.exit, values.all(&region.args))
}

fn copy_through(b: &mut Builder, inst: &Inst, chosen: usize, way: &[Turn], values: &mut Renaming, end: End) {
    let types_of = |b: &Builder, values: &[Value]| values.iter().map(|value| value.ty(&b.types)).collect::<Vec<_>>();
    let regions = inst.regions.iter().enumerate().map(|(number, region)| {
        b.region(&types_of(b, &region.params), |b, params| {
            values.bind(&region.params, params);
            copy_but(b, region, if number == chosen { way } else { &[] }, values, end)
        })
    });
    let regions = regions.collect();
    let outer = std::mem::replace(&mut b.origin, inst.origin);
    let results = b.nested(inst.op.clone(), values.all(&inst.args), &types_of(b, &inst.results), regions);
    values.bind(&inst.results, &results);
    b.origin = outer;
}
