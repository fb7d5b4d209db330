//! The primitives that the checker cannot compute, against Rust's arithmetic.

use std::process::Command;

use crate::operands::{self, INTEGERS, every_pair, seeded};
use crate::{BACK_ENDS, run, run_with};

/// A float comes in and goes out as its bits. A NaN's are not specified.
const FLOAT_BITS: &str = r#"
def f32(bits: U64) -> F32:
  U32{word} = U64.to_u32(bits)
  F32{word}

def f64(bits: U64) -> F64:
  U64{word} = bits
  F64{word}

def show_f32(+x: F32) -> String:
  Bool.pick(String, F32.is_ne(x, x), "nan", U32.show(F32.bits(x)))

def show_f64(+x: F64) -> String:
  Bool.pick(String, F64.is_ne(x, x), "nan", U64.show(F64.bits(x)))
"#;

/// Pairs of operands, and for each expression over `a` and `b` the text that it must give on each pair.
struct Table<T> {
    /// The function that makes an operand from the `U64` that the program's text holds.
    decode: String,
    operands: Vec<(T, T)>,
    columns: Vec<(String, Vec<String>)>,
    /// Settings of `CC` to try as well, those of them that are installed.
    compilers: &'static [&'static str],
}

impl<T: Copy> Table<T> {
    fn new(decode: &str, operands: Vec<(T, T)>) -> Table<T> {
        Table { decode: decode.to_owned(), operands, columns: Vec::new(), compilers: &[] }
    }

    fn column<R: ToString>(&mut self, expression: &str, expected: impl Fn(T, T) -> R) {
        let expected = self.operands.iter().map(|&(a, b)| expected(a, b).to_string()).collect();
        self.columns.push((expression.to_owned(), expected));
    }

