//! Fork trees become `par` agents, and those are fused, however a program spells them.
//!
//! A case is a def that gives a list. Its comments say what the list must be, by the name of a model here (`#=`), which
//! loops, forks and new arrays its Book must have (`#:`), and what the passes must remark (`#!`).

#[path = "../support/mod.rs"]
mod support;

use bend_driver::{Context, Options};
use bend_net::{Access, Agent, Book, Calls, Op, Port, ViewOp};
use support::{EMULATOR, Finished, bend, repository, run, scratch};

const FILES: [&str; 3] = ["trees", "ranges", "fusion"];

#[derive(Default)]
struct Case {
    name: String,
    list: Vec<u32>,
    structure: Vec<String>,
    remarks: Vec<String>,
}

/// As in `common.bend`.
fn value(index: u32) -> u32 {
    index * index + 1
}

fn mix(seed: u32) -> u32 {
    let product = seed.wrapping_mul(2654435761);
    product ^ (product >> 15)
}

/// `3 * left + right`, where `cut` gives the length of the left side.
fn bracketed(first: u32, count: u32, cut: fn(u32) -> u32) -> u32 {
    if count == 1 {
        return value(first);
    }
    let half = cut(count);
    bracketed(first, half, cut).wrapping_mul(3).wrapping_add(bracketed(first + half, count - half, cut))
}

fn model(name: &str, count: u32) -> Vec<u32> {
    let values = (0..count).map(value);
    let sum = || values.clone().sum::<u32>();
    match name {
        "values" => values.collect(),
        "sum" => vec![sum()],
        "sum_and_values" => [sum()].into_iter().chain(values).collect(),
        "sum_and_most" => vec![sum(), value(count - 1)],
        "doubled" => values.map(|value| 2 * value).collect(),
        "doubled_sum" => vec![2 * sum()],
        "dot" => vec![(0..count).map(|index| index * value(index)).sum()],
        "values_and_indices" => values.chain(0..count).collect(),
        "prefixes" => (1..=count).map(|length| (0..length).map(value).sum()).collect(),
        "pairs" => values.collect::<Vec<_>>().chunks(2).map(|pair| pair.iter().sum()).collect(),
        "parities" => (0..2).map(|parity| values.clone().filter(|value| value % 2 == parity).count() as u32).collect(),
        "reversed" => values.rev().collect(),
        "shares" => values.clone().map(|value| sum() / value).collect(),
        "row_sums" => (0..count).map(|row| (0..count).map(|column| value(row * count + column)).sum()).collect(),
        "bracketed" => vec![bracketed(0, count, |count| count / 2)],
        "sum_modulo" => vec![sum() % 97],
        "seeds" => (0..count.ilog2()).fold(vec![7], |seeds, _| {
            seeds.iter().flat_map(|seed: &u32| [1, 2].map(|side| mix(seed.wrapping_add(side)))).collect()
        }),
        _ => panic!("there is no model `{name}`"),
    }
}

/// A file's text with what it needs, and its cases.
fn cases(file: &str) -> (String, Vec<Case>) {
    let read = |name: &str| std::fs::read_to_string(repository().join(format!("tests/par/{name}.bend"))).unwrap();
    let (text, mut cases, mut case) = (read("common") + &read(file), Vec::new(), Case::default());
    for (mark, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
        match mark {
            "#=" => case.list = rest.split_once(' ').map(|(name, count)| model(name, count.parse().unwrap())).unwrap(),
            "#:" => case.structure.extend(rest.split("; ").map(str::to_owned)),
            "#!" => case.remarks.push(rest.to_owned()),
            "def" if !case.list.is_empty() => {
                cases.push(Case { name: rest.split('(').next().unwrap().to_owned(), ..std::mem::take(&mut case) });
            }
            _ => {}
        }
    }
    assert!(cases.len() > 10);
    (text, cases)
}

