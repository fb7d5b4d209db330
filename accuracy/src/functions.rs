//! The functions under test, each with the host's own.

use bend_machine::number::primitives::{F32, F64};

pub struct Unary {
    pub name: &'static str,
    /// Replaces each number by its result. A whole block at once lets the loop vectorise.
    pub singles: fn(&mut [f32]),
    pub double: fn(f64) -> f64,
    pub host: fn(f64) -> f64,
    /// The true `f(-x) / f(x)`, if that is constant.
    pub parity: Option<f32>,
}

macro_rules! unary {
    ($name:ident, $host:expr, $parity:expr) => {
        Unary {
            name: stringify!($name),
            singles: |block| block.iter_mut().for_each(|x| *x = F32::$name(*x)),
            double: F64::$name,
            host: $host,
            parity: $parity,
        }
    };
}

const ODD: Option<f32> = Some(-1.0);
const EVEN: Option<f32> = Some(1.0);

pub const UNARY: [Unary; 16] = [
    unary!(exp, f64::exp, None),
    unary!(log, f64::ln, None),
    unary!(sin, f64::sin, ODD),
    unary!(cos, f64::cos, EVEN),
    unary!(tanh, f64::tanh, ODD),
    unary!(erf, libm::erf, ODD),
    unary!(expm1, f64::exp_m1, None),
    unary!(log1p, f64::ln_1p, None),
    unary!(log2, f64::log2, None),
    unary!(log10, f64::log10, None),
    unary!(tan, f64::tan, ODD),
    unary!(asin, f64::asin, ODD),
    unary!(acos, f64::acos, None),
    unary!(atan, f64::atan, ODD),
    unary!(sinh, f64::sinh, ODD),
    unary!(cosh, f64::cosh, EVEN),
];

pub struct Binary {
    pub name: &'static str,
    pub single: fn(f32, f32) -> f32,
    pub double: fn(f64, f64) -> f64,
    pub host: fn(f64, f64) -> f64,
}

pub const BINARY: [Binary; 2] = [
    Binary { name: "pow", single: F32::pow, double: F64::pow, host: f64::powf },
    Binary { name: "atan2", single: F32::atan2, double: F64::atan2, host: f64::atan2 },
];
