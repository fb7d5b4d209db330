//! Arrays, slices and tiles: making, converting, lending, and fork trees that split and join them.

use super::Generator;
use super::body::open;
use super::code::{Code, Let};
use super::definition::Mark;
use super::number::Number;
use super::types::{NAT, Type, U32, View};
use super::value::{Value, give_up};
use super::wrapping::Indexing;

pub(super) fn parts_of(ty: &Type) -> (View, Type) {
    let Type::View(view, cell) = ty else { unreachable!("not a view") };
    (*view, (**cell).clone())
}

/// The same cells as another kind of view.
pub(super) fn reshape(name: &str, cell: &Type, view: Code) -> Code {
    Code::call(format!("{name}({cell}, "), [view], |a| Value::row(a[0].cells().to_vec()))
}

fn thawed(view: View) -> View {
    if view == View::Frozen { View::Array } else { View::Slice }
}

fn frozen(view: View) -> View {
    if view == View::Array { View::Frozen } else { View::FrozenSlice }
}

pub(super) fn tile(cell: &Type, slice: Code, rows: Code, columns: Code) -> Code {
    let meaning = |a: &[Value]| Value::View(a[0].cells().into(), a[2].index());
    Code::call(format!("Tile.from_slice({cell}, "), [slice, rows, columns], meaning)
}

/// What `filled` and `grown` give for these arguments.
pub(super) fn filled_cells(a: &[Value], length: usize) -> Value {
    Value::row((0..length).map(|index| a[0].apply(Value::count((a[2].index() + index) % (1 << 32)))))
}

/// A way to cut a view in two.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    Halves,
    Along,
    Rows,
    Columns,
}

impl Cut {
    pub fn extent(self, cell: &Type, view: Code) -> Code {
        let name = ["Array.size", "Slice.size", "Tile.rows", "Tile.columns"][self as usize];
        Code::call(format!("{name}({cell}, "), [view], move |a| {
            Value::pair(a[0].clone(), Value::count(if self == Cut::Rows { a[0].rows() } else { a[0].columns() }))
        })
    }

    pub fn split(self, cell: &Type, view: Code, at: Code) -> Code {
        let name = ["Array.halves", "Slice.split_at", "Tile.split_rows", "Tile.split_cols"][self as usize];
        let arguments = if self == Cut::Halves { vec![view] } else { vec![view, at] };
        Code::call(format!("{name}({cell}, "), arguments, move |a| {
            let (width, at) = (a[0].columns(), a.get(1).map_or(a[0].columns() / 2, Value::index));
            if at == 0 || at >= if self == Cut::Rows { a[0].rows() } else { width } {
                give_up();
            }
            let part = |is_first: bool| {
                let belongs =
                    |place: usize| (if self == Cut::Rows { place / width } else { place % width } < at) == is_first;
                let cells = a[0].cells().iter().enumerate().filter(|(place, _)| belongs(*place));
                let columns = if self == Cut::Rows {
                    width
                } else if is_first {
                    at
                } else {
                    width - at
                };
                Value::View(cells.map(|(_, cell)| cell.clone()).collect(), columns)
            };
            Value::pair(part(true), part(false))
        })
    }

    pub fn join(self, cell: &Type, first: Code, second: Code) -> Code {
        let name = ["Array.node", "Slice.join", "Tile.join_rows", "Tile.join_cols"][self as usize];
        Code::call(format!("{name}({cell}, "), [first, second], move |a| {
            let (first, second) = (&a[0], &a[1]);
            if self == Cut::Rows {
                return Value::View([first.cells(), second.cells()].concat().into(), first.columns());
            }
            if self == Cut::Halves && first.columns() != second.columns() || first.columns() > 2000 {
                give_up();
            }
            let rows = first.cells().chunks(first.columns()).zip(second.cells().chunks(second.columns()));
            let cells = rows.flat_map(|(left, right)| [left, right].concat());
            Value::View(cells.collect(), first.columns() + second.columns())
        })
    }
}

