//! Questions about types: their kinds, their fields and their functions, and what to say when two differ.

use std::rc::Rc;

use super::Typer;
use super::call::Callee;
use crate::diagnostic::{Diagnostic, KernelProblem, Problem, Result};
use crate::kernel::tree::{Form, Value, Var};
use crate::kernel::types::{Head, Reifier, Scheme, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::syntax::ast::{self, Infix, Name};
use crate::syntax::kernel::ast::{Binary, Expr, Form as Syntax};
use crate::term::Quantity;
use crate::typed::{CtorId, DefId};

impl<'s> Typer<'_, 's> {
    pub(super) fn known(&self, ty: &Ty) -> Ty {
        self.unknowns.known(ty)
    }

    pub(super) fn show_type(&self, ty: &Ty) -> String {
        self.known(ty).show(self.book(), &|param| self.name_of(param))
    }

    /// A def or a datatype that the elaboration relies on. It is missing only from an excerpt of Base.
    pub(super) fn base_def(&self, name: &str) -> Result<DefId> {
        self.book().base_def(name).ok_or_else(|| Problem::Undefined(name.to_owned()).at(self.at))
    }

    pub(super) fn base_type(&self, name: &str, args: impl Into<Rc<[Ty]>>) -> Ty {
        Ty::new(Head::Data(self.book().base_def(name).expect("every excerpt has Base's datatypes")), args)
    }

    /// The name of a datatype of Base.
    pub(super) fn base_name(&self, ty: &Ty) -> Option<&str> {
        if let Head::Data(def) = self.known(ty).head { self.book().base_name(def) } else { None }
    }

    pub(super) fn unit_type(&self) -> Ty {
        self.base_type("Unit", [])
    }

    pub(super) fn bool_type(&self) -> Ty {
        self.base_type("Bool", [])
    }

    pub(super) fn string_type(&self) -> Ty {
        self.base_type("String", [])
    }

    /// `List<&2, element>`
    pub(super) fn list_type(&self, element: Ty) -> Ty {
        self.base_type("List", [Ty::quantity(true), element])
    }

    pub(super) fn scheme(&mut self, callee: Callee) -> Result<Rc<Scheme>> {
        if let Some(scheme) = self.schemes.get(&callee) {
            return Ok(scheme.clone());
        }
        let (book, at) = (self.book(), self.at);
        let scheme = match callee {
            Callee::Def(def) => Reifier::new(book).of_def(def, None),
            Callee::Constructor(id) => {
                Reifier::new(book).of_constructor(id, book.constructor(id).datatype.expect("it is declared"))
            }
        };
        let scheme = Rc::new(scheme.map_err(|error| error.or_at(at))?);
        self.schemes.insert(callee, scheme.clone());
        Ok(scheme)
    }

    /// A type of a scheme at these arguments, computed as far as they are known.
    pub(super) fn instantiated(&self, ty: &Ty, args: &[Ty]) -> Result<Ty> {
        let ty = self.known(&ty.instantiated(args));
        if ty.mentions(&|head| matches!(head, Head::Call(_) | Head::Meet)) {
            Reifier::new(self.book()).normal(&ty)
        } else {
            Ok(ty)
        }
    }

    /// Whether values of a type may be copied. One that is not known yet is taken to be so.
    pub(super) fn is_data(&mut self, ty: &Ty) -> Result<bool> {
        fn is_many(quantity: &Ty) -> bool {
            match quantity.head {
                Head::Meet | Head::Kind => quantity.args.iter().all(is_many),
                head => matches!(head, Head::Quantity(Quantity::Many) | Head::Unknown(_)),
            }
        }
        let ty = self.known(ty);
        Ok(match ty.head {
            Head::Number(_) | Head::Equal | Head::Unknown(_) => true,
            Head::Pair => ty.args[..2].iter().all(is_many),
            Head::Data(def) | Head::Call(def) => is_many(&self.scheme(Callee::Def(def))?.result.instantiated(&ty.args)),
            Head::Param(param) => {
                is_many(&ty.args.iter().fold(self.type_of(param), |kind, _| kind.args.last().cloned().unwrap_or(kind)))
            }
            _ => false,
        })
    }

    /// Makes a quantity that is still unknown the largest that these types allow.
    pub(super) fn settle_quantity(&mut self, quantity: &Ty, types: &[Ty]) -> Result<()> {
        let is_data = types.iter().try_fold(true, |all, ty| self.is_data(ty).map(|is_data| all && is_data))?;
        self.unknowns.unify(quantity, &Ty::quantity(is_data));
        Ok(())
    }

    /// The constructors of a datatype or a pair.
    pub(super) fn constructors(&self, ty: &Ty) -> Vec<CtorId> {
        match self.known(ty).head {
            Head::Pair => vec![self.book().known.tuple],
            Head::Data(def) => {
                self.book().def(def).datatype().map_or(Vec::new(), |datatype| datatype.constructors.clone())
            }
            _ => Vec::new(),
        }
    }

    /// The types of the fields that this constructor has in a value of type `ty`.
    pub(super) fn field_types(&mut self, constructor: CtorId, ty: &Ty) -> Result<Vec<Ty>> {
        if constructor == self.book().known.tuple {
            let [first, second] = [(); 2].map(|()| self.unknowns.fresh(self.at));
            return match self.known(ty) {
                Ty { head: Head::Pair, args } => Ok(args[2..].to_vec()),
                _ if self.unknowns.unify(ty, &Ty::pair(first.clone(), second.clone())) => Ok(vec![first, second]),
                _ => Err(self.wrong_kind("a tuple with this many parts", ty)),
            };
        }
        let scheme = self.scheme(Callee::Constructor(constructor))?;
        let (params, fields) = scheme.params.split_at(scheme.result.args.len());
        if fields.iter().any(|field| field.is_index) {
            return Err(self.refuse("a kernel cannot take apart a value whose fields' types depend on its fields"));
        }
        let args: Vec<_> = params.iter().map(|_| self.unknowns.fresh(self.at)).collect();
        let own = scheme.result.instantiated(&args);
        if !self.unknowns.unify(&own, ty) {
            return Err(
                KernelProblem::Mismatch { expected: self.show_type(ty), found: self.show_type(&own) }.at(self.at)
            );
        }
        fields.iter().map(|field| self.instantiated(&field.ty, &args)).collect()
    }

    /// The def `T.name` for a type `T`. With `is_operator`, Base's comes before the program's, as outside kernels.
    pub(super) fn method(&self, ty: &Ty, name: &str, is_operator: bool) -> Option<DefId> {
        let book = self.book();
        let datatype = match self.known(ty).head {
            Head::Number(number) => book.known.number_type(number),
            Head::Data(def) | Head::Call(def) => def,
            Head::Pair => book.base_def("Pair")?,
            Head::Action => book.base_def("IO")?,
            _ => return None,
        };
        let key = format!("{}.{name}", book.def(datatype).name);
        let own = || self.host.declared(Name { text: &key, span: self.at }).ok().flatten();
        let base = || book.base_def(&key).filter(|_| book.def(datatype).in_base);
        if is_operator { base().or_else(own) } else { own().or_else(base) }
    }

    /// A type that is written as it is outside kernels.
    pub(super) fn written_type(&mut self, written: ast::Expr<'s>) -> Result<Ty> {
        let names: Vec<_> = self.statics.iter().map(|own| self.header.params[own.var.0].binder.name).collect();
        let term = self.host.term(written, &names)?;
        let mut reifier = Reifier::new(self.host.book());
        self.statics.iter().for_each(|own| _ = reifier.bind(Head::Param(own.var).into()));
        let ty = reifier.term(&term).map_err(|error| error.or_at(written.span))?;
        self.check_arities(&ty, written.span).map(|()| ty)
    }

    /// An annotation is not kept for the checker to judge, so one that is no type must be refused here.
    fn check_arities(&mut self, ty: &Ty, span: Span) -> Result<()> {
        if let Head::Data(def) | Head::Call(def) = ty.head {
            let (wanted, given) = (self.scheme(Callee::Def(def))?.params.len(), ty.args.len());
            if wanted != given && self.book().def(def).datatype().is_some() {
                return Err(Problem::Arity {
                    name: self.book().def(def).name.to_string(),
                    noun: "parameter",
                    wanted,
                    given,
                }
                .at(span));
            }
        }
        ty.args.iter().try_for_each(|arg| self.check_arities(arg, span))
    }

    /// An argument that is a type, a quantity, or a number in a type.
    pub(super) fn type_argument(&mut self, expr: Expr<'s>) -> Result<Ty> {
        let written = self.as_ordinary(expr).ok_or_else(|| {
            Problem::Malformed("this stands where the callee takes a type, or a value that a type mentions")
                .at(expr.span)
                .help("give all of a callee's type parameters or none; a value in a type is a literal, or a parameter that the kernel's own types mention")
        })?;
        self.written_type(written)
    }

    fn as_ordinary(&self, expr: Expr<'s>) -> Option<ast::Expr<'s>> {
        let arena = self.host.arena();
        let all = |exprs: &[Expr<'s>]| {
            let exprs = exprs.iter().map(|expr| self.as_ordinary(expr)).collect::<Option<Vec<_>>>()?;
            Some(&*arena.alloc_slice_copy(&exprs))
        };
        let form = match expr.form {
            Syntax::Type(ty) => return Some(ty),
            Syntax::Name(text) if self.scope.get(text).is_none_or(|var| self.is_static(var)) => ast::Form::Name(text),
            Syntax::Number(numeral) => {
                let number = numeral.suffix.unwrap_or(Number::Nat);
                ast::Form::Number(number, number.read(numeral.digits).ok()?)
            }
            Syntax::Constructor(name, fields) => ast::Form::Constructor(arena.alloc(name), all(fields)?),
            Syntax::Call { callee, args, .. } => {
                ast::Form::Call { callee: self.as_ordinary(callee)?, args: all(args)?, templates: 0, has_bang: false }
            }
            Syntax::Binary(operator, left, right) if operator.binary == Binary::BitAnd => {
                // `&` groups to the right in a type.
                let (mut items, mut left) = (vec![right], left);
                while let Syntax::Binary(inner, before, last) = left.form
                    && inner.binary == Binary::BitAnd
                    && left.span.start == expr.span.start
                {
                    items.push(last);
                    left = before;
                }
                items.push(left);
                let pair = |rest, item| {
                    &*arena.alloc(ast::Node {
                        span: expr.span,
                        form: ast::Form::Infix(Infix::Pair, operator.sign, item, rest),
                    })
                };
                return all(&items)?.iter().copied().reduce(pair);
            }
            _ => return None,
        };
        Some(arena.alloc(ast::Node { span: expr.span, form }))
    }

    pub(super) fn type_value(&self, ty: Ty) -> Value<'s> {
        Value { span: self.at, ty: Ty::new(Head::Kind, [Ty::quantity(false)]), form: Form::Type(ty) }
    }

    pub(super) fn type_of(&self, var: Var) -> Ty {
        self.known(&self.locals[var.0].ty)
    }

    pub(super) fn unknown_type(&self) -> Diagnostic {
        Problem::CannotInfer("this")
            .at(self.at)
            .help("write it where the value is named: `x: T = ..`, or `(x: T) => ..`")
    }

    pub(super) fn wrong_kind(&self, wanted: &'static str, found: &Ty) -> Diagnostic {
        match self.known(found).head {
            Head::Unknown(_) => self.unknown_type(),
            _ => KernelProblem::WrongKind { wanted, found: self.show_type(found) }.at(self.at),
        }
    }

    /// Fails unless the text at `span`, of type `found`, has the type `expected`.
    pub(super) fn require(&mut self, found: &Ty, expected: &Ty, span: Span) -> Result<()> {
        if self.unknowns.unify(found, expected) {
            return Ok(());
        }
        let error =
            KernelProblem::Mismatch { expected: self.show_type(expected), found: self.show_type(found) }.at(span);
        Err(self.cure(found, expected, span).into_iter().fold(error, Diagnostic::help))
    }

    /// The text at `span`, if it is short enough to quote.
    pub(super) fn quoted(&self, span: Span) -> &str {
        Some(self.text(span)).filter(|text| text.len() <= 40 && !text.contains('\n')).unwrap_or("..")
    }

    /// What makes the text at `span` into what is expected.
    pub(super) fn cure(&self, found: &Ty, expected: &Ty, span: Span) -> Option<String> {
        let (found, expected, text) = (self.known(found), self.known(expected), self.quoted(span));
        let is_numeric = |ty: &Ty| ty.number().is_some() || self.base_name(ty) == Some("Bool");
        Some(match (self.view(&found), self.view(&expected)) {
            _ if is_numeric(&found) && expected.number().is_some() => {
                format!("nothing converts by itself: write `{}({text})`", self.show_type(&expected))
            }
            _ if found.number().is_some() && expected == self.bool_type() => format!("compare it: `{text} != 0`"),
            _ if expected == self.string_type() && found.head != Head::Action => format!("write `show({text})`"),
            (Some(given), Some(wanted))
                if given.cell != wanted.cell && is_numeric(&given.cell) && wanted.cell.number().is_some() =>
            {
                format!("nothing converts by itself: write `{}({text})`", self.show_type(&wanted.cell))
            }
            (Some(given), Some(wanted)) if given.is_frozen && !wanted.is_frozen => {
                format!("this view is read-only: write `copy({text})`, or have the callee take `&V`")
            }
            (Some(given), None) if given.cell == expected => {
                format!("for each cell, write a generator: `[f(x) for x in {text}]`")
            }
            (None, Some(_)) if self.base_name(&found) == Some("List") => format!("write `from_list({text})`"),
            (Some(_), None) if self.base_name(&expected) == Some("List") => format!("write `to_list({text})`"),
            _ if found.head == Head::Action && expected.head != Head::Action => {
                format!("this is an action: run it first, with `x <- {text}`")
            }
            _ if matches!(found.head, Head::Data(_))
                && found.head == expected.head
                && found.args.get(1..) == expected.args.get(1..)
                && matches!(found.args[0].head, Head::Quantity(_)) =>
            {
                "`&2` makes the type `Data` and `&1`, the default in a signature, does not: write both alike".to_owned()
            }
            _ => return None,
        })
    }
}
