//! Wavefront OBJ. Each object or group is a node, with a primitive for each of its materials.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;

use reglow_protocol::{
    Diagnostic, File, Files, Material, Mesh, Model, ModelNode, Outcome, Place, Primitive, Semantic, Topology,
};
use reglow_texels::srgb_to_linear;
use tobj::LoadError;

use super::mtl::Library;
use super::polygon::triangulate;
use crate::budget::{Budget, Overspent};
use crate::{Derive, ImportedModel, mesh};

pub fn read(file: &File, files: &dyn Files, derive: Derive) -> Outcome<ImportedModel> {
    let error =
        |place, cause: &str| Err(Diagnostic::error(place, format!("cannot read this OBJ file: {cause}"))).into();
    let (text, library) = (plain_lines(file.text()), RefCell::new(Library::new(file, files)));
    let options = tobj::LoadOptions { single_index: true, ignore_points: true, ..Default::default() };
    let mut unread = text.as_bytes();
    let load = |path: &std::path::Path| Ok(library.borrow_mut().load(&path.to_string_lossy()));
    let parts = match tobj::load_obj_buf(&mut unread, &options, load) {
        Ok((parts, _)) => parts,
        Err(cause) => {
            let (cause, is_on_last_line) = explain(cause);
            let read = text[..text.len() - unread.len()].trim_end();
            let line = read.rfind('\n').map_or(0, |end| end + 1)..read.len();
            return error(
                if is_on_last_line { Place::new(&file.name, &text, line) } else { Place::file(&file.name) },
                cause,
            );
        }
    };

    let Library { mut materials, images, diagnostics, .. } = library.into_inner();
    let (plain, budget) = (materials.len(), Budget::for_input(file.bytes.len()));
    if parts.iter().any(|part| part.mesh.material_id.is_none()) {
        materials.push(Material { double_sided: true, ..mesh::plastic() });
    }
    let mut meshes = Vec::<Mesh>::new();
    for tobj::Model { mesh, name } in parts {
        let material = mesh.material_id.unwrap_or(plain);
        let primitives = match primitives(mesh, (material, &materials[material]), derive, &budget) {
            Ok(primitives) => primitives,
            Err(cause) => return error(Place::file(&file.name), &cause.to_string()),
        };
        match meshes.last_mut() {
            Some(last) if last.name == name => last.primitives.extend(primitives),
            _ if primitives.is_empty() => {}
            _ => meshes.push(Mesh { name, primitives }),
        }
    }
    if meshes.is_empty() {
        return error(Place::file(&file.name), "it has no faces or lines");
    }
    let node = |(index, mesh): (usize, &Mesh)| ModelNode {
        name: mesh.name.clone(),
        mesh: Some(index),
        ..ModelNode::default()
    };
    let model = Model { nodes: meshes.iter().enumerate().map(node).collect(), meshes, materials, ..Model::default() };
    Outcome { value: Some(ImportedModel { images, ..model.into() }), diagnostics }
}

/// Joins continued lines and takes the comments off the ends of others, as the parser knows of neither. Each line
/// keeps its number.
fn plain_lines(text: Cow<str>) -> Cow<str> {
    let is_continued = |(at, _): (usize, _)| text[at + 1..].starts_with(['\r', '\n']);
    let follows_words = |(at, _): (usize, _)| text[..at].trim_end_matches('#').ends_with([' ', '\t']);
    if !text.match_indices('\\').any(is_continued) && !text.match_indices('#').any(follows_words) {
        return text;
    }
    let (mut plain, mut joined) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        // The name of an object or a material may hold a `#`, and a comment may end in a folder's `\`.
        let has_numbers = joined > 0 || matches!(line.split_whitespace().next(), Some("v" | "vt" | "vn" | "f" | "l"));
        let line = line.split_once('#').filter(|_| has_numbers).map_or(line, |(words, _)| words);
        joined += 1;
        match line.strip_suffix('\\').filter(|_| has_numbers) {
            Some(start) => plain.extend([start, " "]),
            None => plain.extend([line, &"\n".repeat(std::mem::take(&mut joined))]),
        }
    }
    plain.into()
}

/// The cause in words, and whether it lies in the last line that was read. Indices are checked only after their group.
fn explain(error: LoadError) -> (&'static str, bool) {
    match error {
        LoadError::PositionParseError | LoadError::ScalingByZeroError => ("a position needs three numbers", true),
        LoadError::ColorParseError => ("a vertex colour needs three numbers", true),
        LoadError::NormalParseError => ("a normal needs three numbers", true),
        LoadError::TexcoordParseError => ("a texture coordinate needs two numbers", true),
        LoadError::FaceParseError => ("the corners of a face look like `1`, `1/2`, `1//3` or `1/2/3`", true),
        LoadError::MaterialParseError => ("`usemtl` needs a material's name", true),
        LoadError::FaceVertexOutOfBounds => ("a face names a position that the file lacks", false),
        LoadError::FaceTexCoordOutOfBounds => ("a face names a texture coordinate that the file lacks", false),
        LoadError::FaceNormalOutOfBounds => ("a face names a normal that the file lacks", false),
        LoadError::FaceColorOutOfBounds => ("only some of its positions have a colour", false),
        _ => ("it is damaged", false),
    }
}

/// The triangles and the lines of a part, where it has any.
fn primitives(
    part: tobj::Mesh,
    (index, material): (usize, &Material),
    derive: Derive,
    budget: &Budget,
) -> Result<Vec<Primitive>, Overspent> {
    let positions: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&part.positions);
    let (mut triangles, mut lines, mut corners) = (Vec::new(), Vec::new(), &part.indices[..]);
    for &count in &part.face_arities {
        let face = corners.split_off(..count as usize).unwrap_or_default();
        if count == 2 { lines.extend(face) } else { triangulate(face, &positions, &mut triangles) }
    }
    if part.face_arities.is_empty() {
        triangles = part.indices;
    }

    let count = positions.len();
    let mut attributes = BTreeMap::from([(Semantic::Position, mesh::attribute(positions))]);
    let mut uvs = part.texcoords;
    // V runs up the picture in OBJ, and down it in glTF.
    uvs.iter_mut().skip(1).step_by(2).for_each(|v| *v = 1.0 - *v);
    let colors = part.vertex_color.into_iter().map(srgb_to_linear).collect();
    for (semantic, components, values) in
        [(Semantic::Normal, 3, part.normals), (Semantic::TexCoord(0), 2, uvs), (Semantic::Color(0), 3, colors)]
    {
        // The parser leaves no way to tell which vertices have a value if only some faces name one.
        if values.len() == count * usize::from(components) {
            attributes.insert(semantic, reglow_protocol::Attribute { components, data: crate::data::blob(values) });
        }
    }
    let kinds = [(Topology::TriangleList, triangles), (Topology::LineList, lines)];
    let primitive = |(topology, corners)| {
        let mut primitive =
            Primitive { topology, material: index, ..mesh::triangles(attributes.clone(), Some(corners)) };
        mesh::complete(&mut primitive, material, derive, budget).map(|()| primitive)
    };
    kinds.into_iter().filter(|(_, corners)| !corners.is_empty()).map(primitive).collect()
}
