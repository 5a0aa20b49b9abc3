//! Passes a window's pinned values on to editors, and an editor's wish to paint a variable on to windows.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use reglow_protocol::net::{Pinned, Relayed};

use super::connection::ClientId;

/// Each window's pinned values. Editors see those of the window that spoke last.
#[derive(Default)]
pub struct Pins {
    by_window: BTreeMap<ClientId, Arc<Pinned>>,
    shown: Option<Arc<Pinned>>,
}

impl Pins {
    /// Notes a window's values, or that it has none any more. Gives whether editors should hear of it.
    pub fn set(&mut self, window: ClientId, pinned: Option<Arc<Pinned>>) -> bool {
        match &pinned {
            Some(pinned) => _ = self.by_window.insert(window, pinned.clone()),
            None if self.by_window.remove(&window).is_none() => return false,
            None => {}
        }
        self.shown = pinned.or_else(|| self.by_window.values().next_back().cloned());
        true
    }

    pub fn message(&self, folder: &Path) -> Relayed {
        Relayed::Pinned(folder.into(), self.shown.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_none()
    }
}
