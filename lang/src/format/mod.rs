//! `bend fmt`: one layout for any source. It changes only blanks, and never where a line ends.
//!
//! Blanks have meaning in Bend, so each declaration is parsed again, and gets only as much of the layout as leaves it the same.

mod lines;
mod spacing;
mod tokens;

use self::lines::{Layout, laid_out};
use crate::diagnostic::{Failure, Problem, Result};
use crate::load::decode;
use crate::source::{File, SourceMap, Span};
use crate::stack::roomy;
use crate::syntax::{Part, imports, outline};

const MARK: &str = "\u{feff}";

/// The formatted text of a file, which is called `name` in messages. It fails if that has a syntax error.
/// A byte-order mark stays, and so does the kind of line ending.
pub fn format(name: &str, bytes: &[u8]) -> std::result::Result<String, Failure> {
    let (mut sources, (text, flaw)) = (SourceMap::default(), decode(bytes));
    let formatted = roomy(|| {
        let file = add(&mut sources, name, &text)?;
        match flaw.map(|(problem, offset)| (problem, file.start + offset as u32)) {
            Some((problem, start)) => Err(problem.at(Span { start, end: start })),
            None => whole(&file),
        }
    });
    let mark = if bytes.starts_with(MARK.as_bytes()) { MARK } else { "" };
    formatted.map(|text| format!("{mark}{text}")).map_err(|error| Failure::new(&sources, vec![error]))
}

/// Base's hidden names are read in any file, since Base is formatted too.
fn add(sources: &mut SourceMap, name: &str, text: &str) -> Result<File> {
    sources.add(name, "", text, true).ok_or_else(|| Problem::TooMuchText.at(Span::NOWHERE))
}

/// A text and its parts, with offsets from its start.
struct Parsed {
    file: File,
    parts: Vec<(Part, std::ops::Range<usize>)>,
}

impl Parsed {
    fn of_file(file: File) -> Result<Parsed> {
        let parts =
            outline(&file, imports(&file)?.1)?.into_iter().map(|(part, span)| (part, file.range(span))).collect();
        Ok(Parsed { file, parts })
    }

    fn of(text: &str) -> Option<Parsed> {
        add(&mut SourceMap::default(), "", text).and_then(Parsed::of_file).ok()
    }

    /// Whether two texts differ only in blanks, and have their parts in the same places.
    fn reads_as(&self, other: &Parsed) -> bool {
        fn without_blanks(parsed: &Parsed) -> (Vec<u8>, Vec<(Part, usize, usize)>) {
            let (mut kept, mut before) = (Vec::new(), vec![0]);
            for byte in parsed.file.text.bytes() {
                kept.extend((!byte.is_ascii_whitespace()).then_some(byte));
                before.push(kept.len());
            }
            (kept, parsed.parts.iter().map(|(part, range)| (*part, before[range.start], before[range.end])).collect())
        }
        without_blanks(self) == without_blanks(other)
    }
}

fn whole(file: &File) -> Result<String> {
    let (original, text) = (Parsed::of_file(file.clone())?, &*file.text);
    let newline =
        if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let (mut formatted, mut done, mut last_is_tall) = (String::new(), 0, false);
    for (_, range) in original.parts.iter().filter(|(part, _)| *part == Part::Declaration) {
        formatted += &lines::between(&text[done..range.start], done == 0, true, newline);
        // Only declarations of one line stand together.
        let is_apart = done > 0 && (last_is_tall || text[range.clone()].contains('\n'));
        formatted += if is_apart && text[done..range.start].matches('\n').count() <= 1 { newline } else { "" };
        last_is_tall = text[range.clone()].contains('\n');
        formatted += &declaration(&text[range.clone()], newline);
        done = range.end;
    }
    formatted += &lines::between(&text[done..], done == 0, false, newline);
    // A declaration can be read differently by itself, if an earlier one is named `if` or `f64`.
    Ok(if Parsed::of(&formatted).is_some_and(|formatted| formatted.reads_as(&original)) {
        formatted
    } else {
        text.to_owned()
    })
}

fn declaration(text: &str, newline: &str) -> String {
    let Some(original) = Parsed::of(text) else { return text.to_owned() };
    let tokens = tokens::of(text, &original.parts);
    let layouts = [(true, true), (true, false), (false, true), (false, false)].map(|(spaces, indents)| Layout {
        spaces,
        indents,
        newline,
    });
    let mut candidates = layouts.into_iter().map(|layout| laid_out(&tokens, layout));
    candidates
        .find(|candidate| Parsed::of(candidate).is_some_and(|candidate| candidate.reads_as(&original)))
        .unwrap_or_else(|| text.to_owned())
}
