//! The Bend front end: source text to checked definitions to nets.
//!
//! ```text
//! load -> syntax -> resolve -> check -> erase -> typed -> ownership -> specialise -> lower
//!                    |    |      |
//!                 kernel  term <- eval
//! ```
#![forbid(unsafe_code)]

mod builtin;
mod check;
mod checked;
mod diagnostic;
// Public for the language server alone: it changes as the compiler does.
#[doc(hidden)]
pub mod editor;
mod elaboration;
mod erase;
mod eval;
mod exports;
mod format;
mod kernel;
mod limits;
mod load;
mod lower;
mod number;
mod ownership;
mod resolve;
mod source;
mod specialise;
mod stack;
mod syntax;
mod term;
// Public for the tests alone: it changes as the compiler does.
#[doc(hidden)]
pub mod typed;

pub use checked::{Checked, Main, check, check_base, check_to_run};
pub use diagnostic::{Colour, Failure};
pub use exports::Unexported;
pub use format::format;
pub use load::base_text;
pub use ownership::Report;
pub use source::{Disk, Sources};
