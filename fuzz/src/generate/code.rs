//! A piece of a program is its text together with its meaning, so each construct states both in one place.

use std::fmt::Display;
use std::rc::Rc;

use super::value::{Value, spend};

/// The values of the variables in scope. The one at position 7 is written `x7`.
pub(super) type Frame = Vec<Value>;

/// An expression, or a body.
#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    meaning: Rc<dyn Fn(&mut Frame) -> Value>,
}

/// A statement, which adds variables to the frame.
pub(super) struct Let {
    text: String,
    meaning: Box<dyn Fn(&mut Frame)>,
}

impl Code {
    pub fn new(text: impl Into<String>, meaning: impl Fn(&mut Frame) -> Value + 'static) -> Code {
        Code { text: text.into(), meaning: Rc::new(meaning) }
    }

    pub fn run(&self, frame: &mut Frame) -> Value {
        spend(1);
        let length = frame.len();
        let value = (self.meaning)(frame);
        frame.truncate(length);
        value
    }

    /// Runs with more variables in scope.
    pub fn run_with(&self, frame: &mut Frame, bound: &[Value]) -> Value {
        let length = frame.len();
        frame.extend_from_slice(bound);
        let value = self.run(frame);
        frame.truncate(length);
        value
    }

    pub fn constant(text: impl Into<String>, value: Value) -> Code {
        Code::new(text, move |_| value.clone())
    }

    pub fn count(count: usize) -> Code {
        Code::constant(count.to_string(), Value::count(count))
    }

    pub fn variable(slot: usize) -> Code {
        Code::new(format!("x{slot}"), move |frame| frame[slot].clone())
    }

    /// `opening` is the text up to the first operand, and `closing` is the text after the last.
    pub fn operation(
        opening: impl Display,
        operands: impl Into<Vec<Code>>,
        closing: &str,
        meaning: impl Fn(&[Value]) -> Value + 'static,
    ) -> Code {
        let operands = operands.into();
        let text = format!("{opening}{}{closing}", commas(operands.iter().map(Code::operand)));
        Code::new(text, move |frame| meaning(&operands.iter().map(|operand| operand.run(frame)).collect::<Vec<_>>()))
    }

    /// `opening` is the name, the parenthesis and any erased arguments.
    pub fn call(
        opening: impl Display,
        arguments: impl Into<Vec<Code>>,
        meaning: impl Fn(&[Value]) -> Value + 'static,
    ) -> Code {
        Code::operation(opening, arguments, ")", meaning)
    }

    /// One value, or nested pairs.
    pub fn tuple(mut parts: Vec<Code>) -> Code {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        Code::call("(", parts, |parts| {
            parts.iter().cloned().rev().reduce(|rest, part| Value::pair(part, rest)).expect("a tuple has parts")
        })
    }

    pub fn lambda(binder: &str, body: Code) -> Code {
        Code::new(format!("({binder} =>{})", nested(&body.text)), move |frame| {
            let (captured, body) = (frame.clone(), body.clone());
            Value::Function(Rc::new(move |argument| body.run_with(&mut captured.clone(), &[argument])))
        })
    }

    /// A template's argument: a closed function, whose `body` finds its arguments in the first slots.
    pub fn template(arity: usize, body: Code) -> Code {
        let lambda = (0..arity).rfold(body, |body, slot| Code::lambda(&format!("x{slot}"), body));
        Code::new(format!("~{}", lambda.text), move |_| lambda.run(&mut Vec::new()))
    }

    pub fn choice(condition: Code, yes: Code, no: Code) -> Code {
        let text = format!("if {}:\n{}\nelse:\n{}", condition.operand(), indent(&yes.text), indent(&no.text));
        Code::new(text, move |frame| if condition.run(frame).is_true() { yes.run(frame) } else { no.run(frame) })
    }

    /// `select` gives the arm for a value, and what that arm's pattern binds.
    pub fn cases(
        scrutinee: Code,
        arms: Vec<(String, Code)>,
        select: impl Fn(&Value) -> (usize, Vec<Value>) + 'static,
    ) -> Code {
        let cases: Vec<_> = arms.iter().map(|(pattern, arm)| format!("case {pattern}:{}", nested(&arm.text))).collect();
        Code::new(format!("match {}:\n{}", scrutinee.operand(), indent(&cases.join("\n"))), move |frame| {
            let (arm, bound) = select(&scrutinee.run(frame));
            arms[arm].1.run_with(frame, &bound)
        })
    }

    pub fn after(self, lets: Vec<Let>) -> Code {
        let lines: Vec<_> = lets.iter().map(|statement| &*statement.text).chain([&*self.text]).collect();
        Code::new(lines.join("\n"), move |frame| {
            lets.iter().for_each(|statement| (statement.meaning)(frame));
            self.run(frame)
        })
    }

    pub fn respelled(self, text: String) -> Code {
        Code { text, ..self }
    }

    /// In a form whose type can be inferred, and which does not continue the expression before it.
    pub fn typed(self, ty: impl Display) -> Code {
        let after_name = self.text.trim_start_matches(|c: char| c.is_alphanumeric() || "._§".contains(c));
        if after_name.len() < self.text.len() && after_name.starts_with('(') && !self.text.contains('\n') {
            return self;
        }
        let text = format!("{{{} : {ty}}}", self.operand());
        self.respelled(text)
    }

    /// Whatever has several lines goes in parentheses, since it may be a body.
    fn operand(&self) -> String {
        if self.text.contains('\n') { format!("({})", nested(&self.text)) } else { self.text.clone() }
    }
}

impl Let {
    /// One name, or a tuple of them.
    pub fn new(binders: &[String], value: Code) -> Let {
        let count = binders.len();
        let pattern = if count == 1 { binders[0].clone() } else { format!("({})", binders.join(", ")) };
        let text = format!("{pattern} = {}", value.operand());
        let meaning = move |frame: &mut Frame| {
            let mut rest = value.run(frame);
            for _ in 1..count {
                frame.push(rest.opened().1[0].clone());
                rest = rest.opened().1[1].clone();
            }
            frame.push(rest);
        };
        Let { text, meaning: Box::new(meaning) }
    }

    /// Each value must be [`Code::typed`].
    pub fn parallel(binders: &[String], values: Vec<Code>) -> Let {
        let texts: Vec<_> = values.iter().map(|value| value.text.replace('\n', "\n  ")).collect();
        let meaning = move |frame: &mut Frame| {
            let values: Vec<_> = values.iter().map(|value| value.run(frame)).collect();
            frame.extend(values);
        };
        Let { text: format!("{} = {}", binders.join(" "), texts.join(" ")), meaning: Box::new(meaning) }
    }
}

pub(super) fn commas(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn indent(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}

fn nested(text: &str) -> String {
    if text.contains('\n') { format!("\n{}", indent(text)) } else { format!(" {text}") }
}
