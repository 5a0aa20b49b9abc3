//! A stage's resources: the layout of its bind group, and what goes in it.

use reglow_protocol::{
    BufferSource, Compare, Diagnostic, Dimension, Filter, Place, Resource, ResourceKind, Sampling, Scalar, Stage,
    TargetFormat, TextureClass, TextureSource, Uniform,
};
use strum::IntoEnumIterator;
use wgpu::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, SamplerBindingType, ShaderStages, StorageTextureAccess,
    TextureSampleType,
};

use super::subject::Subject;
use super::textures::{self, Views};
use super::uniforms;
use crate::gpu::store::{Bound, Store, target_format, view_dimension};
use crate::plan::prepared::{Culprit, Group, Needs, Obstacle, Region, Uniforms};
use crate::plan::variant::Extra;

/// The bytes of one joint's matrix, and of one light.
const JOINT_BYTES: usize = 64;
const LIGHT_BYTES: usize = 64;

struct Binding {
    ty: BindingType,
    bound: Bound,
    /// What its dynamic offset points at, if it has one.
    region: Option<Region>,
}

impl Binding {
    fn fixed(ty: BindingType, bound: Bound) -> Self {
        Self { ty, bound, region: None }
    }

    fn whole_buffer(ty: BufferBindingType, buffer: wgpu::Buffer) -> Self {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        Self::fixed(ty, Bound::Buffer { size: buffer.size(), buffer })
    }
}

/// Binds one stage, and adds to what its draw needs.
pub struct Binder<'a> {
    pub store: &'a mut Store,
    pub subject: &'a Subject<'a>,
    pub stage: &'a Stage,
    /// The stage's index in its program.
    pub index: usize,
    pub needs: &'a mut Needs,
    pub uniforms: &'a mut Uniforms,
}

