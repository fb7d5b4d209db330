//! Jobs: definitions that a team of blocks runs together, in place of their nets.
//!
//! The job of definition N is four C functions. The thread that enters the definition calls all but `job_runN`.
//!
//! | Function | Does |
//! |---|---|
//! | `u64 job_needsN(m, slots)` | only reads; gives the most bytes that the job allocates, or zero to run the net |
//! | `Addr job_beginN(m, slots)` | makes a record for the others; large fills and copies are done only afterwards |
//! | `void job_runN(m, record, team)` | is run by every thread of the team |
//! | `void job_endN(m, record, slots)` | frees the record, and leaves the results in the slots |

use crate::print::Lines;
use bend_net::DefId;

/// How the evaluator finds those functions, which `bulk` writes.
pub fn define_dispatch(out: &mut Lines, jobs: &[DefId]) {
    out.line(format!("\n#define HAS_JOBS {}", !jobs.is_empty()));
    let mut dispatch = |prototype: &str, def: &str, function: &str, arguments: &str| {
        out.open(prototype);
        out.open(format!("switch ({def})"));
        jobs.iter().for_each(|id| out.line(format!("case {0}: return {function}{0}(m, {arguments});", id.0)));
        out.close();
        out.line("UNREACHABLE();");
        out.close();
    };
    dispatch("HOT Addr begin_job(Machine *m, u32 def, Addr slots)", "def", "job_begin", "slots");
    dispatch("HOT void run_job(Machine *m, Job job, Team team)", "job.def", "job_run", "job.record, team");
    dispatch("HOT void end_job(Machine *m, Job job, Addr slots)", "job.def", "job_end", "job.record, slots");
}
