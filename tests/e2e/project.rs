//! Project and effect files.
