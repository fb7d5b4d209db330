//! The low 32 bits of a wire, as a sum of multiples of other wires and a constant.
//!
//! Two indices whose sums differ only in the constant are neighbours. They share one test of their range, and the C
//! compiler sees how far apart their cells are.

use std::collections::BTreeMap;

use bend_net::Wire;

/// More terms than this would only make a long loop slow to plan.
const MOST_TERMS: usize = 16;

pub type Terms = BTreeMap<Wire, u32>;

#[derive(Clone, Default)]
pub struct Sum {
    pub terms: Terms,
    pub constant: u32,
}

impl Sum {
    pub fn number(constant: u32) -> Sum {
        Sum { terms: Terms::new(), constant }
    }

    pub fn offset(wire: Wire, constant: u32) -> Sum {
        Sum { terms: [(wire, 1)].into(), constant }
    }

    /// This plus a multiple of another.
    pub fn plus(mut self, factor: u32, other: &Sum) -> Option<Sum> {
        for (&wire, &times) in &other.terms {
            let total = self.terms.entry(wire).or_default();
            *total = total.wrapping_add(times.wrapping_mul(factor));
        }
        self.terms.retain(|_, times| *times != 0);
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        (self.terms.len() <= MOST_TERMS).then_some(self)
    }
}
