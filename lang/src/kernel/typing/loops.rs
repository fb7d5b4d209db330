//! Serial loops. Each counts down a `Nat` or walks a list, so each is total.

use super::Typer;
use super::mentions::Mentions;
use super::ranges::{Axis, Range, Source};
use super::scope::Role;
use crate::diagnostic::{Diagnostic, KernelProblem, Result};
use crate::kernel::tree::{Block, Exit, Form, Label, Loop, Pattern, Statement, Value, Var};
use crate::kernel::types::Ty;
use crate::number::Number;
use crate::source::Span;
use crate::syntax::kernel::ast::{self, Binary, Clause, Expr};

/// A loop of the source that the statement at hand is in.
#[derive(Clone, Copy)]
pub(super) struct Enclosing {
    pub span: Span,
    /// What `break` leaves. There is none for a parallel loop.
    pub outermost: Option<Label>,
    pub innermost: Label,
    /// The depth of the frame around it, and how many moves came before it.
    pub depth: usize,
    pub moves: usize,
}

pub(super) type Body<'a, 'h, 's> = &'a mut dyn FnMut(&mut Typer<'h, 's>, Label) -> Result<()>;

impl<'h, 's> Typer<'h, 's> {
    pub(super) fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub(super) fn for_loop(&mut self, clauses: &[Clause<'s>], body: ast::Block<'s>) -> Result<()> {
        let mentions = Mentions::of(self.book(), |mentions| mentions.clauses(clauses, |_| {}));
        self.sealed(&mentions, |this| {
            let axes = this.axes(clauses, true)?;
            let (outermost, span, depth, moves) = (this.label(), this.at, this.depth(), this.scope.moves.len());
            let mut body = |this: &mut Self, innermost| {
                this.loop_body(Enclosing { span, outermost: Some(outermost), innermost, depth, moves }, |this| {
                    this.statements(body)
                })
            };
            this.scoped(|this| this.nest(&axes, outermost, &mut body))
        })
    }

    pub(super) fn while_loop(&mut self, condition: Expr<'s>, body: ast::Block<'s>) -> Result<()> {
        let (label, fuel) = (self.label(), self.base("Range.fuel", [])?);
        let enclosing = Enclosing {
            span: self.at,
            outermost: Some(label),
            innermost: label,
            depth: self.depth(),
            moves: self.scope.moves.len(),
        };
        let is_endless = condition
            .name()
            .is_some_and(|name| name.text == "true" && self.scope.get("true").is_none() && self.is_free(name));
        self.repeat(("while", label), vec![fuel], |this, own| {
            this.loop_body(enclosing, |this| {
                if !is_endless {
                    let holds = this.condition(condition)?;
                    this.check_given_back(&enclosing)?;
                    this.push_if(holds, [Block::default(), Block::new(vec![Statement::Exit(Exit::Break(label))])]);
                }
                this.scoped(|this| this.statements(body))
            })?;
            Ok((this.counting_down(own[0]), None))
        })
    }

    /// `body` says whether it never reaches its end.
    pub(super) fn loop_body(
        &mut self,
        enclosing: Enclosing,
        body: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        self.loops.push(enclosing);
        let diverges = body(self)?;
        self.loops.pop();
        if diverges { Ok(()) } else { self.check_given_back(&enclosing) }
    }

    /// Fails if the loop has moved a variable from outside it, and not assigned it again.
    pub(super) fn check_given_back(&self, enclosing: &Enclosing) -> Result<()> {
        let moves = &self.scope.moves[enclosing.moves..];
        let was_available =
            |var| moves.iter().find(|&&(own, _)| own == var).is_some_and(|(_, before)| before.is_none());
        let lost = moves.iter().find_map(|&(var, _)| {
            let local = &self.locals[var.0];
            Some((var, local.moved_at.filter(|_| local.depth <= enclosing.depth && was_available(var))?))
        });
        let Some((var, moved)) = lost else { return Ok(()) };
        let error = KernelProblem::MovedInLoop(self.name_of(var))
            .at(moved)
            .label("moved here")
            .related(enclosing.span, "in this loop");
        let first_use =
            self.scope.mentions.iter().find(|&&(span, own)| own == var && span.start >= enclosing.span.start);
        Err(match first_use.filter(|(span, _)| span.start != moved.start) {
            Some(&(span, _)) => error.related(span, "the next iteration would use it here"),
            None => error.label("moved here, where the next iteration would use it again"),
        })
    }

    /// One loop for each axis, the first with this label. `body` is given the label of the last.
    pub(super) fn nest(&mut self, axes: &[Axis<'s>], label: Label, body: Body<'_, 'h, 's>) -> Result<()> {
        let [axis, rest @ ..] = axes else { return body(self, label) };
        let inner = if rest.is_empty() { label } else { self.label() };
        match &axis.source {
            Source::Range(range) | Source::View(range, _) => self.counted(label, range, |this, index| {
                this.enter(axis, index)?;
                this.nest(rest, inner, body)
            }),
            Source::List(list) => self.walk(label, list.clone(), |this, element| {
                this.bind(axis.target, element, Role::Variable)?;
                this.nest(rest, inner, body)
            }),
        }
    }

    pub(super) fn counted(
        &mut self,
        label: Label,
        range: &Range<'s>,
        body: impl FnOnce(&mut Self, Value<'s>) -> Result<()>,
    ) -> Result<()> {
        let count = match range.count.ty.number() {
            Some(Number::U64) => self.base("Range.fuel_for", [range.count.clone()])?,
            _ => self.convert(range.count.clone(), Number::Nat)?,
        };
        let start = if range.is_reversed {
            self.nth(range, self.number(range.count.ty.number().unwrap_or(Number::U32), 0))?
        } else {
            range.first.clone()
        };
        let verb = super::arithmetic::verb(if range.is_reversed { Binary::Sub } else { Binary::Add });
        let def = self.method(&range.first.ty, verb, true).expect("integers add and subtract");
        self.repeat(("for", label), vec![count, start], |this, own| {
            let counter = this.value_of(own[1]);
            let next =
                Value { form: Form::Call { def, args: vec![counter.clone(), range.step.clone()] }, ..counter.clone() };
            body(this, counter).map(|()| (this.counting_down(own[0]), Some(next)))
        })
    }

    /// Serial loops over all the indices of this shape.
    pub(super) fn each_index(
        &mut self,
        shape: &[Value<'s>],
        outer: &[Value<'s>],
        body: &mut dyn FnMut(&mut Self, &[Value<'s>]) -> Result<()>,
    ) -> Result<()> {
        let [extent, rest @ ..] = shape else { return body(self, outer) };
        let (label, range) = (self.label(), self.up_to(extent.clone()));
        self.counted(label, &range, |this, index| this.each_index(rest, &[outer, &[index]].concat(), body))
    }

    fn counting_down(&self, remaining: Var) -> [Pattern<'s>; 2] {
        let successor = self.book().known.wrapper(Number::Nat);
        [Pattern::Number(Number::Nat, 0), Pattern::Construct(successor, vec![Pattern::Var(remaining)])]
    }

    /// A loop over the elements of a list, or the characters of a string.
    pub(super) fn walk(
        &mut self,
        label: Label,
        list: Value<'s>,
        body: impl FnOnce(&mut Self, Value<'s>) -> Result<()>,
    ) -> Result<()> {
        let [nil, cons] = self.constructors(&list.ty)[..] else { unreachable!("a list has two constructors") };
        let ty = self.element_type(&list.ty)?;
        self.repeat(("for", label), vec![list], |this, own| {
            let element = this.temporary(ty);
            let more = Pattern::Construct(cons, vec![Pattern::Var(element), Pattern::Var(own[0])]);
            body(this, this.value_of(element)).map(|()| ([Pattern::Construct(nil, Vec::new()), more], None))
        })
    }

    pub(super) fn element_type(&mut self, list: &Ty) -> Result<Ty> {
        Ok(self.field_types(self.constructors(list)[1], list)?.swap_remove(0))
    }

    /// `body` is given a variable for each of `starts`. It gives the patterns that the first has when the loop is done and
    /// when it goes on, and the next value of the second.
    fn repeat(
        &mut self,
        (kind, label): (&'static str, Label),
        starts: Vec<Value<'s>>,
        body: impl FnOnce(&mut Self, &[Var]) -> Result<([Pattern<'s>; 2], Option<Value<'s>>)>,
    ) -> Result<()> {
        let (def, moves) = (self.helper(kind), self.scope.moves.len());
        let (body, (own, ([done, more], next))) = self.framed(|this| {
            let own: Vec<_> = starts.iter().map(|start| this.temporary(start.ty.clone())).collect();
            body(this, &own).map(|shape| (own, shape))
        })?;
        self.undo_moves(moves);
        let mut inputs = self.outer_variables(&body, |_| true);
        next.iter().for_each(|next| next.each_variable(&mut |var, _| inputs.extend(self.is_outer(var).then_some(var))));
        inputs.sort();
        inputs.dedup();
        inputs.retain(|&var| var != self.result && self.locals[var.0].moved_at.is_none());
        self.push(Statement::Loop(Box::new(Loop {
            span: self.at,
            def,
            label,
            own,
            starts,
            done,
            more,
            next,
            inputs,
            body,
        })));
        Ok(())
    }

    pub(super) fn leave_loop(&mut self, is_break: bool) -> Result<()> {
        let enclosing = *self.loops.last().ok_or_else(|| self.refuse("`break` and `continue` belong in a loop"))?;
        let exit = match (is_break, enclosing.outermost) {
            (false, _) => Exit::Continue(enclosing.innermost),
            (true, Some(label)) => Exit::Break(label),
            (true, None) => return Err(self.in_parallel(&enclosing, "there is no `break` out of a `parallel for`")),
        };
        self.check_given_back(&enclosing)?;
        self.push(Statement::Exit(exit));
        Ok(())
    }

    fn in_parallel(&self, enclosing: &Enclosing, why: &'static str) -> Diagnostic {
        self.refuse(why)
            .related(enclosing.span, "its iterations run in any order")
            .help("delete `parallel`, or record what was found and act on it after the loop")
    }

    pub(super) fn refuse_in_parallel(&self, why: &'static str) -> Result<()> {
        self.loops
            .iter()
            .rfind(|enclosing| enclosing.outermost.is_none())
            .map_or(Ok(()), |parallel| Err(self.in_parallel(parallel, why)))
    }
}
