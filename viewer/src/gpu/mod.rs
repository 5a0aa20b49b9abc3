//! The device, the objects on it that outlive a reload, and reading its results back.

pub(crate) mod backup;
pub(crate) mod device;
pub(crate) mod picture;
pub(crate) mod quirks;
pub(crate) mod store;
pub mod threads;
pub mod waiter;
