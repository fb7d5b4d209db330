use std::cell::Cell;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use tempfile::tempdir;

use super::*;

const ROOT: &str = "#include <math.h>\ndouble f(double x) { return cbrt(x) + OFFSET; }";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn cache_in(root: &Path) -> Cache {
    Cache::under(Some(root), u64::MAX)
}

fn compile(cache: &Cache, source: &str, flags: &[&str]) -> Result<Artifact, Error> {
    Compiler::find(Language::C)?.build(cache, Product::SharedLibrary, source, flags)
}

fn call(library: &Library, x: f64) -> f64 {
    // SAFETY: each source in this file gives `f` this signature.
    unsafe { library.get::<unsafe extern "C" fn(f64) -> f64>("f").unwrap()(x) }
}

/// Fetches an entry that holds its own name, and says whether it had to be made.
fn fetch(cache: &Cache, name: &str) -> (Artifact, bool) {
    let made = Cell::new(false);
    let make = |path: &Path| {
        made.set(true);
        Ok(fs::write(path, name)?)
    };
    let artifact = cache.get_or_make(Key::new(name), make).unwrap();
    assert_eq!(artifact.contents(), name.as_bytes());
    (artifact, made.get())
}

fn age(path: &Path, by: Duration) {
    File::open(path).unwrap().set_modified(SystemTime::now() - by).unwrap();
}

#[test]
fn both_languages_compile_and_load() {
    assert_eq!(call(&shared_library(Language::C, ROOT, &["-DOFFSET=1"]).unwrap(), 8.0), 3.0);
    let source =
        "template <class T> T twice(T x) { return x + x; } extern \"C\" double f(double x) { return twice(x); }";
    assert_eq!(call(&shared_library(Language::Cxx, source, &[]).unwrap(), 8.0), 16.0);
}

#[test]
fn flags_are_part_of_the_key_and_no_shell_reads_paths() {
    let root = tempdir().unwrap();
    let cache = cache_in(&root.path().join("a b;$c 'd"));
    for (flag, expected) in [("-DOFFSET=(1 + 1)", 4.0), ("-DOFFSET=5", 7.0), ("-DOFFSET=(1 + 1)", 4.0)] {
        let artifact = compile(&cache, ROOT, &[flag]).unwrap();
        assert!(artifact.path().starts_with(root.path()));
        assert_eq!(call(&load(&artifact).unwrap(), 8.0), expected);
    }
}

#[test]
fn a_compiler_runs_once_until_it_is_upgraded() {
    let root = tempdir().unwrap();
    let (script, runs) = (root.path().join("compiler"), root.path().join("compiler.runs"));
    // Never executed itself, as a file just written may still be open in another test's child.
    fs::write(&script, "echo run >> \"$0.runs\"; for last; do :; done; cat > \"$last\"").unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).unwrap();
    let compiler = Compiler::named(Language::C, format!("sh {}", script.display()).as_ref()).unwrap();
    let runs_after_building = |source: &str| {
        let artifact = compiler.build(&cache_in(root.path()), Product::Executable, source, &[]).unwrap();
        assert_eq!(artifact.contents(), source.as_bytes());
        fs::read_to_string(&runs).unwrap().lines().count()
    };
    assert_eq!(["a", "a", "b", "a"].map(runs_after_building), [1, 1, 2, 2]);
    age(&script, DAY);
    assert_eq!(runs_after_building("a"), 3);
}

#[test]
fn a_missing_compiler_and_a_failing_one_are_told_apart() {
    let missing = Compiler::named(Language::C, "no-such-compiler -O2".as_ref()).err().unwrap();
    assert!(matches!(&missing, Error::NoCompiler { tried, .. } if tried.contains("no-such-compiler")), "{missing}");
    let root = tempdir().unwrap();
    let failed = compile(&cache_in(root.path()), "int f(void) { return undeclared; }", &[]).err().unwrap();
    assert!(matches!(&failed, Error::Failed { output, .. } if output.contains("undeclared")), "{failed}");
    assert_eq!(fs::read_dir(root.path().join("compiled")).unwrap().count(), 0);
}

