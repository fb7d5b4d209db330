//! Loops with random index arithmetic, run as vectorised strips, against the same loops in Rust.

mod support;

use std::fmt::Write;

use support::{run, scratch};

const LOOPS: usize = 60;
const CELLS: usize = 64;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        choices[(mixed ^ (mixed >> 31)) as usize % choices.len()]
    }

    fn number(&mut self) -> u32 {
        self.pick(&[0, 1, 1, 2, 3, 7, 15, 16, 31, 37, 48, 63, 64, 100, 0xF0F, u32::MAX, u32::MAX - 1, u32::MAX - 40])
    }
}

/// The loop's variables: the count that is left, a moving index and a fixed number.
#[derive(Clone, Copy)]
struct Variables {
    left: u32,
    i: u32,
    fixed: u32,
}

/// An expression in Bend, and its meaning.
struct Index(String, Box<dyn Fn(Variables) -> u32>);

type Operation = (&'static str, fn(u32, u32) -> u32);

const OPERATIONS: [Operation; 8] = [
    ("add", u32::wrapping_add),
    ("sub", u32::wrapping_sub),
    ("mul", u32::wrapping_mul),
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("xor", |a, b| a ^ b),
    ("div", |a, b| a.checked_div(b).unwrap_or(0)),
    ("mod", |a, b| a.checked_rem(b).unwrap_or(a)),
];

fn steady(random: &mut Random) -> Index {
    let number = random.number();
    if random.pick(&[true, false]) {
        Index("fixed".into(), Box::new(|at| at.fixed))
    } else {
        Index(number.to_string(), Box::new(move |_| number))
    }
}

fn index(random: &mut Random, depth: u32) -> Index {
    if depth == 0 {
        return match random.pick(&[0, 0, 1]) {
            0 => Index("i".into(), Box::new(|at| at.i)),
            _ => Index("U32.from_nat(left)".into(), Box::new(|at| at.left)),
        };
    }
    let moving = index(random, depth - 1);
    let by = random.pick(&[1, 3, 4]);
    let (Index(a, first), Index(b, second)) = match random.pick(&[0, 0, 0, 0, 1, 2, 3, 4]) {
        0 => (moving, steady(random)),
        1 => (steady(random), moving),
        2 => (moving, index(random, depth - 1)),
        3 => return Index(format!("U32.shrn({}, {by}n)", moving.0), Box::new(move |at| moving.1(at) >> by)),
        _ => return Index(format!("U32.shln({}, {by}n)", moving.0), Box::new(move |at| moving.1(at) << by)),
    };
    let (name, apply) = random.pick(&OPERATIONS);
    Index(format!("U32.{name}({a}, {b})"), Box::new(move |at| apply(first(at), second(at))))
}

/// Adds a loop and some calls of it to the program, and their results to the output.
fn add_loop(random: &mut Random, name: usize, program: &mut String, calls: &mut Vec<String>, output: &mut Vec<u32>) {
    let [source, read, written] = [(); 3].map(|()| {
        let depth = random.pick(&[0, 1, 2, 3]);
        index(random, depth)
    });
    // Updating the cell that was read is the case in which iterations may be declared independent.
    let in_place = random.pick(&[true, false]);
    let step = random.pick(&[Some(1), Some(1), Some(2), Some(u32::MAX), None]);
    write!(
        program,
        "def loop{name}(n: Nat, +i: U32, +fixed: U32, +from: Frozen<U32>, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a
    case 1n++left:
      +here = {}
      (a, old) = a[here]
      a[{}] <- old * 3 + Frozen.get(U32, from, {})
      loop{name}(left, i + {}, fixed, from, a)\n\n",
        read.0,
        if in_place { "here" } else { &written.0 },
        source.0,
        step.map_or("fixed".into(), |step| step.to_string()),
    )
    .unwrap();
    for _ in 0..4 {
        let (count, mut i, fixed) = (random.pick(&[3, 40, 64, 300]), random.number(), random.number());
        calls.push(format!("Case{{{name}, {count}n, {i}, {fixed}}}"));
        let from: Vec<u32> = (0..CELLS as u32).map(|cell| cell * cell + 1).collect();
        let mut cells = from.clone();
        for left in (0..count).rev() {
            let cell = |index: &Index| index.1(Variables { left, i, fixed }) as usize % CELLS;
            let value = cells[cell(&read)].wrapping_mul(3).wrapping_add(from[cell(&source)]);
            cells[cell(if in_place { &read } else { &written })] = value;
            i = i.wrapping_add(step.unwrap_or(fixed));
        }
        output.push(cells.iter().fold(0u32, |hash, &cell| hash.wrapping_mul(31).wrapping_add(cell)));
    }
}

const PRELUDE: &str = "import Base

type Case is Data:
  Case{loop: U32, n: Nat, i: U32, fixed: U32}

def squares(n: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a
    case 1n+p: squares(p, i + 1, a[i] <- i * i + 1)

def start() -> Array<U32>:
  squares(64n, 0, [0 : U32 ^ 6n])

def digest(a: Array<U32>) -> U32:
  List.foldl(~&1, ~U32, ~U32, ~(hash => cell => U32.add(U32.mul(hash, 31), cell)), Array.to_list(~U32, a), 0)

";

#[test]
fn strips_give_what_plain_loops_give() {
    let seed = std::env::var("BEND_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut program, mut calls, mut output) = (Random(seed), PRELUDE.to_owned(), vec![], vec![]);
    (0..LOOPS).for_each(|name| add_loop(&mut random, name, &mut program, &mut calls, &mut output));
    // The arguments come from a list, so that the C compiler cannot work the loops out.
    program += "def run(c: Case) -> U32:\n  Case{loop, n, i, fixed} = c\n  match loop:\n";
    for name in 0..LOOPS {
        writeln!(program, "    case {name}: digest(loop{name}(n, i, fixed, Array.freeze(U32, start()), start()))")
            .unwrap();
    }
    write!(
        program,
        "    case _: 0\n\ndef main() -> List<U32>:\n  List.map(~Case, ~U32, ~run, [{}])\n",
        calls.join(", ")
    )
    .unwrap();

    let path = scratch("strips.bend", &program);
    let strips = run("gen-c", &path).success().matches("if (strip >= SHORTEST_STRIP)").count();
    assert!(strips > LOOPS * 3 / 4, "only {strips} loops have strips");
    for mode in ["run-rs", "run-c"] {
        assert_eq!(run(mode, &path).success(), format!("{output:?}\n"), "{mode}, seed {seed}");
    }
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
