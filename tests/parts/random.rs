//! Programs that take tensors apart at random, each with what the model says that it prints.

use std::fmt::Write;

use fastrand::Rng;

use crate::model::{Dense, with};

/// A type of cell, which holds a number below [`MODULUS`].
pub struct Cell {
    /// Declares `T`, `cell` and `number`.
    pub text: &'static str,
    pub show: fn(u32) -> String,
}

const MODULUS: u32 = 251;

/// Defs for every rank. The compiler does not know that `zero` gives 0.
const PRELUDE: &str = "
def zero(n: Nat) -> U32:
  match n:
    case 0n: 0
    case 1n+p: U32.shr(zero(p))

def mix(k: U32, x: T) -> T:
  cell((number(x) * 3 + k) % 251)

def plus(x: T, y: T) -> T:
  cell((number(x) + number(y)) % 251)

def rotate(-n: Nat, +axis: Nat, at: U32, v: Tensor<T, n>) -> Tensor<T, n>:
  (a, b) = Tensor.split(T, n, v, axis, at)
  Tensor.join(T, n, axis, b, a)

def numbered(+n: Nat, count: U32, seed: U32, shape: List<&2, U32>) -> Tensor<T, n>:
  Tensor.reshape(T, 1n, n, Slice.tabulate(~T, ~U32, ~(s => i => cell((s + i) % 251)), seed, count), shape)
";

pub struct Generator {
    rng: Rng,
    defs: String,
    count: usize,
    /// One without them keeps the last stride of every view at one.
    has_steps: bool,
    ranks: usize,
    /// One without forks, scans and the like has only parallel work that a grid of threads can do.
    has_forks: bool,
}

/// The body of a def of `v`, and what it gives.
type Change = (String, Dense);

impl Generator {
    /// The source, which ends in what it must print.
    pub fn program(seed: u64, cell: &Cell, cases: usize, has_forks: bool) -> String {
        let mut rng = Rng::with_seed(seed);
        let (has_steps, ranks) = (!seed.is_multiple_of(3), [2, 3, 6][rng.usize(..3)]);
        let mut generator = Generator { rng, defs: String::new(), count: 0, has_steps, ranks, has_forks };
        (1..=ranks).for_each(|rank| generator.painter(rank));
        let (mut types, mut values, mut shown) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..cases {
            let shape = generator.shape();
            let (start, model) = generator.numbered(&shape);
            let (def, model) = generator.change(&model, 4);
            let (mut family, mut value, mut model) = ("Tensor", format!("{def}(z, {start})"), model);
            if generator.rng.bool() {
                family = "FrozenTensor";
                (value, model) = generator.reader(format!("Tensor.freeze(T, {}n, {value})", model.rank()), model);
            }
            types.push(format!("{family}<T, {}n>", model.rank()));
            values.push(value);
            shown.push(model.show(cell.show));
        }
        let main = format!("def main() -> {}:\n  +z = zero(999n)\n  ({})", types.join(" & "), values.join(",\n    "));
        format!("import Base\n{}\n{PRELUDE}\n{}{main}\n#|({})\n", cell.text, generator.defs, shown.join(", "))
    }

    /// A loop that changes each cell by its indices.
    fn painter(&mut self, rank: usize) {
        let ty = format!("Tensor<T, {rank}n>");
        let mut body = String::new();
        for axis in (0..rank).rev() {
            writeln!(body, "      (v, +e) = Tensor.extent(T, {rank}n, v, {axis}n)").unwrap();
            writeln!(body, "      +i{axis} +rest = U32.mod(rest, e) U32.div(rest, e)").unwrap();
        }
        let at = list((0..rank).map(|axis| format!("i{axis}")));
        writeln!(
            self.defs,
            "def paint{rank}(left: Nat, +k: U32, v: {ty}) -> {ty}:\n  match left:\n    case 0n: v\n    case 1n+p:\n      \
             +rest = k\n{body}      (v, x) = Tensor.get(T, {rank}n, v, {at})\n      \
             paint{rank}(p, k + 1, Tensor.set(T, {rank}n, v, {at}, mix(k, x)))\n"
        )
        .unwrap();
    }

    /// A literal, or a number that is known only in the run.
    fn number(&mut self, number: usize) -> String {
        if self.rng.bool() { number.to_string() } else { format!("U32.add(z, {number})") }
    }

