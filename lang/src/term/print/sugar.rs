//! The constructors that print as literals, lists, tuples and arrays.

use bend_net::quoted;

use super::{Precedence, Printer};
use crate::number::Number;
use crate::term::{Form, Literal, Term};
use crate::typed::CtorId;

impl Printer<'_> {
    pub(super) fn constructor(&mut self, term: &Term, constructor: CtorId, fields: &[Term], precedence: Precedence) {
        let known = &self.book.known;
        let succ = known.wrapper(Number::Nat);
        if constructor == succ && fields.len() == 1 {
            let (links, end) = chain(term, succ, 1);
            return match self.as_literal(end) {
                Some(Literal::Number(Number::Nat, more)) => {
                    self.push(&format!("{}n", links.len() as u128 + u128::from(more)))
                }
                _ => self.group(precedence, Precedence::Inner, |this| {
                    this.parts(Precedence::Inner, &[(&format!("{}n+", links.len()), end)])
                }),
            };
        }
        if let Some(literal @ (Literal::Number(..) | Literal::String(_))) = self.as_literal(term) {
            return self.literal(&literal);
        }
        let (items, end) = chain(term, known.cons, 2);
        if is_empty(end, known.nil) {
            return self.items("[", items, "]");
        }
        if !items.is_empty() {
            return self.group(precedence, Precedence::Inner, |this| {
                for item in items {
                    this.term(item, Precedence::Operand);
                    this.push(" <> ");
                }
                this.term(end, Precedence::Inner);
            });
        }
        let (items, end) = chain(term, known.tuple, 2);
        if !items.is_empty() {
            return self.items("(", items.into_iter().chain([end]), ")");
        }
        match self.cells(term) {
            Some(cells) => self.items("[", cells, "]"),
            None => self.items(&format!("{}{{", self.constructor_name(constructor)), fields, "}"),
        }
    }

    /// The literal that a tree of constructors is. Looks no further into a `Nat` than its head.
    fn as_literal(&self, term: &Term) -> Option<Literal> {
        let known = &self.book.known;
        let (constructor, fields) = match term.form() {
            Form::Literal(literal) => return Some(literal.clone()),
            Form::Constructor(constructor, fields) => (*constructor, fields),
            _ => return None,
        };
        if let Some(bit) = [false, true].into_iter().find(|&bit| is_empty(term, known.bool(bit))) {
            return Some(Literal::Bit(bit));
        }
        match &**fields {
            [] if constructor == known.zero => Some(Literal::Number(Number::Nat, 0)),
            [] if constructor == known.word_nil => Some(Literal::Word { width: 0, bits: 0 }),
            [] if constructor == known.string_nil => Some(Literal::string(&[])),
            [inner] if Number::ALL[1..].iter().any(|&number| known.wrapper(number) == constructor) => {
                self.as_literal(inner)?.wrapped(constructor, known)
            }
            [_, _] if constructor == known.word_cons => {
                let (low, end) = chain(term, constructor, 2);
                low.into_iter().try_rfold(self.as_literal(end)?, |word, bit| match (word, self.as_literal(bit)?) {
                    (Literal::Word { width: width @ ..64, bits }, Literal::Bit(bit)) => {
                        Some(Literal::Word { width: width + 1, bits: bits << 1 | u64::from(bit) })
                    }
                    _ => None,
                })
            }
            [_, _] if constructor == known.string_cons => {
                let (chars, end) = chain(term, constructor, 2);
                let Literal::String(tail) = self.as_literal(end)? else { return None };
                let code = |term| match self.as_literal(term)? {
                    Literal::Number(Number::Char, code) => Some(code as u32),
                    _ => None,
                };
                let codes = chars.into_iter().map(code).chain(tail.codes().iter().copied().map(Some));
                Some(Literal::string(&codes.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    /// The leaves of an array all of whose nodes are known.
    fn cells<'t>(&self, term: &'t Term) -> Option<Vec<&'t Term>> {
        let (mut cells, mut pending) = (Vec::new(), vec![term]);
        while let Some(term) = pending.pop() {
            let Form::Constructor(constructor, fields) = term.form() else { return None };
            match &**fields {
                [cell] if *constructor == self.book.known.array_leaf => cells.push(cell),
                [low, high] if *constructor == self.book.known.array_node => pending.extend([high, low]),
                _ => return None,
            }
        }
        Some(cells)
    }

    pub(super) fn literal(&mut self, literal: &Literal) {
        let text = match *literal {
            Literal::Number(number, bits) => number.scalar().literal(bits),
            Literal::String(ref text) => quoted(text.codes().iter().copied(), '"'),
            Literal::Word { .. } | Literal::Bit(_) => {
                let (constructor, parts) = literal.open(&self.book.known);
                let parts: Vec<_> =
                    parts.into_iter().map(|part| Term::new(Default::default(), Form::Literal(part))).collect();
                return self.items(&format!("{}{{", self.book.constructor(constructor).name), &parts, "}");
            }
        };
        self.push(&text);
    }
}

fn is_empty(term: &Term, wanted: CtorId) -> bool {
    matches!(term.form(), Form::Constructor(constructor, fields) if *constructor == wanted && fields.is_empty())
}

/// Follows `link` through its last field. Gives the first field of each link, and what ends the chain.
fn chain(mut term: &Term, link: CtorId, arity: usize) -> (Vec<&Term>, &Term) {
    let mut firsts = Vec::new();
    while let Form::Constructor(constructor, fields) = term.form()
        && *constructor == link
        && fields.len() == arity
    {
        firsts.push(&fields[0]);
        term = &fields[arity - 1];
    }
    (firsts, term)
}
