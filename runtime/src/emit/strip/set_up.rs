//! The statements before a strip: each wire's value at its first iteration, its stride, and the strip's length.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::{Condition, is_ordered};
use super::motion::{Motion, Motions, Source, is_short};
use super::sum::{Sum, Terms};
use super::verb::{Ring, Window, constant, verb};
use crate::emit::text::{bits_of, c_type, literal, measure};
use crate::machine::number::NAT_MAX;
use crate::net::{Agent, Index, Op, Port, Scalar, Type, ViewOp, Wire};

/// How far apart neighbours may be. While a wrap lies between two of them, there is no strip.
const FARTHEST_NEIGHBOUR: u32 = 128;
/// Dividing by a constant below this is cheaper than ending a strip that often.
const SHORTEST_PERIOD: u64 = 64;
const STILL: &str = "0u";
const LAST_U32: &str = "0xFFFFFFFFu";

/// A wire that is steady or linear, in C expressions.
#[derive(Clone)]
struct Line {
    base: String,
    /// Of the low 32 bits.
    stride: String,
    sum: Sum,
}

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

/// That a position, and its neighbours from `behind` to `ahead`, stay from zero to `last`.
struct Limit {
    position: String,
    last: String,
    stride: String,
    behind: i32,
    ahead: i32,
}

enum Statement {
    Text(String),
    Limit(Limit),
}

/// What neighbours have in common, beside the terms of their sums.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    View(Port),
    /// A primitive, and its steady operand.
    Window(&'static str, Port),
}

/// The first of some neighbours, from which the others are measured.
struct Anchor {
    constant: u32,
    /// The statement that limits them all, if it is a limit.
    limit: usize,
    /// The number of its start in a view, or of the wire that its primitive gives.
    name: u32,
}

pub struct SetUp<'a, 'c> {
    motions: Motions<'a, 'c>,
    lines: FxHashMap<Wire, Line>,
    anchors: FxHashMap<(Place, Terms), Vec<Anchor>>,
    statements: Vec<Statement>,
    values: FxHashMap<Wire, String>,
    /// The `Nat` ports that are already kept above zero.
    positive: Vec<Port>,
}

impl<'a, 'c> SetUp<'a, 'c> {
    pub fn new(motions: Motions<'a, 'c>) -> Self {
        let (lines, anchors, values) = Default::default();
        SetUp { motions, lines, anchors, statements: Vec::new(), values, positive: Vec::new() }
    }

    /// How many there are so far.
    pub fn statements(&self) -> usize {
        self.statements.len()
    }

    /// The statements, in two parts, and the simpler forms that they allow for the results of primitives.
    pub fn finish(self, first_part: usize) -> ([Vec<String>; 2], FxHashMap<Wire, String>) {
        let text = |statement: &Statement| match statement {
            Statement::Text(text) => Some(text.clone()),
            // A wrapped position is within its range, so alone and steady it stays there.
            Statement::Limit(Limit { stride, behind: 0, ahead: 0, .. }) if *stride == format!("(i32){STILL}") => None,
            Statement::Limit(Limit { position, last, stride, behind, ahead }) => {
                Some(format!("strip = keep_within(strip, {position}, {behind}, {ahead}, {last}, {stride});"))
            }
        };
        let parts = <[_; 2]>::from(self.statements.split_at(first_part));
        // Several tests on one counter often need the same limit.
        let mut said = FxHashSet::default();
        (parts.map(|part| part.iter().filter_map(text).filter(|text| said.insert(text.clone())).collect()), self.values)
    }

