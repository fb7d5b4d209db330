//! A run as one of several ranks.

use bend_io::Console;
use bend_net::Program;
use bend_ranks::Ranks;
use bend_runtime::Error;

use crate::{Options, Outcome};

/// A program that has no effect on ranks is left alone, whoever has started it.
pub fn join(program: &Program, options: &Options, console: &Console) -> Result<Ranks, Error> {
    let Some(book) = program.book().filter(|book| bend_io::uses_ranks(book)) else { return Ok(Ranks::default()) };
    let (console, arguments) = (console.clone(), options.arguments.get(1..));
    Ranks::join(|| (book.to_string(), arguments), move || _ = console.flush()).map_err(Error::platform)
}

/// If there are several ranks, an error ends them all and this does not return.
pub fn leave(ranks: &Ranks, outcome: Result<Outcome, Error>) -> Result<Outcome, Error> {
    let left = outcome.and_then(|mut outcome| {
        ranks.leave().map_err(|error| Error::stated(&error.to_string()))?;
        outcome.stats.extra.extend(ranks.stats());
        Ok(outcome)
    });
    left.inspect_err(|error| ranks.fail(1, &format!("bend: rank {} of {}: {error}", ranks.rank(), ranks.size())))
}
