use super::*;
use bend_toolchain::nvrtc::Version;

const KERNELS: &str = include_str!("test_kernels/kernels.cu");
const FAULTS: &str = include_str!("test_kernels/faults.cu");
const POISON: u64 = 0xA5A5_A5A5_A5A5_A5A5;

/// As in `kernels.cu`.
#[derive(Clone, Copy)]
enum Test {
    Rotate,
    Atomics,
    Collectives,
    Lock,
    Order,
    Numbers,
    Uninitialised,
    Store,
}

fn emulator(blocks: u32, seed: u64) -> Device {
    Device::emulated(EmulatorSettings { blocks, seed }).unwrap()
}

/// A kernel, and the threads of its blocks.
fn load(device: &Device, source: &str, name: &str, threads: u32) -> Result<(Kernel, u32), Error> {
    Ok((device.load(source, &[name])?.kernel(name)?, threads))
}

fn launch((kernel, threads): &(Kernel, u32), blocks: u32, arguments: &[u64]) -> Result<(), Error> {
    // SAFETY: the arguments suit the kernel, or it runs on the emulator, which checks them.
    unsafe { kernel.run_cooperatively(Shape::linear(blocks, *threads), arguments) }
}

fn word_at(buffer: &Buffer, offset: u64) -> u64 {
    let mut word = [0];
    buffer.read(offset, &mut word).unwrap();
    word[0]
}

/// Runs a test on `words` words of zeros, and gives what they become.
fn run(device: &Device, test: Test, (blocks, threads): (u32, u32), words: usize, argument: u64) -> Vec<u64> {
    let kernel = load(device, KERNELS, "test", threads).unwrap();
    let mut data = vec![0; words];
    let buffer = device.allocate(8 * words as u64).unwrap();
    buffer.write(0, &data).unwrap();
    launch(&kernel, blocks, &[test as u64, buffer.address(), argument]).unwrap();
    buffer.read(0, &mut data).unwrap();
    data
}

fn status_and_text(outcome: Result<(), Error>) -> (i32, String) {
    match outcome {
        Err(Error::Call { status, detail, .. }) => (status, detail),
        other => panic!("expected a failed call, not {other:?}"),
    }
}

fn check_rotation(device: &Device, blocks: u32, threads: u32, rounds: u64) {
    let count = (blocks * threads) as usize;
    let mut model = vec![0u64; count];
    for _ in 0..rounds {
        let next = |rank: usize| model[(rank + threads as usize + 1) % count].wrapping_mul(3).wrapping_add(rank as u64);
        model = (0..count).map(next).collect();
    }
    assert_eq!(run(device, Test::Rotate, (blocks, threads), 1 + count, rounds)[1..], model);
}

#[test]
fn grid_barriers_order_all_blocks() {
    check_rotation(&emulator(4, 0), 4, 256, 1000);
    let device = emulator(33, 1);
    for (blocks, threads) in [(1, 1), (2, 7), (33, 64), (1, 256), (5, 32)] {
        check_rotation(&device, blocks, threads, 20);
    }
}

const PLAIN: &str = include_str!("test_kernels/plain.cu");

/// Queues a kernel of `plain.cu` on so many words of zeros, and gives what they become.
fn enqueue(device: &Device, name: &str, shape: Shape, words: usize, argument: u64) -> Vec<u64> {
    let kernel = device.load(PLAIN, &["number", "gather"]).unwrap().kernel(name).unwrap();
    let (buffer, mut data) = (device.allocate_pooled(words).unwrap(), vec![0; words]);
    buffer.fill(&[0]).unwrap();
    // SAFETY: the arguments suit both kernels.
    unsafe { kernel.enqueue(shape, &[buffer.address(), argument]) }.unwrap();
    buffer.read(0, &mut data).unwrap();
    data
}

#[test]
fn an_ordinary_launch_has_any_shape_and_costs_no_wait() {
    let device = emulator(3, 0);
    let shape = Shape { blocks: [5, 2, 3], threads: [4, 3, 2], shared_bytes: 8 * 24 };
    let reversed = (0..30).flat_map(|block| (0..24).rev().map(move |thread| block * 24 + thread));
    assert_eq!(enqueue(&device, "number", shape, 720, 0), Vec::from_iter(reversed));
    assert_eq!((device.counters().host_waits, device.kernel_counts().unwrap().block_barriers), (1, 30));
}

