//! Keeps each `par` from firing on no indices, so that no back end need think of that.
//!
//! It comes after fusion, which could not merge two loops that each lay in an arm of a switch.

use crate::build::{Build, NO_SITE};
use crate::{Access, Agent, Book, Cell, Known, Net, Op, Par, ParKind, Port, Type, ViewOp};

pub fn skip_empty_loops(book: &mut Book) {
    for def in &mut book.defs {
        let (mut net, mut build) = (std::mem::take(&mut def.net), Build::within(std::mem::take(def)));
        visit(&mut net, &mut build);
        *def = crate::Def { net, ..build.def };
    }
}

fn visit(net: &mut Net, build: &mut Build) {
    let outer = std::mem::take(&mut build.agents);
    for mut agent in std::mem::take(&mut net.agents) {
        match &mut agent.op {
            Op::Switch(switch) => switch.arms_mut().for_each(|arm| visit(arm, build)),
            Op::Par(par) if may_be_empty(par, agent.inputs[0]) => agent = unless_empty(&agent, build),
            _ => {}
        }
        build.agents.push(agent);
    }
    net.agents = std::mem::replace(&mut build.agents, outer);
}

/// What makes a reduction, or a loop over parts, has seen to it that there is an index.
fn may_be_empty(par: &Par, count: Port) -> bool {
    let has_parts = par.views.iter().any(|view| view.axis().is_some());
    par.kind != ParKind::Reduce && !has_parts && count.bits().is_none_or(|count| count == 0)
}

fn unless_empty(agent: &Agent, build: &mut Build) -> Agent {
    let par = agent.par().expect("it is a `par`");
    let types: Vec<_> = agent.outputs.iter().map(|wire| build.def.wires[wire.index()]).collect();
    build.origin = agent.origin;
    let empty = |build: &mut Build| {
        let inputs = par.split_inputs(&agent.inputs);
        let mut arrays = Vec::new();
        for (&access, given) in par.views.iter().zip(&inputs.views) {
            match access {
                Access::Write(cell) => arrays.push(no_cells(build, cell)),
                Access::Update(_) => arrays.push(given[0]),
                Access::Read(_) | Access::Part(_) | Access::Share(_) | Access::Ragged(_) => {}
            }
        }
        match par.cell.filter(|_| arrays.is_empty()) {
            Some(_) if par.kind.deposits() => arrays.extend(inputs.own),
            Some(cell) => arrays.push(no_cells(build, cell)),
            None => {}
        }
        arrays
    };
    let full = |build: &mut Build| build.agent(agent.op.clone(), agent.inputs.clone(), &types);
    build.if_equal((agent.inputs[0], 0), &types, empty, full);
    Agent { outputs: agent.outputs.clone(), ..build.agents.pop().expect("the switch has just been added") }
}

/// A file that it is saved to says what type of number it would hold. No other layout of an empty slice is ever asked for.
fn no_cells(build: &mut Build, cell: Cell) -> Port {
    let sample = match cell {
        Cell::Wire(Type::Scalar(scalar)) => Port::sample(scalar),
        _ => Port::constructor(Known::Erased.into()),
    };
    build.view(ViewOp::NEW_SLICE, &[Port::u32(0), sample, NO_SITE], Type::Array)
}
