//! Finds recursion in PTX. A GPU thread's stack is small and unguarded, and the compiler does not warn.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// A function that may call itself. One that calls through a pointer may.
pub fn recursive_function(ptx: &str) -> Option<&str> {
    let (mut calls, mut nodes) = (DiGraph::<&str, ()>::new(), FxHashMap::default());
    let mut caller = "";
    let code = ptx.lines().map(|line| line.split("//").next().unwrap_or_default());
    let mut words = code.flat_map(|line| line.split_inclusive(['(', ')', ',', ';', ' ', '\t'])).map(str::trim);
    while let Some(word) = words.next() {
        let is_call = word == "call" || word == "call.uni";
        if !is_call && word != ".func" && word != ".entry" {
            continue;
        }
        // The name may follow the result, which is in brackets.
        let mut name = words.find(|word| !word.is_empty())?;
        if name == "(" {
            words.find(|word| word.ends_with(')'));
            name = words.find(|word| !word.is_empty() && *word != ",")?;
        }
        let name = name.trim_end_matches(['(', ',', ';']);
        if is_call {
            let ends = [caller, if name.starts_with('%') { caller } else { name }];
            let [from, to] = ends.map(|end| *nodes.entry(end).or_insert_with(|| calls.add_node(end)));
            calls.add_edge(from, to, ());
        } else {
            caller = name;
        }
    }
    toposort(&calls, None).err().map(|cycle| calls[cycle.node_id()])
}
