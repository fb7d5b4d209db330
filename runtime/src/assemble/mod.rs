//! Lays a program out as the words that [`machine::code`](bend_machine::code) describes.

mod agents;
mod control;
mod def;
mod graphs;
mod layouts;
mod slots;

use rustc_hash::FxHashMap;

use bend_machine::cell::is_constructor;
use bend_machine::code::{CONSTANT, DEFS, FRAME_SLOTS, Head, Opcode};
use bend_machine::term::{Tag, Term, is_wide};
use bend_net::{Program, Scalar};

pub fn assemble(program: &Program) -> Vec<u32> {
    let mut code = Code::default();
    match program {
        Program::Compiled(book) | Program::Written(book) => {
            code.words.resize(DEFS as usize + book.defs.len(), 0);
            layouts::assemble(&mut code, book);
            let checks_types = book.checks_facts || matches!(program, Program::Written(_));
            book.ids().for_each(|id| def::assemble(&mut code, book, id, checks_types));
        }
        Program::Combinators(nets) => {
            code.words.resize(DEFS as usize + nets.defs.len(), 0);
            nets.defs.iter().enumerate().for_each(|(def, graph)| graphs::assemble(&mut code, def, graph));
        }
    }
    code.finish()
}

/// A place in a frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot(u32);

impl Slot {
    fn offset(self) -> u32 {
        (FRAME_SLOTS + self.0) * 8
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Slot(Slot),
    Constant(u64),
}

/// That of the terms of a scalar.
fn label(scalar: Scalar) -> u32 {
    (if is_constructor(scalar as u32) { Scalar::Enum } else { scalar }) as u32
}

impl Input {
    /// A number as a slot would hold it.
    fn number(scalar: Scalar, bits: u64) -> Input {
        Input::Constant(if is_wide(scalar as u32) { bits } else { Term::pack(Tag::SCALAR, label(scalar), bits).0 })
    }
}

#[derive(Default)]
struct Code {
    words: Vec<u32>,
    /// The inputs that will point at a constant, once those have been placed after the agents.
    constant_inputs: Vec<(usize, u64)>,
}

impl Code {
    fn position(&self) -> u32 {
        self.words.len() as u32
    }

    fn op(&mut self, opcode: Opcode, arguments: &[u32]) {
        self.words.push(opcode.0);
        self.words.extend(arguments);
    }

    fn inputs(&mut self, inputs: &[Input]) {
        for &input in inputs {
            if let Input::Constant(constant) = input {
                self.constant_inputs.push((self.words.len(), constant));
            }
            self.words.push(if let Input::Slot(slot) = input { slot.offset() } else { 0 });
        }
    }

    fn outputs(&mut self, outputs: &[Slot]) {
        self.words.extend(outputs.iter().map(|slot| slot.offset()));
    }

    fn counted_inputs(&mut self, inputs: &[Input]) {
        self.words.push(inputs.len() as u32);
        self.inputs(inputs);
    }

    fn counted_outputs(&mut self, outputs: &[Slot]) {
        self.words.push(outputs.len() as u32);
        self.outputs(outputs);
    }

    /// Leaves a word for a position that is not known yet, and answers where it is.
    fn blank(&mut self) -> usize {
        self.words.push(0);
        self.words.len() - 1
    }

    /// Fills a blank with the position of whatever comes next.
    fn arrive(&mut self, blank: usize) {
        self.words[blank] = self.position();
    }

    fn begin_def(&mut self, def: usize, params: u32) {
        self.words[DEFS as usize + def] = self.position();
        self.words.resize(self.words.len() + Head::FirstAgent as usize, 0);
        self.set_head(def, Head::Params, params);
    }

    fn set_head(&mut self, def: usize, word: Head, value: u32) {
        let position = self.words[DEFS as usize + def] + word as u32;
        self.words[position as usize] = value;
    }

    fn finish(mut self) -> Vec<u32> {
        let mut placed = FxHashMap::default();
        for (position, constant) in self.constant_inputs {
            self.words[position] = *placed.entry(constant).or_insert_with(|| {
                let input = self.words.len() as u32 * 2 + CONSTANT;
                self.words.extend([constant as u32, (constant >> 32) as u32]);
                input
            });
        }
        self.words
    }
}