    fn axis(&mut self, axis: usize) -> String {
        if self.rng.u8(..8) > 0 || !self.has_steps {
            format!("{axis}n")
        } else {
            format!("U32.to_nat(U32.add(z, {axis}))")
        }
    }

    fn numbers(&mut self, numbers: &[usize]) -> String {
        list(numbers.iter().map(|&number| self.number(number)))
    }

    fn shape(&mut self) -> Vec<usize> {
        let rank = self.rng.usize(1..=self.ranks);
        let most = [24, 9, 5, 4, 3, 3][rank - 1];
        (0..rank).map(|_| if self.rng.u8(..20) == 0 { 0 } else { self.rng.usize(1..=most) }).collect()
    }

    /// Some shape of so many cells.
    fn regrouped(&mut self, mut cells: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        for _ in 1..self.rng.usize(1..=self.ranks) {
            let divisors: Vec<_> = (1..=8).filter(|&divisor| cells.is_multiple_of(divisor)).collect();
            shape.push(divisors[self.rng.usize(..divisors.len())]);
            cells /= shape[shape.len() - 1];
        }
        shape.insert(self.rng.usize(..=shape.len()), cells);
        shape
    }

    fn numbered(&mut self, shape: &[usize]) -> (String, Dense) {
        let (seed, rank, count) = (self.rng.u32(..MODULUS), shape.len(), shape.iter().product::<usize>());
        let (same, extents) = (Dense::tabulate(shape, |_| seed), self.numbers(shape));
        match self.rng.u8(..4) {
            0 => (format!("Tensor.new(T, {rank}n, {extents}, cell({seed}))"), same),
            1 if self.ranks == 6 => (format!("numbered({rank}n, {count}, {seed}, {extents})"), same.map(count_up)),
            _ => {
                let cells = format!("Slice.tabulate(~T, ~U32, ~(s => i => cell((s + i) % 251)), {seed}, {count})");
                (format!("Tensor.reshape(T, 1n, {rank}n, {cells}, {extents})"), same.map(count_up))
            }
        }
    }

    /// The arguments that name a range of an axis, and its indices.
    fn range(&mut self, axis: usize, extent: usize) -> (String, Vec<usize>) {
        let from = self.rng.usize(..=extent / 2);
        let to = if self.rng.bool() { extent } else { self.rng.usize(from..=extent) };
        let step = if self.has_steps { self.rng.usize(1..=3) } else { 1 };
        let written = if step == 1 { "1".to_owned() } else { self.number(step) };
        let arguments = format!("{}, {}, {}, {written}", self.axis(axis), self.number(from), self.number(to));
        (arguments, (from..to).step_by(step).collect())
    }

    /// An axis and an index that may be selected.
    fn index(&mut self, model: &Dense) -> Option<(usize, usize)> {
        let axes = if self.has_steps { model.rank() } else { model.rank() - 1 };
        let axis = (model.rank() > 1).then(|| self.rng.usize(..axes)).filter(|&axis| model.shape[axis] > 0)?;
        Some((axis, self.rng.usize(..model.shape[axis])))
    }

    /// A few constant-time operations on a frozen tensor.
    fn reader(&mut self, mut text: String, mut model: Dense) -> (String, Dense) {
        for _ in 0..self.rng.u8(1..4) {
            let (rank, axis) = (model.rank(), self.rng.usize(..model.rank()));
            (text, model) = match self.rng.u8(..4) {
                0 if let Some((axis, index)) = self.index(&model) => {
                    let arguments = format!("{}, {}", self.axis(axis), self.number(index));
                    let part = model.take(axis, &[index]).without(axis);
                    (format!("FrozenTensor.index(T, {}n, {text}, {arguments})", rank - 1), part)
                }
                1 if rank == 2 && self.has_steps => (format!("FrozenTensor.transpose(T, {text})"), model.transposed()),
                2 => {
                    let shape = self.regrouped(model.cells.len());
                    let (new, extents) = (shape.len(), self.numbers(&shape));
                    (format!("FrozenTensor.reshape(T, {rank}n, {new}n, {text}, {extents})"), model.reshaped(&shape))
                }
                _ => {
                    let (arguments, indices) = self.range(axis, model.shape[axis]);
                    (format!("FrozenTensor.range(T, {rank}n, {text}, {arguments})"), model.take(axis, &indices))
                }
            };
        }
        (text, model)
    }

