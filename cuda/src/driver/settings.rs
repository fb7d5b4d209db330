//! The environment variables that tune a device.

use std::ops::RangeInclusive;

use super::{EmulatorSettings, Error};

/// The nanoseconds after which a launch ends with its current phase, from `BEND_LAUNCH_MS`. Zero there is no limit.
pub fn launch_budget() -> Result<u64, Error> {
    /// Far below the seconds after which a card that drives a display kills a launch, and far above a launch's cost.
    const DEFAULT_MS: u64 = 200;
    let milliseconds = setting(environment, "BEND_LAUNCH_MS", 0..=u32::MAX.into(), DEFAULT_MS)?;
    Ok(if milliseconds == 0 { u64::MAX } else { milliseconds * 1_000_000 })
}

/// The most blocks that the grid may have, from `BEND_BLOCKS`.
pub fn block_limit() -> Result<u64, Error> {
    setting(environment, "BEND_BLOCKS", 1..=u32::MAX.into(), u64::MAX)
}

/// Whether every program is to run in the net evaluator, from `BEND_EVALUATOR`.
pub fn always_evaluates() -> Result<bool, Error> {
    Ok(setting(environment, "BEND_EVALUATOR", 0..=1, 0)? == 1)
}

/// The line of CUDA that limits the cells which a thread of a bulk operation takes at once, if `BEND_CHUNK` is set.
pub fn chunk_limit() -> Result<String, Error> {
    let most = setting(environment, "BEND_CHUNK", 1..=32, 0)?;
    Ok(if most == 0 { String::new() } else { format!("#define CHUNK_LIMIT {most}\n") })
}

pub(super) fn environment(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

fn setting(
    variable: impl Fn(&str) -> Option<String>,
    name: &'static str,
    range: RangeInclusive<u64>,
    default: u64,
) -> Result<u64, Error> {
    let Some(value) = variable(name).filter(|value| !value.is_empty()) else { return Ok(default) };
    let parsed = value.parse().ok().filter(|number| range.contains(number));
    parsed.ok_or(Error::Setting { name, value, least: *range.start(), most: *range.end() })
}

pub(super) fn emulator_from(variable: impl Fn(&str) -> Option<String>) -> Result<EmulatorSettings, Error> {
    let EmulatorSettings { blocks, seed } = EmulatorSettings::default();
    let blocks = setting(&variable, "BEND_EMULATOR_BLOCKS", 1..=EmulatorSettings::MAX_BLOCKS.into(), blocks.into())?;
    Ok(EmulatorSettings { blocks: blocks as u32, seed: setting(&variable, "BEND_EMULATOR_SEED", 0..=u64::MAX, seed)? })
}
