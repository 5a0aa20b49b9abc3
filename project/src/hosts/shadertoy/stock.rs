//! The site's own textures, cubes and volumes, and what stands in for each.

use reglow_assets::{Look, StandIn, Surface};

const fn surface(dark: [u8; 3], light: [u8; 3], patches: u8) -> Look {
    Look::Surface(Surface { dark, light, patches: [patches; 2] })
}

/// The start of each file's name, its name before 2017, what it looks like, and its side.
const TEXTURES: [(&str, &str, Look, u32); 21] = [
    ("0a405623", "tex10", Look::GreyNoise, 64),
    ("0c7bf5fe", "tex12", Look::GreyNoise, 256),
    ("3083c722", "tex11", Look::ColorNoise, 64),
    ("f735bee5", "tex16", Look::ColorNoise, 256),
    ("cb49c003", "", Look::BlueNoise, 1024),
    ("85a6d686", "tex15", Look::Bayer, 8),
    ("08b42b43", "", Look::Font, 1024),
    ("8de3a392", "tex04", Look::TestPicture, 512),
    ("10eb4fe0", "tex00", surface([60, 55, 45], [170, 160, 135], 6), 512),
    ("cd4c518b", "tex01", surface([55, 35, 20], [190, 150, 105], 8), 1024),
    ("95b90082", "tex02", surface([70, 40, 25], [175, 140, 110], 4), 512),
    ("e6e5631c", "tex03", surface([0, 0, 5], [70, 75, 95], 32), 512),
    ("1f7dca9c", "tex05", Look::Surface(Surface { dark: [85, 45, 20], light: [185, 125, 70], patches: [2, 24] }), 1024),
    ("fb918796", "tex06", surface([50, 55, 35], [175, 175, 140], 12), 1024),
    ("52d2a8f5", "tex07", surface([70, 60, 50], [200, 185, 165], 5), 1024),
    ("bd646477", "tex08", surface([30, 25, 25], [205, 180, 150], 10), 512),
    ("92d7758c", "tex09", surface([90, 55, 30], [225, 195, 150], 7), 1024),
    ("3871e838", "tex17", surface([45, 35, 25], [165, 140, 100], 14), 1024),
    ("79520a3d", "tex18", surface([60, 45, 30], [210, 185, 145], 9), 1024),
    ("ad56fba9", "tex19", surface([20, 20, 20], [215, 215, 215], 16), 512),
    ("8979352a", "tex20", surface([40, 45, 50], [190, 190, 180], 6), 1024),
];

/// A strip of six frames of an animation.
const SPRITES: &str = "cbcbb5a6";
const GREY_VOLUME: &str = "27012b4e";

/// The start of each cube's name, the colour of its ground, and its side. Those of 64 pixels are blurred.
const CUBES: [(&str, [u8; 3], u32); 6] = [
    ("585f9546", [105, 95, 85], 512),
    ("793a1056", [105, 95, 85], 64),
    ("488bd403", [120, 85, 55], 256),
    ("550a8cce", [120, 85, 55], 64),
    ("94284d43", [60, 85, 40], 256),
    ("0681c014", [60, 85, 40], 64),
];

/// Whether a path is one that the site has for its own media.
pub fn is_stock(path: &str) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    ["media/a", "media/ap", "presets"].iter().any(|stock| folder == *stock || folder.ends_with(&format!("/{stock}")))
}

fn has_name(path: &str, start: &str) -> bool {
    !start.is_empty() && path.rsplit('/').next().is_some_and(|name| name.starts_with(start))
}

pub fn texture(path: &str) -> StandIn {
    match TEXTURES.iter().find(|(name, old_name, ..)| has_name(path, name) || has_name(path, old_name)) {
        Some(&(_, _, look, side)) => StandIn { look, size: [side, side, 1] },
        None if has_name(path, SPRITES) => StandIn { look: Look::TestPicture, size: [256, 32, 1] },
        None => StandIn { look: Look::TestPicture, size: [512, 512, 1] },
    }
}

pub fn cube_face(path: &str, face: u8) -> StandIn {
    let &(_, ground, side) = CUBES.iter().find(|(name, ..)| has_name(path, name)).unwrap_or(&CUBES[4]);
    StandIn { look: Look::CubeFace { face, ground, is_blurred: side == 64 }, size: [side, side, 1] }
}

pub fn volume(path: &str) -> StandIn {
    StandIn { look: if has_name(path, GREY_VOLUME) { Look::GreyNoise } else { Look::ColorNoise }, size: [32; 3] }
}
