//! The messages of the Debug Adapter Protocol that Reglow reads, and their framing.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Request {
    pub seq: u64,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// The arguments of `launch`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// A project, a folder or a loose file.
    pub program: PathBuf,
    pub pixel: Option<[u32; 2]>,
    pub size: Option<[u32; 2]>,
    /// Further arguments of `reglow debug`.
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub stop_on_entry: bool,
}

#[derive(Deserialize)]
pub struct SetBreakpoints {
    pub source: Source,
    #[serde(default)]
    pub breakpoints: Vec<SourceBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub path: Option<PathBuf>,
    /// For a file that is not on the disk: one more than its index in the trace.
    pub source_reference: Option<u32>,
}

#[derive(Deserialize)]
pub struct SourceBreakpoint {
    pub line: u32,
    pub condition: Option<String>,
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Request>> {
    let mut length = None;
    for line in input.by_ref().lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => {
                let length = length.ok_or_else(|| io::Error::other("it has no `Content-Length`"))?;
                return Ok(Some(serde_json::from_reader(input.take(length))?));
            }
        }
    }
    Ok(None)
}

pub struct Writer<W> {
    output: W,
    sent: u64,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W) -> Self {
        Self { output, sent: 0 }
    }

    pub fn respond(&mut self, request: &Request, result: Result<Value, String>) -> io::Result<()> {
        let mut response = match result {
            Ok(Value::Null) => json!({ "success": true }),
            Ok(body) => json!({ "success": true, "body": body }),
            Err(message) => {
                // The text goes in as a variable, since braces in the format itself would be read as placeholders.
                let shows = request.command == "launch";
                let error =
                    json!({ "id": 1, "format": "{_text}", "variables": { "_text": message }, "showUser": shows });
                json!({ "success": false, "message": message, "body": { "error": error } })
            }
        };
        (response["request_seq"], response["command"]) = (json!(request.seq), json!(request.command));
        self.send("response", response)
    }

    pub fn event(&mut self, name: &str, body: Value) -> io::Result<()> {
        self.send("event", json!({ "event": name, "body": body }))
    }

    fn send(&mut self, kind: &str, mut message: Value) -> io::Result<()> {
        self.sent += 1;
        (message["seq"], message["type"]) = (json!(self.sent), json!(kind));
        let text = message.to_string();
        write!(self.output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        self.output.flush()
    }
}
