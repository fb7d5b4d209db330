//! Bulk operations that feed each other, with loans, conversions and fork trees between them.

use super::Generator;
use super::code::{Code, Let};
use super::definition::Mark;
use super::number::Number;
use super::types::{Type, U32, View};
use super::value::{Value, give_up};
use super::views::{parts_of, reshape};

impl Generator {
    /// A chain or a tree, in a def of its own that drops some of the arrays.
    pub(super) fn parallel_statement(&mut self) -> Let {
        let (is_chain, is_even) = (self.choose.chance(45), self.choose.chance(40));
        let def = self.define(vec![(Mark::Reusable, U32); 2], &U32, |this, _| {
            let mut lets = Vec::new();
            if is_chain {
                this.scope.length = Some(1);
                lets.extend((0..2 + this.choose.below(7)).map(|_| this.part(|this| this.link(is_even))));
            } else {
                lets.push(this.tree_over_new_views());
            }
            let (mut hash, last) = (Code::count(0), this.scope.newest());
            for slot in this.scope.available(|_| true) {
                let is_view = matches!(this.scope.type_of(slot), Type::View(..));
                if !is_view || this.choose.chance(if !is_chain || slot == last { 90 } else { 30 }) {
                    hash = this.digest(slot, hash);
                }
            }
            hash.after(lets)
        });
        let most = self.choose.pick(&[5, 40, 40, 300]);
        let length = 1 + self.choose.below(most);
        let length = self.veiled(if is_even { length.next_power_of_two() } else { length }, 50);
        let call = self.call_with(&def, vec![Code::variable(0), length]);
        self.bind(&[U32], call)
    }

    /// A new slice, from a loop, a `tabulate` or a `new`.
    pub(super) fn slice_of(&mut self, cell: &Type, length: Code) -> Code {
        match self.choose.weighted(&[2, 4, 2]) {
            0 => {
                let arguments = [self.filler(cell), length, Code::variable(0)];
                Code::call(format!("filled(~{cell}, "), arguments, |a| super::views::filled_cells(a, a[1].index()))
            }
            1 => self.tabulation(cell, &U32, Code::variable(0), length),
            _ => {
                let value = self.scoped(|this| {
                    if matches!(cell, Type::Number(_)) { this.leaf(cell) } else { this.introduction(cell, 0) }
                });
                Code::call(format!("Slice.new({cell}, "), [length, value], |a| {
                    Value::row(vec![a[1].clone(); a[0].index()])
                })
            }
        }
    }

    /// With `is_even`, the chain's length is a power of two.
    fn link(&mut self, is_even: bool) -> Let {
        let length = Code::variable(1);
        let held = self.some_variable(|ty| matches!(ty, Type::View(..)));
        let Some(slot) = held.filter(|_| !self.choose.chance(15)) else {
            let cell = self.some_cell();
            let slice = self.slice_of(&cell, length);
            return self.bind(&[View::Slice.of(&cell)], slice);
        };
        let ty = self.scope.type_of(slot);
        let (kind, cell) = parts_of(&ty);
        let (is_slice, is_owned) = (usize::from(kind == View::Slice), usize::from(!kind.is_frozen()));
        let (name, other) =
            match self.choose.weighted(&[10, 4, is_owned, 2 * is_slice, 4 * (1 - is_owned), 2 * is_owned]) {
                0 => {
                    let view = self.scope.take(slot);
                    return self.bulk_statement(&ty, view);
                }
                1 => match kind {
                    View::Array => ("Array.freeze", View::Frozen),
                    View::Slice => ("Slice.freeze", View::FrozenSlice),
                    View::Frozen => ("Array.thaw", View::Array),
                    _ => ("Slice.thaw", View::Slice),
                },
                2 if kind == View::Array => ("Slice.from_array", View::Slice),
                2 if is_even => ("Slice.to_array", View::Array),
                2 | 3 => return self.tree_over_slice(slot, length),
                way => return self.zip(slot, way == 5),
            };
        let view = Code::operation("", [self.scope.take(slot)], "", move |a| {
            if other == View::Array && !a[0].cells().len().is_power_of_two() { give_up() } else { a[0].clone() }
        });
        self.bind(&[other.of(&cell)], reshape(name, &cell, view))
    }

    /// A `tabulate` that reads a frozen view, or one that is lent for it.
    fn zip(&mut self, slot: usize, lends: bool) -> Let {
        let (ty, view) = (self.scope.type_of(slot), self.scope.take(slot));
        let (kind, cell) = parts_of(&ty);
        let made = if self.choose.chance(60) { cell.clone() } else { self.some_cell() };
        let result = View::Slice.of(&made);
        if !lends {
            let slice = self.tabulation(&made, &ty, view, Code::variable(1));
            return self.bind(&[result], slice);
        }
        let frozen = if kind == View::Array { View::Frozen } else { View::FrozenSlice }.of(&cell);
        let reader = self.scoped(|this| {
            let binder = this.scope.declare(&frozen, true);
            let length =
                if this.choose.chance(85) { Code::variable(1) } else { Number::U32.verb("inc", [Code::variable(1)]) };
            Code::lambda(&binder, this.tabulation(&made, &frozen, Code::variable(this.scope.newest()), length))
        });
        let meaning = |a: &[Value]| Value::pair(a[0].clone(), a[1].apply(a[0].clone()));
        let loan = Code::call(format!("{kind:?}.lend({cell}, {result}, "), [view, reader], meaning);
        self.bind(&[ty, result], loan)
    }
}
