//! Numbers: literals, operations and conversions, as `docs/differences.md` states them.

use super::Generator;
use super::code::Code;
use super::types::{Type, U32};
use super::value::{Value, give_up};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    U32,
    U8,
    U16,
    I16,
    I32,
    U64,
    I64,
    Nat,
    F32,
    F64,
}

use Number::{F32, F64, I16, I32, I64, Nat, U8, U16, U64};

impl Number {
    pub const ALL: [Number; 10] = [Number::U32, U8, U16, I16, I32, U64, I64, Nat, F32, F64];

    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I16 | I32 | I64 | F32 | F64)
    }

    fn wrap(self, integer: i128) -> i128 {
        match self {
            U8 => (integer as u8).into(),
            U16 => (integer as u16).into(),
            I16 => (integer as i16).into(),
            Number::U32 => (integer as u32).into(),
            I32 => (integer as i32).into(),
            U64 => (integer as u64).into(),
            I64 => (integer as i64).into(),
            _ if integer >= 1 << 48 => give_up(),
            _ => integer.max(0),
        }
    }

    fn round(self, float: f64) -> Value {
        Value::Float(if self == F32 { f64::from(float as f32) } else { float })
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let bits = match self {
            U8 => 8,
            U16 | I16 => 16,
            Number::U32 | I32 | F32 => 32,
            Nat => 48,
            U64 | I64 | F64 => 64,
        };
        if self.is_signed() { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }

    pub fn convert(self, value: &Value) -> Value {
        match *value {
            Value::Float(float) if self.is_float() => self.round(float),
            Value::Float(float) => Value::Integer((float as i128).clamp(self.range().0, self.range().1)),
            _ if self == F32 => Value::Float((value.integer() as f32).into()),
            _ if self == F64 => Value::Float(value.integer() as f64),
            _ => Value::Integer(self.wrap(value.integer())),
        }
    }

    pub fn compute(self, verb: &str, operands: &[Value]) -> Value {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        if self.is_float() {
            let (a, b) = (first.float(), last.float());
            // Each of these rounds to the same `F32` by way of an `F64`.
            return self.round(match verb {
                "add" => a + b,
                "sub" => a - b,
                "mul" => a * b,
                "mod" => a % b,
                "fma" if self == F32 => (a as f32).mul_add(operands[1].float() as f32, b as f32).into(),
                "fma" => a.mul_add(operands[1].float(), b),
                "div" => a / b,
                "min" | "max" if self == F64 && (a.is_nan() || b.is_nan()) => f64::NAN,
                "min" if a < b => a,
                "min" => b,
                "max" if a < b => b,
                "max" => a,
                "neg" => -a,
                "abs" => a.abs(),
                "sqrt" => a.sqrt(),
                "floor" => a.floor(),
                _ => unreachable!("{verb}"),
            });
        }
        let (a, b) = (first.integer(), last.integer());
        Value::Integer(self.wrap(match verb {
            "add" => a + b,
            "sub" => a - b,
            "mul" => a.wrapping_mul(b),
            "div" => a.checked_div(b).unwrap_or(0),
            "mod" => a.checked_rem(b).unwrap_or(a),
            "min" => a.min(b),
            "max" => a.max(b),
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "shln" => a << b.min(64),
            "shrn" => a >> b.min(64),
            "shl" | "double" => a * 2,
            "shr" => a >> 1,
            "inc" => a + 1,
            "not" => !a,
            "neg" => -a,
            "abs" => a.abs(),
            _ => unreachable!("{verb}"),
        }))
    }

    pub fn verb(self, verb: &'static str, operands: impl Into<Vec<Code>>) -> Code {
        Code::call(format!("{self:?}.{verb}("), operands, move |operands| self.compute(verb, operands))
    }

    pub fn comparison(self, verb: &'static str, operands: [Code; 2]) -> Code {
        Code::call(format!("{self:?}.is_{verb}("), operands, move |operands| {
            let ordering = match operands {
                [Value::Float(a), Value::Float(b)] => a.partial_cmp(b),
                _ => Some(operands[0].integer().cmp(&operands[1].integer())),
            };
            let verbs =
                ordering.map_or("ne", |ordering| ["lt le ne", "eq le ge", "gt ge ne"][(ordering as i8 + 1) as usize]);
            Value::boolean(verbs.contains(verb))
        })
    }

    pub fn binary_verbs(self) -> &'static [&'static str] {
        match self {
            F32 | F64 => &["add", "mul", "sub", "add", "div", "min", "max"],
            Nat => &["add", "sub", "mul", "div", "mod", "min", "max"],
            _ => &["add", "xor", "mul", "sub", "add", "div", "mod", "min", "max", "and", "or"],
        }
    }

    fn unary_verbs(self) -> &'static [&'static str] {
        match self {
            F32 | F64 => &["neg", "abs", "sqrt", "floor"],
            Nat => &["double"],
            I16 | I32 | I64 => &["inc", "not", "shl", "shr", "neg", "abs"],
            _ => &["inc", "not", "shl", "shr"],
        }
    }

    /// A `Nat` is kept small, since it may count a loop.
    pub fn conversion(self, from: Number, operand: Code) -> Code {
        let (name, operand) = match (from, self) {
            _ if from == self => return operand,
            (Nat, F32 | F64) => return self.conversion(Number::U32, Number::U32.conversion(Nat, operand)),
            (Nat, _) => (format!("{self:?}.from_nat"), operand),
            (_, Nat) => return natural_below(13, Number::U32.conversion(from, operand)),
            _ => (format!("{from:?}.to_{}", format!("{self:?}").to_lowercase()), operand),
        };
        Code::call(format!("{name}("), [operand], move |operands| match operands[0] {
            // Upstream's `F32.to_u32` does not saturate.
            Value::Float(float) if (from, self) == (F32, Number::U32) && float >= 2f64.powi(32) => Value::Integer(0),
            _ => self.convert(&operands[0]),
        })
    }

    /// A float's literal is a number of eighths.
    pub fn literal(self, integer: i128) -> Code {
        let suffix = match self {
            Number::U32 | F32 => String::new(),
            Nat => "n".to_owned(),
            _ => format!("{self:?}").to_lowercase(),
        };
        let (digits, value) = match self.is_float() {
            true => (format!("{:.3}", integer as f64 / 8.0), self.round(integer as f64 / 8.0)),
            false => (self.wrap(integer).to_string(), Value::Integer(self.wrap(integer))),
        };
        Code::constant(if digits.starts_with('-') { format!("({digits}{suffix})") } else { digits + &suffix }, value)
    }
}

