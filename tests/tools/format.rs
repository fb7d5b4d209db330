//! `bend fmt`. The checker's tests also judge each of their cases once it is formatted.

use std::fs;

use crate::support::{Finished, bend, promised_output, repository, run, scratch};

const UNTIDY: &str = "import Base



# Doubles,   in place.
@kernel
def double( v:Slice<U32> )->Slice<U32>:
      parallel for i in 0..len(v):   
            v[ i ]*=2   # each   cell
      return v
def main()  ->  String:
    +x=U32.add(1,2)
    \"a  ,b\"  ++  U32.show(x)";

const TIDY: &str = "import Base

# Doubles,   in place.
@kernel
def double(v: Slice<U32>) -> Slice<U32>:
  parallel for i in 0..len(v):
    v[i] *= 2   # each   cell
  return v

def main() -> String:
  +x = U32.add(1, 2)
  \"a  ,b\" ++ U32.show(x)
";

fn formatted(text: &str) -> String {
    bend_lang::format("test.bend", text.as_bytes()).unwrap_or_else(|failure| panic!("{failure}"))
}

#[test]
fn a_file_is_formatted_in_place_unless_only_checked() {
    let path = scratch("untidy.bend", UNTIDY);
    assert_eq!((run("fmt --check", &path).status, fs::read_to_string(&path).unwrap()), (Some(1), UNTIDY.to_owned()));
    run("fmt", &path).success();
    assert_eq!(fs::read_to_string(&path).unwrap(), TIDY);
    run("fmt --check", &path).success();

    let untidy = fs::File::open(scratch("piped.bend", UNTIDY)).unwrap();
    assert_eq!(Finished::of(bend("fmt -").stdin(untidy)).success(), TIDY);
}

#[test]
fn line_endings_and_a_byte_order_mark_stay() {
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(formatted(&as_saved(UNTIDY)), as_saved(TIDY));
}

#[test]
fn a_syntax_error_is_reported_and_the_file_kept() {
    let text = UNTIDY.replace("U32.show(x)", "U32.show(x");
    let path = scratch("broken.bend", &text);
    let finished = run("fmt", &path);
    assert!(finished.status == Some(1) && finished.stderr.contains("broken.bend:13:"), "{finished:?}");
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn every_source_here_keeps_its_words_and_settles_at_once() {
    let folders = ["base", "bench/gpu", "bench/programs", "examples", "tests"].map(|folder| repository().join(folder));
    let without_blanks = |text: &str| text.split_whitespace().collect::<String>();
    for path in bend_tester::programs(&folders).unwrap() {
        let text = fs::read_to_string(&path).unwrap();
        let once = formatted(&text);
        assert!(formatted(&once) == once && without_blanks(&once) == without_blanks(&text), "{}", path.display());
        let comments = text.lines().map(str::trim).filter(|line| line.starts_with('#'));
        assert!(comments.eq(once.lines().map(str::trim).filter(|line| line.starts_with('#'))), "{}", path.display());
    }
}

#[test]
fn programs_print_the_same_once_formatted() {
    let folders = ["tests/elaboration/programs", "tests/ownership/cases"].map(|folder| repository().join(folder));
    for path in bend_tester::programs(&folders).unwrap() {
        let source = fs::read_to_string(&path).unwrap();
        if source.contains("\n#|") && !source.contains("import ./") {
            let indent = |line: &str| line.len() - line.trim_start().len();
            let wide: String = source.lines().map(|line| format!("{}{line}  \n", " ".repeat(indent(line)))).collect();
            let copy = scratch(&format!("formatted_{}", path.file_name().unwrap().display()), &formatted(&wide));
            assert_eq!(run("run-rs", copy).success(), promised_output(&source), "{}", path.display());
        }
    }
}
