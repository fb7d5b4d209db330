//! A program that waits uses no CPU.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use crate::support::{bend, eventually, scratch};

/// Its forks start the workers, and its output the thread that flushes.
const SLEEPER: &str = "import Base

def leaves(depth: Nat) -> U32:
  match depth:
    case 0n: 1
    case 1n++p:
      a b = leaves(p) leaves(p)
      a + b

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print(U32.show(leaves(12n)))
    IO.sleep(150000)
";

/// The kernel counts each time that a thread is given a CPU.
#[test]
fn no_thread_runs_while_a_program_sleeps() {
    let mut child =
        bend("run-rs --threads 8").arg(scratch("sleeper.bend", SLEEPER)).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "4096");
    let switches = || {
        let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap();
        let reports = threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
        let counts = |report: String| {
            report.lines().filter(|line| line.contains("ctxt_switches") || line.starts_with("State")).collect()
        };
        reports.map(counts).collect::<Vec<String>>()
    };
    eventually(|| {
        let before = switches();
        std::thread::sleep(Duration::from_millis(300));
        before.len() > 8 && before.iter().all(|thread| thread.contains("sleeping")) && switches() == before
    });
    child.kill().unwrap();
    child.wait().unwrap();
}
