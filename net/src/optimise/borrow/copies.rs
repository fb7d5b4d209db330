//! The copies of each definition, which differ in the parameters that they borrow.

use rustc_hash::FxHashSet;

use crate::{Book, Def, DefId, Op, Port, Type, Wire};

/// Beside the original. It keeps the program's size linear in its source.
const MOST_COPIES: usize = 3;

pub struct Copies {
    originals: Vec<Original>,
    /// For each definition of the Book, the original that it copies.
    sources: Vec<DefId>,
    done: usize,
}

struct Original {
    /// As it was before it lent anything, if it can be copied.
    def: Option<Def>,
    /// The parameters that it gains by borrowing.
    readers: Vec<Wire>,
    may_thaw: bool,
    copies: Vec<DefId>,
}

impl Copies {
    /// The Book has each definition after those that it calls, cycles aside.
    pub fn new(book: &Book, must_own: &[bool], may_thaw: Vec<bool>) -> Copies {
        let mut originals: Vec<Original> = Vec::new();
        for (id, may_thaw) in book.ids().zip(may_thaw) {
            let readers = if must_own[id.index()] { Vec::new() } else { readers(book, id, &originals) };
            let def = (!readers.is_empty()).then(|| book.def(id).clone());
            originals.push(Original { def, readers, may_thaw, copies: Vec::new() });
        }
        Copies { originals, sources: book.ids().collect(), done: 0 }
    }

    pub fn next_pending(&mut self) -> Option<DefId> {
        self.done += 1;
        (self.done <= self.sources.len()).then(|| DefId(self.done as u32 - 1))
    }

    pub fn source(&self, id: DefId) -> DefId {
        self.sources[id.index()]
    }

    pub fn may_thaw(&self, original: DefId) -> bool {
        self.originals[original.index()].may_thaw
    }

    /// A version of a definition that borrows as many as it can of the parameters that are `offered`.
    pub fn borrowing(&mut self, book: &mut Book, id: DefId, offered: impl Fn(Wire) -> bool) -> DefId {
        let Original { def: Some(def), readers, copies, .. } = &mut self.originals[id.index()] else { return id };
        let is_borrowed = |wire: &Wire| def.borrowed.contains(wire) || (readers.contains(wire) && offered(*wire));
        let borrowed: Vec<_> = def.param_wires().filter(is_borrowed).collect();
        let fits = |copy: &DefId| book.def(*copy).borrowed.iter().all(|wire| borrowed.contains(wire));
        let best = copies.iter().copied().filter(fits).max_by_key(|&copy| book.def(copy).borrowed.len()).unwrap_or(id);
        if book.def(best).borrowed == borrowed || copies.len() == MOST_COPIES {
            return best;
        }
        let copy = DefId(book.defs.len() as u32);
        book.defs.push(Def { borrowed, ..def.clone() });
        copies.push(copy);
        self.sources.push(id);
        copy
    }
}

/// The parameters that a definition looks into, less those that a mere loop would borrow for one iteration.
fn readers(book: &Book, id: DefId, earlier: &[Original]) -> Vec<Wire> {
    let def = book.def(id);
    let mut read: FxHashSet<_> = def.param_wires().filter(|wire| def.wires[wire.index()] == Type::Frozen).collect();
    let mut parts: FxHashSet<_> = def.param_wires().collect();
    let mut replaced = FxHashSet::default();
    let is_mere_loop = !def.net.any(|agent, is_tail| !is_tail && agent.callees().contains(&id));
    def.net.visit(&mut |agent, _| {
        if let (Op::Which | Op::Open(_), Some(&Port::Wire(value))) = (&agent.op, agent.inputs.first()) {
            read.insert(value);
            if parts.contains(&value) {
                parts.extend(&agent.outputs);
            }
        }
        for call in agent.branches(book) {
            let readers = earlier.get(call.def.index()).map_or(&[][..], |callee| &callee.readers);
            read.extend(readers.iter().filter_map(|param| call.inputs[param.index()].wire()));
        }
        if is_mere_loop && agent.op == Op::Call(id) {
            let is_new = |param: &Wire| agent.inputs[param.index()].wire().is_some_and(|wire| !parts.contains(&wire));
            replaced.extend(def.param_wires().filter(is_new));
        }
    });
    let can_borrow = |wire: &Wire| matches!(def.wires[wire.index()], Type::Any | Type::Frozen);
    def.param_wires().filter(|wire| can_borrow(wire) && read.contains(wire) && !replaced.contains(wire)).collect()
}
