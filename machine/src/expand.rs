//! Expanding a reference: instantiating a definition's agents, in the order of its list.
//!
//! An agent whose inputs have all arrived is an active pair at birth, so it fires at once and is never allocated.
//! The first agent that must wait stops the walk, and the rest of the definition stays folded as one `REST` agent,
//! whose auxiliary ports are the frame's slots. That is the sequence wire: it gives Bend's strict order, keeps a loop
//! from unrolling ahead of its work, and leaves the parallel let as the one place where work divides.
//!
//! A call is the redex `REF ~ CON(result, CON(argument, .. ERA))`, and a return is `REST ~ results`, of which several
//! travel as a tree of CON. Either, if it would be the next redex anyway, is done directly and counts the same. That
//! burns fuel, so the scheduler still has its turns.

use super::code::{Cursor, DEFS, FRAME_RESULT, FRAME_SLOTS, Head, NO_PARAMS, Opcode};
use super::object::header_fields;
use super::state::{Cause, Machine};
use super::term::{Addr, Tag, Term};

/// The cursor of a walk that has ended or is waiting.
const STOP: Cursor = Cursor { frame: Addr::NULL, position: 0 };

impl Machine {
    /// The rule for a reference.
    pub fn expand(&mut self, reference: Term, other: Term) -> Cursor {
        let def = reference.payload() as u32;
        let params = self.head(def, Head::Params);
        let frame = self.new_frame(def, other);
        if params != NO_PARAMS {
            let mut rest = other;
            for index in 0..params + 1 {
                let ports = self.open_node(rest);
                self.store(frame.word(FRAME_RESULT + index), ports.a.0);
                rest = ports.b;
            }
        }
        self.enter(def, frame)
    }

    /// The rule for a closure that meets `CON(result, argument)`.
    pub fn apply(&mut self, closure: Term, node: Term) -> Cursor {
        let ports = self.open_node(node);
        self.enter_closure(closure, ports.b, ports.a)
    }

    /// The rule for results that meet the rest of a definition.
    pub fn resume(&mut self, rest: Term, results: Term) -> Cursor {
        let outputs = self.unfold(rest);
        let count = self.argument(outputs, 0);
        let mut tree = results;
        for index in 1..count {
            let ports = self.open_node(tree);
            self.output(outputs, index, ports.a);
            tree = ports.b;
        }
        self.output(outputs, count, tree);
        outputs.advanced(1 + count)
    }

    /// Fires agents until one must wait, the definition has returned, or the fuel is spent.
    pub fn walk(&mut self, start: Cursor) {
        let mut at = start;
        while at.frame != Addr::NULL {
            let opcode = Opcode(self.argument(at, 0));
            if opcode.0 >= Opcode::OPERATE.0 {
                let words = self.operate(opcode, at);
                at.position += words;
                continue;
            }
            if self.holds_back(opcode, at) {
                return;
            }
            match opcode {
                Opcode::IF_EQUAL => at.position = self.choose_of_two(at),
                Opcode::SWITCH => at.position = self.choose_arm(at),
                Opcode::JUMP => at.position = self.argument(at, 1),
                Opcode::LOOP => at.position = self.repeat(at),
                Opcode::FORK => at.position = if self.wants_work() { at.position + 2 } else { self.argument(at, 1) },
                Opcode::CALL => at = self.call(at),
                Opcode::APPLY => at = self.call_closure(at),
                Opcode::RETURN => at = self.return_results(at.advanced(1)),
                Opcode::SPAWN => at = self.spawn(at.advanced(1)),
                Opcode::YIELD => at = self.postpone_call(at.advanced(1), false),
                Opcode::AWAIT => at = self.await_results(at),
                Opcode::FAIL => self.fail(Cause::Unreachable, 0, 0),
                _ => {
                    let words = self.fire(opcode, at);
                    at.position += words;
                }
            }
        }
    }

    #[inline(always)]
    fn new_frame(&mut self, def: u32, result: Term) -> Addr {
        let words = self.head(def, Head::FrameWords);
        let frame = self.allocate(u64::from(words));
        self.store32(frame, words);
        self.store(frame.word(FRAME_RESULT), result.0);
        frame
    }

    #[inline(always)]
    fn free_frame(&mut self, frame: Addr) {
        self.deallocate(frame, u64::from(self.load32(frame)));
    }

