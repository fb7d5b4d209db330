//! Programs that run as ordinary kernels, on the emulator. Each expected value comes from a plain model in Rust.

mod leaves;
mod nests;
mod sass;
#[path = "../support/mod.rs"]
mod support;
mod workloads;

use std::path::Path;
use std::process::Command;

use bend_codegen::Target;
use bend_codegen::grid::{Grid, Kernel, Kernels, Unsuited};
use bend_codegen::ir::{Op, Region, Routine, Schedule};
use bend_driver::{Backend, Context, DeviceChoice, Options};
use support::{EMULATOR, Finished, bend};

fn kernels_of(path: impl AsRef<Path>) -> Result<Kernels, Unsuited> {
    let mut options = Options::default();
    options.backend = Backend::Cuda(DeviceChoice::Emulator);
    let context = Context::new(options, |_| {});
    let checked = context.load(&support::repository().join(path)).expect("it checks");
    let program = context.compile(&checked).unwrap();
    Grid::new(program.book().unwrap(), &Target::PORTABLE).map(|grid| grid.kernels)
}

/// The kernels made of a def's parallel loop, each with its code.
fn named<'a>(kernels: &'a Kernels, def: &str) -> Vec<(&'a Kernel, &'a Region)> {
    let all = kernels.list.iter().zip(kernels.module.functions.iter().map(|function| &function.body));
    let found: Vec<_> = all.filter(|(kernel, _)| kernel.name.ends_with(&format!("_of_{def}"))).collect();
    assert!(!found.is_empty(), "no `{def}` among {:?}", Vec::from_iter(kernels.list.iter().map(|it| &it.name)));
    found
}

/// A run that succeeds must have been one of ordinary kernels, and must leak nothing.
fn emulate(path: impl AsRef<Path>, arguments: &[u32]) -> Finished {
    let mut command = bend(&format!("{EMULATOR} --stats"));
    let finished = Finished::of(command.arg(path.as_ref()).arg("--").args(arguments.iter().map(u32::to_string)));
    if finished.status == Some(0) {
        assert!(finished.stat("sectors") > 0 && finished.stat("live_at_exit") == 0, "{}", finished.stderr);
    }
    finished
}

fn numbers(finished: &Finished) -> Vec<u32> {
    finished.success().split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect()
}

fn mix(i: u32) -> u32 {
    let a = i.wrapping_mul(2_654_435_761);
    (a ^ (a >> 15)).wrapping_mul(2_246_822_519)
}

fn digest(cells: impl IntoIterator<Item = u32>) -> u32 {
    cells.into_iter().zip(0u32..).fold(0, |sum, (cell, i)| sum.wrapping_add(cell.wrapping_mul(2 * i + 1)))
}

/// The fixed bracketing.
fn tree<T: Copy>(values: &[T], op: impl Fn(T, T) -> T + Copy) -> T {
    let [_, _, ..] = values else { return values[0] };
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    op(tree(left, op), tree(right, op))
}

/// As in `common.bend`. It neither commutes nor associates.
fn tangle(a: u32, b: u32) -> u32 {
    a.wrapping_mul(31).wrapping_add(b ^ (a >> 7))
}

#[test]
fn reductions_keep_the_fixed_bracketing() {
    let counts = [1, 2, 31, 33, 255, 257, 1000, 2048, 2049, 6143, 70_001, 600_001];
    let model = |count: u32| {
        let cells: Vec<_> = (0..count).map(mix).collect();
        let wide: Vec<_> = cells.iter().map(|&cell| (cell % 1000) as f64 / 7.0).collect();
        let stirred: Vec<_> = cells.iter().map(|&cell| (0..cell % 3).fold(cell, |x, _| mix(x))).collect();
        [
            tree(&cells, tangle),
            (tree(&wide, |a, b| a * 0.75 + b) * 1000.0) as u32,
            tree(&stirred, tangle),
            digest(cells),
        ]
    };
    assert_eq!(numbers(&emulate("tests/grid/reductions.bend", &counts)), counts.map(model).concat());
}

