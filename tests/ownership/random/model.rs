//! What a random program must do. A view holds its own values, and remembers where they would lie only to count copies.

use std::collections::BTreeMap;

use super::program::{Code, Id, Kind, Program, Way};

/// A def, and which of its joins and loans, in the order of the text.
pub type Site = (Id, usize);

#[derive(Default)]
pub struct Expected {
    pub output: String,
    pub cells_copied: u64,
    /// Each join and loan that ran, and whether it ever copied.
    pub copies: BTreeMap<Site, bool>,
}

#[derive(Clone)]
struct View {
    rows: Vec<Vec<u32>>,
    /// Blocks are far apart.
    address: usize,
    /// Zero for an array or a slice.
    stride: usize,
}

impl View {
    fn extent(&self, way: Way) -> usize {
        if way == Way::Rows { self.rows.len() } else { self.rows[0].len() }
    }

    fn step(&self, way: Way) -> usize {
        if way == Way::Rows { self.stride } else { 1 }
    }

    fn cell(&mut self, k: u32) -> &mut u32 {
        let (k, rows, columns) = (k as usize, self.extent(Way::Rows), self.extent(Way::Columns));
        if self.stride == 0 { &mut self.rows[0][k % columns] } else { &mut self.rows[k % rows][k / 7 % columns] }
    }

    fn split(mut self, way: Way, at: usize) -> (View, View) {
        let rows = match way {
            Way::Rows => self.rows.split_off(at),
            _ => self.rows.iter_mut().map(|row| row.split_off(at)).collect(),
        };
        let second = View { rows, address: self.address + at * self.step(way), stride: self.stride };
        (self, second)
    }

    fn split_by(self, way: Way, k: u32) -> (View, View) {
        let n = self.extent(way);
        self.split(way, if way == Way::Halves { n / 2 } else { 1 + k as usize % (n - 1) })
    }

    fn tiled(self, columns: usize) -> View {
        View { rows: self.rows[0].chunks(columns).map(Vec::from).collect(), address: self.address, stride: columns }
    }
}

fn next(k: u32) -> u32 {
    let mixed = k.wrapping_mul(1664525).wrapping_add(1013904223);
    mixed ^ (mixed >> 16)
}

fn flag(k: u32) -> bool {
    k & 16 == 0
}

struct Model<'a> {
    program: &'a Program,
    blocks: usize,
    expected: Expected,
}

pub fn expected(program: &Program) -> Expected {
    let mut model = Model { program, blocks: 0, expected: Expected::default() };
    for trial in &program.trials {
        let start = model.in_new_block(View { rows: vec![(0..trial.length).collect()], address: 0, stride: 0 });
        let cells = model.single(trial.def, trial.k, start).rows.concat();
        let digest = cells.iter().fold(0u32, |hash, &cell| hash.wrapping_mul(31).wrapping_add(cell));
        model.expected.output += &format!("{digest}\n");
    }
    model.expected
}

