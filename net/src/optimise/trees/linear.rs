//! Builds straight-line arithmetic, and knows each integer as a linear form. Equal forms get one wire, so the spelling of
//! a sum does not matter, and a difference that is a constant is a literal.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::build::{Build, Copy};
use crate::optimise::fold::operate;
use crate::{Agent, Book, Def, DefId, Known, Net, Op, Port, Prim, Scalar, Type, Wire};

pub const TRUE: Port = Port::Number(Scalar::Enum, Known::True as u64);
pub const FALSE: Port = Port::Number(Scalar::Enum, Known::False as u64);

/// A constant, and multiples of wires. They wrap at the width of their type, and a `Nat` is exact.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i64,
    pub terms: BTreeMap<Wire, i64>,
}

/// The bits that a type's forms lack of 64, if it is an integer.
pub fn spare_bits(scalar: Scalar) -> Option<u32> {
    match scalar {
        Scalar::U8 => Some(56),
        Scalar::U16 | Scalar::I16 => Some(48),
        Scalar::U32 | Scalar::I32 => Some(32),
        Scalar::U64 | Scalar::I64 | Scalar::Nat => Some(0),
        _ => None,
    }
}

impl Linear {
    fn plus(mut self, factor: i64, other: &Linear, spare: u32) -> Linear {
        let add = |sum: i64, term: i64| sum.wrapping_add(factor.wrapping_mul(term)) << spare >> spare;
        self.constant = add(self.constant, other.constant);
        for (&wire, &term) in &other.terms {
            let sum = self.terms.entry(wire).or_default();
            *sum = add(*sum, term);
        }
        self.terms.retain(|_, factor| *factor != 0);
        self
    }

    fn literal(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }
}

pub struct Arith {
    pub build: Build,
    forms: FxHashMap<Wire, Linear>,
    by_form: FxHashMap<(Scalar, Linear), Port>,
    computed: FxHashMap<(Prim, Vec<Port>), Port>,
    /// The agents that `run` may still look at.
    fuel: usize,
}

/// The operation of a type, such as `U32.add`.
pub fn prim(scalar: Scalar, verb: &str) -> Prim {
    let family = if scalar == Scalar::Enum { "Bool".to_owned() } else { format!("{scalar:?}") };
    Prim::named(&format!("{family}.{verb}")).unwrap_or_else(|| panic!("the machine has no `{family}.{verb}`"))
}

impl Arith {
    pub fn new(build: Build) -> Arith {
        Arith {
            build,
            forms: FxHashMap::default(),
            by_form: FxHashMap::default(),
            computed: FxHashMap::default(),
            fuel: 50_000,
        }
    }

    pub fn scalar(&self, port: Port) -> Scalar {
        if let Type::Scalar(scalar) = self.build.def.type_of(port) { scalar } else { Scalar::Enum }
    }

    pub fn form(&self, port: Port) -> Linear {
        match port {
            Port::Number(scalar, bits) => {
                let spare = spare_bits(scalar).unwrap_or(0);
                Linear { constant: (bits as i64) << spare >> spare, terms: BTreeMap::new() }
            }
            Port::Wire(wire) => {
                self.forms.get(&wire).cloned().unwrap_or_else(|| Linear { constant: 0, terms: [(wire, 1)].into() })
            }
        }
    }

    /// If every coefficient of their difference has one sign.
    pub fn plain_order(&self, left: Port, right: Port) -> Option<Ordering> {
        let difference = self.form(left).plus(-1, &self.form(right), spare_bits(self.scalar(left))?);
        let mut signs = difference
            .terms
            .values()
            .chain([&difference.constant])
            .map(|term| term.cmp(&0))
            .filter(|sign| sign.is_ne());
        signs.next().filter(|&first| signs.all(|sign| sign == first))
    }

    /// Fires the operation of the first operand's type.
    pub fn op(&mut self, verb: &str, inputs: &[Port]) -> Port {
        self.operate(prim(self.scalar(inputs[0]), verb), inputs)
    }

    /// For what holds only under conditions that the caller tests.
    pub fn assume(&mut self, prim: Prim, inputs: &[Port], result: Port) {
        self.computed.insert((prim, inputs.to_vec()), result);
    }

    pub fn operate(&mut self, own: Prim, inputs: &[Port]) -> Port {
        let output = own.output();
        if let Some(port) = operate(own, inputs).or_else(|| self.compare(own, inputs)) {
            return port;
        }
        let mut inputs = inputs.to_vec();
        match (output, own.verb(), inputs.get(1).and_then(|port| port.bits())) {
            (Scalar::U32, "div", Some(2)) | (Scalar::U32, "shrn", Some(1)) => return self.op("shr", &inputs[..1]),
            (_, "mul", _) if spare_bits(output).is_some() => inputs.sort_by_key(|port| port.wire()),
            _ => {}
        }
        let form = self.linear(own, &inputs);
        if let Some(form) = &form {
            let only = form
                .terms
                .first_key_value()
                .filter(|&(_, &factor)| factor == 1 && form.terms.len() == 1 && form.constant == 0);
            let only = only.map(|(&wire, _)| Port::Wire(wire)).filter(|&port| self.scalar(port) == output);
            let spare = spare_bits(output).unwrap_or(0);
            let literal = form
                .literal()
                .filter(|_| output != Scalar::Nat)
                .map(|bits| Port::Number(output, (bits as u64) << spare >> spare));
            if let Some(port) = literal.or(only).or_else(|| self.by_form.get(&(output, form.clone())).copied()) {
                return port;
            }
        }
        if let Some(&port) = self.computed.get(&(own, inputs.clone())) {
            return port;
        }
        let port = self.build.agent(Op::Operate(own), inputs.clone(), &[Type::Scalar(output)])[0];
        self.computed.insert((own, inputs), port);
        if let Some((wire, form)) = port.wire().zip(form) {
            self.by_form.insert((output, form.clone()), port);
            self.forms.insert(wire, form);
        }
        port
    }

