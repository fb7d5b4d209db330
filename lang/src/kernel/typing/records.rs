//! Constructors with one form: tuples, and records with their fields.
//!
//! A statement that writes a field, or mentions one of a record that is not `Data`, opens the record first and builds it
//! again afterwards. In between, each field is a variable.

use super::Typer;
use super::mentions::Mention;
use super::scope::Role;
use crate::diagnostic::{KernelProblem, Result};
use crate::kernel::tree::{Form, Pattern, Statement, Value, Var};
use crate::kernel::types::Ty;
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::typed::CtorId;

/// How several values are made one.
#[derive(Clone, Copy)]
pub(super) enum Bundle {
    Tuple,
    /// A tree of `Both`, which is `Data`. It is balanced, since a deep record would be boxed.
    Record,
}

impl Bundle {
    fn on_the_left(self, count: usize) -> usize {
        if matches!(self, Bundle::Tuple) { 1 } else { count / 2 }
    }

    fn nest<T>(self, mut items: Vec<T>, both: &impl Fn(T, T) -> T) -> Option<T> {
        if items.len() < 2 {
            return items.pop();
        }
        let right = items.split_off(self.on_the_left(items.len()));
        Some(both(self.nest(items, both)?, self.nest(right, both)?))
    }
}

impl<'s> Typer<'_, 's> {
    pub(super) fn construct(&self, constructor: CtorId, ty: Ty, fields: Vec<Value<'s>>) -> Value<'s> {
        Value { span: self.at, ty, form: Form::Construct(constructor, fields) }
    }

    pub(super) fn unit(&self) -> Value<'s> {
        self.construct(self.constructors(&self.unit_type())[0], self.unit_type(), Vec::new())
    }

    pub(super) fn bool(&self, value: bool) -> Value<'s> {
        self.construct(self.book().known.bool(value), self.bool_type(), Vec::new())
    }

    /// A list of this type.
    pub(super) fn list(&self, ty: Ty, items: Vec<Value<'s>>) -> Value<'s> {
        let known = &self.book().known;
        let nil = self.construct(known.nil, ty.clone(), Vec::new());
        items.into_iter().rfold(nil, |rest, item| self.construct(known.cons, ty.clone(), vec![item, rest]))
    }

    pub(super) fn bundle_type(&self, bundle: Bundle, types: impl IntoIterator<Item = Ty>) -> Ty {
        bundle
            .nest(types.into_iter().collect(), &|first, second| self.both_type(bundle, first, second))
            .unwrap_or_else(|| self.unit_type())
    }

    fn both_type(&self, bundle: Bundle, first: Ty, second: Ty) -> Ty {
        match bundle {
            Bundle::Tuple => Ty::pair(first, second),
            Bundle::Record => self.base_type("Both", [first, second]),
        }
    }

    pub(super) fn bundle(&self, bundle: Bundle, values: impl IntoIterator<Item = Value<'s>>) -> Value<'s> {
        let both = |first: Value<'s>, second: Value<'s>| {
            let ty = self.both_type(bundle, first.ty.clone(), second.ty.clone());
            self.construct(self.constructors(&ty)[0], ty, vec![first, second])
        };
        bundle.nest(values.into_iter().collect(), &both).unwrap_or_else(|| self.unit())
    }

    /// The `count` values of a bundle of either kind.
    pub(super) fn unbundle(&mut self, whole: Value<'s>, count: usize) -> Result<Vec<Value<'s>>> {
        if count < 2 {
            return Ok(vec![whole; count]);
        }
        let bundle = if self.base_name(&whole.ty) == Some("Both") { Bundle::Record } else { Bundle::Tuple };
        let (mut sides, first) = (self.parts(self.constructors(&whole.ty)[0], whole)?, bundle.on_the_left(count));
        Ok([self.unbundle(sides.remove(0), first)?, self.unbundle(sides.remove(0), count - first)?].concat())
    }

    pub(super) fn unpair(&mut self, whole: Value<'s>) -> Result<[Value<'s>; 2]> {
        let mut values = self.unbundle(whole, 2)?;
        Ok([values.remove(0), values.remove(0)])
    }

    /// The fields of a value whose type has only this constructor.
    pub(super) fn parts(&mut self, constructor: CtorId, whole: Value<'s>) -> Result<Vec<Value<'s>>> {
        let types = self.field_types(constructor, &whole.ty)?;
        if let Form::Construct(_, fields) = whole.form {
            return Ok(fields.into_iter().map(|field| self.fixed(field)).collect());
        }
        let fields: Vec<_> = types.into_iter().map(|ty| self.temporary(ty)).collect();
        self.push(Statement::Assign(
            Pattern::Construct(constructor, fields.iter().map(|&field| Pattern::Var(field)).collect()),
            whole,
        ));
        Ok(fields.into_iter().map(|field| self.value_of(field)).collect())
    }

    pub(super) fn field_position(&self, constructor: CtorId, name: &str) -> Option<usize> {
        self.book().constructor(constructor).fields.iter().position(|field| self.book().name(field.binder) == name)
    }

    /// The constructor of a record with this field, and the field's position.
    pub(super) fn find_field(&self, ty: &Ty, name: Name<'_>) -> Result<(CtorId, usize)> {
        let constructors = self.constructors(ty);
        if let [constructor] = constructors[..]
            && let Some(position) = self.field_position(constructor, name.text)
        {
            return Ok((constructor, position));
        }
        let error = KernelProblem::NoField { name: name.text.into(), ty: self.show_type(ty) }.at(name.span);
        Err(match constructors[..] {
            [constructor] if self.view(ty).is_none() => {
                let names: Vec<_> = self
                    .book()
                    .constructor(constructor)
                    .fields
                    .iter()
                    .map(|field| format!("`{}`", self.book().name(field.binder)))
                    .collect();
                error.help(format!("its fields are {}", names.join(", ")))
            }
            [_, _, ..] if self.view(ty).is_none() && self.method(ty, name.text, false).is_none() => {
                error.help("it has several constructors, so `match` on it")
            }
            _ => error.help(format!("there are no methods: call `{}(..)`", name.text)),
        })
    }

    pub(super) fn field(&mut self, record: Value<'s>, name: Name<'_>) -> Result<Value<'s>> {
        let (constructor, position) = self.find_field(&record.ty, name)?;
        Ok(self.parts(constructor, record)?.swap_remove(position))
    }

    /// A record with the field at the end of `path` changed.
    pub(super) fn with_field(
        &mut self,
        record: Value<'s>,
        path: &[Name<'s>],
        change: impl FnOnce(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let [name, rest @ ..] = path else { return change(self, record) };
        let ((constructor, position), ty) = (self.find_field(&record.ty, *name)?, record.ty.clone());
        let mut fields = self.parts(constructor, record)?;
        fields[position] = self.with_field(fields[position].clone(), rest, change)?;
        Ok(self.construct(constructor, ty, fields))
    }

    /// Runs the elaboration of one statement that has these mentions. Its loans end with it.
    pub(super) fn sealed<T>(
        &mut self,
        mentions: &[Mention<'s>],
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut opened = Vec::new();
        for mention in mentions.iter().filter(|mention| mention.name.text.contains('.')) {
            while let Some((var, path)) = self.lookup(mention.name)
                && let Some(Ok((constructor, _))) = path.first().map(|&name| self.find_field(&self.type_of(var), name))
                && (mention.is_write() || self.is_affine(var)?)
                && self.locals[var.0].role != Role::Static
            {
                self.at(mention.name.span, |this| this.open(var, constructor, mention.name))?;
                opened.push(var);
            }
        }
        let result = inner(self)?;
        self.end_loans(self.depth(), 0)?;
        opened.into_iter().rev().for_each(|var| self.close(var));
        Ok(result)
    }

    fn open(&mut self, record: Var, constructor: CtorId, mention: Name<'s>) -> Result<()> {
        let types = self.field_types(constructor, &self.type_of(record))?;
        let whole = self.take(record)?;
        let declared = self.book().constructor(constructor).fields.clone();
        let mut fields = Vec::new();
        for (field, ty) in declared.iter().zip(types) {
            // Messages call the field that is mentioned by its whole path.
            let suffix = format!(".{}", self.book().name(field.binder));
            let end = mention
                .text
                .match_indices(&suffix)
                .map(|(at, _)| at + suffix.len())
                .find(|&end| mention.text[end..].starts_with('.') || end == mention.text.len());
            let name =
                end.map_or(field.binder.name, |end| Span { end: mention.span.start + end as u32, ..mention.span });
            fields.push(self.variable(name, ty, Role::Part));
        }
        self.push(Statement::Assign(
            Pattern::Construct(constructor, fields.iter().map(|&field| Pattern::Var(field)).collect()),
            whole,
        ));
        self.set_moved(record, None);
        self.locals[record.0].fields = Some((constructor, fields));
        Ok(())
    }

    /// A record is moved if any of its fields is.
    fn close(&mut self, record: Var) {
        let Some((constructor, fields)) = self.locals[record.0].fields.take() else { return };
        match fields.iter().find_map(|field| self.locals[field.0].moved_at) {
            Some(moved) => self.set_moved(record, Some(moved)),
            None => {
                let fields = fields.into_iter().map(|field| self.value_of(field)).collect();
                self.set(record, self.construct(constructor, self.type_of(record), fields));
            }
        }
    }

    /// The value of a type made of numbers and `Bool`s in which all are zero.
    pub(super) fn zero(&mut self, ty: &Ty) -> Result<Option<Value<'s>>> {
        self.zero_within(ty, &mut Vec::new())
    }

    fn zero_within(&mut self, ty: &Ty, outer: &mut Vec<Ty>) -> Result<Option<Value<'s>>> {
        const DEEPEST: usize = 32;
        let ty = self.known(ty);
        match (ty.number(), &self.constructors(&ty)[..]) {
            (Some(number), _) => Ok(Some(self.number(number, 0))),
            _ if ty == self.bool_type() => Ok(Some(self.bool(false))),
            (None, &[constructor]) if self.view(&ty).is_none() && !outer.contains(&ty) && outer.len() < DEEPEST => {
                outer.push(ty.clone());
                let mut fields = Vec::new();
                for field in self.field_types(constructor, &ty)? {
                    let Some(zero) = self.zero_within(&field, outer)? else { return Ok(None) };
                    fields.push(zero);
                }
                outer.pop();
                Ok(Some(self.construct(constructor, ty, fields)))
            }
            _ => Ok(None),
        }
    }
}
