//! Blocks, declarations and assignments.

use super::Writer;
use super::parts::Slot;
use super::scalars::{Typing, operators};
use super::scope::{Access, Local};
use super::syntax::{Block, Expr, Function, Statement, WHOLE, builtin, count};
use super::types::{Type, U32};
use super::views::Made;
use crate::generate::number::Number;

type Kind = fn(&mut Writer) -> Option<Block>;

/// Each kind of statement, its weight in a kernel's own block and in an inner one, and whether it is large.
const KINDS: [(Kind, usize, usize, bool); 18] = [
    (Writer::write_cell, 3, 30, false),
    (Writer::declare_scalar, 5, 8, false),
    (Writer::observe, 3, 5, false),
    (Writer::multiple_assignment, 2, 4, false),
    (Writer::open_record, 2, 2, false),
    (Writer::retype, 2, 2, false),
    (Writer::jump, 0, 8, false),
    (Writer::risk, 30, 30, false),
    (Writer::write_view, 16, 8, true),
    (Writer::declare_view, 16, 4, true),
    (Writer::hand_over, 6, 4, true),
    (Writer::split_and_join, 3, 1, true),
    (Writer::parallel_let, 2, 1, true),
    (Writer::if_statement, 4, 7, true),
    (Writer::match_statement, 3, 3, true),
    (Writer::for_loop, 14, 7, true),
    (Writer::while_loop, 4, 2, true),
    (Writer::parallel_for, 24, 7, true),
];

impl Writer {
    /// One statement, with any that it needs around it. A kind that does not suit the scope makes way for another.
    pub(super) fn statement(&mut self) -> Block {
        let weights = KINDS.map(|(_, outer, inner, is_large)| {
            usize::from(!is_large || self.has_room()) * if self.scope.depth == 0 { outer } else { inner }
        });
        let attempt = |this: &mut Self| {
            let (kind, .., is_large) = KINDS[this.choose.weighted(&weights)];
            let room = this.room;
            this.room -= usize::from(is_large);
            kind(this).or_else(|| {
                this.room = room;
                None
            })
        };
        (0..4).find_map(|_| self.part(attempt)).unwrap_or_default()
    }

    pub(super) fn statements(&mut self) -> Block {
        (0..1 + self.choose.weighted(&[5, 4, 1])).flat_map(|_| self.statement()).collect()
    }

    /// An inner block, which ends by absorbing its own variables.
    pub(super) fn block(&mut self, write: impl FnOnce(&mut Self) -> Block) -> Block {
        self.scoped(|this| {
            this.scope.depth += 1;
            let first = this.scope.locals.len();
            let mut block = write(this);
            if !matches!(block.last(), Some(Statement::Break | Statement::Continue | Statement::Return(_))) {
                block.extend(this.absorb_locals(first));
            }
            block
        })
    }

    pub(super) fn scalar_type(&mut self) -> Type {
        match self.choose.weighted(&[6, 3, 1]) {
            0 => Type::Number(self.number()),
            1 => self.cell(),
            _ => self.cell().list(),
        }
    }

    pub(super) fn declare_scalar(&mut self) -> Option<Block> {
        let (name, ty) = (self.name('x'), self.scalar_type());
        let statement = match self.choose.chance(35) {
            true => Statement::Annotated(name, ty.clone(), self.scalar(&ty, Typing::Wanted, 2)),
            // A negative whole literal needs no suffix.
            false if ty == Type::Number(Number::I32) && self.choose.chance(20) => {
                name.read().assign(self.whole_literal(Number::I32, -3, Typing::Wanted))
            }
            false => name.read().assign(self.scalar(&ty, Typing::Own, 2)),
        };
        self.scope.declare(name, &ty, Access::Write, &[]);
        Some(vec![statement])
    }

    /// An owned tensor, now and then as a field of a record.
    pub(super) fn declare_tensor(&mut self, depth: usize) -> Block {
        let (name, cell, rank) = (self.name('t'), self.cell(), 1 + self.choose.weighted(&[10, 8, 3, 1]));
        let (ty, shape) = (cell.view(rank, true), self.shape(rank));
        let tensor = self.owned(&cell, &shape, depth);
        if !self.choose.chance(10) {
            self.scope.declare(name, &ty, Access::Write, &shape);
            return vec![name.read().assign(tensor)];
        }
        let record = self.record(vec![U32, ty.clone()]);
        let value = Function::Record(record.clone()).of([self.scalar(&U32, Typing::Wanted, 1), tensor]);
        self.scope.declare(name, &record, Access::Write, &[]);
        self.scope.declare(name, &ty, Access::Write, &shape).path = name.read().field(1);
        vec![name.read().assign(value)]
    }

