use std::fs;

use super::*;
use crate::{Cache, Compiler, Language, Product, load};

const HEADER: &str = "\
#define HOT static inline
#define AUTO static inline
#define COLD static __attribute__((noinline))
#define GLOBAL static
#define PUBLIC
#define SHARED_GLOBAL __attribute__((visibility(\"hidden\")))
#define SHARED_AUTO SHARED_GLOBAL
#define SHARED_COLD SHARED_GLOBAL
// A comment may mention unreached.
typedef struct { unsigned x; unsigned calls; } Both;
GLOBAL unsigned calls;
HOT unsigned triple(unsigned x) { return 3 * x; }
AUTO unsigned small(unsigned x,
                    unsigned by) {
  return triple(x) + by;
}
COLD unsigned unreached(void) { return undeclared; }
COLD Both link0(unsigned x) { return (Both){x, calls}; }
// The program's fused rules.
";
const LINKS: u32 = 40;

/// A chain of long functions, each of which counts its call and adds a constant.
fn chain(constant: impl Fn(u32) -> u32) -> String {
    let padding = "  ;\n".repeat(LEAST_UNIT / 8);
    let link = |n| {
        let call = format!("link{}(small(x, {}))", n - 1, constant(n));
        format!("COLD Both link{n}(unsigned x) {{\n{padding}  calls++;\n  return {call};\n}}\n")
    };
    let entry =
        format!("PUBLIC unsigned f(unsigned x) {{ Both both = link{LINKS}(x); return both.x ^ both.calls; }}\n");
    [HEADER.to_owned(), (1..=LINKS).map(link).collect(), entry].concat()
}

#[test]
fn a_short_source_is_left_as_it_is() {
    assert_eq!(divide(HEADER), [HEADER]);
}

#[test]
fn each_definition_is_in_one_unit_and_small_ones_are_in_all_that_call_them() {
    let units = divide(&chain(|n| n));
    let holders = |text: &str| units.iter().filter(|unit| unit.contains(text)).count();
    assert!(units.len() >= 3, "{}", units.len());
    assert!((1..=LINKS).all(|n| holders(&format!(" link{n}(unsigned x) {{")) == 1));
    assert_eq!([holders("\nAUTO unsigned small("), holders("\nHOT unsigned triple(")], [units.len() - 1; 2]);
    assert_eq!(units.last(), divide(&chain(|n| n).replace("calls++", "calls += 2")).last());
    assert_eq!([holders("\nSHARED_GLOBAL unsigned calls;"), holders("unreached")], [1, 0]);
}

#[test]
fn a_changed_constant_compiles_one_unit_and_links() {
    let root = tempfile::tempdir().unwrap();
    let (cache, compiler) = (Cache::under(Some(root.path()), u64::MAX), Compiler::find(Language::C).unwrap());
    let entries_after_building = |odd_one| {
        let constant = |n| if n == LINKS / 2 { odd_one } else { n };
        let library = load(&compiler.build(&cache, Product::SharedLibrary, &chain(constant), &[]).unwrap()).unwrap();
        // SAFETY: `chain` gives `f` this signature.
        let found = unsafe { library.get::<unsafe extern "C" fn(u32) -> u32>("f").unwrap()(1) };
        assert_eq!(found, (1..=LINKS).rev().fold(1u32, |x, n| x.wrapping_mul(3).wrapping_add(constant(n))) ^ LINKS);
        fs::read_dir(cache.folder().unwrap()).unwrap().count()
    };
    let units = divide(&chain(|n| n)).len();
    assert_eq!([7, 1_000_000, 7].map(entries_after_building), [units + 1, units + 3, units + 3]);
}

#[test]
fn a_unit_that_fails_fails_the_build() {
    let root = tempfile::tempdir().unwrap();
    let source = chain(|n| n).replace("small(x, 30)", "small(x, misspelt)");
    let cache = Cache::under(Some(root.path()), u64::MAX);
    let failed = Compiler::find(Language::C).unwrap().build(&cache, Product::SharedLibrary, &source, &[]);
    assert!(failed.err().unwrap().to_string().contains("misspelt"));
}
