//! What the viewer draws.
