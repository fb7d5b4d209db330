//! The sanitizer's checks. At a fork, no two of the views that its branches are given have a cell in common.
//!
//! References to one root are one view, which they only read, unless `@unsafe` code made them.

use super::geometry::View;
use super::object::{header_fields, is_bare};
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

/// How many records and closures are searched for views in one value. Without a bound, forking down a list would
/// take quadratic time.
const MOST_SEARCHED: u32 = 256;

/// The same cells, with the longer of the first two strides first. They then lie in C order by rising address.
fn rising(view: View) -> View {
    if view.rank == 2 && view.stride(0) < view.stride(1) { view.transposed() } else { view }
}

/// The cells that lie side by side, from each multiple of that number.
fn adjacent(view: View) -> u64 {
    if view.step() == 1 { view.run() } else { 1 }
}

/// Whether two such views of one block have a cell in common.
fn overlap(a: View, b: View) -> bool {
    let run_a = adjacent(a);
    let run_b = adjacent(b);
    let mut done_a = 0u64;
    let mut done_b = 0u64;
    while done_a < a.cells() && done_b < b.cells() {
        if a.nth(done_a).0 + a.bytes_of(run_a) <= b.nth(done_b).0 {
            done_a += run_a;
        } else if b.nth(done_b).0 + b.bytes_of(run_b) <= a.nth(done_a).0 {
            done_b += run_b;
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
        let root = self.root_of(view.owner);
        let is_boxed = root.tag() == Tag::VIEW;
        let cells = if is_boxed { self.contents(root) } else { view };
        let mut chain = seen;
        while chain.tag() == Tag::CON {
            let link = self.pair_at(chain.addr());
            let entry = self.pair_at(link.a.addr());
            if is_boxed && entry.a == root {
                return seen;
            }
            let other = self.contents(entry.b);
            if other.owner == cells.owner && overlap(rising(other), rising(cells)) {
                self.fail_at(site, Cause::OverlappingViews, other.cells(), cells.cells());
            }
            chain = link.b;
        }
        let geometry = self.box_view(cells);
        let entry = self.con(root, geometry);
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
