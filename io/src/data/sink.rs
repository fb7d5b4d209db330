//! Writing files so that a failure leaves what was there.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use parking_lot::Mutex;
use rustix::fs::{AtFlags, CWD, OFlags, linkat};
use rustix::stdio::{stderr, stdout};

use super::Result;
use crate::system::{DESCRIPTORS, Destination, Stream};

const NEW_FILE_MODE: u32 = 0o644;

fn write(to: BorrowedFd, parts: &[&[u8]]) -> io::Result<()> {
    parts.iter().try_for_each(|part| Stream(to).write_all(part))
}

/// Writes a new file beside the old one and renames it, so that a reader finds one or the other, whole. A device, a
/// pipe or a descriptor cannot be replaced, and is written directly.
pub fn replace(path: &Path, parts: &[&[u8]]) -> Result<()> {
    // Renaming needs no right to the old file, so ask for that first.
    let old = || File::options().append(true).open(path);
    Ok(match Destination::of(path)? {
        Destination::Descriptor(1) => write(stdout(), parts),
        Destination::Descriptor(2) => write(stderr(), parts),
        Destination::Descriptor(_) => write(old()?.as_fd(), parts),
        Destination::Path(target) => match old() {
            Ok(old) if !old.metadata()?.is_file() => write(old.as_fd(), parts),
            Ok(old) => write_beside(&target, Some(old.metadata()?.permissions()), parts),
            Err(error) if error.kind() == ErrorKind::NotFound => write_beside(&target, None, parts),
            Err(error) => Err(error),
        },
    }?)
}

fn write_beside(target: &Path, permissions: Option<Permissions>, parts: &[&[u8]]) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    // The error of a missing folder is to be the system's own, with its number.
    folder.metadata()?;
    let fill = |file: &File| {
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        write(file.as_fd(), parts)
    };
    let (mut options, mut names) = (File::options(), tempfile::Builder::new());
    options.write(true).mode(NEW_FILE_MODE);
    names.prefix(".bend-");
    // A file that has no name until it is whole is never left behind, however the process ends.
    let new = match options.clone().custom_flags(OFlags::TMPFILE.bits().cast_signed()).open(folder) {
        Ok(file) if Path::new(DESCRIPTORS).exists() => {
            fill(&file)?;
            let link = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
            names.make_in(folder, |name| Ok(linkat(CWD, &link, CWD, name, AtFlags::SYMLINK_FOLLOW)?))?.into_temp_path()
        }
        _ => {
            let new = names.make_in(folder, |name| options.create_new(true).open(name))?;
            fill(new.as_file())?;
            new.into_temp_path()
        }
    };
    Ok(new.persist(target)?)
}

/// Writes in place, and puts back what there was after a failure, as far as the system allows.
pub fn overwrite(path: &Path, offset: u64, bytes: &[u8]) -> Result<()> {
    // Putting the old length back would cut off what another computation had written meanwhile.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let is_new = path.symlink_metadata().is_err();
    let file = File::options().read(true).write(true).create(true).truncate(false).mode(NEW_FILE_MODE).open(path)?;
    let length = file.metadata()?.len();
    let mut old = vec![0; length.saturating_sub(offset).min(bytes.len() as u64) as usize];
    file.read_exact_at(&mut old, offset)?;
    file.write_all_at(bytes, offset).map_err(|error| {
        let _ = (file.set_len(length), file.write_all_at(&old, offset), is_new.then(|| fs::remove_file(path)));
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
