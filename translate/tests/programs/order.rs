// Every call of `next` leaves a trace, so any change in the order of evaluation changes the result.

#[repr(C)]
pub struct Log {
    cells: [u32; CELLS],
    trace: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair {
    left: u32,
    right: u32,
}

const CELLS: usize = 4;

impl Log {
    #[inline(never)]
    fn next(&mut self, mark: u32) -> u32 {
        self.trace = self.trace.wrapping_mul(31).wrapping_add(mark) % 1009;
        self.trace
    }
}

fn mix(a: u32, b: u32, c: u32) -> u32 {
    a * 3 + b * 5 + c * 7
}

fn bump(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

pub fn run(seed: u32) -> u64 {
    let log = &mut Log { cells: [1; CELLS], trace: seed };
    let mut sum = mix(log.next(1), log.trace, log.next(2));
    sum += log.trace * 2 + log.next(3);
    log.cells[log.trace as usize % CELLS] = log.next(4);
    log.cells[log.next(5) as usize % CELLS] += log.trace;
    log.trace += log.next(6);
    let pair = Pair { right: log.next(7), left: log.next(8) };
    let Pair { left, right } = Pair { left: log.next(9), ..pair };
    sum = mix(sum, bump(&mut sum), sum);
    if seed > 9 && mix(log.next(10), log.next(11), 0) > 4000 {
        sum += 1;
    }
    while mix(log.next(12), log.next(13), 0) > 6000 && sum & 7 != 0 {
        sum += 1;
    }
    sum += if seed & 1 == 0 { mix(log.next(14), log.next(15), 0) } else { 0 };
    for i in (0..CELLS).rev() {
        sum += log.cells[i] * i as u32;
    }
    u64::from(mix(pair.left, left, right) + sum) << 32 | u64::from(log.trace)
}
