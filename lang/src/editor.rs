//! What an editor shows for the name under the cursor. It works on programs with errors, as far as they can be read.

use std::path::Path;

use crate::check::variable_at;
use crate::eval::Definitions;
use crate::load::load;
use crate::ownership::{Scope, regions};
use crate::source::{File, SourceMap, Sources, Span};
use crate::stack::roomy;
use crate::term::{Book, KernelName, Quantity};
use crate::typed::{DefId, Site};

pub struct Description {
    /// The name with its type, in Bend.
    pub declaration: String,
    /// The comment above a declaration, or where a variable's views lie.
    pub remarks: String,
    pub declared_at: Location,
}

pub struct Location {
    /// The path as messages show it. For Base, there is no such file.
    pub file: String,
    pub in_base: bool,
    pub text: String,
    pub bytes: std::ops::Range<usize>,
}

/// Describes the name at this byte of the entry file.
pub fn describe(path: &Path, sources: &dyn Sources, offset: usize) -> Option<Description> {
    roomy(|| {
        let mut book = Book::new();
        book.kernel_names = Some(Vec::new());
        let _ = load(&mut book, path, sources);
        let file = book.sources.file(Span { start: 1, end: 1 })?.clone();
        let name = name_at(&file, offset)?;
        if let Some(description) = in_kernel(&book, file.start + offset as u32, name) {
            return Some(description);
        }
        let definitions = Definitions::new(book);
        let Some((binder, declaration)) = local(&definitions, &file, name) else {
            return global(&definitions.book, &file, name);
        };
        let regions = crate::check(path, sources).map(|checked| {
            let book = checked.book();
            regions(&checked, &Scope::of(book), &book.sources, Site(binder))
        });
        let declared_at = location(&definitions.book.sources, binder)?;
        Some(Description { declaration, remarks: regions.unwrap_or_default().join("\n\n"), declared_at })
    })
}

fn name_at(file: &File, offset: usize) -> Option<Span> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    let (before, after) = file.text.split_at_checked(offset)?;
    // In a kernel, `..` ends a name.
    let (before, after) = (before.rsplit("..").next()?, after.split("..").next()?);
    let start = offset - (before.len() - before.trim_end_matches(is_part).len());
    let end = offset + after.len() - after.trim_start_matches(is_part).len();
    (start < end).then_some(Span { start: file.start + start as u32, end: file.start + end as u32 })
}

/// A variable of a kernel, or a function that only a kernel knows by this name.
fn in_kernel(book: &Book, offset: u32, name: Span) -> Option<Description> {
    let is_here = |(span, _): &&(Span, KernelName)| span.start == name.start && offset <= span.end;
    let (span, meaning) = book.kernel_names.as_ref()?.iter().find(is_here)?;
    let declared_here =
        |declaration, remarks| Some(Description { declaration, remarks, declared_at: location(&book.sources, *span)? });
    match meaning {
        KernelName::Variable { binder, ty } => {
            let declaration = format!("{}: {ty}", book.sources.text(*span));
            Some(Description { declaration, remarks: String::new(), declared_at: location(&book.sources, *binder)? })
        }
        KernelName::Def(def) => declared(book, book.def(*def).span, book.signature(*def)),
        KernelName::Builtin { usage } => {
            declared_here(book.sources.text(*span).to_owned(), format!("It takes {usage}."))
        }
    }
}

fn local(definitions: &Definitions, file: &File, name: Span) -> Option<(Span, String)> {
    let (book, written) = (&definitions.book, definitions.book.sources.text(name));
    let position = book.order.iter().rposition(|step| (file.start..name.start).contains(&step.name.start))?;
    if book.kernels.iter().any(|(kernel, _)| (kernel.start..kernel.end).contains(&name.start)) {
        return None;
    }
    if let Some((binder, ty)) = variable_at(definitions, position, name) {
        let mark = if binder.quantity == Quantity::Many { "+" } else { "" };
        return Some((binder.name, format!("{mark}{written}: {ty}")));
    }
    // The case tree never binds a parameter that it matches.
    let (params, _) = book.parameters(book.order[position].def)?;
    params.into_iter().find(|(binder, _)| book.sources.text(*binder) == written)
}

fn global(book: &Book, file: &File, name: Span) -> Option<Description> {
    let written = book.sources.text(name);
    let find = |spellings: Vec<(String, u32)>| spellings.into_iter().find(|(own, _)| own == written).map(|(_, id)| id);
    let is_constructor = file.text[file.range(name).end..].starts_with('{');
    let (span, signature) = if is_constructor {
        (book.constructors.entries[find(book.spellings(&book.constructors, file))? as usize].span, None)
    } else {
        let def = DefId(find(book.spellings(&book.defs, file))?);
        (book.def(def).span, book.signature(def))
    };
    declared(book, span, signature)
}

/// The declaration whose name is at `span`, with the comment above it.
fn declared(book: &Book, span: Span, signature: Option<String>) -> Option<Description> {
    let declared_at = location(&book.sources, span)?;
    let line_start = declared_at.text[..declared_at.bytes.start].rfind('\n').map_or(0, |newline| newline + 1);
    let (above, own) = declared_at.text.split_at(line_start);
    let above = above.lines().rev().skip_while(|line| line.starts_with('@'));
    let mut comment: Vec<_> = above.map_while(|line| line.trim_start().strip_prefix("# ")).collect();
    comment.reverse();
    let line = || own.lines().next().unwrap_or_default().trim().trim_end_matches(':').to_owned();
    Some(Description { declaration: signature.unwrap_or_else(line), remarks: comment.join(" "), declared_at })
}

fn location(sources: &SourceMap, span: Span) -> Option<Location> {
    let file = sources.file(span)?;
    let bytes = file.range(span);
    Some(Location { file: file.name.to_string(), in_base: file.in_base, text: file.text.to_string(), bytes })
}
