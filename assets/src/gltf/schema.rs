//! The parts of glTF's JSON that Reglow reads.
//!
//! An object has the `gltf` crate's type where that reads every file. The others are our own, because the crate's refuse
//! what exporters write (a scene without nodes, a channel without a node, a primitive whose attribute is unknown), lack
//! the extensions (Draco, meshopt, instancing, the transform of a normal map), copy each `data:` URI, or drop the number
//! that an error about an accessor has to name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::texture::Sampler;
use gltf::json::{Asset, Camera, Skin, animation};
use serde::Deserialize;
use serde_json::Value;

/// JSON objects. Members that are not listed are passed over.
macro_rules! objects {
    ($($name:ident $(<$life:lifetime>)? { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub struct $name $(<$life>)? { $($(#[$meta])* pub $field: $type),* }
    )*};
}

macro_rules! keywords {
    ($($name:ident $case:literal { $($(#[$meta:meta])* $variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
        #[serde(rename_all = $case)]
        pub enum $name { $($(#[$meta])* $variant),* }
    )*};
}

/// Accessors, or Draco's own attributes, by semantic.
pub type Attributes = BTreeMap<String, usize>;

/// Borrowed, since a `data:` URI may be most of the file.
#[derive(Deserialize)]
pub struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

keywords! {
    Kind "UPPERCASE" { #[default] Scalar, Vec2, Vec3, Vec4, Mat2, Mat3, Mat4 }
    Path "lowercase" { Translation, Rotation, Scale, Weights, Pointer, #[default] #[serde(other)] Other }
    MeshoptMode "UPPERCASE" { #[default] Attributes, Triangles, Indices }
    MeshoptFilter "UPPERCASE" { #[default] None, Octahedral, Quaternion, Exponential, Color }
}

objects! {
    Document<'a> {
        asset: Asset,
        scene: Option<usize>,
        #[serde(default)] extensions_used: Vec<String>,
        #[serde(default)] extensions_required: Vec<String>,
        #[serde(default)] extensions: DocumentExtensions,
        #[serde(default, borrow)] buffers: Vec<Buffer<'a>>,
        #[serde(default)] buffer_views: Vec<View>,
        #[serde(default)] accessors: Vec<Accessor>,
        #[serde(default, borrow)] images: Vec<Image<'a>>,
        #[serde(default)] samplers: Vec<Sampler>,
        #[serde(default)] textures: Vec<Texture>,
        #[serde(default)] materials: Vec<Value>,
        #[serde(default)] meshes: Vec<Mesh>,
        #[serde(default)] cameras: Vec<Camera>,
        #[serde(default)] skins: Vec<Skin>,
        #[serde(default)] nodes: Vec<Node>,
        #[serde(default)] scenes: Vec<Scene>,
        #[serde(default)] animations: Vec<Animation>,
    }
    DocumentExtensions {
        #[serde(default, rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(default, rename = "KHR_materials_variants")] variants: Variants,
    }
    Variants { #[serde(default)] variants: Vec<Variant> }
    Variant { name: String }

    Buffer<'a> {
        #[serde(borrow)] uri: Option<Uri<'a>>,
        byte_length: usize,
        #[serde(default)] extensions: BufferExtensions,
    }
    BufferExtensions {
        #[serde(default, rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Fallback,
    }
    Fallback { #[serde(default)] fallback: bool }
    View {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        #[serde(default)] byte_stride: usize,
        #[serde(default)] extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: MeshoptMode,
        #[serde(default)] filter: MeshoptFilter,
    }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: usize,
        #[serde(rename = "type")] kind: Kind,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseIndices, values: SparseValues }
    SparseIndices { buffer_view: usize, #[serde(default)] byte_offset: usize, component_type: u32 }
    SparseValues { buffer_view: usize, #[serde(default)] byte_offset: usize }

    Image<'a> { #[serde(borrow)] uri: Option<Uri<'a>>, buffer_view: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, #[serde(default)] extensions: OtherSources }
    OtherSources {
        #[serde(default, rename = "KHR_texture_basisu")] basis: OtherSource,
        #[serde(default, rename = "EXT_texture_webp")] webp: OtherSource,
        #[serde(default, rename = "MSFT_texture_dds")] dds: OtherSource,
    }
    OtherSource { source: Option<usize> }
    TextureUse {
        index: usize,
        #[serde(default)] tex_coord: u32,
        #[serde(default)] extensions: TextureExtensions,
    }
    TextureExtensions { #[serde(default, rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform {
        #[serde(default)] offset: [f32; 2],
        #[serde(default)] rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }

    Mesh { name: Option<String>, #[serde(default)] primitives: Vec<Primitive>, weights: Option<Vec<f32>> }
    Primitive {
        #[serde(default)] attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        #[serde(default)] targets: Vec<Attributes>,
        #[serde(default)] extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(default, rename = "KHR_materials_variants")] variants: Mappings,
    }
    Mappings { #[serde(default)] mappings: Vec<Mapping> }
    Mapping { material: usize, variants: Vec<usize> }
    Draco { buffer_view: usize, attributes: Attributes }

    Scene { #[serde(default)] nodes: Vec<usize> }
    Node {
        name: Option<String>,
        #[serde(default)] children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        #[serde(default)] extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<LightUse>,
        #[serde(default, rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(default, rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { #[serde(default)] attributes: Attributes }
    LightUse { light: usize }
    Lights { #[serde(default)] lights: Vec<Light> }

    Animation {
        name: Option<String>,
        #[serde(default)] channels: Vec<Channel>,
        #[serde(default)] samplers: Vec<animation::Sampler>,
    }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: Path, #[serde(default)] extensions: TargetExtensions }
    TargetExtensions { #[serde(default, rename = "KHR_animation_pointer")] pointer: Pointer }
    Pointer { pointer: String }
}
