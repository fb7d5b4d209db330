//! Expressions of a given type.

use super::Generator;
use super::code::Code;
use super::number::Number;
use super::types::{Type, U32};
use super::value::Value;

/// The expressions in one statement of the entry, past which the generator only finishes what it has begun.
const MOST_EXPRESSIONS: usize = 130;

pub(super) fn construct(ty: &Type, index: usize, fields: Vec<Code>) -> Code {
    let meaning = move |fields: &[Value]| Value::Data(index, fields.into());
    match &*ty.constructors()[index].0 {
        "Tuple" => Code::call("(", fields, meaning),
        name => Code::operation(format!("{name}{{"), fields, "}", meaning),
    }
}

pub(super) fn apply(function: Code, argument: Code) -> Code {
    let text = Code::call(format!("{}(", function.text), [argument.clone()], |_| unreachable!("only its text")).text;
    Code::new(text, move |frame| function.run(frame).apply(argument.run(frame)))
}

impl Generator {
    /// The depth that is left for the parts of something of this depth.
    pub(super) fn descend(&mut self, depth: usize) -> Option<usize> {
        self.expressions += 1;
        depth.checked_sub(1).filter(|_| self.expressions < MOST_EXPRESSIONS)
    }

    pub(super) fn expression(&mut self, goal: &Type, depth: usize) -> Code {
        self.part(|this| {
            let inner = this.descend(depth);
            let (grows, depth) = (usize::from(inner.is_some()), inner.unwrap_or(0));
            let calls = grows * usize::from(!this.scope.is_plain);
            let closures =
                this.scope.available(|variable| matches!(&variable.ty, Type::Function(_, to) if **to == *goal));
            let has_variable = !this.scope.available(|variable| variable.ty == *goal).is_empty();
            let is_simple = matches!(goal, Type::Number(_));
            match this.choose.weighted(&[
                if has_variable { 8 } else { 1 },
                grows * if is_simple { 14 } else { 5 },
                calls * 25 * usize::from(this.can_recur(goal)),
                calls * if is_simple { 2 } else { 9 },
                calls * 15 * closures.len(),
                calls * if is_simple { 1 } else { 3 },
                calls,
            ]) {
                0 => this.leaf(goal),
                1 => this.introduction(goal, depth),
                2 => this.recursive_call(None, depth),
                3 => this.call(goal, depth),
                4 => {
                    let slot = this.favoured(&closures);
                    this.application(slot, depth)
                }
                5 => this.library_call(goal, depth),
                _ => this.body(goal, depth),
            }
        })
    }

    pub(super) fn application(&mut self, slot: usize, depth: usize) -> Code {
        let Type::Function(from, _) = self.scope.type_of(slot) else { unreachable!("not a function") };
        apply(self.scope.take(slot), self.expression(&from, depth))
    }

    /// A variable, or else the least value of the type.
    pub(super) fn leaf(&mut self, goal: &Type) -> Code {
        let slots = self.scope.available(|variable| variable.ty == *goal);
        let fresh = match goal {
            Type::Variable => 0,
            Type::Number(_) => 6,
            _ => 1,
        };
        if self.choose.weighted(&[fresh, 20 * slots.len().min(1)]) == 1 {
            let slot = self.favoured(&slots);
            return self.scope.take(slot);
        }
        let key = self.some_variable(|ty| *ty == U32).filter(|_| self.choose.chance(70));
        match goal {
            Type::Number(number) => match key {
                Some(key) if *goal != U32 => number.conversion(Number::U32, self.scope.take(key)),
                _ => self.number_literal(*number),
            },
            _ if key.is_some() && *goal == Type::boolean() => self.condition(0),
            Type::Data(..) if key.is_some() && goal.is_recursive() && !self.scope.is_plain => self.grown(goal, 4),
            Type::Data(..) => self.construction(goal, 0, 0),
            Type::View(view, cell) => self.least_view(*view, cell),
            _ => self.introduction(goal, 0),
        }
    }

    fn construction(&mut self, goal: &Type, index: usize, depth: usize) -> Code {
        let fields = goal.constructors().remove(index).1;
        let depth = if fields.len() > 4 { depth.min(1) } else { depth };
        construct(goal, index, fields.iter().map(|field| self.expression(field, depth)).collect())
    }

    /// The form that is particular to the type.
    pub(super) fn introduction(&mut self, goal: &Type, depth: usize) -> Code {
        match goal {
            Type::Number(number) => self.arithmetic(*number, depth),
            _ if *goal == Type::boolean() => self.condition(depth),
            Type::Data(..) => {
                let weight = |(_, fields): &(_, Vec<Type>)| if fields.contains(goal) { 6 } else { 1 };
                let index = self.choose.weighted(&goal.constructors().iter().map(weight).collect::<Vec<_>>());
                self.construction(goal, index, depth)
            }
            Type::Function(from, to) => self.scoped(|this| {
                let binder = this.binder(from);
                Code::lambda(&binder, this.body(to, depth))
            }),
            Type::View(view, cell) => self.view(*view, cell, depth),
            _ => self.leaf(goal),
        }
    }

    pub(super) fn word(&mut self, depth: usize) -> Code {
        self.expression(&U32, depth)
    }
}
