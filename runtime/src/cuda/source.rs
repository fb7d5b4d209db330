//! Puts together the device code of one program.

use std::collections::BTreeSet;

use crate::assemble::assemble;
use crate::emit::{self, Target};
use crate::machine;
use crate::net::{Op, Program, ViewOp};

/// Small enough that a register-hungry kernel still fills an SM evenly.
pub const BLOCK_SIZE: u32 = 128;
pub const KERNEL: &str = "reduce";

/// The CUDA that `run-cu` compiles: the machine, the program's nets and fused rules, and the evaluator.
pub fn source(program: &Program) -> String {
    let code: Vec<_> = assemble(program).chunks(20).map(emit::number_list).collect();
    let fusable = if let Program::Compiled(book) = program { Some(book) } else { None };
    [
        &format!("#define BLOCK_SIZE {BLOCK_SIZE}\n#define USES_PRIMITIVE(index) (0{})\n", primitives(program)),
        machine::HEADER,
        &format!("// The program's nets.\nTABLE u32 CODE[] = {{\n  {}\n}};\n", code.join(",\n  ")),
        include_str!("../../cuda/device_base.cuh"),
        emit::SUPPORT,
        include_str!("../../cuda/device.cuh"),
        &fusable.map_or_else(emit::no_rules, |book| emit::rules(book, Target::Device)),
        include_str!("../../cuda/evaluator.cu"),
    ]
    .join("\n")
}

/// NVRTC's time grows faster than its input, so the evaluator keeps only the primitives that the nets use.
fn primitives(program: &Program) -> String {
    let mut used = BTreeSet::new();
    for def in program.book().iter().flat_map(|book| &book.defs) {
        def.net.visit(&mut |agent, _| {
            if let Op::Operate(prim) | Op::View(ViewOp::Update(prim)) = agent.op {
                used.insert(prim.0);
            }
        });
    }
    used.into_iter().map(|prim| format!(" || (index) == {prim}")).collect()
}
