//! The part of Base that one program can reach. Reading the rest would be most of the time that a short run takes.
//!
//! It goes by words, and so keeps too much rather than too little. If it keeps too little for the program to check,
//! or a kernel looks for a def that it left out, the caller falls back on all of Base. What is looked up by name after
//! loading must be listed here.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::base::{FILES, declared, load_texts};
use crate::builtin::twin_name;
use crate::diagnostic::{Problem, Result};
use crate::number::Number;
use crate::source::{SourceMap, Sources, Span};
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

/// What the text of a kernel has, and patterns of the names that it may then be elaborated to. A `*` is any start or end.
const IMPLIED_IN_KERNELS: [(&str, &str); 14] = [
    ("", "Both.* Range.* Run.* Tensor.* FrozenTensor.* Array.thaw Bool.not $Frozen.to_slice *.lend *.freeze *.thaw"),
    ("", "Slice.tabulate Slice.to_array Slice.from_array *.size *.is_eq *.is_ne *.is_zero *.neg *.not *.min *.max"),
    (
        "",
        "Slice.from_list String.eq String.reverse *.dtype *.div_ceil *.sort_key *.to_u32 *.to_u64 *.to_nat *.from_nat",
    ),
    ("f\"", "*.show Format.* String.take String.to_upper *.to_f64 *.to_i64"),
    ("show", "*.show"),
    ("trace", "*.show"),
    (" if ", "Buffer.*"),
    ("parallel", "Buffer.* *.histogram *.scatter"),
    ("min", "*.minimum *.is_nan"),
    ("max", "*.maximum *.is_nan"),
    ("scan", "Slice.prefixes"),
    ("sort", "Slice.sort Slice.sort_by Slice.radix_sort Slice.radix_sort_by"),
    ("random", "Random.bits"),
    ("Spread", "Spread.*"),
];

pub(crate) struct Excerpt {
    /// The text of each file of Base, with blank lines in the place of what is left out.
    files: Vec<String>,
    left_out: FxHashSet<&'static str>,
}

/// A declaration, with the comments after it.
struct Passage {
    file: usize,
    name: &'static str,
    is_type: bool,
    text: &'static str,
    lines: usize,
}

impl Excerpt {
    /// Nothing, unless the program is one file that imports Base.
    pub fn of(entry: &Path, sources: &dyn Sources) -> Option<Excerpt> {
        let text = String::from_utf8(sources.read(&sources.real_path(entry).ok()?).ok()?).ok()?;
        let file = SourceMap::default().add("", "", &text, false)?;
        matches!(imports(&file).ok()?.0[..], [Import::Base]).then(|| Excerpt::serving(&file.text))
    }

    /// Loads it, and then the program.
    pub fn load(self, book: &mut Book, program: impl FnOnce(&mut Book) -> Result<()>) -> Result<()> {
        book.left_out = self.left_out;
        load_texts(book, self.files.iter().map(String::as_str))?;
        program(book)?;
        book.left_out.clear();
        book.missed.take().map_or(Ok(()), |name| Err(Problem::Undefined(name.to_owned()).at(Span::NOWHERE)))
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
        let mut kernels = Kernels::default();
        while let Some(text) = texts.pop() {
            if text.contains("@kernel") {
                kernels.note(text);
                texts.extend(unreached.keys().filter(|name| kernels.may_use(name)));
            }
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
        Excerpt { files, left_out: unreached.into_keys().collect() }
    }
}

/// What the kernels that have been reached may use without naming it in full.
#[derive(Default)]
struct Kernels<'t> {
    names: FxHashSet<&'t str>,
    families: FxHashSet<&'t str>,
    verbs: FxHashSet<Cow<'t, str>>,
}

impl<'t> Kernels<'t> {
    fn note(&mut self, text: &'t str) {
        let implied = IMPLIED_IN_KERNELS.iter().filter(|(sign, _)| text.contains(sign));
        for pattern in implied.flat_map(|(_, patterns)| patterns.split(' ')) {
            match (pattern.strip_suffix(".*"), pattern.strip_prefix("*.")) {
                (Some(family), _) => self.families.insert(family),
                (_, Some(verb)) => self.verbs.insert(verb.into()),
                _ => self.names.insert(pattern),
            };
        }
        for word in words(text) {
            // It may be looked up under its argument's type, or be a conversion.
            self.verbs.insert(word.into());
            if Number::ALL.iter().any(|number| number.type_name() == word) {
                self.verbs.extend(["to", "saturate"].map(|verb| format!("{verb}_{}", word.to_lowercase()).into()));
            }
        }
    }

    fn may_use(&self, name: &str) -> bool {
        let is_implied = |(family, verb)| self.families.contains(family) || self.verbs.contains(verb);
        self.names.contains(name) || name.rsplit_once('.').is_some_and(is_implied)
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
