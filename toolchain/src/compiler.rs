//! Finding a compiler and running it, with no shell in between.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs, thread};

use super::{Artifact, Cache, Error, Key, Product, units};

/// Variables through which gcc and clang find headers, libraries and their own parts.
const SEARCH_VARIABLES: [&str; 6] =
    ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"];
/// Floats get the same bits everywhere. These follow the flags in `$CC`, and so undo any that would change one.
const EXACT_FLOATS: &[&str] = if cfg!(target_arch = "x86_64") {
    &["-fno-fast-math", "-ffp-contract=off", "-mfpmath=sse"]
} else {
    &["-fno-fast-math", "-ffp-contract=off"]
};
/// How much of a failed compiler's output is kept. The first errors are the ones that matter.
const OUTPUT_LINES: usize = 60;

#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString)]
pub enum Language {
    C,
    #[strum(serialize = "C++")]
    Cxx,
}

impl Language {
    /// The environment variable that names this language's compiler.
    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::C => "CC",
            Self::Cxx => "CXX",
        }
    }

    fn usual_compilers(self) -> [&'static str; 3] {
        match self {
            Self::C => ["cc", "gcc", "clang"],
            Self::Cxx => ["c++", "g++", "clang++"],
        }
    }
}

pub(super) struct Compiler {
    language: Language,
    program: PathBuf,
    /// The words after the first in a setting such as `CC="ccache gcc"`.
    leading_arguments: Vec<OsString>,
}

impl Compiler {
    pub(super) fn find(language: Language) -> Result<Self, Error> {
        if let Some(setting) = env::var_os(language.variable()).filter(|setting| !setting.is_empty()) {
            return Self::named(language, &setting);
        }
        let names = language.usual_compilers();
        let found = names.iter().find_map(|name| Self::named(language, name.as_ref()).ok());
        found.ok_or_else(|| Error::NoCompiler { language, tried: names.join(", ") })
    }

    /// Reads `setting` as one program if there is such a program, and otherwise as words split at blanks.
    pub(super) fn named(language: Language, setting: &OsStr) -> Result<Self, Error> {
        if let Some(program) = find_program(setting) {
            return Ok(Self { language, program, leading_arguments: Vec::new() });
        }
        let words = setting.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut words = words.map(OsStr::from_bytes);
        let missing = || Error::NoCompiler { language, tried: format!("{}={setting:?}", language.variable()) };
        let program = words.next().and_then(find_program).ok_or_else(missing)?;
        Ok(Self { language, program, leading_arguments: words.map(OsStr::to_owned).collect() })
    }

    pub(super) fn program(&self) -> &Path {
        &self.program
    }

    pub(super) fn build(
        &self,
        cache: &Cache,
        product: Product,
        source: &str,
        flags: &[&str],
    ) -> Result<Artifact, Error> {
        cache.get_or_make(self.key_of(product, source, flags), |output| {
            let is_divisible = matches!((self.language, product), (Language::C, Product::SharedLibrary));
            match is_divisible.then(|| units::divide(source)).filter(|units| units.len() > 1) {
                Some(units) => self.link(&self.objects(cache, &units, flags)?, flags, output),
                None => self.run(&self.arguments(Self::linkage(product), flags), source, output),
            }
        })
    }

