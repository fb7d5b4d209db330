//! What the programs here must print, worked out from the definitions and with none of the compiler's code.
//!
//! The associative operators' results come from plain sequential algorithms, not from the operators.

pub fn noise(i: u32) -> u32 {
    let a = i.wrapping_mul(2_654_435_761).wrapping_add(12345);
    let b = (a ^ (a >> 15)).wrapping_mul(2_246_822_519);
    b ^ (b >> 13)
}

fn stir(a: u32, b: u32) -> u32 {
    noise(a).wrapping_add(b.wrapping_mul(3))
}

fn float(i: u32) -> f32 {
    ((noise(i) >> 12) as f32 - 500_000.0) / ((noise(i) & 255) + 1) as f32
}

fn digest(hashes: impl IntoIterator<Item = u32>) -> u32 {
    hashes.into_iter().fold(0, stir)
}

fn cells<T>(length: u32, cell: impl Fn(u32) -> T) -> Vec<T> {
    (0..length).map(cell).collect()
}

/// Splits at the largest power of two below the length.
fn tree<T: Copy>(values: &[T], op: fn(T, T) -> T) -> T {
    if let [only] = values {
        return *only;
    }
    let (left, right) = values.split_at(1 << (values.len() - 1).ilog2());
    op(tree(left, op), tree(right, op))
}

/// A prefix folds its maximal aligned blocks, so it is the prefix before its last block, and then that block.
fn prefixes<T: Copy>(values: &[T], op: fn(T, T) -> T) -> Vec<T> {
    let mut done = Vec::new();
    for end in 1..=values.len() {
        let start = end & (end - 1);
        let block = tree(&values[start..end], op);
        done.push(if start == 0 { block } else { op(done[start - 1], block) });
    }
    done
}

type Matrix = [u32; 4];

fn matrix(seed: u32) -> Matrix {
    [(seed >> 16) * (seed & 0xFFFF) + 1, seed >> 16, seed & 0xFFFF, 1]
}

fn product(m: Matrix, n: Matrix) -> Matrix {
    [0, 1, 2, 3].map(|at| m[at & 2].wrapping_mul(n[at & 1]).wrapping_add(m[at | 1].wrapping_mul(n[at | 2])))
}

fn hash_matrix(m: Matrix) -> u32 {
    m[1..].iter().copied().fold(m[0], stir)
}

fn matrix_product(seeds: &[u32]) -> u32 {
    hash_matrix(seeds.iter().copied().map(matrix).fold([1, 0, 0, 1], product))
}

/// Kadane's algorithm.
fn maximum_segment_sum(values: &[i64]) -> u32 {
    let (mut best, mut run) = (0, 0);
    for value in values {
        run = 0.max(run + value);
        best = best.max(run);
    }
    best as u32
}

fn letter(i: u32) -> u8 {
    match noise(i) % 64 {
        0 => b'>',
        1..4 => b'\n',
        other => b"ACGT"[other as usize % 4],
    }
}

fn gc_content(text: &[u8]) -> u32 {
    let bases = || text.split(|&c| c == b'\n').flat_map(|line| line.iter().take_while(|&&c| c != b'>'));
    stir(bases().filter(|c| b"GC".contains(c)).count() as u32, bases().count() as u32)
}

fn three<T>(length: u32, segment: u32, cell: impl Fn(u32) -> T, reduce: impl Fn(&[T]) -> u32) -> [u32; 3] {
    let all = cells(length, &cell);
    [reduce(&all), digest(all.chunks(segment as usize).map(&reduce)), reduce(&cells(length, |i| cell(segment + i)))]
}

pub fn reductions(length: u32, segment: u32) -> Vec<u32> {
    [
        three(length, segment, noise, matrix_product),
        three(length, segment, |i| i64::from(noise(i) % 2001) - 1000, maximum_segment_sum),
        three(length, segment, letter, gc_content),
        three(length, segment, float, |values| tree(values, |a, b| a + b).to_bits()),
        three(length, segment, noise, |values| values.iter().copied().fold(0, u32::wrapping_add)),
    ]
    .concat()
}

/// Puts the value for each index in the bin that its noise names.
fn deposit<T: Copy>(mut bins: Vec<T>, count: u32, value: impl Fn(u32) -> T, op: fn(T, T) -> T) -> Vec<T> {
    for i in 0..count {
        let bin = noise(i) as usize % bins.len();
        bins[bin] = op(bins[bin], value(i));
    }
    bins
}

pub fn writes(length: u32, bins: u32) -> Vec<u32> {
    let next = |i| noise((i + 1) % length);
    let middle = prefixes(&cells(length, |i| noise(i + 1).wrapping_add(5 * i)), stir);
    let sums = (0..length).scan(0, |sum: &mut u32, i| {
        *sum = sum.wrapping_add(noise(i));
        Some(*sum)
    });
    let least = deposit(vec![7; bins as usize], length, |i| i64::from(next(i) as i32) * 1_000_003, i64::min);
    vec![
        digest(cells(length, |i| stir(noise(i), next(i)))),
        digest([&[noise(0)], &middle[..], &[noise(length + 1)]].concat()),
        digest(sums),
        digest(prefixes(&cells(length, |i| float(noise(i))), |a, b| a + b).into_iter().map(f32::to_bits)),
        digest(deposit(cells(bins, noise), length, |i| i, u32::wrapping_add)),
        digest(least.into_iter().map(|x| stir(x as u32, (x >> 32) as u32))),
        digest(deposit(vec![3; bins as usize], length, |i| i % 256, u32::max)),
        digest((0..length).rev()),
        digest(deposit(cells(length + bins, noise), length, |i| i, |_, new| new)),
    ]
}

pub fn boxes(length: u32, segment: u32) -> Vec<u32> {
    let ranks = cells(length, |i| noise(i) % 3 + 1);
    let counts = prefixes(&ranks, |a, b| a + b);
    let compare = |a: u32, b: u32| (a.cmp(&b) as i32 + 2) as u32;
    vec![
        matrix_product(&cells(length, noise)),
        digest(prefixes(&cells(length, |i| matrix(noise(i))), product).into_iter().map(hash_matrix)),
        digest(counts.clone()),
        digest(ranks.chunks(segment as usize).map(|ranks| tree(ranks, compare))),
        digest(cells(length, |i| if i % 2 == 0 { 1 } else { 3 })),
        digest(prefixes(&counts, |a, b| (0..=b % 3).fold(a, |a, _| stir(a, b)))),
        digest(deposit(vec![0.0; segment as usize], length, float, |a, b| a + b).into_iter().map(f32::to_bits)),
    ]
}

pub fn chunks(length: u32, segment: u32) -> Vec<u32> {
    let seeds = cells(length, noise);
    vec![if segment == 0 { matrix_product(&seeds) } else { digest(seeds.chunks(segment as usize).map(matrix_product)) }]
}

pub fn rounds(count: u32) -> i64 {
    let square = |i: u32| i64::from(i * i + 1);
    let mut xs = cells(4096, |i| square(i) * 3);
    for _ in 0..count {
        let i = xs.iter().sum::<i64>() as u32 % 4096;
        xs[i as usize] = square(i) * -5_000_000_002;
    }
    xs.iter().sum()
}
