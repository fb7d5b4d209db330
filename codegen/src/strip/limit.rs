//! The statements of a strip's set-up, and above all the limits on its length.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sum::{Sum, Terms};
use bend_net::Port;

/// How far apart neighbours may be. While a wrap lies between two of them, there is no strip.
const FARTHEST_NEIGHBOUR: u32 = 128;
/// The stride of what is steady.
pub const STILL: &str = "0u";

/// What a statement does to the variable `strip`.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Nothing,
    Shortens,
    /// Leaves it as it is, or makes it zero.
    Cancels,
}

pub struct Statement {
    pub text: String,
    pub effect: Effect,
}

/// That a position, and its neighbours from `behind` to `ahead`, stay from zero to `last`.
struct Limit {
    position: String,
    last: String,
    stride: String,
    behind: i32,
    ahead: i32,
    effect: Effect,
}

impl Limit {
    fn statement(self) -> Option<Statement> {
        let Limit { position, last, stride, behind, ahead, effect } = self;
        let function = match effect {
            Effect::Cancels => "all_within",
            // A wrapped position is within its range, so alone and steady it stays there.
            _ if (behind, ahead) == (0, 0) && stride == signed(STILL) => return None,
            _ => "keep_within",
        };
        let text = format!("strip = {function}(strip, {position}, {behind}, {ahead}, {last}, {stride});");
        Some(Statement { text, effect })
    }
}

/// A stride of the low 32 bits, as a limit wants it.
pub fn signed(stride: &str) -> String {
    format!("(i32){stride}")
}

enum Entry {
    Final(Statement),
    /// It may yet gain neighbours.
    Open(Limit),
}

/// What neighbours have in common, beside the terms of their sums.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    View(Port),
    /// A primitive, and its steady operand.
    Window(&'static str, Port),
}

/// The first of some neighbours, from which the others are measured.
struct Anchor {
    constant: u32,
    /// The entry that limits them all, if it is a limit.
    entry: usize,
    /// The number of its start in a view, or of the wire that its primitive gives.
    name: u32,
}

#[derive(Default)]
pub struct Limits {
    entries: Vec<Entry>,
    anchors: FxHashMap<(Place, Terms), Vec<Anchor>>,
}

impl Limits {
    /// How many statements there are so far.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn say(&mut self, text: String) {
        self.entries.push(Entry::Final(Statement { text, effect: Effect::Nothing }));
    }

    pub fn cancel_if(&mut self, test: String) {
        self.entries.push(Entry::Final(Statement { text: format!("if ({test}) strip = 0;"), effect: Effect::Cancels }));
    }

    pub fn limit(&mut self, effect: Effect, position: String, last: String, stride: String) {
        self.entries.push(Entry::Open(Limit { position, last, stride, behind: 0, ahead: 0, effect }));
    }

    /// Makes the last statement the limit for this sum's neighbours.
    pub fn anchor(&mut self, place: Place, sum: &Sum, name: u32) {
        let anchor = Anchor { constant: sum.constant, entry: self.entries.len() - 1, name };
        self.anchors.entry((place, sum.terms.clone())).or_default().push(anchor);
    }

    /// Joins an anchor, if one is near. Gives its name and the distance from it.
    pub fn neighbour(&mut self, place: Place, sum: &Sum) -> Option<(u32, i32)> {
        let offset = |anchor: &Anchor| sum.constant.wrapping_sub(anchor.constant) as i32;
        let anchors = self.anchors.get(&(place, sum.terms.clone()))?;
        let anchor = anchors.iter().find(|anchor| offset(anchor).unsigned_abs() <= FARTHEST_NEIGHBOUR)?;
        if let Entry::Open(limit) = &mut self.entries[anchor.entry] {
            (limit.behind, limit.ahead) = (limit.behind.min(offset(anchor)), limit.ahead.max(offset(anchor)));
        }
        Some((anchor.name, offset(anchor)))
    }

    /// The statements, in two parts.
    pub fn finish(mut self, first_part: usize) -> [Vec<Statement>; 2] {
        let statement = |entry| match entry {
            Entry::Final(statement) => Some(statement),
            Entry::Open(limit) => limit.statement(),
        };
        // Several tests on one counter often need the same limit.
        let mut said = FxHashSet::default();
        let second_part = self.entries.split_off(first_part);
        [self.entries, second_part].map(|part| {
            part.into_iter().filter_map(statement).filter(|statement| said.insert(statement.text.clone())).collect()
        })
    }
}
