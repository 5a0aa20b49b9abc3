//! A user at an X screen that has no window manager. Places are in pixels.

use std::path::Path;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, PropMode};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::harness::Screen;

pub const TAB: char = '\u{ff09}';
pub const ENTER: char = '\u{ff0d}';
pub const ESCAPE: char = '\u{ff1b}';
pub const RIGHT: char = '\u{ff53}';
pub const SHIFT: char = '\u{ffe1}';
pub const CONTROL: char = '\u{ffe3}';
pub const ALT: char = '\u{ffe9}';

#[derive(Clone, Copy)]
pub enum Button {
    Left = 1,
    Right = 3,
    WheelDown = 5,
}

pub struct Hands<'a> {
    x: &'a RustConnection,
    root: u32,
    window: u32,
}

impl<'a> Hands<'a> {
    /// Gives the focus to the window, which must be open.
    pub fn on(screen: &'a Screen) -> Self {
        #[cfg(windows)]
        screen.move_windows_to_the_corner();
        let (x, root) = (&screen.connection, screen.root().root);
        let is_shown =
            |&id: &u32| x.get_window_attributes(id).unwrap().reply().unwrap().map_state == xproto::MapState::VIEWABLE;
        let window = x.query_tree(root).unwrap().reply().unwrap().children.into_iter().find(is_shown).unwrap();
        x.set_input_focus(xproto::InputFocus::PARENT, window, CURRENT_TIME).unwrap().check().unwrap();
        Self { x, root, window }
    }

    fn fake(&self, kind: u8, detail: u8, [x, y]: [i16; 2]) {
        self.x.xtest_fake_input(kind, detail, CURRENT_TIME, self.root, x, y, 0).unwrap().check().unwrap();
    }

    /// `key` is a keysym, which for a letter is the letter.
    pub fn set_key(&self, key: char, is_down: bool) {
        let (first, last) = (self.x.setup().min_keycode, self.x.setup().max_keycode);
        let mapping = self.x.get_keyboard_mapping(first, last - first + 1).unwrap().reply().unwrap();
        let index = mapping.keysyms.chunks(mapping.keysyms_per_keycode.into()).position(|all| all[0] == u32::from(key));
        let kind = if is_down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT };
        self.fake(kind, first + index.unwrap() as u8, [0, 0]);
    }

    /// Presses keys together.
    pub fn press(&self, keys: &[char]) {
        keys.iter().for_each(|&key| self.set_key(key, true));
        keys.iter().rev().for_each(|&key| self.set_key(key, false));
    }

    pub fn write(&self, text: &str) {
        text.chars().for_each(|key| self.press(&[key]));
    }

    pub fn point(&self, at: [i16; 2]) {
        self.fake(xproto::MOTION_NOTIFY_EVENT, 0, at);
    }

    pub fn set_button(&self, button: Button, is_down: bool) {
        self.fake(
            if is_down { xproto::BUTTON_PRESS_EVENT } else { xproto::BUTTON_RELEASE_EVENT },
            button as u8,
            [0, 0],
        );
    }

    pub fn drag(&self, button: Button, from: [i16; 2], to: [i16; 2]) {
        self.point(from);
        self.set_button(button, true);
        self.point(to);
        self.set_button(button, false);
    }

    pub fn click(&self, button: Button, at: [i16; 2]) {
        self.drag(button, at, at);
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        let size = xproto::ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.window, &size).unwrap().check().unwrap();
    }

    /// Covers the screen with another window, until the result is called.
    pub fn cover(self) -> impl FnOnce() {
        let id = self.new_window();
        self.x.map_window(id).unwrap().check().unwrap();
        move || self.x.destroy_window(id).unwrap().check().unwrap()
    }

    fn new_window(&self) -> u32 {
        let (id, class) = (self.x.generate_id().unwrap(), xproto::WindowClass::INPUT_OUTPUT);
        let black = xproto::CreateWindowAux::new().background_pixel(0);
        self.x.create_window(0, id, self.root, 0, 0, 2000, 2000, 0, class, 0, &black).unwrap();
        id
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// A property of the window that holds one number.
    pub fn number(&self, name: &str) -> Option<u32> {
        let property = self.x.get_property(false, self.window, self.atom(name), AtomEnum::ANY, 0, 1);
        property.unwrap().reply().unwrap().value32()?.next()
    }

    /// Plays a file manager's part in XDND.
    pub fn drop_file(&self, path: &Path) {
        let (source, kind) = (self.new_window(), self.atom("text/uri-list"));
        let send = |name, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, self.window, self.atom(name), data);
            self.x.send_event(false, self.window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        self.x.set_selection_owner(source, self.atom("XdndSelection"), CURRENT_TIME).unwrap();
        send("XdndEnter", [source, 5 << 24, kind, NONE, NONE]);
        send("XdndPosition", [source, 0, 0, CURRENT_TIME, self.atom("XdndActionCopy")]);
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = loop {
            if let Event::SelectionRequest(request) = self.x.wait_for_event().unwrap() {
                break request;
            }
        };
        let list = format!("file://{}\r\n", path.display());
        self.x.change_property8(PropMode::REPLACE, requestor, property, kind, list.as_bytes()).unwrap();
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let answer =
            xproto::SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }
}
