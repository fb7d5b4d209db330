//! Finds the files of a program and adds them to one book, each import ahead of its importer.

mod base;
mod excerpt;
mod locate;
mod text;

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use base::base_text;
pub(crate) use base::load_base;
use bumpalo::Bump;
pub(crate) use excerpt::Excerpt;
use rustc_hash::FxHashMap;
pub(crate) use text::decode;

use self::locate::{Location, Roots};
use crate::diagnostic::{Problem, Result};
use crate::limits::{Limit, Limits};
use crate::resolve::declare;
use crate::source::{File, Sources, Span};
use crate::stack::deep;
use crate::syntax::{Import, imports, note_bend_1, parse};
use crate::term::{Alias, Book};

pub(crate) fn load(book: &mut Book, entry: &Path, sources: &dyn Sources) -> Result<()> {
    book.limits = Limits::read(sources).map_err(|problem| problem.at(Span::NOWHERE))?;
    let real = sources.real_path(entry).map_err(|error| unreadable(entry, &error).at(Span::NOWHERE))?;
    let mut loader = Loader { book, sources, roots: Roots::new(sources, &real), files: FxHashMap::default() };
    loader.file(&Location { shown: entry.to_owned(), real }, "".into(), Span::NOWHERE)?;
    let laws = sources.real_path(&entry.with_file_name("LAWS.bend"));
    if entry.ends_with("PROOF.bend") && laws.is_ok_and(|laws| !loader.files.contains_key(&laws)) {
        return Err(Problem::LawsNotImported(entry.display().to_string()).at(Span::NOWHERE));
    }
    Ok(())
}

struct Loader<'a> {
    book: &'a mut Book,
    sources: &'a dyn Sources,
    roots: Roots,
    /// The namespace of each file by its real path, or `None` while its imports are being loaded.
    files: FxHashMap<PathBuf, Option<Rc<str>>>,
}

impl Loader<'_> {
    /// Loads a file that the import at `span` asks for.
    fn file(&mut self, location: &Location, namespace: Rc<str>, span: Span) -> Result<()> {
        self.files.insert(location.real.clone(), None);
        let file = self.read(location, &namespace, span)?;
        let explained = |error| note_bend_1(error, &file.text);
        let (imports, start) = imports(&file).map_err(explained)?;
        let mut aliases: Vec<Alias> = Vec::new();
        let is_whole_program = self.files.len() == 1 && imports.len() == 1;
        for import in imports {
            match import {
                Import::Base if is_whole_program => base::load_base_for(self.book, &file.text)?,
                Import::Base => load_base(self.book)?,
                Import::Module { alias, .. } if aliases.iter().any(|earlier| &*earlier.name == alias.text) => {
                    return Err(Problem::Duplicate { what: "the alias", name: alias.text.into() }.at(alias.span));
                }
                Import::Module { path, span, alias } => {
                    let imported =
                        self.roots.locate(self.sources, location, path).map_err(|problem| problem.at(span))?;
                    aliases.push(Alias { name: alias.text.into(), namespace: self.module(&imported, span)? });
                }
            }
        }
        let arena = Bump::new();
        self.book.aliases.insert(file.start, aliases.clone());
        let module = parse(&file, start, self.book.limits, &arena).map_err(explained)?;
        declare(self.book, &file, &aliases, &module).map_err(explained)?;
        self.files.insert(location.real.clone(), Some(namespace));
        Ok(())
    }

    /// The namespace of an imported file, which is loaded if it has not been.
    fn module(&mut self, location: &Location, span: Span) -> Result<Rc<str>> {
        if let Some(loaded) = self.files.get(&location.real) {
            return loaded.clone().ok_or_else(|| Problem::ImportCycle(location.shown.display().to_string()).at(span));
        }
        let namespace: Rc<str> = self.roots.namespace(&location.real).map_err(|problem| problem.at(span))?.into();
        deep(|| self.file(location, namespace.clone(), span))?;
        Ok(namespace)
    }

    /// Reads a file that the import at `span` asks for.
    fn read(&mut self, location: &Location, namespace: &str, span: Span) -> Result<File> {
        let path = location.shown.display().to_string();
        let bytes = self.sources.read(&location.real).map_err(|error| unreadable(&location.shown, &error).at(span))?;
        if bytes.len() as u64 > self.book.limits.most(Limit::Source) {
            return Err(self.book.limits.exceeded(Limit::Source).at(span).note(format!("the file is `{path}`")));
        }
        let (text, flaw) = decode(&bytes);
        let file = self.book.sources.add(&path, namespace, &text, false);
        let file = file.ok_or_else(|| Problem::TooMuchText.at(span))?;
        match flaw.map(|(problem, offset)| (problem, file.start + offset as u32)) {
            Some((problem, start)) => Err(problem.at(Span { start, end: start })),
            None => Ok(file),
        }
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder, not a file".to_owned(),
        _ => error.to_string(),
    };
    Problem::Unreadable { path: path.display().to_string(), reason }
}
