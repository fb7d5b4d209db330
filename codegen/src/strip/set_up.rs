//! What a strip needs worked out before it starts: where its indices stand, and how long its conditions hold.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Reach;
use super::condition::{Condition, is_ordered};
use super::limit::{Effect, Limits, Place, STILL, Statement, signed};
use super::line::Line;
use super::motion::{Motion, Motions, is_short};
use super::verb::{constant, verb};
use crate::text::{bits_of, c_type};
use bend_machine::number::NAT_MAX;
use bend_net::{Index, Op, Port, Scalar, Type, Wire};

/// Dividing by a constant below this is cheaper than ending a strip that often.
const SHORTEST_PERIOD: u64 = 64;
const LAST_U32: &str = "0xFFFFFFFFu";

/// An index that needs no wrapping. Those with one start are neighbours.
pub struct Position {
    pub start: u32,
    pub offset: i32,
    stride: String,
}

impl Position {
    pub fn is_steady(&self) -> bool {
        self.stride == STILL
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "start{} + {}", self.start, self.offset)?;
        if self.is_steady() { Ok(()) } else { write!(f, " + k * (i32){}", self.stride) }
    }
}

pub struct SetUp<'a, 'c> {
    pub motions: Motions<'a, 'c>,
    pub reach: Reach,
    pub limits: Limits,
    pub lines: FxHashMap<Wire, Line>,
    /// The results of primitives that are simpler within the strip.
    pub values: FxHashMap<Wire, String>,
    /// The `Nat` ports that are already kept above zero.
    pub positive: Vec<Port>,
}

impl<'a, 'c> SetUp<'a, 'c> {
    pub fn new(motions: Motions<'a, 'c>, reach: Reach) -> Self {
        let (limits, lines, values) = Default::default();
        SetUp { motions, reach, limits, lines, values, positive: Vec::new() }
    }

    /// The statements, in two parts, and the values.
    pub fn finish(self, first_part: usize) -> ([Vec<Statement>; 2], FxHashMap<Wire, String>) {
        (self.limits.finish(first_part), self.values)
    }

    /// The wrapped index at iteration `k`, if it is steady or moves in a line.
    pub fn index(&mut self, view: Port, index: Port, mode: Index) -> Option<Position> {
        match self.motions.of(index) {
            Motion::Irregular => return None,
            Motion::Linear(Some(stride)) if !is_short(stride) => return None,
            _ => {}
        }
        let (cells, line) = (self.line(view).base, self.line(index));
        let (start, offset) = self.limits.neighbour(Place::View(view), &line.sum).unwrap_or_else(|| {
            let start = self.limits.count() as u32;
            if mode == Index::Masked {
                self.limits.say(format!("i64 start{start} = WRAP({cells}, {});", line.base));
                let effect = if self.reach == Reach::Whole { Effect::Cancels } else { Effect::Shortens };
                self.limits.limit(effect, format!("start{start}"), format!("{cells}.length - 1"), signed(&line.stride));
            } else {
                // The agents that wrapped it have limits of their own.
                self.limits.say(format!("i64 start{start} = {};", line.base));
            }
            self.limits.anchor(Place::View(view), &line.sum, start);
            (start, 0)
        });
        Some(Position { start, offset, stride: line.stride })
    }

    /// A parameter's value at iteration `k`, if that needs none of the iterations before.
    pub fn at_iteration(&mut self, param: Wire) -> Option<String> {
        let (port, ty) = (Port::Wire(param), self.motions.course.def.wires[param.index()]);
        let is_whole = matches!(ty, Type::Scalar(scalar) if is_ordered(scalar));
        (is_whole && self.motions.of(port) != Motion::Irregular).then(|| {
            let Line { base, stride, .. } = self.line(port);
            format!("({})({base} + k * (i32){stride})", c_type(ty))
        })
    }

    /// Ends the strip before the condition fails.
    pub fn require(&mut self, condition: &Condition) {
        match *condition {
            Condition::Steady { port, bits, is_equal } => {
                let value = bits_of(self.motions.course.def.type_of(port), &self.line(port).base);
                self.limits.cancel_if(format!("{value} {} {bits}ull", if is_equal { "!=" } else { "==" }));
            }
            Condition::Initially(flag, truth) => self.limits.cancel_if(format!("{flag} != {}", u8::from(truth))),
            Condition::Differ(a, b) => {
                let is_zero_test = constant(b) == Some(0);
                let (port, a, b) = (self.motions.course.origin(a), self.line(a), self.line(b));
                if is_zero_test && self.positive.contains(&port) {
                    return;
                }
                let (position, stride) =
                    (format!("(u32){} - (u32){} - 1", a.base, b.base), format!("({} - {})", a.stride, b.stride));
                self.limits.limit(Effect::Shortens, position, format!("{LAST_U32} - 1"), signed(&stride));
            }
            Condition::Below { low, high, gap } => {
                let (low, high) = (self.unwrapped(low), self.unwrapped(high));
                let position = format!("(i64){} - (i64){} - {gap}", high.base, low.base);
                let stride = format!("(i64){} - {}", signed(&high.stride), signed(&low.stride));
                self.limits.limit(Effect::Shortens, position, format!("{NAT_MAX}ll"), stride);
            }
        }
    }

    /// Takes out of the loop the divisions and the checks of `Nat` that it can. Says whether there was a division.
    pub fn simplify_arithmetic(&mut self) -> bool {
        let mut saves_division = false;
        for agent in &self.motions.course.agents {
            let Op::Operate(prim) = agent.op else { continue };
            let result = Port::Wire(agent.outputs[0]);
            let divides = matches!(verb(agent), "div" | "mod")
                && constant(agent.inputs[1]).is_none_or(|period| period >= SHORTEST_PERIOD)
                && self.motions.of(agent.inputs[0]) != Motion::Steady;
            if (divides || prim.entry().checked) && self.motions.of(result) != Motion::Irregular {
                self.line(result);
                saves_division |= divides;
            }
        }
        saves_division
    }

    /// The line of a number that does not wrap within the strip, so that it can be compared.
    fn unwrapped(&mut self, port: Port) -> Line {
        let line = self.line(port);
        let least = match self.motions.course.def.type_of(port) {
            Type::NAT => return line,
            Type::Scalar(Scalar::I32) => " + 0x80000000ll",
            _ => "",
        };
        if line.stride != STILL {
            let position = format!("(i64){}{least}", line.base);
            self.limits.limit(Effect::Shortens, position, LAST_U32.into(), signed(&line.stride));
        }
        line
    }
}
