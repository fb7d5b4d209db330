//! The instructions for each agent.

use super::def::{Assembler, bare};
use super::{Input, Slot};
use bend_machine::code::Opcode;
use bend_machine::fire_view::{BY_INDEX, PROVED};
use bend_machine::term::{Tag, Term};
use bend_net::{Agent, CtorId, Index, Known, LayoutId, Op, Port, Prim, Selection, Type, ViewOp, Wire};

impl Assembler<'_> {
    pub fn agent(&mut self, agent: &Agent) {
        self.note_origin(agent);
        self.instructions(agent);
        if matches!(agent.op, Op::Call(_) | Op::Loop(_) | Op::Fork(_) | Op::Apply | Op::Par(_) | Op::Switch(_)) {
            self.noted = None;
        }
    }

    fn instructions(&mut self, agent: &Agent) {
        match &agent.op {
            Op::Dup => {
                let value = self.value(agent.inputs[0]);
                if !self.def.type_of(agent.inputs[0]).is_scalar() {
                    self.simple(Opcode::DUP, &[], &[value], &[]);
                }
                let ty = self.def.wires[agent.outputs[0].index()];
                if ty == self.def.type_of(agent.inputs[0]) {
                    self.alias(agent.outputs[0], value);
                } else {
                    self.narrow(value, agent.outputs[0]);
                }
            }
            Op::Era if self.def.type_of(agent.inputs[0]).is_scalar() => self.consume_inputs(agent),
            Op::Cast => self.cast(agent),
            Op::Make(id) | Op::Open(id) | Op::Peek(id) => self.constructor(*id, agent),
            Op::View(op @ (ViewOp::GetFields(_, layout) | ViewOp::SetFields(_, layout))) => {
                self.fields(*op, *layout, agent);
            }
            Op::Operate(prim) => self.operate(*prim, agent),
            Op::Switch(switch) => {
                let slots = self.place(&agent.outputs);
                self.switch(switch, agent.inputs[0], Some((&agent.outputs, &slots)));
            }
            Op::Watch => {
                let (site, watched) = agent.inputs.split_at(1);
                let watched = watched.iter().filter(|&&port| !self.def.type_of(port).is_scalar());
                let inputs: Vec<_> = site.iter().chain(watched).map(|&port| self.value(port)).collect();
                self.simple(Opcode::WATCH, &[inputs.len() as u32], &inputs, &[]);
            }
            _ => {
                let inputs = self.terms(&agent.inputs);
                // The outputs are placed first, so none shares a slot with an input that the agent has yet to read.
                let outputs = self.place(&agent.outputs);
                self.on_terms(agent, &inputs, &outputs);
                self.consume_inputs(agent);
                self.unbox(&agent.outputs);
            }
        }
    }

    /// An agent that takes and gives only terms.
    fn on_terms(&mut self, agent: &Agent, inputs: &[Input], outputs: &[Slot]) {
        match &agent.op {
            Op::Era => self.simple(Opcode::ERA, &[], inputs, outputs),
            Op::Closure(def) => self.make(Tag::CLOSURE, def.0, inputs, outputs),
            Op::Offload => self.simple(Opcode::OFFLOAD, &[], inputs, outputs),
            Op::CheckIndex => self.simple(Opcode::CHECK_INDEX, &[], inputs, outputs),
            Op::Which => self.simple(Opcode::WHICH, &[], inputs, outputs),
            Op::Text(text) => self.simple(Opcode::TEXT, &[&[text.len() as u32], &text[..]].concat(), &[], outputs),
            Op::Apply => {
                self.apply(false, inputs);
                self.code.counted_outputs(outputs);
            }
            Op::Call(_) | Op::Loop(_) | Op::Next(_) | Op::Fork(_) | Op::Par(_) => self.calls(agent, inputs, outputs),
            Op::View(op) => {
                let is_frozen = self.def.type_of(agent.inputs[0]) == Type::Frozen;
                self.simple(view_opcode(*op, is_frozen), &[detail(*op)], inputs, outputs);
                match *op {
                    ViewOp::Update(prim) => self.code.words.push(prim.0),
                    ViewOp::Get(_) | ViewOp::Swap(_) => {
                        let cell = Port::Wire(agent.outputs[outputs.len() - 1]);
                        self.check(self.value(cell), self.def.type_of(cell));
                    }
                    _ => {}
                }
            }
            Op::Trace => self.simple(Opcode::TRACE, &[], inputs, outputs),
            Op::Fail if !inputs.is_empty() => self.simple(Opcode::STOP, &[], inputs, &[]),
            Op::Fail => self.code.op(Opcode::FAIL, &[]),
            Op::Make(_)
            | Op::Open(_)
            | Op::Peek(_)
            | Op::Dup
            | Op::Cast
            | Op::Operate(_)
            | Op::Switch(_)
            | Op::Watch => unreachable!("it sees bare numbers"),
        }
    }

    fn constructor(&mut self, id: CtorId, agent: &Agent) {
        let (constructor, makes) = (self.book.constructor(id), matches!(agent.op, Op::Make(_)));
        let types = if makes { &constructor.fields[..] } else { &[Type::Any] };
        let inputs: Vec<_> = agent.inputs.iter().zip(types).map(|(&port, &ty)| self.value_as(port, ty)).collect();
        let outputs = self.place(&agent.outputs);
        if let Some(scalar) = constructor.packs() {
            let (number, packed) = (above_payload(Tag::SCALAR, scalar as u32), above_payload(Tag::PACKED, id.0));
            self.simple(Opcode::RETAG, &if makes { [number, packed] } else { [packed, number] }, &inputs, &outputs);
        } else if id == Known::SCon.into() && makes {
            self.simple(Opcode::PREPEND, &[], &inputs, &outputs);
        } else if id == Known::SCon.into() {
            self.simple(Opcode::BEHEAD, &[agent.peeks().into()], &inputs, &outputs);
        } else if makes {
            self.make(Tag::CTOR, id.0, &inputs, &outputs);
            if let mask @ 1.. = constructor.bare_fields() {
                self.simple(Opcode::MARK_BARE, &[mask, inputs.len() as u32], &[Input::Slot(outputs[0])], &[]);
            }
        } else {
            self.simple(if agent.peeks() { Opcode::PEEK } else { Opcode::OPEN }, &[id.0], &inputs, &[]);
            self.code.counted_outputs(&outputs);
        }
        self.consume_inputs(agent);
    }

    /// The leaves of a flat record go between slots and cells with no box.
    fn fields(&mut self, op: ViewOp, layout: LayoutId, agent: &Agent) {
        let (opcode, indices) = (view_opcode(op, false), detail(op));
        let layout = self.book.layout(layout);
        let inputs: Vec<_> = agent.inputs.iter().map(|&port| self.value(port)).collect();
        let outputs = self.place(&agent.outputs);
        let (place, leaves) = inputs.split_at(1 + indices as usize);
        self.simple(opcode, &[indices], place, &[]);
        self.code.words.extend([layout.cell, layout.leaves.len() as u32]);
        for (index, &(scalar, offset)) in layout.leaves.iter().enumerate() {
            self.code.words.extend([scalar as u32, offset]);
            match leaves.get(index) {
                Some(&input) => self.code.inputs(&[input]),
                None => self.code.outputs(&[outputs[index]]),
            }
        }
        if opcode == Opcode::SET_FIELDS {
            self.code.outputs(&outputs);
        }
        self.consume_inputs(agent);
    }

    fn make(&mut self, tag: Tag, id: u32, fields: &[Input], outputs: &[Slot]) {
        self.simple(Opcode::MAKE, &[tag.0, id, fields.len() as u32], fields, outputs);
    }

    fn check(&mut self, term: Input, ty: Type) {
        if let Some(bits) = top_bits(ty).filter(|_| self.checks_types) {
            self.simple(Opcode::CHECK, &[bits], &[term], &[]);
        }
    }

    pub fn apply(&mut self, is_tail: bool, inputs: &[Input]) {
        if self.book.checks_closures() {
            self.simple(Opcode::CHECK_UNIQUE, &[], &inputs[..1], &[]);
        }
        self.simple(Opcode::APPLY, &[is_tail.into()], inputs, &[]);
    }

    fn cast(&mut self, agent: &Agent) {
        let term = self.term(agent.inputs[0]);
        self.narrow(term, agent.outputs[0]);
        self.consume_inputs(agent);
    }

    /// Gives a term to a wire of the type that it is known to have.
    fn narrow(&mut self, term: Input, wire: Wire) {
        let ty = self.def.wires[wire.index()];
        self.check(term, ty);
        if bare(ty).is_some() {
            let outputs = self.place(&[wire]);
            self.simple(Opcode::UNBOX, &[], &[term], &outputs);
        } else {
            self.alias(wire, term);
        }
    }

    fn operate(&mut self, prim: Prim, agent: &Agent) {
        let operands: Vec<_> = agent.inputs.iter().map(|&port| self.value(port)).collect();
        // The result may take an operand's slot, which is how a loop's counter stays in place.
        self.consume_inputs(agent);
        let result = self.place(&agent.outputs);
        let ty = Type::Scalar(prim.output());
        let top = top_bits(ty).filter(|_| bare(ty).is_none() && !prim.entry().checked).unwrap_or(0);
        let own = Opcode(Opcode::OPERATE.0 + prim.0);
        match operands[..] {
            [only] => self.simple(own, &[top], &[only, only], &result),
            [_, _] => self.simple(own, &[top], &operands, &result),
            _ => self.simple(Opcode::OPERATE_ON_THREE, &[top, prim.0], &operands, &result),
        }
        if prim.entry().checked {
            self.simple(Opcode::LIMIT, &[], &[Input::Slot(result[0])], &result);
        }
    }
}

