//! The benchmark's stencil, histogram and matrix product, beside kernels written by hand with a thread for each cell.

use std::path::PathBuf;

use super::support::{Finished, repository, scratch};
use super::{digest, emulate, mix, numbers, sass};

/// A copy of a program in which these defs have other values.
fn sized(name: &str, values: &[(&str, u32)]) -> PathBuf {
    let mut source = std::fs::read_to_string(repository().join(format!("bench/programs/{name}.bend"))).unwrap();
    let mut file = name.to_owned();
    for (def, value) in values {
        let head = format!("def {def}() -> Nat:\n");
        let (before, after) = source.split_once(&head).unwrap();
        source = format!("{before}{head}  {value}n\n{}", after.split_once('\n').unwrap().1);
        file += &format!("_{value}");
    }
    scratch(&format!("{file}.bend"), &source)
}

/// Those of 32 bytes that warps touch, if each of so many threads takes the 4-byte cell that `cell` gives.
fn sectors(threads: u32, cell: impl Fn(u32) -> u32) -> u64 {
    let of_warp =
        |first: u32| std::collections::BTreeSet::from_iter((first..first + 32).map(|lane| cell(lane) / 8)).len();
    (0..threads).step_by(32).map(of_warp).sum::<usize>() as u64
}

#[track_caller]
fn judge(finished: &Finished, result: u32, passes: u32, by_hand: u64) {
    assert_eq!(numbers(finished), [result]);
    assert_eq!((finished.stat("host_waits"), finished.stat("bytes_to_device")), (1, 0), "{}", finished.stderr);
    assert!(finished.stat("launches") <= 2 * u64::from(passes) + 10, "{}", finished.stderr);
    assert!(4 * finished.stat("sectors") <= 5 * by_hand, "{by_hand} sectors by hand\n{}", finished.stderr);
}

#[test]
fn the_stencil_waits_once_and_coalesces() {
    let (side, cells) = (32, 32 * 32 * 32);
    let at = |i: u32, [x, y, z]: [u32; 3]| {
        ((i / side / side + z) % side * side + (i / side + y) % side) * side + (i + x) % side
    };
    let back = side - 1;
    let offsets = [[0, 0, 0], [1, 0, 0], [back, 0, 0], [0, 1, 0], [0, back, 0], [0, 0, 1], [0, 0, back]];
    for passes in [2, 60] {
        let mut grid = Vec::from_iter((0..cells).map(|i| mix(i) >> 4));
        for _ in 0..passes {
            let cell =
                |i| offsets.iter().fold(grid[i as usize], |sum, &by| sum.wrapping_add(grid[at(i, by) as usize])) >> 3;
            grid = (0..cells).map(cell).collect();
        }
        let whole = sectors(cells, |i| i);
        let pass = whole + offsets.iter().map(|&by| sectors(cells, |i| at(i, by))).sum::<u64>();
        let finished = emulate(sized("stencil", &[("size", 5), ("passes", passes)]), &[]);
        judge(&finished, digest(grid), passes, 2 * whole + u64::from(passes) * pass);
    }
}

#[test]
fn the_histogram_waits_once_and_coalesces() {
    let (keys, bins) = (1 << 16, 1 << 6);
    for rounds in [2, 60] {
        let round = |salt: u32| {
            let weights = (0..keys).map(|i| mix(mix(i).wrapping_mul(salt) >> 26) | 1);
            weights.fold(0, u32::wrapping_add)
        };
        let result = (0..rounds).fold(0u32, |hash, at| hash.wrapping_mul(31).wrapping_add(round(2 * at + 1)));
        // A block takes 2,048 keys, and then adds its bins to the totals.
        let (whole, totals) = (sectors(keys, |i| i), sectors(bins, |i| i));
        let by_hand = whole + u64::from(rounds) * (whole + totals * u64::from(keys / 2048 + 2));
        let values = [("size", 16), ("bin_bits", 6), ("row_bits", 3), ("rounds", rounds)];
        judge(&emulate(sized("histogram", &values), &[]), result, rounds, by_hand);
    }
}

