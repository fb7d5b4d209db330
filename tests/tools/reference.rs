//! The ends of the two reference pages are made from `base/` and from `--help`. Set `UPDATE_DOCS` to rewrite them.

use std::{env, fs};

use crate::support::{Finished, bend, repository};

const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test --test tools reference -->\n";

fn must_end_with(page: &str, generated: &str) {
    let path = repository().join("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (written, old) = text.split_once(MARK).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, [written, MARK, generated].concat()).unwrap();
    } else {
        assert!(old == generated, "docs/{page} is out of date: run UPDATE_DOCS=1 cargo test --test tools reference");
    }
}

#[test]
fn the_command_line_is_described() {
    let help = |command: &str| Finished::of(&mut bend(&format!("{command} -h"))).success().to_owned();
    let overview = help("");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next()).filter(|&command| command != "help");
    let section = |command| {
        let help = help(command);
        let (about, usage) = help.split_once("\n\n").unwrap();
        let usage: Vec<_> = usage.lines().filter(|line| !line.contains("--help")).map(str::trim_end).collect();
        format!(
            "\n### bend {command}\n\n{about}.\n\n```text\n{}\n```\n",
            usage.join("\n").trim_end_matches("Options:").trim_end()
        )
    };
    must_end_with("command-line.md", &commands.map(section).collect::<String>());
}

#[test]
fn base_is_described() {
    let read = |name: &str| fs::read_to_string(repository().join("base").join(name)).unwrap();
    let section = |file: &str| {
        let text = read(file);
        let (mut remarks, mut rows) = (String::new(), String::new());
        for (index, paragraph) in text.trim_end().split("\n\n").enumerate() {
            let (comment, code): (Vec<_>, Vec<_>) = paragraph.lines().partition(|line| line.starts_with('#'));
            let comment: Vec<_> = comment.iter().map(|line| line.trim_start_matches('#').trim()).collect();
            if index == 0 && code.is_empty() {
                remarks = comment.join("\n") + "\n\n";
            } else if let Some(declaration) = declaration(&code) {
                rows +=
                    &format!("| `{}` | {} |\n", declaration.replace('|', "\\|"), comment.join(" ").replace('|', "\\|"));
            }
        }
        let title = file.trim_end_matches(".bend");
        (!rows.is_empty()).then(|| format!("\n## {title}\n\n{remarks}| Declaration | Notes |\n|---|---|\n{rows}"))
    };
    let order = read("ORDER");
    let files = order.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    must_end_with("base.md", &files.filter_map(section).collect::<String>());
}

/// A declaration on one line, without a def's body. Nothing if no program can name it, or if it only fills a law.
fn declaration(lines: &[&str]) -> Option<String> {
    let marks = lines.iter().take_while(|line| line.starts_with('@')).count();
    let lines: Vec<_> = lines[marks..].iter().map(|line| line.trim()).collect();
    let (keyword, head) = lines.first()?.split_once(' ').filter(|(_, head)| !head.starts_with('$'))?;
    match keyword {
        "type" => {
            let constructors: Vec<_> = lines[1..].iter().copied().filter(|line| !line.starts_with('$')).collect();
            Some(format!("type {head} {}", constructors.join(", ")).trim_end_matches([' ', ':']).to_owned())
        }
        "law" => {
            let params: Vec<_> = lines[1..].iter().map_while(|line| line.strip_prefix("for ")).collect();
            let result = lines[1 + params.len()..].join(" ");
            Some(format!("{}({}) -> {result}", head.trim_end_matches(':'), params.join(", ")))
        }
        _ => {
            let header = lines[..=lines.iter().position(|line| line.ends_with(':'))?].join(" ");
            let header = header.strip_prefix("def ")?.trim_end_matches(':').replace("( ", "(").replace(" )", ")");
            header.contains(") -> ").then_some(header)
        }
    }
}
