//! Joining stages to each other, to the mesh and to the targets.

mod interface;
mod ports;
mod wiring;

pub(crate) use interface::Interface;
pub(crate) use ports::Ports;
pub(crate) use wiring::{VertexSource, Wiring, supplied_name};
