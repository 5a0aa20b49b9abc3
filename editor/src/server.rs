//! The editor's requests and notifications.

use std::io::{self, Write};
use std::ops::ControlFlow;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{self as lsp, Url};
use reglow_protocol::net::Address;
use serde_json::{Value, from_value, json};

use super::buffer::{Buffer, Buffers};
use super::diagnostics::Published;
use super::preview::Preview;
use super::settings::Settings;
use super::shader::Shader;
use super::sources::Library;
use super::workspace::Workspace;
use super::{Cursor, text};

pub struct Server<W> {
    output: W,
    buffers: Buffers,
    preview: Preview,
    workspace: Workspace,
    published: Published,
    library: Library,
    pub is_shut_down: bool,
}

impl<W: Write> Server<W> {
    pub fn new(output: W, sockets: Vec<Address>) -> Self {
        Self {
            output,
            buffers: Buffers::default(),
            preview: Preview::new(sockets),
            workspace: Workspace::default(),
            published: Published::default(),
            library: Library::default(),
            is_shut_down: false,
        }
    }

    /// Publishes the next results. Nothing is lost if the future is dropped.
    pub async fn work(&mut self) -> io::Result<()> {
        self.workspace.next().await;
        self.refresh()
    }

    pub fn take(&mut self, message: Message) -> io::Result<ControlFlow<()>> {
        match message {
            Message::Request(Request { id, method, params }) => {
                let refusal = |code: ErrorCode, text: String| Response::new_err(id.clone(), code as i32, text);
                let response = match self.answer_to(&method, params) {
                    Ok(Some(result)) => Response::new_ok(id.clone(), result),
                    Ok(None) => refusal(ErrorCode::MethodNotFound, format!("Reglow does not answer `{method}`")),
                    Err(error) => refusal(ErrorCode::InvalidParams, error.to_string()),
                };
                self.send(response)?;
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                return Ok(ControlFlow::Break(()));
            }
            Message::Notification(Notification { method, params }) => match self.note(&method, params) {
                Ok(Change::Other) => self.refresh()?,
                Ok(Change::Text) => {}
                Err(error) => {
                    let log = json!({ "type": lsp::MessageType::ERROR, "message": format!("{method}: {error}") });
                    self.send(Notification::new("window/logMessage".into(), log))?;
                }
            },
            Message::Response(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn answer_to(&mut self, method: &str, params: Value) -> serde_json::Result<Option<Value>> {
        Ok(Some(match method {
            "initialize" => self.initialize(&params),
            "shutdown" => {
                self.is_shut_down = true;
                Value::Null
            }
            "textDocument/definition" => json!(self.at(from_value(params)?, |cursor| cursor.definitions())),
            "textDocument/completion" => json!(self.at(from_value(params)?, |cursor| cursor.completions())),
            "textDocument/hover" => {
                let text = self.at(from_value(params)?, |cursor| cursor.hover()).flatten();
                json!(text.map(|text| json!({ "contents": { "kind": "markdown", "value": text } })))
            }
            _ => return Ok(None),
        }))
    }

    /// Takes only what it needs of the parameters, so that no capability of an unknown shape can stop it.
    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| Url::parse(uri.as_str()?).ok());
        self.workspace.folders = uris.filter_map(|uri| uri.to_file_path().ok()).collect();
        self.configure(&params["initializationOptions"]);
        json!({
            "serverInfo": { "name": "reglow", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                // VS Code holds whole texts back for 200 ms, and sends changes at once.
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::INCREMENTAL, "save": true },
                "definitionProvider": true,
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": ["\"", "<", "/", "."] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn configure(&mut self, settings: &Value) {
        if let Some(is_on) = settings.get("reglow").unwrap_or(settings)["showUnsaved"].as_bool() {
            self.preview.turn(is_on);
        }
    }

    fn note(&mut self, method: &str, params: Value) -> serde_json::Result<Change> {
        match method {
            "textDocument/didOpen" => {
                let lsp::TextDocumentItem { uri, version, text, .. } =
                    from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                if let Some(buffer) = Buffer::new(uri.clone()) {
                    self.buffers.insert(buffer);
                    self.edit(&uri, version, text);
                }
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let Some(buffer) = self.buffers.by_uri(&text_document.uri) else { return Ok(Change::Text) };
                let text = content_changes.into_iter().fold(buffer.text.clone(), text::apply);
                let change = if text == buffer.text { Change::Other } else { Change::Text };
                self.edit(&text_document.uri, text_document.version, text);
                return Ok(change);
            }
            "textDocument/didSave" => {
                let uri = from_value::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri;
                self.buffers.by_uri(&uri).into_iter().for_each(|buffer| self.preview.set(&buffer.path, None));
            }
            "textDocument/didClose" => {
                let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                if let Some(buffer) = self.buffers.remove(&uri) {
                    self.preview.set(&buffer.path, None);
                    self.workspace.set_overlay(&buffer.path, None);
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let path = |folder: &lsp::WorkspaceFolder| folder.uri.to_file_path().ok();
                self.workspace.folders.retain(|kept| !event.removed.iter().filter_map(path).any(|it| it == *kept));
                self.workspace.folders.extend(event.added.iter().filter_map(path));
            }
            "workspace/didChangeConfiguration" => self.configure(&params["settings"]),
            _ => return Ok(Change::Text),
        }
        self.workspace.find_projects(&self.buffers);
        Ok(Change::Other)
    }

    fn edit(&mut self, uri: &Url, version: i32, text: String) {
        let _span = tracing::info_span!("keystroke").entered();
        let Some(buffer) = self.buffers.by_uri_mut(uri) else { return };
        (buffer.version, buffer.text) = (version, text);
        // A clean buffer must not hide what another program writes to the file.
        self.preview.set(&buffer.path, buffer.is_unsaved().then_some(&buffer.text));
        self.workspace.set_overlay(&buffer.path, Some(&buffer.text));
    }

    fn at<T>(&self, place: lsp::TextDocumentPositionParams, ask: impl FnOnce(&dyn Cursor) -> T) -> Option<T> {
        let buffer = self.buffers.by_uri(&place.text_document.uri)?;
        let offset = text::offset(&buffer.text, place.position);
        Some(match buffer.is_toml() {
            true => ask(&Settings::new(buffer, offset, &self.buffers, &self.workspace)),
            false => ask(&Shader::new(buffer, offset, &self.buffers, &self.workspace, &self.library)),
        })
    }

    fn refresh(&mut self) -> io::Result<()> {
        self.workspace.find_strays(&self.buffers);
        let news = self.published.update(&self.workspace, &self.buffers);
        news.into_iter().try_for_each(|it| self.send(Notification::new("textDocument/publishDiagnostics".into(), it)))
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}

enum Change {
    /// At most a file's text, which the engines report on by themselves.
    Text,
    Other,
}
