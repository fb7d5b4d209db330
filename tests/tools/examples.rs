//! The programs in `examples/`. Their `#|` lines are NumPy's answers; here the files that they write are judged too.

use std::fs;

use crate::support::{Finished, bend, scratch};
use crate::{cells, copy_of, picture, with_numpy};

#[test]
fn the_examples_do_their_jobs() {
    for backend in ["run-rs", "run-c"] {
        let folder = copy_of("examples");
        let finished = Finished::of(bend(&format!("test --backend {backend}")).arg(folder.path()));
        assert!(finished.stdout.ends_with("9 passed, 0 failed\n"), "{}", finished.stdout);

        let keys = |name: &str| {
            let file = fs::read(folder.path().join(name)).unwrap();
            cells(&file).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect::<Vec<_>>()
        };
        let mut sorted = keys("data/keys.npy");
        sorted.sort_unstable();
        assert!(keys("sorted.npy") == sorted, "{backend}");

        // The larger spot's centre is at 0.8081, which is full red and green and 0.4243 of blue. The edge is black.
        let (rows, columns, samples) = picture(&folder.path().join("heat.png"));
        assert_eq!((rows, columns, &samples[(44 * 128 + 40) * 3..][..3]), (128, 128, &[255, 255, 108][..]));
        assert!(samples[..128 * 3].iter().all(|&sample| sample == 0));

        let (rows, columns, samples) = picture(&folder.path().join("edges.png"));
        let mean = samples.iter().map(|&sample| f64::from(sample)).sum::<f64>() / samples.len() as f64;
        assert_eq!((rows, columns, format!("{mean:.2}")), (48, 64, "133.01".to_owned()));

        let script = "outputs = np.tanh(np.load('data/inputs.npy') @ np.load('trained_first.npy')) @ np.load('trained_second.npy')
assert abs(np.mean((outputs - np.load('data/targets.npy')) ** 2) - 0.039) < 0.0005
assert np.abs(np.load('logits.npy') - np.load('data/tiny_gpt2/logits.npy')).max() < 1e-4";
        with_numpy(folder.path(), script);
    }
}

#[test]
fn gc_content_takes_any_line_end_and_an_empty_file() {
    let three_of_four = "3 of 4 bases are G or C: 75.0%\n";
    let files = [
        (">cat\rGG\rCA\r", three_of_four),
        (">cat\r\nGG\r\nCA", three_of_four),
        ("", "0 of 0 bases are G or C: 0.0%\n"),
    ];
    for (text, answer) in files {
        let mut command = bend("run-rs examples/gc_content.bend");
        assert_eq!(Finished::of(command.arg(scratch("bases.fasta", text))).success(), answer, "{text:?}");
    }
}
