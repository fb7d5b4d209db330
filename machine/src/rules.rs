//! The interaction rules: what becomes of two principal ports that meet.

use super::state::Machine;
use super::term::{Tag, Term};
use super::wire::Redex;

#[inline]
fn is_binary(port: Term) -> bool {
    port.tag() == Tag::CON || port.tag() == Tag::DUP
}

impl Machine {
    /// Rewrites one active pair. The rule depends on the pair alone, which is why every order gives the same net.
    pub fn interact(&mut self, redex: Redex) {
        self.counts.interactions += 1;
        // In the order of their tags, each pair has one spelling.
        let a = Term(redex.a.0.min(redex.b.0));
        let b = Term(redex.a.0.max(redex.b.0));
        let start = if a.tag() == Tag::REST {
            self.resume(a, b)
        } else if b.tag() == Tag::REST {
            self.resume(b, a)
        } else if a.tag() == Tag::REF {
            self.expand(a, b)
        } else if a.tag() == Tag::VAR && b.tag() == Tag::REF {
            // Only the host pairs a wire with anything: this is how it asks for the net behind a reference.
            self.expand(b, a)
        } else if a.tag() == Tag::VAR {
            self.link(a, b);
            return;
        } else if a.tag() == Tag::CON && b.tag() == Tag::CLOSURE {
            self.apply(b, a)
        } else {
            self.combine(a, b);
            return;
        };
        self.walk(start);
    }

    /// Lafont's rules, with values as leaves that a node copies and an eraser frees.
    fn combine(&mut self, a: Term, b: Term) {
        if is_binary(a) && is_binary(b) {
            if a.tag() == b.tag() && a.label() == b.label() {
                self.annihilate(a, b);
            } else {
                self.commute(a, b);
            }
        } else if is_binary(b) {
            self.spread(a, b);
        } else if is_binary(a) {
            self.retain(b, 1);
            self.spread(b, a);
        } else {
            self.release(a);
            self.release(b);
        }
    }

    /// Two nodes of one kind vanish, and their auxiliary ports are joined in order.
    fn annihilate(&mut self, a: Term, b: Term) {
        let x = self.open_node(a);
        let y = self.open_node(b);
        self.link(x.a, y.a);
        self.link(x.b, y.b);
    }

    /// Two nodes of different kinds pass through each other, and each is copied.
    fn commute(&mut self, a: Term, b: Term) {
        let x = self.open_node(a);
        let y = self.open_node(b);
        let w0 = self.wire();
        let w1 = self.wire();
        let w2 = self.wire();
        let w3 = self.wire();
        let b_left = self.node(b, w0, w1);
        let b_right = self.node(b, w2, w3);
        let a_left = self.node(a, w0, w2);
        let a_right = self.node(a, w1, w3);
        self.link(x.a, b_left);
        self.link(x.b, b_right);
        self.link(y.a, a_left);
        self.link(y.b, a_right);
    }

    /// An eraser or a value passes through a node, to both of its auxiliary ports.
    fn spread(&mut self, leaf: Term, node: Term) {
        let ports = self.open_node(node);
        self.link(leaf, ports.a);
        self.link(leaf, ports.b);
    }
}
