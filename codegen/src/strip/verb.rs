//! What the primitives on integers do to a value that moves in a line.

use bend_net::{Agent, Op, Port, Scalar};

/// Empty, if the agent is no primitive.
pub fn verb(agent: &Agent) -> &'static str {
    if let Op::Operate(prim) = agent.op { prim.verb() } else { "" }
}

/// The type of a primitive's first operand.
pub fn operand_type(agent: &Agent) -> Option<Scalar> {
    if let Op::Operate(prim) = agent.op { Some(prim.inputs()[0]) } else { None }
}

pub fn constant(port: Port) -> Option<u64> {
    if let Port::Number(_, bits) = port { Some(bits) } else { None }
}

/// Whether the low 32 bits of such numbers can be followed.
pub fn is_wide_integer(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64 | Scalar::Nat)
}

/// An operation whose result's low 32 bits depend only on those of its operands, unless a `Nat` leaves its range.
#[derive(Clone, Copy)]
pub enum Ring {
    Add(Port, Port),
    Subtract(Port, Port),
    Multiply(Port, Port),
    ShiftLeft(Port, Port),
}

impl Ring {
    pub fn of(agent: &Agent) -> Option<Ring> {
        let Op::Operate(prim) = agent.op else { return None };
        if !is_wide_integer(prim.inputs()[0]) || !is_wide_integer(prim.output()) {
            return None;
        }
        let number = |bits| Port::Number(Scalar::U32, bits);
        Some(match (verb(agent), &agent.inputs[..]) {
            ("add", &[a, b]) => Ring::Add(a, b),
            ("inc" | "succ", &[a]) => Ring::Add(a, number(1)),
            ("from_nat" | "to_u32" | "to_i32" | "to_u64" | "to_i64", &[a]) => Ring::Add(a, number(0)),
            ("sub", &[a, b]) => Ring::Subtract(a, b),
            ("pred", &[a]) => Ring::Subtract(a, number(1)),
            ("neg", &[a]) => Ring::Subtract(number(0), a),
            ("mul", &[a, b]) => Ring::Multiply(a, b),
            ("shl" | "double", &[a]) => Ring::Multiply(a, number(2)),
            ("shln", &[a, b]) => Ring::ShiftLeft(a, b),
            _ => return None,
        })
    }
}

/// The range within which a primitive on `U32` treats one operand linearly, from its other, steady one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Window {
    /// The steady operand's lowest run of ones: `and` keeps those bits.
    LowOnes,
    /// Its lowest run of zeros: `or` and `xor` keep those.
    LowZeros,
    /// One period of a remainder by it.
    Remainder,
    /// One period of a division by it. The result is steady there.
    Quotient,
    /// The bits that a right shift by it drops. The result is steady there.
    ShiftedOut,
}

impl Window {
    pub fn of(agent: &Agent) -> Option<Window> {
        operand_type(agent).filter(|&scalar| scalar == Scalar::U32)?;
        Some(match verb(agent) {
            "and" => Window::LowOnes,
            "or" | "xor" => Window::LowZeros,
            "mod" | "wrap" => Window::Remainder,
            "div" => Window::Quotient,
            "shrn" => Window::ShiftedOut,
            _ => return None,
        })
    }

    pub fn commutes(self) -> bool {
        matches!(self, Window::LowOnes | Window::LowZeros)
    }

    /// Whether the result moves with the operand.
    pub fn follows(self) -> bool {
        !matches!(self, Window::Quotient | Window::ShiftedOut)
    }

    /// The last position in the window.
    pub fn last(self, steady: u64) -> u32 {
        let low_bits = |count: u64| if count < 32 { (1 << count) - 1 } else { u32::MAX };
        match self {
            Window::LowOnes => low_bits(steady.trailing_ones().into()),
            Window::LowZeros => low_bits(steady.trailing_zeros().into()),
            Window::ShiftedOut => low_bits(steady),
            Window::Remainder | Window::Quotient => (steady as u32).wrapping_sub(1),
        }
    }
}
