//! The `reglow` binary as users run it: real files, the real socket, and a real window under Xvfb.

mod commands;
mod debug;
mod drafts;
mod editor;
mod engine;
mod examples;
mod frames;
mod glsl;
mod harness;
mod hosts;
mod loops;
mod media;
mod models;
mod outputs;
mod passes;
mod platforms;
mod processes;
mod project;
mod reloading;
mod render;
mod shaders;
mod soak;
mod window;
