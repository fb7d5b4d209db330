//! The processors that fused rules can be built for.

use bend_codegen::Target;

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Processor {
    /// Any of this architecture.
    Baseline,
    /// An x86-64 with AVX2 and FMA, as nearly all since 2015 are.
    Wide,
    /// One like that which built them.
    Native,
}

impl Processor {
    /// What a portable executable carries, the best first.
    pub const PORTABLE: &[Processor] =
        if cfg!(target_arch = "x86_64") { &[Processor::Wide, Processor::Baseline] } else { &[Processor::Baseline] };

    pub fn flags(self) -> &'static [&'static str] {
        match (self, cfg!(target_arch = "aarch64")) {
            (Processor::Native, true) => &["-mcpu=native"],
            (Processor::Native, false) => &["-march=native"],
            (Processor::Wide, _) => &["-march=x86-64", "-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mlzcnt", "-mpopcnt"],
            // Some systems' compilers assume more than this unless they are told.
            (Processor::Baseline, _) if cfg!(target_arch = "x86_64") => &["-march=x86-64"],
            (Processor::Baseline, _) => &[],
        }
    }

    pub fn target(self) -> Target {
        match self {
            Processor::Baseline if cfg!(target_arch = "aarch64") => Target::NEON,
            Processor::Baseline => Target::PORTABLE,
            Processor::Wide => Target::AVX2,
            Processor::Native if let Some(target) = chosen_target() => target,
            Processor::Native => {
                let best = Processor::PORTABLE.iter().find(|processor| processor.is_present());
                let vectors =
                    if has_avx512() { Target::AVX512 } else { best.map_or(Target::PORTABLE, |it| it.target()) };
                let size = |bytes: Option<usize>, usual| bytes.map_or(usual, |bytes| bytes as u32);
                Target {
                    first_cache_bytes: size(cache_size::l1_cache_size(), vectors.first_cache_bytes),
                    second_cache_bytes: size(cache_size::l2_cache_size(), vectors.second_cache_bytes),
                    ..vectors
                }
            }
        }
    }

    /// Whether this machine may run what was built for it. `Native` is the user's own promise.
    pub fn is_present(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if self == Processor::Wide {
            use std::arch::is_x86_feature_detected as has;
            return has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
        }
        true
    }
}

/// For tests: the C compiler divides vectors that are wider than the machine's, so any target's loops run anywhere.
fn chosen_target() -> Option<Target> {
    let name = std::env::var("BEND_TARGET").ok()?;
    let targets = [("portable", Target::PORTABLE), ("avx2", Target::AVX2), ("avx512", Target::AVX512)];
    targets.into_iter().find(|(known, _)| *known == name).map(|(_, target)| target)
}

fn has_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
