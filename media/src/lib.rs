//! Sound, moving pictures and controllers.