/// Such as `map 16: part 4, read`, with `?` for a number that is no literal.
fn describe(agent: &Agent) -> Option<String> {
    let number = |port: Port| port.bits().map_or("?".to_owned(), |bits| bits.to_string());
    let par = match &agent.op {
        Op::Par(par) => par,
        Op::Fork(_) => return Some("fork".into()),
        Op::View(ViewOp::NEW_SLICE) if agent.inputs[0] == Port::u32(0) => return None,
        Op::View(ViewOp::New | ViewOp::NewTensor(_)) => return Some("new".into()),
        _ => return None,
    };
    let inputs = par.split_inputs(&agent.inputs);
    let view = |(access, ports): (&Access, &&[Port])| match access {
        Access::Read(_) => "read".to_owned(),
        Access::Write(_) => "write".to_owned(),
        Access::Update(_) => "update".to_owned(),
        Access::Ragged(_) => "ragged".to_owned(),
        Access::Share(_) => format!("share {}", number(ports[1])),
        Access::Part(_) => format!("part {}", number(ports[1])),
    };
    let views: Vec<_> = par.views.iter().zip(&inputs.views).map(view).collect();
    Some(
        format!("{} {}: {}", <&str>::from(par.kind), number(inputs.count), views.join(", "))
            .trim_end_matches(": ")
            .into(),
    )
}

/// Models aside, and what only a fail-stop reaches. It is sorted, and has `fork` at most once.
fn structure(book: &Book) -> Vec<String> {
    let (mut found, mut models) = (Vec::new(), Vec::new());
    book.defs.iter().for_each(|def| def.net.visit(&mut |agent, _| models.extend(agent.par().map(|par| par.model()))));
    for id in Calls::new(book).only(|reference| !models.contains(&reference.to)).callees_first(book.roots()) {
        let mut nets = vec![&book.def(id).net];
        while let Some(net) = nets.pop() {
            for agent in net.agents.iter().filter(|_| net.agents.iter().all(|agent| agent.op != Op::Fail)) {
                found.extend(describe(agent));
                if let Op::Switch(switch) = &agent.op {
                    nets.extend(switch.arms());
                }
            }
        }
    }
    found.sort();
    found.dedup_by(|one, other| one == "fork" && other == "fork");
    found
}

