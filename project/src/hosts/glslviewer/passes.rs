//! A shader's sections as passes, in glslViewer's order.

use std::sync::Arc;

use reglow_config::{Either, Keyword, Length, Node, Pass, Target, Uniforms, Value};
use reglow_protocol::{Binary, Formula, TargetFormat};
use reglow_syntax::Outline;

use super::sections::Sections;
use super::uniforms::comment;
use crate::hosts::host::Opened;
use crate::hosts::import::{HostedEffect, Import};
use crate::hosts::values::{builtin, reading_target, string, table};

/// How often a pyramid halves its picture.
const PYRAMID_DEPTH: i64 = 8;
const SCENE: &str = "u_scene";

/// `flat` is the effect of a full-screen pass, and `on_mesh` that of the models if there are any.
pub fn add(
    opened: &Opened,
    sections: &Sections,
    outline: &Outline,
    flat: &HostedEffect,
    on_mesh: Option<HostedEffect>,
    import: &mut Import,
) {
    // Each target goes by the name of the uniform that reads it.
    let kinds = [
        ("BUFFER_", "u_buffer", &sections.buffers),
        ("DOUBLE_BUFFER_", "u_doubleBuffer", &sections.double_buffers),
        ("PYRAMID_", "u_pyramid", &sections.pyramids),
    ];
    let buffers = kinds.iter().flat_map(|(section, uniform, numbers)| {
        numbers.iter().map(move |number| (format!("{section}{number}"), format!("{uniform}{number}")))
    });
    let buffers = Vec::from_iter(buffers);
    let mut reads = Uniforms::default();
    reads.0.extend(buffers.iter().map(|(_, name)| reading_target(name, name)));
    if sections.has_postprocessing {
        let depth = table([("depth", string(SCENE))]);
        reads.0.extend([reading_target(SCENE, SCENE), ("u_sceneDepth".to_owned().into(), depth.into())]);
    }
    let scene_buffers = on_mesh.as_ref().map(|effect| scene_buffers(opened, sections, effect)).unwrap_or_default();
    reads.0.extend(scene_buffers.iter().map(|(name, _)| reading_target(name, name)));
    let mut passes = Passes { opened, flat, reads, import };

    for (section, name) in &buffers {
        let size = size(outline, name);
        if section.starts_with("PYRAMID") {
            passes.pyramid(section, name, &size, sections.has_pyramid_algorithm);
        } else {
            passes.section(section, Some(name));
            passes.float_target(name, size);
        }
    }
    for (name, effect) in scene_buffers {
        let pass = passes.import.add_pass(&name, effect, Some(&name));
        (pass.nodes, pass.uniforms) = (Some(Either::Short("all".to_owned().into())), passes.reads.clone());
        passes.float_target(&name, [Formula::Width, Formula::Height]);
    }
    let scene = sections.has_postprocessing.then_some(SCENE);
    match on_mesh {
        Some(effect) => passes.models(effect, scene, sections.has_background),
        None => passes.import.add_pass("main", flat.clone(), scene).uniforms = passes.reads.clone(),
    }
    if sections.has_postprocessing {
        passes.section("POSTPROCESSING", None);
        passes
            .import
            .add_target(SCENE, Target { format: Some(Keyword(TargetFormat::Rgba8).into()), ..Target::default() });
    }
}

/// The further pictures of the models that the shader reads, each by its uniform and with the effect that draws it.
fn scene_buffers(opened: &Opened, sections: &Sections, on_mesh: &HostedEffect) -> Vec<(String, HostedEffect)> {
    let geometry = [
        ("u_sceneNormal", "vec4(normalize(mat3(view) * v_normal), 1)"),
        ("u_scenePosition", "view * vec4(v_position, 1)"),
    ];
    let geometry = geometry.into_iter().filter(|(name, _)| opened.glsl_mentions(name)).map(|(name, value)| {
        let code = format!(
            "uniform mat4 view; varying vec3 v_normal, v_position;\nvoid main() {{ gl_FragColor = {value}; }}\n"
        );
        let mut effect = HostedEffect::with_code(opened.part(&format!("{name}.frag")), &code);
        effect.set("view", builtin("view"));
        (name.to_owned(), effect)
    });
    let own = sections.scene_buffers.iter().map(|number| {
        let mut effect = on_mesh.clone();
        effect.define(&format!("SCENE_BUFFER_{number}"), "1");
        (format!("u_sceneBuffer{number}"), effect)
    });
    geometry.chain(own).collect()
}

