//! The entries of `[midi]`.

use reglow_protocol::{MidiControl, MidiLink};

use crate::read::tables;
use crate::{Fault, Span, Whole};

tables! {
    /// A knob, slider or key of a MIDI device: one of `control` and `note`.
    pub struct Midi checked by check {
        /// The number of a controller.
        pub control: Option<Whole<0, 127>>,
        /// The number of a key. It gives its velocity while it is held.
        pub note: Option<Whole<0, 127>>,
        /// Default: any.
        pub channel: Option<Whole<1, 16>>,
        /// The value at the start of its travel. Default: the value's own `min`, or 0.
        pub min: Option<f64>,
        /// The value at the end of its travel. Default: the value's own `max`, or 1.
        pub max: Option<f64>,
    }
}

impl Midi {
    fn check(&self, span: Span) -> Result<(), Fault> {
        match self.control.xor(self.note) {
            Some(_) => Ok(()),
            None => Err(span.fault("this table needs exactly one of `control`, `note`")),
        }
    }

    pub fn resolve(&self) -> MidiLink {
        let control = match self.note {
            Some(note) => MidiControl::Note(note.0 as u8),
            None => MidiControl::Controller(self.control.map_or(0, |number| number.0 as u8)),
        };
        MidiLink { control, channel: self.channel.map(|channel| channel.0 as u8), ends: [self.min, self.max] }
    }
}
