//! The bulk operations, with operators that need be neither commutative nor associative.

use super::Generator;
use super::code::{Code, Let};
use super::number::Number;
use super::types::{Type, U32, View};
use super::value::Value;
use super::views::parts_of;
use super::wrapping::Indexing;

/// Splits at the largest power of two below the length.
fn reduce(operator: &Value, items: &[Value]) -> Value {
    if let [item] = items {
        return item.clone();
    }
    let (left, right) = items.split_at(items.len().next_power_of_two() / 2);
    operator.apply(reduce(operator, left)).apply(reduce(operator, right))
}

/// Each prefix folds the reductions of its maximal aligned blocks, from the left.
fn scan(operator: &Value, items: &[Value]) -> Value {
    let prefix = |length: usize| {
        let sizes = (0..usize::BITS).rev().map(|bit| length & (1 << bit)).filter(|&size| size > 0);
        let blocks = sizes.map(|size| reduce(operator, &items[length & !(2 * size - 1)..][..size]));
        blocks.reduce(|left, right| operator.apply(left).apply(right)).expect("a prefix has a cell")
    };
    Value::row((1..=items.len()).map(prefix))
}

fn at(function: &Value, environment: &Value, index: usize) -> Value {
    function.apply(environment.clone()).apply(Value::count(index))
}

fn mapped(function: &Value, environment: &Value, view: &Value) -> Vec<Value> {
    view.cells().iter().enumerate().map(|(index, cell)| at(function, environment, index).apply(cell.clone())).collect()
}

impl Generator {
    /// A function of an environment, an index and perhaps a cell.
    fn kernel(&mut self, from: &[Type], to: &Type) -> Code {
        let is_zip = self.scope.length.is_some() && self.choose.chance(75);
        self.closed_function_by(from, to, |this| {
            this.scope.is_plain = !this.choose.chance(15);
            let mut lets = Vec::new();
            if let Type::View(..) = from[0] {
                let index = Number::U32.verb("add", [Code::variable(1), this.number_literal(Number::U32)]);
                let index = if is_zip { Code::variable(1) } else { index };
                let cell = super::views::get(&from[0], this.scope.take(0), vec![index]);
                lets.push(this.bind(&[parts_of(&from[0]).1], cell));
            }
            if let Type::Number(number) = to { this.blend(*number, 0) } else { this.introduction(to, 2) }.after(lets)
        })
    }

    fn operator(&mut self, ty: &Type) -> Code {
        match ty {
            Type::Number(number) if self.choose.chance(70) => {
                let verb = self.choose.pick(number.binary_verbs());
                let operator = Code::template(2, number.verb(verb, [0, 1].map(Code::variable)));
                // Some verbs of `Nat` have `+` parameters, and so another type.
                let is_bare = self.choose.chance(50) && *number != Number::Nat;
                if is_bare { operator.respelled(format!("~{number:?}.{verb}")) } else { operator }
            }
            Type::Number(number) => {
                self.closed_function_by(&[ty.clone(), ty.clone()], ty, |this| this.blend(*number, 0))
            }
            _ => self.closed_function(&[ty.clone(), ty.clone()], ty),
        }
    }

    pub(super) fn tabulation(&mut self, cell: &Type, around: &Type, environment: Code, length: Code) -> Code {
        let arguments = [self.kernel(&[around.clone(), U32], cell), environment, length];
        let meaning = |a: &[Value]| Value::row((0..a[2].index()).map(|index| at(&a[0], &a[1], index)));
        Code::call(format!("Slice.tabulate(~{cell}, ~{around}, "), arguments, meaning)
    }

