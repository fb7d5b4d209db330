//! Values of recursive types. They may be any depth, so they lie in a list and no conversion recurses through them.

use super::Value;

/// What a [`Value::Node`] stands for. It comes after the one that holds it.
pub struct Node {
    /// A key of [`Signature::recursive`](bend_net::interface::Signature::recursive).
    pub ty: u32,
    pub value: Value,
}

/// Makes nodes from terms, objects or pointers, depth first.
pub struct Walk<Source> {
    pub nodes: Vec<Node>,
    /// Each with its depth and its node.
    waiting: Vec<(usize, usize, Source)>,
    /// The node at hand and those around it, from the outermost.
    path: Vec<(usize, Source)>,
}

impl<Source> Default for Walk<Source> {
    fn default() -> Self {
        Walk { nodes: Vec::new(), waiting: Vec::new(), path: Vec::new() }
    }
}

impl<Source: Clone> Walk<Source> {
    /// Leaves a value for later.
    pub fn defer(&mut self, ty: u32, source: Source) -> Value {
        self.waiting.push((self.path.len(), self.nodes.len(), source));
        self.nodes.push(Node { ty, value: Value::Bits(0) });
        Value::Node(self.nodes.len() - 1)
    }

    /// Takes up a value that was left, and gives its type. The caller must [finish](Walk::finish) it.
    pub fn resume(&mut self) -> Option<(u32, Source)> {
        self.path.truncate(self.waiting.last().map_or(0, |&(depth, ..)| depth));
        let (_, node, source) = self.waiting.pop()?;
        self.path.push((node, source.clone()));
        Some((self.nodes[node].ty, source))
    }

    pub fn finish(&mut self, value: Value) {
        self.nodes[self.path[self.path.len() - 1].0].value = value;
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Whether the value at hand is inside itself. An endless descent repeats, so it meets its own middle (Floyd).
    pub fn is_in_a_circle(&self, is_same: impl Fn(&Source, &Source) -> bool) -> bool {
        let [middle, last] = [(self.depth() - 1) / 2, self.depth() - 1].map(|depth| &self.path[depth]);
        self.depth() > 1 && self.nodes[middle.0].ty == self.nodes[last.0].ty && is_same(&middle.1, &last.1)
    }
}
