//! The public functions, on real files where that matters.

use std::fs;
use std::path::Path;

use bend_lang::{Checked, Colour, Disk, Failure, Main, base_text, check, check_base};

use crate::Test;
use crate::case::Memory;
use crate::listing::listing;

pub const TESTS: &[Test] = &[
    ("base_checks_and_elaborates", base_checks_and_elaborates),
    ("base_text_selects_by_name", base_text_selects_by_name),
    ("main_is_classified_by_its_type", main_is_classified_by_its_type),
    ("unreadable_files_name_the_cause", unreadable_files_name_the_cause),
    ("windows_text_is_accepted", windows_text_is_accepted),
    ("a_linked_file_is_one_module", a_linked_file_is_one_module),
    ("only_so_many_errors_are_shown", only_so_many_errors_are_shown),
    ("colour_is_optional", colour_is_optional),
];

/// Checks `text` after an import of Base.
pub fn check_text(text: &str) -> Result<Checked, Failure> {
    check(Path::new("main.bend"), &Memory(vec![("main.bend".into(), format!("import Base\n{text}"))]))
}

fn message(checked: Result<Checked, Failure>) -> String {
    checked.err().expect("the program is refused").to_string()
}

/// Every other run takes Base on trust.
fn base_checks_and_elaborates() {
    let base = check_base().unwrap();
    assert_eq!(listing(&base, base.defs()), "", "all of it is in Base");
}

fn base_text_selects_by_name() {
    let nat = base_text(Some("Nat.divmod")).unwrap();
    assert!(nat.contains("Nat.divmod(") && nat.contains("Nat.divmod.go(") && !nat.contains("def Nat.add("), "{nat}");
    assert!(base_text(None).unwrap().contains("type Bool is Data"));
    assert_eq!(base_text(Some("Nat.divm")), None);
}

fn main_is_classified_by_its_type() {
    let kind = |declarations: &str| match check_text(declarations).unwrap().main() {
        Main::Absent => "absent",
        Main::Action(_) => "action",
        Main::Value(_) => "value",
        Main::Symbolic(_) => "symbolic",
    };
    assert_eq!(kind("def other() -> U32: 1"), "absent");
    assert_eq!(kind("def Act() -> Type: IO(U32)\ndef main() -> Act(): IO.pure(U32, 1)"), "action");
    assert_eq!(kind("def main() -> List<Array<U32>> & {1 == 1 : U32}: ([], {==})"), "value");
    assert_eq!(kind("type N<-A: Type> is Type: Z{} S{n: N<(A & A)>}\ndef main() -> N<U32>: Z{}"), "value");
    assert_eq!(kind("def main(n: U32) -> U32: n"), "symbolic");
    assert_eq!(kind("def main() -> Type: U32"), "symbolic");
    assert_eq!(kind("def main() -> Maybe<(U32 -> U32)>: None{}"), "symbolic");
    assert_eq!(kind("def main() -> Maybe<File>: None{}"), "symbolic");
    assert_eq!(kind("type G is Data: G{-n: Nat}\ndef main() -> G: G{1n}"), "symbolic");
    assert_eq!(kind("def main() -> &n: Nat -> Word(n): (0n, WNil{})"), "symbolic");
}

fn unreadable_files_name_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let latin = folder.path().join("latin.bend");
    fs::write(&latin, b"import Base\n# caf\xe9\n").unwrap();
    assert!(message(check(&latin, &Disk)).contains("latin.bend:2:6"));
    assert!(message(check(folder.path(), &Disk)).contains("it is a folder"));
    assert!(message(check(&folder.path().join("gone.bend"), &Disk)).contains("gone.bend`: there is no such file"));
}

fn windows_text_is_accepted() {
    let text = "\u{feff}import Base\r\n\r\ndef f(b: Bool) -> U32:\r\n  if b:\r\n    1\r\n  else:\r\n    2n\r\n";
    let message = message(check(Path::new("main.bend"), &Memory(vec![("main.bend".into(), text.into())])));
    assert!(message.contains("main.bend:7:5") && message.contains("a literal of type `Nat`"), "{message}");
}

fn a_linked_file_is_one_module() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.bend"), "type T is Data:").unwrap();
    std::os::unix::fs::symlink(path("a.bend"), path("b.bend")).unwrap();
    fs::write(path("main.bend"), "import a.bend as A\nimport b.bend as B\ndef same(x: A.T) -> B.T: x").unwrap();
    check(&path("main.bend"), &Disk).unwrap();
}

fn only_so_many_errors_are_shown() {
    for body in ["1n", "unknown", "(", "+x"] {
        let defs: String =
            (0..5000).map(|n| format!("def f{n}() -> U32: {}\n", body.replace("own", &n.to_string()))).collect();
        let message = message(check_text(&defs));
        assert!(message.matches("Error:").count() == 20 && message.ends_with("more errors than these."), "{message}");
    }
}

fn colour_is_optional() {
    let failure = check_text("def f() -> U32: g").err().unwrap();
    assert!(failure.render(Colour::On).contains('\x1b') && !failure.render(Colour::Off).contains('\x1b'));
}
