//! Describes the cells that each iteration of a sweep touches, as arithmetic on ranges that `c/footprints.h` does at run time.

use bend_net::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Builder, Definitions, Effect, Exit, Inst, Op, Operand, Ownership, Par, ParKind, Routine, Type, Value};

/// As `c/sweeps.h` has room for.
const MOST_FORMS: usize = 400;
const MOST_FOOTPRINTS: usize = 16;

/// In the order of `c/footprints.h`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Number,
    Counter,
    Any,
    /// Any counter of a loop with this count.
    Below,
    Either,
    Cast,
    Check,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    And,
    Min,
    Max,
}

/// The arguments are the places of earlier forms, but that of a number is itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    operation: Operation,
    ty: u32,
    args: [Operand; 2],
}

/// A form, by its place.
#[derive(Clone, Copy)]
struct Known {
    place: Operand,
    /// Whether the counter has a say in it.
    moves: bool,
}

struct Footprint {
    view: Operand,
    cell_size: u32,
    writes: bool,
    index: Known,
}

pub struct Footprints {
    forms: Vec<Form>,
    all: Vec<Footprint>,
}

impl Footprints {
    /// Nothing, unless the sweep only computes, loads and stores, and moves along each view that may be changing.
    pub fn of(sweep: &Inst, types: &[Type], may_change: impl Fn(Operand) -> bool) -> Option<Footprints> {
        let body = &sweep.regions[0];
        let mut reader = Reader {
            types,
            definitions: Definitions::of(body),
            inside: body.own_values(),
            counts: FxHashMap::default(),
            known: FxHashMap::default(),
            places: FxHashMap::default(),
            forms: Vec::new(),
        };
        let counter = reader.form(Operation::Counter, Type::INDEX, [Operand::index(0); 2], true);
        reader.known.insert(body.params[0].into(), counter);
        let (mut accesses, mut is_plain) = (Vec::new(), body.size() <= 4 * MOST_FORMS);
        body.visit(&mut |inst| match inst.op {
            Op::Load(field) | Op::Store(field) => accesses.push((inst, field.cell_size)),
            Op::For(_) | Op::Par(Par { kind: ParKind::Map | ParKind::Reduce, .. }) => {
                reader.counts.insert(inst.regions[0].params[0], inst.args[0]);
            }
            Op::Switch(_) | Op::Table(_) => {}
            _ => is_plain &= inst.effect(types) == Effect::Pure || inst.is_test(),
        });
        is_plain.then_some(())?;
        let mut all: Vec<Footprint> = Vec::new();
        for (access, cell_size) in accesses {
            let (view, writes, index) = (access.args[0], access.results.is_empty(), reader.of(access.args[1]));
            let is_own = view.ty(types) != Type::View(Ownership::Shared) && !reader.inside.contains(&view.value()?);
            (is_own && (index.moves || !(writes || may_change(view)))).then_some(())?;
            match all.iter_mut().find(|it| (it.view, it.cell_size, it.writes) == (view, cell_size, writes)) {
                Some(same) => same.index = reader.either(Type::INDEX, same.index, index),
                None => all.push(Footprint { view, cell_size, writes, index }),
            }
        }
        let fits = reader.forms.len() <= MOST_FORMS && all.len() <= MOST_FOOTPRINTS;
        (fits && all.iter().any(|it| it.writes)).then_some(Footprints { forms: reader.forms, all })
    }

    pub fn describe(&self, b: &mut Builder, queue: Operand) {
        for form in &self.forms {
            let [first, second] = form.args.map(|arg| b.cast(arg, Type::INDEX));
            b.run(
                Routine::AddForm,
                &[queue, Operand::u32(form.operation as u32), Operand::u32(form.ty), first, second],
            );
        }
        for &Footprint { view, cell_size, writes, index } in &self.all {
            b.run(Routine::AddFootprint, &[queue, view, index.place, Operand::u32(cell_size), Operand::bool(writes)]);
        }
    }
}

/// Its number in `c/footprints.h`, if forms follow its arithmetic.
fn number_of(ty: Type) -> Option<u32> {
    [Scalar::U32, Scalar::I32, Scalar::I64].iter().position(|&it| Type::Scalar(it) == ty).map(|number| number as u32)
}