/// A comment after a buffer's uniform gives its size, as `// 512x256` or as a share of the window, `// 0.5`.
fn size(outline: &Outline, uniform: &str) -> [Formula; 2] {
    let word = comment(outline, uniform);
    let positive = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    let pixels = word.and_then(|word| word.split_once('x')).and_then(|(x, y)| positive(x).zip(positive(y)));
    match pixels {
        Some(pixels) => <[f64; 2]>::from(pixels).map(Formula::Number),
        None => scaled(&[Formula::Width, Formula::Height], word.and_then(positive).unwrap_or(1.0)),
    }
}

fn scaled(size: &[Formula; 2], factor: f64) -> [Formula; 2] {
    size.clone().map(|side| Formula::Binary(Binary::Multiply, Box::new([side, Formula::Number(factor)])))
}

struct Passes<'a> {
    opened: &'a Opened<'a>,
    flat: &'a HostedEffect,
    /// The targets that every section may read.
    reads: Uniforms,
    import: &'a mut Import,
}

impl Passes<'_> {
    fn with_macro(&self, name: &str) -> HostedEffect {
        let mut effect = self.flat.clone();
        effect.define(name, "1");
        effect
    }

    fn section(&mut self, name: &str, target: Option<&str>) -> &mut Pass {
        let pass = self.import.add_pass(name, self.with_macro(name), target);
        pass.uniforms = self.reads.clone();
        pass
    }

    fn float_target(&mut self, name: &str, size: [Formula; 2]) {
        let format = Some(Keyword(TargetFormat::Rgba32f).into());
        self.import.add_target(name, Target { format, size: Some(size.map(Length)), ..Target::default() });
    }

    fn models(&mut self, effect: HostedEffect, target: Option<&str>, has_background: bool) {
        if has_background {
            self.section("BACKGROUND", target).clear = Some(Either::Short(true).into());
        }
        self.import.parts.insert("main".into(), Arc::new(effect));
        let mut meshes = Vec::from_iter(self.opened.opening.models.iter().map(ToString::to_string));
        meshes.extend(meshes.is_empty().then(|| "sphere".to_owned()));
        let node = |mesh: String| {
            let effect = Some("main".to_owned().into());
            Node { mesh: Some(mesh.into()), effect, uniforms: self.reads.clone(), ..Node::default() }.into()
        };
        let project = self.import.project.get_or_insert_default();
        project.node.extend(meshes.into_iter().map(node));
        let pass = Pass {
            nodes: Some(Either::Short("all".to_owned().into())),
            target: target.map(|name| Either::Short(name.to_owned().into())),
            clear: Some(Either::Short(!has_background).into()),
            ..Pass::default()
        };
        project.pass.push(pass.into());
    }

    /// Halves what the section draws level by level, and then builds it up again from each level and the one below.
    fn pyramid(&mut self, section: &str, result: &str, size: &[Formula; 2], has_algorithm: bool) {
        let down = |level: i64| format!("{result} down {level}");
        let up = |level: i64| match level {
            0 => result.to_owned(),
            PYRAMID_DEPTH => down(level),
            _ => format!("{result} up {level}"),
        };
        self.section(section, Some(&down(0)));
        self.float_target(&down(0), size.clone());
        let descent = (1..=PYRAMID_DEPTH).map(|level| (down(level), level, level - 1, None));
        let ascent = (0..PYRAMID_DEPTH).rev().map(|level| (up(level), level, level, Some(up(level + 1))));
        for (target, level, source, below) in descent.chain(ascent) {
            let mut effect = match has_algorithm {
                true => self.with_macro("PYRAMID_ALGORITHM"),
                false => HostedEffect::with_code(self.opened.part("fill.frag"), include_str!("fill.frag")),
            };
            effect.set("u_pyramidDepth", Value::Integer(source));
            effect.set("u_pyramidTotalDepth", Value::Integer(PYRAMID_DEPTH));
            effect.set("u_pyramidUpscaling", Value::Bool(below.is_some()));
            let mut uniforms = self.reads.clone();
            uniforms.0.push(reading_target("u_pyramidTex0", &down(source)));
            uniforms.0.push(reading_target("u_pyramidTex1", &below.unwrap_or_else(|| down(source))));
            self.import.add_pass(&target, effect, Some(&target)).uniforms = uniforms;
            self.float_target(&target, scaled(size, 0.5_f64.powi(level as i32)));
        }
    }
}
