//! The `reglow` binary as users run it: real files, the real socket, and a real window under Xvfb.

mod commands;
mod debug;
mod editor;
mod examples;
mod frames;
mod glsl;
mod harness;
mod outputs;
mod passes;
mod processes;
mod project;
mod reloading;
mod render;
mod shaders;
mod soak;
mod window;
