//! The ways in which a run can go wrong.

use crate::machine::state::Cause;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program stopped itself: an overflow, an ill-shaped array, no memory left.
    #[error("{0}")]
    FailStop(String),
    /// The program is larger than a back end can represent.
    #[error("{0}")]
    Limit(String),
    /// The system has no C compiler, so there can be no fused rules.
    #[error("{0}")]
    NoCompiler(String),
    /// A compiler, a driver or the system refused.
    #[error("{0}")]
    Platform(String),
}

impl Error {
    pub(crate) fn from_cause(cause: Cause, [first, second]: [u64; 2]) -> Error {
        Error::FailStop(match cause {
            Cause::NatOverflow => "a Nat past the largest immediate 2^48-1".into(),
            Cause::ArrayTooDeep => "an array past the deepest block class 31".into(),
            Cause::UnequalHalves => format!("runtime fail-stop: the halves of a node have {first} and {second} cells"),
            Cause::ArrayTooLong => "runtime fail-stop: a node would have more than 2^31 cells".into(),
            Cause::HalvesOfOneCell => "runtime fail-stop: an array of one cell has no halves".into(),
            Cause::Unreachable => "runtime fail-stop: a match has no case for its value".into(),
            Cause::StackOverflow => "memory fault (machine stack overflow?)".into(),
            Cause::OutOfMemory => format!("out of memory: no room for {first} more bytes (see --max-memory)"),
            Cause::NoRule => "runtime fail-stop: an agent met a value of the wrong type".into(),
        })
    }

    /// The fail-stop whose [`Cause`] has this number, if any has.
    pub(crate) fn from_code(code: u64, details: [u64; 2]) -> Option<Error> {
        use Cause::*;
        let arrays = [ArrayTooDeep, UnequalHalves, ArrayTooLong, HalvesOfOneCell];
        let mut causes = arrays.into_iter().chain([NatOverflow, Unreachable, StackOverflow, OutOfMemory, NoRule]);
        (code != 0).then(|| Error::from_cause(causes.find(|&cause| cause as u64 == code).unwrap_or(NoRule), details))
    }

    pub(crate) fn platform(error: impl std::fmt::Display) -> Error {
        Error::Platform(error.to_string())
    }
}
