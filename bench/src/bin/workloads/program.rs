//! A benchmark program, and what its comments ask for.
//!
//! A program has one knob, `def size()`, whose body is a literal; its twin, of the same name, has the macro `SIZE`.
//! Lines that start with `#|` are its output at that size. Those that start with `#:` are:
//!
//! | Line | Says |
//! |---|---|
//! | `tiny N` | the size for `--check` |
//! | `larger N` | the size for `--growth`, with about ten times the data |
//! | `kernel` | it is an array kernel |
//! | `again N` | compare it with its twin at this size too |
//! | `reducer N` | compare `run-rs` with its twin at this size |
//! | `threads` | compare all threads with one |
//! | `against FILE FLAGS..` | compare it with another Bend program, or with a C one that is built with these flags |

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub type Size = u64;

#[derive(Default)]
pub struct Program {
    /// Its path from the folder of programs, with no extension.
    pub name: String,
    pub path: PathBuf,
    pub size: Size,
    pub output: String,
    pub tiny: Option<Size>,
    pub larger: Option<Size>,
    pub is_kernel: bool,
    pub extras: Vec<Extra>,
}

/// A comparison other than the one with its twin.
pub enum Extra {
    Again(Size),
    Reducer(Size),
    Threads,
    Against { path: PathBuf, flags: Vec<String> },
}

impl Program {
    pub fn all_in(folder: &Path) -> Result<Vec<Program>> {
        let (mut programs, mut folders) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(next) = folders.pop() {
            for entry in fs::read_dir(next)? {
                let path = entry?.path();
                if path.is_dir() {
                    folders.push(path);
                } else if is_bend(&path) {
                    let name = path.strip_prefix(folder)?.with_extension("").display().to_string();
                    programs.push(Program::read(name, &path).with_context(|| format!("in {}", path.display()))?);
                }
            }
        }
        programs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(programs)
    }

    fn read(name: String, path: &Path) -> Result<Program> {
        let source = fs::read_to_string(path)?;
        let marked = |mark| source.lines().filter_map(move |line: &str| line.strip_prefix(mark));
        let output = marked("#|").flat_map(|line| [line, "\n"]).collect();
        let size = source[knob(&source)?].parse()?;
        let mut program = Program { name, path: path.to_owned(), size, output, ..Program::default() };
        for line in marked("#:") {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["tiny", size] => program.tiny = Some(size.parse()?),
                ["larger", size] => program.larger = Some(size.parse()?),
                ["kernel"] => program.is_kernel = true,
                ["again", size] => program.extras.push(Extra::Again(size.parse()?)),
                ["reducer", size] => program.extras.push(Extra::Reducer(size.parse()?)),
                ["threads"] => program.extras.push(Extra::Threads),
                ["against", file, ref flags @ ..] => program.extras.push(Extra::Against {
                    path: path.with_file_name(file),
                    flags: flags.iter().map(ToString::to_string).collect(),
                }),
                _ => bail!("`#:{line}` means nothing"),
            }
        }
        Ok(program)
    }

    pub fn twin(&self) -> Option<PathBuf> {
        Some(self.path.with_extension("c")).filter(|path| path.exists())
    }

    /// Programs in subfolders each test one thing, and stay out of the mean.
    pub fn counts_in_mean(&self) -> bool {
        !self.name.contains('/') && self.twin().is_some()
    }
}

pub fn is_bend(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "bend")
}

/// The source with its knob turned to `size`.
pub fn resized(mut source: String, size: Size) -> Result<String> {
    source.replace_range(knob(&source)?, &size.to_string());
    Ok(source)
}

/// Where the digits of the size are.
fn knob(source: &str) -> Result<Range<usize>> {
    let (_, head) = source.split_once("\ndef size()").context("there is no `def size()`")?;
    let body = head.split_once(':').context("`size` has no body")?.1.trim_start();
    let start = source.len() - body.len();
    Ok(start..start + body.bytes().take_while(u8::is_ascii_digit).count())
}