#[test]
fn a_reduction_within_a_map_goes_to_a_warp_if_it_runs_along_a_row() {
    let widths = [1, 31, 32, 33, 100, 1024, 1185];
    let model = |width: u32| {
        let row = |row: u32| Vec::from_iter((0..width).map(|j| mix(row * width + j)));
        let column =
            |column: u32, height: u32| Vec::from_iter((0..height).map(|j| mix((j * 9 + column) % (9 * width))));
        [
            digest((0..9).map(|i| tree(&row(i), tangle))),
            digest((0..9).map(|i| row(i).into_iter().max().unwrap())),
            digest((0..9).map(|i| tree(&column(i, 77), tangle))),
            digest((0..9).map(|i| tree(&column(i, 48), tangle))),
        ]
    };
    assert_eq!(numbers(&emulate("tests/grid/rows.bend", &widths)), widths.map(model).concat());
    let kernels = kernels_of("tests/grid/rows.bend").unwrap();
    let has_warps = |def| named(&kernels, def).iter().any(|(kernel, _)| kernel.schedule == Schedule::GridSegments);
    assert!(["ordered_rows", "greatest_of_rows"].into_iter().all(has_warps));
}

#[test]
fn scalars_stay_on_the_device_between_passes() {
    let model = |rounds| {
        let (mut cells, mut a, mut b) = (Vec::from_iter((0..4096).map(mix)), 1u32, 2u32);
        for _ in 0..rounds {
            let sum = cells.iter().fold(0u32, |sum, &cell| sum.wrapping_add(cell));
            cells[(sum % 4096) as usize] = a;
            cells.iter_mut().for_each(|cell| *cell = cell.wrapping_mul(3).wrapping_add(b));
            (a, b) = (b, if sum % 3 == 0 { a ^ sum } else { a.wrapping_add(sum) });
        }
        vec![a, b, digest(cells)]
    };
    let [_, few, many] = [0, 20, 200].map(|rounds| {
        let finished = emulate("tests/grid/scalars.bend", &[rounds]);
        assert_eq!(numbers(&finished), model(rounds));
        finished
    });
    assert_eq!(few.stat("host_waits"), many.stat("host_waits"));
    assert!(many.stat("bytes_to_host") < 1000 && many.stat("bytes_to_device") == 0, "{}", many.stderr);
}

#[test]
fn a_block_moves_only_when_the_other_side_needs_it() {
    let step = |cells: &mut [u32]| {
        cells.iter_mut().zip(0..).for_each(|(cell, i)| *cell = cell.wrapping_mul(3).wrapping_add(i))
    };
    let serial = |cells: &[u32]| cells.iter().fold(0, |hash, &cell| tangle(hash, cell));
    let mut cells = vec![7; 4096];
    step(&mut cells);
    let (first, mut copy) = (serial(&cells), cells.clone());
    step(&mut copy);
    cells[5] = first;
    step(&mut cells[2048..]);
    cells.rotate_left(2048);
    step(&mut cells);
    let flags = (0..300).filter(|&i| mix(i).is_multiple_of(3)).count() as u32;
    let finished = emulate("tests/grid/blocks.bend", &[]);
    assert_eq!(numbers(&finished), [first, digest(copy), serial(&cells), flags, 8 * 512, 3, 4]);
    // The array goes up after the host's store. No fill, clone or join takes it up.
    assert_eq!(finished.stat("bytes_to_device"), 4 * 4096);
}

