//! Joining stages to each other, to the mesh and to the targets.

mod interface;
mod plan;
mod ports;

pub(crate) use interface::Interface;
pub(crate) use plan::{Feed, Plan, supplied_name};
pub(crate) use ports::Ports;
