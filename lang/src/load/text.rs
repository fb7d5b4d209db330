//! From the bytes of a file, as an editor saved them, to source text.

use std::borrow::Cow;

use crate::diagnostic::Problem;

/// The text, and the first thing that is wrong with it, at its offset there.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<(Problem, usize)>) {
    if let Some(encoding) = wide_encoding(bytes) {
        return ("".into(), Some((Problem::WideEncoding(encoding), 0)));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let text = match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            let offset = error.valid_up_to();
            return (String::from_utf8_lossy(bytes), Some((Problem::NotUtf8(bytes[offset]), offset)));
        }
    };
    if !text.contains('\r') {
        return (text.into(), None);
    }
    if !text.trim_end().contains('\n') {
        // Its lines end with a carriage return alone.
        return (text.replace('\r', "\n").into(), None);
    }
    (text.into(), hidden_line(text).map(|offset| (Problem::ReturnInComment, offset)))
}

/// By its byte-order mark, or by the zeros in its first character, which in a program is ASCII.
fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            Some("UTF-16")
        }
        _ => None,
    }
}

/// A carriage return in a comment, with text after it. An editor shows that text as a line of code, though only a line
/// feed ends a comment, so a law there would seem to have been checked.
fn hidden_line(text: &str) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find(['#', '"', '\''])?..];
        let mut characters = rest.chars();
        let opening = characters.next()?;
        if opening == '#' {
            let comment = rest.split('\n').next()?;
            if let Some(offset) = comment.trim_end().find('\r') {
                return Some(text.len() - rest.len() + offset);
            }
            rest = &rest[comment.len()..];
            continue;
        }
        // The first character of a character literal may be the quote itself.
        let mut may_close = opening == '"';
        loop {
            match characters.next()? {
                '\\' => _ = characters.next(),
                closing if closing == opening && may_close => break,
                _ => {}
            }
            may_close = true;
        }
        rest = characters.as_str();
    }
}
