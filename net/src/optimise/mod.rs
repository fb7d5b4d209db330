//! From the nets that lowering makes to those that the back ends run.

mod borrow;
mod computed;
mod constants;
mod empty;
mod fold;
mod fusion;
mod given_back;
mod guard;
mod lengths;
mod loops;
mod models;
mod offload;
mod prune;
mod raise;
mod ranges;
mod rebuilt;
mod sanitize;
mod share;
mod simplify;
mod speculate;
mod thread;
mod trees;
mod unbox;
mod unroll;
mod uses;

pub(crate) use loops::name_loops;
pub(crate) use models::add_models;
pub use sanitize::sanitize;

use crate::{Book, Invalid, Origin, Program};

struct Pass {
    name: &'static str,
    run: fn(&mut Book),
    /// Whether each wire has exactly one consumer afterwards.
    linear: bool,
}

const PASSES: [Pass; 16] = [
    Pass { name: "offload", run: offload::keep_aliases_together, linear: false },
    Pass { name: "ranges", run: ranges::make_loops, linear: false },
    Pass { name: "simplify", run: simplify_in_rounds, linear: false },
    Pass { name: "loops", run: find_and_fuse_loops, linear: false },
    Pass { name: "masks", run: lengths::write_out_masks, linear: false },
    Pass { name: "speculate", run: speculate::read_ahead, linear: false },
    Pass { name: "empty", run: empty::skip_empty_loops, linear: false },
    Pass { name: "copies", run: offload::allow_for_copies, linear: false },
    Pass { name: "prune", run: prune::drop_unreachable_defs, linear: false },
    Pass { name: "unbox", run: unbox::unbox_fields, linear: false },
    Pass { name: "borrow", run: borrow::borrow_readers, linear: false },
    Pass { name: "prune copies", run: prune::drop_unreachable_defs, linear: false },
    Pass { name: "share", run: share::add_dups_and_erasers, linear: true },
    Pass { name: "models", run: add_models, linear: true },
    Pass { name: "renumber", run: prune::renumber_wires, linear: true },
    Pass { name: "name loops", run: name_loops, linear: true },
];

/// Optimises a Book in which a wire may have any number of consumers, and makes it linear.
pub fn optimise(mut book: Book) -> Result<Program, Invalid> {
    book.check_limits()?;
    assert_valid(&book, "lowering", false);
    for pass in PASSES {
        (pass.run)(&mut book);
        assert_valid(&book, pass.name, pass.linear);
    }
    book.check_limits()?;
    Ok(Program::Compiled(book))
}

/// What changes a definition's parameters or results gives the simplifier more to do, and the other way round.
fn simplify_in_rounds(book: &mut Book) {
    /// A loop of actions takes three: for its caller, for its own call, and for the lambda between them.
    const MOST_ROUNDS: usize = 4;
    let mut raised = raise::Raised::default();
    checked(book, "simplify", |book| simplify::simplify(book, &[]));
    for _ in 0..MOST_ROUNDS {
        let dropped = checked(book, "given_back", given_back::drop_results_given_back);
        // `raise` copies agents into arms with their wires as they are, and leaves the renaming to the simplifier.
        if !(dropped | raised.raise_calls(book) | !unroll::unroll_short_loops(book).is_empty()) {
            break;
        }
        checked(book, "raise, unroll and simplify", |book| simplify::simplify(book, &raised.new_loops));
    }
}

/// Each of these passes gives the others more to do, once the simplifier has been over what it left.
fn find_and_fuse_loops(book: &mut Book) {
    /// A nest takes three or four for each level.
    const MOST_ROUNDS: usize = 32;
    let (mut fusion, mut trees) = (fusion::Fusion::new(book), trees::Trees::default());
    let mut simplifier = simplify::Simplifier::default();
    for _ in 0..MOST_ROUNDS {
        let old = prune::keep_reachable_defs(book);
        trees.rename(&old);
        simplifier.rename(&old);
        let (mut lengths, mut changed) = checked(book, "lengths", lengths::fold_lengths);
        if changed.is_empty() {
            changed = checked(book, "fusion", |book| fusion.improve(book, &lengths));
        }
        changed.extend(checked(book, "constants", constants::drop_constant_params));
        changed.extend(checked(book, "unroll", unroll::unroll_short_loops));
        // A tree comes last, when as much as can be is known of its arguments.
        if changed.is_empty() {
            changed = checked(book, "trees", |book| trees.make_loops(book, &mut lengths));
        }
        if changed.is_empty() {
            changed = checked(book, "neighbours", |book| fusion.merge_neighbours(book, &lengths));
        }
        if changed.is_empty() {
            break;
        }
        simplifier.unsettle(&changed);
        checked(book, "simplify", |book| simplifier.run(book, &[]));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    book.remarks.retain(|&remark| remark.origin != Origin::default() && seen.insert(remark));
}

/// Runs one pass of a round.
fn checked<T>(book: &mut Book, name: &str, pass: impl FnOnce(&mut Book) -> T) -> T {
    let outcome = pass(book);
    assert_valid(book, name, false);
    outcome
}

fn assert_valid(book: &Book, after: &str, linear: bool) {
    if cfg!(debug_assertions)
        && let Err(invalid) = book.validate(linear)
    {
        panic!("after {after}: {invalid}\n{book}");
    }
}
