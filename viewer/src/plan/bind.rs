//! A stage's resources: the layout of its bind group, and what goes in it.

use reglow_protocol::{
    BufferSource, Compare, Diagnostic, Filter, Item, Refusal, Resource, ResourceKind, Sampling, Scalar, Stage,
    TargetFormat, TextureClass, TextureSource,
};
use strum::IntoEnumIterator;
use wgpu::{
    BindingType, BufferBindingType, BufferUsages, SamplerBindingType, ShaderStages, StorageTextureAccess,
    TextureSampleType,
};

use super::draft::{Culprit, Draft, Fault, Subject};
use super::uniforms::Blocks;
use super::{Arena, Shared, Site, Spot};
use crate::gpu::store::{Bound, target_format, view_dimension};

/// What a binding holds, as far as it is the same for every draw of a part.
pub(super) enum Slot {
    Fixed(Bound),
    /// At this offset among the draw's uniforms.
    Block {
        offset: usize,
        bytes: u32,
    },
    Shared {
        source: BufferSource,
        bytes: usize,
    },
}

pub(super) struct StageSlots {
    pub layout: wgpu::BindGroupLayout,
    pub entries: Vec<wgpu::BindGroupLayoutEntry>,
    pub slots: Vec<Slot>,
}

impl Draft<'_> {
    /// Notes the targets that a program writes as storage textures, which it must then read through copies.
    pub(super) fn note_stores(&mut self, subject: &Subject) {
        for stage in subject.program.stages() {
            for Resource { name, kind } in &stage.resources {
                if let ResourceKind::Texture { class: TextureClass::Storage { read, write, .. }, .. } = kind
                    && let Some(TextureSource::Target(target)) =
                        self.texture(subject, name).map(|texture| texture.source)
                {
                    if *read {
                        self.note_read(&target);
                    }
                    if *write {
                        self.pass.writes.insert(target, stage.language == reglow_protocol::Language::Glsl);
                    }
                }
            }
        }
    }

    pub(super) fn bind_stage(
        &mut self,
        subject: &Subject,
        stage: &Stage,
        visibility: ShaderStages,
        blocks: &mut Blocks,
    ) -> Result<StageSlots, Fault> {
        // Samplers come second, since they depend on whether their textures can be filtered.
        let mut bound = Vec::new();
        for Resource { name, kind } in &stage.resources {
            bound.push(match kind {
                ResourceKind::Block { bytes, uniforms } => {
                    let offset = blocks.bytes.len().next_multiple_of(Arena::alignment(&self.store.gpu));
                    let bytes = bytes.next_multiple_of(16);
                    let limit = self.store.gpu.limits.max_uniform_buffer_binding_size;
                    if u64::from(bytes) > limit {
                        return Err(
                            format!("its uniforms take {bytes} bytes, past this device's limit of {limit}").into()
                        );
                    }
                    blocks.bytes.resize(offset + bytes as usize, 0);
                    uniforms
                        .iter()
                        .for_each(|uniform| self.set_uniform(subject, stage.language, uniform, offset, blocks));
                    let ty = BufferBindingType::Uniform;
                    let ty = BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
                    Some((ty, Slot::Block { offset, bytes }))
                }
                ResourceKind::Texture { dimension, class, .. } => {
                    Some(self.bind_texture(subject, stage, name, *dimension, *class)?)
                }
                ResourceKind::Buffer { min_bytes, writable, default } => {
                    self.motion.every_frame |= writable;
                    let source = subject.effect.bindings.buffers.get(name).or(default.as_ref());
                    let ty = BufferBindingType::Storage { read_only: !writable };
                    let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
                    Some((ty, self.bind_buffer(subject, name, source, *min_bytes)?))
                }
                ResourceKind::Sampler { .. } => None,
            });
        }
        for (index, resource) in stage.resources.iter().enumerate() {
            if let ResourceKind::Sampler { texture, sampled, comparison } = &resource.kind {
                let used = stage.resources.iter().zip(&bound).filter(|(resource, _)| sampled.contains(&resource.name));
                let filterable = TextureSampleType::Float { filterable: true };
                let filters = used.flat_map(|(_, bound)| bound).all(
                    |(ty, _)| matches!(ty, BindingType::Texture { sample_type, .. } if *sample_type == filterable),
                );
                bound[index] = Some(self.bind_sampler(subject, texture, *comparison, filters));
            }
        }
        let (types, slots): (Vec<_>, _) = bound.into_iter().flatten().unzip();
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.into_iter().zip(0..).map(entry).collect();
        Ok(StageSlots { layout: self.store.groups.layout(&self.store.gpu, &entries)?, entries, slots })
    }

    fn bind_texture(
        &mut self,
        subject: &Subject,
        stage: &Stage,
        name: &str,
        dimension: reglow_protocol::Dimension,
        class: TextureClass,
    ) -> Result<(BindingType, Slot), Fault> {
        let (texture, view_dimension) = (self.texture(subject, name), view_dimension(dimension));
        let (scalar, multisampled) = match class {
            TextureClass::Sampled { scalar, multisampled } => (Some(scalar), multisampled),
            TextureClass::Depth { multisampled } => (None, multisampled),
            TextureClass::Storage { format, read, write } => {
                let known = TargetFormat::iter().find(|known| known.storage() == format);
                let format =
                    target_format(known.ok_or(format!("`{name}` is declared as {format:?}, which no target can be"))?);
                let access = match (read, write) {
                    (true, true) => StorageTextureAccess::ReadWrite,
                    (true, false) => StorageTextureAccess::ReadOnly,
                    _ => StorageTextureAccess::WriteOnly,
                };
                let view = self.storage_view(name, texture.as_ref(), format, stage.language)?;
                return Ok((
                    BindingType::StorageTexture { access, format, view_dimension },
                    Slot::Fixed(Bound::Texture(view)),
                ));
            }
        };
        let view = self.sampled_view(texture.as_ref(), dimension, scalar, multisampled)?;
        let sample_type = match scalar {
            None => TextureSampleType::Depth,
            Some(Scalar::Int) => TextureSampleType::Sint,
            Some(Scalar::Uint | Scalar::Bool) => TextureSampleType::Uint,
            Some(Scalar::Float) => TextureSampleType::Float {
                filterable: !multisampled && self.store.gpu.can_filter(view.texture().format()),
            },
        };
        Ok((BindingType::Texture { sample_type, view_dimension, multisampled }, Slot::Fixed(Bound::Texture(view))))
    }

    fn bind_sampler(&mut self, subject: &Subject, name: &str, comparison: bool, filters: bool) -> (BindingType, Slot) {
        let texture = self.texture(subject, name);
        let asked = texture.as_ref().map(|texture| texture.sampling).unwrap_or_default();
        let (ty, sampling) = match (comparison, filters) {
            (true, _) => (
                SamplerBindingType::Comparison,
                Sampling { compare: asked.compare.or(Some(Compare::LessEqual)), ..asked },
            ),
            (false, true) => (SamplerBindingType::Filtering, Sampling { compare: None, ..asked }),
            (false, false) => {
                if let (Some(TextureSource::Target(target)), Filter::Linear) =
                    (texture.map(|texture| texture.source), asked.magnify)
                {
                    let message = format!(
                        "this device cannot filter the format of `{target}`, so `{name}` reads the nearest texel"
                    );
                    let diagnostic = Diagnostic::warning(Default::default(), message).with_hint("use a 16-bit format");
                    self.notices.push(Refusal { item: Some(Item::Effect(subject.effect.id.clone())), diagnostic });
                }
                let nearest = Sampling {
                    magnify: Filter::Nearest,
                    minify: Filter::Nearest,
                    mipmaps: None,
                    compare: None,
                    ..asked
                };
                (SamplerBindingType::NonFiltering, nearest)
            }
        };
        (BindingType::Sampler(ty), Slot::Fixed(Bound::Sampler(self.store.groups.sampler(&self.store.gpu, sampling))))
    }

    fn bind_buffer(
        &mut self,
        subject: &Subject,
        name: &str,
        source: Option<&BufferSource>,
        min_bytes: u64,
    ) -> Result<Slot, Fault> {
        let shared = |source: &BufferSource, bytes: usize| {
            Ok(Slot::Shared { source: source.clone(), bytes: bytes.max(min_bytes as usize).next_multiple_of(16) })
        };
        let morphed = subject.primitive.filter(|primitive| primitive.morph_targets() > 0);
        let buffer = match (source, morphed) {
            (Some(BufferSource::Named(buffer)), _) => self.buffers.get(buffer).ok_or(Fault::Absent)?.clone(),
            (Some(BufferSource::MorphDeltas), Some(primitive)) => {
                let store = &mut *self.store;
                store
                    .meshes
                    .morph_deltas(&store.gpu, &mut store.uploads, primitive)
                    .map_err(|reason| Fault::Refused(Culprit::Model, reason))?
            }
            (Some(source @ BufferSource::Joints), _) => return shared(source, subject.joints * 64),
            (Some(source @ BufferSource::Lights), _) => return shared(source, self.lights * 64),
            (Some(source), _) => {
                return shared(source, morphed.map_or(0, |primitive| primitive.morph_targets() as usize * 4));
            }
            (None, _) => self.open_buffer(&format!("{}/{name}", subject.effect.label), min_bytes)?,
        };
        if buffer.size() < min_bytes {
            return Err(format!("`{name}` needs {min_bytes} bytes, but its buffer has {}", buffer.size()).into());
        }
        Ok(Slot::Fixed(Bound::Buffer { size: buffer.size(), buffer, offset: 0 }))
    }

    pub(super) fn open_buffer(&mut self, name: &str, bytes: u64) -> Result<wgpu::Buffer, String> {
        let (gpu, size) = (&self.store.gpu, bytes.max(4).next_multiple_of(4));
        let limit = gpu.limits.max_storage_buffer_binding_size.min(gpu.limits.max_buffer_size);
        if size > limit {
            return Err(format!("a buffer of {bytes} bytes is past this device's limit of {limit}"));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.store.buffers.try_get((name.into(), size), |_| gpu.checked(|| gpu.buffer(size, usage))).cloned()
    }

    /// The bind group and dynamic offsets of one draw, whose uniforms are at `spot`.
    pub(super) fn group(
        &mut self,
        stage: &StageSlots,
        site: Option<Site>,
        spot: Spot,
    ) -> Result<(wgpu::BindGroup, Vec<u32>), Fault> {
        let mut offsets = Vec::new();
        let bound = stage.slots.iter().map(|slot| match slot {
            Slot::Fixed(bound) => bound.clone(),
            Slot::Block { offset, bytes } => {
                offsets.push((spot.offset + offset) as u32);
                Bound::Buffer { buffer: self.arena.buffer(spot).clone(), offset: 0, size: (*bytes).into() }
            }
            Slot::Shared { source, bytes } => {
                let inner = site.and_then(|site| Some((site.node, site.inner?)));
                let shared = match (source, inner) {
                    (BufferSource::Lights, _) => Shared::Lights,
                    (BufferSource::Joints, Some((node, inner))) if !self.pose.joints(node, inner).is_empty() => {
                        Shared::Joints(node, inner)
                    }
                    (BufferSource::MorphWeights, Some((node, inner))) if !self.pose.weights(node, inner).is_empty() => {
                        Shared::MorphWeights(node, inner)
                    }
                    _ => Shared::Zeros,
                };
                let spot = self.arena.share(self.store, shared, *bytes);
                Bound::Buffer {
                    buffer: self.arena.buffer(spot).clone(),
                    offset: spot.offset as u64,
                    size: spot.length as u64,
                }
            }
        });
        let bound = bound.collect();
        Ok((self.store.groups.group(&self.store.gpu, &stage.layout, bound)?, offsets))
    }
}
