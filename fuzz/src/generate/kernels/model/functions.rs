//! What the operators and functions of a kernel give. One that would stop a run gives nothing.

use std::cmp::Ordering;

use super::tensor::Tensor;
use crate::generate::number::Number;
use crate::generate::value::{Value, give_up, spend};

fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        _ => Some(a.integer().cmp(&b.integer())),
    }
}

fn is_nan(value: &Value) -> bool {
    matches!(value, Value::Float(float) if float.is_nan())
}

/// By value, with -0 before 0 and every NaN last.
fn sorting_order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        _ if is_nan(a) || is_nan(b) => is_nan(a).cmp(&is_nan(b)),
        (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
        _ => a.integer().cmp(&b.integer()),
    }
}

pub fn operator(symbol: &str, number: Number, operands: &[Value]) -> Option<Value> {
    let holds = |test: fn(Ordering) -> bool| compare(&operands[0], &operands[1]).is_some_and(test);
    let verb = match symbol {
        "==" => return Some(Value::boolean(holds(Ordering::is_eq))),
        "!=" => return Some(Value::boolean(!holds(Ordering::is_eq))),
        "<" => return Some(Value::boolean(holds(Ordering::is_lt))),
        "<=" => return Some(Value::boolean(holds(Ordering::is_le))),
        ">" => return Some(Value::boolean(holds(Ordering::is_gt))),
        ">=" => return Some(Value::boolean(holds(Ordering::is_ge))),
        "/" | "%" if matches!(operands[1], Value::Integer(0)) => return None,
        "+" => "add",
        "-" => "sub",
        "*" => "mul",
        "/" => "div",
        "%" => "mod",
        "&" => "and",
        "|" => "or",
        "^" => "xor",
        "<<" => "shln",
        ">>" => "shrn",
        _ => unreachable!("{symbol}"),
    };
    Some(number.compute(verb, operands))
}

pub fn numeric(name: &str, number: Number, operands: &[Value]) -> Value {
    match (name, operands) {
        ("min" | "max", [a, b]) if is_nan(a) || is_nan(b) => Value::Float(f64::NAN),
        ("min", [a, b]) => std::cmp::min_by(a.clone(), b.clone(), sorting_order),
        ("max", [a, b]) => std::cmp::max_by(a.clone(), b.clone(), sorting_order),
        ("is_nan", [a]) => Value::boolean(is_nan(a)),
        ("is_finite", [a]) => Value::boolean(a.float().is_finite()),
        ("rint", [a]) => Value::Float(a.float().round_ties_even()),
        ("exp", [a]) => correctly_rounded(a.float().exp()),
        ("log", [a]) => correctly_rounded(a.float().ln()),
        ("sin", [a]) => correctly_rounded(a.float().sin()),
        ("tanh", [a]) => correctly_rounded(a.float().tanh()),
        _ => number.compute(name, operands),
    }
}

/// The nearest `F32` to the number that the host has estimated, unless that is too near a tie to tell.
fn correctly_rounded(estimate: f64) -> Value {
    let [low, high] = [1.0 - 1e-14, 1.0 + 1e-14].map(|factor| (estimate * factor) as f32);
    if low != high && !low.is_nan() { give_up() } else { Value::Float(low.into()) }
}

pub fn convert(to: Number, value: &Value) -> Value {
    match value {
        Value::Data(bit, _) => to.convert(&Value::count(*bit)),
        _ => to.convert(value),
    }
}

/// Cuts at the largest power of two below the length.
pub fn reduce<T: Clone>(items: &[T], combine: &mut impl FnMut(T, T) -> T) -> Option<T> {
    if items.len() < 2 {
        return items.first().cloned();
    }
    let (left, right) = items.split_at(1 << (items.len() - 1).ilog2());
    let (left, right) = (reduce(left, combine)?, reduce(right, combine)?);
    Some(combine(left, right))
}

/// A prefix folds, from the left, the reductions of its largest aligned blocks.
pub fn scan(items: &[Value], combine: &mut impl FnMut(Value, Value) -> Value) -> Value {
    let mut prefixes: Vec<Value> = Vec::new();
    for end in 1..=items.len() {
        let start = end - (1 << end.trailing_zeros());
        let block = reduce(&items[start..end], combine).expect("a block is not empty");
        prefixes.push(if start == 0 { block } else { combine(prefixes[start - 1].clone(), block) });
    }
    Tensor::slice(prefixes)
}

pub fn reduction(name: &str, number: Option<Number>, items: &[Value]) -> Option<Value> {
    spend(items.len());
    match (name, number) {
        ("any", _) => Some(Value::boolean(items.iter().any(Value::is_true))),
        ("all", _) => Some(Value::boolean(items.iter().all(Value::is_true))),
        ("sum", Some(number)) => {
            reduce(items, &mut |a, b| number.compute("add", &[a, b])).or(Some(number.convert(&Value::count(0))))
        }
        ("min" | "max", Some(number)) => reduce(items, &mut |a, b| numeric(name, number, &[a, b])),
        _ => {
            let better = Some(if name == "argmin" { Ordering::Less } else { Ordering::Greater });
            let beats = |new, old| !is_nan(old) && (is_nan(new) || compare(new, old) == better);
            let best = (0..items.len()).reduce(|old, new| if beats(&items[new], &items[old]) { new } else { old });
            best.map(Value::count)
        }
    }
}

pub fn sorted(slice: &Tensor, mut key: impl FnMut(&Value) -> Value) -> Value {
    let mut keyed: Vec<_> = slice.cells.iter().map(|cell| (key(cell), cell.clone())).collect();
    keyed.sort_by(|(a, _), (b, _)| sorting_order(a, b));
    Tensor::slice(keyed.into_iter().map(|(_, cell)| cell).collect())
}

pub fn builtin(name: &str, arguments: &[Value]) -> Option<Value> {
    let (first, rest) = (&arguments[0], &arguments[1..]);
    let shape = || rest.iter().map(Value::index).collect::<Vec<_>>();
    let cells = || rest.iter().fold(1, |cells: usize, extent| cells.saturating_mul(extent.index()));
    Some(match name {
        "len" => Value::count(first.tensor().shape[0]),
        "shape" => Value::Data(0, first.tensor().shape.iter().copied().map(Value::count).collect()),
        "fill" if shape().iter().any(|&extent| extent > 1 << 16) => give_up(),
        "fill" => Tensor::of(shape(), std::iter::repeat_n(first.clone(), cells())),
        "copy" | "freeze" | "thaw" => first.clone(),
        "from_list" => Tensor::slice(first.items()),
        "to_list" => Value::list(first.tensor().cells.clone()),
        "List.reverse" => Value::list(first.items().into_iter().rev()),
        "split_at" => {
            let (view, at) = (first.tensor(), rest[0].index());
            Value::pair(view.band(0, at)?, view.band(at, view.shape[0])?)
        }
        "join" | "concat" => first.tensor().concat(rest[0].tensor())?,
        "transpose" => first.tensor().transpose(),
        "reshape" if cells() != first.tensor().cells.len() => return None,
        "reshape" => Tensor::of(shape(), first.tensor().cells.clone()),
        "sort" => sorted(first.tensor(), Value::clone),
        "wrap" | "clamp" if rest[1].integer() == 0 => give_up(),
        "wrap" => Value::Integer((first.integer() + rest[0].integer()).rem_euclid(rest[1].integer())),
        "clamp" => Value::Integer((first.integer() + rest[0].integer()).clamp(0, rest[1].integer() - 1)),
        _ => unreachable!("{name}"),
    })
}
