//! The words of a fail-stop, which lie among the Book's sites. `{0}`, `{1}` and `{2}` stand for the numbers that it is
//! given, and `{u41}` for the character with that hexadecimal code.

/// The message that says just this text, on one line of a net's text form.
pub fn quote(text: &str) -> String {
    let last = text.chars().count().saturating_sub(1);
    let quoted = |(place, character): (usize, char)| {
        let is_trimmed = character.is_whitespace() && (place == 0 || place == last);
        if is_trimmed || character == '{' || character.is_control() {
            format!("{{u{:x}}}", u32::from(character))
        } else {
            character.into()
        }
    };
    text.chars().enumerate().map(quoted).collect()
}

pub fn fill(message: &str, numbers: [u32; 3]) -> String {
    let meaning = |name: &str| match name.strip_prefix('u') {
        Some(code) => char::from_u32(u32::from_str_radix(code, 16).ok()?).map(String::from),
        None => numbers.get(name.parse::<usize>().ok()?).map(u32::to_string),
    };
    let filled = |piece: &str| {
        let known = piece.split_once('}').and_then(|(name, rest)| Some(meaning(name)? + rest));
        known.unwrap_or_else(|| format!("{{{piece}"))
    };
    let mut pieces = message.split('{');
    pieces.next().map(String::from).into_iter().chain(pieces.map(filled)).collect()
}
