//! The evaluator's shortcuts, and the definitions in Base that they stand in for, both against Rust's arithmetic.

use std::fmt::Write;

use crate::Test;
use crate::api::check_text;

pub const TESTS: &[Test] = &[("words_compute_as_in_rust", words), ("naturals_compute_as_in_rust", naturals)];

/// Claims about one type. Each is made twice: of literals, and of the same values in a form that no shortcut takes.
struct Claims {
    ty: &'static str,
    text: String,
}

impl Claims {
    fn claim(&mut self, verb: &str, args: &[&str], result: &str, result_ty: &str) {
        let (ty, rest) = (self.ty, args[1..].iter().map(|arg| format!(", {arg}")).collect::<String>());
        let disguise = if verb == "from_nat" { "slow_nat" } else { "slow" };
        for first in [args[0].to_owned(), format!("{disguise}({})", args[0])] {
            let number = self.text.len();
            writeln!(
                self.text,
                "def claim{number}() -> {{{ty}.{verb}({first}{rest}) == {result} : {result_ty}}}: {{==}}"
            )
            .unwrap();
        }
    }

    fn prove(self, disguise: &str) {
        let slow_nat = "def slow_nat(n: Nat) -> Nat:\n  match n:\n    case 0n: 0n\n    case 1n+p: 1n+slow_nat(p)";
        check_text(&format!("{slow_nat}\n{disguise}\n{}", self.text)).unwrap();
    }
}

fn ordering(ordering: std::cmp::Ordering) -> &'static str {
    ["LT{}", "EQ{}", "GT{}"][(ordering as isize + 1) as usize]
}

macro_rules! word_claims {
    ($rust:ty, $ty:literal, $suffix:literal) => {{
        let mut claims = Claims { ty: $ty, text: String::new() };
        let show = |n: $rust| format!("{n}{}", $suffix);
        let values = [7, <$rust>::MAX, <$rust>::MIN, !6, 0x9e37_79b9_7f4a_7c15_u64 as $rust];
        for a in values {
            let x = &show(a);
            for (verb, result) in [("inc", a.wrapping_add(1)), ("not", !a), ("shl", a << 1), ("shr", a >> 1)] {
                claims.claim(verb, &[x], &show(result), $ty);
            }
            for n in [0, 3, <$rust>::BITS - 1, <$rust>::BITS, 70] {
                claims.claim("shln", &[x, &format!("{n}n")], &show(a.unbounded_shl(n)), $ty);
                claims.claim("shrn", &[x, &format!("{n}n")], &show(a.unbounded_shr(n)), $ty);
            }
            claims.claim("pow", &[x, "3n"], &show(a.wrapping_pow(3)), $ty);
            if i128::from(a) < 300 {
                claims.claim("to_nat", &[x], &format!("{}n", i128::from(a).max(0)), "Nat");
            }
            for b in [0, 7, !0] {
                let (div, rem) = if b == 0 { (0, a) } else { (a.wrapping_div(b), a.wrapping_rem(b)) };
                let ring = [("add", a.wrapping_add(b)), ("sub", a.wrapping_sub(b)), ("mul", a.wrapping_mul(b))];
                for (verb, result) in
                    ring.into_iter().chain([("div", div), ("mod", rem), ("and", a & b), ("or", a | b), ("xor", a ^ b)])
                {
                    claims.claim(verb, &[x, &show(b)], &show(result), $ty);
                }
                claims.claim("cmp", &[x, &show(b)], ordering(a.cmp(&b)), "Cmp");
            }
        }
        claims.claim("from_nat", &["300n"], &show(300_u32 as $rust), $ty);
        let (ty, width) = ($ty, <$rust>::BITS);
        claims.prove(&format!(
            "def slow(x: {ty}) -> {ty}:\n  {ty}{{w}} = x\n  {ty}{{Word.not({width}n, Word.not({width}n, w))}}"
        ));
    }};
}

fn words() {
    word_claims!(u8, "U8", "u8");
    word_claims!(u32, "U32", "");
    word_claims!(i32, "I32", "i32");
    word_claims!(u64, "U64", "u64");
    word_claims!(i64, "I64", "i64");
}

fn naturals() {
    let mut claims = Claims { ty: "Nat", text: String::new() };
    let show = |n: u32| format!("{n}n");
    for a in [0_u32, 1, 2, 7] {
        claims.claim("double", &[&show(a)], &show(2 * a), "Nat");
        for b in [0, 1, 3, 4] {
            let args = [&*show(a), &*show(b)];
            let results = [
                ("add", a + b),
                ("sub", a.saturating_sub(b)),
                ("mul", a * b),
                ("pow", a.pow(b)),
                ("min", a.min(b)),
                ("max", a.max(b)),
            ];
            for (verb, result) in results {
                claims.claim(verb, &args, &show(result), "Nat");
            }
            claims.claim("cmp", &args, ordering(a.cmp(&b)), "Cmp");
            let (div, rem) = (a.checked_div(b).unwrap_or(0), a.checked_rem(b).unwrap_or(a));
            claims.claim("divmod", &args, &format!("({div}n, {rem}n)"), "Nat & Nat");
        }
    }
    claims.prove("def slow(n: Nat) -> Nat: slow_nat(n)");
}
