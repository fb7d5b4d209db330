//! The constructors that print as literals, lists, tuples and arrays.

use std::fmt::LowerExp;

use super::{Place, Printer};
use crate::term::{Form, Literal, Term};
use crate::typed::{CtorId, Number};

impl Printer<'_> {
    pub(super) fn constructor(&mut self, term: &Term, constructor: CtorId, fields: &[Term], place: Place) {
        let known = &self.book.known;
        let succ = known.wrapper(Number::Nat);
        if constructor == succ && fields.len() == 1 {
            let (links, end) = chain(term, succ, 1);
            return match self.as_literal(end) {
                Some(Literal::Number(Number::Nat, more)) => {
                    self.push(&format!("{}n", links.len() as u128 + u128::from(more)))
                }
                _ => self.group(place, Place::Inner, |this| {
                    this.parts(Place::Inner, &[(&format!("{}n+", links.len()), end)])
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
            return self.group(place, Place::Inner, |this| {
                for item in items {
                    this.term(item, Place::Operand);
                    this.push(" <> ");
                }
                this.term(end, Place::Inner);
            });
        }
        let (items, end) = chain(term, known.tuple, 2);
        if !items.is_empty() {
            return self.items("(", items.into_iter().chain([end]), ")");
        }
        match self.cells(term) {
            Some(cells) => self.items("[", cells, "]"),
            None => self.items(&format!("{}{{", self.global(&self.book.constructor(constructor).name)), fields, "}"),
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
            Literal::Number(Number::Nat, n) => format!("{n}n"),
            Literal::Number(Number::Char, code) => quoted('\'', &[code as u32]),
            Literal::Number(Number::U8, n) => format!("{n}u8"),
            Literal::Number(Number::U32, n) => n.to_string(),
            Literal::Number(Number::I32, n) => format!("{}i32", n as i32),
            Literal::Number(Number::U64, n) => format!("{n}u64"),
            Literal::Number(Number::I64, n) => format!("{}i64", n as i64),
            Literal::Number(Number::F32, bits) => float(f32::from_bits(bits as u32), ""),
            Literal::Number(Number::F64, bits) => float(f64::from_bits(bits), "f64"),
            Literal::String(ref text) => quoted('"', text.codes()),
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

fn quoted(quote: char, codes: &[u32]) -> String {
    let escaped = codes.iter().map(|&code| match char::from_u32(code) {
        Some('\n') => r"\n".to_owned(),
        Some('\t') => r"\t".to_owned(),
        Some('\r') => r"\r".to_owned(),
        Some('\0') => r"\0".to_owned(),
        Some(c) if c == quote || c == '\\' => format!("\\{c}"),
        Some(c) if !c.is_ascii_control() => c.to_string(),
        _ => format!("\\u{{{code:x}}}"),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}

/// The fewest digits that read back, always with a point, and with an exponent only outside 1e-6 to 1e21.
fn float<F: LowerExp + std::str::FromStr + PartialEq + Copy>(x: F, suffix: &str) -> String {
    let reads_back = |text: &String| text.parse().is_ok_and(|back: F| back == x);
    let shortest = (0..17).map(|places| format!("{x:.places$e}")).find(reads_back).unwrap_or_else(|| "nan".to_owned());
    let Some((mantissa, Ok(exponent))) = shortest.split_once('e').map(|(m, e)| (m, e.parse::<i32>())) else {
        return shortest;
    };
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    let with_point = |digits: &str, whole: usize| {
        let padded = format!("{digits:0<width$}", width = whole + 1);
        format!("{}.{}", &padded[..whole], &padded[whole..])
    };
    let number = match exponent {
        -6..0 => with_point(&("0".repeat(exponent.unsigned_abs() as usize) + &digits), 1),
        0..=20 => with_point(&digits, exponent as usize + 1),
        _ => format!("{}e{exponent:+}", with_point(&digits, 1)),
    };
    format!("{sign}{number}{suffix}")
}
