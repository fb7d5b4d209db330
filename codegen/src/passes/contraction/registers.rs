//! The innermost work of a contraction: a batch of terms for one block of sums, in vector registers.

use bend_net::Prim;
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::block::{Tables, in_order};
use super::layout::{LEAF, Layout};
use super::shape::{Contraction, Node};
use crate::ir::{Builder, Exit, For, Level, Op, Operand, Type, prim};

const ZERO: Operand = Operand::index(0);
const ONE: Operand = Operand::index(1);

#[derive(Clone, Copy)]
pub struct Batch {
    pub number: Operand,
    pub count: Operand,
    pub is_last: Operand,
}

pub struct Registers<'a> {
    pub contraction: &'a Contraction<'a>,
    pub layout: &'a Layout,
    /// By row and term.
    pub left: Tables,
    /// By term, and by column of the strip.
    pub right: Tables,
    /// By row and column: a table for each sum, and for a tree as many again for each further level.
    pub sums: Tables,
    /// For a tree: by subtree, and by lane of each row.
    subtrees: Option<Tables>,
}

/// Where a term's operands are.
#[derive(Clone, Copy)]
struct Places {
    left: Operand,
    right: Operand,
}

/// One vector of results, in the term that is so many after that of the places.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    row: i64,
    vector: i64,
    term: i64,
}

/// What has been computed of some terms.
struct Terms<'t> {
    places: Places,
    olds: &'t [Operand],
    values: FxHashMap<(usize, Position), Operand>,
}

