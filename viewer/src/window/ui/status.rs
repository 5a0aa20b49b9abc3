//! The status lines in the top left corner: whether the picture is current, and what has just happened.

use std::time::Duration;

use egui::{Align2, Color32, Label, Margin, Rect, Response, Sense, Ui, vec2};
use reglow_protocol::{FileName, Presented};

use super::media;
use super::style::{self, ACCENT, ERROR, FAINT, GOOD, NOTE, WARNING};
use super::widgets::{counted, float, is_recent};
use crate::live::Connection;
use crate::window::action::{Action, OverlayAction};
use crate::window::inspect::look::{Channel, Look, Subject};
use crate::window::session::Session;

/// How long a remark stays.
const REMARK: Duration = Duration::from_millis(2500);

/// A reload that is quicker than this needs no sign that it is under way.
const PROMPT: Duration = Duration::from_millis(70);

#[derive(Default)]
pub struct Status {
    /// The last revision that was shown whole.
    revision: Option<u64>,
}

impl Status {
    pub fn note(&mut self, presented: Presented, session: &mut Session) {
        let changed = session.plan().map_or(&[][..], |plan| &plan.snapshot.report.changed);
        let status = (!changed.is_empty()).then(|| format!("{} · {:.1} ms", listed(changed), presented.latency_ms));
        if self.revision.replace(presented.revision).is_none() {
            session.say("Tab for the panel, ? for keys");
        } else if errors(session) > 0 {
            session.remark = None;
        } else if let Some(status) = status {
            session.say(status);
        }
    }

    /// Returns the space that they took.
    pub fn show(&self, ui: &Ui, room: Rect, session: &mut Session, in_full: bool, actions: &mut Vec<Action>) -> Rect {
        let remark = session.remark.clone().filter(|(_, at)| is_recent(ui, Some(*at), REMARK));
        let latest = session.live.latest.clone().unwrap_or_default();
        let (errors, is_connected) = (errors(session), session.live.connection == Connection::Connected);
        let warnings = latest.report.diagnostics.len() - errors;
        let waited = latest.report.noticed.and_then(|noticed| noticed.elapsed().ok());
        let is_loading = self.revision != Some(latest.revision) && waited.is_none_or(|waited| waited > PROMPT);
        float(ui, "status", room, Align2::LEFT_TOP, |ui| {
            match &session.live.connection {
                Connection::Connected if is_loading => drop(pill(ui, FAINT, "Loading…")),
                Connection::Connected => {}
                Connection::Waiting => drop(pill(ui, FAINT, "Waiting for the daemon…")),
                Connection::Lost => drop(pill(ui, WARNING, "The daemon is gone · saves do not show")),
                Connection::Incompatible(reason) => drop(pill(ui, ERROR, reason)),
            }
            let problems = match errors {
                1.. => Some(pill(ui, ERROR, &format!("Stale picture · {}", counted(errors, "error")))),
                0 if warnings > 0 && (in_full || remark.is_some()) => {
                    Some(pill(ui, WARNING, &counted(warnings, "warning")))
                }
                0 => None,
            };
            if problems.is_some_and(|pill| pill.clicked()) {
                actions.push(Action::Overlay(OverlayAction::Problems));
            }
            if is_connected && !latest.report.unsaved.is_empty() {
                pill(ui, NOTE, &format!("Unsaved · {}", listed(&latest.report.unsaved)));
            }
            if session.live.player.clock.paused && !in_full {
                pill(ui, FAINT, &format!("Paused · {:.2} s", session.live.player.clock.time));
            }
            for (colour, text) in media::status(session, in_full) {
                pill(ui, colour, &text);
            }
            if let Some(text) = slowness(session) {
                pill(ui, FAINT, &text);
            }
            if !session.look.is_plain()
                && pill(ui, ACCENT, &described(session)).on_hover_text("Back to the picture").clicked()
            {
                session.look = Look::default();
                ui.ctx().request_repaint();
            }
            if let Some((text, _)) = &remark {
                pill(ui, GOOD, text);
            }
        })
    }
}

pub fn errors(session: &Session) -> usize {
    session.live.latest.iter().flat_map(|latest| &latest.report.diagnostics).filter(|it| it.is_error()).count()
}

/// Whether any sign is up that does not go by itself.
pub fn are_lasting(session: &Session) -> bool {
    session.live.connection != Connection::Connected
        || errors(session) > 0
        || session.live.latest.as_ref().is_some_and(|latest| !latest.report.unsaved.is_empty())
        || session.live.player.clock.paused
        || !session.look.is_plain()
        || slowness(session).is_some()
        || session.live.player.debugger.paint.is_some()
        || !media::status(session, false).is_empty()
}

/// The frame time and the render scale, if frames are slow or the scale is lowered.
fn slowness(session: &Session) -> Option<String> {
    let pacing = &session.live.player.pacing;
    let time = pacing.frame_time.filter(|_| pacing.is_slow).map(|time| format!("{} ms a frame", time.as_millis()));
    let scale = (session.scale != 1.0).then(|| format!("Render scale {}%", session.scale * 100.0));
    match (scale, time) {
        (Some(scale), Some(time)) => Some(format!("{scale} · {time}")),
        (None, Some(time)) => Some(format!("{time} · [ lowers the render scale")),
        (scale, None) => scale,
    }
}

fn listed(files: &[FileName]) -> String {
    match files {
        [first, _, ..] => format!("{first} and {} more", files.len() - 1),
        _ => files.iter().map(FileName::as_str).collect(),
    }
}

/// How the window differs from the plain picture.
fn described(session: &Session) -> String {
    let look = &session.look;
    let (subject, channel) = (look.subject.to_string(), format!("channel {}", look.channel));
    let zoom = format!("zoom {:.0}×", look.zoom.map_or(1.0, |zoom| zoom.factor));
    let parts = [
        (look.subject != Subject::Picture, subject.as_str()),
        (look.channel != Channel::Color, &channel),
        (look.fits_range, "range fitted"),
        (look.marks_invalid, "NaN magenta, infinity cyan"),
        (look.zoom.is_some(), &zoom),
        (look.probes, "pixel values"),
        (look.split.is_some(), if session.earlier.exists() { "split" } else { "split at the next shader edit" }),
    ];
    let mut text = parts.into_iter().filter(|(is_on, _)| *is_on).map(|(_, text)| text).collect::<Vec<_>>().join(" · ");
    if let Some(first) = text.get_mut(..1).filter(|_| look.subject == Subject::Picture) {
        first.make_ascii_uppercase();
    }
    text
}

fn pill(ui: &mut Ui, color: Color32, text: &str) -> Response {
    let frame = style::card().corner_radius(12).inner_margin(Margin::symmetric(9, 1)).show(ui, |ui| {
        ui.horizontal(|ui| {
            let (dot, _) = ui.allocate_exact_size(vec2(10.0, 8.0), Sense::hover());
            ui.painter().circle_filled(dot.left_center() + vec2(4.0, 0.0), 3.5, color);
            ui.add(Label::new(text).wrap());
        })
    });
    frame.response.interact(Sense::click())
}
