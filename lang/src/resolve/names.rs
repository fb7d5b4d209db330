//! Global names: aliases, namespaces, forward references and Base's weak names.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Resolver;
use crate::diagnostic::{Problem, Result};
use crate::source::File;
use crate::syntax::ast::{Module, Name};
use crate::term::{Alias, Book, Entry, Table};
use crate::typed::{CtorId, DefId};

/// Makes every name that `module` declares weak. Called before any of Base is resolved.
pub(crate) fn reserve_weak_names(book: &mut Book, module: &Module<'_>) {
    for declaration in &module.declarations {
        book.defs.intern(declaration.name().text, true);
        for constructor in declaration.constructors() {
            book.constructors.intern(constructor.name.text, true);
        }
    }
}

/// How one file sees the two global tables.
pub(super) struct Names<'s> {
    defs: View<'s>,
    constructors: View<'s>,
    /// The defs, laws and datatypes that it declares.
    pub own: FxHashMap<&'s str, Name<'s>>,
}

struct View<'s> {
    file: &'s File,
    aliases: &'s [Alias],
    /// The weak names that the file declares for itself, wherever in it.
    hidden: Vec<&'s str>,
    /// The keys that it mentioned before they were declared.
    forward: Vec<String>,
}

impl<'s> Names<'s> {
    pub fn new(book: &Book, file: &'s File, aliases: &'s [Alias], module: &Module<'s>) -> Self {
        let declarations = || module.declarations.iter();
        let constructors = declarations().flat_map(|declaration| declaration.constructors());
        Self {
            own: declarations().rev().map(|declaration| (declaration.name().text, declaration.name())).collect(),
            defs: View::new(&book.defs, file, aliases, declarations().map(|declaration| declaration.name())),
            constructors: View::new(
                &book.constructors,
                file,
                aliases,
                constructors.map(|constructor| constructor.name),
            ),
        }
    }

    pub fn is_aliased(&self, name: &str) -> bool {
        self.defs.aliased(name).is_some()
    }
}

impl<'s> View<'s> {
    fn new<T>(table: &Table<T>, file: &'s File, aliases: &'s [Alias], own: impl Iterator<Item = Name<'s>>) -> Self {
        let hidden = own.map(|name| name.text).filter(|name| !file.in_base && table.weak_names.contains_key(*name));
        Self { file, aliases, hidden: hidden.collect(), forward: Vec::new() }
    }

    fn aliased(&self, name: &str) -> Option<String> {
        let (first, rest) = name.split_once('.').filter(|_| !self.aliases.is_empty())?;
        self.aliases.iter().find(|alias| &*alias.name == first).map(|alias| format!("{}.{rest}", alias.namespace))
    }