    /// Starts on a frame that holds its arguments. A fused rule, if there is one, does all the work at once.
    #[inline(always)]
    fn enter(&mut self, def: u32, frame: Addr) -> Cursor {
        if self.fire_fused(def, frame.word(FRAME_SLOTS)) {
            return Cursor { frame, position: self.head(def, Head::AfterFused) };
        }
        Cursor { frame, position: self.code_word(def, DEFS) + Head::FirstAgent as u32 }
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

    /// Folds the definition from the counted outputs at the cursor onwards.
    #[inline(always)]
    fn fold(&mut self, outputs: Cursor) -> Term {
        self.store32(outputs.frame.byte(4), outputs.position);
        Term::at(Tag::REST, outputs.frame)
    }

    #[inline(always)]
    fn unfold(&self, rest: Term) -> Cursor {
        Cursor { frame: rest.addr(), position: self.load32(rest.addr().byte(4)) }
    }

    /// Where the results go of a call whose inputs have been read. A tail call passes on the caller's own port.
    #[inline(always)]
    fn result_port(&mut self, after: Cursor, is_tail: bool) -> Term {
        if !is_tail {
            return self.fold(after);
        }
        let port = self.term_at(after.frame.word(FRAME_RESULT));
        self.free_frame(after.frame);
        port
    }

    /// Whether a call or a return may be done directly. If not it must become a redex.
    #[inline(always)]
    fn burn_fuel(&mut self) -> bool {
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        self.counts.interactions += 1;
        true
    }

    /// The first `count` of the counted inputs at the cursor, in a list of CON that ends in `last`.
    fn chain(&mut self, inputs: Cursor, count: u32, last: Term) -> Term {
        let mut tree = last;
        for index in (0..count).rev() {
            tree = self.con(self.input(inputs, 1 + index), tree);
        }
        tree
    }

    fn link_call(&mut self, def: u32, arguments: Term, result: Term) {
        let root = self.con(result, arguments);
        self.link(Term::reference(def), root);
    }

    /// Ends a frame whose fused rule has yielded, with a tail call that does what the rule left undone.
    pub fn call_instead(&mut self, at: Cursor, def: u32, arguments: Term) {
        let result = self.result_port(at, true);
        self.link_call(def, arguments, result);
    }

    /// Makes a redex of the call whose definition is at the cursor, and waits for it.
    #[inline(never)]
    fn postpone_call(&mut self, call: Cursor, is_tail: bool) -> Cursor {
        let count = self.argument(call, 1);
        let arguments = self.chain(call.advanced(1), count, Term::era());
        let result = self.result_port(call.advanced(2 + count), is_tail);
        self.link_call(self.argument(call, 0), arguments, result);
        STOP
    }

    #[inline(never)]
    fn spawn(&mut self, call: Cursor) -> Cursor {
        let count = self.argument(call, 1);
        let arguments = self.chain(call.advanced(1), count, Term::era());
        let wire = self.wire();
        self.output(call, 2 + count, wire);
        self.link_call(self.argument(call, 0), arguments, wire);
        call.advanced(3 + count)
    }

    #[inline(always)]
    fn call(&mut self, at: Cursor) -> Cursor {
        let is_tail = self.argument(at, 1) != 0;
        if !self.burn_fuel() {
            return self.postpone_call(at.advanced(2), is_tail);
        }
        let def = self.argument(at, 2);
        let count = self.argument(at, 3);
        let inputs = at.advanced(4);
        let frame = self.new_frame(def, Term::EMPTY);
        for index in 0..count {
            self.store(frame.word(FRAME_SLOTS).word(index), self.input(inputs, index).0);
        }
        let result = self.result_port(inputs.advanced(count), is_tail);
        self.store(frame.word(FRAME_RESULT), result.0);
        self.enter(def, frame)
    }

    #[inline(always)]
    fn repeat(&mut self, at: Cursor) -> u32 {
        let end = at.position + 3 + 2 * self.argument(at, 2);
        let mut pair = at.advanced(3);
        while pair.position != end {
            self.output(pair, 1, self.input(pair, 0));
            pair.position += 2;
        }
        if self.burn_fuel() { self.argument(at, 1) } else { end }
    }

    #[inline(always)]
    fn call_closure(&mut self, at: Cursor) -> Cursor {
        let closure = self.input(at, 2);
        let argument = self.input(at, 3);
        self.expect_rule(closure.tag() == Tag::CLOSURE);
        let result = self.result_port(at.advanced(4), self.argument(at, 1) != 0);
        if self.burn_fuel() {
            return self.enter_closure(closure, argument, result);
        }
        let node = self.con(result, argument);
        self.link(closure, node);
        STOP
    }

    #[inline(never)]
    fn await_results(&mut self, at: Cursor) -> Cursor {
        let port = self.follow(self.input(at, 1));
        let rest = self.fold(at.advanced(2));
        if port.tag() == Tag::VAR {
            self.link(rest, port);
            return STOP;
        }
        self.counts.interactions += 1;
        self.resume(rest, port)
    }

    #[inline(always)]
    fn return_results(&mut self, results: Cursor) -> Cursor {
        let count = self.argument(results, 0);
        let port = self.term_at(results.frame.word(FRAME_RESULT));
        let mut next = STOP;
        if port.tag() == Tag::REST && self.burn_fuel() {
            next = self.unfold(port).advanced(1);
            for index in 0..count {
                self.output(next, index, self.input(results.advanced(1), index));
            }
            next.position += count;
        } else {
            let tree = self.chain(results, count - 1, self.input(results, count));
            self.link(tree, port);
        }
        self.free_frame(results.frame);
        next
    }

    #[inline(always)]
    fn choose_of_two(&mut self, at: Cursor) -> u32 {
        self.counts.interactions += 1;
        if self.input(at, 1).payload() == self.two_words(at.position, 2) {
            return self.argument(at, 4);
        }
        at.position + 5
    }

    /// The cases are sorted, so a search finds the arm.
    #[inline(always)]
    fn choose_arm(&mut self, at: Cursor) -> u32 {
        self.counts.interactions += 1;
        let bits = self.input(at, 1).0 & ((u64::from(self.argument(at, 2)) << 32) | 0xFFFF_FFFF);
        let cases = at.position + 4;
        let count = self.argument(at, 3);
        let mut low = 0u32;
        let mut high = count;
        while low < high {
            let middle = (low + high) / 2;
            let found = self.two_words(cases, 3 * middle);
            if found == bits {
                return self.code_word(cases, 3 * middle + 2);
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
