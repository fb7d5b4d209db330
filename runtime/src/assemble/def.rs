//! Assembles a typed definition: where each wire's value lies, and how it is boxed on its way to an agent.

use rustc_hash::FxHashMap;

use super::slots::Slots;
use super::{Code, Input, Slot};
use bend_machine::code::{FRAME_SLOTS, Head, Opcode};
use bend_machine::term::is_wide;
use bend_net::{Agent, Book, Def, DefId, Op, Origin, Port, Scalar, Type, Wire};

/// With `checks_types`, the code does not trust a wire's type unless an agent gives it.
pub fn assemble(code: &mut Code, book: &Book, id: DefId, checks_types: bool) {
    let def = book.def(id);
    let (mut is_loop, mut wanted) = (false, FxHashMap::default());
    def.net.visit(&mut |agent, _| {
        if let Op::Next(_) = agent.op {
            is_loop = true;
            wanted.extend((0..).zip(&agent.inputs).filter_map(|(index, port)| Some((port.wire()?, Slot(index)))));
        }
    });
    code.begin_def(id.index(), def.params as u32);
    let places = (0..def.wires.len() as u32).map(|wire| Input::Slot(Slot(wire))).collect();
    let slots = Slots::new(def.params, is_loop);
    let mut assembler = Assembler {
        code,
        book,
        id,
        def,
        checks_types,
        slots,
        loop_start: 0,
        noted: None,
        places,
        wanted,
        boxes: Vec::new(),
    };
    assembler.unbox(&def.param_wires().collect::<Vec<_>>());
    assembler.loop_start = assembler.code.position();
    assembler.net(&def.net, None);

    let frame_words = FRAME_SLOTS + assembler.slots.count().max(def.results.len()) as u32;
    code.set_head(id.index(), Head::FrameWords, frame_words);
    code.set_head(id.index(), Head::AfterFused, code.position());
    code.op(Opcode::RETURN, &[]);
    code.counted_outputs(&(0..def.results.len() as u32).map(Slot).collect::<Vec<_>>());
}

pub struct Assembler<'a> {
    pub code: &'a mut Code,
    pub book: &'a Book,
    pub id: DefId,
    pub def: &'a Def,
    pub checks_types: bool,
    pub slots: Slots,
    /// The position at which the parameters are in their slots, unboxed.
    pub loop_start: u32,
    /// In a profiled Book, the origin that the code has noted on every path to here, if there is one.
    pub noted: Option<Origin>,
    /// For each wire, where its value is.
    places: Vec<Input>,
    /// For a wire that a loop passes to itself, the slot in which it need not be moved.
    wanted: FxHashMap<Wire, Slot>,
    /// The numbers that have been boxed for the agent at hand.
    boxes: Vec<Input>,
}

/// The kind of number, if a slot holds those of this type bare.
pub fn bare(ty: Type) -> Option<Scalar> {
    if let Type::Scalar(scalar) = ty { Some(scalar).filter(|&scalar| is_wide(scalar as u32)) } else { None }
}

impl Assembler<'_> {
    pub fn simple(&mut self, opcode: Opcode, arguments: &[u32], inputs: &[Input], outputs: &[Slot]) {
        self.code.op(opcode, arguments);
        self.code.inputs(inputs);
        self.code.outputs(outputs);
    }

    pub fn note_origin(&mut self, agent: &Agent) {
        let is_free = matches!(agent.op, Op::Dup | Op::Era) && self.def.type_of(agent.inputs[0]).is_scalar();
        if self.book.is_profiled && !is_free && self.noted.replace(agent.origin) != Some(agent.origin) {
            self.code.op(Opcode::ORIGIN, &[agent.origin.0]);
        }
    }

    /// A port's value, as a slot holds it.
    pub fn value(&self, port: Port) -> Input {
        match port {
            Port::Wire(wire) => self.places[wire.index()],
            Port::Number(scalar, bits) => Input::number(scalar, bits),
        }
    }

    /// A port's value as a term. If that takes a box, the box has a slot until [`Self::consume`].
    pub fn term(&mut self, port: Port) -> Input {
        let Some(scalar) = bare(self.def.type_of(port)) else { return self.value(port) };
        let boxed = self.slots.take(None);
        self.simple(Opcode::BOX, &[scalar as u32], &[self.value(port)], &[boxed]);
        self.boxes.push(Input::Slot(boxed));
        Input::Slot(boxed)
    }

    pub fn terms(&mut self, ports: &[Port]) -> Vec<Input> {
        ports.iter().map(|&port| self.term(port)).collect()
    }

    /// A port's value, as a slot holds those of another type.
    pub fn value_as(&mut self, port: Port, ty: Type) -> Input {
        if bare(ty).is_some() { self.value(port) } else { self.term(port) }
    }

    pub fn place(&mut self, wires: &[Wire]) -> Vec<Slot> {
        let place = |wire: &Wire| {
            let slot = self.slots.take(self.wanted.get(wire).copied());
            self.places[wire.index()] = Input::Slot(slot);
            slot
        };
        wires.iter().map(place).collect()
    }

    /// Gives a wire a value that is already somewhere.
    pub fn alias(&mut self, wire: Wire, input: Input) {
        self.slots.hold(input);
        self.places[wire.index()] = input;
    }

    /// To follow whatever has left terms in the slots of these wires.
    pub fn unbox(&mut self, wires: &[Wire]) {
        for &wire in wires.iter().filter(|wire| bare(self.def.wires[wire.index()]).is_some()) {
            let place = self.places[wire.index()];
            self.simple(Opcode::UNBOX, &[], &[place, place], &[]);
        }
    }

    /// Frees the slots of these ports, and of the boxes.
    pub fn consume(&mut self, ports: impl IntoIterator<Item = Port>) {
        ports.into_iter().for_each(|port| self.slots.vacate(self.value(port)));
        self.boxes.drain(..).for_each(|boxed| self.slots.vacate(boxed));
    }

    /// Frees the slots of the inputs that an agent does not only read.
    pub fn consume_inputs(&mut self, agent: &Agent) {
        let inputs = agent.inputs.iter().zip(agent.reads(self.book));
        self.consume(inputs.filter(|(_, is_read)| !is_read).map(|(&port, _)| port));
    }
}
