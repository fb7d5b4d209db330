//! Looks through the views that are made from others, to the measures and the cells of the first.

use bend_machine::shape::Fact;
use bend_net::{Axis, MOST_RANK};

use super::Simplifier;
use crate::ir::{Inst, Measure, Op, Operand, Ownership, Reindex, Routine, Type};

impl Simplifier {
    fn measure_of(&mut self, measure: Measure, view: Operand) -> Operand {
        self.emit(Op::Measure(measure), &[view], measure.ty())
    }

    /// Of the view that an operation makes.
    pub(super) fn measure(&mut self, measure: Measure, source: &Op, args: &[Operand]) -> Option<Operand> {
        let (axis, on): (_, fn(Axis) -> Measure) = match measure {
            Measure::Extent(axis) => (axis, Measure::Extent),
            Measure::Stride(axis) => (axis, Measure::Stride),
            Measure::Rank => return None,
        };
        let is_extent = measure == Measure::Extent(axis);
        Some(match *source {
            Op::Subview(cut) if is_extent && cut == axis => args[2],
            Op::Reindex(Reindex::Unit(unit)) if !is_extent && unit == axis => Operand::index(1),
            Op::Reindex(Reindex::Step(stepped)) if !is_extent && stepped == axis => {
                let factors = [self.measure_of(measure, args[0]), self.emit(Op::Cast, &args[1..], Type::INDEX)];
                self.prim("mul", &factors)
            }
            Op::Reindex(Reindex::Without(dropped)) if dropped <= axis => {
                (axis.0 as usize + 1 < MOST_RANK).then(|| self.measure_of(on(Axis(axis.0 + 1)), args[0]))?
            }
            Op::Reindex(Reindex::Transpose) if axis.0 < 2 => self.measure_of(on(Axis(1 - axis.0)), args[0]),
            Op::Subview(_) | Op::Reindex(_) => self.measure_of(measure, args[0]),
            Op::Routine(routine) if routine.renames_view() => self.measure_of(measure, args[0]),
            Op::Routine(Routine::Shape) if is_extent => args[1 + axis.0 as usize],
            Op::Routine(Routine::BlankSlice) if measure == Measure::LENGTH => args[0],
            Op::Routine(Routine::NewArray) if measure == Measure::LENGTH => {
                self.prim("shln", &[Operand::u32(1), args[0]])
            }
            Op::Routine(routine) if is_extent => self.measure_of(measure, args[routine.keeps_shape()?]),
            _ => return None,
        })
    }

    /// The view, the start and the extent of a part along this axis.
    fn part(&self, axis: Axis, view: Operand) -> Option<[Operand; 3]> {
        match self.source(view)? {
            (Op::Reindex(Reindex::Unit(_)), args) => self.part(axis, args[0]),
            (&Op::Subview(cut), args) if cut.number() == axis.number() => args.try_into().ok(),
            _ => None,
        }
    }

    /// A proved join of two parts that are in sight is a part too.
    pub(super) fn rejoined(&mut self, args: &[Operand], ty: Type) -> Option<Operand> {
        let axis = Axis(args[0].constant()? as u32);
        (args[3] == Operand::u32(Fact::Trusted as u32) && ty == Type::View(Ownership::Unique)).then_some(())?;
        let ([whole, start, lower], [_, _, upper]) = (self.part(axis, args[1])?, self.part(axis, args[2])?);
        let (axis, extent) = (Axis(axis.number()), self.prim("add", &[lower, upper]));
        let is_whole = start == Operand::u32(0) && extent == self.measure_of(Measure::Extent(axis), whole);
        Some(if is_whole { whole } else { self.emit(Op::Subview(axis), &[whole, start, extent], ty) })
    }

    /// A cell of a subview is one of the whole, further on.
    pub(super) fn through_subview(&mut self, mut inst: Inst) -> Inst {
        while let (Op::Load(_) | Op::Store(_), Some((source, args))) =
            (&inst.op, inst.args.first().and_then(|&view| self.source(view)))
        {
            match (source, args) {
                (&Op::Subview(axis), &[whole, start, _]) => {
                    let factors =
                        [self.emit(Op::Cast, &[start], Type::INDEX), self.measure_of(Measure::Stride(axis), whole)];
                    let offset = self.prim("mul", &factors);
                    (inst.args[0], inst.args[1]) = (whole, self.prim("add", &[offset, inst.args[1]]));
                }
                (Op::Reindex(_), _) => inst.args[0] = args[0],
                (Op::Routine(routine), _) if routine.renames_view() => inst.args[0] = args[0],
                _ => break,
            }
        }
        inst
    }

    /// Whether it would count a reader of a loan, which nothing counts.
    pub(super) fn counts_lent_reader(&self, inst: &Inst) -> bool {
        let whole = |&view: &Operand| match self.source(view)? {
            (Op::Subview(_) | Op::Reindex(_), args) => Some(args[0]),
            _ => None,
        };
        matches!(inst.op, Op::Routine(Routine::RetainReader | Routine::ReleaseReader))
            && std::iter::successors(Some(inst.args[0]), whole)
                .any(|view| matches!(self.source(view), Some((Op::Routine(Routine::Lent), _))))
    }
}
