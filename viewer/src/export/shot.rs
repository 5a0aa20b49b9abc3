//! What is taken of a scene for a file, and how it is read back.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use half::f16;
use reglow_ir::Tile;
use reglow_media::encode::{Encoding, Frame, Pixels};
use reglow_protocol::{Output, Pass, Scene, Snapshot, TargetSize, Work};
use wgpu::TextureFormat;
use wgpu::TextureSampleType::{Float, Sint, Uint};

use crate::frame::player::Player;
use crate::gpu::device::Gpu;
use crate::gpu::picture::read_layer_texels;
use crate::plan::resources::Settings;

/// One draw of more pixels a side than this can outlast the few seconds after which a system resets its GPU.
const LARGEST_TILE: u32 = 4096;
/// The most texels that are read back through one buffer.
const READ_TEXELS: u32 = 4 << 20;

#[derive(Clone, Debug)]
pub struct Shot {
    /// The picture's size in the file.
    pub size: [u32; 2],
    /// The scene is drawn so many times as wide and as high, and then averaged.
    pub supersample: u32,
    /// The target to take in place of the picture.
    pub target: Option<String>,
    pub encoding: Encoding,
}

impl Shot {
    /// The snapshot to draw. Where the file has alpha, nothing shows behind the scene.
    pub fn staged(&self, mut snapshot: Snapshot) -> Snapshot {
        if self.encoding.alpha {
            let scene = Arc::make_mut(&mut snapshot.scene);
            let [red, green, blue] = scene.background;
            for (index, pass) in scene.passes.iter_mut().filter(|pass| draws_to_window(pass)).enumerate() {
                if pass.clear.map_or(index == 0, |colour| colour == [red, green, blue, 1.0]) {
                    pass.clear = Some([0.0; 4]);
                }
            }
        }
        snapshot
    }

    /// The settings of the players that draw it: one for the whole picture or, if it `may_tile`, one for each tile.
    pub fn settings(&self, gpu: &Gpu, scene: &Scene, may_tile: bool) -> anyhow::Result<Vec<Settings>> {
        let size = self.size.map(|side| side * self.supersample);
        let precise = self.target.is_none()
            && (self.encoding.needs_floats() || self.is_premultiplied(scene) && scene.output == Output::Srgb);
        let (whole, limit) = (Settings { precise, ..Settings::new(size) }, gpu.limits.max_texture_dimension_2d);
        // Each tile would draw all of every target again.
        let is_simple = scene.passes.iter().all(draws_to_window);
        let has_scissor = scene.effects().any(|effect| effect.state.is_some_and(|state| state.scissor.is_some()));
        let (longest, may_tile) = (size[0].max(size[1]), may_tile && self.target.is_none() && !has_scissor);
        if longest <= limit && !(may_tile && is_simple && longest > LARGEST_TILE) {
            return Ok(vec![whole]);
        }
        ensure!(may_tile, "{}x{} is past this device's limit of {limit} pixels a side", size[0], size[1]);
        // Derivatives are taken in squares of two pixels, and supersampling averages squares too.
        let grain = 2 * self.supersample;
        let tile =
            size.map(|side| side.div_ceil(side.div_ceil(LARGEST_TILE.min(limit - grain))).next_multiple_of(grain));
        let [columns, rows] = [0, 1].map(|axis| (0..size[axis]).step_by(tile[axis] as usize));
        let origins = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
        Ok(origins.map(|origin| Settings { tile: Some(Tile { origin, size: tile }), ..whole }).collect())
    }

    /// The player's last frame, or its tile of that.
    pub fn read(&self, player: &Player) -> anyhow::Result<Frame> {
        let plan = player.plan.as_ref().context("nothing has been drawn")?;
        let scene = &plan.snapshot.scene;
        let Some(name) = &self.target else {
            let texture = player.picture_view().context("nothing has been drawn")?.texture();
            let mut frame = read_frame(&player.gpu, texture, scene.output == Output::Srgb)?.shrink(self.supersample);
            if self.is_premultiplied(scene) {
                frame.unmultiply();
            }
            return Ok(frame);
        };
        let canvas = plan.resources.targets.get(name).with_context(|| format!("the target `{name}` was not drawn"))?;
        // A target of a fixed size does not grow with the picture, so there is nothing to average.
        let has_grown = !matches!(scene.targets[name].size, TargetSize::Pixels(_))
            && canvas.size().iter().all(|side| *side >= self.supersample);
        let factor = if has_grown { self.supersample } else { 1 };
        Ok(read_frame(&player.gpu, canvas.color.texture(), false)?.shrink(factor))
    }

