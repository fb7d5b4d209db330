//! The value of each steady or linear wire at a strip's first iteration, and its stride.

use super::Reach;
use super::limit::{Effect, Place, STILL, signed};
use super::motion::{Motion, Source};
use super::set_up::SetUp;
use super::sum::Sum;
use super::verb::{Ring, Window, constant, verb};
use crate::text::{c_type, literal, measure};
use bend_machine::number::NAT_MAX;
use bend_net::{Agent, Index, Op, Port, Type, ViewOp, Wire};

/// A wire that is steady or linear, in C expressions.
#[derive(Clone)]
pub struct Line {
    pub base: String,
    /// Of the low 32 bits.
    pub stride: String,
    pub sum: Sum,
}

impl SetUp<'_, '_> {
    pub fn line(&mut self, port: Port) -> Line {
        let wire = match self.motions.course.origin(port) {
            Port::Number(scalar, bits) => {
                return Line { base: literal(scalar, bits), stride: STILL.into(), sum: Sum::number(bits as u32) };
            }
            Port::Wire(wire) => wire,
        };
        if let Some(line) = self.lines.get(&wire) {
            return line.clone();
        }
        let motion = self.motions.of(port);
        assert_ne!(motion, Motion::Irregular, "only a steady or linear wire has a line");
        let line = match self.motions.source(wire) {
            Source::Parameter(steps) => return self.parameter(wire, &steps),
            Source::Hoisted(agent) => self.hoisted(wire, agent),
            Source::Ring(agent, ring) => self.ring(wire, agent, ring),
            Source::Windowed { agent, window, moving, steady } => self.windowed(wire, agent, window, moving, steady),
            Source::Passed(moving, condition) => {
                self.require(&condition);
                self.values.insert(wire, self.motions.course.name(moving));
                self.line(moving)
            }
        };
        // A `Nat` parameter asks for the lines of its own steps, so this one may have been made meanwhile.
        if let Some(line) = self.lines.get(&wire) {
            return line.clone();
        }
        self.limits.say(format!(
            "{} base_{wire} = {};",
            c_type(self.motions.course.def.wires[wire.index()]),
            line.base
        ));
        self.name(wire, Line { base: format!("base_{wire}"), ..line })
    }

    /// Records a line, with its stride in a variable unless that is known.
    fn name(&mut self, wire: Wire, mut line: Line) -> Line {
        line.stride = match self.motions.of(Port::Wire(wire)) {
            Motion::Linear(Some(stride)) => format!("{stride}u"),
            Motion::Linear(None) => {
                self.limits.say(format!("u32 stride_{wire} = {};", line.stride));
                format!("stride_{wire}")
            }
            _ => STILL.into(),
        };
        self.lines.insert(wire, line.clone());
        line
    }

    fn parameter(&mut self, param: Wire, steps: &[(bool, Port)]) -> Line {
        let step =
            |&(adds, step): &(bool, Port)| format!(" {} (u32){}", if adds { '+' } else { '-' }, self.line(step).base);
        let stride = format!("{STILL}{}", steps.iter().map(step).collect::<String>());
        let (ty, mut base) = (self.motions.course.def.wires[param.index()], param.to_string());
        if !steps.is_empty() {
            // The parameter's own variable moves on during the strip.
            base.insert_str(0, "base_");
            self.limits.say(format!("{} {base} = {param};", c_type(ty)));
        }
        let line = self.name(param, Line { base, stride, sum: Sum::offset(param, 0) });
        if ty == Type::NAT {
            // It is linear only while none of its steps stops at zero.
            self.motions.course.calls.iter().for_each(|call| _ = self.line(call[param.index()]));
        }
        line
    }

    /// The agent on its operands' bases.
    fn apply(&mut self, agent: &Agent) -> String {
        let operands: Vec<_> = agent.inputs.iter().map(|&port| self.line(port).base).collect();
        match agent.op {
            Op::Operate(prim) => format!("{}({})", prim.entry().c_name, operands.join(", ")),
            Op::View(ViewOp::Get(Index::Masked)) => {
                format!("CELLS(u32, {0})[WRAP({0}, {1})]", operands[0], operands[1])
            }
            // Where no strip will run, the index may be any number.
            Op::View(ViewOp::Get(Index::Exact)) => format!("strip ? CELLS(u32, {})[{}] : 0", operands[0], operands[1]),
            Op::View(op) => measure(op, &operands[0]),
            _ => unreachable!("only pure agents are hoisted"),
        }
    }

