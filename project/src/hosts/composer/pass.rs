//! Render passes with their cameras, blit passes, and the buffers that they draw to.

use glam::Vec3;
use reglow_config::{Camera, Either, Fault, Node, Pass, Read, Spanned, Target, Value};

use super::objects::Object;
use super::tree::MOST_NODES;
use super::{Converter, integer, list};
use crate::hosts::import::HostedEffect;
use crate::hosts::values::{reading_target, string, table};

/// Reglow's format for each of Composer's, from 0. The last four hold depth.
#[rustfmt::skip]
const BUFFER_FORMATS: [&str; 17] = [
    "rgba8", "r8", "rg8", "rgba8", "rgba8", "r16f", "r32f", "rg16f", "rg32f", "rgba16f", "rgba32f", "rgba16f", "rgba32f",
    "", "", "", "",
];

impl<'a> Converter<'a, '_> {
    fn attachments(&self, target: Object<'a>) -> Vec<Object<'a>> {
        self.objects.listed(*target, "buffers", &["buffer", "bufferMS"])
    }

    /// Makes a target of each colour buffer that a pass draws to. A depth buffer is the depth of the first target beside it.
    pub(super) fn declare_targets(&mut self, passes: &[Object<'a>]) -> Result<(), Fault> {
        for pass in passes {
            let blitted = ["targetRenderBuffer", "targetRenderBufferMS"].map(|name| self.objects.at(**pass, name));
            let attached = self.objects.at(**pass, "target").map(|target| self.attachments(target));
            let (mut first, mut depth) = (None, None);
            for buffer in attached.into_iter().flatten().chain(blitted.into_iter().flatten()) {
                match buffer.choice("format", &BUFFER_FORMATS)? {
                    Some(format) => _ = first.get_or_insert(self.declare(buffer, format, "target")?),
                    None => depth = Some(buffer),
                }
            }
            match (depth, first) {
                (Some(depth), Some(first)) => _ = self.buffers.entry(depth.index).or_insert(("depth", first)),
                (Some(depth), None) => drop(self.declare(depth, "r8", "depth")?),
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn declare(&mut self, buffer: Object, format: &str, read_as: &'static str) -> Result<String, Fault> {
        if let Some((_, name)) = self.buffers.get(&buffer.index) {
            return Ok(name.clone());
        }
        let number = |name| integer(buffer.number(name).unwrap_or(1.0).max(1.0));
        let size = list([number("width"), number("height")]);
        let keys = table([("format", string(format)), ("size", size), ("samples", number("sampleCount"))]);
        let target =
            Target::read(&keys.into()).map_err(|it| buffer.fault(&format!("cannot be made: {}", it.message)))?;
        let name = self.target_names.fresh(buffer.name);
        self.project.target.0.push((Spanned { span: buffer.span(), value: name.clone() }, target));
        self.buffers.insert(buffer.index, (read_as, name.clone()));
        Ok(name)
    }

    pub(super) fn render_pass(&mut self, pass: Object<'a>) -> Result<(), Fault> {
        // Composer skips a pass that has no camera.
        let Some(camera) = self.objects.at(*pass, "camera") else { return Ok(()) };
        let attached = self.objects.at(*pass, "target").map(|target| self.attachments(target)).unwrap_or_default();
        let known = Vec::from_iter(attached.iter().filter_map(|buffer| self.buffers.get(&buffer.index)));
        let has_colour = known.iter().any(|(read_as, _)| *read_as == "target");
        let targets = known.iter().filter(|(read_as, _)| *read_as == "target" || !has_colour);
        let targets = Vec::from_iter(targets.map(|(_, name)| Spanned { span: pass.span(), value: name.clone() }));
        let height =
            attached.first().and_then(|it| it.number("height")).or_else(|| camera.get("viewport")?.number("height"));

        let name = Spanned { span: pass.span(), value: self.node_names.fresh(pass.name) };
        self.project.node.push(Node { name: Some(name.clone()), ..Node::default() }.into());
        let mut centre = None;
        for layer in self.objects.listed(*pass, "layers", &["layer"]) {
            for index in self.tree.drawn_by(self.objects, layer, 0)? {
                if self.project.node.len() >= MOST_NODES {
                    return Err(pass.fault(&format!("takes the scene past the limit of {MOST_NODES} nodes")));
                }
                centre.get_or_insert(self.tree.nodes[index].world.w_axis.truncate());
                let node = self.mesh_node(index, height.unwrap_or(0.0))?;
                self.project
                    .node
                    .push(Spanned { span: node.span, value: Node { parent: Some(name.clone()), ..node.value } }.into());
            }
        }

        // The first camera that draws to the window is the one that the pointer moves.
        let view = self.camera(camera, centre.unwrap_or_default())?;
        let is_main = targets.is_empty() && *self.main_camera.get_or_insert(camera.index) == camera.index;
        if is_main {
            self.project.camera.get_or_insert(view.clone());
        }
        // Composer clears only targets. The window starts with the project's background.
        let colour = pass.vector("clearColor").filter(|_| pass.is_on("enableClearColor") && !targets.is_empty());
        let value = Pass {
            name: Some(name.clone()),
            nodes: Some(Either::Short(name)),
            camera: (!is_main).then(|| view.into()),
            clear: Some(colour.map_or(Either::Short(false), |colour| Either::Long(Either::Long(colour))).into()),
            target: (!targets.is_empty()).then_some(Either::Long(targets)),
            ..Pass::default()
        };
        self.project.pass.push(Spanned { span: pass.span(), value });
        Ok(())
    }

    /// The camera orbits the point on its axis that is nearest to `centre`.
    fn camera(&self, camera: Object, centre: Vec3) -> Result<Camera, Fault> {
        let placed = self.tree.nodes.iter().find(|placed| placed.object.index == camera.index);
        let (Some(placed), Some(frustum)) = (placed, camera.get("frustum")) else {
            return Err(camera.fault("is no camera of the scene"));
        };
        let [right, up, forward] =
            [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| placed.world.transform_vector3(axis).normalize_or(axis));
        let mut position = placed.world.w_axis.truncate();
        let number = |name| frustum.number(name).unwrap_or(0.0);
        let (near, bottom, top) = (number("nearPlane"), number("bottomPlane"), number("topPlane"));
        let lens = match (camera.kind, frustum.number("fieldOfView")) {
            ("OrthographicCamera", _) => {
                position +=
                    (right * (number("leftPlane") + number("rightPlane")) as f32 + up * (bottom + top) as f32) / 2.0;
                ("height", top - bottom)
            }
            (_, Some(degrees)) => ("fov", degrees),
            (_, None) => ("fov", 2.0 * ((top - bottom) / 2.0).atan2(near).to_degrees()),
        };
        let target = position + forward * (centre - position).dot(forward).max(1.0);
        let vector = |vector: Vec3| list(vector.to_array().map(|part| Value::Float(part.into())));
        let numbers = [lens, ("near", near), ("far", number("farPlane"))].map(|(key, it)| (key, Value::Float(it)));
        let keys = table(
            [("position", vector(position)), ("target", vector(target)), ("up", vector(up))].into_iter().chain(numbers),
        );
        Camera::read(&keys.into()).map_err(|fault| camera.fault(&format!("cannot be used: {}", fault.message)))
    }

    pub(super) fn blit_pass(&mut self, pass: Object<'a>) -> Result<(), Fault> {
        let buffer = |end: &str| {
            let object =
                ["", "MS"].iter().find_map(|kind| self.objects.at(*pass, &format!("{end}RenderBuffer{kind}")))?;
            self.buffers.get(&object.index).cloned()
        };
        let (source, target) = match (buffer("source"), buffer("target")) {
            (Some(("target", source)), Some(("target", target))) => (source, target),
            (Some(_), Some(_)) => return Err(pass.fault("copies depth, which Reglow cannot do")),
            _ => return Ok(()),
        };
        let mut effect = HostedEffect::with_code(self.opened.part("blit.frag"), include_str!("blit.frag"));
        for (uniform, names) in
            [("from", ["sourceX", "sourceY"]), ("to", ["destinationX", "destinationY"]), ("size", ["width", "height"])]
        {
            effect.set(uniform, list(names.map(|name| integer(pass.number(name).unwrap_or(0.0)))));
        }
        let name = self.effect_names.fresh(pass.name);
        self.import.parts.insert(name.clone(), effect.into());
        let mut value =
            Pass { effect: Some(name.into()), target: Some(Either::Short(target.into())), ..Pass::default() };
        value.uniforms.0.push(reading_target("source", &source));
        self.project.pass.push(Spanned { span: pass.span(), value });
        Ok(())
    }
}
