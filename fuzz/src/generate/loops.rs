//! Counted loops over views, with indices that wrap, overlap, run backwards and depend on the cells.

use std::rc::Rc;

use super::Generator;
use super::body::open;
use super::code::{Code, Let};
use super::definition::{Def, Mark};
use super::number::{Number, natural_below};
use super::types::{NAT, Type, U32, View};
use super::views::{get, parts_of, set, swap};

/// The slots of a loop's parameters, after its count: two indices that move, a number that does not, and a frozen view.
/// Its state follows: the views that it writes, and perhaps a total.
const INDICES: [usize; 2] = [1, 2];
const INVARIANT: usize = 3;
const SOURCE: usize = 4;
const STATE: usize = 5;

const WORD: Number = Number::U32;

/// A loop whose body is being generated.
#[derive(Clone)]
struct Loop {
    def: Rc<Def>,
    /// The slot of the count less one.
    left: usize,
    /// The slots that now hold the state. No other code may use the views among them.
    state: Vec<usize>,
    may_nest: bool,
}

impl Generator {
    pub(super) fn has_room_for_loops(&self) -> bool {
        self.depth_of_defs < 4
    }

    /// Runs a loop on the view in `slot`, which has been taken, and perhaps on another and a total.
    pub(super) fn loop_statement(&mut self, slot: usize) -> Let {
        let mut state = vec![slot];
        let is_writable = |ty: &Type| matches!(ty, Type::View(view, cell) if !view.is_frozen() && cell.is_data());
        for is_wanted in [is_writable, |ty: &Type| matches!(ty, Type::Number(_))] {
            if let Some(other) = self.some_variable(is_wanted).filter(|_| self.choose.chance(45)) {
                self.scope.take(other);
                state.push(other);
            }
        }
        let (types, value) = (self.types_in(&state), self.loop_over(&state, None, true));
        self.bind(&types, value)
    }

    fn types_in(&self, slots: &[usize]) -> Vec<Type> {
        slots.iter().map(|&slot| self.scope.type_of(slot)).collect()
    }

    /// The call of a new loop, which gives a tuple of its state.
    pub(super) fn loop_over(&mut self, state: &[usize], source: Option<usize>, is_outer: bool) -> Code {
        let types = self.types_in(state);
        let (source_type, source) = match source {
            Some(slot) => (self.scope.type_of(slot), Code::variable(slot)),
            None => self.source(&parts_of(&types[0]).1),
        };
        let may_nest = is_outer && self.choose.chance(20);
        let mut parameters = vec![(Mark::Once, NAT)];
        let rest = [U32, U32, U32, source_type].into_iter().chain(types.clone());
        parameters.extend(rest.map(|ty| (if ty.is_data() { Mark::Reusable } else { Mark::Once }, ty)));
        let def = self.define(parameters, &Type::tuple(&types), |this, def| {
            this.scope.is_plain = !this.choose.chance(15);
            let (count, state) = (this.scope.take(0), Vec::from_iter(STATE..STATE + types.len()));
            let done = Code::tuple(state.iter().map(|&slot| this.scope.take(slot)).collect());
            let binder = this.scope.declare(&NAT, true);
            let body = this.iteration(Loop { def: def.clone(), left: this.scope.newest(), state, may_nest }, true);
            Code::cases(count, vec![("0n".into(), done), (format!("1n+{binder}"), body)], open)
        });
        let most = if may_nest { 8 } else { self.choose.pick(&[10, 40, 40, 160]) };
        let count = match self.choose.chance(40) {
            true => natural_below(most, self.word(1)),
            false => Number::Nat.literal(1 + self.choose.below(most) as i128),
        };
        let mut arguments = vec![count, self.start(), self.start(), self.start(), source];
        arguments.extend(state.iter().copied().map(Code::variable));
        self.call_with(&def, arguments)
    }

    /// The first value of an index: small, about to overflow, or unknown.
    fn start(&mut self) -> Code {
        match self.choose.weighted(&[3, 3, 1, 1, 4]) {
            0 => Code::count(0),
            1 => Code::count(self.choose.below(20)),
            2 => Code::count((1 << 32) - 1 - self.choose.below(40)),
            3 => Code::count((1 << 31) - self.choose.below(40)),
            _ => self.word(1),
        }
    }

    fn iteration(&mut self, mut this: Loop, may_branch: bool) -> Code {
        let mut lets = Vec::new();
        for _ in 0..self.choose.weighted(&[1, 4, 3, 2]) {
            lets.push(self.part(|generator| generator.read(&mut this)));
        }
        if this.may_nest {
            let (types, inner) = (self.types_in(&this.state), self.loop_over(&this.state, Some(SOURCE), false));
            lets.push(self.bind(&types, inner));
            this.state = Vec::from_iter(self.scope.variables.len() - types.len()..self.scope.variables.len());
            this.state.iter().for_each(|&slot| drop(self.scope.take(slot)));
            this.may_nest = false;
        }
        if may_branch && self.choose.chance(15) {
            let (condition, leaves) = (self.condition(1), self.choose.chance(25));
            let arm = |generator: &mut Self, index| match index {
                1 if leaves => Code::tuple(this.state.iter().copied().map(Code::variable).collect()),
                _ => generator.iteration(this.clone(), false),
            };
            return self.either(condition, arm).after(lets);
        }
        for index in 0..this.state.len() {
            for _ in 0..self.choose.weighted(&[1, 8, 2]) {
                lets.push(self.part(|generator| generator.update(&mut this, index)));
                lets.extend(self.choose.chance(10).then(|| self.part(|generator| generator.read(&mut this))));
            }
        }
        let mut arguments = vec![Code::variable(this.left), self.advance(INDICES[0]), self.advance(INDICES[1])];
        arguments.extend([INVARIANT, SOURCE].into_iter().chain(this.state).map(Code::variable));
        self.call_with(&this.def, arguments).after(lets)
    }

