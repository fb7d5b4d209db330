//! Extents, and indices that stay inside them.

use super::Writer;
use super::scalars::Typing;
use super::scope::Access;
use super::syntax::{Block, Expr, Name, builtin, count, tuple};
use super::types::U32;
use crate::generate::value::Value;

/// An expression whose value never changes. Its bounds only guide the writer, since the model has the last word.
#[derive(Clone)]
pub struct Extent {
    pub value: Expr,
    pub least: usize,
    pub most: usize,
}

impl PartialEq for Extent {
    fn eq(&self, other: &Extent) -> bool {
        (self.least, self.most) == (other.least, other.most) && self.value.to_string() == other.value.to_string()
    }
}

impl Extent {
    pub fn exactly(extent: usize) -> Extent {
        Extent { value: count(extent), least: extent, most: extent }
    }

    pub fn less(&self, margin: usize) -> Extent {
        let [least, most] = [self.least, self.most].map(|bound| bound.saturating_sub(margin));
        Extent { value: self.value.clone().with("-", count(margin)), least, most }
    }

    pub fn plus(&self, other: &Extent) -> Extent {
        let value = self.value.clone().with("+", other.value.clone());
        Extent { value, least: self.least + other.least, most: self.most + other.most }
    }

    pub fn times(&self, other: &Extent) -> Extent {
        let value = self.value.clone().with("*", other.value.clone());
        Extent { value, least: self.least * other.least, most: self.most * other.most }
    }

    pub fn divided(&self, divisor: usize) -> Extent {
        let value = self.value.clone().with("/", count(divisor));
        Extent { value, least: self.least / divisor, most: self.most / divisor }
    }

    /// For a length that only a run can tell, which must be measured before it is mentioned.
    pub fn up_to(most: usize) -> Extent {
        Extent { least: 0, ..Extent::exactly(most) }
    }
}

pub fn values(shape: &[Extent]) -> Vec<Expr> {
    shape.iter().map(|extent| extent.value.clone()).collect()
}

impl Writer {
    /// Declares an extent that depends on the input. A few are empty, and a few long enough for vectors and grids.
    pub(super) fn new_extent(&mut self, input: Name) -> Block {
        let least = [2, 1, 4, 0, 7, 15, 31, 63, 255][self.choose.weighted(&[8, 4, 8, 3, 4, 2, 2, 1, 1])];
        let (name, spread) = (self.name('n'), self.choose.pick(&[3, 4, 2]));
        self.scope.declare(name, &U32, Access::Read, &[]);
        self.scope.extents.push(Extent { value: name.read(), least, most: least + spread - 1 });
        vec![name.read().assign(input.read().with("%", count(spread)).with("+", count(least)))]
    }

    pub(super) fn extent(&mut self, most: usize) -> Extent {
        let mut known = self.scope.extents.clone();
        known.extend(self.scope.those(|_| true).iter().flat_map(|local| local.shape()));
        known.retain(|extent| extent.most <= most);
        let known = self.among(&known).filter(|_| self.choose.chance(75));
        known.unwrap_or_else(|| Extent::exactly(self.choose.pick(&[2, 3, 1, 4, 5, 8, 2, 3, 4, 6, 9, 0]).min(most)))
    }

    pub(super) fn shape(&mut self, rank: usize) -> Vec<Extent> {
        let mut room = if self.scope.depth == 0 { 600 } else { 40 };
        let mut extent = |_| {
            let extent = self.extent(room.max(2));
            room /= extent.most.max(1);
            extent
        };
        (0..rank).map(&mut extent).collect()
    }

    /// Names the extents of a view by asking for them.
    pub(super) fn measure(&mut self, view: Name, shape: &mut [Extent]) -> Block {
        for extent in shape.iter_mut() {
            let name = self.name('n');
            self.scope.declare(name, &U32, Access::Read, &[]);
            extent.value = name.read();
        }
        vec![tuple(values(shape)).assign(builtin(if shape.len() == 1 { "len" } else { "shape" }, [view.read()]))]
    }

    /// The loop indices that stay inside the extent.
    fn indices_within(&self, extent: &Extent) -> Vec<Name> {
        let fits = |below: &Extent| below == extent || below.most <= extent.least;
        self.scope.those(|local| local.below.as_ref().is_some_and(fits)).iter().map(|local| local.name).collect()
    }

    pub(super) fn has_index(&self, extent: &Extent) -> bool {
        extent.least > 0 || !self.indices_within(extent).is_empty()
    }

    pub(super) fn index(&mut self, extent: &Extent, depth: usize) -> Expr {
        let (within, end) = (self.indices_within(extent), extent.value.clone());
        let known = self.among(&within).map(Name::read);
        let looped = usize::from(known.is_some());
        match (self.choose.weighted(&[2 * extent.least.min(1), 3, 14 * looped, 2 * looped, 3 * looped]), known) {
            (0, _) => count(self.choose.below(extent.least)),
            (2, Some(index)) => index,
            (3, Some(index)) => end.with("-", count(1)).with("-", index),
            (4, Some(index)) => {
                let offset = self.choose.pick(&[1, -1, 2, -2, 0, -7]);
                let offset = Expr::Literal(offset.to_string(), Value::Integer(offset));
                builtin(self.choose.pick(&["wrap", "clamp"]), [index, offset, end])
            }
            _ => match self.scalar(&U32, Typing::Wanted, depth.saturating_sub(1)) {
                same if same.to_string() == end.to_string() => end.with("/", count(2)),
                word => word.with("%", end),
            },
        }
    }
}
