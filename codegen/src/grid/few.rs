//! Has the host run the iterations of a map in turn, if they are few and each has several long loops. Each of those is then a
//! kernel that fills the card, where an iteration would otherwise get one block.

use super::copy::{Step, copy, is_par, kind, repeat, replace_outermost, top_loops};
use super::nest::{Condition, LARGEST_U32, Nest, ONE, product};
use crate::ir::{Builder, For, Function, Inst, Op, Operand, ParKind, Region, Renaming};

/// With more, a block for each fills a card.
const MOST: i64 = 256;
/// About the cells that one block takes in the time of a launch.
const WORTH_A_LAUNCH: i64 = 1 << 14;
/// The least that a kernel must spread, to be better than one block.
const NARROWEST: i64 = 1 << 12;

pub fn launch_in_turn(function: &mut Function) {
    let is_map = |inst: &Inst| kind(inst) == Some(ParKind::Map);
    replace_outermost(function, is_map, |b, par| {
        let (mut outer, mut body, mut nest) = (vec![par], &par.regions[0], Nest::new(par));
        while let [only] = top_loops(body)[..]
            && is_map(only)
        {
            outer.push(only);
            body = &only.regions[0];
        }
        // Maps along one row become a single map, which is spread with those around it.
        let loops = Vec::from_iter(top_loops(body).into_iter().filter(|inst| is_par(inst)));
        let is_plain = |inst: &&Inst| is_map(inst) && top_loops(&inst.regions[0]).is_empty();
        (loops.len() > 1 && !loops.iter().all(is_plain)).then_some(())?;
        let count = outer.iter().fold(ONE, |count, map| {
            let own = nest.most(b, map.args[0]);
            product(b, count, own)
        });
        let (width, work) = (deepest(b, &mut nest, body, is_par), deepest(b, &mut nest, body, is_counted));
        let launches = b.mul(count, Operand::index(WORTH_A_LAUNCH));
        let limits = [(count, Operand::index(MOST)), (Operand::index(NARROWEST), width), (launches, work)];
        let pays = Condition::ordered(b, &limits).possible()?;
        Some(b.if_else(pays, |b| in_turn(b, &outer, &mut Renaming::default()), |b| repeat(b, par)))
    });
}

fn is_counted(inst: &Inst) -> bool {
    matches!(inst.op, Op::Par(_) | Op::For(_))
}

/// The most iterations of any nest of these loops. One whose count the host cannot bound stands for one iteration.
fn deepest(b: &mut Builder, nest: &mut Nest, region: &Region, counts: fn(&Inst) -> bool) -> Operand {
    top_loops(region).into_iter().fold(ONE, |most, inst| {
        let own = counts(inst).then(|| nest.most(b, inst.args[0])).filter(|&own| own != LARGEST_U32);
        let inner = deepest(b, nest, &inst.regions[0], counts);
        let all = product(b, own.unwrap_or(ONE), inner);
        b.max(most, all)
    })
}

/// Writes the first of a nest of maps, with each of them as a serial loop.
fn in_turn(b: &mut Builder, maps: &[&Inst], renaming: &mut Renaming) -> Vec<Operand> {
    let count = renaming.get(maps[0].args[0]);
    let body = copy(b, &maps[0].regions[0], renaming, &mut |b, inst, renaming| match maps.get(1) {
        Some(&next) if std::ptr::eq(inst, next) => Step::Replace(in_turn(b, &maps[1..], renaming)),
        _ => Step::Copy,
    });
    b.nested(Op::For(For { is_entered: true, ..For::default() }), vec![count], &[], vec![body])
}