    /// Declares a def that gives a tensor of the shape of the one that it gets.
    fn change(&mut self, model: &Dense, depth: u32) -> (String, Dense) {
        let (body, result) = match self.rng.u8(..8) {
            _ if depth == 0 => self.leaf(model),
            0 => self.leaf(model),
            1 | 2 => self.halves(model, depth - 1),
            3..=5 => self.part(model, depth - 1),
            _ => self.whole(model, depth - 1),
        };
        self.count += 1;
        let (name, ty) = (format!("change{}", self.count), format!("Tensor<T, {}n>", model.rank()));
        writeln!(self.defs, "def {name}(+z: U32, v: {ty}) -> {ty}:\n  {}\n", body.replace('\n', "\n  ")).unwrap();
        (name, result)
    }

    fn halves(&mut self, model: &Dense, depth: u32) -> Change {
        let (n, axis) = (model.rank(), self.rng.usize(..model.rank()));
        let (extent, written) = (model.shape[axis], self.axis(axis));
        let (count, width) = (self.rng.usize(..=extent), self.rng.usize(1..=2));
        let (at, split) = match self.rng.bool() {
            true => (count, format!("Tensor.split(T, {n}n, v, {written}, {})", self.number(count))),
            false => {
                let bands = format!("{}, {}", self.number(count), self.number(width));
                (extent.min(count * width), format!("Tensor.cut(T, {n}n, v, {written}, {bands})"))
            }
        };
        let mut result = model.clone();
        let [first, second] = [0..at, at..extent].map(|indices| {
            let indices: Vec<_> = indices.collect();
            let (def, part) = self.change(&model.take(axis, &indices), depth);
            result = result.put(axis, &indices, &part);
            def
        });
        let both = match self.has_forks {
            true => format!("a b = {first}(z, a) {second}(z, b)"),
            false => format!("a = {first}(z, a)\nb = {second}(z, b)"),
        };
        (format!("(a, b) = {split}\n{both}\nTensor.join(T, {n}n, {written}, a, b)"), result)
    }

    fn part(&mut self, model: &Dense, depth: u32) -> Change {
        let (n, axis) = (model.rank(), self.rng.usize(..model.rank()));
        if let Some((axis, index)) = self.index(model).filter(|_| self.rng.bool()) {
            let (def, part) = self.change(&model.take(axis, &[index]).without(axis), depth);
            let arguments = format!("{}, {}", self.axis(axis), self.number(index));
            let result = model.put(axis, &[index], &part.reshaped(&with(&model.shape, axis, 1)));
            return (format!("Tensor.with_index(T, {}n, v, {arguments}, p => {def}(z, p))", n - 1), result);
        }
        let (arguments, indices) = self.range(axis, model.shape[axis]);
        let (def, part) = self.change(&model.take(axis, &indices), depth);
        (format!("Tensor.with_range(T, {n}n, v, {arguments}, p => {def}(z, p))"), model.put(axis, &indices, &part))
    }

    fn whole(&mut self, model: &Dense, depth: u32) -> Change {
        let n = model.rank();
        if self.rng.bool() {
            let shape = self.regrouped(model.cells.len());
            let (def, result) = self.change(&model.reshaped(&shape), depth);
            let (m, there, back) = (shape.len(), self.numbers(&shape), self.numbers(&model.shape));
            let changed = format!("{def}(z, Tensor.reshape(T, {n}n, {m}n, v, {there}))");
            return (format!("Tensor.reshape(T, {m}n, {n}n, {changed}, {back})"), result.reshaped(&model.shape));
        }
        let (first, result) = self.change(model, depth);
        let (second, result) = self.change(&result, depth);
        (format!("{second}(z, {first}{}(z, v))", if self.has_forks && self.rng.bool() { "!" } else { "" }), result)
    }