    fn declare_view(&mut self) -> Option<Block> {
        if self.choose.chance(50) {
            return Some(self.declare_tensor(2));
        }
        let (name, Made { value, ty, mut shape }) = (self.name('t'), self.derived(1));
        // Only an annotation can ask for a loan.
        let mut block = match !matches!(value, Expr::Call(..)) || self.choose.chance(20) {
            true => vec![Statement::Annotated(name, ty.clone(), value)],
            false => vec![name.read().assign(value)],
        };
        block.extend(self.measure(name, &mut shape));
        self.scope.declare(name, &ty, Access::Write, &shape);
        Some(block)
    }

    fn observe(&mut self) -> Option<Block> {
        self.scope.hash?;
        let ty = Type::Number(self.number());
        let value = self.scalar(&ty, Typing::Wanted, 2);
        Some(vec![self.absorb(&ty, value)?])
    }

    pub(super) fn writable_slots(&self, suits: impl Fn(&Local) -> bool) -> Vec<Slot> {
        let is_mutable = |local: &Local| local.access != Access::Read && (local.is_owned_view() || !local.ty.is_view());
        let mut slots = self.slots(|local| is_mutable(local) && suits(local));
        slots.retain(|slot| slot.local.is_writable() || slot.fields.is_empty());
        slots
    }

    /// A value for a slot. Assigning to a variable may change its type, so that gives no wanted type.
    fn value_for(&mut self, slot: &Slot, depth: usize) -> Expr {
        let is_variable = slot.fields.is_empty() && !slot.local.ty.is_view();
        self.scalar(&slot.ty, if is_variable { Typing::Own } else { Typing::Wanted }, depth)
    }

    fn write_cell(&mut self) -> Option<Block> {
        let slots = self.writable_slots(|_| true);
        let slot = self.among(&slots)?;
        Some(vec![self.write(&slot)])
    }

    pub(super) fn write(&mut self, slot: &Slot) -> Statement {
        let (target, depth) = (self.reach(slot, 1), 1 + self.choose.below(2));
        match (slot.local.access, slot.ty.number()) {
            (Access::Accumulate(name @ ("min" | "max")), Some(number)) => {
                let operand = self.scalar(&slot.ty, Typing::Wanted, depth);
                target.clone().assign(Function::Numeric(name, number).of([target, operand]))
            }
            (Access::Accumulate(symbol), Some(number)) => {
                Statement::Update(target, symbol, number, self.scalar(&slot.ty, Typing::Wanted, depth))
            }
            (Access::Write, Some(number)) if self.choose.chance(60) => {
                let symbol = self.choose.pick(operators(number));
                Statement::Update(target, symbol, number, self.right_operand(symbol, number, Typing::Wanted, depth))
            }
            _ => target.assign(self.value_for(slot, depth)),
        }
    }

    fn multiple_assignment(&mut self) -> Option<Block> {
        let slots = self.writable_slots(Local::is_writable);
        let first = self.among(&slots)?;
        let alike: Vec<_> = slots.iter().filter(|slot| slot.ty == first.ty).cloned().collect();
        let (targets, values) = if self.choose.chance(50) {
            let second = self.choose.pick(&alike);
            let pair = vec![self.reach(&first, 1), self.reach(&second, 1)];
            (pair.clone(), pair.into_iter().rev().collect())
        } else {
            let chosen: Vec<_> = (0..2 + self.choose.below(2)).filter_map(|_| self.among(&slots)).collect();
            chosen.iter().map(|slot| (self.reach(slot, 1), self.value_for(slot, 1))).unzip()
        };
        Some(vec![Statement::Assign { targets, values, is_parallel: false }])
    }

    /// Takes a record apart, which moves one that holds a tensor.
    fn open_record(&mut self) -> Option<Block> {
        let depth = Some(self.scope.depth);
        let may_move = |local: &Local| local.is_writable() && local.owner == depth;
        let record = self.local(|local| {
            !local.ty.fields().is_empty() && local.is_readable() && (local.ty.is_data() || may_move(local))
        })?;
        let tensor = self.local(|local| local.name == record.name && local.ty.is_view());
        let shape = tensor.map(|tensor| tensor.shape()).unwrap_or_default();
        if !record.ty.is_data() {
            self.scope.restrict(record.name, Access::Hidden);
        }
        let field = |ty: &Type| {
            let name = self.name('x');
            self.scope.declare(name, ty, Access::Write, if ty.is_view() { &shape } else { &[] });
            name.read()
        };
        let fields: Vec<_> = record.ty.fields().iter().map(field).collect();
        Some(vec![Function::Record(record.ty).of(fields).assign(record.path)])
    }

