//! The values of expressions.

use super::Frame;
use super::functions::{builtin, convert, numeric, operator, reduce, reduction, scan, sorted};
use super::tensor::{Part, Selection, Tensor, for_each_cell};
use crate::generate::kernels::digest::digest;
use crate::generate::kernels::syntax::{Expr, Function, Generator, Subscript};
use crate::generate::value::{Value, give_up, spend};

impl Frame {
    pub(super) fn values(&mut self, expressions: &[Expr]) -> Vec<Value> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn value(&mut self, expression: &Expr) -> Value {
        spend(1);
        let result = match expression {
            Expr::Literal(_, value) => Some(value.clone()),
            Expr::Variable(name) => Some(self.variable(*name).clone().expect("the variable is declared")),
            Expr::Unary(_, None, operand) => Some(Value::boolean(!self.value(operand).is_true())),
            Expr::Unary(symbol, Some(number), operand) => {
                let verb = if *symbol == "-" { "neg" } else { "not" };
                for_each_cell(&[self.value(operand)], |operands| Some(number.compute(verb, operands)))
            }
            Expr::Binary { symbol: "<>", operands, .. } => Some(Value::Data(1, self.values(&operands[..]).into())),
            Expr::Binary { symbol, number: None, operands, .. } => {
                let left = self.value(&operands[0]);
                Some(if left.is_true() == (*symbol == "||") { left } else { self.value(&operands[1]) })
            }
            Expr::Binary { symbol, number: Some(number), operands, .. } => {
                for_each_cell(&self.values(&operands[..]), |operands| operator(symbol, *number, operands))
            }
            Expr::Conditional(parts) => {
                let holds = self.value(&parts[0]).is_true();
                Some(self.value(&parts[if holds { 1 } else { 2 }]))
            }
            Expr::Call(function, arguments) => self.call(function, arguments),
            Expr::Field(record, field) => Some(self.value(record).opened().1[*field].clone()),
            Expr::Index(view, subscripts) => {
                let view = self.value(view);
                Some(view.tensor().get(&self.part(view.tensor(), subscripts)))
            }
            Expr::Generator(generator) => self.generated(generator),
            Expr::Lambda(..) | Expr::Named(_) => unreachable!("a function is only an argument"),
            Expr::AtMost(operands) => match &self.values(&operands[..])[..] {
                [value, most] if value.integer() <= most.integer() => Some(value.clone()),
                _ => give_up(),
            },
        };
        self.or_stop(result)
    }

    pub(super) fn part(&mut self, tensor: &Tensor, subscripts: &[Subscript]) -> Part {
        let selection = |(subscript, &extent): (&Subscript, &usize)| match subscript {
            Subscript::At(index) => Selection::At(self.value(index).index()),
            Subscript::Range { low, high, step } => Selection::Range {
                low: low.as_ref().map_or(0, |low| self.value(low).index()),
                high: high.as_ref().map_or(extent, |high| self.value(high).index()),
                step: self.stride(step),
            },
        };
        let selections: Vec<_> = subscripts.iter().zip(&tensor.shape).map(selection).collect();
        self.or_stop(tensor.part(&selections))
    }

    fn generated(&mut self, generator: &Generator) -> Option<Value> {
        let (mut shape, iterations) = self.iterations(&generator.domain);
        let element = |frame: &mut Frame| {
            let is_kept = generator.filter.as_ref().is_none_or(|filter| frame.value(filter).is_true());
            is_kept.then(|| frame.value(&generator.element))
        };
        let elements: Vec<_> = iterations.into_iter().filter_map(|bound| self.binding(bound, element)).collect();
        if generator.filter.is_some() {
            shape = vec![elements.len()];
        }
        if generator.element_rank == 0 {
            return Some(Tensor::of(shape, elements));
        }
        let inner = elements.first().map_or(vec![0; generator.element_rank], |first| first.tensor().shape.clone());
        elements.iter().all(|element| element.tensor().shape == inner).then_some(())?;
        Some(Tensor::of([shape, inner].concat(), elements.iter().flat_map(|element| element.tensor().cells.clone())))
    }

    fn apply(&mut self, function: &Expr, arguments: Vec<Value>) -> Value {
        match function {
            Expr::Lambda(names, body) => {
                self.binding(names.iter().copied().zip(arguments).collect(), |frame| frame.value(body))
            }
            Expr::Named(kernel) => super::call(kernel, arguments),
            _ => unreachable!("{function} is not a function"),
        }
    }

    fn call(&mut self, function: &Function, arguments: &[Expr]) -> Option<Value> {
        match (function, arguments) {
            (Function::Reduction(name, _), [lambda, source]) => {
                let source = self.value(source);
                let (cells, mut combine) = (&source.tensor().cells, |a, b| self.apply(lambda, vec![a, b]));
                if *name == "scan" { Some(scan(cells, &mut combine)) } else { reduce(cells, &mut combine) }
            }
            (Function::Builtin("sort_by"), [source, lambda]) => {
                Some(sorted(self.value(source).tensor(), |cell| self.apply(lambda, vec![cell.clone()])))
            }
            _ => {
                let mut arguments = self.values(arguments);
                match function {
                    Function::Numeric("matmul", number) => arguments[0].tensor().matmul(arguments[1].tensor(), *number),
                    Function::Numeric(name, number) => {
                        for_each_cell(&arguments, |operands| Some(numeric(name, *number, operands)))
                    }
                    Function::Conversion(to) => for_each_cell(&arguments, |operands| Some(convert(*to, &operands[0]))),
                    Function::Reduction(name, number) => reduction(name, *number, &arguments[0].tensor().cells),
                    Function::Builtin(name) => builtin(name, &arguments),
                    Function::Kernel(kernel) => Some(super::call(kernel, arguments)),
                    Function::Digest(ty) => {
                        Some(Value::Integer(digest(ty, &arguments[0], arguments[1].integer() as u32).into()))
                    }
                    Function::Record(_) | Function::Tuple => Some(Value::Data(0, arguments.into())),
                    Function::List => Some(Value::list(arguments)),
                    Function::Collect => arguments.pop(),
                }
            }
        }
    }
}
