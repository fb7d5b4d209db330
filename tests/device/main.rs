//! What is particular to the net evaluator, on the emulator. Each expected value comes from a plain model in Rust.

#[path = "../support/mod.rs"]
mod support;

use support::{EMULATOR, Finished, bend};

/// Runs a program of this folder, which must leak nothing if it succeeds.
fn emulate(name: &str, options: &str, environment: &[(&str, &str)]) -> Finished {
    let mut command = bend(&format!("{EMULATOR} --stats {options} tests/device/{name}.bend"));
    let finished = Finished::of(command.env("BEND_EVALUATOR", "1").envs(environment.iter().copied()));
    assert!(finished.status != Some(0) || finished.stat("live_at_exit") == 0, "{}", finished.stderr);
    finished
}

/// A single block, and grids that do and do not divide evenly, each with its own order of threads.
fn on_several_grids(name: &str, options: &str) -> [Finished; 3] {
    ["1", "3", "8"].map(|it| emulate(name, options, &[("BEND_EMULATOR_BLOCKS", it), ("BEND_EMULATOR_SEED", it)]))
}

fn digest(cells: impl IntoIterator<Item = u32>) -> u32 {
    cells.into_iter().fold(0, |hash, cell| hash.wrapping_mul(31).wrapping_add(cell))
}

#[test]
fn nested_loops_yield_so_that_a_launch_keeps_to_its_budget() {
    let inner = |n, from: usize, hash| {
        (from..from + n).fold(hash, |hash: u64, i| hash.wrapping_mul(31).wrapping_add([7, 100, 7, 7][i % 4]))
    };
    let (mut hash, mut cells, mut seen, mut scale) = (1u64, [0; 4], Vec::new(), 1.0);
    for _ in 0..80 {
        for i in 0..700 {
            let picked =
                if i % 3 == 0 { inner(1000, i, hash).wrapping_mul(3) } else { inner(300, i, inner(200, 0, hash)) };
            hash = picked.wrapping_add(hash.wrapping_mul(2));
            cells[i % 4] = hash;
        }
        seen.insert(0, format!("{}u64", cells[1]));
        scale += 0.5f64;
    }
    let [hurried, unhurried] = ["1", "0"].map(|budget| emulate("loops", "", &[("BEND_LAUNCH_MS", budget)]));
    for finished in [&hurried, &unhurried] {
        assert_eq!(finished.success(), format!("({scale:?}f64, [{}])\n", seen.join(", ")));
        assert!(finished.stat("phases") > 100, "{}", finished.stderr);
    }
    // One launch for `main`, and one to free its value.
    assert_eq!(unhurried.stat("launches"), 2);
    assert!(hurried.stat("launches") > 2);
}

#[test]
fn the_heap_grows() {
    let sum_below = |n: u64| (n * (n - 1) / 2) as u32;
    for finished in on_several_grids("growth", "") {
        assert_eq!(finished.success(), format!("({}, {}, 5)\n", sum_below(2000) * 512, sum_below(1_000_000)));
        assert!((120 << 20..512 << 20).contains(&finished.stat("device_heap_bytes")), "{}", finished.stderr);
    }
}

/// The rounds come to 120 MB, and no two have slices of one size.
#[test]
fn freed_memory_serves_other_sizes() {
    let slices: u32 = (0..10).map(|round| 3_000_000 / (100 << round)).sum();
    for options in ["", "--max-memory 40MB"] {
        let finished = emulate("phases", options, &[]);
        assert_eq!(finished.success(), format!("{slices}\n"));
        assert!(finished.stat("device_heap_bytes") <= 64 << 20, "{}", finished.stderr);
    }
}

#[test]
fn a_full_heap_is_one_line() {
    for (name, options) in [("runaway", "--max-memory 40MB"), ("growth", "--max-memory 20MB")] {
        let Finished { status, stderr, .. } = emulate(name, options, &[]);
        assert!(
            status == Some(1) && stderr.starts_with("bend: out of memory") && stderr.lines().count() == 1,
            "{stderr}"
        );
    }
}

/// The strings come to 9.6 MB.
#[test]
fn a_loop_of_effects_runs_in_constant_space() {
    assert_eq!(emulate("effects", "--max-memory 1MB", &[("TEXT", &"x".repeat(2000))]).success(), "400000\n");
}

