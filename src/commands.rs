//! What each command does.

use std::io;
use std::path::{Path, PathBuf};

use bend_driver::{Backend, Context, DeviceChoice, Options};
use bend_lang::{Checked, Disk, Main};
use bend_net::{Book, Program};
use clap::CommandFactory;
use serde_json::json;

use crate::arguments::{Command, CommandLine, Run, Test};
use crate::format::format;
use crate::output::{Failure, colour_of, eprint, note, print};
use crate::{executable, library};

const PASSED: &str = "ALL PROOFS CHECK";

/// Gives the exit status.
pub fn execute(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Run { run, check_only: true, .. } => verdict(check(&run.file)?),
        Command::Run { run, output, .. } if !output.is_empty() => build(&run.file, output, false, Backend::Native),
        Command::Build { file, output, native, library: true, .. } => {
            library::build(check(&file)?, output, &file, native)
        }
        Command::Build { file, output, native, device, .. } => {
            build(&file, output, native, device.map_or(Backend::Native, Backend::from))
        }
        Command::Run { run, .. } => run_file(&run, Backend::Fastest),
        Command::RunRs(run) => run_file(&run, Backend::Reducer),
        Command::RunC(run) => run_file(&run, Backend::Native),
        Command::RunCu { run, device } => run_file(&run, device.into()),
        Command::RunNet { run, device } => {
            let context = Context::new(run.options(device.map_or(Backend::Reducer, Backend::from)), note);
            launch(&context, context.load_nets(&run.file)?, &run)
        }
        Command::Check { file, json: true, .. } => check_for_tools(&file),
        Command::Check { file, ownership, .. } => check_and_report(check(&file)?, ownership),
        Command::Fmt { paths, check } => format(&paths, check),
        Command::Elaborate { file } => print(check(&file)?.elaborated().trim_end()),
        Command::GenNet { file, dot: true, def } => draw(&compile(&file, Backend::Reducer)?.1, def.as_deref()),
        Command::GenNet { file, .. } => {
            print(&compile(&file, Backend::Reducer)?.1.book().map(Book::to_string).unwrap_or_default())
        }
        Command::GenIr { file, device: true, .. } => {
            let (context, program) = compile(&file, Backend::Cuda(DeviceChoice::Auto))?;
            print(&context.device_ir(&program)?)
        }
        Command::GenIr { file, portable, .. } => {
            let (context, program) = compile(&file, Backend::Native)?;
            print(&context.ir(&program, portable))
        }
        Command::Loops { file } => {
            let (context, program) = compile(&file, Backend::Native)?;
            print(&context.loops(&program))
        }
        Command::GenC { file } => {
            let (context, program) = compile(&file, Backend::Native)?;
            print(&context.c_source(&program))
        }
        Command::GenCu { file, compile: architecture } => {
            let (context, program) = compile(&file, Backend::Cuda(DeviceChoice::Auto))?;
            match architecture {
                Some(architecture) => print(&context.cuda_report(&program, architecture)?),
                None => print(&context.cuda_source(&program)?),
            }
        }
        Command::Test(test) => run_tests(test).map(|passed| u8::from(!passed)).map_err(Failure::new),
        Command::Lsp { .. } => bend_lsp::serve().map(|()| 0).map_err(Failure::new),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "bend", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Command::Base { name } => match bend_lang::base_text(name.as_deref()) {
            Some(text) => print(&text),
            None => Err(Failure::new(format!("Base has no `{}`", name.unwrap_or_default()))),
        },
        Command::EnableMpi { mpicc } => {
            print(&format!("built {}", bend_driver::enable_mpi(&mpicc).map_err(Failure::new)?.display()))
        }
        Command::Doctor => print(&bend_driver::doctor()),
        Command::Version => {
            print(concat!("bend ", env!("CARGO_PKG_VERSION"), " (the Bend 2.0.32 language, with additions)"))
        }
    }
}