#[test]
fn a_warp_touches_each_sector_once_for_each_access() {
    // Two warps load 3,000 times, and their even lanes once more, from cells of 4 bytes.
    for (stride, all_lanes, even_lanes) in [(0, 1, 1), (1, 4, 4), (2, 8, 8), (8, 32, 16)] {
        let device = emulator(2, stride);
        enqueue(&device, "gather", Shape::linear(1, 64), 256, stride);
        assert_eq!(device.kernel_counts().unwrap().sectors, 2 * (3000 * all_lanes + even_lanes));
    }
}

#[test]
fn a_pooled_buffer_is_filled_with_any_word() {
    let (buffer, mut data) = (emulator(1, 0).allocate_pooled(40_000).unwrap(), vec![0; 40_000]);
    for word in [0x0102_0304_0102_0304, 1.5f64.to_bits(), 7] {
        buffer.fill(&[word]).and_then(|()| buffer.read(0, &mut data)).unwrap();
        assert!(data.iter().all(|&found| found == word));
    }
}

#[test]
fn the_automatic_choice_computes_and_says_why_it_emulates() {
    let device = Device::open(DeviceChoice::Auto).unwrap();
    check_rotation(&device, 1, 64, 10);
    let refusal = Device::open(DeviceChoice::Gpu).err().map(|error| error.to_string());
    assert_eq!(device.fallback_reason(), refusal.as_deref());
    assert_eq!(device.card.is_none(), refusal.is_some());
}

#[test]
fn atomics_lose_no_update() {
    let threads = 4 * 255;
    let (last, sum) = (threads - 1, threads * (threads - 1) / 2);
    let data = run(&emulator(4, 2), Test::Atomics, (4, 255), 8, 0);
    let lowest = u64::from((last as u32).wrapping_neg());
    assert_eq!(data[..5], [sum << 32, threads, last << 40, lowest, last.wrapping_neg()]);
    assert_eq!((data[5] + data[6], data[7]), (sum, 2 * threads));
}

#[test]
fn the_lanes_of_a_warp_shuffle_and_vote() {
    let answers = |rank: u64| {
        let lane = rank % 32;
        [
            (rank - lane + 5) << 32 | 1,
            rank - lane + (lane + 29) % 32,
            if lane % 2 == 1 { 0xAA } else { lane ^ 2 },
            2,
            63 * 64 / 2,
        ]
    };
    let expected: Vec<u64> = (0..128).flat_map(answers).collect();
    for seed in 0..4 {
        assert_eq!(run(&emulator(2, seed), Test::Collectives, (2, 64), 5 * 128, 0), expected);
    }
}

#[test]
fn spinning_threads_starve_no_one() {
    assert_eq!(run(&emulator(3, 0), Test::Lock, (3, 32), 2, 0), [0, 96]);
}

#[test]
fn the_seed_decides_the_order_within_a_block() {
    let order = |seed| run(&emulator(1, seed), Test::Order, (1, 64), 65, 0).split_off(1);
    let mut first = order(1);
    assert_eq!(first, order(1));
    assert_ne!(first, order(2));
    first.sort();
    assert_eq!(first, Vec::from_iter(0..64));
}

#[test]
fn floats_and_tables_match_the_host() {
    // The square of this number rounds, so a fused multiply-add would give other bits.
    let x = 1.0 + 1.0 / 4096.0_f32;
    let (bits, wide) = (x.to_bits(), f64::from(x));
    let expected = [
        (x * x - 1.0).to_bits().into(),
        (x.sqrt() / 3.0).to_bits().into(),
        ((wide * 1e6).floor() + wide % 0.25).to_bits(),
        2,
    ];
    assert_eq!(run(&emulator(1, 0), Test::Numbers, (1, 1), 4, bits.into()), expected);
}

#[test]
fn new_memory_is_not_zero() {
    let device = emulator(1, 0);
    assert_eq!(word_at(&device.allocate(64).unwrap(), 56), POISON);
    for _ in 0..2 {
        assert_eq!(run(&device, Test::Uninitialised, (1, 1), 1, 1), [POISON]);
    }
}