/// The top 16 bits of a term.
fn above_payload(tag: Tag, label: u32) -> u32 {
    (Term::pack(tag, label, 0).0 >> 48) as u32
}

/// The tag and label that the terms of a type have, or that stand for those of a wide number.
fn top_bits(ty: Type) -> Option<u32> {
    match ty {
        Type::Any => None,
        Type::Scalar(scalar) => Some(above_payload(Tag::SCALAR, super::label(scalar))),
        Type::Array | Type::Frozen => Some(above_payload(Tag::VIEW, 0)),
    }
}

/// The word that follows the opcode of an agent on views.
fn detail(op: ViewOp) -> u32 {
    match op {
        ViewOp::NewTensor(rank) | ViewOp::Reshape(rank) => rank,
        ViewOp::Extent(axis) | ViewOp::Split(axis) | ViewOp::Join(axis) => axis.0,
        ViewOp::Rejoin(axis) => axis.0 | PROVED,
        ViewOp::PutBack { is_proved: true } => PROVED,
        ViewOp::Select(selection) | ViewOp::Take { selection, .. } => match selection {
            Selection::Index(axis) => axis.0 | BY_INDEX,
            Selection::Range(axis) => axis.0,
        },
        _ => op.index().map_or(0, Index::rank),
    }
}

