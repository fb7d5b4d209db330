//! Finds the loops inside an iteration of a `par` whose own iterations each touch cells of their own.
//!
//! An index is read as a number in a mixed radix. A *digit* is a counter, or a wrapped index with digits of its own. If
//! each digit's stride passes over all that the smaller ones span, then different counters give different cells. A
//! loop whose counter is in no digit comes back to the same cells, and stays serial.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nest::{Condition, LARGE, Nest, ONE, ZERO, as_offset, is_ring};
use super::offsets::{Comparison, Offset};
use crate::ir::{Builder, Effect, For, Inst, Op, Operand, Region, Type, Value};

/// The most instructions that one index may be made of.
const FUEL: u32 = 200;

/// A load or a store of a view that is written, and the loops around it.
pub struct Access<'a> {
    pub inst: &'a Inst,
    pub loops: Vec<&'a Inst>,
}

/// The loops that may be spread over threads, if the condition holds.
pub struct Independent {
    pub condition: Condition,
    /// The count of each axis, from the one that neighbouring cells lie along.
    pub counts: Vec<Operand>,
    /// The axis of each of the loops, by its counter.
    pub axes: FxHashMap<Value, usize>,
    /// For a masked index, the counters whose steps the mask removes.
    pub masked_out: FxHashMap<Value, Vec<Value>>,
}

struct Digit {
    value: Value,
    stride: Operand,
    /// It lies among so many consecutive numbers.
    extent: Operand,
    /// Those that it tells apart, from the one with the least stride.
    counters: Vec<Value>,
}

pub fn counter(inst: &Inst) -> Option<Value> {
    matches!(inst.op, Op::For(_)).then(|| inst.regions[0].params[0])
}

/// Those of each view that the body stores to. There is no answer if the body makes views of its own, which may overlap.
pub fn accesses<'a>(body: &'a Region, types: &[Type]) -> Option<Vec<Access<'a>>> {
    fn collect<'a>(region: &'a Region, loops: &mut Vec<&'a Inst>, found: &mut Vec<Access<'a>>) {
        for inst in &region.insts {
            if matches!(inst.op, Op::Load(_) | Op::Store(_)) {
                found.push(Access { inst, loops: loops.clone() });
            }
            loops.extend(inst.is_loop().then_some(inst));
            inst.regions.iter().for_each(|inner| collect(inner, loops, found));
            loops.truncate(loops.len() - usize::from(inst.is_loop()));
        }
    }
    let (mut found, own) = (Vec::new(), body.own_values());
    collect(body, &mut Vec::new(), &mut found);
    found.retain(|access| !access.inst.reads_frozen(types));
    let stores = found.iter().filter(|access| matches!(access.inst.op, Op::Store(_)));
    let written: FxHashSet<_> = stores.map(|access| access.inst.args[0]).collect();
    if found.iter().any(|access| access.inst.args[0].value().is_some_and(|view| own.contains(&view))) {
        return None;
    }
    found.retain(|access| written.contains(&access.inst.args[0]));
    Some(found)
}

/// The values that may differ from one iteration of an inner loop to the next.
pub fn varying(body: &Region, types: &[Type]) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    fn mark(region: &Region, in_loop: bool, types: &[Type], found: &mut FxHashSet<Value>) {
        for inst in &region.insts {
            let follows = inst.args.iter().filter_map(|arg| arg.value()).any(|arg| found.contains(&arg));
            let repeats = inst.effect(types) == Effect::Pure || inst.op == Op::Check || inst.reads_frozen(types);
            if in_loop && (follows || !repeats) {
                found.extend(&inst.results);
            }
            for inner in &inst.regions {
                found.extend(&inner.params);
                mark(inner, in_loop || inst.is_loop(), types, found);
            }
        }
    }
    mark(body, false, types, &mut found);
    found
}

/// `accesses` are those of the body of the nest's `par`, and there is at least one. With `revisits` the answer is for when
/// a mask leads the outer loops back to the same cells, and there is none unless only the host can tell whether it does.
pub fn independent(
    b: &mut Builder,
    nest: &mut Nest,
    body: &Region,
    accesses: &[Access],
    revisits: bool,
) -> Option<Independent> {
    let varying = varying(body, &b.types);
    let mut analysis = Analysis {
        b,
        nest,
        varying,
        condition: Condition::ALWAYS,
        masked_out: FxHashMap::default(),
        revisits,
        has_guessed: false,
        fuel: 0,
        spread: Offset::default(),
        depth: 0,
    };
    let found = analysis.by_indices(accesses);
    if revisits { found.filter(|_| analysis.has_guessed) } else { found.or_else(|| analysis.by_promise(accesses)) }
}

struct Analysis<'a, 'n> {
    b: &'a mut Builder,
    nest: &'a mut Nest<'n>,
    varying: FxHashSet<Value>,
    condition: Condition,
    masked_out: FxHashMap<Value, Vec<Value>>,
    revisits: bool,
    has_guessed: bool,
    fuel: u32,
    spread: Offset,
    /// The wraps around the integer at hand.
    depth: u32,
}

