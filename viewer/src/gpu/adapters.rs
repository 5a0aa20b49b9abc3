//! Which of the machine's adapters to try, and in which order.

use wgpu::{DeviceType, PowerPreference};

/// The adapters that can draw to `surface`, best first. A GPU appears once for each back end that reaches it.
pub fn ranked(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    let preference = PowerPreference::from_env().unwrap_or(PowerPreference::HighPerformance);
    adapters.sort_by_cached_key(|adapter| match (adapter.get_info().device_type, preference) {
        (_, PowerPreference::None) => 0,
        (DeviceType::DiscreteGpu, PowerPreference::HighPerformance) => 0,
        (DeviceType::IntegratedGpu, PowerPreference::LowPower) => 0,
        (DeviceType::DiscreteGpu | DeviceType::IntegratedGpu, _) => 1,
        (DeviceType::Other, _) => 2,
        (DeviceType::VirtualGpu, _) => 3,
        (DeviceType::Cpu, _) => 4,
    });
    adapters
}

/// Compiles a small shader, which is only to find out whether the device's compiler works at all.
pub fn compile_sample(device: &wgpu::Device) -> wgpu::ComputePipeline {
    const SAMPLE: &str = "@group(0) @binding(0) var<storage, read_write> sum: u32;
        @compute @workgroup_size(1) fn main() { for (var i = 0u; i < sum % 4u; i++) { sum += i; } }";
    let label = Some("compiler check");
    let source = wgpu::ShaderSource::Wgsl(SAMPLE.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
