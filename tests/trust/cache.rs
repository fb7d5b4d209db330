//! What reaches the C compiler, and the cache of what it has built, through the command. The unit tests of
//! `toolchain/src` cover keys, privacy, eviction and a full disk.

use std::fs;
use std::process::Stdio;

use crate::HELLO;
use crate::support::{EMULATOR, Finished, bend, scratch};

#[test]
fn strings_names_and_paths_stay_text() {
    let text = "\"); abort(); /* */ // ??/ %n \\\n#error\n\0 $(false) `false`";
    let source = format!(
        "import Base
type int is Data: NULL{{errno: U32}} EOF{{}}
def abort(asm: int) -> U32:
  match asm:
    case NULL{{errno}}: errno
    case EOF{{}}: 0
def a.b() -> U32: 1
def a_b() -> U32: 2
def main() -> IO(Unit):
  do IO<Unit>:
    IO.print({text:?} ++ U32.show(abort(NULL{{a.b() * 10 + a_b()}})))
    IO.print(U32.show(Pair.snd(Slice<U32>, U32, Slice.get(U32, Slice.new(U32, 1, 0), 1))))
"
    );
    let folder = tempfile::Builder::new().prefix("\"; $(false) `false` *\\\n#error ??").tempdir().unwrap();
    let path = folder.path().join("*").join("-o it's.bend");
    fs::create_dir(folder.path().join("*")).unwrap();
    fs::write(&path, source).unwrap();
    for words in ["run-c --sanitize", EMULATOR] {
        let finished = Finished::of(bend(words).arg(&path).env("BEND_CACHE", folder.path()));
        assert_eq!(finished.stdout, format!("{text}12\n"), "{}", finished.stderr);
        assert!(finished.stderr.contains(&format!("at {}:12:", path.display())), "{}", finished.stderr);
    }
}

#[test]
fn concurrent_runs_and_a_truncated_entry_do_no_harm() {
    let (path, cache) = (scratch("cached.bend", HELLO), tempfile::tempdir().unwrap());
    let all_say_hello = |runs| {
        let start =
            |_| bend("run-c").arg(&path).env("BEND_CACHE", cache.path()).stdout(Stdio::piped()).spawn().unwrap();
        for run in (0..runs).map(start).collect::<Vec<_>>() {
            assert_eq!(run.wait_with_output().unwrap().stdout, b"hello\n");
        }
    };
    all_say_hello(4);
    let entries: Vec<_> =
        fs::read_dir(cache.path().join("compiled")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(entries.len(), 2, "the source and the library: {entries:?}");
    for entry in entries {
        let whole = fs::metadata(&entry).unwrap().len();
        fs::File::options().write(true).open(&entry).unwrap().set_len(whole / 2).unwrap();
        all_say_hello(2);
        assert_eq!(fs::metadata(&entry).unwrap().len(), whole);
    }
}

#[test]
fn a_home_that_cannot_be_written_is_no_obstacle() {
    // Not even the superuser can make a folder there.
    let mut command = bend("run-c");
    command
        .arg(scratch("homeless.bend", HELLO))
        .env_remove("BEND_CACHE")
        .env_remove("XDG_CACHE_HOME")
        .env("HOME", "/proc");
    assert_eq!(Finished::of(&mut command).success(), "hello\n");
}
