//! The language server: diagnostics as you type, hover, go to definition and formatting, over standard input and output.
//!
//! Nothing is kept between messages but the open files' text. A check takes milliseconds, so each answer is fresh.
#![forbid(unsafe_code)]

mod diagnostics;
mod documents;
mod names;
mod position;

use std::error::Error;
use std::time::Duration;

use gen_lsp_types::{
    Diagnostic, InitializeResult, PublishDiagnosticsParams, ServerCapabilities, ServerInfo, TextDocumentSyncKind,
    TextEdit,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};

use self::documents::Documents;
use self::names::BaseFiles;

/// How long typing must pause before the files are checked.
const PAUSE: Duration = Duration::from_millis(100);

/// Serves one editor, until it says to stop.
pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let capabilities = ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::Full.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        ..ServerCapabilities::default()
    };
    let server_info = Some(ServerInfo { name: "bend".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
    connection.initialize_finish(id, serde_json::to_value(InitializeResult { capabilities, server_info })?)?;
    Server { connection, documents: Documents::default(), base: BaseFiles::default(), is_stale: false }.run()?;
    Ok(threads.join()?)
}

struct Server {
    connection: Connection,
    documents: Documents,
    base: BaseFiles,
    /// Whether anything has changed since the diagnostics were sent.
    is_stale: bool,
}

impl Server {
    fn run(mut self) -> Result<(), Box<dyn Error>> {
        loop {
            let message = match self.connection.receiver.recv_timeout(PAUSE * u32::from(self.is_stale)) {
                Ok(message) => message,
                Err(_) => {
                    self.publish()?;
                    self.connection.receiver.recv().map_err(|_| "the editor left without a `shutdown` request")?
                }
            };
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(()),
                Message::Request(request) => {
                    let response = self.answer(request);
                    self.connection.sender.send(response.into())?;
                }
                Message::Notification(notification) => self.take_note(notification)?,
                Message::Response(_) => {}
            }
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let described = || names::describe(&self.documents, &serde_json::from_value(params.clone()).ok()?);
        match method.as_str() {
            "textDocument/formatting" => {
                Response::new_ok(id, params["textDocument"]["uri"].as_str().and_then(|uri| self.formatted(uri)))
            }
            "textDocument/hover" => Response::new_ok(id, described().map(names::hover)),
            "textDocument/definition" => match described().map(|found| self.base.location(found)).transpose() {
                Ok(location) => Response::new_ok(id, location),
                Err(error) => {
                    Response::new_err(id, ErrorCode::RequestFailed as i32, format!("cannot write out Base: {error}"))
                }
            },
            _ => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported")),
        }
    }

    /// The edits that format an open file. There are none if it has a syntax error, which its diagnostics show.
    fn formatted(&self, uri: &str) -> Option<Vec<TextEdit>> {
        let text = self.documents.text(&documents::path_of(uri))?;
        let new_text = bend_lang::format(uri, text.as_bytes()).ok()?;
        Some(Vec::from_iter(
            (new_text != text).then(|| TextEdit { range: position::range(&text, 0..text.len()), new_text }),
        ))
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<(), Box<dyn Error>> {
        let Some(uri) = params["textDocument"]["uri"].as_str() else { return Ok(()) };
        let text = match method.as_str() {
            "textDocument/didOpen" => params["textDocument"]["text"].as_str(),
            "textDocument/didChange" => {
                params["contentChanges"].as_array().and_then(|all| all.last()?["text"].as_str())
            }
            "textDocument/didClose" => {
                self.documents.close(uri);
                self.send_diagnostics(uri, Vec::new())?;
                None
            }
            _ => None,
        };
        text.into_iter().for_each(|text| self.documents.set(uri, text));
        self.is_stale = true;
        Ok(())
    }

    /// A change to one file can mend or break any that imports it, so all are checked.
    fn publish(&mut self) -> Result<(), Box<dyn Error>> {
        if std::mem::take(&mut self.is_stale) {
            for (uri, path) in self.documents.open().filter(|(_, path)| !self.base.holds(path)) {
                self.send_diagnostics(uri, diagnostics::of(path, &self.documents))?;
            }
        }
        Ok(())
    }

    fn send_diagnostics(&self, uri: &str, diagnostics: Vec<Diagnostic>) -> Result<(), Box<dyn Error>> {
        let params = PublishDiagnosticsParams { uri: uri.into(), version: None, diagnostics };
        Ok(self.connection.sender.send(Notification::new("textDocument/publishDiagnostics".into(), params).into())?)
    }
}
