//! Loops that warps share. One thread a row would read memory uncoalesced.
//!
//! Where a strip's iterations are independent, its rule leaves them as a chore, moves its parameters on past them, and
//! yields. `cuda/chores.cuh` has the protocol.

use crate::convention::Conventions;
use crate::rule::Origins;
use crate::strip::{Reach, Strip};
use crate::text::{Lines, after_machine, c_type};
use bend_machine::heap::MOST_SMALL;
use bend_net::{Def, DefId, Op, Wire};

/// A chore holds them all after a head of three words, and the largest, a view, takes four.
const MOST_PARAMS: usize = (MOST_SMALL as usize - 3) / 4;

pub struct SharedLoop<'a> {
    id: DefId,
    def: &'a Def,
    strip: Strip<'a>,
    /// Each parameter that changes, and its value at iteration `k`.
    moving: Vec<(Wire, String)>,
}

impl<'a> SharedLoop<'a> {
    pub fn plan(conventions: &Conventions<'a>, id: DefId, origins: &'a Origins) -> Option<SharedLoop<'a>> {
        let def = conventions.book.def(id);
        let mut strip = Strip::plan(conventions.book, id, origins, Reach::NextWrap)?;
        let writes = def.net.any(|agent, _| matches!(agent.op, Op::View(op) if !op.only_reads()));
        let moving = strip.at_iteration.take().filter(|_| writes && def.params <= MOST_PARAMS)?;
        Some(SharedLoop { id, def, strip, moving })
    }

    fn moves(&self, param: Wire) -> bool {
        self.moving.iter().any(|(wire, _)| *wire == param)
    }

    fn type_of(&self, param: Wire) -> String {
        c_type(self.def.wires[param.index()])
    }

    /// A test for the top of the loop, which is true if it has left a strip.
    pub fn leave(&self) -> String {
        let argument = |param| format!("{}{param}", if self.moves(param) { "&" } else { "" });
        format!("leave_strip{}(m{})", self.id.0, after_machine(self.def.param_wires().map(argument)))
    }

    fn define_leave(&self, out: &mut Lines) {
        let number = self.id.0;
        let fields: String = self.def.param_wires().map(|param| format!("{} {param}; ", self.type_of(param))).collect();
        out.line(format!("\ntypedef struct {{ Chore head; {fields}}} Strip{number};"));

        let param = |param| format!("{} {}{param}", self.type_of(param), if self.moves(param) { "*next_" } else { "" });
        let params = after_machine(self.def.param_wires().map(param));
        out.open(format!("HOT bool leave_strip{number}(Machine *m{params})"));
        self.moving
            .iter()
            .for_each(|&(param, _)| out.line(format!("{} {param} = *next_{param};", self.type_of(param))));
        out.line("i64 strip = LONGEST_STRIP;");
        for statements in [&self.strip.to_end, &self.strip.set_up] {
            statements.iter().for_each(|statement| out.line(&statement.text));
            out.line("if (strip < SHORTEST_SHARED_STRIP) return false;");
        }
        out.line(format!(
            "Strip{number} *chore = (Strip{number} *)heap_at(leave_chore(m, {number}, sizeof *chore, strip));"
        ));
        self.def.param_wires().for_each(|param| out.line(format!("chore->{param} = {param};")));
        out.line("const i64 k = strip;");
        self.moving.iter().for_each(|(param, value)| out.line(format!("*next_{param} = {value};")));
        out.line("return true;");
        out.close();
    }

    fn define_share(&self, out: &mut Lines) {
        out.open(format!("COLD void share_strip{0}(Machine *m, const Strip{0} *chore, Share share)", self.id.0));
        self.def.param_wires().for_each(|param| out.line(format!("{} {param} = chore->{param};", self.type_of(param))));
        out.line("const u32 count = (u32)chore->head.count;");
        out.line("i64 strip = count;");
        self.strip.to_end.iter().chain(&self.strip.set_up).for_each(|statement| out.line(&statement.text));
        self.strip.views.iter().for_each(|view| out.line(format!("void *cells_{view} = CELLS(void, {view});")));
        out.open("for (u32 turn = share.rank; turn < count; turn += share.size)");
        out.line("const i64 k = turn;");
        self.moving.iter().for_each(|(param, value)| out.line(format!("{param} = {value};")));
        self.strip.iteration(out);
        out.close();
        out.close();
    }
}

/// What the rules call to leave their strips, and the `share_loop` that runs them.
pub fn define_all(out: &mut Lines, conventions: &Conventions) {
    let mut shared = Vec::new();
    for id in conventions.fused() {
        if let Some(shared_loop) = SharedLoop::plan(conventions, id, &Origins::new(conventions.book.def(id))) {
            shared_loop.define_leave(out);
            shared_loop.define_share(out);
            shared.push(id.0);
        }
    }
    out.open("HOT void share_loop(Machine *m, const Chore *chore, Share share)");
    out.open("switch (chore->kind)");
    shared
        .iter()
        .for_each(|id| out.line(format!("case {id}: return share_strip{id}(m, (const Strip{id} *)chore, share);")));
    out.close();
    out.close();
}
