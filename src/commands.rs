//! What each command does.

use std::io;
use std::path::{Path, PathBuf};

use bend_lang::{Checked, Disk, Main};
use bend_net::{Book, ParseError, Program, optimise};
use bend_runtime::{Backend, c_source, cuda_source, nvrtc_report};
use clap::CommandFactory;
use serde_json::json;

use crate::arguments::{Command, CommandLine, Run, Test};
use crate::executable;
use crate::output::{Failure, colour_of, eprint, note, print};

const PASSED: &str = "ALL PROOFS CHECK";

/// Gives the exit status.
pub fn execute(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Run { run, check_only: true, .. } => verdict(check(&run.file)?),
        Command::Run { run, output, .. } if !output.is_empty() => build(&run.file, output, false),
        Command::Build { file, output, native } => build(&file, output, native),
        Command::Run { run, .. } => run_file(&run, Backend::Fastest),
        Command::RunRs(run) => run_file(&run, Backend::Reducer),
        Command::RunC(run) => run_file(&run, Backend::Native),
        Command::RunCu { run, device } => run_file(&run, device.into()),
        Command::RunNet { run, device } => {
            launch(read_net(&run.file)?, &run, device.map_or(Backend::Reducer, Backend::from))
        }
        Command::Check { file, json: true, .. } => check_for_tools(&file),
        Command::Check { file, ownership, .. } => check_and_report(check(&file)?, ownership),
        Command::GenNet { file, dot: true, def } => draw(&compile(check(&file)?)?, def.as_deref()),
        Command::GenNet { file, .. } => print(&compile(check(&file)?)?.book().map(Book::to_string).unwrap_or_default()),
        Command::GenC { file } => print(&compile(check(&file)?)?.book().map(c_source).unwrap_or_default()),
        Command::GenCu { file, compile: None } => print(&cuda_source(&compile_for_device(check(&file)?)?)),
        Command::GenCu { file, compile: Some(architecture) } => {
            print(&nvrtc_report(&compile_for_device(check(&file)?)?, architecture)?)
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
        Command::Doctor => print(&bend_runtime::doctor()),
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

fn compile(checked: &Checked) -> Result<Program, Failure> {
    optimised(checked, checked.lower())
}

fn compile_for_device(checked: &Checked) -> Result<Program, Failure> {
    optimised(checked, checked.lower_for_device())
}

fn optimised(checked: &Checked, lowered: Option<Book>) -> Result<Program, Failure> {
    let reason = || match checked.main() {
        Main::Absent => "there is no `main` to compile",
        _ => {
            "`main` cannot be compiled: it needs `import Base`, and a value that holds no function, type, or erased or dependent field"
        }
    };
    optimise(lowered.ok_or_else(|| Failure::new(reason()))?).map_err(Failure::new)
}

fn draw(program: &Program, def: Option<&str>) -> Result<u8, Failure> {
    let book = program.book().expect("the compiler gives a Book");
    // `main` is usually inlined into the def at which a run starts.
    let start = || book.to_dot(Some(&book.defs[book.main.index()].name)).filter(|_| def == Some("main"));
    let absent = || format!("`{}` has no net: it was inlined, or `main` never calls it", def.unwrap_or_default());
    print(&book.to_dot(def).or_else(start).ok_or_else(|| Failure::new(absent()))?)
}

fn build(file: &Path, mut outputs: Vec<PathBuf>, is_native: bool) -> Result<u8, Failure> {
    let program = compile(check(file)?)?;
    if outputs.is_empty() {
        outputs.extend(file.file_stem().map(PathBuf::from));
    }
    executable::build(program.book().expect("the compiler gives a Book"), &outputs, file, is_native)
}

fn run_file(run: &Run, backend: Backend) -> Result<u8, Failure> {
    let checked = Box::leak(Box::new(bend_lang::check_to_run(&run.file, &Disk)?));
    match checked.main() {
        Main::Absent => verdict(checked),
        Main::Symbolic(main) => print(&checked.normal_form(main)?),
        _ if matches!(backend, Backend::Cuda(_)) => launch(compile_for_device(checked)?, run, backend),
        Main::Action(_) | Main::Value(_) => launch(compile(checked)?, run, backend),
    }
}

fn launch(program: Program, run: &Run, backend: Backend) -> Result<u8, Failure> {
    let outcome = bend_runtime::run(program, &run.options(backend), note)?;
    if run.stats {
        eprint(&outcome.stats);
    }
    if let Some(profile) = &outcome.profile {
        eprint(profile);
    }
    Ok(outcome.status)
}

/// Says whether all passed.
fn run_tests(test: Test) -> io::Result<bool> {
    bend_tester::run(&test.plan(colour_of(&io::stdout()))?)
}

fn read_net(file: &Path) -> Result<Program, Failure> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| Failure::new(format!("cannot read {}: {error}", file.display())))?;
    text.parse().map_err(|error: ParseError| {
        let before = &text[..error.offset];
        let (line, column) = (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        Failure::new(format!("{}:{line}:{column}: {error}", file.display()))
    })
}
