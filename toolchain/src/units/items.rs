//! The top level of generated C, read by its layout.
//!
//! An *item* starts at the margin with one of the words of [`Kind`]. It ends with the first line that ends in `;` or `}`,
//! unless a line opens a body first, which then ends at a `}` on the margin. All other text is *common*.

/// The line that ends the text which programs have in common.
const PROGRAM: &str = "// The program's fused rules.\n";

/// By the word that starts an item. `codegen/c/linkage.h` says what each means to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Kind {
    /// Of a record, on one line.
    #[strum(serialize = "typedef")]
    Type,
    Hot,
    Fn,
    Auto,
    Cold,
    Single,
    Light,
    Unoptimised,
    Global,
    Public,
}

pub struct Item<'a> {
    pub text: &'a str,
    /// Common text has none.
    pub named: Option<(Kind, &'a str)>,
    /// The `#line` that is in force, or nothing.
    pub place: &'a str,
    /// Whether it comes before [`PROGRAM`].
    pub is_support: bool,
}

impl<'a> Item<'a> {
    /// The text before its body or its value.
    pub fn head(&self) -> &'a str {
        self.text[..self.text.find(['{', '=', ';']).unwrap_or(self.text.len())].trim_end()
    }
}

pub fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Comments on the margin and blank lines are left out.
pub fn read(mut rest: &str) -> Vec<Item<'_>> {
    let (mut items, mut place, mut is_support) = (Vec::new(), "", true);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let kind = line.split_once(' ').and_then(|(word, _)| word.parse().ok());
        let kind = kind.filter(|&kind| kind != Kind::Type || (line.contains('{') && line.ends_with(";\n")));
        let text;
        (text, rest) = rest.split_at(if kind.is_some() { length(rest) } else { line.len() });
        is_support &= line != PROGRAM;
        if line.starts_with("#line ") {
            place = line;
        } else if !line.starts_with("//") && line != "\n" {
            items.push(Item { text, named: kind.and_then(|kind| Some((kind, name(kind, text)?))), place, is_support });
        }
    }
    items
}

fn length(text: &str) -> usize {
    let (mut length, mut has_body) = (0, false);
    for line in text.split_inclusive('\n') {
        length += line.len();
        has_body |= line.ends_with("{\n");
        if if has_body { line == "}\n" } else { line.trim_end().ends_with([';', '}']) } {
            break;
        }
    }
    length
}

fn name(kind: Kind, text: &str) -> Option<&str> {
    let end = match kind {
        Kind::Type => text.len(),
        _ => text.find(['(', '[', '=', ';'])?,
    };
    identifiers(&text[..end]).next_back()
}