    /// Binds a new value of one part of the state, and perhaps a cell after it.
    fn rebind(&mut self, slot: &mut usize, cell: Option<Type>, value: Code) -> Let {
        let types: Vec<_> = [self.scope.type_of(*slot)].into_iter().chain(cell).collect();
        *slot = self.scope.variables.len();
        let statement = self.bind(&types, value);
        self.scope.take(*slot);
        statement
    }

    fn read(&mut self, this: &mut Loop) -> Let {
        let index = self.choose.below(this.state.len());
        let is_own = matches!(self.scope.type_of(this.state[index]), Type::View(..)) && self.choose.chance(55);
        let slot = if is_own { this.state[index] } else { SOURCE };
        let ty = self.scope.type_of(slot);
        let (cell, value) = (parts_of(&ty).1, get(&ty, Code::variable(slot), self.place(this, &ty)));
        if is_own { self.rebind(&mut this.state[index], Some(cell), value) } else { self.bind(&[cell], value) }
    }

    fn update(&mut self, this: &mut Loop, index: usize) -> Let {
        let (ty, old) = (self.scope.type_of(this.state[index]), Code::variable(this.state[index]));
        let (cell, value) = match &ty {
            Type::Number(number) => {
                (None, number.verb(self.choose.pick(number.binary_verbs()), [old, self.blend(*number, this.left + 1)]))
            }
            _ => {
                let cell = parts_of(&ty).1;
                let place = self.place(this, &ty);
                let new = if let Type::Number(number) = cell {
                    self.blend(number, this.left + 1)
                } else {
                    self.expression(&cell, 1)
                };
                if self.choose.chance(10) {
                    (Some(cell), swap(&ty, old, place, new))
                } else {
                    (None, set(&ty, old, place, new))
                }
            }
        };
        self.rebind(&mut this.state[index], cell, value)
    }

    fn advance(&mut self, slot: usize) -> Code {
        let index = Code::variable(slot);
        match self.choose.weighted(&[12, 3, 2, 1, 1, 1]) {
            0 => WORD.verb("inc", [index]),
            1 => WORD.verb("add", [index, self.constant()]),
            2 => WORD.verb("sub", [index, Code::count(1 + self.choose.below(2))]),
            3 => index,
            4 => WORD.verb("add", [Code::variable(INDICES[0] + INDICES[1] - slot), Code::count(1)]),
            _ => WORD.verb("mod", [WORD.verb("inc", [index]), self.constant()]),
        }
    }

    fn place(&mut self, this: &Loop, ty: &Type) -> Vec<Code> {
        (0..if parts_of(ty).0 == View::Tile { 2 } else { 1 }).map(|_| self.index(this, 2)).collect()
    }

    /// A number that is the same in every iteration.
    fn constant(&mut self) -> Code {
        match self.choose.weighted(&[8, 2, 2]) {
            0 => Code::count(1 + self.choose.below(9)),
            1 => Code::count(self.choose.pick(&[0, 16, 31, 64, 100, 1 << 30, 1 << 31, (1 << 32) - 1])),
            _ => Code::variable(INVARIANT),
        }
    }

    fn index(&mut self, this: &Loop, depth: usize) -> Code {
        self.part(|generator| {
            let (more, inner) = (depth.min(1), depth.saturating_sub(1));
            match generator.choose.weighted(&[12, 3, 1, 1, 1, 7 * more, 5 * more, 2 * more, 2 * more, more]) {
                0 => Code::variable(INDICES[0]),
                1 => Code::variable(INDICES[1]),
                2 => WORD.conversion(Number::Nat, Code::variable(this.left)),
                3 => generator.constant(),
                4 => generator.word(1),
                5 => {
                    let mut operands = [generator.index(this, inner), generator.constant()];
                    operands.rotate_left(generator.choose.weighted(&[4, 1]));
                    WORD.verb(generator.choose.pick(&["add", "sub"]), operands)
                }
                6 => {
                    let verb = generator.choose.pick(&["mul", "mod", "div", "mul", "mod", "min", "max", "xor", "or"]);
                    WORD.verb(verb, [generator.index(this, inner), generator.constant()])
                }
                7 => {
                    let mask = generator.choose.pick(&[7, 1, 3, 15, 63, 6, 0xffff_fff0, 0xffff_ffff]);
                    WORD.verb("and", [generator.index(this, inner), Code::count(mask)])
                }
                8 => {
                    let verb = generator.choose.pick(&["add", "sub", "add", "mul"]);
                    WORD.verb(verb, [generator.index(this, inner), generator.index(this, inner)])
                }
                _ => {
                    let count = Number::Nat.literal(generator.choose.pick(&[1, 2, 3, 31, 32]));
                    WORD.verb(generator.choose.pick(&["shrn", "shln"]), [generator.index(this, inner), count])
                }
            }
        })
    }
}
