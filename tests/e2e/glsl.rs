//! GLSL, compared with what OpenGL draws.
