//! A project in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{
    COLOUR_FILE, Event, Picture, Problem, Process, Rgb, SIZE, Screen, Window, colour_function, is_on_swiftshader,
    shader_including,
};

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The project is a subfolder, so that names may begin with `../`.
pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("")).unwrap();
        project
    }

    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        files.iter().for_each(|(name, text)| _ = project.write(name, text));
        project
    }

    /// One full-screen pass, `main.wgsl`, whose colour comes from [`COLOUR_FILE`].
    pub fn with_include(colour: Rgb) -> Self {
        Self::new(&[
            ("reglow.toml", "[[pass]]\neffect = \"main.wgsl\"\n"),
            ("main.wgsl", &shader_including(COLOUR_FILE)),
            (COLOUR_FILE, &colour_function(colour)),
        ])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let (base, name) = name.strip_prefix("../").map_or(("project", name), |name| ("", name));
        self.0.path().join(base).join(name).components().collect()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `reglow` in the project's folder, with no display or sound device, and with its sockets apart from every other test's.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reglow"));
        command.args(arguments).current_dir(self.path("")).env("XDG_RUNTIME_DIR", self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("ALSA_CONFIG_PATH", "/dev/null");
        // SwiftShader cannot draw to an X window, so a window gets the system's own driver.
        if is_on_swiftshader() && matches!(arguments, ["watch" | "view", ..]) && !arguments.contains(&"--output") {
            command.env_remove("VK_ICD_FILENAMES");
        }
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.code().is_some() && !stderr.contains("panicked"), "{}\n{stderr}", output.status);
        Output { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// Standard output, from a call that must succeed.
    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stdout
    }

    /// `reglow render`, [`SIZE`] pixels a side unless `arguments` has a `--size`.
    #[track_caller]
    pub fn render(&self, arguments: &[&str]) -> Picture {
        let (path, size) = (self.path("../render.png"), format!("{SIZE}x{SIZE}"));
        let size: &[&str] = if arguments.contains(&"--size") { &[] } else { &["--size", &size] };
        self.succeed(&[&["render", "-o", path.to_str().unwrap()], size, arguments].concat());
        Picture::open(&path).unwrap()
    }

    /// The event of `reglow check`, whose exit code must agree with it.
    #[track_caller]
    pub fn check(&self, arguments: &[&str]) -> Event {
        let output = self.run(&[&["check", "--json"], arguments].concat());
        let event: Event = serde_json::from_str(&output.stdout).expect(&output.stderr);
        assert_eq!(output.code, i32::from(!event.errors().is_empty()), "{}", output.stderr);
        event
    }

    #[track_caller]
    pub fn errors(&self, arguments: &[&str]) -> Vec<Problem> {
        self.check(arguments).errors()
    }

    pub fn start(&self, arguments: &[&str]) -> Process {
        Process::start(&mut self.command(arguments))
    }

    /// `reglow daemon --json`, after its first build.
    #[track_caller]
    pub fn daemon(&self, arguments: &[&str]) -> Process {
        let mut daemon = self.start(&[&["daemon", "--json"], arguments].concat());
        daemon.built();
        daemon
    }

    /// `reglow watch --no-ui --json`.
    pub fn watch(&self) -> Window {
        self.window(&["watch", "--no-ui"], [SIZE; 2])
    }

    /// A command with `--json` whose window fills a screen of its own.
    pub fn window(&self, arguments: &[&str], [width, height]: [u32; 2]) -> Window {
        let screen = Screen::new(width, height);
        let mut command = self.command(arguments);
        command.args(["--json", "--size", &format!("{width}x{height}")]).env("DISPLAY", &screen.display);
        Window { process: Process::start(&mut command), screen }
    }
}
