//! The `bend` command.

mod arguments;
mod commands;
mod executable;
mod format;
mod inherited;
mod library;
mod memory;
mod output;

use std::process::ExitCode;

use clap::error::ErrorKind;

use self::output::{Failure, print};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

/// The passes over nets recurse once for each nested match, and a pattern such as a long string nests many.
const STACK: usize = 128 << 20;

fn main() -> ExitCode {
    inherited::survive_file_size_limit();
    memory::stop_if_refused();
    ExitCode::from(stacker::grow(STACK, start).unwrap_or_else(Failure::report))
}

fn start() -> Result<u8, Failure> {
    if let Some(bundle) = bend_driver::Bundle::attached()? {
        return executable::run(bundle, std::env::args_os());
    }
    if let Some(status) = bend_driver::offer_as_builder() {
        return Ok(status);
    }
    arguments::parse(std::env::args_os().skip(1).collect()).map_or_else(|error| usage(&error), commands::execute)
}

fn usage(error: &clap::Error) -> Result<u8, Failure> {
    let text = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => print(&text),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => print(&text).map(|_| 1),
        _ => {
            let reason = text.trim_start_matches("error: ").lines().take_while(|line| !line.starts_with("Usage:"));
            let reason: Vec<_> =
                reason.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("For more")).collect();
            Err(Failure::new(format!("{} (see bend --help)", reason.join(" "))))
        }
    }
}
