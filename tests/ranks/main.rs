//! Spread tensors, alone and under MPI.
//!
//! The tests that need MPI are marked `ignore`. They use the `mpicc` and `mpirun` in `$BEND_MPI_BIN`, or else on the path.

#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, thread};

use support::{Finished, bend, promised_output, repository, run, scratch};
use tempfile::TempDir;
use wait4::Wait4;

const BEND: &str = env!("CARGO_BIN_EXE_bend");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

fn tool(name: &str) -> PathBuf {
    Path::new(&env::var_os("BEND_MPI_BIN").unwrap_or_default()).join(name)
}

/// The folder of the bridge.
static BRIDGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(SCRATCH).join("mpi");
    Finished::of(bend("enable-mpi").arg(tool("mpicc")).env("BEND_MPI", &folder)).success();
    folder
});

/// `jobs.bend`, as an executable.
static JOBS: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Path::new(SCRATCH).join("jobs");
    Finished::of(bend("build --native tests/ranks/jobs.bend -o").arg(&built)).success();
    built
});

/// The ranks stay on this machine, and talk through its memory. The time limit only turns a hang into a failure.
fn mpirun(ranks: u32, folder: &TempDir, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(tool("mpirun"));
    command.envs([("HYDRA_LAUNCHER", "fork"), ("UCX_TLS", "self,sm"), ("MPIEXEC_TIMEOUT", "300")]);
    command.envs([("OMPI_MCA_pml", "ob1"), ("OMPI_MCA_btl", "self,vader"), ("OMPI_MCA_rmaps_base_oversubscribe", "1")]);
    command.env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
    command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"), ("BEND_MPI_WAIT", "300")]);
    command.env("BEND_MPI", &*BRIDGE).env("BEND_CACHE", Path::new(SCRATCH).join("cache"));
    command.args(["-n", &ranks.to_string()]).arg(program).current_dir(folder).stdin(Stdio::null());
    command
}

