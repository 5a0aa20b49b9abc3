//! Which parts of the overlay are open, and where each goes.

use std::time::{Duration, Instant};

use egui::{Align2, Rect, Ui};

use super::panel::Panel;
use super::status::{self, Status};
use super::style::{self, GAP};
use super::time::Transport;
use super::widgets::{Icon, float, icon, is_recent};
use super::{closing, help, legend, markers, problems, trace};
use crate::window::action::{Action, OverlayAction};
use crate::window::inspect::compositor::Texel;
use crate::window::session::Session;

/// How long the panel's button stays after the pointer has stopped.
const LINGER: Duration = Duration::from_millis(1500);

/// A window with fewer points than these across or down has its panel and its time bar in one narrow column, and tells of
/// errors in two lines.
const SMALL: [f32; 2] = [460.0, 320.0];
const COLUMN_WIDTH: f32 = 196.0;

/// The least width in which the signs can be read.
const SIGNS_WIDTH: f32 = 170.0;

#[derive(Default)]
pub struct Layout {
    pub status: Status,
    /// The one under the pointer, while that is asked for.
    pub texel: Option<Texel>,
    /// When the pointer last moved in the window.
    pub pointed: Option<Instant>,
    panel: Panel,
    transport: Transport,
    shows_panel: bool,
    shows_help: bool,
    shows_problems: bool,
    /// Whether the list of problems is cut down to the first one's message, until the user asks for it.
    are_problems_brief: bool,
    /// Whether the user is being asked what to do with the changed values before the window closes.
    pub is_closing: bool,
    /// Errors open the list when they come and close it when they go. In between, that is up to the user.
    had_errors: bool,
}

impl Layout {
    pub fn act(&mut self, action: OverlayAction) {
        match action {
            OverlayAction::Panel => self.shows_panel ^= true,
            OverlayAction::Help => self.shows_help ^= true,
            OverlayAction::Problems => {
                self.shows_problems = std::mem::take(&mut self.are_problems_brief) || !self.shows_problems
            }
            OverlayAction::Dismiss => {
                let parts =
                    [&mut self.is_closing, &mut self.shows_help, &mut self.shows_problems, &mut self.shows_panel];
                parts.into_iter().any(std::mem::take);
            }
        }
    }

    /// Whether something is open that Escape closes before it takes the pin away.
    pub fn covers_pin(&self) -> bool {
        self.is_closing || self.shows_help || self.shows_problems
    }

    /// Whether anything is up that would flicker if a frame left it out.
    pub fn has_lasting_parts(&self, session: &Session) -> bool {
        session.pin.is_some()
            || self.is_closing
            || self.shows_panel
            || self.shows_help
            || self.shows_problems && !self.had_errors
            || status::are_lasting(session)
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        let report = session.live.latest.as_ref().map(|latest| latest.report.clone()).unwrap_or_default();
        let (has_errors, window) = (status::errors(session) > 0, ui.ctx().content_rect());
        let is_small = window.width() < SMALL[0] || window.height() < SMALL[1];
        if std::mem::replace(&mut self.had_errors, has_errors) != has_errors || report.diagnostics.is_empty() {
            (self.shows_problems, self.are_problems_brief) = (has_errors, has_errors);
        }
        self.are_problems_brief &= is_small;
        let mut room = window.shrink(GAP);
        markers::split(ui, session);
        markers::border(ui, session);
        markers::pin(ui, session);
        if self.shows_panel && is_small {
            let mut column = room.with_min_x(room.min.x.max(room.max.x - COLUMN_WIDTH));
            column.max.y = self.transport.show(ui, column, session, actions).min.y - GAP;
            room.max.x = self.panel.show(ui, column, session, actions).min.x - GAP;
        } else if self.shows_panel {
            room.max.y = self.transport.show(ui, room, session, actions).min.y - GAP;
            room.max.x = self.panel.show(ui, room, session, actions).min.x - GAP;
        } else if session.pin.is_none() && is_recent(ui, self.pointed, LINGER) {
            float(ui, "opener", room, Align2::RIGHT_TOP, |ui| {
                if style::card().inner_margin(2).show(ui, |ui| icon(ui, Icon::Sliders)).inner.clicked() {
                    actions.push(Action::Overlay(OverlayAction::Panel));
                }
            });
        }
        session.table.take_if(|_| !(self.shows_panel && self.panel.is_inspecting()));
        session.set_timing(self.shows_panel && self.panel.is_inspecting());
        // Signs come and go, and would push the pin's card about. So they stand beside it if there is room.
        let card = trace::column(ui, room, session);
        let beside = card.map(|card| match card.min > room.min.x {
            true => room.with_max_x(card.min - GAP),
            false => room.with_min_x(card.max + GAP),
        });
        let (beside, top) = (beside.filter(|beside| beside.width() >= SIGNS_WIDTH), room.min.y);
        room.min.y = self.status.show(ui, beside.unwrap_or(room), session, self.shows_panel, actions).max.y + GAP;
        if self.shows_problems && self.are_problems_brief {
            room.max.y = problems::show_brief(ui, room, &report.diagnostics, &session.live).min.y - GAP;
        } else if self.shows_problems {
            room.max.y = problems::show(ui, room, &report.diagnostics, &session.live).min.y - GAP;
        }
        if let Some(legend) = legend::show(ui, room, session) {
            room.max.y = legend.min.y - GAP;
        }
        if let Some(card) = card {
            let top = if beside.is_some() { top } else { room.min.y };
            trace::show(ui, Rect::from_x_y_ranges(card, top..=room.max.y), session, actions);
        }
        if let Some(texel) = &self.texel {
            markers::texel(ui, texel);
        }
        if self.shows_help {
            help::show(ui, session.reads_keys());
        }
        if self.is_closing {
            closing::show(ui, session, actions);
        }
    }
}
