//! Project, effect and mesh files.
