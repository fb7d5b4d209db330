//! Keeps the fail-stop of an agent that is otherwise no longer needed.

use crate::build::Build;
use crate::{Known, Net, Op, Port, Type};

/// Unless a `Bool` holds, fires the agents that `stop` adds, which must then fail.
pub fn guard(build: &mut Build, holds: Port, stop: impl FnOnce(&mut Build)) {
    let otherwise = |build: &mut Build| {
        stop(build);
        build.agent(Op::Fail, Vec::new(), &[Type::U32])
    };
    build.if_equal((holds, Known::True as u64), &[Type::U32], |_| vec![Port::u32(0)], otherwise);
}

/// Such a net is left as it is, or a guard would get a guard of its own.
pub fn only_fails(net: &Net) -> bool {
    net.agents.iter().any(|agent| agent.op == Op::Fail)
}
