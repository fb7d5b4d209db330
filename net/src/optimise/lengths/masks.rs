//! Writes out the mask of an index into an array whose length is a literal, so that a back end can reason about it.

use super::{Lengths, fold_lengths};
use crate::build::Build;
use crate::optimise::simplify::simplify;
use crate::{Axis, Book, DefId, Index, Net, Op, Port, ViewOp};

pub fn write_out_masks(book: &mut Book) {
    let (lengths, folded) = fold_lengths(book);
    for id in book.ids() {
        let mut def = std::mem::take(&mut book.defs[id.index()]);
        let (mut net, mut build) = (std::mem::take(&mut def.net), Build::within(def));
        write_out(&mut net, &mut build, &lengths, id);
        build.def.net = net;
        book.defs[id.index()] = build.def;
    }
    if !folded.is_empty() {
        simplify(book, &[]);
    }
}

fn write_out(net: &mut Net, build: &mut Build, lengths: &Lengths, id: DefId) {
    let outer = std::mem::take(&mut build.agents);
    for mut agent in std::mem::take(&mut net.agents) {
        match &mut agent.op {
            Op::Switch(switch) => switch.arms_mut().for_each(|arm| write_out(arm, build, lengths, id)),
            Op::View(
                ViewOp::Get(mode)
                | ViewOp::Set(mode)
                | ViewOp::Swap(mode)
                | ViewOp::GetFields(mode, _)
                | ViewOp::SetFields(mode, _),
            ) if *mode == Index::Masked => {
                if let Some(length) = lengths.literal(id, agent.inputs[0], Axis::FIRST) {
                    (*mode, build.origin) = (Index::Exact, agent.origin);
                    agent.inputs[1] = build.op("U32.and", &[agent.inputs[1], Port::u32(length - 1)]);
                }
            }
            _ => {}
        }
        build.agents.push(agent);
    }
    net.agents = std::mem::replace(&mut build.agents, outer);
}
