//! Finds the `.bend` files under some paths.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// In order of their paths. To find none is an error, since a run that tests nothing should not pass.
pub fn programs(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        match path.metadata().map_err(|error| unreadable(path, &error))?.is_dir() {
            true => search(path, &mut files)?,
            false => files.push(path.clone()),
        }
        if files.len() == before {
            return Err(io::Error::other(format!("there is no .bend file under {}", path.display())));
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// Hidden entries are left out, and so are links to folders, which may form a loop.
fn search(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder).map_err(|error| unreadable(folder, &error))? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() {
            search(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "bend") {
            files.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(())
}

fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot read {}: {error}", path.display()))
}
