//! The values of the model, which says what a generated program must print. It shares no code with Bend.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use super::kernels::Tensor;

#[derive(Clone)]
pub(super) enum Value {
    Integer(i128),
    /// An `F32` is held widened.
    Float(f64),
    /// The index of a constructor in its datatype, and its fields.
    Data(usize, Rc<[Value]>),
    Function(Rc<dyn Fn(Value) -> Value>),
    /// Any view, row by row, and its number of columns.
    View(Rc<[Value]>, usize),
    /// A view in a kernel, which has any rank and may be empty.
    Tensor(Rc<Tensor>),
}

impl Value {
    pub fn data<const N: usize>(constructor: usize, fields: [Value; N]) -> Value {
        Value::Data(constructor, Rc::new(fields))
    }

    pub fn pair(first: Value, second: Value) -> Value {
        Value::data(0, [first, second])
    }

    pub fn boolean(is_true: bool) -> Value {
        Value::data(is_true.into(), [])
    }

    pub fn count(count: usize) -> Value {
        Value::Integer(count as i128)
    }

    /// A list or a string.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        let items: Vec<_> = items.into_iter().collect();
        spend(items.len());
        items.into_iter().rfold(Value::data(0, []), |tail, head| Value::data(1, [head, tail]))
    }

    /// A view of one row.
    pub fn row(cells: impl IntoIterator<Item = Value>) -> Value {
        let cells: Rc<[_]> = cells.into_iter().collect();
        spend(cells.len() / 8);
        Value::View(cells.clone(), cells.len())
    }

    pub fn integer(&self) -> i128 {
        let Value::Integer(integer) = self else { unreachable!("not an integer") };
        *integer
    }

    pub fn index(&self) -> usize {
        self.integer() as usize
    }

    pub fn float(&self) -> f64 {
        let Value::Float(float) = self else { unreachable!("not a float") };
        *float
    }

    pub fn opened(&self) -> (usize, &[Value]) {
        let Value::Data(constructor, fields) = self else { unreachable!("not data") };
        (*constructor, fields)
    }

    pub fn is_true(&self) -> bool {
        self.opened().0 == 1
    }

    pub fn items(&self) -> Vec<Value> {
        let cells = std::iter::successors(Some(self), |list| list.opened().1.get(1));
        let items: Vec<_> = cells.filter_map(|list| list.opened().1.first().cloned()).collect();
        spend(items.len());
        items
    }

    pub fn apply(&self, argument: Value) -> Value {
        let Value::Function(function) = self else { unreachable!("not a function") };
        function(argument)
    }

    pub fn cells(&self) -> &[Value] {
        let Value::View(cells, _) = self else { unreachable!("not a view") };
        cells
    }

    pub fn tensor(&self) -> &Tensor {
        let Value::Tensor(tensor) = self else { unreachable!("not a tensor") };
        tensor
    }

    pub fn columns(&self) -> usize {
        let Value::View(_, columns) = self else { unreachable!("not a view") };
        *columns
    }

    pub fn rows(&self) -> usize {
        self.cells().len() / self.columns()
    }

    /// The cell that one index names, or a row and a column.
    fn place(&self, indices: &[Value]) -> usize {
        match indices {
            [row, column] => row.index() % self.rows() * self.columns() + column.index() % self.columns(),
            _ => indices[0].index() % self.cells().len(),
        }
    }

    pub fn get(&self, indices: &[Value]) -> Value {
        self.cells()[self.place(indices)].clone()
    }

    pub fn set(&self, indices: &[Value], cell: &Value) -> Value {
        let mut cells = self.cells().to_vec();
        cells[self.place(indices)] = cell.clone();
        Value::View(cells.into(), self.columns())
    }
}

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(0) };
}

struct GaveUp;

/// Abandons a program that takes too long, or that a run would stop.
pub(super) fn give_up() -> ! {
    resume_unwind(Box::new(GaveUp))
}

pub(super) fn spend(steps: usize) {
    STEPS_LEFT.set(STEPS_LEFT.get().checked_sub(steps).unwrap_or_else(|| give_up()));
}

/// The result of `work` and the steps that it took, unless it gave up.
pub(super) fn within<T>(steps: usize, work: impl FnOnce() -> T) -> Option<(T, usize)> {
    STEPS_LEFT.set(steps);
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some((result, steps - STEPS_LEFT.get())),
        Err(reason) if reason.is::<GaveUp>() => None,
        Err(reason) => resume_unwind(reason),
    }
}
