//! The entry point: it fills the input variables, calls `main` and returns the outputs, turning OpenGL's conventions
//! into WebGPU's on the way.

use naga::BinaryOperator::{Add, Multiply, Subtract};
use naga::ScalarKind::{Bool, Float, Sint, Uint};
use naga::{
    Binding, BuiltIn, EntryPoint, FunctionResult, Handle, Interpolation, Sampling, ShaderStage, Span, Statement,
    StructMember,
};
use reglow_ir::smooth_location;
use rspirv::spirv::{Decoration, ExecutionMode};

use super::memory::{Reference, Step};
use super::module::{Lowering, member};
use super::points::Corner;
use super::spirv::{Class, Id};
use super::ty::{Leaf, Ty};
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};
use crate::link::POINT_OFFSET;
use reglow_syntax::{Language, Lexer, mentions};

const VEC2: Ty = Ty::Vector(Float, 2);
const VEC4: Ty = Ty::Vector(Float, 4);

/// One scalar or vector of an input or an output.
struct Port {
    variable: Id,
    leaf: Leaf,
    /// Where the user put it.
    location: Option<u32>,
    used: bool,
}

impl<'a> Lowering<'a> {
    pub fn add_entry_point(&'a self, main: Handle<naga::Function>, source: &str) -> Result<()> {
        let writer = Writer::new(self);
        let outputs = self.ports(Class::Output, source);
        let corner = self.point_size(&outputs).map(|_| Corner::new(&writer));
        let is_kept = |port: &&Port| port.used || self.blocks.borrow().is_some() && !port.leaf.name.starts_with("gl_");
        for (port, location) in self.ports(Class::Input, source).iter().filter(is_kept).zip(0..) {
            let value = writer.input(port, location, source, corner)?;
            // To a debugger, the user's own inputs are parameters of `main`.
            let is_own = !port.leaf.name.starts_with("gl_");
            writer.set_span(self.span(if is_own { self.spirv.functions[&self.spirv.entry].line } else { 0 }));
            writer.store(&writer.port(port), value);
            writer.set_span(Span::UNDEFINED);
        }
        writer.push(Statement::Call { function: main, arguments: Vec::new(), result: None });
        let (members, values): (Vec<_>, Vec<_>) = match self.stage {
            ShaderStage::Vertex => writer.vertex_outputs(&outputs, corner).into_iter().unzip(),
            _ => writer.fragment_outputs(&outputs).into_iter().unzip(),
        };
        let result = (!members.is_empty()).then(|| self.structure("Output", members));
        let value = result.map(|ty| writer.add(naga::Expression::Compose { ty, components: values }));
        writer.push(Statement::Return { value });

        let size = self.spirv.modes.get(&ExecutionMode::LocalSize);
        let result = result.map(|ty| FunctionResult { ty, binding: None });
        let entry = EntryPoint {
            name: "main".into(),
            stage: self.stage,
            early_depth_test: None,
            workgroup_size: size.map_or([0; 3], |size| [size[0], size[1], size[2]]),
            workgroup_size_overrides: None,
            function: naga::Function { name: Some("main".into()), result, ..writer.finish() },
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        };
        self.unit.borrow_mut().module.entry_points.push(entry);
        Ok(())
    }

    /// In the order of `source`, where glslang's is that of first use.
    fn ports(&self, class: Class, source: &str) -> Vec<Port> {
        let mut variables: Vec<_> =
            self.spirv.variables.iter().filter(|(_, variable)| variable.class == class).collect();
        let is_color = class == Class::Output && self.stage == ShaderStage::Fragment;
        if (is_color || self.blocks.borrow().is_some()) && variables.len() > 1 {
            variables.sort_by_cached_key(|(_, variable)| {
                Lexer::new(source, Language::Glsl).position(|word| word.text == variable.name)
            });
        }
        let touched = self.touched.borrow();
        let mut ports = Vec::new();
        for (&id, variable) in variables {
            // Blocks are matched by their own names, not those of their instances.
            let name = match &variable.ty {
                Ty::Struct(of) if of.name.starts_with("gl_") => "",
                Ty::Struct(of) if self.spirv.decoration(of.id, None, Decoration::Block).is_some() => &of.name,
                _ => &variable.name,
            };
            let first = self.spirv.decoration(id, None, Decoration::Location);
            for (leaf, index) in variable.ty.leaves(name, |ty| matches!(ty, Ty::Vector(..))).into_iter().zip(0..) {
                let parts = leaf.path.first().map_or(0..4, |&part| part..part + 1).map(Some);
                let used = parts.chain([None]).any(|part| touched.contains(&(id, part)));
                ports.push(Port { variable: id, leaf, location: first.map(|first| first + index), used });
            }
        }
        ports
    }

