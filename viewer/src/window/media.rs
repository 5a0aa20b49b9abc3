//! What the window does with sound, recordings and MIDI, beside drawing the scene.

use std::collections::BTreeSet;

use reglow_protocol::Request;

use super::action::MediaAction;
use super::midi::Controls;
use super::recording::Recording;
use super::sound::Sound;
use super::waker::Waker;
use crate::frame::player::Player;
use crate::live::Live;

pub struct Media {
    pub sound: Sound,
    pub midi: Controls,
    pub recording: Option<Recording>,
    /// Where a loop starts, while its end is still to be marked.
    pub loop_start: Option<f64>,
    /// The problems that have been printed.
    printed: BTreeSet<String>,
    waker: Waker,
}

impl Media {
    pub fn new(waker: Waker) -> Self {
        let (sound, midi, printed) = Default::default();
        Self { sound, midi, recording: None, loop_start: None, printed, waker }
    }

    /// Catches up with the scene, the clock and the devices. Returns anything that is worth telling.
    pub fn follow(&mut self, live: &Live) -> Option<String> {
        self.sound.follow(&live.player);
        if let Some(snapshot) = &live.latest {
            self.midi.receive(snapshot, &self.waker).iter().for_each(|request| live.send(request));
        }
        for problem in self.problems(&live.player) {
            if self.printed.insert(problem.clone()) {
                eprintln!("reglow: {problem}");
            }
        }
        let outcome = self.recording.as_mut()?.outcome()?;
        self.recording = None;
        eprintln!("reglow: {outcome}");
        Some(outcome)
    }

    /// Why some input, or the sound, is not working.
    pub fn problems(&self, player: &Player) -> Vec<String> {
        player
            .live_inputs
            .problems()
            .chain(self.sound.problem())
            .chain(self.midi.problem())
            .map(str::to_owned)
            .collect()
    }

    /// Returns what to tell the user.
    pub fn act(&mut self, action: MediaAction, live: &mut Live) -> String {
        let clock = &mut live.player.clock;
        match action {
            MediaAction::Mute => {
                self.sound.is_muted ^= true;
                self.sound.follow(&live.player);
                if self.sound.is_muted { "Sound off" } else { "Sound on" }.into()
            }
            MediaAction::MarkLoop => match (clock.looped.take(), self.loop_start.take()) {
                (Some(_), _) => "No loop".into(),
                (None, Some(start)) if start != clock.time => {
                    let [start, end] = *clock.looped.insert([start.min(clock.time), start.max(clock.time)]);
                    format!("Looping from {start:.2} to {end:.2} s")
                }
                _ => format!("The loop starts at {:.2} s; A again marks its end", self.loop_start.insert(clock.time)),
            },
            MediaAction::Record if self.recording.take().is_some() => "The recording was stopped".into(),
            MediaAction::Record => {
                let Some(range) = clock.looped else {
                    return "Mark what to record with A, at its start and its end".into();
                };
                let started = Recording::start(&live.player, range, self.waker.clone());
                started
                    .map(|it| self.recording = Some(it))
                    .map_or_else(|it| format!("{it:#}"), |()| "Recording the loop".into())
            }
            MediaAction::SaveCamera => {
                live.send(&Request::SaveCamera(live.player.camera.eye));
                "Saving the camera to the project".into()
            }
        }
    }

    /// Has the daemon write the live values, and the MIDI controls that were learnt or forgotten.
    pub fn save(&self, live: &Live) {
        live.send(&Request::SaveKnobs);
        if !self.midi.unsaved.is_empty() {
            live.send(&Request::SaveMidi(self.midi.unsaved.clone()));
        }
    }
}