/// The process is about to end, which frees a large program far faster than dropping it would.
fn check(file: &Path) -> Result<&'static Checked, Failure> {
    Ok(Box::leak(Box::new(bend_lang::check(file, &Disk)?)))
}

fn verdict(checked: &Checked) -> Result<u8, Failure> {
    checked.verdict()?;
    print(PASSED)
}

fn check_and_report(checked: &Checked, in_full: bool) -> Result<u8, Failure> {
    let report = checked.ownership();
    let accounts = if in_full { report.to_string() } else { String::new() };
    let Err(failure) = checked.verdict() else {
        return print(&format!("{accounts}{}\n{PASSED}", report.summary()));
    };
    if in_full {
        print(&(accounts + &report.summary()))?;
    } else {
        eprint(report.summary() + "\n");
    }
    Err(failure.into())
}

fn check_for_tools(file: &Path) -> Result<u8, Failure> {
    let checked = bend_lang::check(file, &Disk);
    let failure = checked.as_ref().map_or_else(|failure| Some(failure.clone()), |checked| checked.verdict().err());
    let answer = json!({
        "verdict": if failure.is_none() { PASSED } else { "SOME PROOFS FAIL" },
        "diagnostics": failure.as_ref().map_or(json!([]), bend_lang::Failure::json),
        "ownership": checked.as_ref().ok().map(|checked| checked.ownership().json()),
    });
    print(&format!("{answer:#}")).map(|_| failure.is_some().into())
}

/// A context that only compiles, and the program that it makes of a file.
fn compile(file: &Path, backend: Backend) -> Result<(Context, Program), Failure> {
    let mut options = Options::default();
    options.backend = backend;
    let context = Context::new(options, note);
    let program = context.compile(check(file)?)?;
    Ok((context, program))
}

fn draw(program: &Program, def: Option<&str>) -> Result<u8, Failure> {
    let book = program.book().expect("the compiler gives a Book");
    // `main` is usually inlined into the def at which a run starts.
    let start = || book.to_dot(Some(&book.defs[book.main.index()].name)).filter(|_| def == Some("main"));
    let absent = || format!("`{}` has no net: it was inlined, or `main` never calls it", def.unwrap_or_default());
    print(&book.to_dot(def).or_else(start).ok_or_else(|| Failure::new(absent()))?)
}

fn build(file: &Path, mut outputs: Vec<PathBuf>, is_native: bool, backend: Backend) -> Result<u8, Failure> {
    let (_, program) = compile(file, backend)?;
    if outputs.is_empty() {
        outputs.extend(file.file_stem().map(PathBuf::from));
    }
    executable::build(program.book().expect("the compiler gives a Book"), &outputs, file, is_native, backend)
}

fn run_file(run: &Run, backend: Backend) -> Result<u8, Failure> {
    let context = Context::new(run.options(backend), note);
    let checked = context.load(&run.file)?;
    match checked.main() {
        Main::Absent => {
            let status = verdict(&checked)?;
            note(&format!("{} has no `main`, so nothing ran", run.file.display()));
            Ok(status)
        }
        Main::Symbolic(main) => print(&checked.normal_form(main)?),
        Main::Action(_) | Main::Value(_) => {
            let program = context.compile(&checked)?;
            drop(checked);
            mimalloc::collect(true);
            launch(&context, program, run)
        }
    }
}

fn launch(context: &Context, program: Program, run: &Run) -> Result<u8, Failure> {
    let loops = (run.profile && context.options().backend != Backend::Reducer).then(|| context.loops(&program));
    let outcome = context.run(program)?;
    if run.stats {
        eprint(&outcome.stats);
    }
    if let Some(profile) = &outcome.profile {
        eprint(profile);
        loops.filter(|loops| !loops.is_empty()).inspect(|loops| eprint(format!("loops:\n{loops}")));
    }
    Ok(outcome.status)
}

/// Says whether all passed.
fn run_tests(test: Test) -> io::Result<bool> {
    bend_tester::run(&test.plan(colour_of(&io::stdout()))?)
}
