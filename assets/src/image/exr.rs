//! OpenEXR. The `image` crate's decoder is not used, since it refuses the single channel of a height or depth map.

use std::io::Cursor;
use std::ops::Range;

use bytemuck::Pod;
use bytes::Bytes;
use exr::image::{AnyChannel, FlatSamples};
use exr::math::Vec2;
use exr::prelude::{ReadChannels, ReadLayers};
use half::f16;
use reglow_protocol::{Channels, Sample};

use super::layout::{Decoded, Layout, OnBand};
use crate::data;

pub fn decode(file: &[u8], on_band: OnBand) -> Decoded {
    let blocks = exr::block::read(Cursor::new(file), false)?;
    let side = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
    for header in blocks.headers() {
        let Vec2(width, height) = header.layer_size;
        let layout = Layout::new([side(width), side(height), 1], Channels::R, Sample::U8)?;
        if layout.texels() * header.channels.bytes_per_pixel as u64 > reglow_protocol::MAX_ASSET_BYTES {
            return Err("its channels decode to more than the limit of 2 GiB".into());
        }
    }
    let reader = exr::image::read::read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader.first_valid_layer().all_attributes().from_chunks(blocks)?;
    let (layer, display) = (&image.layer_data, image.attributes.display_window);

    let planes = color_planes(&layer.channel_data.list).ok_or("it has no channels")?;
    let channels = [Channels::R, Channels::Rg, Channels::Rgb, Channels::Rgba][planes.len() - 1];
    let halves = planes.iter().map(|plane| if let FlatSamples::F16(plane) = plane { Some(&plane[..]) } else { None });
    let halves: Option<Vec<&[f16]>> = halves.collect();
    let sample = if halves.is_some() { Sample::F16 } else { Sample::F32 };
    let layout = Layout::new([side(display.size.0), side(display.size.1), 1], channels, sample)?;
    let corner = |data: i32, display: i32| (i64::from(data) - i64::from(display)) as isize;
    let Vec2(x, y) = layer.attributes.layer_position;
    let window = Window { corner: [corner(x, display.position.0), corner(y, display.position.1)], size: layer.size };
    let (row_bytes, width) = (layout.row_bytes(), display.size.0);
    let rows = |band: Range<usize>| band.start / row_bytes..band.end / row_bytes;
    Ok(match halves {
        Some(planes) => layout.fill(|band| window.interleave(&planes, rows(band), width), on_band),
        None => {
            let floats = Vec::from_iter(planes.into_iter().map(|plane| match plane {
                FlatSamples::F32(plane) => std::borrow::Cow::Borrowed(&plane[..]),
                other => other.values_as_f32().collect(),
            }));
            let planes = Vec::from_iter(floats.iter().map(|plane| &**plane));
            layout.fill(|band| window.interleave(&planes, rows(band), width), on_band)
        }
    })
}

/// The channels that make the picture: the first colour with its alpha, or else the first channel as grey.
fn color_planes(channels: &[AnyChannel<FlatSamples>]) -> Option<Vec<&FlatSamples>> {
    let names = Vec::from_iter(channels.iter().map(|channel| channel.name.to_string()));
    let find = |name: String| Some(&channels[names.iter().position(|it| *it == name)?].sample_data);
    // A renderer's passes have names such as `ViewLayer.Combined.R`.
    let passes = names.iter().filter_map(|name| name.strip_suffix('R')).filter(|pass| pass.ends_with('.'));
    let (finished, others): (Vec<_>, Vec<_>) = passes.partition(|pass| pass.ends_with("Combined."));
    let color = |(pass, letters): (&str, &[&str])| {
        let color: Option<Vec<_>> = letters.iter().map(|letter| find(format!("{pass}{letter}"))).collect();
        Some(color?.into_iter().chain(find(format!("{pass}A"))).collect())
    };
    let colors = [""].into_iter().chain(finished).chain(others).map(|pass| (pass, &["R", "G", "B"][..]));
    colors.chain([("", &["Y"][..])]).find_map(color).or_else(|| Some(vec![&channels.first()?.sample_data]))
}

/// The part of the picture that the file has values for. The rest is zero.
struct Window {
    corner: [isize; 2],
    size: Vec2<usize>,
}

impl Window {
    fn interleave<T: Pod + Send>(&self, planes: &[&[T]], rows: Range<usize>, width: usize) -> Bytes {
        let mut texels = vec![T::zeroed(); rows.len() * width * planes.len()];
        let (skipped, blank) = ((-self.corner[0]).max(0) as usize, self.corner[0].max(0) as usize);
        for (y, row) in rows.zip(texels.chunks_exact_mut(width * planes.len())) {
            let Some(y) = y.checked_add_signed(-self.corner[1]) else { continue };
            for (channel, plane) in planes.iter().enumerate() {
                let values = plane.chunks_exact(self.size.0).nth(y).and_then(|row| row.get(skipped..));
                for (texel, value) in row.chunks_exact_mut(planes.len()).skip(blank).zip(values.unwrap_or_default()) {
                    texel[channel] = *value;
                }
            }
        }
        data::bytes(texels)
    }
}
