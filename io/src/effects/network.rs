//! Effects on sockets. Those that wait for a peer always give way, so that a busy peer cannot starve a timer; a send
//! gives way only if there is no room.

use std::io::{Error, ErrorKind, Result};
use std::time::Instant;

use super::{Handled, milliseconds};
use crate::reactor::Attempt;
use crate::system::{Sockets, address};
use crate::table::Handle;
use crate::value::{Answer, Encode, Held, Payload, Text};
use crate::{Continuation, EventLoop, Next};

/// Turns "would block" from a failure into an absence.
fn if_ready<T>(result: Result<T>) -> Option<Result<T>> {
    (!result.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)).then_some(result)
}

/// An attempt that answers the handle again, beside the operation's result.
fn on<T: Encode + Send + 'static>(
    socket: Held,
    mut operation: impl FnMut(&mut Sockets) -> Result<T> + 'static,
) -> Attempt {
    Box::new(move |sockets| Some(Box::new((socket, if_ready(operation(sockets))?)) as Answer))
}

fn wait(io: &mut EventLoop, socket: Handle, then: Continuation, attempt: Attempt) -> Handled {
    io.reactor.await_socket(then, socket, None, attempt);
    Ok(Next::GiveWay)
}

fn try_then_wait(io: &mut EventLoop, socket: Handle, then: Continuation, mut attempt: Attempt) -> Handled {
    match attempt(&mut io.reactor.sockets) {
        Some(answer) => io.resume(then, &*answer),
        None => wait(io, socket, then, attempt),
    }
}

/// Makes a socket for an address.
fn create(
    io: &mut EventLoop,
    (host, port): (Text, u32),
    make: fn(&mut Sockets, std::net::SocketAddrV4) -> Result<Handle>,
) -> Result<Handle> {
    make(&mut io.reactor.sockets, address(&host.0, port)?)
}

pub fn listen(io: &mut EventLoop, place: (Text, u32), then: Continuation) -> Handled {
    let listener = create(io, place, Sockets::listen);
    io.resume(then, &listener)
}

pub fn accept(io: &mut EventLoop, (listener,): (Held,), then: Continuation) -> Handled {
    wait(io, listener.handle, then, on(listener, move |sockets| sockets.accept(listener.handle)))
}

pub fn connect(io: &mut EventLoop, place: (Text, u32), then: Continuation) -> Handled {
    let started = create(io, place, Sockets::start_connecting);
    let Ok(socket) = started else { return io.resume(then, &started) };
    let finish = move |sockets: &mut Sockets| Some(Box::new(if_ready(sockets.finish_connecting(socket))?) as Answer);
    wait(io, socket, then, Box::new(finish))
}

pub fn send<P: Payload>(io: &mut EventLoop, (socket, data): (Held, P::Outgoing), then: Continuation) -> Handled {
    let (bytes, mut sent) = (P::to_bytes(data), 0);
    let send =
        move |sockets: &mut Sockets| sockets.send(socket.handle, bytes.as_ref().map_err(|&errno| errno)?, &mut sent);
    try_then_wait(io, socket.handle, then, on(socket, send))
}

pub fn receive<P: Payload>(io: &mut EventLoop, (socket, max): (Held, u32), then: Continuation) -> Handled {
    wait(
        io,
        socket.handle,
        then,
        on(socket, move |sockets| sockets.receive(socket.handle, max, P::UNIT).map(P::from_bytes)),
    )
}

pub fn poll(io: &mut EventLoop, (socket, max, ms): (Held, u32, u32), then: Continuation) -> Handled {
    let deadline = Instant::now() + milliseconds(ms);
    let poll = move |sockets: &mut Sockets| match if_ready(sockets.receive(socket.handle, max, Text::UNIT).map(Text)) {
        None if Instant::now() < deadline => Err(Error::from(ErrorKind::WouldBlock)),
        received => received.transpose(),
    };
    io.reactor.await_socket(then, socket.handle, Some(deadline), on(socket, poll));
    Ok(Next::GiveWay)
}

pub fn bind(io: &mut EventLoop, place: (Text, u32), then: Continuation) -> Handled {
    let socket = create(io, place, Sockets::bind);
    io.resume(then, &socket)
}

pub fn send_to(io: &mut EventLoop, (socket, host, port, data): (Held, Text, u32, Text), then: Continuation) -> Handled {
    let send = move |sockets: &mut Sockets| sockets.send_to(socket.handle, address(&host.0, port)?, &data.0);
    try_then_wait(io, socket.handle, then, on(socket, send))
}

/// The sender's host and port, and the data.
fn datagram(sockets: &Sockets, socket: Handle, max: u32) -> Result<(Text, (u32, Text))> {
    let (sender, bytes) = sockets.receive_from(socket, max)?;
    Ok((Text(sender.ip().to_string().into()), (sender.port().into(), Text(bytes))))
}

pub fn receive_from(io: &mut EventLoop, (socket, max): (Held, u32), then: Continuation) -> Handled {
    wait(io, socket.handle, then, on(socket, move |sockets| datagram(sockets, socket.handle, max)))
}

pub fn poll_datagram(io: &mut EventLoop, (socket, max): (Held, u32), then: Continuation) -> Handled {
    let received = if_ready(datagram(&io.reactor.sockets, socket.handle, max)).transpose();
    io.resume(then, &(socket, received))
}

pub fn close(io: &mut EventLoop, (socket,): (Handle,), then: Continuation) -> Handled {
    io.reactor.close_socket(socket);
    io.resume(then, &())
}
