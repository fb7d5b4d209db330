//! Translates the bodies of functions and constants.
//!
//! A body is walked twice. The first walk learns the types of its literals and which of its variables are used; the
//! second writes the code. An expression becomes a C expression, and may emit statements that must run before it.

mod aggregate;
mod builtin;
mod call;
mod expression;
mod loops;
mod matching;
mod operator;
mod statement;
mod value;

use std::collections::HashSet;

use proc_macro2::{LineColumn, Span};
use syn::spanned::Spanned;
use syn::{Expr, FnArg, Pat, ReceiverKind, Result};

use self::statement::Target;
use self::value::{Effect, Value};
use crate::c::{self, Statement};
use crate::items::{Function, Home, Item, Items, Kind};
use crate::refuse;
use crate::types::{Inference, Int, Ty};

/// What all bodies share.
pub struct Unit<'a> {
    pub items: &'a Items,
    /// The constants that are not constant expressions in C, since they call a function.
    computed: HashSet<&'a str>,
}

impl<'a> Unit<'a> {
    pub fn new(items: &'a Items) -> Self {
        let mut unit = Self { items, computed: HashSet::new() };
        loop {
            let is_computed = |item: &&Item| {
                let Kind::Constant(ty, value) = &item.kind else { return false };
                let value = items.resolve(ty, &item.home).and_then(|ty| constant(&unit, &item.home, value, &ty));
                value.is_ok_and(|value| value.effect > Effect::Constant)
            };
            let computed: HashSet<_> = items.all.iter().filter(is_computed).map(|item| item.name.as_str()).collect();
            if computed.len() == unit.computed.len() {
                return unit;
            }
            unit.computed = computed;
        }
    }

    /// The C declaration of `name`. A reference to an array is a pointer to its first cell.
    pub fn declare(&self, ty: &Ty, name: &str, home: &Home) -> Result<String> {
        match ty {
            Ty::Array(cell, length) => self.declare(cell, &format!("{name}[{}]", self.length(length, home)?), home),
            Ty::Reference(target) => match &**target {
                Ty::Array(cell, _) if matches!(**cell, Ty::Array(..)) => {
                    self.declare(cell, &format!("(*{name})"), home)
                }
                Ty::Array(target, _) => self.declare(target, &format!("*{name}"), home),
                _ => self.declare(target, &format!("*{name}"), home),
            },
            Ty::Pointer => Ok(format!("void *{name}")),
            _ => Ok(format!("{} {name}", ty.name())),
        }
    }

    fn length(&self, length: &Expr, home: &Home) -> Result<c::Expr> {
        let value = constant(self, home, length, &Ty::Int(Int::USIZE))?;
        if value.effect == Effect::Constant { Ok(value.c) } else { refuse(length, "a length that calls a function") }
    }
}

pub fn constant(unit: &Unit, home: &Home, expr: &Expr, ty: &Ty) -> Result<Value> {
    // A variant's value has the type of its enum's representation.
    let ty = match unit.items.definition(ty).map(|item| &item.kind) {
        Some(Kind::Enum(repr)) => repr,
        _ => ty,
    };
    Body::new(unit, home).twice(|body| match body.capture(|body| body.typed(expr, ty))? {
        (statements, value) if statements.is_empty() => Ok(value),
        _ => refuse(expr, "a constant that needs statements"),
    })
}

/// The initialiser of a constant array.
pub fn table(unit: &Unit, home: &Home, expr: &Expr, ty: &Ty) -> Result<c::Expr> {
    match (expr, ty) {
        (Expr::Array(array), Ty::Array(cell, _)) => {
            let cells = array.elems.iter().map(|expr| table(unit, home, expr, cell)).collect::<Result<Vec<_>>>()?;
            Ok(c::Expr::atom(format!("{{{}}}", c::list(&cells))))
        }
        _ => match constant(unit, home, expr, ty)? {
            Value { c, effect: Effect::Constant, .. } => Ok(c),
            _ => refuse(expr, "a table of something other than plain constants"),
        },
    }
}

pub fn prototype(unit: &Unit, item: &Item, function: &Function) -> Result<String> {
    Body::new(unit, &item.home).head(item, function)
}

pub fn definition(unit: &Unit, item: &Item, function: &Function, block: &syn::Block) -> Result<String> {
    Body::new(unit, &item.home).twice(|body| {
        let mut text = body.head(item, function)? + " ";
        let target = if body.output.is_void() { Target::Discard } else { Target::Return };
        let (statements, _) = body.scoped(|body| body.block(block, &target))?;
        c::write_block(&mut text, &statements, 0).expect("a string takes any text");
        Ok(text)
    })
}