#[test]
fn copies_of_any_shape_stay_on_the_device_and_serial_loops_along_rows_coalesce() {
    let rows = Vec::from_iter((0..70).map(|i| Vec::from_iter((0..45).map(|j| mix(i * 45 + j)))));
    let mut moved = rows.clone();
    moved.iter_mut().for_each(|row| row[0] = row[44]);
    moved[1] = moved[69].clone();
    moved[2..5].rotate_left(1);
    let turned = (0..45).flat_map(|j| moved.iter().map(move |row| row[j]));
    let joined = digest(turned.chain(moved[..30].iter().step_by(2).flat_map(|row| &row[..42]).copied()));
    let cells = (0..1000).map(mix).fold(1001 * 7, u32::wrapping_add).wrapping_mul(9);
    let finished = emulate("tests/grid/views.bend", &[0]);
    assert_eq!(numbers(&finished), [joined ^ cells]);
    assert_eq!((finished.stat("bytes_to_device"), finished.stat("host_waits")), (0, 1), "{}", finished.stderr);

    let running = rows.iter().zip(0..).flat_map(|(row, i)| {
        let prefix = move |end: usize| row[..end].iter().copied().fold(i, tangle);
        (1..=45).map(move |end| prefix(end) ^ prefix(45))
    });
    let finished = emulate("tests/grid/views.bend", &[1]);
    assert_eq!(numbers(&finished), [digest(running)]);
    // The loops touch each cell four times, and would take a sector each time.
    assert!(finished.stat("sectors") < 3 * 70 * 45 && finished.stat("bank_conflicts") == 0, "{}", finished.stderr);
}

#[test]
fn a_fail_stop_in_a_kernel_comes_before_any_later_output() {
    let (cpu, device) = (Finished::of(&mut bend("run-rs tests/grid/stop.bend")), emulate("tests/grid/stop.bend", &[]));
    assert!(cpu.stderr.contains("a Nat past the largest"), "{}", cpu.stderr);
    assert_eq!((device.status, &*device.stdout, device.stderr), (Some(1), "before\n", cpu.stderr));
    assert!(kernels_of("tests/grid/stop.bend").unwrap().list.iter().any(|kernel| kernel.may_fail));
}

#[test]
fn an_index_outside_a_slice_names_its_line() {
    assert_eq!(numbers(&emulate("tests/grid/outside.bend", &[0])), [digest((1..5000).map(mix))]);
    let cpu = Finished::of(&mut bend("run-rs tests/grid/outside.bend -- 1"));
    let device = emulate("tests/grid/outside.bend", &[1]);
    assert!(cpu.stderr.contains("outside.bend:6:"), "{}", cpu.stderr);
    assert_eq!((device.status, device.stderr), (Some(1), cpu.stderr));
}

#[test]
fn an_iteration_reduces_a_tile_in_order_whether_or_not_it_has_gaps() {
    let tile = |i: u32| Vec::from_iter((i..i + 9).flat_map(|row| (0..45 - i % 2).map(move |j| mix(row * 45 + j))));
    let total = (0..60).map(|i| tree(&tile(i), tangle)).fold(0, u32::wrapping_add);
    assert_eq!(numbers(&emulate("tests/grid/views.bend", &[3])), [total]);
}

#[test]
fn a_scan_that_stops_while_its_blocks_start_touches_no_other_memory() {
    let Finished { status, stderr, .. } = emulate("tests/grid/views.bend", &[2]);
    assert!(status == Some(1) && stderr.contains("fail-stop") && stderr.contains("views.bend:"), "{stderr}");
}

#[test]
fn a_nest_over_six_axes_is_one_kernel() {
    let ranges = "a in 0..3, b in 0..3, c in 0..3, d in 0..3, e in 0..3, f in 0..3";
    let source = format!("import Base\n@kernel\ndef main() -> Tensor<U32, 6n>:\n  return [a + f for {ranges}]\n");
    assert_eq!(named(&kernels_of(support::scratch("six_axes.bend", &source)).unwrap(), "main").len(), 1);
}

