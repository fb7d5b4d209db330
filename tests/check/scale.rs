//! Input that is long or deep gets a verdict, on a thread with an ordinary stack.

use bend_lang::Main;

use crate::Test;
use crate::api::check_text;

pub const TESTS: &[Test] = &[
    ("a_long_list_checks_and_prints", a_long_list_checks_and_prints),
    ("a_long_body_checks", a_long_body_checks),
    ("deep_nesting_checks_up_to_a_limit", deep_nesting_checks_up_to_a_limit),
    ("a_long_kernel_checks", a_long_kernel_checks),
    ("a_kernel_s_elaboration_is_linear_in_its_nesting", a_kernel_s_elaboration_is_linear_in_its_nesting),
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

fn a_long_kernel_checks() {
    let statements = "  v[x % 4] += x\n  if x % 2 == 0: x += 3\n  x += 1\n  for _ in 0..2: x += 1\n".repeat(500);
    check_text(&format!("@kernel\ndef f(x: U32, v: Slice<U32>) -> U32:\n{statements}  return x + v[0]")).unwrap();
}

/// What follows an `if` or a loop that may be left early must not be written once for each way to get there.
fn a_kernel_s_elaboration_is_linear_in_its_nesting() {
    let lines = |depth: usize| {
        let at = |level: usize, line: &str| format!("{}{line}\n", "  ".repeat(level + 1));
        let opening = (0..depth).map(|level| at(level, "for i in 0..x:") + &at(level + 1, "if i == 7: return x"));
        let closing = (0..depth).rev().map(|level| at(level + 1, "if x == 9: break") + &at(level + 1, "x += 1"));
        let body: String = opening.chain(closing).collect();
        check_text(&format!("@kernel\ndef f(x: U32) -> U32:\n{body}  return x")).unwrap().elaborated().lines().count()
    };
    let [short, middle, long] = [4, 8, 12].map(lines);
    assert!(middle > short && long - middle <= middle - short, "{short}, {middle} and {long} lines");
}

fn a_large_unary_number_computes() {
    let count = "def count(n: Nat, acc: Nat) -> Nat:\n  match n:\n    case 0n: acc\n    case 1n+p: count(p, Nat.sub(2n+acc, 1n))";
    check_text(&format!("{count}\ndef proof() -> {{count(100000n, 0n) == 100000n : Nat}}: {{==}}")).unwrap();
}
