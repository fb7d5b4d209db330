//! The format of a `.cases` file: many small programs, each with what is expected of it.
//!
//! ```text
//! === refuses: a title        one of accepts, refuses, prints and elaborates
//! f(x, x) # error: twice      the line that is blamed, and words of the message
//! #! words                    words of the message, wherever it points
//! #| text                     for `prints`, the normal form of `main`
//! --- lib/other.bend          starts another file; the first is main.bend unless it is named so
//! ```
//!
//! The first file imports Base, unless its title ends in `without Base`.

use std::io;
use std::path::{Component, Path, PathBuf};

use bend_lang::{Main, Sources};

use crate::listing::listing;

pub struct Case<'a> {
    pub heading: &'a str,
    files: Memory,
}

/// Files that exist only in memory, the entry file first. Packages are under `/hub`.
pub struct Memory(pub Vec<(PathBuf, String)>);

impl Sources for Memory {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let mut real = PathBuf::new();
        for component in Path::new("/project").join(path).components() {
            match component {
                Component::ParentDir => _ = real.pop(),
                other => real.push(other),
            }
        }
        let exists = self.0.iter().any(|(file, _)| Path::new("/project").join(file).starts_with(&real));
        if exists { Ok(real) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(file, _)| Path::new("/project").join(file) == path);
        file.map(|(_, text)| text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn library(&self) -> Option<PathBuf> {
        Some("/hub".into())
    }
}

pub fn cases(text: &str) -> impl Iterator<Item = Case<'_>> {
    text.split("\n=== ").skip(1).map(|case| {
        let (heading, rest) = case.split_once('\n').expect("a case has a heading");
        let rest = if rest.starts_with("--- ") { format!("\n{rest}") } else { format!("\n--- main.bend\n{rest}") };
        let files = rest.split("\n--- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
        let mut files: Vec<_> = files.map(|(name, text)| (PathBuf::from(name), text.to_owned())).collect();
        if !heading.ends_with("without Base") {
            files[0].1.insert_str(0, "import Base\n");
        }
        Case { heading, files: Memory(files) }
    })
}

impl Case<'_> {
    pub fn has_the_text_of(&self, other: &Case) -> bool {
        self.files.0.iter().zip(&other.files.0).all(|((_, own), (_, other))| own.trim_end() == other.trim_end())
    }

    fn lines(&self) -> impl Iterator<Item = (String, &str)> {
        let files = self.files.0.iter();
        files.flat_map(|(path, text)| {
            (1..).zip(text.lines()).map(move |(number, line)| (format!("{}:{number}:", path.display()), line))
        })
    }

    /// The same case, with each file that parses as `bend fmt` leaves it. A second formatting must change nothing.
    pub fn formatted(&self) -> Self {
        let format = |text: &str| bend_lang::format("case", text.as_bytes()).unwrap_or_else(|_| text.to_owned());
        let files: Vec<_> = self.files.0.iter().map(|(path, text)| (path.clone(), format(text))).collect();
        files.iter().for_each(|(_, text)| assert_eq!(&format(text), text, "{}", self.heading));
        Case { heading: self.heading, files: Memory(files) }
    }

    /// Gives what belongs in the snapshot, or says how the case failed.
    pub fn run(&self) -> Result<Option<String>, String> {
        let kind = self.heading.split(':').next().unwrap_or("");
        let checked = bend_lang::check(&self.files.0[0].0, &self.files);
        if kind == "refuses" {
            let failure = checked.and_then(|program| program.verdict()).err().ok_or("it was accepted")?;
            return self.judge_message(failure.to_string()).map(Some);
        }
        let program = checked.map_err(|failure| failure.to_string())?;
        let own = program.defs().filter(|&def| !bend_lang::typed::Program::signature(&program, def).in_base);
        let code = listing(&program, own);
        match (kind, program.main()) {
            ("accepts", _) => program.verdict().map(|()| None).map_err(|failure| failure.to_string()),
            ("elaborates", _) => Ok(Some(code)),
            ("prints", Main::Value(main) | Main::Symbolic(main)) => {
                let expected =
                    self.lines().find_map(|(_, line)| line.strip_prefix("#| ")).ok_or("it expects nothing")?;
                let printed = program.normal_form(main).map_err(|failure| failure.to_string())?;
                if printed == expected { Ok(None) } else { Err(format!("it printed {printed}")) }
            }
            (kind, main) => Err(format!("`{kind}` is no kind of case for {main:?}")),
        }
    }

    fn judge_message(&self, message: String) -> Result<String, String> {
        // The message quotes the source, marks and all, so only its own lines count.
        let own: String =
            message.lines().filter(|line| !line.contains("# error:")).flat_map(|line| [line, "\n"]).collect();
        let blamed = own.lines().find(|line| line.trim_start().starts_with("-->")).unwrap_or("");
        let mut verdicts = self.lines().filter_map(|(place, line)| match line.split_once("# error: ") {
            Some((_, words)) => Some(own.contains(words) && blamed.contains(&place)),
            None => line.strip_prefix("#! ").map(|words| own.contains(words)),
        });
        let holds = verdicts.next().ok_or("it expects nothing")? && verdicts.all(|holds| holds);
        if !holds {
            return Err(format!("its message is\n{message}"));
        }
        // A snapshot should not change whenever a line of Base moves.
        let lines = if message.contains("::: base/") { 2 } else { usize::MAX };
        Ok(message.lines().take(lines).collect::<Vec<_>>().join("\n"))
    }
}
