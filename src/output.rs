//! What `bend` itself writes on the standard streams.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use bend_lang::Colour;

/// The text for standard error, of a command that exits with status 1.
pub struct Failure(String);

impl Failure {
    pub fn new(reason: impl Display) -> Failure {
        Failure(format!("bend: {reason}"))
    }

    /// Gives the exit status.
    pub fn report(self) -> u8 {
        bend_driver::say_once(&self.0, || eprint(format_args!("{}\n", self.0.trim_end())));
        1
    }
}

impl From<bend_driver::Error> for Failure {
    fn from(error: bend_driver::Error) -> Failure {
        Failure::new(error)
    }
}

impl From<bend_driver::CompileError> for Failure {
    fn from(error: bend_driver::CompileError) -> Failure {
        Failure::new(error)
    }
}

impl From<bend_lang::Failure> for Failure {
    fn from(failure: bend_lang::Failure) -> Failure {
        Failure(failure.render(colour_of(&io::stderr())))
    }
}

/// Writes the text with one final newline, and gives the exit status.
pub fn print(text: &str) -> Result<u8, Failure> {
    write(&format!("{}\n", text.trim_end_matches('\n')))
}

/// The same, with the text as it is.
pub fn write(text: &str) -> Result<u8, Failure> {
    // `Stdout` itself takes a stream that is not open for writing for one that took everything.
    let written = io::stdout().as_fd().try_clone_to_owned().and_then(|out| File::from(out).write_all(text.as_bytes()));
    written.map(|()| 0).map_err(|_| Failure::new("a short write on a standard stream"))
}

/// Unlike `eprint!`, it does not panic: with standard error gone, there is nowhere left to say so.
pub fn eprint(text: impl Display) {
    // In one piece, since other ranks may be writing too.
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

pub fn note(note: &str) {
    eprint(format_args!("bend: {note}\n"));
}

/// Follows the terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` is set.
pub fn colour_of(stream: &impl RawStream) -> Colour {
    if AutoStream::choice(stream) == ColorChoice::Never { Colour::Off } else { Colour::On }
}