impl Generator {
    pub(super) fn least_view(&mut self, view: View, cell: &Type) -> Code {
        if view.is_frozen() {
            let writable = self.least_view(thawed(view), cell);
            return reshape(&format!("{:?}.freeze", thawed(view)), cell, writable);
        }
        let value = self.leaf(cell);
        if !cell.is_data() {
            return Code::operation("ALeaf{", [value], "}", |a| Value::row(a.to_vec()));
        }
        if view == View::Array {
            let depth = Number::Nat.literal(self.choose.below(5) as i128);
            let meaning = |a: &[Value]| Value::row(vec![a[1].clone(); 1 << a[0].index()]);
            return Code::call(format!("Array.new({cell}, "), [depth, value], meaning);
        }
        self.shaped(view, cell, 4, |_, length| {
            let meaning = |a: &[Value]| Value::row(vec![a[1].clone(); a[0].index()]);
            Code::call(format!("Slice.new({cell}, "), [Code::count(length), value], meaning)
        })
    }

    /// A slice or a tile of up to `side` squared cells. `slice` makes a slice of a given length.
    fn shaped(&mut self, view: View, cell: &Type, side: usize, slice: impl FnOnce(&mut Self, usize) -> Code) -> Code {
        if view == View::Slice {
            let length = 1 + self.choose.below(side * side);
            return slice(self, length);
        }
        let (rows, columns) = (1 + self.choose.below(side / 2), 1 + self.choose.below(side * 2));
        tile(cell, slice(self, rows * columns), Code::count(rows), Code::count(columns))
    }

    /// The template that `filled` takes.
    pub(super) fn filler(&mut self, cell: &Type) -> Code {
        let Type::Number(number) = cell else { return self.closed_function(&[U32], cell) };
        let noise = Number::U32.verb("mul", [Code::variable(0), Code::count(2654435761)]);
        let noise = Number::U32.verb("shrn", [noise, Number::Nat.literal(self.choose.pick(&[22, 27, 0]))]);
        Code::template(1, number.conversion(Number::U32, noise))
    }

    /// A view whose cells differ.
    pub(super) fn filled(&mut self, view: View, cell: &Type) -> Code {
        if view.is_frozen() {
            let writable = self.filled(thawed(view), cell);
            return reshape(&format!("{:?}.freeze", thawed(view)), cell, writable);
        }
        let (function, seed) = (self.filler(cell), self.word(0));
        let side = if matches!(cell, Type::Number(_)) { self.choose.pick(&[4, 6, 12]) } else { 3 };
        if view == View::Array {
            let depth = self.choose.below(side / 2 + 2);
            if !cell.is_data() {
                let arguments = [function, Number::Nat.literal(depth as i128), seed];
                return Code::call(format!("grown(~{cell}, "), arguments, move |a| filled_cells(a, 1 << depth));
            }
            let arguments = [function, Code::count(1 << depth), seed];
            let slice = Code::call(format!("filled(~{cell}, "), arguments, move |a| filled_cells(a, 1 << depth));
            return reshape("Slice.to_array", cell, slice);
        }
        self.shaped(view, cell, side, |_, length| {
            Code::call(format!("filled(~{cell}, "), [function, Code::count(length), seed], move |a| {
                filled_cells(a, length)
            })
        })
    }

    pub(super) fn view(&mut self, view: View, cell: &Type, depth: usize) -> Code {
        let ty = view.of(cell);
        if view.is_frozen() {
            let writable = self.expression(&thawed(view).of(cell), depth + 1);
            return reshape(&format!("{:?}.freeze", thawed(view)), cell, writable);
        }
        let (is_data, is_held) = (usize::from(cell.is_data()), self.some_variable(|held| *held == ty).is_some());
        let fills = usize::from(cell.is_closed()) * if is_held { 1 } else { 12 };
        let (flat, slices) = (is_data * usize::from(view != View::Tile), usize::from(view == View::Slice));
        match self.choose.weighted(&[4, fills, flat, slices, flat]) {
            0 => {
                let old = self.expression(&ty, depth);
                self.write(&ty, old, depth)
            }
            1 => self.filled(view, cell),
            2 => reshape(&format!("{view:?}.thaw"), cell, self.expression(&frozen(view).of(cell), depth)),
            3 => match self.choose.chance(50) {
                true => reshape("Tile.to_slice", cell, self.expression(&View::Tile.of(cell), depth)),
                false => reshape("Slice.from_array", cell, self.expression(&View::Array.of(cell), depth)),
            },
            _ if view == View::Slice => Cut::Along.join(cell, self.expression(&ty, depth), self.expression(&ty, depth)),
            _ => self.scoped(|this| {
                let original = this.expression(&ty, depth);
                let twins = this.bind(&[ty.clone(), ty.clone()], clone(&ty, original));
                let [first, second] = [1, 0].map(|age| this.scope.take(this.scope.newest() - age));
                Cut::Halves.join(cell, this.write(&ty, first, 0), second).after(vec![twins])
            }),
        }
    }

