//! The programs of `tests/run/` that split slices and tiles: their expected values follow from plain loops or from
//! the checker's model, and they need no `@unsafe`.

mod support;

use support::{promised_output, repository, run, scratch};

fn source(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("tests/run/{name}.bend"))).unwrap()
}

/// The program passes `bend check`, and its `#|` lines are `output`.
#[track_caller]
fn assert_promises(name: &str, output: &str) {
    assert_eq!(promised_output(&source(name)), output);
    assert!(run("check", format!("tests/run/{name}.bend")).success().contains("ALL PROOFS CHECK"));
}

fn sample(length: usize, seed: usize) -> Vec<f32> {
    (0..length).map(|i| ((i * seed + 11) % 1009) as f32 / 97.0 - 5.0).collect()
}

fn digest(cells: &[f32]) -> u32 {
    cells.iter().fold(0u32, |hash, cell| hash.wrapping_mul(31).wrapping_add(cell.to_bits()))
}

fn product(rows: usize, inner: usize, columns: usize) -> String {
    let (a, b) = (sample(rows * inner, 37), sample(inner * columns, 101));
    let cell = |row, column| (0..inner).fold(0.0, |sum, k| sum + a[row * inner + k] * b[k * columns + column]);
    let c: Vec<f32> = (0..rows * columns).map(|index| cell(index / columns, index % columns)).collect();
    format!("{}\n", digest(&c))
}

#[test]
fn the_products_promise_what_plain_loops_give() {
    assert_promises("product_rows", &product(100, 784, 128));
    assert_promises("product_columns", &product(3, 24, 1001));
    assert_promises("product_tiles", &product(37, 19, 50));
}

#[test]
fn the_softmax_promises_what_plain_loops_give() {
    let (mut cells, mut totals) = (sample(45 * 77, 37), Vec::new());
    for row in cells.chunks_mut(77) {
        let most = row.iter().copied().fold(f32::MIN, f32::max);
        row.iter_mut().for_each(|cell| *cell = f64::from(*cell - most).exp() as f32);
        let total = row.iter().fold(0.0, |total, weight| total + weight);
        row.iter_mut().for_each(|weight| *weight /= total);
        totals.push(total);
    }
    assert_promises("softmax", &format!("({}, {})\n", digest(&cells), digest(&totals)));
}

#[test]
fn the_quicksort_promises_what_a_library_sort_gives() {
    let mut keys = sample(3001, 389);
    keys.sort_by(f32::total_cmp);
    assert_promises("quicksort", &format!("{}\n", digest(&keys)));
}

#[test]
fn the_operations_promise_what_their_models_are_proved_to_give() {
    for name in ["slices", "tiles"] {
        let source = source(name);
        let claims = source.lines().filter_map(|line| line.strip_suffix("\" : String}: {==}")?.split_once("() == \""));
        assert_promises(name, &claims.flat_map(|(_, value)| [value, "\n"]).collect::<String>());
    }
}

#[test]
fn the_proved_kernel_promises_what_a_plain_loop_gives() {
    assert_promises("proved_kernel", &format!("{:?}\n", (0..16).map(|x| x * 3 + 1).collect::<Vec<_>>()));
}

#[test]
fn a_wrong_kernel_fails_its_proof() {
    let source = source("proved_kernel");
    let mistakes = [
        ("Array.node(U32, left, right)", "Array.node(U32, right, left)"),
        ("kernel(p, low) kernel(p, high)", "kernel(p, low) high"),
        ("kernel(p, low) kernel(p, high)", "kernel(p, sweep(low)) kernel(p, high)"),
        ("case 0n: sweep(a)", "case 0n: a"),
    ];
    for (right, wrong) in mistakes {
        assert_eq!(source.matches(right).count(), 1, "{right}");
        let edited = source.replace(right, wrong);
        let checked = run("check", scratch("wrong_kernel.bend", &edited));
        assert!(checked.status == Some(1) && checked.stderr.contains("SOME PROOFS FAIL"), "{wrong}: {checked:?}");

        // It is the proof that fails: the kernel is still well typed.
        let (program, _) = edited.split_once("# The proof.").expect("the proof has its heading");
        assert!(run("check", scratch("wrong_kernel.bend", program)).success().contains("ALL PROOFS CHECK"));
    }
}