impl<'a> Registers<'a> {
    pub fn new(b: &mut Builder, contraction: &'a Contraction, layout: &'a Layout) -> Registers<'a> {
        let (update, sums) = (&contraction.update, contraction.sums.len());
        let mut tables = |count, rows, columns| Tables::new(b, layout, count, rows, layout.pitch(columns));
        Registers {
            contraction,
            layout,
            left: tables(update.left.len(), layout.block_rows, layout.batch),
            right: tables(update.right.len(), layout.batch, layout.strip),
            sums: tables(sums * layout.levels as usize, layout.block_rows, layout.block_columns),
            subtrees: contraction
                .combine
                .as_ref()
                .map(|_| tables(sums, layout.batch / LEAF + LEAF, layout.rows * layout.lanes)),
        }
    }

    fn vector(&self) -> Type {
        Type::Vector(self.contraction.scalar, self.layout.lanes as u8)
    }

    fn operate(&self, b: &mut Builder, operator: Prim, args: &[Operand]) -> Operand {
        b.op(Op::Prim(prim(self.contraction.scalar, operator.verb())), args, self.vector())
    }

    pub fn broadcast(&self, b: &mut Builder, number: Operand) -> Operand {
        let number = b.cast(number, self.layout.cell);
        b.op(Op::Pack, &vec![number; self.layout.lanes as usize], self.vector())
    }

    /// The sum, the row and the vector of each register.
    fn each(&self) -> impl Iterator<Item = (usize, i64, i64)> + use<> {
        iproduct!(0..self.contraction.sums.len(), 0..self.layout.rows, 0..self.layout.vectors)
    }

    pub fn add_terms(&self, b: &mut Builder, batch: Batch, row: Operand, column: Operand, in_strip: Operand) {
        let places = |b: &mut Builder, term| Places {
            left: self.left.place(b, row, term),
            right: self.right.place(b, term, in_strip),
        };
        let place = self.sums.place(b, row, column);
        if let Some((subtrees, operators)) = self.subtrees.zip(self.contraction.combine.as_deref()) {
            let trees = Trees { registers: self, subtrees, operators };
            trees.of_batch(b, batch.count, places);
            return trees.carry(b, batch, place);
        }
        let distances = self
            .each()
            .map(|(sum, row, vector)| self.sums.distance(sum, row, vector * self.layout.lanes))
            .collect_vec();
        let firsts = distances.iter().map(|&distance| self.sums.load(b, place, distance, self.vector())).collect_vec();
        let attributes = For { level: Level::Superword, is_entered: true, ..For::default() };
        let lasts = b.for_loop(attributes, batch.count, &firsts, |b, term, olds| {
            let mut terms = Terms { places: places(b, term), olds, values: FxHashMap::default() };
            // Each step of a sum is taken in all the registers before the next, so that few operands are live at once.
            let nodes = &self.contraction.update.nodes;
            for node in (0..nodes.len()).filter(|&node| self.uses_sum(node)) {
                for (row, vector) in iproduct!(0..self.layout.rows, 0..self.layout.vectors) {
                    self.value(b, &mut terms, node, Position { row, vector, term: 0 });
                }
            }
            let roots = &self.contraction.update.roots;
            self.each()
                .map(|(sum, row, vector)| self.value(b, &mut terms, roots[sum], Position { row, vector, term: 0 }))
                .collect()
        });
        distances.into_iter().zip(lasts).for_each(|(distance, last)| self.sums.store(b, place, distance, last));
    }

    fn uses_sum(&self, node: usize) -> bool {
        let mut uses = Vec::new();
        for own in &self.contraction.update.nodes[..=node] {
            uses.push(match own {
                Node::Prim(_, args) => args.iter().any(|&arg| uses[arg]),
                own => matches!(own, Node::Sum(_)),
            });
        }
        uses[node]
    }

    fn value(&self, b: &mut Builder, terms: &mut Terms, node: usize, at: Position) -> Operand {
        let (layout, own) = (self.layout, &self.contraction.update.nodes[node]);
        let at = match own {
            Node::Left(_) => Position { vector: 0, ..at },
            Node::Right(_) => Position { row: 0, ..at },
            _ => at,
        };
        if let Some(&value) = terms.values.get(&(node, at)) {
            return value;
        }
        let value = match *own {
            Node::Sum(sum) => terms.olds[((sum as i64 * layout.rows + at.row) * layout.vectors + at.vector) as usize],
            Node::Fixed(number) => self.broadcast(b, number),
            Node::Left(table) => {
                let number =
                    self.left.load(b, terms.places.left, self.left.distance(table, at.row, at.term), layout.cell);
                self.broadcast(b, number)
            }
            Node::Right(table) => {
                let distance = self.right.distance(table, at.term, at.vector * layout.lanes);
                self.right.load(b, terms.places.right, distance, self.vector())
            }
            Node::Prim(prim, ref args) => {
                let args = args.iter().map(|&arg| self.value(b, terms, arg, at)).collect_vec();
                self.operate(b, prim, &args)
            }
        };
        terms.values.insert((node, at), value);
        value
    }
}

/// Sums in the fixed bracketing. Combining neighbours in pairs, with an odd one left for the next round, gives just that.
struct Trees<'t> {
    registers: &'t Registers<'t>,
    subtrees: Tables,
    operators: &'t [Prim],
}

