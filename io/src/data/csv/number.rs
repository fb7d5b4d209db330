//! Reads fields as numbers.

use rustix::io::Errno;

use crate::data::encoding::{Cell, Encoding, Flag, for_dtype};
use crate::data::{Dtype, Failure, Result, quoted};

/// From here on, not every integer is an `f64`.
const LEAST_INEXACT: f64 = (1u64 << 53) as f64;

/// Whether a field is meant as a number, even if it cannot be read as one, like `$5` or `12%`.
pub fn is_number(field: &[u8]) -> bool {
    let text = String::from_utf8_lossy(field);
    let is_numeral = || text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
    text.replace(',', ".").parse::<f64>().is_ok() || is_numeral()
}

/// It may be a cell or a column's name, so it makes a row neither a header nor one of numbers.
pub fn is_truth(field: &[u8]) -> bool {
    String::from_utf8_lossy(field).parse::<Flag>().is_ok()
}

/// What R, SQL and spreadsheets write where there is no value.
pub fn is_missing(field: &[u8]) -> bool {
    let is_error = field.starts_with(b"#") && (field.ends_with(b"!") || field.ends_with(b"?"));
    is_error || ["NA", "N/A", "#N/A", "NULL", "None", "-", "?"].iter().any(|it| field.eq_ignore_ascii_case(it.as_ref()))
}

/// The cells so far.
///
/// A comma in a number is a decimal one if the file shows that it does not set off thousands, and has no points.
pub struct Numbers {
    dtype: Dtype,
    push: fn(&str, &mut Vec<u8>) -> bool,
    cells: Vec<u8>,
    has_point: bool,
    /// Why the first number with a comma cannot be read, unless it turns out to be a decimal one.
    doubt: Option<Failure>,
    has_decimal_comma: bool,
}

impl Numbers {
    pub fn new(dtype: Dtype) -> Numbers {
        let push = for_dtype!(dtype, push);
        Numbers { dtype, push, cells: Vec::new(), has_point: false, doubt: None, has_decimal_comma: false }
    }

    pub fn push(&mut self, field: &[u8], place: impl Fn() -> String) -> Result<()> {
        let text = String::from_utf8_lossy(field);
        if (self.push)(&text, &mut self.cells) {
            self.has_point |= field.contains(&b'.');
            return Ok(());
        }
        let pointed = text.replacen(',', ".", 1);
        if pointed.parse::<f64>().is_err() {
            let found = if text.is_empty() { "an empty field".to_owned() } else { quoted(&text) };
            let hint =
                if text.is_empty() || is_missing(field) { "; write `nan` for a float that is missing" } else { "" };
            return Err(Failure::damaged("a number", found + hint).within(place()));
        }
        if let Some((whole, fraction)) = text.trim_start_matches(['+', '-']).split_once(',') {
            self.has_decimal_comma |= fraction.len() != 3 || whole.len() > 3 || whole.starts_with('0');
            self.doubt.get_or_insert_with(|| {
                let found = format!("{}, whose comma may set off thousands or decimals: write a point", quoted(&text));
                Failure::damaged("a number", found).within(place())
            });
        }
        if (self.push)(&pointed, &mut self.cells) {
            return Ok(());
        }
        Err(Failure::mismatch(Errno::INVAL, format!("a number that {} holds", self.dtype), quoted(&text))
            .within(place()))
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.doubt.filter(|_| self.has_point || !self.has_decimal_comma).map_or(Ok(self.cells), Err)
    }
}

/// A float is rounded to the nearest, but not to infinity. An integer may be written as a float.
fn push<T: Cell>(text: &str, cells: &mut Vec<u8>) -> bool {
    let own = text.parse::<T>().ok().filter(|cell| !cell.is_infinite() || !text.contains(|c: char| c.is_ascii_digit()));
    let whole = || T::from_float(text.parse().ok().filter(|value: &f64| !T::IS_FLOAT && value.abs() < LEAST_INEXACT)?);
    let Some(cell) = own.or_else(whole) else { return false };
    let start = cells.len();
    cells.resize(start + size_of::<T>(), 0);
    cell.write(&mut cells[start..]);
    true
}
