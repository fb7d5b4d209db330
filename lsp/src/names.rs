//! The name under the cursor: what it is, and where it is declared.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bend_lang::editor::{self, Description};
use gen_lsp_types::{Hover, Location, MarkupContent, MarkupKind, TextDocumentPositionParams};
use tempfile::TempDir;

use crate::documents::{Documents, path_of, uri_of};
use crate::position::{offset, range};

pub fn describe(documents: &Documents, params: &TextDocumentPositionParams) -> Option<Description> {
    let path = path_of(params.text_document.uri.as_ref());
    editor::describe(&path, documents, offset(&documents.text(&path)?, params.position))
}

pub fn hover(Description { declaration, remarks, .. }: Description) -> Hover {
    let text = format!("```bend\n{declaration}\n```\n{remarks}");
    Hover {
        contents: MarkupContent { kind: MarkupKind::Markdown, value: text.trim_end().to_owned() }.into(),
        range: None,
    }
}

/// Base lives in the binary, and an editor can open only files. These last as long as the server.
#[derive(Default)]
pub struct BaseFiles(Option<TempDir>);

impl BaseFiles {
    pub fn holds(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    pub fn location(&mut self, Description { declared_at: place, .. }: Description) -> io::Result<Location> {
        let mut path = PathBuf::from(&place.file);
        if place.in_base {
            let folder = self.0.take().map_or_else(|| TempDir::with_prefix("bend-"), Ok)?;
            path = self.0.insert(folder).path().join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&path, &place.text)?;
        }
        Ok(Location { uri: uri_of(&path), range: range(&place.text, place.bytes) })
    }
}
