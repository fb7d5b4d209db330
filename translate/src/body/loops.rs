//! Loops, and the jumps out of them.

use syn::spanned::Spanned;
use syn::{Expr, Label, Lifetime, RangeLimits, Result};

use super::statement::Target;
use super::{Body, binding};
use crate::c::{self, Statement};
use crate::refuse;
use crate::types::Ty;

/// A loop that the walk is inside.
pub struct Loop {
    label: Option<Lifetime>,
    /// Where the value of a `break` goes.
    target: Target,
    ty: Ty,
    /// How many `switch` statements lie between it and the walk. They would catch a C `break`.
    pub switches: usize,
    /// The C labels after the loop and at the end of its body, once a jump needs them.
    exit: Option<String>,
    next: Option<String>,
}

impl Body<'_> {
    pub fn endless_loop(&mut self, repeated: &syn::ExprLoop, target: &Target) -> Result<Ty> {
        self.repeat("for (;;)".to_owned(), Vec::new(), &repeated.label, &repeated.body, target)
    }

    pub fn while_loop(&mut self, repeated: &syn::ExprWhile) -> Result<Ty> {
        let (mut before, condition) = self.capture(|body| body.copied(&repeated.cond))?;
        let head = if before.is_empty() {
            format!("while ({})", condition.c)
        } else {
            before.push(Statement::If(condition.c.prefix("!"), vec![Statement::Jump("break".to_owned())], Vec::new()));
            "for (;;)".to_owned()
        };
        self.repeat(head, before, &repeated.label, &repeated.body, &Target::Discard).map(|_| Ty::Unit)
    }

    pub fn for_loop(&mut self, repeated: &syn::ExprForLoop) -> Result<Ty> {
        let (range, reversed) = match &*repeated.expr {
            Expr::MethodCall(call) if call.method == "rev" => match &*call.receiver {
                Expr::Paren(inner) => (&*inner.expr, true),
                other => (other, true),
            },
            range => (range, false),
        };
        let Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) = range else {
            return refuse(&repeated.expr, "a loop over something other than a range");
        };
        let (start, end) = (self.capture(|body| body.copied(start))?, self.capture(|body| body.copied(end))?);
        let [start, end] = self.pair_in_order(start, end)?;
        let ty = self.inference.unify(&start.ty, &end.ty);
        let (first, bound) = if reversed { (end, self.stabilize(start)?) } else { (start, self.stabilize(end)?) };

        let (name, false) = binding(&repeated.pat)? else { return refuse(&repeated.pat, "a mutable loop variable") };
        let outer = self.locals.len();
        let index = self.reserve(&name, false, repeated.pat.span());
        self.used.insert(self.locals[index].declared_at);
        let start = format!("{} = {}", self.bind(index, &name, &ty)?, first.c);
        let i = c::Expr::atom(&self.locals[index].c);
        // Against a constant at the end of its type, a closed range's test would draw a warning.
        let bound = if matches!(limits, RangeLimits::Closed(_)) { self.save(bound)? } else { bound };
        let compared = |symbol| i.binary(symbol, &bound.c);
        let mut before = Vec::new();
        let head = match (limits, reversed) {
            (RangeLimits::HalfOpen(_), false) => format!("for ({start}; {}; {i}++)", compared("<")),
            (RangeLimits::HalfOpen(_), true) => {
                before.push(Statement::Simple(format!("{i}--")));
                format!("for ({start}; {};)", compared(">"))
            }
            // The counter stops at the bound, which may be the last value of its type.
            (RangeLimits::Closed(_), _) => {
                let more = self.temporary();
                let (reaches, precedes, step) = if reversed { (">=", ">", "-=") } else { ("<=", "<", "+=") };
                let (reaches, precedes) = (compared(reaches), compared(precedes));
                format!("for ({start}, {more} = {reaches}; {more}; {more} = {precedes}, {i} {step} {more})")
            }
        };
        self.repeat(head, before, &repeated.label, &repeated.body, &Target::Discard)?;
        self.locals.truncate(outer);
        Ok(Ty::Unit)
    }

    /// Emits a loop whose body starts with `statements`. Returns the type of its `break` values.
    fn repeat(
        &mut self,
        head: String,
        mut statements: Vec<Statement>,
        label: &Option<Label>,
        block: &syn::Block,
        target: &Target,
    ) -> Result<Ty> {
        let label = label.as_ref().map(|label| label.name.clone());
        self.loops.push(Loop { label, target: target.clone(), ty: Ty::Never, switches: 0, exit: None, next: None });
        let (body, _) = self.scoped(|body| body.block(block, &Target::Discard))?;
        let finished = self.loops.pop().expect("it was pushed above");
        match finished.next {
            // The braces keep the jump from crossing an initialisation, which C++ forbids.
            Some(next) => statements.extend([Statement::Block(String::new(), body), Statement::Simple(next + ":")]),
            None => statements.extend(body),
        }
        self.statements.push(Statement::Block(head, statements));
        self.statements.extend(finished.exit.map(|exit| Statement::Simple(exit + ":")));
        Ok(finished.ty)
    }

    fn find_loop(&self, label: &Option<Lifetime>, jump: &impl Spanned) -> Result<usize> {
        let found = self.loops.iter().rposition(|it| label.is_none() || it.label == *label);
        found.map_or_else(|| refuse(jump, "a jump outside the body of a loop"), Ok)
    }

    pub fn break_loop(&mut self, jump: &syn::ExprBreak) -> Result<Ty> {
        let index = self.find_loop(&jump.label, jump)?;
        let target = self.loops[index].target.clone();
        let ty = jump.expr.as_ref().map_or(Ok(Ty::Unit), |expr| self.deliver(expr, &target))?;
        self.loops[index].ty = self.inference.unify(&self.loops[index].ty, &ty);
        if !c::jumps(&self.statements) {
            let is_direct = index + 1 == self.loops.len() && self.loops[index].switches == 0;
            let text = if is_direct { "break".to_owned() } else { self.goto(index, "exit", |it| &mut it.exit) };
            self.statements.push(Statement::Jump(text));
        }
        Ok(Ty::Never)
    }

    pub fn continue_loop(&mut self, jump: &syn::ExprContinue) -> Result<Ty> {
        let index = self.find_loop(&jump.label, jump)?;
        let is_direct = index + 1 == self.loops.len();
        let text = if is_direct { "continue".to_owned() } else { self.goto(index, "next", |it| &mut it.next) };
        self.statements.push(Statement::Jump(text));
        Ok(Ty::Never)
    }

    fn goto(&mut self, index: usize, stem: &str, label: fn(&mut Loop) -> &mut Option<String>) -> String {
        let label = label(&mut self.loops[index]).get_or_insert_with(|| {
            self.temporaries += 1;
            format!("{stem}{}", self.temporaries)
        });
        format!("goto {label}")
    }
}
