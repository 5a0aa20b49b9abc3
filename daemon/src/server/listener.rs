//! The daemon's socket, which only its user can open.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

use interprocess::local_socket::traits::{Stream as _, tokio::Listener as _};
use interprocess::local_socket::{ListenerOptions, Stream, tokio as socket};
use reglow_protocol::net::Address;

/// Removes its files when it is dropped.
pub struct Listener {
    socket: socket::Listener,
    address: Address,
    note: Option<PathBuf>,
}

impl Listener {
    /// Takes over a socket that a dead daemon left, and fails with `AddrInUse` where one lives. It needs tokio's I/O.
    pub fn bind(address: &Address, project: &Path) -> io::Result<Self> {
        if address.note().is_some() {
            let mut folder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
            folder.recursive(true).create(Address::folder())?;
        }
        match Stream::connect(address.name()?) {
            Ok(_) => return Err(io::Error::new(ErrorKind::AddrInUse, "another daemon is listening there")),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => system::remove_stale(address.path())?,
            Err(_) => {}
        }
        let socket = system::listen(ListenerOptions::new().name(address.name()?), address.path())?;
        let note = address.note();
        if let Some(note) = &note {
            fs::write(note, dunce::canonicalize(project).as_deref().unwrap_or(project).to_string_lossy().as_bytes())?;
        }
        Ok(Self { socket, address: address.clone(), note })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub(super) async fn accept(&self) -> socket::Stream {
        loop {
            match self.socket.accept().await {
                Ok(stream) if system::is_own(&stream) => return stream,
                Ok(_) => {}
                // Out of file descriptors, most likely.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.note.as_ref().map(fs::remove_file);
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};

    use interprocess::local_socket::traits::StreamCommon;

    use super::{ListenerOptions, Path, fs, io, socket};

    pub fn remove_stale(path: &Path) -> io::Result<()> {
        match fs::symlink_metadata(path)?.file_type().is_socket() {
            true => fs::remove_file(path),
            false => Err(io::Error::other("a file that is not a socket is in the way")),
        }
    }

    pub fn listen(options: ListenerOptions, path: &Path) -> io::Result<socket::Listener> {
        let listener = options.create_tokio()?;
        fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
        Ok(listener)
    }

    /// macOS cannot set the mode before binding, so somebody else could connect in between.
    pub fn is_own(stream: &socket::Stream) -> bool {
        stream.peer_creds().is_ok_and(|peer| peer.euid() == Some(rustix::process::geteuid().as_raw()))
    }
}

#[cfg(windows)]
mod system {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;

    use super::{ListenerOptions, Path, io, socket};

    /// A pipe ends with its process.
    pub fn remove_stale(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn listen(options: ListenerOptions, _: &Path) -> io::Result<socket::Listener> {
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        options.security_descriptor(owner_only).create_tokio()
    }

    /// The pipe's security descriptor has let nobody else in.
    pub fn is_own(_: &socket::Stream) -> bool {
        true
    }
}
