//! The event loop, which performs the effects that a program's actions ask for.

mod console;

pub use console::Console;

use crate::Error;
use crate::host::{Heap, expect};
use crate::machine::known::Known;
use crate::machine::term::Term;
use crate::net::{Book, DefId};

/// What a program can ask about its surroundings.
pub struct World {
    pub console: Console,
    /// The program's name, and then its arguments.
    pub arguments: Vec<std::ffi::OsString>,
    pub threads: usize,
}

/// Runs an action to its end, and gives the exit status.
///
/// An action is a closure that takes a continuation and answers `Emit` when it is done, `Halt` when it dies, or a
/// request: a constructor named after an effect, whose fields are the effect's arguments and then a continuation.
pub fn run(heap: &mut Heap, book: &Book, world: &World, action: Term, finish: DefId) -> Result<u8, Error> {
    let finish = heap.closure(finish)?;
    let mut step = heap.apply(action, finish)?;
    loop {
        let id = heap.constructor(step)?;
        expect((id.0 as usize) < book.constructors.len())?;
        match (book.constructor(id).name.as_str(), &heap.open(step)?[..]) {
            ("Emit", &[result]) => {
                heap.erase(result);
                return Ok(0);
            }
            ("Halt", &[code, message]) => {
                world.console.write_error(&[heap.text(message)?, b"\n".into()].concat())?;
                heap.erase(message);
                return Ok(code.payload() as u8);
            }
            ("IO.print", &[text, continuation]) => {
                world.console.write(&[heap.text(text)?, b"\n".into()].concat())?;
                heap.erase(text);
                let unit = heap.make(Known::Unit, &[])?;
                step = heap.apply(continuation, unit)?;
            }
            (name, _) => return Err(Error::FailStop(format!("the effect `{name}` is not supported"))),
        }
    }
}
