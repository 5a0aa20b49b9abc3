//! Rewrites of an annotated module that make the GPU tell what it computes.
