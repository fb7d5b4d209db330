//! The modes of a thread's floating-point unit. A caller may flush subnormals or round another way, and Bend may not.

use std::arch::asm;

/// While it lasts, this thread and any that it starts compute as IEEE 754 does by default.
pub struct DefaultModes {
    before: u32,
}

impl DefaultModes {
    pub fn set() -> DefaultModes {
        let before = read();
        if before & MODES != DEFAULT {
            write(DEFAULT);
        }
        DefaultModes { before }
    }
}

impl Drop for DefaultModes {
    fn drop(&mut self) {
        if self.before & MODES != DEFAULT {
            write(self.before);
        }
    }
}

/// The other bits only record what has happened.
const MODES: u32 = if cfg!(target_arch = "x86_64") { !0x3F } else { !0 };
const DEFAULT: u32 = if cfg!(target_arch = "x86_64") { 0x1F80 } else { 0 };

fn read() -> u32 {
    let mut word = 0u64;
    // SAFETY: each only copies the register to the word.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, fpcr", inout(reg) word, options(nomem, nostack, preserves_flags));
    }
    word as u32
}

fn write(word: u32) {
    // SAFETY: the word is the one that Rust assumes, or the one that the thread came with.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack, readonly));
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) u64::from(word), options(nomem, nostack));
    }
}
