//! Proves that each result of a nest has a cell of its own in every view that the nest writes.

use bend_net::Axis;
use rustc_hash::FxHashMap;

use super::nest::{Loops, Nest};
use crate::ir::{Definitions, Inst, Measure, Op, Operand, Ownership, Type};

/// Finds instructions among the steps of a nest, or else around it.
pub struct Indices<'a> {
    nest: &'a Nest,
    steps: FxHashMap<Operand, &'a Inst>,
    around: &'a Definitions<'a>,
    types: &'a [Type],
    /// Strides that no view has.
    pitches: Vec<Operand>,
}

/// One summand of a cell's place: an index, times a stride unless that is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    pub index: Operand,
    pub stride: Option<Operand>,
}

impl<'a> Indices<'a> {
    pub fn new(nest: &'a Nest, around: &'a Definitions<'a>, types: &'a [Type], pitches: Vec<Operand>) -> Indices<'a> {
        let mut steps = FxHashMap::default();
        for step in &nest.steps {
            step.inst.visit(&mut |inst| steps.extend(inst.results.iter().map(|&result| (result.into(), inst))));
        }
        Indices { nest, steps, around, types, pitches }
    }

    pub fn definition(&self, operand: Operand) -> Option<&'a Inst> {
        self.steps.get(&operand).copied().or_else(|| self.around.get(operand))
    }

    /// The same number, before it was tested or cast among the types that hold any index.
    fn bare(&self, index: Operand) -> Operand {
        let is_wide = |operand: Operand| operand.ty(self.types).bytes() >= 4;
        match self.definition(index) {
            Some(inst) if inst.op == Op::Check || inst.op == Op::Cast && is_wide(index) => self.bare(inst.args[0]),
            _ => index,
        }
    }

    /// The view and the axis that it is the stride of.
    fn measured(&self, stride: Operand) -> Option<(Operand, Measure)> {
        if self.pitches.contains(&stride) {
            return Some((stride, Measure::Stride(Axis::FIRST)));
        }
        let inst = self.definition(stride)?;
        if let Op::Measure(axis @ Measure::Stride(_)) = inst.op { Some((inst.args[0], axis)) } else { None }
    }

    /// Those that vary in the nest, and then those that do not, less any zero.
    pub fn terms(&self, place: Operand) -> (Vec<Term>, Vec<Term>) {
        let (mut terms, mut rest) = (Vec::new(), vec![place]);
        while let Some(part) = rest.pop() {
            match self.definition(part).map(|inst| (inst.verb(), &inst.args[..])) {
                Some(("add", both)) => rest.extend(both),
                Some(("mul", &[index, stride] | &[stride, index])) if self.measured(stride).is_some() => {
                    terms.push(Term { index: self.bare(index), stride: Some(stride) });
                }
                _ => terms.push(Term { index: self.bare(part), stride: None }),
            }
        }
        terms.retain(|term| term.index.constant() != Some(0));
        terms.into_iter().partition(|term| self.nest.loops_of(term.index) != 0)
    }

    /// The loop whose counter an index is, give or take what does not vary.
    fn counted_by(&self, index: Operand) -> Option<Loops> {
        let index = self.bare(index);
        let is_fixed = |operand: Operand| self.nest.loops_of(self.bare(operand)) == 0;
        match self.definition(index).map(|inst| (inst.verb(), &inst.args[..])) {
            Some(("add" | "sub", &[varying, other] | &[other, varying])) if is_fixed(other) => self.counted_by(varying),
            _ => self.nest.loops.iter().position(|it| index == it.counter.into()).map(|depth| 1 << depth),
        }
    }

    /// The loops that a place depends on, and that of the last axis, if each of them alone moves along an axis.
    fn axes(&self, place: Operand) -> Option<(Loops, Loops)> {
        let (mut loops, mut axes) = (0, Vec::new());
        for term in self.terms(place).0 {
            let (own, axis) = (self.counted_by(term.index)?, term.stride.and_then(|stride| self.measured(stride)));
            let is_apart = |&(other, _): &(Option<(Operand, Measure)>, Loops)| match (axis, other) {
                (Some((view, axis)), Some((other_view, other_axis))) => view == other_view && axis != other_axis,
                _ => axis != other,
            };
            (loops & own == 0 && axes.iter().all(is_apart)).then_some(())?;
            loops |= own;
            axes.push((axis, own));
        }
        let order = |(axis, _): &&(Option<(Operand, Measure)>, Loops)| match axis {
            Some((_, Measure::Stride(axis))) => axis.number(),
            _ => u32::MAX,
        };
        Some((loops, axes.iter().max_by_key(order)?.1))
    }

    fn is_same_place(&self, one: Operand, other: Operand) -> bool {
        let [one, other] =
            [one, other].map(|place| self.terms(place)).map(|(varying, fixed)| [varying, fixed].concat());
        let count = |terms: &[Term], term: &Term| terms.iter().filter(|own| *own == term).count();
        one.len() == other.len() && one.iter().all(|term| count(&one, term) == count(&other, term))
    }
}

/// The cells that a nest writes.
pub struct Results {
    pub views: Vec<Operand>,
    /// Different counters of these loops give different cells, and no other loop has a say.
    pub loops: Loops,
    /// The one that goes along the last axis.
    pub innermost: Loops,
}

impl Results {
    pub fn of(nest: &Nest, indices: &Indices) -> Option<Results> {
        let mut accesses = Vec::new();
        for step in &nest.steps {
            step.inst.visit(&mut |inst| accesses.extend(matches!(inst.op, Op::Load(_) | Op::Store(_)).then_some(inst)));
        }
        let stores: Vec<_> = accesses.iter().filter(|access| access.results.is_empty()).collect();
        let (loops, innermost) = indices.axes(stores.first()?.args[1])?;
        let is_sound = |access: &&Inst| {
            let (view, place) = (access.args[0], access.args[1]);
            let is_made_inside = indices.steps.get(&view).is_some_and(|inst| !matches!(inst.op, Op::Routine(_)));
            let is_own = |store: &&&Inst| store.args[0] != view || indices.is_same_place(store.args[1], place);
            match view.ty(indices.types) {
                Type::View(Ownership::Frozen) => true,
                // A part of a view may have cells that the whole is written in.
                Type::View(Ownership::Unique) => {
                    !is_made_inside && nest.is_fixed(view) && nest.claimed(view).is_none() && stores.iter().all(is_own)
                }
                _ => false,
            }
        };
        let has_same_axes = |store: &&&Inst| indices.axes(store.args[1]).is_some_and(|(own, _)| own == loops);
        (accesses.iter().all(is_sound) && stores.iter().all(has_same_axes)).then(|| Results {
            views: stores.iter().map(|store| store.args[0]).collect(),
            loops,
            innermost,
        })
    }
}
