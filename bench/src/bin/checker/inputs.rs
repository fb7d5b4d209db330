//! The generated programs. Each is one file without Base, in which every def is a law and its fill.
//!
//! They follow the descriptions of the five benchmarks that Bend 2 publishes, and are not those files.
//! The first three measure the fixed cost of a def, and the last two the evaluator.

const PRELUDE: &str = include_str!("parts/prelude.bend");

pub struct Kind {
    pub name: &'static str,
    /// The published size.
    pub groups: usize,
    group: fn(usize) -> String,
}

pub const KINDS: [Kind; 5] = [
    Kind { name: "defs", groups: 12_800, group: defs },
    Kind { name: "generics", groups: 3_200, group: generics },
    Kind { name: "proofs", groups: 3_200, group: proofs },
    Kind { name: "compute", groups: 1_600, group: compute },
    Kind { name: "trees", groups: 400, group: trees },
];

impl Kind {
    pub fn program(&self, groups: usize) -> String {
        (1..=groups).fold(PRELUDE.to_owned(), |text, number| {
            text + "\n" + &(self.group)(number).replace("$I", &number.to_string())
        })
    }
}

fn fill(part: &str, blanks: &[(&str, String)]) -> String {
    blanks.iter().fold(part.to_owned(), |text, (blank, value)| text.replace(blank, value))
}

/// One or two tiny functions, which call the group before and one far back.
fn defs(number: usize) -> String {
    let blanks = [("$NEAR", (number - 1).to_string()), ("$FAR", (number / 2).to_string())];
    let on_lists = if number.is_multiple_of(2) { include_str!("parts/defs_list.bend") } else { "" };
    fill(include_str!("parts/defs_number.bend"), &blanks) + &fill(on_lists, &blanks)
}

/// A datatype, and eight uses of generic containers nested two to five deep.
fn generics(number: usize) -> String {
    let (mut ty, mut value) = ("Item$I".to_owned(), "Small$I{}".to_owned());
    for level in 0..1 + number % 4 {
        (ty, value) = match (number + level) % 3 {
            0 => (format!("List<{ty}>"), format!("[{value}]")),
            1 => (format!("Maybe<{ty}>"), format!("Some{{{value}}}")),
            _ => (format!("Both<Nat, {ty}>"), format!("Both{{0n, {value}}}")),
        };
    }
    fill(include_str!("parts/generics.bend"), &[("$TYPE", ty), ("$VALUE", value)])
}

/// A fresh number, list or tree type, with functions and inductive proofs by rewriting.
fn proofs(number: usize) -> String {
    [
        include_str!("parts/proofs_number.bend"),
        include_str!("parts/proofs_list.bend"),
        include_str!("parts/proofs_tree.bend"),
    ][number % 3]
        .to_owned()
}

/// Two unary products that agree, with factors from 8 to 31, and a value of a computed tuple type 4 to 31 deep.
fn compute(number: usize) -> String {
    let (a, b, depth) = (8 + number % 24, 8 + number * 7 / 5 % 24, 4 + number % 28);
    let tuple = format!("{}Unit{{}}{}", "Both{0n, ".repeat(depth), "}".repeat(depth));
    let blanks = [("$A", a.to_string()), ("$B", b.to_string()), ("$DEPTH", depth.to_string()), ("$TUPLE", tuple)];
    fill(include_str!("parts/compute.bend"), &blanks)
}

/// A fold of a full tree of depth 7 to 12, and one of depth 6 to 10 against its mirror image.
fn trees(number: usize) -> String {
    fill(
        include_str!("parts/trees.bend"),
        &[("$FOLDED", (7 + number % 6).to_string()), ("$MIRRORED", (6 + number % 5).to_string())],
    )
}

#[cfg(test)]
mod tests {
    use bend_lang::{Disk, check};

    #[test]
    fn every_kind_checks() {
        let folder = tempfile::tempdir().unwrap();
        for kind in super::KINDS {
            let path = folder.path().join(kind.name).with_extension("bend");
            std::fs::write(&path, kind.program(12)).unwrap();
            check(&path, &Disk).and_then(|program| program.verdict()).unwrap();
        }
    }
}
