//! Number literals, in each of their spellings.

use super::Writer;
use super::scalars::Typing;
use super::syntax::Expr;
use crate::generate::number::Number;
use crate::generate::value::Value;

const FLOATS: [&str; 12] =
    ["1.0", "0.5", "0.1", "2.5", "0.0", "3.0", "0.3", "1e-3", "7.25", "1e10", "16777217.0", "1.5e30"];

/// `text` has no suffix, and `is_plain` if it could take one.
fn spelled(number: Number, text: String, typing: Typing, is_plain: bool) -> String {
    let is_default = number == Number::U32 || number == Number::F32 && text.contains(['.', 'e']);
    match number {
        _ if typing == Typing::Wanted || typing == Typing::Own && is_default => text,
        Number::Nat if is_plain => format!("{text}n"),
        Number::U32 | Number::F32 => format!("{number:?}({text})"),
        _ if is_plain => text + &format!("{number:?}").to_lowercase(),
        _ => format!("{number:?}({text})"),
    }
}

impl Writer {
    pub(super) fn literal(&mut self, number: Number, typing: Typing) -> Expr {
        let is_negative = number.is_signed() && self.choose.chance(25);
        if number.is_float() && self.choose.chance(70) {
            let text = format!("{}{}", if is_negative { "-" } else { "" }, self.choose.pick(&FLOATS));
            let value = if number == Number::F32 { text.parse::<f32>().map(f64::from) } else { text.parse() };
            let is_plain = self.choose.chance(50);
            return Expr::Literal(spelled(number, text, typing, is_plain), Value::Float(value.expect("a float")));
        }
        let large = usize::from(!number.is_float() && number != Number::Nat);
        let magnitude = match self.choose.weighted(&[7, large, 2 * large]) {
            0 => 1 + self.choose.below(9) as i128,
            1 => number.range().1 - self.choose.below(2) as i128,
            _ => self.choose.below(usize::MAX) as i128 % number.range().1,
        };
        self.whole_literal(number, if is_negative { -magnitude - 1 } else { magnitude }, typing)
    }

    pub(super) fn whole_literal(&mut self, number: Number, integer: i128, typing: Typing) -> Expr {
        let is_large = usize::from(integer >= 1000 && !number.is_float());
        let (text, is_plain) = match self.choose.weighted(&[2, is_large, is_large]) {
            0 => (integer.to_string(), !number.is_float() && self.choose.chance(50)),
            1 => (format!("{integer:#x}"), false),
            _ => (format!("{}_{:03}", integer / 1000, integer % 1000), false),
        };
        Expr::Literal(spelled(number, text, typing, is_plain), number.convert(&Value::Integer(integer)))
    }
}
