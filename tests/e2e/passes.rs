//! Passes, targets and buffers.
