//! Writing files so that a failure leaves what was there.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use parking_lot::Mutex;
use rustix::fs::{AtFlags, CWD, OFlags, XattrFlags, fgetxattr, fremovexattr, fsetxattr, linkat};
use rustix::stdio::{stderr, stdout};

use super::Result;
use crate::system::{DESCRIPTORS, Destination, Stream};

const NEW_FILE_MODE: u32 = 0o644;
const PRIVATE_MODE: u32 = 0o600;
const ACCESS_LIST: &str = "system.posix_acl_access";
/// The most that an extended attribute holds.
const LONGEST_LIST: usize = 64 << 10;

/// [`replace_with`] these bytes, end to end.
pub fn replace(path: &Path, parts: &[&[u8]]) -> Result<()> {
    replace_with(path, |file| Ok(parts.iter().try_for_each(|part| file.write_all(part))?))
}

/// Writes a new file beside the old one and renames it, so that a reader finds one or the other, whole. A device, a
/// pipe or a descriptor cannot be replaced, and is written directly.
pub fn replace_with(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write = |to: BorrowedFd| contents(&mut Stream(to));
    // Renaming needs no right to the old file, so ask for that first.
    let old = || File::options().append(true).open(path);
    match Destination::of(path)? {
        Destination::Descriptor(1) => write(stdout()),
        Destination::Descriptor(2) => write(stderr()),
        Destination::Descriptor(_) => write(old()?.as_fd()),
        Destination::Path(target) => match old() {
            Ok(old) if !old.metadata()?.is_file() => write(old.as_fd()),
            Ok(old) => write_beside(&target, Some(&old), write),
            Err(error) if error.kind() == ErrorKind::NotFound => write_beside(&target, None, write),
            Err(error) => Err(error.into()),
        },
    }
}

fn write_beside(target: &Path, old: Option<&File>, write: impl FnOnce(BorrowedFd) -> Result<()>) -> Result<()> {
    let folder = target.parent().unwrap_or(target);
    // The error of a missing folder is to be the system's own, with its number.
    folder.metadata()?;
    let fill = |file: &File| -> Result<()> {
        write(file.as_fd())?;
        old.map_or(Ok(()), |old| copy_access(old, file))?;
        // Otherwise a crash could leave the new name on cells that never reached the disk.
        Ok(file.sync_all()?)
    };
    let (mut options, mut names) = (File::options(), tempfile::Builder::new());
    options.write(true).mode(if old.is_some() { PRIVATE_MODE } else { NEW_FILE_MODE });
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
    Ok(new.persist(target).map_err(io::Error::from)?)
}

/// Gives a new file the owner, group and rights of the old one. Where the system refuses, nobody gains a right.
fn copy_access(old: &File, new: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    let has_group = fchown(new, None, Some(metadata.gid())).is_ok();
    let mut list = vec![0; LONGEST_LIST];
    let length = fgetxattr(old, ACCESS_LIST, &mut list[..]).ok();
    // The folder may have given it a list of its own.
    _ = fremovexattr(new, ACCESS_LIST);
    let has_list = has_group
        && length.is_none_or(|length| fsetxattr(new, ACCESS_LIST, &list[..length], XattrFlags::empty()).is_ok());
    let mode = metadata.mode() & 0o777;
    let mode = if has_list {
        mode
    } else if length.is_some() {
        mode & 0o700
    } else {
        for_another_group(mode)
    };
    new.set_permissions(Permissions::from_mode(mode))?;
    // Only a privileged process may give a file away. Any other wrote these cells, and so learns nothing by owning them.
    _ = fchown(new, Some(metadata.uid()), None);
    Ok(())
}

/// People move between the file's group and the others, so each keeps only the rights that both had.
fn for_another_group(mode: u32) -> u32 {
    let common = mode >> 3 & mode & 0o7;
    mode & 0o700 | common << 3 | common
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
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    #[test]
    fn a_save_keeps_the_owner_the_group_and_the_mode() {
        let file = tempfile::NamedTempFile::new().unwrap();
        // Only a privileged process can make a file that is another's. For any other, the mode is what is tested.
        _ = chown(&file, Some(4321), Some(8765));
        std::fs::set_permissions(&file, Permissions::from_mode(0o660)).unwrap();
        let access = || file.path().metadata().map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
        let before = access();
        assert!(super::replace(file.path(), &[b"cells"]).is_ok());
        assert_eq!((access(), std::fs::read(&file).unwrap()), (before, b"cells".into()));
    }

    #[test]
    fn another_group_gains_no_right() {
        assert_eq!([0o660, 0o664, 0o604, 0o666].map(super::for_another_group), [0o600, 0o644, 0o600, 0o666]);
    }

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
