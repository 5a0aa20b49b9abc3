//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod animation;
mod buffers;
mod component;
mod draco;
mod fault;
mod instancing;
mod material;
mod meshopt;
mod nodes;
mod pointer;
mod primitive;
mod properties;
mod quantization;
mod schema;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use bytes::Bytes;
use reglow_protocol::{Diagnostic, File, Files, Model, Outcome, Place};

use crate::{ImportedModel, ModelOptions};
use accessor::Reader;
use buffers::Uris;
use fault::{Checked, Fault, Json, Within};
use schema::Document;

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

/// Reads a model and, through `files`, its buffers.
pub fn read_gltf(file: &File, files: &dyn Files, options: &ModelOptions) -> Outcome<ImportedModel> {
    let read = || {
        let (json, binary) = unpack(file)?;
        let plain = OnceCell::new();
        let document: Document = json.parse().or_else(|_| plain.get_or_init(|| json.with_plain_integers()).parse())?;
        let uris = Uris { model: &file.name, files };
        let (model, omissions) =
            import(&document, (binary, file.bytes.len()), &uris, options).map_err(|fault| json.explain(fault))?;
        let diagnostics = omissions.into_iter().map(|it| Diagnostic::warning(Place::file(&file.name), it)).collect();
        Ok(Outcome { value: Some(model), diagnostics })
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

/// Also returns a sentence for each kind of thing that is left out.
fn import(
    document: &Document,
    (binary, size): (Option<Bytes>, usize),
    uris: &Uris,
    options: &ModelOptions,
) -> Checked<(ImportedModel, Vec<String>)> {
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
    let mut meshes = primitive::read(&reader, &mut materials, options)?;
    let mut tree = nodes::read(&reader, &meshes)?;
    let mut unplayed = BTreeSet::new();
    let animations = animation::read(&reader, &mut tree, &mut unplayed)?;
    animation::add_features(&animations, &mut meshes, materials.len());
    let uses = |extension| document.extensions_used.iter().any(|name| name == extension);
    // An animation may move the very transforms that this would take away.
    if uses("KHR_mesh_quantization") && !uses("KHR_animation_pointer") {
        quantization::restore_uvs(&mut meshes, &mut materials, &reader.budget)?;
    }

    let unknown =
        document.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())).cloned().collect();
    let omissions = [("the model is drawn without", unknown), ("the animations are played without", unplayed)];
    let sentence = |(start, names): (&str, BTreeSet<String>)| {
        (!names.is_empty()).then(|| format!("{start} {}", Vec::from_iter(names).join(", ")))
    };
    let model = Model { nodes: tree.nodes, meshes, materials, skins: tree.skins, animations };
    let variants = document.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect();
    Ok((ImportedModel { model, images, variants }, omissions.into_iter().filter_map(sentence).collect()))
}