    /// Gives a variable another type, in the block that declared it.
    fn retype(&mut self) -> Option<Block> {
        let depth = Some(self.scope.depth);
        let local = self.local(|local| local.is_writable() && local.is_variable() && local.owner == depth)?;
        let (ty, value) = match &local.ty {
            Type::View { cell, rank, is_owned } => {
                (cell.view(*rank, !is_owned), builtin(if *is_owned { "freeze" } else { "thaw" }, [local.path.clone()]))
            }
            Type::Number(_) | Type::Bool => {
                let number = self.number();
                (Type::Number(number), Function::Conversion(number).of([local.path.clone()]))
            }
            _ => return None,
        };
        self.scope.restrict(local.name, Access::Hidden);
        self.scope.declare(local.name, &ty, Access::Write, &local.shape());
        Some(vec![local.path.assign(value)])
    }

    fn write_view(&mut self) -> Option<Block> {
        let local = self.local(|local| local.is_writable() && !local.shape().is_empty())?;
        if local.is_variable() && (local.ty.is_data() || self.choose.chance(20)) {
            return Some(vec![self.replace_view(&local)]);
        }
        let (cell, (target, shape)) = (local.ty.cell(), self.any_part(&local));
        let copied_into = match target.clone() {
            part @ Expr::Index(..) => part,
            whole => Expr::Index(Box::new(whole), vec![WHOLE]),
        };
        Some(vec![match (self.choose.weighted(&[4, 1, 2, 4, 2]), cell.number()) {
            (1, Some(_)) => copied_into.assign(self.scalar(cell, Typing::Wanted, 1)),
            (2, Some(number)) => {
                let symbol = self.choose.pick(operators(number));
                Statement::Update(target, symbol, number, self.right_operand(symbol, number, Typing::Wanted, 1))
            }
            (3, Some(number)) => {
                Statement::Update(target, self.whole_operator(number), number, self.view(cell, &shape, 1))
            }
            (4, Some(number)) => {
                Statement::Update(target, self.whole_operator(number), number, self.whole_arithmetic(number, &shape, 0))
            }
            _ => copied_into.assign(self.view(cell, &shape, 1)),
        }])
    }

    /// Assigns a whole variable another view of its shape, or swaps it with one.
    fn replace_view(&mut self, local: &Local) -> Statement {
        let (cell, shape) = (local.ty.cell(), local.shape());
        let is_alike = |other: &Local| other.ty == local.ty && other.shape() == shape && other.name != local.name;
        match self.local(|other| other.is_writable() && other.is_variable() && is_alike(other)) {
            Some(other) if self.choose.chance(70) => {
                let (a, b) = (local.path.clone(), other.path);
                Statement::Assign { targets: vec![a.clone(), b.clone()], values: vec![b, a], is_parallel: false }
            }
            _ if local.ty.is_data() => local.path.clone().assign(self.read_only(cell, &shape, 1)),
            _ => local.path.clone().assign(self.owned(cell, &shape, 2)),
        }
    }

    fn split_and_join(&mut self) -> Option<Block> {
        let whole = self.local(|local| local.is_writable() && local.is_owned_view() && local.is_variable())?;
        let (names, mut bounds) = ([self.name('t'), self.name('t')], whole.shape());
        let length = || builtin("len", [whole.path.clone()]);
        let (at, least) = match self.choose.chance(50) {
            true => (self.scalar(&U32, Typing::Wanted, 0).with("%", length().with("+", count(1))), 0),
            false => (length().with("/", count(2)), bounds[0].least / 2),
        };
        bounds[0].least = least;
        let halves = names.map(|name| name.read());
        let mut block = vec![Function::Tuple.of(halves.clone()).assign(builtin("split_at", [whole.path.clone(), at]))];
        self.scoped(|this| {
            // A loop must find the whole again when it goes on.
            (this.scope.may_break, this.scope.may_continue) = (false, false);
            this.scope.restrict(whole.name, Access::Hidden);
            // The scope is restored, so nothing here may move an outer variable for good.
            this.scope.depth += 1;
            let shapes = names.map(|name| {
                let mut shape = bounds.clone();
                block.extend(this.measure(name, &mut shape[..1]));
                this.scope.declare(name, &whole.ty, Access::Write, &shape).owner = None;
                shape
            });
            if this.choose.chance(40) {
                names.iter().for_each(|&name| this.scope.restrict(name, Access::Hidden));
                let calls = halves.iter().zip(&shapes).map(|(half, shape)| this.updated(half, whole.ty.cell(), shape));
                block.push(Statement::Assign { targets: halves.to_vec(), values: calls.collect(), is_parallel: true });
            } else {
                block.extend(this.block(Writer::statements));
            }
        });
        let [first, second] = halves;
        let joined = if self.choose.chance(20) { [second, first] } else { [first, second] };
        block.push(whole.path.assign(builtin("join", joined)));
        Some(block)
    }
}
