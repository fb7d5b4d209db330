//! Runs a nest over short rows as one long row, when each row starts where the one before ends.
//!
//! In `for i in 0..n: for j in 0..m`, an integer `base + i * down + j * across` is `base + k * across` for the `k`th cell if
//! `down` is `m * across`. So when that holds of all that the nest uses, its first row can run on through the others. The
//! code is the same either way: only the counts change, and the extents of the tests, which have all been made ahead.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Builder, Effect, Exit, For, Function, Inst, Level, Op, Operand, Region, Routine, Type, Value};

/// A row of so many cells fills vectors by itself.
const LONG_ROW: i64 = 32;
/// Fewer rows are not worth the tests.
const FEWEST_ROWS: i64 = 8;
/// Below this, no sum of products with a step overflows.
const MOST_ROWS: i64 = 1 << 26;
const NO_LIMIT: Operand = Operand::Const(bend_net::Scalar::U32, u32::MAX as u64);

pub fn collapse_rows(function: &mut Function) {
    Builder::rewrite(function, |b, mut outer| {
        let Some(width) = inner_loop(&outer, &b.types).map(|inner| inner.args[0]) else { return Err(outer) };
        let open = b.begin(&[]);
        let plan = Nest::plan(b, &outer, width);
        let set_up = b.end(open, Default::default());
        let Some(plan) = plan else { return Err(outer) };
        set_up.insts.into_iter().for_each(|inst| b.append(inst));
        if width.constant().is_none() {
            plan.apply(b, &mut outer, plan.is_dense);
            return Err(outer);
        }
        // Rows with gaps keep their literal count, for `unroll`.
        let mut dense = outer.clone();
        plan.apply(b, &mut dense, Operand::TRUE);
        let as_written = |b: &mut Builder| {
            b.append(outer);
            Vec::new()
        };
        Ok(b.if_else(plan.is_dense, |b| b.expand(&dense.regions[0], &[Operand::index(0)]), as_written))
    });
}

/// The one loop in a loop that does nothing else, if neither carries a value and the rows may be short.
fn inner_loop<'a>(outer: &'a Inst, types: &[Type]) -> Option<&'a Inst> {
    let is_serial = |inst: &Inst| matches!(inst.op, Op::For(For { level: Level::Serial, is_independent: false, .. }));
    (outer.op == Op::MAP || is_serial(outer) && outer.results.is_empty()).then_some(())?;
    let body = &outer.regions[0];
    let beside = body.paths().into_iter().flat_map(|path| &path.insts);
    let is_idle =
        |inst: &Inst| inst.effect(types) == Effect::Pure || inst.is_test() || matches!(inst.op, Op::Switch(_));
    let [inner] = beside.filter(|inst| !is_idle(inst)).collect::<Vec<_>>()[..] else { return None };
    let is_alike = if outer.op == Op::MAP { inner.op == Op::MAP } else { is_serial(inner) && inner.results.is_empty() };
    let does_more = |inst: &Inst| match inst.op {
        Op::Store(_) => false,
        _ => inst.is_loop() || inst.effect(types) > Effect::Fails || inst.op == Op::Routine(Routine::Stop),
    };
    let fits = is_alike
        && !inner.regions[0].any(does_more)
        && [body, &inner.regions[0]].iter().flat_map(|it| it.paths()).all(|path| path.exit == Exit::Yield)
        && outer.args[0].constant().is_none_or(|rows| rows >= FEWEST_ROWS)
        && inner.args[0].constant().is_none_or(|width| width < LONG_ROW)
        && inner.args[0].value().is_none_or(|width| !body.own_values().contains(&width));
    fits.then_some(inner)
}

struct Plan {
    is_dense: Operand,
    cells: Operand,
    /// The results of the tests that have been made ahead.
    tested: FxHashSet<Value>,
}

impl Plan {
    fn apply(&self, b: &mut Builder, outer: &mut Inst, is_dense: Operand) {
        outer.args[0] = b.select(is_dense, Operand::index(1), outer.args[0]);
        outer.regions[0].visit_mut(&mut |inst| {
            if inst.is_loop() {
                inst.args[0] = b.select(is_dense, self.cells, inst.args[0]);
            } else if inst.results.first().is_some_and(|result| self.tested.contains(result)) {
                inst.args[1] = b.select(is_dense, NO_LIMIT, inst.args[1]);
            }
        });
    }
}

/// An integer as a function of the two counters, in its own type.
#[derive(Clone, Copy)]
struct Affine {
    /// Unknown, if it comes from a test.
    base: Option<Operand>,
    down: Operand,
    across: Operand,
}

impl Affine {
    fn is_fixed(&self) -> bool {
        [self.down, self.across].iter().all(|step| step.constant() == Some(0))
    }

    fn map(self, mut change: impl FnMut(Operand) -> Operand) -> Affine {
        Affine { base: self.base.map(&mut change), down: change(self.down), across: change(self.across) }
    }
}

struct Nest {
    rows: Operand,
    width: Operand,
    inside: FxHashSet<Value>,
    affine: FxHashMap<Value, Affine>,
    plan: Plan,
}

