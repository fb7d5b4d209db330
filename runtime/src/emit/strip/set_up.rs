//! The statements before a strip: each wire's value at its first iteration, its stride, and the strip's length.

use rustc_hash::FxHashMap;

use super::motion::{Motion, Motions, Source, Stride, Window, WindowKind};
use crate::emit::text::{c_type, literal, measure};
use crate::net::{Agent, Index, Op, Port};

/// C expressions.
#[derive(Clone)]
struct Line {
    base: String,
    stride: String,
}

pub struct SetUp<'a> {
    motions: Motions<'a>,
    lines: FxHashMap<Port, Line>,
    statements: Vec<String>,
}

impl<'a> SetUp<'a> {
    pub fn new(motions: Motions<'a>) -> SetUp<'a> {
        SetUp { motions, lines: FxHashMap::default(), statements: Vec::new() }
    }

    pub fn finish(self) -> Vec<String> {
        self.statements
    }

    /// The wrapped index at iteration `k`, if it moves in a line.
    pub fn index(&mut self, view: Port, index: Port, mode: Index) -> Option<String> {
        // A stride this long is a hash, which wraps at almost every step.
        const LONGEST_STRIDE: u32 = 1 << 24;
        let Motion::Linear(known) = self.motions.of(index) else { return None };
        if self.motions.of(view) != Motion::Steady
            || known.is_some_and(|by| (by as i32).unsigned_abs() > LONGEST_STRIDE)
        {
            return None;
        }
        let (view, Line { base, stride }) = (self.line(view).base, self.line(index));
        let start = format!("start{}", self.statements.len());
        if mode == Index::Masked {
            self.statements.push(format!("i64 {start} = WRAP({view}, {base});"));
            self.keep_within(&start, &format!("{view}.length - 1"), &stride);
        } else {
            self.statements.push(format!("i64 {start} = {base};"));
        }
        Some(format!("{start} + k * (i32){stride}"))
    }

    fn keep_within(&mut self, position: &str, last: &str, stride: &str) {
        self.statements.push(format!("strip = keep_within(strip, {position}, {last}, {stride});"));
    }

    fn line(&mut self, port: Port) -> Line {
        let port = self.motions.origins.of(port);
        let wire = match port {
            Port::Number(scalar, bits) => return Line { base: literal(scalar, bits), stride: "0u".into() },
            Port::Wire(wire) => wire,
        };
        if let Some(line) = self.lines.get(&port) {
            return line.clone();
        }
        let (base, stride) = match self.motions.source(wire) {
            Source::Given => return Line { base: wire.to_string(), stride: "0u".into() },
            Source::Counter => (wire.to_string(), "0u - 1".into()),
            Source::Induction(steps) => {
                let step = |(adds, step)| format!(" {} {}", if adds { '+' } else { '-' }, self.line(step).base);
                (wire.to_string(), format!("0u{}", steps.into_iter().map(step).collect::<String>()))
            }
            Source::Hoisted(agent) => (self.apply(agent, None), "0u".into()),
            Source::Derived { agent, stride, window } => {
                window.into_iter().for_each(|window| self.stay_in(window));
                (self.apply(agent, None), self.stride(agent, stride))
            }
        };
        let ty = c_type(self.motions.def.type_of(port));
        self.statements.push(format!("{ty} base_{wire} = {base}; u32 stride_{wire} = {stride};"));
        let line = Line { base: format!("base_{wire}"), stride: format!("stride_{wire}") };
        self.lines.insert(port, line.clone());
        line
    }

    /// The agent on its operands' bases, or on the stride of one.
    fn apply(&mut self, agent: &Agent, stride_of: Option<Port>) -> String {
        let operand =
            |&port: &Port| if Some(port) == stride_of { self.line(port).stride } else { self.line(port).base };
        let operands = agent.inputs.iter().map(operand).collect::<Vec<_>>().join(", ");
        match agent.op {
            Op::Operate(prim) => format!("{}({operands})", prim.entry().c_name),
            Op::View(op) => measure(op, &operands),
            _ => unreachable!("only primitives and measures are hoisted"),
        }
    }

    fn stride(&mut self, agent: &Agent, stride: Stride) -> String {
        match stride {
            Stride::Zero => "0u".into(),
            Stride::Same(a) => self.line(a).stride,
            Stride::Sum(a, b) => format!("{} + {}", self.line(a).stride, self.line(b).stride),
            Stride::Difference(a, b) => format!("{} - {}", self.line(a).stride, self.line(b).stride),
            Stride::Scaled(moving) => self.apply(agent, Some(moving)),
        }
    }

    fn stay_in(&mut self, window: Window) {
        let (Line { base, stride }, by) = (self.line(window.moving), self.line(window.steady).base);
        let last = match window.kind {
            WindowKind::LowOnes => format!("({by} & ~({by} + 1))"),
            WindowKind::LowZeros => format!("(~{by} & ({by} - 1))"),
            WindowKind::ShiftedOut => format!("(U32_shln(1, {by}) - 1)"),
            WindowKind::Period => {
                // A period need not divide 2^32, so the operand's own wrap ends a strip too.
                self.keep_within(&base, "0xFFFFFFFFu", &stride);
                return self.keep_within(&format!("U32_mod({base}, {by})"), &format!("{by} - 1"), &stride);
            }
        };
        self.keep_within(&format!("{base} & {last}"), &last, &stride);
    }
}
