//! `bend test`.

use std::fs;

use tempfile::TempDir;

use crate::support::{Finished, bend};

const LAW: &str = "import Base\nlaw same:\n  {1 == 1 : U32}\n";
const SPIN: &str = "import Base\n@unsafe\ndef spin(n: U32) -> U32: spin(n)\ndef main() -> U32: spin(0)\n#|0\n";

fn test(words: &str, files: &[(&str, &str)]) -> Finished {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    Finished::of(bend(&format!("test --backend run-rs --jobs 1 {words}")).current_dir(&folder))
}

#[test]
fn programs_run_and_proofs_are_checked() {
    let reads = "import Base\ndef main() -> IO(Unit):\n  do IO<Unit>:\n    size: U64 <- IO.try(U64, Raw.size(\"data\"))
    words: List<String> <- IO.args()\n    IO.write(U64.show(size) ++ List.show(~&1, ~String, ~(word => word), words))
#> -- -x\n#= live_at_exit: 0\n#|3[./reads.bend, -x]\n";
    let files = [
        ("LAWS.bend", LAW),
        ("PROOF.bend", "import Base\nimport ./LAWS.bend as Laws\ndef Laws.same(): {==}\n"),
        ("deep/data", "abc"),
        ("deep/reads.bend", reads),
        ("stops.bend", "import Base\ndef main() -> Array<U32>: Array.new(U32, 32n, 0)\n#!bend: an array past\n"),
        ("unsafe.bend", "#!/usr/bin/env bend\nimport Base\n@unsafe\ndef spin(n: U32) -> U32: spin(n)\n"),
        (".hidden/broken.bend", "nonsense"),
    ];
    let expected = "checked PROOF.bend\n    ran deep/reads.bend\n    ran stops.bend\nchecked unsafe.bend\n\
                    checked LAWS.bend\n\n5 passed, 0 failed\n";
    assert_eq!(test("", &files).success(), expected);
}

#[test]
fn each_failure_is_explained() {
    let files = [
        ("differs.bend", "import Base\ndef main() -> IO(Unit): IO.print(\"a\\nb\\nc\")\n#|a\n#|x\n#|c\n"),
        ("dies.bend", "import Base\ndef main() -> IO(Unit): IO.die(Unit, 3, \"alas\")\n#= steals: 0\n"),
        ("figure.bend", "import Base\ndef main() -> U32: 1\n#|1\n#= cells_copied: 7\n"),
        ("lives.bend", "import Base\ndef main() -> U32: 1\n#|1\n#!bend: stop\n"),
        ("open.bend", LAW),
        ("tainted.bend", &format!("{LAW}@unsafe\ndef same(): same()\n")),
    ];
    let finished = test("", &files);
    let explanations = [
        "=== differs.bend\n--- expected\n+++ printed\n@@ -1,3 +1,3 @@\n a\n-x\n+b\n c\n",
        "=== dies.bend\nit ended with status 3:\nalas\n",
        "expected cells_copied: 7, found cells_copied: 0",
        "expected a failure that starts `bend: stop`, but it ended with status 0",
        "no def fills this law",
        "1 def relies on unsafe",
        "\n0 passed, 6 failed\n",
    ];
    for words in explanations {
        assert!(finished.status == Some(1) && finished.stdout.contains(words), "no {words} in {}", finished.stdout);
    }
}

#[test]
fn a_refusal_may_be_expected() {
    let wrong = "import Base\ndef main() -> U32: 1n\n";
    test("", &[("a.bend", &format!("{wrong}#!SOME PROOFS FAIL\n"))]).success();
    let other = test("", &[("a.bend", &format!("{wrong}#!bend: runtime fail-stop\n"))]);
    assert!(other.status == Some(1) && other.stdout.contains("a literal of type `Nat`"), "{other:?}");
}

#[test]
fn any_equation_needs_the_verdict_and_a_comment_does_not() {
    let circular = "import Base\n@unsafe\ndef wrong() -> {0 == 1 : U32}: wrong()\n";
    assert!(test("", &[("a.bend", circular)]).stdout.contains("1 def relies on unsafe"));
    test("", &[("a.bend", "import Base\n# No {==} here.\n@unsafe\ndef spin(n: U32) -> U32: spin(n)\n")]).success();
}

#[test]
fn no_expectation_is_lost_to_an_encoding() {
    let files = [
        ("marked.bend", "\u{feff}#|1\nimport Base\ndef main() -> U32: 2\n"),
        ("returns.bend", "import Base\rdef main() -> U32: 2\r#|1\r"),
        ("windows.bend", "import Base\r\ndef main() -> U32: 1\r\n#|1\r\n"),
    ];
    let report = test("", &files).stdout;
    assert!(report.contains("ran windows.bend") && report.ends_with("1 passed, 2 failed\n"), "{report}");
}

#[test]
fn a_program_that_never_ends_is_stopped() {
    let finished = test("--timeout 1", &[("spin.bend", SPIN)]);
    assert!(finished.status == Some(1) && finished.stdout.contains("did not end within 1 s"), "{finished:?}");
}

#[test]
fn testing_nothing_is_an_error() {
    assert_eq!(test("", &[]).stderr, "bend: there is no .bend file under .\n");
    assert!(test("absent", &[]).stderr.starts_with("bend: cannot read absent"));
}
