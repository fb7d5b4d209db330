//! Programs as the text of one file. They share the prelude, the digests of kernels and a `main`, so that one
//! run of a C compiler serves many.

use std::collections::HashSet;

use super::code::commas;
use super::{INPUTS, Program};

/// Puts before `root` the declarations that it needs.
fn file(programs: &[Program], root: impl Fn(Vec<String>) -> String) -> String {
    let prefix = |program: &Program| if programs.len() == 1 { String::new() } else { format!("p{}.", program.seed) };
    let mut paragraphs =
        vec![root(programs.iter().map(|program| program.entry.replace('§', &prefix(program))).collect())];
    let declarations = programs
        .iter()
        .flat_map(|program| program.declarations.iter().map(|declaration| declaration.replace('§', &prefix(program))));
    let prelude = include_str!("prelude.bend").trim_end().split("\n\n").map(str::to_owned);
    let words = |text: &str| -> Vec<String> {
        text.replace("..", " ").split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).map(str::to_owned).collect()
    };
    let mut mentioned: HashSet<_> = words(&paragraphs[0]).into_iter().collect();
    let mut seen = HashSet::new();
    let distinct: Vec<_> = prelude.chain(declarations).filter(|declaration| seen.insert(declaration.clone())).collect();
    for declaration in distinct.into_iter().rev() {
        let words = words(declaration.trim_start_matches("@kernel\n"));
        if words[0] == "type" || mentioned.contains(&words[1]) {
            mentioned.extend(words);
            paragraphs.push(declaration);
        }
    }
    paragraphs.push("import Base".to_owned());
    paragraphs.reverse();
    paragraphs.join("\n\n") + "\n"
}

/// A file that prints [`output`].
pub fn source(programs: &[Program]) -> String {
    file(programs, |calls| {
        let lines: String = calls.iter().map(|call| format!("    IO.print(U32.show({call}))\n")).collect();
        format!(
            "def report(+x0: U32) -> IO(Unit):\n  do IO<Unit>:\n{lines}\n\
             def main() -> IO(Unit):\n  List.for_each(~&1, ~U32, ~(x => report(x)), [{}])",
            commas(INPUTS)
        )
    })
}

/// Up to the first stop, if there is one.
pub fn output(programs: &[Program]) -> String {
    (0..INPUTS.len())
        .flat_map(|input| programs.iter().map(move |program| program.expected[input]))
        .map_while(|result| Some(format!("{}\n", result?)))
        .collect()
}

/// A file that checks only if the checker's evaluator gives each program's expected result.
pub fn proofs(programs: &[Program]) -> String {
    file(programs, |calls| {
        let proof = |(call, program): (&String, &Program)| {
            let call = call.replace("(x0)", &format!("({})", INPUTS[1]));
            let expected = program.expected[1].expect("the program does not stop");
            format!("def proof{}() -> {{{call} == {expected} : U32}}:\n  {{==}}", program.seed)
        };
        calls.iter().zip(programs).map(proof).collect::<Vec<_>>().join("\n\n")
    })
}
