//! Matches on literals. Each arm is emitted once, however many bits or characters its pattern has.

use std::collections::BTreeMap;

use super::body::Eraser;
use crate::number::Number;
use crate::stack::deep;
use crate::term::Literal;
use crate::typed::{Arm, Call, Expr, Shape, Site, Var};

impl Eraser<'_> {
    /// The literals are distinct, and of one type.
    pub(super) fn select(&mut self, scrutinee: Var, arms: Vec<(&Literal, Expr)>, default: Expr) -> Expr {
        let (mut number, mut cases, mut strings) = (Number::U32, Vec::new(), Vec::new());
        for (row, (literal, arm)) in (1..).zip(arms) {
            match literal {
                Literal::Number(own, bits) => {
                    number = *own;
                    cases.push((*bits, arm));
                }
                Literal::String(text) => {
                    strings.push((text.codes(), row));
                    cases.push((row, arm));
                }
                Literal::Word { .. } | Literal::Bit(_) => unreachable!("a program cannot write these"),
            }
        }
        if number == Number::Nat {
            return cases.into_iter().rfold(default, |otherwise, (n, arm)| self.if_equal(scrutinee, n, arm, otherwise));
        }
        if strings.is_empty() {
            return Expr::Select { scrutinee, number, cases, default: default.into() };
        }
        let row = self.fresh("row", Shape::Number(Number::U32));
        let select = Expr::Select { scrutinee: row, number, cases, default: default.into() };
        Expr::bind(row, self.row_of(scrutinee, strings), select)
    }

    /// Walks a trie of the strings, to the number of the one that `text` is, or to 0.
    fn row_of(&mut self, text: Var, strings: Vec<(&[u32], u64)>) -> Expr {
        let known = &self.definitions.book.known;
        let row = |row| Expr::Number(Number::U32, row);
        let (mut ended, mut by_head) = (0, BTreeMap::<_, Vec<_>>::new());
        for (codes, own) in strings {
            match codes.split_first() {
                Some((&head, tail)) => by_head.entry(u64::from(head)).or_default().push((tail, own)),
                None => ended = own,
            }
        }
        let (head, tail) = (self.fresh("head", Shape::Number(Number::Char)), self.fresh("tail", Shape::Any));
        let cases: Vec<_> =
            by_head.into_iter().map(|(code, tails)| (code, deep(|| self.row_of(tail, tails)))).collect();
        let longer = if cases.is_empty() {
            row(0)
        } else {
            Expr::Select { scrutinee: head, number: Number::Char, cases, default: row(0).into() }
        };
        let arms = vec![
            Arm { constructor: known.string_nil, fields: Vec::new(), body: row(ended), site: Site::default() },
            Arm { constructor: known.string_cons, fields: vec![head, tail], body: longer, site: Site::default() },
        ];
        Expr::Match { scrutinee: text, arms, default: None }
    }

    fn if_equal(&mut self, scrutinee: Var, n: u64, then: Expr, otherwise: Expr) -> Expr {
        let book = &self.definitions.book;
        let def = book.base_def("Nat.is_eq").expect("literal patterns are kept only in a program with Base");
        let test = Call {
            rank: None,
            def,
            types: Vec::new(),
            args: vec![Expr::Var(scrutinee), Expr::Number(Number::Nat, n)],
            shape: Shape::Bool,
            site: Site::default(),
        };
        let arms = [(true, then), (false, otherwise)].map(|(bit, body)| Arm {
            constructor: book.known.bool(bit),
            fields: Vec::new(),
            body,
            site: Site::default(),
        });
        let is_equal = self.fresh("is_equal", Shape::Bool);
        Expr::bind(is_equal, Expr::Call(test), Expr::Match { scrutinee: is_equal, arms: arms.into(), default: None })
    }
}
