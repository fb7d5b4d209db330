//! The generated programs. Each grows in one direction, and comes with what it must print.

pub struct Kind {
    pub name: &'static str,
    pub size: u32,
    generate: fn(u32) -> (String, u32),
}

pub const KINDS: [Kind; 11] = [
    Kind { name: "defs", size: 10_000, generate: defs },
    Kind { name: "loops", size: 10_000, generate: loops },
    Kind { name: "links", size: 10_000, generate: links },
    Kind { name: "lets", size: 10_000, generate: lets },
    Kind { name: "statements", size: 10_000, generate: statements },
    Kind { name: "constructors", size: 10_000, generate: constructors },
    Kind { name: "fields", size: 4_000, generate: fields },
    Kind { name: "stores", size: 10_000, generate: stores },
    Kind { name: "sums", size: 120, generate: sums },
    Kind { name: "elements", size: 50_000, generate: elements },
    Kind { name: "characters", size: 500_000, generate: characters },
];

impl Kind {
    /// A program, and the last line of its output.
    pub fn program(&self, size: u32) -> (String, String) {
        let (text, result) = (self.generate)(size);
        (format!("import Base\n\n{text}"), result.to_string())
    }
}

fn each(count: u32, separator: &str, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn step(x: u32, by: u32) -> u32 {
    x.wrapping_mul(3).wrapping_add(by)
}

/// A loop that applies `f` to a value of this type, which makes `f` hot.
fn repeat(ty: &str) -> String {
    format!(
        "def repeat(n: Nat, x: {ty}) -> {ty}:\n  match n:\n    case 0n:\n      x\n    case 1n+p:\n      repeat(p, f(x))\n"
    )
}

/// Defs with three branches, each of which calls an earlier def. They run once.
fn defs(count: u32) -> (String, u32) {
    let def = |i: u32| {
        let (own, far) = (i + 1, i / 2);
        format!(
            "def f{own}(+x: U32) -> U32:\n  if U32.is_eq(x % 5, 0):\n    f{i}(x * 3 + {own})\n  \
             elif U32.is_eq(x, {own}):\n    f{far}(x)\n  else:\n    U32.xor(f{i}(x + 7), x)\n"
        )
    };
    let (mut own, mut x, mut mask) = (count, 1u32, 0);
    while own > 0 {
        (own, x, mask) = match x {
            _ if x % 5 == 0 => (own - 1, step(x, own), mask),
            _ if x == own => ((own - 1) / 2, x, mask),
            _ => (own - 1, x.wrapping_add(7), mask ^ x),
        };
    }
    let defs = each(count, "\n", def);
    (format!("def f0(x: U32) -> U32:\n  x\n\n{defs}\ndef main() -> U32:\n  f{count}(1)\n"), x ^ mask)
}

/// Loops, each of which ends by starting the one before.
fn loops(count: u32) -> (String, u32) {
    let def = |i: u32| {
        let own = i + 1;
        format!(
            "def f{own}(n: Nat, x: U32) -> U32:\n  match n:\n    case 0n:\n      f{i}(2n, x)\n    \
             case 1n+p:\n      f{own}(p, x * 3 + {own})\n"
        )
    };
    let defs = each(count, "\n", def);
    let text = format!("def f0(n: Nat, x: U32) -> U32:\n  x\n\n{defs}\ndef main() -> U32:\n  f{count}(2n, 1)\n");
    (text, (1..=count).rev().fold(1, |x, own| step(step(x, own), own)))
}

/// A chain of one-line defs, which the optimiser would like to make one. A loop calls the last.
fn links(count: u32) -> (String, u32) {
    let defs = each(count, "\n", |i| format!("def f{}(x: U32) -> U32:\n  f{i}(U32.xor(x * 3, {i}))\n", i + 1));
    let text = format!(
        "def f0(x: U32) -> U32:\n  x\n\n{defs}\ndef f(x: U32) -> U32:\n  f{count}(x)\n\n{}\n\
         def main() -> U32:\n  repeat(3n, 1)\n",
        repeat("U32")
    );
    (text, (0..3).flat_map(|_| (0..count).rev()).fold(1, |x, i| step(x, 0) ^ i))
}

/// One def with this many lets, of which half stay alive for long.
fn lets(count: u32) -> (String, u32) {
    let lets = each(count, "", |i| format!("  +x{} = U32.xor(x{i} * 3, x{})\n", i + 1, i / 2));
    let text = format!(
        "def f(+x0: U32) -> U32:\n{lets}  x{count}\n\n{}\ndef main() -> U32:\n  repeat(3n, 1)\n",
        repeat("U32")
    );
    let f = |first| {
        let mut xs = vec![first];
        (0..count as usize).for_each(|i| xs.push(step(xs[i], 0) ^ xs[i / 2]));
        xs[count as usize]
    };
    (text, f(f(f(1))))
}

/// One `do` block.
fn statements(count: u32) -> (String, u32) {
    let lines = each(count, "", |i| format!("    IO.print(\"{i}\")\n"));
    (format!("def main() -> IO(Unit):\n  do IO<Unit>:\n{lines}"), count - 1)
}

/// One type, and matches with a case for each of its constructors.
fn constructors(count: u32) -> (String, u32) {
    let declared = each(count, "", |i| format!("  C{i}{{x: U32}}\n"));
    let next = each(count, "", |i| format!("    case C{i}{{x}}:\n      C{}{{x * 3 + {i}}}\n", (i + 1) % count));
    let field = each(count, "", |i| format!("    case C{i}{{x}}:\n      x\n"));
    let text = format!(
        "type T is Data:\n{declared}\ndef f(t: T) -> T:\n  match t:\n{next}\ndef field(t: T) -> U32:\n  match t:\n{field}\n\
         {}\ndef main() -> U32:\n  field(repeat({count}n, C0{{1}}))\n",
        repeat("T")
    );
    (text, (0..count).fold(1, step))
}

/// One record, which a loop rotates.
fn fields(count: u32) -> (String, u32) {
    let (declared, names) = (each(count, ", ", |i| format!("x{i}: U32")), each(count, ", ", |i| format!("x{i}")));
    let (turned, first) =
        (each(count, ", ", |i| format!("x{} * 3", (i + 1) % count)), each(count, ", ", |i| i.to_string()));
    let text = format!(
        "type R is Data:\n  R{{{declared}}}\n\ndef f(r: R) -> R:\n  R{{{names}}} = r\n  R{{{turned}}}\n\n{}\n\
         def main() -> U32:\n  R{{{names}}} = repeat(3n, R{{{first}}})\n  x0\n",
        repeat("R")
    );
    (text, 3 * 27)
}

/// A kernel that stores a constant in each cell of a table, which a loop calls.
fn stores(count: u32) -> (String, u32) {
    let lines = each(count, "", |i| format!("  table[{i}] = {}\n", step(i, 1)));
    let text = format!(
        "@kernel\ndef write(table: Slice<U32>) -> Slice<U32>:\n{lines}  return table\n\n\
         @kernel\ndef main() -> U32:\n  total = 0\n  for spare in 0..30:\n    \
         total += sum(write(fill(0, {count} + spare)))\n  return total\n"
    );
    (text, (0..count).map(|i| step(i, 1)).sum::<u32>().wrapping_mul(30))
}

/// A reduction of records with this many fields.
fn sums(count: u32) -> (String, u32) {
    let fields = |field: fn(u32) -> String| each(count, ", ", field);
    let [declared, left, right] = [|i| format!("x{i}: U32"), |i| format!("a{i}"), |i| format!("b{i}")].map(fields);
    let [added, made] = [|i| format!("a{i} + b{i}"), |i| format!("i * {i}")].map(fields);
    let text = format!(
        "type R is Data:\n  R{{{declared}}}\n\n\
         def add(a: R, b: R) -> R:\n  R{{{left}}} = a\n  R{{{right}}} = b\n  R{{{added}}}\n\n\
         def made(+i: U32) -> R:\n  R{{{made}}}\n\n\
         @kernel\ndef main() -> U32:\n  R{{{left}}} = reduce(add, made(i) for i in 0..10000)\n  return {}\n",
        each(count, " + ", |i| format!("a{i}"))
    );
    (text, (0..10_000).sum::<u32>().wrapping_mul((0..count).sum()))
}

/// One list literal.
fn elements(count: u32) -> (String, u32) {
    let text = format!(
        "def fold(xs: List<U32>, x: U32) -> U32:\n  match xs:\n    case Nil{{}}:\n      x\n    \
         case Con{{by, rest}}:\n      fold(rest, x * 3 + by)\n\ndef main() -> U32:\n  fold([{}], 1)\n",
        each(count, ", ", |i| i.to_string())
    );
    (text, (0..count).fold(1, step))
}

/// One string literal.
fn characters(count: u32) -> (String, u32) {
    let letters: String = ('a'..='z').cycle().take(count as usize).collect();
    (format!("def main() -> U32:\n  U32.from_nat(String.length(\"{letters}\"))\n"), count)
}

#[cfg(test)]
mod tests {
    use bend_lang::{Disk, check};

    #[test]
    fn every_kind_checks() {
        let folder = tempfile::tempdir().unwrap();
        for kind in super::KINDS {
            let path = folder.path().join(kind.name).with_extension("bend");
            std::fs::write(&path, kind.program(12).0).unwrap();
            check(&path, &Disk).and_then(|program| program.verdict()).unwrap();
        }
    }
}
