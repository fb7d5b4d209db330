//! Effects between ranks: a program's own messages, and those of which Base makes its spread tensors.
//!
//! None gives way, so every rank reaches them in the order of the program.

mod files;
mod halos;
mod message;
mod slabs;

use bend_ranks::Channel;

use self::message::{Message, Shown};
use super::{Handled, Handler, perform};
use crate::data::Dtype;
use crate::value::Sample;
use crate::{Continuation, EventLoop};
use bend_machine::geometry::View;
use bend_machine::term::Term;
use bend_runtime::Error;

pub fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "Ranks.rank" => effect!(|io, (), then| io.resume(then, &io.world.ranks.rank())),
        "Ranks.size" => effect!(|io, (), then| io.resume(then, &io.world.ranks.size())),
        "$Ranks.send" => effect!(send),
        "$Ranks.receive" => effect!(receive),
        "$Ranks.broadcast" => effect!(broadcast),
        "$run.Spread.place" => effect!(|io, (), then| io.resume(then, &(io.world.ranks.rank(), io.world.ranks.size()))),
        "$Spread.send" => effect!(send_part),
        "$Spread.receive" => effect!(receive_part),
        "$run.Spread.broadcast" => effect!(broadcast_part),
        "$run.Spread.send_halos" => effect!(halos::send),
        "$run.Spread.edges" => effect!(halos::edges),
        "$Spread.read" => effect!(files::read),
        "$Spread.write" => effect!(files::write),
        _ => return None,
    })
}

fn stop(error: bend_ranks::Error) -> Error {
    Error::stated(&error.to_string())
}

/// A message of the program's own is part of no operation.
const SEND: &str = "Ranks.send";

fn send_cells(io: &mut EventLoop, to: u32, channel: Channel, operation: &str, view: View) -> Result<(), Error> {
    let cells = io.heap.cell_bytes(view)?;
    io.world.ranks.send(to, channel, &[&cells, &message::label(operation, view, &cells)?]).map_err(stop)
}

fn receive_cells(io: &EventLoop, from: u32, channel: Channel, operation: &str, like: View) -> Result<Message, Error> {
    Message::open(io.world.ranks.receive(from, channel).map_err(stop)?, from, operation, like)
}

/// A frozen tensor. One that has no cells may not have had its type's layout.
fn typed(io: &mut EventLoop, dtype: Dtype, frozen: Term) -> Result<View, Error> {
    Ok(View { cell: dtype.cell(), ..io.heap.tensor(frozen, dtype.cell())? })
}

fn send(io: &mut EventLoop, (dtype, to, frozen): (Dtype, u32, Term), then: Continuation) -> Handled {
    let view = typed(io, dtype, frozen)?;
    send_cells(io, to, Channel::Program, SEND, view)?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &())
}

fn receive(io: &mut EventLoop, (Sample { dtype, rank }, from): (Sample, u32), then: Continuation) -> Handled {
    let like = View { rank, ..View::line(0, dtype.cell()) };
    let message = receive_cells(io, from, Channel::Program, SEND, like)?;
    if message.shape.cell != like.cell {
        return Err(message::misfit(from, Shown(like), Shown(message.shape)));
    }
    io.resume(then, &message)
}

fn broadcast(io: &mut EventLoop, (dtype, root, frozen): (Dtype, u32, Term), then: Continuation) -> Handled {
    let view = typed(io, dtype, frozen)?;
    broadcast_from(io, ("Ranks.broadcast", root), (frozen, view), then)
}

/// The root gets nothing, since it has the tensor.
fn broadcast_from(
    io: &mut EventLoop,
    (operation, root): (&str, u32),
    own: (Term, View),
    then: Continuation,
) -> Handled {
    let (ranks, (frozen, view), mut bytes) = (&io.world.ranks, own, Vec::new());
    if root == ranks.rank() && ranks.size() > 1 {
        let cells = io.heap.cell_bytes(view)?;
        bytes = [&cells[..], &message::label(operation, view, &cells)?].concat();
    }
    let bytes = ranks.broadcast(root, bytes).map_err(stop)?;
    let received = (root != ranks.rank()).then(|| Message::open(bytes, root, operation, view)).transpose()?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &received)
}

fn send_part(io: &mut EventLoop, (operation, to, frozen): (String, u32, Term), then: Continuation) -> Handled {
    let view = io.heap.any_tensor(frozen)?;
    send_cells(io, to, Channel::Collective, &operation, view)?;
    io.heap.erase_now(frozen)?;
    io.resume(then, &())
}

fn receive_part(io: &mut EventLoop, (operation, from, like): (String, u32, Term), then: Continuation) -> Handled {
    let view = io.heap.any_tensor(like)?;
    let message = receive_cells(io, from, Channel::Collective, &operation, view)?;
    io.heap.erase_now(like)?;
    io.resume(then, &message)
}

fn broadcast_part(io: &mut EventLoop, (operation, frozen): (String, Term), then: Continuation) -> Handled {
    let view = io.heap.any_tensor(frozen)?;
    broadcast_from(io, (&operation, 0), (frozen, view), then)
}
