//! Source text: where it comes from, and positions in it.

use std::cell::OnceCell;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use crate::limits::{Limit, Limits};

/// The front end's only access to the outside world.
pub trait Sources {
    /// The path that identifies a file: absolute, with symbolic links resolved. Fails if there is no such file.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The folder that holds hub packages.
    fn library(&self) -> Option<PathBuf>;
    /// The value of a setting that moves a limit, such as `BEND_MAX_STEPS`. By default, the environment has it.
    fn setting(&self, name: &str) -> Option<String> {
        env::var_os(name).map(|value| value.to_string_lossy().into_owned())
    }
}

/// The file system, with packages under `$BEND_LIB` or `~/.bend/lib`.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Sources for Disk {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A device or a pipe might never end.
        let kind = fs::metadata(path)?.file_type();
        if !kind.is_file() && !kind.is_dir() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // One byte too many is enough for the loader to refuse it.
        let (most, mut bytes) = (Limits::read(self).unwrap_or_default().most(Limit::Source), Vec::new());
        fs::File::open(path)?.take(most.saturating_add(1)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn library(&self) -> Option<PathBuf> {
        let chosen = env::var_os("BEND_LIB").filter(|folder| !folder.is_empty());
        chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".bend/lib")))
    }
}

/// A range of bytes. All files share one space of offsets, in which none has offset 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NOWHERE: Span = Span { start: 0, end: 0 };

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span at this one's start.
    pub fn point(self) -> Span {
        Span { start: self.start, end: self.start }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    /// The path as messages show it.
    pub name: Rc<str>,
    pub namespace: Rc<str>,
    pub text: Rc<str>,
    pub start: u32,
    pub in_base: bool,
    /// The line and column at every [`STRIDE`] bytes, so that finding a position takes constant time.
    marks: Rc<OnceCell<Vec<(usize, usize)>>>,
}

const STRIDE: usize = 256;

/// The line and column after some bytes of UTF-8, from those before them.
fn advance((line, column): (usize, usize), bytes: &[u8]) -> (usize, usize) {
    bytes.iter().fold((line, column), |(line, column), &byte| match byte {
        b'\n' => (line + 1, 1),
        0x80..0xC0 => (line, column),
        _ => (line, column + 1),
    })
}

impl File {
    /// Where a span of this file lies in its text.
    pub fn range(&self, span: Span) -> Range<usize> {
        (span.start - self.start) as usize..span.end.saturating_sub(self.start) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    files: Vec<File>,
}

impl SourceMap {
    /// Fails when the offsets are used up.
    pub fn add(&mut self, name: &str, namespace: &str, text: &str, in_base: bool) -> Option<File> {
        let start = self.files.last().map_or(1, |last| last.start as usize + last.text.len() + 1);
        u32::try_from(start + text.len()).ok()?;
        let file = File {
            name: name.into(),
            namespace: namespace.into(),
            text: text.into(),
            start: start as u32,
            in_base,
            marks: Rc::default(),
        };
        self.files.push(file.clone());
        Some(file)
    }

    pub fn file(&self, span: Span) -> Option<&File> {
        self.files[..self.files.partition_point(|file| file.start <= span.start)].last()
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span).and_then(|file| file.text.get(file.range(span))).unwrap_or("")
    }

    /// The file, line and column at which a span starts. Both count from one, the column in characters.
    pub fn position(&self, span: Span) -> Option<(&File, usize, usize)> {
        let file = self.file(span)?;
        let before = file.text.get(..file.range(span).start)?.as_bytes();
        let marks = file.marks.get_or_init(|| {
            let mut marks = vec![(1, 1)];
            file.text.as_bytes().chunks(STRIDE).for_each(|chunk| marks.push(advance(marks[marks.len() - 1], chunk)));
            marks
        });
        let mark = before.len() / STRIDE;
        let (line, column) = advance(marks[mark], &before[mark * STRIDE..]);
        Some((file, line, column))
    }

    pub fn in_base(&self, span: Span) -> bool {
        self.file(span).is_some_and(|file| file.in_base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_its_line_and_column() {
        let text: String = (0..40).map(|line| "aé𝄞".repeat(line * line % 97) + "\n").collect();
        let mut sources = SourceMap::default();
        let mut start = sources.add("file", "", &text, false).unwrap().start;
        for (line, text) in (1..).zip(text.split_inclusive('\n')) {
            for (column, character) in (1..).zip(text.chars()) {
                let (_, found_line, found_column) = sources.position(Span { start, end: start }).unwrap();
                assert_eq!((found_line, found_column), (line, column));
                start += character.len_utf8() as u32;
            }
        }
    }
}
