//! Pictures that Reglow makes up, in place of a host's stock media that is not on disk.
//!
//! Each is computed from its description alone, so it is the same on every run.

mod font;
mod noise;
mod scenery;

use std::ops::Range;

use reglow_protocol::{Channels, Image, Sample};

use crate::image::Layout;
pub use scenery::Surface;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StandIn {
    pub look: Look,
    /// Width, height, and depth, which is 1 unless this is a volume.
    pub size: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Look {
    Solid([u8; 4]),
    /// White noise in one channel.
    GreyNoise,
    /// White noise in four channels. In a 2D image, green and alpha repeat red and blue 37 texels to the right and 17
    /// rows down, which lets a shader fetch two slices of 3D noise at once.
    ColorNoise,
    /// Four channels of noise without low frequencies.
    BlueNoise,
    /// The 8×8 matrix of ordered dithering.
    Bayer,
    /// Black and white squares, eight a side.
    Checker,
    /// Latin-1 in 16×16 cells, from the top left. Red is coverage, green and blue are the distance's gradient, and
    /// alpha is the distance to the outline in cells, with 0.5 on it and less inside.
    Font,
    /// A material such as stone or wood, which tiles.
    Surface(Surface),
    /// A landscape with colour bars and a grey ramp, which gives a filter edges, hues and shades to work on.
    TestPicture,
    /// A sky over a ground, all the way round, with the zenith in the top row.
    Panorama,
    /// One face (+X −X +Y −Y +Z −Z) of a sky over a ground of this colour.
    CubeFace {
        face: u8,
        ground: [u8; 3],
        is_blurred: bool,
    },
}

type Texels = Box<dyn Fn([u32; 3]) -> [u8; 4] + Sync>;

impl StandIn {
    /// It fails only for a size that no image may have.
    #[tracing::instrument(name = "make_stand_in")]
    pub fn image(self) -> Result<Image, String> {
        let channels = match self.look {
            Look::GreyNoise | Look::Bayer | Look::Checker => Channels::R,
            _ => Channels::Rgba,
        };
        let layout = Layout::new(self.size, channels, Sample::U8)?;
        let (texel, [width, height, _], bytes) = (self.texels(), self.size, channels as usize);
        let at = |index: u32| [index % width, index / width % height, index / width / height];
        let band = |range: Range<usize>| {
            let indices = range.start / bytes..range.end / bytes;
            Vec::from_iter(indices.flat_map(|index| texel(at(index as u32)).into_iter().take(bytes))).into()
        };
        Ok(layout.fill(band, &|_| {}))
    }

    fn texels(self) -> Texels {
        let [width, height, depth] = self.size;
        let uv = move |[x, y, _]: [u32; 3]| (glam::uvec2(x, y).as_vec2() + 0.5) / glam::uvec2(width, height).as_vec2();
        match self.look {
            Look::Solid(color) => Box::new(move |_| color),
            Look::ColorNoise if depth == 1 => Box::new(move |[x, y, _]| {
                let back = |at: u32, step: u32, side: u32| (at + side - step % side) % side;
                let [red, blue, ..] = noise::white([x, y, 0]);
                let [green, alpha, ..] = noise::white([back(x, 37, width), back(y, 17, height), 0]);
                [red, green, blue, alpha]
            }),
            Look::GreyNoise | Look::ColorNoise => Box::new(noise::white),
            Look::BlueNoise => {
                let tile = noise::BlueTile::new();
                Box::new(move |[x, y, _]| tile.texel(x, y))
            }
            Look::Bayer => Box::new(|[x, y, _]| [noise::bayer(x, y); 4]),
            Look::Checker => Box::new(move |[x, y, _]| [((x * 8 / width + y * 8 / height) % 2 * 255) as u8; 4]),
            Look::Font => {
                let glyphs = font::Glyphs::new();
                Box::new(move |at| glyphs.texel(uv(at), width as f32))
            }
            Look::Surface(surface) => Box::new(move |at| opaque(surface.color(uv(at)))),
            Look::TestPicture => Box::new(move |at| opaque(scenery::test_picture(uv(at)))),
            Look::Panorama => Box::new(move |at| opaque(scenery::panorama(uv(at)))),
            Look::CubeFace { face, ground, is_blurred } => {
                Box::new(move |at| opaque(scenery::cube_face(face, uv(at), ground, is_blurred)))
            }
        }
    }
}

fn opaque(color: glam::Vec3) -> [u8; 4] {
    color.extend(1.0).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}
