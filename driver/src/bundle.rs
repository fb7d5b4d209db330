//! A program and its compiled rules, in a form that rides at the end of an executable.
//!
//! It is some sections, each after a byte that says what it is and its length; and then their total length, their
//! SHA-256 and a mark. The Book is in its text form, and the rules are built from what that text reads back as.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::thread;

use sha2::{Digest, Sha256};

use crate::Error;
use crate::kernels::{Built, grid_for, names_of};
use crate::native::{self, Processor};
use bend_codegen::EvaluatorSource;
use bend_codegen::grid::Grid;
use bend_cuda::driver::{DeviceChoice, Image};
use bend_net::{Book, Program};

const MARK: &[u8; 8] = b"\0bend\0v1";
const TRAILER: usize = 8 + 32 + MARK.len();
/// Every other section is a library, and has the number of its [`Processor`].
const BOOK: u8 = u8::MAX;
/// A program for a device has this one, which is empty unless the emulator is to compile grid kernels.
const DEVICE_SOURCE: u8 = BOOK - 1;
/// For each grid kernel, whether it may stop the run, and its name.
const KERNEL: u8 = BOOK - 2;
const IMAGE: u8 = BOOK - 3;

/// Only the build of the runtime that made a bundle can run it.
pub struct Bundle {
    pub(crate) book: Book,
    pub(crate) rules: Vec<u8>,
    pub(crate) device: Option<Built>,
}

impl Bundle {
    /// The bytes to append to an executable. Unless they are `for_this_processor`, they suit any of its architecture.
    pub fn build(book: &Book, for_this_processor: bool) -> Result<Vec<u8>, Error> {
        Bundle::build_for(book, for_this_processor, None)
    }

    /// The same for a device, if the Book was compiled for one. For a GPU it holds the code for every card.
    pub fn build_for(book: &Book, for_this_processor: bool, device: Option<DeviceChoice>) -> Result<Vec<u8>, Error> {
        let text = book.to_string();
        let program = Program::Compiled(read_book(text.as_bytes())?);
        let book = program.book().expect("it has just been made of one");
        let processors = if for_this_processor { &[Processor::Native] } else { Processor::PORTABLE };
        let mut bytes = section(BOOK, text.as_bytes());
        let grid =
            device.map(|_| grid_for(&program, processors[processors.len() - 1])).transpose()?.and_then(Result::ok);
        if let Some(choice) = device {
            bytes.extend(device_sections(&program, grid.as_ref(), choice)?);
        }
        // What a host does between launches gains little from wider vectors.
        let processors = &processors[if grid.is_some() { processors.len() - 1 } else { 0 }..];
        thread::scope(|scope| {
            let build = |&processor| {
                let source = grid.as_ref().map_or_else(|| native::source(book, processor), |it| it.host.c_source());
                scope.spawn(move || native::library(&source, processor).map(|built| section(processor as u8, &built)))
            };
            let builds: Vec<_> = processors.iter().map(build).collect();
            builds.into_iter().try_for_each(|build| {
                build.join().expect("a build does not panic").map(|section| bytes.extend(section))
            })
        })?;
        let trailer = [&(bytes.len() as u64).to_le_bytes()[..], &Sha256::digest(&bytes), MARK].concat();
        Ok([bytes, trailer].concat())
    }

    /// The bundle at the end of the running executable, if it has one.
    pub fn attached() -> Result<Option<Bundle>, Error> {
        let mut trailer = [0; TRAILER];
        let found = File::open("/proc/self/exe").ok().and_then(|file| {
            let end = file.metadata().ok()?.len().checked_sub(TRAILER as u64)?;
            file.read_exact_at(&mut trailer, end).ok()?;
            trailer.ends_with(MARK).then_some((file, end))
        });
        let Some((file, end)) = found else { return Ok(None) };
        let length = u64::from_le_bytes(trailer.as_chunks().0[0]);
        let start = end.checked_sub(length).ok_or_else(damaged)?;
        let mut bytes = vec![0; length as usize + TRAILER];
        file.read_exact_at(&mut bytes, start).map_err(Error::platform)?;
        Bundle::from_bytes(&bytes).map(Some)
    }

    /// Of all that [`Bundle::build`] gave.
    pub(crate) fn from_bytes(whole: &[u8]) -> Result<Bundle, Error> {
        let (bytes, trailer) = whole.split_last_chunk::<TRAILER>().ok_or_else(damaged)?;
        if Sha256::digest(bytes)[..] != trailer[8..40] {
            return Err(damaged());
        }
        let text = sections(bytes).find(|&(kind, _)| kind == BOOK).ok_or_else(damaged)?.1;
        let suits = |&(kind, _): &(u8, &[u8])| Processor::from_repr(kind).is_some_and(Processor::is_present);
        let rules = sections(bytes).find(suits).ok_or_else(damaged)?.1.to_vec();
        let all = |wanted: u8| sections(bytes).filter(move |&(kind, _)| kind == wanted).map(|(_, contents)| contents);
        let text_of = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let device = all(DEVICE_SOURCE).next().map(|source| Built {
            images: all(IMAGE).filter_map(Image::from_bytes).collect(),
            source: text_of(source),
            names: all(KERNEL).map(|kernel| (text_of(&kernel[1..]), kernel[0] != 0)).collect(),
        });
        Ok(Bundle { book: read_book(text)?, rules, device })
    }

    pub fn is_for_device(&self) -> bool {
        self.device.is_some()
    }
}

fn device_sections(program: &Program, grid: Option<&Grid>, choice: DeviceChoice) -> Result<Vec<u8>, Error> {
    let source = grid.map_or_else(|| EvaluatorSource::new(program).text, Grid::cuda_source);
    let is_emulated = choice == DeviceChoice::Emulator;
    let mut bytes = section(DEVICE_SOURCE, if is_emulated && grid.is_some() { source.as_bytes() } else { &[] });
    for (name, may_fail) in grid.map(names_of).unwrap_or_default() {
        bytes.extend(section(KERNEL, &[&[may_fail.into()], name.as_bytes()].concat()));
    }
    for image in if is_emulated { Vec::new() } else { Image::compile_all(&source)? } {
        bytes.extend(section(IMAGE, &image.to_bytes()));
    }
    Ok(bytes)
}

fn damaged() -> Error {
    Error::Platform("this executable is damaged: build it again".into())
}

fn read_book(text: &[u8]) -> Result<Book, Error> {
    match String::from_utf8_lossy(text).parse() {
        Ok(Program::Written(book)) => Ok(book),
        Ok(_) => Err(damaged()),
        Err(error) => Err(Error::Limit(format!("the program cannot be kept in an executable: {error}"))),
    }
}

fn section(kind: u8, contents: &[u8]) -> Vec<u8> {
    [&[kind][..], &(contents.len() as u64).to_le_bytes(), contents].concat()
}

fn sections(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[kind, length @ ..], rest) = bytes.split_first_chunk::<9>()?;
        let contents;
        (contents, bytes) = rest.split_at_checked(u64::from_le_bytes(length) as usize)?;
        Some((kind, contents))
    })
}
