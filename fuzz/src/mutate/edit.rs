//! Small random changes to a file. Most keep it nearly right, so that they reach the checker and not just the parser.

use fastrand::Rng;

/// Separated by spaces.
const TOKENS: &str = "( ) { } [ ] < > , : ; = => -> <- + - ~ ! ? @ & | * % ^ \\ ' \" # _ . <> ++ <&> == != &0 &1 &2 {==} \\{} \
    ?TODO Type Data Quant Kind( Empty Nat U32 Unit{} match case if else: do return def law type is for exs where \
    @in_place 0n 1n+ 2n+ \u{e9} \u{1f600} \r \t \n \0";
const NUMBERS: [&str; 12] =
    ["0", "1", "2", "3", "31", "32", "257", "4096", "65536", "2147483648", "4294967295", "18446744073709551616"];

fn is_wordy(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._".contains(byte)
}

/// Words, runs of spaces, and single bytes.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|a, b| is_wordy(a) && is_wordy(b) || (*a, *b) == (b' ', b' ')).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// `other` is a file from which parts may be taken.
pub fn edit(text: &[u8], other: &[u8], random: &mut Rng) -> Vec<u8> {
    if text.is_empty() || other.is_empty() {
        return [text, other].concat();
    }
    match random.usize(..20) {
        0..8 => replace_word(text, random),
        8..10 => change_mark(text, random),
        10..14 => {
            let symbols: Vec<_> = TOKENS.split(' ').map(str::as_bytes).collect();
            rearrange(tokens(text), &if random.bool() { symbols } else { tokens(other) }, random)
        }
        14..18 => rearrange(lines(text), &lines(other), random),
        18 => {
            let (mut bytes, place) = (text.to_vec(), random.usize(..text.len().min(random.clone().usize(64..100_000))));
            bytes[place] = if random.bool() { random.u8(..) } else { bytes[place] ^ (1 << random.u8(..8)) };
            bytes
        }
        _ if random.bool() => text[..random.usize(..text.len())].to_vec(),
        _ => repeat(text, random),
    }
}

/// Puts for a word one that stands nearby and looks like it, or for a number another.
fn replace_word(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut tokens = tokens(text);
    let words: Vec<_> = (0..tokens.len()).filter(|&index| is_wordy(&tokens[index][0])).collect();
    let Some(nth) = random.choice(0..words.len()) else { return text.to_vec() };
    let old = tokens[words[nth]];
    let digits = old.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 {
        let number = [NUMBERS[random.usize(..NUMBERS.len())].as_bytes(), &old[digits..]].concat();
        tokens[words[nth]] = &number;
        return tokens.concat();
    }
    let reach = if random.bool() { 20 } else { 400 };
    let nearby = words[nth.saturating_sub(reach)..words.len().min(nth + reach)].iter().map(|&index| tokens[index]);
    let look =
        |word: &[u8]| (word[0].is_ascii_uppercase(), word[0].is_ascii_digit(), word.contains(&b'.'), word.len() < 4);
    let alike: Vec<_> = nearby.filter(|&word| word != old && look(word) == look(old)).collect();
    tokens[words[nth]] = random.choice(alike).unwrap_or(old);
    tokens.concat()
}

/// Adds, changes or removes a `+`, `-`, `~` or `&` before a word.
fn change_mark(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_mark = |place: &usize| b"+-~&".contains(&text[*place]);
    let starts = (1..text.len()).filter(|&place| text[place].is_ascii_alphabetic() && !is_wordy(&text[place - 1]));
    let wants_marked = random.bool();
    let starts: Vec<_> = starts.filter(|place| is_mark(&(place - 1)) == wants_marked).collect();
    let Some(start) = random.choice(starts) else { return text.to_vec() };
    let mark = ["", "", "+", "+", "-", "~", "&"][random.usize(..7)];
    [&text[..start - usize::from(wants_marked)], mark.as_bytes(), &text[start..]].concat()
}

fn rearrange<'a>(mut parts: Vec<&'a [u8]>, foreign: &[&'a [u8]], random: &mut Rng) -> Vec<u8> {
    let place = random.usize(..parts.len());
    let (near, end) = ((place + random.usize(1..6)) % parts.len(), parts.len().min(place + random.usize(1..4)));
    let new = foreign[random.usize(..foreign.len())];
    match random.usize(..5) {
        0 => drop(parts.drain(place..end)),
        1 => parts.swap(place, near),
        2 => parts.insert(near, parts[place]),
        3 => parts.insert(place, new),
        _ => parts[place] = new,
    }
    parts.concat()
}

/// Makes something long, or deep.
fn repeat(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let tokens = tokens(text);
    let (start, times) = (random.usize(..tokens.len()), 1 << random.usize(2..13));
    let end = tokens.len().min(start + random.usize(1..8));
    let part = tokens[start..end].concat();
    let balance = |open, close| {
        let count = |wanted: u8| part.iter().filter(|&&byte| byte == wanted).count();
        vec![close; count(open).saturating_sub(count(close)) * (times - 1)]
    };
    let rest = tokens[end..].concat();
    let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()));
    [&tokens[..start].concat(), &part.repeat(times), line, &balance(b'(', b')'), &balance(b'{', b'}'), after].concat()
}
