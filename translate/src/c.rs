//! The output language: expressions that know where they need parentheses, statements, and reserved names.

use std::fmt::{self, Write};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Ternary,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Compare,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub struct Expr {
    text: String,
    level: Level,
}

impl Expr {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), level: Level::Atom }
    }

    pub fn call<'a>(function: &str, arguments: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::atom(format!("{function}({})", list(arguments)))
    }

    pub fn prefix(&self, operator: &str) -> Self {
        let would_merge = self.text.starts_with(operator);
        let operand = self.at_least(if would_merge { Level::Atom } else { Level::Prefix });
        Self { text: format!("{operator}{operand}"), level: Level::Prefix }
    }

    pub fn cast(&self, ty: &str) -> Self {
        self.prefix(&format!("({ty})"))
    }

    pub fn postfix(&self, suffix: &str) -> Self {
        Self::atom(self.at_least(Level::Atom) + suffix)
    }

    /// Also writes the parentheses that `-Wparentheses` asks for.
    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        let (level, operands) = match operator {
            "*" | "/" | "%" => (Level::Product, Level::Prefix),
            "+" | "-" => (Level::Sum, Level::Product),
            "<<" | ">>" => (Level::Shift, Level::Prefix),
            "&" => (Level::BitAnd, Level::Prefix),
            "^" => (Level::BitXor, Level::Prefix),
            "|" => (Level::BitOr, Level::Prefix),
            "&&" => (Level::And, Level::Compare),
            "||" => (Level::Or, Level::Compare),
            _ => (Level::Compare, Level::Shift),
        };
        let left = match level {
            Level::Compare if self.text.starts_with('!') => self.at_least(Level::Atom),
            Level::Compare => self.at_least(operands),
            _ if self.level == level => self.text.clone(),
            _ => self.at_least(operands),
        };
        Self { text: format!("{left} {operator} {}", right.at_least(operands)), level }
    }

    pub fn ternary(&self, then: &Self, otherwise: &Self) -> Self {
        let text = format!("{} ? {} : {otherwise}", self.at_least(Level::Or), then.at_least(Level::Or));
        Self { text, level: Level::Ternary }
    }

    /// The text to use where any operator may be adjacent, as in a macro.
    pub fn enclosed(&self) -> String {
        self.at_least(Level::Atom)
    }

    fn at_least(&self, level: Level) -> String {
        if self.level >= level { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn list<'a>(items: impl IntoIterator<Item = &'a Expr>) -> String {
    items.into_iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(", ")
}

pub enum Statement {
    /// Without its semicolon.
    Simple(String),
    /// A statement that control does not come back from.
    Jump(String),
    /// A head, such as `while (a)` or nothing, and a body in braces.
    Block(String, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// Each arm has its labels, such as `case 1: case 2:`.
    Switch(Expr, Vec<(String, Vec<Statement>)>),
}

/// Whether control plainly cannot reach the end of `statements`.
pub fn jumps(statements: &[Statement]) -> bool {
    match statements.last() {
        Some(Statement::Jump(_)) => true,
        Some(Statement::If(_, then, otherwise)) => jumps(then) && jumps(otherwise),
        _ => false,
    }
}

/// Writes `statements` in braces, the closing one indented to `depth`.
pub fn write_block(out: &mut String, statements: &[Statement], depth: usize) -> fmt::Result {
    writeln!(out, "{{")?;
    for statement in statements {
        out.push_str(&"  ".repeat(depth + 1));
        write_statement(out, statement, depth + 1)?;
        writeln!(out)?;
    }
    write!(out, "{}}}", "  ".repeat(depth))
}

fn write_statement(out: &mut String, statement: &Statement, depth: usize) -> fmt::Result {
    match statement {
        Statement::Simple(text) | Statement::Jump(text) => write!(out, "{text};"),
        Statement::Block(head, body) => {
            write!(out, "{head}{}", if head.is_empty() { "" } else { " " })?;
            write_block(out, body, depth)
        }
        Statement::If(condition, then, otherwise) => {
            write!(out, "if ({condition}) ")?;
            write_block(out, then, depth)?;
            match otherwise.as_slice() {
                [] => Ok(()),
                [chained @ Statement::If(..)] => write!(out, " else ").and(write_statement(out, chained, depth)),
                _ => write!(out, " else ").and(write_block(out, otherwise, depth)),
            }
        }
        Statement::Switch(scrutinee, arms) => {
            let indent = "  ".repeat(depth);
            writeln!(out, "switch ({scrutinee}) {{")?;
            for (labels, body) in arms {
                write!(out, "{indent}{labels} ")?;
                match body.as_slice() {
                    [only @ Statement::Jump(_)] => write_statement(out, only, depth)?,
                    _ => write_block(out, body, depth)?,
                }
                writeln!(out)?;
            }
            write!(out, "{indent}}}")
        }
    }
}

/// Keywords of C and C++, and the names from their libraries, CUDA and the prelude that Rust code is apt to use.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool case catch char class compl concept \
    const consteval constexpr constinit decltype default delete do double enum explicit export extern float friend \
    goto inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register requires restrict short signed sizeof static struct switch template this throw try typedef typeid \
    typename typeof union unsigned using virtual void volatile xor xor_eq \
    main errno linux unix stdin stdout stderr free malloc exit abort blockDim blockIdx gridDim threadIdx warpSize \
    acos asin atan atan2 ceil cos cosh exp fabs floor fmod log log2 log10 pow sin sinh sqrt tan tanh trunc \
    ceilf fabsf floorf fmodf sqrtf truncf u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 \
    COLD DEVICE FN HOT NORETURN STRUCT TABLE UNREACHABLE UNUSED NULL EOF NAN INFINITY";

/// A Rust name as C may spell it.
pub fn identifier(name: &str) -> String {
    let name = name.trim_start_matches("r#");
    if RESERVED.split(' ').any(|word| word == name) { format!("{name}_") } else { name.to_owned() }
}
