//! How much a device thread can allocate before it next has a chance to stop. `cuda/memory.cuh` keeps that much free.

use bend_machine::code::{DEFS, Head};
use bend_machine::grid::CHUNK_BYTES;
use bend_machine::heap::MOST_SMALL;
use bend_net::{Agent, Book, Calls, Net, Op, Program, ViewOp};

/// For each port of an agent: its box, and a node or a field that holds it.
const PORT_BYTES: u64 = 64;
const CHARACTER_BYTES: u64 = 24;
/// What the sanitizer's search of one value may hold at once.
const WATCH_BYTES: u64 = 16 << 10;

/// A step is one agent of the reducer, which may make a frame and fire a fused rule as far as a loop's next turn.
pub fn step_bytes(program: &Program, is_fused: &[bool], code: &[u32]) -> u64 {
    let defs = match program {
        Program::Compiled(book) | Program::Written(book) => book.defs.len(),
        Program::Combinators(nets) => nets.defs.len(),
    };
    let starts = code[DEFS as usize..][..defs].iter();
    let frame = starts.map(|&start| 8 * u64::from(code[start as usize + Head::FrameWords as usize])).max();
    let agent = program.book().map_or(0, |book| largest_agent(book) + largest_rule(book, is_fused));
    // Blocks too small to need a reservation, and a few nodes. Size classes and the ends of chunks waste up to half.
    CHUNK_BYTES + 2 * (frame.unwrap_or(0) + agent + 8 * MOST_SMALL + 8 * PORT_BYTES)
}

fn ports_bytes(book: &Book, agent: &Agent) -> u64 {
    // The term for a flat record has an object or a box for each node.
    let record = match agent.op {
        Op::View(ViewOp::Get(_) | ViewOp::Set(_) | ViewOp::Swap(_) | ViewOp::Leaf) => {
            book.layouts.iter().map(|layout| layout.record.nodes()).max().unwrap_or(0)
        }
        _ => 0,
    };
    PORT_BYTES * (agent.inputs.len() + agent.outputs.len() + record) as u64
        + u64::from(agent.op == Op::Watch) * WATCH_BYTES
}

fn largest_agent(book: &Book) -> u64 {
    let mut largest = 0;
    book.defs.iter().for_each(|def| def.net.visit(&mut |agent, _| largest = largest.max(ports_bytes(book, agent))));
    largest
}

fn largest_rule(book: &Book, is_fused: &[bool]) -> u64 {
    let mut rules = vec![0; book.defs.len()];
    for id in Calls::new(book).only(|reference| !reference.is_closure).callees_first(book.ids()) {
        if is_fused.get(id.index()) == Some(&true) {
            rules[id.index()] = net_bytes(book, &book.def(id).net, &rules);
        }
    }
    // A rule that yields boxes its live wires. They are the parameters of a definition, as its results are ports.
    let most_params = book.defs.iter().map(|def| def.params + def.results.len()).max().unwrap_or(0);
    rules.into_iter().max().unwrap_or(0) + PORT_BYTES * most_params as u64
}

fn net_bytes(book: &Book, net: &Net, rules: &[u64]) -> u64 {
    let agent_bytes = |agent: &Agent| match &agent.op {
        Op::Operate(_) | Op::CheckIndex | Op::Trace | Op::Era | Op::Which | Op::Open(_) => 0,
        Op::Text(text) => CHARACTER_BYTES * text.len() as u64,
        Op::Switch(switch) => {
            ports_bytes(book, agent) + switch.arms().map(|arm| net_bytes(book, arm, rules)).max().unwrap_or(0)
        }
        _ => ports_bytes(book, agent) + agent.callees().iter().map(|callee| rules[callee.index()]).sum::<u64>(),
    };
    net.agents.iter().map(agent_bytes).fold(0, u64::saturating_add)
}
