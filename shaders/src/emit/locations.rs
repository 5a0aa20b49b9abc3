//! Gives each input and output the location that its source states, or else the first that is free.

use std::collections::{BTreeMap, BTreeSet};

use naga::{Binding, Module};
use reglow_protocol::{Semantic, VertexInput};

use super::Draft;
use crate::Unit;
use crate::entry::Prepared;
use crate::link::{Interface, Port, Ports, VertexSource, Wire, located, semantic, writer, written_location};

/// The unit's ports for the linker to look at, as if the code read them all.
pub(super) fn with_every_port(unit: &Unit) -> Prepared {
    let mut ports = Ports::of(&unit.module, &[]);
    ports.inputs.iter_mut().for_each(|port| port.is_read = true);
    let (module, blocks, initialisers, declared) = Default::default();
    Prepared { module, blocks, ports, locations: unit.locations.clone(), initialisers, declared }
}

fn at(binding: &Binding, place: u32) -> Binding {
    let mut binding = binding.clone();
    if let Binding::Location { location, .. } = &mut binding {
        *location = place;
    }
    binding
}

/// Hands out the locations that nothing states.
fn free_locations(stated: impl Iterator<Item = u32>) -> impl FnMut() -> u32 {
    let stated = BTreeSet::from_iter(stated);
    let mut free = (0..).filter(move |location| !stated.contains(location));
    move || free.next().unwrap_or_default()
}

/// Returns the vertex inputs, with their types.
pub(super) fn connect(
    (vertex, source): (&mut Draft, VertexSource),
    fragment: &mut Draft,
    renamed: &BTreeMap<String, Semantic>,
) -> Vec<(VertexInput, String)> {
    let (mut first, last) = (with_every_port(&vertex.unit), with_every_port(&fragment.unit));
    if vertex.is_added {
        first
            .ports
            .inputs
            .iter_mut()
            .zip(&vertex.chosen.prepared().ports.inputs)
            .for_each(|(port, it)| port.is_read = it.is_read);
    }
    let (writes, reads) = (vertex.chosen.front_end(), fragment.chosen.front_end());
    let stated_by_vertex = |port: &Port| written_location(&first, writes.varyings(), port);
    let stated_by_fragment = |port: &Port| written_location(&last, reads.varyings(), port);
    let (mut outer, mut inner) = (Interface::of_builtins(&first.ports), Interface::of_builtins(&last.ports));

    let mut free = free_locations(first.ports.inputs.iter().filter_map(stated_by_vertex));
    let mut inputs = Vec::new();
    for (index, port, _, shape) in located(&first.ports.inputs) {
        let location = stated_by_vertex(port).unwrap_or_else(&mut free);
        let semantic = renamed.get(&port.name).copied().or_else(|| semantic(&port.name));
        inputs.push((VertexInput { name: port.name.clone(), location, semantic }, shape.glsl_name()));
        outer.inputs.push(Wire { port: index, binding: at(&port.binding, location), shape: None });
    }

    // An input that nothing writes is one that the code does not read, since the program has compiled.
    let pairs = located(&last.ports.inputs).filter_map(|(input, port, _, shape)| {
        Some((writer((&first, source), (&last, reads), port, shape).ok()?, (input, port, shape)))
    });
    let pairs = Vec::from_iter(pairs);
    let stated_by_writer = |port: &Port| stated_by_vertex(port).filter(|_| !vertex.is_added);
    let stated = first
        .ports
        .outputs
        .iter()
        .filter_map(stated_by_writer)
        .chain(last.ports.inputs.iter().filter_map(stated_by_fragment));
    let mut free = free_locations(stated);
    for &(output, (input, port, shape)) in &pairs {
        let (written, own) =
            (&first.ports.outputs[output], first.ports.outputs[output].located.map(|(_, shape)| shape));
        let location = stated_by_fragment(port).or(stated_by_writer(written)).unwrap_or_else(&mut free);
        // The fragment stage's interpolation holds for both, as in OpenGL.
        let binding = at(&port.binding, location);
        outer.outputs.push(Wire {
            port: output,
            binding: binding.clone(),
            shape: Some(shape).filter(|_| own != Some(shape)),
        });
        inner.inputs.push(Wire { port: input, binding, shape: None });
    }
    let taken = BTreeSet::from_iter(pairs.iter().filter_map(|(_, (_, port, _))| stated_by_fragment(port)));
    for (index, port, ..) in
        located(&first.ports.outputs).filter(|(index, ..)| pairs.iter().all(|(output, _)| output != index))
    {
        if !vertex.is_added {
            let location =
                stated_by_writer(port).filter(|location| !taken.contains(location)).unwrap_or_else(&mut free);
            outer.outputs.push(Wire { port: index, binding: at(&port.binding, location), shape: None });
        }
    }
    let colors = located(&last.ports.outputs).map(|(index, port, ..)| Wire {
        port: index,
        binding: port.binding.clone(),
        shape: None,
    });
    inner.outputs.extend(colors);

    apply(outer, &first.ports, &mut vertex.unit.module);
    apply(inner, &last.ports, &mut fragment.unit.module);
    inputs
}

/// Leaves the entry point as it is, if it has this interface already.
fn apply(mut interface: Interface, ports: &Ports, module: &mut Module) {
    let is_same = |wires: &mut Vec<Wire>, ports: &[Port]| {
        wires.sort_by_key(|wire| wire.port);
        wires.len() == ports.len()
            && wires
                .iter()
                .zip(ports)
                .enumerate()
                .all(|(at, (wire, port))| wire.port == at && wire.shape.is_none() && wire.binding == port.binding)
    };
    if !(is_same(&mut interface.inputs, &ports.inputs) & is_same(&mut interface.outputs, &ports.outputs)) {
        let entry = &mut module.entry_points[0];
        entry.function.name = Some(format!("{}_body", entry.name));
        interface.wrap(module, ports);
        module.entry_points[0].function.name = Some(module.entry_points[0].name.clone());
    }
}
