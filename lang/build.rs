//! Embeds Base: writes the list of its files, in the order that `base/ORDER` gives, for `load/base.rs` to include.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../base/ORDER");
    let order = fs::read_to_string("../base/ORDER")?;
    let files = order.lines().map(|line| line.split('#').next().unwrap_or("").trim()).filter(|file| !file.is_empty());
    let entry =
        |file| format!("({file:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../base/\", {file:?}))),\n");
    let list = format!("[\n{}]\n", files.map(entry).collect::<String>());
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("base_files.rs"), list)?)
}
