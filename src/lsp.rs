//! `reglow lsp`.

use std::io::{BufReader, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use reglow_protocol::net::Address;

#[derive(clap::Args)]
pub struct Args {
    /// Also shows unsaved text in the daemon that was started with this --socket
    #[arg(long, value_name = "PATH")]
    socket: Vec<PathBuf>,
    /// Some editors pass this unasked.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sockets = args.socket.iter().map(|socket| Address::at(socket)).collect();
    let was_shut_down = reglow_editor::lsp::serve(BufReader::new(stdin()), stdout(), sockets)?;
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
