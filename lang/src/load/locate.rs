//! Import paths to files, and files to namespaces.

use std::path::{Path, PathBuf};

use super::unreadable;
use crate::diagnostic::Problem;
use crate::source::Sources;
use crate::syntax::{ImportPath, is_segment};

pub(super) struct Location {
    /// The path as messages show it.
    pub shown: PathBuf,
    pub real: PathBuf,
}

/// The folders that namespaces are counted from.
pub(super) struct Roots {
    entry: PathBuf,
    library: Option<PathBuf>,
}

impl Roots {
    pub fn new(sources: &dyn Sources, entry: &Path) -> Self {
        let library = sources.library().map(|library| sources.real_path(&library).unwrap_or(library));
        Self { entry: folder(entry).to_owned(), library }
    }

    fn in_library<'p>(&self, real: &'p Path) -> Option<&'p Path> {
        real.strip_prefix(self.library.as_ref()?).ok().filter(|inside| inside.to_string_lossy().starts_with("0x"))
    }

    pub fn locate(
        &self,
        sources: &dyn Sources,
        importer: &Location,
        path: ImportPath<'_>,
    ) -> Result<Location, Problem> {
        let library = self.library.as_deref().unwrap_or(Path::new("$BEND_LIB"));
        let missing = |package: &str, path: &Path| Problem::MissingPackage {
            package: package.into(),
            path: path.display().to_string(),
        };
        let packaged = |package, shown: PathBuf| match sources.real_path(&shown) {
            Ok(real) => Ok(Location { shown, real }),
            Err(_) => Err(missing(package, &shown)),
        };
        let location = match path {
            ImportPath::Local(path) => {
                let shown = folder(&importer.shown).join(path.trim_start_matches("./"));
                let real = sources
                    .real_path(&folder(&importer.real).join(path))
                    .map_err(|error| unreadable(&shown, &error))?;
                Location { shown, real }
            }
            ImportPath::Hashed { hash, file } => packaged(hash, library.join(hash).join(file))?,
            ImportPath::Named { package, file } => {
                let record = library.join("names").join(package);
                let text = sources.read(&record).map_err(|_| missing(package, &record))?;
                let hash = str::from_utf8(&text).map(str::trim).ok().filter(|hash| is_hash(hash) && hash.len() == 34);
                let reason = "it should hold `0x` and 32 hexadecimal digits".to_owned();
                let hash = hash.ok_or_else(|| Problem::Unreadable { path: record.display().to_string(), reason })?;
                packaged(package, library.join(hash).join(file))?
            }
        };
        if self.in_library(&importer.real).is_some() && self.in_library(&location.real).is_none() {
            return Err(Problem::PackageImportsLocal);
        }
        Ok(location)
    }

    /// A file's path from the library or else from the entry file's folder, less `.bend`.
    pub fn namespace(&self, real: &Path) -> Result<String, Problem> {
        let (leading, path) = match self.in_library(real) {
            Some(inside) => (String::new(), inside),
            None => {
                let mut ancestors = self.entry.ancestors().enumerate();
                let found =
                    ancestors.find_map(|(up, ancestor)| Some(("../".repeat(up), real.strip_prefix(ancestor).ok()?)));
                found.unwrap_or((String::new(), real))
            }
        };
        let written = path.iter().map(|segment| segment.to_string_lossy()).collect::<Vec<_>>().join("/");
        let is_valid = |(position, segment)| {
            is_segment(segment) || (position == 0 && self.in_library(real).is_some() && is_hash(segment))
        };
        match written.strip_suffix(".bend") {
            Some(stem) if stem.split('/').enumerate().all(is_valid) => Ok(leading + stem),
            _ => Err(Problem::BadNamespace(leading + &written)),
        }
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn is_hash(text: &str) -> bool {
    text.strip_prefix("0x").is_some_and(|digits| digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')))
}
