//! Loops with random index arithmetic and random tests, and their meaning in Rust.

use std::fmt::Write;

use fastrand::Rng;

/// The variables of an iteration: the count that is left, a moving index and a fixed number.
#[derive(Clone, Copy)]
struct Variables {
    left: u32,
    i: u32,
    fixed: u32,
}

/// An expression in Bend, and its meaning.
struct Expression<T>(String, Box<dyn Fn(Variables) -> T>);

type Number = Expression<u32>;
type Test = Expression<bool>;
/// The text has `$a` and `$b` for the operands.
type Form<A, T> = (&'static str, fn(A, A) -> T);

const OPERATIONS: [Form<u32, u32>; 18] = [
    ("U32.add($a, $b)", u32::wrapping_add),
    ("U32.add($a, $b)", u32::wrapping_add),
    ("U32.sub($a, $b)", u32::wrapping_sub),
    ("U32.mul($a, $b)", u32::wrapping_mul),
    ("U32.and($a, $b)", |a, b| a & b),
    ("U32.or($a, $b)", |a, b| a | b),
    ("U32.xor($a, $b)", |a, b| a ^ b),
    ("U32.div($a, $b)", |a, b| a.checked_div(b).unwrap_or(0)),
    ("U32.mod($a, $b)", |a, b| a.checked_rem(b).unwrap_or(a)),
    ("U32.min($a, $b)", u32::min),
    ("U32.max($a, $b)", u32::max),
    ("I32.to_u32(I32.min(U32.to_i32($a), U32.to_i32($b)))", |a, b| (a as i32).min(b as i32) as u32),
    ("I32.to_u32(I32.max(U32.to_i32($a), U32.to_i32($b)))", |a, b| (a as i32).max(b as i32) as u32),
    ("U64.to_u32(U64.sub(U32.to_u64($a), U32.to_u64($b)))", u32::wrapping_sub),
    ("U32.from_nat(Nat.sub(U32.to_nat($a), U32.to_nat($b)))", u32::saturating_sub),
    ("U32.from_nat(Nat.add(Nat.mul(U32.to_nat($a), 3n), U32.to_nat($b)))", |a, b| a.wrapping_mul(3).wrapping_add(b)),
    ("U32.add(U32.shrn($a, 4n), $b)", |a, b| (a >> 4).wrapping_add(b)),
    ("U32.add(U32.shln($a, 1n), $b)", |a, b| (a << 1).wrapping_add(b)),
];

const COMPARISONS: [Form<u32, bool>; 8] = [
    ("U32.is_eq($a, $b)", |a, b| a == b),
    ("U32.is_ne($a, $b)", |a, b| a != b),
    ("U32.is_lt($a, $b)", |a, b| a < b),
    ("U32.is_le($a, $b)", |a, b| a <= b),
    ("U32.is_gt($a, $b)", |a, b| a > b),
    ("U32.is_ge($a, $b)", |a, b| a >= b),
    ("I32.is_lt(U32.to_i32($a), U32.to_i32($b))", |a, b| (a as i32) < b as i32),
    ("Nat.is_ge(U32.to_nat($a), U32.to_nat($b))", |a, b| a >= b),
];

const CONNECTIVES: [Form<bool, bool>; 3] = [
    ("Bool.and($a, $b)", |a, b| a & b),
    ("Bool.or($a, $b)", |a, b| a | b),
    ("Bool.or(Bool.not($a), $b)", |a, b| !a | b),
];

#[derive(Clone, Copy)]
enum View {
    Array,
    Slice,
    /// Of 3 rows and 20 columns. The row is the index shifted right by six.
    Tile,
}

impl View {
    fn cell(self, index: u32) -> usize {
        (match self {
            View::Array => index % 64,
            View::Slice => index % 60,
            View::Tile => (index >> 6) % 3 * 20 + index % 20,
        }) as usize
    }

    fn cells(self) -> u32 {
        if matches!(self, View::Array) { 64 } else { 60 }
    }

    fn name(self) -> &'static str {
        ["Array", "Slice", "Tile"][self as usize]
    }

    fn index(self, variable: &str) -> String {
        match self {
            View::Array => variable.to_owned(),
            View::Slice => format!("U32.mod({variable}, 60)"),
            View::Tile => format!("U32.mod({variable} >> 6n, 3), U32.mod({variable}, 20)"),
        }
    }

    /// Puts a slice through a call on this kind of view, which is named `A` there.
    fn around(self, call: &str) -> String {
        match self {
            View::Array => format!("Slice.from_array(U32, {})", call.replace('A', "Slice.to_array(U32, start(64))")),
            View::Slice => call.replace('A', "start(60)"),
            View::Tile => {
                format!("Tile.to_slice(U32, {})", call.replace('A', "Tile.from_slice(U32, start(60), 3, 20)"))
            }
        }
    }
}

