//! The usual run of an inner loop: its edges, if it has any, and one strip between them.
//!
//! A loop of strips must work each one out afresh, which shows when rows are short. Here nothing comes round again, so
//! the C compiler can fold the loop's first values into the set-up, and move much of that out of the loop around it.
//! Whatever is left over goes to the loop of strips, which is kept out of line.

use super::Strip;
use super::function::give_up_below;
use super::limit::Effect;
use crate::text::Lines;

/// In agents. Beside a longer body the set-up is small, and the C compiler would take long over the copies.
const LONGEST_TRIED: usize = 200;
/// In agents. The count is often known here, which makes unrolling cheaper.
const LONGEST_UNROLLED: usize = 100;

impl Strip<'_> {
    pub fn is_worth_trying_whole(&self) -> bool {
        !self.indices.is_empty() && self.course.def.net.size() <= LONGEST_TRIED
    }

    /// How many statements of the set-up it takes to know whether an iteration is at an edge, if one can be.
    fn edge_statements(&self) -> Option<usize> {
        self.set_up.iter().rposition(|statement| statement.effect == Effect::Shortens).map(|last| last + 1)
    }

    pub(super) fn has_edges(&self) -> bool {
        self.edge_statements().is_some()
    }

    /// The function answers false if the strip cannot start, though the loop has not ended.
    pub fn define_whole(&self, out: &mut Lines) {
        if let Some(count) = self.edge_statements() {
            self.open_function(out, "is_inside");
            out.line("if (strip == 0) return false;");
            give_up_below(out, &self.set_up[..count], "1");
            out.line("return true;");
            out.close();
        }
        self.open_function(out, "whole");
        out.line("if (RARELY(strip == 0)) return true;");
        give_up_below(out, &self.set_up, "1");
        self.run(out, LONGEST_UNROLLED);
        out.line("return true;");
        out.close();
    }

    /// Statements that return if the loop ends within them. `plain` writes an iteration as the program has it.
    pub fn try_whole(&self, out: &mut Lines, plain: impl Fn(&mut Lines)) {
        if self.has_edges() {
            out.open(format!("for (u32 edge = 0; edge < WIDEST_EDGE && !{}; edge++)", self.call("is_inside")));
            plain(out);
            out.close();
        }
        out.open(format!("if ({})", self.call("whole")));
        // The last iteration is the one that leaves.
        out.open(format!("for (u32 edge = 0; edge <= {}; edge++)", if self.has_edges() { "WIDEST_EDGE" } else { "0" }));
        plain(out);
        out.close();
        out.close();
    }
}