    fn indices(&mut self, view: View, depth: usize) -> Vec<Code> {
        (0..if view == View::Tile { 2 } else { 1 }).map(|_| self.word(depth.min(1))).collect()
    }

    fn write(&mut self, ty: &Type, view: Code, depth: usize) -> Code {
        let (kind, cell) = parts_of(ty);
        set(ty, view, self.indices(kind, depth), self.expression(&cell, depth))
    }

    /// Does something with the view in `slot`, and binds what comes of it.
    pub(super) fn view_statement(&mut self, slot: usize, depth: usize) -> Let {
        let ty = self.scope.type_of(slot);
        let ((kind, cell), view) = (parts_of(&ty), self.scope.take(slot));
        let has_bulk = kind != View::Tile && cell.is_data() && cell.is_closed() && self.has_room_for_loops();
        if has_bulk && self.choose.chance(30) {
            return self.bulk_statement(&ty, view);
        }
        if kind.is_frozen() {
            let value = get(&ty, view, self.indices(kind, depth));
            return self.bind(&[cell], value);
        }
        let is_data = usize::from(cell.is_data());
        let loops = is_data * usize::from(self.has_room_for_loops());
        let flat = is_data * usize::from(kind != View::Tile);
        let (types, value) = match self.choose.weighted(&[2, is_data, flat, 2 * flat, 10 * loops, 4 * loops]) {
            0 => (
                vec![ty.clone(), cell.clone()],
                swap(&ty, view, self.indices(kind, depth), self.expression(&cell, depth)),
            ),
            1 => (vec![ty.clone(), cell], get(&ty, view, self.indices(kind, depth))),
            2 => (vec![ty.clone(), ty.clone()], clone(&ty, view)),
            3 => {
                let result = self.some_type(false);
                let reader = self.scoped(|this| {
                    let binder = this.scope.declare(&frozen(kind).of(&cell), true);
                    Code::lambda(&binder, this.body(&result, depth + 1))
                });
                let meaning = |a: &[Value]| Value::pair(a[0].clone(), a[1].apply(a[0].clone()));
                (
                    vec![ty, result.clone()],
                    Code::call(format!("{kind:?}.lend({cell}, {result}, "), [view, reader], meaning),
                )
            }
            4 => return self.loop_statement(slot),
            _ => (vec![ty.clone()], self.fork_tree(&ty, view)),
        };
        self.bind(&types, value)
    }

