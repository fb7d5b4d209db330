//! Sets of loans, as bits.

use std::ops::{BitOr, BitOrAssign};

/// A set of the loans that are open. A context numbers from zero those that its arguments read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Loans(u32);

impl Loans {
    pub const NONE: Loans = Loans(0);

    /// A loan that is not one of these, if there is a number left for it.
    pub fn another(self) -> Option<Loans> {
        1u32.checked_shl(self.0.trailing_ones()).map(Loans)
    }

    pub fn meets(self, other: Loans) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Loans) -> Loans {
        Loans(self.0 & !other.0)
    }

    /// Numbers each loan by its rank in `all`.
    pub fn ranked_in(self, all: Loans) -> Loans {
        Loans(all.members().enumerate().map(|(rank, loan)| u32::from(self.meets(loan)) << rank).sum())
    }

    /// The inverse of [`Loans::ranked_in`].
    pub fn chosen_from(self, all: Loans) -> Loans {
        Loans(all.members().enumerate().map(|(rank, loan)| (self.0 >> rank & 1) * loan.0).sum())
    }

    fn members(self) -> impl Iterator<Item = Loans> {
        (0..u32::BITS - self.0.leading_zeros()).map(|bit| Loans(1 << bit)).filter(move |&loan| self.meets(loan))
    }
}

impl BitOr for Loans {
    type Output = Loans;

    fn bitor(self, other: Loans) -> Loans {
        Loans(self.0 | other.0)
    }
}

impl BitOrAssign for Loans {
    fn bitor_assign(&mut self, other: Loans) {
        self.0 |= other.0;
    }
}
