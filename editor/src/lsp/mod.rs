//! The language server.
//!
//! An open document is an overlay, first on every running daemon (`daemons`) and then on the server's own engines
//! (`workspace`), whose reports become `diagnostics`. Questions about a `shader` are answered from the text alone, since
//! code that is being typed seldom compiles. Those about Reglow's TOML files go to `settings`.

mod actions;
mod context;
mod daemons;
mod diagnostics;
mod dispatch;
mod documents;
mod files;
mod folders;
mod pinned;
mod requests;
mod reveal;
mod server;
mod settings;
mod shader;
mod sources;
mod text;
mod workspace;

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow;

use anyhow::Context;
use lsp_server::Message;
use reglow_protocol::net::Address;
use tokio::sync::mpsc;

pub use self::folders::project_above;
use self::server::Server;

/// Serves one editor until it goes, and returns whether it said `shutdown` first. Unsaved text goes to this user's
/// daemons, and to those at `sockets`.
pub fn serve(
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
    sockets: Vec<Address>,
) -> anyhow::Result<bool> {
    let mut messages = read_all(input);
    let mut server = Server::new(sockets);
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        loop {
            let flow = tokio::select! {
                biased;
                message = messages.recv() => match message.transpose().context("cannot read the editor's message")? {
                    Some(message) => server.take(message),
                    None => ControlFlow::Break(()),
                },
                () = server.work() => ControlFlow::Continue(()),
            };
            server.outbox.drain(..).try_for_each(|message| message.write(&mut output))?;
            if flow.is_break() {
                return Ok(server.is_shut_down);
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
