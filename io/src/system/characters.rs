//! Reads that end between characters, wherever a limit or the network cuts the bytes.

use std::io;

/// What a read gives a whole number of.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Byte,
    Character,
}

/// The start of a character that one read of a stream has left for the next.
#[derive(Default)]
pub struct Leftover(pub Vec<u8>);

impl Leftover {
    /// At most `max` bytes, unless the first character is longer. It is empty only at the end, or if `max` is 0.
    pub fn read(
        &mut self,
        max: usize,
        unit: Unit,
        mut read: impl FnMut(usize) -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        if unit == Unit::Byte || max == 0 {
            return if self.0.is_empty() { read(max) } else { Ok(self.0.drain(..max.min(self.0.len())).collect()) };
        }
        loop {
            let more = read(max.saturating_sub(self.0.len()).max(1))?;
            let is_last = more.is_empty();
            let mut bytes = if self.0.is_empty() { more } else { [std::mem::take(&mut self.0), more].concat() };
            let is_cut = |&start: &usize| {
                str::from_utf8(&bytes[start..])
                    .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
            };
            if let Some(start) = (bytes.len().saturating_sub(3)..bytes.len()).find(is_cut).filter(|_| !is_last) {
                self.0 = bytes.split_off(start);
            }
            if is_last || !bytes.is_empty() {
                return Ok(bytes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_limit_cuts_a_character() {
        let text = ["aé€𝄞é𝄞𝄞€b".as_bytes(), b"\xFF\xE2\x82z\xF0\x9D"].concat();
        for max in 1..8 {
            let (mut leftover, mut rest, mut decoded) = (Leftover::default(), &text[..], String::new());
            let mut read = |most: usize| Ok(rest.split_off(..most.min(rest.len())).unwrap().to_vec());
            while let bytes @ [_, ..] = &leftover.read(max, Unit::Character, &mut read).unwrap()[..] {
                assert!(bytes.len() <= max.max(4));
                decoded += &String::from_utf8_lossy(bytes);
            }
            assert_eq!(decoded, String::from_utf8_lossy(&text), "{max}");
        }
    }
}
