//! A target or buffer whose size or format has changed takes over the content of the one that it replaces.

use reglow_protocol::{Resize, Scene};
use wgpu::CommandEncoder;

use super::canvas::Canvas;
use super::resources::Resources;
use crate::gpu::store::{BlitFilter, Blitter, Surface, Uploads};

pub fn carry_over(blitter: &mut Blitter, uploads: &mut Uploads, scene: &Scene, old: &Resources, new: &Resources) {
    for (name, canvas) in &new.targets {
        if let Some(old) = old.targets.get(name) {
            carry_canvas(blitter, uploads, old, canvas, scene.targets[name].resize);
        }
    }
    let continues =
        |name: &String| scene.buffers[name].bytes_per_pixel == 0 && new.contents.get(name) == old.contents.get(name);
    for (name, buffer) in new.buffers.iter().filter(|(name, _)| continues(name)) {
        if let Some(old) = old.buffers.get(name).filter(|&old| old != buffer) {
            uploads.encoder.copy_buffer_to_buffer(old, 0, buffer, 0, old.size().min(buffer.size()));
        }
    }
}

fn carry_canvas(blitter: &mut Blitter, uploads: &mut Uploads, old: &Canvas, new: &Canvas, resize: Resize) {
    if new.color != old.color {
        match resize {
            Resize::KeepTexels
                if new.spec.format == old.spec.format && new.color.is_volume() == old.color.is_volume() =>
            {
                copy_from_bottom_left(&mut uploads.encoder, &old.color, &new.color)
            }
            _ if old.color.is_picture() && new.color.is_picture() => stretch(blitter, uploads, &old.color, &new.color),
            _ => {}
        }
    }
    if let Some(samples) = new.multisampled.as_ref().filter(|_| new.multisampled != old.multisampled) {
        stretch(blitter, uploads, &new.color, samples);
    }
}

fn stretch(blitter: &mut Blitter, uploads: &mut Uploads, from: &Surface, to: &Surface) {
    for (from, to) in from.layers.iter().zip(to.layers.iter()) {
        blitter.blit(from, to, BlitFilter::Nearest, false).record(uploads.for_pass());
    }
}

fn copy_from_bottom_left(encoder: &mut CommandEncoder, from: &Surface, to: &Surface) {
    let [old, new] = [from, to].map(|surface| surface.texture().size());
    let common = wgpu::Extent3d {
        width: old.width.min(new.width),
        height: old.height.min(new.height),
        depth_or_array_layers: old.depth_or_array_layers.min(new.depth_or_array_layers),
    };
    let [source, destination] = [from, to].map(|surface| wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x: 0, y: surface.texture().height() - common.height, z: 0 },
        ..surface.texture().as_image_copy()
    });
    encoder.copy_texture_to_texture(source, destination, common);
}