    fn hoisted(&mut self, wire: Wire, agent: &Agent) -> Line {
        if verb(agent) == "wrap" {
            return self.windowed(wire, agent, Window::Remainder, agent.inputs[0], agent.inputs[1]);
        }
        let base = self.apply(agent);
        if matches!(agent.op, Op::Operate(prim) if prim.entry().checked) {
            self.limits.cancel_if(format!("{base} > {NAT_MAX}ull"));
            self.values.insert(wire, format!("base_{wire}"));
        }
        let is_nat = self.motions.course.def.wires[wire.index()] == Type::NAT;
        let sum = Ring::of(agent).filter(|_| !is_nat).and_then(|ring| self.sum(ring));
        Line { base, stride: STILL.into(), sum: sum.unwrap_or(Sum::offset(wire, 0)) }
    }

    fn sum(&mut self, ring: Ring) -> Option<Sum> {
        let (start, factor, port) = match ring {
            Ring::Add(a, b) => (self.line(a).sum, 1, b),
            Ring::Subtract(a, b) => (self.line(a).sum, u32::MAX, b),
            Ring::Multiply(a, Port::Number(_, by)) | Ring::Multiply(Port::Number(_, by), a) => {
                (Sum::default(), by as u32, a)
            }
            Ring::ShiftLeft(a, Port::Number(_, by @ ..32)) => (Sum::default(), 1 << by, a),
            _ => return None,
        };
        start.plus(factor, &self.line(port).sum)
    }

    fn ring(&mut self, wire: Wire, agent: &Agent, ring: Ring) -> Line {
        let mut base = self.apply(agent);
        let stride = match ring {
            Ring::Add(a, b) => format!("{} + {}", self.line(a).stride, self.line(b).stride),
            Ring::Subtract(a, b) => format!("{} - {}", self.line(a).stride, self.line(b).stride),
            Ring::Multiply(a, b) => {
                let (a, b) = (self.line(a), self.line(b));
                format!("{} * (u32){} + (u32){} * {}", a.stride, b.base, a.base, b.stride)
            }
            Ring::ShiftLeft(a, by) => format!("U32_shln({}, {})", self.line(a).stride, self.line(by).base),
        };
        if let (Type::NAT, Motion::Linear(Some(stride))) =
            (self.motions.course.def.wires[wire.index()], self.motions.of(Port::Wire(wire)))
        {
            // Within the strip it neither stops at zero nor overflows.
            let (a, sign, b) = match ring {
                Ring::Add(a, b) => (a, '+', b),
                Ring::Subtract(a, b) => (a, '-', b),
                Ring::Multiply(a, b) => (a, '*', b),
                Ring::ShiftLeft(..) => unreachable!("a Nat has no shift"),
            };
            if sign == '-' {
                base = format!("{} - {}", self.line(a).base, self.line(b).base);
                self.positive.extend(constant(b).is_some_and(|by| by > 0).then_some(self.motions.course.origin(a)));
            }
            if !self.lines.contains_key(&wire) {
                // A difference is no greater than what it is taken from.
                let last = if sign == '-' { i64::MAX as u64 } else { NAT_MAX };
                self.limits.limit(Effect::Shortens, base.clone(), format!("{last}ll"), (stride as i32).to_string());
            }
            self.values.insert(wire, format!("{} {sign} {}", self.motions.course.name(a), self.motions.course.name(b)));
        }
        Line { base, stride, sum: self.sum(ring).unwrap_or(Sum::offset(wire, 0)) }
    }

    fn windowed(&mut self, wire: Wire, agent: &Agent, window: Window, moving: Port, steady: Port) -> Line {
        let (Line { base: from, stride, sum }, by) = (self.line(moving), self.line(steady).base);
        let place = Place::Window(verb(agent), self.motions.course.origin(steady));
        let value = format!("{} + (base_{wire} - {from})", self.motions.course.name(moving));
        self.values.insert(wire, if window.follows() { value } else { format!("base_{wire}") });
        if let Some((anchor, offset)) = self.limits.neighbour(place, &sum) {
            let anchor = Wire(anchor);
            return Line { base: format!("base_{anchor} + {offset}"), stride, sum: Sum::offset(anchor, offset as u32) };
        }
        let in_bits = |last: String| (format!("{from} & {last}"), last);
        let is_in_view = self.reach == Reach::Whole && verb(agent) == "wrap";
        let (position, last) = match window {
            _ if is_in_view => (from.clone(), format!("{by} - 1")),
            Window::LowOnes => in_bits(format!("({by} & ~({by} + 1))")),
            Window::LowZeros => in_bits(format!("(~{by} & ({by} - 1))")),
            Window::ShiftedOut => in_bits(format!("(U32_shln(1, {by}) - 1)")),
            Window::Remainder | Window::Quotient => {
                (format!("U32_wrap({from}, {by})"), format!("period_end({from}, {by})"))
            }
        };
        let base = if window == Window::Remainder { position.clone() } else { self.apply(agent) };
        let effect = if is_in_view { Effect::Cancels } else { Effect::Shortens };
        self.limits.limit(effect, position, last, signed(&stride));
        if window.follows() {
            self.limits.anchor(place, &sum, wire.0);
        }
        Line { base, stride, sum: Sum::offset(wire, 0) }
    }
}
