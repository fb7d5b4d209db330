//! The checker's errors, as the protocol's diagnostics.

use std::path::Path;

use gen_lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range};
use serde_json::Value as Json;

use crate::documents::{Documents, uri_of};
use crate::position::{offset_of_column, range};

/// A program that relies on `@unsafe` code still runs, so that is only a warning.
pub fn of(path: &Path, documents: &Documents) -> Vec<Diagnostic> {
    let (failure, severity) = match bend_lang::check(path, documents).map(|checked| checked.verdict()) {
        Ok(Ok(())) => return Vec::new(),
        Ok(Err(failure)) => (failure, DiagnosticSeverity::Warning),
        Err(failure) => (failure, DiagnosticSeverity::Error),
    };
    let translate = |error: &Json| {
        let texts = |field: &str| items(&error[field]).filter_map(Json::as_str).map(str::to_owned).collect::<Vec<_>>();
        let help = error["help"].as_str().map(|help| format!("help: {help}"));
        let mut lines = [vec![error["message"].as_str().unwrap_or_default().to_owned()], texts("items")].concat();
        lines.extend(texts("notes").into_iter().map(|note| format!("note: {note}")).chain(help));

        let mut related: Vec<_> =
            items(&error["related"]).filter_map(|other| information(other, &other["label"], documents)).collect();
        // An error in an imported file, or with no place, is shown at the top of this one.
        let own = location(error, documents).filter(|_| error["file"].as_str().map(Path::new) == Some(path));
        if let (None, Some(file)) = (&own, error["file"].as_str()) {
            lines[0] = format!("{file}:{}:{}: {}", error["line"], error["column"], lines[0]);
            related.extend(information(error, &error["message"], documents));
        }
        Diagnostic {
            range: own.map_or_else(Range::default, |location| location.range),
            severity: Some(severity),
            source: Some("bend".into()),
            message: lines.join("\n").into(),
            related_information: Some(related),
            ..Diagnostic::default()
        }
    };
    items(&failure.json()).map(translate).collect()
}

fn items(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().into_iter().flatten()
}

fn information(place: &Json, message: &Json, documents: &Documents) -> Option<DiagnosticRelatedInformation> {
    Some(DiagnosticRelatedInformation {
        location: location(place, documents)?,
        message: message.as_str().unwrap_or_default().to_owned(),
    })
}

fn location(place: &Json, documents: &Documents) -> Option<Location> {
    let path = Path::new(place["file"].as_str()?);
    let text = documents.text(path)?;
    let offset = |column: &str| {
        Some(offset_of_column(&text, place["line"].as_u64()? as usize, place[column].as_u64()? as usize))
    };
    Some(Location { uri: uri_of(path), range: range(&text, offset("column")?..offset("end_column")?) })
}
