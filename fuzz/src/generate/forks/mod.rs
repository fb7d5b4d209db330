//! Fork trees over views, in the many spellings that make a parallel loop, and in some that nearly do.

mod keys;
mod matching;
mod node;

use std::rc::Rc;

use keys::Key;

use super::Generator;
use super::body::open;
use super::code::{Code, Let};
use super::definition::{Def, Mark};
use super::number::Number;
use super::types::{NAT, Type, U32, View};
use super::views::{Cut, get, parts_of, set};

const WORD: Number = Number::U32;

/// What ends the recursion, beside its depth.
#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Depth,
    /// The first view's extent.
    Size,
    /// A parameter.
    Count,
    /// Two parameters, its ends.
    Interval,
}

/// The parameters are a depth, the driver's, the keys, a frozen view, and the views.
struct Plan {
    cut: Cut,
    driver: Driver,
    branches: usize,
    /// The most cells that a leaf has, unless the depth drives.
    grain: usize,
    /// The cells of each view for one of the driver's.
    widths: Vec<usize>,
    keys: Vec<Key>,
    source: Type,
    views: Vec<Type>,
    /// Whether the views travel as one pair.
    is_packed: bool,
    value: Option<Type>,
}

impl Plan {
    fn first_key(&self) -> usize {
        1 + [0, 0, 1, 2][self.driver as usize]
    }

    fn first_view(&self) -> usize {
        self.first_key() + self.keys.len() + 1
    }

    fn results(&self) -> Vec<Type> {
        self.views.iter().cloned().chain(self.value.clone()).collect()
    }

    /// But for the depth.
    fn parameters(&self, is_packed: bool) -> Vec<(Mark, Type)> {
        let shared = vec![U32; self.first_key() - 1].into_iter().chain(self.keys.iter().map(|key| key.ty()));
        let views = if is_packed { vec![Type::tuple(&self.views)] } else { self.views.clone() };
        let shared = shared.chain([self.source.clone()]).map(|ty| (Mark::Reusable, ty));
        shared.chain(views.into_iter().map(|ty| (Mark::Once, ty))).collect()
    }

    fn packed(&self, views: Vec<Code>) -> Vec<Code> {
        if self.is_packed { vec![Code::tuple(views)] } else { views }
    }
}

impl Generator {
    /// A literal, or the same number in a form that the optimiser does not see through. It needs a `U32` in slot 0.
    pub(super) fn veiled(&mut self, number: usize, percent: usize) -> Code {
        let zero = WORD.verb("and", [Code::variable(0), Code::count(0)]);
        if self.choose.chance(percent) { WORD.verb("add", [Code::count(number), zero]) } else { Code::count(number) }
    }

    pub(super) fn some_cell(&mut self) -> Type {
        match self.choose.weighted(&[12, 1, 2, 1]) {
            0 => Type::Number(self.some_number()),
            1 => Type::boolean(),
            2 => Type::pair(&Type::Number(self.some_number()), &U32, true),
            _ => Type::maybe(&U32, true),
        }
    }

    fn plan(&mut self, cut: Cut, driver: Driver, views: Vec<Type>) -> (Plan, Code) {
        let branches = match (driver, cut) {
            (Driver::Depth, Cut::Halves) => self.choose.pick(&[2, 2, 2, 4]),
            (Driver::Depth, _) => self.choose.pick(&[2, 2, 2, 3, 4]),
            _ => 2,
        };
        let may_widen = matches!(driver, Driver::Count | Driver::Interval) && cut != Cut::Halves;
        let widths = views.iter().map(|_| if may_widen { self.choose.pick(&[1, 1, 1, 3]) } else { 1 }).collect();
        let (source, frozen) = self.source(&U32);
        let value = (views.is_empty() || self.choose.chance(35)).then(|| match self.choose.weighted(&[8, 2, 1]) {
            0 => Type::Number(self.some_number()),
            1 => Type::pair(&Type::Number(self.some_number()), &U32, true),
            _ => Type::list(&U32, true),
        });
        let keys = (0..self.choose.weighted(&[1, 6, 3])).map(|_| self.key()).collect();
        let (grain, is_packed) = (self.choose.pick(&[1, 1, 1, 2, 5]), views.len() > 1 && self.choose.chance(40));
        (Plan { cut, driver, branches, grain, widths, keys, source, views, is_packed, value }, frozen)
    }

