//! `bend build`, and what it builds.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Finished, bend, repository};

const ECHO: &str = "import Base
def main() -> IO(Unit):
  do IO<Unit>:
    words: List<String> <- IO.args()
    threads: U32 <- IO.thread_count()
    IO.print(U32.show(threads) ++ List.show(~&1, ~String, ~(word => word), words))
    IO.exit(7)
";

/// With no compiler, no cache and no home.
fn alone(folder: &TempDir, line: &str) -> Finished {
    let mut command = Command::new("/bin/sh");
    Finished::of(command.args(["-c", line]).current_dir(folder).env_clear().env("PATH", "/nowhere"))
}

#[test]
fn an_executable_needs_neither_its_source_nor_a_compiler() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("echo.bend"), ECHO).unwrap();
    assert_eq!(Finished::of(bend("echo.bend -o echo -o twin").current_dir(&folder)).success(), "");
    fs::remove_file(path("echo.bend")).unwrap();

    let finished = alone(&folder, "./twin run --threads 3 --gpu off --help -- --threads 9");
    assert_eq!(
        (finished.status, &*finished.stdout),
        (Some(7), "3[./twin, run, --help, --threads, 9]\n"),
        "{finished:?}"
    );
    assert!(alone(&folder, "./echo --bend-help").success().contains("--threads N"));
    assert!(alone(&folder, "./echo --threads 0").stderr.starts_with("bend: --threads takes a number"));

    let mut bytes = fs::read(path("echo")).unwrap();
    let inside = bytes.len() - 1000;
    bytes[inside] ^= 1;
    // Another thread's child may hold a file that this process writes, and the system will not run it meanwhile.
    fs::write(path("flipped"), bytes).unwrap();
    let finished = alone(&folder, "/bin/cp flipped echo && ./echo");
    assert_eq!(finished.stderr, "bend: this executable is damaged: build it again\n");
}

#[test]
fn a_native_executable_computes_what_a_run_does() {
    let (folder, stencil) = (TempDir::new().unwrap(), repository().join("tests/run/stencil.bend"));
    Finished::of(bend("build --native").arg(&stencil).current_dir(&folder)).success();
    let expected = crate::support::promised_output(&fs::read_to_string(stencil).unwrap());
    assert_eq!(alone(&folder, "./stencil --threads 2").success(), expected);
}

#[test]
fn an_output_that_would_do_harm_is_refused() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("echo.bend"), ECHO).unwrap();
    let refusals = [
        ("-o ./echo.bend", "it names a source file"),
        ("-o .", "it is not a regular file"),
        ("-o absent/echo", "there is no such folder"),
        ("-o echo.js", "no JavaScript"),
        ("-o echo argument", "cannot be used with"),
    ];
    for (words, reason) in refusals {
        let finished = Finished::of(bend(&format!("echo.bend {words}")).current_dir(&folder));
        assert!(finished.status == Some(1) && finished.stderr.contains(reason), "{finished:?}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
