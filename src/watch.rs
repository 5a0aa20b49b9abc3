//! `reglow watch`: a daemon, and a viewer in a child process that is replaced if it dies or hangs.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use reglow_daemon::server::Listener;
use reglow_daemon::{Ending, Supervisor};
use reglow_project::Input;
use reglow_protocol::net::Address;
use tempfile::TempDir;

use crate::daemon::{self, until_stopped};
use crate::print;
use crate::view::WindowArgs;

#[derive(clap::Args)]
#[group(id = "watch")]
pub struct Args {
    #[command(flatten)]
    daemon: daemon::Args,
    #[command(flatten)]
    window: WindowArgs,
    /// Leaves out a shader that takes longer than this to compile and draw its first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    hang_timeout: u32,
}

pub fn run(args: Args, trace: Option<&Path>) -> anyhow::Result<ExitCode> {
    let mut input = args.daemon.paths.input()?;
    input.options.size = args.window.size.map(|size| size.0);
    until_stopped(async {
        let (listener, _folder) = listen(&args.daemon, &input)?;
        let mut arguments: Vec<OsString> = vec!["view".into(), "--supervised".into(), "--socket".into()];
        arguments.push(listener.address().path().into());
        arguments.extend(args.window.to_arguments());
        arguments.extend(trace.into_iter().flat_map(|path| ["--continue-trace".into(), "--trace".into(), path.into()]));
        arguments.extend(["--".into(), args.daemon.paths.first().into()]);
        let supervisor = Supervisor::start(arguments)?;
        let mut server = args.daemon.server(input, listener, Vec::from_iter(trace.map(Path::to_path_buf)))?;
        let (notices, patience) = (args.daemon.notices(), Duration::from_secs(args.hang_timeout.into()));
        Ok(match supervisor.run(&mut server, patience, |notice| notices.print(notice)).await? {
            Ending::Closed => ExitCode::SUCCESS,
            Ending::CannotStart => ExitCode::FAILURE,
        })
    })
}

/// Unless it is given a socket, `watch` makes do with any: its own viewer is told where it is.
fn listen(args: &daemon::Args, input: &Input) -> anyhow::Result<(Listener, Option<TempDir>)> {
    let usual = args.socket.address(args.paths.first());
    if args.socket.socket.is_some() {
        return Ok((daemon::listen(&usual, input)?, None));
    }
    for address in std::iter::once(usual.clone()).chain((2..100).map(|number| usual.numbered(number))) {
        match Listener::bind(&address, input.folder()) {
            Ok(listener) => {
                if address != usual {
                    print::note("this project is already being watched; this window is independent of that one");
                }
                return Ok((listener, None));
            }
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            Err(error) => {
                print::note(format_args!("cannot listen at {address} ({error}), so editors will not find this window"));
                break;
            }
        }
    }
    let folder = tempfile::tempdir()?;
    Ok((daemon::listen(&Address::at(&folder.path().join("reglow.sock")), input)?, Some(folder)))
}
