//! Each file in `programs/` is run both as Rust and as its translation. What is outside the subset is refused.

use std::fs;
use std::path::Path;
use std::process::Command;

use bend_translate::{Error, Role, translate};

mod programs {
    pub mod arithmetic;
    pub mod control;
    pub mod order;
}

const SEEDS: u32 = 200;

fn header(portable: &str, platform: &str) -> Result<String, Vec<Error>> {
    let files = [("platform.rs".into(), Role::Platform), ("core.rs".into(), Role::Portable)];
    let read = |path: &Path| Ok(if path == "core.rs" { portable } else { platform }.to_owned());
    translate(&files, &read).map(|translation| translation.header)
}

fn assert_same_meaning(name: &str, source: &str, run: fn(u32) -> u64) {
    let header = header(source, "").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (file, program) = (folder.path().join("program.c"), folder.path().join("program"));
    fs::write(&file, [include_str!("../../machine/c/prelude.h"), &header, include_str!("programs/main.c")].concat())
        .unwrap();
    let expected: String = (0..SEEDS).map(|seed| format!("{}\n", run(seed))).collect();
    for (compiler, language) in [("cc", ["-xc", "-std=c11"]), ("c++", ["-xc++", "-std=c++17"])] {
        let mut command = Command::new(compiler);
        command.args(language).args(["-Wall", "-Wextra", "-Werror", "-ffp-contract=off", &format!("-DSEEDS={SEEDS}")]);
        let built = command.arg(&file).arg("-lm").arg("-o").arg(&program).output().expect("the tests need cc and c++");
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let output = Command::new(&program).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{name} under {compiler}");
    }
    insta::assert_snapshot!(name, header);
}

#[test]
fn order_of_evaluation_is_kept() {
    assert_same_meaning("order", include_str!("programs/order.rs"), programs::order::run);
}

#[test]
fn control_flow_is_kept() {
    assert_same_meaning("control", include_str!("programs/control.rs"), programs::control::run);
}

#[test]
fn arithmetic_is_kept() {
    assert_same_meaning("arithmetic", include_str!("programs/arithmetic.rs"), programs::arithmetic::run);
}

#[test]
fn platform_files_give_prototypes_of_their_portable_methods() {
    let portable = "#[repr(C)] struct Machine { worker: *mut Worker }
        #[cfg(test)] fn skipped() -> String {}
        impl Machine { fn check(&mut self, at: u64) { if self.load(at) == 0 { self.fail() } } }";
    let platform = "struct Worker(Vec<u8>);
        impl Worker { pub fn other_type(&self) {} }
        impl Machine {
            /// Reads a word.
            #[inline] pub fn load(&self, at: u64) -> u64 { unsafe { *(at as *const u64) } }
            #[cold] pub fn fail(&mut self) -> ! { panic!() }
            pub fn not_portable(&self) -> Option<u32> { None }
            fn private(&self) {}
        }";
    insta::assert_snapshot!(header(portable, platform).unwrap());
}

#[test]
fn what_is_outside_the_subset_is_refused() {
    let cases = [
        ("fn f() -> (u32, u32) { (1, 2) }", "a tuple"),
        ("fn f(a: Option<u32>) {}", "a type from elsewhere"),
        ("fn f<T>(a: u32) {}", "a generic or async function"),
        ("fn f(a: [u32; 2]) {}", "an array passed by value"),
        ("fn f(a: &[u32; 2]) { let b = *a; }", "a copy of an array"),
        ("fn f(a: f32) -> u32 { a as u32 }", "a saturating cast"),
        ("fn f(a: f32) -> f32 { a.sin() }", "this method of `f32`"),
        ("fn f(a: *const u32) -> u32 { unsafe { *a } }", "this operator on this type"),
        ("fn f(a: u32) { assert!(a > 0); }", "this macro"),
        ("fn f(a: u32) { for i in (0..a).step_by(2) {} }", "something other than a range"),
        ("fn f(a: u32) -> u32 { match a { Imported => 1, _ => 2 } }", "a name from elsewhere"),
        ("fn min(a: u32) -> u32 { std::cmp::min(a, 1) }", "a function from elsewhere"),
        ("fn f() { #[cfg(unix)] f(); }", "conditional compilation"),
        ("fn f() {} fn f() {}", "a second `f`"),
        ("struct S { a: u8, b: u32 }", "#[repr(C)]"),
        ("#[repr(C, packed)] struct S { a: u8 }", "this representation"),
        ("#[repr(C)] struct S { a: u8 } fn f(a: S, b: S) -> bool { a == b }", "this operator on this type"),
        ("#[repr(u32)] enum E { A(u32) }", "a variant with fields"),
        ("struct S(u32); impl Drop for S {}", "an impl of a trait"),
        ("static S: u32 = 0;", "a static"),
        ("type A = A;", "a cyclic alias"),
    ];
    for (source, construct) in cases {
        let error = header(&format!("\n\n{source}"), "").expect_err(source)[0].to_string();
        assert!(error.starts_with("core.rs:3: ") && error.contains(construct), "{source}: {error}");
    }
}
