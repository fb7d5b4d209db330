//! The dictionary at the head of a `.npy` file, in any of the spellings that NumPy loads.

use py_literal::Value;
use rustix::io::Errno;

use super::encoding::Encoding;
use super::{Failure, Result, Source, quoted};

/// NumPy's other names for each type, on a 64-bit Linux. Those of one letter may follow a byte order.
const NAMES: [(&str, &[&str]); 12] = [
    ("b1", &["?", "bool", "bool_"]),
    ("i1", &["b", "int8", "byte"]),
    ("f2", &["e", "float16", "half"]),
    ("u1", &["B", "uint8", "ubyte"]),
    ("u2", &["H", "uint16", "ushort"]),
    ("i2", &["h", "int16", "short"]),
    ("u4", &["I", "uint32", "uintc"]),
    ("i4", &["i", "int32", "intc"]),
    ("f4", &["f", "float32", "single"]),
    ("u8", &["L", "Q", "N", "P", "uint64", "uint", "ulong", "ulonglong", "uintp"]),
    ("i8", &["l", "q", "n", "p", "int64", "int", "int_", "long", "longlong", "intp"]),
    ("f8", &["d", "float64", "float", "double"]),
];

pub struct Header {
    pub encoding: Encoding,
    is_big_endian: bool,
    is_fortran: bool,
    pub shape: Vec<u64>,
}

impl Header {
    pub fn parse(text: &str) -> Result<Header> {
        let (mut plain, mut quote, mut brackets) = (String::new(), None, 0);
        for character in text.trim().chars() {
            // Python 2 wrote a long extent as `3L`.
            let is_suffix = character == 'L' && plain.ends_with(|last: char| last.is_ascii_digit());
            match (quote, character) {
                (Some(open), _) => quote = Some(open).filter(|&open| open != character),
                (None, '\'' | '"') => quote = Some(character),
                (None, '(' | '[' | '{') => brackets += 1,
                (None, _) if is_suffix || character.is_whitespace() => {
                    plain.push(' ');
                    continue;
                }
                _ => {}
            }
            plain.push(character);
        }
        // A plain array has two pairs. The parser takes time exponential in their nesting.
        if brackets > 3 {
            return Err(Failure::mismatch(Errno::INVAL, "an array of numbers", "records, or a damaged header"));
        }
        let damaged = || Failure::damaged("a header with `descr`, `fortran_order` and `shape`", quoted(text.trim()));
        plain.parse().ok().as_ref().and_then(Header::of).ok_or_else(damaged)?
    }

    fn of(dictionary: &Value) -> Option<Result<Header>> {
        let entries = dictionary.as_dict()?;
        let entry =
            |name: &str| Some(&entries.iter().rfind(|(key, _)| key.as_string().is_some_and(|key| key == name))?.1);
        let extents = entry("shape")?.as_tuple().or(entry("shape")?.as_list())?;
        let shape = extents.iter().map(|extent| extent.as_integer()?.try_into().ok()).collect::<Option<_>>()?;
        let (descr, is_fortran) = (entry("descr")?.as_string(), entry("fortran_order")?.as_boolean()?);
        let is_big_endian = descr.is_some_and(|descr| descr.starts_with('>'));
        Some(encoding_of(descr).map(|encoding| Header { encoding, is_big_endian, is_fortran, shape }))
    }

    /// Tells a source the order of its bytes and its cells.
    pub fn arrange(&self, mut source: Source) -> Source {
        source.is_big_endian = self.is_big_endian;
        source.fortran_shape = (self.is_fortran && self.shape.len() > 1).then(|| source.shape.clone());
        source
    }
}

/// Records have no `descr` that is a string.
fn encoding_of(descr: Option<&String>) -> Result<Encoding> {
    let misfit = |found| Failure::mismatch(Errno::INVAL, "an array of real numbers", found);
    let descr = descr.ok_or_else(|| misfit("records".to_owned()))?;
    let name = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr);
    let code = NAMES.iter().find(|(_, names)| names.contains(&name)).map_or(name, |(code, _)| code);
    Encoding::ALL.into_iter().find(|encoding| encoding.code().is_some_and(|own| own == code)).ok_or_else(|| {
        let name = name.replacen("M8", "datetime64", 1).replacen("m8", "timedelta64", 1);
        misfit(format!("NumPy's {}, which Bend lacks: convert it with `astype`", name.escape_debug()))
    })
}