    /// Another engine's points are that engine's business, so a stage with the declared layout has no size.
    fn point_size<'p>(&self, outputs: &'p [Port]) -> Option<&'p Port> {
        outputs.iter().find(|port| port.used && port.leaf.name == "gl_PointSize" && self.blocks.borrow().is_none())
    }

    fn has(&self, port: &Port, decoration: Decoration) -> bool {
        let in_block = match &self.spirv.variables[&port.variable].ty {
            Ty::Struct(of) => self.spirv.decoration(of.id, port.leaf.path.first().copied(), decoration),
            _ => None,
        };
        in_block.or(self.spirv.decoration(port.variable, None, decoration)).is_some()
    }

    /// The name and binding of an attribute or a varying. The linker gives it its real location.
    fn varying(&self, port: &Port, location: u32) -> (String, Binding) {
        let name = match (port.leaf.name.as_str(), self.spirv.variables[&port.variable].class, self.stage) {
            ("gl_Vertex", ..) => "a_Position",
            ("gl_Normal", ..) => "a_Normal",
            ("gl_MultiTexCoord0", ..) => "a_TextureCoordinate",
            ("gl_MultiTexCoord1", ..) => "a_TextureCoordinate1",
            ("gl_Color", Class::Input, ShaderStage::Vertex) => "a_Color",
            ("gl_FrontColor", ..) => "gl_Color",
            ("gl_FrontSecondaryColor", ..) => "gl_SecondaryColor",
            (name, ..) => name,
        };
        self.unit.borrow_mut().locations.extend(port.location.map(|location| (name.into(), location)));
        let (interpolation, sampling) = if port.leaf.ty.kind() != Float || self.has(port, Decoration::Flat) {
            (Interpolation::Flat, None)
        } else {
            let linear = self.has(port, Decoration::NoPerspective);
            let at = [(Decoration::Centroid, Sampling::Centroid), (Decoration::Sample, Sampling::Sample)];
            let at = at.into_iter().find(|&(decoration, _)| self.has(port, decoration));
            let interpolation = if linear { Interpolation::Linear } else { Interpolation::Perspective };
            (interpolation, Some(at.map_or(Sampling::Center, |(_, sampling)| sampling)))
        };
        let interpolation = Some(interpolation);
        (name.into(), Binding::Location { location, interpolation, sampling, blend_src: None, per_primitive: false })
    }
}

