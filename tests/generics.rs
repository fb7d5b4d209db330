//! Which copies of a generic def the Book has, and what is in them.

mod support;

use support::{run, scratch};

fn nets(name: &str, source: &str) -> String {
    run("gen-net", scratch(&format!("generics_{name}.bend"), &format!("import Base\n{source}"))).success().to_owned()
}

/// The text of each def whose name starts so.
fn defs<'a>(book: &'a str, name: &str) -> Vec<&'a str> {
    book.split("\ndef ").skip(1).filter(|def| def.starts_with(name)).collect()
}

#[test]
fn a_copy_writes_cells_at_their_type_and_keeps_its_proofs() {
    let book = run("gen-net", "tests/run/generics.bend");
    for (name, ty) in [("fill$F64(", "f64"), ("fill$Bool(", "enum"), ("fill(", "any")] {
        let [def] = defs(book.success(), name)[..] else { panic!("there is not one `{name}`:\n{}", book.stdout) };
        assert!(def.lines().next().unwrap().contains(&format!("w1: {ty}")), "{def}");
        assert!(def.contains("rejoin_halves"), "{def}");
        assert_eq!(def.matches("cast").count(), def.matches("flag = cast").count(), "{def}");
    }
}

#[test]
fn a_pick_has_the_net_of_an_if() {
    let table = |body: &str| {
        let source = format!(
            "def first(-T: Data, c: Bool, a: T, b: T) -> T: Pair.fst(T, U32, (Bool.pick(T, c, a, b), 0))\n\
             def cell(+i: U32) -> F64:\n  +x = U32.to_f64(i)\n  {body}\n\
             def main() -> Slice<F64>: Slice.tabulate(~F64, ~Unit, ~(_ => i => cell(i)), Unit{{}}, 9)\n"
        );
        nets("pick", &source).lines().filter(|line| !line.starts_with("site")).collect::<Vec<_>>().join("\n")
    };
    let plain = table("if U32.is_even(i):\n    x\n  else:\n    2.0f64");
    assert_eq!(table("Bool.pick(F64, U32.is_even(i), x, 2.0f64)"), plain);
    assert_eq!(table("first(F64, U32.is_even(i), x, 2.0f64)"), plain);
}

#[test]
fn a_def_that_keeps_its_values_in_a_list_is_not_copied() {
    let book = nets(
        "lists",
        "def main() -> List<&2, F64> & List<&2, U64>:\n  \
         (List.reverse(&2, F64, List.replicate(F64, 99n, 1.0f64)), List.reverse(&2, U64, List.replicate(U64, 98n, 1u64)))\n",
    );
    assert!(!defs(&book, "List.replicate").is_empty() && !book.contains("$F64") && !book.contains("$U64"), "{book}");
}

/// Each level calls the one below at two larger types, so that copying in full would take 2^30 copies.
#[test]
fn copies_that_multiply_are_bounded() {
    let mut source = "type A<-T: Data> is Data:\n  A{+x: T}\ntype B<-T: Data> is Data:\n  B{+x: T}\n\
                      def level0(-T: Data, +n: U32, +x: T) -> T: x\n"
        .to_owned();
    for level in 1..=30 {
        let call = |wrapper| format!("{wrapper}{{y}} = level{}({wrapper}<T>, n / 2, {wrapper}{{x}})\n    y", level - 1);
        let (even, odd) = (call("A"), call("B"));
        source += &format!("def level{level}(-T: Data, +n: U32, +x: T) -> T:\n  if U32.is_even(n):\n    {even}\n");
        source += &format!("  else:\n    {odd}\n");
    }
    source += "def all(left: Nat, x: F64) -> F64:\n  match left:\n    case 0n: x\n    \
               case 1n++p: all(p, level30(F64, U32.from_nat(p) * 2654435761, x) + 1.0f64)\n\
               def main() -> F64: all(100n, 0.5f64)\n";
    let book = nets("multiplying", &source);
    assert!(book.lines().count() < 30_000, "{} lines", book.lines().count());
    assert_eq!(run("run-net", scratch("generics_multiplying.net", &book)).success(), "100.5f64\n");
}

#[test]
fn a_fail_stop_in_a_copy_names_the_line() {
    let source = "import Base\ndef cut(-T: Data, x: T) -> Slice<T> & Slice<T>:\n  Slice.split_at(T, Slice.new(T, 3, x), 7)\n\
                  def main() -> Slice<F64> & Slice<F64>: cut(F64, 1.0f64)\n";
    let stopped = run("run-rs", scratch("generics_stop.bend", source));
    assert!(stopped.stderr.contains("generics_stop.bend:3:3"), "{}", stopped.stderr);
}
