use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use super::philox::{PhiloxBlock, philox};
use super::primitives::Random;
use super::{NAT_MAX, PRIMITIVES, Primitive, Scalar, evaluate, evaluate_three};

fn apply(name: &str, a: u64, b: u64) -> u64 {
    let index = PRIMITIVES.iter().position(|primitive| primitive.name == name);
    evaluate(index.unwrap_or_else(|| panic!("there is no {name}")) as u32, a, b)
}

fn int(a: i32) -> u64 {
    u64::from(a as u32)
}

fn single(a: f32) -> u64 {
    u64::from(a.to_bits())
}

#[test]
fn corner_cases_have_the_meaning_of_the_language() {
    let cases = [
        ("U32.div", 7, 0, 0),
        ("U32.mod", 7, 0, 7),
        ("U32.pow", 0, 0, 1),
        ("U32.pow", 3, 21, 10_460_353_203 % (1 << 32)),
        ("U32.shln", 1, 32, 0),
        ("U32.shrn", 1 << 31, 1 << 32, 0),
        ("U32.log2", 0, 0, 0),
        ("U32.cmp", 1, 1 << 31, 2),
        ("U8.add", 200, 100, 44),
        ("I32.cmp", 1, int(-1), 4),
        ("I32.div", int(i32::MIN), int(-1), int(i32::MIN)),
        ("I32.mod", int(-7), 2, int(-1)),
        ("I32.shrn", int(-8), 99, int(-1)),
        ("I32.to_nat", int(-8), 0, 0),
        ("I32.to_u64", int(-1), 0, u64::MAX),
        ("F32.to_u32", single(4_294_967_296.0), 0, 0),
        ("F32.to_u32", single(4_294_967_040.0), 0, 4_294_967_040),
        ("F32.min", single(f32::NAN), single(1.0), single(1.0)),
        ("F32.max", single(1.0), single(f32::NAN), single(1.0)),
        ("F32.neg", 0, 0, 1 << 31),
        ("F32.mod", single(-7.0), single(2.0), single(-1.0)),
        ("Nat.sub", 2, 3, 0),
        ("Nat.pow", 1, NAT_MAX, 1),
        ("Nat.pow", 0, NAT_MAX, 0),
        ("Nat.pow", 2, 47, 1 << 47),
    ];
    for (name, a, b, expected) in cases {
        assert_eq!(apply(name, a, b), expected, "{name}({a}, {b})");
    }
}

#[test]
fn results_past_the_nat_limit_stay_past_it() {
    let checked: Vec<_> = PRIMITIVES.iter().filter(|it| it.checked).map(|it| it.name).collect();
    assert_eq!(checked, ["U64.to_nat", "I64.to_nat", "Nat.succ", "Nat.double", "Nat.add", "Nat.mul", "Nat.pow"]);
    for (name, a, b) in [("Nat.mul", 1 << 32, 1 << 32), ("Nat.pow", 2, 64), ("Nat.pow", 2, NAT_MAX)] {
        assert!(apply(name, a, b) > NAT_MAX, "{name}({a}, {b})");
    }
}

#[test]
fn floats_truncate_and_saturate() {
    let targets: [(_, i128, i128, _); 5] = [
        ("F64.to_u8", 0, 255, 8),
        ("F64.to_u32", 0, u32::MAX.into(), 32),
        ("F64.to_i32", i32::MIN.into(), i32::MAX.into(), 32),
        ("F64.to_u64", 0, u64::MAX.into(), 64),
        ("F64.to_i64", i64::MIN.into(), i64::MAX.into(), 64),
    ];
    for (name, least, greatest, width) in targets {
        for bits in samples(Scalar::F64) {
            let whole = f64::from_bits(bits) as i128;
            let expected = whole.clamp(least, greatest) as u64 & u64::MAX >> (64 - width);
            assert_eq!(apply(name, bits, 0), expected, "{name}({})", f64::from_bits(bits));
        }
    }
}

