//! The textures and buffers that a scene's passes share.

use std::collections::BTreeMap;

use reglow_ir::Tile;
use reglow_protocol::{Blob, Item, Knob, Output, Pass, Refusal, Scene, Snapshot, Target, TargetSize, Work};
use wgpu::{TextureFormat, TextureFormatFeatureFlags};

use super::canvas::Canvas;
use super::listing::Listing;
use crate::gpu::store::{Layers, Role, Store, SurfaceSpec, target_format};

/// What the window shows is drawn in this format, which every desktop can present.
pub const SCREEN_FORMAT: TextureFormat = TextureFormat::Bgra8Unorm;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The picture's size in pixels. Neither side is zero.
    pub size: [u32; 2],
    /// Draws the picture in floats, as the shaders wrote it and without sRGB encoding.
    pub precise: bool,
    /// The part of the picture that is drawn, if not all of it. Shaders and targets still see the whole size.
    pub tile: Option<Tile>,
}

impl Settings {
    /// The whole picture, as a window shows it.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, precise: false, tile: None }
    }
}

#[derive(Clone, PartialEq)]
pub struct Resources {
    pub screen: Canvas,
    /// If the screen holds only a tile: that, and the size of the whole picture.
    pub tile: Option<(Tile, [u32; 2])>,
    /// The targets and buffers that the device can make.
    pub targets: BTreeMap<String, Canvas>,
    pub buffers: BTreeMap<String, wgpu::Buffer>,
    /// What some of the buffers start with.
    pub contents: BTreeMap<String, Blob>,
    /// Every draw's uniforms, joints and morph weights, which each frame writes anew.
    pub uniforms: wgpu::Buffer,
}

impl Resources {
    /// The size of the picture, of which the screen may hold only a tile.
    pub fn picture_size(&self) -> [u32; 2] {
        self.tile.map_or(self.screen.size(), |(_, whole)| whole)
    }

    /// Adds to `refusals` for each target or buffer that it leaves out. Fails only if there can be no picture at all.
    pub fn open(
        store: &mut Store,
        (snapshot, listing): (&Snapshot, &Listing),
        settings: Settings,
        uniform_bytes: u64,
        refusals: &mut Vec<Refusal>,
    ) -> Result<Self, String> {
        let (scene, gpu) = (&*snapshot.scene, store.gpu.clone());
        let depth = |name: Option<&String>| depth_needs(scene, listing, name).map(|stencil| gpu.depth_format(stencil));
        let mut resources = Self {
            screen: open_screen(store, scene, settings, depth(None))?,
            tile: settings.tile.map(|tile| (tile, settings.size)),
            targets: BTreeMap::new(),
            buffers: BTreeMap::new(),
            contents: BTreeMap::new(),
            uniforms: store.buffer("uniforms".into(), uniform_bytes)?,
        };
        for (name, target) in &scene.targets {
            match open_target(store, name, target, target_size(snapshot, target, settings.size), depth(Some(name))) {
                Ok(canvas) => drop(resources.targets.insert(name.clone(), canvas)),
                Err(reason) => {
                    let message = format!("the target `{name}` cannot be made: {reason}");
                    refusals.push(Refusal::error(Item::Target(name.clone()), message));
                }
            }
        }
        let [width, height] = settings.size.map(u64::from);
        for (name, buffer) in &scene.buffers {
            let label = match buffer.bytes_per_pixel {
                0 => format!("buffer {name}"),
                _ => format!("buffer {name} for {width}×{height} pixels"),
            };
            let bytes = buffer.bytes + u64::from(buffer.bytes_per_pixel) * width * height;
            resources.contents.extend(buffer.content.clone().map(|content| (name.clone(), content)));
            let opened = match &buffer.content {
                Some(content) => store.filled_buffer(&label, bytes, content),
                None => store.storage_buffer(label, bytes),
            };
            match opened {
                Ok(opened) => drop(resources.buffers.insert(name.clone(), opened)),
                Err(reason) => refusals.push(Refusal::error(Item::Buffer(name.clone()), reason)),
            }
        }
        Ok(resources)
    }
}

