//! Workarounds for particular drivers. Each must leave the picture as it is, so tests draw with them on and off.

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
    /// A software driver compiles a pipeline when it first draws with it, and draws nothing else meanwhile.
    pub compiles_at_first_draw: bool,
    /// Lavapipe keeps what it has compiled on disk, so a second device can do that work for the first.
    pub shares_compiles: bool,
    /// Lavapipe keeps every triangle of a render pass in memory until it is drawn, which can come to gigabytes. Millions
    /// of instances are therefore spread over several passes.
    pub splits_instances: bool,
}

impl Quirks {
    pub fn of(adapter: &wgpu::AdapterInfo) -> Self {
        let is_lavapipe = adapter.driver == "llvmpipe";
        let is_on = match std::env::var(VARIABLE).as_deref() {
            Ok("all") => true,
            Ok("none") => false,
            _ => is_lavapipe,
        };
        let has_no_cache =
            std::env::var("MESA_SHADER_CACHE_DISABLE").is_ok_and(|value| value == "true" || value == "1");
        Self {
            hides_uniforms: is_on,
            always_blends: is_on,
            ends_loops_early: is_lavapipe,
            compiles_at_first_draw: adapter.device_type == wgpu::DeviceType::Cpu,
            shares_compiles: is_lavapipe && !has_no_cache,
            splits_instances: is_on,
        }
    }
}
