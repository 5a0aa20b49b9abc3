//! What the server does when its viewer has gone: it withdraws whatever was the likely cause.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use reglow_protocol::net::Update;
use reglow_protocol::{Diagnostic, Item, Knob};

use super::{Notice, Server};

/// How a viewer ended. Its text completes "the viewer…".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Hung,
    Crashed(ExitStatus),
    /// Another process ended it, which says nothing about any shader.
    Killed(ExitStatus),
}

impl Fate {
    pub fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        {
            use rustix::process::Signal;
            let from_outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT].map(Signal::as_raw);
            if std::os::unix::process::ExitStatusExt::signal(&status).is_some_and(|it| from_outside.contains(&it)) {
                return Self::Killed(status);
            }
        }
        Self::Crashed(status)
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hung => write!(f, "hung"),
            Self::Crashed(status) => write!(f, "died ({status})"),
            Self::Killed(status) => write!(f, "was killed ({status})"),
        }
    }
}

impl Server {
    /// Makes the client with this process id the one whose fate is followed. It may take `patience` over one program.
    pub fn supervise(&mut self, process: u32, patience: Duration) {
        self.viewer = Some((process, patience));
    }

    /// Withdraws the values or the programs that the supervised viewer was trying, and returns whether there were any.
    pub fn blame_viewer(&mut self, fate: Fate) -> bool {
        self.viewer = None;
        let is_killed = matches!(fate, Fate::Killed(_));
        if is_killed || self.quarantine.was_trying_values() && self.withdraw_values(fate) {
            self.quarantine.acquit();
            return !is_killed;
        }
        let changes = self.quarantine.blame(&fate.to_string(), fate == Fate::Hung, &self.snapshot);
        let has_suspects = !changes.is_empty();
        self.revise(changes);
        has_suspects
    }

    pub(super) fn check_for_hang(&mut self) {
        if self.viewer.is_some_and(|(process, patience)| self.quarantine.is_overdue(process, patience)) {
            self.notices.push_back(Notice::Hung);
        }
    }

    fn withdraw_values(&mut self, fate: Fate) -> bool {
        let withdrawn = self.values.withdraw_unproven();
        let (name, item) = match withdrawn.first() {
            None => return false,
            Some(Knob::Param(name)) => (name, Item::Param(name.clone())),
            Some(Knob::Uniform { effect, name }) => (name, Item::Effect(effect.clone())),
        };
        let place = self.engine.snapshot().scene.places.of(&item);
        tracing::warn!(%fate, values = withdrawn.len(), "withdrawing live values");
        let message = format!("the viewer {fate} after `{name}` was set, so it has its file's value again");
        self.request_failure = Some(Diagnostic::warning(place, message));
        self.amend(Update { knobs: Some(self.values.applied()), ..Update::default() });
        self.revise(Vec::new());
        true
    }
}
