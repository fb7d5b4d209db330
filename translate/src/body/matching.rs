//! `match` and `matches!`. A match is a `switch` where C allows one, and a chain of `if` otherwise.

use syn::{Expr, Pat, RangeLimits, Result, Token};

use super::Body;
use super::statement::Target;
use super::value::{Effect, Value};
use crate::c::{self, Statement};
use crate::refuse;
use crate::types::Ty;

/// One alternative of a pattern.
enum Test {
    Equals(Value),
    /// The bounds, each with the comparison that the scrutinee must pass.
    Within(Vec<(&'static str, Value)>),
}

struct Arm<'a> {
    /// Empty if the pattern matches anything.
    tests: Vec<Test>,
    binding: Option<&'a Pat>,
    guard: Option<&'a Expr>,
    body: &'a Expr,
}

impl Body<'_> {
    pub fn match_statement(&mut self, matching: &syn::ExprMatch, target: &Target) -> Result<Ty> {
        let scrutinee = self.copied(&matching.expr)?;
        let is_reference = matches!(scrutinee.ty, Ty::Reference(_));
        let scrutinee = scrutinee.fully_dereferenced();
        let arms = matching.arms.iter().map(|arm| self.arm(arm, &scrutinee.ty)).collect::<Result<Vec<_>>>()?;
        let binding = arms.iter().find_map(|arm| arm.binding);
        if let Some(binding) = binding.filter(|_| is_reference) {
            return refuse(binding, "a pattern that binds a reference");
        }
        let is_label = |test: &Test| matches!(test, Test::Equals(value) if value.effect == Effect::Constant);
        let is_switch = !matches!(scrutinee.ty.or_default(), Ty::Bool | Ty::Float(_))
            && arms.iter().all(|arm| arm.guard.is_none() && arm.tests.iter().all(is_label));
        let is_repeatable = scrutinee.effect <= Effect::Stable && scrutinee.place.is_some();
        let scrutinee =
            if is_repeatable || (is_switch && binding.is_none()) { scrutinee } else { self.save(scrutinee)? };
        if is_switch { self.switch(&scrutinee, &arms, target) } else { self.chain(&scrutinee, &arms, target) }
    }

