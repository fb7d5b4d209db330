//! The variables that are visible, and what may be done with each.

use super::Writer;
use super::extents::Extent;
use super::syntax::{Expr, Name};
use super::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Hidden,
    Read,
    Write,
    /// In a parallel loop, with this operator or function.
    Accumulate(&'static str),
    Scatter,
}

/// How much of an axis the iterations of the enclosing parallel loops own.
#[derive(Clone)]
pub enum Axis {
    Whole(Extent),
    At(Name),
    Band(Name, Extent),
}

/// A variable, or the tensor in a record's field.
#[derive(Clone)]
pub struct Local {
    pub name: Name,
    pub path: Expr,
    pub ty: Type,
    pub access: Access,
    pub axes: Vec<Axis>,
    /// For a loop's index, the extent that it stays under.
    pub below: Option<Extent>,
    /// The depth of the block that may move it for good, or change its type.
    pub owner: Option<usize>,
}

impl Local {
    pub fn is_readable(&self) -> bool {
        matches!(self.access, Access::Read | Access::Write)
    }

    pub fn is_writable(&self) -> bool {
        self.access == Access::Write
    }

    pub fn is_owned_view(&self) -> bool {
        self.ty.is_view() && !self.ty.is_data()
    }

    /// Whether its name alone stands for it.
    pub fn is_variable(&self) -> bool {
        matches!(self.path, Expr::Variable(_)) && self.axes.iter().all(|axis| matches!(axis, Axis::Whole(_)))
    }

    /// The extents of the axes that no parallel loop has fixed.
    pub fn shape(&self) -> Vec<Extent> {
        let extent = |axis: &Axis| match axis {
            Axis::Whole(extent) | Axis::Band(_, extent) => Some(extent.clone()),
            Axis::At(_) => None,
        };
        self.axes.iter().filter_map(extent).collect()
    }
}

/// The variable into which a kernel mixes its values. Nothing else mentions it.
#[derive(Clone, Copy)]
pub enum Hash {
    Serial(Name),
    Accumulated(Name),
}

/// One of the values that a kernel returns.
#[derive(Clone)]
pub enum Returned {
    Hash(Name),
    View(Name),
    Any(Type),
}

#[derive(Clone, Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    /// Those that new tensors favour, so that shapes often agree.
    pub extents: Vec<Extent>,
    pub depth: usize,
    pub hash: Option<Hash>,
    /// Empty where `return` is refused.
    pub returned: Vec<Returned>,
    pub may_break: bool,
    pub may_continue: bool,
    pub may_stop: bool,
}

impl Scope {
    pub fn declare(&mut self, name: Name, ty: &Type, access: Access, shape: &[Extent]) -> &mut Local {
        let (axes, owner) = (shape.iter().cloned().map(Axis::Whole).collect(), Some(self.depth));
        self.locals.push(Local { name, path: name.read(), ty: ty.clone(), access, axes, below: None, owner });
        self.locals.last_mut().expect("it was just pushed")
    }

    pub fn those(&self, suits: impl Fn(&Local) -> bool) -> Vec<Local> {
        self.locals.iter().filter(|local| local.access != Access::Hidden && suits(local)).cloned().collect()
    }

    pub fn restrict(&mut self, name: Name, access: Access) {
        let named = self.locals.iter_mut().filter(|local| local.name == name && local.access != Access::Hidden);
        named.for_each(|local| local.access = access);
    }

    /// For code that runs in parallel, which may borrow a view but no record that holds one.
    pub fn hide_owning_records(&mut self) {
        for record in self.those(|local| !local.ty.is_view() && !local.ty.is_data()) {
            self.restrict(record.name, Access::Hidden);
        }
    }
}

impl Writer {
    pub(super) fn name(&mut self, letter: char) -> Name {
        self.names += 1;
        Name(letter, self.names)
    }

    /// Whatever `write` does to the scope ends with it.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = self.part(write);
        self.scope = outer;
        result
    }

    /// One of the locals that suit, if any does.
    pub(super) fn local(&mut self, suits: impl Fn(&Local) -> bool) -> Option<Local> {
        let locals = self.scope.those(suits);
        self.among(&locals)
    }

    /// Declares the variable of a loop, a generator, a case or a lambda, which now and then hides a number.
    pub(super) fn binder(&mut self, letter: char, ty: &Type, shape: &[Extent], may_hide: bool) -> Name {
        let hidden = self.local(|local| local.is_writable() && local.ty.number().is_some());
        let name = match hidden.filter(|_| may_hide && self.choose.chance(8)) {
            Some(local) => local.name,
            None => self.name(letter),
        };
        self.scope.restrict(name, Access::Hidden);
        self.scope.declare(name, ty, Access::Read, shape);
        name
    }
}
