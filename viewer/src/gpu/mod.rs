//! The device, the objects on it that outlive a reload, and reading its results back.

mod device;
mod picture;
pub(crate) mod store;

pub use device::Gpu;
pub use picture::{Picture, read_texels, replace_file};
