//! Loops that run in strips give what they mean, and keep the form that lets a C compiler vectorise them.

mod random;
#[path = "../support/mod.rs"]
mod support;

use support::{run, scratch};

#[test]
fn strips_give_what_plain_loops_give() {
    const LOOPS: usize = 40;
    let seed = std::env::var("BEND_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (program, output) = random::program(seed, LOOPS);
    let path = scratch("strips.bend", &program);
    let c = run("gen-c", &path);
    for (function, fewest) in [("strip", LOOPS * 2 / 3), ("whole", LOOPS / 2), ("is_inside", LOOPS / 4)] {
        let count = c.success().matches(&format!("HOT bool {function}")).count();
        assert!(count > fewest, "only {count} loops have a `{function}`");
    }
    for mode in ["run-rs", "run-c"] {
        assert_eq!(run(mode, &path).success(), output, "{mode}, seed {seed}");
    }
}

/// The set-up and the loop of the strip of a def, from a program's C.
#[track_caller]
fn strip_of<'a>(c: &'a str, def: &str) -> (&'a str, &'a str) {
    function_of(c, "strip", def)
}

#[track_caller]
fn function_of<'a>(c: &'a str, function: &str, def: &str) -> (&'a str, &'a str) {
    let rule = c.find(&format!("_{}(", def.replace('.', "_"))).unwrap_or_else(|| panic!("`{def}` has no rule"));
    let (_, number) = c[..rule].rsplit_once("rule").unwrap();
    let (_, strip) =
        c.split_once(&format!("HOT bool {function}{number}(")).unwrap_or_else(|| panic!("`{def}` has no `{function}`"));
    strip.split_once("\n}").unwrap().0.split_once("for (k = 0;").unwrap()
}

#[track_caller]
fn assert_plain(def: &str, body: &str) {
    for costly in ["WRAP(", "U32_wrap(", "U32_mod(", "U32_div(", "Machine_"] {
        assert!(!body.contains(costly), "the strip of `{def}` has `{costly}`:\n{body}");
    }
}

#[test]
fn every_spelling_of_a_loop_has_a_plain_strip() {
    let (path, source) = ("tests/strips/spellings.bend", include_str!("spellings.bend"));
    let c = run("gen-c", path);
    for pinned in source.split("\n# limits ").skip(1) {
        let (most, def) = pinned.split_once('(').unwrap().0.split_once("\ndef ").unwrap();
        let (set_up, body) = strip_of(c.success(), def);
        assert_plain(def, body);
        let limits = set_up.matches("keep_within").count();
        assert!(limits <= most.parse().unwrap(), "`{def}` takes {limits} limits:\n{set_up}");
        assert_eq!(body.contains("goto"), def == "loop.search", "{def}:\n{body}");
        assert_eq!(body.contains("VECTOR"), def.ends_with("in_lanes"), "{def}:\n{body}");
    }
    // The reducer knows nothing of strips.
    assert_eq!(run("run-c", path).success(), run("run-rs", path).success());
}

#[test]
fn an_inner_loop_only_tests_its_views() {
    // The limits are the loop's end, and the stencil's own mask.
    for (program, def, limits, tests) in [("tiled", "add_row", 1, 3), ("stencil", "step_row", 2, 6)] {
        let c = run("gen-c", format!("bench/programs/{program}.bend"));
        let (set_up, body) = function_of(c.success(), "whole", def);
        assert_plain(def, body);
        assert!(!set_up.contains("U32_wrap("), "{set_up}");
        let counts = (set_up.matches("keep_within").count(), set_up.matches("all_within").count());
        assert_eq!(counts, (limits, tests), "{set_up}");
    }
}

#[test]
fn only_the_owner_of_a_view_that_is_handed_back_is_returned() {
    let path = "tests/strips/handing_back.bend";
    let c = run("gen-c", path);
    for (def, returned) in [
        ("same_number", "Term"),
        ("same_tree", "Term"),
        ("same_crossed", "Results_any_any"),
        ("other_turns", "Results_array_array"),
        ("other_mirror", "View"),
        ("other_front", "View"),
    ] {
        let is_real = |line: &&str| line.contains(" real_rule") && line.contains(&format!("_{def}(Machine"));
        assert_eq!(c.success().lines().find(is_real).and_then(|line| line.split(' ').nth(1)), Some(returned), "{def}");
    }
    let once = "[[0, 1, 10, 11], [2, 9, 1, 0, 0, 0], [9, 9, 7, 0, 0, 0], [2, 3, 0, 1], [0, 0, 0]]";
    let twice = "[[0, 10, 10, 20], [2, 2, 1, 1, 0, 0], [7, 0, 0, 0, 9, 7], [3, 2, 1, 0], [0, 0]]";
    assert_eq!(run("run-c", path).success(), format!("[{once}, {twice}]\n"));
}

#[test]
fn a_register_tile_stays_in_registers() {
    let c = run("gen-c", "bench/programs/packed.bend");
    let (set_up, body) = strip_of(c.success(), "multiply");
    assert_plain("multiply", body);
    assert_eq!(body.lines().filter(|line| line.starts_with("    w") && line.contains("= sums_")).count(), 4 * 16);
    assert_eq!(set_up.matches("i64 start").count(), 2);
}

/// The C compiler is told that iterations are independent only when it can make no wrong use of that.
#[test]
fn float_sums_and_wrapping_writes_are_not_called_independent() {
    let is_independent = |index: &str, sum: &str| {
        let source = format!(
            "import Base
def go(n: Nat, +i: U32, +from: Frozen<F32>, a: Array<F32>, +sum: F32) -> Array<F32> & F32:
  match n:
    case 0n: (a, sum)
    case 1n+p:
      +x = Frozen.get(F32, from, i)
      go(p, i + 1, from, a[{index}] <- x, {sum})
def main() -> Array<F32> & F32:
  go(99n, 0, Array.freeze(F32, [0.1 : F32 ^ 6n]), [0.0 : F32 ^ 1n], 0.0)"
        );
        run("gen-c", scratch("independent.bend", &source)).success().lines().any(|line| line.trim() == "INDEPENDENT")
    };
    assert!(is_independent("i", "sum"));
    assert!(!is_independent("i", "sum + x"));
    assert!(!is_independent("i * 2654435761", "sum"));
}

/// Its taps are loops of their own, which must be written out first.
#[test]
fn a_filter_is_one_strip_with_no_tests_for_its_edges() {
    let c = run("gen-c", "tests/strips/filter.bend");
    let (_, body) = strip_of(c.success(), "filter_row");
    assert_plain("filter_row", body);
    assert_eq!((body.matches("F32_mul").count(), body.matches("if (").count()), (9, 0), "{body}");
    assert_eq!(run("run-c", "tests/strips/filter.bend").success(), "[4.0, 6.0, 9.0]\n");
}
