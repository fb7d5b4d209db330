//! Global names and signatures, as a file would write them.

use super::{Book, Entry, Form, Quantity, Table};
use crate::source::{File, Span};
use crate::typed::DefId;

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

impl Book {
    /// The declarations in a table that `file` can name, each under the name that it would use. Weak ones come last.
    pub fn spellings<T: Entry>(&self, table: &Table<T>, file: &File) -> Vec<(String, u32)> {
        let aliases = self.aliases.get(&file.start).map_or(&[][..], Vec::as_slice);
        let within = |key: &str, namespace: &str| Some(key.strip_prefix(namespace)?.strip_prefix('.')?.to_owned());
        let spell = |key: &str| {
            let aliased =
                aliases.iter().find_map(|alias| Some(format!("{}.{}", alias.name, within(key, &alias.namespace)?)));
            aliased.or_else(|| within(key, &file.namespace)).unwrap_or_else(|| key.to_owned())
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

    /// Each parameter that the type of a def or a law names, and then its result, in the text that declares them.
    pub fn parameters(&self, def: DefId) -> Option<(Vec<(Span, String)>, &str)> {
        let function = self.def(def).function()?;
        let (mut ty, mut params) = (&function.ty, Vec::new());
        while let Form::Pi(binder, domain, result) = ty.form()
            && !binder.name.is_empty()
        {
            let mark = match binder.quantity {
                _ if params.len() < function.templates() => "~",
                Quantity::Erased => "-",
                Quantity::Once => "",
                Quantity::Many => "+",
            };
            let name = self.name(*binder);
            let is_bare = domain.span() == binder.name;
            let text =
                if is_bare { name.to_owned() } else { format!("{mark}{name}: {}", self.sources.text(domain.span())) };
            params.push((binder.name, text));
            ty = result;
        }
        Some((params, self.sources.text(ty.span())))
    }

    /// `name(x: A, y: B) -> R`, on one line.
    pub fn signature(&self, def: DefId) -> Option<String> {
        let (params, result) = self.parameters(def)?;
        let params: Vec<_> = params.into_iter().map(|(_, text)| text).collect();
        let text = format!("{}({}) -> {result}", self.sources.text(self.def(def).span), params.join(", "));
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
