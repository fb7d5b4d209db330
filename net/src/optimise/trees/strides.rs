//! How a number differs from one node of a level to the next, and what must hold for that to be a fixed stride.

use rustc_hash::FxHashMap;

use super::linear::{Arith, TRUE, spare_bits};
use super::shape::Tree;
use super::walk::Walk;
use crate::{Agent, Op, Port, Prim, Scalar, Type, ViewOp, Wire};
use bend_machine::number::NAT_MAX;

/// How a value depends on the number of its node within a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Uniform,
    /// Linearly, if some tests hold.
    Linear,
    Irregular,
}

/// For each wire. The parameters that are `irregular` are taken to be.
pub fn spreads(tree: &Tree, irregular: &[usize]) -> Vec<Spread> {
    let mut spreads = vec![Spread::Uniform; tree.def.wires.len()];
    irregular.iter().for_each(|&param| spreads[param] = Spread::Irregular);
    let of = |spreads: &[Spread], port: Port| port.wire().map_or(Spread::Uniform, |wire| spreads[wire.index()]);
    loop {
        let before = spreads[..tree.def.params].to_vec();
        for agent in tree.agents().filter(|agent| !matches!(agent.op, Op::View(ViewOp::Halves | ViewOp::Split(_)))) {
            let most = agent.mentions().into_iter().map(|port| of(&spreads, port)).max().unwrap_or(Spread::Uniform);
            let varies: Vec<_> = agent.inputs.iter().map(|&port| of(&spreads, port) == Spread::Linear).collect();
            let spread = match (most, &agent.op) {
                (Spread::Linear, Op::Operate(prim)) => Rule::of(*prim, &varies).map_or(Spread::Irregular, Rule::spread),
                (Spread::Linear, _) => Spread::Irregular,
                _ => most,
            };
            agent.outputs.iter().for_each(|wire| spreads[wire.index()] = spread);
        }
        for (param, &ty) in tree.def.param_types().iter().enumerate() {
            let Type::Scalar(scalar) = ty else { continue };
            let differs = tree.passed(param).any(|port| port != tree.children[0][param]);
            let own = if spare_bits(scalar).is_some() { Spread::Linear } else { Spread::Irregular };
            let passed = tree.passed(param).map(|port| of(&spreads, port)).chain(differs.then_some(own));
            spreads[param] = passed.fold(spreads[param], Spread::max);
        }
        if spreads[..tree.def.params] == before {
            return spreads;
        }
    }
}

/// What a primitive does to a stride.
#[derive(Clone, Copy)]
enum Rule {
    Add,
    Subtract,
    Keep,
    Double,
    /// By the operand at this index.
    Multiply(usize),
    ShiftLeft,
    Divide,
    /// Changes only bits that are below the stride, by the operand at this index.
    LowBits(usize),
    /// To a type in which the value wraps no later.
    Narrow,
    Widen,
    Compare,
}

impl Rule {
    /// `varies` says which operands do.
    fn of(prim: Prim, varies: &[bool]) -> Option<Rule> {
        use Scalar::{I32, I64, Nat, U32, U64};
        let (from, to, fixed) = (prim.inputs()[0], prim.output(), varies.iter().position(|varies| !varies));
        spare_bits(from)?;
        Some(match prim.verb() {
            "add" => Rule::Add,
            "sub" | "pred" => Rule::Subtract,
            "inc" | "succ" => Rule::Keep,
            "shl" | "double" => Rule::Double,
            "mul" => Rule::Multiply(fixed?),
            "shln" if fixed == Some(1) => Rule::ShiftLeft,
            "shr" if from == U32 => Rule::Divide,
            "shrn" | "div" if fixed == Some(1) && matches!(from, U32 | Nat) => Rule::Divide,
            "or" | "xor" if from == U32 => Rule::LowBits(fixed?),
            "is_eq" | "is_ne" | "is_zero" | "is_lt" | "is_le" | "is_gt" | "is_ge" | "cmp" => Rule::Compare,
            "from_nat" if matches!(to, U32 | U64 | I32 | I64) => Rule::Narrow,
            "to_u32" | "to_i32" => Rule::Narrow,
            "to_nat" | "to_u64" | "to_i64" if from == U32 => Rule::Widen,
            _ => return None,
        })
    }

    fn spread(self) -> Spread {
        if matches!(self, Rule::Compare) { Spread::Uniform } else { Spread::Linear }
    }
}

/// The strides of one level's wires. That of a `Nat` is a `U64`, since it may be a difference.
pub struct Strides {
    strides: FxHashMap<Wire, Port>,
    /// The nodes of the level.
    count: Port,
    /// Whether all is as the strides say.
    pub holds: Port,
}

pub fn stride_type(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Nat { Scalar::U64 } else { scalar }
}

/// A number, in the type of its stride.
pub fn as_stride(arith: &mut Arith, port: Port) -> Port {
    if arith.scalar(port) == Scalar::Nat {
        arith.operate(super::linear::prim(Scalar::U64, "from_nat"), &[port])
    } else {
        port
    }
}

impl Strides {
    pub fn new(strides: FxHashMap<Wire, Port>, count: Port, holds: Port) -> Strides {
        Strides { strides, count, holds }
    }

