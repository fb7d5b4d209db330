//! Hints for the usual mistakes, found from a problem's own words and the text around it.

use super::{Problem, Shown};
use crate::number::Number;

const VIEWS: [&str; 4] = ["Array<", "Slice<", "Tile<", "Tensor<"];

/// For each pair of containers, what turns the first into the second.
const CONVERSIONS: [(&str, &str, &str); 11] = [
    ("Slice<", "Array<", "Slice.to_array"),
    ("Array<", "Slice<", "Slice.from_array"),
    ("Tile<", "Slice<", "Tile.to_slice"),
    ("Slice<", "Tile<", "Tile.from_slice"),
    ("Array<", "Frozen<", "Array.freeze"),
    ("Frozen<", "Array<", "Array.thaw"),
    ("Slice<", "FrozenSlice<", "Slice.freeze"),
    ("FrozenSlice<", "Slice<", "Slice.thaw"),
    ("Tensor<", "FrozenTensor<", "Tensor.freeze"),
    ("Tile<", "FrozenTensor<", "Tensor.freeze"),
    ("FrozenTensor<", "Tensor<", "Tensor.thaw"),
];

/// `written` is the text that is blamed, and `after` the rest of its line.
pub(super) fn hint(problem: &Problem, written: &str, after: &str) -> Option<String> {
    let after = after.trim_start();
    let is_bitwise = |expected: &Shown| expected.written == "Type" && after.starts_with(['&', '|']);
    Some(match problem {
        Problem::Mismatch { expected, .. } | Problem::WrongLiteral { expected, .. } if is_bitwise(expected) => {
            "`&` and `|` make types; on bits, write `.&.` and `.|.`".into()
        }
        Problem::Mismatch { expected, found } => return mismatch(&expected.written, &found.written, written),
        Problem::WrongLiteral { expected, found } if expected.written == *found => {
            format!("the program's own `{found}` hides Base's, which is the type of this literal")
        }
        Problem::WrongLiteral { expected, found } => {
            return literal(&expected.written, found, written).or_else(|| mismatch(&expected.written, found, written));
        }
        Problem::WrongForm { expected, .. } if expected.written == "Type" && written.starts_with('(') => {
            "the type of a pair is `A & B`".into()
        }
        Problem::NoOperator { ty, .. } if is_read(&ty.written) => TAKE_APART.into(),
        Problem::NoOperator { ty, symbol, .. } if ty.written == "String" && symbol == "+" => {
            "`++` appends strings".into()
        }
        Problem::PatternCount { .. } if written.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('+') => {
            "only a `Nat` is matched as a sum, and its literal ends in `n`: `1n+p`".into()
        }
        Problem::BadPattern if written.ends_with(']') => "to write a cell, use `a[i] <- value`".into(),
        Problem::BadPattern => {
            let name = written.split_once('(').map(|(name, _)| name).filter(|name| !name.contains('.'))?;
            format!("a constructor's fields go in braces: `{name}{{..}}`")
        }
        Problem::Malformed(why) if why.ends_with("needs a point") => {
            let number =
                format!("{written}{}", after.split(|c: char| !c.is_ascii_alphanumeric() && !"+-".contains(c)).next()?);
            format!("write `{}`", number.replacen(['e', 'E'], ".0e", 1))
        }
        Problem::NotData { ty, .. } | Problem::FieldKind { ty, .. } | Problem::DataWanted(ty) => {
            return data_form(&ty.written);
        }
        Problem::BareDatatype(_) => format!("write `{written}<..>`"),
        Problem::Undefined(_) if after.starts_with("<-") => {
            format!("to name an action's result, give its type: `{written}: T <- action`")
        }
        _ => return None,
    })
}

/// What serves in the place of a type that is not `Data`.
fn data_form(ty: &str) -> Option<String> {
    match ty.split_once(" & ") {
        Some((first, second)) if !is_read(ty) && first.matches('<').count() == first.matches('>').count() => {
            let both =
                if second.contains(" & ") { "Both<A, B>".to_owned() } else { format!("Both<{first}, {second}>") };
            Some(format!(
                "a pair is never `Data`: use `{both}`, built by `Both{{a, b}}`, or declare a record that `is Data`"
            ))
        }
        _ => None,
    }
}

const TAKE_APART: &str = "a read gives the view back beside its answer, so take the pair apart first: `(a, x) = a[i]`";

/// Whether a type is that of a view and something else.
fn is_read(ty: &str) -> bool {
    VIEWS.iter().any(|view| ty.starts_with(view)) && ty.contains("> & ")
}

fn mismatch(expected: &str, found: &str, written: &str) -> Option<String> {
    let value = if written.len() <= 30 { written } else { ".." };
    if numeric(found).is_some() {
        let function = match expected {
            "String" => format!("{found}.show"),
            _ if numeric(expected).is_none() => return None,
            _ if found == "Nat" => format!("{expected}.from_nat"),
            _ => format!("{found}.to_{}", expected.to_lowercase()),
        };
        return Some(format!("nothing converts by itself: write `{function}({value})`"));
    }
    if is_read(found) && !is_read(expected) {
        return Some(TAKE_APART.into());
    }
    match [expected, found].map(|ty| ty.strip_prefix("IO(").and_then(|rest| rest.strip_suffix(')'))) {
        [Some(wanted), Some(given)] if given.starts_with("Result<") && !wanted.starts_with("Result<") => {
            return Some(format!("this action can fail: match on its `Result`, or write `IO.try({wanted}, {value})`"));
        }
        [Some("Unit"), Some(given)] => return Some(format!("to run it for its result, write `x: {given} <- {value}`")),
        [None, Some(given)] if given == expected => {
            return Some(format!("this is an action; in a `do` block, `x: {given} <- {value}` runs it"));
        }
        [Some(wanted), None] if wanted == found => {
            return Some(format!(
                "make it an action: `return {value}` in a `do` block, or `IO.pure({wanted}, {value})`"
            ));
        }
        _ => {}
    }
    if expected.trim_start_matches('+') == found.trim_start_matches('+') && expected != found {
        return Some("with a `+` the type is `Data`, and without one it is not; declare both alike".into());
    }
    let converts = |(from, to, _): &&(&str, &str, &str)| {
        found.strip_prefix(from).is_some_and(|cells| Some(cells) == expected.strip_prefix(to))
    };
    let (from, _, function) = CONVERSIONS.iter().find(converts)?;
    Some(format!("convert it with `{function}`, or use the functions under `{}.`", from.trim_end_matches('<')))
}

/// The type of this name, if its literals are digits, and their suffix.
fn numeric(ty: &str) -> Option<(Number, &'static str)> {
    let number = Number::ALL.into_iter().find(|number| number.type_name() == ty)?;
    Some((number, number.suffix()?))
}

/// The same number as a literal of the expected type, if that type has it.
fn literal(expected: &str, found: &str, written: &str) -> Option<String> {
    let ((number, suffix), digits) = (numeric(expected)?, written.strip_suffix(numeric(found)?.1)?);
    let point = if matches!(number, Number::F32 | Number::F64) && !digits.contains('.') { ".0" } else { "" };
    number.read(digits).ok()?;
    Some(format!("as a literal of type `{expected}`, it is written `{digits}{point}{suffix}`"))
}
