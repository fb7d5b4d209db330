//! The ownership pass, through `bend check` and through runs that test what it claims.

mod random;
#[path = "../support/mod.rs"]
mod support;

use std::fs;

use serde_json::{Value as Json, json};
use support::{Finished, repository, run, scratch};

const CASES: &str = "tests/ownership/cases";

fn case(name: &str) -> String {
    format!("{CASES}/{name}.bend")
}

/// The name and the text of each case.
fn cases() -> Vec<(String, String)> {
    let paths = fs::read_dir(repository().join(CASES)).unwrap().map(|entry| entry.unwrap().path());
    let read =
        |path: std::path::PathBuf| Some((path.file_stem()?.to_str()?.to_owned(), fs::read_to_string(&path).unwrap()));
    paths.filter(|path| path.is_file()).filter_map(read).collect()
}

fn json_of(finished: &Finished) -> Json {
    serde_json::from_str(&finished.stdout).unwrap_or_else(|error| panic!("{error} in {finished:?}"))
}

#[test]
fn reports_and_errors() {
    for (name, _) in cases() {
        let Finished { status, stdout, stderr } = run("check --ownership", case(&name));
        assert_eq!(status, Some(i32::from(!stderr.is_empty())), "{name}");
        insta::assert_snapshot!(name, stdout + &stderr);
    }
}

#[test]
fn runs_bear_the_reports_out() {
    for (name, source) in cases().into_iter().filter(|(_, source)| source.contains("\n#|")) {
        run("run-rs --sanitize --stats", case(&name)).assert_promised(&source, name);
    }
}

#[test]
fn nothing_is_proved_that_may_copy() {
    let report = json_of(&run("check --json", case("not_proved")));
    assert_eq!(report["ownership"]["joins"], json!({ "proved": 0, "total": 13 }));
}

#[test]
fn the_benchmarks_are_proved() {
    for name in ["histogram", "matmul", "stencil"] {
        let report = json_of(&run("check --json", format!("bench/programs/{name}.bend")));
        let tallies = ["forks", "joins", "loans"].map(|kind| &report["ownership"][kind]);
        assert!(
            tallies[1]["total"] != 0 && tallies.iter().all(|tally| tally["proved"] == tally["total"]),
            "{name}: {tallies:?}"
        );
    }
}

#[test]
fn only_what_is_proved_loses_its_test() {
    let nets = |name| run("gen-net", case(name)).success().to_owned();
    assert!(nets("helpers").contains(" rejoin_halves") && !nets("helpers").contains(" join_halves"));
    assert!(nets("in_place_kept").contains(" join_halves") && !nets("in_place_kept").contains(" rejoin_halves"));
}

#[test]
fn the_summary_comes_before_the_verdict() {
    let summary = "Ownership: proved 2 of 2 forks disjoint, 3 of 3 joins in place";
    assert_eq!(run("check", case("tiles")).success(), format!("{summary}\nALL PROOFS CHECK\n"));
    let tainted = run("check", case("unsafe"));
    assert_eq!((tainted.status, tainted.stdout.as_str()), (Some(1), ""));
    assert!(tainted.stderr.starts_with("Ownership: ") && tainted.stderr.contains("\nSOME PROOFS FAIL\n"));
}

#[test]
fn a_broken_promise_stops_a_run_too() {
    let (checked, ran) = (run("check", case("in_place_broken")), run("run-rs", case("in_place_broken")));
    assert_eq!((ran.status, ran.stdout.as_str(), ran.stderr), (Some(1), "", checked.stderr));
}

#[test]
fn json_for_tools() {
    for (name, status) in [("tiles", 0), ("twice_lent", 1)] {
        let finished = run("check --json", case(name));
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(status), ""));
        insta::assert_snapshot!(format!("json_{name}"), finished.stdout);
    }
    let missing = json_of(&run("check --json", case("missing")));
    assert_eq!((&missing["verdict"], &missing["diagnostics"][0]["line"]), (&json!("SOME PROOFS FAIL"), &Json::Null));
}

/// There are 20^n chains of n of these lambdas.
#[test]
fn growing_closures_are_cut_short() {
    let arms: String = (0..20).map(|i| format!("        case {i}: go(p, x => k(x + {i}), a)\n")).collect();
    let source = format!(
        "import Base\n\ndef go(+n: Nat, k: U32 -> U32, a: Array<U32>) -> Array<U32>:\n  match n:\n    \
         case 0n: a[0] <- k(0)\n    case 1n+p:\n      match U32.from_nat(p):\n{arms}        case other: a\n\n\
         def main() -> Array<U32>:\n  (lo, hi) = Array.halves(U32, [0 : U32 ^ 1n])\n  Array.node(U32, go(3n, x => x, lo), hi)\n"
    );
    assert!(run("check", scratch("growing_closures.bend", &source)).success().contains("1 of 1 join in place"));
}

/// Each step is a different closure given to `IO.bind`, and none may use up the room for the next.
#[test]
fn a_long_action_keeps_its_regions() {
    let steps = "    IO.print(\"step\")\n".repeat(500);
    let source = format!(
        "import Base\n\n@in_place\ndef slowly(a: Array<U32>) -> IO(Array<U32>):\n  (lo, hi) = Array.halves(U32, a)\n  \
         do IO<Array<U32>>:\n{steps}    return Array.node(U32, lo, hi)\n"
    );
    assert!(run("check", scratch("long_action.bend", &source)).success().contains("1 of 1 join in place"));
}
