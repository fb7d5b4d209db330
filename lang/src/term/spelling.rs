//! Global names as a file would write them, and which of them a mistyped one is nearest to.

use super::{Alias, Book, Entry, Form, Table, Term};
use crate::source::{File, Span};

/// Comparing two names takes the product of their lengths.
const LONGEST_NAME: usize = 100;

/// What other languages call Base's things.
const FOREIGN: [(&str, &[&str]); 9] = [
    ("U32", &["int", "Int", "uint", "usize", "u24", "U24"]),
    ("I32", &["i24", "I24"]),
    ("F32", &["float", "Float", "f24", "F24"]),
    ("F64", &["double", "Double"]),
    ("String", &["str"]),
    ("Maybe", &["Option", "Optional"]),
    ("Unit", &["void"]),
    ("Array.size", &["len", "Array.len", "Array.length"]),
    ("Slice.size", &["Slice.len"]),
];

/// The rest of a global's key, if it is in this namespace.
fn within<'k>(namespace: &str, key: &'k str) -> Option<&'k str> {
    key.strip_prefix(namespace)?.strip_prefix('.')
}

impl Alias {
    /// The name of a global through this alias, if it has one.
    pub fn spell(&self, key: &str) -> Option<String> {
        Some(format!("{}.{}", self.name, within(&self.namespace, key)?))
    }
}

impl Book {
    pub fn aliases_in(&self, file: &File) -> &[Alias] {
        self.aliases.get(&file.start).map_or(&[], Vec::as_slice)
    }

    /// Whether a term's head is one of Base's names that no program can write.
    pub fn is_hidden(&self, term: &Term) -> bool {
        match *term.spine().0.form() {
            Form::Global(def) | Form::Data(def, ..) => self.def(def).name.starts_with('$'),
            Form::Constructor(constructor, _) => self.constructor(constructor).name.starts_with('$'),
            _ => false,
        }
    }

    /// The declarations in a table that `file` can name, each under the name that it would use. Weak ones come last.
    pub fn spellings<T: Entry>(&self, table: &Table<T>, file: &File) -> Vec<(String, u32)> {
        let aliases = self.aliases_in(file);
        let spell = |key: &str| {
            let aliased = aliases.iter().find_map(|alias| alias.spell(key));
            aliased.unwrap_or_else(|| within(&file.namespace, key).unwrap_or(key).to_owned())
        };
        let names = table.names.iter().chain(&table.weak_names);
        let declared =
            names.filter(|&(key, &id)| !key.starts_with('$') && table.entries[id as usize].declared_at().is_some());
        declared.map(|(key, &id)| (spell(key), id)).collect()
    }

    /// What was probably meant by the unknown name at `span`: a variable, a declaration or a constructor.
    pub fn near_miss(&self, span: Span, variables: &[&str]) -> Option<String> {
        let (file, text) = (self.sources.file(span)?, self.sources.text(span));
        let written = Some(&text[..text.find('{').unwrap_or(text.len())]).filter(|name| name.len() <= LONGEST_NAME)?;
        let constructors = self.spellings(&self.constructors, file).into_iter().map(|(name, id)| {
            let fields = if self.constructors.entries[id as usize].fields.is_empty() { "{}" } else { "{..}" };
            (name, fields)
        });
        let defs = self.spellings(&self.defs, file).into_iter().map(|(name, _)| name);
        let others = variables.iter().map(|&name| name.to_owned()).chain(defs).filter(|_| written == text);
        let is_meant = |other: &&str| strsim::osa_distance(other, written) <= written.len() / 8;
        let closeness = |name: &str| {
            let edits = strsim::osa_distance(&name.to_lowercase(), &written.to_lowercase());
            let verb = written.rsplit('.').next().unwrap_or(written);
            match name.strip_suffix(written) {
                _ if FOREIGN.iter().any(|(own, others)| *own == name && others.iter().any(is_meant)) => Some(0),
                _ if edits * 3 <= verb.len() || (edits == 1 && written.len() > 2) => Some(2 * edits),
                Some(family) if family.ends_with('.') => Some(1),
                _ => None,
            }
        };
        let candidates = others.map(|name| (name, "")).chain(constructors);
        let candidates = candidates.filter(|(name, fields)| name != written || (!fields.is_empty() && written == text));
        let ranked = candidates.filter_map(|(name, fields)| Some((closeness(&name)?, fields, name.len(), name)));
        ranked.min().map(|(_, fields, _, name)| format!("did you mean `{name}{fields}`?"))
    }
}