pub(super) fn to_nat(word: Code) -> Code {
    Code::call("U32.to_nat(", [word], |operands| operands[0].clone())
}

pub(super) fn natural_below(bound: usize, word: Code) -> Code {
    to_nat(Number::U32.verb("mod", [word, Code::count(bound)]))
}

impl Generator {
    pub(super) fn some_number(&mut self) -> Number {
        let numbers = self.features.numbers.clone();
        self.choose.pick(&numbers)
    }

    /// Small, or at the edge of a width, a tag's payload or a float's precision, or anything.
    pub(super) fn number_literal(&mut self, number: Number) -> Code {
        let large = usize::from(number != Nat);
        let magnitude = match self.choose.weighted(&[5, 2 * large, 2 * large]) {
            0 => self.choose.below(10) as i128,
            1 => (1 << self.choose.pick(&[7, 8, 16, 24, 31, 32, 47, 48, 63, 64])) - self.choose.below(3) as i128,
            _ => self.choose.below(usize::MAX) as i128 >> if number.is_float() { 50 } else { 0 },
        };
        number.literal(if number.is_signed() && self.choose.chance(30) { -magnitude } else { magnitude })
    }

    pub(super) fn arithmetic(&mut self, number: Number, depth: usize) -> Code {
        let ty = Type::Number(number);
        let (shifts, digests) = (!number.is_float() && number != Nat, self.digestible());
        let fuses = 2 * usize::from(number.is_float());
        let can_digest = !digests.is_empty() && !self.scope.is_plain;
        match self.choose.weighted(&[8, 1, usize::from(shifts), 4, 5 * usize::from(can_digest), fuses]) {
            0 => {
                let verb = self.choose.pick(number.binary_verbs());
                let (first, second) = (self.expression(&ty, depth), self.expression(&ty, depth));
                // `x / x` and its like would throw away what the program has computed.
                let second = if second.text == first.text && self.choose.chance(90) {
                    self.number_literal(number)
                } else {
                    second
                };
                number.verb(verb, [first, second])
            }
            1 => number.verb(self.choose.pick(number.unary_verbs()), [self.expression(&ty, depth)]),
            2 => {
                let count = match self.choose.chance(25) {
                    true => natural_below(70, self.expression(&U32, depth)),
                    false => Nat.literal(self.choose.pick(&[1, 3, 7, 8, 15, 31, 32, 63, 64])),
                };
                number.verb(self.choose.pick(&["shrn", "shln"]), [self.expression(&ty, depth), count])
            }
            3 => {
                let known = self.some_variable(|ty| matches!(ty, Type::Number(_))).map(|slot| self.scope.type_of(slot));
                let from = if let Some(Type::Number(from)) = known { from } else { self.some_number() };
                number.conversion(from, self.expression(&Type::Number(from), depth))
            }
            4 => {
                let slot = self.favoured(&digests);
                number.conversion(Number::U32, self.digest(slot, Code::count(0)))
            }
            _ => number.verb("fma", [(); 3].map(|()| self.expression(&ty, depth))),
        }
    }

    /// A number that depends on every number in scope, from `first` on, that nothing has used yet.
    pub(super) fn blend(&mut self, number: Number, first: usize) -> Code {
        let unused = self.scope.available(|variable| !variable.is_used);
        let mut blend = self.expression(&Type::Number(number), 1);
        for slot in unused.into_iter().filter(|&slot| slot >= first) {
            if let Type::Number(from) = self.scope.type_of(slot) {
                let verb = self.choose.pick(&number.binary_verbs()[..4]);
                blend = number.verb(verb, [number.conversion(from, self.scope.take(slot)), blend]);
            }
        }
        blend
    }

    pub(super) fn condition(&mut self, depth: usize) -> Code {
        let (number, verb) = (self.some_number(), self.choose.pick(&["lt", "le", "gt", "ge", "eq", "ne"]));
        if self.choose.chance(50) {
            // True about as often as not.
            let bit = Number::U32.verb("and", [self.expression(&U32, depth), Code::count(1 << self.choose.below(3))]);
            return Number::U32.comparison("eq", [bit, Code::count(0)]);
        }
        let ty = Type::Number(number);
        number.comparison(verb, [self.expression(&ty, depth), self.expression(&ty, depth)])
    }
}
