//! Each primitive that has a definition in Base, against that definition.

use crate::model::with_copied_definitions;
use crate::operands::{self, INTEGERS, Integer, every_pair, seeded};
use crate::{BACK_ENDS, run};

const COMPARISONS: &str = "is_eq is_ne is_lt is_le is_gt is_ge";

/// Expressions over the variables `a`, `b` and `n`, and the operands to try them on.
struct Table {
    operand_type: String,
    operands: Vec<String>,
    /// Each expression with its type.
    columns: Vec<(String, String)>,
}

impl Table {
    fn new(a_and_b: &str, operands: impl Iterator<Item = (String, String, u64)>) -> Table {
        let operands = operands.map(|(a, b, n)| format!("({a}, {b}, {n}n)")).collect();
        Table { operand_type: format!("{a_and_b} & {a_and_b} & Nat"), operands, columns: Vec::new() }
    }

    fn column(&mut self, expression: &str, result: &str) {
        self.columns.push((expression.to_owned(), result.to_owned()));
    }

    fn verbs(&mut self, space: &str, verbs: &str, arguments: &str, result: &str) {
        for verb in verbs.split(' ') {
            self.column(&format!("{space}.{verb}({arguments})"), result);
        }
    }

    fn definitions(&self) -> String {
        let Table { operand_type, operands, columns } = self;
        let fields: String = columns.iter().zip(0..).map(|((_, result), i)| format!("f{i}: {result}, ")).collect();
        let values: String = columns.iter().map(|(expression, _)| format!("{expression}, ")).collect();
        let operands = operands.join(", ");
        format!(
            "type Row is Type:
  Row{{{fields}}}

def rows(operands: List<&1, {operand_type}>) -> List<Row>:
  match operands:
    case []: []
    case (+a, +b, +n) <> rest: Row{{{values}}} <> rows(rest)

def table() -> List<Row>:
  rows([{operands}])
"
        )
    }

    fn assert_all_agree(&self) {
        // Only the checker's evaluator can print a `main` that is a function.
        let for_checker = self.definitions() + "def main() -> Unit -> List<Row>: unit => table()";
        let for_runtime = self.definitions() + "def main() -> List<Row>: table()";
        let defined = run("run-rs", &with_copied_definitions(&for_checker));
        self.assert_same(&defined, "the checker", &run("run-rs", &for_checker));
        for back_end in BACK_ENDS {
            self.assert_same(&defined, back_end, &run(back_end, &for_runtime));
        }
    }

    fn assert_same(&self, defined: &str, who: &str, observed: &str) {
        let [defined, observed] = [defined, observed].map(|text| text.split("Row{").skip(1).collect::<Vec<_>>());
        assert_eq!([defined.len(), observed.len()], [self.operands.len(); 2]);
        for ((operands, defined), observed) in self.operands.iter().zip(defined).zip(observed) {
            assert_eq!(observed, defined, "{who} differs from Base at {operands} in one of {:?}", self.columns);
        }
    }
}

fn integer_agrees(integer: Integer) {
    let Integer { name, bits, signed } = integer;
    let counts = [0, 1, 2, 7, bits - 1, bits, bits + 1].map(u64::from);
    let operands = integer.pairs().into_iter().zip(counts.into_iter().cycle());
    let mut table = Table::new(name, operands.map(|((a, b), n)| (integer.literal(a), integer.literal(b), n)));
    table.verbs(name, "add sub mul div mod and or xor min max", "a, b", name);
    table.verbs(name, if signed { "inc not shl shr neg abs" } else { "inc not shl shr" }, "a", name);
    table.verbs(name, "shln shrn", "a, n", name);
    table.verbs(name, "pow", "b, Nat.mod(n, 4n)", name);
    table.verbs(name, COMPARISONS, "a, b", "Bool");
    table.verbs(name, "is_zero is_even", "a", "Bool");
    table.verbs(name, "cmp", "a, b", "Cmp");
    table.verbs(name, "log2", "a", "Nat");
    table.verbs(name, "to_nat", &format!("{name}.mod(a, {})", integer.literal(100)), "Nat");
    table.verbs(name, "from_nat", "Nat.mul(n, 37n)", name);
    for target in INTEGERS.into_iter().filter(|target| *target != integer) {
        table.verbs(name, &format!("to_{}", target.name.to_lowercase()), "a", target.name);
    }
    table.assert_all_agree();
}

