//! Effects on this process, its standard streams and its children.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::{Handled, milliseconds};
use crate::system::run_process;
use crate::value::{Arguments, Text};
use crate::{Continuation, EventLoop, Next};
use bend_machine::term::Term;

fn line(Text(mut bytes): Text) -> Vec<u8> {
    bytes.push(b'\n');
    bytes
}

pub fn print(io: &mut EventLoop, (text,): (Text,), then: Continuation) -> Handled {
    write(io, (Text(line(text)),), then)
}

pub fn write(io: &mut EventLoop, (text,): (Text,), then: Continuation) -> Handled {
    io.world.speaker().map_or(Ok(()), |console| console.write(&text.0))?;
    io.resume(then, &())
}

pub fn print_error(io: &mut EventLoop, (text,): (Text,), then: Continuation) -> Handled {
    io.world.speaker().map_or(Ok(()), |console| console.write_error(&line(text)))?;
    io.resume(then, &())
}

/// A status has eight bits, and a code that does not fit must not pass for success. A failure ends every rank.
fn exit_with(io: &EventLoop, code: u32, message: &[u8]) -> Next {
    let status = (code as u8).max((code != 0).into());
    if status != 0 {
        io.world.ranks.fail(status, &String::from_utf8_lossy(message));
    }
    Next::Exit(status)
}

pub fn die(io: &mut EventLoop, fields: &[Term]) -> Handled {
    let (code, message): (u32, Text) = Arguments::take(io.heap, fields)?;
    let exit = exit_with(io, code, &message.0);
    if !io.book.exports.is_empty() {
        io.ending.last_words = format!(": {}", String::from_utf8_lossy(&message.0));
        return Ok(exit);
    }
    io.world.speaker().map_or(Ok(()), |console| console.write_error(&line(message))).map(|()| exit)
}

pub fn exit(io: &mut EventLoop, (code,): (u32,), Continuation(unused): Continuation) -> Handled {
    io.heap.erase(unused);
    Ok(exit_with(io, code, &[]))
}

pub fn arguments(io: &mut EventLoop, (): (), then: Continuation) -> Handled {
    let arguments: Vec<_> = io.world.arguments.iter().map(|argument| Text(argument.as_bytes().into())).collect();
    io.resume(then, &arguments)
}

pub fn variable(io: &mut EventLoop, (name,): (Text,), then: Continuation) -> Handled {
    let value = std::env::var_os(OsStr::from_bytes(&name.0)).map(|value| Text(value.into_vec()));
    io.resume(then, &value.ok_or(std::io::Error::from(Errno::NOENT)))
}

pub fn random(io: &mut EventLoop, (): (), then: Continuation) -> Handled {
    io.offload(then, || getrandom::u32().map_err(std::io::Error::from))
}

pub fn now(io: &mut EventLoop, (): (), then: Continuation) -> Handled {
    let time = clock_gettime(ClockId::Monotonic);
    io.resume(then, &(time.tv_sec as u64 * 1000 + time.tv_nsec as u64 / 1_000_000))
}

pub fn thread_count(io: &mut EventLoop, (): (), then: Continuation) -> Handled {
    io.resume(then, &(io.world.threads as u32))
}

pub fn run(
    io: &mut EventLoop,
    (program, arguments, input, max_output, timeout): (Text, Vec<Text>, Text, u32, u32),
    then: Continuation,
) -> Handled {
    let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.0).collect();
    io.offload(then, move || {
        let finished = run_process(&program.0, &arguments, &input.0, max_output as usize, milliseconds(timeout));
        finished.map(|(status, [output, errors])| (status, (Text(output), Text(errors))))
    })
}