    /// Splits a view again and again, runs a loop at each leaf, and joins the parts, now and then crossed over.
    fn fork_tree(&mut self, ty: &Type, view: Code) -> Code {
        let (kind, cell) = parts_of(ty);
        let cut = match kind {
            View::Array => Cut::Halves,
            View::Slice => Cut::Along,
            _ => self.choose.pick(&[Cut::Rows, Cut::Columns]),
        };
        let (source_type, source) = self.source(&cell);
        let parameters =
            vec![(Mark::Once, NAT), (Mark::Reusable, U32), (Mark::Reusable, source_type), (Mark::Once, ty.clone())];
        let (key, source_slot, whole) = (1, 2, 3);
        let def = self.define(parameters, ty, |this, def| {
            let (levels, view) = (this.scope.take(0), this.scope.take(whole));
            let leaf = this.scoped(|this| this.loop_over(&[whole], Some(source_slot), true));
            let (lower, word) = (this.scope.declare(&NAT, true), Number::U32);
            let levels_left = this.scope.newest();
            let measure = this.bind(&[ty.clone(), U32], cut.extent(&cell, view));
            let [view, extent] = [1, 0].map(|age| this.scope.take(this.scope.newest() - age));
            let is_small = word.comparison("lt", [extent.clone(), Code::count(2)]);
            let at = word.verb("inc", [word.verb("mod", [this.word(1), word.verb("sub", [extent, Code::count(1)])])]);
            let split = this.bind(&[ty.clone(), ty.clone()], cut.split(&cell, view.clone(), at));
            let branches = [1, 0].map(|age| {
                let key = word.verb("add", [word.verb("shl", [Code::variable(key)]), Code::count(1 - age)]);
                let part = this.scope.take(this.scope.newest() - age);
                this.call_with(def, vec![Code::variable(levels_left), key, Code::variable(source_slot), part])
            });
            let fork = this.fork(&[ty.clone(), ty.clone()], branches.into());
            let ages = if this.choose.chance(15) { [0, 1] } else { [1, 0] };
            let [first, second] = ages.map(|age| Code::variable(this.scope.newest() - age));
            let node = Code::choice(is_small, view, cut.join(&cell, first, second).after(vec![split, fork]));
            Code::cases(levels, vec![("0n".into(), leaf), (format!("1n+{lower}"), node.after(vec![measure]))], open)
        });
        let arguments = vec![Number::Nat.literal(1 + self.choose.below(3) as i128), self.word(1), source, view];
        self.call_with(&def, arguments)
    }

    /// A frozen view for a kernel to read, and its type. That is closed, as a template's argument must be.
    pub(super) fn source(&mut self, cell: &Type) -> (Type, Code) {
        let fits = |ty: &Type| matches!(ty, Type::View(view, _) if view.is_frozen()) && ty.is_closed();
        if let Some(slot) = self.some_variable(fits) {
            return (self.scope.type_of(slot), self.scope.take(slot));
        }
        let view = self.choose.pick(&[View::Frozen, View::FrozenSlice]);
        let cell =
            if cell.is_closed() && !self.choose.chance(30) { cell.clone() } else { Type::Number(self.some_number()) };
        (view.of(&cell), self.filled(view, &cell))
    }
}

fn access(verb: &str, ty: &Type, arguments: Vec<Vec<Code>>, meaning: impl Fn(&[Value]) -> Value + 'static) -> Code {
    let (kind, cell) = parts_of(ty);
    let (indexing, indices) = (Indexing::new(kind), arguments.get(1).map_or(0, Vec::len));
    Code::call(format!("{}{kind:?}.{verb}({cell}, ", indexing.mark()), arguments.concat(), move |a| {
        indexing.observe(&a[0], &a[1..1 + indices]);
        meaning(a)
    })
}

/// Gives the cell alone if the view is frozen.
pub(super) fn get(ty: &Type, view: Code, indices: Vec<Code>) -> Code {
    let is_frozen = ty.is_data();
    access("get", ty, vec![vec![view], indices], move |a| {
        if is_frozen { a[0].get(&a[1..]) } else { Value::pair(a[0].clone(), a[0].get(&a[1..])) }
    })
}

pub(super) fn set(ty: &Type, view: Code, indices: Vec<Code>, cell: Code) -> Code {
    let end = 1 + indices.len();
    access("set", ty, vec![vec![view], indices, vec![cell]], move |a| a[0].set(&a[1..end], &a[end]))
}

pub(super) fn swap(ty: &Type, view: Code, indices: Vec<Code>, cell: Code) -> Code {
    let end = 1 + indices.len();
    let meaning = move |a: &[Value]| Value::pair(a[0].set(&a[1..end], &a[end]), a[0].get(&a[1..end]));
    access("swap", ty, vec![vec![view], indices, vec![cell]], meaning)
}

fn clone(ty: &Type, view: Code) -> Code {
    access("clone", ty, vec![vec![view]], |a| Value::pair(a[0].clone(), a[0].clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::choices::Chooser;

    #[test]
    fn a_source_never_mentions_a_type_parameter() {
        for seed in 0..20 {
            let mut generator = Generator::new(Chooser::random(seed));
            generator.scope.declare(&View::Frozen.of(&Type::Variable), true);
            let (ty, _) = generator.source(&Type::Variable);
            assert!(ty.is_closed(), "{ty}");
        }
    }
}