/// What a loop does when its test holds.
#[derive(Clone, Copy)]
enum Edge {
    Nothing,
    Stop,
    Skip,
    /// Skips, and sets the index to zero.
    Restart,
    /// Stops, if the cell that it has read is a multiple of 37. The test is not used.
    Find,
}

struct Generator(Rng);

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn constant(&mut self) -> u32 {
        const MAX: u32 = u32::MAX;
        self.pick(&[0, 1, 1, 2, 3, 7, 15, 16, 31, 37, 48, 63, 64, 100, 0xF0F, MAX / 2 - 9, MAX, MAX - 1, MAX - 40])
    }

    fn invariant(&mut self) -> Number {
        let number = self.constant();
        if self.0.bool() {
            Expression("fixed".into(), Box::new(|at| at.fixed))
        } else {
            Expression(number.to_string(), Box::new(move |_| number))
        }
    }

    fn combine<A: 'static, T: 'static>(
        &mut self,
        forms: &[Form<A, T>],
        a: Expression<A>,
        b: Expression<A>,
    ) -> Expression<T> {
        let (text, apply) = self.pick(forms);
        let text = text.replace("$a", &a.0).replace("$b", &b.0);
        Expression(text, Box::new(move |at| apply(a.1(at), b.1(at))))
    }

    fn operands(&mut self, depth: u32) -> (Number, Number) {
        match self.0.u8(..6) {
            0 => (self.invariant(), self.moving(depth)),
            1 => (self.moving(depth), self.moving(depth)),
            _ => (self.moving(depth), self.invariant()),
        }
    }

    fn moving(&mut self, depth: u32) -> Number {
        if depth == 0 || self.0.u8(..4) == 0 {
            return match self.0.u8(..3) {
                0 => Expression("U32.from_nat(left)".into(), Box::new(|at| at.left)),
                _ => Expression("i".into(), Box::new(|at| at.i)),
            };
        }
        let (a, b) = self.operands(depth - 1);
        if self.0.u8(..8) == 0 {
            let test = self.test(0);
            let text = format!("choose({}, {}, {})", test.0, a.0, b.0);
            return Expression(text, Box::new(move |at| if test.1(at) { a.1(at) } else { b.1(at) }));
        }
        self.combine(&OPERATIONS, a, b)
    }

    fn test(&mut self, depth: u32) -> Test {
        if depth > 0 && self.0.u8(..3) == 0 {
            let (a, b) = (self.test(depth - 1), self.test(depth - 1));
            return self.combine(&CONNECTIVES, a, b);
        }
        let (a, b) = self.operands(depth);
        self.combine(&COMPARISONS, a, b)
    }

    /// A loop, the arguments of some calls of it, and their results.
    fn add_loop(&mut self, name: usize, sample: &mut Sample) {
        let [source, read, elsewhere] = [(); 3].map(|()| self.moving(2));
        let (view, test) = (self.pick(&[View::Array, View::Slice, View::Tile]), self.test(1));
        let edge = self.pick(&[Edge::Nothing, Edge::Stop, Edge::Skip, Edge::Restart, Edge::Find]);
        // Writing the cell that was read is the case in which iterations may be declared independent.
        let shift = self.pick(&[Some(0), Some(0), Some(1), Some(u32::MAX), Some(5), None]);
        let (step, apart) = (self.pick(&[Some(1), Some(1), Some(2), Some(u32::MAX), None]), self.constant());

        let again = |i: &str, a: &str| format!("loop{name}(left, {i}, fixed, from, {a})");
        let (kind, next) = (view.name(), format!("i + {}", step.map_or("fixed".into(), |step| step.to_string())));
        let there = match shift {
            Some(0) => "here".into(),
            Some(shift) => format!("here + {shift}"),
            None => elsewhere.0,
        };
        let value = format!("old * 3 + Frozen.get(U32, from, source) * Frozen.get(U32, from, source + {apart})");
        let work = again(&next, &format!("{kind}.set(U32, a, {}, {value})", view.index("there")));
        let unless = |test: &str, arm: &str| format!("if {test}:\n        {arm}\n      else:\n        {work}");
        let end = match edge {
            Edge::Nothing => work.clone(),
            Edge::Stop => unless(&test.0, "a"),
            Edge::Skip => unless(&test.0, &again(&next, "a")),
            Edge::Restart => unless(&test.0, &again("0", "a")),
            Edge::Find => unless("U32.is_zero(old % 37)", "a"),
        };
        write!(
            sample.loops,
            "def loop{name}(n: Nat, +i: U32, +fixed: U32, +from: Frozen<U32>, a: {kind}<U32>) -> {kind}<U32>:
  match n:
    case 0n: a
    case 1n++left:
      +here = {}
      +there = {there}
      +source = {}
      (a, +old) = {kind}.get(U32, a, {})
      {end}\n\n",
            read.0,
            source.0,
            view.index("here"),
        )
        .unwrap();
        let call = view.around(&format!("loop{name}(n, i, fixed, from, A)"));
        writeln!(sample.arms, "    case {name}: {call}").unwrap();

        for call in 0..12 {
            // Short runs that start near a view's ends may just fit in it, or just not.
            let (count, mut i, fixed) = match call % 2 {
                0 => (self.pick(&[3, 40, 64, 300]), self.constant(), self.constant()),
                _ => (self.0.u32(..24), self.0.u32(..64), self.0.u32(..20)),
            };
            sample.calls.push(format!("Case{{{name}, {count}n, {i}, {fixed}}}"));
            let start = |cell: u32| cell * cell + 1;
            let mut cells: Vec<_> = (0..view.cells()).map(start).collect();
            for left in (0..count).rev() {
                let at = Variables { left, i, fixed };
                let (here, source) = (read.1(at), source.1(at));
                let old = cells[view.cell(here)];
                i = i.wrapping_add(step.unwrap_or(fixed));
                match edge {
                    Edge::Stop if test.1(at) => break,
                    Edge::Find if old % 37 == 0 => break,
                    Edge::Skip if test.1(at) => {}
                    Edge::Restart if test.1(at) => i = 0,
                    _ => {
                        let there = shift.map_or(elsewhere.1(at), |shift| here.wrapping_add(shift));
                        let product = start(source % 64) * start(source.wrapping_add(apart) % 64);
                        cells[view.cell(there)] = old.wrapping_mul(3).wrapping_add(product);
                    }
                }
            }
            sample.output.push(cells.iter().fold(0u32, |hash, &cell| hash.wrapping_mul(31).wrapping_add(cell)));
        }
    }
}

