use super::*;
use crate::{self as toolchain, Language, Product};

const KERNELS: &str = "extern \"C\" __global__ void test(int *n) { n[threadIdx.x] += 1; }";

#[test]
#[ignore = "needs NVRTC"]
fn each_architecture_gets_its_own_cached_cubin_and_log() {
    let nvrtc = installed().unwrap();
    let root = tempfile::tempdir().unwrap();
    let cache = Cache::under(Some(root.path()), u64::MAX);
    let compile = |architecture| compile_in(&cache, nvrtc, KERNELS, architecture).unwrap();
    let entries = || {
        let entries = fs::read_dir(root.path().join("compiled")).unwrap();
        entries.map(|entry| std::os::unix::fs::DirEntryExt::ino(&entry.unwrap())).collect::<Vec<_>>()
    };
    for (count, architecture) in [(1, 75), (2, 90)] {
        let Compiled { cubin, log, .. } = compile(architecture);
        assert!(cubin.starts_with(b"\x7fELF"));
        assert!(log.contains(&format!("'test' for 'sm_{architecture}'")) && log.contains("registers"), "{log}");
        let files = entries();
        let again = compile(architecture);
        assert_eq!((again.cubin, again.log), (cubin, log));
        assert_eq!((files.len(), entries()), (count, files));
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_mistake_is_reported_with_its_line() {
    let error = compile("\nint f() { return undeclared; }", 90).err().unwrap().to_string();
    assert!(error.contains("device.cu(2)") && error.contains("undeclared"), "{error}");
}

#[test]
#[ignore = "needs NVRTC"]
fn recursion_is_refused() {
    let verdict = |callee| {
        let source = format!(
            "__noinline__ int leaf(int n) {{ return n * n; }}\n__noinline__ int even(int);\n\
             __noinline__ int odd(int n) {{ return n < 2 ? n : {callee}(n - 1) * leaf(n - 2); }}\n\
             __noinline__ int even(int n) {{ return odd(n / 2) ^ odd(n - 3); }}\n\
             extern \"C\" __global__ void run(int *n) {{ *n = even(*n); }}\n"
        );
        compile(&source, 90).err().map(|error| error.to_string())
    };
    assert_eq!(verdict("leaf"), None);
    assert!(verdict("even").unwrap().contains("is recursive"));
    assert!(verdict("(*(int (**)(int))(long long)n)").unwrap().contains("is recursive"));
}

#[test]
fn a_folder_without_a_usable_library_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let problem = || locate::in_folder(folder.path()).err().unwrap();
    assert_eq!(problem(), format!("{} holds no libnvrtc.so", folder.path().display()));

    let source = "int nvrtcVersion(int *major, int *minor) { *major = 12; *minor = 4; return 0; }";
    let old = toolchain::build(Language::C, Product::SharedLibrary, source, &[]);
    fs::copy(old.unwrap().path(), folder.path().join("libnvrtc.so.12")).unwrap();
    assert!(problem().ends_with("libnvrtc.so.12 is version 12.4"), "{}", problem());
}
