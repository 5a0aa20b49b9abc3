//! `reglow view`.

mod restart;
mod size;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};
use reglow_daemon::CANNOT_START;
use reglow_protocol::Presented;
use reglow_viewer::{CannotStart, Gpu, window};

use crate::args::{Messages, Socket};
use crate::{exit, print};
pub use size::Size;

#[derive(clap::Args)]
pub struct Args {
    /// The project, as given to the daemon
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    socket: Socket,
    #[command(flatten)]
    messages: Messages,
    /// Runs under `watch`, and ends when standard input does
    #[arg(long, hide = true)]
    supervised: bool,
}

/// The options that `watch` passes on to its viewer.
#[derive(clap::Args)]
pub struct WindowArgs {
    /// Opens no window, and replaces this PNG after each change
    #[arg(long, short, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(png_name))]
    pub output: Option<PathBuf>,
    /// The picture's size, in physical pixels
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Draws the scene at this share of the window's size, for a shader that is too slow
    #[arg(long, value_name = "SHARE", default_value_t = 1.0, value_parser = share, conflicts_with = "output")]
    scale: f32,
    /// Draws the scene and nothing over it
    #[arg(long)]
    no_ui: bool,
    /// Keeps the window above others
    #[arg(long)]
    on_top: bool,
    /// Fills the screen
    #[arg(long)]
    full_screen: bool,
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.05..=1.0).contains(share)).ok_or("expected a number from 0.05 to 1")
}

fn png_name(path: PathBuf) -> anyhow::Result<PathBuf> {
    reglow_output::check_png_name(&path).map(|()| path)
}

impl WindowArgs {
    pub fn to_arguments(&self) -> Vec<OsString> {
        let output = self.output.iter().map(|path| OsString::from_iter(["--output=".as_ref(), path.as_os_str()]));
        let size = self.size.map(|size| format!("--size={size}").into());
        let scale = (self.scale != 1.0).then(|| format!("--scale={}", self.scale).into());
        let switches = [("--no-ui", self.no_ui), ("--on-top", self.on_top), ("--full-screen", self.full_screen)];
        output
            .chain(size)
            .chain(scale)
            .chain(switches.into_iter().filter(|(_, on)| *on).map(|(name, _)| name.into()))
            .collect()
    }
}

/// Without a login session, as in a container, Mesa's layer for choosing a GPU prints a false "error". To be called
/// before any other thread is started.
#[allow(unsafe_code)]
pub fn quieten_mesa() {
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].iter().all(|name| std::env::var_os(name).is_none())
    {
        // SAFETY: no other thread exists that could be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if !args.supervised && !restart::is_child() {
        return restart::supervise(&args.socket.address(&args.path));
    }
    quieten_mesa();
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        exit::at_once(0)
    });
    match show(&args) {
        Err(error) if error.is::<CannotStart>() => {
            print::note(format_args!("error: {error:#}"));
            Ok(CANNOT_START.into())
        }
        result => result.map(|()| ExitCode::SUCCESS),
    }
}

fn show(args: &Args) -> anyhow::Result<()> {
    let (address, printer) = (args.socket.address(&args.path), args.messages.printer());
    let presented = |presented: Presented| printer.presented(&presented);
    let WindowArgs { output, size, scale, no_ui, on_top, full_screen } = &args.window;
    if let Some(path) = output {
        let gpu = Gpu::open(&Gpu::instance(), None).context(CannotStart)?;
        return reglow_viewer::keep_file(&gpu, address, size.unwrap_or(Size::FILE).0, path, presented);
    }
    // The current folder may have been deleted, which costs no more than the title.
    let path = std::path::absolute(&args.path).unwrap_or_else(|_| args.path.clone());
    let options = window::Options {
        address,
        title: window::title(path.file_name().unwrap_or_default()),
        size: size.map(|size| size.0),
        scale: *scale,
        ui: !no_ui,
        on_top: *on_top,
        full_screen: *full_screen,
        ends_daemon: args.supervised,
        resume: restart::bookmark(),
    };
    window::run(options, |progress| match progress {
        window::Progress::Presented(frame) => presented(frame),
        window::Progress::Bookmark(bookmark) => restart::note_bookmark(&bookmark),
    })
}