#[test]
fn the_product_waits_once_and_coalesces() {
    let (side, cells) = (64, 64 * 64);
    let entry = |i: u32| (mix(i) >> 22) as f32 / 1000.0;
    let cell = |i: u32| {
        (0..side).fold(0.0, |sum, k| sum + entry(i / side * side + k + 1) * entry(k * side + i % side + 1_000_003))
    };
    let terms = (0..side).map(|k| sectors(cells, |i| i / side * side + k) + sectors(cells, |i| k * side + i % side));
    let by_hand = terms.sum::<u64>() + 4 * sectors(cells, |i| i);
    judge(
        &emulate(sized("matmul", &[("size", 6)]), &[]),
        digest((0..cells).map(|i| f32::to_bits(cell(i)))),
        1,
        by_hand,
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn at_full_size_the_kernels_are_about_as_short_as_those_by_hand() {
    let [stencil, histogram, product] = sass::of(["stencil", "histogram", "matmul"]);
    for kernel in [&stencil, &histogram, &product].into_iter().flatten() {
        assert!(kernel.stack == 0 && kernel.registers <= 64, "{}", kernel.name);
        assert!(kernel.loops.iter().all(|code| sass::count(code, "CALL") == 0), "{}", kernel.name);
    }
    for kernel in sass::named(&stencil, "step") {
        assert!(kernel.registers <= 40 && kernel.code.len() <= 87 && kernel.loops.is_empty(), "{kernel:?}");
        assert_eq!(sass::count(&kernel.code, "LDG"), 7);
    }
    for kernel in sass::named(&histogram, "count") {
        let hot = kernel.hottest_loop();
        let keys = sass::count(hot, "LDG");
        assert!(kernel.registers <= 40 && keys >= 4 && hot.len() <= 9 * keys, "{kernel:?}");
        assert_eq!(["ATOMS", "ATOMG", "RED", "REDG"].map(|opcode| sass::count(hot, opcode)), [keys, 0, 0, 0]);
    }
    for kernel in sass::named(&product, "product") {
        let hot = kernel.hottest_loop();
        assert!(hot.len() <= 7 * sass::count(hot, "FMUL") && sass::count(hot, "STG") == 0, "{kernel:?}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn products_maps_and_ordered_reductions_keep_the_bus_and_the_cores_busy() {
    let all = sass::of([
        "loops/gemm",
        "loops/heat",
        "loops/life",
        "../gpu/programs/map",
        "../gpu/programs/float_sum",
        "../../tests/grid/shapes",
    ]);
    for kernel in all.iter().flatten() {
        let most = if kernel.name.ends_with("product") { 128 } else { 64 };
        assert!(kernel.stack == 0 && kernel.registers <= most, "{}", kernel.name);
    }
    let [gemm, heat, life, map, sum, shapes] = all;
    for kernels in [&gemm, &shapes] {
        let loops = sass::named(kernels, "product").into_iter().flat_map(|kernel| &kernel.loops);
        let hot = loops.max_by_key(|code| sass::count(code, "FFMA")).unwrap();
        let terms = sass::count(hot, "FFMA");
        // Untiled, a term takes two loads.
        assert!(4 * terms >= 3 * hot.len() && 32 * sass::count(hot, "LDG") <= 2 * terms, "{hot:?}");
    }
    // A division needs a reciprocal, and a failed test an atomic.
    for kernel in heat.iter().chain(&life).filter(|it| it.name != "copy_view" && sass::count(&it.code, "SHFL") == 0) {
        assert_eq!(["MUFU", "ATOMG"].map(|opcode| sass::count(&kernel.code, opcode)), [0, 0], "{}", kernel.name);
    }
    let in_flight =
        |code: &[String]| code.split(|it| it == "STG" || it == "STS").map(|it| sass::count(it, "LDG")).max();
    assert!(sass::named(&map, "repeat").iter().all(|kernel| in_flight(&kernel.code) >= Some(4)));
    assert!(sass::named(&shapes, "tripled_for1").iter().any(|kernel| in_flight(&kernel.code) >= Some(16)));
    for kernel in sum.iter().filter(|kernel| sass::count(&kernel.code, "FADD") > 0) {
        let is_window = |code: &&Vec<String>| sass::count(code, "LDG") == 8 && in_flight(code) == Some(8);
        assert!(kernel.loops.iter().filter(is_window).any(|code| code.len() <= 20 * 8), "{kernel:?}");
    }
}