impl Binder<'_> {
    pub fn bind(mut self, visibility: ShaderStages) -> Result<(Group, Vec<BindGroupLayoutEntry>), Obstacle> {
        let (resources, program) = (&self.stage.resources, &self.subject.kind.program);
        let mut bindings = Vec::new();
        for Resource { name, kind } in resources {
            bindings.push(match kind {
                ResourceKind::Block { bytes, uniforms } => Some(self.block(*bytes, uniforms)?),
                ResourceKind::Texture { dimension, class, .. } => Some(self.texture(name, *dimension, *class)?),
                ResourceKind::Buffer { min_bytes, writable, default, .. } => {
                    Some(self.buffer(name, default.as_ref(), *min_bytes, *writable)?)
                }
                ResourceKind::Sampler { .. } => None,
            });
        }
        // Samplers come second, since they depend on whether their textures can be filtered.
        for (index, Resource { name, kind }) in resources.iter().enumerate() {
            if let ResourceKind::Sampler { texture, sampled, comparison } = kind {
                let used = resources.iter().zip(&bindings).filter(|(resource, _)| sampled.contains(&resource.name));
                let filterable = TextureSampleType::Float { filterable: true };
                let can_filter = used
                    .flat_map(|(_, binding)| binding)
                    .all(|it| matches!(it.ty, BindingType::Texture { sample_type, .. } if sample_type == filterable));
                bindings[index] = Some(self.sampler(name, texture, *comparison, can_filter));
            }
        }
        for (index, extra) in self.subject.variant.extras[self.index].iter().enumerate() {
            let ty = match extra {
                Extra::Data(data) if data.bytes().len() <= Extra::MOST_UNIFORM_BYTES => BufferBindingType::Uniform,
                Extra::Data(_) => BufferBindingType::Storage { read_only: true },
                Extra::LoopReport => BufferBindingType::Storage { read_only: false },
            };
            bindings.push(Some(Binding::whole_buffer(ty, extra.buffer(self.store, program, [self.index, index])?)));
        }
        let bindings: Vec<_> = bindings.into_iter().flatten().collect();
        let entry =
            |(it, binding): (&Binding, u32)| BindGroupLayoutEntry { binding, visibility, ty: it.ty, count: None };
        let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
        let offsets = bindings.iter().filter_map(|binding| binding.region).collect();
        let layout = self.store.groups.layout(&self.store.gpu, &entries)?;
        let bound = bindings.into_iter().map(|binding| binding.bound).collect();
        Ok((Group { group: self.store.groups.group(&self.store.gpu, &program.0, &layout, bound)?, offsets }, entries))
    }

    /// A stretch of the buffer that each frame fills.
    fn region(&self, ty: BufferBindingType, region: Region, bytes: usize) -> Binding {
        let ty = BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
        let bound = Bound::Buffer { buffer: self.subject.scene.resources.uniforms.clone(), size: bytes as u64 };
        Binding { ty, bound, region: Some(region) }
    }

    fn block(&mut self, bytes: u32, members: &[Uniform]) -> Result<Binding, Obstacle> {
        let (bytes, limit) =
            (bytes.next_multiple_of(16) as usize, self.store.gpu.limits.max_uniform_buffer_binding_size);
        if bytes as u64 > limit {
            return Err(format!("its uniforms take {bytes} bytes, past this device's limit of {limit}").into());
        }
        let offset = self.uniforms.constant.len().next_multiple_of(self.store.gpu.offset_alignment());
        self.uniforms.blocks[self.index] = offset;
        self.uniforms.constant.resize(offset + bytes, 0);
        for uniform in members {
            uniforms::add(self.subject, (self.index, self.stage.conventions), uniform, self.uniforms, self.needs);
        }
        self.room_for(bytes)?;
        Ok(self.region(BufferBindingType::Uniform, Region::Block(offset), bytes))
    }

    fn room_for(&self, bytes: usize) -> Result<(), Obstacle> {
        match bytes as u64 <= self.subject.scene.resources.uniforms.size() {
            true => Ok(()),
            false => Err(Obstacle::NeedsRoom(bytes as u64)),
        }
    }

    fn texture(&mut self, name: &str, dimension: Dimension, class: TextureClass) -> Result<Binding, Obstacle> {
        let (texture, view_dimension) =
            (textures::find(self.subject, self.index, name, self.needs), view_dimension(dimension));
        let mut views = Views { store: self.store, subject: self.subject, needs: self.needs };
        let (scalar, multisampled) = match class {
            TextureClass::Sampled { scalar, multisampled } => (Some(scalar), multisampled),
            TextureClass::Depth { multisampled } => (None, multisampled),
            TextureClass::Storage { format, read, write } => {
                let known = TargetFormat::iter().find(|known| known.storage() == format);
                let format =
                    target_format(known.ok_or(format!("`{name}` is declared as {format:?}, which no target can be"))?);
                let view = views.storage(name, texture.as_ref(), (dimension, format), self.stage.conventions.origin)?;
                if let Some(TextureSource::Target(target)) = texture.map(|texture| texture.source).filter(|_| read) {
                    self.needs.read_targets.push(target);
                }
                self.needs.written_textures.extend(write.then(|| view.texture().clone()));
                let access = match (read, write) {
                    (true, true) => StorageTextureAccess::ReadWrite,
                    (true, false) => StorageTextureAccess::ReadOnly,
                    _ => StorageTextureAccess::WriteOnly,
                };
                return Ok(Binding::fixed(
                    BindingType::StorageTexture { access, format, view_dimension },
                    Bound::Texture(view),
                ));
            }
        };
        let view = views.sampled(texture.as_ref(), dimension, scalar, multisampled)?;
        let sample_type = match scalar {
            None => TextureSampleType::Depth,
            Some(Scalar::Int) => TextureSampleType::Sint,
            Some(Scalar::Uint | Scalar::Bool) => TextureSampleType::Uint,
            Some(Scalar::Float) => TextureSampleType::Float {
                filterable: !multisampled && self.store.gpu.can_filter(view.texture().format()),
            },
        };
        Ok(Binding::fixed(BindingType::Texture { sample_type, view_dimension, multisampled }, Bound::Texture(view)))
    }

    /// The sampler `name`, which has the settings of the texture `of` unless the effect gives it its own.
    fn sampler(&mut self, name: &str, of: &str, compares: bool, can_filter: bool) -> Binding {
        let texture = textures::find(self.subject, self.index, of, self.needs);
        let own = self.subject.kind.effects[self.index].bindings.samplers.get(name).copied();
        let asked = own.or(texture.as_ref().map(|texture| texture.sampling)).unwrap_or_default();
        let (ty, sampling) = match (compares, can_filter) {
            (true, _) => (
                SamplerBindingType::Comparison,
                Sampling { compare: asked.compare.or(Some(Compare::LessEqual)), ..asked },
            ),
            (false, true) => (SamplerBindingType::Filtering, Sampling { compare: None, ..asked }),
            (false, false) => {
                if let (Some(TextureSource::Target(target)), Filter::Linear) =
                    (texture.map(|it| it.source), asked.magnify)
                {
                    tracing::info!(%target, "fallback: the device cannot filter a target");
                    let message = format!(
                        "this device cannot filter the format of `{target}`, so `{of}` reads the nearest texel"
                    );
                    self.needs
                        .warnings
                        .push(Diagnostic::warning(Place::default(), message).with_hint("use a 16-bit format"));
                }
                let (magnify, minify) = (Filter::Nearest, Filter::Nearest);
                (SamplerBindingType::NonFiltering, Sampling { magnify, minify, mipmaps: None, compare: None, ..asked })
            }
        };
        Binding::fixed(BindingType::Sampler(ty), Bound::Sampler(self.store.groups.sampler(&self.store.gpu, sampling)))
    }

    fn buffer(
        &mut self,
        name: &str,
        default: Option<&BufferSource>,
        min_bytes: u64,
        writable: bool,
    ) -> Result<Binding, Obstacle> {
        let (subject, ty) = (self.subject, BufferBindingType::Storage { read_only: !writable });
        let (joints, morphs) = (subject.kind.geometry.joints, subject.morph_targets() as usize);
        let padded = |bytes: usize| bytes.max(min_bytes as usize).max(1).next_multiple_of(16);
        let buffer = match (subject.kind.effects[self.index].bindings.buffers.get(name).or(default), subject.primitive)
        {
            (Some(BufferSource::Named(buffer)), _) => {
                subject.scene.resources.buffers.get(buffer).ok_or(Obstacle::Absent)?.clone()
            }
            (Some(BufferSource::MorphDeltas), Some(primitive)) if morphs > 0 => {
                let store = &mut *self.store;
                let deltas = store.meshes.morph_deltas(&store.gpu, &mut store.uploads, primitive);
                deltas.map_err(|reason| Obstacle::Refused(Culprit::Model, reason))?
            }
            (Some(BufferSource::Joints), _) if joints > 0 => {
                let bytes = padded(joints * JOINT_BYTES);
                self.uniforms.joint_bytes = self.uniforms.joint_bytes.max(bytes);
                return self.room_for(bytes).map(|()| self.region(ty, Region::Joints, bytes));
            }
            (Some(BufferSource::MorphWeights), _) if morphs > 0 => {
                let bytes = padded(morphs * size_of::<f32>());
                self.uniforms.weight_bytes = self.uniforms.weight_bytes.max(bytes);
                return self.room_for(bytes).map(|()| self.region(ty, Region::MorphWeights, bytes));
            }
            (Some(BufferSource::Instances), _) if subject.kind.geometry.placed_instances.is_some() => {
                let store = &mut *self.store;
                let matrices = store.meshes.instances(&store.gpu, &mut store.uploads, subject.instance_matrices());
                matrices.map_err(|reason| Obstacle::Refused(Culprit::Model, reason))?
            }
            (Some(BufferSource::Lights), _) => {
                let buffer =
                    self.store.storage_buffer("lights".into(), padded(subject.scene.lights * LIGHT_BYTES) as u64)?;
                self.needs.lights.push(buffer.clone());
                buffer
            }
            (Some(_), _) => self.store.storage_buffer("zeros".into(), padded(0) as u64)?,
            (None, _) => {
                let label = format!("unset {name} of {} in pass {}", subject.kind.program, subject.pass.id.0);
                self.store.storage_buffer(label, min_bytes)?
            }
        };
        if buffer.size() < min_bytes {
            return Err(format!("`{name}` needs {min_bytes} bytes, but its buffer has {}", buffer.size()).into());
        }
        if writable {
            self.needs.motion.feedback = true;
            self.needs.written_buffers.push(buffer.clone());
        }
        Ok(Binding::whole_buffer(ty, buffer))
    }
}
