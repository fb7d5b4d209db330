//! The greatest error found among random operands, for the functions that have too many to try them all.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;

use crate::functions::{BINARY, UNARY};
use crate::reference::{Format, Reference};

/// The last is the `f64` nearest to a multiple of `pi / 2`. Those before it are where `exp` and `sinh` end.
const EDGES: [f64; 16] = [
    0.0,
    5e-324,
    1e-45,
    f64::MIN_POSITIVE,
    0.5,
    1.0,
    2.0,
    3.0,
    1e30,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
    709.782712893384,
    710.4758600739439,
    745.1332191019411,
    5.319372648326541e255,
];

pub struct Worst {
    pub name: String,
    /// In units in the last place.
    pub error: f64,
    pub operands: (f64, f64),
}

struct Subject {
    name: &'static str,
    format: Format,
    is_binary: bool,
    ours: Box<dyn Fn(f64, f64) -> f64>,
    host: Box<dyn Fn(f64, f64) -> f64>,
}

fn subjects() -> Vec<Subject> {
    let unary = UNARY.map(|it| Subject {
        name: it.name,
        format: Format::F64,
        is_binary: false,
        ours: Box::new(move |a, _| (it.double)(a)),
        host: Box::new(move |a, _| (it.host)(a)),
    });
    let binary = BINARY.into_iter().flat_map(|it| {
        let of = |format, ours| Subject { name: it.name, format, is_binary: true, ours, host: Box::new(it.host) };
        [
            of(Format::F64, Box::new(it.double)),
            of(Format::F32, Box::new(move |a, b| (it.single)(a as f32, b as f32).into())),
        ]
    });
    unary.into_iter().chain(binary).collect()
}

/// Of any size, of an everyday size, or near 1 or a multiple of `pi / 2`, where terms cancel.
fn operand(random: &mut Rng, format: Format) -> f64 {
    let size = match random.u32(..8) {
        0 if format == Format::F32 => f32::from_bits(random.u32(..)).into(),
        0 => f64::from_bits(random.u64(..)),
        1 => 1.0 + (random.f64() - 0.5) / 2f64.powi(random.i32(0..53)),
        2 => FRAC_PI_2 * (random.u64(..) >> random.u32(20..64)) as f64,
        3 | 4 => (1.0 + random.f64()) * 2f64.powi(random.i32(-60..60)),
        5 => random.f64() * 750.0,
        _ => (1.0 + random.f64()) * 2f64.powi(random.i32(-3..3)),
    };
    if random.bool() { size } else { -size }
}

impl Subject {
    fn narrow(&self, x: f64) -> f64 {
        if self.format == Format::F32 { (x as f32).into() } else { x }
    }

    fn operands(&self, random: &mut Rng) -> (f64, f64) {
        let (a, b) = (self.narrow(operand(random, self.format)), operand(random, self.format));
        // Most powers of random numbers are out of range.
        let reach = if self.format == Format::F32 { 104.0 } else { 746.0 };
        let exponent = (2.0 * random.f64() - 1.0) * reach / a.abs().ln();
        match self.name {
            "pow" if random.u32(..4) > 0 => (a, if a < 0.0 { exponent.round() } else { exponent }),
            _ => (a, if self.is_binary { b } else { 1.0 }),
        }
    }

    /// At zeros, infinities and NaN, C fixes the result, and so the host's is the reference.
    fn error(&self, a: f64, b: f64, reference: &mut Reference) -> f64 {
        let (ours, host) = ((self.ours)(a, b), self.narrow((self.host)(a, b)));
        let is_special = [a, b, host].iter().any(|x| *x == 0.0 || !x.is_finite());
        if is_special && (ours.to_bits() == host.to_bits() || (ours.is_nan() && host.is_nan())) {
            return 0.0;
        }
        let has_underflowed = host == 0.0 && ours != 0.0 && [a, b].iter().all(|x| *x != 0.0 && x.is_finite());
        if ours.is_nan() || (is_special && !has_underflowed) {
            return f64::INFINITY;
        }
        reference.value(self.name, a, b, self.format).distance_to(ours)
    }

    fn worst(&self, count: usize, reference: &mut Reference) -> Worst {
        let signed = || EDGES.into_iter().flat_map(|x| [x, -x]);
        let seconds = if self.is_binary { signed().collect() } else { vec![1.0] };
        let edges = signed().flat_map(|a| seconds.iter().map(move |&b| (a, b)));
        let mut random = Rng::with_seed(754);
        let all =
            edges.chain((0..count).map(|_| self.operands(&mut random))).map(|(a, b)| (self.narrow(a), self.narrow(b)));
        let errors = all.map(|(a, b)| (self.error(a, b, reference), (a, b)));
        let (error, operands) = errors.max_by(|left, right| left.0.total_cmp(&right.0)).expect("there are edges");
        Worst {
            name: format!("{}.{}", if self.format == Format::F32 { "F32" } else { "F64" }, self.name),
            error,
            operands,
        }
    }
}

/// For each function, over the edge values and `count` random operands.
pub fn worst_errors(count: usize) -> impl Iterator<Item = Worst> {
    let mut reference = Reference::new();
    subjects().into_iter().map(move |subject| subject.worst(count, &mut reference))
}