    pub fn of(&self, port: Port, scalar: Scalar) -> Port {
        port.wire().and_then(|wire| self.strides.get(&wire).copied()).unwrap_or(Port::Number(stride_type(scalar), 0))
    }

    pub fn expect(&mut self, arith: &mut Arith, verb: &str, inputs: &[Port]) {
        let holds = arith.op(verb, inputs);
        self.holds = arith.op("and", &[self.holds, holds]);
    }

    pub fn expect_uniform(&mut self, arith: &mut Arith, port: Port) {
        if let Some(&stride) = port.wire().and_then(|wire| self.strides.get(&wire)) {
            self.expect(arith, "is_zero", &[stride]);
        }
    }

    /// That a number rises over `count` nodes without wrapping.
    pub fn expect_range(&mut self, arith: &mut Arith, first: Port, stride: Port, count: Port) {
        let most = match arith.scalar(first) {
            Scalar::U32 => u32::MAX.into(),
            Scalar::Nat => NAT_MAX,
            _ => return self.expect(arith, "is_zero", &[stride]),
        };
        let widen = |arith: &mut Arith, port| {
            if arith.scalar(port) == Scalar::U32 { arith.op("to_u64", &[port]) } else { as_stride(arith, port) }
        };
        let steps = arith.op("sub", &[count, Port::u32(1)]);
        let [first, stride, steps] = [first, stride, steps].map(|port| widen(arith, port));
        self.expect(arith, "is_lt", &[stride, Port::Number(Scalar::U64, 1 << 31)]);
        let span = arith.op("mul", &[stride, steps]);
        let last = arith.op("add", &[first, span]);
        let either = [arith.op("is_zero", &[span]), arith.op("is_le", &[last, Port::Number(Scalar::U64, most)])];
        self.expect(arith, "or", &either);
    }

    /// For an agent that the walk has fired, and whose operands are uniform or linear.
    pub fn follow(&mut self, arith: &mut Arith, walk: &Walk, agent: &Agent) {
        let varies: Vec<_> =
            agent.inputs.iter().map(|port| port.wire().is_some_and(|wire| self.strides.contains_key(&wire))).collect();
        let Op::Operate(prim) = agent.op else { return };
        let Some(rule) = Rule::of(prim, &varies).filter(|_| varies.contains(&true)) else { return };
        let (scalar, firsts) = (prim.inputs()[0], agent.inputs.iter().map(|&port| walk.port(port)).collect::<Vec<_>>());
        let stride_at =
            |index: usize| agent.inputs.get(index).map_or(self.of(TRUE, scalar), |&port| self.of(port, scalar));
        let (left, right) = (stride_at(0), stride_at(1));
        let stride = match rule {
            Rule::Add => arith.op("add", &[left, right]),
            Rule::Subtract => {
                if scalar == Scalar::Nat {
                    self.expect(
                        arith,
                        "is_ge",
                        &[firsts[0], firsts.get(1).copied().unwrap_or(Port::Number(scalar, 1))],
                    );
                }
                arith.op("sub", &[left, right])
            }
            Rule::Keep => left,
            Rule::Double => arith.op("shl", &[left]),
            Rule::Multiply(fixed) => {
                let factor = as_stride(arith, firsts[fixed]);
                arith.op("mul", &[[right, left][fixed], factor])
            }
            Rule::ShiftLeft => arith.op("shln", &[left, firsts[1]]),
            Rule::Divide => {
                let divisor = match prim.verb() {
                    "shr" => Port::u32(2),
                    "shrn" => arith.op("shln", &[Port::u32(1), firsts[1]]),
                    _ => as_stride(arith, firsts[1]),
                };
                self.expect_range(arith, firsts[0], left, self.count);
                let remainder = arith.op("mod", &[left, divisor]);
                self.expect(arith, "is_zero", &[remainder]);
                arith.op("div", &[left, divisor])
            }
            Rule::LowBits(fixed) => {
                let stride = [right, left][fixed];
                let masks = [arith.op("sub", &[stride, Port::u32(1)]), arith.op("not", &[stride])];
                let below = arith.op("and", &masks);
                self.expect(arith, "is_le", &[firsts[fixed], below]);
                stride
            }
            Rule::Narrow | Rule::Widen => {
                if matches!(rule, Rule::Widen) || spare_bits(scalar) > spare_bits(prim.output()) {
                    self.expect_range(arith, firsts[0], left, self.count);
                }
                let to = stride_type(prim.output());
                if arith.scalar(left) == to { left } else { arith.op(&format!("to_{to:?}").to_lowercase(), &[left]) }
            }
            Rule::Compare => {
                self.expect(arith, "is_eq", &[left, right]);
                if !matches!(prim.verb(), "is_eq" | "is_ne" | "is_zero") {
                    firsts.iter().for_each(|&first| self.expect_range(arith, first, left, self.count));
                }
                return;
            }
        };
        if prim.output() == Scalar::Nat {
            self.expect_range(arith, walk.port(Port::Wire(agent.outputs[0])), stride, self.count);
        }
        self.strides.insert(agent.outputs[0], stride);
    }
}