impl Model<'_> {
    fn in_new_block(&mut self, view: View) -> View {
        self.blocks += 1;
        View { address: self.blocks << 20, stride: if view.stride == 0 { 0 } else { view.rows[0].len() }, ..view }
    }

    fn copy(&mut self, view: View) -> View {
        self.expected.cells_copied += view.rows.concat().len() as u64;
        self.in_new_block(view)
    }

    fn copy_if(&mut self, site: Site, copies: bool, view: View) -> View {
        *self.expected.copies.entry(site).or_default() |= copies;
        if copies { self.copy(view) } else { view }
    }

    fn join(&mut self, site: Site, way: Way, mut first: View, second: View) -> View {
        let touches =
            first.stride == second.stride && first.address + first.extent(way) * first.step(way) == second.address;
        match way {
            Way::Rows => first.rows.extend(second.rows),
            _ => first.rows.iter_mut().zip(second.rows).for_each(|(row, more)| row.extend(more)),
        }
        self.copy_if(site, !touches, first)
    }

    fn flatten(&mut self, tile: View) -> View {
        let has_gaps = tile.rows.len() > 1 && tile.stride != tile.rows[0].len();
        let tile = if has_gaps { self.copy(tile) } else { tile };
        View { rows: vec![tile.rows.concat()], address: tile.address, stride: 0 }
    }

    fn single(&mut self, id: Id, k: u32, mut view: View) -> View {
        match self.program.defs[id].code {
            Code::Exchange => {
                let old = std::mem::replace(view.cell(k), k);
                *view.cell(next(k)) = old;
                view
            }
            Code::Map if view.extent(Way::Halves) == 1 => {
                *view.cell(0) = view.cell(0).wrapping_add(if flag(k) { k } else { 0 });
                view
            }
            Code::Map => {
                let (lo, hi) = view.split_by(Way::Halves, k);
                let (lo, hi) = (self.single(id, k, lo), self.single(id, next(k), hi));
                self.join((id, 0), Way::Halves, lo, hi)
            }
            Code::Then(f, g) => {
                let view = self.single(f, k, view);
                self.single(g, next(k), view)
            }
            Code::Choose(f, g) => self.single(if flag(k) { f } else { g }, next(k), view),
            Code::Split(way, _) if view.extent(way) < 2 => view,
            Code::Split(way, glue) => {
                let Code::Glue { pair, .. } = self.program.defs[glue].code else { panic!("f{glue} joins nothing") };
                let (p, q) = self.pair(pair, next(k), view.split_by(way, k));
                self.join((glue, 0), way, p, q)
            }
            Code::Thirds { way, .. } if view.extent(way) < 3 => view,
            Code::Thirds { way, pairs: [f, g], left_first } => {
                let at = 1 + k as usize % (view.extent(way) - 2);
                let (x, rest) = view.split(way, at);
                let (y, z) = rest.split(way, 1);
                let (p, q) = self.pair(f, k, (x, y));
                let (r, s) = self.pair(g, next(k), (q, z));
                let (first, second) =
                    if left_first { (self.join((id, 0), way, p, r), s) } else { (p, self.join((id, 0), way, r, s)) };
                self.join((id, 1), way, first, second)
            }
            Code::Tree { .. } => self.tree(id, 2, k, view),
            Code::Lend { keeps_reader, .. } => {
                let mut view = self.copy_if((id, 0), keeps_reader, view);
                let old = std::mem::replace(view.cell(k), k);
                *view.cell(next(k)) = old;
                view
            }
            Code::Convert(f) => self.convert(self.program.defs[id].kind, f, next(k), view),
            Code::Renew => {
                view.rows.iter_mut().for_each(|row| row.fill(k));
                self.in_new_block(view)
            }
            Code::Clone if !flag(k) => self.in_new_block(view),
            Code::Clone | Code::Refreeze => view,
            code => panic!("{code:?} does not take one view"),
        }
    }

    fn convert(&mut self, from: Kind, f: Id, k: u32, view: View) -> View {
        let columns = view.extent(Way::Columns);
        match from {
            Kind::Array => self.single(f, k, view),
            Kind::Slice => {
                let width = [3, 2].into_iter().find(|&width| columns.is_multiple_of(width)).unwrap_or(1);
                let tile = self.single(f, k, view.tiled(width));
                self.flatten(tile)
            }
            Kind::Tile => {
                let slice = self.flatten(view);
                self.single(f, k, slice).tiled(columns)
            }
        }
    }

    fn tree(&mut self, id: Id, depth: u32, k: u32, view: View) -> View {
        let Code::Tree { way, leaf, pair } = self.program.defs[id].code else { panic!("f{id} is no tree") };
        if depth == 0 {
            return self.single(leaf, k, view);
        }
        if view.extent(way) < 2 {
            return view;
        }
        let (x, y) = view.split_by(way, k);
        let branches = (self.tree(id, depth - 1, next(k), x), self.tree(id, depth - 1, next(k.wrapping_add(1)), y));
        let (p, q) = self.pair(pair, k, branches);
        self.join((id, 0), way, p, q)
    }

    fn pair(&mut self, id: Id, k: u32, (mut x, mut y): (View, View)) -> (View, View) {
        match self.program.defs[id].code {
            Code::Fork(f, g) => (self.single(f, k, x), self.single(g, next(k), y)),
            Code::Cross => (y, x),
            Code::ThenPair(f, g) => {
                let views = self.pair(f, k, (x, y));
                self.pair(g, next(k), views)
            }
            Code::ChoosePair(f, g) => self.pair(if flag(k) { f } else { g }, next(k), (x, y)),
            Code::Repeat(f) => {
                let ks = std::iter::successors(Some(k), |&k| Some(next(k))).take(k as usize % 4);
                ks.fold((x, y), |views, k| self.pair(f, k, views))
            }
            Code::Carry(_) => (x, y),
            Code::ReadFirst(f) => {
                *y.cell(k) = *x.cell(k);
                (self.copy_if((id, 0), false, x), self.single(f, next(k), y))
            }
            code => panic!("{code:?} does not give two views"),
        }
    }
}