    fn assert_runs_agree(&self, encode: impl Fn(T) -> u64) {
        let operands: Vec<_> =
            self.operands.iter().map(|&(a, b)| format!("({}u64, {}u64)", encode(a), encode(b))).collect();
        let expressions: String = self.columns.iter().map(|(expression, _)| format!("{expression}, ")).collect();
        let (decode, list) = (&self.decode, operands.join(", "));
        let program = format!(
            "{FLOAT_BITS}
def print(operands: U64 & U64) -> IO(Unit):
  (x, y) = operands
  +a = {decode}(x)
  +b = {decode}(y)
  IO.print(String.join([{expressions}], \" \"))

def main() -> IO(Unit):
  List.for_each(~&1, ~(U64 & U64), ~print, [{list}])
"
        );
        let is_installed = |setting: &&&str| {
            setting.split(' ').next().is_some_and(|name| Command::new(name).arg("--version").output().is_ok())
        };
        let others = self.compilers.iter().filter(is_installed).map(|&setting| (setting, run_with(setting, &program)));
        for (back_end, output) in BACK_ENDS.map(|name| (name, run(name, &program))).into_iter().chain(others) {
            let mut observed = output.split_whitespace();
            for (row, operands) in operands.iter().enumerate() {
                for (expression, expected) in &self.columns {
                    assert_eq!(observed.next(), Some(&*expected[row]), "{back_end}: {expression} at {operands}");
                }
            }
        }
    }
}

/// An `F32` is held widened. Rounding twice is then harmless for arithmetic, and nearly always for `sin` and its like.
#[derive(Clone, Copy)]
enum Float {
    F32,
    F64,
}

impl Float {
    fn name(self) -> &'static str {
        match self {
            Float::F32 => "F32",
            Float::F64 => "F64",
        }
    }

    fn round(self, x: f64) -> f64 {
        match self {
            Float::F32 => f64::from(x as f32),
            Float::F64 => x,
        }
    }

    fn bits(self, x: f64) -> u64 {
        match self {
            Float::F32 => (x as f32).to_bits().into(),
            Float::F64 => x.to_bits(),
        }
    }

    fn shown(self, x: f64) -> String {
        if x.is_nan() { "nan".to_owned() } else { self.bits(x).to_string() }
    }

    fn operands(self) -> Vec<(f64, f64)> {
        let (least, greatest) = match self {
            Float::F32 => (f32::from_bits(1).into(), f32::MAX.into()),
            Float::F64 => (f64::from_bits(1), f64::MAX),
        };
        let special = [0.0, -0.0, 1.0, -0.25, -2.5, least, greatest, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        let integer_limits = [0, 8, 15, 16, 31, 32, 63, 64].map(|power| 2f64.powi(power));
        let near_limits = integer_limits.into_iter().flat_map(|x| [x, x - 0.5, x * 0.9999999, x + 0.5, x + 1.0]);
        let mut random = seeded();
        let mut any = move || random.u64(..) as i64 as f64 / 2f64.powi(40 + random.i32(0..30));
        let pairs = every_pair(&special).chain(near_limits.flat_map(|x| [(x, 3.0), (-x, 0.1)]));
        pairs.chain((0..40).map(|_| (any(), any()))).map(|(a, b)| (self.round(a), self.round(b))).collect()
    }
}

type Unary = (&'static str, fn(f64) -> f64);

const UNARY: [Unary; 7] = [
    ("neg", |a| -a),
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("trunc", f64::trunc),
    ("rint", f64::round_ties_even),
];

/// The host's own may be off in an `F64`'s last place, so they stand in only for an `F32`'s.
const INEXACT: [Unary; 15] = [
    ("expm1", f64::exp_m1),
    ("log1p", f64::ln_1p),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
];

type Binary<R> = (&'static str, fn(f64, f64) -> R);

const BINARY: [Binary<f64>; 9] = [
    ("add", |a, b| a + b),
    ("sub", |a, b| a - b),
    ("mul", |a, b| a * b),
    ("div", |a, b| a / b),
    ("mod", |a, b| a % b),
    ("minimum", |a, b| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_lt()) { a } else { b }),
    ("maximum", |a, b| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_gt()) { a } else { b }),
    ("min", |a, b| if a < b { a } else { b }),
    ("max", |a, b| if a < b { b } else { a }),
];

const COMPARISONS: [Binary<bool>; 7] = [
    ("is_before", |a, b| !a.is_nan() && (b.is_nan() || a.total_cmp(&b).is_lt())),
    ("is_eq", |a, b| a == b),
    ("is_ne", |a, b| a != b),
    ("is_lt", |a, b| a < b),
    ("is_le", |a, b| a <= b),
    ("is_gt", |a, b| a > b),
    ("is_ge", |a, b| a >= b),
];

fn float_agrees(float: Float, other: Float) {
    let (name, round) = (float.name(), |x| float.round(x));
    let show = format!("show_{}", name.to_lowercase());
    let mut table = Table::new(&name.to_lowercase(), float.operands());
    for (verb, meaning) in UNARY {
        table.column(&format!("{show}({name}.{verb}(a))"), |a, _| float.shown(meaning(a)));
    }
    for (verb, meaning) in BINARY {
        let keeps_nan = matches!((float, verb), (Float::F64, "min" | "max"));
        let meaning = |a: f64, b: f64| if keeps_nan && (a.is_nan() || b.is_nan()) { f64::NAN } else { meaning(a, b) };
        table.column(&format!("{show}({name}.{verb}(a, b))"), |a, b| float.shown(meaning(a, b)));
    }
    for (verb, meaning) in COMPARISONS {
        table.column(&format!("Bool.show({name}.{verb}(a, b))"), |a, b| if meaning(a, b) { "True" } else { "False" });
    }
    // A fused multiply-add would skip one of these roundings.
    table.column(&format!("{show}({name}.lerp(a, b, b))"), |a, b| float.shown(a + round(round(b - a) * b)));
    table.column(&format!("{show}({name}.fma(a, b, {name}.neg(a * b)))"), |a, b| match float {
        Float::F32 => float.shown(a * b - round(a * b)),
        Float::F64 => float.shown(a.mul_add(b, -(a * b))),
    });
    // These differ only in their last operand.
    table.column(&format!("{show}({name}.fma(a, b, a) - {name}.fma(a, b, b))"), |a, b| match float {
        Float::F32 => {
            float.shown(((a as f32).mul_add(b as f32, a as f32) - (a as f32).mul_add(b as f32, b as f32)).into())
        }
        Float::F64 => float.shown(a.mul_add(b, a) - a.mul_add(b, b)),
    });
    table.column(&format!("U32.show(Bool.to_u32({name}.is_nan(a)))"), |a, _| u32::from(a.is_nan()));
    table.column(&format!("U32.show(Bool.to_u32({name}.is_finite(a)))"), |a, _| u32::from(a.is_finite()));
    let saturate = if let Float::F32 = float { "F32.saturate_nat" } else { "F64.to_nat" };
    table.column(&format!("Nat.show({saturate}(a))"), |a, _| (a as u64).min((1 << 48) - 1));
    if let Float::F32 = float {
        for (verb, meaning) in INEXACT {
            table.column(&format!("show_f32(F32.{verb}(a))"), |a, _| float.shown(meaning(a)));
        }
        table.column("show_f32(F32.pow(a, b))", |a, b| float.shown(a.powf(b)));
        table.column("show_f32(F32.atan2(a, b))", |a, b| float.shown(a.atan2(b)));
        table.column("U32.show(F32.saturate_u32(a))", |a, _| a as u32);
        table.column("show_f32(F32.hypot(a, b))", |a, b| float.shown(round(round(a * a) + round(b * b)).sqrt()));
    }
    table.column(&format!("{show}({name}.square(a))"), |a, _| float.shown(a * a));
    table.column(&format!("show_{0}({name}.to_{0}(a))", other.name().to_lowercase()), |a, _| other.shown(a));
    for target in INTEGERS {
        let (least, most) = match target.signed {
            true => (-(1 << (target.bits - 1)), (1 << (target.bits - 1)) - 1),
            false => (0, (1 << target.bits) - 1),
        };
        let gives_zero = matches!((float, target.name), (Float::F32, "U32"));
        let whole = |a: f64| if gives_zero && a as i128 > most { 0 } else { (a as i128).clamp(least, most) };
        let (to, back) = (format!("{name}.to_{}(a)", target.name.to_lowercase()), name.to_lowercase());
        table.column(&format!("{}.show({to})", target.name), |a, _| whole(a));
        // A compiler may take these two for one truncation, which keeps the sign of a zero.
        table.column(&format!("{show}({}.to_{back}({to}))", target.name), |a, _| match float {
            Float::F32 => float.shown((whole(a) as f32).into()),
            Float::F64 => float.shown(whole(a) as f64),
        });
    }
    // Pairs of operations that a compiler might fuse, cancel or reorder.
    for text in ["(a + b) - b", "(a * b) / b", "(a - a) + b", "(a * b) + a", "(a / b) * b"] {
        let operate = |sign: &str, x: f64, y: f64| match sign {
            "+" => round(x + y),
            "-" => round(x - y),
            "*" => round(x * y),
            _ => round(x / y),
        };
        table.column(&format!("{show}({text})"), |a, b| {
            let operand = |at: usize| if &text[at..=at] == "a" { a } else { b };
            float.shown(operate(&text[8..9], operate(&text[3..4], operand(1), operand(5)), operand(10)))
        });
    }
    table.compilers = &["gcc -Ofast -fno-trapping-math", "gcc -funsafe-math-optimizations", "clang -ffast-math"];
    table.assert_runs_agree(|x| float.bits(x));
}

#[test]
fn f32() {
    float_agrees(Float::F32, Float::F64);
}

#[test]
fn f64() {
    float_agrees(Float::F64, Float::F32);
}

#[test]
fn integers_to_floats_and_large_nats() {
    let mut values = operands::U64.values();
    // The first two lie just above a tie between two F32s, and would round down by way of an F64.
    values.extend([(1 << 62) + (1 << 38) + 1, (1 << 63) + (1 << 39) + 1, (1 << 24) + 1, (1 << 53) + 3, 1 << 31, 128]);
    let mut table = Table::new("", values.into_iter().map(|a| (a, a % (1 << 48))).collect());
    for integer in INTEGERS {
        let name = integer.name;
        let narrowed =
            |x| if name == "U64" { format!("({x})") } else { format!("U64.to_{}({x})", name.to_lowercase()) };
        let (a, b) = (narrowed("a"), narrowed("b"));
        table.column(&format!("show_f32({name}.to_f32({a}))"), |a, _| (integer.wrap(a) as f32).to_bits());
        table.column(&format!("show_f64({name}.to_f64({a}))"), |a, _| (integer.wrap(a) as f64).to_bits());
        table.column(&format!("Nat.show({name}.to_nat({b}))"), |_, b| integer.wrap(b).max(0));
        table.column(&format!("{name}.show({name}.from_nat(U64.to_nat(b)))"), |_, b| integer.wrap(b));
        table.column(&format!("{name}.show(Nat.to_{}(U64.to_nat(b)))", name.to_lowercase()), |_, b| integer.wrap(b));
        table.column(&format!("{name}.show({name}.pow({a}, U64.to_nat(b % 1000u64)))"), |a, b| {
            integer.wrap((a as u64).wrapping_pow((b % 1000) as u32).into())
        });
    }
    table.assert_runs_agree(|value| value as u64);
}

#[test]
fn large_nats() {
    let mut random = seeded();
    let edges = every_pair(&[0, 1, (1 << 32) - 1, 1 << 32, (1 << 47) - 1]);
    let operands = edges.chain((0..24).map(|_| (random.u64(..1 << 47), random.u64(..1 << 34)))).collect();
    let mut table = Table::new("U64.to_nat", operands);
    table.column("Nat.show(1n+Nat.double(a))", |a, _| 1 + 2 * a);
    table.column("Nat.show(a + b)", |a, b| a + b);
    table.column("Nat.show(a - b)", u64::saturating_sub);
    table.column("Nat.show(a / b)", |a, b| a.checked_div(b).unwrap_or(0));
    table.column("Nat.show(a % b)", |a, b| a.checked_rem(b).unwrap_or(a));
    table.column("Nat.show(a / 65536n * (b % 65536n))", |a, b| a / 65536 * (b % 65536));
    table.column("Nat.show(Nat.pow(a % 65536n, 3n))", |a, _| (a % 65536).pow(3));
    table.column("Nat.show(Nat.min(a, b))", u64::min);
    table.column("Nat.show(Nat.max(a, b))", u64::max);
    table.assert_runs_agree(|value| value);
}

#[test]
fn edge_rules() {
    let sizes = [0, 1, 2, 7, (1 << 31) - 1, 1 << 31, (1 << 31) + 1, (1 << 32) - 1];
    let mut table = Table::new("U64.to_u32", every_pair(&sizes).collect());
    for offset in [0, 1, -1, 9, -9, i32::MAX, i32::MIN].map(i128::from) {
        table.column(&format!("U32.show(Index.wrap(a, {offset}i32, b))"), |i: i128, n| {
            (i + offset).rem_euclid(n.max(1))
        });
        table.column(&format!("U32.show(Index.clamp(a, {offset}i32, b))"), |i, n| (i + offset).min(n - 1).max(0));
    }
    table.assert_runs_agree(|value| value as u64);
}

#[test]
fn atomics() {
    let mut table = Table::new("U64.to_u32", operands::U32.pairs());
    let mut atomic = |call: &str, stored: fn(i128, i128) -> i128| {
        // Index 5 wraps to the second cell, and the first must not change.
        let result = format!("Array.atomic.{}", call.replace('_', "Array.new(U32, 1n, a), 5"));
        let cells = format!("Array.to_list(~U32, Pair.fst(Array<U32>, U32, {result}))");
        table.column(&format!("U32.show(Pair.snd(Array<U32>, U32, {result}))"), |a, _| a);
        let joined = format!("List.foldr(~&1, ~U32, ~String, ~(x => s => U32.show(x) ++ \";\" ++ s), {cells}, \"\")");
        table.column(&joined, |a, b| format!("{a};{};", operands::U32.wrap(stored(a, b))));
    };
    atomic("add(_, b)", |a, b| a + b);
    atomic("min(_, b)", i128::min);
    atomic("max(_, b)", i128::max);
    atomic("and(_, b)", |a, b| a & b);
    atomic("or(_, b)", |a, b| a | b);
    atomic("xor(_, b)", |a, b| a ^ b);
    atomic("exch(_, b)", |_, b| b);
    atomic("cas(_, b, 77)", |a, b| if a == b { 77 } else { a });
    let added = "Array.set.fin(F32, Array.atomic.fadd(Array.new(F32, 1n, U32.to_f32(a)), 5, U32.to_f32(b)))";
    let sum = format!("show_f32(Pair.snd(Array<F32>, F32, Array.get(F32, {added}, 1)))");
    table.column(&sum, |a, b| (a as f32 + b as f32).to_bits());
    table.assert_runs_agree(|value| value as u64);
}
