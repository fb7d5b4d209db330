//! Effects that start, end and order computations.

use std::time::Instant;

use super::{Handled, milliseconds};
use crate::channels::{Received, Sent};
use crate::table::Handle;
use crate::value::Arguments;
use crate::{Continuation, EventLoop, Next};
use bend_machine::term::Term;

const NOTHING: Option<Term> = None;

pub fn end(io: &mut EventLoop, fields: &[Term]) -> Handled {
    let (result,) = Arguments::take(io.heap, fields)?;
    io.heap.erase(result);
    Ok(Next::GiveWay)
}

pub fn give_result(io: &mut EventLoop, fields: &[Term]) -> Handled {
    let (result,) = Arguments::take(io.heap, fields)?;
    io.ending.result = Some(result);
    Ok(Next::GiveWay)
}

pub fn spawn(io: &mut EventLoop, (action,): (Term,), then: Continuation) -> Handled {
    io.spawn(action)?;
    io.resume(then, &())
}

pub fn sleep(io: &mut EventLoop, (ms,): (u32,), then: Continuation) -> Handled {
    io.reactor.await_time(then, Instant::now() + milliseconds(ms));
    Ok(Next::GiveWay)
}

pub fn new_channel(io: &mut EventLoop, (room,): (u32,), then: Continuation) -> Handled {
    let channel = io.channels.open(room as usize);
    io.resume(then, &channel)
}

pub fn send(io: &mut EventLoop, (channel, value): (Handle, Term), then: Continuation) -> Handled {
    match io.channels.send(channel, then, value) {
        Sent::Refused { sender, value } => {
            io.heap.erase(value);
            io.resume(sender, &false)
        }
        Sent::Delivered { sender, receiver, value } => {
            io.wake(receiver, &Some(value))?;
            io.resume(sender, &true)
        }
        Sent::Buffered { sender } => io.resume(sender, &true),
        Sent::Waiting => Ok(Next::GiveWay),
    }
}

pub fn receive(io: &mut EventLoop, (channel,): (Handle,), then: Continuation) -> Handled {
    match io.channels.receive(channel, then) {
        Received::Value { receiver, value, sender } => {
            if let Some(sender) = sender {
                io.wake(sender, &true)?;
            }
            io.resume(receiver, &Some(value))
        }
        Received::Closed { receiver } => io.resume(receiver, &NOTHING),
        Received::Waiting => Ok(Next::GiveWay),
    }
}

pub fn close(io: &mut EventLoop, (channel,): (Handle,), then: Continuation) -> Handled {
    let (senders, receivers) = io.channels.close(channel);
    for (sender, value) in senders {
        io.heap.erase(value);
        io.wake(sender, &false)?;
    }
    for receiver in receivers {
        io.wake(receiver, &NOTHING)?;
    }
    io.resume(then, &())
}
