//! Stanford polygon files, as bytes or as text. One without faces is a cloud of points.

use std::collections::BTreeMap;

use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Property, PropertyAccess, PropertyAccessResult};
use reglow_protocol::{Diagnostic, File, Model, Place, Semantic, Topology};
use reglow_texels::srgb_to_linear;

use super::polygon::triangulate;
use crate::{Derive, mesh};

/// A position, a normal, a UV and a colour, side by side.
struct Vertex([f32; 12]);

const POSITION: usize = 0;
const NORMAL: usize = 3;
const UV: usize = 6;
const COLOR: usize = 8;

/// Where in a [`Vertex`] a property goes.
fn field(name: &str) -> Option<usize> {
    Some(match name {
        "x" => POSITION,
        "y" => POSITION + 1,
        "z" => POSITION + 2,
        "nx" => NORMAL,
        "ny" => NORMAL + 1,
        "nz" => NORMAL + 2,
        "s" | "u" | "texture_u" => UV,
        "t" | "v" | "texture_v" => UV + 1,
        "red" | "r" | "diffuse_red" => COLOR,
        "green" | "g" | "diffuse_green" => COLOR + 1,
        "blue" | "b" | "diffuse_blue" => COLOR + 2,
        "alpha" | "a" => COLOR + 3,
        _ => return None,
    })
}

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self(std::array::from_fn(|index| f32::from(index == COLOR + 3)))
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let Some(field) = field(name) else { return PropertyAccessResult::Ignored };
        let (value, white) = match property {
            Property::Char(value) => (value.into(), 127.0),
            Property::UChar(value) => (value.into(), 255.0),
            Property::Short(value) => (value.into(), 32767.0),
            Property::UShort(value) => (value.into(), 65535.0),
            Property::Int(value) => (value as f32, 255.0),
            Property::UInt(value) => (value as f32, 255.0),
            Property::Float(value) => (value, 1.0),
            Property::Double(value) => (value as f32, 1.0),
            _ => return PropertyAccessResult::UnsupportedType,
        };
        self.0[field] = if field >= COLOR { value / white } else { value };
        PropertyAccessResult::Set
    }
}

/// The vertices at a face's corners. A negative index becomes one that is out of range.
struct Face(Vec<u32>);

impl PropertyAccess for Face {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if !matches!(name, "vertex_indices" | "vertex_index") {
            return PropertyAccessResult::Ignored;
        }
        self.0 = match property {
            Property::ListChar(list) => list.into_iter().map(|index| index as u32).collect(),
            Property::ListUChar(list) => list.into_iter().map(u32::from).collect(),
            Property::ListShort(list) => list.into_iter().map(|index| index as u32).collect(),
            Property::ListUShort(list) => list.into_iter().map(u32::from).collect(),
            Property::ListInt(list) => list.into_iter().map(i32::cast_unsigned).collect(),
            Property::ListUInt(list) => list,
            _ => return PropertyAccessResult::UnsupportedType,
        };
        PropertyAccessResult::Set
    }
}

pub fn read(file: &File, derive: Derive) -> Result<Model, Diagnostic> {
    let at = |line: Option<usize>, cause: &str| {
        let place = Place { line: line.unwrap_or(1).max(1) as u32, ..Place::file(&file.name) };
        Diagnostic::error(place, format!("cannot read this PLY file: {cause}"))
    };
    let error = |cause: String| at(None, &cause);
    let explain = |cause: ParseError| match cause.kind() {
        std::io::ErrorKind::UnexpectedEof => at(None, "the file ends too soon"),
        // Further lines hold the parser's own state.
        _ => at(cause.line(), cause.to_string().lines().next().unwrap_or_default()),
    };
    let mut reader = Reader::new(file.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file.bytes));
    let header = Parser::<Vertex>::new().read_header(&mut reader).map_err(explain)?;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for element in header.elements.values() {
        if element.count > file.bytes.len() {
            return Err(error(format!("the file is too short for {} of `{}`", element.count, element.name)));
        }
        if element.name == "vertex" {
            vertices =
                Parser::<Vertex>::new().read_payload_for_element(&mut reader, element, &header).map_err(explain)?;
        } else {
            let items =
                Parser::<Face>::new().read_payload_for_element(&mut reader, element, &header).map_err(explain)?;
            if element.name == "face" {
                faces = items;
            }
        }
    }

    let has = |first: usize, count: usize| {
        let has_field = |vertex: &ElementDef, index| vertex.properties.keys().any(|name| field(name) == Some(index));
        header.elements.get("vertex").is_some_and(|vertex| (first..first + count).all(|index| has_field(vertex, index)))
    };
    if vertices.is_empty() || !has(POSITION, 3) {
        return Err(error("it has no vertices with an x, a y and a z".into()));
    }
    let positions = column(&vertices, POSITION, |position| position);
    let mut corners = Vec::with_capacity(3 * faces.len());
    for (index, Face(face)) in faces.iter().enumerate() {
        if let Some(vertex) = face.iter().find(|&&vertex| vertex as usize >= positions.len()) {
            let (vertex, count) = (vertex.cast_signed(), positions.len());
            return Err(error(format!("face {index} has the vertex {vertex}, but there are {count} vertices")));
        }
        triangulate(face, &positions, &mut corners);
    }
    let mut attributes = BTreeMap::from([(Semantic::Position, mesh::attribute(positions))]);
    if has(NORMAL, 3) {
        attributes.insert(Semantic::Normal, mesh::attribute(column::<3>(&vertices, NORMAL, |normal| normal)));
    }
    if has(UV, 2) {
        attributes.insert(Semantic::TexCoord(0), mesh::attribute(column(&vertices, UV, |[u, v]| [u, 1.0 - v])));
    }
    if has(COLOR, 3) {
        let linear = |[red, green, blue, alpha]: [f32; 4]| {
            [srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha]
        };
        attributes.insert(Semantic::Color(0), mesh::attribute(column(&vertices, COLOR, linear)));
    }
    let mut primitive = mesh::triangles(attributes, (!corners.is_empty()).then_some(corners));
    if primitive.indices.is_none() {
        primitive.topology = Topology::PointList;
    }
    mesh::two_sided_model(primitive, derive, file.bytes.len()).map_err(|cause| error(cause.to_string()))
}

fn column<const N: usize>(vertices: &[Vertex], first: usize, change: impl Fn([f32; N]) -> [f32; N]) -> Vec<[f32; N]> {
    vertices.iter().map(|Vertex(fields)| change(std::array::from_fn(|index| fields[first + index]))).collect()
}
