//! `bend run`: it starts in the reducer, and swaps the fused rules in when they are built.

mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bend_lang::{Disk, check, check_to_run};
use support::{Finished, bend, eventually, repository};
use tempfile::TempDir;

/// With an argument of `loop`, `deep`, `tree` or `closures`, it does about a million steps of that kind.
const SHAPES: &str = include_str!("tiers/shapes.bend");
const STEPS: u32 = 1 << 20;

/// Each of the shapes works this out.
fn expected() -> String {
    format!("{}\n", (0..STEPS).fold(0u32, |sum, i| sum.wrapping_add(i.wrapping_mul(i) ^ i)))
}

/// A program, with a cache and a folder for temporary files that nothing else uses.
struct Sandbox(TempDir);

impl Sandbox {
    fn new(program: &str) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        fs::write(sandbox.path("main.bend"), program).unwrap();
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, options: &str, argument: &str) -> Command {
        let mut command = bend(&format!("run --stats {options}"));
        command.arg(self.path("main.bend")).arg(argument);
        command.env("BEND_CACHE", self.path("cache")).env("TMPDIR", self.path("tmp"));
        command
    }

    /// A value for `CC` that runs these commands in the sandbox. It is never executed itself, as a file just written
    /// may still be open in another test's child.
    fn compiler(&self, commands: &str) -> String {
        let script = self.path("compiler");
        fs::write(&script, format!("cd \"$(dirname \"$0\")\"\n{commands}")).unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).unwrap();
        format!("sh {}", script.display())
    }

    /// The lengths of the names in the cache and among the temporary files. An entry's is 64.
    fn leavings(&self) -> Vec<usize> {
        let entries =
            ["cache/compiled", "tmp"].into_iter().flat_map(|folder| fs::read_dir(self.path(folder))).flatten();
        entries.map(|entry| entry.unwrap().file_name().len()).collect()
    }
}

#[test]
fn work_in_progress_moves_to_the_fused_rules() {
    const SWAP_AT: u64 = 100_000;
    let sandbox = Sandbox::new(SHAPES);
    for shape in ["loop", "deep", "tree", "closures"] {
        for threads in [1, 4] {
            let mut command = sandbox.run(&format!("--threads {threads}"), shape);
            let finished = Finished::of(command.env("BEND_SWAP_AT", SWAP_AT.to_string()));
            assert_eq!((finished.success(), finished.stat("live_at_exit")), (&*expected(), 0), "{shape}");
            // The reducer still has to return through the frames that it made, but it starts no other step.
            let interactions = finished.stat("interactions");
            assert!((SWAP_AT..2 * threads * SWAP_AT).contains(&interactions), "{shape}: {interactions}");
        }
    }
    let warm = Finished::of(&mut sandbox.run("", "loop"));
    assert!(warm.success() == expected() && warm.stat("interactions") < 100, "{warm:?}");
}

#[test]
fn a_short_run_starts_no_compiler() {
    let sandbox = Sandbox::new("import Base\n\ndef main() -> IO(Unit):\n  IO.print(U32.show(42))\n");
    let finished = Finished::of(sandbox.run("", "").env("CC", sandbox.compiler("touch started")));
    assert_eq!((finished.success(), sandbox.leavings()), ("42\n", vec![]));
    assert!(!sandbox.path("started").exists());
}

#[test]
fn a_build_outlives_its_run_and_serves_the_next() {
    let sandbox = Sandbox::new(SHAPES);
    let compiler = sandbox.compiler("echo >> starts; until [ -e go ]; do sleep 0.02; done; exec cc \"$@\"");
    // These return, with their pipes closed, though the compiler has yet to be let go.
    let run = || Finished::of(sandbox.run("--threads 1", "loop").env("CC", &compiler));
    for _ in 0..2 {
        let cold = run();
        assert!(cold.success() == expected() && cold.stat("interactions") > STEPS.into(), "{cold:?}");
        eventually(|| sandbox.path("starts").exists());
    }
    fs::write(sandbox.path("go"), "").unwrap();
    eventually(|| sandbox.leavings().iter().all(|&length| length == 64));
    assert!(run().stat("interactions") < 100);
    // Each entry was made once, whether it is a unit or the library. One more is their source.
    assert_eq!(fs::read_to_string(sandbox.path("starts")).unwrap(), "\n".repeat(sandbox.leavings().len() - 1));
}

