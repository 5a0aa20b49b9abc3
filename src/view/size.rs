//! `--size WxH`.

use std::fmt;
use std::str::FromStr;

use reglow_protocol::MAX_IMAGE_SIDE;

/// In physical pixels.
#[derive(Clone, Copy)]
pub struct Size(pub [u32; 2]);

impl Size {
    /// Of a picture that has no window to take its size from.
    pub const FILE: Self = Self([1280, 720]);
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_IMAGE_SIDE).contains(side));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
        sides.map(Self).ok_or(format!("expected a width and a height from 1 to {MAX_IMAGE_SIDE}, as in 1280x720"))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0[0], self.0[1])
    }
}
