//! The least of a language client.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Project;

pub struct Editor<'a> {
    project: &'a Project,
    pub server: Child,
    inbox: mpsc::Receiver<Value>,
    version: i32,
    /// The last `publishDiagnostics` for each URI.
    published: BTreeMap<String, Value>,
}

/// With more escapes than it needs, as VS Code writes them.
pub fn uri(path: &Path) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/.-_:".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let path = path.to_str().unwrap().replace('\\', "/");
    format!("file:///{}", String::from_iter(path.trim_start_matches('/').bytes().map(escape)))
}

pub fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers = Vec::from_iter(output.lines().map_while(|line| line.ok().filter(|line| !line.is_empty())));
    let mut body = vec![0; headers.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl<'a> Editor<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self::with(project, &[], json!({ "rootUri": uri(&project.path("")) }))
    }

    pub fn with(project: &'a Project, arguments: &[&str], initialization: Value) -> Self {
        let mut command = project.command(&[&["lsp"], arguments].concat());
        command.env("TMPDIR", project.path("../"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it)));
        let mut editor = Self { project, server, inbox, version: 0, published: BTreeMap::new() };
        editor.request("initialize", initialization);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.project.path(name))
    }

    fn send(&mut self, message: Value) {
        let (body, input) = (message.to_string(), self.server.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let Ok(message) = self.inbox.recv_timeout(Duration::from_secs(60)) else {
            panic!("the server fell silent after {:#?}", self.published);
        };
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
        }
        message
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        loop {
            let message = self.receive();
            if message["id"] == 1 && message["method"].is_null() {
                return message;
            }
        }
    }

    /// Opens a file, and waits until it is checked.
    #[track_caller]
    pub fn open(&mut self, name: &str) -> Vec<Value> {
        self.open_as(name, &self.project.read(name))
    }

    #[track_caller]
    pub fn open_as(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "languageId": "", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.checked(name)
    }

    /// Replaces a file's text, and waits until it is checked.
    #[track_caller]
    pub fn write(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.change(name, json!([{ "text": text }]))
    }

    #[track_caller]
    pub fn change(&mut self, name: &str, changes: Value) -> Vec<Value> {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        self.checked(name)
    }

    /// `didSave` or `didClose`.
    pub fn tell(&mut self, event: &str, name: &str) {
        self.notify(&format!("textDocument/{event}"), json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    #[track_caller]
    fn checked(&mut self, name: &str) -> Vec<Value> {
        while self.published.get(&self.uri(name)).is_none_or(|it| it["version"] != self.version) {
            self.receive();
        }
        self.diagnostics(name, |_| true)
    }

    /// Waits until a file's diagnostics are as `wanted`.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        loop {
            let list = self.published.get(&self.uri(name)).and_then(|it| it["diagnostics"].as_array());
            match list.filter(|list| wanted(list)) {
                Some(list) => return list.clone(),
                None => _ = self.receive(),
            }
        }
    }

    /// Gives an open file this text, and asks about the position of its `‸`.
    #[track_caller]
    pub fn ask(&mut self, question: &str, name: &str, text: &str) -> Value {
        self.ask_with(question, name, text, json!({}))["result"].take()
    }

    /// The same with more parameters, and for the whole response.
    #[track_caller]
    pub fn ask_with(&mut self, question: &str, name: &str, text: &str, mut params: Value) -> Value {
        let (before, after) = text.split_once('‸').unwrap();
        self.write(name, &format!("{before}{after}"));
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        self.about(question, name, params)
    }

    /// The whole response to a request about a document.
    #[track_caller]
    pub fn about(&mut self, question: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{question}"), params)
    }

    /// Waits for a request of the server's own, and gives its parameters.
    #[track_caller]
    pub fn is_asked(&mut self, method: &str) -> Value {
        loop {
            let mut message = self.receive();
            if message["method"] == method {
                return message["params"].take();
            }
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
