//! The limits of the front end.

use crate::support::{Finished, bend, scratch};
use crate::{assert_refused, under_ulimit};

const DOUBLE: &str = "import Base

def double(n: Nat) -> Nat:
  match n:
    case 0n: 0n
    case 1n+p: 2n+double(p)

def is_even(n: Nat) -> Bool:
  match n:
    case 0n: True{}
    case 1n+p: Bool.not(is_even(p))
";

#[test]
fn each_limit_names_the_setting_that_raises_it() {
    let nested = format!("{}1{}", "(".repeat(60), ")".repeat(60));
    let cases: String = (0..60).map(|case| format!("    case {case}: 0\n")).collect();
    let text = format!(
        "{DOUBLE}def f(n: U32) -> U32:\n  match n:\n{cases}    case _: {nested}\n\
         def even() -> {{is_even(double(2000n)) == True{{}} : Bool}}: {{==}}\n"
    );
    let path = scratch("limits.bend", &text);
    for (limit, low) in
        [("SOURCE", 500), ("NESTING", 50), ("CASES", 50), ("STEPS", 1000), ("DEPTH", 1000), ("TERMS", 1000)]
    {
        let setting = format!("BEND_MAX_{limit}");
        let check = |value: &str| Finished::of(bend("check").arg(&path).env(&setting, value));
        assert_refused(&check(&low.to_string()), &[&format!(" {low} "), &format!("set {setting}={}", 4 * low)]);
        assert!(check("1M").success().ends_with("ALL PROOFS CHECK\n"));
        assert_refused(&check("lots"), &[&setting, "not a count"]);
    }
}

/// Each of these has few branches for its size.
#[test]
fn what_a_match_copies_counts_against_its_limit() {
    let deep =
        "type Nat is Data: Zero{} Succ{pred: Nat}\ndef f(n: Nat) -> Nat:\n  match n:\n    case 100000n: 0n\n    case 0n: 0n\n    case 1n+p: p\n".to_owned();
    let cases: String = (0..2000).map(|case| format!("    case {case} True{{}}: []\n")).collect();
    let wide = format!(
        "import Base\ndef f(n: U32, b: Bool) -> List<U32>:\n  match n b:\n{cases}    case _ _: [{}]\n",
        "1, ".repeat(50_000)
    );
    for (name, def) in [("deep", deep), ("wide", wide)] {
        let path = scratch(&format!("copies_{name}.bend"), &def);
        assert_refused(&Finished::of(&mut under_ulimit("-v 3000000", bend("check").arg(path))), &["BEND_MAX_CASES"]);
    }
}

#[test]
fn a_mistake_under_a_huge_literal_pattern_is_reported() {
    let text = "import Base\ndef f(n: Nat) -> Nat:\n  match n:\n    case 4000000000n: \"many\"\n    case _: 0n\n";
    let path = scratch("huge_pattern.bend", text);
    assert_refused(
        &Finished::of(&mut under_ulimit("-v 2000000", bend("check").arg(path))),
        &["huge_pattern.bend:4:23"],
    );
}

/// Without Base, a literal is checked as the constructors that it stands for.
#[test]
fn a_huge_literal_of_the_programs_own_type_is_too_deep() {
    let path = scratch("huge_literal.bend", "type Nat is Data: Zero{} Succ{pred: Nat}\ndef f() -> Nat: 2147483648n\n");
    assert_refused(
        &Finished::of(&mut under_ulimit("-v 2000000", bend("check").arg(path))),
        &["huge_literal.bend:2:17", "BEND_MAX_NESTING"],
    );
}

/// Wherever the evaluator is stopped, the stop is not taken for an answer.
#[test]
fn running_out_proves_nothing() {
    let claim = "def odd() -> {is_even(Nat.add(double(3n), Nat.mul(2n, double(2n)))) == False{} : Bool}: {==}\n";
    let path = scratch("running_out.bend", &format!("{DOUBLE}{claim}"));
    for setting in ["BEND_MAX_STEPS", "BEND_MAX_DEPTH", "BEND_MAX_TERMS"] {
        for most in [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144] {
            assert_refused(
                &Finished::of(bend("check").arg(&path).env(setting, most.to_string())),
                &["SOME PROOFS FAIL"],
            );
        }
    }
}

#[test]
fn a_checker_that_the_system_starves_stops_with_one_line() {
    let endless = [("stack", "Nat.sub(sink(n), 1n)"), ("heap", "sink(1n+n)")];
    for (name, body) in endless {
        let text = format!(
            "import Base\n@unsafe\ndef sink(n: Nat) -> Nat: {body}\ndef p() -> {{sink(0n) == 0n : Nat}}: {{==}}\n"
        );
        let path = scratch(&format!("starved_{name}.bend"), &text);
        let finished = Finished::of(&mut under_ulimit("-v 500000", bend("check").arg(path)));
        assert_refused(&finished, &["bend: out of memory"]);
        assert_eq!(finished.stderr.lines().count(), 1);
    }
}

