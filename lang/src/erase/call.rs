//! Calls, which at run time have exactly their def's arguments.

use super::Convention;
use super::body::Eraser;
use crate::check::derivation::{Argument, Code};
use crate::eval::Thunk;
use crate::typed::{Call, DefId, Expr, Shape, Site};

impl Eraser<'_> {
    /// `ty` is the type that the def has before any argument.
    pub(super) fn call(&mut self, def: DefId, ty: &Thunk, args: &[Argument], site: Site) -> Expr {
        let result = |args: &[Argument]| args.last().map_or(ty, |last| &last.result).clone();
        if self.shapes.is_static(&result(args)) {
            return Expr::Erased;
        }
        let convention = self.elaborator.convention(self.definitions, def);
        let Some((own, extra)) = args.split_at_checked(convention.params.len()) else {
            return self.partial_call(def, &convention, args, site);
        };
        let types = self.types(&convention, own);
        let (rank, shape) = (self.rank(&convention, own), self.shapes.of(&result(own)));
        let call = Call { def, types, args: self.live_arguments(own), shape, rank, site };
        let call = self.expanded(&convention, call);
        self.apply(Expr::Call(call), extra)
    }

    pub(super) fn application(&mut self, function: &Code, args: &[Argument]) -> Expr {
        if args.last().is_some_and(|last| self.shapes.is_static(&last.result)) {
            return Expr::Erased;
        }
        let function = self.expr(function);
        self.apply(function, args)
    }

    /// The shapes of the arguments that are types. One that is missing may be any.
    fn types(&mut self, convention: &Convention, args: &[Argument]) -> Vec<Shape> {
        let shape = |&position: &usize| args.get(position).map_or(Shape::Any, |arg| self.shapes.of(&arg.value));
        convention.types.iter().map(shape).collect()
    }

    fn live_arguments(&mut self, args: &[Argument]) -> Vec<Expr> {
        args.iter().filter_map(|arg| arg.code.as_ref()).map(|code| self.expr(code)).collect()
    }

    fn apply(&mut self, function: Expr, args: &[Argument]) -> Expr {
        self.live_arguments(args).into_iter().fold(function, |function, arg| Expr::Apply(function.into(), arg.into()))
    }

    /// A closure that waits for the missing arguments. Those that are given are evaluated first.
    fn partial_call(&mut self, def: DefId, convention: &Convention, args: &[Argument], site: Site) -> Expr {
        let (signature, types) = (&convention.signature, self.types(convention, args));
        let rank = self.rank(convention, args);
        let given = if convention.is_static { Vec::new() } else { self.live_arguments(args) };
        let supplied = args.iter().filter(|arg| arg.code.is_some()).count();
        let params = convention.params.iter().flatten().zip(&signature.params);
        let params: Vec<_> = params.map(|(name, shape)| self.fresh(name, shape.substituted(&types))).collect();
        let call = match convention.is_static {
            true => Expr::Erased,
            false => {
                let args = params.iter().map(|&param| Expr::Var(self.used(param))).collect();
                let call = Call { def, args, shape: signature.result.substituted(&types), types, rank, site };
                Expr::Call(self.expanded(convention, call))
            }
        };
        let closure = params[supplied..].iter().rfold(call, |body, &param| Expr::Lambda(param, body.into()));
        params.into_iter().zip(given).rfold(closure, |body, (param, value)| Expr::bind(param, value, body))
    }
}
