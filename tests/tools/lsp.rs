//! `bend lsp`, through the protocol.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::Message;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::support::bend;

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Editor {
    fn start() -> Editor {
        let mut server = bend("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Editor { server, replies, folder: TempDir::with_prefix("a b").unwrap() };
        assert_eq!(
            editor.ask("initialize", json!({ "capabilities": {} }))["result"]["capabilities"]["hoverProvider"],
            true
        );
        editor.send(json!({ "method": "initialized", "params": {} }));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().display()).replace(' ', "%20")
    }

    fn send(&mut self, message: Json) {
        serde_json::from_value::<Message>(message).unwrap().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn await_one(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        std::iter::repeat_with(|| json!(Message::read(&mut self.replies).unwrap().unwrap())).find(is_wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.await_one(|reply| reply["id"] == 1)
    }

    fn open(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "bend", "version": 1, "text": text });
        self.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
    }

    fn change(&mut self, name: &str, text: &str) {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "contentChanges": [{ "text": text }] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
    }

    fn diagnostics(&mut self, name: &str) -> Json {
        let uri = self.uri(name);
        self.await_one(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }

    fn at(&mut self, method: &str, (line, character): (u32, u32)) -> Json {
        let position = json!({ "line": line, "character": character });
        let params = json!({ "textDocument": { "uri": self.uri("main.bend") }, "position": position });
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn hover(&mut self, position: (u32, u32)) -> String {
        self.at("hover", position)["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .replace("```bend\n", "")
            .replace("\n```", "")
    }

    fn quit(mut self) {
        self.ask("shutdown", Json::Null);
        self.send(json!({ "method": "exit" }));
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: u32, start: u32, end: u32) -> Json {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_follow_the_text_of_every_open_file() {
    let mut editor = Editor::start();
    editor.open("main.bend", "import Base\ndef f() -> String & U32: (\"😀\", cuont)\ndef g(x: F32) -> U32: x\n");
    let errors = editor.diagnostics("main.bend");
    assert_eq!([&errors[0]["range"], &errors[1]["range"]], [&range(1, 32, 37), &range(2, 22, 23)]);
    assert!(errors[1]["message"].as_str().unwrap().contains("`F32.to_u32(x)`"), "{errors}");

    fs::write(editor.folder.path().join("part.bend"), "import Base\ndef one() -> U32: 1n\n").unwrap();
    editor.change("main.bend", "import Base\nimport ./part.bend as Part\ndef f() -> U32: Part.one()\n");
    let errors = editor.diagnostics("main.bend");
    let location = json!({ "uri": editor.uri("part.bend"), "range": range(1, 18, 20) });
    assert_eq!(errors[0]["relatedInformation"][0]["location"], location);
    editor.open("part.bend", "import Base\ndef one() -> U32: 1\n");
    assert_eq!(editor.diagnostics("main.bend"), json!([]));

    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({}))["result"], Json::Null);
    editor.quit();
}

const KERNEL: &str = "import Base

# Numbers the cells.
def fill(+depth: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match depth:
    case 0n:
      a[0] <- i
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      lo hi = fill(p, i * 2, lo) fill(p, i * 2 + 1, hi)
      ANode{lo, hi}
";

#[test]
fn a_name_has_a_type_a_region_and_a_declaration() {
    let mut editor = Editor::start();
    editor.open("main.bend", KERNEL);
    assert_eq!(editor.hover((9, 53)), "hi: Array<U32>\nOwns the upper half of `a`.");
    assert_eq!(editor.hover((8, 7)), "lo: Array<U32>\nOwns the lower half of `a`.");
    assert_eq!(editor.hover((4, 9)), "+depth: Nat");
    assert_eq!(editor.hover((9, 19)), "+p: Nat");
    assert_eq!(editor.hover((9, 15)), "fill(+depth: Nat, +i: U32, a: Array<U32>) -> Array<U32>\nNumbers the cells.");
    assert_eq!([editor.hover((1, 0)), editor.hover((99, 99))], ["", ""]);
    assert_eq!(editor.at("definition", (9, 53))["range"], range(8, 11, 13));
    assert_eq!(editor.at("definition", (10, 17))["range"], range(9, 9, 11));
    assert_eq!(editor.at("definition", (9, 15)), json!({ "uri": editor.uri("main.bend"), "range": range(3, 4, 8) }));

    for (position, start) in [((8, 20), "def Array.halves("), ((10, 7), "  ANode{")] {
        let place = editor.at("definition", position);
        let text = fs::read_to_string(place["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
        assert!(
            text.lines().nth(place["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap().starts_with(start)
        );
    }

    editor.change("main.bend", &KERNEL.replace("ANode{lo, hi}", "1.5"));
    assert_eq!(editor.hover((9, 53)), "hi: Array<U32>");
    editor.quit();
}

const SUGAR: &str = "import Base

@kernel
def total(v: &Slice<F32>) -> F32:
  mean = sum(v) / F32(len(v))
  spread = 0.0
  for i in 0..len(v):
    spread += abs(v[i] - mean)
  return spread

@kernel
def main() -> F32:
  cells = [F32(k) for k in 0..4]
  return total(cells)
";

#[test]
fn names_in_a_kernel_are_the_user_s() {
    let mut editor = Editor::start();
    editor.open("main.bend", SUGAR);
    assert_eq!(editor.diagnostics("main.bend"), json!([]));
    let hovers = [(4, 3), (7, 26), (7, 20), (7, 5), (12, 15), (13, 17)].map(|position| editor.hover(position));
    assert_eq!(hovers, ["mean: F32", "mean: F32", "i: U32", "spread: F32", "k: U32", "cells: Slice<F32>"]);
    assert!(editor.hover((13, 10)).starts_with("total(v: "));
    assert_eq!(editor.at("definition", (7, 26))["range"], range(4, 2, 6));
    assert_eq!(editor.at("definition", (8, 10))["range"], range(5, 2, 8));
    assert_eq!(editor.at("definition", (13, 10))["range"], range(3, 4, 9));

    editor.change("main.bend", &SUGAR.replace("v[i] - mean", "i - mean"));
    let errors = editor.diagnostics("main.bend");
    assert_eq!(errors[0]["range"]["start"]["line"], 7);
    assert!(errors[0]["message"].as_str().unwrap().contains("`F32(i)`"), "{errors}");
    assert_eq!(editor.hover((4, 3)), "mean: F32");
    editor.quit();
}

#[test]
fn a_document_is_formatted() {
    let mut editor = Editor::start();
    editor.open("main.bend", &SUGAR.replace(" = ", "=").replace("\n  ", "\n     "));
    let options = json!({ "tabSize": 4, "insertSpaces": true });
    let params = json!({ "textDocument": { "uri": editor.uri("main.bend") }, "options": options });
    assert_eq!(editor.ask("textDocument/formatting", params)["result"][0]["newText"], SUGAR);
    editor.quit();
}
