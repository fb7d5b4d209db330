//! Which definitions refer to which.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::{Book, DefId, Op, Par};

/// How one definition mentions another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub from: DefId,
    pub to: DefId,
    pub is_closure: bool,
    pub is_tail_call: bool,
    /// Whether a `par` agent names it, so that it must keep its parameters and results.
    pub is_par: bool,
}

impl Reference {
    /// Whether something other than a call agent depends on the parameters and results of its target.
    pub fn fixes_signature(&self) -> bool {
        self.is_closure || self.is_par
    }
}

/// A graph of a Book's references. `new` reads every agent, so a pass makes one graph and narrows it with `only`.
pub struct Calls(DiGraph<(), Reference>);

fn node(def: DefId) -> NodeIndex {
    NodeIndex::new(def.index())
}

fn def(node: NodeIndex) -> DefId {
    DefId(node.index() as u32)
}

impl Book {
    pub fn references(&self) -> Vec<Reference> {
        let mut references = Vec::new();
        for from in self.ids() {
            self.def(from).net.visit(&mut |agent, is_tail| {
                if let Op::Closure(to) = agent.op {
                    references.push(Reference { from, to, is_closure: true, is_tail_call: false, is_par: false });
                }
                let parts = agent.par().into_iter().flat_map(Par::parts);
                let is_tail_call = is_tail && agent.op.callee().is_some();
                references.extend(agent.callees().iter().copied().chain(parts).map(|to| Reference {
                    from,
                    to,
                    is_closure: false,
                    is_tail_call,
                    is_par: agent.par().is_some(),
                }));
            });
        }
        references
    }
}

impl Calls {
    pub fn new(book: &Book) -> Calls {
        let mut graph = DiGraph::new();
        for _ in &book.defs {
            graph.add_node(());
        }
        for reference in book.references() {
            graph.add_edge(node(reference.from), node(reference.to), reference);
        }
        Calls(graph)
    }

    pub fn only(&self, keep: impl Fn(&Reference) -> bool) -> Calls {
        Calls(self.0.filter_map(|_, ()| Some(()), |_, reference| keep(reference).then_some(*reference)))
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.0.edge_weights()
    }

    /// Once for each mention.
    pub fn referred_to(&self, from: DefId) -> impl Iterator<Item = DefId> {
        self.0.neighbors(node(from)).map(def)
    }

    /// For each definition, whether a `par` agent reaches it. It then runs as if in a loop.
    pub fn within_pars(&self, book: &Book) -> Vec<bool> {
        let parts = self.references().filter(|reference| reference.is_par).map(|reference| reference.to);
        let mut serves = vec![false; book.defs.len()];
        self.callees_first(parts).iter().for_each(|id| serves[id.index()] = true);
        serves
    }

    /// What the roots reach, each definition after those it refers to, cycles aside.
    pub fn callees_first(&self, roots: impl Iterator<Item = DefId>) -> Vec<DefId> {
        let mut search = DfsPostOrder::empty(&self.0);
        let mut order = Vec::new();
        for root in roots {
            search.move_to(node(root));
            order.extend(std::iter::from_fn(|| search.next(&self.0)).map(def));
        }
        order
    }

    /// For each definition, whether it lies on a cycle.
    pub fn on_cycle(&self) -> Vec<bool> {
        let mut on_cycle = vec![false; self.0.node_count()];
        for component in kosaraju_scc(&self.0) {
            for &member in &component {
                on_cycle[member.index()] = component.len() > 1 || self.0.contains_edge(member, member);
            }
        }
        on_cycle
    }

    /// For each definition, a number that it shares with those that it lies on a cycle with.
    pub fn components(&self) -> Vec<usize> {
        let mut component = vec![0; self.0.node_count()];
        for (index, members) in kosaraju_scc(&self.0).iter().enumerate() {
            members.iter().for_each(|member| component[member.index()] = index);
        }
        component
    }

    /// For each definition, whether it comes back to itself through a closure of its own making, as a loop of actions
    /// does, and is no closure's code itself.
    pub fn recursing_in_closures(&self, book: &Book) -> Vec<bool> {
        let component = self.components();
        let (mut has_closure, mut is_code) = (vec![false; book.defs.len()], vec![false; book.defs.len()]);
        for Reference { from, to, .. } in self.references().filter(|reference| reference.is_closure) {
            has_closure[component[to.index()]] |= component[from.index()] == component[to.index()];
            is_code[to.index()] = true;
        }
        book.ids().map(|id| has_closure[component[id.index()]] && !is_code[id.index()]).collect()
    }

    /// For each definition, whether it is marked or reaches one that is.
    pub fn reaching(&self, marked: impl Fn(DefId) -> bool) -> Vec<bool> {
        let mut reaches = vec![false; self.0.node_count()];
        let mut pending: Vec<_> = self.0.node_indices().filter(|&index| marked(def(index))).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reaches[index.index()], true) {
                pending.extend(self.0.neighbors_directed(index, Incoming));
            }
        }
        reaches
    }

    /// For each definition, whether it tail-calls itself by way of others.
    pub fn mutual_tail_callers(&self) -> Vec<bool> {
        self.only(|reference| reference.is_tail_call && reference.from != reference.to).on_cycle()
    }
}
