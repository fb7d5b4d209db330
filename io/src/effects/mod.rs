//! What each request does. An effect is a function of the loop, its arguments and its continuation.

/// The [`Handler`] that decodes an effect's arguments for it.
macro_rules! effect {
    ($effect:expr) => {
        |event_loop, fields| perform(event_loop, fields, $effect)
    };
}

mod computations;
mod data;
mod files;
mod network;
mod process;
pub(super) mod ranks;

use std::time::Duration;

use self::data::{NPZ, SAFETENSORS};
use super::value::{Arguments, Bytes, Text};
use super::{Continuation, EventLoop, Next};
use bend_machine::term::{Tag, Term};
use bend_runtime::Error;
use bend_runtime::host::expect;

/// Performs a request, and uses its fields up.
pub(super) type Handler = fn(&mut EventLoop, &[Term]) -> Handled;

type Handled = Result<Next, Error>;

/// The handler for the constructor of this name.
pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "Emit" => computations::end,
        bend_net::interface::RETURN => computations::give_result,
        "Halt" => process::die,

        "IO.spawn" => effect!(computations::spawn),
        "IO.sleep" => effect!(computations::sleep),
        "Chan.new" => effect!(computations::new_channel),
        "Chan.send" => effect!(computations::send),
        "Chan.recv" => effect!(computations::receive),
        "Chan.close" => effect!(computations::close),

        "IO.print" => effect!(process::print),
        "IO.write" => effect!(process::write),
        "IO.print_err" => effect!(process::print_error),
        "IO.args" => effect!(process::arguments),
        "IO.get_env" => effect!(process::variable),
        "IO.random_u32" => effect!(process::random),
        "IO.now" => effect!(process::now),
        "IO.thread_count" => effect!(process::thread_count),
        "IO.exit" => effect!(process::exit),
        "Process.run" => effect!(process::run),

        "File.open" => effect!(files::open),
        "File.read" => effect!(files::read::<Text>),
        "File.read_bytes" => effect!(files::read::<Bytes>),
        "File.read_at" => effect!(files::read_at),
        "File.size" => effect!(files::size),
        "File.write" => effect!(files::write::<Text>),
        "File.write_bytes" => effect!(files::write::<Bytes>),
        "File.close" => effect!(files::close),

        "$Npy.read" => effect!(data::read_npy),
        "$Npy.load" => effect!(data::load_npy),
        "$Npy.write" => effect!(data::write_npy),
        "$Png.read" => effect!(data::read_png),
        "$Png.write" => effect!(data::write_png),
        "$Csv.read" => effect!(data::read_csv),
        "$Csv.write" => effect!(data::write_csv),
        "$Npz.read" => effect!(|io, arguments, then| NPZ.read(io, arguments, then)),
        "$Npz.read_all" => effect!(|io, arguments, then| NPZ.read_all(io, arguments, then)),
        "Npz.write" => effect!(|io, arguments, then| NPZ.write(io, arguments, then)),
        "$Safetensors.read" => effect!(|io, arguments, then| SAFETENSORS.read(io, arguments, then)),
        "$Safetensors.read_all" => effect!(|io, arguments, then| SAFETENSORS.read_all(io, arguments, then)),
        "Safetensors.write" => effect!(|io, arguments, then| SAFETENSORS.write(io, arguments, then)),
        "$Raw.load" => effect!(data::load_raw),
        "$Raw.load_range" => effect!(data::load_range),
        "$Raw.read_input" => effect!(data::read_input),
        "$Raw.save" => effect!(data::save_raw),
        "$Raw.save_range" => effect!(data::save_range),
        "$Raw.write_output" => effect!(data::write_output),
        "Raw.size" => effect!(data::length),

        "TCP.listen" => effect!(network::listen),
        "TCP.accept" => effect!(network::accept),
        "TCP.connect" => effect!(network::connect),
        "TCP.send" => effect!(network::send::<Text>),
        "TCP.send_bytes" => effect!(network::send::<Bytes>),
        "TCP.recv" => effect!(network::receive::<Text>),
        "TCP.recv_bytes" => effect!(network::receive::<Bytes>),
        "TCP.poll" => effect!(network::poll),
        "UDP.bind" => effect!(network::bind),
        "UDP.send_to" => effect!(network::send_to),
        "UDP.recv_from" => effect!(network::receive_from),
        "UDP.poll" => effect!(network::poll_datagram),
        "Socket.close" | "Listener.close" => effect!(network::close),
        _ => return ranks::handler(name),
    })
}

/// Checks the fields against the effect's signature, since a net that was written by hand may hold anything.
fn perform<A: Arguments>(
    event_loop: &mut EventLoop,
    fields: &[Term],
    effect: impl FnOnce(&mut EventLoop, A, Continuation) -> Handled,
) -> Handled {
    expect(fields.last().is_some_and(|last| last.tag() == Tag::CLOSURE))?;
    let count = fields.len() - 1;
    let arguments = A::take(event_loop.heap, &fields[..count])?;
    effect(event_loop, arguments, Continuation(fields[count]))
}

fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}
