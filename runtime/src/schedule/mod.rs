//! The CPU back ends' work-stealing scheduler.
//!
//! A worker keeps its redexes in a private stack, and a fused rule runs a fork as plain calls. Work becomes public
//! only while the worker's *gate* is open, which is while its crossbeam deque holds fewer than a few tasks. Those are
//! the oldest, and so the largest. A thief reopens the gate that it steals from.

mod accelerator;
mod chunks;
mod engine;
mod evaluator;
mod floats;
mod fused;
mod gate;
mod limits;
mod memory;
#[cfg(all(test, feature = "loom"))]
mod models;
mod origin;
mod pool;
mod sleep;
mod stack;
mod summons;
mod surplus;
mod ticker;
mod worker;

pub use accelerator::{Accelerator, DEVICE_CALLBACKS, DeviceCallbacks, OpenAccelerator, Validity};
pub use engine::{Code, Engine, Settings, ShouldStop, evaluate_with};
pub(crate) use evaluator::Cpu;
pub use fused::{CALLBACKS, Callbacks, FusedRules, Rule, RuleSource};
pub use origin::current_origin;
pub use pool::DeviceCall;
pub use ticker::TICK;
