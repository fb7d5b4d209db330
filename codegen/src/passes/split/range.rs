//! One range of a loop: where its values stand as it starts, how they move, and its iterations.

use bend_machine::number::NAT_MAX;
use bend_net::Scalar;
use rustc_hash::FxHashMap;

use super::condition::Condition;
use super::evolution::{Evolution, Evolutions, Source, Window, is_short};
use super::limit::{self, Limit};
use super::pivot::Pivot;
use crate::analysis::Linear;
use crate::ir::{Builder, Exit, For, Inst, Op, Operand, Region, Renaming, Routine, Type, Value};

/// How far apart neighbours may be. While a wrap lies between two of them, there is no range.
const FARTHEST_NEIGHBOUR: i64 = 128;
/// Dividing by a literal below this is cheaper than ending a range that often.
const SHORTEST_PERIOD: i64 = 64;
const WIDEST_EDGE: i64 = 4;
const LAST_U32: i64 = u32::MAX as i64;

/// A value that is invariant or affine, as values of the set-up.
#[derive(Clone)]
struct Line {
    /// At the first iteration.
    base: Operand,
    /// Of the low 32 bits, as a `u32`.
    stride: Operand,
    /// The low 32 bits of the base. Two lines whose sums differ only in the constant, and that have one stride, are
    /// neighbours: they share their limits, and later passes see how far apart their cells are.
    sum: Linear,
}

/// The first of some neighbours, from which the others are measured.
struct Anchor {
    /// What they have in common.
    key: (Option<(Window, Operand)>, Operand, Linear),
    constant: i64,
    result: Operand,
    limit: Option<usize>,
}

pub struct Range<'a> {
    evolutions: Evolutions<'a>,
    /// Of the values from outside the loop.
    sums: &'a FxHashMap<Value, Linear>,
    /// The counter and the carried values, as the range starts.
    first: Vec<Operand>,
    lines: FxHashMap<Operand, Line>,
    limits: Vec<Limit>,
    /// Positions and strides as indices, each made once so that the limits on one can be joined.
    widened: FxHashMap<(Operand, Operand), (Operand, Operand)>,
    anchors: Vec<Anchor>,
    /// See [`Range::edges`].
    offsets: Vec<i64>,
    /// Whether a limit is one that a run may pass, as a wrap is and a test of an index is not.
    has_seams: bool,
    /// Invariant tests, which must all pass.
    tests: Vec<Operand>,
    /// The values that the iterations take from a base and a stride of their own type, and do not work out.
    replaced: FxHashMap<Value, [Operand; 2]>,
    /// The loads of a cell that no iteration of the range writes, each with its index.
    hoisted: Vec<(&'a Inst, Operand)>,
}

fn signed(b: &mut Builder, stride: Operand) -> Operand {
    let narrow = b.cast(stride, Type::Scalar(Scalar::I32));
    b.cast(narrow, Type::INDEX)
}

