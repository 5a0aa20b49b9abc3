//! Joining stages to each other, to the mesh and to the targets.

mod interface;
mod ports;
mod wiring;

pub(crate) use interface::{Interface, Wire};
pub(crate) use ports::{Port, Ports};
pub(crate) use wiring::{
    POINT_OFFSET, VertexSource, Wiring, located, semantic, supplied_name, writer, written_location,
};
