//! Workarounds for particular drivers. Each must leave the picture as it is, so tests draw with them on and off.

use std::time::Duration;

/// `all` or `none` in this variable overrides the workarounds that change what the driver is given.
const VARIABLE: &str = "REGLOW_QUIRKS";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quirks {
    /// Lavapipe compiles a stage that branches on a uniform again for each new value, unless it cannot see the uniform.
    pub hides_uniforms: bool,
    /// Lavapipe compiles a stage that simply overwrites its target twice: for whole tiles, and for the others. A blend
    /// that changes nothing prevents that.
    pub always_blends: bool,
    /// Lavapipe silently ends an invocation's loops after 65,535 turns, so their budget must run out before that.
    pub ends_loops_early: bool,
    /// Lavapipe of Mesa 22 takes twice as long to compile each further loop in a row, unless the row is broken up.
    pub breaks_loop_rows: bool,
    /// A software driver compiles a pipeline when it first draws with it, and draws nothing else meanwhile.
    pub compiles_at_first_draw: bool,
    /// Lavapipe keeps what it has compiled on disk, so a second device can do that work for the first.
    pub shares_compiles: bool,
    /// Lavapipe keeps every triangle of a render pass in memory until it is drawn, which can come to gigabytes. Millions
    /// of instances are therefore spread over several passes.
    pub splits_instances: bool,
    /// Metal's `tanh` is NaN for a large argument, and so is that of several other drivers. Mesa's functions need no
    /// such guards.
    pub guards_maths: bool,
    /// macOS stops commands that run for about five seconds, and wgpu reports those as completed. A frame that takes
    /// this long may therefore not have been drawn.
    pub silent_timeout: Option<Duration>,
}

impl Quirks {
    pub fn of(adapter: &wgpu::AdapterInfo) -> Self {
        let is_lavapipe = adapter.driver == "llvmpipe";
        let forced = match std::env::var(VARIABLE).as_deref() {
            Ok("all") => Some(true),
            Ok("none") => Some(false),
            _ => None,
        };
        let is_on = forced.unwrap_or(is_lavapipe);
        let has_no_cache =
            std::env::var("MESA_SHADER_CACHE_DISABLE").is_ok_and(|value| value == "true" || value == "1");
        Self {
            hides_uniforms: is_on,
            always_blends: is_on,
            ends_loops_early: is_lavapipe,
            breaks_loop_rows: is_on,
            compiles_at_first_draw: adapter.device_type == wgpu::DeviceType::Cpu,
            shares_compiles: is_lavapipe && !has_no_cache,
            splits_instances: is_on,
            guards_maths: forced.unwrap_or(!is_lavapipe),
            silent_timeout: (adapter.backend == wgpu::Backend::Metal).then_some(Duration::from_secs(4)),
        }
    }

    /// The names of those that are in use.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.hides_uniforms, "hidden uniforms"),
            (self.always_blends, "forced blending"),
            (self.ends_loops_early, "short loop budget"),
            (self.breaks_loop_rows, "broken rows of loops"),
            (self.compiles_at_first_draw, "priming draws"),
            (self.shares_compiles, "second device"),
            (self.splits_instances, "split instances"),
            (self.guards_maths, "guarded maths"),
            (self.silent_timeout.is_some(), "frame timeout"),
        ];
        all.into_iter().filter_map(|(is_on, name)| is_on.then_some(name))
    }
}