#[test]
fn each_fault_is_a_driver_error_that_ends_the_context() {
    let line = |code| format!("device.cu:{} ", 1 + FAULTS.lines().position(|line| line.contains(code)).unwrap());
    let expected = [
        (700, "illegal memory access at 0x1000".into()),
        (700, "illegal memory access".into()),
        (716, format!("misaligned access at {}", line("(char *)data"))),
        (700, format!("index out of bounds at {}", line("row[3 + one]"))),
        (719, format!("shift count out of range at {}", line("one + 63"))),
        (719, "float out of".into()),
        (719, "division by zero".into()),
        (714, "overflowed its stack".into()),
        (717, "local variable".into()),
        (719, "different __syncthreads".into()),
        (702, "deadlock".into()),
        (719, "some threads have ended".into()),
        (715, "lane 0 is not in its own mask".into()),
        (719, "reads lane 8, which is outside".into()),
        (719, "lanes 0xff of a warp wait".into()),
        (719, "different collectives".into()),
    ];
    for (which, (status, text)) in (0..).zip(expected) {
        let device = emulator(3, which);
        let (kernel, buffer) = (load(&device, FAULTS, "fault", 8).unwrap(), device.allocate(256).unwrap());
        buffer.zero(0, 256).unwrap();
        let found = status_and_text(launch(&kernel, 3, &[which, buffer.address(), 1]));
        assert!(found.0 == status && found.1.contains(&text), "fault {which}: {found:?}");
        assert_eq!(status_and_text(buffer.read(0, &mut [0])), found);
    }
}

#[test]
fn a_kernel_reaches_neither_host_memory_nor_a_freed_buffer() {
    let host = Box::new(7u64);
    for stale in [false, true] {
        let device = emulator(1, 0);
        let address = if stale { device.allocate(8).unwrap().address() } else { (&raw const *host).addr() as u64 };
        let _later = device.allocate(8).unwrap();
        let outcome = launch(&load(&device, KERNELS, "test", 1).unwrap(), 1, &[Test::Store as u64, address, 0]);
        assert_eq!(status_and_text(outcome).0, 700);
    }
}

#[test]
fn a_refused_launch_leaves_the_device_usable() {
    let device = emulator(3, 0);
    let kernel = load(&device, KERNELS, "test", 32).unwrap();
    assert_eq!(kernel.0.resident_blocks(32).unwrap(), 3);
    assert_eq!(status_and_text(launch(&kernel, 4, &[0, 0, 0])).0, 720);
    assert_eq!(status_and_text(launch(&kernel, 0, &[0, 0, 0])).0, 1);
    assert_eq!(status_and_text(launch(&kernel, 1, &[0, 0])), (1, "the kernel takes 3 arguments".into()));
    assert!(matches!(kernel.0.resident_blocks(1025), Err(Error::BlockSize(1025))));
    let unbuilt = load(&device, "\nint f() { return undeclared; }", "f", 1).err().unwrap().to_string();
    assert!(unbuilt.contains("device.cu:2"), "{unbuilt}");
    check_rotation(&device, 3, 32, 2);
}

#[test]
fn large_buffers_are_cleared_and_given_back() {
    const SIZE: u64 = 3 << 30;
    let device = emulator(1, 0);
    let (first, second) = (device.allocate(SIZE).unwrap(), device.allocate(SIZE).unwrap());
    assert_eq!(device.free_memory().unwrap(), 2 << 30);
    assert!(matches!(device.allocate(SIZE), Err(Error::OutOfMemory { bytes: SIZE })));

    let last = SIZE / 8 - 1;
    first.zero(8, SIZE - 8).unwrap();
    second.zero(0, SIZE - 8).unwrap();
    launch(&load(&device, KERNELS, "test", 1).unwrap(), 1, &[Test::Store as u64, first.address(), last]).unwrap();
    assert_eq!([0, 8, SIZE - 8].map(|offset| word_at(&first, offset)), [POISON, 0, last]);
    assert_eq!(word_at(&second, SIZE - 8), POISON);
    second.write(1 << 20, &[last]).unwrap();

    // More in all than the emulator has addresses.
    drop(first);
    (0..70).for_each(|_| device.allocate(SIZE).unwrap().zero(0, SIZE).unwrap());
    assert_eq!((device.free_memory().unwrap(), word_at(&second, 1 << 20)), (5 << 30, last));
}

