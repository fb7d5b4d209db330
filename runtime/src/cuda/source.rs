//! What a device is given to run one program: its source, and its nets as words.

use std::collections::BTreeSet;

use super::header::header;
use super::reserve::step_bytes;
use crate::assemble::assemble;
use bend_codegen::{Plan, SUPPORT};
use bend_machine::number::PRIMITIVES;
use bend_net::{Op, Program, ViewOp};

pub const KERNEL: &str = "reduce";

pub struct Image {
    pub source: String,
    pub code: Vec<u32>,
    /// The most that a thread allocates between two chances to stop, apart from what it has been pledged.
    pub step_bytes: u64,
    pub has_jobs: bool,
}

impl Image {
    pub fn new(program: &Program) -> Image {
        let plan = if let Program::Compiled(book) = program { Plan::new(book) } else { Plan::empty() };
        let (rules, has_jobs) = (plan.rules(), !plan.jobs.is_empty());
        let resumable = Program::Compiled(plan.book);
        let program = if let Program::Compiled(_) = program { &resumable } else { program };
        let source = [
            &format!("#define USES_PRIMITIVE(index) (0{})\n", primitives(program, &plan.is_fused)),
            &atomic_primitives(),
            &header(program),
            include_str!("../../cuda/device_base.cuh"),
            SUPPORT,
            include_str!("../../cuda/device.cuh"),
            include_str!("../../cuda/team.cuh"),
            include_str!("../../cuda/memory.cuh"),
            include_str!("../../cuda/chores.cuh"),
            include_str!("../../cuda/suspend.cuh"),
            &rules,
            include_str!("../../cuda/evaluator.cu"),
        ];
        let code = assemble(program);
        Image { source: source.join("\n"), step_bytes: step_bytes(program, &plan.is_fused, &code), code, has_jobs }
    }
}

/// The CUDA that `run-cu` compiles: the machine, the program's fused rules, and the evaluator.
pub fn source(program: &Program) -> String {
    Image::new(program).source
}

/// The reducer keeps only the primitives that it will meet.
fn primitives(program: &Program, is_fused: &[bool]) -> String {
    let mut used = BTreeSet::new();
    for (index, def) in program.book().iter().flat_map(|book| &book.defs).enumerate() {
        def.net.visit(&mut |agent, _| match agent.op {
            Op::Operate(prim) if is_fused.get(index) != Some(&true) => _ = used.insert(prim.0),
            Op::View(ViewOp::Update(prim)) => _ = used.insert(prim.0),
            _ => {}
        });
    }
    used.into_iter().map(|prim| format!(" || (index) == {prim}")).collect()
}

/// The numbers of the primitives that `device.cuh` has an atomic instruction for.
fn atomic_primitives() -> String {
    let names = ["U32_add", "U32_min", "U32_max", "U32_and", "U32_or", "U32_xor", "U32_second", "F32_add"];
    let listed = PRIMITIVES.iter().enumerate().filter(|(_, primitive)| names.contains(&primitive.c_name));
    listed.map(|(index, primitive)| format!("#define PRIMITIVE_{} {index}\n", primitive.c_name)).collect()
}
