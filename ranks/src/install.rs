//! Building the bridge to MPI, and finding it again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use bend_toolchain::{Language, compiler_path, loader_message};

use crate::Error;
use crate::bridge::Bridge;

const SOURCE: &str = include_str!("../c/bridge.c");
/// The number changes with the interface of `bridge.c`.
const FILE: &str = "mpi-1.so";
/// What the wrappers of MPICH and Open MPI call. Left to themselves, they want the compiler that they were built with.
const COMPILER_VARIABLES: [&str; 2] = ["MPICH_CC", "OMPI_CC"];

/// In `$BEND_MPI`, or else among the user's data.
fn location() -> Result<PathBuf, Error> {
    let chosen = env::var_os("BEND_MPI").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::data_dir()?.join("bend")));
    Ok(folder.ok_or(Error::NoFolder)?.join(FILE))
}

pub(crate) fn open() -> Result<Bridge, Error> {
    let path = location()?;
    if !path.exists() {
        return Err(Error::NotEnabled(path));
    }
    Bridge::open(&path).map_err(|error| Error::Load(loader_message(&error)))
}

/// The bridge, if there is one and it loads.
pub fn installed() -> Result<PathBuf, Error> {
    open().and_then(|_| location())
}

/// Builds the bridge with an MPI's C compiler, and says where it is.
pub fn enable(mpicc: &Path) -> Result<PathBuf, Error> {
    let (path, wrapper) = (location()?, which::which(mpicc).map_err(|_| Error::NoCompiler(mpicc.into()))?);
    let cannot_build = |cause| Error::Build { path: path.clone(), cause };
    let folder = path.with_file_name("");
    let scratch = fs::create_dir_all(&folder).and_then(|()| tempfile::tempdir_in(&folder)).map_err(cannot_build)?;
    let (source, draft) = (scratch.path().join("bridge.c"), scratch.path().join(FILE));
    fs::write(&source, SOURCE).map_err(cannot_build)?;

    let mut command = Command::new(&wrapper);
    command.args(["-O2", "-shared", "-fPIC", "-o"]).args([&draft, &source]);
    // Not every wrapper records where its own library is.
    command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(wrapper.with_file_name("../lib"));
    let unset = COMPILER_VARIABLES.into_iter().filter(|name| env::var_os(name).is_none());
    command.envs(unset.filter_map(|name| Some((name, compiler_path(Language::C).ok()?))));
    let finished = command.output().map_err(cannot_build)?;
    if !finished.status.success() {
        return Err(Error::CompilerFailed { wrapper, output: String::from_utf8_lossy(&finished.stderr).into_owned() });
    }
    Bridge::open(&draft).map_err(|error| Error::Load(loader_message(&error)))?;
    // A rename leaves the old one whole for the jobs that are using it.
    fs::rename(&draft, &path).map_err(cannot_build)?;
    Ok(path)
}