struct Reader<'a> {
    types: &'a [Type],
    definitions: Definitions<'a>,
    inside: FxHashSet<Value>,
    /// Of the inner loops, by their counters.
    counts: FxHashMap<Value, Operand>,
    known: FxHashMap<Operand, Known>,
    places: FxHashMap<Form, Operand>,
    forms: Vec<Form>,
}

impl Reader<'_> {
    fn form(&mut self, operation: Operation, ty: Type, args: [Operand; 2], moves: bool) -> Known {
        let form = Form { operation, ty: number_of(ty).expect("forms follow this type"), args };
        let place = *self.places.entry(form).or_insert_with(|| {
            self.forms.push(form);
            Operand::index(self.forms.len() as i64 - 1)
        });
        Known { place, moves }
    }

    fn number(&mut self, number: Operand) -> Known {
        self.form(Operation::Number, Type::INDEX, [number, Operand::index(0)], false)
    }

    fn pair(&mut self, operation: Operation, ty: Type, [a, b]: [Known; 2]) -> Known {
        self.form(operation, ty, [a.place, b.place], a.moves || b.moves)
    }

    fn either(&mut self, ty: Type, a: Known, b: Known) -> Known {
        if a.place == b.place {
            a
        } else {
            Known { moves: a.moves && b.moves, ..self.pair(Operation::Either, ty, [a, b]) }
        }
    }

    fn of(&mut self, integer: Operand) -> Known {
        if let Some(&known) = self.known.get(&integer) {
            return known;
        }
        let ty = integer.ty(self.types);
        let known = match integer.value().filter(|value| self.inside.contains(value)) {
            None => self.number(integer),
            Some(value) => {
                self.derived(value, ty).unwrap_or_else(|| self.form(Operation::Any, ty, [Operand::index(0); 2], false))
            }
        };
        self.known.insert(integer, known);
        known
    }

    fn derived(&mut self, value: Value, ty: Type) -> Option<Known> {
        use Operation::*;
        (self.forms.len() <= MOST_FORMS).then_some(())?;
        if let Some(&count) = self.counts.get(&value) {
            let count = self.of(count);
            return Some(Known { moves: false, ..self.pair(Below, ty, [count; 2]) });
        }
        let inst = self.definitions.get(value.into())?;
        let (operation, args) = match (&inst.op, &inst.args[..]) {
            (Op::Cast, &[truth]) if truth.ty(self.types) == Type::BOOL && self.is_truth(truth) => {
                let [no, yes] = [0, 1].map(|number| self.number(Operand::index(number)));
                return Some(self.either(ty, no, yes));
            }
            (Op::Cast, &[from]) => (Cast, number_of(from.ty(self.types)).map(|_| [from; 2])?),
            (Op::Check, &[index, extent, _]) => (Check, [index, extent]),
            (Op::Select, &[_, then, otherwise]) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.of(arm));
                return Some(self.either(ty, then, otherwise));
            }
            (Op::Switch(_), _) => {
                let place = inst.results.iter().position(|&result| result == value)?;
                let arms = inst.regions.iter().filter(|arm| arm.exit == Exit::Yield);
                let arms: Vec<_> = arms.map(|arm| self.of(arm.args[place])).collect();
                return arms.into_iter().reduce(|a, b| self.either(ty, a, b));
            }
            (Op::Prim(_), &[a, by]) if inst.verb() == "shrn" => {
                (Div, [a, Operand::index(1 << by.constant().filter(|bits| (0..32).contains(bits))?)])
            }
            (Op::Prim(_), &[a, b]) => {
                let verbs = [("add", Add), ("sub", Sub), ("mul", Mul), ("div", Div), ("mod", Mod), ("wrap", Mod)];
                let mut verbs = verbs.into_iter().chain([("and", And), ("min", Min), ("max", Max)]);
                (verbs.find(|(verb, _)| *verb == inst.verb())?.1, [a, b])
            }
            _ => return None,
        };
        let args = args.map(|arg| self.of(arg));
        Some(self.pair(operation, ty, args))
    }

    /// An enum may have more values than two.
    fn is_truth(&self, operand: Operand) -> bool {
        self.definitions.get(operand).is_some_and(|inst| inst.verb().starts_with("is_"))
    }
}