#[test]
fn a_run_that_is_killed_takes_its_compiler_with_it() {
    let sandbox = Sandbox::new(SHAPES);
    let compiler = sandbox.compiler("echo $$ > draft; mv draft process; exec sleep 1000");
    let mut running = sandbox.run("", "loop").env("CC", compiler).env("BEND_SWAP_AT", "0").spawn().unwrap();
    eventually(|| sandbox.path("process").exists());
    running.kill().unwrap();
    running.wait().unwrap();
    let process = Path::new("/proc").join(fs::read_to_string(sandbox.path("process")).unwrap().trim());
    eventually(|| !process.exists() && sandbox.leavings().is_empty());
}

#[test]
fn a_compiler_that_fails_costs_one_line() {
    let sandbox = Sandbox::new(SHAPES);
    let mut command = sandbox.run("", "tree");
    command.env("CC", sandbox.compiler("echo no licence >&2; exit 1")).env("BEND_SWAP_AT", "1000");
    let finished = Finished::of(&mut command);
    assert_eq!((finished.success(), sandbox.leavings()), (&*expected(), vec![]));
    let notes: Vec<_> = finished.stderr.lines().filter(|line| line.starts_with("bend: ")).collect();
    assert!(
        matches!(notes[..], [note] if note.contains("using the reducer") && note.ends_with("no licence")),
        "{notes:?}"
    );
}

#[test]
fn the_swap_needs_no_cache() {
    let sandbox = Sandbox::new(SHAPES);
    fs::write(sandbox.path("cache"), "a file, where the folder should be").unwrap();
    let finished = Finished::of(sandbox.run("", "loop").env("BEND_SWAP_AT", "1000"));
    assert!(finished.success() == expected() && finished.stat("interactions") < 100_000, "{finished:?}");
    assert_eq!(sandbox.leavings(), [0usize; 0]);
}

#[test]
fn a_loop_in_the_reducer_needs_no_more_memory_as_it_goes() {
    for shape in ["loop", "tree", "closures"] {
        let finished = Finished::of(bend("run-rs --max-memory 1MB --threads 2 tests/tiers/shapes.bend").arg(shape));
        assert_eq!(finished.success(), expected(), "{shape}");
    }
}

/// The lambdas run once. A fused rule applies them, and they call others, of which one forks.
#[test]
fn much_code_that_runs_once_is_left_to_the_reducer() {
    const COUNT: u32 = 3000;
    let numbers: Vec<_> = (0..COUNT).map(|number| number.to_string()).collect();
    let before_main = SHAPES.split("def main").next().unwrap();
    let program = before_main.to_owned() + &include_str!("tiers/cold.bend").replace("NUMBERS", &numbers.join(", "));
    let sandbox = Sandbox::new(&program);
    let source = support::run("gen-c", sandbox.path("main.bend"));
    assert!(!source.success().contains(&format!("{}u", COUNT - 1)));

    let sum: u32 = expected().trim().parse().unwrap();
    let folded = (0..COUNT).fold(sum, |x, number| x.wrapping_mul(3).wrapping_add(number));
    let interactions = [1, 4].map(|threads| {
        let finished = support::run(&format!("run-c --stats --threads {threads}"), sandbox.path("main.bend"));
        assert_eq!((finished.success().trim().parse(), finished.stat("live_at_exit")), (Ok(folded), 0));
        finished.stat("interactions")
    });
    assert!(interactions[0] == interactions[1] && interactions[0] < 2 * u64::from(COUNT), "{interactions:?}");
}

#[test]
fn an_excerpt_of_base_gives_the_nets_that_all_of_it_does() {
    let folders = ["tests/run", "tests/effects", "tests/elaboration/programs", "bench/programs/loops", "examples"];
    let entries = folders.map(|folder| repository().join(folder).read_dir().unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension() == Some("bend".as_ref())) {
        let (part, whole) = (check_to_run(&path, &Disk).unwrap(), check(&path, &Disk).unwrap());
        let imports = fs::read_to_string(&path).unwrap().lines().filter(|line| line.starts_with("import ")).count();
        assert!(imports != 1 || part.defs().count() < whole.defs().count(), "{} took all of Base", path.display());
        // The instances that Base's own kernels ask for take numbers too.
        let [part, whole] = [part, whole].map(|checked| {
            let text = checked.lower().unwrap().map(|book| book.to_string()).unwrap_or_default();
            text.split('$').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit())).collect::<String>()
        });
        assert!(part == whole, "{}", path.display());
    }
}
