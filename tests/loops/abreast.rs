//! Iterations with loops or branches of their own that run side by side, against the same in Rust.

use bend_codegen::ir::{Inst, Level, Op, Operand, Region, Type};
use bend_net::Scalar;

use crate::support::{Finished, all, bend, ir};
use crate::{inner_loops, whole};

const PROGRAM: &str = "tests/loops/abreast.bend";

fn sample(i: u32) -> f32 {
    (i.wrapping_mul(2_654_435_761) >> 20) as f32 / 4096.0
}

fn orbit(mut x: f32, most: u32) -> u32 {
    let first = (x * 9.0) as u32;
    for k in 0..most {
        if x > 0.93 {
            return k * 1000 + (first + 3 * k) % 256;
        }
        x = if x < 0.7 { 3.9 * x * (1.0 - x) } else { x * x - 0.01 };
    }
    (x * 1e6) as u32
}

fn root(square: f64) -> f64 {
    std::iter::successors(Some(square), |x| Some((x + square / x) / 2.0)).find(|x| x * x - square <= 1e-3).unwrap()
}

fn filtered(row: u32) -> f32 {
    let mut cells: Vec<_> = (0..70).map(|j| sample(row * 70 + j)).collect();
    (1..70).for_each(|j| cells[j] += 0.75 * cells[j - 1]);
    cells.iter().rfold(0.0, |total, cell| total * 0.5 + cell)
}

fn blurred(i: u32, j: u32, n: u32) -> u32 {
    let near = |index: u32, by: u32, extent: u32| (index + by).saturating_sub(2).min(extent - 1);
    let term = |a, b| (a * b + 1) * ((near(i, a, 9) * 77) ^ near(j, b, n).pow(2));
    (0..25).map(|at| term(at / 5, at % 5)).sum()
}

fn branching(i: u32, n: u32) -> f32 {
    let x = sample(i);
    let first = if x < 0.5 { 0.1 * x } else { x * x };
    match i * i % 5 {
        1 if i < n => sample(i + 1) - x,
        _ if i < n && x > 0.25 => first + sample(i + 2),
        _ => first,
    }
}

fn model(n: u32) -> String {
    let orbits = (0..n).map(|i| orbit(sample(i), n % 50).wrapping_mul(i + 1)).fold(0, u32::wrapping_add);
    let orbits = (0..n).fold(orbits, |hash, i| hash.wrapping_mul(3).wrapping_add(orbit(sample(i + 1), 40)));
    let roots: u64 = (0..n).map(|i| (root(f64::from(sample(i)) * 1e6 + 1.0) * 1e9) as u64).sum();
    let digest = (0..n).map(filtered).fold(0.0, |digest, total| digest * 0.5 + total).to_bits();
    let blur = (0..9 * n).map(|at| blurred(at / n, at % n, n).wrapping_mul(at / n + at % n)).fold(0, u32::wrapping_add);
    let chosen = (0..n + 2).map(|i| branching(i, n).to_bits().wrapping_mul(i + 1)).fold(0, u32::wrapping_add);
    format!("{orbits} {roots} {digest} {blur} {chosen}\n")
}

#[test]
fn they_give_the_bits_of_plain_loops() {
    let sizes = [0, 1, 3, 5, 31, 32, 33, 50, 99, 1343];
    for mode in ["run-c --threads 1", "run-c --threads 3"] {
        let finished = Finished::of(bend(&format!("{mode} {PROGRAM}")).args(sizes.map(|size| size.to_string())));
        assert_eq!(finished.success(), sizes.map(model).concat(), "{mode}");
    }
}

#[test]
fn a_while_is_in_lanes_a_chain_has_three_beside_it_and_a_clamped_window_has_no_gather() {
    let module = ir("gen-ir", PROGRAM);
    let code = whole(&module);
    let in_lockstep = all(&code, |inst| {
        matches!(inst.op, Op::For(attributes) if attributes.level == Level::Lanes) && inst.args[0] == Operand::index(32)
    });
    for verb in ["F32.is_lt", "F64.div"] {
        let has = |inst: &Inst| matches!(inst.op, Op::Prim(prim) if prim.name() == verb);
        assert!(in_lockstep.iter().any(|inst| inst.regions[0].any(has)), "{verb}");
    }
    let halves = |inst: &Inst| inst.args.contains(&Operand::Const(Scalar::F32, 0.5f32.to_bits().into()));
    assert!(inner_loops(&code).iter().any(|(_, body)| all(body, halves).len() == 4));
    // Only an index that went through a buffer would still be tested.
    for function in module.functions.iter().filter(|function| !function.name.ends_with("_tree")) {
        let is_window = |body: &Region| {
            all(body, |inst| matches!(inst.op, Op::Load(_)) && inst.results[0].ty(&function.types) == Type::U32).len()
                > 5
        };
        assert!(inner_loops(&function.body).iter().all(|(level, body)| !is_window(body) || *level == Level::Lanes));
    }
}