#[test]
fn keys_are_counted_in_shared_memory_if_the_bins_fit() {
    let model = |bins: u32| {
        let (mut cells, keys) = (vec![5u32; bins as usize], 30_000);
        (0..keys).for_each(|i| cells[(mix(i) % bins) as usize] += i);
        digest(cells)
    };
    let bins = [1, 100, 12_288, 12_289, 40_000];
    assert_eq!(numbers(&emulate("tests/grid/histogram.bend", &bins)), bins.map(model));
    let functions = kernels_of("tests/grid/histogram.bend").unwrap().module.functions;
    let counting = functions.iter().filter(|it| it.body.any(|inst| matches!(inst.op, Op::Atomic(..))));
    let mut in_shared = Vec::from_iter(counting.map(|it| it.body.any(|inst| inst.op == Op::Routine(Routine::Staged))));
    in_shared.sort();
    in_shared.dedup();
    assert_eq!(in_shared, [false, true]);
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_each_schedule_with_no_stack() {
    for name in ["reductions", "rows", "scalars", "blocks", "stop", "outside", "histogram", "segments"] {
        let report = support::nvrtc_report(format!("tests/grid/{name}.bend"), "sm_90");
        assert_eq!(
            report.matches("bytes stack frame").count(),
            report.matches(" 0 bytes stack frame").count(),
            "{report}"
        );
    }
}

#[test]
fn irregular_work_is_left_to_the_net_evaluator() {
    for (path, reason) in [
        ("tests/device/marked.bend", Unsuited::Offloads),
        ("tests/device/loops.bend", Unsuited::NoLoops),
        ("tests/grid/irregular.bend", Unsuited::IrregularForks),
        ("bench/programs/closures.bend", Unsuited::Loop),
    ] {
        assert_eq!(kernels_of(path).err(), Some(reason), "{path}");
    }
}

#[test]
fn a_device_that_is_full_says_so() {
    let source = "import Base\n@kernel\ndef main() -> U32:\n  v = [i for i in 0..4000000000]\n  return v[5] + v[6]\n";
    let Finished { status, stderr, .. } = emulate(support::scratch("full_device.bend", source), &[]);
    assert!(
        status == Some(1) && stderr.starts_with("bend: out of memory: the device has no room for 16000"),
        "{stderr}"
    );
}

fn build_for(device: &str) -> Command {
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("outside_for_{device}"));
    Finished::of(bend(&format!("build --native --device {device} tests/grid/outside.bend -o")).arg(&built)).success();
    let mut command = Command::new(built);
    command.env("BEND_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command.arg("0").env("CC", "/absent").env("BEND_NVRTC", "/absent");
    command
}

#[test]
fn an_executable_launches_its_kernels() {
    assert_eq!(numbers(&Finished::of(&mut build_for("emulator"))), [digest((1..5000).map(mix))]);
}

#[test]
#[ignore = "needs NVRTC"]
fn kernels_need_only_the_driver_and_no_cooperative_launch() {
    let folder = tempfile::tempdir().unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o"]).arg(folder.path().join("libcuda.so.1"));
    Finished::of(cc.arg(support::repository().join("tests/grid/card.c"))).success();
    let on_card = |command: &mut Command| Finished::of(command.env("LD_LIBRARY_PATH", folder.path()));
    assert_eq!(numbers(&on_card(&mut build_for("gpu"))), [0]);
    let run = || bend("run-cu --device gpu --stats tests/grid/outside.bend -- 0");
    let finished = on_card(&mut run());
    assert!(numbers(&finished) == [0] && finished.stat("launches") > 0, "{}", finished.stderr);
    let Finished { status, stderr, .. } = on_card(run().env("BEND_EVALUATOR", "1"));
    assert!(status == Some(1) && stderr.contains("Display does not offer cooperative launch"), "{stderr}");
}

#[test]
fn the_procedure_for_a_card_passes_on_the_emulator() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut command = Command::new(support::repository().join("bench/gpu/run"));
    command.args(["rehearse", env!("CARGO_BIN_EXE_bend")]).arg(folder.join("rehearsal"));
    let finished = Finished::of(command.env("BEND_CACHE", folder.join("cache")).env("ONLY", "run/stencil|/gemm"));
    let report = &finished.stdout;
    assert!(
        finished.status == Some(0) && report.contains("1 of 1 programs") && report.contains("\n  gemm "),
        "{report}"
    );
}
