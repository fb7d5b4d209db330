//! Nets of CON, DUP and ERA alone, which may be untyped and cyclic.

/// Named nets, one of which is `main`.
#[derive(Clone, Debug, PartialEq)]
pub struct Combinators {
    pub defs: Vec<Graph>,
    pub main: usize,
}

/// A net with one free port.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub name: String,
    pub root: Tree,
    pub redexes: Vec<[Tree; 2]>,
    /// How many wires there are. Each occurs exactly twice in the trees.
    pub wires: usize,
}

/// Nodes joined from auxiliary to principal ports, in prefix order, so that depth costs no stack.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree(pub Vec<Symbol>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Con,
    /// Two annihilate if their labels are equal, and commute otherwise.
    Dup(u32),
    Era,
    Wire(usize),
    Reference(usize),
    Number(u32),
}

impl Symbol {
    pub fn is_binary(self) -> bool {
        matches!(self, Symbol::Con | Symbol::Dup(_))
    }
}