fn with_arrays() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["u4_fortran_big.npy", "empty.npy"] {
        fs::copy(repository().join("tests/tools/numpy").join(name), folder.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn without_a_launcher_there_is_one_rank() {
    let (program, folder) = (repository().join("tests/ranks/spread.bend"), with_arrays());
    let finished = Finished::of(bend("run-rs --stats").arg(&program).current_dir(&folder));
    finished.assert_promised(&fs::read_to_string(program).unwrap(), "alone");
}

#[test]
fn the_model_is_the_whole_tensor() {
    run("check", "tests/ranks/model.bend").success();
}

#[test]
fn under_a_launcher_without_the_bridge_only_a_program_that_uses_ranks_is_refused() {
    let empty = TempDir::new().unwrap();
    let launched = |name, body: &str| {
        let program = scratch(name, &format!("import Base\ndef main() -> IO(Unit):\n  {body}"));
        let rank = |rank| {
            let told = [("PMI_RANK", rank), ("PMI_SIZE", "2")];
            Finished::of(bend("run-rs").arg(&program).env("BEND_MPI", empty.path()).envs(told))
        };
        thread::scope(|scope| ["0", "1"].map(|it| scope.spawn(move || rank(it))).map(|it| it.join().unwrap()))
    };
    launched("no_ranks.bend", "IO.print(\"ran\")").iter().for_each(|rank| assert_eq!(rank.success(), "ran\n"));
    let refused = launched("ranks.bend", "IO.bind(U32, Unit, Ranks.size(), _ => IO.print(\"ran\"))");
    assert!(refused.iter().all(|rank| rank.status == Some(1) && rank.stdout.is_empty()));
    assert_eq!(refused.map(|rank| rank.stderr).concat().matches("`bend enable-mpi`").count(), 1);
}

#[test]
#[ignore = "needs MPI"]
fn any_number_of_ranks_prints_the_same_bits_once() {
    for name in ["tests/ranks/spread", "examples/heat3d", "examples/conjugate_gradient"] {
        let (program, folder) = (repository().join(name).with_extension("bend"), with_arrays());
        let expected = promised_output(&fs::read_to_string(&program).unwrap());
        // Then not every rank of every job has to compile it.
        fs::write(folder.path().join("nets"), run("gen-net", &program).success()).unwrap();
        for ranks in [1, 2, 3, 4, 7] {
            let finished = Finished::of(mpirun(ranks, &folder, BEND).args(["run-net", "nets"]));
            assert_eq!(finished.success(), expected, "{name} on {ranks}");
        }
        if name.ends_with("gradient") {
            assert_eq!(Finished::of(mpirun(2, &folder, BEND).arg("run").arg(program)).success(), expected);
        }
    }
}

#[test]
#[ignore = "needs MPI"]
fn a_failure_ends_every_rank_with_one_message() {
    let failures: [(u32, &[&str], i32, &str); 11] = [
        (
            3,
            &["halo"],
            1,
            "rank 2 of 3: runtime fail-stop: index 3 is outside an extent of 3, at tests/ranks/jobs.bend:6:",
        ),
        (3, &["busy"], 1, "rank 2 of 3: runtime fail-stop: assertion failed: !is_last"),
        (3, &["absent"], 2, "absent.npy: No such file or directory"),
        (1, &["mistyped"], 1, "expected a `Tensor<U32, 1n>` from rank 0, found a `Tensor<F32, 2n>`"),
        (2, &["circle"], 1, "deadlock: ranks 0 and 1 each wait for the other"),
        (4, &["circle"], 1, "in a circle of ranks that each wait for the next"),
        (2, &["huge"], 1, "one rank would hold 2^32 cells or more"),
        (2, &["early"], 1, "deadlock: rank 0 waits for rank 1, which has ended"),
        (2, &["astray"], 1, "`Spread.reduce` has met `Spread.gather` on rank 1"),
        (2, &[":", "-n", "1", BEND, "run-rs", "other.bend"], 1, "the ranks were given different programs"),
        (2, &[":", "-n", "1", JOBS.to_str().unwrap(), "halo"], 1, "different arguments"),
    ];
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("other.bend"), "import Base\ndef main() -> IO(U32): Ranks.size()").unwrap();
    for (ranks, arguments, wanted, words) in failures {
        let Finished { status, stderr, .. } = Finished::of(mpirun(ranks, &folder, &*JOBS).args(arguments));
        let is_said_once = stderr.matches(words).count() == 1 && stderr.matches("bend: ").count() <= 1;
        assert!(status == Some(wanted) && is_said_once, "{arguments:?}: {status:?} {stderr}");
    }
}

/// Neither job could end if the exchange came wholly before the interior's work, or wholly after it.
#[test]
#[ignore = "needs MPI"]
fn the_exchange_overlaps_the_interior() {
    let folder = TempDir::new().unwrap();
    // Rank 0 never sends its halo, and rank 1 gets as far as a fault in the middle of its slab.
    let late = Finished::of(mpirun(2, &folder, &*JOBS).arg("late"));
    assert!(late.stderr.contains("rank 1 of 2: runtime fail-stop: index 3 is outside"), "{}", late.stderr);
    // Rank 0 never leaves its interior, and rank 1 gets a halo from it that is too long to be sent unasked.
    assert_eq!(Finished::of(mpirun(2, &folder, &*JOBS).arg("stuck")).status, Some(7));
}

#[test]
#[ignore = "needs MPI"]
fn a_reduction_sends_a_logarithm_of_its_cells() {
    let folder = TempDir::new().unwrap();
    let body = "spread <- Spread.new((a, b) => [U64(i) for i in a..b], 99991)\n  total <- sum(spread)\n  IO.print(show(total))";
    let program = scratch("sum.bend", &format!("import Base\n@kernel\ndef main() -> IO(Unit):\n  {body}"));
    fs::write(folder.path().join("nets"), run("gen-net", &program).success()).unwrap();
    let finished = Finished::of(mpirun(7, &folder, BEND).args(["run-net", "--stats", "nets"]));
    assert_eq!(finished.success(), format!("{}\n", 99_991u64 * 99_990 / 2));
    let each = |name| finished.stderr.lines().filter_map(move |line| line.strip_prefix(name)?.parse::<u32>().ok());
    let counts: Vec<_> = each("messages_sent: ").zip(each("bytes_sent: ")).collect();
    // One message up the tree with at most 2 log2(n) values, and one value to each child. Each has a label.
    let (levels, label) = (7u32.ilog2() + 1, 49);
    let fits = |&(messages, bytes): &(u32, u32)| {
        (1..=levels).contains(&messages) && bytes <= messages * (label + 8) + 2 * 99_991u32.ilog2() * 8
    };
    assert!(counts.len() == 7 && counts.iter().all(fits), "{counts:?}");
}

#[test]
#[ignore = "needs MPI"]
fn a_checkpoint_survives_a_kill_and_restarts_on_other_ranks() {
    let folder = TempDir::new().unwrap();
    assert_ne!(Finished::of(mpirun(3, &folder, &*JOBS).arg("save")).status, Some(0));
    let expected = format!("started\n{}\n", (0..1_000_000).map(|cell| cell % 3).sum::<u32>());
    assert_eq!(Finished::of(mpirun(2, &folder, &*JOBS).arg("restart")).success(), expected);
}

#[test]
#[ignore = "needs MPI"]
fn ranks_share_the_memory_and_the_cores() {
    let (folder, cells) = (TempDir::new().unwrap(), 1u64 << 27);
    let header = format!("{:117}\n", format!("{{'descr': '<u4', 'fortran_order': False, 'shape': ({cells},), }}"));
    let mut file = File::create(folder.path().join("large.npy")).unwrap();
    file.write_all(&[b"\x93NUMPY\x01\0\x76\0", header.as_bytes()].concat()).unwrap();
    file.set_len(128 + 4 * cells).unwrap();
    let [one, four] = [1, 4].map(|ranks| {
        let used = mpirun(ranks, &folder, &*JOBS).arg("large").stdout(Stdio::null()).spawn().unwrap().wait4().unwrap();
        assert!(used.status.success());
        used.rusage.maxrss
    });
    assert!(one > 4 * cells && four <= one * 35 / 100 + 30_000_000, "{one} and {four} bytes");

    let finished = Finished::of(mpirun(2, &folder, &*JOBS).arg("threads"));
    let threads: usize = finished.success().lines().nth(1).unwrap().parse().unwrap();
    assert!(threads <= thread::available_parallelism().unwrap().get().div_ceil(2));
}
