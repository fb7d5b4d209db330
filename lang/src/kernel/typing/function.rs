//! Functions: lambdas, and the helpers that `~` arguments are made of.

use super::Typer;
use super::block::Barrier;
use super::call::Callee;
use super::mentions::Mentions;
use super::records::Bundle;
use super::scope::Role;
use crate::diagnostic::Result;
use crate::kernel::tree::{Block, Form, Function, Helper, Occurrence, Pattern, Statement, Value, Var};
use crate::kernel::types::{Head, Scheme, Ty};
use crate::number::Number;
use crate::stack::deep;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Expr, Form as Syntax, Node};
use crate::typed::DefId;

/// A function that is to be a def of its own.
pub(super) struct Lifted<'s> {
    def: DefId,
    function: Function<'s>,
    /// The variables from outside that it reads. All are `Data`.
    captured: Vec<Var>,
}

/// A helper that takes its captured variables first.
#[derive(Clone)]
pub(super) struct Callable {
    def: DefId,
    captured: Vec<Var>,
    params: Vec<Ty>,
    pub result: Ty,
}

/// A function of an environment and an index, as the bulk operations take one.
pub(super) struct Indexed<'s> {
    pub function: Value<'s>,
    pub env: Value<'s>,
}

impl<'s> Typer<'_, 's> {
    /// A def for the kernel's own use, named like `step.for1`.
    pub(super) fn helper(&mut self, kind: &'static str) -> DefId {
        loop {
            let count = self.helper_counts.entry(kind).or_default();
            *count += 1;
            if let Some(def) = self.host.reserve(&format!("{}.{kind}{count}", self.header.name.text)) {
                return def;
            }
        }
    }

    fn function(
        &mut self,
        params: &[Ty],
        body: impl FnOnce(&mut Self, &[Var]) -> Result<Value<'s>>,
    ) -> Result<Function<'s>> {
        let (body, (params, result)) = self.framed(|this| {
            let params: Vec<_> = params.iter().map(|ty| this.temporary(ty.clone())).collect();
            let result = this.scoped(|this| body(this, &params))?;
            let var = this.variable(this.at.point(), result.ty.clone(), Role::Part);
            this.set(var, result);
            Ok((params, var))
        })?;
        Ok(Function { params, body, result })
    }

    fn function_type(&self, function: &Function<'s>) -> Ty {
        Ty::function(function.params.iter().map(|&param| self.type_of(param)), self.type_of(function.result))
    }

    /// A function that runs at most once. It moves the variables that it mentions.
    pub(super) fn closure(
        &mut self,
        params: &[Ty],
        body: impl FnOnce(&mut Self, &[Var]) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let function = self.function(params, body)?;
        for var in self.outer_variables(&function.body, |_| true) {
            if self.is_affine(var)? && self.locals[var.0].moved_at.is_none() {
                self.set_moved(var, Some(self.at));
            }
        }
        Ok(Value { span: self.at, ty: self.function_type(&function), form: Form::Lambda(Box::new(function)) })
    }

    pub(super) fn lift(
        &mut self,
        (kind, barrier): (&'static str, Barrier),
        params: &[Ty],
        body: impl FnOnce(&mut Self, &[Var]) -> Result<Value<'s>>,
    ) -> Result<Lifted<'s>> {
        let def = self.helper(kind);
        self.barriers.push((self.depth() + 1, barrier));
        let function = self.function(params, body)?;
        self.barriers.pop();
        let captured = self.outer_variables(&function.body, |occurrence| occurrence == Occurrence::Used);
        Ok(Lifted { def, function, captured })
    }

    pub(super) fn define(&mut self, Lifted { def, mut function, captured }: Lifted<'s>) -> Callable {
        let (params, result) =
            (function.params.iter().map(|&param| self.type_of(param)).collect(), self.type_of(function.result));
        function.params.splice(..0, captured.iter().copied());
        self.helpers.push(Helper { def, function, captured: None });
        Callable { def, captured, params, result }
    }

    pub(super) fn invoke(&mut self, callable: &Callable, args: &[Value<'s>]) -> Value<'s> {
        let args = callable.captured.iter().map(|&var| self.value_of(var)).chain(args.iter().cloned()).collect();
        self.computed(Value {
            span: self.at,
            ty: callable.result.clone(),
            form: Form::Helper { def: callable.def, args, remaining: 0 },
        })
    }

    fn as_function(&self, callable: Callable) -> Value<'s> {
        let args = callable.captured.iter().map(|&var| self.value_of(var)).collect();
        let form = Form::Helper { def: callable.def, args, remaining: callable.params.len() };
        Value { span: self.at, ty: Ty::function(callable.params.into_iter(), callable.result), form }
    }

    /// A function for a `~` parameter.
    pub(super) fn template_function(
        &mut self,
        kind: &'static str,
        params: &[Ty],
        body: impl FnOnce(&mut Self, Vec<Value<'s>>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let lifted = self.lift((kind, Barrier::Lambda), params, |this, params| {
            body(this, params.iter().map(|&param| this.value_of(param)).collect())
        })?;
        let callable = self.define(lifted);
        Ok(self.as_function(callable))
    }

    /// Gives functions one record of all that they capture, as their first parameter. Gives that record, and the functions.
    pub(super) fn with_environment<const N: usize>(
        &mut self,
        functions: [Lifted<'s>; N],
    ) -> (Value<'s>, [Value<'s>; N]) {
        let mut captured: Vec<_> = functions.iter().flat_map(|function| function.captured.iter().copied()).collect();
        captured.sort();
        captured.dedup();
        let env = self.bundle(Bundle::Record, captured.iter().map(|&var| self.value_of(var)));
        let functions = functions.map(|Lifted { def, mut function, captured }| {
            let param = self.temporary(env.ty.clone());
            if !captured.is_empty() {
                function.body.statements.insert(0, Statement::Assign(pattern_of(&env), self.value_of(param)));
            }
            function.params.insert(0, param);
            let callable = self.define(Lifted { def, function, captured: Vec::new() });
            self.as_function(callable)
        });
        (env, functions)
    }

    pub(super) fn indexed(
        &mut self,
        kind: &'static str,
        body: impl FnOnce(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<Indexed<'s>> {
        let lifted = self.lift((kind, Barrier::Generator), &[Number::U32.into()], |this, params| {
            body(this, this.value_of(params[0]))
        })?;
        let (env, [function]) = self.with_environment([lifted]);
        Ok(Indexed { function, env })
    }

    /// A call. If its `~` arguments mention variables, it goes into a helper whose first parameters are those.
    pub(super) fn closed_call(
        &mut self,
        def: DefId,
        scheme: &Scheme,
        mut args: Vec<Value<'s>>,
        ty: Ty,
    ) -> Result<Value<'s>> {
        let templates = scheme.params.iter().take_while(|param| param.is_template).count();
        let mut captured = Vec::new();
        for arg in &args[..templates] {
            arg.each_variable(&mut |var, _| {
                captured.extend((self.is_outer(var) && !captured.contains(&var)).then_some(var))
            });
        }
        let is_generic = templates > 0 && self.statics.iter().any(|own| !own.is_template);
        if (captured.is_empty() && !is_generic) || def == self.def {
            return Ok(Value { span: self.at, ty, form: Form::Call { def, args } });
        }
        let (count, mut params) = (captured.len(), captured);
        let mut passed: Vec<_> = params.iter().map(|&var| self.value_of(var)).collect();
        for arg in args[templates..].iter_mut().filter(|arg| !matches!(arg.form, Form::Type(_))) {
            params.push(self.temporary(arg.ty.clone()));
            passed.push(std::mem::replace(arg, self.value_of(params[params.len() - 1])));
        }
        let (helper, result) = (self.helper("call"), self.temporary(ty.clone()));
        let call = Value { span: self.at, ty: ty.clone(), form: Form::Call { def, args } };
        let body = Block::new(vec![Statement::Assign(Pattern::Var(result), call)]);
        self.helpers.push(Helper { def: helper, function: Function { params, body, result }, captured: Some(count) });
        Ok(Value { span: self.at, ty, form: Form::Helper { def: helper, args: passed, remaining: 0 } })
    }

    /// `guess` is `ty` as it would be if the call had the type that is wanted of it.
    pub(super) fn template_argument(&mut self, expr: Expr<'s>, ty: &Ty, guess: &Ty) -> Result<Value<'s>> {
        let hint = preferring(&self.known(ty), guess);
        self.at(expr.span, |this| match expr.form {
            Syntax::Lambda(..) => this.lambda(expr, Some(&hint), true),
            Syntax::Name(text) if this.scope.get(text).is_none() => {
                this.function_name(Name { text, span: expr.span }, Some(&hint), true)
            }
            Syntax::Name(text) if this.scope.get(text).is_some_and(|var| this.is_static(var)) => this.value(expr, None),
            _ => Err(this.refuse(
                "the argument for a `~` parameter is a lambda, or the name of a def or of another `~` parameter",
            )),
        })
    }

    /// The name of a function, as the lambda that calls it.
    pub(super) fn function_name(&mut self, name: Name<'s>, hint: Option<&Ty>, is_template: bool) -> Result<Value<'s>> {
        let own = match self.host.declared(name)?.filter(|&def| self.book().def(def).function().is_some()) {
            Some(def) => {
                let scheme = self.scheme(Callee::Def(def))?;
                let types: Vec<_> = scheme.params.iter().map(|_| self.unknowns.fresh(name.span)).collect();
                let params =
                    scheme.params.iter().filter(|param| !param.is_type()).map(|param| param.ty.instantiated(&types));
                Some(Ty::function(params.collect::<Vec<_>>().into_iter(), self.unknowns.fresh(name.span)))
            }
            None => None,
        };
        let arity = |ty: &Ty| {
            std::iter::successors(Some(ty), |ty| ty.args.get(1).filter(|_| matches!(ty.head, Head::Function(_))))
                .count()
                - 1
        };
        let Some(shape) = own.as_ref().or(hint) else { return Err(self.undefined(name)) };
        let hint = hint.map_or_else(|| shape.clone(), |hint| preferring(hint, shape));
        let arena = self.host.arena();
        let node = |form| &*arena.alloc(Node { span: name.span, form });
        // No program can write these names.
        let params = &*arena.alloc_slice_fill_with(arity(shape), |position| {
            node(Syntax::Name(arena.alloc_str(&format!("%{position}"))))
        });
        let call = node(Syntax::Call { callee: node(Syntax::Name(name.text)), args: params, has_bang: false });
        self.lambda(node(Syntax::Lambda(params, call)), Some(&hint), is_template)
    }

    pub(super) fn lambda(&mut self, mut body: Expr<'s>, hint: Option<&Ty>, is_template: bool) -> Result<Value<'s>> {
        let (mut rest, mut written, mut types, mut heads) =
            (hint.map(|hint| self.known(hint)), Vec::new(), Vec::new(), Vec::new());
        while let Syntax::Lambda(params, inner) = body.form {
            let takes = |ty: &Ty| matches!(ty.head, Head::Function(_));
            // `(a, b) => ..` takes a pair apart where a function of one pair is wanted.
            let takes_pair =
                rest.as_ref().is_some_and(|ty| takes(ty) && ty.args[0].head == Head::Pair && !takes(&ty.args[1]));
            let whole = [&*self.host.arena().alloc(Node { span: body.span, form: Syntax::Tuple(params) })];
            for &param in if takes_pair && params.len() > 1 { &whole[..] } else { params } {
                let wanted = rest.take().filter(takes);
                types.push(match (&param.form, &wanted) {
                    (Syntax::Annotated(_, ty), _) => self.written_type(ty)?,
                    (_, Some(wanted)) => wanted.args[0].clone(),
                    (_, None) => self.unknowns.fresh(param.span),
                });
                heads.push(wanted.as_ref().map(|wanted| wanted.head));
                rest = wanted.map(|wanted| wanted.args[1].clone());
                written.push(param);
            }
            body = inner;
        }
        self.inferred.extend(types.iter().cloned());
        let mentions = Mentions::of(self.book(), |mentions| mentions.expr(body));
        let elaborate = |this: &mut Self, params: &[Var]| {
            written.iter().zip(params).try_for_each(|(pattern, &param)| this.name_parameter(pattern, param))?;
            this.sealed(&mentions, |this| {
                let operand = this.expr(body, rest.as_ref())?;
                let value = if let Some(wanted) = rest.as_ref().filter(|wanted| this.is_lent(&operand, wanted)) {
                    this.coerce(operand, wanted)
                } else {
                    this.owned(operand)
                }?;
                Ok(this.computed(value))
            })
        };
        let mut function = match is_template {
            true => self
                .lift(("lambda", Barrier::Lambda), &types, elaborate)
                .map(|lifted| self.define(lifted))
                .map(|callable| self.as_function(callable))?,
            false => self.closure(&types, elaborate)?,
        };
        function.ty = with_heads(&function.ty, &heads);
        Ok(function)
    }
}

/// The pattern that takes a bundle of variables apart again.
fn pattern_of<'s>(bundle: &Value<'s>) -> Pattern<'s> {
    match &bundle.form {
        Form::Var(var) => Pattern::Var(*var),
        Form::Construct(constructor, fields) => {
            Pattern::Construct(*constructor, deep(|| fields.iter().map(pattern_of).collect()))
        }
        _ => Pattern::Anything,
    }
}

/// `ty`, with the parts of `other` in the place of its unknowns.
fn preferring(ty: &Ty, other: &Ty) -> Ty {
    match ty.head {
        Head::Unknown(_) => other.clone(),
        _ if ty.args.len() != other.args.len()
            || std::mem::discriminant(&ty.head) != std::mem::discriminant(&other.head) =>
        {
            ty.clone()
        }
        head => Ty::new(
            head,
            ty.args.iter().zip(&*other.args).map(|(own, other)| preferring(own, other)).collect::<Vec<_>>(),
        ),
    }
}

/// A function's type with the marks on its parameters that were wanted. A lambda can have any.
fn with_heads(ty: &Ty, heads: &[Option<Head>]) -> Ty {
    let [head, rest @ ..] = heads else { return ty.clone() };
    Ty::new(head.unwrap_or(ty.head), [ty.args[0].clone(), with_heads(&ty.args[1], rest)])
}
