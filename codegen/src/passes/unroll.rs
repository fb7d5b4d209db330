//! Writes out a short loop that has a literal count and lies in another, so that the one around it is innermost.

use super::nested_loops;
use crate::ir::{Builder, Exit, For, Function, Inst, Level, Op, Operand};

/// A longer loop that carries nothing fills a vector by itself.
const MOST_ITERATIONS: i64 = 8;
const MOST_CARRYING: i64 = 16;
/// In instructions: the most that a loop is written out to.
const LARGEST: i64 = 600;

pub fn unroll(function: &mut Function) {
    let nested = nested_loops(&function.body);
    Builder::rewrite(function, |b, inst| {
        let (Op::For(For { level: Level::Serial, .. }), [body]) = (&inst.op, &inst.regions[..]) else {
            return Err(inst);
        };
        let most = if inst.results.is_empty() { MOST_ITERATIONS } else { MOST_CARRYING };
        let is_short = |&count: &i64| count <= most && count * body.size() as i64 <= LARGEST;
        let is_inner = nested.contains(&body.params[0]) && body.exit == Exit::Yield && !body.any(Inst::is_loop);
        let Some(count) = inst.args[0].constant().filter(|count| is_inner && is_short(count)) else { return Err(inst) };
        Ok((0..count)
            .fold(inst.args[1..].to_vec(), |carried, k| b.expand(body, &[vec![Operand::index(k)], carried].concat())))
    });
}
