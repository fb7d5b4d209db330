//! What this machine has for each back end. Each tool is tried, and not only looked for.

use std::error::Error;

use bend_cuda::driver::{self, Device, DeviceChoice, Shape};
use bend_machine::grid::BLOCK_SIZE;
use bend_toolchain::nvrtc;
use bend_toolchain::{self as toolchain, Cache, Language};

type Finding = Result<String, Box<dyn Error>>;

/// A line for each tool, which says where it is, or else what is wrong and the hint; and then what will run.
pub fn doctor() -> String {
    let (compiler, emulator) = (c_compiler(), emulator());
    let (driver, nvrtc) = (driver::find_driver().map(|()| "libcuda.so.1".into()).map_err(Box::from), find_nvrtc());
    let gpu = match (&driver, &nvrtc) {
        (Err(_), _) => Err("none can be found without a driver".into()),
        (_, Err(_)) => {
            driver::describe_card().map_err(Box::from).and_then(|it| Err(format!("{it} needs NVRTC").into()))
        }
        _ => gpu(),
    };
    let run = if compiler.is_ok() { "native code" } else { "the reducer, which is slower" };
    let run_cu = match (&gpu, &emulator) {
        (Ok(_), _) => "uses the GPU",
        (_, Ok(_)) => "uses the emulator",
        _ => "cannot run",
    };
    let findings = [
        ("C compiler", compiler),
        ("cache", cache()),
        ("driver", driver),
        ("NVRTC", nvrtc),
        ("GPU", gpu),
        ("emulator", emulator),
        ("MPI", bend_ranks::installed().map(|bridge| bridge.display().to_string()).map_err(Box::from)),
    ];
    let lines = findings.map(|(name, finding)| match finding {
        Ok(found) => format!("{name:<10}  ok   {found}\n"),
        Err(problem) => format!("{name:<10}  NO   {}\n", problem.to_string().trim_end().replace('\n', "\n    ")),
    });
    format!("{}\n`bend run` uses {run}, and `bend run-cu` {run_cu}.\n", lines.concat())
}

fn c_compiler() -> Finding {
    toolchain::shared_library(Language::C, "#include <math.h>\ndouble probe(double x) { return sqrt(x); }\n", &[])?;
    Ok(toolchain::compiler_path(Language::C)?.display().to_string())
}

fn cache() -> Finding {
    let hint = "so every run compiles anew; set BEND_CACHE to a folder that only you can write";
    let cache = Cache::of_user();
    let folder = cache.folder().ok_or(format!("there is no private folder, {hint}"))?;
    tempfile::tempfile_in(folder).map_err(|error| format!("cannot write in {} ({error}), {hint}", folder.display()))?;
    Ok(folder.display().to_string())
}

fn find_nvrtc() -> Finding {
    let found = nvrtc::installed()?;
    Ok(format!("version {}, {}", found.version(), found.path().display()))
}

fn gpu() -> Finding {
    let device = Device::open(DeviceChoice::Gpu)?;
    probe(&device)?;
    Ok(format!("{}; {} MiB free", driver::describe_card()?, device.free_memory()? >> 20))
}

fn emulator() -> Finding {
    let blocks = probe(&Device::open(DeviceChoice::Emulator)?)?;
    Ok(format!(
        "{blocks} blocks of {BLOCK_SIZE} threads, built by {}",
        toolchain::compiler_path(Language::Cxx)?.display()
    ))
}

/// Runs a kernel on the largest grid, and gives its blocks.
fn probe(device: &Device) -> Result<u32, Box<dyn Error>> {
    let kernel = device.load(include_str!("probe.cu"), &["probe"])?.kernel("probe")?;
    let (blocks, counter, mut threads) = (kernel.resident_blocks(BLOCK_SIZE)?, device.allocate(8)?, [0u64]);
    counter.zero(0, 8)?;
    // SAFETY: the kernel's one parameter is a pointer to a word of the device's.
    unsafe { kernel.run_cooperatively(Shape::linear(blocks, BLOCK_SIZE), &[counter.address()]) }?;
    counter.read(0, &mut threads)?;
    if threads[0] != u64::from(blocks * BLOCK_SIZE) {
        return Err(format!("a kernel of {} threads counted {}", blocks * BLOCK_SIZE, threads[0]).into());
    }
    Ok(blocks)
}
