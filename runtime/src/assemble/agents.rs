//! Assembles a typed definition. A wire has one consumer, so its slot is free again as soon as that has fired.

use super::{Code, Constant, Input, Slot};
use crate::machine::code::{FRAME_SLOTS, Head, Opcode};
use crate::machine::term::{Tag, is_wide};
use crate::net::{Agent, Book, Def, DefId, Net, Op, Port, Scalar, Switch, Type, ViewOp, Wire};

pub fn assemble(code: &mut Code, book: &Book, id: DefId) {
    let def = book.def(id);
    code.begin_def(id.index(), def.params as u32);
    let slots = (0..def.wires.len() as u32).map(Slot).collect();
    let frame = Frame { free: Vec::new(), size: def.params as u32 };
    let most_slots = def.params.max(def.results.len()) as u32;
    let mut assembler = Assembler { code, book, def, slots, frame, most_slots };
    assembler.net(&def.net, None);

    let frame_words = FRAME_SLOTS + assembler.most_slots;
    code.set_head(id.index(), Head::FrameWords, frame_words);
    code.set_head(id.index(), Head::AfterFused, code.position());
    code.op(Opcode::RETURN, &[]);
    code.counted_outputs(&(0..def.results.len() as u32).map(Slot).collect::<Vec<_>>());
}

#[derive(Clone)]
struct Frame {
    free: Vec<Slot>,
    size: u32,
}

struct Assembler<'a> {
    code: &'a mut Code,
    book: &'a Book,
    def: &'a Def,
    slots: Vec<Slot>,
    frame: Frame,
    most_slots: u32,
}

