//! Slices to and from files. Real NumPy wrote those in `numpy/`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{EMULATOR, Finished, bend, repository, scratch};
use crate::{cells, copy_of, picture, with_numpy};

const NUMPY: &str = "tests/tools/numpy";

fn copy(folder: &Path, from: &str, to: &str) -> Command {
    let mut command = bend("run-rs");
    command.arg(repository().join("tests/tools/copy.bend")).args([from, to]).current_dir(folder);
    command
}

#[test]
fn every_back_end_loads_and_saves() {
    let program = repository().join("tests/tools/data.bend");
    for mode in ["run-rs", "run-c", EMULATOR] {
        let folder = copy_of(NUMPY);
        let path = |name: &str| folder.path().join(name);
        let read = |name: &str| fs::read(path(name)).unwrap();
        fs::write(path("input"), "0123456789").unwrap();
        let mut command = bend(&format!("{mode} --stats"));
        let finished =
            Finished::of(command.arg(&program).current_dir(&folder).stdin(File::open(path("input")).unwrap()));
        finished.assert_promised(&fs::read_to_string(&program).unwrap(), mode);
        assert_eq!(finished.stat("cells_copied"), 0, "{mode}");

        let counting: Vec<_> = (0..35 * 2 * 3 * 37).map(|index| (index % 251) as u8).collect();
        assert!(read("wide.raw") == counting && picture(&path("colour.png")) == (35, 74, counting), "{mode}");
        assert_eq!(picture(&path("grey.png")), (2, 3, b"ABCDEF".into()));
        for name in ["i2.npy", "i4.npy", "u8.npy", "f8_scalar.npy", "f4.npy"] {
            assert_eq!(cells(&read(&format!("out_{name}"))), cells(&read(name)), "{mode}: {name}");
        }
        let script = "for name in ['i2.npy', 'i4.npy', 'u8.npy', 'f8_scalar.npy', 'f4.npy']:
            np.testing.assert_array_equal(np.load('out_' + name), np.load(name), strict=True)";
        with_numpy(folder.path(), script);
    }
}

#[test]
fn a_bad_file_is_a_failure_that_says_what_was_expected_and_found() {
    let folder = copy_of(NUMPY);
    let good = fs::read(folder.path().join("f4.npy")).unwrap();
    let with_header =
        |text: &str| [b"\x93NUMPY\x01\0", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat();
    let with_shape = |shape| with_header(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"));
    let damaged = [
        ("blank", Vec::new()),
        ("text", b"1.0, 2.0\n".into()),
        ("cut_cells", good[..good.len() - 1].into()),
        ("cut_header", good[..40].into()),
        ("long_header", b"\x93NUMPY\x02\0\xff\xff\xff\xff".into()),
        ("no_shape", with_header("{'descr': '<f4', 'fortran_order': False}")),
        ("nested", with_header(&"(".repeat(100))),
        ("dates", with_header("{'descr': '<M8[ns]', 'fortran_order': False, 'shape': (1,)}")),
        ("negative", with_shape("(-1,)")),
        ("vast", with_shape("(4294967296, 4294967296, 4294967296)")),
        ("claims", with_shape("(2147483648,)")),
    ];
    for (name, bytes) in damaged {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let failures = [
        ("absent", 2, "No such file or directory"),
        (".", 21, "Is a directory"),
        ("f8_scalar.npy", 22, "expected cells of F32 (NumPy's f4), found F64 (NumPy's f8), whose 0.1 would change"),
        ("records.npy", 22, "found records"),
        ("dates", 22, "found NumPy's datetime64[ns], which Bend lacks"),
        ("archive.npz", 74, "found a zip archive"),
        ("blank", 74, "found an empty file"),
        ("text", 74, "expected a .npy file, found one that starts with \"1.0, 2.0\""),
        ("cut_cells", 61, "expected 24 bytes from offset 128, for 6 cells of F32, found 23"),
        ("cut_header", 61, "expected 128 bytes of header, found 40"),
        ("long_header", 74, "found 4294967295"),
        ("no_shape", 74, "found `{'descr': '<f4', 'fortran_order': False}`"),
        ("nested", 22, "a damaged header"),
        ("negative", 74, "'shape': (-1,)"),
        ("vast", 27, "expected fewer than 2^32 cells"),
        ("claims", 61, "expected 8589934592 bytes"),
    ];
    for (name, errno, words) in failures {
        let Finished { status, stderr, .. } = Finished::of(&mut copy(folder.path(), name, "out"));
        assert!(status == Some(errno) && stderr.starts_with(name) && stderr.contains(words), "{status:?} {stderr}");
    }
}

#[test]
fn python_2_wrote_long_extents() {
    let folder = copy_of(NUMPY);
    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1L, 2L), }\n";
    let file = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), b"abcdefgh"].concat();
    fs::write(folder.path().join("old.npy"), file).unwrap();
    Finished::of(&mut copy(folder.path(), "old.npy", "new.npy")).success();
    assert_eq!(cells(&fs::read(folder.path().join("new.npy")).unwrap()), b"abcdefgh");
    with_numpy(folder.path(), "assert np.load('old.npy').shape == np.load('new.npy').shape == (1, 2)");
}

