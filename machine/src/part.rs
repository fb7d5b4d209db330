//! Taking a part out of a view for a call, and putting what the call gives in its place.
//!
//! The call may drop the part, or move its cells. So the part's owner is a record that stands for a block: it counts the
//! part's live cells, and one more so that nobody frees it, and the real block's count stays as it is. Code that is proved
//! to get the same part back needs none of this.

use super::geometry::View;
use super::shape::Fact;
use super::state::{Cause, Machine};
use super::term::{Tag, Term};
use super::view::{TAKEN, WAITING};

// The words of the record, after its count and the block.
/// The boxes of the whole, and of the part's place in it.
const WHOLE: u32 = 2;
const PLACE: u32 = 3;
const RECORD_WORDS: u64 = 4;

impl Machine {
    /// An array that has no other handle, as its block's own view. The caller keeps any box.
    #[inline]
    #[allow(dead_code, reason = "only fused rules, in C, use it")]
    pub fn unboxed(&self, array: View) -> View {
        if array.owner.tag() == Tag::BLOCK { array } else { View { owner: self.field(array.owner, 0), ..array } }
    }

    /// Gives a view with no cells, which stands for an exclusive one until its part at `place` is put back.
    #[inline(never)]
    pub fn take_part(&mut self, whole: View, place: View) -> View {
        let record = self.allocate(RECORD_WORDS);
        let block = if whole.cells() == 0 { 0 } else { self.block_of(whole).0 };
        let whole_box = self.box_view(whole);
        let place_box = self.box_view(place);
        self.store(record, place.cells() + 1);
        self.store(record.word(1), block);
        self.store(record.word(WHOLE), whole_box.0);
        self.store(record.word(PLACE), place_box.0);
        View { owner: Term::pack(Tag::BLOCK, WAITING, record.0), ..View::line(0, whole.cell) }
    }

    /// The part that such a view waits for.
    #[inline]
    pub fn taken_part(&self, waiting: View) -> View {
        let record = waiting.owner.addr();
        View { owner: Term::pack(Tag::BLOCK, TAKEN, record.0), ..self.contents(self.term_at(record.word(PLACE))) }
    }

    /// Gives the whole, with an array's cells in the place of its part.
    #[inline(never)]
    pub fn put_back(&mut self, held: View, given: View, fact: Fact, site: u32) -> View {
        let waiting = self.exclusive(held);
        self.expect_rule(waiting.owner.label() == WAITING);
        let record = waiting.owner.addr();
        let taken = self.taken_part(waiting);
        let mut part = self.exclusive(given);
        self.expect_extents(taken, part, u32::MAX, site);
        let place = self.take_contents(self.term_at(record.word(PLACE)));
        let is_in_place = part.owner == taken.owner && part.first == taken.first && part.is_like(taken, 0);
        if !is_in_place && part.cells() != 0 {
            if fact != Fact::Unknown {
                self.fail_at(site, Cause::PartsLieApart, 0, 0);
            }
            self.expect_rule(part.cell == place.cell);
            if part.owner == taken.owner {
                let overlapping = part;
                part = self.new_block(overlapping, false);
                self.copy_cells(part, overlapping);
                self.leave_block(overlapping);
            }
            if self.load_acquire(record) != 1 {
                self.fail_at(site, Cause::PartOutlivesCall, 0, 0);
            }
            self.move_cells(place, part, false);
        }
        let whole = self.take_contents(self.term_at(record.word(WHOLE)));
        self.deallocate(record, RECORD_WORDS);
        whole
    }
}
