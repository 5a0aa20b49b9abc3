//! What windows and editors say to each other through the daemon. None of it is part of a snapshot.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::FileName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relayed {
    /// For editors: a window's pinned values, with the folder that their files' names are relative to.
    Pinned(#[serde(with = "crate::os_path")] PathBuf, Option<Arc<Pinned>>),
    /// For windows: the variable to paint in place of the picture, or `None` for the picture again.
    Paint(Option<Variable>),
    /// For editors: a place that the user has clicked on in a window.
    Reveal(Reveal),
}

/// A place for an editor to open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reveal {
    /// The project's folder, by which an editor can tell whether it is meant.
    #[serde(with = "crate::os_path")]
    pub folder: PathBuf,
    /// Absolute.
    #[serde(with = "crate::os_path")]
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

/// A variable's last value on one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub file: FileName,
    /// From 1.
    pub line: u32,
    pub name: String,
}

/// What a shader computed for the pixel that a window has pinned, line by line and ready to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    /// Such as "pixel 10, 20".
    pub subject: String,
    pub files: Vec<PinnedFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PinnedFile {
    pub name: FileName,
    /// The text that ran. An editor's may be newer.
    pub text: Arc<str>,
    /// In the order of their lines.
    pub values: Vec<PinnedValue>,
    /// The line and the message of the trace's first fault, if that is in this file.
    pub fault: Option<(u32, String)>,
}

/// The values that one line gave to one name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PinnedValue {
    /// From 1.
    pub line: u32,
    pub name: String,
    /// How often the line ran.
    pub count: u32,
    /// The last few values, oldest first.
    pub latest: Vec<String>,
}
