//! Cells, fields and parts of the locals.

use super::Writer;
use super::extents::Extent;
use super::scope::{Axis, Local};
use super::syntax::{Expr, Subscript, WHOLE, count};
use super::types::Type;

fn range(low: Option<Expr>, high: Option<Expr>) -> Subscript {
    Subscript::Range { low, high, step: None }
}

/// A subscript that counts from the start of a band, as one that counts from the start of the axis.
fn in_band(start: Expr, width: &Extent, subscript: Subscript) -> Subscript {
    let at = |offset, most| start.clone().with("+", Expr::AtMost(Box::new([offset, most])));
    let width = || width.value.clone();
    match subscript {
        Subscript::At(index) => Subscript::At(at(index, width().with("-", count(1)))),
        Subscript::Range { low, high, step } => Subscript::Range {
            low: Some(low.map_or(start.clone(), |low| at(low, width()))),
            high: Some(at(high.unwrap_or_else(width), width())),
            step,
        },
    }
}

impl Local {
    /// With a subscript for some or all of the axes of [`Local::shape`].
    pub fn at(&self, subscripts: Vec<Subscript>) -> Expr {
        let mut given = subscripts.into_iter();
        let mut subscripts = Vec::from_iter(self.axes.iter().map(|axis| match axis {
            Axis::Whole(_) => given.next().unwrap_or(WHOLE),
            Axis::At(index) => Subscript::At(index.read()),
            Axis::Band(start, width) => in_band(start.read(), width, given.next().unwrap_or(WHOLE)),
        }));
        while subscripts.pop_if(|last| matches!(last, Subscript::Range { low: None, high: None, .. })).is_some() {}
        if subscripts.is_empty() { self.path.clone() } else { Expr::Index(Box::new(self.path.clone()), subscripts) }
    }
}

/// A local or one of its cells, and then some fields.
#[derive(Clone)]
pub struct Slot {
    pub local: Local,
    pub fields: Vec<usize>,
    pub ty: Type,
}

impl Writer {
    /// All that can be reached in the locals that suit, other than views.
    pub(super) fn slots(&self, suits: impl Fn(&Local) -> bool) -> Vec<Slot> {
        let locals = self.scope.those(|local| suits(local) && local.shape().iter().all(|axis| self.has_index(axis)));
        let whole = |local: Local| Slot { ty: local.ty.cell().clone(), local, fields: Vec::new() };
        let (mut open, mut slots) = (Vec::from_iter(locals.into_iter().rev().map(whole)), Vec::new());
        while let Some(slot) = open.pop() {
            for (field, ty) in slot.ty.fields().iter().enumerate() {
                let fields = [&slot.fields[..], &[field]].concat();
                open.push(Slot { local: slot.local.clone(), fields, ty: ty.clone() });
            }
            slots.extend(Some(slot).filter(|slot| slot.ty.is_data()));
        }
        slots
    }

    pub(super) fn reach(&mut self, slot: &Slot, depth: usize) -> Expr {
        let subscripts = slot.local.shape().iter().map(|extent| Subscript::At(self.index(extent, depth))).collect();
        slot.fields.iter().fold(slot.local.at(subscripts), |record, &field| record.field(field))
    }

    /// Any part of a view that has an axis to spare, and its shape.
    pub(super) fn any_part(&mut self, local: &Local) -> (Expr, Vec<Extent>) {
        let (extents, mut shape) = (local.shape(), Vec::new());
        let kept = self.choose.below(extents.len());
        let subscript = |(axis, extent): (usize, &Extent)| {
            if axis != kept && self.has_index(extent) && self.choose.chance(40) {
                return Subscript::At(self.index(extent, 0));
            }
            let (subscript, length) = self.any_range(extent);
            shape.push(length);
            subscript
        };
        (local.at(extents.iter().enumerate().map(subscript).collect()), shape)
    }

    fn any_range(&mut self, extent: &Extent) -> (Subscript, Extent) {
        let length = match self.choose.weighted(&[6, 3 * extent.least.min(1), 2, 2]) {
            0 => extent.clone(),
            1 => extent.less(1 + self.choose.below(extent.least.min(2))),
            2 => extent.divided(2),
            _ => Extent::exactly(self.choose.below(extent.least.min(8) + 1)),
        };
        self.range_of_length(extent, &length).map_or((WHOLE, extent.clone()), |subscript| (subscript, length))
    }

    /// One of the ranges of an axis that are sure to have this length.
    fn range_of_length(&mut self, extent: &Extent, length: &Extent) -> Option<Subscript> {
        let (end, own) = (extent.value.clone(), length.value.clone());
        let stepped = |low, high, step| Subscript::Range { low: Some(low), high: Some(high), step: Some(count(step)) };
        let mut ranges = Vec::new();
        if length == extent {
            return Some(if self.choose.chance(15) { range(Some(count(0)), Some(end)) } else { WHOLE });
        }
        for margin in (1..3).filter(|&margin| *length == extent.less(margin)) {
            ranges.extend([range(Some(count(margin)), None), range(None, Some(own.clone()))]);
            ranges.push(range(Some(count(1)), Some(own.clone().with("+", count(1)))));
        }
        if *length == extent.divided(2) {
            ranges.extend([range(None, Some(own.clone())), range(Some(end.clone().with("-", own.clone())), None)]);
            ranges.push(stepped(count(0), own.clone().with("*", count(2)), 2));
            ranges.extend((extent.least > 0).then(|| stepped(count(1), end, 2)));
        }
        for step in (1..4).filter(|step| length.most * step <= extent.least) {
            let low = count(self.choose.below(extent.least - length.most * step + 1));
            ranges.push(match step {
                1 => range(Some(low.clone()), Some(low.with("+", own.clone()))),
                _ => stepped(low.clone(), low.with("+", own.clone().with("*", count(step))), step),
            });
        }
        self.among(&ranges)
    }

    /// A local that suits, or a part of one, with this shape.
    pub(super) fn part_of_shape(&mut self, shape: &[Extent], suits: impl Fn(&Local) -> bool) -> Option<Expr> {
        let locals =
            self.scope.those(|local| local.is_readable() && local.shape().len() >= shape.len() && suits(local));
        let parts: Vec<_> = locals.iter().filter_map(|local| self.part(|this| this.fitted(local, shape))).collect();
        self.among(&parts)
    }

    fn fitted(&mut self, local: &Local, mut shape: &[Extent]) -> Option<Expr> {
        let (extents, mut subscripts) = (local.shape(), Vec::new());
        for (axis, extent) in extents.iter().enumerate() {
            let may_drop = extents.len() - axis > shape.len() && self.has_index(extent);
            match shape.first().and_then(|length| self.range_of_length(extent, length)) {
                Some(range) if !(may_drop && self.choose.chance(40)) => {
                    subscripts.push(range);
                    shape = &shape[1..];
                }
                _ => subscripts.push(may_drop.then(|| Subscript::At(self.index(extent, 0)))?),
            }
        }
        shape.is_empty().then(|| local.at(subscripts))
    }
}
