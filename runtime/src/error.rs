//! The ways in which a run can go wrong.

use bend_machine::state::Cause;
use bend_net::message::fill;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The program stopped itself: an overflow, an ill-shaped array, no memory left.
    #[error("{0}")]
    FailStop(String),
    /// The program is larger than a back end can represent.
    #[error("{0}")]
    Limit(String),
    /// A compiler or a driver is missing, or one of them or the system refused.
    #[error("{0}")]
    Platform(String),
    /// The caller asked for a call to stop.
    #[error("the call was interrupted")]
    Interrupted,
}

fn cells(count: u64) -> String {
    match count {
        1 => "1 cell".into(),
        u64::MAX => "2^64 cells or more".into(),
        _ => format!("{count} cells"),
    }
}

impl Error {
    pub fn from_cause(cause: Cause, [first, second]: [u64; 2]) -> Error {
        let (a, b) = (cells(first), cells(second));
        let stop = |reason: &str| format!("runtime fail-stop: {reason}");
        let false_fact = |reason: &str| format!("an ownership fact is false: {reason}");
        Error::FailStop(match cause {
            Cause::NatOverflow => "a Nat past the largest immediate 2^48-1".into(),
            Cause::ArrayTooDeep => "an array past the deepest block class 31".into(),
            Cause::StackOverflow => "memory fault (machine stack overflow?)".into(),
            Cause::OutOfMemory => format!("out of memory: no room for {first} more bytes (see --max-memory)"),
            Cause::Unreachable => stop("a match has no case for its value"),
            Cause::NoRule => stop("an agent met a value of the wrong type"),
            Cause::TooManyCells => stop("no memory holds a tensor of more than 2^48 cells"),
            Cause::IndexOutside => stop(&format!("index {first} is outside an extent of {second}")),
            Cause::Stated => stop("the program stopped itself"),
            Cause::TraceOnDevice => stop("a call that is marked for the device cannot trace"),
            Cause::HalvesOfOneCell => stop("an array of one cell has no halves"),
            Cause::SplitOutside => {
                stop(&format!("cannot split an extent of {first} at {second}, which is past its end"))
            }
            Cause::UnequalHalves => stop(&format!("the halves of a node have {a} and {b}")),
            Cause::ShapesDiffer => stop(&format!(
                "the shapes differ: on axis {first}, an extent of {} meets one of {}",
                second >> 32,
                second as u32
            )),
            Cause::JoinTooLong => stop(&format!("a join would have an extent of {first}, and the most is {second}")),
            Cause::CountsDiffer => stop(&format!("cannot give {a} a shape that has {b}")),
            Cause::PartOutlivesCall => stop("cannot put cells in the place of a part that something still holds"),
            Cause::NotAPowerOfTwo => stop(&format!("an array's length is a power of two, and this slice has {a}")),
            Cause::PartsLieApart => false_fact("the sides of a join are not neighbours, or a part came back elsewhere"),
            Cause::SurvivingReader => false_fact("a reader outlives its loan"),
            Cause::SharedNode => false_fact("a node that should have one holder has another"),
            Cause::OverlappingViews => false_fact(&format!("a fork is given overlapping views, of {a} and {b}")),
        })
    }

    /// A fail-stop in the program's own words.
    pub fn stated(words: &str) -> Error {
        Error::FailStop(format!("runtime fail-stop: {words}"))
    }

    /// The fail-stop that a machine reports, with its place.
    pub fn reported(cause: Cause, details: [u64; 2], sites: &[String], site: u64) -> Error {
        let [first, second] = details;
        let message = (first as u32 as usize).checked_sub(1).and_then(|index| sites.get(index));
        let error = match message.filter(|_| cause == Cause::Stated) {
            Some(message) => {
                Error::stated(&fill(message, [(first >> 32) as u32, second as u32, (second >> 32) as u32]))
            }
            None => Error::from_cause(cause, details),
        };
        error.at(sites, site)
    }

    /// The same, if any [`Cause`] has this number.
    pub fn from_code(code: u64, details: [u64; 2], sites: &[String], site: u64) -> Option<Error> {
        Cause::from_repr(code as u32).map(|cause| Error::reported(cause, details, sites, site))
    }

    /// Adds the place in the source that a machine's `site` names.
    pub fn at(self, sites: &[String], site: u64) -> Error {
        match site.checked_sub(1).and_then(|index| sites.get(index as usize)) {
            Some(place) => Error::FailStop(format!("{self}, at {place}")),
            None => self,
        }
    }

    pub fn platform(error: impl std::fmt::Display) -> Error {
        Error::Platform(error.to_string())
    }
}
