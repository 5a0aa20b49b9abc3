//! A private X screen.

use std::process::Command;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use super::{Picture, Process, Rgb, eventually};

pub struct Screen {
    /// For `DISPLAY`.
    pub display: String,
    /// For sending input through XTest.
    pub connection: RustConnection,
    _server: Process,
}

impl Screen {
    pub fn new(width: u32, height: u32) -> Self {
        // It ends with its last client, even if the test is killed.
        let options = ["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-terminate", "-screen", "0"];
        let mut server = Process::start(Command::new("Xvfb").args(options).arg(format!("{width}x{height}x24")));
        let display = format!(":{}", server.line());
        Self { connection: RustConnection::connect(Some(&display)).unwrap().0, display, _server: server }
    }

    pub fn root(&self) -> &xproto::Screen {
        &self.connection.setup().roots[0]
    }

    pub fn picture(&self) -> Picture {
        let &xproto::Screen { root, width_in_pixels: width, height_in_pixels: height, .. } = self.root();
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, width, height, !0).unwrap();
        let pixels = image.reply().unwrap().data.chunks(4).map(|bgrx| [bgrx[2], bgrx[1], bgrx[0]]).collect();
        Picture { width: width.into(), height: height.into(), pixels }
    }
}

/// A command, and the screen that its window fills.
pub struct Window {
    pub process: Process,
    pub screen: Screen,
}

impl Window {
    /// Waits for the centre to take a colour.
    #[track_caller]
    pub fn shows(&self, colour: Rgb) {
        self.shows_at(0.5, 0.5, colour);
    }

    #[track_caller]
    pub fn shows_at(&self, x: f32, y: f32, colour: Rgb) {
        eventually(|| self.screen.picture().has(x, y, colour).map_err(|it| format!("{it}\n{}", self.process.stderr())));
    }
}
