use bend_net::Scalar;

use super::parse;
use crate::data::Dtype;
use crate::data::encoding::Cell;

fn table<T: Cell>(scalar: Scalar, text: &str, names: &[&str]) -> Result<([u64; 2], Vec<T>), String> {
    let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    let parsed = parse(text.as_bytes(), Dtype::of(scalar as u32).unwrap(), &names).map_err(|failure| failure.text);
    parsed.map(|(shape, cells)| (shape, cells.chunks(size_of::<T>()).map(T::read).collect()))
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let texts = [
        "1.5,2\n-3,40\n",
        "x,y\n1.5,2\n-3,40",
        "\u{feff}x,y\r\n1.5,2\r\n-3,40\r\n",
        "\u{feff}1.5,2\r-3,40\r",
        "x;y\n1.5;2\n-3;40\n",
        "x;y\n1,5;2\n-3;40\n",
        "sep=;\nx;y\n1,5;2,0\n-3,0;40,0\n",
        "x\ty\n1.5\t2\n-3\t40\n",
        "x|y\n1.5|2\n-3|40\n",
        "# x y\n1.500e+00 2.000e+00\n-3.000e+00 4.000e+01\n",
        "   x    y\n 1.5    2\n  -3   40\n",
        "x, y\n1.5, 2\n-3, +40\n",
        "\"x, in m\",\"y\"\n\"1.5\",\"2\"\n\"-3\",\"40\"\n",
        "\n\nx,y\n\n1.5,2\n,\n-3,40\n,\n\n",
        "Results of 2024\nx,y\n1.5,2\n-3,40\n",
        "Results,\nExported,2024-01-31\n,\nx,y\n1.5,2\n-3,40\n",
        "Results; the second run\n\n1.5,2\n-3,40\n",
        ",x,,y,\n,1.5,,2,\n,-3,,40,\n",
    ];
    for text in texts {
        assert_eq!(table(Scalar::F32, text, &[]), Ok(([2, 2], vec![1.5f32, 2.0, -3.0, 40.0])), "{text:?}");
    }
    assert_eq!(table(Scalar::U8, "Runs of 2024\n\nmass in kg\n1\n2.0\n", &[]), Ok(([2, 1], vec![1u8, 2])));
    assert_eq!(table::<u8>(Scalar::U8, "x,y\n", &[]), Ok(([0, 2], vec![])));
    assert_eq!(table(Scalar::U64, "18446744073709551615", &[]), Ok(([1, 1], vec![u64::MAX])));
    for text in ["True,FALSE\n0,1\n", "guess;true\ntrue;false\nfalse;true\n"] {
        assert_eq!(table(Scalar::Flag, text, &[]), Ok(([2, 2], vec![1u8, 0, 0, 1])), "{text:?}");
    }
    let people = "People\nname,2020,age\n\"Doe, J\",1,31\nAda; Lovelace,,36\n";
    assert_eq!(table(Scalar::U8, people, &["age"]), Ok(([2, 1], vec![31u8, 36])));
}

#[test]
fn what_is_in_doubt_is_refused_with_its_place() {
    let refused = [
        ("x,y\n1,2\n3,four\n", "line 3, column 2 (`y`): expected a number, found `four`"),
        ("x,y\r1,2\r\r3\r", "line 4, column 2 (`y`): expected a number, found an empty field"),
        ("1,two\n3,4\n", "line 1, column 2: expected a number, found `two`"),
        ("x,y\n1,two\n3,4\n", "line 2, column 2 (`y`): expected a number, found `two`"),
        ("x,y\n\n1,two\n\n3,4\n", "line 3, column 2 (`y`): expected a number, found `two`"),
        ("NA,NA\n3,4\n", "line 1, column 1: expected a number, found `NA`; write `nan`"),
        ("#N/A,1\n3,4\n", "line 1, column 1: expected a number, found `#N/A`"),
        ("$1,$2\n3,4\n", "line 1, column 1: expected a number, found `$1`"),
        (",2\n3,4\n", "line 2, column 1: expected nothing, as in the first row, found `3`"),
        ("x\n\"\"\n1\n", "line 2, column 1 (`x`): expected a number, found an empty field"),
        ("x\nmany\n1\n", "line 2, column 1 (`x`): expected a number, found `many`"),
        (
            "name,age\nAda,36\nAlan,41\n",
            "line 2, column 1 (`name`): expected a number, found `Ada`; `Csv.read_columns`",
        ),
        ("x,y\n1,2\n3,4,5\n", "line 3, column 3: expected nothing, as in line 1, found `5`"),
        ("x\n1,5\n2,5\n", "line 2, column 2: expected nothing, as in line 1, found `5`"),
        ("\n", "expected a table, found no rows"),
        ("x;y\n1,234;5\n", "line 2, column 1 (`x`): expected a number, found `1,234`, whose comma"),
        ("x;y\n1.234;5,5\n", "line 2, column 2 (`y`): expected a number, found `5,5`, whose comma"),
        ("1,1e39\n", "line 1, column 2: expected a number that F32 holds, found `1e39`"),
        ("1\0,\0", "expected text in UTF-8, found UTF-16"),
    ];
    for (text, words) in refused {
        let outcome = table::<f32>(Scalar::F32, text, &[]);
        assert!(outcome.as_ref().is_err_and(|failure| failure.starts_with(words)), "{text:?}: {outcome:?}");
    }
    let failure = |text, names| table::<u8>(Scalar::U8, text, names).unwrap_err();
    assert_eq!(failure("1\n2.5\n", &[]), "line 2, column 1: expected a number that U8 holds, found `2.5`");
    assert_eq!(failure("Title\nx,y\n1,2\n", &["z"]), "expected a column named `z`, found `x`, `y`");
    assert_eq!(failure("x,x\n1,2\n", &["x"]), "expected one column named `x`, found several");
}
