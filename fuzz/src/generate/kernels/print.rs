//! A kernel's text, with no parentheses that precedence makes needless.

use std::fmt::{self, Display, Formatter};

use super::syntax::{Domain, Expr, Function, Generator, Kernel, Name, Pattern, Range, Statement, Subscript};
use crate::generate::code::{commas, indent};

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["<>"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The level of `||`. Below it are conditionals and lambdas.
const OPERAND: usize = 1;
const UNARY: usize = OPERAND + BINARY.len();

impl Expr {
    fn level(&self) -> usize {
        match self {
            Expr::Lambda(..) | Expr::Conditional(_) => 0,
            Expr::Binary { symbol, .. } => {
                OPERAND + BINARY.iter().position(|symbols| symbols.contains(symbol)).expect("an operator")
            }
            Expr::Unary(..) => UNARY,
            Expr::AtMost(operands) => operands[0].level(),
            _ => UNARY + 1,
        }
    }

    fn at_level(&self, least: usize) -> String {
        if self.level() < least { format!("({self})") } else { self.to_string() }
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0, self.1)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Literal(text, _) => f.write_str(text),
            Expr::Variable(name) => name.fmt(f),
            Expr::Unary(symbol, _, operand) => write!(f, "{symbol}{}", operand.at_level(UNARY)),
            Expr::Binary { symbol, operands, is_spaced, .. } => {
                let leans_right = usize::from(*symbol == "<>");
                let left = operands[0].at_level(self.level() + leans_right);
                let right = operands[1].at_level(self.level() + 1 - leans_right);
                let space = if *is_spaced || right.starts_with(['-', '!']) { " " } else { "" };
                write!(f, "{left}{space}{symbol}{space}{right}")
            }
            Expr::Conditional(parts) => {
                write!(f, "{} if {} else {}", parts[1].at_level(OPERAND), parts[0].at_level(OPERAND), parts[2])
            }
            Expr::Call(function, arguments) => {
                let arguments = commas(arguments);
                match function {
                    Function::Numeric(name, _) | Function::Reduction(name, _) | Function::Builtin(name) => {
                        write!(f, "{name}({arguments})")
                    }
                    Function::Conversion(number) => write!(f, "{number:?}({arguments})"),
                    Function::Kernel(kernel) => write!(f, "{}({arguments})", kernel.name),
                    Function::Digest(ty) => write!(f, "mix_{}({arguments})", ty.word()),
                    Function::Record(ty) => write!(f, "{ty}{{{arguments}}}"),
                    Function::Tuple => write!(f, "({arguments})"),
                    Function::List | Function::Collect => write!(f, "[{arguments}]"),
                }
            }
            Expr::Field(record, field) => write!(f, "{record}.f{field}"),
            Expr::Index(view, subscripts) => write!(f, "{view}[{}]", commas(subscripts)),
            Expr::Generator(generator) => {
                let Generator { element, domain, filter, .. } = &**generator;
                write!(f, "{element} for {domain}{}", optional(" if ", filter))
            }
            Expr::Lambda(names, body) if names.len() == 1 => write!(f, "{} => {body}", names[0]),
            Expr::Lambda(names, body) => write!(f, "({}) => {body}", commas(names)),
            Expr::Named(kernel) => f.write_str(&kernel.name),
            Expr::AtMost(operands) => operands[0].fmt(f),
        }
    }
}

fn optional(before: &str, operand: &Option<Expr>) -> String {
    operand.as_ref().map(|operand| format!("{before}{}", operand.at_level(OPERAND))).unwrap_or_default()
}

impl Display for Subscript {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Subscript::At(index) => index.fmt(f),
            Subscript::Range { low, high, step } => {
                write!(f, "{}..{}{}", optional("", low), optional("", high), optional(" step ", step))
            }
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Range { index, low, high, step, is_reversed } = self;
        let range = format!("{}..{}{}", low.at_level(OPERAND), high.at_level(OPERAND), optional(" step ", step));
        if *is_reversed { write!(f, "{index} in reversed({range})") } else { write!(f, "{index} in {range}") }
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Domain::Ranges(ranges) => f.write_str(&commas(ranges)),
            Domain::Elements(name, source) => write!(f, "{name} in {}", source.at_level(OPERAND)),
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Pattern::Any => f.write_str("_"),
            Pattern::Literal(literal) => literal.fmt(f),
            Pattern::Successor(name) => write!(f, "1n+{name}"),
            Pattern::Cons(head, tail) => write!(f, "{head} <> {tail}"),
            Pattern::Record(ty, names) => write!(f, "{ty}{{{}}}", commas(names)),
        }
    }
}

fn lines(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join("\n")
}

/// A block under its heading, or on the same line if it is one short, simple statement.
fn under(heading: impl Display, block: &[Statement]) -> String {
    match lines(block) {
        text if text.is_empty() => format!("{heading}: pass"),
        text if text.len() < 24 && !text.contains([':', '\n']) => format!("{heading}: {text}"),
        text => format!("{heading}:\n{}", indent(&text)),
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parallel = |is_parallel: &bool| if *is_parallel { "parallel " } else { "" };
        f.write_str(&match self {
            Statement::Assign { targets, values, is_parallel } => {
                format!("{} = {}{}", commas(targets), parallel(is_parallel), commas(values))
            }
            Statement::Annotated(name, ty, value) => format!("{name}: {ty} = {value}"),
            Statement::Update(target, symbol, _, value) => format!("{target} {symbol}= {value}"),
            Statement::If(branches, otherwise) => {
                let branches = branches.iter().enumerate().map(|(position, (condition, block))| {
                    under(format_args!("{} {condition}", if position == 0 { "if" } else { "elif" }), block)
                });
                lines(branches.chain(otherwise.iter().map(|block| under("else", block))))
            }
            Statement::Match(value, arms) => {
                let arms = arms.iter().map(|(pattern, block)| under(format_args!("case {pattern}"), block));
                format!("match {value}:\n{}", indent(&lines(arms)))
            }
            Statement::For { domain, body, is_parallel } => {
                under(format_args!("{}for {domain}", parallel(is_parallel)), body)
            }
            Statement::While(condition, body) => under(format_args!("while {condition}"), body),
            Statement::Break => "break".to_owned(),
            Statement::Continue => "continue".to_owned(),
            Statement::Return(value) => format!("return {value}"),
            Statement::Assert(condition) => format!("assert {condition}"),
            Statement::MayStop(block) => lines(block),
        })
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parameters = commas(self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}")));
        let result = self.results.iter().map(ToString::to_string).collect::<Vec<_>>().join(" & ");
        write!(f, "@kernel\ndef {}({parameters}) -> {result}:\n{}", self.name, indent(&lines(&self.body)))
    }
}
