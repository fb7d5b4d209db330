//! Finds where a table starts, and which of its columns to read.
//!
//! Only what cannot be a row of the table is passed over. A row that might be a damaged one is left to fail as one.

use rustix::io::Errno;

use super::number::{is_missing, is_number, is_truth};
use super::rows::{Row, Rows};
use crate::data::{Failure, Result, no_such_name, quoted};

pub struct Layout<'a> {
    pub columns: Vec<usize>,
    header: Option<Row<'a>>,
    /// For each column, whether a row may have something in it.
    is_used: Vec<bool>,
}

fn is_word(field: &[u8]) -> bool {
    !field.is_empty() && !is_number(field) && !is_missing(field) && !is_truth(field)
}

fn words(row: &Row) -> usize {
    (0..row.width()).filter(|&column| is_word(row.field(column))).count()
}

fn is_header(row: &Row) -> bool {
    words(row) > 0 && !(0..row.width()).any(|column| is_number(row.field(column)))
}

fn filled(row: &Row) -> usize {
    (0..row.width()).filter(|&column| !row.field(column).is_empty()).count()
}

impl<'a> Layout<'a> {
    /// Passes over a title and a header. The table has all the columns of that header, or else of its own first row.
    pub fn find(rows: &mut Rows<'a>) -> Result<Layout<'a>> {
        let mut above: Vec<Row> = Vec::new();
        let first = loop {
            match rows.next()? {
                Some(row) if row.is_comment() => {}
                Some(row) if words(row) > 0 && above.len() < LONGEST_TITLE => above.push(row.clone()),
                first => break first.cloned(),
            }
        };
        first.is_some().then(|| rows.keep());
        let width = first.iter().chain(above.last()).map(filled).max().unwrap_or(0);
        // A title is narrower than the table, or has an empty line under it. So a header is the first row that is not.
        let gap = above.iter().rposition(Row::follows_gap).filter(|&gap| is_header(&above[gap])).unwrap_or(0);
        let start = (gap..above.len()).find(|&at| filled(&above[at]) >= width.min(filled(&above[above.len() - 1])));
        let mut rest = above.drain(start.unwrap_or(0)..).peekable();
        let is_title = |row: &Row| filled(row) < width && first.as_ref().is_some_and(Row::follows_gap);
        let header = rest.next_if(is_header).filter(|row| !is_title(row));
        let known = || header.iter().chain(&first);
        let is_used = |column| known().any(|row| !row.field(column).is_empty());
        let is_used: Vec<_> = (0..known().next().map_or(0, Row::width)).map(is_used).collect();
        let layout =
            Layout { columns: (0..is_used.len()).filter(|&column| is_used[column]).collect(), header, is_used };
        match rest.next() {
            None if layout.columns.is_empty() => Err(Failure::mismatch(Errno::NODATA, "a table", "no rows")),
            None => Ok(layout),
            Some(row) => {
                let column = (0..row.width()).find(|&column| is_word(row.field(column))).unwrap_or(0);
                let found = format!("{}; `Csv.read_columns` reads only the columns that it names", text(&row, column));
                Err(Failure::damaged("a number", found).within(layout.place(&row, column)))
            }
        }
    }

    /// The header is the first row that has all these names.
    pub fn named(rows: &mut Rows<'a>, names: &[String]) -> Result<Layout<'a>> {
        let named = |row: &Row, name: &str| (0..row.width()).filter(|&at| row.name(at) == name).collect::<Vec<_>>();
        let mut best: Option<((usize, usize), Row)> = None;
        for _ in 0..=LONGEST_TITLE {
            let Some(row) = rows.next()? else { break };
            let merit = (names.iter().filter(|name| !named(row, name).is_empty()).count(), words(row));
            if merit.0 == names.len() {
                let column = |name: &String| match named(row, name)[..] {
                    [only] => Ok(only),
                    _ => Err(Failure::damaged(format!("one column named {}", quoted(name)), "several")),
                };
                let columns = names.iter().map(column).collect::<Result<_>>()?;
                return Ok(Layout { columns, is_used: vec![true; row.width()], header: Some(row.clone()) });
            }
            if best.as_ref().is_none_or(|(most, _)| merit > *most) {
                best = Some((merit, row.clone()));
            }
        }
        let found: Vec<_> = best.iter().flat_map(|(_, row)| (0..row.width()).map(|at| row.name(at))).collect();
        let absent = names.iter().find(|&name| !found.iter().any(|own| own == name)).unwrap_or(&names[0]);
        Err(no_such_name("a column", absent, found.iter().map(|name| &**name)))
    }

    pub fn check_strays(&self, row: &Row) -> Result<()> {
        let is_stray = |&column: &usize| self.is_used.get(column) != Some(&true) && !row.field(column).is_empty();
        let Some(column) = (0..row.width()).find(is_stray) else { return Ok(()) };
        let model = self.header.as_ref().map_or("the first row".into(), |header| format!("line {}", header.line()));
        Err(Failure::damaged(format!("nothing, as in {model}"), text(row, column)).within(self.place(row, column)))
    }

    /// Whether the table has one column, and reaches this row.
    pub fn is_lone_column_at(&self, row: &Row) -> bool {
        self.is_used.len() == 1 && self.header.as_ref().is_none_or(|header| header.line() < row.line())
    }

    pub fn place(&self, row: &Row, column: usize) -> String {
        let name = self.header.as_ref().map(|header| header.name(column)).filter(|name| !name.is_empty());
        let name = name.map_or(String::new(), |name| format!(" ({})", quoted(&name)));
        format!("line {}, column {}{name}", row.line(), column + 1)
    }
}

/// The most rows above a header.
const LONGEST_TITLE: usize = 1000;

fn text(row: &Row, column: usize) -> String {
    quoted(&String::from_utf8_lossy(row.field(column)))
}
