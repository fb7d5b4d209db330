//! Expanding a reference: instantiating a definition's agents, in the order of its list.
//!
//! An agent whose inputs have all arrived is an active pair at birth, so it fires at once and is never allocated.
//! The first agent that must wait stops the walk, and the rest of the definition stays folded as one `REST` agent,
//! whose auxiliary ports are the frame's slots. That is the sequence wire: it gives Bend's strict order, keeps a loop
//! from unrolling ahead of its work, and leaves the parallel let as the one place where work divides.
//!
//! A call is the redex `REF ~ CON(result, CON(argument, .. ERA))`, and several results travel as a tree of CON. A
//! call that would be the next redex anyway is entered directly, and counts the same.

use super::code::{Cursor, FRAME_RESULT, FRAME_SLOTS, Head, NO_PARAMS, Opcode};
use super::object::header_fields;
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

/// The cursor of a walk that has ended or is waiting.
const STOP: Cursor = Cursor { frame: Addr::NULL, position: 0 };

impl Cursor {
    #[inline]
    fn advanced(self, words: u32) -> Cursor {
        Cursor { frame: self.frame, position: self.position + words }
    }
}

impl Machine {
    /// The rule for a reference.
    pub fn expand(&mut self, reference: Term, other: Term) -> Cursor {
        let def = reference.payload() as u32;
        let params = self.head(def, Head::Params);
        if params == NO_PARAMS {
            let frame = self.new_frame(def, other);
            return self.enter(def, frame);
        }
        let mut ports = self.open_node(other);
        let frame = self.new_frame(def, ports.a);
        for index in 0..params {
            ports = self.open_node(ports.b);
            self.store(frame.word(FRAME_SLOTS + index), ports.a.0);
        }
        self.enter(def, frame)
    }

    /// The rule for a closure that meets `CON(result, argument)`.
    pub fn apply(&mut self, closure: Term, node: Term) -> Cursor {
        let ports = self.open_node(node);
        self.enter_closure(closure, ports.b, ports.a)
    }

    /// The rule for a value that meets the rest of a definition.
    pub fn resume(&mut self, rest: Term, value: Term) -> Cursor {
        let at = Cursor { frame: rest.addr(), position: self.load32(rest.addr().byte(4)) };
        self.output(at, 1, value);
        at.advanced(2)
    }

    /// Fires agents until one must wait, the definition has returned, or the fuel is spent.
    pub fn walk(&mut self, start: Cursor) {
        let mut at = start;
        while at.frame != Addr::NULL {
            let opcode = Opcode(self.argument(at, 0));
            match opcode {
                Opcode::SWITCH => at.position = self.choose_arm(at),
                Opcode::JUMP => at.position = self.argument(at, 1),
                Opcode::CALL => at = self.call(at),
                Opcode::APPLY => at = self.call_closure(at),
                Opcode::SPAWN => at = self.spawn(at),
                Opcode::AWAIT => at = self.await_value(at),
                Opcode::RETURN => {
                    self.return_results(at);
                    at = STOP;
                }
                Opcode::FAIL => self.fail(Cause::Unreachable, 0, 0),
                _ => {
                    let words = self.fire(opcode, at);
                    at.position += words;
                }
            }
        }
    }

    #[inline]
    fn new_frame(&mut self, def: u32, result: Term) -> Addr {
        let words = self.head(def, Head::FrameWords);
        let frame = self.allocate(u64::from(words));
        self.store32(frame, words);
        self.store(frame.word(FRAME_RESULT), result.0);
        frame
    }

    #[inline]
    fn free_frame(&mut self, frame: Addr) {
        self.deallocate(frame, u64::from(self.load32(frame)));
    }

    /// Starts on a frame that holds its arguments. A fused rule, if there is one, does all the work at once.
    #[inline]
    fn enter(&mut self, def: u32, frame: Addr) -> Cursor {
        if self.fire_fused(def, frame.word(FRAME_SLOTS)) {
            return Cursor { frame, position: self.head(def, Head::AfterFused) };
        }
        Cursor { frame, position: self.code_word(def) + Head::FirstAgent as u32 }
    }

    fn enter_closure(&mut self, closure: Term, argument: Term, result: Term) -> Cursor {
        let def = self.id_of(closure);
        let captures = header_fields(self.load(closure.addr()));
        let frame = self.new_frame(def, result);
        for index in 0..captures {
            self.store(frame.word(FRAME_SLOTS + index), self.field(closure, index).0);
        }
        self.dissolve(closure, captures);
        self.store(frame.word(FRAME_SLOTS + captures), argument.0);
        self.enter(def, frame)
    }

