//! `bend build --library`.

use std::path::{Path, PathBuf};

use bend_driver::{Context, Options};
use bend_lang::Checked;

use crate::executable::{cannot_write, objection, replace};
use crate::output::{Failure, note};

const RUN_TIME: &[u8] = bend_embed::shared_library!(bend_capi);

/// Each header goes beside its library. The C names start with that of the source.
pub fn build(checked: &Checked, mut outputs: Vec<PathBuf>, source: &Path, is_native: bool) -> Result<u8, Failure> {
    if RUN_TIME.is_empty() {
        return Err(Failure::new("this `bend` was built without the run time for libraries"));
    }
    let name = source.file_stem().unwrap_or_default().to_string_lossy();
    if outputs.is_empty() {
        outputs.push(format!("lib{name}.so").into());
    }
    let headers: Vec<_> = outputs.iter().map(|output| output.with_file_name(format!("{name}.h"))).collect();
    for (output, header) in outputs.iter().zip(&headers) {
        let clash = (output == header).then_some("it is the header's name");
        clash.or_else(|| objection(output, source)).map_or(Ok(()), |reason| Err(cannot_write(output, &reason)))?;
        objection(header, source).map_or(Ok(()), |reason| Err(cannot_write(header, &reason)))?;
        if std::fs::read(header)
            .is_ok_and(|old| !old.is_empty() && !old.starts_with(bend_driver::HEADER_START.as_bytes()))
        {
            return Err(cannot_write(header, &"it exists, and Bend did not write it"));
        }
    }
    let library = Context::new(Options::default(), note).library(checked, &name, RUN_TIME, is_native)?;
    library.unexported.iter().for_each(|def| note(&format!("`{}` is left out: {}", def.name, def.reason)));
    for (output, header) in outputs.iter().zip(&headers) {
        replace(output, 0o777, &library.contents[..]).map_err(|error| cannot_write(output, &error))?;
        replace(header, 0o666, library.header.as_bytes()).map_err(|error| cannot_write(header, &error))?;
    }
    Ok(0)
}
