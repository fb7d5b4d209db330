//! Loops give what they mean, and reach the C compiler in a form that it can vectorise, however they are spelled.

mod abreast;
mod contractions;
mod counts;
mod random;
mod rows;
mod short_rows;
mod stencils;
#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::num::Wrapping;

use bend_codegen::ir::{Inst, Level, Linkage, Module, Op, Operand, Region, Routine};
use support::{all, function, ir, repository, run, scratch};

fn seed() -> u64 {
    std::env::var("BEND_TEST_SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// The bodies of the innermost `for` loops, but for those that take what is left over.
fn inner_loops(region: &Region) -> Vec<(Level, &Region)> {
    let inner = all(region, |inst| matches!(inst.op, Op::For(_)) && !inst.regions[0].any(Inst::is_loop));
    let level = |inst: &Inst| if let Op::For(attributes) = inst.op { attributes.level } else { Level::Remainder };
    inner.into_iter().map(|inst| (level(inst), &inst.regions[0])).filter(|it| it.0 != Level::Remainder).collect()
}

/// Whether it only does arithmetic and touches cells, and neither wraps, divides nor tests an index.
fn is_plain(body: &Region) -> bool {
    !body.any(|inst| {
        matches!(inst.op, Op::Check | Op::Routine(_) | Op::Call(_) | Op::Switch(_))
            || matches!(inst.op, Op::Prim(prim) if matches!(prim.name(), "U32.wrap" | "U32.mod" | "U32.div" | "U32.and"))
    })
}

fn whole(module: &Module) -> Region {
    Region { insts: module.functions.iter().flat_map(|it| it.body.insts.clone()).collect(), ..Region::default() }
}

fn agrees(path: impl AsRef<OsStr>, output: &str) {
    for mode in ["run-rs", "run-c"] {
        assert_eq!(run(mode, &path).success(), output, "{mode}, seed {}", seed());
    }
}

#[test]
fn split_loops_give_what_plain_loops_give() {
    const LOOPS: usize = 40;
    let (program, output) = random::program(seed(), LOOPS);
    let path = scratch("split.bend", &program);
    let is_split = |inst: &Inst| matches!(inst.op, Op::For(attributes) if attributes.level == Level::Remainder);
    let split = ir("gen-ir", &path).functions.iter().filter(|function| function.body.any(is_split)).count();
    assert!(split > LOOPS / 2, "only {split} loops are split");
    agrees(path, &output);
}

#[test]
fn counted_loops_end_where_their_tests_do() {
    const LOOPS: usize = 60;
    let (program, output) = counts::program(seed(), LOOPS);
    let path = scratch("counts.bend", &program);
    let counted = all(&whole(&ir("gen-ir --portable", &path)), |inst| matches!(inst.op, Op::For(_))).len();
    assert!(counted > LOOPS / 3, "only {counted} loops are counted");
    agrees(path, &output);
}

#[test]
fn every_spelling_of_a_loop_has_a_plain_body() {
    has_plain_bodies("tests/loops/spellings.bend", include_str!("spellings.bend"));
}

#[test]
fn edge_rules_and_float_functions_leave_a_plain_body() {
    has_plain_bodies("tests/loops/numbers.bend", include_str!("numbers.bend"));
}

fn has_plain_bodies(path: &str, source: &str) {
    let module = ir("gen-ir", path);
    for name in source.split("\ndef loop.").skip(1).map(|def| def.split_once('(').unwrap().0) {
        let wanted = match name {
            _ if name.ends_with("in_lanes") => Level::Superword,
            "sieve" => Level::Serial,
            _ => Level::Lanes,
        };
        let loops = inner_loops(&function(&module, "rule", &format!("loop_{name}")).body);
        assert!(!loops.is_empty() && loops.iter().all(|&(level, body)| level == wanted && is_plain(body)), "{name}");
    }
    // The reducer knows nothing of these passes.
    assert_eq!(run("run-c", path).success(), run("run-rs", path).success());
}

#[test]
fn the_ir_of_real_programs_parses_back() {
    for name in ["bitonic", "closures", "packed", "scan", "words", "spellings/records"] {
        for mode in ["gen-ir", "gen-ir --portable"] {
            let text = run(mode, format!("bench/programs/{name}.bend"));
            assert_eq!(text.success().parse::<Module>().unwrap().to_string().trim(), text.success().trim(), "{name}");
        }
    }
}

#[test]
fn the_stencil_is_one_nest_with_no_test_of_an_index() {
    let module = ir("gen-ir", "bench/programs/stencil.bend");
    let leaf = &function(&module, "range0_sweep0", "sweep").body;
    let [(Level::Lanes, body)] = inner_loops(leaf)[..] else { panic!("there should be one vectorised loop") };
    assert!(is_plain(body) && !leaf.any(|inst| inst.op == Op::Loop));
    assert_eq!(all(body, |inst| matches!(inst.op, Op::Load(_))).len(), 7);
}

#[test]
fn respelled_programs_allocate_nothing_in_their_loops() {
    for (name, pars, arrays) in [("chain", 1, 0), ("nested", 5, 3), ("records", 3, 1)] {
        let module = ir("gen-ir --portable", format!("bench/programs/spellings/{name}.bend"));
        let usual = module
            .functions
            .iter()
            .filter(|it| ["rounds", "power", "steps", "start"].iter().any(|def| it.name.ends_with(def)));
        let usual = whole(&Module { functions: usual.cloned().collect() });
        let found = all(&usual, |inst| matches!(inst.op, Op::Par(_)));
        assert_eq!(
            (found.len(), all(&usual, |inst| inst.op == Op::Routine(Routine::BlankSlice)).len()),
            (pars, arrays),
            "{name}"
        );
        assert!(
            found.iter().all(|par| !par.regions[0].any(|inst| matches!(inst.op, Op::Routine(_) | Op::Call(_)))),
            "{name}"
        );
    }
}

#[test]
fn a_block_of_sums_is_vectors_however_its_sums_are_written() {
    let source = std::fs::read_to_string(repository().join("bench/programs/packed.bend")).unwrap();
    let sums = "Quad{a + s * w, b + s * x, c + s * y, d + s * z}";
    assert!(source.contains(sums));
    let shape = |spelling| {
        let module = ir("gen-ir", scratch("respelled_sums.bend", &source.replace(sums, spelling)));
        let all = whole(&module);
        let packed = inner_loops(&all).into_iter().filter(|it| it.0 == Level::Superword);
        let shapes: Vec<_> = packed.map(|(_, body)| (body.size(), body.args.len(), is_plain(body))).collect();
        assert!(
            !shapes.is_empty() && shapes.iter().all(|&(_, carried, is_plain)| carried <= 16 && is_plain),
            "{shapes:?}"
        );
        shapes
    };
    for spelling in
        ["Quad{a + s * w, s * x + b, c + s * y, d + s * z}", "Quad{w * s + a, b + x * s, s * y + c, d + s * z}"]
    {
        assert_eq!(shape(spelling), shape(sums), "{spelling}");
    }
}

/// Its taps are loops of their own, which must be written out first.
#[test]
fn a_filter_is_one_loop_with_no_tests_for_its_edges() {
    let all_code = whole(&ir("gen-ir", "tests/loops/filter.bend"));
    let taps = |body: &Region| all(body, |inst| matches!(inst.op, Op::Prim(prim) if prim.name() == "F32.mul")).len();
    assert!(
        inner_loops(&all_code)
            .into_iter()
            .any(|(level, body)| level == Level::Lanes && is_plain(body) && taps(body) == 9)
    );
    assert_eq!(run("run-c", "tests/loops/filter.bend").success(), "[4.0, 6.0, 9.0]\n");
}

#[test]
fn a_view_comes_back_from_a_call_as_the_program_left_it() {
    let once = "[[0, 1, 10, 11], [2, 9, 1, 0, 0, 0], [9, 9, 7, 0, 0, 0], [2, 3, 0, 1], [0, 0, 0]]";
    let twice = "[[0, 10, 10, 20], [2, 2, 1, 1, 0, 0], [7, 0, 0, 0, 9, 7], [3, 2, 1, 0], [0, 0]]";
    agrees("tests/loops/handing_back.bend", &format!("[{once}, {twice}]\n"));
}

/// Each line of the program that ends in a comment has just those findings.
#[test]
fn the_report_speaks_of_each_loop_by_its_line() {
    let (path, source) = ("tests/loops/report.bend", include_str!("report.bend"));
    let (report, profiled) = (run("loops", path), run("run-c --profile", path));
    assert!(profiled.stderr.contains(report.success()), "{}", profiled.stderr);
    for (number, expected) in
        (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, line.split_once("  # ")?.1)))
    {
        let found: Vec<_> =
            report.success().lines().filter(|line| line.starts_with(&format!("{path}:{number}:"))).collect();
        let expected: Vec<_> = expected.split("; ").collect();
        let agrees =
            found.len() == expected.len() && found.iter().zip(&expected).all(|(line, part)| line.contains(part));
        assert!(agrees, "line {number}: {found:#?}");
    }
}

