//! What the user asks of the debugger.

use std::fmt;
use std::str::FromStr;

use reglow_protocol::FileName;
use serde::{Deserialize, Serialize};

/// One invocation of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pin {
    /// From the top left of what the pass draws to. Of several fragments there, it is the one that is seen.
    Pixel([u32; 2]),
    /// By its index, in the first instance.
    Vertex(u32),
    /// By its global id.
    Invocation([u32; 3]),
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pixel([x, y]) => write!(f, "pixel {x},{y}"),
            Self::Vertex(index) => write!(f, "vertex {index}"),
            Self::Invocation([x, y, z]) => write!(f, "invocation {x},{y},{z}"),
        }
    }
}

/// An invocation to trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Query {
    pub pin: Pin,
    /// A pass's label, or the name of a target that it draws to. Without one, this is about the last pass that draws, or
    /// for [`Pin::Invocation`] the first that computes.
    pub pass: Option<String>,
    /// Looks only at the draws of the node with this name.
    pub node: Option<String>,
}

impl From<Pin> for Query {
    fn from(pin: Pin) -> Self {
        Self { pin, pass: None, node: None }
    }
}

/// What to draw in place of the picture.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Paint {
    /// A variable's last value on a line: one number as grey, more as red, green and blue.
    Variable { file: FileName, line: u32, name: String },
    /// How many turns all loops take together.
    LoopTurns,
    /// The line of the first fault, as a colour for each line.
    FirstFault,
}

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable { file, line, name } => write!(f, "{file}:{line}:{name}"),
            Self::LoopTurns => f.write_str("turns"),
            Self::FirstFault => f.write_str("faults"),
        }
    }
}

impl FromStr for Paint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A file's name may hold colons, so the parts are taken from the end.
        match Vec::from_iter(text.rsplitn(3, ':'))[..] {
            ["turns"] => Ok(Self::LoopTurns),
            ["faults"] => Ok(Self::FirstFault),
            [name, line, file] if let Ok(line @ 1..) = line.parse() => {
                Ok(Self::Variable { file: FileName::new(file), line, name: name.into() })
            }
            _ => Err("expected FILE:LINE:NAME, `turns` or `faults`"),
        }
    }
}
