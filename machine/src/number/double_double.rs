//! Numbers of about 100 bits, each the sum of two `f64`s, after Dekker and Knuth. Nothing may overflow.

/// `low` is at most a few units in the last place of `high`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DoubleDouble {
    pub high: f64,
    pub low: f64,
}

#[inline]
pub fn exactly(a: f64) -> DoubleDouble {
    DoubleDouble { high: a, low: 0.0 }
}

#[inline]
pub fn exact_sum(a: f64, b: f64) -> DoubleDouble {
    let high = a + b;
    let from_b = high - a;
    DoubleDouble { high, low: (a - (high - from_b)) + (b - from_b) }
}

/// A shorter [`exact_sum`], for an `a` that is zero or no smaller than `b`.
#[inline]
pub fn ordered_sum(a: f64, b: f64) -> DoubleDouble {
    let high = a + b;
    DoubleDouble { high, low: b - (high - a) }
}

#[inline]
pub fn exact_product(a: f64, b: f64) -> DoubleDouble {
    let high = a * b;
    DoubleDouble { high, low: a.mul_add(b, -high) }
}

impl DoubleDouble {
    #[inline]
    pub fn rounded(self) -> f64 {
        self.high + self.low
    }

    /// For a factor that is a power of two, or the negative of one.
    #[inline]
    pub fn scaled(self, factor: f64) -> DoubleDouble {
        DoubleDouble { high: self.high * factor, low: self.low * factor }
    }

    #[inline]
    pub fn plus(self, other: DoubleDouble) -> DoubleDouble {
        let sum = exact_sum(self.high, other.high);
        ordered_sum(sum.high, sum.low + (self.low + other.low))
    }

    #[inline]
    pub fn minus(self, other: DoubleDouble) -> DoubleDouble {
        self.plus(other.scaled(-1.0))
    }

    /// For a term that is smaller than this number, and whose own error does not matter.
    #[inline]
    pub fn plus_small(self, term: f64) -> DoubleDouble {
        ordered_sum(self.high, self.low + term)
    }

    #[inline]
    pub fn times(self, other: DoubleDouble) -> DoubleDouble {
        let product = exact_product(self.high, other.high);
        DoubleDouble {
            high: product.high,
            low: self.high.mul_add(other.low, self.low.mul_add(other.high, product.low)),
        }
    }

    #[inline]
    pub fn over(self, other: DoubleDouble) -> DoubleDouble {
        let high = self.high / other.high;
        let remainder = (-high).mul_add(other.high, self.high) + (-high).mul_add(other.low, self.low);
        DoubleDouble { high, low: remainder / other.high }
    }

    #[inline]
    pub fn root(self) -> DoubleDouble {
        let high = self.high.sqrt();
        let remainder = (-high).mul_add(high, self.high) + self.low;
        DoubleDouble { high, low: if high == 0.0 { 0.0 } else { remainder / (high + high) } }
    }
}
