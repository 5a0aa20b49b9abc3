//! The device, the objects on it that outlive a reload, and reading its results back.

mod adapters;
pub(crate) mod backup;
mod describe;
pub(crate) mod device;
pub(crate) mod picture;
pub(crate) mod quirks;
pub(crate) mod store;
pub(crate) mod submission;
pub mod threads;
pub mod waiter;
