//! Pins what makes data fast, by counting. Each program in `tests/costs/` repeats some work 1,024 times, and must neither
//! allocate nor update a count for each.

mod support;

use bend_codegen::ir::{Op, Routine};
use support::{all, function, ir, promised_output, repository, run};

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

#[test]
fn a_tree_that_is_never_shared_is_rebuilt_without_counts_or_stores() {
    let calls = |program, def, routine| {
        all(&function(&ir("gen-ir", program), "rule", def).body, |inst| inst.op == Op::Routine(routine)).len()
    };
    for routine in [Routine::Unshare, Routine::UnshareAt, Routine::SetField] {
        assert_eq!(calls("bench/programs/bitonic.bend", "exchange", routine), 0, "{routine}");
    }
    assert_eq!(calls("tests/run/rebuilt_trees.bend", "order", Routine::UnshareAt), 2);
}

#[test]
fn the_last_branch_of_a_sum_is_a_loop() {
    let module = ir("gen-ir", "bench/programs/queens.bend");
    let [repeat] = all(&function(&module, "rule", "solutions").body, |inst| inst.op == Op::Loop)[..] else { panic!() };
    assert_eq!(all(&repeat.regions[0], |inst| matches!(inst.op, Op::Call(_))).len(), 1);
}

/// Each list, tree and string takes 1,024 nodes, and so do a list's pairs. A box for each number would add 3,072.
#[test]
fn wide_numbers_and_characters_are_packed() {
    for (name, most) in [("packed_lists", 6 * 1024 + SET_UP), ("unboxed", 6 * 1024 + SET_UP), ("wide_edges", u64::MAX)]
    {
        let path = repository().join(format!("tests/costs/{name}.bend"));
        let source = std::fs::read_to_string(&path).expect("the program exists");
        run("run-rs --stats", &path).assert_promised(&source, name);
        let native = run("run-c --threads 1 --stats", &path);
        native.assert_promised(&source, name);
        assert!(native.stat("allocations") <= most, "{}", native.stderr);
    }
}
