//! A parallel loop whose body does several things in turn, of which some would be contractions by themselves, as in attention.
//!
//! The loop is cut into bands, and each statement runs for a whole band before the next. A slice that an iteration makes and
//! drops becomes a row of a table, and a number that passes between statements gets a buffer.

use bend_net::{Axis, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_taken;
use super::nest::Guard;
use crate::ir::{
    Builder, Conversion, Definitions, Effect, Exit, Field, Inst, Op, Operand, Ownership, Region, Renaming, Routine,
    Type, Value, prim,
};

/// Every block of registers divides it.
const TALLEST_BAND: i64 = 96;
/// In all the tables of a band, unless one row has more.
const MOST_CELLS: i64 = 1 << 18;
/// In instructions.
const LARGEST_BODY: usize = 1000;

/// A slice that belongs to one iteration.
struct Private {
    made: Inst,
    length: Operand,
    /// What a new one is filled with, or is like.
    sample: Option<Operand>,
}

pub struct Fission {
    count: Operand,
    counter: Value,
    conditions: Conditions,
    statements: Vec<Vec<Inst>>,
    privates: Vec<Private>,
    /// The slice that each view is of.
    names: FxHashMap<Operand, usize>,
    /// What is worked out again in each statement that needs it.
    repeated: Vec<Inst>,
    /// The numbers that one statement gives to another.
    passed: Vec<Value>,
}

/// Brings out the arm that has loops, of each switch that goes one way in all iterations but the first few.
struct Flattener<'a> {
    around: &'a Definitions<'a>,
    inside: &'a FxHashSet<Value>,
    counter: Operand,
    conditions: Conditions,
    aliases: Renaming,
}

/// When an iteration is just the statements.
#[derive(Default)]
struct Conditions {
    guards: Vec<Guard>,
    /// The counter is below none of these.
    bounds: Vec<Operand>,
}

impl Flattener<'_> {
    fn is_fixed(&self, operand: Operand) -> bool {
        operand.value().is_none_or(|value| !self.inside.contains(&value))
    }

    /// Takes note of what it needs for a switch to go this way, if that can be told before the loop.
    fn assume(&mut self, scrutinee: Operand, keys: &[u64], arm: usize) -> Option<()> {
        if self.is_fixed(scrutinee) {
            self.conditions.guards.push(Guard { scrutinee, keys: keys.to_vec(), arm });
            return Some(());
        }
        let test = self.around.get(scrutinee).filter(|test| test.op == Op::Prim(prim(Scalar::U32, "is_lt")))?;
        let low_bits = self.around.get(test.args[0]).filter(|inst| inst.op == Op::Cast)?;
        let is_past = keys.iter().position(|&key| key == 0).unwrap_or(keys.len()) == arm;
        (is_past && low_bits.args[0] == self.counter && self.is_fixed(test.args[1]))
            .then(|| self.conditions.bounds.push(test.args[1]))
    }

    fn flatten(&mut self, region: &Region) -> Vec<Inst> {
        let mut insts = Vec::new();
        for inst in &region.insts {
            let mut with_loops = inst.regions.iter().enumerate().filter(|(_, arm)| arm.any(Inst::is_loop));
            match (&inst.op, with_loops.next(), with_loops.next()) {
                (Op::Switch(keys), Some((arm, taken)), None)
                    if taken.exit == Exit::Yield && self.assume(inst.args[0], keys, arm).is_some() =>
                {
                    insts.extend(self.flatten(taken));
                    self.aliases.bind(&inst.results, &self.aliases.all(&taken.args));
                }
                _ => {
                    let mut alone = Region { insts: vec![inst.clone()], ..Region::default() };
                    alone.substitute(&inst.inputs().map(|value| (value, self.aliases.get(value.into()))).collect());
                    insts.append(&mut alone.insts);
                }
            }
        }
        insts
    }
}

fn has_nest(inst: &Inst) -> bool {
    let mut found = false;
    inst.visit(&mut |outer| found |= outer.is_loop() && outer.regions[0].any(Inst::is_loop));
    found
}

