//! Meshes from lists of vertices, and the attributes that any mesh may lack.

mod arrays;
mod derive;
mod shapes;
mod vertices;

pub use arrays::{MeshArrays, MeshError, plastic, triangles, two_sided_model};
pub use derive::{Derive, complete};
pub use shapes::{Shape, volume_box};
pub use vertices::{attribute, bounds, corner_count, corners, count, indices, values};
