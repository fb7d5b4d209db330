//! Calls: the types that they leave out, and the order in which their arguments are computed, moved and lent.

use super::Typer;
use super::expr::Operand;
use super::mentions::same_text;
use super::select::Place;
use crate::diagnostic::{Diagnostic, KernelProblem, Problem, Result};
use crate::kernel::tree::{Form, Value};
use crate::kernel::types::{Head, Param, Scheme, Ty};
use crate::number::Number;
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::syntax::kernel::ast::{Expr, Form as Syntax};
use crate::term::Quantity;
use crate::typed::{CtorId, DefId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Def(DefId),
    Constructor(CtorId),
}

pub(super) enum Arg<'s> {
    Written(Expr<'s>),
    Ready(Operand<'s>),
}

/// Where `v[part] = f(.., v[part], ..)` has got to.
#[derive(Clone, Copy)]
pub(super) enum Handing<'s> {
    Nothing,
    Offered {
        call: Span,
        target: Expr<'s>,
    },
    /// The call has taken the part, and its result has been put back.
    Done,
}

/// An argument, and the type that its parameter has.
type Passed<'s> = (Operand<'s>, Ty);

impl<'s> Typer<'_, 's> {
    /// Calls a def of Base, with its types inferred.
    pub(super) fn base(&mut self, name: &str, args: impl IntoIterator<Item = Value<'s>>) -> Result<Value<'s>> {
        self.call(self.base_def(name)?, args.into_iter().collect())
    }

    /// The same, where the arguments do not tell the type of the result.
    pub(super) fn base_giving(
        &mut self,
        name: &str,
        args: impl IntoIterator<Item = Value<'s>>,
        result: &Ty,
    ) -> Result<Value<'s>> {
        let args = args.into_iter().map(|arg| Arg::Ready(Operand::Value(arg))).collect();
        self.apply(Callee::Def(self.base_def(name)?), args, Some(result))
    }

    pub(super) fn call(&mut self, def: DefId, args: Vec<Value<'s>>) -> Result<Value<'s>> {
        self.apply(Callee::Def(def), args.into_iter().map(|arg| Arg::Ready(Operand::Value(arg))).collect(), None)
    }

    pub(super) fn written_call(
        &mut self,
        callee: Expr<'s>,
        args: &'s [Expr<'s>],
        has_bang: bool,
        hint: Option<&Ty>,
    ) -> Result<Operand<'s>> {
        let written = || args.iter().map(|arg| Arg::Written(arg)).collect();
        let def = match callee.name() {
            Some(name) if self.is_free(name) && !has_bang => return self.builtin(name, args, hint),
            Some(name) if !self.is_function(name) => self.host.declared(name)?,
            _ => None,
        };
        if has_bang {
            let span = self.at;
            def.ok_or_else(|| self.refuse("only a call of a def by its name takes `!`"))?;
            self.host.book_mut().bangs.insert(span);
        }
        match def {
            Some(def) if let Some(number) = self.book().number(def).filter(|&number| number != Number::Char) => {
                self.conversion(number, args)
            }
            Some(def) if self.book().def(def).datatype().is_some() => Err(self
                .refuse("a datatype cannot be called")
                .help("a constructor's fields go in braces: `Name{a, b}`")),
            Some(def) => self.apply(Callee::Def(def), written(), hint).map(Operand::Value),
            None => {
                self.value(callee, None).and_then(|function| self.apply_value(function, written())).map(Operand::Value)
            }
        }
    }

    fn is_function(&self, name: Name<'s>) -> bool {
        self.lookup(name)
            .is_some_and(|(var, path)| path.is_empty() && matches!(self.type_of(var).head, Head::Function(_)))
    }

    /// Applies a function that is not a def.
    fn apply_value(&mut self, function: Value<'s>, args: Vec<Arg<'s>>) -> Result<Value<'s>> {
        let (mut ty, mut passed) = (self.known(&function.ty), Vec::new());
        for arg in args {
            if !matches!(ty.head, Head::Function(_)) {
                return self.at(function.span, |this| {
                    Err(this.wrong_kind("a function that takes this many arguments", &function.ty))
                });
            }
            passed.push((self.argument(arg, &ty.args[0], &ty.args[0], false)?, ty.args[0].clone()));
            ty = self.known(&ty.args[1]);
        }
        let function = if let Form::Var(var) = function.form { var } else { self.hold(function) };
        self.passing(passed, |this, args| {
            Ok(this.computed(Value { span: this.at, ty, form: Form::Apply(function, args) }))
        })
    }

    /// Which parameters a call with this many arguments leaves out.
    fn omitted(&self, callee: Callee, scheme: &Scheme, given: usize) -> Result<Vec<bool>> {
        let params = || scheme.params.iter();
        let (choices, name, noun): (Vec<Vec<bool>>, _, _) = match callee {
            Callee::Constructor(id) => {
                let of_datatype = (0..scheme.params.len()).map(|position| position < scheme.result.args.len());
                (vec![of_datatype.collect()], &self.book().constructor(id).name, "field")
            }
            Callee::Def(def) => {
                let is_inferred = |param: &Param| param.is_type() || (param.is_index && param.ty == Number::Nat.into());
                let choices = vec![
                    params().map(|param| param.is_type()).collect(),
                    vec![false; scheme.params.len()],
                    params().map(is_inferred).collect(),
                    params().map(|param| is_inferred(param) || self.is_dtype(param)).collect(),
                ];
                (choices, &self.book().def(def).name, "parameter")
            }
        };
        let count = |omitted: &[bool]| omitted.iter().filter(|&&is_omitted| !is_omitted).count();
        let gives_function = matches!(scheme.result.head, Head::Function(_)) && given > count(&choices[0]);
        let exact = choices.iter().find(|omitted| count(omitted) == given);
        exact.or(gives_function.then(|| &choices[0])).cloned().ok_or_else(|| {
            let error = Problem::Arity { name: name.to_string(), noun, wanted: count(&choices[0]), given }.at(self.at);
            self.with_signature(error, callee)
        })
    }

    fn with_signature(&self, error: Diagnostic, callee: Callee) -> Diagnostic {
        let Callee::Def(def) = callee else { return error };
        let own = self.book().def(def).name.rsplit('.').next().unwrap_or_default();
        let is_written = self.text(self.at).split(['(', '!']).next().is_some_and(|name| name.ends_with(own));
        self.book()
            .signature(def)
            .filter(|_| is_written)
            .into_iter()
            .fold(error, |error, signature| error.note(format!("the callee is `{signature}`")))
    }

    pub(super) fn apply(&mut self, callee: Callee, args: Vec<Arg<'s>>, hint: Option<&Ty>) -> Result<Value<'s>> {
        if callee == Callee::Def(self.def)
            && !self.header.is_unsafe
            && !(self.loops.is_empty() && self.barriers.is_empty())
        {
            return Err(KernelProblem::RecursionInLoop(self.header.name.text.into()).at(self.at));
        }
        let scheme = self.scheme(callee)?;
        let omitted = self.omitted(callee, &scheme, args.len())?;
        let mut args = args.into_iter();
        let given: Vec<_> = omitted.iter().map(|&is_omitted| if is_omitted { None } else { args.next() }).collect();
        let hint = hint.filter(|_| args.len() == 0);
        let (passed, result) = self.arguments(callee, &scheme, given, hint)?;
        let call = self.passing(passed, |this, mut args| match callee {
            Callee::Constructor(id) => Ok(this.construct(id, result, args.split_off(scheme.result.args.len()))),
            Callee::Def(def) => {
                let call = this.closed_call(def, &scheme, args, result)?;
                Ok(this.computed(call))
            }
        })?;
        if args.len() == 0 { Ok(call) } else { self.apply_value(call, args.collect()) }
    }

    /// Gives an argument for each parameter, and the type of the result.
    fn arguments(
        &mut self,
        callee: Callee,
        scheme: &Scheme,
        given: Vec<Option<Arg<'s>>>,
        hint: Option<&Ty>,
    ) -> Result<(Vec<Passed<'s>>, Ty)> {
        let is_unknown = |param: &Param| param.is_index || param.is_type();
        let types: Vec<Ty> = scheme
            .params
            .iter()
            .map(|param| if is_unknown(param) { self.unknowns.fresh(self.at) } else { Head::Quant.into() })
            .collect();
        let result = scheme.result.instantiated(&types);
        // An owned result serves where a read-only one is wanted.
        let hint = hint.map(|hint| match self.known(hint).head {
            _ if self.view(&result).is_some_and(|view| !view.is_frozen) => self.owned_type(hint),
            // So does an action after `return`, where its result is.
            head if result.head == Head::Action && !matches!(head, Head::Action | Head::Unknown(_)) => {
                Ty::new(Head::Action, [hint.clone()])
            }
            _ => hint.clone(),
        });
        let mut passed: Vec<Option<Operand<'s>>> = vec![None; given.len()];
        let mut pending: Vec<_> =
            given.into_iter().enumerate().filter_map(|(position, arg)| Some((position, arg?))).collect();
        pending.sort_by_cached_key(|(position, arg)| {
            (!is_unknown(&scheme.params[*position]), self.lateness(arg, &scheme.params[*position].ty))
        });
        for (position, arg) in pending {
            let param = &scheme.params[position];
            if is_unknown(param) {
                let ty = self.index_argument(arg)?;
                self.unknowns.unify(&types[position], &ty);
                continue;
            }
            let ty = self.instantiated(&param.ty, &types)?;
            let guess = hint.as_ref().map_or(ty.clone(), |hint| self.unknowns.supposing(&result, hint, &ty));
            let operand = self.argument(arg, &ty, &guess, param.is_template);
            passed[position] = Some(operand.map_err(|error| {
                if error.is_mismatch() && !error.has_note() { self.with_signature(error, callee) } else { error }
            })?);
        }
        hint.inspect(|hint| _ = self.unknowns.unify(&result, hint));
        for (position, _) in scheme.params.iter().enumerate().filter(|(_, param)| param.ty.head == Head::Quant) {
            let kind = Ty::new(Head::Kind, [Head::Bound(position).into()]);
            let members =
                scheme.params.iter().zip(&types).filter(|(param, _)| param.ty == kind).map(|(_, ty)| ty.clone());
            self.infer_quantity(types[position].clone(), members.collect())?;
        }
        let mut all = Vec::with_capacity(passed.len());
        for ((operand, param), own) in passed.into_iter().zip(&scheme.params).zip(&types) {
            all.push(match operand {
                Some(operand) => (operand, self.instantiated(&param.ty, &types)?),
                None if self.is_dtype(param) => {
                    let ty = self.instantiated(&param.ty, &types)?;
                    (Operand::Value(self.dtype_of(&ty.args[0])?), ty)
                }
                None => {
                    self.check_kind(own, &param.ty)?;
                    self.inferred.push(own.clone());
                    let value = self.type_value(own.clone());
                    (Operand::Value(value.clone()), value.ty)
                }
            });
        }
        Ok((all, self.instantiated(&scheme.result, &types)?))
    }

    fn is_dtype(&self, param: &Param) -> bool {
        matches!(param.ty.head, Head::Data(def) if self.book().base_name(def) == Some("Dtype"))
    }

    /// The argument for a `Dtype` that a call leaves out.
    fn dtype_of(&mut self, cell: &Ty) -> Result<Value<'s>> {
        match (self.method(cell, "dtype", true), cell.head) {
            (Some(def), _) => self.call(def, Vec::new()),
            (None, Head::Unknown(_)) => Err(Problem::CannotInfer("these cells")
                .at(self.at)
                .help("write the type of the owned tensor where it is named: `x: Tile<F32> <- IO.try(..)`")),
            (None, _) => {
                Err(self.wrong_kind("cells that are numbers or `Bool`s, or else a `Dtype` as the first argument", cell))
            }
        }
    }

    fn check_kind(&mut self, ty: &Ty, kind: &Ty) -> Result<()> {
        let wants_data = *kind == Ty::new(Head::Kind, [Head::Quantity(Quantity::Many).into()]);
        if wants_data && !self.is_data(ty)? {
            let help =
                "a tuple, an owned view and a function are not; a record that `is Data` and a read-only view are";
            return Err(self.wrong_kind("a type that is `Data`", ty).help(help));
        }
        Ok(())
    }

    /// Settles a quantity now if the types of that kind are known, and otherwise at the end.
    pub(super) fn infer_quantity(&mut self, quantity: Ty, types: Vec<Ty>) -> Result<()> {
        if types.iter().any(|ty| matches!(self.known(ty).head, Head::Unknown(_))) {
            self.quantities.push((quantity, types));
            return Ok(());
        }
        self.settle_quantity(&quantity, &types)
    }

    /// Literals and functions compute nothing, so they can wait until the other arguments have given them types.
    fn lateness(&mut self, arg: &Arg<'s>, param: &Ty) -> u8 {
        match arg {
            Arg::Written(expr)
                if matches!(param.head, Head::Function(_))
                    && matches!(expr.form, Syntax::Lambda(..) | Syntax::Name(_)) =>
            {
                3
            }
            Arg::Written(expr) if self.default_type(expr).is_some() => 2,
            Arg::Written(expr) => u8::from(matches!(expr.form, Syntax::List([]) | Syntax::Constructor(_, []))),
            Arg::Ready(_) => 0,
        }
    }

    /// An argument that is a type, or that later types mention.
    fn index_argument(&mut self, arg: Arg<'s>) -> Result<Ty> {
        match arg {
            Arg::Written(expr) => self.type_argument(expr),
            Arg::Ready(Operand::Value(Value { form: Form::Type(ty), .. })) => Ok(ty),
            Arg::Ready(Operand::Value(Value { form: Form::Number(number, bits), .. })) => {
                Ok(Head::Literal(number, bits).into())
            }
            Arg::Ready(other) => Err(Problem::Malformed("a type would depend on this value").at(other.span())),
        }
    }

    /// `guess` is `ty` as it would be if the call had the type that is wanted of it.
    fn argument(&mut self, arg: Arg<'s>, ty: &Ty, guess: &Ty, is_template: bool) -> Result<Operand<'s>> {
        let operand = match arg {
            Arg::Written(expr) if is_template && matches!(ty.head, Head::Function(_)) => {
                Operand::Value(self.template_argument(expr, ty, guess)?)
            }
            Arg::Written(expr) => self.expr(expr, Some(guess))?,
            Arg::Ready(operand) => operand,
        };
        let operand = self.settled(operand)?;
        // A view that is to be kept read-only, as in `Some{v}`, must be known to be so.
        if self.is_lent(&operand, guess) && matches!(self.known(ty).head, Head::Unknown(_)) {
            self.unknowns.unify(ty, &self.frozen_type(operand.ty()));
        }
        self.accept(&operand, ty).map(|()| operand)
    }

    /// Moves, and then lends, the variables that a call takes.
    fn passing(
        &mut self,
        passed: Vec<Passed<'s>>,
        call: impl FnOnce(&mut Self, Vec<Value<'s>>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        let places = |is_lent| {
            let of_kind = passed.iter().filter(|(operand, ty)| self.is_lent(operand, ty) == is_lent);
            of_kind
                .filter_map(|(operand, _)| if let Operand::Place(place) = operand { Some(place) } else { None })
                .collect::<Vec<_>>()
        };
        let (lent, moved) = (places(true), places(false));
        if let Some((lent, moved)) =
            lent.iter().find_map(|lent| Some((lent, moved.iter().find(|moved| moved.var == lent.var)?)))
        {
            return Err(KernelProblem::LentAndMoved(self.name_of(lent.var))
                .at(moved.span)
                .label("moved here")
                .related(lent.span, "lent here"));
        }
        let mut order: Vec<_> = passed.into_iter().enumerate().collect();
        order.sort_by_key(|(_, (operand, ty))| self.is_lent(operand, ty));
        let (mut values, mut handed) = (Vec::new(), None);
        for (position, (operand, ty)) in order {
            match operand {
                Operand::Place(place)
                    if handed.is_none()
                        && self.is_handed(&place)
                        && !self.is_lent(&Operand::Place(place.clone()), &ty) =>
                {
                    self.reclaim(place.var)?;
                    handed = Some((position, place));
                }
                operand => values.push((position, self.coerce(operand, &ty)?)),
            }
        }
        values.sort_by_key(|&(position, _)| position);
        let mut values: Vec<_> = values.into_iter().map(|(_, value)| value).collect();
        let Some((position, place)) = handed else { return call(self, values) };
        self.consuming(Operand::Place(place), |this, part| {
            values.insert(position, part);
            call(this, values)
        })
    }

    fn is_handed(&self, place: &Place<'s>) -> bool {
        matches!(self.handing, Handing::Offered { call, target } if call == self.at && same_text(self.book(), target.span, place.span))
    }

    /// Gives an operand to a call that wants it owned. If the result is assigned to the same part, that is handed over.
    pub(super) fn consuming(
        &mut self,
        operand: Operand<'s>,
        call: impl FnOnce(&mut Self, Value<'s>) -> Result<Value<'s>>,
    ) -> Result<Value<'s>> {
        match operand {
            Operand::Place(place) if self.is_handed(&place) => {
                self.handing = Handing::Done;
                self.hand_over(&place, |this, part| {
                    let result = this.take(part).and_then(|given| call(this, given))?;
                    this.require(&result.ty, &place.ty, this.at)?;
                    this.store(part, result)
                })?;
                Ok(self.unit())
            }
            operand => self.owned(operand).and_then(|value| call(self, value)),
        }
    }
}
