//! Makes each view that comes of a chain of subviews in one step, from the view at which the chain starts.
//!
//! In C a view is a struct of many words. Unless the compiler takes those apart, which is slow, it copies one for each link.

use bend_net::{Axis, MOST_RANK};
use rustc_hash::FxHashMap;

use super::simplify::simplify;
use crate::ir::{Builder, Function, Inst, Measure, Op, Operand, Ownership, Reindex, Routine, Type};

/// Some of the cells of `whole`.
#[derive(Clone)]
struct Part {
    whole: Operand,
    /// In cells.
    offset: Operand,
    dropped_axes: u32,
    /// The extent and the stride of each.
    axes: Vec<[Operand; 2]>,
    /// Whether a reader's cells may no longer be those of its box.
    is_cut: bool,
}

pub fn compose_views(function: &mut Function) {
    let mut parts: FxHashMap<Operand, Part> = FxHashMap::default();
    Builder::rewrite(function, |b, inst| {
        if !matches!(inst.op, Op::Subview(_) | Op::Reindex(_)) {
            return Err(inst);
        }
        let mut part = parts.get(&inst.args[0]).cloned().unwrap_or_else(|| Part::all_of(b, inst.args[0]));
        part.apply(b, &inst);
        let view = part.view(b);
        parts.insert(view, part);
        Ok(vec![view])
    });
    if !parts.is_empty() {
        simplify(function);
    }
}

impl Part {
    fn all_of(b: &mut Builder, whole: Operand) -> Part {
        let measures = |axis| [Measure::Extent(axis), Measure::Stride(axis)].map(|measure| b.measure(measure, whole));
        let axes = (0..MOST_RANK as u32).map(Axis).map(measures).collect();
        Part { whole, offset: Operand::index(0), dropped_axes: 0, axes, is_cut: false }
    }

    fn apply(&mut self, b: &mut Builder, inst: &Inst) {
        let mut strides = |axis: Axis| {
            let number = b.cast(inst.args[1], Type::INDEX);
            b.mul(number, self.axes[axis.0 as usize][1])
        };
        match inst.op {
            Op::Subview(axis) => {
                let way = strides(axis);
                (self.offset, self.axes[axis.0 as usize][0]) = (b.add(self.offset, way), inst.args[2]);
            }
            Op::Reindex(Reindex::Step(axis)) => self.axes[axis.0 as usize][1] = strides(axis),
            Op::Reindex(Reindex::Without(axis)) => {
                self.axes.remove(axis.0 as usize);
                self.axes.push([Operand::u32(1), Operand::index(0)]);
                self.dropped_axes += 1;
            }
            Op::Reindex(Reindex::Transpose) => self.axes.swap(0, 1),
            Op::Reindex(Reindex::Unit(axis)) => return self.axes[axis.0 as usize][1] = Operand::index(1),
            _ => unreachable!("{:?} makes no part", inst.op),
        }
        self.is_cut = true;
    }

    fn view(&self, b: &mut Builder) -> Operand {
        let ty = b.ty(self.whole);
        let is_marked = Operand::bool(self.is_cut && ty == Type::View(Ownership::Frozen));
        let first = [self.whole, is_marked, self.offset, Operand::u32(self.dropped_axes)];
        b.op(Op::Routine(Routine::Part), &[&first, self.axes.as_flattened()].concat(), ty)
    }
}
