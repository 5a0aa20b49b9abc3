//! Meshes that come from no glTF file, and the attributes that any mesh may lack.

mod arrays;
mod derive;
mod shapes;
mod vertices;

pub use arrays::{MeshArrays, MeshError};
pub use derive::{Tangents, complete};
pub use shapes::{Shape, volume_box};
pub use vertices::{attribute, bounds, corner_count, corners, count, indices, values};
