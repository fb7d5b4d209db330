//! The commands, their options and their errors.

mod support;

use support::{Finished, bend, run, scratch};

const HELLO: &str = "import Base\n\ndef main() -> IO(Unit):\n  IO.print(\"hello\")\n";

#[test]
fn a_file_alone_is_run_with_options_on_either_side() {
    let path = scratch("hello there.bend", HELLO);
    for words in ["", "run", "--threads 3", "run --sanitize --max-memory 1.5GiB"] {
        assert_eq!(run(words, &path).success(), "hello\n", "{words}");
    }
    assert!(Finished::of(bend("").arg(&path).arg("--check-only")).success().ends_with("ALL PROOFS CHECK\n"));
}

#[test]
fn without_a_c_compiler_run_falls_back_and_run_c_fails() {
    let path = scratch("no_compiler.bend", HELLO);
    let without = |words| Finished::of(bend(words).arg(&path).env("PATH", "").env_remove("CC"));
    let fallback = without("run");
    assert_eq!((fallback.success(), fallback.stderr.lines().count()), ("hello\n", 1));
    let refusal = without("run-c");
    assert!(refusal.status == Some(1) && refusal.stderr.contains("no C compiler found"), "{refusal:?}");
}

#[test]
fn a_main_that_cannot_be_compiled_is_printed_by_the_evaluator() {
    let path = scratch("symbolic.bend", "import Base\n\ndef main() -> Nat -> Nat:\n  n => Nat.add(2n, n)\n");
    assert_eq!(run("run", &path).success(), "n => 2n+n\n");
    assert!(run("gen-c", &path).stderr.starts_with("bend: `main` cannot be compiled"));
}

#[test]
fn a_file_without_main_gets_its_verdict() {
    let finished = run("run", scratch("no_main.bend", "import Base\n"));
    assert!(finished.success().ends_with("ALL PROOFS CHECK\n"));
    assert!(finished.stderr.ends_with("no_main.bend has no `main`, so nothing ran\n"), "{finished:?}");
}

#[test]
fn a_usage_error_is_one_line_and_status_1() {
    let cases = [
        ("chekc x.bend", "a similar subcommand exists: 'check'"),
        ("run", "<FILE>"),
        ("run x.bend --threads 0", "'0' for '--threads <N>'"),
        ("x.bend --max-memory lots", "expected a size such as"),
        ("x.bend --fast", "'--fast'"),
        ("x.bend --check-only argument", "cannot be used with"),
    ];
    for (words, reason) in cases {
        let Finished { status, stdout, stderr } = Finished::of(&mut bend(words));
        assert_eq!((status, stdout.as_str(), stderr.lines().count()), (Some(1), "", 1), "{words}: {stderr}");
        assert!(
            stderr.starts_with("bend: ") && stderr.ends_with(" (see bend --help)\n") && stderr.contains(reason),
            "{stderr}"
        );
    }
}

#[test]
fn help_version_and_base_go_to_standard_output() {
    let alone = Finished::of(&mut bend(""));
    assert!(alone.status == Some(1) && alone.stdout.contains("run-cu"));
    assert!(Finished::of(&mut bend("--help")).success().contains("run-cu"));
    assert!(Finished::of(&mut bend("version")).success().starts_with(concat!("bend ", env!("CARGO_PKG_VERSION"))));
    let base = run("base", "Array.halves");
    assert!(base.success().contains("def Array.halves(") && !base.stdout.contains("def Array.node("));
    assert_eq!(run("base", "Absent").stderr, "bend: Base has no `Absent`\n");
}

#[test]
fn a_stop_inside_base_names_the_call_that_led_there() {
    let source =
        "import Base\n\ndef main() -> Slice<U32> & U32:\n  Slice.total(~U32, ~U32.add, Slice.new(U32, 0, 7))\n";
    let finished = run("run-rs", scratch("inside_base.bend", source));
    assert!(finished.stderr.ends_with("inside_base.bend:4:3 (inside `Slice.total`)\n"), "{finished:?}");
}

