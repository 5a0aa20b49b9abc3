//! Controllers: MIDI devices, and OSC packets. What their messages set is for the caller to decide.

mod midi;
mod osc;

pub use midi::{Midi, MidiEvent};
pub use osc::{OscMessage, decode_osc};
