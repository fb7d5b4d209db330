//! The code that runs once. Most of a large program is such, and compiling it would take far longer than reducing it.

use bend_net::{Book, Calls, DefId, Op};

/// Optimising the code that runs once carries its constants into the loops. With more wires of it than this, that
/// takes the compiler seconds.
const MOST_COLD_WIRES: usize = 1000;

pub fn is_too_much(book: &Book, cold: impl Iterator<Item = DefId>) -> bool {
    cold.map(|id| book.def(id).wires.len()).sum::<usize>() > MOST_COLD_WIRES
}

/// For each definition, whether it gets a fused rule on the CPU. All that such a rule names has one too.
///
/// So a rule reaches the reducer only through a closure that it was given. That closure's work has no fork in it,
/// outside fused rules, and the reducer can finish it on the spot.
pub fn choose_fused(book: &Book, repeats: &[bool]) -> Vec<bool> {
    let divides = |id| book.def(id).net.any(|agent, _| matches!(agent.op, Op::Fork(_) | Op::Par(_)));
    let needed = book.ids().filter(|&id| repeats[id.index()] || divides(id)).chain(book.finish);
    let mut is_fused = vec![false; book.defs.len()];
    Calls::new(book).callees_first(needed).into_iter().for_each(|id| is_fused[id.index()] = true);
    if !is_too_much(book, book.ids().filter(|id| !is_fused[id.index()])) {
        is_fused.fill(true);
    }
    is_fused
}