#[test]
fn headers_load_in_any_spelling_that_numpy_takes() {
    let folder = TempDir::new().unwrap();
    let header = |descr, end| format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': (2,), }}{end}");
    let spellings = ["=f4", "|f4", "f4", "float32", "<f", "single"].map(|descr| header(descr, "\n"));
    for header in spellings.into_iter().chain(["\r\n", "\n   ", ""].map(|end| header("<f4", end))) {
        let file = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), b"abcdefgh"].concat();
        fs::write(folder.path().join("old.npy"), file).unwrap();
        Finished::of(&mut copy(folder.path(), "old.npy", "new.npy")).success();
        assert_eq!(cells(&fs::read(folder.path().join("new.npy")).unwrap()), b"abcdefgh", "{header}");
    }
}

#[test]
fn an_empty_array_is_loaded_and_saved() {
    let folder = copy_of(NUMPY);
    Finished::of(&mut copy(folder.path(), "empty.npy", "new.npy")).success();
    assert_eq!(cells(&fs::read(folder.path().join("new.npy")).unwrap()), b"");
    with_numpy(folder.path(), "np.testing.assert_array_equal(np.load('new.npy'), np.load('empty.npy'), strict=True)");
}

fn pipe_of(bytes: &[u8]) -> Stdio {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(bytes).unwrap();
    reader.into()
}

#[test]
fn arrays_go_through_pipes() {
    let file = fs::read(repository().join(NUMPY).join("f4.npy")).unwrap();
    let output = copy(repository(), "/dev/stdin", "/dev/stdout").stdin(pipe_of(&file)).output().unwrap();
    assert_eq!(cells(&output.stdout), cells(&file));
}

#[test]
fn the_standard_streams_keep_their_places_in_pipes_and_in_files() {
    let folder = copy_of(NUMPY);
    let path = |name| folder.path().join(name);
    let [first, second] = ["f4.npy", "i4.npy"].map(|name| fs::read(path(name)).unwrap());
    let input = [b"head", &first[..], &second, b"tail"].concat();
    fs::write(path("input"), &input).unwrap();
    symlink("/dev/stdout", path("link")).unwrap();
    let of_a_pipe = "/dev/stdin: expected a file, found a stream, which has no offsets\n";
    for (stdin, range) in [(pipe_of(&input), ""), (File::open(path("input")).unwrap().into(), "ea")] {
        let mut command = bend("run-rs");
        command.arg(repository().join("tests/tools/streams.bend")).current_dir(&folder).stdin(stdin);
        let finished = Finished::of(command.stdout(File::create(path("output")).unwrap()));
        let expected = [b"head", cells(&first), cells(&second), b"tail", range.as_bytes()].concat();
        assert_eq!(fs::read(path("output")).unwrap(), expected);
        assert_eq!(finished.stderr, if range.is_empty() { of_a_pipe } else { "" });
    }
}

/// Runs a command after a shell has set its limits.
fn limited(limits: &str, command: &Command) -> Finished {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]).arg(command.get_program()).args(command.get_args());
    Finished::of(shell.current_dir(command.get_current_dir().unwrap()))
}

#[test]
fn a_range_that_fails_undoes_only_itself() {
    let folder = TempDir::new().unwrap();
    let (mut ranges, file) = (bend("run-rs"), folder.path().join("new"));
    ranges.arg(repository().join("tests/tools/ranges.bend")).current_dir(&folder);
    for _ in 0..5 {
        limited("ulimit -f 25000", &ranges).success();
        assert_eq!(fs::read(&file).unwrap(), [b'A'; 1000]);
        fs::remove_file(&file).unwrap();
    }

    let save = "Raw.save_range(U8, U8.dtype(), \"new\", 8u64, Slice.freeze(U8, Slice.new(U8, 4, 0u8)))";
    let program = scratch("one_range.bend", &format!("import Base\ndef main() -> IO(Unit): IO.try(Unit, {save})"));
    let finished = limited("ulimit -f 0", bend("run-rs").arg(program).current_dir(&folder));
    assert_eq!((&*finished.stderr, file.exists()), ("new: File too large\n", false));
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = copy_of(NUMPY);
    let path = |name| folder.path().join(name);
    fs::write(path("old"), "precious").unwrap();
    fs::set_permissions(path("old"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("old", path("link")).unwrap();
    let files = || fs::read_dir(&folder).unwrap().count();
    let before = files();

    let save = copy(folder.path(), "f4.npy", "link");
    assert_eq!(limited("ulimit -f 0", &save).stderr, "link: File too large\n");
    assert_eq!((fs::read(path("old")).unwrap(), files()), (b"precious".into(), before));

    Finished::of(&mut { save }).success();
    assert_eq!(cells(&fs::read(path("old")).unwrap()), cells(&fs::read(path("f4.npy")).unwrap()));
    assert_eq!((path("old").metadata().unwrap().permissions().mode() & 0o777, files()), (0o600, before));
    assert_eq!(Finished::of(&mut copy(folder.path(), "f4.npy", "absent/new")).status, Some(2));
}
