//! Notation whose meaning depends on types: operators without a `: T`, and `a[i]`.
//!
//! The type of an operand is only glanced at, to pick a def. The call that results is then checked like any other,
//! so nothing here has to be trusted.

use super::Checker;
use crate::diagnostic::{Problem, Result};
use crate::eval::{Style, Thunk, Thunks, Value};
use crate::number::Number;
use crate::source::Span;
use crate::stack::deep;
use crate::term::{Form, Notation, Overloaded, Removed, Term, Verb};
use crate::typed::DefId;

impl Checker<'_> {
    /// Gives `term`, which is `overloaded`, its meaning.
    pub(super) fn resolve(&mut self, term: &Term, overloaded: &Overloaded, goal: Option<&Thunk>) -> Result<()> {
        if self.try_resolve(term, overloaded, goal)? { Ok(()) } else { Err(Problem::UntypedOperator.at(term.span())) }
    }

    fn try_resolve(&mut self, term: &Term, overloaded: &Overloaded, goal: Option<&Thunk>) -> Result<bool> {
        let (span, operands) = (term.span(), &overloaded.operands);
        let meaning = match overloaded.notation {
            Notation::Index => self.index(span, operands)?,
            Notation::Operator(verb, sign) => {
                let Some(ty) = self.operand_type(verb, operands, goal)? else { return Ok(false) };
                let method = Term::new(sign, Form::Global(self.method(&ty, verb, sign)?));
                Term::new(span, Form::Apply(method, operands.clone()))
            }
        };
        overloaded.meaning.get_or_init(|| meaning);
        Ok(true)
    }

    /// That of the left operand, or else of the right, or else of the result, as far as each is the same type.
    fn operand_type(&mut self, verb: Verb, operands: &[Term], goal: Option<&Thunk>) -> Result<Option<Thunk>> {
        let alike = if matches!(verb, Verb::Shln | Verb::Shrn) { &operands[..1] } else { operands };
        for operand in alike {
            if let Some(ty) = self.glance(operand)? {
                return Ok(Some(ty));
            }
        }
        Ok(goal.filter(|_| !matches!(verb, Verb::IsLt | Verb::IsLe | Verb::IsGt | Verb::IsGe)).cloned())
    }

    /// The def `D.verb` for a datatype `D`: Base's for a type of Base, or else the program's.
    fn method(&mut self, ty: &Thunk, verb: Verb, sign: Span) -> Result<DefId> {
        let book = self.book;
        let name = match self.eval.force(ty)? {
            Value::Data(datatype, ..) => {
                Some((book.def(datatype), format!("{}.{}", book.def(datatype).name, verb.name())))
            }
            _ => None,
        };
        let found = name.as_ref().and_then(|(datatype, name)| {
            let namespace = book.sources.file(sign).map_or("", |file| &file.namespace);
            let declared =
                || book.defs.declared(&format!("{namespace}.{name}")).or_else(|| book.defs.declared(name)).map(DefId);
            book.base_def(name).filter(|_| datatype.in_base).or_else(declared)
        });
        let symbol = book.sources.text(sign).to_owned();
        found.ok_or_else(|| {
            Problem::NoOperator { symbol, ty: self.show(ty), method: name.map(|(_, name)| name) }.at(sign)
        })
    }

    /// `Array.get` or `Array.set` at the array's element type, which is `U32` if nothing tells.
    /// The other containers of Base that have these verbs are indexed likewise.
    fn index(&mut self, span: Span, operands: &[Term]) -> Result<Term> {
        let book = self.book;
        let (verb, mut def) =
            if operands.len() == 2 { ("get", book.known.array_get) } else { ("set", book.known.array_set) };
        let mut element = Term::call(span, book.known.number_type(Number::U32), []);
        if let Some(ty) = self.container_type(&operands[0])?
            && let Value::Data(container, args, _) = self.eval.force(&ty)?
            && let Some((name, cell)) = self.container(container, &args)?
            && let Some(own) = book.base_def(&format!("{name}.{verb}"))
        {
            let written = self.eval.quote(&cell, Style::Written, self.context.depth())?;
            (def, element) = (own, written.moved_to(span).unwrap_or(written));
        }
        let closed = Some(element.clone()).filter(|element| element.first_free_variable(|_| true).is_none());
        book.indexings.borrow_mut().entry(span).or_insert((def, closed));
        Ok(Term::call(span, def, [element].into_iter().chain(operands.iter().cloned()).collect::<Vec<_>>()))
    }

    /// The name under which a container of Base with one index has its verbs, and the type of its cells.
    fn container(&mut self, datatype: DefId, args: &[Thunk]) -> Result<Option<(String, Thunk)>> {
        let book = self.book;
        let name = match args {
            [_] => book.base_name(datatype),
            [_, rank] => {
                let rank = self.eval.quote(rank, Style::Normal, self.context.depth())?;
                rank.as_nat(&book.known).and_then(|rank| book.ranked_name(datatype, rank))
            }
            _ => None,
        };
        Ok(name.map(|name| (name.to_owned(), args[0].clone())))
    }

    /// A variable that has been matched stands for its pattern, whose first field is a cell or else a half.
    fn container_type(&mut self, term: &Term) -> Result<Option<Thunk>> {
        let Form::Constructor(constructor, fields) = term.form() else { return self.glance(term) };
        let declared = self.book.constructor(*constructor);
        let (Some(datatype), Some(field), Some(first)) = (declared.datatype, declared.fields.first(), fields.first())
        else {
            return Ok(None);
        };
        if !matches!(field.ty.form(), Form::Var(_)) {
            return deep(|| self.container_type(first));
        }
        let of_cell =
            |cell: Thunk| Thunk::known(Value::Data(datatype, Thunks::new([cell].into_iter()), Removed::default()));
        Ok(self.glance(first)?.map(of_cell))
    }

    /// The type that `term` has if it is well typed, found without visiting its arguments.
    fn glance(&mut self, term: &Term) -> Result<Option<Thunk>> {
        deep(|| match term.form() {
            Form::Var(index) => Ok(Some(self.context.entry(self.context.level(*index)).ty.clone())),
            Form::Global(def) => self.type_of(*def).map(Some).map_err(|error| error.or_at(term.span())),
            Form::Annotated(_, ty) => self.check_type(ty).map(|()| Some(self.context.thunk(ty))),
            Form::Literal(literal) => Ok(self.literal_type(literal).map(Thunk::data)),
            Form::Apply(head, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.context.thunk(arg)).collect();
                self.glance(head)?.map_or(Ok(None), |ty| self.after(ty, &args))
            }
            Form::Overloaded(overloaded) if self.try_resolve(term, overloaded, None)? => self.glance(term),
            _ => Ok(self.constructor_type(term)),
        })
    }
}
