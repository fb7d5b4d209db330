//! Ctrl-C, and readers that go away.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use crate::support::{EMULATOR, Finished, bend, eventually, scratch};
use crate::{BACK_ENDS, HELLO, assert_refused, wrapped};

/// It prints a line, and then works for ever. With an argument, it prints for ever.
const ENDLESS: &str = r#"import Base

@unsafe
def spin(+n: U32) -> U32:
  if U32.is_zero(n): 0
  else: spin(n * 5 + 2)

@unsafe
def chatter(+n: U32) -> IO(Unit):
  do IO<Unit>:
    IO.print(U32.show(n))
    chatter(n + 1)

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print("started")
    arguments: List<String> <- IO.args()
    match arguments:
      case [_]: IO.print(U32.show(spin(1)))
      case _: chatter(0)
"#;

/// As a terminal does it, to the whole process group; or to the one process.
fn interrupt(mut child: Child, whole_group: bool) {
    let target = format!("{}{}", if whole_group { "-" } else { "" }, child.id());
    assert!(Command::new("sh").args(["-c", "kill -INT \"$0\"", &target]).status().unwrap().success());
    eventually(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

/// A shell's background jobs ignore the signal, and would pass that on.
fn interruptible(command: &Command) -> Command {
    let mut wrapped = wrapped(&["env", "--default-signal=INT"], command);
    wrapped.process_group(0);
    wrapped
}

fn first_line(child: &mut Child) -> String {
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap()
}

#[test]
fn ctrl_c_stops_a_run_whose_output_has_been_delivered() {
    let path = scratch("endless.bend", ENDLESS);
    for words in BACK_ENDS {
        let mut child = interruptible(bend(words).arg(&path)).stdout(Stdio::piped()).spawn().unwrap();
        assert_eq!(first_line(&mut child), "started");
        interrupt(child, false);
    }
}

#[test]
fn ctrl_c_stops_the_compiler() {
    let alone = ["run-c", "run-c --profile", "build", EMULATOR].map(|words| (words, false));
    for (words, whole_group) in [("run-c", true), (EMULATOR, true)].into_iter().chain(alone) {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("main.bend"), HELLO).unwrap();
        // As with gcc, the work is done by a child of the program that was started.
        fs::write(path("compiler"), "sh -c 'echo $$ >> processes; exec sleep 300'; exit 1").unwrap();
        let processes = || fs::read_to_string(path("processes")).unwrap_or_default();
        let mut command = interruptible(bend(words).arg("main.bend").env("BEND_CACHE", path("cache")));
        let child = command.current_dir(&folder).env("CC", "sh compiler").env("CXX", "sh compiler").spawn().unwrap();
        eventually(|| !processes().is_empty());
        interrupt(child, whole_group);
        // An orphan that has ended is a zombie until someone collects it.
        let is_alive = |id| fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|state| !state.contains(") Z "));
        eventually(|| !processes().lines().map(str::to_owned).any(is_alive));
        eventually(|| fs::read_dir(path("cache/compiled")).unwrap().next().is_none());
    }
}

#[test]
fn a_reader_that_goes_away_ends_any_command_without_a_panic() {
    let path = scratch("chatter.bend", ENDLESS);
    let closed = |command: &mut Command| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_refused(&Finished::of(command.stdout(writer)), &["bend: a short write"]);
    };
    for words in ["run-rs", "run", "gen-net", "gen-c", "gen-cu"] {
        closed(bend(words).arg(&path).args(words.starts_with("run").then_some("print")));
    }
    closed(bend("check").arg(scratch("closed.bend", HELLO)));
    for words in ["base", "version", "--help"] {
        closed(&mut bend(words));
    }
}