#[test]
fn a_damaged_entry_is_made_again() {
    let root = tempdir().unwrap();
    let cache = cache_in(root.path());
    let path = fetch(&cache, "entry").0.path().to_owned();
    let whole = fs::read(&path).unwrap();
    let other = fs::read(fetch(&cache, "other").0.path()).unwrap();
    for damaged in [&[], &whole[..whole.len() - 1], &[b"E", &whole[1..]].concat(), &other] {
        assert!(!fetch(&cache, "entry").1);
        fs::write(&path, damaged).unwrap();
        assert!(fetch(&cache, "entry").1);
    }
}

#[test]
fn concurrent_users_see_whole_entries() {
    let root = tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..40).for_each(|n| _ = fetch(&cache_in(root.path()), &format!("{n} ").repeat(1000))));
        }
    });
    assert_eq!(fs::read_dir(root.path().join("compiled")).unwrap().count(), 40);
}

#[test]
fn the_folder_is_private_and_one_that_is_not_goes_unused() {
    let root = tempdir().unwrap();
    let folder = root.path().join("compiled");
    assert!(fetch(&cache_in(root.path()), "entry").0.path().starts_with(&folder));
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    let (artifact, made) = fetch(&cache_in(root.path()), "entry");
    assert!(made && !artifact.path().starts_with(&folder));
}

#[test]
fn without_a_cache_a_temporary_file_serves() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let artifact = compile(&cache_in(file.path()), ROOT, &["-DOFFSET=0"]).unwrap();
    let (library, path) = (load(&artifact).unwrap(), artifact.path().to_owned());
    drop(artifact);
    assert!(!path.exists());
    assert_eq!(call(&library, 8.0), 2.0);
}

#[test]
fn a_full_cache_disk_is_not_an_error() {
    let root = tempdir().unwrap();
    let make = |path: &Path| match path.starts_with(root.path()) {
        true => Err(Error::Storage(io::ErrorKind::StorageFull.into())),
        false => Ok(fs::write(path, "made")?),
    };
    assert_eq!(cache_in(root.path()).get_or_make(Key::new("entry"), make).unwrap().contents(), b"made");
}

#[test]
fn eviction_takes_the_least_recently_used_and_abandoned_scratch() {
    let root = tempdir().unwrap();
    let entry_size = 1 + 32;
    let cache = Cache::under(Some(root.path()), 3 * entry_size);
    let paths = [("a", 3), ("b", 2), ("c", 1)].map(|(name, days)| {
        let path = fetch(&cache, name).0.path().to_owned();
        age(&path, days * DAY);
        path
    });
    let scratch = ["old", "new"].map(|name| root.path().join(format!("compiled/bend-scratch-{name}")));
    scratch.iter().for_each(|folder| fs::create_dir(folder).unwrap());
    age(&scratch[0], DAY);
    fetch(&cache, "a");
    fetch(&cache, "d");
    assert_eq!(paths.map(|path| path.exists()), [true, false, true]);
    assert_eq!(scratch.map(|path| path.exists()), [false, true]);
}

#[test]
fn keys_tell_apart_word_breaks_and_features_but_not_clocks() {
    assert_ne!(Key::new("k").with("ab").with("c").digest(), Key::new("k").with("a").with("bc").digest());
    let processor = |clock, flags| {
        key::first_processor(format!("model\t: 1\ncpu MHz\t\t: {clock}\nflags\t: {flags}\n\nmodel\t: 2\n").as_bytes())
    };
    assert_eq!(processor(1000, "avx2"), processor(3000, "avx2"));
    assert_ne!(processor(1000, "avx2"), processor(1000, "avx2 avx512f"));
}
