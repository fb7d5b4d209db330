//! Explains a syntax error by a habit from another language, or by a bracket that was left open.

use super::token::{blank, continues_name, starts_name, word};
use crate::diagnostic::{Diagnostic, Problem};
use crate::source::{File, Span};

/// The text of a declaration, up to the end of the line where it goes wrong.
struct Wreck {
    /// With blanks in place of comments and of what literals hold, so that offsets are those of the source.
    code: String,
    start: u32,
    fault: usize,
}

/// `from` is where the declaration starts.
pub(super) fn explain(error: Diagnostic, file: &File, from: usize) -> Diagnostic {
    let fault = file.range(error.span()).start.max(from);
    let end = file.text[fault..].find('\n').map_or(file.text.len(), |length| fault + length);
    let wreck = Wreck { code: code_of(&file.text[from..end]), start: file.start + from as u32, fault: fault - from };
    // A kernel has the loops and operators that are missed elsewhere.
    let is_kernel = wreck.code.split_whitespace().take_while(|word| *word != "def").any(|word| word == "@kernel");
    (!is_kernel).then(|| wreck.habit()).flatten().unwrap_or_else(|| wreck.omission(error))
}

fn code_of(text: &str) -> String {
    let (mut closer, mut is_escaped) = (None, false);
    let keep = |byte: u8| {
        let is_code = closer.is_none() && byte != b'#' && byte.is_ascii();
        closer = match (closer, byte) {
            (None, b'#') => Some(b'\n'),
            (None, b'"' | b'\'') => Some(byte),
            (Some(closer), _) if byte == closer && (byte == b'\n' || !is_escaped) => None,
            _ => closer,
        };
        is_escaped = byte == b'\\' && !is_escaped;
        if is_code || byte == b'\n' || (closer.is_none() && byte.is_ascii()) { char::from(byte) } else { ' ' }
    };
    text.bytes().map(keep).collect()
}

impl Wreck {
    fn span(&self, at: usize, length: usize) -> Span {
        Span { start: self.start + at as u32, end: self.start + (at + length) as u32 }
    }

