//! What `mpirun` or `srun` has told this process, which can be read without MPI.

use std::env;
use std::time::Duration;

use crate::bridge::Place;

/// Open MPI, MPICH and its relatives, any launcher that speaks PMIx, and Slurm. The innermost launcher comes first.
const VARIABLES: [(&str, &str); 4] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
];

pub struct Launch {
    rank: i32,
    /// PMIx does not say.
    size: Option<i32>,
}

fn number(name: &str) -> Option<i32> {
    env::var(name).ok()?.parse().ok()
}

impl Launch {
    /// Nothing, if this process is the only one.
    pub fn of_this_process() -> Option<Launch> {
        let told = |(rank, size)| Some(Launch { rank: number(rank)?, size: number(size) });
        // A batch script has a `SLURM_PROCID` too, and no step.
        let launch =
            VARIABLES.into_iter().find_map(told).filter(|it| it.size.is_some() || number("PMIX_RANK").is_some());
        launch.filter(|launch| launch.size != Some(1))
    }

    /// An MPI that does not know its launcher makes each process a job of one rank.
    pub fn agrees_with(&self, place: Place) -> bool {
        self.rank == place.rank && self.size.is_none_or(|size| size == place.size)
    }

    /// How many processes it has started on this machine, or else at most.
    pub fn local_size(&self) -> Option<i32> {
        number("OMPI_COMM_WORLD_LOCAL_SIZE").or_else(|| number("MPI_LOCALNRANKS")).or(self.size)
    }

    /// How long the others may take to join. MPI itself would wait for ever for a process that never calls it.
    pub fn patience(&self) -> Duration {
        let usual = 30 + self.size.unwrap_or(1000) / 10;
        Duration::from_secs(number("BEND_MPI_WAIT").unwrap_or(usual).unsigned_abs().into())
    }
}
