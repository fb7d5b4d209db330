//! Nests of parallel loops, on each size of team, and products in tiles.

use bend_codegen::ir::{Op, Routine, Schedule};

use super::{digest, emulate, kernels_of, mix, named, numbers, tangle, tree};

/// Each prefix folds the trees of its aligned blocks, from the left.
fn scan(values: &[u32]) -> Vec<u32> {
    let mut prefixes: Vec<u32> = Vec::new();
    for end in 1..=values.len() {
        let start = end & (end - 1);
        let block = tree(&values[start..end], tangle);
        prefixes.push(if start == 0 { block } else { tangle(prefixes[start - 1], block) });
    }
    prefixes
}

fn levelled(row: &[u32]) -> Vec<u32> {
    let most = row.iter().max().unwrap();
    let lowered: Vec<_> = row.iter().map(|cell| (cell ^ most).wrapping_mul(3)).collect();
    let total = tree(&lowered, tangle);
    lowered.iter().map(|cell| cell.wrapping_add(total)).collect()
}

fn summary(row: &[u32]) -> u32 {
    let (mut prefixes, mut bins) = (scan(row), [1; 8]);
    prefixes.iter().zip(0..).for_each(|(prefix, j)| bins[*prefix as usize % 8] += j);
    prefixes[0] = bins[prefixes[row.len() - 1] as usize % 8];
    digest(prefixes)
}

fn tally(rows: &[&[u32]]) -> u32 {
    let (mut counts, mut peaks) = ([0u8; 15], [0; 7]);
    for row in rows {
        for (j, &cell) in row.iter().enumerate() {
            let (count, peak) = (&mut counts[row[0] as usize % 5 * 3 + j % 3], &mut peaks[cell as usize % 7]);
            (*count, *peak) = (count.wrapping_add(cell as u8), cell.saturating_sub(9).max(*peak));
        }
    }
    let (odd, labels) = (rows.iter().map(|row| row[0] & 1).sum(), digest(rows.iter().map(|row| row[0] % 5)));
    [labels, digest(counts.map(u32::from)), digest(peaks)].into_iter().fold(odd, u32::wrapping_add)
}

#[test]
fn a_row_goes_to_a_thread_a_warp_a_block_or_several() {
    let sizes = [(1, 1), (3, 5), (300, 8), (40, 33), (70, 32), (3, 600), (2, 9001), (2, 33_001), (2100, 40)];
    let model = |(height, width): (u32, u32)| {
        let cells: Vec<_> = (0..height * width).map(mix).collect();
        let (rows, mut out) = (Vec::from_iter(cells.chunks(width as usize)), vec![9; cells.len() / 2 + 1]);
        cells.iter().zip(0..).for_each(|(&cell, i)| out[cell as usize % (cells.len() / 2 + 1)] = i);
        let column = |j| Vec::from_iter(rows.iter().map(|row| row[j as usize]));
        [
            digest(scan(&cells)),
            digest(out),
            digest(rows.iter().map(|row| tree(row, tangle))),
            digest((0..width).map(|j| tree(&column(j), tangle))),
            digest(rows.iter().flat_map(|row| levelled(row))),
            tree(&Vec::from_iter(rows.iter().map(|row| summary(row))), tangle),
            tally(&rows),
        ]
    };
    let finished = emulate("tests/grid/nests.bend", &sizes.map(|(height, width)| 100_000 * height + width));
    assert_eq!(numbers(&finished), sizes.map(model).concat());

    let kernels = kernels_of("tests/grid/nests.bend").unwrap();
    let levels = named(&kernels, "all_levelled");
    let teams = Vec::from_iter(levels.iter().map(|(kernel, _)| kernel.numbers[0]));
    assert!([1, 32, 256].iter().all(|size| teams.contains(size)), "{teams:?}");
    assert!(!levels.iter().any(|(_, body)| body.any(|inst| inst.op == Op::Routine(Routine::InPool))));
}