#[test]
fn u8() {
    integer_agrees(operands::U8);
}

#[test]
fn u16() {
    integer_agrees(operands::U16);
}

#[test]
fn i16() {
    integer_agrees(operands::I16);
}

#[test]
fn u32() {
    integer_agrees(operands::U32);
}

#[test]
fn i32() {
    integer_agrees(operands::I32);
}

#[test]
fn u64() {
    integer_agrees(operands::U64);
}

#[test]
fn i64() {
    integer_agrees(operands::I64);
}

#[test]
fn nat_bool_and_char() {
    let mut random = seeded();
    let pairs = every_pair(&[0, 1, 2, 3]).chain((0..24).map(|_| (random.u64(..24), random.u64(..24))));
    let operands = pairs.zip((0..3).cycle()).map(|((a, b), n)| (format!("{a}n"), format!("{b}n"), n));
    let mut table = Table::new("Nat", operands);
    table.verbs("Nat", "add sub mul div mod min max", "a, b", "Nat");
    table.verbs("Nat", "double", "a", "Nat");
    table.verbs("Nat", "pow", "a, n", "Nat");
    table.verbs("Nat", "divmod", "a, b", "Nat & Nat");
    table.verbs("Nat", "cmp", "a, b", "Cmp");
    table.verbs("Nat", COMPARISONS, "a, b", "Bool");
    table.verbs("Bool", "and or xor", "Nat.is_eq(a, 0n), Nat.is_eq(b, 0n)", "Bool");
    table.verbs("Bool", "not", "Nat.is_eq(a, 0n)", "Bool");
    table.verbs("Bool", "to_u32", "Nat.is_eq(a, 0n)", "U32");
    table.verbs("Char", "from_u32", "U32.not(U32.from_nat(a))", "Char");
    table.verbs("Char", "to_u32", "Chr{U32.not(U32.from_nat(a))}", "U32");
    table.assert_all_agree();
}

/// These are not primitives, but a run does not use their definitions either.
#[test]
fn strings() {
    let texts = every_pair(&["", "0", "007", "00", "7", "70", "é"]);
    let mut table = Table::new("String", texts.map(|(a, b)| (format!("\"{a}\""), format!("\"{b}\""), 0)));
    table.verbs("String", "cmp", "a, b", "(String & String) & Cmp");
    table.verbs("String", "order", "a, b", "Cmp");
    table.verbs("String", "eq", "a, b", "Bool");
    table.verbs("Nat", "read.trim", "a", "String");
    table.assert_all_agree();
}

#[test]
fn arrays() {
    let operands = operands::U32.pairs().into_iter().zip((0..4).cycle());
    let mut table = Table::new("U32", operands.map(|((a, b), n)| (a.to_string(), b.to_string(), n)));
    let array = "Array.set(U32, Array.set(U32, Array.new(U32, n, 7), b, a), 1, 9)";
    let joined = format!("Array.node(U32, {array}, Array.new(U32, n, b))");
    let frozen = format!("Array.freeze(U32, {joined})");
    table.column(array, "Array<U32>");
    table.column(&format!("Array.size(U32, {array})"), "Array<U32> & U32");
    table.column(&format!("Array.get(U32, {joined}, a)"), "Array<U32> & U32");
    table.column(&format!("Array.swap(U32, {joined}, a, 5)"), "Array<U32> & U32");
    table.column(&format!("Array.clone(U32, {array})"), "Array<U32> & Array<U32>");
    table.column(&format!("Array.halves(U32, {joined})"), "Array<U32> & Array<U32>");
    table.column(&format!("Array.thaw(U32, {frozen})"), "Array<U32>");
    table.column(&format!("Array.lend(U32, U32, {array}, f => Frozen.get(U32, f, b))"), "Array<U32> & U32");
    table.column(&format!("Frozen.get(U32, {frozen}, a)"), "U32");
    table.column(&format!("Frozen.size(U32, {frozen})"), "U32");
    table.assert_all_agree();
}