struct Local {
    /// Its name in Rust, once it is in scope.
    rust: Option<String>,
    c: String,
    ty: Ty,
    mutable: bool,
    declared_at: LineColumn,
}

struct Body<'a> {
    unit: &'a Unit<'a>,
    home: &'a Home,
    output: Ty,
    inference: Inference,
    used: HashSet<LineColumn>,
    is_second_walk: bool,
    locals: Vec<Local>,
    loops: Vec<loops::Loop>,
    temporaries: usize,
    statements: Vec<Statement>,
}

impl<'a> Body<'a> {
    fn new(unit: &'a Unit<'a>, home: &'a Home) -> Self {
        Self {
            unit,
            home,
            output: Ty::Unit,
            inference: Inference::default(),
            used: HashSet::new(),
            is_second_walk: false,
            locals: Vec::new(),
            loops: Vec::new(),
            temporaries: 0,
            statements: Vec::new(),
        }
    }

    fn twice<T>(mut self, walk: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        walk(&mut self)?;
        walk(&mut Self {
            inference: self.inference,
            used: self.used,
            is_second_walk: true,
            ..Self::new(self.unit, self.home)
        })
    }

    /// Brings the parameters into scope, and returns what precedes the function's body.
    fn head(&mut self, item: &Item, function: &Function) -> Result<String> {
        let (inputs, output) = self.unit.items.signature(&function.signature, self.home)?;
        let mut parameters = Vec::new();
        for (input, ty) in function.signature.inputs.iter().zip(inputs) {
            let (name, mutable) = match input {
                FnArg::Receiver(it) => {
                    ("self".to_owned(), it.mutability.is_some() && matches!(it.kind, ReceiverKind::Value))
                }
                FnArg::Typed(typed) => binding(&typed.pat)?,
            };
            let local = self.reserve(&name, mutable, input.span());
            parameters.push(self.bind(local, &name, &ty)?);
        }
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let declaration = self.declare(&output, &format!("{}({parameters})", item.name))?;
        let noreturn = if matches!(output, Ty::Never) { " NORETURN" } else { "" };
        self.output = output;
        Ok(format!("{}{noreturn} {declaration}", function.marker))
    }

    fn declare(&self, ty: &Ty, name: &str) -> Result<String> {
        self.unit.declare(ty, name, self.home)
    }

    /// Picks the C name of a variable. It hides nothing, since a C variable is in scope in its own initialiser.
    fn reserve(&mut self, name: &str, mutable: bool, at: Span) -> usize {
        let is_free = |name: &String| {
            let is_temporary = name.strip_prefix("tmp").is_some_and(|rest| rest.parse::<usize>().is_ok());
            !is_temporary && self.unit.items.get(name).is_none() && self.locals.iter().all(|local| local.c != *name)
        };
        let mut candidates = std::iter::once(c::identifier(name)).chain((2..).map(|n| format!("{name}_{n}")));
        let c = candidates.find(is_free).expect("there is no end of candidates");
        self.locals.push(Local { rust: None, c, ty: Ty::Never, mutable, declared_at: at.start() });
        self.locals.len() - 1
    }

    /// Brings a reserved variable into scope, and returns its declaration.
    fn bind(&mut self, index: usize, name: &str, ty: &Ty) -> Result<String> {
        let local = &mut self.locals[index];
        (local.rust, local.ty) = (Some(name.to_owned()), ty.clone());
        let local = &self.locals[index];
        let is_unused = self.is_second_walk && !self.used.contains(&local.declared_at);
        Ok(format!("{}{}", if is_unused { "UNUSED " } else { "" }, self.declare(ty, &local.c)?))
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("tmp{}", self.temporaries)
    }

    fn emit(&mut self, text: String) {
        self.statements.push(Statement::Simple(text));
    }

    /// Runs `walk`, and returns the statements that it emits instead of keeping them.
    fn capture<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Vec<Statement>, T)> {
        let outer = std::mem::take(&mut self.statements);
        let result = walk(self)?;
        Ok((std::mem::replace(&mut self.statements, outer), result))
    }

    /// As [`Self::capture`], for statements that get braces of their own.
    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Vec<Statement>, T)> {
        let outer = self.locals.len();
        let result = self.capture(walk);
        self.locals.truncate(outer);
        result
    }
}

/// The name that a pattern binds, and whether it is mutable.
fn binding(pattern: &Pat) -> Result<(String, bool)> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
            Ok((syn::ext::IdentExt::unraw(&name.ident).to_string(), name.mutability.is_some()))
        }
        Pat::Wild(_) => Ok(("_".to_owned(), false)),
        _ => refuse(pattern, "this kind of pattern"),
    }
}
