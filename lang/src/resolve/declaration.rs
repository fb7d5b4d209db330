//! Datatypes, laws, defs and fills.

use rustc_hash::FxHashMap;

use super::scope::State;
use super::{Position, Resolver, Tally};
use crate::diagnostic::{Problem, Result};
use crate::syntax::ast::{self, Clause, Declaration, DefBody, Name, Param};
use crate::term::{Binder, Datatype, DefKind, Field, Form, Function, Implementation, Step, Term};
use crate::typed::DefId;

impl<'s> Resolver<'_, 's> {
    pub(super) fn declaration(&mut self, declaration: Declaration<'s>) -> Result<()> {
        self.scope.clear();
        self.monads.clear();
        self.tally = Tally::default();
        let (def, gives_type) = match declaration {
            Declaration::Datatype(datatype) => (self.datatype(datatype)?, true),
            Declaration::Law(law) => (self.law(law)?, true),
            Declaration::Def(def) => self.def(def)?,
        };
        let gives_body = matches!(declaration, Declaration::Def(_));
        let name = declaration.name().span;
        self.book.order.push(Step { def, name, gives_type, gives_body, is_overloaded: self.tally.is_overloaded });
        Ok(())
    }

    fn define(&mut self, def: DefId, name: Name<'s>, kind: DefKind) {
        let entry = &mut self.book.defs.entries[def.0 as usize];
        (entry.span, entry.in_base, entry.kind) = (name.span, self.file.in_base, kind);
    }

    /// Binds each parameter in turn.
    fn telescope(&mut self, params: &[Param<'s>]) -> Result<Vec<Field>> {
        let field = |param: &Param<'s>| {
            let ast::Binder { name, quantity } = param.binder;
            let ty = param.ty.map_or_else(|| Ok(Term::new(name.span, Form::Quant)), |ty| self.expr(ty))?;
            self.scope.bind(name);
            Ok(Field { binder: Binder { name: name.span, quantity }, ty })
        };
        params.iter().map(field).collect()
    }

    /// The type of functions from `params` to `result`. The parameters stay in scope.
    pub(super) fn signature(&mut self, params: &[Param<'s>], result: ast::Expr<'s>) -> Result<Term> {
        let (params, result) = (self.telescope(params)?, self.expr(result)?);
        Ok(params.into_iter().rfold(result, |result, Field { binder, ty }| {
            Term::new(binder.name.to(result.span()), Form::Pi(binder, ty, result))
        }))
    }

    fn datatype(&mut self, datatype: &ast::Datatype<'s>) -> Result<DefId> {
        let def = self.claim_global(datatype.name)?;
        let ty = self.signature(datatype.params, datatype.kind)?;
        let params = datatype.params.len() as u32;
        let quantities = datatype.params.iter().take_while(|param| param.is_quantity()).count() as u32;
        let mut header = Datatype { ty: ty.clone(), params, quantities, constructors: Vec::new() };
        self.define(def, datatype.name, DefKind::Datatype(Datatype { ty, constructors: Vec::new(), ..header }));
        for constructor in datatype.constructors {
            distinct("the field", constructor.fields)?;
            let id = self.claim_constructor(constructor.name)?;
            let fields = self.scoped(|this| this.telescope(constructor.fields))?;
            let entry = &mut self.book.constructors.entries[id.0 as usize];
            (entry.span, entry.datatype, entry.fields) = (constructor.name.span, Some(def), fields.into());
            header.constructors.push(id);
        }
        self.define(def, datatype.name, DefKind::Datatype(header));
        Ok(def)
    }

    fn law(&mut self, law: &ast::Law<'s>) -> Result<DefId> {
        let def = self.claim_global(law.name)?;
        let ty = self.clauses(law.clauses, law.claim)?;
        let templates: Vec<_> =
            law.clauses.iter().map(|clause| clause.param).filter(|param| param.is_template).collect();
        self.declare_function(def, law.name, ty, &templates)?;
        Ok(def)
    }

    fn clauses(&mut self, clauses: &[Clause<'s>], claim: ast::Body<'s>) -> Result<Term> {
        let mut domains = Vec::with_capacity(clauses.len());
        for Clause { param, condition, .. } in clauses {
            let name = param.binder.name;
            let mut domain = param.ty.map_or_else(|| Ok(Term::new(name.span, Form::Quant)), |ty| self.expr(ty))?;
            if let Some(condition) = condition {
                let condition = self.under(name, |this| this.expr(condition))?;
                domain = self.exists(domain.span().to(condition.span()), name.span, domain, condition);
            }
            domains.push(domain);
            self.scope.bind(name);
        }
        let claim = self.body(claim, &[], Position::default())?;
        Ok(clauses.iter().zip(domains).rfold(claim, |rest, (clause, domain)| {
            let ast::Binder { name, quantity } = clause.param.binder;
            let span = name.span.to(rest.span());
            match clause.exists {
                true => self.exists(span, name.span, domain, rest),
                false => Term::new(span, Form::Pi(Binder { name: name.span, quantity }, domain, rest)),
            }
        }))
    }

    pub(super) fn declare_function(
        &mut self,
        def: DefId,
        name: Name<'s>,
        ty: Term,
        templates: &[Param<'s>],
    ) -> Result<()> {
        distinct("the `~` parameter", templates)?;
        let constants = self.book.add_constants(def, templates.iter().map(|param| param.binder.name.span).collect());
        let function = Function {
            ty,
            constants,
            arity: 0,
            is_unsafe: false,
            is_in_place: false,
            implementation: Implementation::Open,
        };
        self.define(def, name, DefKind::Function(function));
        Ok(())
    }

    /// Also says whether the def gives its own type, as it does unless it fills a law.
    fn def(&mut self, def: &ast::Def<'s>) -> Result<(DefId, bool)> {
        let law = self.open_law(def.name)?;
        let id = match law {
            Some(law) => law,
            None => {
                let id = self.claim_global(def.name)?;
                let result =
                    def.result.ok_or_else(|| Problem::NothingToFill(def.name.text.into()).at(def.name.span))?;
                let ty = self.scoped(|this| this.signature(def.params, result))?;
                let templates = def.params.iter().take_while(|param| param.is_template).count();
                self.declare_function(id, def.name, ty, &def.params[..templates])?;
                id
            }
        };
        let templates = self.book.def(id).function().map_or(0, Function::templates);
        if law.is_some() {
            fits_law(def, templates)?;
        }
        let term = match def.body {
            DefBody::Ordinary(body) => Some(self.case_tree(def.params, body)?),
            DefBody::Kernel(block) => Some(self.kernel(id, def, block)?),
            DefBody::Foreign if templates == 0 => None,
            DefBody::Foreign => return Err(Problem::Malformed("a template cannot be foreign").at(def.name.span)),
        };
        let position = self.book.order.len() as u32;
        self.implement(
            id,
            def,
            def.params.len(),
            term.map_or(Implementation::Foreign, |term| Implementation::Body { term, position }),
        );
        Ok((id, law.is_none()))
    }

    /// `header` has the decorators.
    pub(super) fn implement(
        &mut self,
        def: DefId,
        header: &ast::Def<'s>,
        arity: usize,
        implementation: Implementation,
    ) {
        if let DefKind::Function(function) = &mut self.book.defs.entries[def.0 as usize].kind {
            (function.arity, function.implementation) = (arity as u32, implementation);
            (function.is_unsafe, function.is_in_place) = (header.is_unsafe, header.is_in_place);
        }
    }

    /// The law that a def of this name fills. Only Base may fill one of Base's.
    fn open_law(&self, name: Name<'s>) -> Result<Option<DefId>> {
        Ok(self.declared_global(name)?.filter(|&law| {
            let law = self.book.def(law);
            let is_open = law.function().is_some_and(|law| matches!(law.implementation, Implementation::Open));
            is_open && law.in_base == self.file.in_base
        }))
    }

    pub(super) fn case_tree(&mut self, params: &[Param<'s>], body: ast::Body<'s>) -> Result<Term> {
        let mut open = Vec::with_capacity(params.len());
        for param in params {
            let local = self.scope.add(param.binder.name.span, State::Open);
            self.scope.locals[local].is_structural = true;
            self.scope.name(param.binder.name.text, local);
            open.push(local);
        }
        self.body(body, &open, Position { namespace: None, is_tail: true })
    }
}

fn fits_law(def: &ast::Def<'_>, templates: usize) -> Result<()> {
    let typed =
        def.params.iter().find(|param| param.is_template || !param.is_quantity()).map(|param| param.binder.name.span);
    if let Some(span) = typed.or(def.result.map(|result| result.span)) {
        return Err(Problem::TypedFilling(def.name.text.into()).at(span));
    }
    let Some(names) = def.params.get(..templates) else {
        let (name, given) = (def.name.text.into(), def.params.len());
        return Err(Problem::Arity { name, noun: "`~` clause", wanted: templates, given }.at(def.name.span));
    };
    distinct("the `~` parameter", names)
}

fn distinct(what: &'static str, params: &[Param<'_>]) -> Result<()> {
    let mut seen = FxHashMap::default();
    for name in params.iter().map(|param| param.binder.name) {
        if let Some(first) = seen.insert(name.text, name) {
            return Err(Problem::Duplicate { what, name: name.text.into() }
                .at(name.span)
                .related(first.span, "first declared here"));
        }
    }
    Ok(())
}
