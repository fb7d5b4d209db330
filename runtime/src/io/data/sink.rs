//! Writing files so that a failure leaves what was there.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::Result;

/// Writes a new file beside the old one and renames it, so that a reader finds one or the other, whole.
pub fn replace(path: &Path, parts: &[&[u8]]) -> Result<()> {
    let write = |mut file: &File| parts.iter().try_for_each(|part| file.write_all(part));
    // Renaming needs no right to the old file, so ask for that first.
    let permissions = match File::options().append(true).open(path) {
        Ok(old) if is_stream(path, &old)? => return Ok(write(&old)?),
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    let target = follow_links(path)?;
    let folder = target.parent().unwrap_or(&target);
    // The error of a missing folder is to be the system's own, with its number.
    folder.metadata()?;
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let new = tempfile::Builder::new().prefix(".bend-").make_in(folder, create)?;
    let fresh =
        || new.as_file().metadata().map(|metadata| Permissions::from_mode(metadata.permissions().mode() & 0o644));
    new.as_file().set_permissions(permissions.map_or_else(fresh, Ok)?)?;
    write(new.as_file())?;
    new.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet. Opening the path has ruled out a cycle.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    while let Ok(next) = target.read_link() {
        target.set_file_name(next);
    }
    Ok(target)
}

/// A device or a pipe cannot be replaced, nor should a file that is named by one of this process's descriptors.
fn is_stream(path: &Path, file: &File) -> io::Result<bool> {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    Ok(!file.metadata()?.is_file() || descriptors.iter().any(|folder| path.starts_with(folder)))
}

/// Writes in place, and puts the old bytes and length back after a failure, as far as the system allows.
pub fn overwrite(path: &Path, offset: u64, bytes: &[u8]) -> Result<()> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    let length = file.metadata()?.len();
    let mut old = vec![0; length.saturating_sub(offset).min(bytes.len() as u64) as usize];
    file.read_exact_at(&mut old, offset)?;
    file.write_all_at(bytes, offset).map_err(|error| {
        let _ = (file.set_len(length), file.write_all_at(&old, offset));
        error.into()
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    #[test]
    fn links_to_a_file_that_is_not_there_yet_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::create_dir(path("runs")).unwrap();
        symlink(path("runs/latest"), path("output")).unwrap();
        symlink("second", path("runs/latest")).unwrap();
        assert!(super::replace(&path("output"), &[b"cells"]).is_ok());
        assert!(path("output").is_symlink() && path("runs/latest").is_symlink());
        assert_eq!(std::fs::read(path("runs/second")).unwrap(), b"cells");
    }
}
