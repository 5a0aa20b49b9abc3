//! The overlay's part in sound, recordings and MIDI.

use egui::{Button, Color32, DragValue, Response, Ui};
use reglow_protocol::{MidiControl, Snapshot};

use super::fields::slider_range;
use super::settings::Setting;
use super::style::{ACCENT, ERROR, FAINT, WARNING};
use crate::window::action::{Action, MediaAction, SceneAction};
use crate::window::midi::Controls;
use crate::window::session::Session;

/// Status lines, with their colours. Those about open devices and recordings always show.
pub fn status(session: &Session, in_full: bool) -> Vec<(Color32, String)> {
    let (media, player) = (&session.media, &session.live.player);
    let mut lines = Vec::from_iter(player.live_inputs.open_devices().map(|device| (ERROR, format!("Using {device}"))));
    lines.extend(media.recording.as_ref().map(|it| (ERROR, format!("Recording · {}%", it.percent()))));
    lines.extend(media.midi.learning.as_ref().map(|(name, _)| (ACCENT, format!("Move a MIDI control for {name}"))));
    lines.extend(media.problems(player).into_iter().map(|problem| (WARNING, problem)));
    if !in_full {
        lines.extend((media.sound.is_muted && media.sound.is_present()).then(|| (FAINT, "Muted".into())));
        lines.extend(player.clock.looped.map(|[start, end]| (FAINT, format!("Loop · {start:.2} to {end:.2} s"))));
    }
    lines
}

/// The row of the time bar that marks a loop, records it and mutes the sound.
pub fn transport(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    let (media, clock) = (&session.media, &mut session.live.player.clock);
    let mut toggle = |ui: &mut Ui, is_on: bool, text: &str, tip: &str, action: MediaAction| {
        if ui.add(Button::selectable(is_on, text)).on_hover_text(tip).clicked() {
            actions.push(Action::Scene(SceneAction::Media(action)));
        }
    };
    let is_marked = clock.looped.is_some() || media.loop_start.is_some();
    toggle(ui, is_marked, "Loop", "Mark a loop's start, then its end; then end it (A)", MediaAction::MarkLoop);
    if let Some([start, end]) = &mut clock.looped {
        let field = |time, range| DragValue::new(time).range(range).speed(0.01).fixed_decimals(2).suffix(" s");
        let (first, last) = (*start, *end);
        ui.add(field(start, 0.0..=last - 0.01).clamp_existing_to_range(false));
        ui.add(field(end, first + 0.01..=f64::from(f32::MAX)).clamp_existing_to_range(false));
        toggle(ui, media.recording.is_some(), "Record", "Write the loop to a video (W)", MediaAction::Record);
    }
    if media.sound.is_present() {
        toggle(ui, media.sound.is_muted, "Mute", "Turn the sound off or on (M)", MediaAction::Mute);
    }
}

/// Whether [`transport`] has more to show than the key A can do.
pub fn has_transport(session: &Session) -> bool {
    session.media.sound.is_present() || session.live.player.clock.looped.is_some() || session.media.loop_start.is_some()
}

/// The menu on the name of one line of a setting, which has an entry for each of its numbers.
pub fn midi_menu(name: &Response, midi: &mut Controls, snapshot: &Snapshot, setting: &Setting, line: usize) {
    name.context_menu(|ui| {
        let ((lines, width), written) = (setting.shape(), setting.written());
        let range = slider_range(setting.scalar(), setting.limits(), &written[line * width..][..width]);
        let ([min, max], [low, high]) = (setting.limits(), [*range.start(), *range.end()]);
        let is_switch = setting.scalar() == reglow_protocol::Scalar::Bool;
        let ends = [(min.is_none() && low != 0.0, low), (max.is_none() && high != 1.0, high)];
        let ends = ends.map(|(is_needed, end)| (is_needed && !is_switch).then_some(end));
        for index in line * width..(line + 1) * width {
            let name =
                if lines * width == 1 { setting.full_name() } else { format!("{}[{index}]", setting.full_name()) };
            let is_learning = midi.learning.as_ref().is_some_and(|(other, _)| *other == name);
            let link = midi.link(snapshot, &name);
            let text = match link.map(|link| link.control) {
                _ if is_learning => format!("Stop waiting for a control for {name}"),
                Some(MidiControl::Controller(number)) => format!("Forget MIDI control {number} of {name}"),
                Some(MidiControl::Note(number)) => format!("Forget MIDI note {number} of {name}"),
                None => format!("Learn a MIDI control for {name}"),
            };
            if ui.button(text).clicked() {
                midi.learning = (!is_learning && link.is_none()).then(|| (name.clone(), ends));
                midi.unsaved.extend(link.map(|_| (name, None)));
            }
        }
    });
}