    /// The key that this file gives its own declaration of `name`.
    fn own_key<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.file.namespace.is_empty() { name.into() } else { format!("{}.{name}", self.file.namespace).into() }
    }

    /// What `name` means among the declarations so far, weak ones aside.
    fn declared<T: Entry>(&self, table: &Table<T>, name: Name<'_>) -> Result<Option<u32>> {
        let Some(key) = self.aliased(name.text) else {
            return Ok(table.declared(&self.own_key(name.text)).or_else(|| table.declared(name.text)));
        };
        match (table.declared(&key), table.declared(name.text)) {
            (Some(aliased), Some(written)) if aliased != written => {
                Err(Problem::Ambiguous(name.text.into()).at(name.span))
            }
            (aliased, written) => Ok(aliased.or(written)),
        }
    }

    fn weak<T: Entry>(&self, table: &Table<T>, name: &str) -> Option<u32> {
        let is_visible = |&id: &u32| self.file.in_base || table.entries[id as usize].declared_at().is_some();
        table.weak_names.get(name).copied().filter(is_visible).filter(|_| !self.hidden.contains(&name))
    }

    /// Within Base a weak name is Base's, whatever a module that was imported earlier has declared.
    fn own_weak<T: Entry>(&self, table: &Table<T>, name: &str) -> Option<u32> {
        self.file.in_base.then(|| self.weak(table, name)).flatten()
    }

    /// What a name means, unless that is for a later declaration of the program to say.
    fn visible<T: Entry>(&self, table: &Table<T>, name: Name<'_>) -> Result<Option<u32>> {
        if let Some(id) = name.number() {
            return Ok(Some(id));
        }
        let declared = self.own_weak(table, name.text).or(self.declared(table, name)?);
        // `Base.name` is a way to write a name of Base's that the program has taken for its own.
        let of_base = || {
            name.text
                .strip_prefix("Base.")
                .filter(|name| self.hidden.contains(name))
                .and_then(|name| table.weak_names.get(name))
        };
        Ok(declared.or_else(|| self.weak(table, name.text)).or_else(|| of_base().copied()))
    }

    fn resolve<T: Entry>(&mut self, table: &mut Table<T>, name: Name<'_>) -> Result<u32> {
        if let Some(id) = self.visible(table, name)? {
            return Ok(id);
        }
        let key = self.aliased(name.text).unwrap_or_else(|| self.own_key(name.text).into_owned());
        let id = table.intern(&key, false);
        self.forward.push(key);
        Ok(id)
    }

    /// The entry for a new declaration.
    fn claim<T: Entry>(&self, table: &mut Table<T>, what: &'static str, name: Name<'_>) -> Result<u32> {
        if self.aliased(name.text).is_some() {
            return Err(Problem::DeclaredUnderAlias(name.text.into()).at(name.span));
        }
        let is_weak = self.file.in_base && table.weak_names.contains_key(name.text);
        let id = table.intern(&self.own_key(name.text), is_weak);
        let earlier = [Some(id), table.declared(name.text).filter(|_| !is_weak)].into_iter().flatten();
        match earlier.filter_map(|id| table.entries[id as usize].declared_at()).next() {
            Some(first) => Err(Problem::Duplicate { what, name: name.text.into() }
                .at(name.span)
                .related(first, "first declared here")),
            None => Ok(id),
        }
    }

    /// Cuts the names that stayed undeclared from their keys, so that no later file can declare into this module.
    fn forget_undeclared<T: Entry>(&mut self, table: &mut Table<T>) {
        for key in self.forward.drain(..).filter(|_| !self.file.namespace.is_empty()) {
            if table.declared(&key).is_none() {
                table.names.remove(key.as_str());
            }
        }
    }
}

impl Resolver<'_, '_> {
    /// A def, law or datatype, which may be declared later or never.
    pub(super) fn global(&mut self, name: Name<'_>) -> Result<DefId> {
        self.names.defs.resolve(&mut self.book.defs, name).map(DefId)
    }

    /// The same, but only if it is declared already. Weak names count only in Base.
    pub(super) fn declared_global(&self, name: Name<'_>) -> Result<Option<DefId>> {
        let view = &self.names.defs;
        Ok(view.own_weak(&self.book.defs, name.text).or(view.declared(&self.book.defs, name)?).map(DefId))
    }

    /// A def, law or datatype that has been declared, by the program or by Base.
    pub(super) fn visible_global(&self, name: Name<'_>) -> Result<Option<DefId>> {
        let def = self.names.defs.visible(&self.book.defs, name)?.map(DefId);
        Ok(def.filter(|&def| self.book.def(def).declared_at().is_some()))
    }

    pub(super) fn visible_constructor(&self, name: Name<'_>) -> Result<Option<CtorId>> {
        let constructor = self.names.constructors.visible(&self.book.constructors, name)?.map(CtorId);
        Ok(constructor.filter(|&constructor| self.book.constructor(constructor).datatype.is_some()))
    }

    /// A name that sugar stands for, on which locals, aliases and namespaces have no effect.
    pub(super) fn fixed(&mut self, name: &str) -> DefId {
        DefId(self.book.defs.intern(name, false))
    }

    pub(super) fn constructor(&mut self, name: Name<'_>) -> Result<CtorId> {
        self.names.constructors.resolve(&mut self.book.constructors, name).map(CtorId)
    }

    pub(super) fn is_constructor(&self, name: Name<'_>) -> Result<bool> {
        Ok(self.names.constructors.declared(&self.book.constructors, name)?.is_some())
    }

    pub(super) fn claim_global(&mut self, name: Name<'_>) -> Result<DefId> {
        self.names.defs.claim(&mut self.book.defs, "the name", name).map(DefId)
    }

    pub(super) fn claim_constructor(&mut self, name: Name<'_>) -> Result<CtorId> {
        self.names.constructors.claim(&mut self.book.constructors, "the constructor", name).map(CtorId)
    }

    pub(super) fn forget_undeclared(&mut self) {
        self.names.defs.forget_undeclared(&mut self.book.defs);
        self.names.constructors.forget_undeclared(&mut self.book.constructors);
    }
}
