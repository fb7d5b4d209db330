//! The text of a failed check.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value as Json, json};

use super::hint::hint;
use super::{Diagnostic, MOST_ERRORS};
use crate::source::{File, SourceMap, Span};

/// Whether rendered text has terminal colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Off,
    On,
}

/// Why a program is refused, incomplete or tainted. `Display` renders it without colour.
#[derive(Clone)]
pub struct Failure {
    sources: SourceMap,
    diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub(crate) fn new(sources: &SourceMap, diagnostics: Vec<Diagnostic>) -> Self {
        let with_later = |mut first: Diagnostic| {
            let later = std::mem::take(&mut first.0.later);
            [first].into_iter().chain(later)
        };
        let with_help = |mut error: Diagnostic| {
            let (problem, span) = (&error.0.problem, error.0.span);
            let rest = sources.file(span).and_then(|file| file.text.get(file.range(span).end..)?.lines().next());
            let hint = hint(problem, sources.text(span), rest.unwrap_or(""));
            error.0.help = hint.or(error.0.help.take()).or_else(|| problem.help());
            error
        };
        let diagnostics = diagnostics.into_iter().flat_map(with_later).map(with_help).collect();
        Self { sources: sources.clone(), diagnostics }
    }

    /// The verdict `SOME PROOFS FAIL`, a second headline if the cause is syntax, and then each error, without a final newline.
    pub fn render(&self, colour: Colour) -> String {
        let renderer = match colour {
            Colour::Off => Renderer::plain(),
            Colour::On => Renderer::styled(),
        };
        let errors = self.diagnostics.iter().take(MOST_ERRORS).map(|diagnostic| match diagnostic.0.problem.list() {
            Some(items) => {
                items.iter().fold(format!("Error: {}", diagnostic.0.problem), |text, item| text + "\n- " + item)
            }
            None => renderer.render(&[self.group(diagnostic)]),
        });
        let more = Diagnostic::are_enough(&self.diagnostics).then(|| "There are more errors than these.".to_owned());
        let errors: Vec<_> = errors.chain(more).collect();
        let is_syntax = self.diagnostics.iter().any(|diagnostic| diagnostic.0.is_syntax);
        let headline = if is_syntax { "SYNTAX ERROR, so nothing has been checked\n" } else { "" };
        format!("SOME PROOFS FAIL\n{headline}{}", errors.join("\n\n"))
    }

    /// The errors, for tools: an array with the message, place, labels, notes and help of each.
    pub fn json(&self) -> Json {
        let error = |Diagnostic(details): &Diagnostic| {
            let related =
                details.related.iter().map(|(span, label)| placed(&self.sources, *span, json!({ "label": label })));
            let fields = json!({
                "message": details.problem.to_string(),
                "label": details.label,
                "related": related.collect::<Json>(),
                "items": details.problem.list().unwrap_or_default(),
                "notes": details.problem.facts().into_iter().chain(details.notes.iter().cloned()).collect::<Json>(),
                "help": details.help,
            });
            placed(&self.sources, details.span, fields)
        };
        self.diagnostics.iter().map(error).collect()
    }

    fn group<'a>(&'a self, Diagnostic(details): &'a Diagnostic) -> Group<'a> {
        let primary = (AnnotationKind::Primary, details.span, details.label.as_deref());
        let related =
            details.related.iter().map(|(span, label)| (AnnotationKind::Context, *span, Some(label.as_str())));
        let mut by_file: Vec<(&File, Vec<_>)> = Vec::new();
        for (kind, span, label) in std::iter::once(primary).chain(related) {
            let Some(file) = self.sources.file(span) else { continue };
            let annotation = kind.span(first_line(file, span)).label(label);
            match by_file.iter_mut().find(|(seen, _)| seen.start == file.start) {
                Some((_, annotations)) => annotations.push(annotation),
                None => by_file.push((file, vec![annotation])),
            }
        }
        let snippets =
            by_file.into_iter().map(|(file, marks)| Snippet::source(&*file.text).path(&*file.name).annotations(marks));
        let notes = details.problem.facts().into_iter().chain(details.notes.iter().cloned());
        Group::with_title(Level::ERROR.with_name("Error").primary_title(details.problem.to_string()))
            .elements(snippets)
            .elements(notes.map(|note| Level::NOTE.message(note)))
            .elements(details.help.as_ref().map(|help| Level::HELP.message(help)))
    }
}

/// Adds `file`, `line`, `column` and `end_column`, on the same line, to an object. They are null for what has no place.
pub(crate) fn placed(sources: &SourceMap, span: Span, mut object: Json) -> Json {
    let position = sources.position(span);
    object["file"] = position.map(|(file, ..)| &*file.name).into();
    object["line"] = position.map(|(_, line, _)| line).into();
    object["column"] = position.map(|(.., column)| column).into();
    let end = |(file, _, column): (&File, _, usize)| column + file.text[first_line(file, span)].chars().count();
    object["end_column"] = position.map(end).into();
    object
}

/// The part of `span` on its first line, as offsets into the file: a long construct is marked where it starts.
fn first_line(file: &File, span: Span) -> Range<usize> {
    let Range { start, end } = file.range(span);
    let text = file.text.get(start..end).unwrap_or("");
    start..start + text.lines().next().map_or(0, |line| line.trim_end().len())
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Colour::Off))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