fn open_screen(
    store: &mut Store,
    scene: &Scene,
    settings: Settings,
    depth: Option<TextureFormat>,
) -> Result<Canvas, String> {
    let (gpu, exact) = (&store.gpu, TextureFormat::Rgba32Float);
    let format = match (settings.precise, scene.output) {
        (true, _) if !scene.multisampled && gpu.can_blend(exact) && gpu.can_filter(exact) => exact,
        (true, _) => {
            tracing::debug!("fallback: the picture is inspected in 16-bit floats");
            TextureFormat::Rgba16Float
        }
        (false, Output::Raw) => SCREEN_FORMAT,
        (false, Output::Srgb) => SCREEN_FORMAT.add_srgb_suffix(),
    };
    let size =
        settings.tile.map_or(settings.size, |tile| tile.size).map(|side| side.min(gpu.limits.max_texture_dimension_2d));
    Canvas::open(
        store,
        SurfaceSpec::new(None, Role::Color, size, format),
        if scene.multisampled { 4 } else { 1 },
        depth,
    )
}

fn open_target(
    store: &mut Store,
    name: &str,
    target: &Target,
    size: [u32; 2],
    depth: Option<TextureFormat>,
) -> Result<Canvas, String> {
    let format = target_format(target.format);
    let layers = match target.layers {
        _ if target.is_cube => Layers::Cube,
        _ if target.slices > 0 => Layers::Volume(target.slices),
        0 => Layers::Flat,
        count => Layers::Array(count),
    };
    let flags = store.gpu.format_features(format).flags;
    let resolves = flags.contains(TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE) && layers == Layers::Flat;
    if target.samples > 1 && !(resolves && flags.sample_count_supported(target.samples)) {
        return Err(format!("this device cannot draw {} with {} samples", target.format, target.samples));
    }
    let size = if target.is_cube { [size[0].min(size[1]); 2] } else { size };
    let spec = SurfaceSpec { layers, ..SurfaceSpec::new(Some(name.into()), Role::Color, size, format) };
    Canvas::open(store, spec, target.samples, depth)
}

fn target_size(snapshot: &Snapshot, target: &Target, window: [u32; 2]) -> [u32; 2] {
    let param = |name: &str| {
        let written = snapshot.scene.params.get(name).map(|param| &param.value);
        snapshot.knobs.get(&Knob::Param(name.into())).or(written)?.first().copied()
    };
    let size = match &target.size {
        TargetSize::Scale(scale) => window.map(|side| (side as f32 * scale).round() as u32),
        TargetSize::Pixels(size) => *size,
        TargetSize::Formula(sides) => sides.each_ref().map(|side| side.pixels(window, &param)),
    };
    size.map(|side| side.max(1))
}

/// Whether the size of some target follows a parameter, so that a live value can call for a new plan.
pub fn sizes_follow_params(scene: &Scene) -> bool {
    scene.targets.values().any(|target| {
        matches!(&target.size, TargetSize::Formula(sides) if sides.iter().any(|side| !side.params().is_empty()))
    })
}

/// `None` if no pass needs depth with this target, or else with the window. Otherwise, whether one needs stencil too.
fn depth_needs(scene: &Scene, listing: &Listing, target: Option<&String>) -> Option<bool> {
    let passes = scene.passes.iter().zip(&listing.passes);
    let mut passes = passes.filter(|(pass, _)| pass.targets.first() == target && needs_depth(pass)).peekable();
    passes.peek()?;
    let mut states = passes.flat_map(|(_, listed)| &listed.kinds).filter_map(|listed| listed.kind.effect().state);
    Some(states.any(|state| state.pipeline.stencil.is_some()))
}

pub fn needs_depth(pass: &Pass) -> bool {
    match &pass.work {
        Work::Nodes { .. } => true,
        Work::FullScreen(effect) => {
            effect.state.is_some_and(|state| state.pipeline.depth_test.is_some() || state.pipeline.stencil.is_some())
        }
        Work::Compute { .. } => false,
    }
}