#[test]
fn copies_are_checked_and_counted() {
    let device = emulator(1, 0);
    let buffer = device.allocate(24).unwrap();
    for refused in [buffer.write(16, &[1u64, 2]), buffer.read(24, &mut [0u64]), buffer.zero(u64::MAX, 2)] {
        assert!(matches!(refused, Err(Error::OutOfBounds { size: 24, .. })));
    }
    buffer.write::<u64>(24, &[]).unwrap();
    run(&device, Test::Store, (1, 1), 3, 0);
    assert_eq!(device.counters(), Counters { launches: 1, host_waits: 3, bytes_to_device: 24, bytes_to_host: 24 });
}

#[test]
fn devices_on_one_thread_are_separate_and_outlive_their_handles() {
    let [first, second] = [1u64, 2].map(|value| {
        let buffer = emulator(1, 0).allocate(8).unwrap();
        buffer.write(0, &[value]).unwrap();
        buffer
    });
    assert_eq!((word_at(&first, 0), word_at(&second, 0)), (1, 2));
    drop(first);
    assert_eq!(word_at(&second, 0), 2);
}

#[test]
fn settings_are_checked() {
    let blocks = |value: &str| {
        settings::emulator_from(|name| name.ends_with("BLOCKS").then(|| value.into())).map(|it| it.blocks)
    };
    assert_eq!((blocks("").unwrap(), blocks("132").unwrap()), (4, 132));
    for value in ["0", "1025", "many"] {
        let expected = format!("BEND_EMULATOR_BLOCKS must be a whole number from 1 to 1024, not \"{value}\"");
        assert_eq!(blocks(value).unwrap_err().to_string(), expected);
    }
}

#[test]
fn an_unsuitable_card_is_named_with_a_hint() {
    let verdict = |architecture, cooperative, cuda| {
        let card = Card { name: "X".into(), architecture, cooperative, cuda };
        let checked = card
            .check()
            .and_then(|()| card.check_cooperation())
            .and_then(|()| card.check_compiler(Version { major: 13, minor: 0 }, &[75, 90]));
        checked.map_or_else(|error| error.to_string(), |()| "usable".into())
    };
    for (found, expected) in [
        (verdict(90, true, 13), "usable"),
        (verdict(75, true, 14), "usable"),
        (verdict(61, true, 13), "X (sm_61) is too old; use a card of sm_70"),
        (verdict(75, true, 11), "for CUDA 11, is too old; update"),
        (verdict(75, false, 13), "cooperative launch"),
        (verdict(90, true, 12), "NVRTC 13.0 is too new"),
        (verdict(70, true, 13), "nvidia-cuda-nvrtc-cu12"),
        (verdict(130, true, 13), "install a newer NVRTC"),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn a_card_without_cooperative_launch_is_fit_for_grid_kernels() {
    assert!(Card { name: "X".into(), architecture: 86, cooperative: false, cuda: 13 }.check().is_ok());
}

#[test]
fn a_built_program_takes_its_generations_cubin_or_else_the_ptx() {
    let image = |(architecture, is_ptx)| Image { architecture, is_ptx, cuda: 13, bytes: Vec::new() };
    let images = [(75, false), (80, false), (90, false), (90, true)].map(image);
    let choice = |architecture, cuda| {
        let card = Card { name: "X".into(), architecture, cooperative: true, cuda };
        card.choose(&images).map(|image| (image.architecture, image.is_ptx)).map_err(|error| error.to_string())
    };
    let found = [75, 80, 89, 90, 120].map(|architecture| choice(architecture, 13).unwrap());
    assert_eq!(found, [(75, false), (80, false), (80, false), (90, false), (90, true)]);
    assert!(choice(70, 13).unwrap_err().contains("no code for X (sm_70)"));
    assert!(choice(90, 12).unwrap_err().contains("built for CUDA 13"));
}
