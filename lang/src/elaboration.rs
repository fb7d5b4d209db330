//! A file with its kernels written out as the ordinary defs that they stand for.

use rustc_hash::FxHashMap;

use crate::source::{File, Span};
use crate::term::{Book, print_def};
use crate::typed::DefId;

/// The text of the entry file. It checks by itself.
pub(crate) fn elaborated(book: &Book) -> String {
    let Some(file) = book.sources.file(Span { start: 1, end: 1 }) else { return String::new() };
    let (mut writer, mut copied) = (Writer { book, file, renamed: FxHashMap::default(), defs: Vec::new() }, 0);
    let mut text = String::new();
    for (span, steps) in
        book.kernels.iter().filter(|(span, _)| book.sources.file(*span).is_some_and(|own| own.start == file.start))
    {
        let steps = &book.order[steps.clone()];
        let kernel = steps.last().map_or("", |step| book.sources.text(step.name));
        steps.iter().for_each(|step| writer.write(step.def, !step.gives_type, kernel));
        text += &file.text[copied..file.range(*span).start];
        text += &std::mem::take(&mut writer.defs).join("\n\n");
        copied = file.range(*span).end;
    }
    text + &file.text[copied..]
}

struct Writer<'b> {
    book: &'b Book,
    file: &'b File,
    /// The copies of templates, and the hidden defs of Base that those mention.
    renamed: FxHashMap<DefId, String>,
    defs: Vec<String>,
}

impl Writer<'_> {
    fn write(&mut self, def: DefId, fills_law: bool, kernel: &str) {
        let (book, name) = (self.book, &self.book.def(def).name);
        if name.contains(['$', '~']) {
            let last = name
                .split('~')
                .next()
                .and_then(|name| name.trim_matches('$').split('.').find(|word| word.starts_with(char::is_lowercase)));
            let stem = format!("{}.{}", kernel.replace('.', "_"), last.unwrap_or("copy"));
            let mut names = (self.renamed.len()..).map(|number| format!("{stem}_{number}"));
            self.renamed.insert(def, names.find(|name| book.defs.declared(name).is_none()).unwrap_or(stem));
        }
        let mut hidden = Vec::new();
        book.each_mention(def, |other, _| hidden.extend(book.def(other).name.starts_with('$').then_some(other)));
        for other in hidden {
            if !self.renamed.contains_key(&other) {
                crate::stack::deep(|| self.write(other, false, kernel));
            }
        }
        self.defs.push(print_def(book, book.aliases_in(self.file), &self.renamed, def, fills_law));
    }
}
