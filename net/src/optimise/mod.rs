//! From the nets that lowering makes to those that the back ends run.

mod borrow;
mod computed;
mod constants;
mod given_back;
mod offload;
mod prune;
mod raise;
mod rebuilt;
mod sanitize;
mod share;
mod simplify;
mod thread;
mod unroll;
mod uses;

pub use sanitize::sanitize;

use crate::{Book, Invalid, Program};

struct Pass {
    name: &'static str,
    run: fn(&mut Book),
    /// Whether each wire has exactly one consumer afterwards.
    linear: bool,
}

const PASSES: [Pass; 7] = [
    Pass { name: "offload", run: offload::allow_for_copies, linear: false },
    Pass { name: "simplify", run: simplify_in_rounds, linear: false },
    Pass { name: "prune", run: prune::drop_unreachable_defs, linear: false },
    Pass { name: "borrow", run: borrow::borrow_readers, linear: false },
    Pass { name: "prune copies", run: prune::drop_unreachable_defs, linear: false },
    Pass { name: "share", run: share::add_dups_and_erasers, linear: true },
    Pass { name: "renumber", run: prune::renumber_wires, linear: true },
];

/// Optimises a Book in which a wire may have any number of consumers, and makes it linear.
pub fn optimise(mut book: Book) -> Result<Program, Invalid> {
    book.check_limits()?;
    assert_valid(&book, "lowering", false);
    for pass in PASSES {
        (pass.run)(&mut book);
        assert_valid(&book, pass.name, pass.linear);
    }
    Ok(Program::Compiled(book))
}

/// What changes a definition's parameters or results gives the simplifier more to do, and the other way round.
fn simplify_in_rounds(book: &mut Book) {
    /// A loop of actions takes three: for its caller, for its own call, and for the lambda between them.
    const MOST_ROUNDS: usize = 4;
    let mut raised = raise::Raised::default();
    simplify::simplify(book, &[]);
    for _ in 0..MOST_ROUNDS {
        if !(given_back::drop_results_given_back(book) | raised.raise_calls(book) | unroll::unroll_short_loops(book)) {
            break;
        }
        simplify::simplify(book, &raised.new_loops);
    }
    // Each round may fold constants into new ones, which the next passes on.
    for _ in 0..MOST_ROUNDS {
        if !(constants::drop_constant_params(book) | unroll::unroll_short_loops(book)) {
            break;
        }
        simplify::simplify(book, &[]);
    }
}

fn assert_valid(book: &Book, after: &str, linear: bool) {
    if cfg!(debug_assertions)
        && let Err(invalid) = book.validate(linear)
    {
        panic!("after {after}: {invalid}\n{book}");
    }
}
