//! Window, GPU scene and panel.