    /// Copies a tile that [`Shot::read`] gave into the picture so far.
    pub fn assemble(&self, picture: Option<Frame>, tile: Frame, settings: Settings) -> Frame {
        let Some(Tile { origin, .. }) = settings.tile else { return tile };
        let mut picture = picture.unwrap_or_else(|| tile.blank_like(self.size));
        picture.paste(&tile, origin.map(|place| place / self.supersample));
        picture
    }

    /// Whether the picture's colours end up multiplied by their alpha, by blending or at the edges of meshes.
    fn is_premultiplied(&self, scene: &Scene) -> bool {
        let blends = |pass: &Pass| match &pass.work {
            Work::FullScreen(effect) => effect.state.is_some_and(|state| state.pipeline.blend.is_some()),
            _ => true,
        };
        self.encoding.alpha && scene.passes.iter().filter(|pass| draws_to_window(pass)).all(blends)
    }
}

fn draws_to_window(pass: &Pass) -> bool {
    pass.targets.is_empty() && !matches!(pass.work, Work::Compute { .. })
}

/// A texture's layers, faces or slices, each below the one before. `is_linear` describes it if it holds floats.
pub(super) fn read_frame(gpu: &Gpu, texture: &wgpu::Texture, is_linear: bool) -> anyhow::Result<Frame> {
    let wgpu::Extent3d { width, height, depth_or_array_layers: layers } = texture.size();
    let rows = (READ_TEXELS / width).max(1);
    let starts = (0..layers).flat_map(|layer| (0..height).step_by(rows as usize).map(move |y| [0, y, layer]));
    let mut bands = starts.map(|start| read_layer_texels(gpu, texture, start, [width, rows.min(height - start[1])]));
    let mut bytes = bands.next().context("the texture is empty")??;
    for band in bands {
        bytes.extend(band?);
    }
    let pixels = match texture.format().remove_srgb_suffix() {
        TextureFormat::Bgra8Unorm => {
            Pixels::Bgra8(bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec()))
        }
        format => Pixels::Float { rgba: floats(&bytes, format)?, is_linear },
    };
    Ok(Frame { size: [width, height * layers], pixels })
}

/// A texel of one channel becomes grey.
fn floats(bytes: &[u8], format: TextureFormat) -> anyhow::Result<Vec<[f32; 4]>> {
    fn each<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        bytes.as_chunks().0.iter().copied().map(number).collect()
    }
    let channel_bytes = format.block_copy_size(None).map(|bytes| bytes / u32::from(format.components()));
    let numbers = match format.sample_type(None, None).zip(channel_bytes) {
        Some((Float { .. }, 1)) => each(bytes, |it| f32::from(u8::from_le_bytes(it)) / 255.0),
        Some((Float { .. }, 2)) => each(bytes, |it| f16::from_le_bytes(it).into()),
        Some((Float { .. }, 4)) => each(bytes, f32::from_le_bytes),
        Some((Uint, 1)) => each(bytes, |it| u8::from_le_bytes(it).into()),
        Some((Uint, 2)) => each(bytes, |it| u16::from_le_bytes(it).into()),
        Some((Uint, 4)) => each(bytes, |it| u32::from_le_bytes(it) as f32),
        Some((Sint, 1)) => each(bytes, |it| i8::from_le_bytes(it).into()),
        Some((Sint, 2)) => each(bytes, |it| i16::from_le_bytes(it).into()),
        Some((Sint, 4)) => each(bytes, |it| i32::from_le_bytes(it) as f32),
        _ => bail!("a target of the format {format:?} cannot be written"),
    };
    Ok(match format.components() {
        1 => numbers.iter().map(|&grey| [grey, grey, grey, 1.0]).collect(),
        2 => numbers.as_chunks().0.iter().map(|&[red, green]| [red, green, 0.0, 1.0]).collect(),
        _ => numbers.as_chunks().0.to_vec(),
    })
}
