//! What the graph of calls says about each definition.

use bend_net::{Book, Calls, DefId, Type};

/// Each has an entry for every definition.
pub struct Flow {
    /// Whether it tail-calls itself by way of others.
    pub is_mutual: Vec<bool>,
    /// Whether its rule may return a bounce in place of its result.
    pub bounces: Vec<bool>,
    /// Whether it can reach itself other than by looping.
    pub recurses: Vec<bool>,
    /// Whether a loop, a recursion or another language can reach it.
    pub repeats: Vec<bool>,
    /// Whether it is a loop, or calls one. The call itself is then a small part of its cost.
    pub reaches_loop: Vec<bool>,
}

impl Flow {
    pub fn new(book: &Book) -> Flow {
        let graph = Calls::new(book);
        let calls = graph.only(|call| !(call.is_closure || call.is_tail_call && call.from == call.to));
        let recurses = calls.on_cycle();
        let reaches_loop = calls.reaching(|id| !recurses[id.index()] && book.is_loop(id));

        let gives_term = |id: DefId| book.def(id).results == [Type::Any];
        let mut is_mutual = graph.mutual_tail_callers();
        book.ids().for_each(|id| is_mutual[id.index()] &= gives_term(id));
        let bounces = graph
            .only(|call| call.is_tail_call && gives_term(call.from))
            .reaching(|id| is_mutual[id.index()] || book.def(id).ends_in_apply());

        Flow { is_mutual, bounces, recurses, repeats: repeats(book, &graph), reaches_loop }
    }
}

fn repeats(book: &Book, graph: &Calls) -> Vec<bool> {
    let on_cycle = graph.on_cycle();
    let mut repeats = graph.within_pars(book);
    let exports = book.exports.iter().map(|export| export.def);
    for id in graph.callees_first(book.ids().filter(|id| on_cycle[id.index()]).chain(exports)) {
        repeats[id.index()] = true;
    }
    repeats
}
