//! Bind groups and samplers.

use reglow_protocol::{Filter, Sampling};
use wgpu::{BindGroupLayoutEntry, BindingResource};

use super::pool::{Leases, Pool};
use super::state;
use crate::gpu::device::Gpu;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Bound {
    /// So many bytes of a buffer, from its start or from a dynamic offset.
    Buffer {
        buffer: wgpu::Buffer,
        size: u64,
    },
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub struct Groups {
    layouts: Pool<Vec<BindGroupLayoutEntry>, wgpu::BindGroupLayout>,
    groups: Pool<(wgpu::BindGroupLayout, Vec<Bound>), wgpu::BindGroup>,
    samplers: Pool<Sampling, wgpu::Sampler>,
    /// Counts every bind group that was made.
    pub created: u64,
}

impl Groups {
    pub fn new(leases: &Leases) -> Self {
        Self { layouts: Pool::new(leases), groups: Pool::new(leases), samplers: Pool::new(leases), created: 0 }
    }

    pub fn layout(&mut self, gpu: &Gpu, entries: &[BindGroupLayoutEntry]) -> Result<wgpu::BindGroupLayout, String> {
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("stage"), entries };
        self.layouts
            .try_get(entries.to_vec(), |_| gpu.checked(|| gpu.device.create_bind_group_layout(&descriptor)))
            .cloned()
    }

    pub fn group(
        &mut self,
        gpu: &Gpu,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        bound: Vec<Bound>,
    ) -> Result<wgpu::BindGroup, String> {
        let group = self.groups.try_get((layout.clone(), bound), |(layout, bound)| {
            self.created += 1;
            let entries = bound.iter().zip(0..).map(|(bound, binding)| {
                let resource = match bound {
                    Bound::Buffer { buffer, size } => BindingResource::Buffer(wgpu::BufferBinding {
                        buffer,
                        offset: 0,
                        size: wgpu::BufferSize::new(*size),
                    }),
                    Bound::Texture(view) => BindingResource::TextureView(view),
                    Bound::Sampler(sampler) => BindingResource::Sampler(sampler),
                };
                wgpu::BindGroupEntry { binding, resource }
            });
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries.collect::<Vec<_>>() };
            gpu.checked(|| gpu.device.create_bind_group(&descriptor))
        });
        group.cloned()
    }

    /// The sampler compares if `sampling` has a comparison.
    pub fn sampler(&mut self, gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
        let sampler = self.samplers.get(sampling, |_| {
            let [u, v] = sampling.wrap.map(state::address_mode);
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some(&format!("{sampling:?}")),
                address_mode_u: u,
                address_mode_v: v,
                address_mode_w: u,
                mag_filter: state::filter(sampling.magnify),
                min_filter: state::filter(sampling.minify),
                mipmap_filter: state::mipmap_filter(sampling.mipmaps.unwrap_or(Filter::Nearest)),
                compare: sampling.compare.map(state::compare),
                ..Default::default()
            })
        });
        sampler.clone()
    }

    pub fn sweep(&mut self) {
        self.layouts.sweep();
        self.groups.sweep();
        self.samplers.sweep();
    }
}
