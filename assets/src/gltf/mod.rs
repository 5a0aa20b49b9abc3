//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod animation;
mod buffers;
mod component;
mod draco;
mod fault;
mod material;
mod meshopt;
mod nodes;
mod primitive;
mod quantization;
mod schema;

use std::cell::OnceCell;

use bytes::Bytes;
use reglow_protocol::{Blob, Diagnostic, File, FileName, Files, ImageId, Model, Outcome, Place};

use crate::Tangents;
use accessor::Reader;
use buffers::Uris;
use fault::{Checked, Fault, Json, Within};
use schema::Document;

#[derive(Clone, Debug, PartialEq)]
pub struct Gltf {
    pub model: Model,
    /// The images that its materials use. None is decoded yet, so the caller can pass over those that it knows.
    pub images: Vec<ModelImage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelImage {
    /// For an embedded image, the model's name and its index: `fox.glb#image3`. For a file, `fur.jpg#gltf`, since a
    /// shader that names the same file sees it turned by its EXIF orientation.
    pub id: ImageId,
    pub source: ImageSource,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImageSource {
    File(FileName),
    Embedded(Blob),
}

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Reads a model and, through `files`, its buffers.
#[tracing::instrument(skip_all, fields(file = %file.name))]
pub fn read_gltf(file: &File, files: &dyn Files, tangents: Tangents) -> Outcome<Gltf> {
    let read = || {
        let (json, binary) = unpack(file)?;
        let plain = OnceCell::new();
        let document: Document = json.parse().or_else(|_| plain.get_or_init(|| json.with_plain_integers()).parse())?;
        let uris = Uris { model: &file.name, files };
        let gltf = import(&document, binary, file.bytes.len(), &uris, tangents).map_err(|fault| json.explain(fault))?;
        let diagnostics = ignored_extensions(&document).map(|fault| json.warn(fault)).into_iter().collect();
        Ok(Outcome { value: Some(gltf), diagnostics })
    };
    read().unwrap_or_else(|error: Diagnostic| Err(error).into())
}

/// The JSON, and a GLB's binary chunk.
fn unpack(file: &File) -> Result<(Json<'_>, Option<Bytes>), Diagnostic> {
    let Some(header) = file.bytes.first_chunk::<12>().filter(|header| header.starts_with(b"glTF")) else {
        return Ok((Json { file: &file.name, text: file.text(), has_lines: true }, None));
    };
    let error = |cause| Diagnostic::error(Place::file(&file.name), format!("cannot read this GLB file: {cause}"));
    let [_, _, length] = bytemuck::cast::<_, [u32; 3]>(*header);
    let whole = file.bytes.get(..length as usize).filter(|whole| whole.len() >= header.len());
    let whole = whole.ok_or_else(|| error(format!("it has {} of its {length} bytes", file.bytes.len())))?;
    let glb = gltf::Glb::from_slice(whole).map_err(|cause| error(cause.to_string()))?;
    // Some exporters pad the JSON with zeros, not spaces.
    let text = String::from_utf8_lossy(&glb.json).trim_matches(['\0', '\u{feff}']).to_owned().into();
    Ok((Json { file: &file.name, text, has_lines: false }, glb.bin.map(|binary| file.bytes.slice_ref(&binary))))
}

fn import(document: &Document, binary: Option<Bytes>, size: usize, uris: &Uris, tangents: Tangents) -> Checked<Gltf> {
    let version = &document.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(Fault::new(format!("this is glTF {version}, and only glTF 2 is supported")));
    }
    if let Some(needed) = document.asset.min_version.as_ref().filter(|needed| *needed != "2.0") {
        return Err(Fault::new(format!("the model needs a reader of glTF {needed}, and Reglow reads 2.0")));
    }
    for (index, name) in document.extensions_required.iter().enumerate() {
        if !EXTENSIONS.contains(&name.as_str()) {
            let message = format!("the model requires the extension {name}, which is not supported");
            return Err(Fault::new(message)).within("extensionsRequired", index);
        }
    }
    let reader = Reader::new(document, buffers::load(document, binary, uris)?, size);
    let (mut materials, images) = material::read(&reader, uris)?;
    let mut meshes = primitive::read(&reader, &mut materials, tangents)?;
    if document.extensions_used.iter().any(|name| name == "KHR_mesh_quantization") {
        quantization::restore_uvs(&mut meshes, &mut materials, &reader.budget)?;
    }
    let mut tree = nodes::read(&reader, &meshes)?;
    let animations = animation::read(&reader, &mut tree)?;
    Ok(Gltf { model: Model { nodes: tree.nodes, meshes, materials, skins: tree.skins, animations }, images })
}

/// Optional extensions may be passed over, but those of materials change the look, so the user is told.
fn ignored_extensions(document: &Document) -> Option<Fault> {
    let ignored = |name: &&str| name.starts_with("KHR_materials_") && !EXTENSIONS.contains(name);
    let names: Vec<_> = document.extensions_used.iter().map(String::as_str).filter(ignored).collect();
    (!names.is_empty()).then(|| Fault::new(format!("the materials are drawn without {}", names.join(", "))))
}
