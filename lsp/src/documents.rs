//! The files that the editor has open, whose text stands in for what is on disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bend_lang::{Disk, Sources};
use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// By the editor's own URI.
#[derive(Default)]
pub struct Documents(BTreeMap<String, Document>);

struct Document {
    path: PathBuf,
    text: String,
}

pub fn uri_of(path: &Path) -> Uri {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), RESERVED)).into()
}

/// A buffer that has no file gets a path that nothing else has.
pub fn path_of(uri: &str) -> PathBuf {
    OsString::from_vec(percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri)).collect()).into()
}

impl Documents {
    pub fn set(&mut self, uri: &str, text: &str) {
        self.0.insert(uri.to_owned(), Document { path: path_of(uri), text: text.to_owned() });
    }

    pub fn close(&mut self, uri: &str) {
        self.0.remove(uri);
    }

    pub fn open(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|(uri, document)| (uri.as_str(), document.path.as_path()))
    }

    /// A file's text as the checker sees it, open or not.
    pub fn text(&self, path: &Path) -> Option<String> {
        let text = String::from_utf8(self.read(&self.real_path(path).ok()?).ok()?).ok()?;
        Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }

    fn find(&self, path: &Path) -> Option<&Document> {
        self.0
            .values()
            .find(|document| document.path == path || document.path.canonicalize().is_ok_and(|real| real == path))
    }
}

impl Sources for Documents {
    /// An open file need not have been saved yet.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.real_path(path).or_else(|error| self.find(path).map(|document| document.path.clone()).ok_or(error))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.find(path).map_or_else(|| Disk.read(path), |document| Ok(document.text.clone().into()))
    }

    fn library(&self) -> Option<PathBuf> {
        Disk.library()
    }
}
