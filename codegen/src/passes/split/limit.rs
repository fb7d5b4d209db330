//! The limits on a range's length.

use crate::ir::{Builder, Operand, Routine};

/// Within a range of this length, no product with a stride overflows.
const LONGEST_RANGE: i64 = 1 << 30;

/// That a position which moves by `stride`, and its neighbours from `behind` to `ahead`, stay from zero to `last`. All are
/// indices. A limit with no `last` is one that the position cannot pass going up.
#[derive(Clone, Copy, PartialEq)]
pub struct Limit {
    pub position: Operand,
    pub last: Option<Operand>,
    pub stride: Operand,
    pub behind: i64,
    pub ahead: i64,
    /// Whether the position itself is known to start within its bounds.
    pub starts_within: bool,
}

impl Limit {
    pub fn new(position: Operand, last: Option<Operand>, stride: Operand, starts_within: bool) -> Limit {
        Limit { position, last, stride, behind: 0, ahead: 0, starts_within }
    }

    /// For each bound: the room before it, how much of that a step takes, and whether the room is known not to be negative.
    fn sides(&self, b: &mut Builder) -> Vec<(Operand, Operand, bool)> {
        let below = b.add(self.position, Operand::index(self.behind));
        let mut sides = vec![(below, b.mul(self.stride, Operand::index(-1)), self.starts_within && self.behind == 0)];
        if let Some(last) = self.last {
            let highest = b.add(self.position, Operand::index(self.ahead));
            sides.push((b.sub(last, highest), self.stride, self.starts_within && self.ahead == 0));
        }
        sides
    }

    /// The length, or less if that would break the limit; zero or less if the first iteration would.
    fn shorten(&self, b: &mut Builder, mut length: Operand) -> Operand {
        let (zero, one) = (Operand::index(0), Operand::index(1));
        for (room, step, starts_within) in self.sides(b) {
            if step == one {
                let steps = b.add(room, one);
                length = b.min(length, steps);
                continue;
            }
            if step.constant().is_none_or(|step| step > 0) {
                // Most ranges fit, and are spared the division.
                let before_last = b.sub(length, one);
                let way = b.mul(before_last, step);
                let goes_past = b.less(room, way);
                let goes_past = b.get(Routine::Rarely, &[goes_past]);
                let steps = |b: &mut Builder| {
                    let steps = b.prim("div", &[room, step]);
                    let steps = b.add(steps, one);
                    vec![b.min(length, steps)]
                };
                length = b.if_else(goes_past, steps, |_| vec![length])[0];
            }
            if !starts_within {
                let starts_past = b.less(room, zero);
                length = b.select(starts_past, zero, length);
            }
        }
        length
    }
}

/// Views that are walked together have one limit, at the end of the shortest.
fn joined(b: &mut Builder, limits: &[Limit]) -> Vec<Limit> {
    let mut joined: Vec<Limit> = Vec::new();
    for limit in limits {
        match joined.iter_mut().find(|other| Limit { last: limit.last, ..**other } == *limit) {
            Some(other) => other.last = other.last.into_iter().chain(limit.last).reduce(|a, z| b.min(a, z)),
            None => joined.push(*limit),
        }
    }
    joined
}

fn has_long_stride(limits: &[Limit]) -> bool {
    limits.iter().any(|limit| limit.stride.constant().is_none_or(|stride| stride.abs() > 1))
}

/// How many of the iterations that are left keep every limit.
pub fn length(b: &mut Builder, limits: &[Limit], left: Operand) -> Operand {
    let most = if has_long_stride(limits) { b.min(left, Operand::index(LONGEST_RANGE)) } else { left };
    joined(b, limits).iter().fold(most, |length, limit| limit.shorten(b, length))
}

/// Tests that all pass if so many iterations, at least one, keep every limit. They need no division, and none needs another.
pub fn tests(b: &mut Builder, limits: &[Limit], count: Operand) -> Vec<Operand> {
    let (zero, steps) = (Operand::index(0), b.sub(count, Operand::index(1)));
    let mut tests = Vec::from_iter(has_long_stride(limits).then(|| b.less(steps, Operand::index(LONGEST_RANGE))));
    for (room, step, starts_within) in joined(b, limits).iter().flat_map(|limit| limit.sides(b)).collect::<Vec<_>>() {
        let forward = b.prim("max", &[step, zero]);
        if !(starts_within && forward == zero) {
            let way = b.mul(steps, forward);
            tests.push(b.prim("is_le", &[way, room]));
        }
    }
    tests
}