    /// `view` is not a tile, and its cells are closed and `Data`.
    pub(super) fn bulk_statement(&mut self, ty: &Type, view: Code) -> Let {
        let ((kind, cell), is_frozen) = (parts_of(ty), ty.is_data());
        let held = self.some_variable(|ty| ty.is_data() && ty.is_closed()).map_or(U32, |slot| self.scope.type_of(slot));
        let (around, environment) =
            if self.choose.chance(30) { self.source(&cell) } else { (held.clone(), self.leaf(&held)) };
        let other =
            Some(self.some_type(true)).filter(|ty| ty.is_closed() && self.choose.chance(50)).unwrap_or(cell.clone());
        let (of_cell, of_index) = ([around.clone(), U32, cell.clone()], [around.clone(), U32]);
        let opening = |name: &str| format!("{kind:?}.{name}(~{cell}, ~{around}, ");
        let opening_to = |name: &str| format!("{kind:?}.{name}(~{cell}, ~{other}, ~{around}, ");
        // An owned view comes back beside what was read from it.
        let beside = |result: Type| if is_frozen { vec![result] } else { vec![ty.clone(), result] };
        let answer = move |view: &Value, result| if is_frozen { result } else { Value::pair(view.clone(), result) };
        let writable = if matches!(kind, View::Array | View::Frozen) { View::Array } else { View::Slice };
        let owned = usize::from(!is_frozen);

        let (types, value) = match self.choose.weighted(&[3, 2, 3, 2 * owned, 4 * owned, 1, 1]) {
            0 => {
                let arguments = [self.kernel(&of_cell, &other), self.operator(&other), environment, view];
                let meaning = move |a: &[Value]| answer(&a[3], reduce(&a[1], &mapped(&a[0], &a[2], &a[3])));
                (beside(other.clone()), Code::call(opening_to("reduce"), arguments, meaning))
            }
            1 => {
                let length = Code::count(1 + self.choose.below(20));
                let arguments = [self.kernel(&of_cell, &other), self.operator(&other), environment, view, length];
                let meaning = move |a: &[Value]| {
                    let items = mapped(&a[0], &a[2], &a[3]);
                    answer(&a[3], Value::row(items.chunks(a[4].index()).map(|segment| reduce(&a[1], segment))))
                };
                (beside(View::Slice.of(&other)), Code::call(opening_to("reduce_segments"), arguments, meaning))
            }
            2 => {
                let (opening, to) = if is_frozen { (opening_to("scan"), &other) } else { (opening("scan"), &cell) };
                let arguments = [self.kernel(&of_cell, to), self.operator(to), environment, view];
                (vec![writable.of(to)], Code::call(opening, arguments, |a| scan(&a[1], &mapped(&a[0], &a[2], &a[3]))))
            }
            3 => {
                let arguments = [self.kernel(&of_cell, &cell), environment, view];
                (
                    vec![ty.clone()],
                    Code::call(opening("update"), arguments, |a| Value::row(mapped(&a[0], &a[1], &a[2]))),
                )
            }
            4 => {
                let (combines, indexing) = (self.choose.chance(60), Indexing::new(kind));
                let mut arguments = vec![self.kernel(&of_index, &Type::pair(&U32, &cell, false))];
                arguments.extend(combines.then(|| self.operator(&cell)));
                arguments.extend([environment, self.bulk_length(0), view]);
                let meaning = move |a: &[Value]| {
                    let [.., environment, count, view] = a else { unreachable!("there are more arguments") };
                    (0..count.index()).fold(view.clone(), |view, index| {
                        let entry = at(&a[0], environment, index);
                        let (place, new) = (&entry.opened().1[..1], entry.opened().1[1].clone());
                        indexing.observe(&view, place);
                        view.set(place, &if combines { a[1].apply(view.get(place)).apply(new) } else { new })
                    })
                };
                (
                    vec![ty.clone()],
                    Code::call(
                        indexing.mark() + &opening(if combines { "histogram" } else { "scatter" }),
                        arguments,
                        meaning,
                    ),
                )
            }
            5 => {
                let length = self.bulk_length(1);
                let fresh = self.tabulation(&other, &around, environment, length);
                (vec![ty.clone(), View::Slice.of(&other)], Code::tuple(vec![view, fresh]))
            }
            _ => {
                let (kernel, operator) = (self.kernel(&of_index, &other), self.operator(&other));
                let (from, to) = (Code::count(self.choose.below(40).saturating_sub(20)), self.bulk_length(0));
                let arguments = [kernel, operator, environment, from, to, self.leaf(&other)];
                let total = Code::call(format!("Range.reduce(~{other}, ~{around}, "), arguments, |a| {
                    let items: Vec<_> = (a[3].index()..a[4].index()).map(|index| at(&a[0], &a[2], index)).collect();
                    if items.is_empty() { a[5].clone() } else { reduce(&a[1], &items) }
                });
                (vec![ty.clone(), other.clone()], Code::tuple(vec![view, total]))
            }
        };
        self.bind(&types, value)
    }

    /// Now and then long enough for a back end to divide the work.
    fn bulk_length(&mut self, least: usize) -> Code {
        if let Some(length) = self.scope.length.filter(|_| self.choose.chance(80)) {
            return Code::variable(length);
        }
        let most = [20, 150, 1500][self.choose.weighted(&[3, 3, 1])];
        Code::count(least + self.choose.below(most))
    }
}
