//! From an image's own texels to those that the GPU holds.

use half::f16;
use reglow_protocol::{BlockFormat, Channels, Image, Sample, Scalar};
use reglow_texels::srgb_to_linear;
use wgpu::{Features, TextureFormat, TextureUsages};

use crate::gpu::device::Gpu;

/// How a shader wants to see an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reading {
    pub format: Channels,
    pub scalar: Scalar,
    pub srgb: bool,
    pub flipped: bool,
    pub mipmaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    from: (Channels, Sample),
    to: (Channels, Sample),
    picks: [Option<usize>; 4],
    /// The GPU decodes sRGB from eight bits only.
    linearise: bool,
    /// Blocks go to the GPU as they are.
    blocks: Option<BlockFormat>,
    pub format: TextureFormat,
}

/// The most exact sample type that the device can filter and, for mip levels, draw to.
pub fn best_sample(gpu: &Gpu, sample: Sample, reading: Reading) -> Sample {
    let integers = reading.scalar != Scalar::Float;
    let drawable = |format| gpu.format_features(format).allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT);
    let normalised = || {
        gpu.features.contains(Features::TEXTURE_FORMAT_16BIT_NORM)
            && (!reading.mipmaps || drawable(TextureFormat::Rgba16Unorm))
    };
    let best = match sample {
        Sample::U16 if integers || normalised() => Sample::U16,
        Sample::U16 | Sample::F32 if gpu.can_filter(TextureFormat::Rgba32Float) => Sample::F32,
        Sample::U16 | Sample::F32 => Sample::F16,
        other => other,
    };
    if best != sample {
        tracing::info!(?sample, ?best, "fallback: the device cannot filter an image's own samples");
    }
    best
}

impl Conversion {
    pub fn new(image: &Image, reading: Reading, sample: Sample) -> Self {
        use TextureFormat::*;
        let hardware_srgb = reading.srgb && sample == Sample::U8 && reading.scalar == Scalar::Float;
        let channels = if hardware_srgb { Channels::Rgba } else { reading.format.on_gpu() };
        let formats = match (sample, reading.scalar) {
            _ if hardware_srgb => [Rgba8UnormSrgb; 3],
            (Sample::U8, Scalar::Float) => [R8Unorm, Rg8Unorm, Rgba8Unorm],
            (Sample::U8, Scalar::Int) => [R8Sint, Rg8Sint, Rgba8Sint],
            (Sample::U8, _) => [R8Uint, Rg8Uint, Rgba8Uint],
            (Sample::U16, Scalar::Float) => [R16Unorm, Rg16Unorm, Rgba16Unorm],
            (Sample::U16, Scalar::Int) => [R16Sint, Rg16Sint, Rgba16Sint],
            (Sample::U16, _) => [R16Uint, Rg16Uint, Rgba16Uint],
            (Sample::F16, _) => [R16Float, Rg16Float, Rgba16Float],
            (Sample::F32, _) => [R32Float, Rg32Float, Rgba32Float],
        };
        Self {
            from: (image.channels, image.sample),
            to: (channels, sample),
            picks: image.channels.seen_as(reading.format),
            linearise: reading.srgb && !hardware_srgb && matches!(image.sample, Sample::U8 | Sample::U16),
            blocks: image.blocks,
            format: image.blocks.map_or(formats[channels as usize / 2], |blocks| block_format(blocks, reading.srgb)),
        }
    }

    pub fn texel_bytes(&self) -> usize {
        self.blocks.map_or(self.to.0 as usize * self.to.1.bytes(), BlockFormat::bytes)
    }

