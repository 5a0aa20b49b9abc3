//! Picks a model's importer by its file's name, and holds those of the formats that have only meshes.

mod mtl;
mod obj;
mod ply;
mod polygon;
mod stl;

use reglow_protocol::{Diagnostic, File, Files, Outcome, Place};

use crate::gltf::read_gltf;
use crate::{ImportedModel, ModelOptions};

/// The ends of the names of the model files that can be read.
pub const MODEL_SUFFIXES: &[&str] = &[".gltf", ".glb", ".obj", ".ply", ".stl"];

/// The files of authoring tools, which are known only so that the message can say what to do with them.
pub const AUTHORING_SUFFIXES: &[&str] =
    &[".fbx", ".blend", ".dae", ".3ds", ".max", ".ma", ".mb", ".c4d", ".usd", ".usda", ".usdc", ".usdz", ".abc"];

/// Reads a model and, through `files`, its buffers and material libraries. A file of no other known name is glTF.
#[tracing::instrument(skip_all, fields(file = %file.name))]
pub fn read_model(file: &File, files: &dyn Files, options: &ModelOptions) -> Outcome<ImportedModel> {
    let is = |suffix| file.name.ends_with(suffix);
    if let Some(suffix) = AUTHORING_SUFFIXES.iter().find(|suffix| is(suffix)) {
        let message = format!("Reglow does not read {suffix} files; export the model as glTF (.glb)");
        Err(Diagnostic::error(Place::file(&file.name), message)).into()
    } else if is(".obj") {
        obj::read(file, files, options.derive)
    } else if is(".ply") {
        ply::read(file, options.derive).map(ImportedModel::from).into()
    } else if is(".stl") {
        stl::read(file, options.derive).map(ImportedModel::from).into()
    } else {
        read_gltf(file, files, options)
    }
}
