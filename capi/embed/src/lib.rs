//! `cargo install` installs executables alone, so a shared library that one needs must be inside it. Stable Cargo has no
//! way to name a dependency's shared library, but it lies beside the `rlib` that the compiler is told of.

use std::path::PathBuf;

use proc_macro::TokenStream;

/// A `&[u8]` of the shared library of this crate, which must be a direct dependency of the types `cdylib` and `rlib`.
///
/// It is empty where nothing is linked, as under `cargo check`.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    let prefix = format!("{name}=");
    let given = std::env::args_os().find_map(|word| word.to_str()?.strip_prefix(&prefix).map(PathBuf::from));
    let rlib = given.filter(|path| path.extension().is_some_and(|extension| extension == "rlib"));
    let library = rlib.and_then(|rlib| std::path::absolute(rlib.with_extension("so")).ok());
    library.map_or("&[]".into(), |path| format!("include_bytes!({path:?})")).parse().expect("it is an expression")
}
