//! The language server.
//!
//! An open file is an overlay, first on every running daemon ([`preview`]) and then on the server's own engines
//! ([`workspace`]), whose reports become diagnostics. Navigation goes by the text alone ([`outline`]), since code that is
//! being typed seldom compiles.

mod buffer;
mod diagnostics;
mod homes;
mod outline;
mod preview;
mod server;
mod settings;
mod shader;
mod sources;
mod supplied;
mod text;
mod workspace;

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;

use anyhow::Context;
use lsp_server::Message;
use lsp_types as lsp;
use reglow_protocol::net::Address;
use tokio::sync::mpsc;

pub use homes::project_above;
use server::Server;

/// What can be asked about a position in a file.
trait Cursor {
    fn definitions(&self) -> Vec<lsp::Location>;
    /// In Markdown.
    fn hover(&self) -> Option<String>;
    fn completions(&self) -> Vec<lsp::CompletionItem>;
}

/// Serves one editor until it goes, and returns whether it said `shutdown` first. Unsaved text goes to this user's
/// daemons, and to those at `sockets`.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write, sockets: Vec<Address>) -> anyhow::Result<bool> {
    let mut messages = read_all(input);
    let mut server = Server::new(output, sockets);
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        loop {
            tokio::select! {
                biased;
                message = messages.recv() => {
                    let message = message.transpose().context("cannot read the editor's message")?;
                    if message.map_or(Ok(ControlFlow::Break(())), |message| server.take(message))?.is_break() {
                        return Ok(server.is_shut_down);
                    }
                }
                published = server.work() => published?,
            }
        }
    })
}

fn read_all(mut input: impl BufRead + Send + 'static) -> mpsc::UnboundedReceiver<io::Result<Message>> {
    let (sender, messages) = mpsc::unbounded_channel();
    let mut all = std::iter::from_fn(move || Message::read(&mut input).transpose());
    std::thread::spawn(move || all.all(|message| sender.send(message).is_ok()));
    messages
}
