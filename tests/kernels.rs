//! The three kernels of `tests/run/`: their expected values follow from plain loops, they pass `bend check`, and
//! their device code compiles.

mod support;

use support::{nvrtc_report, promised_output, repository, run};

const KERNELS: [&str; 3] = ["tests/run/stencil.bend", "tests/run/histogram.bend", "tests/run/matmul.bend"];

fn promise(path: &str) -> String {
    promised_output(&std::fs::read_to_string(repository().join(path)).unwrap())
}

fn digest(cells: &[f32]) -> u32 {
    cells.iter().fold(0u32, |hash, cell| hash.wrapping_mul(31).wrapping_add(cell.to_bits()))
}

#[test]
fn the_stencil_promises_what_plain_loops_give() {
    let mut grid = vec![0f32; 4096];
    (grid[0], grid[2345]) = (1000.0, 250.0);
    for _ in 0..12 {
        let at = |x: usize, y: usize, z: usize| grid[z % 16 * 256 + y % 16 * 16 + x % 16];
        let heat = |(x, y, z)| {
            let (across, along) = (at(x + 15, y, z) + at(x + 1, y, z), at(x, y + 15, z) + at(x, y + 1, z));
            at(x, y, z) * 0.4 + (across + along + (at(x, y, z + 15) + at(x, y, z + 1))) * 0.1
        };
        grid = (0..4096).map(|i| (i % 16, i / 16 % 16, i / 256)).map(heat).collect();
    }
    assert_eq!(promise(KERNELS[0]), format!("corner: {}\ndigest: {}\n", grid[0], digest(&grid)));
}

#[test]
fn the_histogram_promises_what_a_plain_loop_gives() {
    let mut bins = [0; 8];
    for mixed in (0..8192u32).map(|i| i.wrapping_mul(2_654_435_761)) {
        let key = (mixed ^ (mixed >> 15)).wrapping_mul(2_246_822_519);
        bins[(key >> 29).min((key >> 13) & 7) as usize] += 1;
    }
    assert_eq!(promise(KERNELS[1]), format!("{bins:?}\n"));
}

#[test]
fn the_product_promises_what_plain_loops_give() {
    let entry = |seed: usize, row: usize, column: usize| (((row * 32 + column) * seed + 11) % 1009) as f32 / 97.0 - 5.0;
    let cell = |index: usize| (0..32).fold(0.0, |sum, k| sum + entry(37, index / 32, k) * entry(101, k, index % 32));
    assert_eq!(promise(KERNELS[2]), format!("{}\n", digest(&(0..1024).map(cell).collect::<Vec<_>>())));
}

#[test]
fn the_kernels_need_no_unsafe() {
    for kernel in KERNELS {
        assert!(run("check", kernel).success().contains("ALL PROOFS CHECK"));
    }
}

#[test]
fn the_kernels_spread_over_the_device() {
    for kernel in KERNELS {
        let finished = run("run-cu --device emulator --stats", kernel);
        let is_grid = finished.stderr.contains("sectors: ");
        assert!(if is_grid { finished.stat("sectors") > 1000 } else { finished.stat("steals") >= 31 }, "{kernel}");
    }
}

/// `tests/run.rs` compiles every program for sm_90.
#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_a_kernel_for_its_oldest_and_a_newer_architecture() {
    for architecture in ["sm_75", "sm_120"] {
        nvrtc_report(KERNELS[0], architecture);
    }
}
