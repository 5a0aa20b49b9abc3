//! What a pass draws to, and the copies through which shaders read it.
//!
//! Everything is drawn top row first. A shader reads a copy when it counts rows from the bottom, when it wants mip
//! levels or depth, and when its own pass writes the same target. Copies are renewed after each pass that writes.

use crate::gpu::store::{Blit, BlitFilter, Blitter, Role, Store, Surface, SurfaceSpec};

/// The window's picture, or a target.
#[derive(Clone, PartialEq)]
pub struct Canvas {
    pub color: Surface,
    /// A canvas has depth only if some pass needs it.
    pub depth: Option<Surface>,
    pub multisampled: Option<Surface>,
    /// That of `color`.
    pub spec: SurfaceSpec,
}

#[derive(Clone, PartialEq)]
pub struct ReadCopy {
    pub spec: SurfaceSpec,
    pub surface: Surface,
}

/// One step in renewing a copy.
pub enum Renewal {
    Draw(Blit),
    /// Copies the first level of one texture to another.
    Transfer(wgpu::Texture, wgpu::Texture),
    /// The same, upside down. One copy moves a row of every slice of a volume, where a draw would do one slice.
    FlipRows(wgpu::Texture, wgpu::Texture),
}

impl Renewal {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Draw(blit) => blit.record(encoder),
            Self::Transfer(from, to) => {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size())
            }
            Self::FlipRows(from, to) => {
                for y in 0..from.height() {
                    let [source, destination] =
                        [(from, y), (to, from.height() - 1 - y)].map(|(texture, y)| wgpu::TexelCopyTextureInfo {
                            origin: wgpu::Origin3d { x: 0, y, z: 0 },
                            ..texture.as_image_copy()
                        });
                    encoder.copy_texture_to_texture(source, destination, wgpu::Extent3d { height: 1, ..from.size() });
                }
            }
        }
    }
}

impl Canvas {
    /// `depth` is the format of its depth buffer, if it is to have one.
    pub fn open(
        store: &mut Store,
        spec: SurfaceSpec,
        samples: u32,
        depth: Option<wgpu::TextureFormat>,
    ) -> Result<Self, String> {
        let mut surface = |spec| store.surfaces.get(&store.gpu, spec);
        let flat =
            |role, format| SurfaceSpec { samples, ..SurfaceSpec::new(spec.owner.clone(), role, spec.size, format) };
        Ok(Self {
            color: surface(spec.clone())?,
            multisampled: (samples > 1).then(|| surface(flat(Role::Multisampled, spec.format))).transpose()?,
            depth: depth.map(|format| surface(flat(Role::Depth, format))).transpose()?,
            spec,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.spec.size
    }

    pub fn samples(&self) -> u32 {
        self.multisampled.as_ref().map_or(1, |surface| surface.texture().sample_count())
    }

    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        [&self.color].into_iter().chain(&self.multisampled).chain(&self.depth)
    }

    /// What must follow a write to this canvas: a direct one, or one through its [`Role::FlippedStorage`] copy.
    pub fn renewals(&self, blitter: &mut Blitter, copies: &[ReadCopy], through_flipped: bool) -> Vec<Renewal> {
        let mut renewals = Vec::new();
        for ReadCopy { spec, surface } in copies.iter().filter(|copy| copy.spec.owner == self.spec.owner) {
            let (source, flipped) = match spec.role {
                Role::FlippedStorage if through_flipped => {
                    renewals.splice(..0, copy(blitter, surface, &self.color, true));
                    continue;
                }
                Role::ReadCopy { of_depth: true, flipped } => (self.depth.as_ref(), flipped),
                Role::ReadCopy { of_depth: false, flipped } => (Some(&self.color), flipped),
                _ => (Some(&self.color), true),
            };
            renewals.extend(source.into_iter().flat_map(|source| copy(blitter, source, surface, flipped)));
            renewals.extend(blitter.mipmaps(surface.texture()).into_iter().map(Renewal::Draw));
        }
        renewals
    }
}

pub fn copy(blitter: &mut Blitter, from: &Surface, to: &Surface, flipped: bool) -> Vec<Renewal> {
    if !flipped && !from.texture().format().has_depth_aspect() {
        return vec![Renewal::Transfer(from.texture().clone(), to.texture().clone())];
    }
    if from.is_volume() {
        return vec![Renewal::FlipRows(from.texture().clone(), to.texture().clone())];
    }
    let layers = to.layers.iter().enumerate();
    layers
        .map(|(layer, to)| Renewal::Draw(blitter.blit(from.sampled_layer(layer), to, BlitFilter::Nearest, flipped)))
        .collect()
}
