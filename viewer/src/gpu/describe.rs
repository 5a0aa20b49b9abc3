//! The device in words, for a bug report.

use wgpu::Features;

use super::device::Gpu;

impl Gpu {
    /// Each fact's name and text.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let (info, limits) = (self.adapter.get_info(), &self.limits);
        let names = |features: Features| list(features.iter_names().map(|(name, _)| name));
        let sizes = format!(
            "textures {} a side, volumes {}, storage buffers {} MiB, {} textures a stage",
            limits.max_texture_dimension_2d,
            limits.max_texture_dimension_3d,
            limits.max_storage_buffer_binding_size >> 20,
            limits.max_sampled_textures_per_shader_stage,
        );
        vec![
            ("Adapter", format!("{} ({}, {:?})", info.name, info.backend, info.device_type)),
            ("Driver", format!("{} {}", info.driver, info.driver_info)),
            ("Features", names(self.features)),
            ("Lacks", names(self.missing_features())),
            ("Limits", sizes),
            ("Workarounds", list(self.quirks.names())),
        ]
    }
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let text = Vec::from_iter(names).join(", ").to_lowercase();
    if text.is_empty() { "none".into() } else { text }
}
