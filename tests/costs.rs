//! Pins what makes data fast, by counting. Each program in `tests/costs/` repeats some work 1,024 times, and must neither
//! allocate nor update a count for each.

mod support;

use support::{promised_output, repository, run};

/// Enough for the data that a program starts with.
const SET_UP: u64 = 80;

fn is_free_of_overhead(name: &str) {
    let path = repository().join(format!("tests/costs/{name}.bend"));
    let expected = promised_output(&std::fs::read_to_string(&path).expect("the program exists"));
    let [reducer, native] = ["run-rs --sanitize", "run-c --threads 1"].map(|mode| {
        let finished = run(&format!("{mode} --stats"), &path);
        assert_eq!((finished.success(), finished.stat("live_at_exit")), (&*expected, 0), "{mode}");
        assert!(finished.stat("count_updates") <= SET_UP, "{mode}\n{}", finished.stderr);
        finished
    });
    assert!(native.stat("allocations") <= SET_UP, "{}", native.stderr);
    assert_eq!(reducer.stat("cells_copied") + native.stat("cells_copied"), 0);
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            is_free_of_overhead(stringify!($name));
        }
    )*};
}

programs! { bare_fields flat_cells generics given_back lookup maybe rebuilt shared_fork short_strings state }

/// Copying the whole each time would move about two million cells.
#[test]
fn appending_copies_each_cell_a_few_times() {
    for mode in ["run-rs", "run-c"] {
        let copied = run(&format!("{mode} --stats"), "tests/run/appends.bend").stat("cells_copied");
        assert!(copied < 30_000, "{mode}: {copied}");
    }
}

/// Without this, counters that never moved would pass every test above.
#[test]
fn shared_data_is_copied_and_counted() {
    let finished = run("run-c --threads 1 --stats", "tests/costs/shared_update.bend");
    assert_eq!(finished.success(), "6144\n");
    assert!(finished.stat("allocations") >= 3 * 1024 - SET_UP, "{}", finished.stderr);
    assert!(finished.stat("count_updates") >= 1024, "{}", finished.stderr);
}

/// The function of the generated C whose name has both parts.
fn function<'a>(c: &'a str, prefix: &str, def: &str) -> &'a str {
    let is_wanted = |text: &&str| {
        let head = text.lines().next().unwrap_or_default();
        head.ends_with('{') && head.contains(&format!(" {prefix}")) && head.contains(&format!("_{def}("))
    };
    c.split("\n\n").find(is_wanted).unwrap_or_else(|| panic!("there is no {prefix} for {def}"))
}

#[test]
fn a_tree_that_is_never_shared_is_rebuilt_without_counts_or_stores() {
    let c = run("gen-c", "bench/programs/bitonic.bend");
    let exchange = function(c.success(), "placed_rule", "exchange");
    assert!(!exchange.contains("unshare") && !exchange.contains("set_field"), "{exchange}");

    let c = run("gen-c", "tests/run/rebuilt_trees.bend");
    assert_eq!(function(c.success(), "placed_rule", "order").matches("unshare_at").count(), 2);
}

#[test]
fn an_update_goes_down_a_tree_without_a_branch() {
    let c = run("gen-c", "tests/run/descents.bend");
    let ways_round = |def| function(c.success(), "rule", def).matches("continue;").count();
    assert_eq!(["mark", "skew"].map(ways_round), [1, 2]);
}

#[test]
fn the_last_branch_of_a_sum_is_a_loop() {
    let c = run("gen-c", "bench/programs/queens.bend");
    let solutions = function(c.success(), "rule", "solutions");
    assert!(solutions.matches("_solutions(m,").count() == 1 && solutions.contains("continue;"), "{solutions}");
}