/// Whether it gives the cells of its argument under another name, or else only counts them.
fn renames(inst: &Inst) -> bool {
    use Routine::*;
    match inst.op {
        Op::Routine(Freeze | Exclusive | Lent | Unboxed | RetainReader | ReleaseReader | ReleaseView) => true,
        Op::Routine(Reclaim) => inst.args[1] == Operand::TRUE,
        _ => matches!(inst.op, Op::Reindex(crate::ir::Reindex::Unit(_))),
    }
}

impl Private {
    fn of(inst: &Inst, around: &Definitions, inside: &FxHashSet<Value>, types: &[Type]) -> Option<Private> {
        let is_fixed = |operand: &Operand| operand.value().is_none_or(|value| !inside.contains(&value));
        let (length, sample) = match inst.op {
            Op::Routine(Routine::BlankSlice) if inst.args[2] == Operand::FALSE => (inst.args[0], None),
            Op::Routine(Routine::NewTensor | Routine::BlankTensor) => {
                let shape = around.get(inst.args[0]).filter(|it| it.op == Op::Routine(Routine::Shape))?;
                let sample = around.get(inst.args[1]).filter(|it| it.op == Op::Convert(Conversion::Box))?.args[0];
                (shape.args[0] == Operand::u32(1) && sample.ty(types).scalar().is_some()).then_some(())?;
                (shape.args[1], Some(sample))
            }
            _ => return None,
        };
        (is_fixed(&length) && sample.iter().all(is_fixed)).then(|| Private { made: inst.clone(), length, sample })
    }

    fn table(&self, b: &mut Builder, cells: Operand) -> Operand {
        let (mut args, cells) = (self.made.args.clone(), b.cast(cells, Type::U32));
        args[0] = cells;
        if let Some(sample) = self.sample {
            let extents = [&[Operand::u32(1), cells][..], &[Operand::u32(1); 5]].concat();
            args[0] = b.op(Op::Routine(Routine::Shape), &extents, Type::View(Ownership::Frozen));
            args[1] = b.op(Op::Convert(Conversion::Box), &[sample], Type::Term);
        }
        b.op(self.made.op.clone(), &args, Type::View(Ownership::Unique))
    }
}

