//! `parallel for`: each outer variable gets a role, and the body is then any block that keeps to them.

use super::Writer;
use super::domains::Bounds;
use super::extents::Extent;
use super::scope::{Access, Axis, Hash, Local};
use super::syntax::{Block, Domain, Function, Name, Range, Statement, count};
use crate::generate::number::Number;

/// The whole axes of a view, by their positions.
fn whole_axes(local: &Local) -> Vec<(usize, Extent)> {
    let whole = |(position, axis): (usize, &Axis)| match axis {
        Axis::Whole(extent) => Some((position, extent.clone())),
        _ => None,
    };
    local.axes.iter().enumerate().filter_map(whole).collect()
}

impl Writer {
    pub(super) fn parallel_for(&mut self) -> Option<Block> {
        Some(vec![self.scoped(|this| {
            let leader = this.local(|local| local.is_writable() && local.is_owned_view());
            let axes = leader.as_ref().map(whole_axes).unwrap_or_default();
            let has_first = usize::from(matches!(axes.first(), Some((0, _))));
            let (ranges, owning) = match this.choose.weighted(&[3, 8 * axes.len().min(1), 3 * has_first]) {
                0 => {
                    let bounds = this.some_bounds();
                    (this.ranges(bounds), Owning::Nothing)
                }
                1 => this.over_axes(axes),
                _ => this.over_bands(&axes[0].1),
            };
            this.enter_parallel_loop(&owning, leader.map(|local| local.name));
            let body = this.block(|this| this.parallel_body(&ranges, owning));
            Statement::For { domain: Domain::Ranges(ranges), body, is_parallel: true }
        })])
    }

    /// A range for each of some axes, in any order.
    fn over_axes(&mut self, mut axes: Vec<(usize, Extent)>) -> (Vec<Range>, Owning) {
        let rank = (1 + self.choose.weighted(&[6, 4, 1])).min(axes.len());
        let mut next = |_| axes.remove(if self.choose.chance(40) { self.choose.below(axes.len()) } else { 0 }).1;
        let extents: Vec<_> = (0..rank).map(&mut next).collect();
        let mut bounds: Vec<_> = extents.iter().map(|extent| self.bounds_within(extent)).collect();
        let overruns = self.choose.chance(8);
        if overruns {
            bounds[0].high = extents[0].value.clone().with("+", count(3));
        }
        let ranges = self.ranges(bounds);
        let indices = ranges.iter().map(|range| range.index).zip(extents).collect();
        (ranges, Owning::Indices { indices, overruns })
    }

    fn over_bands(&mut self, extent: &Extent) -> (Vec<Range>, Owning) {
        let step = self.extent(9);
        let step = if step.least == 0 { step.plus(&Extent::exactly(1)) } else { step };
        let low = count(self.choose.pick(&[0, 0, 1, 2]));
        let ranges = self.ranges(vec![Bounds { low, step: Some(step.value), ..Bounds::over(extent) }]);
        let width = Extent { value: self.name('w').read(), least: 1, most: step.most };
        let owning = Owning::Band { start: ranges[0].index, extent: extent.clone(), width };
        (ranges, owning)
    }

    fn enter_parallel_loop(&mut self, owning: &Owning, leader: Option<Name>) {
        let scope = &mut self.scope;
        scope.hide_owning_records();
        scope.returned.clear();
        (scope.may_break, scope.may_continue) = (false, true);
        scope.hash = scope.hash.map(|(Hash::Serial(name) | Hash::Accumulated(name))| Hash::Accumulated(name));
        for position in 0..self.scope.locals.len() {
            let local = self.scope.locals[position].clone();
            if local.is_writable() {
                let leads = Some(local.name) == leader;
                self.scope.locals[position] = self.part(|this| this.with_role(local, owning, leads));
            }
        }
    }

    fn with_role(&mut self, local: Local, owning: &Owning, leads: bool) -> Local {
        let owned = owning.axes_of(&local).filter(|_| local.is_owned_view());
        let integer = local.ty.cell().number().filter(|number| !number.is_float());
        let accumulates = usize::from(integer.is_some() && (local.is_owned_view() || !local.ty.is_view()));
        let owns = usize::from(owned.is_some()) * if leads { 60 } else { 4 };
        let weights = [3, 4 * accumulates, 3 * usize::from(local.is_owned_view()), owns];
        let access = match (self.choose.weighted(&weights), owned) {
            (1, _) if integer == Some(Number::Nat) => Access::Accumulate(self.choose.pick(&["+", "min", "max"])),
            (1, _) => Access::Accumulate(self.choose.pick(&["+", "+", "^", "|", "&", "min", "max"])),
            (2, _) => Access::Scatter,
            (3, Some(axes)) => return Local { axes, ..local },
            _ => Access::Read,
        };
        Local { access, ..local }
    }

    fn parallel_body(&mut self, ranges: &[Range], owning: Owning) -> Block {
        let mut block = Vec::new();
        match owning {
            Owning::Band { start, extent, width } => {
                let next = start.read().with("+", ranges[0].step.clone().expect("a band has a step"));
                let end = Function::Numeric("min", Number::U32).of([next, extent.value]);
                block.push(width.value.clone().assign(end.with("-", start.read())));
                self.scope.extents.push(width);
            }
            Owning::Indices { indices, overruns: true } => {
                let is_past = indices[0].0.read().with(">=", indices[0].1.value.clone());
                block.push(Statement::If(vec![(is_past, vec![Statement::Continue])], None));
            }
            _ => {}
        }
        let changed = self.writable_slots(|_| true);
        if changed.is_empty() || self.choose.chance(65) {
            block.extend(self.statements());
        }
        for _ in 0..2 {
            let write =
                |this: &mut Self| this.among(&changed).filter(|_| this.choose.chance(65)).map(|slot| this.write(&slot));
            block.extend(self.part(write));
        }
        block
    }
}

/// What an iteration may own of a tensor.
enum Owning {
    Nothing,
    /// The first range may overrun its axis, and the body then skips those iterations.
    Indices {
        indices: Vec<(Name, Extent)>,
        overruns: bool,
    },
    Band {
        start: Name,
        extent: Extent,
        width: Extent,
    },
}

impl Owning {
    /// The axes that an iteration sees, if the view has the extents that the loop goes over.
    fn axes_of(&self, local: &Local) -> Option<Vec<Axis>> {
        let mut axes = local.axes.clone();
        let spans = |axis: &Axis, extent: &Extent| matches!(axis, Axis::Whole(own) if own == extent);
        match self {
            Owning::Nothing => return None,
            Owning::Indices { indices, .. } => {
                for (index, extent) in indices {
                    // Of two axes with one extent, the index's number picks either.
                    let mut fitting = axes.iter_mut().filter(|axis| spans(axis, extent));
                    *if index.1 % 2 == 0 { fitting.next() } else { fitting.next_back() }? = Axis::At(*index);
                }
            }
            Owning::Band { start, extent, width } => {
                *axes.first_mut().filter(|axis| spans(axis, extent))? = Axis::Band(*start, width.clone());
            }
        }
        Some(axes)
    }
}