    /// Compiles on every core those that the cache lacks. After a failure no more are started.
    fn objects(&self, cache: &Cache, units: &[String], flags: &[&str]) -> Result<Vec<Artifact>, Error> {
        let arguments = self.arguments(&["-c", "-fPIC"], flags);
        // A long one that came last would leave the other cores idle.
        let mut pending: Vec<_> = units.iter().enumerate().collect();
        pending.sort_by_key(|(_, unit)| unit.len());
        let pending = Mutex::new(pending);
        let pending = || pending.lock().expect("no job panics");
        let job = || {
            let build = |(index, unit): (usize, &String)| {
                let object = cache.get_or_make(self.key(&arguments, unit), |output| self.run(&arguments, unit, output));
                object.inspect_err(|_| pending().clear()).map(|object| (index, object))
            };
            std::iter::from_fn(|| pending().pop()).map(build).collect::<Result<Vec<_>, Error>>()
        };
        let jobs = thread::available_parallelism().map_or(1, usize::from).min(units.len());
        let mut objects = Vec::new();
        thread::scope(|scope| {
            // This thread does them all if no other can be started.
            let others: Vec<_> = (1..jobs).flat_map(|_| thread::Builder::new().spawn_scoped(scope, job)).collect();
            let built = [job()].into_iter().chain(others.into_iter().map(|job| job.join().expect("no job panics")));
            built.into_iter().try_for_each(|built| built.map(|built| objects.extend(built)))
        })?;
        objects.sort_by_key(|&(index, _)| index);
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    /// The objects are written beside the output, since a long build gives the cache time to evict them.
    fn link(&self, objects: &[Artifact], flags: &[&str], output: &Path) -> Result<(), Error> {
        let paths: Vec<_> = (0..objects.len()).map(|index| output.with_file_name(format!("{index}.o"))).collect();
        paths.iter().zip(objects).try_for_each(|(path, object)| fs::write(path, object.contents()))?;
        let words = [Self::linkage(Product::SharedLibrary), EXACT_FLOATS, flags, &["-lm"]].concat();
        let leading = self.leading_arguments.iter().map(OsString::as_os_str);
        let arguments = leading.chain(paths.iter().map(|path| path.as_os_str())).chain(words.iter().map(OsStr::new));
        self.run(&arguments.collect::<Vec<_>>(), "", output)
    }

    fn linkage(product: Product) -> &'static [&'static str] {
        match product {
            Product::SharedLibrary => &["-shared", "-fPIC"],
            Product::Executable => &[],
        }
    }

    fn arguments<'a>(&'a self, linkage: &[&'a str], flags: &[&'a str]) -> Vec<&'a OsStr> {
        let language = match self.language {
            Language::C => "c",
            Language::Cxx => "c++",
        };
        let libraries: &[&str] = if linkage.contains(&"-c") { &[] } else { &["-lm"] };
        let ours = [linkage, &["-pipe", "-x", language, "-"], EXACT_FLOATS, flags, libraries].concat();
        self.leading_arguments.iter().map(OsString::as_os_str).chain(ours.into_iter().map(OsStr::new)).collect()
    }

    pub(super) fn key_of(&self, product: Product, source: &str, flags: &[&str]) -> Key {
        self.key(&self.arguments(Self::linkage(product), flags), source)
    }

    fn key(&self, arguments: &[&OsStr], source: &str) -> Key {
        let wrapped = self.leading_arguments.iter().filter_map(|word| find_program(word));
        let search_paths = SEARCH_VARIABLES.iter().map(|name| env::var_os(name).unwrap_or_default());
        wrapped
            .fold(Key::new("cc").with_tool(&self.program), |key, tool| key.with_tool(&tool))
            .with(self.program.as_os_str().as_bytes())
            .with_all(search_paths.map(OsString::into_encoded_bytes))
            .with_processor()
            .with_all(arguments.iter().map(|argument| argument.as_bytes()))
            .with(source)
    }

    /// The compiler stays in this process's group, which is how a builder stops every part of it.
    fn run(&self, arguments: &[&OsStr], source: &str, output: &Path) -> Result<(), Error> {
        let cannot_start = |cause| Error::Start { compiler: self.program.clone(), cause };
        let mut command = Command::new(&self.program);
        command.args(arguments).arg("-o").arg(output).env("LC_ALL", "C");
        // Its own temporary files go with the scratch folder, even if it is killed.
        command.envs(output.parent().map(|scratch| ("TMPDIR", scratch)));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_start)?;
        let input = child.stdin.take();
        let finished = thread::scope(|scope| {
            // A compiler that stops reading says why in its status.
            scope.spawn(|| input.map(|mut input| input.write_all(source.as_bytes())));
            child.wait_with_output()
        });
        let finished = finished.map_err(cannot_start)?;
        let report = String::from_utf8_lossy(&finished.stderr);
        let failed = |output| Error::Failed { compiler: self.program.clone(), status: finished.status, output };
        if finished.status.success() {
            return if output.is_file() { Ok(()) } else { Err(failed("it wrote no output file".into())) };
        }
        Err(failed(report.lines().take(OUTPUT_LINES).collect::<Vec<_>>().join("\n")))
    }
}

fn find_program(name: &OsStr) -> Option<PathBuf> {
    which::which(name).ok()
}
