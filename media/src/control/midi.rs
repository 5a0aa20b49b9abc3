//! Every MIDI input of the system, including those that are plugged in later.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::Context;
use midir::MidiInput;
use reglow_protocol::MidiControl;

use crate::worker::Worker;

const CLIENT: &str = "Reglow";
/// No system tells of new ports in a way that all have in common.
const LOOK_FOR_PORTS: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MidiEvent {
    /// From 1 to 16.
    pub channel: u8,
    pub control: MidiControl,
    /// From 0 to 1: a controller's position, or a key's velocity, which is 0 on its release.
    pub level: f64,
}

impl MidiEvent {
    /// `None` for a message that moves no control.
    pub fn decode(message: &[u8]) -> Option<Self> {
        let &[status, number @ 0..128, value @ 0..128] = message else { return None };
        let (control, value) = match status >> 4 {
            0x8 => (MidiControl::Note(number), 0),
            0x9 => (MidiControl::Note(number), value),
            0xb => (MidiControl::Controller(number), value),
            _ => return None,
        };
        Some(Self { channel: (status & 0xf) + 1, control, level: f64::from(value) / 127.0 })
    }
}

/// It listens until it is dropped.
pub struct Midi(Worker);

impl Midi {
    /// `on_event` is called on other threads.
    pub fn open(on_event: impl Fn(MidiEvent) + Send + Sync + 'static) -> Self {
        let on_event = Arc::new(on_event);
        Self(Worker::start("MIDI listener", move |running, _| {
            let client = || MidiInput::new(CLIENT).context("MIDI controllers cannot be read on this system");
            let (lister, mut connections) = (client()?, HashMap::new());
            loop {
                let ports = lister.ports();
                connections.retain(|id, _| ports.iter().any(|port| port.id() == *id));
                for port in ports {
                    if !connections.contains_key(&port.id()) {
                        let on_event = on_event.clone();
                        let receive = move |_, message: &[u8], _: &mut ()| {
                            MidiEvent::decode(message).into_iter().for_each(&*on_event)
                        };
                        // A port that another program holds is tried again next time.
                        connections
                            .extend(client()?.connect(&port, CLIENT, receive, ()).ok().map(|it| (port.id(), it)));
                    }
                }
                if running.recv_timeout(LOOK_FOR_PORTS) == Err(RecvTimeoutError::Disconnected) {
                    return Ok(());
                }
            }
        }))
    }

    pub fn problem(&self) -> Option<&str> {
        self.0.problem()
    }
}