impl Writer<'_> {
    fn port(&self, port: &Port) -> Reference {
        port.leaf
            .path
            .iter()
            .fold(self.reference(port.variable), |reference, &index| reference.part(Step::Fixed(index)))
    }

    fn input(&self, port: &Port, location: u32, source: &str, corner: Option<Corner>) -> Result<Expr> {
        let (name, ty) = (port.leaf.name.as_str(), &port.leaf.ty);
        let argument =
            |builtin, ty: &Ty| self.argument(name, self.lowering.naga_type(ty), Some(Binding::BuiltIn(builtin)));
        let count = |builtin| self.convert(argument(builtin, &Ty::Vector(Uint, 1)), Sint);
        Ok(match name.trim_end_matches("ARB") {
            "gl_FragCoord" => self.fragment_coordinate(argument(BuiltIn::Position { invariant: false }, ty), source),
            "gl_FrontFacing" => argument(BuiltIn::FrontFacing, ty),
            "gl_VertexID" | "gl_VertexIndex" if let Some(corner) = corner => self.convert(corner.vertex, Sint),
            "gl_VertexID" | "gl_VertexIndex" => count(BuiltIn::VertexIndex),
            "gl_InstanceID" | "gl_InstanceIndex" => count(BuiltIn::InstanceIndex),
            "gl_PrimitiveID" => count(BuiltIn::PrimitiveIndex),
            "gl_SampleID" => count(BuiltIn::SampleIndex),
            "gl_SampleMaskIn[0]" => count(BuiltIn::SampleMask),
            "gl_GlobalInvocationID" => argument(BuiltIn::GlobalInvocationId, ty),
            "gl_LocalInvocationID" => argument(BuiltIn::LocalInvocationId, ty),
            "gl_LocalInvocationIndex" => argument(BuiltIn::LocalInvocationIndex, ty),
            "gl_WorkGroupID" => argument(BuiltIn::WorkGroupId, ty),
            "gl_NumWorkGroups" => argument(BuiltIn::NumWorkGroups, ty),
            "gl_PointCoord" if self.lowering.blocks.borrow().is_none() => {
                let offset = self.argument(POINT_OFFSET, self.lowering.naga_type(ty), Some(smooth_location(location)));
                self.binary(offset, Add, self.splat(self.float(0.5), 2))
            }
            "gl_PointCoord" | "gl_SamplePosition" => self.splat(self.float(0.5), 2),
            "gl_BaseVertex" | "gl_BaseInstance" | "gl_DrawID" | "gl_Layer" | "gl_ViewportIndex" | "gl_ViewID_OVR" => {
                self.zero(ty)
            }
            "gl_HelperInvocation" => self.zero(ty),
            _ if ty.kind() == Bool || self.lowering.has(port, Decoration::BuiltIn) => {
                return Err(Unsupported::new(format!("`{name}`")).at(name));
            }
            _ => {
                let (name, binding) = self.lowering.varying(port, location);
                self.argument(&name, self.lowering.naga_type(ty), Some(binding))
            }
        })
    }

    fn fragment_coordinate(&self, position: Expr, source: &str) -> Expr {
        let mut components = self.components(position, 4);
        // The execution mode would not do: glslang sets it for all of Vulkan's GLSL.
        if !mentions(source, Language::Glsl, "origin_upper_left") {
            components[1] = self.binary(self.part(self.target_size(), 1), Subtract, components[1]);
        }
        if self.spirv.modes.contains_key(&ExecutionMode::PixelCenterInteger) {
            for component in &mut components[..2] {
                *component = self.binary(*component, Subtract, self.float(0.5));
            }
        }
        self.compose(&VEC4, components)
    }

    fn output(&self, name: &str, ty: &Ty, binding: Binding, value: Expr) -> (StructMember, Expr) {
        (StructMember { binding: Some(binding), ..member(name, self.lowering.naga_type(ty)) }, value)
    }

    fn vertex_outputs(&self, ports: &[Port], corner: Option<Corner>) -> Vec<(StructMember, Expr)> {
        let port = ports.iter().find(|port| port.leaf.name == "gl_Position");
        let mut position =
            self.components(port.map_or_else(|| self.zero(&VEC4), |port| self.load(&self.port(port))), 4);
        position[2] = self.binary(self.binary(position[2], Add, position[3]), Multiply, self.float(0.5));
        if let Some((corner, size)) = corner.zip(self.lowering.point_size(ports)) {
            corner.place(self, &mut position, self.load(&self.port(size)));
        }
        let invariant = port.is_some_and(|port| self.lowering.has(port, Decoration::Invariant));
        let binding = Binding::BuiltIn(BuiltIn::Position { invariant });
        let mut outputs = vec![self.output("gl_Position", &VEC4, binding, self.compose(&VEC4, position))];

        // OpenGL ignores clip distances until a program turns them on.
        let varyings = ports.iter().filter(|port| !self.lowering.has(port, Decoration::BuiltIn));
        for (port, location) in varyings.filter(|port| port.used || !port.leaf.name.starts_with("gl_")).zip(0..) {
            let (name, binding) = self.lowering.varying(port, location);
            outputs.push(self.output(&name, &port.leaf.ty, binding, self.load(&self.port(port))));
        }
        let next = smooth_location(outputs.len() as u32);
        outputs.extend(corner.map(|corner| self.output(POINT_OFFSET, &VEC2, next, corner.point_offset(self))));
        outputs
    }

    /// Colours without a location take theirs in the order of their declarations.
    fn fragment_outputs(&self, ports: &[Port]) -> Vec<(StructMember, Expr)> {
        let mut outputs = Vec::new();
        let mut free = (0..).filter(|&location| ports.iter().all(|port| port.location != Some(location)));
        for port in ports {
            let Leaf { name, path, ty } = &port.leaf;
            let binding = match name.as_str() {
                "gl_FragDepth" | "gl_FragDepthEXT" => Binding::BuiltIn(BuiltIn::FragDepth),
                "gl_SampleMask[0]" => Binding::BuiltIn(BuiltIn::SampleMask),
                _ if self.lowering.has(port, Decoration::BuiltIn) => continue,
                // The second colour of dual-source blending.
                _ if self.spirv.decoration(port.variable, None, Decoration::Index) == Some(1) => continue,
                _ => {
                    let fixed = name.starts_with("gl_").then(|| *path.first().unwrap_or(&0));
                    let location = port.location.or(fixed).or_else(|| free.next()).unwrap_or(0);
                    let (interpolation, sampling, blend_src) = (None, None, None);
                    Binding::Location { location, interpolation, sampling, blend_src, per_primitive: false }
                }
            };
            if port.used {
                let value = self.load(&self.port(port));
                outputs.push(match binding {
                    Binding::BuiltIn(BuiltIn::SampleMask) => {
                        self.output(name, &Ty::Vector(Uint, 1), binding, self.bitcast(value, Uint))
                    }
                    _ => self.output(name, ty, binding, value),
                });
            }
        }
        outputs
    }
}