impl Analysis<'_, '_> {
    /// Loops that were a `par` themselves, if all accesses are in them and no serial loop is around them.
    fn by_promise(&mut self, accesses: &[Access]) -> Option<Independent> {
        let is_shared = |&(depth, inst): &(usize, &&Inst)| {
            matches!(inst.op, Op::For(For { is_independent: true, .. }))
                && accesses.iter().all(|access| access.loops.get(depth).is_some_and(|&own| std::ptr::eq(own, *inst)))
        };
        let loops = accesses[0].loops.iter().enumerate().take_while(is_shared);
        let mut counters: Vec<_> = loops.filter_map(|(_, inst)| counter(inst)).collect();
        counters.reverse();
        let counts = counters.iter().map(|&counter| self.nest.count(self.b, counter)).collect::<Option<Vec<_>>>()?;
        let axes = counters.into_iter().zip(0..).collect();
        let found = Independent { condition: Condition::ALWAYS, counts, axes, masked_out: FxHashMap::default() };
        (!found.counts.is_empty()).then_some(found)
    }

    fn by_indices(&mut self, accesses: &[Access]) -> Option<Independent> {
        let (mut axes, mut counts, mut used) = (FxHashMap::default(), Vec::new(), Vec::new());
        for access in accesses {
            let counters = self.counters(access.inst.args[1], Offset::default())?;
            for (axis, &counter) in counters.iter().enumerate() {
                let count = self.nest.count(self.b, counter)?;
                match counts.get(axis) {
                    Some(&first) if first != count => self.condition.require_that(self.b, first, "is_eq", count),
                    Some(_) => {}
                    None => counts.push(count),
                }
                (*axes.entry(counter).or_insert(axis) == axis).then_some(())?;
            }
            used.push(counters.len());
        }
        // Each access is in one loop of each axis.
        for (access, used) in accesses.iter().zip(used) {
            let around = access.loops.iter().filter_map(|inst| counter(inst)).filter(|it| axes.contains_key(it));
            (around.count() == counts.len() && used == counts.len()).then_some(())?;
        }
        // The cells that a thread touches in a view lie within a few of each other, and no other thread's lie among them.
        let mut views: FxHashMap<Operand, (Operand, Vec<Offset>)> = FxHashMap::default();
        for access in accesses {
            let (first, offsets) = views.entry(access.inst.args[0]).or_insert((access.inst.args[1], Vec::new()));
            let mut comparison =
                Comparison { definitions: &self.nest.definitions, types: &self.b.types, axes: &axes, fuel: FUEL };
            offsets
                .extend(Some(comparison.difference(*first, access.inst.args[1])?).filter(|offset| offset.cells != 0));
        }
        for (index, offsets) in views.into_values().filter(|(_, offsets)| !offsets.is_empty()) {
            let (low, high) = offsets.iter().fold((0, 0), |(low, high), it| (it.cells.min(low), it.cells.max(high)));
            let depth = offsets.iter().map(|offset| offset.depth).all_equal_value().ok()?;
            self.counters(index, Offset { cells: high - low, depth })?;
        }
        self.condition.possible().filter(|_| !counts.is_empty())?;
        Some(Independent { condition: self.condition, counts, axes, masked_out: std::mem::take(&mut self.masked_out) })
    }

    /// Requires that an index, and those up to `spread` from it, tell some counters apart, and gives those.
    fn counters(&mut self, index: Operand, spread: Offset) -> Option<Vec<Value>> {
        (self.fuel, self.spread, self.depth) = (FUEL, spread, 0);
        let mut digits = Vec::new();
        self.digits(index, ONE, &mut digits)?;
        Some(self.distinct(digits, Operand::index(1 << 32)))
    }

    /// Adds those of `scale` times an integer.
    fn digits(&mut self, integer: Operand, scale: Operand, found: &mut Vec<Digit>) -> Option<()> {
        let Some(value) = integer.value().filter(|value| self.varying.contains(value)) else { return Some(()) };
        self.fuel = self.fuel.checked_sub(1)?;
        if let Some(digit) = found.iter_mut().find(|digit| digit.value == value) {
            digit.stride = self.b.add(digit.stride, scale);
            return Some(());
        }
        if self.nest.counts.contains_key(&value) {
            found.push(Digit { value, stride: scale, extent: self.nest.count(self.b, value)?, counters: vec![value] });
            return Some(());
        }
        let (inst, ty) = (self.nest.definitions.get(integer)?, self.b.ty(integer));
        match (inst.verb(), &inst.args[..]) {
            (verb @ ("add" | "sub"), &[left, right]) if is_ring(ty) => {
                self.digits(left, scale, found)?;
                let scale = if verb == "sub" { self.b.sub(ZERO, scale) } else { scale };
                self.digits(right, scale, found)
            }
            ("mul", &[left, right]) if is_ring(ty) => {
                let mut sides = [(left, right), (right, left)].into_iter();
                let (term, by) = sides.find_map(|(term, by)| Some((term, self.nest.on_host(self.b, by)?)))?;
                let by = as_offset(self.b, by);
                let scale = self.b.mul(scale, by);
                self.digits(term, scale, found)
            }
            (_, &[from]) if inst.op == Op::Cast && ty.bytes() >= 4 && self.b.ty(from).bytes() == 8 => {
                self.digits(from, scale, found)
            }
            (_, &[from]) if inst.op == Op::Cast && ty.bytes() == 8 && self.b.ty(from) == Type::U32 => {
                self.require_exact(from);
                self.digits(from, scale, found)
            }
            _ if ty == Type::U32 => {
                let (extent, counters) = self.wrapped(inst)?;
                found.extend((!counters.is_empty()).then_some(Digit { value, stride: scale, extent, counters }));
                Some(())
            }
            _ => None,
        }
    }

