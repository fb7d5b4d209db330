//! Orders the branches of each fork for a device, where a thread goes on with the first and hands over the others.
//!
//! A hand-over takes a phase. If the rest of a one-sided chain of forks were handed over, so would each of its links.

use bend_net::{Book, Calls, DefId, Op};

pub fn put_spines_first(book: &mut Book) {
    let calls = Calls::new(book);
    let has_fork = |book: &Book, id| book.def(id).net.any(|agent, _| matches!(agent.op, Op::Fork(_)));
    let forking: Vec<DefId> = book.ids().filter(|&id| has_fork(book, id)).collect();
    let reaches_fork = calls.reaching(|id| forking.binary_search(&id).is_ok());
    for &id in &forking {
        let returns_here = calls.reaching(|other| other == id);
        let mut net = std::mem::take(&mut book.defs[id.index()].net);
        net.visit_mut(&mut |agent| {
            if !matches!(agent.op, Op::Fork(_)) {
                return;
            }
            let mut branches = agent.branches(book);
            branches.sort_by_key(|branch| (!returns_here[branch.def.index()], !reaches_fork[branch.def.index()]));
            let op = Op::Fork(branches.iter().map(|branch| branch.def).collect());
            let inputs = branches.iter().flat_map(|branch| branch.inputs).copied().collect();
            let outputs = branches.iter().flat_map(|branch| branch.outputs).copied().collect();
            (agent.op, agent.inputs, agent.outputs) = (op, inputs, outputs);
        });
        book.defs[id.index()].net = net;
    }
}
