//! Serial loops that only gather integers with an operator that may be reordered, so that threads can share them.

use bend_net::Prim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copy::{lambda, repeat, replace_outermost};
use super::device::runs_on_device;
use super::nest::{Condition, LARGE};
use crate::ir::{Builder, Exit, Function, Inst, Op, Operand, Par, ParKind, Region, Type, Value};

/// A shorter loop is done sooner on the host than a kernel is launched and waited for.
const SHORTEST_SUM: i64 = 1 << 16;

pub fn neutral(operator: Prim) -> Operand {
    Operand::Const(operator.output(), operator.neutral().expect("it may be reordered"))
}

/// The operator of an instruction that gathers into its operand with this number.
pub fn gathers(inst: &Inst, side: usize) -> Option<Prim> {
    let Op::Prim(prim) = inst.op else { return None };
    let is_difference = prim.verb() == "sub" && side == 0;
    Some(if is_difference { crate::ir::prim(prim.output(), "add") } else { prim }).filter(|it| it.neutral().is_some())
}

/// For each value that a `for` carries, the one operator by which it gathers what does not depend on any of them.
pub fn operators_of(inst: &Inst) -> Option<Vec<Prim>> {
    let body = &inst.regions[0];
    let operator = |position: usize| {
        let mut sum = Sum { partial: FxHashSet::from_iter([body.params[1 + position]]), operator: None };
        (sum.follow(body)? == Some(vec![position])).then_some(sum.operator?)
    };
    (0..inst.results.len()).map(operator).collect()
}

/// The values that are a carried one and something more.
struct Sum {
    partial: FxHashSet<Value>,
    operator: Option<Prim>,
}

impl Sum {
    fn positions(&self, operands: &[Operand]) -> Vec<usize> {
        (0..operands.len())
            .filter(|&at| operands[at].value().is_some_and(|value| self.partial.contains(&value)))
            .collect()
    }

    /// Where the region yields such values, if it yields; and no answer if it uses one in any other way.
    fn follow(&mut self, region: &Region) -> Option<Option<Vec<usize>>> {
        for inst in &region.insts {
            let given = self.positions(&inst.args);
            let gives = match (&inst.op, &given[..]) {
                (Op::For(_), _) if !given.contains(&0) => {
                    self.partial.extend(given.iter().map(|&at| inst.regions[0].params[at]));
                    let carried: Vec<_> = given.iter().map(|at| at - 1).collect();
                    self.follow(&inst.regions[0])?.filter(|next| *next == carried)?
                }
                (_, []) => {
                    let arms = inst.regions.iter().map(|arm| self.follow(arm)).collect::<Option<Vec<_>>>()?;
                    let mut arms: Vec<_> = arms.into_iter().flatten().collect();
                    arms.dedup();
                    let gives = arms.pop().unwrap_or_default();
                    (arms.is_empty() && (gives.is_empty() || matches!(inst.op, Op::Switch(_)))).then_some(gives)?
                }
                (Op::Select, [1, 2]) => vec![0],
                (_, &[side]) => {
                    let operator = gathers(inst, side)?;
                    (*self.operator.get_or_insert(operator) == operator).then(|| vec![0])?
                }
                _ => return None,
            };
            self.partial.extend(gives.into_iter().map(|at| inst.results[at]));
        }
        let given = self.positions(&region.args);
        if region.exit == Exit::Yield { Some(Some(given)) } else { given.is_empty().then_some(None) }
    }
}

/// An instruction, and the number of its operand that is added just once, unless it is a product.
pub type Link<'a> = (&'a Inst, Option<usize>);

/// The position at which the body of a `par` yields a loop's result, and the instructions on the way there, if the
/// operator distributes over each.
pub fn path_to_yield(body: &Region, mut result: Value, operator: Prim) -> Option<(usize, Vec<Link<'_>>)> {
    let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
    body.visit_uses(&mut |operand| operand.value().into_iter().for_each(|value| *uses.entry(value).or_default() += 1));
    let mut path = Vec::new();
    loop {
        (uses.get(&result) == Some(&1)).then_some(())?;
        if let Some(position) = body.args.iter().position(|&arg| arg == result.into()) {
            return Some((position, path));
        }
        let inst = body.insts.iter().find(|inst| inst.args.contains(&result.into()))?;
        let side = inst.args.iter().position(|&arg| arg == result.into())?;
        match gathers(inst, side)? {
            own if own == operator => path.push((inst, Some(1 - side))),
            own if own.verb() == "mul" && operator.verb() == "add" => path.push((inst, None)),
            _ => return None,
        }
        result = inst.results[0];
    }
}

/// Makes a `par` of each long sum over cells that the host would otherwise fetch and add up itself.
pub fn share_long_sums(function: &mut Function) {
    let is_sum = |inst: &Inst| matches!(inst.op, Op::For(_)) && !inst.results.is_empty();
    replace_outermost(function, is_sum, |b, inst| {
        let (body, count) = (&inst.regions[0], inst.args[0]);
        let only_loads = body.any(|it| matches!(it.op, Op::Load(_))) && !body.any(|it| matches!(it.op, Op::Store(_)));
        let operators = operators_of(inst).filter(|_| only_loads && runs_on_device(inst, &b.types))?;
        let mut is_long = Condition::ALWAYS;
        is_long.require_that(b, Operand::index(SHORTEST_SUM), "is_le", count);
        is_long.require_that(b, count, "is_le", LARGE);
        let shared = |b: &mut Builder| reduction(b, &operators, &inst.args, |b, params| b.expand(body, params));
        Some(b.if_else(is_long.possible()?, shared, |b| repeat(b, inst)))
    });
}

/// Writes the `par` that stands for a `for` with these arguments, which gathers by these operators and is entered.
pub fn reduction(
    b: &mut Builder,
    operators: &[Prim],
    args: &[Operand],
    body: impl FnOnce(&mut Builder, &[Operand]) -> Vec<Operand>,
) -> Vec<Operand> {
    let combine = |b: &mut Builder, left: &[Operand], right: &[Operand]| -> Vec<Operand> {
        let pairs = operators.iter().zip(left.iter().zip(right));
        pairs.map(|(&operator, (&x, &y))| b.op(Op::Prim(operator), &[x, y], b.ty(x))).collect()
    };
    let (types, neutrals) = (b.types_of(&args[1..]), Vec::from_iter(operators.iter().copied().map(neutral)));
    let mut regions = vec![lambda(b, &[Type::INDEX], |b, index| body(b, &[index, &neutrals].concat()))];
    let kind = if types.is_empty() { ParKind::Map } else { ParKind::Reduce };
    if kind == ParKind::Reduce {
        regions.push(lambda(b, &types.repeat(2), |b, both| combine(b, &both[..types.len()], &both[types.len()..])));
    }
    let sums = b.nested(Op::Par(Par { kind, cell: Vec::new() }), vec![args[0]], &types, regions);
    combine(b, &args[1..], &sums)
}
