//! Workarounds for particular drivers. Each must leave the picture as it is, so tests draw with them on and off.

/// `all` or `none` in this variable overrides what the driver would get.
const VARIABLE: &str = "REGLOW_QUIRKS";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quirks {
    /// Lavapipe compiles a stage that branches on a uniform again for each new value, unless it cannot see the uniform.
    pub hides_uniforms: bool,
    /// Lavapipe compiles a stage that simply overwrites its target twice: for whole tiles, and for the others. A blend
    /// that changes nothing prevents that.
    pub always_blends: bool,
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
        Self { hides_uniforms: is_on, always_blends: is_on, splits_instances: is_on }
    }
}