fn have_their_structure(file: &str) {
    let (text, cases) = cases(file);
    let context = Context::new(Options::default(), |_| {});
    let mut problems = Vec::new();
    for mut case in cases {
        let main = format!("{text}\ndef main() -> List<&2, U32>:\n  {}()\n", case.name);
        let checked =
            context.load(&scratch(&format!("par_{file}.bend"), &main)).unwrap_or_else(|_| panic!("{file} checks"));
        let program = context.compile(&checked).unwrap();
        let book = program.book().unwrap();
        case.structure.sort();
        if structure(book) != case.structure {
            problems.push(format!("{}: {}", case.name, structure(book).join("; ")));
        }
        let place = |origin| book.source(origin).and_then(|source| source.place.clone()).expect("a remark has a place");
        let said: Vec<_> = book
            .remarks
            .iter()
            .map(|remark| format!("{}: {}", place(remark.origin), book.explain(remark.finding)))
            .collect();
        if !case.remarks.iter().all(|remark| said.iter().any(|said| said.contains(remark))) {
            problems.push(format!("{}: {said:?}", case.name));
        }
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

fn give_their_lists(file: &str, mode: &str) {
    give_their_lists_with(file, mode, &[]);
}

/// Gives the number of interactions.
fn give_their_lists_with(file: &str, mode: &str, variables: &[(&str, String)]) -> u64 {
    let (text, cases) = cases(file);
    let prints: String = cases.iter().map(|case| format!("    IO.print(show({}()))\n", case.name)).collect();
    let name = format!("par_{file}_{}", mode.replace(' ', "_"));
    let mut program =
        scratch(&format!("{name}.bend"), &format!("{text}\ndef main() -> IO(Unit):\n  do IO<Unit>:\n{prints}"));
    if mode == "run-net" {
        program = scratch(&format!("{name}.net"), run("gen-net", &program).success());
    }
    let finished = Finished::of(bend(&format!("{mode} --stats")).arg(program).envs(variables.iter().cloned()));
    assert_eq!(finished.success().lines().count(), cases.len());
    for (line, case) in finished.stdout.lines().zip(&cases) {
        let list: Vec<u32> = line.split_whitespace().map(|number| number.parse().unwrap()).collect();
        assert_eq!(list, case.list, "{mode}: {}", case.name);
    }
    assert_eq!(finished.stat("live_at_exit"), 0);
    finished.stat("interactions")
}

#[test]
fn trees_become_loops() {
    have_their_structure("trees");
}

#[test]
fn forks_over_ranges_become_loops() {
    have_their_structure("ranges");
}

#[test]
fn loops_are_fused() {
    have_their_structure("fusion");
}

#[test]
fn on_the_cpu() {
    for mode in ["run-rs --sanitize --threads 2", "run-net", "run-c --threads 2"] {
        FILES.into_iter().for_each(|file| give_their_lists(file, mode));
    }
}

/// What is left of a model's recursion then runs as loops over ranges.
#[test]
fn when_the_rules_arrive_part_of_the_way_through() {
    const MOMENTS: u64 = 24;
    for file in FILES {
        let interactions = give_their_lists_with(file, "run-rs --threads 1", &[]);
        for moment in 0..MOMENTS {
            let swap_at = (interactions * moment / MOMENTS).to_string();
            give_their_lists_with(file, "run --threads 1", &[("BEND_SWAP_AT", swap_at)]);
        }
    }
}

#[test]
fn on_the_emulator() {
    FILES.into_iter().for_each(|file| give_their_lists(file, EMULATOR));
}

#[test]
fn a_device_is_left_no_fork_to_fall_back_on() {
    let (text, _) = cases("trees");
    for case in ["depth_at_run_time", "uneven_grain", "uneven_at_run_time"] {
        let main = format!("{text}\ndef main() -> List<&2, U32>:\n  {case}()\n");
        let checked = Context::new(Options::default(), |_| {})
            .load(&scratch("par_device.bend", &main))
            .unwrap_or_else(|_| panic!("it checks"));
        let found =
            structure(bend_net::optimise(checked.lower_for_device().unwrap().unwrap()).unwrap().book().unwrap());
        assert!(
            found.iter().any(|line| line.starts_with("map")) && !found.contains(&"fork".into()),
            "{case}: {found:?}"
        );
    }
}

#[test]
fn fail_stops_are_kept() {
    let source = std::fs::read_to_string(repository().join("tests/par/stops.bend")).unwrap();
    let stops: Vec<_> = source.lines().filter_map(|line| line.split_once("  # ")).map(|(_, reason)| reason).collect();
    for mode in ["run-rs", "run-c", EMULATOR] {
        let run_case = |case: usize| Finished::of(&mut bend(&format!("{mode} tests/par/stops.bend -- {case}")));
        for (case, reason) in stops.iter().enumerate() {
            let finished = run_case(case);
            assert!(finished.status == Some(1) && finished.stderr.contains(reason), "{mode} {case}: {finished:?}");
        }
        assert_eq!(run_case(stops.len()).success(), "0\n");
    }
}

#[test]
fn the_kernels_of_the_benchmark_have_no_fork() {
    let context = Context::new(Options::default(), |_| {});
    for name in ["stencil", "histogram", "matmul"] {
        let checked = context
            .load(&repository().join(format!("bench/programs/{name}.bend")))
            .unwrap_or_else(|_| panic!("{name} checks"));
        let found = structure(context.compile(&checked).unwrap().book().unwrap());
        assert_eq!(found.iter().filter(|line| *line != "new").count(), 3, "{name}: {found:?}");
        assert!(found.iter().all(|line| line != "fork" && !line.contains('?')), "{name}: {found:?}");
    }
}

#[test]
fn a_net_with_a_misfit_par_is_refused() {
    let net = |agent: &str| {
        format!(
            "main start\ndef body(i: u32) -> u32 {{ return(i) }}\ndef start() -> any {{\n  a: array = {agent}\n  return(a)\n}}"
        )
    };
    let parse = |agent| net(agent).parse::<bend_net::Program>().map_err(|error| error.to_string());
    assert!(parse("par map(write u32) body body (4:u32)").is_ok());
    for (agent, reason) in [
        ("par map(write f32) body body (4:u32)", "`body` has the wrong type for its part in `par map`"),
        ("par reduce(write u32) body body (4:u32)", "`par reduce` has just these: `body`, `combine`"),
        ("par scatter(write u32) body body cell u32 (4:u32)", "`par scatter` cannot write these views"),
        ("par map(write u32) body body (4:nat)", "`par` takes just these types: (u32)"),
        ("par map(part sideways) body body (4:u32)", "`sideways` is not an axis"),
    ] {
        assert!(parse(agent).unwrap_err().contains(reason), "{agent}: {:?}", parse(agent));
    }
}
