//! The part of Base that one program can reach. Reading the rest would be most of the time that a short run takes.
//!
//! It goes by words, and so keeps too much rather than too little. If it keeps too little for the program to check,
//! the caller falls back on all of Base. What is looked up by name after checking must be listed here.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::base::{FILES, declared, load_texts};
use crate::builtin::twin_name;
use crate::diagnostic::Result;
use crate::source::{SourceMap, Sources};
use crate::syntax::{Import, imports};
use crate::term::Book;

/// The defs that sugar and later passes use unasked.
const IMPLIED: [&str; 8] = ["Array.new", "Empty", "Exists", "IO", "Nat.is_eq", "Or", "Pair", "String.append"];
/// Likewise, for any type: the verbs of operators, of indexing, of `do` blocks, and of a number's constructor.
const IMPLIED_VERBS: [&str; 20] = [
    "add",
    "sub",
    "mul",
    "div",
    "mod",
    "and",
    "or",
    "xor",
    "shln",
    "shrn",
    "is_lt",
    "is_le",
    "is_gt",
    "is_ge",
    "get",
    "set",
    "bind",
    "pure",
    "to_word",
    "from_word",
];

/// The text of each file of Base, with blank lines in the place of what is left out.
pub(crate) struct Excerpt(Vec<String>);

/// A declaration, with the comments after it.
struct Passage {
    file: usize,
    name: &'static str,
    is_type: bool,
    text: &'static str,
    lines: usize,
}

impl Excerpt {
    /// Nothing, unless the program is one file that imports Base. The words of a kernel do not tell what it needs.
    pub fn of(entry: &Path, sources: &dyn Sources) -> Option<Excerpt> {
        let text = String::from_utf8(sources.read(&sources.real_path(entry).ok()?).ok()?).ok()?;
        let file = SourceMap::default().add("", "", &text, false)?;
        (matches!(imports(&file).ok()?.0[..], [Import::Base]) && !text.contains("@kernel"))
            .then(|| Excerpt::serving(&file.text))
    }

    pub fn load(&self, book: &mut Book) -> Result<()> {
        load_texts(book, self.0.iter().map(String::as_str))
    }

    fn serving(program: &str) -> Excerpt {
        let passages = passages();
        // A law and the def that fills it have one name.
        let mut unreached: FxHashMap<_, Vec<_>> = FxHashMap::default();
        passages.iter().for_each(|passage| unreached.entry(passage.name).or_default().push(passage.text));
        let is_implied = |Passage { name, is_type, .. }: &&Passage| {
            // No sugar stands for the `get` of an archive.
            *is_type
                || *name != "Archive.get"
                    && name.rsplit_once('.').is_some_and(|(_, verb)| IMPLIED_VERBS.contains(&verb))
        };
        let implied = passages.iter().filter(is_implied).map(|passage| passage.name).chain(IMPLIED);
        let mut texts: Vec<&str> = implied.chain([program]).collect();
        while let Some(text) = texts.pop() {
            for word in words(text) {
                if let Some(reached) = unreached.remove(word) {
                    texts.extend(reached);
                    texts.extend(unreached.remove(&*twin_name(word)).into_iter().flatten());
                }
            }
        }
        let mut files = vec![String::new(); FILES.len()];
        for Passage { file, name, text, lines, .. } in passages {
            if unreached.contains_key(name) {
                files[file].extend(std::iter::repeat_n('\n', lines));
            } else {
                files[file] += text;
            }
        }
        Excerpt(files)
    }
}

/// Every name in a text, and more.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '$');
    let words = text.lines().filter(|line| !line.starts_with('#')).flat_map(move |line| line.split(is_gap));
    words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty())
}

/// All of Base, in order. What comes before a file's first declaration has no name.
fn passages() -> Vec<Passage> {
    let mut passages = Vec::new();
    for (file, (_, text)) in FILES.iter().enumerate() {
        let mut current = Passage { file, name: "", is_type: false, text: "", lines: 0 };
        let (mut start, mut end, mut is_decorated) = (0, 0, false);
        for line in text.split_inclusive('\n') {
            let name = if line.starts_with([' ', '\n', '#']) { None } else { declared(line) };
            if (name.is_some() || line.starts_with('@')) && !is_decorated {
                passages.push(Passage { text: &text[start..end], ..current });
                (start, current.lines) = (end, 0);
            }
            if let Some(name) = name {
                (current.name, current.is_type) = (name, line.starts_with("type"));
            }
            is_decorated = name.is_none() && line.starts_with('@');
            (end, current.lines) = (end + line.len(), current.lines + 1);
        }
        passages.push(Passage { text: &text[start..], ..current });
    }
    passages
}
