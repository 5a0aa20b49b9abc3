//! How a texture is read.

use serde::{Deserialize, Serialize};

use crate::Compare;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    #[default]
    Linear,
    Nearest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// The corner at UV (0,0).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    TopLeft,
    BottomLeft,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampling {
    pub magnify: Filter,
    pub minify: Filter,
    /// The filter between mip levels; `None` for a texture without them.
    pub mipmaps: Option<Filter>,
    /// Along U and V. A volume's W follows U.
    pub wrap: [Wrap; 2],
    /// For a shadow sampler; `None` is less-equal.
    pub compare: Option<Compare>,
}
