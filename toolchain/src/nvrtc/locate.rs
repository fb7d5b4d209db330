//! Where NVRTC is installed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Error, Nvrtc};

const FILE_NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];

/// One of at most this major version, unless `BEND_NVRTC` names another.
pub(super) fn find(newest: u32) -> Result<Nvrtc, Error> {
    let open = |file: &Path| match Nvrtc::open(file)? {
        nvrtc if nvrtc.version().major > newest => Err(format!("{} is too new", file.display())),
        nvrtc => Ok(nvrtc),
    };
    if let Some(folder) = variable("BEND_NVRTC") {
        return in_folder(&folder).map_err(Error::BadSetting);
    }
    if let Some(nvrtc) = FILE_NAMES.iter().find_map(|name| open(Path::new(name)).ok()) {
        return Ok(nvrtc);
    }
    let mut problem = "none is on the loader's path, in a CUDA toolkit or among Python's packages".to_owned();
    for file in toolkit_folders().chain(wheel_folders()).flat_map(|folder| files_in(&folder)) {
        match open(&file) {
            Ok(nvrtc) => return Ok(nvrtc),
            Err(cause) => problem = cause,
        }
    }
    Err(Error::Missing(problem))
}

pub(super) fn in_folder(folder: &Path) -> Result<Nvrtc, String> {
    let file = files_in(folder).into_iter().next();
    Nvrtc::open(&file.ok_or_else(|| format!("{} holds no libnvrtc.so", folder.display()))?)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).filter(|file| file.is_file()).collect()
}

fn toolkit_folders() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let usual = ["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from);
    let roots = named.chain(usual).chain(children(Path::new("/usr/local"), "cuda-"));
    roots.flat_map(|root| ["lib64", "lib"].map(|folder| root.join(folder)))
}

/// Where pip puts `nvidia-cuda-nvrtc` and `nvidia-cuda-nvrtc-cu12`, found without running Python.
fn wheel_folders() -> impl Iterator<Item = PathBuf> {
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let user = env::home_dir().map(|home| home.join(".local"));
    let prefixes = active.chain(user).chain(["/usr/local", "/usr"].map(PathBuf::from));
    let pythons = prefixes.flat_map(|prefix| children(&prefix.join("lib"), "python3"));
    let sites = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|site| python.join(site)));
    sites.flat_map(|site| ["nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"].map(|folder| site.join(folder)))
}

/// The entries of `folder` whose names start with `prefix`, last name first.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = matching.map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
