//! Variables: their names, and whether each has been moved.

use rustc_hash::FxHashMap;

use super::Typer;
use super::select::Window;
use crate::diagnostic::{Diagnostic, KernelProblem, Problem, Result};
use crate::kernel::tree::{Form, Pattern, Statement, Value, Var};
use crate::kernel::types::Ty;
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::typed::CtorId;

pub(super) struct Local<'s> {
    /// It is empty for a temporary.
    pub name: Span,
    pub ty: Ty,
    pub role: Role,
    /// That of the frame in which it is defined.
    pub depth: usize,
    /// The block of the source that declares it.
    pub block: usize,
    pub moved_at: Option<Span>,
    /// While a record is open, a variable stands for each of its fields.
    pub fields: Option<(CtorId, Vec<Var>)>,
    /// In the body of a parallel loop, the variable that stands for it: an iteration's share, or its own accumulator.
    pub stand_in: Option<Var>,
    /// The parts of its axes that may be reached, outermost loop first.
    pub windows: Vec<Window<'s>>,
    /// The buffer that its writes go to, while a parallel loop scatters into it.
    pub buffer: Option<Var>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Variable,
    /// Of a field or a stand-in, whose type cannot change.
    Part,
    Counter,
    Static,
}

#[derive(Default)]
pub(super) struct Scope<'s> {
    visible: FxHashMap<&'s str, Var>,
    /// Each name that has been given, with the variable that it hid.
    given: Vec<(&'s str, Option<Var>)>,
    /// The last variable of each name whose block has ended.
    ended: FxHashMap<&'s str, Var>,
    /// The innermost block of the source, and how many there have been.
    pub block: usize,
    blocks: usize,
    /// Each change to whether a variable is moved, with what it was before.
    pub moves: Vec<(Var, Option<Span>)>,
    pub mentions: Vec<(Span, Var)>,
}

impl<'s> Scope<'s> {
    pub fn get(&self, name: &str) -> Option<Var> {
        self.visible.get(name).copied()
    }

    pub fn give(&mut self, name: &'s str, var: Var) {
        self.given.push((name, self.visible.insert(name, var)));
    }

    pub fn mark(&self) -> usize {
        self.given.len()
    }

    /// The names that have come into scope since `mark`, and hide none.
    pub fn new_since(&self, mark: usize) -> Vec<(&'s str, Var)> {
        self.given[mark..]
            .iter()
            .filter(|(_, hidden)| hidden.is_none())
            .map(|&(name, _)| (name, self.visible[name]))
            .collect()
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn temporary(&mut self, ty: Ty) -> Var {
        self.variable(self.at.point(), ty, Role::Part)
    }

    pub(super) fn variable(&mut self, name: Span, ty: Ty, role: Role) -> Var {
        let (depth, block) = (self.depth(), self.scope.block);
        let (moved_at, fields, stand_in, windows, buffer) = Default::default();
        self.locals.push(Local { name, ty, role, depth, block, moved_at, fields, stand_in, windows, buffer });
        Var(self.locals.len() - 1)
    }

    /// A new variable, in scope under this name.
    pub(super) fn declare(&mut self, name: Name<'s>, ty: Ty, role: Role) -> Var {
        let var = self.variable(name.span, ty, role);
        self.name(name, var);
        var
    }

    pub(super) fn name(&mut self, name: Name<'s>, var: Var) {
        if name.text != "_" {
            self.scope.give(name.text, var);
            self.scope.mentions.push((name.span, var));
        }
    }

    /// Runs `inner` as a block of the source, and forgets the names that it gives.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scope.blocks += 1;
        let (mark, outer) = (self.scope.mark(), std::mem::replace(&mut self.scope.block, self.scope.blocks));
        let result = inner(self)?;
        let Scope { visible, given, ended, block, .. } = &mut self.scope;
        for (name, hidden) in given.drain(mark..).rev() {
            let own = if let Some(var) = hidden { visible.insert(name, var) } else { visible.remove(name) };
            ended.extend(own.map(|var| (name, var)));
        }
        *block = outer;
        Ok(result)
    }

    pub(super) fn name_of(&self, var: Var) -> String {
        self.text(self.locals[var.0].name).to_owned()
    }

    pub(super) fn is_static(&self, var: Var) -> bool {
        self.locals[var.0].role == Role::Static
    }

    /// Whether a use of this variable moves it.
    pub(super) fn is_affine(&mut self, var: Var) -> Result<bool> {
        Ok(!self.is_static(var) && !self.is_data(&self.type_of(var))?)
    }

