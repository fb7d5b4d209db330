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

    /// The length, or less if that would break the limit; zero or less if the first iteration would.
    fn shorten(&self, b: &mut Builder, mut length: Operand) -> Operand {
        let (zero, one) = (Operand::index(0), Operand::index(1));
        let below = b.add(self.position, Operand::index(self.behind));
        let above = self.last.map(|last| {
            let highest = b.add(self.position, Operand::index(self.ahead));
            b.sub(last, highest)
        });
        let sides = [(Some(below), self.behind, -1), (above, self.ahead, 1)];
        for (room, reach, direction) in sides {
            let Some(room) = room else { continue };
            let step = b.mul(self.stride, Operand::index(direction));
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
            if reach != 0 || !self.starts_within {
                let starts_past = b.less(room, zero);
                length = b.select(starts_past, zero, length);
            }
        }
        length
    }
}

/// How many of the iterations that are left keep every limit. If that is all of a literal number, it is that operand.
pub fn length(b: &mut Builder, limits: &[Limit], left: Operand) -> Operand {
    let is_long = |limit: &Limit| limit.stride.constant().is_none_or(|stride| stride.abs() > 1);
    let most = if limits.iter().any(is_long) { b.min(left, Operand::index(LONGEST_RANGE)) } else { left };
    limits.iter().fold(most, |length, limit| limit.shorten(b, length))
}
