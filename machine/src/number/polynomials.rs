//! The polynomials of the elementary functions. Where `z` is the variable, `x` is its square root.
//!
//! Each has `n` coefficients, and interpolates the function in its comment at the `n` Chebyshev nodes of its interval
//! `[a, b]`, which are `(a + b) / 2 + cos((2i + 1) pi / 2n) (b - a) / 2`. To derive it again, solve those equations in
//! 300-bit arithmetic, and round each coefficient to the nearest `f64`.

#![allow(clippy::approx_constant, reason = "a coefficient is what the fit gave")]

/// `(exp(x) - 1 - x) / x^2`, on [-0.347, 0.347].
#[inline]
pub fn exp_from_second(x: f64) -> f64 {
    x.mul_add(2.5100494788905042e-8, 2.76202305675069e-7)
        .mul_add(x, 2.7557268229963227e-6)
        .mul_add(x, 2.4801520996825697e-5)
        .mul_add(x, 0.00019841269863201828)
        .mul_add(x, 0.0013888888917406447)
        .mul_add(x, 0.008333333333330032)
        .mul_add(x, 0.04166666666662374)
        .mul_add(x, 0.16666666666666669)
        .mul_add(x, 0.5000000000000001)
}

/// The same with one coefficient fewer. Its even and odd terms are summed side by side.
#[inline]
pub fn short_exp_from_second(x: f64) -> f64 {
    let z = x * x;
    let even = z
        .mul_add(2.7613934750302004e-7, 2.4801536157973374e-5)
        .mul_add(z, 0.001388888890599716)
        .mul_add(z, 0.04166666666665122)
        .mul_add(z, 0.5);
    let odd = z
        .mul_add(2.7625269095508424e-6, 0.00019841208455585307)
        .mul_add(z, 0.008333333353868181)
        .mul_add(z, 0.16666666666648122);
    odd.mul_add(x, even)
}

/// `(exp(x) - 1 - x - x^2 / 2) / x^3`, on [-0.347, 0.347].
#[inline]
pub fn exp_from_third(x: f64) -> f64 {
    x.mul_add(2.0911314678813155e-9, 2.5100494788905042e-8)
        .mul_add(x, 2.755728280527787e-7)
        .mul_add(x, 2.7557268229963227e-6)
        .mul_add(x, 2.480158731725034e-5)
        .mul_add(x, 0.00019841269863201828)
        .mul_add(x, 0.0013888888888886532)
        .mul_add(x, 0.008333333333330032)
        .mul_add(x, 0.041666666666666664)
        .mul_add(x, 0.16666666666666669)
}

/// `(2 atanh(x) - 2x) / x^3`, on [0, 0.0295].
#[inline]
pub fn log_from_third(z: f64) -> f64 {
    z.mul_add(0.14619343453512615, 0.15331487235865734)
        .mul_add(z, 0.18182896183483085)
        .mul_add(z, 0.2222221103781659)
        .mul_add(z, 0.28571428626570206)
        .mul_add(z, 0.3999999999989819)
        .mul_add(z, 0.666666666666667)
}

/// `(2 atanh(x) - 2x - 2x^3 / 3 - 2x^5 / 5) / x^7`, on [0, 0.0295].
#[inline]
pub fn log_from_seventh(z: f64) -> f64 {
    z.mul_add(0.10619513826521365, 0.10472668590281624)
        .mul_add(z, 0.11766058763899855)
        .mul_add(z, 0.13333314516515007)
        .mul_add(z, 0.1538461552641044)
        .mul_add(z, 0.18181818181294213)
        .mul_add(z, 0.2222222222222296)
        .mul_add(z, 0.2857142857142857)
}

/// `sin(pi x) / x`, on [0, 0.253].
#[inline]
pub fn sine_of_half_turns(z: f64) -> f64 {
    z.mul_add(7.694823447897893e-7, -2.1903213796102577e-5)
        .mul_add(z, 0.0004662997081221661)
        .mul_add(z, -0.0073704304845587185)
        .mul_add(z, 0.08214588657077822)
        .mul_add(z, -0.5992645293188082)
        .mul_add(z, 2.5501640398772967)
        .mul_add(z, -5.167712780049969)
        .mul_add(z, 3.141592653589793)
}

/// `(sin(x) - x + x^3 / 6) / x^5`, on [0, 0.62].
#[inline]
pub fn sine_from_fifth(z: f64) -> f64 {
    z.mul_add(-7.59504798171654e-13, 1.6058680729167312e-10)
        .mul_add(z, -2.5052107218719517e-8)
        .mul_add(z, 2.7557319222290954e-6)
        .mul_add(z, -0.00019841269841268941)
        .mul_add(z, 0.008333333333333333)
}

