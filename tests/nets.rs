//! `bend run-net`, on nets of combinators and on Books written by hand.

mod support;

use support::{run, scratch};

const MODES: [&str; 4] = ["--threads 1", "--threads 2", "--threads 8", "--device emulator"];

/// Every way of reducing must give this normal form, in the same number of interactions, which is answered.
fn reduce_everywhere(path: &std::path::Path, normal_form: &str) -> u64 {
    let counts = MODES.map(|mode| {
        let finished = run(&format!("run-net --stats {mode}"), path);
        assert!(finished.success() == format!("{normal_form}\n"), "{mode}: {:.200}", finished.stdout);
        assert_eq!(finished.stat("live_at_exit"), 0, "{mode}");
        finished.stat("interactions")
    });
    assert_eq!(counts, [counts[0]; 4]);
    counts[0]
}

fn tally(number: usize) -> String {
    format!("{}*{}", "(* ".repeat(number), ")".repeat(number))
}

#[test]
fn church_arithmetic_reaches_its_normal_form() {
    reduce_everywhere("tests/nets/church.net".as_ref(), &tally(2usize.pow(3) * 4 + 3));
}

#[test]
fn a_tower_of_powers_is_shared_between_threads() {
    let numeral = |label| format!("({{{label}: (a b) (b c)}} (a c))");
    let twos: String = (1..=4).map(|label| format!("@two{label} = {}\n", numeral(label))).collect();
    let text = twos + "@main = r & @two1 ~ (@two2 (@two3 (@two4 ((a (* a)) (* r)))))";
    let interactions = reduce_everywhere(&scratch("tower.net", &text), &tally(1 << 16));
    assert!(interactions > 1 << 16);
}

#[test]
fn each_rule_takes_one_interaction() {
    // One interaction more expands `@main`.
    let cases = [
        ("(a b) & (a b) ~ (1 2)", "(1 2)", 1),
        ("(a b) & {a b} ~ {1 2}", "(1 2)", 1),
        ("(a b) & {a b} ~ *", "(* *)", 1),
        ("(a b) & {a b} ~ (c c)", "((a a) (b b))", 2),
        ("(a b) & {a b} ~ {7: 1 2}", "({7: 1 2} {7: 1 2})", 3),
        ("* & (a a) ~ (b b)", "*", 1),
        ("* & * ~ @main", "*", 1),
    ];
    for (net, normal_form, interactions) in cases {
        let finished = run("run-net --stats", scratch("rule.net", &format!("@main = {net}")));
        assert_eq!(
            (finished.success().trim(), finished.stat("interactions")),
            (normal_form, interactions + 1),
            "{net}"
        );
    }
}

#[test]
fn a_net_that_grows_for_ever_runs_out_of_memory() {
    let path = scratch("endless.net", "@main = r & @grow ~ (r *)\n@grow = ((* r) *) & @grow ~ (r *)");
    for mode in ["--threads 2", "--device emulator"] {
        let finished = run(&format!("run-net --max-memory 1MB {mode}"), &path);
        assert!(finished.status == Some(1) && finished.stderr.starts_with("bend: out of memory"), "{finished:?}");
    }
}

#[test]
fn the_sanitizer_stops_at_a_closure_with_two_holders() {
    let defs = "def same(x: any) -> any {\nreturn(x)\n}
        def m() -> any {\nf: any = closure same()\ng: any = dup(f)\nx: any = apply(g, 7:u32)\nera(f)\nreturn(x)\n}";
    let finished = run("run-net --sanitize", scratch("twice.net", &format!("main m\n{defs}")));
    assert!(finished.status == Some(1) && finished.stderr.contains("should have one holder"), "{finished:?}");
    let allowed = scratch("twice_allowed.net", &format!("main m\naliases_arrays\n{defs}"));
    assert_eq!(run("run-net --sanitize", allowed).success(), "7\n");
}

#[test]
fn bad_nets_are_refused_with_the_cause() {
    let book = |body: &str| format!("main m\ndef m() -> any {{\n{body}\n}}");
    let cases = [
        ("@main = (a b)".into(), "bad.net:1:10: a wire has two ends, but `a` has 1"),
        ("@main = (a (a a))".into(), "bad.net:1:15: a wire has two ends, but `a` has 3"),
        ("@main =\n  (* @absent)".into(), "bad.net:2:7: `@absent` is not defined"),
        ("@main = (* * *)".into(), "bad.net:1:14: expected `)`"),
        ("@main = {5000: * *}".into(), "a label is at most 4095"),
        ("@other = *".into(), "there is no `@main`"),
        (String::new(), "expected `main`"),
        (book("return(x)"), "bad.net:3:8: `x` is not a wire that has been produced"),
        (book("x: any = text()\nreturn(1:u32)"), "w0 has no consumer"),
        (book("x: any = text()\ny: any = make Tuple(x, x)\nreturn(y)"), "w0 is used after it has been consumed"),
        (book("x: u32 = U32.add(1:u32, 1:nat)\nreturn(x)"), "expected inputs (u32, u32), found (u32, nat)"),
        (book("x: any = call absent()\nreturn(x)"), "`absent` is not defined"),
        (book("x: array = cast(1:u32)\nreturn(x)"), "an agent met a value of the wrong type"),
        (book("x: any = apply(1:u32, 2:u32)\nreturn(x)"), "an agent met a value of the wrong type"),
    ];
    for (text, message) in cases {
        let finished = run("run-net", scratch("bad.net", &text));
        assert!(finished.status == Some(1) && finished.stderr.contains(message), "{text}\n{finished:?}");
    }
}
