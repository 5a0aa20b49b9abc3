//! The project that a few files imply.

use std::sync::Arc;

use reglow_config::{Document, Keyword, Node, Pass, Project, Spanned, Table, Value};
use reglow_graph::Pending;
use reglow_protocol::{Dimension, FileName, Output, TextureClass};
use reglow_shaders::{BuiltinEffect, Usage};

use super::hosted;
use super::plan::Plan;
use crate::files::{FileKind, is_file, of_kind, pairs};
use crate::hosts::{Devices, Import, Opening};
use crate::keys::folder::Outline;
use crate::keys::interface::{Detail, Fallback, Interface, Member, TextureType, Type};
use crate::keys::load::Load;
use crate::keys::program::{ProgramKey, Variant};
use crate::keys::{Context, Key};

/// The programs that these files make, and the vertex shaders that are left over.
fn programs(files: &[FileName], usage: Usage) -> (Vec<ProgramKey>, Vec<&FileName>) {
    let (vertices, effects) =
        (of_kind(files, &[FileKind::Vertex]), of_kind(files, &[FileKind::Shader, FileKind::Effect, FileKind::Export]));
    let pairs = match (&vertices[..], &effects[..]) {
        (&[vertex], &[shader]) if FileKind::of(shader) == Some(FileKind::Shader) => {
            [(shader, vertex), (vertex, shader)].into_iter().collect()
        }
        _ => pairs(files),
    };
    let program = |effect: &FileName| ProgramKey {
        vertex: pairs.get(effect).copied().cloned(),
        ..ProgramKey::new(effect.clone(), usage)
    };
    (effects.into_iter().map(program).collect(), vertices.into_iter().filter(|it| !pairs.contains_key(it)).collect())
}

/// Makes one program of two `.glsl` files, such as `vertex.glsl` and `fragment.glsl`, if just one is a vertex stage.
fn pair_by_content(context: &Context, programs: &mut Vec<ProgramKey>) -> Result<(), Pending> {
    let is_lone_glsl = |program: &ProgramKey| program.vertex.is_none() && program.effect.ends_with(".glsl");
    if let [first, second] = &programs[..]
        && programs.iter().all(is_lone_glsl)
    {
        let [first, second] = [first, second].map(|it| Key::Outline(it.effect.clone()).need::<Outline>(context));
        let [first, second] = [first?, second?].map(|outline| outline.is_some_and(|it| it.is_vertex_stage));
        if first != second {
            let vertex = programs.remove(usize::from(second));
            programs[0].vertex = Some(vertex.effect);
        }
    }
    Ok(())
}

/// The 2D textures that a program reads and Reglow does not fill, unless one has a name that images go to anyway.
fn own_texture_names(context: &Context, program: &ProgramKey) -> Result<Vec<String>, Pending> {
    let interface = Key::Interface(program.clone(), Detail::Needs).need::<Interface>(context)?;
    let takes_image = |member: &&Member| {
        let is_flat =
            |kind: TextureType| kind.dimension == Dimension::D2 && matches!(kind.class, TextureClass::Sampled { .. });
        member.fallback == Fallback::Nothing && matches!(member.kind, Type::Texture(kind) if is_flat(kind))
    };
    let members = interface.iter().flat_map(|interface| interface.members());
    let names = Vec::from_iter(members.filter(takes_image).map(|member| member.name.clone()));
    let is_numbered = |name: &String| {
        matches!(name.trim_end_matches(char::is_numeric), "u_tex" | "iChannel") && name.ends_with(char::is_numeric)
    };
    Ok(if names.iter().any(is_numbered) { Vec::new() } else { names })
}

/// Has files built for their diagnostics, without showing them.
pub fn check(context: &Context, files: &[FileName]) -> Vec<ProgramKey> {
    let (programs, vertices) = programs(files, Usage::Any);
    let images = of_kind(files, &FileKind::TEXTURES).into_iter().cloned().map(Key::Image);
    let models = of_kind(files, &[FileKind::Model]).into_iter();
    let models = models.map(|file| Key::Load(Load::Model(file.clone(), Default::default())));
    vertices.into_iter().cloned().map(Key::Library).chain(images).chain(models).for_each(|key| context.want(key));
    programs
}