#[test]
fn edge_rules_and_assertions_cost_the_interior_nothing() {
    let path = "tests/loops/edges.bend";
    let module = ir("gen-ir", path);
    let leaves = module.functions.iter().filter(|it| it.name.starts_with("range") && it.linkage != Linkage::Light);
    for function in leaves {
        let loops = inner_loops(&function.body);
        assert!(!loops.is_empty(), "{}", function.name);
        assert!(loops.iter().all(|(level, body)| *level == Level::Lanes && is_plain(body)), "{}", function.name);
    }
    let rows = [1i64, 2, 5, 40].into_iter().flat_map(|n| {
        let (wrap, clamp) = (move |i: i64| i.rem_euclid(n).pow(2), move |i: i64| i.clamp(0, n - 1).pow(2));
        let row = |cell: &dyn Fn(i64) -> i64| (0..n).map(cell).collect::<Vec<_>>();
        [
            row(&|i| wrap(i - 2) * 3 + wrap(i + 1)),
            row(&|i| clamp(i - 1) * 3 + clamp(i + 3) + wrap(n + 2)),
            row(&|i| i * i * n + i),
        ]
    });
    agrees(path, &format!("{:?}\n", rows.collect::<Vec<_>>()));
}

#[test]
fn independent_sums_of_floats_run_side_by_side() {
    let path = "tests/loops/interchange.bend";
    let module = ir("gen-ir", path);
    // The others are for a run that arrives in the middle.
    let is_usual = |name: &str| name.starts_with("range") && !name.ends_with("_tree");
    for function in module.functions.iter().filter(|function| is_usual(&function.name)) {
        let loops = inner_loops(&function.body);
        assert!(loops.iter().all(|(level, _)| *level == Level::Lanes), "{}", function.name);
    }
    let has_fma = |(_, body): &(Level, &Region)| body.any(|inst| inst.verb() == "fma");
    assert!(inner_loops(&whole(&module)).iter().any(|it| it.0 == Level::Lanes && has_fma(it)));
    assert_eq!(run("run-c", path).success(), run("run-rs", path).success());
}