    fn require_exact(&mut self, integer: Operand) {
        let is_exact = self.nest.is_exact(self.b, integer);
        self.condition.require(self.b, is_exact);
    }

    /// The extent and the counters of an index that is masked, wrapped or tested.
    fn wrapped(&mut self, inst: &Inst) -> Option<(Operand, Vec<Value>)> {
        let (&first, &second, verb) = (inst.args.first()?, inst.args.get(1)?, inst.verb());
        let mut sides = [(first, second), (second, first)].into_iter().take(if verb == "and" { 2 } else { 1 });
        let (index, bound) = sides.find_map(|(index, bound)| Some((index, self.nest.on_host(self.b, bound)?)))?;
        let (mut digits, mut extent) = (Vec::new(), self.b.cast(bound, Type::INDEX));
        self.depth += 1;
        match verb {
            "and" => {
                let mask = std::mem::replace(&mut extent, ZERO);
                extent = self.b.add(mask, ONE);
                let overlap = self.b.prim("and", &[mask, extent]);
                self.condition.require_that(self.b, overlap, "is_eq", ZERO);
                self.digits(index, ONE, &mut digits)?;
                self.drop_masked(inst.results[0], mask, &mut digits);
            }
            "mod" | "wrap" => {
                self.require_exact(index);
                self.digits(index, ONE, &mut digits)?;
            }
            _ if inst.op == Op::Check => self.digits(index, ONE, &mut digits)?,
            _ => return None,
        }
        let counters = self.distinct(digits, extent);
        self.depth -= 1;
        Some((extent, counters))
    }

    /// A step of a multiple of the length leads back to the same cell.
    fn drop_masked(&mut self, masked: Value, mask: Operand, digits: &mut Vec<Digit>) {
        let (mut dropped, has_unit) = (Vec::new(), digits.iter().any(|digit| digit.stride == ONE));
        let nested: Vec<_> =
            digits.iter().filter(|digit| digit.counters != [digit.value]).flat_map(|it| it.counters.clone()).collect();
        digits.retain(|digit| {
            let rest = self.b.prim("and", &[digit.stride, mask]);
            let vanishes = self.b.prim("is_eq", &[rest, ZERO]);
            let is_likely =
                vanishes.constant().map_or(self.revisits && has_unit && digit.stride != ONE, |truth| truth != 0);
            let goes = is_likely && digit.counters == [digit.value] && !nested.contains(&digit.value);
            if goes {
                self.condition.require(self.b, vanishes);
                self.has_guessed |= vanishes != Operand::TRUE;
                dropped.push(digit.value);
            }
            !goes
        });
        if !dropped.is_empty() {
            self.masked_out.insert(masked, dropped);
        }
    }

    /// Requires that the digits tell their counters apart within so many numbers, and gives those counters.
    fn distinct(&mut self, mut digits: Vec<Digit>, room: Operand) -> Vec<Value> {
        let b = &mut *self.b;
        digits.retain(|digit| digit.stride != ZERO);
        // An inner loop's counter was made later, and most likely has the lesser stride.
        digits.sort_by_key(|digit| {
            (digit.stride.constant().map_or(u64::MAX, i64::unsigned_abs), std::cmp::Reverse(digit.counters[0]))
        });
        let spread = if self.depth == self.spread.depth { self.spread.cells } else { 0 };
        let (mut span, mut counters) = (Operand::index(1 + spread), Vec::new());
        for digit in digits {
            let negated = b.sub(ZERO, digit.stride);
            let stride = b.max(digit.stride, negated);
            for (less, more) in
                [(span, stride), (stride, LARGE), (ONE, digit.extent), (digit.extent, Operand::index(1 << 32))]
            {
                self.condition.require_that(b, less, "is_le", more);
            }
            let steps = b.sub(digit.extent, ONE);
            let reach = b.mul(stride, steps);
            span = b.add(span, reach);
            self.condition.require_that(b, span, "is_le", room);
            for counter in digit.counters {
                counters.extend((!counters.contains(&counter)).then_some(counter));
            }
        }
        counters
    }
}
