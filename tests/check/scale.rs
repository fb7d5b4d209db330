//! Input that is long or deep gets a verdict, on a thread with an ordinary stack.

use bend_lang::Main;

use crate::Test;
use crate::api::check_text;

pub const TESTS: &[Test] = &[
    ("a_long_list_checks_and_prints", a_long_list_checks_and_prints),
    ("a_long_body_checks", a_long_body_checks),
    ("deep_nesting_checks_up_to_a_limit", deep_nesting_checks_up_to_a_limit),
    ("a_large_unary_number_computes", a_large_unary_number_computes),
];

fn a_long_list_checks_and_prints() {
    let list = format!("[{}]", vec!["7"; 100_000].join(", "));
    let program = check_text(&format!("def main() -> List<U32>: {list}")).unwrap();
    let Main::Value(main) = program.main() else { panic!("a list can be printed") };
    assert!(program.normal_form(main).unwrap() == list);
}

fn a_long_body_checks() {
    let lets = "  x = U32.inc(x) + 1\n  (x, _) = {(x, 0) : U32 & U32}\n".repeat(10_000);
    let sum = " + 1".repeat(50_000);
    check_text(&format!("def f(x: U32) -> U32:\n{lets}  x{sum}\ndef proof() -> {{f(0) == 70000 : U32}}: {{==}}"))
        .unwrap();
}

fn deep_nesting_checks_up_to_a_limit() {
    let nested = |open: &str, depth| format!("def f() -> U32: {}1{}", open.repeat(depth), ")".repeat(depth));
    check_text(&nested("U32.inc(", 50_000)).unwrap();
    assert!(check_text(&nested("(", 300_000)).err().unwrap().to_string().contains("more than 200000 levels deep"));
}

fn a_large_unary_number_computes() {
    let count = "def count(n: Nat, acc: Nat) -> Nat:\n  match n:\n    case 0n: acc\n    case 1n+p: count(p, Nat.sub(2n+acc, 1n))";
    check_text(&format!("{count}\ndef proof() -> {{count(100000n, 0n) == 100000n : Nat}}: {{==}}")).unwrap();
}