/// Shows the first shader, on the models and with the images. Further shaders are only checked.
pub fn plan(context: &Context, files: &[FileName], devices: Devices) -> Result<Plan, Pending> {
    let (models, mut images) = (of_kind(files, &[FileKind::Model]), of_kind(files, &FileKind::TEXTURES));
    let (mut programs, vertices) = programs(files, if models.is_empty() { Usage::Any } else { Usage::Mesh });
    vertices.into_iter().for_each(|vertex| context.want(Key::Library(vertex.clone())));
    pair_by_content(context, &mut programs)?;
    let mut project = Project::default();
    if !models.is_empty()
        && let Some(panorama) = images.iter().position(|image| holds_light(image))
    {
        project.environment = Some(images.remove(panorama).to_string().into());
    }
    images.iter().for_each(|image| context.want(Key::Image((*image).clone())));

    let shows_image = programs.is_empty() && models.is_empty() && !images.is_empty();
    if shows_image {
        project.output = holds_light(images[0]).then_some(Keyword(Output::Srgb));
        programs.push(ProgramKey::new(BuiltinEffect::Material.file().folder().join("image.wgsl"), Usage::FullScreen));
    }
    let mut shown = (!programs.is_empty()).then(|| programs.remove(0));
    if let Some(program) = &mut shown
        && let Some(variant) = Variant::of(context, program, None)
    {
        let owned = |files: &[&FileName]| files.iter().copied().cloned().collect();
        let opening = Opening { images: owned(&images), models: owned(&models), ..Opening::clone(&variant.opening) };
        let variant = Variant { opening: Arc::new(opening), part: None };
        let import = variant.key().need::<Import>(context)?;
        if let Some(plan) = import.as_ref().and_then(|import| hosted::plan(&variant.opening, import)) {
            return Ok(Plan { is_implied: true, checked: programs, files: files.to_vec(), ..plan });
        }
        // Without other files, the name alone leads to the same import.
        program.variant = import.filter(|it| it.effect.is_some() && images.len() + models.len() > 0).map(|_| variant);
    }
    let effect = shown.as_ref().map(|program| Spanned::from(program.effect.to_string()));
    let given =
        Opening { images: images.iter().copied().cloned().collect(), devices, ..Opening::of(FileName::default()) };
    let mut uniforms = textures(&given, shows_image);
    // A host or an effect file decides for itself where images go.
    let is_plain = |it: &&ProgramKey| it.variant.is_none() && !it.has_effect_file();
    if let Some(program) = shown.as_ref().filter(is_plain).filter(|_| given.textures().next().is_some()) {
        let named = own_texture_names(context, program)?.into_iter().zip(given.textures());
        uniforms.0.extend(named.map(|(name, texture)| (name.into(), Value::String(texture.into()).into())));
    }
    let node = |mesh: String| Node {
        mesh: Some(mesh.into()),
        effect: effect.clone(),
        uniforms: uniforms.clone(),
        ..Node::default()
    };
    project.node = models.iter().map(|model| node(model.to_string()).into()).collect();
    if let Some(program) = shown.clone().filter(|_| models.is_empty()) {
        match Key::Interface(program, Detail::Needs).need::<Interface>(context)?.as_deref() {
            Some(Interface { usage: Usage::Compute, .. }) => programs.extend(shown.take()),
            Some(Interface { usage: Usage::Mesh, .. }) => {
                project.node.push(node("sphere".into()).into());
            }
            _ => {
                project.pass.push(Pass { effect: effect.clone(), uniforms: uniforms.clone(), ..Pass::default() }.into())
            }
        }
    }
    let name = shown.as_ref().map(|program| &program.effect).filter(|_| !shows_image).or(files.first());
    let document = Document::implied(&name.cloned().unwrap_or_default(), project).into();
    let mut plan =
        Plan { document, is_implied: true, shown, checked: programs, files: files.to_vec(), ..Plan::default() };
    if plan.shown.as_ref().is_some_and(ProgramKey::has_effect_file) {
        hosted::splice_passes(context, &mut plan)?;
        plan.shown.take_if(|_| !plan.programs.is_empty());
    }
    Ok(plan)
}

/// Whether an image's format is one for linear light.
fn holds_light(image: &FileName) -> bool {
    image.ends_with(".hdr") || image.ends_with(".exr")
}

/// Gives files and devices to `u_tex0`, `u_tex1`… and `iChannel0`…
fn textures(opening: &Opening, is_preview: bool) -> Table<Spanned<Value>> {
    let is_still = |name: &str| FileKind::of(&FileName::new(name)) == Some(FileKind::Image);
    let texture = |name: &str| {
        if !is_preview || !is_file(name) {
            return Value::String(name.into());
        }
        let keys = [
            ("file", Value::String(name.into())),
            ("mipmaps", Value::Bool(is_still(name))),
            ("wrap", Value::String("clamp".into())),
        ];
        Value::Table(keys.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect())
    };
    let names = |index| [format!("u_tex{index}"), format!("iChannel{index}")];
    opening.textures().enumerate().flat_map(|(index, it)| names(index).map(|name| (name, texture(it).into()))).collect()
}
