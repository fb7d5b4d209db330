//! Frozen views, of which any number may read the same cells.
//!
//! A reader's owner is a reference to the *root*: the box of all that was frozen. A part of a reader is the same
//! reference with other geometry, so it costs nothing until it must be a term. It then gets a box of its own, whose
//! owner is the root. Nothing counts the readers of a loan that none outlives.

use super::geometry::View;
use super::state::{Cause, Machine};
use super::term::{Tag, Term};
use super::view::{LENT, PART};

/// Whether a box with this owner holds a reader, and so owns no cells.
#[inline]
pub fn is_reader(owner: Term) -> bool {
    owner.tag() == Tag::VIEW || owner.label() & LENT != 0
}

/// The owner of a reader whose geometry has been changed.
#[inline]
pub fn part_owner(owner: Term) -> Term {
    Term(owner.0 | (u64::from(PART) << 48))
}

impl View {
    /// For a reader whose geometry has been changed.
    #[inline]
    pub fn as_part(self) -> View {
        View { owner: part_owner(self.owner), ..self }
    }
}

impl Machine {
    #[inline]
    pub fn root_of(&self, owner: Term) -> Term {
        if owner.tag() != Tag::VIEW {
            return owner;
        }
        let inner = self.field(owner, 0);
        if is_reader(inner) { inner } else { Term::at(Tag::VIEW, owner.addr()) }
    }

    /// Trades a reference for one to its root, so that a part of a part keeps no chain of boxes alive.
    #[inline(never)]
    pub fn rooted(&mut self, owner: Term) -> Term {
        let root = self.root_of(owner);
        if root.addr() != owner.addr() {
            self.retain(root, 1);
            self.release(owner);
        }
        root
    }

    pub fn freeze(&mut self, array: View) -> View {
        let mut frozen = self.exclusive(array);
        frozen.owner = self.box_view(frozen);
        frozen
    }

    /// A reader of an array that has no other handle, for a loan that is proved to leave none. The caller keeps the array.
    #[inline]
    #[allow(dead_code, reason = "only fused rules, in C, use it")]
    pub fn lent(&self, array: View) -> View {
        View { owner: Term::pack(Tag::BLOCK, LENT, self.block_of(array).0), ..array }
    }

    /// Whether a reader with this root has all the cells of that, and no other is left.
    pub fn reads_alone(&self, root: Term, cells: u64) -> bool {
        root.tag() == Tag::VIEW && self.is_unique(root) && self.contents(root).cells() == cells
    }

    /// A reader's cells, for the caller alone: a copy unless it is the last reader of all that was frozen.
    #[inline(never)]
    pub fn thaw(&mut self, frozen: View) -> View {
        let root = self.rooted(frozen.owner);
        if self.reads_alone(root, frozen.cells()) {
            return View { owner: self.take_contents(root).owner, ..frozen };
        }
        self.counts.cells_copied += frozen.cells();
        let copy = self.clone_view(View { owner: root, ..frozen });
        self.release(root);
        copy
    }

    /// Ends a loan of which no reader is said to survive. Unless that is `trusted`, it is checked.
    #[inline]
    pub fn reclaim(&mut self, frozen: View, trusted: bool, site: u32) -> View {
        if !trusted && (!self.is_unique(frozen.owner) || is_reader(self.field(frozen.owner, 0))) {
            self.fail_at(site, Cause::SurvivingReader, 0, 0);
        }
        self.take_contents(frozen.owner)
    }
}
