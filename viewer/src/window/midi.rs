//! MIDI controls that set values, and the learning of new ones.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use reglow_media::control::{Midi, MidiEvent};
use reglow_protocol::{Knob, MidiLink, Numbers, Request, Scalar, Snapshot};

use super::ui::settings::Group;
use super::waker::Waker;

/// For so long, a value that was sent counts for more than the daemon's, which may be an older one on its way back.
const ECHO: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Controls {
    /// It is open while any value has a control, or waits for one.
    input: Option<(Midi, Receiver<MidiEvent>)>,
    /// The name that the next control to move is given to, and the ends of its slider where its files give none.
    pub learning: Option<(String, [Option<f64>; 2])>,
    /// What has been learnt, or with `None` forgotten, and differs from the project.
    pub unsaved: BTreeMap<String, Option<MidiLink>>,
    sent: BTreeMap<Knob, (Numbers, Instant)>,
    /// The last revision that was looked at, and why one of its controls sets nothing.
    checked: (u64, Option<String>),
}

impl Controls {
    pub fn link(&self, snapshot: &Snapshot, name: &str) -> Option<MidiLink> {
        self.unsaved.get(name).copied().unwrap_or_else(|| snapshot.scene.midi.get(name).copied())
    }

    pub fn problem(&self) -> Option<&str> {
        self.checked.1.as_deref().or_else(|| self.input.as_ref()?.0.problem())
    }

    /// Opens or closes the devices, and returns what their latest messages ask of the daemon.
    pub fn receive(&mut self, snapshot: &Snapshot, waker: &Waker) -> Vec<Request> {
        self.unsaved.retain(|name, link| snapshot.scene.midi.get(name) != link.as_ref());
        if self.checked.0 != snapshot.revision {
            let error = snapshot.scene.midi.keys().find_map(|name| snapshot.knobs_of_item(name).err());
            self.checked =
                (snapshot.revision, error.map(|error| format!("a control in `[midi]` sets nothing: {error}")));
        }
        let is_wanted = self.learning.is_some() || !self.unsaved.is_empty() || !snapshot.scene.midi.is_empty();
        let open = || {
            let ((events, received), waker) = (mpsc::channel(), waker.clone());
            (Midi::open(move |event| events.send(event).map_or((), |()| waker.wake())), received)
        };
        self.input = is_wanted.then(|| self.input.take().unwrap_or_else(open));
        let events = Vec::from_iter(self.input.iter().flat_map(|(_, events)| events.try_iter()));
        events.into_iter().flat_map(|event| self.handle(event, snapshot)).collect()
    }

    fn handle(&mut self, MidiEvent { channel, control, level }: MidiEvent, snapshot: &Snapshot) -> Vec<Request> {
        if let Some((name, ends)) = self.learning.take() {
            self.unsaved.insert(name, Some(MidiLink { control, channel: Some(channel), ends }));
        }
        self.sent.retain(|_, (_, when)| when.elapsed() < ECHO);
        let unchanged = snapshot.scene.midi.iter().filter(|(name, _)| !self.unsaved.contains_key(*name));
        let links = unchanged.chain(self.unsaved.iter().filter_map(|(name, link)| Some((name, link.as_ref()?))));
        let mut requests = Vec::new();
        for (name, link) in links.filter(|(_, it)| it.control == control && it.channel.is_none_or(|it| it == channel)) {
            let Ok((knobs, item)) = snapshot.knobs_of_item(name) else { continue };
            let settings = Group::all(snapshot).flat_map(|group| group.settings());
            for (knob, setting) in settings.map(|it| (it.knob(), it)).filter(|(knob, _)| knobs.contains(knob)) {
                let ([min, max], [low, high]) = (setting.limits(), link.ends);
                let (low, high) = (low.or(min).unwrap_or(0.0), high.or(max).unwrap_or(1.0));
                let value = low + (high - low) * level;
                let value = match setting.scalar() {
                    Scalar::Float => value,
                    Scalar::Bool => f64::from(level >= 0.5 || level > 0.0 && link.control.is_note()),
                    _ => value.round(),
                };
                let latest = self.sent.get(&knob).map(|(numbers, _)| numbers).or(snapshot.knobs.get(&knob));
                let mut numbers = latest.cloned().unwrap_or_else(|| setting.written());
                let moved = numbers.iter_mut().zip(0..).filter(|(_, index)| item.is_none_or(|item| item == *index));
                moved.for_each(|(number, _)| *number = value);
                self.sent.insert(knob.clone(), (numbers.clone(), Instant::now()));
                requests.push(Request::Set(knob, Some(numbers)));
            }
        }
        requests
    }
}

#[cfg(test)]
mod tests {
    use reglow_protocol::{MidiControl, Param, Scene};

    use super::*;

    #[test]
    fn controls_are_linked_learnt_and_forgotten() {
        let param = |value: &[f64], max| Param { value: value.into(), scalar: Scalar::Float, min: None, max };
        let params = [("gain".into(), param(&[0.5], Some(4.0))), ("tint".into(), param(&[0.1, 0.2, 0.3], None))].into();
        let link = |number| MidiLink { control: MidiControl::Controller(number), channel: Some(2), ends: [None; 2] };
        let midi = [("gain".into(), link(7)), ("tint[0]".into(), link(8))].into();
        let snapshot = Snapshot { scene: Scene { params, midi, ..Scene::default() }.into(), ..Snapshot::default() };
        let turn = |controls: &mut Controls, message: [u8; 3]| {
            controls.handle(MidiEvent::decode(&message).unwrap(), &snapshot)
        };
        let set = |name: &str, numbers: &[f64]| [Request::Set(Knob::Param(name.into()), Some(numbers.into()))];

        let controls = &mut Controls::default();
        assert_eq!(turn(controls, [0xb1, 7, 127]), set("gain", &[4.0]));
        assert_eq!(turn(controls, [0xb0, 7, 127]), []);
        controls.learning = Some(("tint[2]".into(), [Some(-1.0), None]));
        assert_eq!(turn(controls, [0xb1, 9, 0]), set("tint", &[0.1, 0.2, -1.0]));
        assert_eq!(controls.link(&snapshot, "tint[2]"), Some(MidiLink { ends: [Some(-1.0), None], ..link(9) }));
        controls.unsaved.insert("gain".into(), None);
        assert_eq!(turn(controls, [0xb1, 7, 0]), []);
    }
}