#[test]
fn an_empty_segment_names_its_call() {
    let call = "Slice.reduce_segments(~U32, ~U32, ~U32, ~(e => i => x => x), ~U32.add, 0, Slice.new(U32, 99, 1), 0)";
    let source = format!("import Base\n\ndef main() -> Slice<U32> & Slice<U32>:\n  {call}\n");
    let finished = run("run-c", scratch("empty_segment.bend", &source));
    let ending = "empty_segment.bend:4:3 (inside `Slice.reduce_segments`)\n";
    assert!(finished.stderr.ends_with(ending) && finished.stderr.contains("needs at least one cell"), "{finished:?}");
}

#[test]
fn an_array_that_is_too_deep_names_its_line() {
    let path = scratch("too_deep.bend", "import Base\n\ndef main() -> Array<U32>:\n  Array.new(U32, 32n, 0)\n");
    for mode in ["run-rs", "run-c"] {
        let finished = run(mode, &path);
        assert!(finished.status == Some(1) && finished.stderr.contains("too_deep.bend:4:3"), "{finished:?}");
    }
}

/// A body of Base is first checked when it is compiled, so a limit may be met only then.
#[test]
fn a_limit_that_is_met_while_compiling_is_an_error() {
    let path =
        scratch("late_limit.bend", "import Base\ndef main() -> Map<&2, U32>: Map.set(&2, U32, MTip{}, \"a\", 1)\n");
    let with = |steps: u32| Finished::of(bend("gen-net").arg(&path).env("BEND_MAX_STEPS", steps.to_string()));
    let runs: Vec<_> = (1..12).map(|tens| with(10 * tens)).collect();
    assert!(runs.iter().all(|run| run.status == Some(0) || run.stderr.contains("BEND_MAX_STEPS")), "{runs:?}");
    assert!(runs.iter().any(|run| run.status == Some(1) && run.stderr.contains("was being compiled")), "{runs:?}");
}

#[test]
fn colour_follows_the_environment() {
    let path = scratch("coloured.bend", "import Base\ndef f() -> U32: g\n");
    let is_coloured = |settings: &[&str]| {
        let mut command = bend("check");
        command.arg(&path).env_clear().envs(settings.iter().map(|name| (name, "1")));
        Finished::of(&mut command).stderr.contains('\x1b')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_net_is_drawn_with_a_node_for_each_agent() {
    let source = "import Base\ndef count(n: Nat, sum: U32) -> U32:\n  match n:\n    case 0n: sum
    case 1n+p: count(p, sum + 3)\ndef main() -> U32: count(1000000n, 0)\n";
    let path = scratch("drawn.bend", source);
    let (text, graph) = (run("gen-net", &path), run("gen-net --dot", &path));
    for (_, agent) in text.success().lines().filter_map(|line| line.split_once(" = ")) {
        assert!(graph.success().contains(&format!("[label=\"{}\"", agent.trim_end_matches(" {"))), "{agent}");
    }
    assert!(graph.stdout.lines().any(|line| line.contains(" -> ") && line.contains(": u32")));
    assert_eq!(graph.stdout.matches('{').count(), graph.stdout.matches('}').count());
    assert!(run("gen-net --dot --def main", &path).success().contains("1000000"));
    assert!(run("gen-net --dot --def absent", &path).stderr.starts_with("bend: `absent` has no net"));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = run("completions", "bash");
    assert!(["run-cu", "--max-memory", "--backend"].iter().all(|word| script.success().contains(word)));
}

#[test]
fn runaway_recursion_is_a_clean_stop() {
    let source = "import Base\n\n@unsafe\ndef down(+n: U32) -> U32:\n  U32.xor(down(n + 1), n) * 3\n\ndef main() -> U32:\n  down(0)\n";
    let path = scratch("runaway.bend", source);
    for (mode, message) in [("run-c", "bend: memory fault"), ("run-rs --max-memory 64MB", "bend: out of memory")] {
        let finished = run(mode, &path);
        assert!(finished.status == Some(1) && finished.stderr.starts_with(message), "{finished:?}");
    }
}
