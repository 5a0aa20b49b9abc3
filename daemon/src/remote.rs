//! Setting a value in the daemons that are running for a project, by the name that a user would give it.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, anyhow};
use reglow_protocol::net::{Address, Interest, connect};
use reglow_protocol::{Numbers, Request};

/// Sets `name` in the daemon at `socket`, or else in each one that has `project` open. `None` resets it.
pub fn set_value(project: &Path, socket: Option<&Path>, name: &str, numbers: Option<&Numbers>) -> anyhow::Result<()> {
    let mut addresses = vec![socket.map_or_else(|| Address::of(project), Address::at)];
    if let (None, Ok(folder)) = (socket, project.canonicalize()) {
        let others = Address::announced(|other| other.canonicalize().is_ok_and(|other| other == folder));
        addresses.extend(Vec::from_iter(others.into_iter().filter(|other| *other != addresses[0])));
    }
    let mut failure = anyhow!("no `reglow watch` or `reglow daemon` is running for {}", project.display());
    let mut is_set = false;
    for address in &addresses {
        match set_at(address, name, numbers) {
            Ok(was_there) => is_set |= was_there,
            Err(error) => failure = error,
        }
    }
    if is_set { Ok(()) } else { Err(failure) }
}

/// Returns whether a daemon was there.
fn set_at(address: &Address, name: &str, numbers: Option<&Numbers>) -> anyhow::Result<bool> {
    let (requests, mut snapshots) = match connect(address, Interest::Shaders) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => return Ok(false),
        result => result.with_context(|| format!("cannot connect to {address}"))?,
    };
    let knobs = snapshots.next_snapshot()?.knobs_named(name, numbers.map(Vec::len))?;
    requests.send(&Request::SetAll(knobs, numbers.cloned()));
    requests.flush();
    Ok(true)
}
