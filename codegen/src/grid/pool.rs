//! Memory for the temporaries of a map. The host bounds their sizes, and each team that runs at once has a part of one pool.

use bend_machine::grid::GRID_BLOCK_SIZE;
use bend_net::Scalar;
use rustc_hash::FxHashMap;

use super::copy::is_par;
use super::device::is_temporary;
use super::nest::{LARGEST_U32, Nest, ONE, ZERO};
use crate::ir::{Builder, Inst, Op, Operand, Ownership, Region, Routine, Type, Value};

/// What a pool may take, unless one team needs more; and what one team's temporary may, past which the run stops.
const POOL_WORDS: i64 = 1 << 25;
const MOST_WORDS: i64 = 1 << 27;
const MOST_TEMPORARIES: usize = 31;
/// About as many as a large card holds at once.
const MOST_THREADS: i64 = bend_machine::grid::MOST_PARTIALS as i64 * GRID_BLOCK_SIZE as i64;
const SECTOR_WORDS: i64 = 4;

pub struct Pool {
    pub view: Operand,
    /// How many it has room for.
    pub teams: Operand,
    team_size: u32,
    team_words: Operand,
    places: FxHashMap<Value, Place>,
}

struct Place {
    /// Within a team's words.
    first: Operand,
    words: Operand,
    /// Whether each of the team's threads has one.
    is_private: bool,
}

fn temporaries<'a>(region: &'a Region, is_private: bool, found: &mut Vec<(&'a Inst, bool)>) {
    for inst in &region.insts {
        found.extend(is_temporary(inst).then_some((inst, is_private)));
        inst.regions.iter().for_each(|inner| temporaries(inner, is_private || is_par(inst), found));
    }
}

/// A slice that no side fills until it is needed. The caller releases it.
pub fn device_slice(b: &mut Builder, length: Operand, scalar: Scalar, is_zeroed: bool) -> Operand {
    let args = [b.cast(length, Type::U32), Operand::u32(scalar as u32), Operand::bool(is_zeroed)];
    b.op(Op::Routine(Routine::BlankSlice), &args, Type::View(Ownership::Unique))
}

impl Pool {
    /// Nothing, if the map has no temporary, or one whose size the host cannot bound.
    pub fn new(b: &mut Builder, map: &Inst, team_size: u32) -> Option<Pool> {
        let (mut nest, mut made) = (Nest::new(map), Vec::new());
        temporaries(&map.regions[0], false, &mut made);
        (1..=MOST_TEMPORARIES).contains(&made.len()).then_some(())?;
        let (mut places, mut team_words) = (FxHashMap::default(), ZERO);
        for &(inst, is_private) in &made {
            let copies = if is_private { i64::from(team_size) } else { 1 };
            let (most, mut bytes) = (Operand::index(8 * MOST_WORDS / copies), cell_bytes(b, &mut nest, inst.args[1])?);
            for extent in extents(b, &nest, inst.args[0]) {
                let extent = Some(nest.most(b, extent)).filter(|&most| most != LARGEST_U32)?;
                bytes = b.mul(bytes, extent);
                bytes = b.min(bytes, most);
            }
            let bytes = b.max(bytes, ONE);
            let sectors = b.div_ceil(bytes, Operand::index(8 * SECTOR_WORDS));
            let words = b.mul(sectors, Operand::index(SECTOR_WORDS));
            places.insert(inst.results[0], Place { first: team_words, words, is_private });
            let all = b.mul(words, Operand::index(copies));
            team_words = b.add(team_words, all);
        }
        let room = b.prim("div", &[Operand::index(POOL_WORDS), team_words]);
        let (room, wanted) =
            (b.max(room, ONE), b.min(map.args[0], Operand::index(MOST_THREADS / i64::from(team_size))));
        let teams = b.min(room, wanted);
        let words = b.mul(teams, team_words);
        Some(Pool { view: device_slice(b, words, Scalar::U64, false), teams, team_size, team_words, places })
    }

    /// What a temporary becomes, given its shape and its layout.
    pub fn place(&self, b: &mut Builder, temporary: Value, args: &[Operand]) -> Operand {
        let (place, thread) = (&self.places[&temporary], b.get(Routine::Thread, &[]));
        let [team, member] = ["div", "mod"].map(|verb| b.prim(verb, &[thread, Operand::u32(self.team_size)]));
        let mut first = place.first;
        for (number, words) in [(team, self.team_words), (member, if place.is_private { place.words } else { ZERO })] {
            let number = b.cast(number, Type::INDEX);
            let before = b.mul(number, words);
            first = b.add(first, before);
        }
        b.op(Op::Routine(Routine::InPool), &[args, &[self.view, first, place.words]].concat(), b.ty(temporary.into()))
    }
}

fn extents(b: &mut Builder, nest: &Nest, shape: Operand) -> Vec<Operand> {
    match nest.definitions.get(shape) {
        Some(inst) if inst.op == Op::Routine(Routine::Shape) => inst.args[1..].to_vec(),
        Some(_) => vec![LARGEST_U32],
        None => super::device::extents_of(b, shape),
    }
}

fn cell_bytes(b: &mut Builder, nest: &mut Nest, layout: Operand) -> Option<Operand> {
    if let Some(layout) = layout.constant() {
        return Some(Operand::index(bend_machine::cell::cell_size(layout as u32).into()));
    }
    if !nest.is_inside(layout) {
        let bytes = b.get(Routine::CellBytes, &[layout]);
        return Some(b.cast(bytes, Type::INDEX));
    }
    // That of a clone is its original's, which is a part of a temporary or of a view from outside.
    let mut view = nest.definitions.get(layout)?.args[0];
    while let Some(inst) = nest.definitions.get(view) {
        match inst.op {
            Op::Routine(Routine::Temporary) => return cell_bytes(b, nest, inst.args[1]),
            Op::Subview(_) | Op::Reindex(_) | Op::Routine(Routine::Lent | Routine::Owned) => view = inst.args[0],
            _ => return None,
        }
    }
    let layout = (!nest.is_inside(view)).then(|| b.get(Routine::Layout, &[view]))?;
    cell_bytes(b, nest, layout)
}