    /// The wrapped index at iteration `k`, if it is steady or moves in a line.
    pub fn index(&mut self, view: Port, index: Port, mode: Index) -> Option<Position> {
        match self.motions.of(index) {
            Motion::Irregular => return None,
            Motion::Linear(Some(stride)) if !is_short(stride) => return None,
            _ => {}
        }
        let (cells, line) = (self.line(view).base, self.line(index));
        let (start, offset) = self.neighbour(Place::View(view), &line.sum).unwrap_or_else(|| {
            let start = self.statements.len() as u32;
            if mode == Index::Masked {
                self.say(format!("i64 start{start} = WRAP({cells}, {});", line.base));
                self.limit(format!("start{start}"), format!("{cells}.length - 1"), &line.stride);
            } else {
                // The agents that wrapped it have limits of their own.
                self.say(format!("i64 start{start} = {};", line.base));
            }
            self.anchor(Place::View(view), &line.sum, start);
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
                self.say(format!("if ({value} {} {bits}ull) strip = 0;", if is_equal { "!=" } else { "==" }));
            }
            Condition::Initially(flag, truth) => self.say(format!("if ({flag} != {}) strip = 0;", u8::from(truth))),
            Condition::Differ(a, b) => {
                let is_zero_test = constant(b) == Some(0);
                let (port, a, b) = (self.motions.course.origin(a), self.line(a), self.line(b));
                if is_zero_test && self.positive.contains(&port) {
                    return;
                }
                let (position, stride) =
                    (format!("(u32){} - (u32){} - 1", a.base, b.base), format!("({} - {})", a.stride, b.stride));
                self.limit(position, format!("{LAST_U32} - 1"), &stride);
            }
            Condition::Below { low, high, gap } => {
                let (low, high) = (self.unwrapped(low), self.unwrapped(high));
                self.statements.push(Statement::Limit(Limit {
                    position: format!("(i64){} - (i64){} - {gap}", high.base, low.base),
                    last: format!("{NAT_MAX}ll"),
                    stride: format!("(i64)(i32){} - (i32){}", high.stride, low.stride),
                    behind: 0,
                    ahead: 0,
                }));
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

    fn say(&mut self, text: String) {
        self.statements.push(Statement::Text(text));
    }

    fn limit(&mut self, position: String, last: String, stride: &str) {
        let stride = format!("(i32){stride}");
        self.statements.push(Statement::Limit(Limit { position, last, stride, behind: 0, ahead: 0 }));
    }

    /// Makes the last statement the limit for this sum's neighbours.
    fn anchor(&mut self, place: Place, sum: &Sum, name: u32) {
        let anchor = Anchor { constant: sum.constant, limit: self.statements.len() - 1, name };
        self.anchors.entry((place, sum.terms.clone())).or_default().push(anchor);
    }

    /// Joins an anchor, if one is near. Gives its name and the distance from it.
    fn neighbour(&mut self, place: Place, sum: &Sum) -> Option<(u32, i32)> {
        let offset = |anchor: &Anchor| sum.constant.wrapping_sub(anchor.constant) as i32;
        let anchors = self.anchors.get_mut(&(place, sum.terms.clone()))?;
        let anchor = anchors.iter_mut().find(|anchor| offset(anchor).unsigned_abs() <= FARTHEST_NEIGHBOUR)?;
        if let Statement::Limit(limit) = &mut self.statements[anchor.limit] {
            (limit.behind, limit.ahead) = (limit.behind.min(offset(anchor)), limit.ahead.max(offset(anchor)));
        }
        Some((anchor.name, offset(anchor)))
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
            self.limit(format!("(i64){}{least}", line.base), LAST_U32.into(), &line.stride);
        }
        line
    }

    fn line(&mut self, port: Port) -> Line {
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
        self.say(format!("{} base_{wire} = {};", c_type(self.motions.course.def.wires[wire.index()]), line.base));
        self.name(wire, Line { base: format!("base_{wire}"), ..line })
    }

    /// Records a line, with its stride in a variable unless that is known.
    fn name(&mut self, wire: Wire, mut line: Line) -> Line {
        line.stride = match self.motions.of(Port::Wire(wire)) {
            Motion::Linear(Some(stride)) => format!("{stride}u"),
            Motion::Linear(None) => {
                self.say(format!("u32 stride_{wire} = {};", line.stride));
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
            self.say(format!("{} {base} = {param};", c_type(ty)));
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
            self.say(format!("if ({base} > {NAT_MAX}ull) strip = 0;"));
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
                self.statements.push(Statement::Limit(Limit {
                    position: base.clone(),
                    last: format!("{last}ll"),
                    stride: (stride as i32).to_string(),
                    behind: 0,
                    ahead: 0,
                }));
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
        if let Some((anchor, offset)) = self.neighbour(place, &sum) {
            let anchor = Wire(anchor);
            return Line { base: format!("base_{anchor} + {offset}"), stride, sum: Sum::offset(anchor, offset as u32) };
        }
        let in_bits = |last: String| (format!("{from} & {last}"), last);
        let (position, last) = match window {
            Window::LowOnes => in_bits(format!("({by} & ~({by} + 1))")),
            Window::LowZeros => in_bits(format!("(~{by} & ({by} - 1))")),
            Window::ShiftedOut => in_bits(format!("(U32_shln(1, {by}) - 1)")),
            Window::Remainder | Window::Quotient => {
                (format!("U32_wrap({from}, {by})"), format!("period_end({from}, {by})"))
            }
        };
        let base = if window == Window::Remainder { position.clone() } else { self.apply(agent) };
        self.limit(position, last, &stride);
        if window.follows() {
            self.anchor(place, &sum, wire.0);
        }
        Line { base, stride, sum: Sum::offset(wire, 0) }
    }
}