const KERNELS: &str = "tests/loops/kernels.bend";

#[test]
fn nests_of_kernels_are_plain_loops_in_lanes() {
    let portable = whole(&ir("gen-ir --portable", KERNELS));
    for par in all(&portable, |inst| matches!(inst.op, Op::Par(_))) {
        let cuts = all(&par.regions[0], |inst| matches!(inst.op, Op::Routine(Routine::Join | Routine::ReadyToSplit)));
        assert!(cuts.is_empty(), "{cuts:?}");
    }
    let report = run("loops", KERNELS);
    for def in ["heat", "product", "torus", "peaks", "weighed", "partly", "digest"] {
        let said: Vec<_> = report.success().lines().filter(|line| line.contains(&format!(": {def}"))).collect();
        assert!(said.iter().any(|line| line.ends_with(": runs in parallel")), "{said:#?}");
        assert!(said.iter().any(|line| line.contains(": vectorised")), "{said:#?}");
        assert!(!said.iter().any(|line| line.contains("not vectorised") || line.contains("stays")), "{said:#?}");
    }
    let made = |routine| all(&portable, |inst| inst.op == Op::Routine(routine)).len();
    assert_eq!(made(Routine::BlankTensor), 5, "the generators, and the conversion");
}

#[test]
fn nests_of_kernels_give_their_cells() {
    const N: usize = 37;
    let a = |i: usize, j: usize| ((i * 7 + j * j) % 8) as u32;
    let digest = |cell: &dyn Fn(usize, usize) -> u32| {
        (0..N * N).map(|at| cell(at / N, at % N) * (at as u32 + 1)).fold(0, u32::wrapping_add)
    };
    let is_inside = |index| (1..N - 1).contains(&index);
    let heat = |i, j| {
        if is_inside(i) && is_inside(j) { a(i - 1, j) + a(i + 1, j) + 2 * a(i, j - 1) + a(i, j + 1) } else { a(i, j) }
    };
    let output = format!(
        "{} {} {} {}\n{} {} {}\n",
        digest(&heat),
        digest(&|i, j| (0..N).map(|k| a(i, k) * a(k, j)).sum()),
        digest(&|i, j| a((i + N - 1) % N, j) + a(i, (j + 2).min(N - 1))),
        digest(&|i, j| (a(i, 0) < 3 || a(0, j) > 1 && a(i, j) == 5).into()),
        digest(&|_, j| if j == N - 1 { 7 } else { 1 }),
        digest(&|i, j| (0..N).map(|k| a(i, k) * a(j, k)).sum()),
        (N..N * N).map(|at| a(at / N, at % N) * (at / N + 2 * (at % N)) as u32).sum::<u32>(),
    );
    agrees(KERNELS, &output);
    assert_eq!(run(support::EMULATOR, KERNELS).success(), output);
    assert!(run("gen-ir --device", KERNELS).success().contains("launch"));
}