    /// The variable that a name starts with, and the fields after it that are not open.
    pub(super) fn lookup(&self, name: Name<'s>) -> Option<(Var, Vec<Name<'s>>)> {
        let mut start = name.span.start;
        let segment = |text: &'s str| {
            let span = Span { start, end: start + text.len() as u32 };
            start = span.end + 1;
            Name { text, span }
        };
        let segments: Vec<_> =
            if self.scope.get(name.text).is_some() { vec![name] } else { name.text.split('.').map(segment).collect() };
        let (mut var, mut path) = (self.scope.get(segments[0].text)?, &segments[1..]);
        loop {
            let local = &self.locals[var.0];
            let field =
                local.fields.as_ref().zip(path.first()).and_then(|((constructor, fields), name)| {
                    Some(fields[self.field_position(*constructor, name.text)?])
                });
            (var, path) = match (local.stand_in, field) {
                (Some(stand_in), _) => (stand_in, path),
                (None, Some(field)) => (field, &path[1..]),
                (None, None) => return Some((var, path.to_vec())),
            };
        }
    }

    /// The error for a name that means nothing here.
    pub(super) fn undefined(&self, name: Name<'_>) -> Diagnostic {
        if let Some(&var) = self.scope.ended.get(name.text) {
            return KernelProblem::OutOfScope(name.text.into())
                .at(name.span)
                .related(self.locals[var.0].name, "it is declared here");
        }
        if let Some(later) = self.host.own_declaration(name.text) {
            return Problem::UsedEarly(name.text.into())
                .at(name.span)
                .related(later.span, "move this above the kernel");
        }
        let variables: Vec<_> =
            self.scope.visible.keys().copied().chain(super::builtin::FUNCTIONS.map(|(name, _)| name)).collect();
        let help = super::builtin::counterpart(name.text)
            .map(String::from)
            .or_else(|| self.book().near_miss(name.span, &variables));
        help.into_iter().fold(Problem::Undefined(name.text.into()).at(name.span), Diagnostic::help)
    }

    pub(super) fn set_moved(&mut self, var: Var, moved_at: Option<Span>) {
        let before = std::mem::replace(&mut self.locals[var.0].moved_at, moved_at);
        self.scope.moves.extend((before != moved_at).then_some((var, before)));
    }

    /// Undoes the moves since `mark`, and gives the state that each variable had come to.
    pub(super) fn undo_moves(&mut self, mark: usize) -> FxHashMap<Var, Option<Span>> {
        let mut last = FxHashMap::default();
        for (var, before) in self.scope.moves.drain(mark..).rev() {
            last.entry(var).or_insert(std::mem::replace(&mut self.locals[var.0].moved_at, before));
        }
        last
    }

    pub(super) fn check_available(&self, var: Var) -> Result<()> {
        self.locals[var.0].moved_at.map_or(Ok(()), |moved| {
            let error = KernelProblem::UsedAfterMove(self.name_of(var))
                .at(self.at)
                .label("used here")
                .related(moved, "moved here");
            Err(error
                .note(format!("its type `{}` is not `Data`, so a use moves it", self.show_type(&self.type_of(var)))))
        })
    }

    /// A variable's value, with no thought of moves and loans.
    pub(super) fn value_of(&self, var: Var) -> Value<'s> {
        Value { span: self.at, ty: self.type_of(var), form: Form::Var(var) }
    }

    /// Uses a variable, which moves it unless it is `Data`.
    pub(super) fn take(&mut self, var: Var) -> Result<Value<'s>> {
        if let Some((constructor, fields)) = self.locals[var.0].fields.clone() {
            let fields = fields.into_iter().map(|field| self.take(field)).collect::<Result<_>>()?;
            return Ok(Value { form: Form::Construct(constructor, fields), ..self.value_of(var) });
        }
        if self.is_affine(var)? {
            self.check_available(var)?;
            self.reclaim(var)?;
            self.set_moved(var, Some(self.at));
        }
        Ok(self.value_of(var))
    }

    /// Assigns a variable that is neither lent nor open.
    pub(super) fn set(&mut self, var: Var, value: Value<'s>) {
        self.push(Statement::Assign(Pattern::Var(var), value));
        self.set_moved(var, None);
    }

    pub(super) fn store(&mut self, var: Var, value: Value<'s>) -> Result<()> {
        if let Some((constructor, fields)) = self.locals[var.0].fields.clone() {
            let parts = self.parts(constructor, value)?;
            return fields.into_iter().zip(parts).try_for_each(|(field, part)| self.store(field, part));
        }
        self.reclaim(var)?;
        self.set(var, value);
        Ok(())
    }

    /// Computes a value now, into a variable of its own.
    pub(super) fn hold(&mut self, value: Value<'s>) -> Var {
        let var = self.temporary(value.ty.clone());
        self.set(var, value);
        var
    }

    pub(super) fn computed(&mut self, value: Value<'s>) -> Value<'s> {
        let (span, var) = (value.span, self.hold(value));
        Value { span, ..self.value_of(var) }
    }

    /// The same value, in a form that no later assignment changes.
    pub(super) fn fixed(&mut self, value: Value<'s>) -> Value<'s> {
        match value.form {
            Form::Number(..) | Form::String(_) => value,
            Form::Var(var)
                if self.locals[var.0].name.is_empty()
                    || matches!(self.locals[var.0].role, Role::Counter | Role::Static) =>
            {
                value
            }
            _ => self.computed(value),
        }
    }
}
