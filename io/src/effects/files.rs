//! Effects on files.

use super::Handled;
use crate::system::Files;
use crate::table::Handle;
use crate::value::{Bytes, Encode, Held, Payload, Text};
use crate::{Continuation, EventLoop};

/// Answers the handle again, beside the operation's result.
fn operate<T: Encode + Send + 'static>(
    io: &mut EventLoop,
    file: Held,
    then: Continuation,
    operation: impl FnOnce(&Files) -> std::io::Result<T> + Send + 'static,
) -> Handled {
    let files = io.files.clone();
    io.offload(then, move || (file, operation(&files)))
}

pub fn open(io: &mut EventLoop, (path, mode): (Text, Text), then: Continuation) -> Handled {
    let files = io.files.clone();
    io.offload(then, move || files.open(&path.0, &mode.0))
}

pub fn read<P: Payload>(io: &mut EventLoop, (file, max): (Held, u32), then: Continuation) -> Handled {
    operate(io, file, then, move |files| files.read(file.handle, max, P::UNIT).map(P::from_bytes))
}

pub fn read_at(io: &mut EventLoop, (file, offset, max): (Held, u32, u32), then: Continuation) -> Handled {
    operate(io, file, then, move |files| files.read_at(file.handle, offset, max).map(Bytes))
}

pub fn size(io: &mut EventLoop, (file,): (Held,), then: Continuation) -> Handled {
    operate(io, file, then, move |files| files.size(file.handle))
}

pub fn write<P: Payload>(io: &mut EventLoop, (file, data): (Held, P::Outgoing), then: Continuation) -> Handled {
    operate(io, file, then, move |files| files.write(file.handle, &P::to_bytes(data)?))
}

pub fn close(io: &mut EventLoop, (file,): (Handle,), then: Continuation) -> Handled {
    let files = io.files.clone();
    io.offload(then, move || files.close(file))
}
