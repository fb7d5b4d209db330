//! The source of the cooperative kernel that reduces nets on a device.

mod header;

use bend_machine::number::PRIMITIVES;
use bend_net::Program;

use crate::primitives::used_primitives;
use crate::{Plan, SUPPORT};

/// The net evaluator, generated for one program.
pub struct EvaluatorSource {
    pub text: String,
    /// The program with the definitions that yielding rules resume at, unless it has no fused rules.
    pub resumable: Option<Program>,
    /// For each definition of that.
    pub is_fused: Vec<bool>,
    pub has_jobs: bool,
}

impl EvaluatorSource {
    pub const KERNEL: &str = "reduce";

    pub fn new(program: &Program) -> EvaluatorSource {
        let plan = if let Program::Compiled(book) = program { Plan::new(book) } else { Plan::empty() };
        let (rules, has_jobs) = (plan.rules(), !plan.jobs.is_empty());
        let resumable = matches!(program, Program::Compiled(_)).then_some(Program::Compiled(plan.book));
        let program = resumable.as_ref().unwrap_or(program);
        let text = [
            &used_primitives(program.book(), |def| plan.is_fused.get(def) == Some(&true)),
            &atomic_primitives(),
            &header::header(program),
            include_str!("../../cuda/device_base.cuh"),
            SUPPORT,
            include_str!("../../cuda/exit.cuh"),
            include_str!("../../cuda/device.cuh"),
            include_str!("../../cuda/team.cuh"),
            include_str!("../../cuda/memory.cuh"),
            include_str!("../../cuda/transfers.cuh"),
            include_str!("../../cuda/suspend.cuh"),
            &rules,
            include_str!("../../cuda/evaluator.cu"),
        ];
        EvaluatorSource { text: text.join("\n"), resumable, is_fused: plan.is_fused, has_jobs }
    }
}

/// The numbers of the primitives that `device.cuh` has an atomic instruction for.
fn atomic_primitives() -> String {
    let names = ["U32_add", "U32_min", "U32_max", "U32_and", "U32_or", "U32_xor", "U32_second", "F32_add"];
    let listed = PRIMITIVES.iter().enumerate().filter(|(_, primitive)| names.contains(&primitive.c_name));
    listed.map(|(index, primitive)| format!("#define PRIMITIVE_{} {index}\n", primitive.c_name)).collect()
}