    /// Folds the definition from an `AWAIT` onwards.
    #[inline]
    fn fold(&mut self, at: Cursor) -> Term {
        self.store32(at.frame.byte(4), at.position);
        Term::at(Tag::REST, at.frame)
    }

    /// Where the result of a call of `words` words goes. A tail call passes on the caller's own port.
    #[inline]
    fn result_port(&mut self, at: Cursor, words: u32) -> Term {
        if self.argument(at, 1) == 0 {
            self.fold(at.advanced(words))
        } else {
            self.term_at(at.frame.word(FRAME_RESULT))
        }
    }

    #[inline]
    fn leave_if_tail(&mut self, at: Cursor) {
        if self.argument(at, 1) != 0 {
            self.free_frame(at.frame);
        }
    }

    /// Whether a call may be entered directly. If not it becomes a redex, so that the scheduler has a turn.
    #[inline]
    fn burn_fuel(&mut self) -> bool {
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        self.counts.interactions += 1;
        true
    }

    /// Makes the redex for the call whose definition and inputs follow the cursor.
    fn link_call(&mut self, at: Cursor, result: Term) {
        let mut arguments = Term::era();
        for index in (0..self.argument(at, 2)).rev() {
            let value = self.input(at, 3 + index);
            arguments = self.con(value, arguments);
        }
        let root = self.con(result, arguments);
        self.link(Term::reference(self.argument(at, 1)), root);
    }

    #[inline]
    fn call(&mut self, at: Cursor) -> Cursor {
        let def = self.argument(at, 2);
        let count = self.argument(at, 3);
        let result = self.result_port(at, 4 + count);
        if !self.burn_fuel() {
            self.link_call(at.advanced(1), result);
            self.leave_if_tail(at);
            return STOP;
        }
        let frame = self.new_frame(def, result);
        for index in 0..count {
            let value = self.input(at, 4 + index);
            self.store(frame.word(FRAME_SLOTS + index), value.0);
        }
        self.leave_if_tail(at);
        self.enter(def, frame)
    }

    fn call_closure(&mut self, at: Cursor) -> Cursor {
        let closure = self.input(at, 2);
        let argument = self.input(at, 3);
        self.expect_rule(closure.tag() == Tag::CLOSURE);
        let result = self.result_port(at, 4);
        self.leave_if_tail(at);
        if self.burn_fuel() {
            return self.enter_closure(closure, argument, result);
        }
        let node = self.con(result, argument);
        self.link(closure, node);
        STOP
    }

    fn spawn(&mut self, at: Cursor) -> Cursor {
        let outputs = at.advanced(3 + self.argument(at, 2));
        let count = self.argument(outputs, 0);
        for index in 0..count {
            let wire = self.wire();
            self.output(outputs, 1 + index, wire);
        }
        let result = self.tuple(outputs);
        self.link_call(at, result);
        outputs.advanced(1 + count)
    }

    /// The tree `CON(a, CON(b, c))` of the counted inputs at the cursor.
    #[inline]
    fn tuple(&mut self, at: Cursor) -> Term {
        let count = self.argument(at, 0);
        let mut tree = self.input(at, count);
        for index in (1..count).rev() {
            let value = self.input(at, index);
            tree = self.con(value, tree);
        }
        tree
    }

    fn await_value(&mut self, at: Cursor) -> Cursor {
        let wire = self.input(at, 1);
        let port = self.follow(wire);
        let rest = self.fold(at);
        if port.tag() == Tag::VAR {
            self.link(rest, port);
            return STOP;
        }
        self.counts.interactions += 1;
        self.resume(rest, port)
    }

    fn return_results(&mut self, at: Cursor) {
        let results = self.tuple(at.advanced(1));
        let port = self.term_at(at.frame.word(FRAME_RESULT));
        self.free_frame(at.frame);
        self.link(results, port);
    }

    /// The cases are sorted, so a search finds the arm.
    #[inline]
    fn choose_arm(&mut self, at: Cursor) -> u32 {
        self.counts.interactions += 1;
        let number = self.input(at, 1);
        let bits = self.unbox_number(number.label(), number);
        let cases = at.position + 3;
        let count = self.argument(at, 2);
        let mut low = 0u32;
        let mut high = count;
        while low < high {
            let middle = (low + high) / 2;
            let found = self.two_words(cases + 3 * middle);
            if found == bits {
                return self.code_word(cases + 3 * middle + 2);
            }
            if found < bits {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        cases + 3 * count
    }
}