impl Nest {
    /// Writes the tests, unless they could hardly pass.
    fn plan(b: &mut Builder, outer: &Inst, width: Operand) -> Option<Plan> {
        let (rows, body, [zero, one]) = (outer.args[0], &outer.regions[0], [0, 1].map(Operand::index));
        let plan = Plan { is_dense: Operand::TRUE, cells: b.mul(rows, width), tested: FxHashSet::default() };
        let affine = FxHashMap::from_iter([(body.params[0], Affine { base: Some(zero), down: one, across: zero })]);
        let mut nest = Nest { rows, width, inside: body.own_values(), affine, plan };
        for [low, high] in
            [[zero, rows], [rows, Operand::index(MOST_ROWS)], [zero, width], [width, Operand::index(LONG_ROW)]]
        {
            let holds = b.less(low, high);
            nest.require(b, holds)?;
        }
        nest.follow(b, body)?;
        Some(nest.plan)
    }

    /// A truth that is known to be false is not added.
    fn require(&mut self, b: &mut Builder, holds: Operand) -> Option<()> {
        (holds != Operand::FALSE).then(|| self.plan.is_dense = b.prim("and", &[self.plan.is_dense, holds]))
    }

    fn of(&self, b: &Builder, operand: Operand) -> Option<Affine> {
        match operand.value().filter(|value| self.inside.contains(value)) {
            Some(value) => self.affine.get(&value).copied(),
            None => Some(fixed(b.ty(operand), Some(operand))),
        }
    }

    fn follow(&mut self, b: &mut Builder, region: &Region) -> Option<()> {
        for inst in &region.insts {
            if inst.is_loop() {
                let [zero, one] = [0, 1].map(Operand::index);
                self.affine.insert(inst.regions[0].params[0], Affine { base: Some(zero), down: zero, across: one });
            } else if let Some(affine) = self.result(b, inst) {
                self.affine.insert(inst.results[0], affine);
                continue;
            }
            inst.args.iter().try_for_each(|&arg| self.runs_on(b, arg))?;
            inst.regions.iter().try_for_each(|inner| self.follow(b, inner))?;
        }
        region.args.iter().try_for_each(|&arg| self.runs_on(b, arg))
    }

    /// Requires that each row of an operand's values goes on from the one before.
    fn runs_on(&mut self, b: &mut Builder, operand: Operand) -> Option<()> {
        let Some(Affine { down, across, .. }) = self.of(b, operand).filter(|it| !it.is_fixed()) else {
            return Some(());
        };
        let width = b.cast(self.width, b.ty(across));
        let row = b.mul(width, across);
        // Those would need a width of one, or a stride of zero.
        let is_unlikely = down.constant().is_some() && row.constant().is_none() || across.constant() == Some(0);
        (!is_unlikely).then_some(())?;
        let holds = b.prim("is_eq", &[down, row]);
        self.require(b, holds)
    }

    fn result(&mut self, b: &mut Builder, inst: &Inst) -> Option<Affine> {
        let &[result] = &inst.results[..] else { return None };
        (inst.effect(&b.types) == Effect::Pure || inst.op == Op::Check).then_some(())?;
        let (ty, args) = (b.ty(result.into()), inst.args.iter().map(|&arg| self.of(b, arg)));
        let args: Vec<_> = args.collect::<Option<_>>()?;
        if args.iter().all(Affine::is_fixed) {
            return Some(fixed(ty, None));
        }
        let from = b.ty(inst.args[0]);
        Some(match (inst.verb(), &args[..]) {
            (verb @ ("add" | "sub"), [x, y]) => Affine {
                base: x.base.zip(y.base).map(|(x, y)| b.prim(verb, &[x, y])),
                down: b.prim(verb, &[x.down, y.down]),
                across: b.prim(verb, &[x.across, y.across]),
            },
            ("mul", [x, by] | [by, x]) if let Some(by) = by.base.filter(|_| by.is_fixed()) => x.map(|it| b.mul(it, by)),
            (verb, &[x, ..]) if from == Type::U32 && (verb == "is_lt" || inst.is_test()) => {
                let limit = Some(inst.args[1]).filter(|it| it.value().is_none_or(|it| !self.inside.contains(&it)))?;
                self.stays_below(b, x, limit)?;
                self.plan.tested.insert(result);
                if inst.is_test() { x } else { fixed(ty, None) }
            }
            (_, &[x]) if inst.op == Op::Cast && [from, ty] == [Type::INDEX, Type::U32] => x.map(|it| b.cast(it, ty)),
            (_, &[x]) if inst.op == Op::Cast && [from, ty] == [Type::U32, Type::INDEX] => {
                self.stays_below(b, x, NO_LIMIT)?;
                x.map(|it| b.cast(it, ty))
            }
            _ => return None,
        })
    }

    /// Requires that a `u32` is below a limit throughout the nest, and does not wrap along the one long row.
    fn stays_below(&mut self, b: &mut Builder, number: Affine, limit: Operand) -> Option<()> {
        let Affine { base, down, across } = number.map(|it| b.cast(it, Type::U64));
        let mut reach = |step, count| {
            let last = b.sub(count, Operand::index(1));
            let last = b.cast(last, Type::U64);
            b.mul(step, last)
        };
        let [rows, row, cells] = [reach(down, self.rows), reach(across, self.width), reach(across, self.plan.cells)];
        let base = base?;
        let fits = [(b.add(rows, row), limit), (cells, NO_LIMIT)].map(|(way, limit)| {
            let (last, limit) = (b.add(base, way), b.cast(limit, Type::U64));
            b.less(last, limit)
        });
        let both = b.prim("and", &fits);
        self.require(b, both)
    }
}

fn fixed(ty: Type, base: Option<Operand>) -> Affine {
    let zero = ty.scalar().filter(|_| ty.is_integer()).map_or(Operand::index(0), |scalar| Operand::integer(scalar, 0));
    Affine { base, down: zero, across: zero }
}