    /// Runs a tree on views of its own.
    pub(super) fn tree_over_new_views(&mut self) -> Let {
        let cut = self.choose.pick(&[Cut::Halves, Cut::Along, Cut::Along, Cut::Rows, Cut::Columns]);
        if cut == Cut::Halves && self.choose.chance(25) {
            return self.tree_by_matching();
        }
        let kind = [View::Array, View::Slice, View::Tile, View::Tile][cut as usize];
        let views: Vec<_> = (0..self.choose.weighted(&[2, 6, 3])).map(|_| kind.of(&self.some_cell())).collect();
        let drivers = [Driver::Depth, Driver::Size, Driver::Count, Driver::Interval];
        let driver = drivers[self.choose.weighted(&[4, 2 * views.len().min(1), 2, 2])];
        let (plan, source) = self.plan(cut, driver, views);
        let depth = self.choose.below(if plan.branches == 2 { 6 } else { 3 });
        let extent = match cut {
            Cut::Halves => plan.branches.pow(depth as u32) * self.choose.pick(&[1, 1, 2, 8]),
            _ if self.choose.chance(if driver == Driver::Depth { 15 } else { 60 }) => 1 + self.choose.below(70),
            _ => plan.branches.pow(depth as u32) * self.choose.pick(&[1, 1, 2, 3, 5]),
        };
        let view = |(ty, width): (&Type, &usize)| {
            // Now and then a view is longer than the others.
            let extent = extent * width * if self.choose.chance(8) { 2 } else { 1 };
            let (cell, across) = (parts_of(ty).1, if kind == View::Tile { 1 + self.choose.below(3) } else { 1 });
            let length = self.veiled(extent * across, 30);
            let slice = self.slice_of(&cell, length);
            let (along, across) = (self.veiled(extent, 30), Code::count(across));
            match cut {
                Cut::Halves => super::views::reshape("Slice.to_array", &cell, slice),
                Cut::Along => slice,
                Cut::Rows => super::views::tile(&cell, slice, along, across),
                Cut::Columns => super::views::tile(&cell, slice, across, along),
            }
        };
        let views = plan.views.iter().zip(&plan.widths).map(view).collect();
        let enough = extent.next_power_of_two().ilog2() as usize;
        let depth = if driver == Driver::Depth { depth } else { self.choose.pick(&[32, enough + 1, enough, depth]) };
        let extent = self.veiled(extent, 30);
        self.run_tree(&plan, depth, extent, source, views)
    }

    /// Runs a tree that halves a slice of this length.
    pub(super) fn tree_over_slice(&mut self, slot: usize, length: Code) -> Let {
        let (ty, view) = (self.scope.type_of(slot), self.scope.take(slot));
        let driver = self.choose.pick(&[Driver::Size, Driver::Count, Driver::Interval]);
        let (plan, source) = self.plan(Cut::Along, driver, vec![ty]);
        self.run_tree(&Plan { widths: vec![1], ..plan }, 32, length, source, vec![view])
    }