#[test]
fn a_wide_division_leaves_the_loop_until_something_wraps() {
    let path = "tests/loops/wide.bend";
    let mixed = |first: u64, from: u32, by: u64| {
        let term = |i: u32| {
            let number = first.wrapping_add(u64::from(from.wrapping_add(2 * i)) * 3);
            let (quotient, rest) = (number.checked_div(by).unwrap_or(0), number.checked_rem(by).unwrap_or(number));
            quotient.wrapping_mul(7).wrapping_add(rest.wrapping_mul((i + 1).into()))
        };
        (0..300).map(term).fold(0, u64::wrapping_add)
    };
    let mut totals = Vec::new();
    for (first, from) in [5, u64::MAX - 615].into_iter().flat_map(|first| [(first, 0), (first, u32::MAX - 294)]) {
        totals.extend([0, 1, 97, (1 << 32) + 1, u64::MAX].map(|by| format!("{}u64", mixed(first, from, by))));
    }
    totals.reverse();
    agrees(path, &format!("[{}]\n", totals.join(", ")));
    let body = whole(&ir("gen-ir", path));
    let loops = inner_loops(&body);
    assert!(loops.iter().any(|(level, _)| *level == Level::Lanes));
    assert!(loops.iter().all(|(_, body)| !body.any(|inst| matches!(inst.verb(), "div" | "mod"))));
}

#[test]
fn reductions_down_columns_run_along_rows_in_their_own_bracketing() {
    fn tree(rows: std::ops::Range<u32>, j: u32) -> u32 {
        if rows.len() == 1 {
            return rows.start * rows.start + j;
        }
        let middle = rows.start + (1 << (rows.len() - 1).ilog2());
        tree(rows.start..middle, j).wrapping_mul(3).wrapping_add(tree(middle..rows.end, j))
    }
    let path = "tests/loops/columns.bend";
    let weighed =
        |total: &dyn Fn(u32) -> u32| (0..700).map(|j| total(j).wrapping_mul(j + 1)).fold(0, u32::wrapping_add);
    let both = |rows| [weighed(&|j| tree(0..rows, j)), weighed(&|j| (0..rows).map(|i| i * i + j).sum())];
    let results: Vec<_> = (1..41).flat_map(both).chain([0, 699].map(|j| tree(0..75, j))).collect();
    assert_eq!(run("run-c", path).success(), format!("{results:?}\n"));
    let report = run("loops", path);
    assert!(!report.success().contains("not vectorised"), "{}", report.stdout);
}

#[test]
fn a_cell_of_the_written_row_is_loaded_once_on_either_side_of_its_store() {
    let path = "tests/loops/pivots.bend";
    let relaxed = |n: usize| {
        let cells = || (0..n).flat_map(|i| (0..n).map(move |j| (i, j)));
        let mut d: Vec<_> = cells().map(|(i, j)| Wrapping(((i * 77) ^ (j * j)) as u32)).collect();
        for k in 0..n {
            let row = d[k * n..][..n].to_vec();
            cells().for_each(|(i, j)| d[i * n + j] = d[i * n + j] * Wrapping(1001) + d[i * n + k] + row[j]);
        }
        cells().map(|(i, j)| d[i * n + j] * Wrapping((i + 2 * j + 1) as u32)).sum::<Wrapping<u32>>()
    };
    agrees(path, &format!("{:?}\n", [1, 4, 5, 83].map(relaxed)));
    let code = whole(&ir("gen-ir", path));
    let relaxes = |body: &Region| body.any(|inst| inst.args.contains(&Operand::u32(1001)));
    let levels: Vec<_> = inner_loops(&code).into_iter().filter(|(_, body)| relaxes(body)).map(|it| it.0).collect();
    assert!(!levels.is_empty() && levels.iter().all(|&level| level == Level::Lanes), "{levels:?}");
}