impl Fission {
    pub fn of(root: &Inst, around: &Definitions, types: &[Type]) -> Option<Fission> {
        let body = root.regions.first().filter(|body| root.op == Op::MAP && body.exit == Exit::Yield)?;
        (body.size() <= LARGEST_BODY && body.insts.iter().any(has_nest)).then_some(())?;
        let (inside, count, counter) = (body.own_values(), root.args[0], body.params[0]);
        let (conditions, aliases) = Default::default();
        let mut flattener = Flattener { around, inside: &inside, counter: counter.into(), conditions, aliases };
        let (mut insts, conditions) = (flattener.flatten(body), flattener.conditions);
        let privates: Vec<_> = insts.iter().filter_map(|inst| Private::of(inst, around, &inside, types)).collect();
        let mut names: FxHashMap<_, _> = privates.iter().map(|it| it.made.results[0].into()).zip(0..).collect();
        // A table takes a sample of its own. One with a box is consumed, so nothing else may use that.
        let is_boxed = |sample: &&Inst| sample.effect(types) != Effect::Pure;
        let samples = privates.iter().filter_map(|it| it.sample.and(around.get(it.made.args[1]))).filter(is_boxed);
        let dropped: Vec<_> = samples.chain(privates.iter().map(|it| &it.made)).map(|it| it.results[0]).collect();
        let before = insts.len();
        insts.retain(|inst| inst.results.first().is_none_or(|result| !dropped.contains(result)));
        (before - insts.len() == dropped.len()).then_some(())?;
        let flat = Region { insts, ..Region::default() };
        let mut stays = flat.captures().iter().all(|&it| !dropped.contains(&it) || names.contains_key(&it.into()));
        flat.visit(&mut |inst| {
            let own = inst.args.first().and_then(|view| names.get(view).copied());
            match (&inst.op, own) {
                (_, Some(private)) if renames(inst) => {
                    names.extend(inst.results.iter().map(|&it| (it.into(), private)))
                }
                (Op::Load(_) | Op::Store(_), Some(_)) => {
                    let cell = inst.args.get(2).copied().unwrap_or_else(|| inst.results[0].into());
                    stays &= cell.ty(types).scalar().is_some();
                }
                (Op::Measure(_) | Op::Routine(Routine::Assign | Routine::CloneView), _) => {}
                _ => stays &= !inst.args.iter().any(|arg| names.contains_key(arg)),
            }
        });
        flat.visit(&mut |inst| {
            stays &= inst.regions.iter().flat_map(|it| &it.args).all(|arg| !names.contains_key(arg))
        });
        stays.then_some(())?;

        let (mut statements, mut repeated, mut was_nest) = (Vec::<Vec<Inst>>::new(), Vec::new(), true);
        for inst in flat.insts {
            let is_repeated = inst.effect(types) == Effect::Pure || inst.op == Op::Check;
            if renames(&inst) && names.contains_key(&inst.args[0]) {
                continue;
            } else if is_repeated {
                repeated.push(inst.clone());
                if inst.op != Op::Check {
                    continue;
                }
            }
            // What does not loop goes with the next loop, if it can.
            let is_nest = has_nest(&inst);
            if was_nest || is_nest && statements.last().is_some_and(|last| last.iter().any(Inst::holds_loop)) {
                statements.push(Vec::new());
            }
            was_nest = is_nest;
            statements.last_mut()?.push(inst);
        }
        let mut fission =
            Fission { count, counter, conditions, statements, privates, names, repeated, passed: Vec::new() };
        for (place, statement) in fission.statements.iter().enumerate() {
            let earlier = fission.statements[..place].iter().flatten().filter(|inst| inst.op != Op::Check);
            let needed = fission.needs(statement);
            let passed = earlier.flat_map(|inst| &inst.results).filter(|value| needed.contains(value));
            let passed: Vec<_> = passed.filter(|value| !fission.passed.contains(value)).collect();
            fission.passed.extend(passed);
        }
        let are_numbers = fission.passed.iter().all(|value| value.ty(types).scalar().is_some());
        (are_numbers && (fission.statements.len() > 1 || !fission.privates.is_empty())).then_some(fission)
    }

    /// The values that a statement uses, directly or through those that it works out again.
    fn needs(&self, statement: &[Inst]) -> FxHashSet<Value> {
        let mut needed: FxHashSet<_> = statement.iter().flat_map(Inst::inputs).collect();
        for inst in self.repeated.iter().rev() {
            if inst.results.iter().any(|result| needed.contains(result)) {
                needed.extend(inst.inputs());
            }
        }
        needed
    }

    /// How many of the first iterations must run as they were written.
    pub fn skipped(&self, b: &mut Builder) -> Operand {
        let Conditions { guards, bounds } = &self.conditions;
        let mut holds: Vec<_> = guards.iter().map(|guard| is_taken(b, guard, guard.scrutinee)).collect();
        let mut skipped = Operand::index(0);
        for &bound in bounds {
            let bound = b.cast(bound, Type::INDEX);
            let within = b.min(bound, self.count);
            skipped = b.prim("max", &[skipped, within]);
            holds.push(b.less(self.count, Operand::index(1 << 32)));
        }
        holds.into_iter().fold(skipped, |skipped, holds| b.select(holds, skipped, self.count))
    }

