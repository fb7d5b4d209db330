//! The constants of the elementary functions. A high part is the nearest `f64`, and a low part the nearest to the rest.

#![allow(clippy::approx_constant, reason = "the standard library's constants are not translated")]

use super::double_double::DoubleDouble;

pub const LN_2: DoubleDouble = DoubleDouble { high: 0.6931471805599453, low: 2.3190468138462996e-17 };
pub const LOG2_E: DoubleDouble = DoubleDouble { high: 1.4426950408889634, low: 2.0355273740931033e-17 };
pub const LOG10_E: DoubleDouble = DoubleDouble { high: 0.4342944819032518, low: 1.098319650216765e-17 };
pub const HALF_PI: DoubleDouble = DoubleDouble { high: 1.5707963267948966, low: 6.123233995736766e-17 };
pub const INVERSE_PI: DoubleDouble = DoubleDouble { high: 0.3183098861837907, low: -1.9678676675182486e-17 };
pub const TWO_OVER_ROOT_PI: DoubleDouble = DoubleDouble { high: 1.1283791670955126, low: 1.533545961316588e-17 };
pub const ONE_THIRD: DoubleDouble = DoubleDouble { high: 0.3333333333333333, low: 1.850371707708594e-17 };
pub const ONE_FIFTH: DoubleDouble = DoubleDouble { high: 0.2, low: -1.1102230246251566e-17 };

/// What both parts of [`HALF_PI`] leave.
pub const HALF_PI_REST: f64 = -1.4973849048591698e-33;

/// `exp(1) erfc(1)`
pub const SCALED_ERFC_OF_ONE: f64 = 0.427583576155807;

/// For `e` of 44, 65, 86 and 107: `1 / pi`, less the nearest multiple of `2^(24 - e)`. An `f32` from `2^e` up is a
/// multiple of `2^(e - 23)`, so its product with what was dropped is an even number of half turns.
pub const INVERSE_PI_FROM_44: DoubleDouble = DoubleDouble { high: 1.0224824379653776e-07, low: 3.037013244824923e-24 };
pub const INVERSE_PI_FROM_65: DoubleDouble = DoubleDouble { high: 1.209391198562356e-13, low: 1.2355694379560215e-29 };
pub const INVERSE_PI_FROM_86: DoubleDouble = DoubleDouble { high: 5.3802864053693746e-20, low: -8.450967239003765e-37 };
pub const INVERSE_PI_FROM_107: DoubleDouble = DoubleDouble { high: 3.848352432019786e-26, low: 2.2103380079700596e-42 };

/// The whole part of `2 / pi`, and then its fraction.
pub const TWO_OVER_PI: [u64; 20] = [
    0x0000_0000_0000_0000,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// Below this, a square is lost beside 1.
pub const TINY: f64 = 2e-9;
