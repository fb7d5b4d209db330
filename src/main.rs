//! The `bend` command.

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use bend_lang::{Colour, Disk};
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "bend", about)]
enum Command {
    /// Check a program and print the verdict
    Check { file: PathBuf },
}

fn main() -> ExitCode {
    let Command::Check { file } = Command::parse();
    match bend_lang::check(&file, &Disk).and_then(|program| program.verdict()) {
        Ok(()) => {
            println!("ALL PROOFS CHECK");
            ExitCode::SUCCESS
        }
        Err(failure) => {
            eprintln!("{}", failure.render(if stderr().is_terminal() { Colour::On } else { Colour::Off }));
            ExitCode::FAILURE
        }
    }
}
