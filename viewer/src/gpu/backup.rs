//! Copies of textures and buffers, from which their content can be put back.

use wgpu::{Buffer, BufferUsages, CommandEncoder, Texture};

use super::device::Gpu;

/// Each original stands beside its copy.
#[derive(Default)]
pub struct Backup {
    textures: Vec<(Texture, Texture)>,
    buffers: Vec<(Buffer, Buffer)>,
}

impl Backup {
    /// Copies these in place of whatever it held. It makes new GPU objects only for originals that are new to it.
    pub fn save(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, textures: &[Texture], buffers: &[Buffer]) {
        let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        pair_up(&mut self.textures, textures, |original| texture_like(gpu, original));
        pair_up(&mut self.buffers, buffers, |original| gpu.buffer("backup", original.size(), usage));
        self.textures.iter().for_each(|(original, copy)| copy_texture(encoder, original, copy));
        self.buffers.iter().for_each(|(original, copy)| encoder.copy_buffer_to_buffer(original, 0, copy, 0, None));
    }

    pub fn restore(&self, encoder: &mut CommandEncoder) {
        self.textures.iter().for_each(|(original, copy)| copy_texture(encoder, copy, original));
        self.buffers.iter().for_each(|(original, copy)| encoder.copy_buffer_to_buffer(copy, 0, original, 0, None));
    }

    /// The copy of a texture. That of an sRGB texture is read as it is stored.
    pub fn copy_of(&self, original: &Texture) -> Option<&Texture> {
        self.textures.iter().find(|(known, _)| known == original).map(|(_, copy)| copy)
    }
}

fn pair_up<T: Clone + PartialEq>(pairs: &mut Vec<(T, T)>, originals: &[T], make: impl Fn(&T) -> T) {
    let copy = |original: &T| pairs.iter().find(|(known, _)| known == original).map(|(_, copy)| copy.clone());
    *pairs = originals.iter().map(|it| (it.clone(), copy(it).unwrap_or_else(|| make(it)))).collect();
}

fn texture_like(gpu: &Gpu, original: &Texture) -> Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("backup"),
        size: original.size(),
        mip_level_count: original.mip_level_count(),
        sample_count: original.sample_count(),
        dimension: original.dimension(),
        format: original.format().remove_srgb_suffix(),
        usage: original.usage(),
        view_formats: &[],
    })
}

fn copy_texture(encoder: &mut CommandEncoder, from: &Texture, to: &Texture) {
    for mip_level in 0..from.mip_level_count() {
        let [source, destination] = [from, to].map(|it| wgpu::TexelCopyTextureInfo { mip_level, ..it.as_image_copy() });
        encoder.copy_texture_to_texture(source, destination, from.size().mip_level_size(mip_level, from.dimension()));
    }
}
