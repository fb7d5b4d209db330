//! Which functions may lead to which. Applying a closure may lead to any closure's entry.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use crate::ir::{Entry, FunctionId, Inst, Module, Op, Routine};

pub struct CallGraph {
    /// A node for each function, and then one for all closures.
    graph: DiGraphMap<usize, ()>,
    /// Callees come before their callers.
    components: Vec<Vec<usize>>,
    component_of: Vec<usize>,
}

fn applies(inst: &Inst) -> bool {
    use Routine::{Enter, EnterTwice, Settle, TailEnter, TailEnterTwice};
    matches!(inst.op, Op::Routine(Enter | EnterTwice | TailEnter | TailEnterTwice | Settle))
}

/// Whether an instruction calls a node that is `marked`.
pub fn may_call(inst: &Inst, marked: &[bool]) -> bool {
    inst.callees().iter().any(|callee| marked[callee.index()]) || (applies(inst) && marked[marked.len() - 1])
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let (mut graph, closures) = (DiGraphMap::new(), module.functions.len());
        graph.add_node(closures);
        for (id, function) in module.functions.iter().enumerate() {
            graph.add_node(id);
            if matches!(function.entry, Some(Entry::Closure(_) | Entry::Curried(_))) {
                graph.add_edge(closures, id, ());
            }
            function.body.visit(&mut |inst| {
                let callees = inst.callees().iter().map(|callee| callee.index());
                callees.chain(applies(inst).then_some(closures)).for_each(|callee| _ = graph.add_edge(id, callee, ()));
            });
        }
        let (components, mut component_of) = (tarjan_scc(&graph), vec![0; closures + 1]);
        components
            .iter()
            .enumerate()
            .for_each(|(number, nodes)| nodes.iter().for_each(|&node| component_of[node] = number));
        CallGraph { graph, components, component_of }
    }

    /// Whether an instruction of a function may call that function again, and then go on.
    pub fn reenters(&self, caller: FunctionId, inst: &Inst) -> bool {
        let is_own = |node: usize| self.component_of[node] == self.component_of[caller.index()];
        let goes_on = !matches!(inst.op, Op::Routine(Routine::TailEnter | Routine::TailEnterTwice));
        inst.callees().iter().any(|callee| is_own(callee.index()))
            || (applies(inst) && goes_on && is_own(self.component_of.len() - 1))
    }

    /// As far as cycles allow.
    pub fn callees_first(&self) -> impl Iterator<Item = FunctionId> {
        let functions = self.components.iter().flatten().filter(|&&node| node + 1 < self.component_of.len());
        functions.map(|&node| FunctionId(node as u32))
    }

    /// For each node, whether it leads to a function that passes the test.
    pub fn leading_to(&self, test: impl Fn(FunctionId) -> bool) -> Vec<bool> {
        let mut leads = vec![false; self.component_of.len()];
        for nodes in &self.components {
            let passes = |&node: &usize| node + 1 < leads.len() && test(FunctionId(node as u32));
            let any = nodes.iter().any(|node| passes(node) || self.graph.neighbors(*node).any(|callee| leads[callee]));
            nodes.iter().for_each(|&node| leads[node] = any);
        }
        leads
    }
}
