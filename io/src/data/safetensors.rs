//! safetensors files: the length of a header, that header in JSON, and then the cells of each tensor.

use std::cmp::Reverse;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use rustix::io::Errno;
use safetensors::Dtype as Stored;
use safetensors::tensor::{Metadata, TensorInfo};

use super::encoding::Encoding;
use super::source::{Bytes, open_regular, read_up_to};
use super::{Entries, Failure, Named, Result, Source, WriteCells, cells_in, must_differ, no_such_name, sink};

/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;
/// The header's entry that is no tensor.
const RESERVED: &str = "__metadata__";

/// In the order of [`Encoding::ALL`].
const STORED: [Stored; 13] = {
    use Stored::*;
    [BOOL, U8, I8, U16, I16, U32, I32, U64, I64, F16, BF16, F32, F64]
};

/// The tensor of one name, or else all.
pub fn open(path: &Path, wanted: Option<&str>) -> Result<Entries> {
    let (file, length) = open_regular(path)?;
    let (start, metadata) = read_header(&file, length)?;
    let (mut names, file) = (metadata.offset_keys(), Arc::new(file));
    if let Some(wanted) = wanted {
        metadata.info(wanted).ok_or_else(|| no_such_name("a tensor", wanted, names.iter().map(String::as_str)))?;
        names = vec![wanted.to_owned()];
    }
    let source = |info: &TensorInfo| {
        let lacking = || Failure::mismatch(Errno::INVAL, "a type that Bend can widen", info.dtype);
        let encoding = Encoding::ALL[STORED.iter().position(|&stored| stored == info.dtype).ok_or_else(lacking)?];
        let shape: Vec<_> = info.shape.iter().map(|&extent| extent as u64).collect();
        let bytes = Bytes::File { file: Arc::clone(&file), offset: start + info.data_offsets.0 as u64 };
        let mut source = Source::new(encoding, &shape, bytes)?;
        source.may_be_mapped = true;
        Ok(source)
    };
    Ok(names.into_iter().filter_map(|name| metadata.info(&name).map(|info| (name, source(info)))).collect())
}

/// Where the cells start, and what they are. The crate sees that the tensors leave no gaps and fit their shapes.
fn read_header(file: &File, length: u64) -> Result<(u64, Metadata)> {
    let first = read_up_to(file, 8)?;
    let size = first[..].try_into().map(u64::from_le_bytes).ok().filter(|&size| size <= LONGEST_HEADER);
    let size = size.ok_or_else(|| match &first[..] {
        [] => Failure::damaged("a safetensors file", "an empty file"),
        b"version " => Failure::damaged("a safetensors file", "a pointer of Git LFS: run `git lfs pull`"),
        _ => Failure::damaged("a safetensors file", format!("one that starts with \"{}\"", first.escape_ascii())),
    })?;
    let start = 8 + size;
    if start > length {
        return Err(Failure::mismatch(Errno::NODATA, format!("{start} bytes of header"), length));
    }
    let mut text = vec![0; size as usize];
    file.read_exact_at(&mut text, 8)?;
    let metadata: Metadata = serde_json::from_slice(&text)
        .map_err(|error| Failure::damaged("a header that describes the tensors", format!("a fault: {error}")))?;
    let (expected, found) = (metadata.data_len() as u64, length - start);
    if expected != found {
        let errno = if found < expected { Errno::NODATA } else { Errno::BADMSG };
        return Err(Failure::mismatch(errno, format!("{expected} bytes of cells after the header"), found));
    }
    Ok((start, metadata))
}

/// The widest cells come first, after a padded header, so that every tensor is aligned and can be mapped.
pub fn save(path: &Path, arrays: &[Named], write_cells: WriteCells) -> Result<()> {
    must_differ(arrays)?;
    if arrays.iter().any(|array| array.name == RESERVED) {
        return Err(Failure::mismatch(Errno::INVAL, "a name for a tensor", format!("`{RESERVED}`, which is reserved")));
    }
    let (mut order, mut end): (Vec<_>, _) = ((0..arrays.len()).collect(), 0);
    order.sort_by_key(|&position| Reverse(arrays[position].dtype.size()));
    let describe = |&position: &usize| {
        let (Named { name, dtype, shape }, start) = (&arrays[position], end);
        end += (cells_in(shape) * dtype.size()) as usize;
        let shape = shape.iter().map(|&extent| extent as usize).collect();
        (name.clone(), TensorInfo { dtype: STORED[dtype.encoding as usize], shape, data_offsets: (start, end) })
    };
    let metadata = Metadata::new(None, order.iter().map(describe).collect())
        .map_err(|error| Failure { errno: Errno::INVAL, text: error.to_string() })?;
    let mut header = serde_json::to_vec(&metadata).expect("its keys are strings");
    header.resize(header.len().next_multiple_of(8), b' ');
    sink::replace_with(path, |file| {
        file.write_all(&[&(header.len() as u64).to_le_bytes()[..], &header].concat())?;
        order.into_iter().try_for_each(|position| write_cells(position, file))
    })
}
