//! The results as Markdown, printed as they come.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::contest::{Judge, Row};
use crate::program::Program;
use crate::workshop::{TWIN_FLAGS, c_compiler};

pub fn machine() {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    let version = Command::new(c_compiler()).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    println!(
        "Measured on {} CPUs ({}), with {}. The twins are built with `{}`.",
        std::thread::available_parallelism().map_or(1, usize::from),
        model.unwrap_or(std::env::consts::ARCH),
        String::from_utf8_lossy(&version).lines().next().unwrap_or("no C compiler"),
        TWIN_FLAGS.join(" ")
    );
}

fn figures(row: &Row) -> String {
    let Row { threads, ours, theirs, .. } = row;
    format!(
        "{threads} | {:.3} | {:.3} | {:.2} | {:.0} | {:.0}",
        ours.seconds,
        theirs.seconds,
        row.ratio(),
        ours.megabytes,
        theirs.megabytes
    )
}

/// The main table, and what sums it up.
pub fn twins(judge: &mut Judge, programs: &[Program]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for program in programs.iter().filter(|program| program.counts_in_mean()) {
        if rows.is_empty() {
            println!(
                "\n| Program | Threads | Bend, s | C, s | Ratio | Bend, MB | C, MB |\n|---|--:|--:|--:|--:|--:|--:|"
            );
        }
        for row in judge.against_twin(program, program.size)? {
            println!("| `{}` | {} |", row.name, figures(&row));
            rows.push(row);
        }
    }
    if !rows.is_empty() {
        summary(judge, programs, &rows);
    }
    Ok(rows)
}

fn summary(judge: &Judge, programs: &[Program], rows: &[Row]) {
    println!("\n| Threads | Geometric mean | Worst | Worst array kernel | Most memory above 1.25 times the twin's |");
    println!("|--:|--:|---|---|---|");
    let is_kernel = |row: &&Row| programs.iter().any(|program| program.is_kernel && program.name == row.name);
    let excess = |row: &Row| row.ours.megabytes - 1.25 * row.theirs.megabytes;
    for &threads in &judge.threads {
        let rows = || rows.iter().filter(|row| row.threads == threads);
        let mean = (rows().map(|row| row.ratio().ln()).sum::<f64>() / rows().count() as f64).exp();
        let slowness = |row: &Row| format!("{:.2}", row.ratio());
        println!(
            "| {threads} | {mean:.2} | {} | {} | {} |",
            worst(rows(), Row::ratio, slowness),
            worst(rows().filter(is_kernel), Row::ratio, slowness),
            worst(rows(), excess, |row| format!("{:.0} MB", excess(row)))
        );
    }
}

fn worst<'a>(rows: impl Iterator<Item = &'a Row>, by: impl Fn(&Row) -> f64, show: impl Fn(&Row) -> String) -> String {
    rows.max_by(|a, b| by(a).total_cmp(&by(b))).map(|row| format!("{}, `{}`", show(row), row.name)).unwrap_or_default()
}

/// The comparisons that stay out of the mean.
pub fn others(judge: &mut Judge, programs: &[Program]) -> Result<()> {
    let mut heading = Some(
        "\n| Program | Against | Threads | Its time, s | The other's, s | Ratio | Its MB | The other's MB |\n\
         |---|---|--:|--:|--:|--:|--:|--:|",
    );
    let mut print = |(rival, rows): (String, Vec<Row>)| {
        heading.take().inspect(|heading| println!("{heading}"));
        rows.iter().for_each(|row| println!("| `{}` | {rival} | {} |", row.name, figures(row)));
    };
    for program in programs {
        if !program.counts_in_mean() && program.twin().is_some() {
            print((format!("its twin, at size {}", program.size), judge.against_twin(program, program.size)?));
        }
        for extra in &program.extras {
            print(judge.extra(program, extra)?);
        }
    }
    Ok(())
}

pub fn baseline(judge: &mut Judge, programs: &[Program], build: &Path) -> Result<()> {
    println!("\n| Program | Threads | Its time, s | The baseline's, s | Ratio | Its MB | The baseline's MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for program in programs {
        judge.against_build(program, build)?.iter().for_each(|row| println!("| `{}` | {} |", row.name, figures(row)));
    }
    Ok(())
}

/// Each figure is the one at the larger size over the one at the usual size.
pub fn growth(judge: &mut Judge, programs: &[Program]) -> Result<()> {
    println!("\n| Program | Sizes | Threads | Bend's time | C's time | Bend's memory | C's memory |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for program in programs.iter().filter(|program| program.twin().is_some()) {
        let Some(larger) = program.larger else { continue };
        let usual = judge.against_twin(program, program.size)?;
        for (from, to) in usual.iter().zip(judge.against_twin(program, larger)?) {
            println!(
                "| `{}` | {} to {larger} | {} | {:.1} | {:.1} | {:.1} | {:.1} |",
                program.name,
                program.size,
                to.threads,
                to.ours.seconds / from.ours.seconds,
                to.theirs.seconds / from.theirs.seconds,
                to.ours.megabytes / from.ours.megabytes,
                to.theirs.megabytes / from.theirs.megabytes
            );
        }
    }
    Ok(())
}
