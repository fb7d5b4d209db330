//! Builds ordinary syntax. Its names are ones that no program can write, so none captures another.

use bumpalo::Bump;

use crate::kernel::tree::{Kernel, Pattern, Var};
use crate::kernel::types::{Head, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::syntax::ast::{Binder, Body, Case, Expr, Form, Infix, Name, Node, Param, Statement};
use crate::term::{Book, Quantity};
use crate::typed::{CtorId, DefId};

pub(super) struct Syntax<'k, 's> {
    book: &'k Book,
    arena: &'s Bump,
    kernel: &'k Kernel<'s>,
}

impl<'k, 's> Syntax<'k, 's> {
    pub fn new(book: &'k Book, arena: &'s Bump, kernel: &'k Kernel<'s>) -> Self {
        Syntax { book, arena, kernel }
    }

    pub fn node(&self, span: Span, form: Form<'s>) -> Expr<'s> {
        self.arena.alloc(Node { span, form })
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &'s [T] {
        self.arena.alloc_slice_copy(items)
    }

    fn base(&self, name: &str) -> DefId {
        self.book.base_def(name).expect("every excerpt of Base has its datatypes and its operators")
    }

    fn base_constructors(&self, datatype: &str) -> &[CtorId] {
        self.book.def(self.base(datatype)).datatype().map_or(&[], |datatype| &datatype.constructors)
    }

    pub fn global(&self, def: DefId, span: Span) -> Expr<'s> {
        self.node(span, Form::Name(Name::numbered(self.arena, def.0, span).text))
    }

    /// A variable that only this expression knows of.
    fn scratch(&self, number: usize, span: Span) -> (Binder<'s>, Expr<'s>) {
        let text = self.arena.alloc_str(&format!("%%{number}"));
        (
            Binder { name: Name { text, span: span.point() }, quantity: Quantity::Once },
            self.node(span, Form::Name(text)),
        )
    }

    fn binder(&self, var: Var) -> Binder<'s> {
        let variable = &self.kernel.variables[var.0];
        let name = Name { text: self.arena.alloc_str(&format!("%{}", var.0)), span: variable.name };
        Binder { name, quantity: if variable.is_data { Quantity::Many } else { Quantity::Once } }
    }

    pub fn variable(&self, var: Var, span: Span) -> Expr<'s> {
        self.node(span, Form::Name(self.binder(var).name.text))
    }

    /// Whether a parameter of the kernel can be used again only through a let with a `+`.
    pub fn needs_mark(&self, param: Var) -> bool {
        self.kernel.variables[param.0].is_data && self.kernel.unmarked.contains(&param)
    }

    pub fn own_params(&self, params: &[Var]) -> &'s [Param<'s>] {
        self.arena.alloc_slice_fill_iter(params.iter().map(|&param| Param {
            binder: self.binder(param),
            is_template: false,
            ty: None,
        }))
    }

    /// Those of a helper, which start with the statics.
    pub fn params(&self, params: &[Var], span: Span) -> &'s [Param<'s>] {
        let param = |var: Var| Param {
            binder: self.binder(var),
            is_template: false,
            ty: Some(self.ty(&self.kernel.variables[var.0].ty, span)),
        };
        let statics = self.kernel.statics.iter().map(|own| {
            let quantity =
                if own.quantity == Quantity::Erased { Quantity::Erased } else { self.binder(own.var).quantity };
            Param {
                binder: Binder { quantity, ..self.binder(own.var) },
                is_template: own.is_template,
                ..param(own.var)
            }
        });
        self.slice(&statics.chain(params.iter().map(|&var| param(var))).collect::<Vec<_>>())
    }

    pub fn call(&self, span: Span, callee: Expr<'s>, args: &[Expr<'s>]) -> Expr<'s> {
        if args.is_empty() {
            callee
        } else {
            self.node(span, Form::Call { callee, args: self.slice(args), templates: 0, has_bang: false })
        }
    }

    pub fn helper_call(&self, span: Span, def: DefId, args: &[Expr<'s>], remaining: usize) -> Expr<'s> {
        let params: Vec<_> = (0..remaining).map(|position| self.scratch(position, span)).collect();
        let statics = self.kernel.statics.iter().map(|own| self.variable(own.var, span));
        let args: Vec<_> = statics.chain(args.iter().copied()).chain(params.iter().map(|&(_, param)| param)).collect();
        let call = self.call(span, self.global(def, span), &args);
        params
            .into_iter()
            .rfold(call, |body, (binder, _)| self.node(span, Form::Lambda(self.arena.alloc(binder), self.result(body))))
    }

    pub fn construct(&self, span: Span, constructor: CtorId, fields: &[Expr<'s>]) -> Expr<'s> {
        self.node(
            span,
            Form::Constructor(self.arena.alloc(Name::numbered(self.arena, constructor.0, span)), self.slice(fields)),
        )
    }

    pub fn lambda(&self, span: Span, params: &[Var], body: Body<'s>) -> Expr<'s> {
        let lambda =
            |body, &param| self.result(self.node(span, Form::Lambda(self.arena.alloc(self.binder(param)), body)));
        self.block(span, params.iter().rfold(body, lambda))
    }

    pub fn block(&self, span: Span, body: Body<'s>) -> Expr<'s> {
        if let Statement::Result(expr) = body { expr } else { self.node(span, Form::Block(body)) }
    }

    pub fn annotated(&self, expr: Expr<'s>, ty: &Ty) -> Expr<'s> {
        self.node(expr.span, Form::Annotated(expr, self.ty(ty, expr.span)))
    }

    pub fn result(&self, expr: Expr<'s>) -> Body<'s> {
        self.arena.alloc(Statement::Result(expr))
    }

    pub fn let_(&self, var: Var, value: Expr<'s>, rest: Body<'s>) -> Body<'s> {
        self.arena.alloc(Statement::Let(self.slice(&[(self.binder(var), value)]), rest))
    }

    pub fn assign(&self, pattern: &Pattern<'s>, value: Expr<'s>, rest: Body<'s>) -> Body<'s> {
        match pattern {
            Pattern::Var(var) => self.let_(*var, value, rest),
            _ => self.match_(value.span, &[value], [(std::slice::from_ref(pattern), rest)].into_iter()),
        }
    }

    pub fn parallel_let(&self, span: Span, branches: &[(Pattern<'s>, Expr<'s>)], mut rest: Body<'s>) -> Body<'s> {
        let mut bindings = Vec::new();
        for (position, (pattern, value)) in branches.iter().enumerate() {
            let (binder, name) = self.scratch(position, span);
            bindings.push((if let Pattern::Var(var) = pattern { self.binder(*var) } else { binder }, *value));
            rest = if matches!(pattern, Pattern::Var(_)) { rest } else { self.assign(pattern, name, rest) };
        }
        self.arena.alloc(Statement::Let(self.slice(&bindings), rest))
    }

    pub fn match_<'p>(
        &self,
        span: Span,
        scrutinees: &[Expr<'s>],
        arms: impl Iterator<Item = (&'p [Pattern<'s>], Body<'s>)>,
    ) -> Body<'s>
    where
        's: 'p,
    {
        let patterns = |patterns: &[Pattern<'s>]| {
            &*self.arena.alloc_slice_fill_iter(patterns.iter().map(|pattern| self.pattern(span, pattern, true)))
        };
        let cases: Vec<_> = arms.map(|(own, body)| Case { patterns: patterns(own), body }).collect();
        self.arena.alloc(Statement::Match {
            keyword: span,
            scrutinees: self.slice(scrutinees),
            cases: self.slice(&cases),
        })
    }

    /// The value that a pattern takes apart.
    pub fn rebuilt(&self, span: Span, pattern: &Pattern<'s>) -> Expr<'s> {
        self.pattern(span, pattern, false)
    }

    fn pattern(&self, span: Span, pattern: &Pattern<'s>, binds: bool) -> Expr<'s> {
        match pattern {
            Pattern::Var(var) if !binds => self.variable(*var, span),
            Pattern::Var(var) => {
                let (binder, name) = (self.binder(*var), self.variable(*var, self.kernel.variables[var.0].name));
                if binder.quantity == Quantity::Many { self.node(name.span, Form::Plus(name)) } else { name }
            }
            Pattern::Anything => self.node(span.point(), Form::Name("_")),
            Pattern::Number(number, bits) => self.node(span, Form::Number(*number, *bits)),
            Pattern::String(codes) => self.node(span, Form::String(codes)),
            Pattern::Construct(constructor, fields) => self.construct(
                span,
                *constructor,
                &deep(|| fields.iter().map(|field| self.pattern(span, field, binds)).collect::<Vec<_>>()),
            ),
        }
    }

    pub fn pair(&self, first: Pattern<'s>, second: Pattern<'s>) -> Pattern<'s> {
        Pattern::Construct(self.book.known.tuple, vec![first, second])
    }

    /// A long one is balanced, since checking a chain of pairs takes quadratic time, and a deep one is boxed.
    fn tuple(&self, mut parts: Vec<(Pattern<'s>, Ty)>) -> Option<(Pattern<'s>, Ty)> {
        const LONGEST_CHAIN: usize = 8;
        if parts.len() < 2 {
            return parts.pop();
        }
        let rest = parts.split_off(if parts.len() > LONGEST_CHAIN { parts.len() / 2 } else { 1 });
        let ((first, own), (second, others)) = self.tuple(parts).zip(self.tuple(rest))?;
        Some((self.pair(first, second), Ty::pair(own, others)))
    }

    pub fn is_unit(&self, ty: &Ty) -> bool {
        self.kernel.unknowns.known(ty).head == Head::Data(self.base("Unit"))
    }

    /// A pattern for each of these groups of variables, and the type of a value that is any one of them. With `pads`, a
    /// group ends in a `Unit`.
    pub fn alternatives(&self, groups: &[Vec<Var>], pads: bool) -> (Vec<Pattern<'s>>, Ty) {
        let unit = || {
            (Pattern::Construct(self.base_constructors("Unit")[0], Vec::new()), Head::Data(self.base("Unit")).into())
        };
        let tuple = |group: &Vec<Var>| {
            let parts = group
                .iter()
                .map(|&var| (Pattern::Var(var), self.kernel.variables[var.0].ty.clone()))
                .chain(pads.then(unit));
            self.tuple(parts.collect()).unwrap_or_else(unit)
        };
        let either = |(others, ty): (Vec<Pattern<'s>>, Ty), (first, own): (Vec<Pattern<'s>>, Ty)| {
            let side =
                |side: usize| move |inner| Pattern::Construct(self.base_constructors("Either")[side], vec![inner]);
            let patterns = first.into_iter().map(side(0)).chain(others.into_iter().map(side(1))).collect();
            (patterns, Ty::new(Head::Data(self.base("Either")), [Ty::quantity(false), Ty::quantity(false), own, ty]))
        };
        groups
            .iter()
            .map(tuple)
            .map(|(pattern, ty)| (vec![pattern], ty))
            .rev()
            .reduce(either)
            .expect("a statement ends in some way")
    }

    /// `IO.pure(result, value)` in an action, and elsewhere the value.
    pub fn pure(&self, result: Option<&Ty>, value: Expr<'s>) -> Expr<'s> {
        let span = value.span;
        result.map_or(value, |ty| self.call(span, self.global(self.base("IO.pure"), span), &[self.ty(ty, span), value]))
    }

    pub fn bind(&self, given: &Ty, result: Option<&Ty>, action: Expr<'s>, var: Var, rest: Body<'s>) -> Expr<'s> {
        self.sequence(given, result, action, self.lambda(action.span, &[var], rest))
    }

    pub fn bind_cases(
        &self,
        given: &Ty,
        result: Option<&Ty>,
        action: Expr<'s>,
        rest: impl FnOnce(Expr<'s>) -> Body<'s>,
    ) -> Expr<'s> {
        let (binder, value) = self.scratch(0, action.span);
        self.sequence(
            given,
            result,
            action,
            self.node(action.span, Form::Lambda(self.arena.alloc(binder), rest(value))),
        )
    }

    fn sequence(&self, given: &Ty, result: Option<&Ty>, action: Expr<'s>, rest: Expr<'s>) -> Expr<'s> {
        let (span, result) = (action.span, result.expect("only an action runs others"));
        self.call(
            span,
            self.global(self.base("IO.bind"), span),
            &[self.ty(given, span), self.ty(result, span), action, rest],
        )
    }

    pub fn ty(&self, ty: &Ty, span: Span) -> Expr<'s> {
        self.known_type(&self.kernel.unknowns.known(ty), span)
    }

    fn known_type(&self, ty: &Ty, span: Span) -> Expr<'s> {
        let args: Vec<_> = deep(|| ty.args.iter().map(|arg| self.known_type(arg, span)).collect());
        let datatype = |def: DefId, args: &[Expr<'s>]| {
            Form::Datatype(self.arena.alloc(Name::numbered(self.arena, def.0, span)), self.slice(args))
        };
        let unnamed = |quantity| &*self.arena.alloc(Binder { name: Name { text: "_", span: span.point() }, quantity });
        let form = match ty.head {
            Head::Number(number) => return self.global(self.book.known.number_type(number), span),
            Head::Data(def) if !args.is_empty() => datatype(def, &args),
            Head::Data(def) | Head::Call(def) => return self.call(span, self.global(def, span), &args),
            Head::Pair if ty.args[..2] == [Ty::quantity(false), Ty::quantity(false)] => {
                Form::Infix(Infix::Pair, span, args[2], args[3])
            }
            Head::Pair => {
                let family = self.node(span, Form::Lambda(unnamed(Quantity::Once), self.result(args[3])));
                datatype(self.base("Sigma"), &[args[0], args[1], args[2], family])
            }
            Head::Function(quantity) => Form::Function(unnamed(quantity), args[0], args[1]),
            Head::Action => return self.call(span, self.global(self.base("IO"), span), &args),
            Head::Kind => Form::Kind(args[0]),
            Head::Quant => Form::Quant,
            Head::Quantity(quantity) => Form::Quantity(quantity),
            Head::Meet => Form::Infix(Infix::Meet, span, args[0], args[1]),
            Head::Equal => Form::Equation { left: args[0], right: args[1], ty: args[2], negated: false },
            Head::Constructor(constructor) => return self.construct(span, constructor, &args),
            Head::Literal(number, bits) => Form::Number(number, bits),
            Head::Successor => return self.construct(span, self.book.known.wrapper(Number::Nat), &args),
            Head::Param(param) => return self.call(span, self.variable(param, span), &args),
            // Only of what nothing uses, so that any type would do.
            Head::Bound(_) | Head::Unknown(_) => return self.global(self.base("Unit"), span),
        };
        self.node(span, form)
    }
}
