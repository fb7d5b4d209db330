//! An interpreter of kernels. Every value is copied and every loop is serial, so it knows nothing of loans or threads.

mod expression;
mod functions;
mod tensor;

pub use tensor::Tensor;

use super::syntax::{Domain, Expr, Function, Kernel, Name, Pattern, Statement};
use crate::generate::value::{Value, give_up, spend};

/// How a statement ends.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

/// One call of a kernel.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// By the number in their names. A variable that has ended stays, since nothing mentions it.
    variables: Vec<Option<Value>>,
    may_stop: bool,
    /// Whether the run has met a stop that cannot be skipped.
    pub has_stopped: bool,
}

fn call(kernel: &Kernel, arguments: Vec<Value>) -> Value {
    let mut frame = Frame::default();
    for ((name, _), argument) in kernel.parameters.iter().zip(arguments) {
        *frame.variable(*name) = Some(argument);
    }
    let Flow::Return(result) = frame.run(&kernel.body) else { unreachable!("every path returns") };
    result
}

impl Frame {
    pub fn variable(&mut self, Name(_, number): Name) -> &mut Option<Value> {
        self.variables.resize(self.variables.len().max(number + 1), None);
        &mut self.variables[number]
    }

    /// The result of an operation that stops the run if it has none.
    fn or_stop<T>(&mut self, result: Option<T>) -> T {
        result.unwrap_or_else(|| {
            self.has_stopped = self.may_stop;
            give_up()
        })
    }

    /// Does `work` with new variables, which hide any of the same names.
    fn binding<T>(&mut self, bound: Vec<(Name, Value)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let hidden: Vec<_> =
            bound.into_iter().map(|(name, value)| (name, self.variable(name).replace(value))).collect();
        let result = work(self);
        hidden.into_iter().for_each(|(name, value)| *self.variable(name) = value);
        result
    }

    pub fn run(&mut self, block: &[Statement]) -> Flow {
        block
            .iter()
            .map(|statement| self.step(statement))
            .find(|flow| !matches!(flow, Flow::Next))
            .unwrap_or(Flow::Next)
    }

    fn step(&mut self, statement: &Statement) -> Flow {
        spend(1);
        match statement {
            Statement::Assign { targets, values, .. } => {
                let values = self.values(values);
                targets.iter().zip(values).for_each(|(target, value)| self.assign(target, value));
            }
            Statement::Annotated(name, _, value) => *self.variable(*name) = Some(self.value(value)),
            Statement::Update(target, symbol, number, value) => {
                let value = self.value(&target.clone().binary(symbol, Some(*number), value.clone()));
                self.assign(target, value);
            }
            Statement::If(branches, otherwise) => {
                let taken = branches.iter().find(|(condition, _)| self.value(condition).is_true());
                return taken
                    .map(|(_, block)| block)
                    .or(otherwise.as_ref())
                    .map_or(Flow::Next, |block| self.run(block));
            }
            Statement::Match(value, arms) => {
                let value = self.value(value);
                let taken = arms.iter().find_map(|(pattern, block)| Some((matched(pattern, &value)?, block)));
                let (bound, block) = taken.expect("a match is exhaustive");
                return self.binding(bound, |frame| frame.run(block));
            }
            Statement::For { domain, body, .. } => {
                for bound in self.iterations(domain).1 {
                    match self.binding(bound, |frame| frame.run(body)) {
                        Flow::Next | Flow::Continue => {}
                        Flow::Break => break,
                        flow => return flow,
                    }
                }
            }
            Statement::While(condition, body) => {
                while self.value(condition).is_true() {
                    match self.run(body) {
                        Flow::Next | Flow::Continue => {}
                        Flow::Break => break,
                        flow => return flow,
                    }
                }
            }
            Statement::Break => return Flow::Break,
            Statement::Continue => return Flow::Continue,
            Statement::Return(value) => return Flow::Return(self.value(value)),
            Statement::Assert(condition) => {
                let holds = self.value(condition).is_true();
                self.or_stop(holds.then_some(()));
            }
            Statement::MayStop(block) => {
                self.may_stop = true;
                self.run(block);
                self.may_stop = false;
            }
        }
        Flow::Next
    }

    fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Variable(name) => *self.variable(*name) = Some(value),
            Expr::Call(Function::Tuple | Function::Record(_), parts) => {
                parts.iter().zip(value.opened().1).for_each(|(part, value)| self.assign(part, value.clone()))
            }
            Expr::Field(record, field) => {
                let mut fields = self.value(record).opened().1.to_vec();
                fields[*field] = value;
                self.assign(record, Value::Data(0, fields.into()));
            }
            Expr::Index(view, subscripts) => {
                let old = self.value(view);
                let part = self.part(old.tensor(), subscripts);
                let new = self.or_stop(old.tensor().with_part(&part, &value));
                self.assign(view, new);
            }
            _ => unreachable!("{target} is not a target"),
        }
    }

    /// The extent of each axis of the domain, and the variables of each iteration.
    fn iterations(&mut self, domain: &Domain) -> (Vec<usize>, Vec<Vec<(Name, Value)>>) {
        let axes: Vec<(Name, Vec<Value>)> = match domain {
            Domain::Elements(name, source) => match self.value(source) {
                Value::Tensor(tensor) => vec![(*name, tensor.rows())],
                list => vec![(*name, list.items())],
            },
            Domain::Ranges(ranges) => Vec::from_iter(ranges.iter().map(|range| {
                let (low, high) = (self.value(&range.low).integer(), self.value(&range.high).integer());
                let indices = (low..high).step_by(self.stride(&range.step)).inspect(|_| spend(1));
                let mut indices: Vec<_> = indices.map(Value::Integer).collect();
                if range.is_reversed {
                    indices.reverse();
                }
                (range.index, indices)
            })),
        };
        let iterations = axes.iter().fold(vec![Vec::new()], |outer, (name, values)| {
            spend(outer.len() * values.len());
            let extended = |outer: &[_], value: &Value| [outer, &[(*name, value.clone())]].concat();
            outer.iter().flat_map(|outer| values.iter().map(move |value| extended(outer, value))).collect()
        });
        (axes.iter().map(|(_, values)| values.len()).collect(), iterations)
    }

    fn stride(&mut self, step: &Option<Expr>) -> usize {
        let step = step.as_ref().map_or(1, |step| self.value(step).integer());
        self.or_stop((step > 0).then_some(step as usize))
    }
}

fn matched(pattern: &Pattern, value: &Value) -> Option<Vec<(Name, Value)>> {
    let fields = |names: &[Name]| names.iter().copied().zip(value.opened().1.iter().cloned()).collect();
    match pattern {
        Pattern::Any => Some(Vec::new()),
        Pattern::Literal(Expr::Literal(_, Value::Integer(integer))) => (*integer == value.integer()).then(Vec::new),
        Pattern::Literal(Expr::Literal(_, constant)) => (constant.opened().0 == value.opened().0).then(Vec::new),
        Pattern::Literal(other) => unreachable!("{other} is not a literal"),
        Pattern::Successor(name) => (value.integer() > 0).then(|| vec![(*name, Value::Integer(value.integer() - 1))]),
        Pattern::Cons(head, tail) => (value.opened().0 == 1).then(|| fields(&[*head, *tail])),
        Pattern::Record(_, names) => Some(fields(names)),
    }
}