    fn arm<'a>(&mut self, arm: &'a syn::Arm, ty: &Ty) -> Result<Arm<'a>> {
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        // A capital marks a constant, so that one from elsewhere is refused and not taken for a variable.
        let binds = matches!(pattern, Pat::Ident(name) if !name.ident.to_string().starts_with(char::is_uppercase));
        let tests = if binds || matches!(pattern, Pat::Wild(_)) { Vec::new() } else { self.tests(pattern, ty)? };
        Ok(Arm { tests, binding: binds.then_some(pattern), guard, body: &arm.body })
    }

    fn tests(&mut self, pattern: &Pat, ty: &Ty) -> Result<Vec<Test>> {
        let value = match pattern {
            Pat::Or(or) => {
                return or.cases.iter().try_fold(Vec::new(), |mut tests, case| {
                    tests.extend(self.tests(case, ty)?);
                    Ok(tests)
                });
            }
            Pat::Paren(inner) => return self.tests(&inner.pat, ty),
            Pat::Range(range) => {
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { "<=" } else { "<" };
                let bounds = [(">=", &range.start), (below, &range.end)].into_iter();
                let bounds =
                    bounds.filter_map(|(symbol, bound)| Some(self.typed(bound.as_ref()?, ty).map(|it| (symbol, it))));
                return Ok(vec![Test::Within(bounds.collect::<Result<_>>()?)]);
            }
            Pat::Lit(literal) => self.literal(&literal.lit, false)?,
            Pat::Path(path) => self.path(&path.path)?,
            Pat::Ident(name) if name.subpat.is_none() && name.ident.to_string().starts_with(char::is_uppercase) => {
                self.path(&name.ident.clone().into())?
            }
            _ => return refuse(pattern, "this kind of pattern"),
        };
        self.inference.unify(ty, &value.ty);
        Ok(vec![Test::Equals(value)])
    }

    fn arm_body(&mut self, arm: &Arm, scrutinee: &Value, target: &Target) -> Result<(Vec<Statement>, Ty)> {
        self.scoped(|body| {
            arm.binding.map_or(Ok(()), |pattern| body.define(pattern, scrutinee))?;
            body.branch(arm.body, target)
        })
    }

    fn switch(&mut self, scrutinee: &Value, arms: &[Arm], target: &Target) -> Result<Ty> {
        self.loops.iter_mut().for_each(|enclosing| enclosing.switches += 1);
        let (mut cases, mut ty) = (Vec::new(), Ty::Never);
        for (index, arm) in arms.iter().enumerate() {
            let (mut statements, found) = self.arm_body(arm, scrutinee, target)?;
            ty = self.inference.unify(&ty, &found);
            if !c::jumps(&statements) {
                statements.push(Statement::Jump("break".to_owned()));
            }
            let values =
                arm.tests.iter().filter_map(|test| if let Test::Equals(value) = test { Some(value) } else { None });
            // A match is exhaustive, which C learns from the `default`.
            let default = (index + 1 == arms.len() || arm.tests.is_empty()).then(|| "default:".to_owned());
            let labels: Vec<_> = values.map(|value| format!("case {}:", value.c)).chain(default).collect();
            cases.push((labels.join(" "), statements));
        }
        self.loops.iter_mut().for_each(|enclosing| enclosing.switches -= 1);
        self.statements.push(Statement::Switch(scrutinee.c.clone(), cases));
        Ok(ty)
    }

    fn chain(&mut self, scrutinee: &Value, arms: &[Arm], target: &Target) -> Result<Ty> {
        let [arm, rest @ ..] = arms else { return Ok(Ty::Never) };
        let guard = arm.guard.map(|guard| self.guard(guard, arm.binding, scrutinee)).transpose()?;
        let condition = condition(&arm.tests, scrutinee).into_iter().chain(guard).reduce(|a, b| a.binary("&&", &b));
        let (then, ty) = self.arm_body(arm, scrutinee, target)?;
        let Some(condition) = condition.filter(|_| !rest.is_empty()) else {
            self.statements.push(Statement::Block(String::new(), then));
            return Ok(ty);
        };
        let (mut otherwise, other) = self.scoped(|body| body.chain(scrutinee, rest, target))?;
        if let [Statement::Block(_, last)] = otherwise.as_mut_slice() {
            otherwise = std::mem::take(last);
        }
        self.statements.push(Statement::If(condition, then, otherwise));
        Ok(self.inference.unify(&ty, &other))
    }

    fn guard(&mut self, guard: &Expr, binding: Option<&Pat>, scrutinee: &Value) -> Result<c::Expr> {
        let (statements, value) = self.scoped(|body| {
            // The arm's variable is not declared yet, so here it is another name for the scrutinee.
            if let Some(pattern) = binding {
                let (name, _) = super::binding(pattern)?;
                let index = body.reserve(&name, false, syn::spanned::Spanned::span(guard));
                body.bind(index, &name, &scrutinee.ty)?;
                body.locals[index].c = scrutinee.c.enclosed();
            }
            body.copied(guard)
        })?;
        if statements.is_empty() { Ok(value.c) } else { refuse(guard, "a guard that needs statements") }
    }

    pub fn matches(&mut self, call: &syn::Macro) -> Result<Value> {
        let (expr, pattern) = call.parse_body_with(|input: syn::parse::ParseStream| {
            let (expr, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let (pattern, _) = (Pat::parse_multi_with_leading_vert(input)?, input.parse::<Option<Token![,]>>()?);
            if input.is_empty() { Ok((expr, pattern)) } else { refuse(call, "a guard in `matches!`") }
        })?;
        let scrutinee = self.copied(&expr)?.fully_dereferenced();
        let scrutinee = if scrutinee.effect == Effect::Writes { self.save(scrutinee)? } else { scrutinee };
        let tests = self.tests(&pattern, &scrutinee.ty)?;
        let c = condition(&tests, &scrutinee).unwrap_or_else(|| c::Expr::atom("true"));
        Ok(Value::new(c, Ty::Bool, scrutinee.effect.max(Effect::Stable)))
    }
}

/// The condition that some test passes, unless there are none.
fn condition(tests: &[Test], scrutinee: &Value) -> Option<c::Expr> {
    let passes = |test: &Test| match test {
        Test::Equals(value) => scrutinee.c.binary("==", &value.c),
        Test::Within(bounds) => {
            // C compilers warn of an unsigned number being compared with zero.
            let is_vacuous = |bound: &&(&str, Value)| {
                bound.0 == ">="
                    && matches!(bound.1.c.to_string().as_str(), "0" | "0u" | "0ull")
                    && matches!(bound.1.ty, Ty::Int(int) if !int.signed)
            };
            let comparisons = bounds.iter().filter(|bound| !is_vacuous(bound));
            let comparisons = comparisons.map(|(symbol, bound)| scrutinee.c.binary(symbol, &bound.c));
            comparisons.reduce(|a, b| a.binary("&&", &b)).unwrap_or_else(|| c::Expr::atom("true"))
        }
    };
    tests.iter().map(passes).reduce(|a, b| a.binary("||", &b))
}
