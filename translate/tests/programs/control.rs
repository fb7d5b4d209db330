#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Step {
    Skip = 1,
    Add,
    Stop = 7,
}

/// A number with a type of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Term(u64);

impl Term {
    const ZERO: Self = Self(0);
    const EIGHT: Self = Self::new(1);

    #[inline]
    const fn new(index: u32) -> Self {
        Self((index as u64) << 3)
    }
}

const STEPS: [Step; 4] = [Step::Add, Step::Skip, Step::Add, Step::Stop];

fn class(term: Term, _unused: bool) -> u64 {
    match term {
        Term::ZERO => 1,
        Term::EIGHT => 2,
        other if other.0 > 99 => other.0,
        _ => 3,
    }
}

pub fn run(seed: u32) -> u64 {
    let mut total = 0;
    'rows: for row in 0..5 {
        for column in seed..=seed + 3 {
            let step = STEPS[(row + column) as usize % 4];
            match step {
                Step::Skip if row == 1 => continue 'rows,
                Step::Stop if row == 4 => break 'rows,
                _ => total += 1,
            }
            total += match step {
                Step::Skip => continue,
                Step::Add => Step::Add as u64,
                Step::Stop => break,
            };
        }
        total *= 3;
    }
    for byte in 254..=u8::MAX {
        total += u64::from(byte);
    }
    let new = seed % 20;
    let new = {
        let new = new + 1;
        new * 2
    };
    let mut rest = new;
    let odd = loop {
        match rest % 4 {
            1 | 3 => break rest,
            0 | 2 => rest /= 2,
            _ => unreachable!(),
        }
    };
    debug_assert!(odd <= new);
    total + class(Term::new(seed), true) * 1000 + u64::from(odd + u32::from(matches!(seed, 0..3 | 9)))
}