#[derive(Default)]
struct Sample {
    loops: String,
    arms: String,
    calls: Vec<String>,
    output: Vec<u32>,
}

/// A program of so many loops, and its output.
pub fn program(seed: u64, loops: usize) -> (String, String) {
    let (mut generator, mut sample) = (Generator(Rng::with_seed(seed)), Sample::default());
    (0..loops).for_each(|name| generator.add_loop(name, &mut sample));
    let Sample { loops, arms, calls, output } = sample;
    // The arguments come from a list, so that the C compiler cannot work the loops out.
    let program = format!(
        "import Base

type Case is Data:
  Case{{loop: U32, n: Nat, i: U32, fixed: U32}}

def squares(n: Nat, +i: U32, a: Slice<U32>) -> Slice<U32>:
  match n:
    case 0n: a
    case 1n+p: squares(p, i + 1, Slice.set(U32, a, i, i * i + 1))

def start(+length: U32) -> Slice<U32>:
  squares(U32.to_nat(length), 0, Slice.new(U32, length, 0))

def choose(test: Bool, a: U32, b: U32) -> U32:
  if test:
    a
  else:
    b

{loops}def run(c: Case) -> Slice<U32>:
  Case{{loop, n, i, fixed}} = c
  from = Array.freeze(U32, Slice.to_array(U32, start(64)))
  match loop:
{arms}    case _: start(1)

def digest(c: Case) -> U32:
  List.foldl(~&2, ~U32, ~U32, ~(hash => cell => U32.add(U32.mul(hash, 31), cell)), Slice.to_list(U32, run(c)), 0)

def main() -> List<U32>:
  List.map(~Case, ~U32, ~digest, [{}])
",
        calls.join(", ")
    );
    (program, format!("{output:?}\n"))
}
