//! A private X screen.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use super::{Picture, Process, Rgb, eventually};

pub struct Screen {
    /// For `DISPLAY`.
    pub display: String,
    /// For sending input through XTest.
    pub connection: RustConnection,
    size: [u16; 2],
    #[cfg(not(windows))]
    _server: Process,
    #[cfg(windows)]
    _turn: std::sync::MutexGuard<'static, ()>,
}

impl Screen {
    #[cfg(not(windows))]
    pub fn new(width: u32, height: u32) -> Self {
        // It ends with its last client, even if the test is killed.
        let options = ["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-terminate", "-screen", "0"];
        let mut server =
            Process::start(std::process::Command::new("Xvfb").args(options).arg(format!("{width}x{height}x24")));
        let display = format!(":{}", server.line());
        let connection = RustConnection::connect(Some(&display)).unwrap().0;
        Self { connection, display, size: [width as u16, height as u16], _server: server }
    }

    /// Wine has one display for all its programs, so tests take turns with that display's top left corner.
    #[cfg(windows)]
    pub fn new(width: u32, height: u32) -> Self {
        static TURNS: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = TURNS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let display = std::env::var("DISPLAY").expect("`./dev test --wine` provides a display");
        // A Windows program can reach X only over TCP.
        let connection = RustConnection::connect(Some(&format!("127.0.0.1{display}"))).unwrap().0;
        Self { connection, display, size: [width as u16, height as u16], _turn }
    }

    pub fn root(&self) -> &xproto::Screen {
        &self.connection.setup().roots[0]
    }

    pub fn picture(&self) -> Picture {
        let (root, [width, height]) = (self.root().root, self.size);
        #[cfg(windows)]
        self.move_windows_to_the_corner();
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, width, height, !0).unwrap();
        let pixels = image.reply().unwrap().data.chunks(4).map(|bgrx| [bgrx[2], bgrx[1], bgrx[0]]).collect();
        Picture { width: width.into(), height: height.into(), pixels }
    }

    /// Wine leaves room for a frame around each, and puts a window of one pixel in that corner, which this hides.
    #[cfg(windows)]
    pub fn move_windows_to_the_corner(&self) {
        let (x, corner) = (&self.connection, xproto::ConfigureWindowAux::new().x(0).y(0));
        for window in x.query_tree(self.root().root).unwrap().reply().unwrap().children {
            let attributes = x.get_window_attributes(window).unwrap().reply();
            if attributes.is_ok_and(|it| it.map_state == xproto::MapState::VIEWABLE) {
                match x.get_geometry(window).unwrap().reply().is_ok_and(|it| it.width > 1) {
                    true => x.configure_window(window, &corner).unwrap().ignore_error(),
                    false => x.unmap_window(window).unwrap().ignore_error(),
                }
            }
        }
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
