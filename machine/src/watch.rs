//! The sanitizer's checks. At a fork, no two of the views that its branches are given have a cell in common.
//!
//! References to one box are one view, which they only read, unless `@unsafe` code made them.

use super::object::{header_fields, is_bare};
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};
use super::view::View;

/// How many records and closures are searched for views in one value. Without a bound, forking down a list would
/// take quadratic time.
const MOST_SEARCHED: u32 = 256;

/// Whether two views of one block have a cell in common.
fn overlap(a: View, b: View) -> bool {
    let mut row_a = 0u32;
    let mut row_b = 0u32;
    while a.length != 0 && b.length != 0 && row_a < a.rows && row_b < b.rows {
        if a.row_start(row_a).0 + a.row_bytes() <= b.row_start(row_b).0 {
            row_a += 1;
        } else if b.row_start(row_b).0 + b.row_bytes() <= a.row_start(row_a).0 {
            row_b += 1;
        } else {
            return true;
        }
    }
    false
}

impl Machine {
    pub fn expect_unique(&mut self, object: Term) {
        if !self.is_unique(object) {
            self.fail(Cause::SharedNode, 0, 0);
        }
    }

    /// Adds a view, which is only read, to those seen: a chain of CON nodes that starts as an eraser.
    pub fn watch_view(&mut self, seen: Term, view: View, site: u32) -> Term {
        let is_boxed = view.owner.tag() == Tag::VIEW;
        let cells = if is_boxed { self.contents(view.owner) } else { view };
        let mut chain = seen;
        while chain.tag() == Tag::CON {
            let link = self.pair_at(chain.addr());
            let entry = self.pair_at(link.a.addr());
            if is_boxed && entry.a == view.owner {
                return seen;
            }
            let other = self.contents(entry.b);
            if other.owner == cells.owner && overlap(other, cells) {
                self.fail_at(site, Cause::OverlappingViews, other.described(), cells.described());
            }
            chain = link.b;
        }
        let geometry = self.box_view(cells);
        let entry = self.con(view.owner, geometry);
        self.con(entry, seen)
    }

    /// Adds the views in a value, which is only read. Shared data holds no view that can be written.
    pub fn watch(&mut self, already_seen: Term, value: Term, site: u32) -> Term {
        let mut seen = already_seen;
        let mut searched = 0u32;
        let mut pending = self.con(value, Term::era());
        while pending.tag() == Tag::CON {
            let link = self.open_node(pending);
            let part = link.a;
            pending = link.b;
            if part.tag() == Tag::VIEW {
                seen = self.watch_view(seen, self.unbox_view(part), site);
            } else if part.tag() >= Tag::CTOR && searched < MOST_SEARCHED && self.is_unique(part) {
                searched += 1;
                let bits = self.load(part.addr());
                for index in 0..header_fields(bits) {
                    if !is_bare(bits, index) {
                        pending = self.con(self.field(part, index), pending);
                    }
                }
            }
        }
        seen
    }

    pub fn end_watch(&mut self, seen: Term) {
        let mut chain = seen;
        while chain.tag() == Tag::CON {
            let link = self.open_node(chain);
            let geometry: Addr = self.open_node(link.a).b.addr();
            self.deallocate(geometry, u64::from(header_fields(self.load(geometry))) + 1);
            chain = link.b;
        }
    }
}