fn view_opcode(op: ViewOp, is_frozen: bool) -> Opcode {
    match op {
        ViewOp::New => Opcode::NEW,
        ViewOp::NewTensor(_) => Opcode::NEW_TENSOR,
        ViewOp::Extent(_) => Opcode::EXTENT,
        ViewOp::Rank => Opcode::RANK,
        ViewOp::Get(_) => Opcode::GET,
        ViewOp::Peek(_) => Opcode::PEEK_CELL,
        ViewOp::Set(_) => Opcode::SET,
        ViewOp::Swap(_) => Opcode::SWAP,
        ViewOp::GetFields(..) => Opcode::GET_FIELDS,
        ViewOp::SetFields(..) => Opcode::SET_FIELDS,
        ViewOp::Clone => Opcode::CLONE,
        ViewOp::Halves => Opcode::HALVES,
        ViewOp::Split(_) => Opcode::SPLIT,
        ViewOp::Join(_) | ViewOp::Rejoin(_) => Opcode::JOIN,
        ViewOp::Reshape(_) if is_frozen => Opcode::RESHAPE_FROZEN,
        ViewOp::Reshape(_) => Opcode::RESHAPE,
        ViewOp::Select(_) => Opcode::SELECT,
        ViewOp::Transpose => Opcode::TRANSPOSE,
        ViewOp::Take { .. } => Opcode::TAKE,
        ViewOp::PutBack { .. } => Opcode::PUT_BACK,
        ViewOp::Assign => Opcode::ASSIGN,
        ViewOp::AsArray => Opcode::AS_ARRAY,
        ViewOp::Leaf => Opcode::LEAF,
        ViewOp::Refill => Opcode::REFILL,
        ViewOp::Freeze => Opcode::FREEZE,
        ViewOp::Thaw | ViewOp::EndLoan => Opcode::THAW,
        ViewOp::Reclaim => Opcode::RECLAIM,
        ViewOp::CompareSwap => Opcode::COMPARE_SWAP,
        ViewOp::Update(_) => Opcode::UPDATE,
    }
}