impl Trees<'_> {
    fn combine(&self, b: &mut Builder, sum: usize, left: Operand, right: Operand) -> Operand {
        self.registers.operate(b, self.operators[sum], &[left, right])
    }

    fn distance(&self, sum: usize, subtree: i64, row: i64) -> Operand {
        self.subtrees.distance(sum, subtree, row * self.registers.layout.lanes)
    }

    /// Leaves the tree of a batch's terms as the first subtree.
    fn of_batch(&self, b: &mut Builder, count: Operand, places: impl Fn(&mut Builder, Operand) -> Places) {
        let (whole, rest) =
            (b.prim("div", &[count, Operand::index(LEAF)]), b.prim("mod", &[count, Operand::index(LEAF)]));
        let done = b.sub(count, rest);
        for (subtrees, size, first_subtree, first_term) in [(whole, LEAF, ZERO, ZERO), (rest, 1, whole, done)] {
            in_order(b, subtrees, |b, number| {
                let (start, subtree) = (b.mul(number, Operand::index(size)), b.add(first_subtree, number));
                let (term, place) = (b.add(first_term, start), self.subtrees.place(b, subtree, ZERO));
                let mut terms = Terms { places: places(b, term), olds: &[], values: FxHashMap::default() };
                for (sum, row, vector) in self.registers.each() {
                    let tree = self.tree(b, &mut terms, sum, Position { row, vector, term: 0 }, size);
                    self.subtrees.store(b, place, self.distance(sum, 0, row), tree);
                }
            });
        }
        self.fold(b, whole, rest);
        let all = b.div_ceil(count, Operand::index(LEAF));
        self.fold(b, ZERO, all);
    }

    fn tree(&self, b: &mut Builder, terms: &mut Terms, sum: usize, at: Position, size: i64) -> Operand {
        if size == 1 {
            return self.registers.value(b, terms, self.registers.contraction.update.roots[sum], at);
        }
        let [left, right] =
            [0, size / 2].map(|skipped| self.tree(b, terms, sum, Position { term: at.term + skipped, ..at }, size / 2));
        self.combine(b, sum, left, right)
    }

    /// Combines so many subtrees into the first of them. Each round doubles the distance between those that are left.
    fn fold(&self, b: &mut Builder, first: Operand, count: Operand) {
        let vector = self.registers.vector();
        b.repeat(&[ONE, count], |b, state| {
            let (apart, left) = (state[0], state[1]);
            let is_done = b.prim("is_le", &[left, ONE]);
            b.leave_if(is_done, Exit::Break, state.to_vec());
            let (pairs, step) = (b.prim("div", &[left, Operand::index(2)]), b.add(apart, apart));
            in_order(b, pairs, |b, pair| {
                let before = b.mul(pair, step);
                let own = b.add(first, before);
                let other = b.add(own, apart);
                let places = [own, other].map(|subtree| self.subtrees.place(b, subtree, ZERO));
                for (sum, row, _) in self.registers.each() {
                    let [left, right] =
                        places.map(|place| self.subtrees.load(b, place, self.distance(sum, 0, row), vector));
                    let both = self.combine(b, sum, left, right);
                    self.subtrees.store(b, places[0], self.distance(sum, 0, row), both);
                }
            });
            vec![step, b.sub(left, pairs)]
        });
    }

    /// Adds a batch's tree to those before it, as one is added to a binary number. The last takes in all, at level 0.
    fn carry(&self, b: &mut Builder, batch: Batch, place: Operand) {
        let Registers { sums: tables, contraction, .. } = self.registers;
        let (vector, each) = (self.registers.vector(), self.registers.each().collect_vec());
        let at_level = |b: &mut Builder, level| {
            let before = b.mul(level, tables.distance(contraction.sums.len(), 0, 0));
            b.add(place, before)
        };
        let own = each.iter().map(|&(sum, row, _)| self.subtrees.load(b, ZERO, self.distance(sum, 0, row), vector));
        let first = [ZERO, batch.number].into_iter().chain(own).collect_vec();
        let last = b.repeat(&first, |b, state| {
            let (level, digits, trees) = (state[0], state[1], &state[2..]);
            let digit = b.prim("and", &[digits, ONE]);
            let wanted = b.select(batch.is_last, digits, digit);
            let [is_done, is_empty] = [wanted, digit].map(|number| b.prim("is_eq", &[number, ZERO]));
            b.leave_if(is_done, Exit::Break, state.to_vec());
            let earlier = |b: &mut Builder| {
                let place = at_level(b, level);
                let combine = |(&(sum, row, _), &tree)| {
                    let earlier = tables.load(b, place, tables.distance(sum, row, 0), vector);
                    self.combine(b, sum, earlier, tree)
                };
                each.iter().zip(trees).map(combine).collect()
            };
            let trees = b.if_else(is_empty, |_| trees.to_vec(), earlier);
            [vec![b.add(level, ONE), b.prim("div", &[digits, Operand::index(2)])], trees].concat()
        });
        let level = b.select(batch.is_last, ZERO, last[0]);
        let place = at_level(b, level);
        each.iter()
            .zip(&last[2..])
            .for_each(|(&(sum, row, _), &tree)| tables.store(b, place, tables.distance(sum, row, 0), tree));
    }
}
