//! Templates: a live call makes an instance, which is a def of its own and is checked in full.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHasher};

use super::context::Role;
use super::descent::SlotId;
use super::{Checker, Subject};
use crate::diagnostic::{Problem, Result};
use crate::source::Span;
use crate::term::{Book, DefKind, Form, Function, Substitution, Term};
use crate::typed::DefId;

const DEEPEST: usize = 64;
/// Stops arguments that double at each level.
const MOST_NODES: usize = 32_768;
/// Stops instances that each make several more. Counts those that one call in a def gives rise to.
const MOST_OFFSPRING: usize = 20_000;
/// An instance's nodes are kept, so they are dearer than evaluation.
const STEPS_PER_NODE: u64 = 3;

#[derive(Default)]
pub(crate) struct Instances {
    list: Vec<Instance>,
    by_key: FxHashMap<Key, usize>,
    /// Those whose check is under way, outermost first.
    active: Vec<usize>,
    /// The declarations whose types have notation that has no meaning yet, each with its place in the book's order.
    pub(super) unresolved: FxHashMap<DefId, u32>,
}

pub(crate) struct Instance {
    pub template: DefId,
    pub ty: Term,
    pub body: Term,
    pub arity: u32,
    pub(super) subject: Subject,
    bad_halves: Vec<Span>,
}

/// A template and the syntax of its arguments. Never their printed text, which different terms can share.
struct Key {
    template: DefId,
    args: Vec<Term>,
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.template == other.template && self.args.iter().zip(&other.args).all(|(a, b)| a.same_syntax(b))
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut hasher = FxHasher::default();
        for arg in &self.args {
            arg.visit(|term, _| match term.form() {
                Form::Global(def) | Form::Data(def, ..) => def.hash(&mut hasher),
                Form::Constructor(constructor, _) => constructor.hash(&mut hasher),
                Form::Literal(literal) => literal.hash(&mut hasher),
                form => discriminant(form).hash(&mut hasher),
            });
        }
        (self.template, hasher.finish()).hash(state);
    }
}

impl Instances {
    /// Instances are numbered after the book's own defs.
    pub fn get(&self, book: &Book, def: DefId) -> Option<(usize, &Instance)> {
        let number = (def.0 as usize).checked_sub(book.defs.entries.len())?;
        Some((number, &self.list[number]))
    }

    /// Forgets the checks that an error cut short.
    pub(super) fn abandon(&mut self) {
        self.active.clear();
    }

    pub(super) fn active(&self) -> usize {
        self.active.len()
    }
}

