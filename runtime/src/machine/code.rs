//! The assembled Book: how definitions are laid out in 32-bit words, for the reducer to instantiate.
//!
//! Word `n` is the position of definition `n`. A definition is a [`Head`] and then its agents, each an [`Opcode`]
//! and its arguments. An *output* is the offset of a slot in the frame; an *input* is that, or a constant.

use super::state::Machine;
use super::term::{Addr, Term};

/// A frame is its size and position while it waits, the port that its result goes to, and then one slot a wire.
pub const FRAME_RESULT: u32 = 1;
pub const FRAME_SLOTS: u32 = 2;

/// Added to four times the position of a term's two words, it makes an input.
pub const CONSTANT_TERM: u32 = 1;
/// Added to four times the position of a number's two words and its `Scalar`, it makes an input.
pub const CONSTANT_WIDE: u32 = 2;

/// The `params` of a definition made of combinators, which takes whatever its root meets.
pub const NO_PARAMS: u32 = 0xFFFF_FFFF;

/// The words at the start of a definition.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Head {
    FrameWords,
    Params,
    /// The position of an agent that returns the frame's first slots, where a fused rule leaves its results.
    AfterFused,
    FirstAgent,
}

/// The arguments follow each name; `..` is a count and then that many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Opcode(pub u32);

impl Opcode {
    /// in, out
    pub const DUP: Opcode = Opcode(0);
    /// in
    pub const ERA: Opcode = Opcode(1);
    /// in, out
    pub const MOVE: Opcode = Opcode(2);
    /// the top 16 bits that the term must have, in, out
    pub const CHECK: Opcode = Opcode(3);
    /// primitive, the result's `Scalar`, in, in, out
    pub const OPERATE: Opcode = Opcode(4);
    /// tag, id, in.., out
    pub const MAKE: Opcode = Opcode(5);
    /// in, out
    pub const WHICH: Opcode = Opcode(6);
    /// id, in, out..
    pub const OPEN: Opcode = Opcode(7);
    /// in, (low word, high word, position).., and then the agents of the default
    pub const SWITCH: Opcode = Opcode(8);
    /// position
    pub const JUMP: Opcode = Opcode(9);
    /// whether it is a tail call, definition, in..; one that is not is followed by `AWAIT`
    pub const CALL: Opcode = Opcode(10);
    /// whether it is a tail call, in, in; likewise
    pub const APPLY: Opcode = Opcode(11);
    /// definition, in.., out..: makes a redex, and leaves a wire in each output
    pub const SPAWN: Opcode = Opcode(12);
    /// out: waits for a value to arrive
    pub const AWAIT: Opcode = Opcode(13);
    /// in..
    pub const RETURN: Opcode = Opcode(14);
    pub const FAIL: Opcode = Opcode(15);
    /// code point.., out
    pub const TEXT: Opcode = Opcode(16);

    /// out
    pub const WIRE: Opcode = Opcode(17);
    /// an input that gives the tag and label, in, in, out
    pub const NODE: Opcode = Opcode(18);
    /// in, in
    pub const LINK: Opcode = Opcode(19);

    /// in.., of which the first is a site
    pub const WATCH: Opcode = Opcode(20);

    // From here on, the agents on views. Each has the inputs and then the outputs of its `ViewOp`.
    pub const NEW: Opcode = Opcode(21);
    pub const NEW_SLICE: Opcode = Opcode(22);
    pub const SIZE: Opcode = Opcode(23);
    pub const ROWS: Opcode = Opcode(24);
    pub const STRIDE: Opcode = Opcode(25);
    pub const GET: Opcode = Opcode(26);
    pub const SET: Opcode = Opcode(27);
    pub const SWAP: Opcode = Opcode(28);
    pub const CLONE: Opcode = Opcode(29);
    pub const HALVES: Opcode = Opcode(30);
    /// followed by an `Axis`
    pub const SPLIT: Opcode = Opcode(31);
    /// followed by an `Axis`, and whether the join is proved
    pub const JOIN: Opcode = Opcode(32);
    pub const AS_TILE: Opcode = Opcode(33);
    pub const AS_SLICE: Opcode = Opcode(34);
    pub const AS_ARRAY: Opcode = Opcode(35);
    pub const LEAF: Opcode = Opcode(36);
    pub const REFILL: Opcode = Opcode(37);
    pub const FREEZE: Opcode = Opcode(38);
    pub const THAW: Opcode = Opcode(39);
    pub const RECLAIM: Opcode = Opcode(40);
    pub const COMPARE_SWAP: Opcode = Opcode(41);
    /// followed by a primitive
    pub const UPDATE: Opcode = Opcode(42);
}

/// A place in one instance of a definition.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cursor {
    pub frame: Addr,
    pub position: u32,
}

impl Machine {
    #[inline]
    pub fn head(&self, def: u32, word: Head) -> u32 {
        self.code_word(self.code_word(def) + word as u32)
    }

    /// The word that lies `offset` after the cursor's opcode.
    #[inline]
    pub fn argument(&self, at: Cursor, offset: u32) -> u32 {
        self.code_word(at.position + offset)
    }

    #[inline]
    pub fn two_words(&self, position: u32) -> u64 {
        u64::from(self.code_word(position)) | (u64::from(self.code_word(position + 1)) << 32)
    }

    #[inline]
    pub fn input(&mut self, at: Cursor, offset: u32) -> Term {
        let word = self.argument(at, offset);
        if word & 3 == 0 {
            return self.term_at(at.frame.byte(u64::from(word)));
        }
        let bits = self.two_words(word >> 2);
        if word & 3 == CONSTANT_TERM { Term(bits) } else { self.box_number(self.code_word((word >> 2) + 2), bits) }
    }

    #[inline]
    pub fn output(&mut self, at: Cursor, offset: u32, value: Term) {
        self.store(at.frame.byte(u64::from(self.argument(at, offset))), value.0);
    }
}
