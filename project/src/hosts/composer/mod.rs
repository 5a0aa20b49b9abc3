//! Ramses Composer: an `.rca` project, drawn from the values that the file holds.
//!
//! A Composer pass draws nodes in the order that its layers give, whatever their places in the tree. So each pass becomes
//! a group of its own, whose children are the mesh nodes in that order, with their world matrices.

mod material;
mod objects;
mod pass;
mod tree;

use reglow_config::{Either, Fault, Keyword, Node, Project, Spanned, Value, Whole};
use reglow_protocol::{Diagnostic, Order, Place};
use rustc_hash::FxHashMap;

use self::objects::{Object, Objects};
use self::tree::Tree;
use super::host::{Host, Opened};
use super::import::Import;
use super::json;
use crate::labels::Labels;

pub const HOST: Host = Host { extension: Some(".rca"), ..Host::new("composer", recognises, import) };

/// The kinds of object that only Composer's logic engine runs.
const LOGIC: [&str; 4] = ["LuaScript", "LuaInterface", "Animation", "Timer"];

fn recognises(opened: &Opened) -> bool {
    opened.file().ends_with(".rca")
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    if opened.text.starts_with("PK") {
        let error = Diagnostic::error(Place::file(opened.file()), "this project is a zip archive");
        return Err(error.with_hint("in Composer's project settings, switch off \"Save As Zipped File\""));
    }
    import.keep_text(opened.text);
    let text = import.text.clone();
    let root = json::parse(opened.text, 0..opened.text.len()).map_err(|fault| text.error(fault))?;
    let objects = Objects::read(&root).map_err(|fault| text.error(fault))?;
    if let Some(first) = objects.all.iter().find(|object| LOGIC.contains(&object.kind)) {
        let note = first.fault("does not run: Reglow runs no Lua and no animation, and shows the values in the file");
        import.diagnostics.push(text.warning(note));
    }
    import.project = Some(convert(opened, &objects, import).map_err(|fault| text.error(fault))?);
    Ok(())
}

struct Converter<'a, 'i> {
    opened: &'i Opened<'i>,
    import: &'i mut Import,
    objects: &'i Objects<'a>,
    tree: Tree<'a>,
    project: Project,
    /// For each render buffer: the key of a texture's table that reads it, and the target.
    buffers: FxHashMap<usize, (&'static str, String)>,
    /// By the object that holds the state, and the bits of the picture's height, which a scissor depends on.
    effects: FxHashMap<(usize, u64), String>,
    effects_of_material: FxHashMap<usize, Vec<String>>,
    main_camera: Option<usize>,
    node_names: Labels<'static>,
    effect_names: Labels<'static>,
    target_names: Labels<'static>,
}

fn convert(opened: &Opened, objects: &Objects, import: &mut Import) -> Result<Project, Fault> {
    let background = objects.of_kind("ProjectSettings").find_map(|settings| settings.vector("backgroundColor"));
    let mut converter = Converter {
        opened,
        import,
        objects,
        tree: Tree::new(objects)?,
        project: Project { background, order: Some(Keyword(Order::Scene)), ..Project::default() },
        buffers: FxHashMap::default(),
        effects: FxHashMap::default(),
        effects_of_material: FxHashMap::default(),
        main_camera: None,
        // A pass that names the node "all" would draw every node.
        node_names: Labels::reserving(["all"]),
        effect_names: Labels::default(),
        target_names: Labels::default(),
    };
    let passes = objects.all.iter().filter(|it| matches!(it.kind, "RenderPass" | "BlitPass") && !it.is_off("enabled"));
    let mut passes = Vec::from_iter(passes.copied());
    passes.sort_by_key(|pass| pass.number("renderOrder").or(pass.number("order")).unwrap_or(0.0) as i64);
    converter.declare_targets(&passes)?;
    for pass in passes {
        if pass.kind == "BlitPass" { converter.blit_pass(pass)? } else { converter.render_pass(pass)? }
    }
    Ok(converter.project)
}

impl Converter<'_, '_> {
    fn mesh_node(&mut self, index: usize, height: f64) -> Result<Spanned<Node>, Fault> {
        let (object, world) = (self.tree.nodes[index].object, self.tree.nodes[index].world);
        if !world.is_finite() {
            return Err(object.fault("has a transform that is not finite"));
        }
        let mesh = self.objects.at(*object, "mesh");
        let file = mesh.map(|mesh| self.path(mesh, "uri")).transpose()?.flatten();
        let part =
            mesh.filter(|mesh| file.is_some() && mesh.is_off("bakeMeshes")).and_then(|mesh| mesh.number("meshIndex"));
        let (effect, uniforms) = self.material(object, height)?.unzip();
        let instances = object.number("instanceCount").filter(|&count| count >= 1.0).unwrap_or(1.0);
        let value = Node {
            name: Some(self.node_names.fresh(object.name).into()),
            // Composer draws a cube where there is no mesh.
            mesh: Some(file.unwrap_or_else(|| "cube".to_owned().into())),
            primitive: part.map(|index| Spanned { span: object.span(), value: Whole(index as u32) }),
            effect,
            uniforms: uniforms.unwrap_or_default(),
            matrix: Some(world.to_cols_array().into()),
            animation: Some(Either::Long(Either::Short(false)).into()),
            instances: Some(Either::Short(Whole(instances.min(f64::from(1 << 26)) as u32))),
            ..Node::default()
        };
        Ok(Spanned { span: object.span(), value })
    }

    /// The file that a property names, if it names one.
    fn path(&self, object: Object, property: &str) -> Result<Option<Spanned<String>>, Fault> {
        let found = object.get(property).and_then(|found| Some((found.span(), found.text()?)));
        let Some((span, path)) = found.filter(|(_, path)| !path.is_empty()) else { return Ok(None) };
        let path = object.home.map_or_else(|| path.to_owned(), |home| format!("{home}/../{path}"));
        let file = self.opened.confined(&path).ok_or_else(|| {
            span.fault(format!("`{path}` lies outside this project's folder; copy it inside, or link to its folder"))
        })?;
        if std::path::Path::new(file.as_str()).extension().is_none() {
            return Err(span.fault(format!("`{path}` has no extension, so its format is unknown")));
        }
        Ok(Some(Spanned { span, value: file.to_string() }))
    }
}

fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().map(Spanned::from).collect())
}

fn integer(number: f64) -> Value {
    Value::Integer(number as i64)
}