    fn leaf(&mut self, model: &Dense) -> Change {
        let (n, count, axis) = (model.rank(), model.cells.len(), self.rng.usize(..model.rank()));
        let (extent, painted) = (model.shape[axis], model.map(|k, x| (x * 3 + k) % MODULUS));
        let paint = |view: &str| format!("paint{n}({count}n, 0, {view})");
        match self.rng.u8(..18) {
            0 => self.numbered(&model.shape),
            1 => (format!("(_, w) = Tensor.clone(T, {n}n, v)\n{}", paint("w")), painted),
            2 => (paint(&format!("Tensor.thaw(T, {n}n, Tensor.freeze(T, {n}n, v))")), painted),
            3 => {
                let at = self.rng.usize(..=extent);
                let order: Vec<_> = (at..extent).chain(0..at).collect();
                let split = format!("(a, b) = Tensor.split(T, {n}n, v, {axis}n, {at})");
                let text = match self.ranks {
                    6 => format!("rotate({n}n, {axis}n, {at}, v)"),
                    _ => format!("{split}\nTensor.join(T, {n}n, {axis}n, b, a)"),
                };
                (text, model.take(axis, &order))
            }
            4 => {
                let step = if self.has_steps { 2 } else { 1 };
                let (larger, cells) = self.numbered(&with(&model.shape, axis, step * extent + 1));
                let indices: Vec<_> = (1..=step * extent).step_by(step).collect();
                let range = format!("{axis}n, 1, {}, {step}", step * extent + 1);
                let source = format!("FrozenTensor.range(T, {n}n, Tensor.freeze(T, {n}n, {larger}), {range})");
                (format!("Tensor.assign(T, {n}n, v, {source})"), cells.take(axis, &indices))
            }
            // A loan, whose answer goes into every cell.
            5..=7 => {
                let (reader, part) = self.reader("f".into(), model.clone());
                let (m, cells) = (part.rank(), part.cells.len());
                let copy = format!("FrozenTensor.copy(T, {m}n, {reader})");
                let flat =
                    format!("Slice.join(T, Tensor.reshape(T, {m}n, 1n, {copy}, [{cells}]), Slice.new(T, 1, cell(1)))");
                let lend = format!("(v, cells) = Tensor.lend(T, {n}n, Slice<T>, v, f => {flat})");
                let fill = format!("Tensor.freeze(T, {n}n, Tensor.new(T, {n}n, {}, sum))", self.numbers(&model.shape));
                let sum = part.cells.iter().sum::<u32>() + 1;
                let text =
                    format!("{lend}\n(_, sum) = Slice.total(~T, ~plus, cells)\nTensor.assign(T, {n}n, v, {fill})");
                (text, model.map(|_, _| sum % MODULUS))
            }
            // A reader that outlives its loan.
            8 => {
                let lend = format!("(v, f) = Tensor.lend(T, {n}n, &Tensor<T, {n}n>, v, f => f)");
                (format!("{lend}\nTensor.assign(T, {n}n, {}, f)", paint("v")), model.clone())
            }
            9..=14 if n == 1 && count > 0 => self.bulk(model),
            _ => (paint("v"), painted),
        }
    }

    fn bulk(&mut self, model: &Dense) -> Change {
        let count = model.cells.len() as u32;
        let (mut sum, total) = (0, model.cells.iter().sum::<u32>() % MODULUS);
        match self.rng.u8(if self.has_forks { 0 } else { 3 }..7) {
            0 => {
                let sums = model.map(|_, x| {
                    sum = (sum + x) % MODULUS;
                    sum
                });
                ("Slice.prefixes(~T, ~plus, v)".into(), sums)
            }
            3 => {
                let text = "(v, sum) = Slice.total(~T, ~plus, v)\nSlice.set(T, v, 0, sum)";
                (text.into(), model.map(|i, x| if i == 0 { total } else { x }))
            }
            2 => {
                let bin = format!("_ => +i => (i % {count}, cell(i % 251))");
                let text = format!("Slice.histogram(~T, ~Unit, ~({bin}), ~plus, Unit{{}}, {}, v)", 2 * count);
                (text, model.map(|i, x| (x + 2 * i + count) % MODULUS))
            }
            1 => {
                let place = format!("_ => +i => ({} - i, cell(i % 251))", count - 1);
                let text = format!("Slice.scatter(~T, ~Unit, ~({place}), Unit{{}}, {count}, v)");
                (text, model.map(|i, _| (count - 1 - i) % MODULUS))
            }
            4 if count.is_power_of_two() => {
                let text =
                    format!("Slice.from_array(T, Array.set(T, Slice.to_array(T, v), {}, cell(9)))", 2 * count - 1);
                (text, model.map(|i, x| if i == count - 1 { 9 } else { x }))
            }
            _ => {
                let text = "Slice.update(~T, ~Unit, ~(_ => i => x => mix(i, x)), Unit{}, v)";
                (text.into(), model.map(|i, x| (x * 3 + i) % MODULUS))
            }
        }
    }
}

fn count_up(index: u32, seed: u32) -> u32 {
    (seed + index) % MODULUS
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}
