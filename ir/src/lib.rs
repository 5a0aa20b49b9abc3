//! Rewrites of naga modules.