    /// Writes the others, of which there are some. Gives the distances between the rows of the tables.
    pub fn write(&self, b: &mut Builder, skipped: Operand) -> Vec<Operand> {
        let count = b.sub(self.count, skipped);
        let pitches: Vec<_> = self.privates.iter().map(|it| b.cast(it.length, Type::INDEX)).collect();
        let cells = pitches.iter().fold(Operand::index(1), |all, &pitch| b.add(all, pitch));
        let room = b.prim("div", &[Operand::index(MOST_CELLS), cells]);
        let room = b.prim("max", &[room, Operand::index(1)]);
        let height = b.min(room, Operand::index(TALLEST_BAND));
        let last = b.sub(count, Operand::index(1));
        let before_last = b.prim("div", &[last, height]);
        let bands = b.add(before_last, Operand::index(1));
        let body = b.region(&[Type::INDEX], |b, band| {
            let before = b.mul(band[0], height);
            let first = b.add(skipped, before);
            let left = b.sub(self.count, first);
            let rows = b.min(left, height);
            let table = |(private, &pitch): (&Private, &Operand)| {
                let cells = b.mul(rows, pitch);
                (private.table(b, cells), pitch)
            };
            let tables: Vec<_> = self.privates.iter().zip(&pitches).map(table).collect();
            let buffer =
                |&value: &Value| (value, b.op(Op::Buffer(8 * TALLEST_BAND as u32), &[], Type::View(Ownership::Unique)));
            let buffers = self.passed.iter().map(buffer).collect();
            for statement in &self.statements {
                let body = b.region(&[Type::INDEX], |b, row| {
                    let values = Renaming::of(&[self.counter], &[b.add(first, row[0])]);
                    let mut writer = Writer {
                        fission: self,
                        tables: &tables,
                        buffers: &buffers,
                        row: row[0],
                        values,
                        done: FxHashSet::default(),
                    };
                    statement.iter().for_each(|inst| writer.top(b, inst));
                    (Exit::Yield, Vec::new())
                });
                b.nested(Op::MAP, vec![rows], &[], vec![body]);
            }
            tables.iter().for_each(|&(table, _)| b.run(Routine::ReleaseView, &[table]));
            (Exit::Yield, Vec::new())
        });
        b.nested(Op::MAP, vec![bands], &[], vec![body]);
        pitches
    }
}

/// Writes one statement, for one row of a band.
struct Writer<'a> {
    fission: &'a Fission,
    /// With their pitches.
    tables: &'a [(Operand, Operand)],
    buffers: &'a FxHashMap<Value, Operand>,
    row: Operand,
    values: Renaming,
    done: FxHashSet<Value>,
}

impl Writer<'_> {
    fn top(&mut self, b: &mut Builder, inst: &Inst) {
        for value in inst.inputs() {
            if !self.done.insert(value) {
                continue;
            }
            if let Some(&buffer) = self.buffers.get(&value) {
                let ty = value.ty(&b.types);
                self.values.bind(&[value], &[b.load(Field::whole(ty), buffer, self.row, ty)]);
            } else if let Some(source) = self.fission.repeated.iter().find(|source| source.results.contains(&value)) {
                self.top(b, source);
            }
        }
        self.copy(b, inst);
        self.done.extend(&inst.results);
        for (&result, &buffer) in inst.results.iter().filter_map(|result| Some((result, self.buffers.get(result)?))) {
            b.store(Field::whole(result.ty(&b.types)), buffer, self.row, self.values.get(result.into()));
        }
    }

    fn copy(&mut self, b: &mut Builder, inst: &Inst) {
        let table_of = |view: &Operand| self.fission.names.get(view).map(|&private| self.tables[private]);
        let mut args = self.values.all(&inst.args);
        for (place, (table, pitch)) in inst.args.iter().enumerate().filter_map(|(at, arg)| Some((at, table_of(arg)?))) {
            if renames(inst) {
                return;
            }
            let start = b.mul(self.row, pitch);
            if let Op::Load(_) | Op::Store(_) = inst.op {
                (args[0], args[1]) = (table, b.add(start, args[1]));
            } else {
                let length = b.cast(pitch, Type::U32);
                args[place] = b.subview(Axis::FIRST, table, start, length);
            }
        }
        let types_of = |b: &Builder, values: &[Value]| values.iter().map(|it| it.ty(&b.types)).collect::<Vec<_>>();
        let regions = inst.regions.iter().map(|region| {
            b.region(&types_of(b, &region.params), |b, params| {
                self.values.bind(&region.params, params);
                region.insts.iter().for_each(|inner| self.copy(b, inner));
                (region.exit, self.values.all(&region.args))
            })
        });
        let regions = regions.collect();
        let outer = std::mem::replace(&mut b.origin, inst.origin);
        self.values.bind(&inst.results, &b.nested(inst.op.clone(), args, &types_of(b, &inst.results), regions));
        b.origin = outer;
    }
}
