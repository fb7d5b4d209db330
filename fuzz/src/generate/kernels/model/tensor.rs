//! The model's tensors. An operation that would stop a run gives nothing.

use std::rc::Rc;

use crate::generate::number::Number;
use crate::generate::value::{Value, spend};

pub struct Tensor {
    pub shape: Vec<usize>,
    /// In C order.
    pub cells: Vec<Value>,
}

/// Some of a tensor's cells, by their positions. With no axes, it is one cell.
pub struct Part {
    shape: Vec<usize>,
    positions: Vec<usize>,
}

pub enum Selection {
    At(usize),
    Range { low: usize, high: usize, step: usize },
}

impl Tensor {
    pub fn of(shape: Vec<usize>, cells: impl IntoIterator<Item = Value>) -> Value {
        Value::Tensor(Rc::new(Tensor { shape, cells: cells.into_iter().inspect(|_| spend(1)).collect() }))
    }

    pub fn slice(cells: Vec<Value>) -> Value {
        Tensor::of(vec![cells.len()], cells)
    }

    pub fn part(&self, selections: &[Selection]) -> Option<Part> {
        let mut part = Part { shape: Vec::new(), positions: vec![0] };
        for (axis, &extent) in self.shape.iter().enumerate() {
            let indices: Vec<usize> = match selections.get(axis) {
                Some(&Selection::At(index)) => (index < extent).then(|| vec![index])?,
                Some(&Selection::Range { low, high, step }) => {
                    (low <= high && high <= extent).then(|| (low..high).step_by(step).collect())?
                }
                None => (0..extent).collect(),
            };
            if !matches!(selections.get(axis), Some(Selection::At(_))) {
                part.shape.push(indices.len());
            }
            let within = |outer: usize| indices.iter().map(move |index| outer * extent + index);
            part.positions = part.positions.into_iter().flat_map(within).collect();
        }
        Some(part)
    }

    pub fn get(&self, part: &Part) -> Value {
        match part.shape[..] {
            [] => self.cells[part.positions[0]].clone(),
            _ => Tensor::of(part.shape.clone(), part.positions.iter().map(|&position| self.cells[position].clone())),
        }
    }

    /// `new` is a view of the part's shape, or one value for all its cells.
    pub fn with_part(&self, part: &Part, new: &Value) -> Option<Value> {
        if matches!(new, Value::Tensor(new) if new.shape != part.shape) {
            return None;
        }
        spend(part.positions.len() + self.cells.len() / 64);
        let mut cells = self.cells.clone();
        part.positions.iter().enumerate().for_each(|(index, &position)| cells[position] = cell_of(new, index));
        Some(Value::Tensor(Rc::new(Tensor { shape: self.shape.clone(), cells })))
    }

    /// The cells of a slice, or the rows of a higher rank.
    pub fn rows(&self) -> Vec<Value> {
        (0..self.shape[0]).filter_map(|row| self.part(&[Selection::At(row)])).map(|row| self.get(&row)).collect()
    }

    pub fn band(&self, low: usize, high: usize) -> Option<Value> {
        Some(self.get(&self.part(&[Selection::Range { low, high, step: 1 }])?))
    }

    pub fn concat(&self, other: &Tensor) -> Option<Value> {
        let shape = [&[self.shape[0] + other.shape[0]], &self.shape[1..]].concat();
        (self.shape[1..] == other.shape[1..]).then(|| Tensor::of(shape, [&self.cells[..], &other.cells].concat()))
    }

    pub fn transpose(&self) -> Value {
        let (rows, columns) = (self.shape[0], self.shape[1]);
        let cells = (0..rows * columns).map(|at| self.cells[at % rows * columns + at / rows].clone());
        Tensor::of(vec![columns, rows], cells)
    }

    pub fn matmul(&self, other: &Tensor, number: Number) -> Option<Value> {
        let (rows, inner, columns) = (self.shape[0], self.shape[1], other.shape[1]);
        let cell = |at: usize| {
            spend(inner);
            (0..inner).fold(Value::Float(0.0), |sum, k| {
                let (a, b) = (&self.cells[at / columns * inner + k], &other.cells[k * columns + at % columns]);
                number.compute("fma", &[a.clone(), b.clone(), sum])
            })
        };
        (inner == other.shape[0]).then(|| Tensor::of(vec![rows, columns], (0..rows * columns).map(cell)))
    }
}

fn cell_of(value: &Value, position: usize) -> Value {
    if let Value::Tensor(tensor) = value { tensor.cells[position].clone() } else { value.clone() }
}

/// An operation on numbers, done to each cell if any operand is a view.
pub fn for_each_cell(operands: &[Value], operation: impl Fn(&[Value]) -> Option<Value>) -> Option<Value> {
    let mut views = operands.iter().filter(|operand| matches!(operand, Value::Tensor(_))).map(Value::tensor);
    let Some(first) = views.next() else { return operation(operands) };
    views.all(|view| view.shape == first.shape).then_some(())?;
    let cell = |position| operation(&Vec::from_iter(operands.iter().map(|operand| cell_of(operand, position))));
    Some(Tensor::of(first.shape.clone(), (0..first.cells.len()).map(cell).collect::<Option<Vec<_>>>()?))
}