impl Checker<'_> {
    /// The constant for a slot, if that is a `~` parameter of the template whose text is being checked.
    pub(super) fn constant_for(&self, slot: SlotId) -> Option<DefId> {
        let is_text = self.subject.instance.is_none();
        self.book.def(self.subject.def).function().filter(|_| is_text)?.constants.clone().nth(slot).map(DefId)
    }

    /// The instance that a live call runs. Its arguments have been checked.
    pub(super) fn template_call(
        &mut self,
        template: DefId,
        function: &Function,
        args: &[Term],
        span: Span,
    ) -> Result<DefId> {
        let name = || self.book.def(template).name.to_string();
        let Some((fixed, rest)) = args.split_at_checked(function.templates()) else {
            return Err(Problem::Arity {
                name: name(),
                noun: "`~` parameter",
                wanted: function.templates(),
                given: args.len(),
            }
            .at(span));
        };
        let fixed: Vec<_> = fixed.iter().map(|arg| self.closed(arg)).collect::<Result<_>>()?;
        if template == self.subject.def && self.subject.instance.is_none() {
            self.descends(args, span)?;
            let is_own = |(arg, own): (&Term, u32)| matches!(*arg.form(), Form::Global(constant) if constant.0 == own);
            if !fixed.iter().zip(function.constants.clone()).all(is_own) {
                self.deferred.push((span, fixed));
            }
            return Ok(template);
        }
        let number = self.instance(template, function, fixed, span)?;
        if self.subject.instance == Some(number) {
            self.descends(rest, span)?;
        }
        Ok(DefId((self.book.defs.entries.len() + number) as u32))
    }

    /// A `~` argument, with the constants of the enclosing template for its parameters. It may use no other variable.
    fn closed(&self, arg: &Term) -> Result<Term> {
        let entry = |index| self.context.entry(self.context.level(index));
        if let Some((index, span)) = arg.first_free_variable(|index| !matches!(entry(index).role, Role::Constant(_))) {
            return Err(Problem::OpenArgument(self.book.name(entry(index).binder).into()).at(span));
        }
        let mut constant = |_: &mut Substitution, index, _, span| match entry(index).role {
            Role::Constant(constant) => Some(Term::call(span, constant, [])),
            _ => None,
        };
        Substitution::new()
            .replace_free(arg, &mut constant)
            .ok_or_else(|| Problem::TooLarge("this `~` argument").at(arg.span()))
    }

    /// Finds or makes an instance, and gives its number.
    pub(super) fn instance(
        &mut self,
        template: DefId,
        function: &Function,
        args: Vec<Term>,
        span: Span,
    ) -> Result<usize> {
        let name = || self.book.def(template).name.to_string();
        let body =
            function.body_before(self.subject.horizon).ok_or_else(|| self.not_ready(template, function).at(span))?;
        // An instance passes its arguments on with the types that it has given them.
        let bare = |arg: Term| match arg.form() {
            Form::Annotated(inner, _) if inner.needs_its_type() => inner.clone(),
            _ => arg,
        };
        let key = Key { template, args: args.into_iter().map(bare).collect() };
        let number = match self.instances.by_key.get(&key) {
            Some(&number) if self.instances.active.contains(&number) && self.subject.instance != Some(number) => {
                return Err(Problem::InstanceCycle(name()).at(span));
            }
            Some(&number) => number,
            None => {
                let Instances { list, active, .. } = &*self.instances;
                if active.len() == DEEPEST || active.first().is_some_and(|first| list.len() - first > MOST_OFFSPRING) {
                    return Err(Problem::EndlessInstances(name()).at(span));
                }
                let mut substitution = Substitution::new();
                let instance = self.specialise(&key, function, body, &mut substitution);
                let instance = instance.ok_or_else(|| Problem::TooLarge("this instance").at(span))?;
                self.eval.spend_many(STEPS_PER_NODE * substitution.nodes())?;
                self.check_instance(key, instance, span)?
            }
        };
        let sites = self.instances.list[number].bad_halves.first();
        self.bad_halves.extend(sites.map(|&site| if self.book.sources.in_base(site) { span } else { site }));
        Ok(number)
    }

    fn specialise(
        &self,
        Key { template, args }: &Key,
        function: &Function,
        body: &Term,
        substitution: &mut Substitution,
    ) -> Option<Instance> {
        let (mut nodes, mut is_generic) = (0, false);
        for arg in args {
            arg.visit(|term, _| {
                nodes += 1;
                is_generic |= matches!(*term.form(), Form::Global(def) if matches!(self.book.def(def).kind, DefKind::Constant { .. }));
            });
        }
        let (ty, body) = (nodes <= MOST_NODES).then(|| function.instantiated(body, args, substitution))??;
        let instance = Some(self.instances.list.len());
        Some(Instance {
            template: *template,
            ty,
            body,
            arity: function.arity - args.len() as u32,
            subject: Subject {
                def: *template,
                instance,
                is_unsafe: function.is_unsafe,
                horizon: self.subject.horizon,
                is_generic,
                is_claim: self.subject.is_claim,
            },
            bad_halves: Vec::new(),
        })
    }

    fn check_instance(&mut self, key: Key, instance: Instance, span: Span) -> Result<usize> {
        let (number, subject) = (self.instances.list.len(), instance.subject);
        let (ty, body, arity) = (instance.ty.clone(), instance.body.clone(), instance.arity);
        self.instances.by_key.insert(key, number);
        self.instances.list.push(instance);
        self.instances.active.push(number);
        let mut checker = Checker::new(self.definitions, self.instances, subject);
        // One declaration may give rise to thousands of instances, so they share its steps.
        checker.eval = checker.eval.limited(self.eval.steps_left());
        let checked = checker.check_type(&ty).and_then(|()| checker.check_body(&ty, &body, arity));
        let spent = self.eval.steps_left() - checker.eval.steps_left();
        let bad_halves = checker.bad_halves;
        match checked {
            Err(error) if self.subject.instance.is_some() => return Err(error),
            Err(error) => {
                return Err(error.blame(
                    span,
                    format!("in the instance of `{}` that this call makes", self.book.def(subject.def).name),
                ));
            }
            Ok(_) => {}
        }
        self.eval.spend_many(spent)?;
        self.instances.active.pop();
        self.instances.list[number].bad_halves = bad_halves;
        Ok(number)
    }
}
