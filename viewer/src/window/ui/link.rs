//! Places in the source that a click opens in the editor.

use egui::{CursorIcon, Response, Sense, Ui, UiBuilder};
use reglow_protocol::{Place, Request};

use crate::live::Live;

/// Makes a widget that senses clicks a link to `place`.
pub fn to(place: &Place, live: &Live, widget: Response) {
    if widget.on_hover_cursor(CursorIcon::PointingHand).clicked() {
        live.send(&Request::Reveal(place.clone()));
    }
}

/// Makes all that `content` shows a link to `place`.
pub fn around(ui: &mut Ui, place: &Place, live: &Live, content: impl FnOnce(&mut Ui)) {
    to(place, live, ui.scope_builder(UiBuilder::new().sense(Sense::click()), content).response);
}