    fn line_start(&self) -> usize {
        self.code[..self.fault].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// The innermost bracket that is open at this place.
    fn open_bracket(&self, at: usize) -> Option<(usize, u8)> {
        let mut open = Vec::new();
        for (offset, byte) in self.code[..at].bytes().enumerate() {
            match byte {
                b'(' | b'[' | b'{' => open.push((offset, byte)),
                b')' | b']' | b'}' => _ = open.pop(),
                _ => {}
            }
        }
        open.pop()
    }

    fn habit(&self) -> Option<Diagnostic> {
        let blame = |at, (length, what, hint)| Problem::Malformed(what).at(self.span(at, length)).help(hint);
        // The parser reads `let x = ..` as a parallel let and `-x` as an erased one, and fails only later.
        let mut at = 0;
        for line in self.code.split_inclusive('\n') {
            let indent = line.len() - line.trim_start().len();
            if let Some(habit) = opening_habit(line.trim(), at + line.len() == self.code.len()) {
                return Some(blame(at + indent, habit));
            }
            at += line.len();
        }
        if let Some((at, habit)) = self.conditional() {
            return Some(blame(at, habit));
        }
        let is_in_braces = |at| matches!(self.open_bracket(at), Some((_, b'{')));
        // The habit may show a little after the place where the parser gave up, as in `if x == 1:`.
        (self.fault..self.code.len()).take(200).find_map(|at| {
            let habit = inner_habit(&self.code[..at], &self.code[at..], at == self.fault, || is_in_braces(at))?;
            Some(blame(at, habit))
        })
    }

    /// An `if` in the middle of the line that goes wrong, where it starts no body.
    fn conditional(&self) -> Option<(usize, Habit)> {
        let start = self.line_start();
        let is_if = |&at: &usize| !self.code[..at].ends_with(continues_name) && word(&self.code[at..]) == "if";
        let at = (start..self.code.len().min(self.fault + 1)).rfind(is_if)?;
        let before = self.code[start..at].trim_end();
        let habit = match before.chars().next_back()? {
            ':' | '(' | ';' => return None,
            '>' if before.ends_with("=>") => return None,
            last if continues_name(last) || ")]}\"".contains(last) => {
                (2, "only a kernel has `a if c else b`", "write `if c: a else: b`, or `@kernel` above the def")
            }
            _ => (2, "an `if` that is a value needs parentheses, and a known type", "write `x: T = (if c: a else: b)`"),
        };
        (word(before.trim_start()) != "else").then_some((at, habit))
    }

    /// What is missing is usually missing from the line before the one where the parser stops.
    fn omission(&self, error: Diagnostic) -> Diagnostic {
        let Problem::Expected { wanted, .. } = error.problem() else { return error };
        let before = self.code[..self.fault].trim_end().len();
        let starts_line = self.code[before..self.fault].contains('\n');
        match (wanted.as_str(), self.open_bracket(self.fault)) {
            ("`)`" | "`]`" | "`}`", Some((at, _))) => error.related(self.span(at, 1), "this is still open"),
            ("`:`", _) if starts_line => error.related(self.span(before, 0), "it belongs here"),
            ("`def`, `law` or `type`", _) if starts_line && self.fault > self.line_start() => {
                error.related(self.span(before - 1, 1), "the body ends here, with this as its value").help(
                    "to run actions in turn, put them in a block, `do IO<Unit>:`; to keep a value, name it, `x = ..`",
                )
            }
            _ => error,
        }
    }
}

/// How much to underline, what is wrong, and the hint.
type Habit = (usize, &'static str, &'static str);

/// A habit that shows at the start of a line.
fn opening_habit(line: &str, is_faulty: bool) -> Option<Habit> {
    let first = word(line);
    let rest = &line[first.len()..];
    let second = word(blank(rest));
    let names_one = !second.is_empty() && blank(&blank(rest)[second.len()..]).starts_with(['=', ':']);
    let (what, hint) = match first {
        "let" | "var" | "const" if names_one || second == "mut" => ("a let has no keyword", "write `x = value`"),
        "" if line.strip_prefix('-').is_some_and(|rest| rest.starts_with(starts_name))
            && !line.contains([':', '=']) =>
        {
            return Some(NEGATION);
        }
        _ if !is_faulty => return None,
        "for" if !line.contains(" in ") => return None,
        "for" | "while" => ("only a kernel has loops", "write `@kernel` above the def, and `return` before its result"),
        "fn" | "func" | "function" | "fun" if !second.is_empty() => {
            ("a function is declared with `def`", "write `def name(x: T) -> R:`")
        }
        "struct" | "class" | "enum" | "data" if second.starts_with(char::is_uppercase) => {
            ("a datatype is declared with `type`", "write `type Name is Data:`, and then each `Constructor{field: T}`")
        }
        "else" if second == "if" => ("`else if` is one word", "write `elif`"),
        _ => return None,
    };
    Some((first.len(), what, hint))
}

const NEGATION: Habit = (1, "only a literal takes a `-` sign", "write `F32.neg(x)`, or subtract from zero");

/// A habit that shows at the start of `rest`.
fn inner_habit(before: &str, rest: &str, is_fault: bool, is_in_braces: impl Fn() -> bool) -> Option<Habit> {
    let follows_operand = before.trim_end_matches(' ').ends_with(|c| continues_name(c) || ")]\"".contains(c));
    let own_word = if before.ends_with(continues_name) { "" } else { word(rest) };
    Some(match rest.as_bytes() {
        [b'=' | b'!', b'=', ..] if !is_in_braces() => (
            2,
            "`==` and `!=` make types, inside `{a == b : T}`",
            "to compare values, call `U32.is_eq(a, b)` or `U32.is_ne(a, b)`, or the like for another type",
        ),
        _ if !is_fault => return None,
        [b'=', ..] if before.ends_with(['+', '-', '*', '/']) => {
            (1, "a variable cannot be changed", "`x = x + 1` makes a new one, which hides the old")
        }
        [b'/', b'/' | b'*', ..] | [b'-', b'-', ..] => (2, "this does not start a comment", "a comment starts with `#`"),
        [b'/', ..] if before.ends_with('/') => (1, "there is no `//`", "a comment starts with `#`, and `/` divides"),
        [b'*', ..] if before.ends_with('*') => (1, "there is no `**`", "call `F32.pow` or `U32.pow`"),
        [b'^', ..] => (1, "there is no operator `^`", "exclusive or is `.^.`, and a power is `F32.pow` or `U32.pow`"),
        [b'!', ..] if !follows_operand => (1, "there is no operator `!`", "call `Bool.not(..)`"),
        [b'-', next, ..] if !follows_operand && (starts_name(char::from(*next)) || *next == b'(') => NEGATION,
        [b'+' | b'-' | b'>' | b'%', ..] if follows_operand && !rest.starts_with("->") => {
            (1, "this operator needs a space on each side", "without them, it marks a name or ends type arguments")
        }
        _ if matches!(own_word, "and" | "or") => {
            (own_word.len(), "this is no operator", "write `a && b`, `a || b` and `Bool.not(a)`")
        }
        _ => return None,
    })
}