    fn run_tree(&mut self, plan: &Plan, depth: usize, extent: Code, source: Code, views: Vec<Code>) -> Let {
        let result = Type::tuple(&plan.results());
        let leaf = self.define(plan.parameters(false), &result, |this, _| this.tree_leaf(plan));
        let differs = plan.driver != Driver::Depth && self.choose.chance(30);
        let spent = if differs {
            self.define(plan.parameters(false), &result, |this, _| this.tree_leaf(plan))
        } else {
            leaf.clone()
        };
        let parameters = [vec![(Mark::Reusable, NAT)], plan.parameters(plan.is_packed)].concat();
        let def = self.define(parameters, &result, |this, def| {
            let unpack = plan.is_packed.then(|| {
                let pair = this.scope.take(plan.first_view());
                this.bind(&plan.views, pair)
            });
            let views = this.newest_slots(plan.views.len());
            let arms = this.arms(2, |this, arm| {
                if arm == 0 {
                    return ("0n".to_owned(), this.call_leaf(plan, &spent, &views));
                }
                (format!("1n+{}", this.scope.declare(&NAT, true)), this.tree_node(plan, def, &leaf, views.clone()))
            });
            Code::cases(Code::variable(0), arms, open).after(Vec::from_iter(unpack))
        });
        let is_veiled = self.choose.chance(30);
        let depth =
            if is_veiled { super::number::to_nat(self.veiled(depth, 100)) } else { Number::Nat.literal(depth as i128) };
        let mut arguments = vec![depth];
        if plan.driver == Driver::Interval {
            let start = self.choose.pick(&[0, 0, 7, (1 << 31) - 20, (1 << 32) - 200]);
            let start = self.veiled(start, 30);
            arguments.extend([start.clone(), WORD.verb("add", [start, extent])]);
        } else if plan.driver == Driver::Count {
            arguments.push(extent);
        }
        arguments.extend(plan.keys.iter().map(|&key| self.first_key(key)));
        let call = self.call_with(&def, [arguments, vec![source], plan.packed(views)].concat());
        self.bind(&plan.results(), call)
    }

    fn newest_slots(&self, count: usize) -> Vec<usize> {
        (self.scope.variables.len() - count..self.scope.variables.len()).collect()
    }

    fn call_leaf(&mut self, plan: &Plan, leaf: &Rc<Def>, views: &[usize]) -> Code {
        let arguments = (1..plan.first_view()).chain(views.iter().copied()).map(|slot| self.scope.take(slot)).collect();
        self.call_with(leaf, arguments)
    }

    /// Its parameters are the tree's, but for the depth.
    fn tree_leaf(&mut self, plan: &Plan) -> Code {
        self.scope.is_plain = true;
        let source = plan.first_view() - 2;
        let index = self.leaf(&U32);
        let mut lets =
            vec![self.bind(&[parts_of(&plan.source).1], get(&plan.source, Code::variable(source), vec![index]))];
        let mut results = Vec::new();
        for (slot, ty) in (source + 1..).zip(&plan.views) {
            let (kind, cell) = parts_of(ty);
            let place = vec![Code::count(self.choose.pick(&[0, 0, 0, 1])); if kind == View::Tile { 2 } else { 1 }];
            let mut view = self.scope.take(slot);
            let way = self.choose.weighted(&[4, 3, 3, 1]);
            if way % 2 == 1 {
                lets.push(self.bind(&[ty.clone(), cell.clone()], get(ty, view, place.clone())));
                view = self.scope.take(self.scope.newest() - 1);
            }
            if way < 2 {
                view = set(ty, view, place, self.mixture(&cell));
            } else if way == 2 {
                // Its seed has all that the leaf is given.
                let seed = self.blend(WORD, 0);
                lets.push(self.bind(&[U32], seed));
                view = self.loop_over(&[slot], Some(source), false);
            }
            lets.push(self.bind(std::slice::from_ref(ty), view));
            results.push(self.scope.take(self.scope.newest()));
        }
        results.extend(plan.value.as_ref().map(|ty| self.mixture(ty)));
        Code::tuple(results).after(lets)
    }

    /// A value that depends on the numbers in scope.
    fn mixture(&mut self, ty: &Type) -> Code {
        if let Type::Number(number) = ty { self.blend(*number, 0) } else { self.introduction(ty, 2) }
    }
}
