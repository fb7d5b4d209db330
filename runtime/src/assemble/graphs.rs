//! Assembles a net of combinators: its wires, then its trees from the leaves up.

use super::{Code, Input, Slot};
use bend_machine::code::{FRAME_SLOTS, Head, NO_PARAMS, Opcode};
use bend_machine::term::{Tag, Term};
use bend_net::{Graph, Scalar, Symbol, Tree};

pub fn assemble(code: &mut Code, def: usize, graph: &Graph) {
    code.begin_def(def, NO_PARAMS);
    let mut slots = graph.wires as u32;
    for wire in 0..slots {
        code.op(Opcode::WIRE, &[Slot(wire).offset()]);
    }
    for redex in &graph.redexes {
        let sides = redex.each_ref().map(|side| tree(code, side, &mut slots));
        code.op(Opcode::LINK, &[]);
        code.inputs(&sides);
    }
    let root = tree(code, &graph.root, &mut slots);
    code.op(Opcode::RETURN, &[]);
    code.counted_inputs(&[root]);
    code.set_head(def, Head::FrameWords, FRAME_SLOTS + slots);
}

fn tree(code: &mut Code, tree: &Tree, slots: &mut u32) -> Input {
    let term = |term: Term| Input::Constant(term.0);
    let mut built = Vec::new();
    for &symbol in tree.0.iter().rev() {
        let mut input = match symbol {
            Symbol::Con => term(Term::pack(Tag::CON, 0, 0)),
            Symbol::Dup(label) => term(Term::pack(Tag::DUP, label, 0)),
            Symbol::Era => term(Term::era()),
            Symbol::Wire(wire) => Input::Slot(Slot(wire as u32)),
            Symbol::Reference(def) => term(Term::reference(def as u32)),
            Symbol::Number(number) => Input::number(Scalar::U32, number.into()),
        };
        if symbol.is_binary() {
            let children = built.split_off(built.len() - 2);
            code.op(Opcode::NODE, &[]);
            code.inputs(&[input, children[1], children[0]]);
            code.outputs(&[Slot(*slots)]);
            input = Input::Slot(Slot(*slots));
            *slots += 1;
        }
        built.push(input);
    }
    built[0]
}
