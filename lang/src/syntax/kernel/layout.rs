//! Lines and indentation. A line break ends a statement, except inside brackets or after a backslash.

use nom::Parser;
use nom::combinator::{cut, opt};

use super::ast::Block;
use crate::syntax::ast::Name;
use crate::syntax::token::{Fault, Parsed, blank, fail, starts_name};
use crate::syntax::{Grammar, Nesting};

/// The words that cannot name anything in a kernel.
const KEYWORDS: [&str; 9] = ["if", "elif", "else", "for", "in", "while", "match", "case", "return"];

/// The name at the very start of `input`. A dot belongs to it only if a letter follows, so `..` ends one.
pub(super) fn identifier(input: &str) -> &str {
    let bytes = input.as_bytes();
    let starts = |at: usize| bytes.get(at).is_some_and(|&byte| starts_name(byte.into()));
    let continues =
        |&at: &usize| bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_' || (bytes[at] == b'.' && starts(at + 1));
    if starts(0) { &input[..1 + (1..bytes.len()).take_while(continues).count()] } else { "" }
}

impl<'s> Grammar<'s> {
    /// Skips the blanks that do not end the statement.
    pub(super) fn gap(&self, mut input: &'s str) -> &'s str {
        if self.nesting.get().in_brackets {
            return blank(input);
        }
        loop {
            input = input.trim_start_matches([' ', '\t', '\r']);
            match input.strip_prefix("\\\n").or_else(|| input.strip_prefix("\\\r\n")) {
                Some(rest) => input = rest,
                None => return input,
            }
        }
    }

    pub(super) fn ends_line(&self, input: &'s str) -> bool {
        matches!(self.gap(input).as_bytes(), [] | [b'\n' | b'#', ..])
    }

    /// What follows `text`, if that comes next in the statement.
    pub(super) fn after(&self, text: &str, input: &'s str) -> Option<&'s str> {
        self.gap(input).strip_prefix(text)
    }

    pub(super) fn after_word(&self, word: &str, input: &'s str) -> Option<&'s str> {
        self.after(word, input).filter(|_| identifier(self.gap(input)) == word)
    }

    /// A token that has to come next. `quoted` is that token between backticks.
    pub(super) fn expect(&self, quoted: &'static str, input: &'s str) -> Parsed<'s, ()> {
        let token = quoted.trim_matches('`');
        let rest =
            if token.starts_with(starts_name) { self.after_word(token, input) } else { self.after(token, input) };
        rest.map_or_else(|| self.unexpected(quoted, input), |rest| Ok((rest, ())))
    }

    /// Fails at the next token. One that Python would take gets its counterpart.
    pub(super) fn unexpected<T>(&self, wanted: &'static str, input: &'s str) -> Parsed<'s, T> {
        let next = self.gap(input);
        let why = match identifier(next) {
            "and" => "`and` is written `&&`",
            "or" => "`or` is written `||`",
            "not" => "`not` is written `!`",
            "lambda" => "a lambda is written `x => e`",
            _ if next.starts_with("**") => "there is no `**`: call `pow(x, y)`",
            _ if next.starts_with("//") => {
                "there is no `//`: `/` on integers rounds toward zero, and `#` starts a comment"
            }
            _ if next.starts_with('@') && wanted != "an expression" => "there is no `@`: call `matmul(a, b)`",
            _ if next.starts_with(':') && wanted == "`]`" => "a range is written `a..b`, `a..`, `..b` or `..`",
            _ if next.starts_with('=') && wanted == "`:`" => "to compare, write `==`",
            _ => return fail(Fault::expected(next, wanted)),
        };
        fail(Fault::malformed(next, why))
    }

    pub(super) fn kernel_name(&self, input: &'s str) -> Parsed<'s, Name<'s>> {
        let start = self.gap(input);
        let text = identifier(start);
        let is_foreign = matches!(text, "not" | "lambda") && !identifier(self.gap(&start[text.len()..])).is_empty();
        if text.is_empty() || KEYWORDS.contains(&text) || is_foreign || (text.contains('$') && !self.file.in_base) {
            return self.unexpected("an expression", start);
        }
        let rest = &start[text.len()..];
        Ok((rest, Name { text, span: self.span(start, rest) }))
    }

    /// Runs `parser` with line breaks as blanks, and then takes the bracket `closer`.
    pub(super) fn bracketed<T>(
        &self,
        closer: &'static str,
        input: &'s str,
        parser: impl FnOnce(&'s str) -> Parsed<'s, T>,
    ) -> Parsed<'s, T> {
        self.nested(input, |input| {
            self.nesting.set(Nesting { in_brackets: true, ..self.nesting.get() });
            let (rest, inner) = parser(input)?;
            self.expect(closer, rest).map(|(rest, ())| (rest, inner))
        })
    }

    /// Items with commas between them, up to the bracket `closer`.
    pub(super) fn items<T: Copy>(
        &self,
        closer: &'static str,
        input: &'s str,
        item: impl Fn(&'s str) -> Parsed<'s, T>,
    ) -> Parsed<'s, &'s [T]> {
        self.bracketed(closer, input, |mut input| {
            let mut items = Vec::new();
            while self.after(closer.trim_matches('`'), input).is_none() {
                let (rest, parsed) = item(input)?;
                items.push(parsed);
                input = rest;
                let Some(rest) = self.after(",", rest) else { break };
                input = rest;
            }
            Ok((input, self.slice(&items)))
        })
    }

    /// The blanks before the token at the start of `input`, which is first on its line.
    fn indentation(&self, input: &'s str) -> &'s str {
        let before = &self.file.text[..self.offset(input)];
        &before[before.trim_end_matches([' ', '\t']).len()..]
    }

    /// The next line's first token, if that line has exactly this indentation.
    pub(super) fn next_line(&self, margin: &str, input: &'s str) -> Option<&'s str> {
        Some(blank(input)).filter(|next| !next.is_empty() && self.indentation(next) == margin)
    }

    /// The lines under a colon, each read by `line`, which is given their indentation. They are further in than `margin`.
    pub(super) fn indented<T: Copy>(
        &self,
        margin: &str,
        input: &'s str,
        line: impl Fn(&'s str, &'s str) -> Parsed<'s, T>,
    ) -> Parsed<'s, &'s [T]> {
        let (mut rest, mut lines) = (input, Vec::new());
        let own = self.indentation(blank(input));
        if !self.ends_line(input) || blank(input).is_empty() || own.len() <= margin.len() {
            return fail(Fault::expected(blank(input), "an indented block"));
        }
        while let Some(next) = self.next_line(own, rest).filter(|_| own.starts_with(margin)) {
            let (after, parsed) = self.nested(next, |next| line(own, next))?;
            lines.push(parsed);
            rest = after;
        }
        let (next, found) = (blank(rest), self.indentation(blank(rest)));
        let why = match () {
            _ if next.is_empty() || margin.starts_with(found) => return Ok((rest, self.slice(&lines))),
            _ if !own.starts_with(margin) || !(own.starts_with(found) || found.starts_with(own)) => {
                "this line is indented with other tabs and spaces than the lines around it"
            }
            _ if found.len() > own.len() => "this line is indented, but the one before opens no block",
            _ => "this line's indentation is that of no block around it",
        };
        fail(Fault::malformed(next, why))
    }

    /// What follows the colon of a line with this margin: one simple statement, or an indented block.
    pub(in crate::syntax) fn kernel_block(&self, margin: &str, input: &'s str) -> Parsed<'s, Block<'s>> {
        if self.ends_line(input) {
            return self.indented(margin, input, |margin, input| self.statement(margin, input));
        }
        self.simple_statement(self.gap(input)).map(|(rest, statement)| (rest, self.slice(&[statement])))
    }

    /// `: T`, if it comes next. A type is read as it is outside kernels.
    pub(super) fn annotation(&self, input: &'s str) -> Parsed<'s, Option<crate::syntax::ast::Expr<'s>>> {
        self.after(":", input).map_or(Ok((input, None)), |rest| opt(cut(self.expr())).parse(rest))
    }
}
