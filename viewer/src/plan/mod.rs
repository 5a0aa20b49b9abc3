//! A snapshot turned into GPU objects and lists of draws, off the render thread.
//!
//! The `loader` thread gives the newest snapshot to the `planner`, which has a plan built in these steps:
//!
//! 1. `resources` opens the window's picture, the targets and the buffers.
//! 2. `listing` lists each pass's draws, and sorts them into kinds that differ only in place and numbers.
//! 3. `prepare` makes the pipeline and bind groups of each kind. The `cache` keeps those that an edit left alone.
//! 4. `build` puts these together as a [`Plan`](planned::Plan), and `rehearsal` has wgpu check it.
//!
//! If anything had to be left out, `fallback` puts back its last good version, and the steps run again. At last
//! `carry_over` copies the content of resized targets and buffers. No number that a user can set is part of a plan:
//! each frame reads those afresh.
//!
//! `tuning` chooses the variant of each program that a plan runs. Between edits, `background` has better ones compiled,
//! with the help of `priming`. `bans` keeps out a program whose loop did not end.

mod abilities;
mod background;
pub(crate) mod bans;
mod build;
mod cache;
pub(crate) mod canvas;
mod carry_over;
mod fallback;
pub(crate) mod field;
pub(crate) mod kind;
pub(crate) mod listing;
pub(crate) mod loader;
pub(crate) mod planned;
pub(crate) mod planner;
mod prepare;
pub(crate) mod prepared;
mod priming;
mod rehearsal;
pub(crate) mod resources;
pub(crate) mod tuning;
pub(crate) mod variant;
