//! From files to a snapshot, without a GPU or a watcher.

mod bindings;
mod fixture;
mod folders;
mod hosts;
mod identities;
mod passes;
mod reloads;
mod saving;