#[test]
fn segments_read_each_cell_once() {
    let cells: Vec<_> = (0..300_007).map(mix).collect();
    let (whole, sectors) = (emulate("tests/grid/segments.bend", &[0]), |cells: usize| cells.div_ceil(8) as u64);
    // That run writes the cells and reads them.
    let others = whole.stat("sectors");
    for length in [5, 1025, 70_001] {
        let finished = emulate("tests/grid/segments.bend", &[length as u32]);
        assert_eq!(
            numbers(&finished),
            [digest(cells.chunks(length).map(|segment| tree(segment, tangle))) ^ digest(cells.iter().copied())]
        );
        // The results are written, and read for their digest.
        let read = finished.stat("sectors") - others - 2 * sectors(cells.len() / length);
        assert!(
            (3 * sectors(cells.len())..=5 * sectors(cells.len())).contains(&(4 * read)),
            "segments of {length}: {}",
            finished.stderr
        );
        assert!(
            finished.stat("block_barriers") - whole.stat("block_barriers") <= 2 * cells.len() as u64 / 2048,
            "{}",
            finished.stderr
        );
        assert!(finished.stat("bank_conflicts") == 0 && finished.stat("host_waits") == 1, "{}", finished.stderr);
    }
}

#[test]
fn products_run_in_tiles_with_the_bits_of_plain_loops() {
    let sizes = [(3, 40, 20), (70, 90, 37), (64, 66, 16), (17, 130, 99), (1537, 1409, 19)];
    let model = |(rows, columns, terms): (u32, u32, u32)| {
        let entry = |number: u32| (mix(number) >> 22) as f32 / 1000.0;
        let (a, b) = (|i, k| entry(i * terms + k + 1), |k, j| entry(k * columns + j + 77_777));
        let of = |columns: u32, cell: &dyn Fn(u32, u32) -> f32| {
            digest((0..rows * columns).map(|at| cell(at / columns, at % columns).to_bits()))
        };
        let mut digests = vec![of(columns, &|i, j| (0..terms).fold(0.0, |sum, k| a(i, k).mul_add(b(k, j), sum)))];
        if rows <= 1000 {
            let products = |i, j| Vec::from_iter((0..terms).map(|k| a(i, k) * entry(j * terms + k + 5)));
            let taps = || (0..terms - 2).flat_map(|k| (0..3).map(move |d| (k, d)));
            digests.push(of(columns, &|i, j| tree(&products(i, j), |x, y| x + y)));
            digests.push(of(columns - 2, &|i, j| -taps().fold(0.5, |sum, (k, d)| sum + a(i, k + d) * b(k, j + d))));
            let band = |i: u32| i / (rows / 2) % 2;
            let banded = |i, j| (0..terms).fold(0.0, |sum, k| sum + a(i, k) * b(k, j + band(i)));
            digests.push(digest(
                (0..rows / 2 * 2 * (columns - 1))
                    .map(|at| f32::to_bits(banded(at / (columns - 1), at % (columns - 1)))),
            ));
        }
        digests
    };
    let word = |(rows, columns, terms)| 1_000_000 * rows + 100 * columns + terms;
    let (&large, small) = sizes.split_last().unwrap();
    let finished = emulate("tests/grid/products.bend", &Vec::from_iter(small.iter().copied().map(word)));
    assert_eq!(numbers(&finished), Vec::from_iter(small.iter().copied().flat_map(model)));
    let finished = emulate("tests/grid/products.bend", &[word(large)]);
    assert_eq!((numbers(&finished), finished.stat("bank_conflicts")), (model(large), 0));
    // A thread for each result would touch five sectors a warp for each of the 19 terms. The results themselves take
    // about five each time: they are written, and read for the digest.
    assert!(finished.stat("sectors") < u64::from(large.0 * large.1) / 32 * 14, "{}", finished.stderr);

    let kernels = kernels_of("tests/grid/products.bend").unwrap();
    let has = |def, schedule| named(&kernels, def).iter().any(|(kernel, _)| kernel.schedule == schedule);
    assert!(has("bracketed", Schedule::GridTreeProduct) && has("filtered", Schedule::GridProduct));
    assert!(has("banded", Schedule::GridProduct));
}

#[test]
fn short_loops_stay_with_their_cells_and_a_while_waits_once_a_round() {
    let [few, many] = [34, 340].map(|count: u32| {
        let text: Vec<_> = (0..count + 2).map(|i| mix(i) >> 31).collect();
        let matches = text.windows(2).take(count as usize).filter(|pair| *pair == &text[count as usize..]).count();
        let finished = emulate("tests/grid/search.bend", &[count]);
        assert_eq!(numbers(&finished), [matches as u32, count % 32]);
        assert_eq!(finished.stat("bytes_to_device"), 0);
        finished
    });
    // The second has 18 rounds more.
    assert!(many.stat("host_waits") - few.stat("host_waits") <= 18, "{}", many.stderr);
    assert!(many.stat("launches") - few.stat("launches") <= 2 * 18, "{}", many.stderr);
}
