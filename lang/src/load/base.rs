//! The Base library, which is embedded in the binary.

use bumpalo::Bump;

use crate::diagnostic::{Problem, Result};
use crate::limits::Limits;
use crate::resolve::{declare, reserve_weak_names};
use crate::source::Span;
use crate::syntax::parse;
use crate::term::Book;

/// Each file's path under `base/` and its text, in load order.
pub(super) const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/base_files.rs"));

/// The folder whose names give way to a program's own.
const WEAK: &str = "base/added/";

/// A file whose kernels are a fifth of the time that Base takes to load, and the names through which all of it is reached.
const SELDOM_USED: (&str, [&str; 4]) = ("added/spread.bend", ["Spread", "Edges", "Fixed", "Periodic"]);

/// For a program that is this one text.
pub(super) fn load_base_for(book: &mut Book, program: &str) -> Result<()> {
    let (seldom_used, names) = SELDOM_USED;
    let is_needed = |path| path != seldom_used || names.iter().any(|name| program.contains(name));
    load_texts(book, FILES.iter().map(|&(path, text)| if is_needed(path) { text } else { "" }))
}

/// Does nothing the second time.
pub(crate) fn load_base(book: &mut Book) -> Result<()> {
    load_texts(book, FILES.iter().map(|&(_, text)| text))
}

/// Loads these texts in the place of Base's files.
pub(super) fn load_texts<'t>(book: &mut Book, texts: impl Iterator<Item = &'t str>) -> Result<()> {
    if std::mem::replace(&mut book.has_base, true) {
        return Ok(());
    }
    let files =
        FILES.iter().zip(texts).map(|((path, _), text)| book.sources.add(&format!("base/{path}"), "", text, true));
    let files: Vec<_> = files.collect::<Option<_>>().ok_or_else(|| Problem::TooMuchText.at(Span::NOWHERE))?;
    let arena = Bump::new();
    let modules = files.iter().map(|file| parse(file, 0, Limits::default(), &arena)).collect::<Result<Vec<_>>>()?;
    for (_, module) in files.iter().zip(&modules).filter(|(file, _)| file.name.starts_with(WEAK)) {
        reserve_weak_names(book, module);
    }
    files.iter().zip(&modules).try_for_each(|(file, module)| declare(book, file, &[], module))
}

/// The source of Base, or of its declarations of `name` and of the names under it. `None` if there are none.
pub fn base_text(name: Option<&str>) -> Option<String> {
    let is_under =
        |declared: &str, name| declared.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let is_wanted = |paragraph: &&str| {
        name.is_none_or(|name| paragraph.lines().filter_map(declared).any(|own| is_under(own, name)))
    };
    let paragraphs: Vec<_> =
        FILES.iter().flat_map(|(_, text)| text.trim_end().split("\n\n")).filter(is_wanted).collect();
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n") + "\n")
}

/// The name that a line of Base declares. Base is laid out with each declaration in a paragraph of its own.
pub(super) fn declared(line: &str) -> Option<&str> {
    let mut words = line.split(['(', '<', ':', '?', ' ']).skip_while(|word| word.starts_with('@'));
    matches!(words.next()?, "def" | "law" | "type").then(|| words.next())?
}
