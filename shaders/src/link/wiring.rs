//! Deciding what feeds each input of a pair of stages.

use std::collections::BTreeMap;

use naga::{Binding, Scalar, VectorSize};
use reglow_protocol::{Semantic, VertexInput};

use super::interface::{Interface, Wire};
use super::ports::{Port, Shape};
use crate::entry::{Fault, Prepared};
use crate::front_end::{FrontEnd, Varyings};

/// The varying that gives a fragment's place in a large point. It is zero under a vertex stage that draws none.
pub(crate) const POINT_OFFSET: &str = "reglow_point_offset";

/// Whether the vertex stage is the user's own, or which built-in one it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VertexSource {
    Own(Varyings),
    Screen,
    Mesh,
}

/// How a pair of stages meets the mesh, each other and the targets.
pub(crate) struct Wiring {
    pub vertex: Interface,
    pub fragment: Interface,
    pub inputs: Vec<VertexInput>,
    pub outputs: Vec<u32>,
}

impl Wiring {
    /// `renamed` has the effect's own attribute names. Every error is about an input of the fragment stage.
    pub fn new(
        (vertex, vertex_source): (&Prepared, VertexSource),
        (fragment, language): (&Prepared, &dyn FrontEnd),
        renamed: &BTreeMap<String, Semantic>,
    ) -> Result<Self, Vec<Fault>> {
        let mut wiring = Self {
            vertex: Interface::of_builtins(&vertex.ports),
            fragment: Interface::of_builtins(&fragment.ports),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        for (location, (index, port, _, shape)) in (0..).zip(located(&vertex.ports.inputs)) {
            let semantic = renamed.get(&port.name).copied().or_else(|| semantic(&port.name));
            wiring.inputs.push(VertexInput { name: port.name.clone(), location, semantic });
            let shape = Some(Shape { scalar: Scalar::F32, ..shape });
            wiring.vertex.inputs.push(Wire { port: index, binding: plain(location, None), shape });
        }

        let mut faults = Vec::new();
        for (location, (index, port, _, shape)) in (0..).zip(located(&fragment.ports.inputs)) {
            match writer((vertex, vertex_source), (fragment, language), port, shape) {
                // The fragment stage's interpolation holds for both, as in OpenGL.
                Ok(output) => {
                    let mut binding = port.binding.clone();
                    if let Binding::Location { location: own, .. } = &mut binding {
                        *own = location;
                    }
                    wiring.vertex.outputs.push(Wire { port: output, binding: binding.clone(), shape: Some(shape) });
                    wiring.fragment.inputs.push(Wire { port: index, binding, shape: None });
                }
                Err(_) if port.name == POINT_OFFSET => {}
                Err(message) => faults.push(Fault::at(&port.name, message)),
            }
        }

        for (index, port, location, shape) in located(&fragment.ports.outputs) {
            let Binding::Location { blend_src, .. } = port.binding else { continue };
            let scalar = if [Scalar::U32, Scalar::I32].contains(&shape.scalar) { shape.scalar } else { Scalar::F32 };
            let shape = Some(Shape { size: Some(VectorSize::Quad), scalar });
            wiring.fragment.outputs.push(Wire { port: index, binding: plain(location, blend_src), shape });
            wiring.outputs.push(location);
        }
        wiring.outputs.sort_unstable();
        wiring.outputs.dedup();
        if faults.is_empty() { Ok(wiring) } else { Err(faults) }
    }
}

/// The ports that count and are not built-ins, with their indices, locations and shapes.
pub(crate) fn located(ports: &[Port]) -> impl Iterator<Item = (usize, &Port, u32, Shape)> {
    let read = ports.iter().enumerate().filter(|(_, port)| port.is_read);
    read.filter_map(|(index, port)| port.located.map(|(location, shape)| (index, port, location, shape)))
}

fn plain(location: u32, blend_src: Option<u32>) -> Binding {
    let interpolation = Some(naga::Interpolation::Perspective);
    Binding::Location { location, interpolation, sampling: None, blend_src, per_primitive: false }
}

/// The location that the user gave a port.
pub(crate) fn written_location(stage: &Prepared, varyings: Varyings, port: &Port) -> Option<u32> {
    match varyings {
        Varyings::ByLocation => port.located.map(|(location, _)| location),
        Varyings::ByName => stage.locations.get(&port.name).copied(),
    }
}

/// The index of the vertex stage's output that feeds `input`.
pub(crate) fn writer(
    (vertex, vertex_source): (&Prepared, VertexSource),
    (fragment, language): (&Prepared, &dyn FrontEnd),
    input: &Port,
    wanted: Shape,
) -> Result<usize, String> {
    let name = input.name.as_str();
    let location = written_location(fragment, language.varyings(), input);
    let outputs = || located(&vertex.ports.outputs);
    let named = |name| outputs().find(|(_, port, ..)| port.name == name);
    let VertexSource::Own(own) = vertex_source else {
        let supplied = supplied_name(fragment, language, input, vertex_source).and_then(named);
        return supplied.map(|(index, ..)| index).ok_or_else(|| {
            let names: Vec<_> = outputs().map(|(_, port, ..)| format!("`{}`", port.name)).collect();
            format!("no vertex stage writes `{name}`; the built-in one supplies {}", names.join(", "))
        });
    };

    let placed = outputs().find(|(_, port, ..)| location.is_some() && written_location(vertex, own, port) == location);
    let found = match (own, language.varyings()) {
        (Varyings::ByLocation, Varyings::ByLocation) => placed,
        (Varyings::ByName, Varyings::ByName) => placed.or_else(|| named(name)),
        _ => named(name).or(placed),
    };
    let (index, .., given) = found.ok_or_else(|| match location {
        Some(location) => format!("the vertex stage does not write `{name}`, at location {location}"),
        None => format!("the vertex stage does not write `{name}`"),
    })?;
    if given.scalar.kind != wanted.scalar.kind || given.components() < wanted.components() {
        return Err(format!("`{name}` is read as {wanted}, but the vertex stage writes {given}"));
    }
    Ok(index)
}

/// The output of a built-in vertex stage that `input` asks for.
pub(crate) fn supplied_name(
    fragment: &Prepared,
    language: &dyn FrontEnd,
    input: &Port,
    vertex_source: VertexSource,
) -> Option<&'static str> {
    let (_, shape) = input.located?;
    let is_first = written_location(fragment, language.varyings(), input) == Some(0);
    Some(match language.varying_meaning(&input.name) {
        _ if is_first && vertex_source == VertexSource::Screen && shape.components() == 2 => "v_texcoord",
        "position" => "v_position",
        "normal" => "v_normal",
        "tangent" => "v_tangent",
        "color" => "v_color",
        "texcoord" | "uv" => "v_texcoord",
        "texcoord1" | "uv1" => "v_texcoord1",
        _ if is_first && shape.components() == 2 => "v_texcoord",
        _ => return None,
    })
}

/// The mesh data for an attribute that has one of Reglow's names, or a name in common use.
pub(crate) fn semantic(name: &str) -> Option<Semantic> {
    Semantic::from_name(name).or_else(|| Semantic::from_common_name(name))
}