impl<'a> Range<'a> {
    pub fn new(
        body: &'a Region,
        types: &'a [Type],
        sums: &'a FxHashMap<Value, Linear>,
        first: &[Operand],
    ) -> Range<'a> {
        let (lines, limits, widened, anchors, offsets, tests, replaced, hoisted) = Default::default();
        Range {
            evolutions: Evolutions::new(body, types),
            sums,
            first: first.to_vec(),
            lines,
            limits,
            widened,
            anchors,
            offsets,
            has_seams: false,
            tests,
            replaced,
            hoisted,
        }
    }

    pub fn simplifies(&self) -> bool {
        !(self.replaced.is_empty() && self.hoisted.is_empty())
    }

    pub fn has_seams(&self) -> bool {
        self.has_seams
    }

    pub fn length(&self, b: &mut Builder, left: Operand) -> Operand {
        let length = limit::length(b, &self.limits, left);
        self.tests.iter().fold(length, |length, &passes| b.select(passes, length, Operand::index(0)))
    }

    /// Whether the range takes in so many iterations, which is at least one.
    pub fn covers(&self, b: &mut Builder, count: Operand) -> Operand {
        let tests = limit::tests(b, &self.limits, count);
        tests.into_iter().chain(self.tests.iter().copied()).fold(Operand::TRUE, |all, test| b.prim("and", &[all, test]))
    }

    /// Of a range that starts with the loop: how many of the loop's first iterations, and of its last, are likely to be
    /// outside it. Those are the ones where the counter, give or take a little, is masked, clamped or compared.
    pub fn edges(&self) -> [i64; 2] {
        let reach = |sign: i64| self.offsets.iter().map(|offset| sign * offset).filter(|&by| by <= WIDEST_EDGE).max();
        [-1, 1].map(|sign| reach(sign).unwrap_or(0).max(0))
    }

    /// `slack` is how far the counter may be from a bound that it meets.
    fn note_edge(&mut self, line: &Line, slack: i64) {
        if let (Some(offset), Some(1)) = (line.sum.as_constant(), line.stride.constant()) {
            self.offsets.extend([offset, -slack, slack]);
        }
    }

    fn limit(&mut self, limit: Limit) -> usize {
        self.limits.push(limit);
        self.limits.len() - 1
    }

    /// Ends the range before the condition fails.
    pub fn require(&mut self, b: &mut Builder, condition: &Condition) {
        match *condition {
            Condition::Fixed { number, bits, is_equal } => {
                let number = self.line(b, number).base;
                let key = Operand::Const(b.ty(number).scalar().expect("it is a number"), bits);
                let both = [number, key].map(|it| b.cast(it, Type::U64));
                self.tests.push(b.prim(if is_equal { "is_eq" } else { "is_ne" }, &both));
            }
            Condition::Differ(x, y) => {
                let [x, y] = [x, y].map(|it| self.line(b, it));
                [&x, &y].into_iter().for_each(|line| self.note_edge(line, 1));
                let [from, to] = [x.base, y.base].map(|it| b.cast(it, Type::U32));
                let (gap, stride) = (b.sub(from, to), b.sub(x.stride, y.stride));
                let gap = b.sub(gap, Operand::u32(1));
                let (position, stride) = (b.cast(gap, Type::INDEX), signed(b, stride));
                self.limit(Limit::new(position, Some(Operand::index(LAST_U32 - 1)), stride, false));
            }
            Condition::Below { low, high, gap } => {
                let [(low, rise), (high, fall)] = [low, high].map(|it| self.unwrapped(b, it));
                let room = b.sub(high, low);
                let (position, stride) = (b.sub(room, Operand::index(gap)), b.sub(fall, rise));
                self.limit(Limit::new(position, None, stride, false));
            }
        }
    }

    /// The base and the stride, as indices, of a number that does not wrap within the range, so that it can be compared.
    fn unwrapped(&mut self, b: &mut Builder, number: Operand) -> (Operand, Operand) {
        let line = self.line(b, number);
        self.note_edge(&line, (b.ty(line.base) != Type::NAT).into());
        let (ty, base, stride) = (b.ty(line.base), b.cast(line.base, Type::INDEX), signed(b, line.stride));
        if ty != Type::NAT {
            let position = b.add(base, Operand::index(if ty.is_signed() { 1 << 31 } else { 0 }));
            self.limit(Limit::new(position, Some(Operand::index(LAST_U32)), stride, true));
        }
        (base, stride)
    }

    /// Takes out of the iterations the wraps and tests of indices, the tests of `Nat` and the divisions that it can.
    pub fn simplify_body(&mut self, b: &mut Builder) {
        self.evolutions.body.visit(&mut |inst| {
            let divides = |range: &mut Self| {
                matches!(inst.verb(), "div" | "mod")
                    && inst.args[1].constant().is_none_or(|period| period >= SHORTEST_PERIOD)
                    && range.evolutions.of(inst.args[0]) != Evolution::Invariant
            };
            if let Op::Load(_) | Op::Store(_) = inst.op {
                self.index(b, inst.args[1]);
            } else if (matches!(inst.op, Op::Check | Op::Routine(Routine::CheckNat)) || divides(self))
                && self.evolutions.of(inst.results[0].into()) != Evolution::Varying
            {
                self.line(b, inst.results[0].into());
            }
        });
    }

    /// Ends the range before a store comes to the cell that one of these loads always reads.
    pub fn avoid(&mut self, b: &mut Builder, pivots: &[Pivot<'a>]) {
        for Pivot { load, stores } in pivots {
            stores.iter().for_each(|&index| self.require(b, &Condition::Differ(index, load.args[1])));
            let index = self.line(b, load.args[1]).base;
            self.hoisted.push((load, index));
            self.has_seams = true;
        }
    }

    /// An index is a sum of the counter's multiples and of `u32`, times strides. Each `u32` lies within a view,
    /// and so never wraps.
    fn index(&mut self, b: &mut Builder, index: Operand) {
        for &term in self.evolutions.linears.of(index).terms.keys() {
            let definition = self.evolutions.definition(term.into());
            if let Some(product) = definition.filter(|inst| inst.verb() == "mul") {
                product.args.iter().for_each(|&factor| self.index(b, factor));
            }
            let Some(Inst { op: Op::Cast, args, .. }) = definition else { continue };
            let moves_far = matches!(self.evolutions.of(args[0]), Evolution::Affine(Some(stride)) if !is_short(stride));
            if b.ty(args[0]) != Type::U32 || self.evolutions.of(args[0]) == Evolution::Varying || moves_far {
                continue;
            }
            let line = self.line(b, args[0]);
            let base = match self.neighbour(None, &line) {
                Some((anchor, offset)) => b.add(anchor, Operand::index(offset)),
                None => {
                    let base = b.cast(line.base, Type::INDEX);
                    self.anchor(None, &line, base, None);
                    base
                }
            };
            self.replaced.insert(term, [base, signed(b, line.stride)]);
        }
    }

    fn anchor(&mut self, window: Option<(Window, Operand)>, line: &Line, result: Operand, limit: Option<usize>) {
        let key = (window, line.stride, Linear { constant: 0, ..line.sum.clone() });
        self.anchors.push(Anchor { key, constant: line.sum.constant, result, limit });
    }

    /// Joins an anchor, if one is near. Gives its result and the distance from it.
    fn neighbour(&mut self, window: Option<(Window, Operand)>, line: &Line) -> Option<(Operand, i64)> {
        let key = (window, line.stride, Linear { constant: 0, ..line.sum.clone() });
        let offset = |anchor: &Anchor| i64::from(line.sum.constant.wrapping_sub(anchor.constant) as i32);
        let anchor =
            self.anchors.iter().find(|anchor| anchor.key == key && offset(anchor).abs() <= FARTHEST_NEIGHBOUR)?;
        if let Some(limit) = anchor.limit.map(|index| &mut self.limits[index]) {
            (limit.behind, limit.ahead) = (limit.behind.min(offset(anchor)), limit.ahead.max(offset(anchor)));
        }
        Some((anchor.result, offset(anchor)))
    }

    fn line(&mut self, b: &mut Builder, operand: Operand) -> Line {
        if let Some(line) = self.lines.get(&operand) {
            return line.clone();
        }
        let line = match self.evolutions.source(operand) {
            None => match operand.value().and_then(|value| self.sums.get(&value)) {
                Some(sum) => Line { sum: sum.clone(), ..Line::fixed(operand) },
                None => Line::fixed(operand),
            },
            Some(Source::Param(step)) => {
                let index = self.evolutions.body.params.iter().position(|&param| operand == param.into());
                let stride = step.terms.iter().fold(Operand::u32(step.constant as u32), |sum, (&term, &times)| {
                    let base = self.line(b, term.into()).base;
                    let low = b.cast(base, Type::U32);
                    let product = b.mul(low, Operand::u32(times as u32));
                    b.add(sum, product)
                });
                Line { stride, ..Line::fixed(self.first[index.expect("it is a parameter")]) }
            }
            Some(Source::Invariant(inst) | Source::Ring(inst)) => self.ring(b, inst),
            Some(Source::Windowed { inst, window, moving, fixed }) => self.windowed(b, inst, window, moving, fixed),
            Some(Source::Divided { inst, widened }) => {
                widened.into_iter().for_each(|number| _ = self.unwrapped(b, number));
                self.divided(b, inst)
            }
            Some(Source::Passed(moving, condition)) => {
                self.has_seams = true;
                self.require(b, &condition);
                let line = self.line(b, moving);
                self.replace(b, operand, line)
            }
        };
        self.lines.insert(operand, line.clone());
        line
    }

    /// Has the iterations take a `u32`, an `i32`, a `Nat` or a `u64` that rises from a line.
    fn replace(&mut self, b: &mut Builder, value: Operand, mut line: Line) -> Line {
        let ty = b.ty(value);
        line.base = b.cast(line.base, ty);
        let parts = if ty == Type::NAT {
            [b.cast(line.base, Type::INDEX), signed(b, line.stride)]
        } else {
            [line.base, b.cast(line.stride, ty)]
        };
        self.replaced.extend(value.value().map(|value| (value, parts)));
        line
    }

    fn ring(&mut self, b: &mut Builder, inst: &Inst) -> Line {
        let (result, lines): (_, Vec<_>) =
            (inst.results[0].into(), inst.args.iter().map(|&arg| self.line(b, arg)).collect());
        let (ty, bases): (_, Vec<_>) = (b.ty(result), lines.iter().map(|line| line.base).collect());
        if inst.op == Op::Routine(Routine::CheckNat) {
            let capped = b.min(bases[0], Operand::Const(Scalar::Nat, NAT_MAX + 1));
            let (position, stride) = (b.cast(capped, Type::INDEX), signed(b, lines[0].stride));
            self.limit(Limit::new(position, Some(Operand::index(NAT_MAX as i64)), stride, false));
            return self.replace(b, result, lines[0].clone());
        }
        let (base, is_affine) = (b.op(inst.op.clone(), &bases, ty), self.evolutions.of(result) != Evolution::Invariant);
        let number = |number| Line::fixed(Operand::u32(number));
        let (verb, x, y) = match (inst.verb(), &lines[..]) {
            _ if !ty.is_integer() || ty.bytes() < 4 || (ty == Type::NAT && !is_affine) => return Line::fixed(base),
            ("succ", [x]) => ("add", x, number(1)),
            ("pred", [x]) => ("sub", x, number(1)),
            ("double", [x]) => ("mul", x, number(2)),
            (verb @ ("add" | "sub" | "mul" | "shln"), [x, y]) => (verb, x, y.clone()),
            (_, [x]) if inst.op == Op::Cast && b.ty(x.base).bytes() >= 4 => return Line { base, ..x.clone() },
            _ => return Line::fixed(base),
        };
        let scaled = |line: &Line, by: &Line| Some(Linear::default().plus(by.sum.as_constant()?, &line.sum, Type::U32));
        let (stride, sum) = match verb {
            "add" | "sub" => {
                let factor = if verb == "add" { 1 } else { -1 };
                (b.prim(verb, &[x.stride, y.stride]), Some(x.sum.clone().plus(factor, &y.sum, Type::U32)))
            }
            "mul" => {
                let [left, right] = [(x.stride, y.base), (y.stride, x.base)].map(|(stride, by)| {
                    let by = b.cast(by, Type::U32);
                    b.mul(stride, by)
                });
                (b.add(left, right), scaled(x, &y).or_else(|| scaled(&y, x)))
            }
            _ => (b.prim("shln", &[x.stride, y.base]), None),
        };
        let line = Line { base, stride, sum: sum.unwrap_or_else(|| Linear::atom(base)) };
        if ty == Type::NAT && verb == "sub" {
            // It is affine only while it does not stop at zero.
            self.has_seams = true;
            let [from, by] = [x.base, y.base].map(|it| b.cast(it, Type::INDEX));
            let (position, stride) = (b.sub(from, by), signed(b, stride));
            self.limit(Limit::new(position, None, stride, false));
            return self.replace(b, result, line);
        }
        line
    }

    fn windowed(&mut self, b: &mut Builder, inst: &Inst, window: Window, moving: Operand, fixed: Operand) -> Line {
        let (from, bound, result) = (self.line(b, moving), self.line(b, fixed), inst.results[0].into());
        let by = bound.base;
        if window == Window::Remainder {
            // An unsigned step back round a ring is written `(i + n - 1) % n`.
            self.note_edge(&Line { sum: from.sum.clone().plus(-1, &bound.sum, Type::U32), ..from.clone() }, 0);
        }
        if window != Window::Below {
            self.has_seams = true;
            self.note_edge(&from, 0);
        }
        if let Some((anchor, offset)) = self.neighbour(Some((window, by)), &from) {
            let sum = Linear::atom(anchor).plus(offset, &Linear::atom(Operand::u32(1)), Type::U32);
            let base = b.add(anchor, Operand::u32(offset as u32));
            return self.replace(b, result, Line { base, stride: from.stride, sum });
        }
        let one = Operand::u32(1);
        let (position, last) = match window {
            Window::Below => (from.base, None),
            Window::Remainder | Window::Quotient => {
                // The last period ends where the number itself wraps.
                let (position, to_top) = (b.prim("wrap", &[from.base, by]), b.prim("not", &[from.base]));
                let (top, last) = (b.add(position, to_top), b.sub(by, one));
                (position, Some(b.min(last, top)))
            }
            Window::LowOnes | Window::LowZeros | Window::ShiftedOut => {
                let mask = if window == Window::ShiftedOut {
                    let period = b.prim("shln", &[one, by]);
                    b.sub(period, one)
                } else {
                    let ones = if window == Window::LowOnes { by } else { b.prim("not", &[by]) };
                    let carried = b.add(ones, one);
                    let cleared = b.prim("not", &[carried]);
                    b.prim("and", &[ones, cleared])
                };
                (b.prim("and", &[from.base, mask]), Some(mask))
            }
        };
        let last = match last {
            Some(last) => b.cast(last, Type::INDEX),
            None => {
                let extent = b.cast(by, Type::INDEX);
                b.sub(extent, Operand::index(1))
            }
        };
        let base = match window {
            Window::Below | Window::Remainder => position,
            _ => b.op(inst.op.clone(), &[from.base, by], Type::U32),
        };
        let widen = || (b.cast(position, Type::INDEX), signed(b, from.stride));
        let (position, stride) = *self.widened.entry((position, from.stride)).or_insert_with(widen);
        let limit = self.limit(Limit::new(position, Some(last), stride, window != Window::Below));
        if !window.follows() {
            return self.replace(b, result, Line::fixed(base));
        }
        self.anchor(Some((window, by)), &from, base, Some(limit));
        self.replace(b, result, Line { stride: from.stride, ..Line::fixed(base) })
    }

    /// The range ends with the period, or where the number itself wraps.
    fn divided(&mut self, b: &mut Builder, inst: &Inst) -> Line {
        let (from, by) = (self.line(b, inst.args[0]), self.line(b, inst.args[1]).base);
        let (position, last) = (b.prim("mod", &[from.base, by]), b.sub(by, Operand::u64(1)));
        let rooms = [b.sub(last, position), b.prim("not", &[from.base])];
        let room = rooms.into_iter().fold(Operand::u64(LAST_U32 as u64), |least, room| b.min(least, room));
        let (room, stride) = (b.cast(room, Type::INDEX), signed(b, from.stride));
        self.has_seams = true;
        self.limit(Limit::new(Operand::index(0), Some(room), stride, true));
        let line = match inst.verb() {
            "mod" => Line { stride: from.stride, ..Line::fixed(position) },
            _ => Line::fixed(b.prim("div", &[from.base, by])),
        };
        self.replace(b, inst.results[0].into(), line)
    }

    /// Writes so many iterations of the range, at least one, and gives the last carried values.
    pub fn run(&self, b: &mut Builder, attributes: For, count: Operand, carried: &[Operand]) -> Vec<Operand> {
        let (body, mut renaming) = (self.evolutions.body, Renaming::default());
        for &(load, index) in &self.hoisted {
            b.copy(&Inst { args: vec![load.args[0], index], ..load.clone() }, &mut renaming, None);
        }
        b.for_loop(For { is_entered: true, ..attributes }, count, carried, |b, k, carried| {
            let counter = b.add(self.first[0], k);
            renaming.bind(&body.params, &[&[counter], carried].concat());
            self.copy(b, body, k, &mut renaming)
        })
    }

    fn copy(&self, b: &mut Builder, region: &Region, k: Operand, renaming: &mut Renaming) -> Vec<Operand> {
        for inst in &region.insts {
            if let Some(&[base, stride]) = inst.results.first().and_then(|result| self.replaced.get(result)) {
                let times = b.cast(k, b.ty(base));
                let way = b.mul(times, stride);
                let value = b.add(base, way);
                renaming.bind(&inst.results, &[b.cast(value, b.ty(inst.results[0].into()))]);
            } else if let Op::Switch(_) = inst.op {
                let arms =
                    inst.regions.iter().map(|arm| b.region(&[], |b, _| (Exit::Yield, self.copy(b, arm, k, renaming))));
                let (arms, types) = (arms.collect(), inst.results.iter().map(|it| it.ty(&b.types)).collect::<Vec<_>>());
                let results = b.nested(inst.op.clone(), renaming.all(&inst.args), &types, arms);
                renaming.bind(&inst.results, &results);
            } else if !self.hoisted.iter().any(|&(load, _)| std::ptr::eq(load, inst)) {
                b.copy(inst, renaming, None);
            }
        }
        renaming.all(&region.args)
    }
}

impl Line {
    fn fixed(base: Operand) -> Line {
        Line { base, stride: Operand::u32(0), sum: Linear::default().plus(1, &Linear::atom(base), Type::U32) }
    }
}
