//! What a file's name says about it.

use reglow_config::{EFFECT_SUFFIX, MESH_SUFFIX};
use reglow_protocol::{FileName, ImageId, ReadError};
use reglow_shaders::FileType;
use rustc_hash::FxHashMap;

use crate::hosts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Project,
    Effect,
    Shader,
    Vertex,
    Model,
    Image,
    Sound,
    Video,
    /// A file that holds a whole scene in a host's own format.
    Export,
}

/// The first that fits counts.
const SUFFIXES: [(FileKind, &[&str]); 8] = [
    (FileKind::Effect, &[EFFECT_SUFFIX]),
    (FileKind::Model, &[MESH_SUFFIX]),
    (FileKind::Model, reglow_assets::MODEL_SUFFIXES),
    (FileKind::Model, reglow_assets::AUTHORING_SUFFIXES),
    (FileKind::Project, &[".toml"]),
    (FileKind::Image, reglow_assets::IMAGE_SUFFIXES),
    (FileKind::Sound, &reglow_media::sound::EXTENSIONS),
    (FileKind::Video, &reglow_media::movie::EXTENSIONS),
];

impl FileKind {
    /// The kinds that a texture can read.
    pub const TEXTURES: [Self; 3] = [Self::Image, Self::Sound, Self::Video];

    pub fn of(file: &FileName) -> Option<Self> {
        SUFFIXES
            .iter()
            .find(|(_, suffixes)| suffixes.iter().any(|suffix| file.ends_with(suffix)))
            .map(|(kind, _)| *kind)
            .or_else(|| FileType::of(file).map(|it| if it.is_vertex_stage() { Self::Vertex } else { Self::Shader }))
            .or_else(|| hosts::extensions().any(|extension| file.ends_with(extension)).then_some(Self::Export))
    }

    pub(crate) fn extensions() -> &'static str {
        "a folder, .toml, .frag, .vert, .comp, .glsl, .wgsl, .wesl, .json, .gltf, .glb, .obj, .ply, .stl, .png, .jpg, .webp, .gif, .tga, .bmp, .tiff, .hdr, .exr, .ktx2, .dds, .wav, .mp3, .ogg, .flac, .mp4, .webm, .mov and .mkv"
    }
}

/// Finds `a.vert` for `a.frag`, and the reverse.
pub fn pairs(files: &[FileName]) -> FxHashMap<&FileName, &FileName> {
    fn stem(file: &FileName) -> Option<&str> {
        file.as_str().rsplit_once('.').map(|(stem, _)| stem)
    }
    let vertices = of_kind(files, &[FileKind::Vertex]).into_iter();
    let vertices: FxHashMap<_, _> = vertices.map(|vertex| (stem(vertex), vertex)).collect();
    let fragments = files.iter().filter(|file| [".frag", ".fs", ".fsh"].iter().any(|suffix| file.ends_with(suffix)));
    let pairs = fragments.filter_map(|fragment| Some((fragment, *vertices.get(&stem(fragment))?)));
    pairs.flat_map(|(fragment, vertex)| [(fragment, vertex), (vertex, fragment)]).collect()
}

pub fn of_kind<'a>(files: &'a [FileName], kinds: &[FileKind]) -> Vec<&'a FileName> {
    files.iter().filter(|file| FileKind::of(file).is_some_and(|kind| kinds.contains(&kind))).collect()
}

pub fn image_id(file: &FileName) -> ImageId {
    ImageId(file.as_str().into())
}

pub fn unreadable(name: &FileName, error: &ReadError) -> String {
    format!("cannot read `{name}`: {error}")
}

/// A name with no extension is a built-in.
pub fn is_file(name: &str) -> bool {
    name.rsplit(['/', '\\']).next().is_some_and(|last| last.trim_end_matches('.').contains('.'))
}
