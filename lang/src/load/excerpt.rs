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

/// A kernel that has one of the first words may be elaborated as if it had the others. A def `T.f` needs both `T` and `f`.
const IMPLIED_IN_KERNELS: [(&str, &str); 11] = [
    (
        "kernel",
        "Bool Char Nat U32 U64 I32 F32 String List Maybe Array Frozen Slice FrozenSlice Tile Tensor FrozenTensor",
    ),
    (
        "kernel",
        "is_eq is_ne is_zero eq neg not min max div_ceil to_u32 to_u64 to_nat from_nat reverse dtype Both first second",
    ),
    ("kernel", "Run stop index band bound bound_in_band same divisor on_grid"),
    ("kernel", "Range fork fork_unless fuel fuel_for extent chunk reduce reduce_some"),
    ("kernel", "new size lend freeze thaw copy assign split cut join range with_range with_index reshape tabulate"),
    ("kernel", "$Frozen to_slice to_array from_array filter from_list Buffer push parts histogram scatter"),
    ("f show trace", "show F64 I64 to_f64 to_i64 Format fixed exponent general take to_upper"),
    ("f", "left right centre plus zeros group_zeros radix signed_radix"),
    ("min max argmin argmax", "minimum maximum is_nan sort_key"),
    ("scan random uniform normal wrap clamp Spread", "prefixes Random bits Index reduce_or"),
    ("sort sort_by", "sort_by radix_sort radix_sort_by sort_key"),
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
        let mut in_kernels = FxHashSet::default();
        while let Some(text) = texts.pop() {
            if text.contains("@kernel") {
                let known = in_kernels.len();
                in_kernels.extend(kernel_words(text));
                if in_kernels.len() > known {
                    texts.extend(unreached.keys().filter(|name| name.split('.').all(|part| in_kernels.contains(part))));
                }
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

/// The words of a kernel, and those that they imply.
fn kernel_words(text: &str) -> FxHashSet<Cow<'_, str>> {
    let own: FxHashSet<_> = words(text).flat_map(|word| word.split('.')).collect();
    let implied = IMPLIED_IN_KERNELS.iter().filter(|(signs, _)| signs.split(' ').any(|sign| own.contains(sign)));
    let targets = Number::ALL.into_iter().map(Number::type_name).filter(|name| own.contains(name));
    let conversions = targets.flat_map(|name| ["to", "saturate"].map(|verb| format!("{verb}_{}", name.to_lowercase())));
    let implied = implied.flat_map(|(_, implied)| implied.split(' '));
    implied.chain(own.iter().copied()).map(Cow::from).chain(conversions.map(Cow::from)).collect()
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
