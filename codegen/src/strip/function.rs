//! A strip as a C function of its own, since only a parameter can be `restrict`.

use super::Strip;
use super::limit::{Effect, Statement};
use crate::text::{Lines, after_machine, c_type};
use bend_net::Wire;

/// In agents. In a longer body the loop's own count and jump hardly show.
const LONGEST_UNROLLED: usize = 40;

/// Some of a set-up, in a function that answers false as soon as the strip is too short.
pub fn give_up_below(out: &mut Lines, statements: &[Statement], shortest: &str) {
    for Statement { text, effect } in statements {
        out.line(text);
        if *effect != Effect::Nothing {
            out.line(format!("if (RARELY(strip < {shortest})) return false;"));
        }
    }
}

impl Strip<'_> {
    /// Opens the rule's loop, with a call of the function. A plain iteration is to follow.
    pub fn open_loop(&self, out: &mut Lines) {
        out.open("for (u32 misses = 0;; misses++)");
        out.open(format!("if (seeks_strip(misses) && {})", self.call("strip")));
        out.line("misses = 0;");
        if !self.course.leaves {
            out.line("continue;");
        }
        out.close();
    }

    /// The function moves the rule's parameters on, and says whether it got far enough to pay.
    pub fn define(&self, out: &mut Lines, whole: Option<&Strip>) {
        // Behind a whole strip with no edges, this one seldom runs.
        let is_spare = whole.is_some_and(|whole| !whole.has_edges());
        self.open_function(out, "strip");
        out.line("if (strip < SHORTEST_STRIP) return false;");
        give_up_below(out, &self.set_up, "SHORTEST_STRIP");
        self.run(out, if is_spare { 0 } else { LONGEST_UNROLLED });
        out.line("return k >= SHORTEST_STRIP;");
        out.close();
    }

    pub(super) fn call(&self, function: &str) -> String {
        let param = |wire| format!("{}{wire}", if self.course.changes(wire) { "&" } else { "" });
        let cells = self.views.iter().map(|view| format!("CELLS(void, {view})"));
        let arguments = after_machine(self.course.def.param_wires().map(param).chain(cells));
        format!("{function}{}(m{arguments})", self.course.id.0)
    }

    fn carried(&self) -> impl Iterator<Item = Wire> {
        self.course.def.param_wires().filter(|&wire| self.course.changes(wire))
    }

    /// Writes as far as the statements that find the loop's end.
    pub(super) fn open_function(&self, out: &mut Lines, function: &str) {
        let def = self.course.def;
        let ty = |wire: Wire| c_type(def.wires[wire.index()]);
        let param = |wire| format!("{} {}{wire}", ty(wire), if self.course.changes(wire) { "*carried_" } else { "" });
        let cells = |view| format!("void *{}cells_{view}", if self.may_alias { "" } else { "restrict " });
        let params = after_machine(def.param_wires().map(param).chain(self.views.iter().map(cells)));

        out.open(format!("HOT bool {function}{}(Machine *m{params})", self.course.id.0));
        self.carried().for_each(|wire| out.line(format!("{} {wire} = *carried_{wire};", ty(wire))));
        out.line("i64 k, strip = LONGEST_STRIP;");
        self.to_end.iter().for_each(|statement| out.line(&statement.text));
    }

    /// The loop, after its set-up. It leaves in `k` how many iterations it ran.
    pub(super) fn run(&self, out: &mut Lines, longest_unrolled: usize) {
        self.tile.iter().flat_map(|tile| &tile.before).for_each(|statement| out.line(statement));
        if self.is_independent && self.tile.is_none() {
            out.line("INDEPENDENT");
        }
        if self.course.agents.len() <= longest_unrolled && !self.course.branches {
            out.line("UNROLLED");
        }
        out.open("for (k = 0; k < strip; k++)");
        self.iteration(out);
        out.close();
        if self.course.leaves {
            out.line("left:;");
        }
        self.tile.iter().flat_map(|tile| &tile.after).for_each(|statement| out.line(statement));
        self.carried().for_each(|wire| out.line(format!("*carried_{wire} = {wire};")));
    }
}
