//! Writes a tree of combinators.

use std::fmt::Write;

use crate::{Combinators, Symbol, Tree};

/// `a` to `z`, then `aa` and so on.
fn wire_name(number: usize) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    if number < 26 { letter.to_string() } else { format!("{}{letter}", wire_name(number / 26 - 1)) }
}

impl Combinators {
    pub fn show(&self, tree: &Tree) -> String {
        let mut text = String::new();
        // For each node that is open, its closing bracket and whether its left subtree has been written.
        let mut open = Vec::new();
        for &symbol in &tree.0 {
            let _ = match symbol {
                Symbol::Con => write!(text, "("),
                Symbol::Dup(0) => write!(text, "{{"),
                Symbol::Dup(label) => write!(text, "{{{label}: "),
                Symbol::Era => write!(text, "*"),
                Symbol::Wire(number) => write!(text, "{}", wire_name(number)),
                Symbol::Reference(def) => write!(text, "@{}", self.defs[def].name),
                Symbol::Number(number) => write!(text, "{number}"),
            };
            if symbol.is_binary() {
                open.push((if symbol == Symbol::Con { ')' } else { '}' }, false));
                continue;
            }
            while let Some((bracket, _)) = open.pop_if(|(_, has_left)| *has_left) {
                text.push(bracket);
            }
            if let Some((_, has_left)) = open.last_mut() {
                *has_left = true;
                text.push(' ');
            }
        }
        text
    }
}
