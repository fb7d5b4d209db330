//! What `docs/trust.md` promises.

mod cache;
mod generated;
mod idle;
mod interruptions;
mod limits;
mod memory;
mod mutated;
mod sources;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use bend_fuzz::bend::Bend;
use support::Finished;

const BINARY: &str = env!("CARGO_BIN_EXE_bend");
const HELLO: &str = "import Base\n\ndef main() -> IO(Unit):\n  IO.print(\"hello\")\n";
const BACK_ENDS: [&str; 4] = ["run-rs", "run-c", "run", support::EMULATOR];

fn bend_to_fuzz() -> Bend {
    Bend::new(Path::new(BINARY)).unwrap()
}

/// The same command, as the last arguments of another.
fn wrapped(wrapper: &[&str], command: &Command) -> Command {
    let mut wrapped = Command::new(wrapper[0]);
    wrapped.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    wrapped.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapped.current_dir(support::repository());
    wrapped
}

/// The same command, under a limit such as `-v 2000000`.
fn under_ulimit(limit: &str, command: &Command) -> Command {
    wrapped(&["sh", "-c", &format!("ulimit {limit} && exec \"$@\""), "sh"], command)
}

/// It must fail with status 1, and its message must have each of the `words`.
#[track_caller]
fn assert_refused(finished: &Finished, words: &[&str]) {
    assert!(finished.status == Some(1) && words.iter().all(|words| finished.stderr.contains(words)), "{finished:?}");
}
