//! A strip as a C function of its own, since only a parameter can be `restrict`.

use super::Strip;
use crate::emit::text::{Lines, after_machine, c_type};
use crate::net::Wire;

/// In agents. In a longer body the loop's own count and jump hardly show.
const LONGEST_UNROLLED: usize = 40;

impl Strip<'_> {
    /// Opens the rule's loop, with a call of the function. A plain iteration is to follow.
    pub fn open_loop(&self, out: &mut Lines) {
        let param = |wire| format!("{}{wire}", if self.course.changes(wire) { "&" } else { "" });
        let cells = self.views.iter().map(|view| format!("CELLS(void, {view})"));
        let arguments = after_machine(self.course.def.param_wires().map(param).chain(cells));
        out.open("for (u32 misses = 0;; misses++)");
        out.open(format!("if (seeks_strip(misses) && strip{}(m{arguments}))", self.course.id.0));
        out.line("misses = 0;");
        if !self.course.leaves {
            out.line("continue;");
        }
        out.close();
    }

    /// The function moves the rule's parameters on, and says whether it got far enough to pay.
    pub fn define(&self, out: &mut Lines) {
        let def = self.course.def;
        let ty = |wire: Wire| c_type(def.wires[wire.index()]);
        let carried: Vec<_> = def.param_wires().filter(|&wire| self.course.changes(wire)).collect();
        let param = |wire| format!("{} {}{wire}", ty(wire), if carried.contains(&wire) { "*carried_" } else { "" });
        let cells = self
            .views
            .iter()
            .map(|view| format!("void *{}cells_{view}", if self.may_alias { "" } else { "restrict " }));
        let params = after_machine(def.param_wires().map(param).chain(cells));

        out.open(format!("HOT bool strip{}(Machine *m{params})", self.course.id.0));
        carried.iter().for_each(|&wire| out.line(format!("{} {wire} = *carried_{wire};", ty(wire))));
        out.line("i64 k, strip = LONGEST_STRIP;");
        self.to_end.iter().for_each(|statement| out.line(statement));
        out.line("if (strip < SHORTEST_STRIP) return false;");
        for statement in &self.set_up {
            out.line(statement);
            if statement.contains("strip = ") {
                out.line("if (RARELY(strip < SHORTEST_STRIP)) return false;");
            }
        }
        self.tile.iter().flat_map(|tile| &tile.before).for_each(|statement| out.line(statement));
        if self.is_independent && self.tile.is_none() {
            out.line("INDEPENDENT");
        }
        if self.course.agents.len() <= LONGEST_UNROLLED && !self.course.branches {
            out.line("UNROLLED");
        }
        out.open("for (k = 0; k < strip; k++)");
        self.iteration(out);
        out.close();
        if self.course.leaves {
            out.line("left:;");
        }
        self.tile.iter().flat_map(|tile| &tile.after).for_each(|statement| out.line(statement));
        carried.iter().for_each(|wire| out.line(format!("*carried_{wire} = {wire};")));
        out.line("return k >= SHORTEST_STRIP;");
        out.close();
    }
}
