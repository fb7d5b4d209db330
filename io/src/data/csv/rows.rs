//! Splits text into rows of fields, at whichever separator it uses.

use std::borrow::Cow;

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::number::{is_missing, is_number, is_truth};
use crate::data::{Failure, Result};

/// Of two that fit as well, the earlier is taken: a comma may be a decimal one, and a blank may follow any other.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// The separator is judged by so many rows.
const SAMPLE: usize = 200;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Leaves out rows in which every field is empty.
pub struct Rows<'a> {
    text: &'a [u8],
    separator: u8,
    reader: Reader<&'a [u8]>,
    row: Row<'a>,
    /// Whether `row` is to be given again.
    is_kept: bool,
    /// The last row that was left out and is just `""`, which is how pandas writes a missing value in a lone column.
    pub quoted_blank: Option<Row<'a>>,
}

#[derive(Clone)]
pub struct Row<'a> {
    fields: ByteRecord,
    /// All of the text that comes before it.
    before: &'a [u8],
}

impl<'a> Rows<'a> {
    pub fn of(text: &'a [u8]) -> Result<Rows<'a>> {
        let refuse = |found| Err(Failure::damaged("text in UTF-8", found));
        match text {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return refuse("UTF-16: save it as \"CSV UTF-8\""),
            [b'P', b'K', 3, 4, ..] => return refuse("a zip archive or a workbook: export it as CSV"),
            [0x1F, 0x8B, ..] => return refuse("gzip: decompress it"),
            _ if text.iter().take(4096).any(|&byte| byte == 0) => return refuse("UTF-16, or binary data"),
            _ => {}
        }
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let best = SEPARATORS.into_iter().rev().max_by_key(|&separator| Rows::split(text, separator).merit());
        // A table of one column has none.
        let mut rows = Rows::split(text, best.filter(|&best| Rows::split(text, best).merit() > 0).unwrap_or(b','));
        // Excel may name it on a line of its own.
        if rows.next()?.is_some_and(|row| !row.field(0).starts_with(b"sep=")) {
            rows.keep();
        }
        Ok(rows)
    }

    fn split(text: &'a [u8], separator: u8) -> Rows<'a> {
        let reader = ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text);
        let row = Row { fields: ByteRecord::new(), before: &[] };
        Rows { text, separator, reader, row, is_kept: false, quoted_blank: None }
    }

    /// How many more of the first rows with a number in them it divides than it leaves whole.
    fn merit(mut self) -> isize {
        let mut merit = 0;
        for _ in 0..SAMPLE {
            let Ok(Some(row)) = self.next() else { break };
            if !row.is_comment()
                && (0..row.width()).map(|column| row.field(column)).any(|it| is_number(it) || is_truth(it))
            {
                merit += if row.fields.len() > 1 { 1 } else { -1 };
            }
        }
        merit
    }

    pub fn next(&mut self) -> Result<Option<&Row<'a>>> {
        while !std::mem::take(&mut self.is_kept) {
            let start = self.reader.position().byte() as usize;
            let blanks = self.text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            self.row.before = &self.text[..start + blanks];
            if !self.reader.read_byte_record(&mut self.row.fields).map_err(std::io::Error::from)? {
                return Ok(None);
            }
            if self.separator == b' ' {
                self.row.fields = self.row.fields.iter().filter(|field| !field.is_empty()).collect();
            }
            self.is_kept = self.row.width() > 0;
            if !self.is_kept && self.row.fields.len() == 1 && self.text[start + blanks..].starts_with(b"\"\"") {
                self.quoted_blank = Some(self.row.clone());
            }
        }
        Ok(Some(&self.row))
    }

    /// Has the last row given again.
    pub fn keep(&mut self) {
        self.is_kept = true;
    }
}

impl Row<'_> {
    /// Without the blanks around it. Past the last, it is empty.
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).unwrap_or_default().trim_ascii()
    }

    /// A field as a header has it. `np.savetxt` puts a `#` before the first.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        let field = self.field(column);
        String::from_utf8_lossy(field.strip_prefix(b"#").unwrap_or(field).trim_ascii())
    }

    /// Up to the last field that is not empty.
    pub fn width(&self) -> usize {
        (0..self.fields.len()).rfind(|&column| !self.field(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A spreadsheet's `#N/A` is a value.
    pub fn is_comment(&self) -> bool {
        self.field(0).starts_with(b"#") && !is_missing(self.field(0))
    }

    /// Counted from 1. It takes as long as the text before it.
    pub fn line(&self) -> usize {
        1 + line_ends(self.before)
    }

    /// Whether the line before it has no fields.
    pub fn follows_gap(&self) -> bool {
        let gap = self.before.iter().rev().take_while(|&byte| b"\r\n\"".contains(byte) || SEPARATORS.contains(byte));
        line_ends(&self.before[self.before.len() - gap.count()..]) > 1
    }
}

fn line_ends(text: &[u8]) -> usize {
    (0..text.len()).filter(|&at| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')).count()
}
