//! The variables in scope, and which of them may still be used.

use std::rc::Rc;

use super::Generator;
use super::code::{Code, Let};
use super::definition::Def;
use super::types::Type;

#[derive(Clone)]
pub(super) struct Variable {
    pub ty: Type,
    pub is_reusable: bool,
    /// Whether it is a part of the parameter that the def recurs on.
    pub is_smaller: bool,
    pub is_used: bool,
    /// Whether this is within a match on it.
    pub is_matched: bool,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub variables: Vec<Variable>,
    /// The def being generated, if it may call itself.
    pub itself: Option<Rc<Def>>,
    /// Whether to keep to arithmetic and constructors, as a loop that can be vectorised does.
    pub is_plain: bool,
    /// In a chain of bulk operations, the variable that most of its views have as their length.
    pub length: Option<usize>,
}

impl Scope {
    /// Adds a variable, and gives its binder.
    pub fn declare(&mut self, ty: &Type, is_reusable: bool) -> String {
        self.variables.push(Variable {
            ty: ty.clone(),
            is_reusable,
            is_smaller: false,
            is_used: false,
            is_matched: false,
        });
        format!("{}x{}", if is_reusable { "+" } else { "" }, self.newest())
    }

    pub fn newest(&self) -> usize {
        self.variables.len() - 1
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.variables.iter().map(|variable| variable.ty.clone())
    }

    pub fn type_of(&self, slot: usize) -> Type {
        self.variables[slot].ty.clone()
    }

    /// The newest first.
    pub fn available(&self, is_wanted: impl Fn(&Variable) -> bool) -> Vec<usize> {
        let fits = |variable: &Variable| (variable.is_reusable || !variable.is_used) && is_wanted(variable);
        (0..self.variables.len()).rev().filter(|&slot| fits(&self.variables[slot])).collect()
    }

    pub fn take(&mut self, slot: usize) -> Code {
        self.variables[slot].is_used = true;
        Code::variable(slot)
    }
}

impl Generator {
    /// Prefers a variable that nothing has used, so that most of what a program computes reaches its result.
    pub(super) fn favoured(&mut self, slots: &[usize]) -> usize {
        let weights: Vec<_> =
            slots.iter().map(|&slot| if self.scope.variables[slot].is_used { 1 } else { 8 }).collect();
        slots[self.choose.weighted(&weights)]
    }

    pub(super) fn some_variable(&mut self, is_wanted: impl Fn(&Type) -> bool) -> Option<usize> {
        let slots = self.scope.available(|variable| is_wanted(&variable.ty));
        (!slots.is_empty()).then(|| self.favoured(&slots))
    }

    pub(super) fn may_share(&mut self, ty: &Type) -> bool {
        ty.is_data() && (matches!(ty, Type::Number(_)) || self.choose.chance(self.features.sharing))
    }

    pub(super) fn binder(&mut self, ty: &Type) -> String {
        let is_reusable = self.may_share(ty);
        self.scope.declare(ty, is_reusable)
    }

    /// Binds a value of one type, or the parts of a tuple.
    pub(super) fn bind(&mut self, types: &[Type], value: Code) -> Let {
        let binders: Vec<_> = types.iter().map(|ty| self.binder(ty)).collect();
        Let::new(&binders, value.typed(Type::tuple(types)))
    }

    /// Generates code whose variables end with it.
    pub(super) fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.scope.variables.len();
        let result = self.part(generate);
        self.scope.variables.truncate(length);
        result
    }

    /// Generates arms of which only one runs, so that each may use the same variables.
    pub(super) fn arms<T>(&mut self, count: usize, mut generate: impl FnMut(&mut Self, usize) -> T) -> Vec<T> {
        let mut after = self.scope.variables.clone();
        let before = after.clone();
        let arm = |index| {
            self.scope.variables = before.clone();
            let arm = self.scoped(|this| generate(this, index));
            after.iter_mut().zip(&self.scope.variables).for_each(|(all, one)| all.is_used |= one.is_used);
            arm
        };
        let arms = (0..count).map(arm).collect();
        self.scope.variables = after;
        arms
    }

    pub(super) fn either(&mut self, condition: Code, generate: impl FnMut(&mut Self, usize) -> Code) -> Code {
        let mut arms = self.arms(2, generate);
        Code::choice(condition, arms.remove(0), arms.remove(0))
    }
}
