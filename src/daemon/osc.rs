//! `--osc`: a client of the daemon that sets what UDP packets say, as `reglow set` would.

use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use anyhow::Context;
use reglow_daemon::Remote;
use reglow_media::control::{OscMessage, decode_osc};
use reglow_protocol::net::Address;

use crate::{print, set};

/// A controller repeats itself many times a second, so each address is complained of once, and only so many are.
const MOST_COMPLAINTS: usize = 32;
const LARGEST_PACKET: usize = 1 << 16;

/// Reads `PORT`, which means the loopback address, or `ADDRESS:PORT`.
pub fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let loopback = text.parse().ok().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    loopback.or_else(|| text.to_socket_addrs().ok()?.next()).ok_or("expected a port, or ADDRESS:PORT")
}

/// Listens on a thread of its own for as long as the process lasts.
pub fn listen(address: SocketAddr, daemon: Address) -> anyhow::Result<()> {
    let socket = UdpSocket::bind(address).with_context(|| format!("cannot listen for OSC at {address}"))?;
    print::note(format_args!("listening for OSC at {}", socket.local_addr()?));
    std::thread::Builder::new().name("osc".into()).spawn(move || match Remote::at(&daemon) {
        Ok(remote) => serve(&socket, &remote),
        Err(error) => print::note(format_args!("OSC cannot reach the daemon: {error}")),
    })?;
    Ok(())
}

fn serve(socket: &UdpSocket, remote: &Remote) {
    let (mut packet, mut complained) = (vec![0; LARGEST_PACKET], HashSet::new());
    while remote.is_connected() {
        let Some(messages) = socket.recv(&mut packet).ok().and_then(|length| decode_osc(&packet[..length])) else {
            tracing::debug!("dropped a packet that is no OSC");
            continue;
        };
        for OscMessage { name, value } in messages {
            if let Err(error) = set::parse(&value).and_then(|numbers| Ok(remote.set(&name, Some(&numbers))?))
                && complained.len() < MOST_COMPLAINTS
                && complained.insert(name.clone())
            {
                print::note(format_args!("dropping the OSC message `/{name}`: {error:#}"));
            }
        }
    }
}