/// The known answers that the generator's authors give with their library, Random123.
#[test]
fn philox_gives_the_published_answers() {
    let block = |[first, second, third, fourth]: [u32; 4]| PhiloxBlock { first, second, third, fourth };
    let cases = [
        (0, [0; 4], [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]),
        (u64::MAX, [u32::MAX; 4], [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]),
        (
            0x299f_31d0_a409_3822,
            [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344],
            [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
        ),
    ];
    for (key, counter, answer) in cases {
        assert_eq!(philox(key, block(counter)), block(answer));
    }
    assert_eq!(Random::bits(0, 0), 0x6627_e8d5);
    assert_eq!(Random::bits(9, 3 << 32 | 5), philox(9, block([5, 3, 0, 0])).first);
}

#[test]
fn random_floats_have_the_moments_of_their_distributions() {
    const COUNT: u64 = 200_000;
    let has_mean = |mean: f64, variance: f64, term: fn(f64, f64) -> f64| {
        let sum: f64 = (0..COUNT).map(|i| term(Random::uniform(1, i).into(), Random::normal(1, i).into())).sum();
        (sum / COUNT as f64 - mean).abs() <= 4.0 * (variance / COUNT as f64).sqrt()
    };
    assert!(has_mean(1.0, 0.0, |uniform, _| f64::from((0.0..1.0).contains(&uniform))));
    assert!(has_mean(0.5, 1.0 / 12.0, |uniform, _| uniform));
    assert!(has_mean(0.0, 1.0, |_, normal| normal));
    assert!(has_mean(1.0, 2.0, |_, normal| normal.powi(2)));
    assert!(has_mean(3.0, 96.0, |_, normal| normal.powi(4)));
    assert!(has_mean(0.5, 0.75, |uniform, normal| uniform * normal * normal));
}

/// The bits of the values at the edges of `scalar`, and of some arbitrary ones.
fn samples(scalar: Scalar) -> Vec<u64> {
    let powers = [0, 1, 3, 5, 6, 7, 8, 31, 32, 48, 63].map(|n| 1u64 << n);
    let integers = powers.into_iter().flat_map(|n| [n - 1, n, n.wrapping_neg()]);
    let bounds = [0, 8, 31, 32, 63, 64].map(|n| (1u128 << n) as f64);
    let floats = bounds.into_iter().flat_map(|x| [x, x.next_down(), -x, -x - 0.5, -x - 1.0, (-x).next_down()]);
    let floats = floats.chain([0.0, -0.0, 0.1, 2.5, 1e-40, 1e-310, f64::MAX, f64::INFINITY, -f64::INFINITY, f64::NAN]);
    let mut samples: Vec<u64> = match scalar {
        Scalar::F32 => floats.map(|x| single(x as f32)).collect(),
        Scalar::F64 => floats.map(f64::to_bits).collect(),
        _ => integers.collect(),
    };
    let mut random = fastrand::Rng::with_seed(1);
    samples.extend((0..8).map(|_| random.u64(..)));
    let mask = match scalar {
        Scalar::Enum | Scalar::Flag | Scalar::Case => 1,
        Scalar::U8 => 0xff,
        Scalar::U16 | Scalar::I16 => 0xffff,
        Scalar::Char | Scalar::U32 | Scalar::I32 | Scalar::F32 => 0xffff_ffff,
        Scalar::Nat => NAT_MAX,
        Scalar::U64 | Scalar::I64 | Scalar::F64 => u64::MAX,
    };
    samples.iter_mut().for_each(|bits| *bits &= mask);
    samples.sort_unstable();
    samples.dedup();
    samples
}

/// Every pair, with third operands in turn.
fn operands(primitive: &Primitive) -> Vec<[u64; 3]> {
    let [firsts, seconds, thirds] = [0, 1, 2].map(|at| primitive.inputs.get(at).map_or(vec![0], |&it| samples(it)));
    let pairs = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| (a, b)));
    pairs.zip(thirds.iter().chain(&[0]).cycle()).map(|((a, b), &c)| [a, b, c]).collect()
}

/// The payload of a computed NaN is not specified.
fn is_nan(scalar: Scalar, bits: u64) -> bool {
    match scalar {
        Scalar::F32 => f32::from_bits(bits as u32).is_nan(),
        Scalar::F64 => f64::from_bits(bits).is_nan(),
        _ => false,
    }
}

#[test]
fn c_agrees_with_rust_on_every_primitive() {
    let folder = tempfile::tempdir().unwrap();
    let (program, input) = (folder.path().join("evaluate"), folder.path().join("input"));
    let compile = |sanitize: &[&str]| {
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-O1", "-ffp-contract=off", "-Wall", "-Wextra", "-Werror", "-I", env!("OUT_DIR")]);
        cc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/src/number/tests.c"));
        cc.args(sanitize).arg("-lm").arg("-o").arg(&program).output().expect("the tests need a C compiler")
    };
    if !compile(&["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]).status.success() {
        let plain = compile(&[]);
        assert!(plain.status.success(), "{}", String::from_utf8_lossy(&plain.stderr));
    }

    let cases = PRIMITIVES
        .iter()
        .zip(0u32..)
        .flat_map(|(it, index)| operands(it).into_iter().map(move |bits| (index, it.inputs.len(), bits)));
    let cases: Vec<_> = cases.collect();
    let mut text = String::new();
    cases.iter().for_each(|(index, count, [a, b, c])| writeln!(text, "{index} {count} {a} {b} {c}").unwrap());
    fs::write(&input, text).unwrap();
    let run = Command::new(&program).stdin(File::open(&input).unwrap()).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let results: Vec<u64> = String::from_utf8(run.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(results.len(), cases.len());
    for ((index, count, [a, b, third]), c) in cases.into_iter().zip(results) {
        let Primitive { name, output, .. } = &PRIMITIVES[index as usize];
        let rust = if count == 3 { evaluate_three(index, a, b, third) } else { evaluate(index, a, b) };
        let agree = c == rust || (is_nan(*output, c) && is_nan(*output, rust));
        assert!(agree, "{name}({a:#x}, {b:#x}, {third:#x}) is {c:#x} in C and {rust:#x} in Rust");
    }
}