/// `(cos(x) - 1 + x^2 / 2) / x^4`, on [0, 0.62].
#[inline]
pub fn cosine_from_fourth(z: f64) -> f64 {
    z.mul_add(-1.138218421447753e-11, 2.0876140031390975e-9)
        .mul_add(z, -2.755731724172776e-7)
        .mul_add(z, 2.48015872987077e-5)
        .mul_add(z, -0.0013888888888887359)
        .mul_add(z, 0.041666666666666664)
}

/// `(atan(x) - x) / x^3`, on [0, 0.172].
#[inline]
pub fn atan_from_third(z: f64) -> f64 {
    z.mul_add(0.01625139658592304, -0.034539518756678086)
        .mul_add(z, 0.04550384655278787)
        .mul_add(z, -0.052301889934494805)
        .mul_add(z, 0.058788929347181634)
        .mul_add(z, -0.06666421745351814)
        .mul_add(z, 0.07692296199967973)
        .mul_add(z, -0.09090908747438506)
        .mul_add(z, 0.11111111105033467)
        .mul_add(z, -0.14285714285658574)
        .mul_add(z, 0.19999999999999798)
        .mul_add(z, -0.3333333333333333)
}

/// `(erf(x) - (x - x^3 / 3) 2 / sqrt(pi)) / x^5`, on [0, 1].
#[inline]
pub fn erf_from_fifth(z: f64) -> f64 {
    z.mul_add(-4.522861168380474e-12, 8.887813922333539e-11)
        .mul_add(z, -1.221270779380522e-9)
        .mul_add(z, 1.47999028118823e-8)
        .mul_add(z, -1.6365390452609332e-7)
        .mul_add(z, 1.64620954048274e-6)
        .mul_add(z, -1.4925649835998543e-5)
        .mul_add(z, 0.0001205533297264887)
        .mul_add(z, -0.0008548327023356362)
        .mul_add(z, 0.005223977625441682)
        .mul_add(z, -0.026866170645131242)
        .mul_add(z, 0.11283791670955126)
}

/// `(g((1 + 2t) / (1 - t)) - g(1)) / t`, where `g(x) = exp(x^2) erfc(x)`, on [0, 0.625].
#[inline]
pub fn erfc_slope(t: f64) -> f64 {
    t.mul_add(0.00021765560751255272, -0.0006828639297156282)
        .mul_add(t, 0.0005369963995386762)
        .mul_add(t, -0.00017496866812870572)
        .mul_add(t, 0.0009557540486699665)
        .mul_add(t, 0.00017012707579245443)
        .mul_add(t, -0.0025243729592494837)
        .mul_add(t, -0.004431900802980066)
        .mul_add(t, 0.006425714089401914)
        .mul_add(t, 0.02756095651035381)
        .mul_add(t, -0.02563237699151995)
        .mul_add(t, -0.1800761011001378)
        .mul_add(t, 0.5697080079957366)
        .mul_add(t, -0.8196360443516961)
}

// The last two are not interpolants. Their quotient P / Q, with Q(0) = 1, is `f = erf(x) / x` on [0, 16]. They minimise
// the sum of `((P - f Q) / (f Q'))^2` over 60 Chebyshev nodes, where Q' is 1 at first and then the Q last found, in six
// rounds of 500-bit arithmetic. Every coefficient is positive, so nothing cancels.

#[inline]
pub fn erf_numerator(z: f64) -> f64 {
    z.mul_add(1.3393095425141447e-11, 2.0151500126912092e-9)
        .mul_add(z, 7.160480581579951e-8)
        .mul_add(z, 2.3230686400514433e-6)
        .mul_add(z, 3.803185601608917e-5)
        .mul_add(z, 0.0006868752202908516)
        .mul_add(z, 0.005694650509277551)
        .mul_add(z, 0.06166444584244149)
        .mul_add(z, 0.20368834971358726)
        .mul_add(z, 1.1283791670955126)
}

#[inline]
pub fn erf_denominator(z: f64) -> f64 {
    z.mul_add(3.5597314877017403e-13, 2.1708279242547244e-10)
        .mul_add(z, 1.2776718444582349e-8)
        .mul_add(z, 4.278500226833592e-7)
        .mul_add(z, 9.869749013419613e-6)
        .mul_add(z, 0.00016696173853316862)
        .mul_add(z, 0.0021033066346993028)
        .mul_add(z, 0.0194485897635732)
        .mul_add(z, 0.12593116999879603)
        .mul_add(z, 0.5138474332505579)
        .mul_add(z, 1.0)
}