    fn linear(&self, prim: Prim, inputs: &[Port]) -> Option<Linear> {
        let spare = spare_bits(prim.output())?;
        let (left, right) = (self.form(inputs[0]), inputs.get(1).map(|&port| self.form(port)).unwrap_or_default());
        let times = |factor, form: &Linear| Linear::default().plus(factor, form, spare);
        match prim.verb() {
            "add" => Some(left.plus(1, &right, spare)),
            // A `Nat` stops at zero.
            "sub" if prim.output() != Scalar::Nat => Some(left.plus(-1, &right, spare)),
            "inc" | "succ" => Some(left.plus(1, &Linear { constant: 1, ..Linear::default() }, spare)),
            "shl" | "double" => Some(times(2, &left)),
            "shln" => right.literal().filter(|&count| count < 64).map(|count| times(1 << count, &left)),
            "mul" => {
                left.literal().map(|factor| times(factor, &right)).or_else(|| Some(times(right.literal()?, &left)))
            }
            "from_nat" if prim.output() == Scalar::U64 => Some(left),
            _ => None,
        }
    }

    fn compare(&self, prim: Prim, inputs: &[Port]) -> Option<Port> {
        let &[left, right] = inputs else { return None };
        let is_same = self.form(left).plus(-1, &self.form(right), spare_bits(prim.inputs()[0])?).literal()? == 0;
        let holds = match prim.verb() {
            "is_eq" => is_same,
            "is_ne" => !is_same,
            "is_le" | "is_ge" if is_same => true,
            "is_lt" | "is_gt" if is_same => false,
            _ => return None,
        };
        Some(if holds { TRUE } else { FALSE })
    }

    /// Adds an agent of another definition, or what it is known to give.
    pub fn copy(&mut self, book: &Book, copy: &mut Copy, agent: &Agent) {
        let inputs = copy.ports(&agent.inputs);
        let outputs = match &agent.op {
            Op::Operate(prim) => Some(vec![self.operate(*prim, &inputs)]),
            Op::Switch(switch) if let Some(bits) = inputs[0].bits() => {
                let arm = switch.arm_for(bits);
                arm.agents.iter().for_each(|agent| self.copy(book, copy, agent));
                Some(copy.ports(&arm.results))
            }
            Op::Call(def) if inputs.iter().all(|port| port.wire().is_none()) => self.evaluate(book, *def, &inputs),
            _ => None,
        };
        match outputs {
            Some(ports) => agent.outputs.iter().zip(ports).for_each(|(&wire, port)| copy.set(wire, port)),
            None => self.build.copy(copy, agent),
        }
    }

    /// The literals that a call of a helper on literals gives, if they are soon found.
    fn evaluate(&mut self, book: &Book, id: DefId, arguments: &[Port]) -> Option<Vec<Port>> {
        /// It bounds the depth of such calls too.
        const COST: usize = 200;
        let mut inner = Arith { fuel: self.fuel.checked_sub(COST)?, ..Arith::new(Build::within(Def::default())) };
        let results = inner.run(book, id, arguments);
        self.fuel = inner.fuel + COST / 2;
        results.filter(|_| inner.build.agents.is_empty())
    }

    /// Writes out a call of a loop. It fails at a test that is not decided here, unless that has no call in its arms.
    pub fn run(&mut self, book: &Book, id: DefId, arguments: &[Port]) -> Option<Vec<Port>> {
        let def = book.def(id);
        let (mut copy, mut net): (_, &Net) = (Copy::new(def, arguments), &def.net);
        loop {
            self.fuel = self.fuel.checked_sub(net.agents.len() + 1)?;
            let (last, before) = net.tail().map_or((None, &net.agents[..]), |(last, before)| (Some(last), before));
            before.iter().for_each(|agent| self.copy(book, &mut copy, agent));
            let Some(last) = last else { return Some(copy.ports(&net.results)) };
            match &last.op {
                Op::Call(callee) if *callee == id => {
                    (copy, net) = (Copy::new(def, &copy.ports(&last.inputs)), &def.net)
                }
                Op::Switch(switch) => net = switch.arm_for(copy.port(last.inputs[0]).bits()?),
                _ => {
                    self.copy(book, &mut copy, last);
                    return Some(copy.ports(&net.results));
                }
            }
        }
    }
}