/// Each of these makes few calls, so it would pass if only those were counted.
#[test]
fn work_between_calls_and_in_instances_counts_as_steps() {
    let spin = |body: &str| format!("def spin(k: Nat) -> Nat:\n  match k:\n    case 0n: 0n\n    case 1n+p:\n{body}\n");
    let claim = "def t() -> {spin(1000n) == 0n : Nat}: {==}\n";
    let fields: Vec<_> = (0..300).map(|field| format!("f{field}: Nat")).collect();
    let wide = format!("type W is Data: W{{{}}}\n", fields.join(", "));
    let instances = |body: &str| {
        let calls: String = (0..60).map(|n| format!("  x = t(~{n}n)\n")).collect();
        format!("def t(~n: Nat) -> Nat:\n{body}\n  0n\ndef all() -> Nat:\n{calls}  0n\n")
    };
    for (name, text) in [
        ("lets", spin(&("      a = Nat.add(1n, 1n)\n".repeat(300) + "      spin(p)")) + claim),
        (
            "fields",
            wide + &spin(&format!(
                "      W{{{}}} = {{W{{{}}} : W}}\n      spin(p)",
                ["_"; 300].join(", "),
                ["0n"; 300].join(", ")
            )) + claim,
        ),
        ("proofs", spin("      spin(p)") + &instances("  e: {spin(2000n) == 0n : Nat} = {==}")),
        ("nodes", instances(&"  x = n\n".repeat(300))),
    ] {
        let path = scratch(&format!("toil_{name}.bend"), &format!("import Base\n{text}"));
        let check = |steps: &str| Finished::of(bend("check").arg(&path).env("BEND_MAX_STEPS", steps));
        assert_refused(&check("60K"), &["BEND_MAX_STEPS"]);
        assert!(check("10M").success().ends_with("ALL PROOFS CHECK\n"), "{name}");
    }
}

/// The system's limit on time is far above what these take, and far below what they would take if they grew as trees.
#[test]
fn small_programs_get_a_verdict() {
    let spine = format!("{}x{}", "N{".repeat(20), ", L{}}".repeat(20));
    let pattern = format!("{}{spine}{}", "N{".repeat(40), ", _}".repeat(40));
    let descent = format!(
        "type T is Data: L{{}} N{{a: T, b: T}}\ndef f(+t: T) -> Nat:\n  match t:\n    \
         case {pattern}: f({spine})\n    case _: Unit{{}}\n"
    );
    let colons = format!("def f(v: U32) -> Bool: {}w{}\n", "(v : id(".repeat(100), "))".repeat(100));
    let zeros = ["0"; 1000].join(", ");
    let lets: String = (0..18).map(|n| format!("  +t{} = first(t{n}, t{n}, [{zeros}])\n", n + 1)).collect();
    let doubling = format!(
        "def first(a: Nat, b: Nat, c: List<U32>) -> Nat: a\ndef f(+t0: Nat) -> Nat:\n{lets}  e: {{t18 == 0n : Nat}} = {{==}}\n  0n\n"
    );
    let spin = "def G() -> Type: Unit -> G()\n@unsafe\ndef spin(+x: Unit) -> G(): spin(x)(x)\n\
                def t() -> {spin(Unit{}) == (x => spin(x)) : G()}: {==}\n";
    let successors = "256n+".repeat(10_000);
    for (name, text, words) in [
        ("descent", descent, "`Unit`"),
        ("colons", colons, "expected `Bool`"),
        ("doubling", doubling, "not equal"),
        ("arguments", spin.into(), "BEND_MAX_STEPS"),
        ("pattern", format!("def f(n: Nat) -> Nat:\n  match n:\n    case {successors}p: p\n"), "BEND_MAX_NESTING"),
        ("sum", format!("def f(n: Nat) -> Nat: {successors}n\n"), "BEND_MAX_NESTING"),
    ] {
        let path = scratch(&format!("small_{name}.bend"), &format!("import Base\n{text}"));
        assert_refused(
            &Finished::of(&mut under_ulimit("-t 100 && ulimit -v 2000000", bend("check").arg(path))),
            &[words],
        );
    }
}

/// A run checks each body again, and then keeps the arguments that the first check let go of.
#[test]
fn what_checks_within_the_limit_on_terms_also_runs() {
    let text = format!(
        "import Base
def build(k: Nat) -> +List<Nat>:
  match k:
    case 0n: []
    case 1n+p: 0n <> build(p)
def last(xs: +List<Nat>) -> Nat:
  match xs:
    case []: 0n
    case h <> t: last(t)
def use(-xs: +List<Nat>, e: {{last(xs) == 0n : Nat}}, r: U32) -> U32: r + 1
def main() -> U32:
  r = 0
{}  r
",
        "  r = use(build(10000n), {==}, r)\n".repeat(20)
    );
    let path = scratch("second_check.bend", &text);
    assert_eq!(Finished::of(bend("run-rs").arg(path).env("BEND_MAX_TERMS", "100K")).success(), "20\n");
}
