//! The C of a Book's rules for this machine. The passes would be half of a warm start, so the cache keeps their result too.

use std::fs;

use bend_net::Book;
use bend_toolchain::{Cache, Key};

use super::{Processor, source};

pub struct Source {
    pub text: String,
    /// Nothing, if the cache has it.
    key: Option<Key>,
}

impl Source {
    pub fn of(book: &Book) -> Source {
        let key = Key::new("rules").with_value(&(bend_codegen::FINGERPRINT, Processor::Native.target(), book));
        match Cache::of_user().get(key.clone()).and_then(|found| String::from_utf8(found.contents().to_vec()).ok()) {
            Some(text) => Source { text, key: None },
            None => Source { text: source(book, Processor::Native), key: Some(key) },
        }
    }

    /// For a source that has been built. A run that needed no rules leaves nothing behind.
    pub fn keep(&self) {
        if let Some(key) = self.key.clone() {
            _ = Cache::of_user().insert(key, |path| Ok(fs::write(path, &self.text)?));
        }
    }
}
