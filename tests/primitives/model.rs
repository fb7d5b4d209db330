//! Copies Base's definitions into a program under new names, so that neither a machine primitive nor one of the
//! checker's shortcuts can stand in for them.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::support::repository;

/// A law without a body, which a program cannot declare. Its stand-in has no value either.
const NO_HALVES: (&str, &str) = (
    "$Array.halves_of_one_cell",
    "def $Array.halves_of_one_cell(-T: Type, x: T) -> Array<T> & Array<T>: $Array.halves_of_one_cell(T, x)\n",
);

/// The program, calling copies of the functions that it calls in Base.
pub fn with_copied_definitions(program: &str) -> String {
    let definitions = base_definitions();
    let mut wanted = Vec::new();
    let program = rename(program, &definitions, &mut wanted);
    let mut copied = HashSet::new();
    let mut copies = String::new();
    while let Some(name) = wanted.pop() {
        if copied.insert(name) {
            // Base's defs may call later ones, which outside Base takes `@unsafe`.
            copies += &format!("@unsafe\n{}\n", rename(&definitions[name], &definitions, &mut wanted));
        }
    }
    copies + &program
}

/// The text of each def with a dotted name. The others are types.
fn base_definitions() -> HashMap<String, String> {
    let base = repository().join("base");
    let order = fs::read_to_string(base.join("ORDER")).unwrap();
    let mut definitions = HashMap::from([(NO_HALVES.0.to_owned(), NO_HALVES.1.to_owned())]);
    for file in order.lines().filter(|line| line.ends_with(".bend")) {
        for def in fs::read_to_string(base.join(file)).unwrap().split("\ndef ").skip(1) {
            let (name, _) = def.split_once('(').unwrap();
            let text = def.split("\n\n").next().unwrap();
            if name.contains('.') {
                definitions.insert(name.to_owned(), format!("def {text}\n"));
            }
        }
    }
    definitions
}

fn rename<'a>(text: &str, definitions: &'a HashMap<String, String>, wanted: &mut Vec<&'a str>) -> String {
    let ends_name = |c: char| !(c.is_ascii_alphanumeric() || "_.$".contains(c));
    let rename_piece = |piece: &str| match definitions.get_key_value(piece.trim_end_matches(ends_name)) {
        Some((name, _)) => {
            wanted.push(name);
            format!("copy.{}", piece.replace('$', "hidden."))
        }
        None => piece.to_owned(),
    };
    text.split_inclusive(ends_name).map(rename_piece).collect()
}