    /// Whole texels in the GPU's format. `scratch` holds them unless they are that already.
    pub fn apply<'a>(&self, texels: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let ((from, sample), to) = (self.from, self.to.0 as usize);
        let same_sample = sample == self.to.1 && !self.linearise;
        let same_channels = from as usize == to && (0..to).all(|channel| self.picks[channel] == Some(channel));
        if same_sample && same_channels || self.blocks.is_some() {
            return texels;
        }
        scratch.resize(texels.len() / (from as usize * sample.bytes()) * self.texel_bytes(), 0);
        match sample {
            _ if !same_sample => self.recode(texels, scratch),
            Sample::U8 => self.pick(texels, scratch, [u8::MAX]),
            Sample::U16 => self.pick(texels, scratch, u16::MAX.to_le_bytes()),
            Sample::F16 => self.pick(texels, scratch, f16::ONE.to_le_bytes()),
            Sample::F32 => self.pick(texels, scratch, 1f32.to_le_bytes()),
        }
        scratch
    }

    fn pick<const BYTES: usize>(&self, texels: &[u8], out: &mut [u8], one: [u8; BYTES]) {
        let (samples, out) = (texels.as_chunks::<BYTES>().0, out.as_chunks_mut::<BYTES>().0);
        let (from, to) = (self.from.0 as usize, self.to.0 as usize);
        // The common cases are spelt out so that the compiler can vectorise them.
        match (from, to, self.picks) {
            (3, 4, [Some(0), Some(1), Some(2), None]) => {
                for (&[r, g, b], out) in samples.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
                    *out = [r, g, b, one];
                }
            }
            (1, 4, [Some(0), Some(0), Some(0), None]) => {
                for (&grey, out) in samples.iter().zip(out.as_chunks_mut().0) {
                    *out = [grey, grey, grey, one];
                }
            }
            _ => {
                for (texel, out) in samples.chunks_exact(from).zip(out.chunks_exact_mut(to)) {
                    for (channel, out) in out.iter_mut().enumerate() {
                        *out =
                            self.picks[channel].map_or(if channel == 3 { one } else { [0; BYTES] }, |pick| texel[pick]);
                    }
                }
            }
        }
    }

    fn recode(&self, texels: &[u8], out: &mut [u8]) {
        let (from, to) = (self.from.1, self.to.1);
        let texels = texels.chunks_exact(self.from.0 as usize * from.bytes());
        for (texel, out) in texels.zip(out.chunks_exact_mut(self.texel_bytes())) {
            for (channel, out) in out.chunks_exact_mut(to.bytes()).enumerate() {
                let value = self.picks[channel]
                    .map_or(f32::from(channel == 3), |pick| read(from, &texel[pick * from.bytes()..]));
                let value = if self.linearise && channel < 3 { srgb_to_linear(value) } else { value };
                match to {
                    Sample::U8 => out[0] = (value * 255.0).round() as u8,
                    Sample::U16 => out.copy_from_slice(&((value * 65535.0).round() as u16).to_le_bytes()),
                    Sample::F16 => out.copy_from_slice(&f16::from_f32(value).min(f16::MAX).to_le_bytes()),
                    Sample::F32 => out.copy_from_slice(&value.to_le_bytes()),
                }
            }
        }
    }
}

pub fn block_format(blocks: BlockFormat, srgb: bool) -> TextureFormat {
    let format = match blocks {
        BlockFormat::Bc1 => TextureFormat::Bc1RgbaUnorm,
        BlockFormat::Bc2 => TextureFormat::Bc2RgbaUnorm,
        BlockFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        BlockFormat::Bc4 => TextureFormat::Bc4RUnorm,
        BlockFormat::Bc5 => TextureFormat::Bc5RgUnorm,
        BlockFormat::Bc6h => TextureFormat::Bc6hRgbUfloat,
        BlockFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
        BlockFormat::Etc2Rgb => TextureFormat::Etc2Rgb8Unorm,
        BlockFormat::Etc2Rgba => TextureFormat::Etc2Rgba8Unorm,
        BlockFormat::Bc4Signed => TextureFormat::Bc4RSnorm,
        BlockFormat::Bc5Signed => TextureFormat::Bc5RgSnorm,
        BlockFormat::Bc6hSigned => TextureFormat::Bc6hRgbFloat,
        BlockFormat::Etc2RgbA1 => TextureFormat::Etc2Rgb8A1Unorm,
        BlockFormat::EacR => TextureFormat::EacR11Unorm,
        BlockFormat::EacRg => TextureFormat::EacRg11Unorm,
        BlockFormat::Astc(index) => {
            use wgpu::AstcBlock::*;
            let sizes = [B4x4, B5x4, B5x5, B6x5, B6x6, B8x5, B8x6, B8x8, B10x5, B10x6, B10x8, B10x10, B12x10, B12x12];
            TextureFormat::Astc { block: sizes[usize::from(index)], channel: wgpu::AstcChannel::Unorm }
        }
    };
    if srgb { format.add_srgb_suffix() } else { format }
}

fn read(sample: Sample, bytes: &[u8]) -> f32 {
    match sample {
        Sample::U8 => f32::from(bytes[0]) / 255.0,
        Sample::U16 => f32::from(u16::from_le_bytes([bytes[0], bytes[1]])) / 65535.0,
        Sample::F16 => f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(),
        Sample::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}
