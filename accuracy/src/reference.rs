//! True values, from `astro-float`, which shares no code and no coefficient with the machine.

use astro_float_num::{BigFloat, Consts, RoundingMode, Sign};

/// The guard bits make rounding needless, and deciding it would never end for an exact result.
const MODE: RoundingMode = RoundingMode::None;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    F32,
    F64,
}

/// A true value, as `(whole + fraction / 2^64) * 2^exponent`, where `2^exponent` is its unit in the last place.
pub struct Exact {
    sign: f64,
    whole: u64,
    fraction: u64,
    exponent: i32,
}

impl Exact {
    fn new(value: &BigFloat, format: Format) -> Exact {
        let (words, _, sign, top, _) = value.as_raw_parts().expect("the reference is asked only for finite values");
        let (digits, least) = if format == Format::F32 { (24, -149) } else { (53, -1074) };
        let leading = words.iter().rev().chain(&[0, 0]).take(2).fold(0, |bits, &word| bits << 64 | u128::from(word));
        let exponent = (top - digits).max(least);
        let units = leading.checked_shr((64 + exponent - top) as u32).unwrap_or(0);
        let sign = if sign == Sign::Neg { -1.0 } else { 1.0 };
        Exact { sign, whole: (units >> 64) as u64, fraction: units as u64, exponent }
    }

    pub fn nearest(&self) -> f64 {
        self.sign * libm::ldexp((self.whole + (self.fraction >> 63)) as f64, self.exponent)
    }

    /// In units in the last place, as is the next.
    pub fn distance_to(&self, value: f64) -> f64 {
        (libm::ldexp(self.sign * value, -self.exponent) - self.whole as f64 - self.fraction as f64 / 2f64.powi(64))
            .abs()
    }

    pub fn distance_to_tie(&self) -> f64 {
        self.fraction.abs_diff(1 << 63) as f64 / 2f64.powi(64)
    }
}

pub struct Reference {
    constants: Consts,
}

fn big(x: f64) -> BigFloat {
    let (fraction, exponent) = libm::frexp(x);
    let mut value = BigFloat::from_f64(fraction, 64);
    value.set_exponent(exponent);
    value
}

impl Reference {
    pub fn new() -> Reference {
        Reference { constants: Consts::new().expect("there is memory") }
    }

    /// For finite operands other than zero, whose result is finite too. A function of one operand ignores `b`.
    pub fn value(&mut self, name: &str, a: f64, b: f64, format: Format) -> Exact {
        // These lose as many bits as the operand's exponent is large.
        let cancels = matches!(name, "expm1" | "log1p" | "sin" | "cos" | "tan");
        let bits = 256 + if cancels { libm::frexp(a).1.unsigned_abs() as usize } else { 0 };
        let (x, y, one, constants) = (big(a), big(b), big(1.0), &mut self.constants);
        let value = match name {
            "exp" => x.exp(bits, MODE, constants),
            "expm1" => big(a.max(-500.0)).exp(bits, MODE, constants).sub(&one, bits, MODE),
            "sinh" => x.sinh(bits, MODE, constants),
            "cosh" => x.cosh(bits, MODE, constants),
            "tanh" => big(a.clamp(-500.0, 500.0)).tanh(bits, MODE, constants),
            "log" => x.ln(bits, MODE, constants),
            "log2" => x.log2(bits, MODE, constants),
            "log10" => x.log10(bits, MODE, constants),
            "log1p" => x.add(&one, bits, MODE).ln(bits, MODE, constants),
            "sin" => x.sin(bits, MODE, constants),
            "cos" => x.cos(bits, MODE, constants),
            "tan" => x.tan(bits, MODE, constants),
            "asin" => x.asin(bits, MODE, constants),
            "acos" => x.acos(bits, MODE, constants),
            "atan" => x.atan(bits, MODE, constants),
            "erf" => erf(a.clamp(-10.0, 10.0), bits, constants),
            "pow" => {
                let size = x.abs().pow(&y, bits, MODE, constants);
                if a < 0.0 && b % 2.0 != 0.0 { size.neg() } else { size }
            }
            "atan2" => {
                let angle = x.div(&y, bits, MODE).atan(bits, MODE, constants);
                let half_turn = constants.pi(bits, MODE).mul(&big(a.signum()), bits, MODE);
                if b < 0.0 { angle.add(&half_turn, bits, MODE) } else { angle }
            }
            _ => unreachable!("{name} has no reference"),
        };
        Exact::new(&value, format)
    }
}

/// By the series `2 / sqrt(pi) exp(-x^2) (x + 2x^3 / 3 + 4x^5 / 15 + ..)`, whose terms all have one sign.
fn erf(x: f64, bits: usize, constants: &mut Consts) -> BigFloat {
    let square = big(x).mul(&big(x), bits, MODE);
    let (mut term, mut sum, mut divisor) = (big(x), big(x), 1.5);
    while term.exponent().zip(sum.exponent()).is_some_and(|(term, sum)| sum - term < bits as i32) {
        term = term.mul(&square, bits, MODE).div(&big(divisor), bits, MODE);
        sum = sum.add(&term, bits, MODE);
        divisor += 1.0;
    }
    let scale = square.exp(bits, MODE, constants).mul(&constants.pi(bits, MODE).sqrt(bits, MODE), bits, MODE);
    sum.mul(&big(2.0), bits, MODE).div(&scale, bits, MODE)
}
