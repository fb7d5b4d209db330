//! Source files as people save them.

use std::fs;

use crate::assert_refused;
use crate::support::{Finished, run};

const PROGRAM: &str = "# Grüße, 世界
import Base

def main() -> IO(Unit):
  match 2n:
    case 0n:
      IO.print(\"none\")
    case 1n+p: # the rest
      IO.print(\"héllo 🌍\")
";

fn saved(words: &str, bytes: impl AsRef<[u8]>) -> Finished {
    let folder = tempfile::Builder::new().prefix("my prögrams ").tempdir().unwrap();
    let path = folder.path().join("first try (2).bend");
    fs::write(&path, bytes).unwrap();
    run(words, path)
}

#[test]
fn marks_line_ends_and_tabs_make_no_difference() {
    let variants = [
        format!("\u{feff}{PROGRAM}"),
        PROGRAM.replace('\n', "\r\n"),
        PROGRAM.replace('\n', "\r\r\n"),
        PROGRAM.replace('\n', "\r"),
        PROGRAM.replace('\n', "\r") + "\n",
        PROGRAM.replace("  ", "\t"),
        PROGRAM.replace('\n', " \t\n"),
        PROGRAM.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_eq!(saved("run-rs", &variant).success(), "héllo 🌍\n", "{variant:?}");
    }
}

#[test]
fn a_carriage_return_cannot_hide_a_law_in_a_comment() {
    let claim = "import Base\n# A note.\ndef wrong() -> {1 == 2 : U32}: {==}\n";
    assert_refused(&saved("check", claim.replace('\n', "\r")), &["not equal", ".bend:3:32"]);
    assert_refused(&saved("check", claim.replace(".\n", ".\r")), &["carriage return", ".bend:2:10"]);
    let literals = "import Base\ndef main() -> Char & Char & String:\n  (''', '\"', \"\\\" # \r.\")\n";
    assert_eq!(saved("run-rs", literals).success(), "('\\'', '\"', \"\\\" # \\r.\")\n");
}

#[test]
fn another_encoding_is_named() {
    for text in [PROGRAM.to_owned(), format!("\u{feff}{PROGRAM}")] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let wide: Vec<_> = text.encode_utf16().flat_map(bytes).collect();
            assert_refused(&saved("run", wide), &["saved as UTF-16", "save the file as UTF-8"]);
        }
    }
    assert_refused(&saved("run", b"import Base\n# caf\xe9\n"), &["Latin-1", "0xE9", ".bend:2:6"]);
}

#[test]
fn a_bend_1_program_is_named() {
    let programs = [
        "def main():\n  return \"Hello, world!\"\n",
        "def main:\n  return 1\n",
        "(Sum 0) = 0\n(Sum n) = (+ n (Sum (- n 1)))\n\nmain = (Sum 10)\n",
        "type Tree:\n  Node { ~left, ~right }\n  Leaf { value }\n",
        "def sum(tree: Tree) -> u24:\n  fold tree:\n    case Tree/Leaf:\n      return tree.value\n",
        "from lib import twice\n",
        "def main() -> u24:\n  return 2 + 3\n",
    ];
    for program in programs {
        assert_refused(&saved("run", program), &["looks like a Bend 1 program"]);
    }
    let mistake = saved("run", "import Base\n\ndef main():\n  1\n");
    assert!(mistake.status == Some(1) && !mistake.stderr.contains("Bend 1"), "{mistake:?}");
}

#[test]
fn a_folder_and_a_missing_file_are_named() {
    assert_refused(&run("run", "tests/trust"), &["`tests/trust`", "a folder"]);
    assert_refused(&run("run", "tests/absent.bend"), &["`tests/absent.bend`", "no such file"]);
}
