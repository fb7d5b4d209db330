//! The dictionary at the head of a `.npy` file, in any of the spellings that NumPy loads.

use py_literal::Value;
use rustix::io::Errno;

use super::npy::damaged;
use super::{Dtype, Failure, Result};

/// NumPy's other names for each type, on a 64-bit Linux. Those of one letter may follow a byte order.
const NAMES: [(&str, &[&str]); 9] = [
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
    /// Nothing, for records.
    descr: Option<String>,
    pub is_fortran: bool,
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
        plain.parse().ok().as_ref().and_then(Header::of).ok_or_else(|| {
            let text: String = text.trim().chars().filter(|c| !c.is_control()).take(200).collect();
            damaged("a header with `descr`, `fortran_order` and `shape`", format!("`{text}`"))
        })
    }

    fn of(dictionary: &Value) -> Option<Header> {
        let entries = dictionary.as_dict()?;
        let entry =
            |name: &str| Some(&entries.iter().rfind(|(key, _)| key.as_string().is_some_and(|key| key == name))?.1);
        let extents = entry("shape")?.as_tuple().or(entry("shape")?.as_list())?;
        Some(Header {
            descr: entry("descr")?.as_string().cloned(),
            is_fortran: entry("fortran_order")?.as_boolean()?,
            shape: extents.iter().map(|extent| extent.as_integer()?.try_into().ok()).collect::<Option<_>>()?,
        })
    }

    /// Fails unless the file's cells have the wanted type.
    pub fn is_big_endian(&self, wanted: Dtype) -> Result<bool> {
        let describe = |dtype: Dtype| format!("{} (NumPy's {})", dtype.name, dtype.code);
        let misfit = |found| Failure::mismatch(Errno::INVAL, format!("cells of {}", describe(wanted)), found);
        let descr = self.descr.as_deref().ok_or_else(|| misfit("records".to_owned()))?;
        let name = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr);
        let code = NAMES.iter().find(|(_, names)| names.contains(&name)).map_or(name, |(code, _)| code);
        match Dtype::ALL.into_iter().find(|dtype| dtype.code == code) {
            Some(dtype) if dtype == wanted => Ok(descr.starts_with('>')),
            Some(dtype) => Err(misfit(describe(dtype))),
            None => {
                let name = name.replacen("M8", "datetime64", 1).replacen("m8", "timedelta64", 1);
                Err(misfit(format!("NumPy's {name}, which Bend lacks: convert it with `astype`")))
            }
        }
    }
}
