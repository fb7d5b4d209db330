//! The machine code that NVRTC makes of a program's kernels for sm_90, as `nvdisasm` prints it.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use bend_toolchain::nvrtc;

use super::support::{Finished, run};

/// Its code is given as opcodes.
#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub registers: u32,
    /// In bytes, spills included.
    pub stack: u32,
    pub code: Vec<String>,
    pub loops: Vec<Vec<String>>,
}

impl Kernel {
    /// The one with most loads.
    pub fn hottest_loop(&self) -> &[String] {
        self.loops.iter().max_by_key(|code| count(code, "LDG")).expect("it has a loop")
    }
}

pub fn count(code: &[String], opcode: &str) -> usize {
    code.iter().filter(|own| *own == opcode).count()
}

pub fn named<'a>(kernels: &'a [Kernel], def: &str) -> Vec<&'a Kernel> {
    let found: Vec<_> = kernels.iter().filter(|kernel| kernel.name.ends_with(&format!("_of_{def}"))).collect();
    assert!(!found.is_empty(), "there is no kernel of `{def}`");
    found
}

/// Those of some programs of the benchmark. PyPI puts `nvdisasm` beside the folder that `BEND_NVRTC` names.
pub fn of<const N: usize>(programs: [&str; N]) -> [Vec<Kernel>; N] {
    let folder = std::env::var_os("BEND_NVRTC").expect("BEND_NVRTC is set");
    programs.map(|name| {
        let compiled = nvrtc::compile(run("gen-cu", format!("bench/programs/{name}.bend")).success(), 90).unwrap();
        let cubin = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.cubin", name.replace('/', "_")));
        std::fs::write(&cubin, &compiled.cubin).unwrap();
        let listing = Finished::of(Command::new(Path::new(&folder).join("../bin/nvdisasm")).arg("-c").arg(cubin));
        listing.success().split("\n.text.").skip(1).map(|section| read(section, &compiled.log)).collect()
    })
}

fn read(section: &str, log: &str) -> Kernel {
    let (name, listing) = section.split_once(':').unwrap();
    let (mut code, mut labels, mut loops) = (Vec::new(), HashMap::new(), Vec::new());
    for line in listing.lines().take_while(|line| !line.starts_with("//-")) {
        if let Some(label) = line.strip_suffix(':') {
            labels.insert(label, code.len());
        }
        let Some((_, instruction)) = line.trim_start().strip_prefix("/*").and_then(|rest| rest.split_once("*/")) else {
            continue;
        };
        let opcode = instruction
            .split_whitespace()
            .find(|word| !word.starts_with('@'))
            .unwrap()
            .split(['.', ';'])
            .next()
            .unwrap();
        code.extend((opcode != "NOP").then(|| opcode.to_owned()));
        let target = instruction.split(['(', ')']).nth(1).and_then(|label| labels.get(label));
        // A kernel ends in a branch to itself.
        loops.extend(
            target.filter(|&&start| opcode == "BRA" && start + 1 < code.len()).map(|&start| code[start..].to_vec()),
        );
    }
    let figures = log.split_once(&format!("properties for {name}\n")).unwrap().1;
    let before =
        |unit: &str| figures.split_once(unit).unwrap().0.split_whitespace().next_back().unwrap().parse().unwrap();
    Kernel { name: name.into(), registers: before("registers"), stack: before("bytes stack"), code, loops }
}