impl Assembler<'_> {
    fn inputs(&self, ports: &[Port]) -> Vec<Input> {
        let input = |port: &Port| match *port {
            Port::Wire(wire) => Input::Slot(self.slots[wire.index()]),
            Port::Number(scalar, bits) => Input::Constant(Constant::number(scalar, bits)),
        };
        ports.iter().map(input).collect()
    }

    fn place(&mut self, wires: &[Wire]) -> Vec<Slot> {
        for wire in wires {
            self.slots[wire.index()] = self.frame.free.pop().unwrap_or_else(|| {
                self.frame.size += 1;
                Slot(self.frame.size - 1)
            });
        }
        self.most_slots = self.most_slots.max(self.frame.size);
        wires.iter().map(|wire| self.slots[wire.index()]).collect()
    }

    fn vacate(&mut self, port: Port) {
        self.frame.free.extend(port.wire().map(|wire| self.slots[wire.index()]));
    }

    /// Leaves the results in `outputs`, or else returns them.
    fn net(&mut self, net: &Net, outputs: Option<&[Slot]>) {
        let has_tail = outputs.is_none() && net.ends_in_tail();
        for (index, agent) in net.agents.iter().enumerate() {
            if has_tail && index + 1 == net.agents.len() && matches!(agent.op, Op::Call(_) | Op::Apply | Op::Switch(_))
            {
                return self.agent(agent, None);
            }
            let outputs = self.place(&agent.outputs);
            self.agent(agent, Some(&outputs));
        }
        let results = self.inputs(&net.results);
        match outputs {
            Some(outputs) => {
                for (&result, &output) in results.iter().zip(outputs) {
                    self.simple(Opcode::MOVE, &[], &[result], &[output]);
                }
            }
            None => {
                self.code.op(Opcode::RETURN, &[]);
                self.code.counted_inputs(&results);
            }
        }
        net.results.iter().for_each(|&port| self.vacate(port));
    }

    fn simple(&mut self, opcode: Opcode, arguments: &[u32], inputs: &[Input], outputs: &[Slot]) {
        self.code.op(opcode, arguments);
        self.code.inputs(inputs);
        self.code.outputs(outputs);
    }

    fn make(&mut self, tag: Tag, id: u32, fields: &[Input], outputs: &[Slot]) {
        self.simple(Opcode::MAKE, &[tag.0, id, fields.len() as u32], fields, outputs);
    }

    fn await_all(&mut self, outputs: &[Slot]) {
        outputs.iter().for_each(|output| self.code.op(Opcode::AWAIT, &[output.offset()]));
    }

    /// An agent in tail position has no slots for its outputs.
    fn agent(&mut self, agent: &Agent, placed: Option<&[Slot]>) {
        let inputs = &self.inputs(&agent.inputs)[..];
        let (outputs, is_tail) = (placed.unwrap_or_default(), u32::from(placed.is_none()));
        // An agent's outputs were placed first, so none shares a slot with an input that it has yet to read.
        for (&port, is_read) in agent.inputs.iter().zip(agent.reads(self.book)) {
            if !is_read {
                self.vacate(port);
            }
        }
        match &agent.op {
            Op::Dup => self.simple(Opcode::DUP, &[], inputs, outputs),
            Op::Era => match self.def.type_of(agent.inputs[0]) {
                Type::Scalar(scalar) if !is_wide(scalar as u32) => {}
                _ => self.simple(Opcode::ERA, &[], inputs, outputs),
            },
            Op::Cast => match top_bits(self.def.wires[agent.outputs[0].index()]) {
                Some(bits) => self.simple(Opcode::CHECK, &[bits], inputs, outputs),
                None => self.simple(Opcode::MOVE, &[], inputs, outputs),
            },
            Op::Operate(prim) => {
                let second = inputs.get(1).copied().unwrap_or(Input::Constant(Constant::number(Scalar::Nat, 0)));
                self.simple(Opcode::OPERATE, &[prim.0, prim.output() as u32], &[inputs[0], second], outputs);
            }
            Op::Make(id) => self.make(Tag::CTOR, id.0, inputs, outputs),
            Op::Closure(def) => self.make(Tag::CLOSURE, def.0, inputs, outputs),
            Op::Which => self.simple(Opcode::WHICH, &[], inputs, outputs),
            Op::Open(id) => {
                self.simple(Opcode::OPEN, &[id.0], inputs, &[]);
                self.code.counted_outputs(outputs);
            }
            Op::Text(text) => self.simple(Opcode::TEXT, &[&[text.len() as u32], &text[..]].concat(), &[], outputs),
            Op::Apply => {
                self.simple(Opcode::APPLY, &[is_tail], inputs, &[]);
                self.await_all(outputs);
            }
            Op::Call(def) if outputs.len() <= 1 => {
                self.simple(Opcode::CALL, &[is_tail, def.0, inputs.len() as u32], inputs, &[]);
                self.await_all(outputs);
            }
            Op::Call(_) | Op::Fork(_) => {
                // The last redex made is the first reduced.
                for branch in agent.branches(self.book).iter().rev() {
                    self.code.op(Opcode::SPAWN, &[branch.def.0]);
                    self.code.counted_inputs(&self.inputs(branch.inputs));
                    self.code.counted_outputs(
                        &branch.outputs.iter().map(|wire| self.slots[wire.index()]).collect::<Vec<_>>(),
                    );
                }
                self.await_all(outputs);
            }
            Op::Switch(switch) => self.switch(switch, inputs, placed),
            Op::View(op) => {
                self.simple(view_opcode(*op), &[], inputs, outputs);
                match *op {
                    ViewOp::Update(prim) => self.code.words.push(prim.0),
                    ViewOp::Split(axis) => self.code.words.push(axis as u32),
                    ViewOp::Join(axis) => self.code.words.extend([axis as u32, 0]),
                    ViewOp::Rejoin(axis) => self.code.words.extend([axis as u32, 1]),
                    _ => {}
                }
            }
            Op::Watch => {
                self.code.op(Opcode::WATCH, &[]);
                self.code.counted_inputs(inputs);
            }
            Op::Fail => self.code.op(Opcode::FAIL, &[]),
        }
    }

    fn switch(&mut self, switch: &Switch, number: &[Input], outputs: Option<&[Slot]>) {
        let mut cases: Vec<_> = switch.cases.iter().collect();
        cases.sort_by_key(|case| case.0);
        self.simple(Opcode::SWITCH, &[], number, &[]);
        self.code.words.push(cases.len() as u32);
        let table = self.code.words.len();
        self.code.words.extend(cases.iter().flat_map(|case| [case.0 as u32, (case.0 >> 32) as u32, 0]));

        let frame = self.frame.clone();
        let mut jumps = Vec::new();
        self.net(&switch.default, outputs);
        for (index, (_, arm)) in cases.into_iter().enumerate() {
            if outputs.is_some() {
                self.code.op(Opcode::JUMP, &[0]);
                jumps.push(self.code.words.len() - 1);
            }
            self.code.words[table + 3 * index + 2] = self.code.position();
            self.frame = frame.clone();
            self.net(arm, outputs);
        }
        let end = self.code.position();
        jumps.into_iter().for_each(|jump| self.code.words[jump] = end);
    }
}

/// The tag and label that every term of a type has.
fn top_bits(ty: Type) -> Option<u32> {
    match ty {
        Type::Any => None,
        Type::Scalar(scalar) => {
            Some((if is_wide(scalar as u32) { Tag::WIDE } else { Tag::SCALAR }).0 << 12 | scalar as u32)
        }
        Type::Array | Type::Frozen => Some(Tag::VIEW.0 << 12),
    }
}

fn view_opcode(op: ViewOp) -> Opcode {
    match op {
        ViewOp::New => Opcode::NEW,
        ViewOp::NewSlice => Opcode::NEW_SLICE,
        ViewOp::Size => Opcode::SIZE,
        ViewOp::Rows => Opcode::ROWS,
        ViewOp::Stride => Opcode::STRIDE,
        ViewOp::Get(_) => Opcode::GET,
        ViewOp::Set(_) => Opcode::SET,
        ViewOp::Swap(_) => Opcode::SWAP,
        ViewOp::Clone => Opcode::CLONE,
        ViewOp::Halves => Opcode::HALVES,
        ViewOp::Split(_) => Opcode::SPLIT,
        ViewOp::Join(_) | ViewOp::Rejoin(_) => Opcode::JOIN,
        ViewOp::AsTile => Opcode::AS_TILE,
        ViewOp::AsSlice => Opcode::AS_SLICE,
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
