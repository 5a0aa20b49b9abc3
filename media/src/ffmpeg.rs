//! `ffmpeg` and `ffprobe` as child processes. No shell is involved, and no file name can be taken for an option or a URL.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, anyhow, ensure};

/// Playlists are left out: they would let a downloaded file name other files.
const CONTAINERS: &str = "mov,matroska,avi,ogg,mpegts,mpeg";

pub fn has_ffmpeg() -> bool {
    Process::start(command("ffmpeg").arg("-version")).and_then(Process::finish).is_ok()
}

/// A command that prints only errors, and has no input or output yet.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-v", "error"]).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

pub fn file_argument(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// The arguments that open a video file.
pub fn video_input(path: &Path) -> impl Iterator<Item = OsString> {
    let options = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i"];
    options.map(OsString::from).into_iter().chain([file_argument(path)])
}

/// A running program, which is ended when this is dropped.
pub struct Process {
    child: Child,
    messages: File,
}

impl Process {
    pub fn start(command: &mut Command) -> anyhow::Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let messages = tempfile::tempfile().context("cannot make a temporary file")?;
        let child = command.stderr(messages.try_clone()?).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("video needs ffmpeg, and the program `{program}` is not on the path"),
            _ => anyhow!("cannot start `{program}`: {error}"),
        })?;
        #[cfg(target_os = "linux")]
        {
            // A frame would cross the usual pipe of 64 KiB in a hundred steps. The usual size works too.
            const PIPE_BYTES: usize = 1 << 20;
            child.stdin.iter().for_each(|pipe| _ = rustix::pipe::fcntl_setpipe_size(pipe, PIPE_BYTES));
            child.stdout.iter().for_each(|pipe| _ = rustix::pipe::fcntl_setpipe_size(pipe, PIPE_BYTES));
        }
        Ok(Self { child, messages })
    }

    pub fn input(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().expect("the command's input is a pipe")
    }

    pub fn output(&mut self) -> &mut ChildStdout {
        self.child.stdout.as_mut().expect("the command's output is a pipe")
    }

    /// The next so many bytes of the output, or `None` at its end.
    pub fn read_frame(&mut self, bytes: usize) -> anyhow::Result<Option<Vec<u8>>> {
        let mut frame = Vec::with_capacity(bytes);
        self.output().take(bytes as u64).read_to_end(&mut frame)?;
        Ok((frame.len() == bytes).then_some(frame))
    }

    /// Closes the input and waits for the end. Returns the errors that the program printed and went on from.
    pub fn finish(mut self) -> anyhow::Result<String> {
        let (status, mut bytes) = (self.child.wait()?, Vec::new());
        self.messages.rewind()?;
        self.messages.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = Vec::from_iter(text.lines().map(without_prefix));
        let last = lines[lines.len().saturating_sub(2)..].join("; ");
        ensure!(status.success(), "ffmpeg failed: {}", if last.is_empty() { status.to_string() } else { last });
        Ok(text.into_owned())
    }
}

/// A message without the address of ffmpeg's part, or the name of the temporary file, that it starts with.
fn without_prefix(line: &str) -> &str {
    let prefix_end = if line.starts_with("file:") { ": " } else { "] " };
    line.split_once(prefix_end).map_or(line, |(_, message)| message).trim()
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