/// The lists come to 30 MB, and the blocks to 26 MB.
#[test]
fn what_one_thread_frees_others_reuse() {
    for finished in on_several_grids("drift", "--max-memory 8MB") {
        assert_eq!(finished.success(), format!("{}\n", 40 * 64 * 502));
    }
}

#[test]
fn a_chain_of_forks_spreads_in_few_phases() {
    let churn = |steps, seed| (0..steps).fold(seed, |h: u32, _| h.wrapping_mul(31).wrapping_add(h >> 7));
    let chain =
        |links, steps| (1..=links).rfold(0u32, |rest, seed| rest.wrapping_mul(3).wrapping_add(churn(steps, seed)));
    let (short, long) = (chain(20_000, 10), chain(300, 300_000));
    let finished = emulate("chains", "", &[]);
    assert_eq!(finished.success(), format!("{:?}\n", [short, short, long, long]));
    // One link a phase would take 40,600, and the long leaves one after another 1,300.
    assert!(finished.stat("phases") < 500 && finished.stat("steals") > 10_000, "{}", finished.stderr);
}

#[test]
fn warps_share_large_fills_and_copies() {
    let swapped = digest((7001..20_000).chain(0..7001).map(|i| i % 251));
    let columns = digest((0..20_000).filter(|i| i % 200 >= 33).map(|i| i % 251));
    for finished in on_several_grids("copies", "") {
        assert_eq!(finished.success(), format!("({swapped}, {columns}, (1.5, 1.5), (\"all\", \"last\"), 9, 9)\n"));
        // Five fills, five moves, a thaw, a clone, and a copy of each shared half.
        assert_eq!(finished.stat("shared_copies"), 14);
    }
}

/// The arrays that go to the device come to 13 MB.
#[test]
fn only_marked_calls_go_to_the_device() {
    let finished = emulate("marked", "--max-memory 4MB", &[]);
    let (last, later) = (100 * (2 + 16_383), 3 * 5 + 100 + 3 + 5);
    let expected = format!(
        "((18446744073709551615u64, 59), {last}, {later}, [\"host\", \"device\"], [1u8, 1u8, 1u8, 1u8, 9u8, 1u8])\n"
    );
    assert_eq!(finished.success(), expected);
    // One for each call, and one to free the last result.
    assert_eq!(finished.stat("launches"), 204 + 1);
}

#[test]
fn a_fail_stop_in_a_marked_call_reads_as_on_the_cpu() {
    let (cpu, device) =
        (Finished::of(&mut bend("run-rs tests/device/marked_stop.bend")), emulate("marked_stop", "", &[]));
    assert!(cpu.stderr.contains("marked_stop.bend:10:"), "{}", cpu.stderr);
    assert_eq!((device.status, device.stderr), (Some(1), cpu.stderr));
}

/// The launch must end by itself, since a fault would be reported in the place of the message.
#[test]
fn a_fail_stop_ends_every_block_and_keeps_its_words() {
    for Finished { status, stderr, .. } in on_several_grids("stated", "") {
        assert!(status == Some(1) && stderr.contains("leaf 700 is λ, at tests/device/stated.bend:8:"), "{stderr}");
    }
}

#[test]
fn the_doctor_names_what_is_missing_and_a_hint() {
    let line = |report: &str, tool: &str| report.lines().find(|line| line.starts_with(tool)).unwrap().to_owned();
    let well = Finished::of(&mut bend("doctor"));
    for tool in ["C compiler", "cache", "emulator"] {
        assert!(line(well.success(), tool).contains("  ok  "), "{}", well.stdout);
    }
    let missing =
        [("CC", "/absent"), ("CXX", "/absent"), ("BEND_NVRTC", "/absent"), ("BEND_CACHE", "/dev/null/absent")];
    let ill = Finished::of(bend("doctor").envs(missing));
    for (tool, hint) in
        [("C compiler", "set CC"), ("cache", "set BEND_CACHE"), ("NVRTC", "BEND_NVRTC"), ("emulator", "set CXX")]
    {
        assert!(
            line(ill.success(), tool).contains("  NO  ") && line(&ill.stdout, tool).contains(hint),
            "{}",
            ill.stdout
        );
    }
    assert!(
        ill.stdout.ends_with("uses the reducer, which is slower, and `bend run-cu` cannot run.\n"),
        "{}",
        ill.stdout
    );
}
