//! Values in files, checked against a program's interface. The type of a uniform decides how its value is read.

mod live;
mod numbers;
mod resources;

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Fault, Project, Read, Reference, Span, Spanned, Text, Uniforms, Value, nearest};
use reglow_protocol::{
    Bindings, Builtin, Diagnostic, Dimension, FileName, Files, ImageId, Part, PassId, Place, Scalar, TextureClass,
};

pub use self::numbers::fits;
use crate::files::FileKind;
use crate::hosts::{Devices, HostedEffect};
use crate::keys::interface::{Fallback, Interface, Member, Type};

/// What values can refer to.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub files: &'a dyn Files,
    pub project: &'a Project,
    /// The passes by their names.
    pub passes: &'a BTreeMap<String, PassId>,
    /// How many bytes each buffer has.
    pub buffers: &'a BTreeMap<String, u64>,
    /// The samples of the node being bound.
    pub volume: Option<&'a ImageId>,
    pub is_full_screen: bool,
    pub devices: Devices,
    /// What a host does for the effect being bound.
    pub hosted: Option<&'a HostedEffect>,
}

/// A table of values. A later layer overrides an earlier one.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub text: &'a Arc<Text>,
    pub is_project: bool,
    pub uniforms: &'a Uniforms,
    /// Whether Reglow made it up, so that the program may well lack its names.
    pub is_implied: bool,
}

impl Layer<'_> {
    fn site(&self, span: Span) -> Site {
        Site { text: (!self.is_project).then(|| self.text.clone()), span }
    }

    /// Adds the files in a value that can only be images, whatever the program makes of them.
    pub fn find_images(&self, files: &dyn Files, value: &Spanned<Value>, found: &mut Vec<(FileName, Site)>) {
        match &value.value {
            Value::String(name) if FileKind::of(&FileName::new(name)) == Some(FileKind::Image) => {
                found.push((files.resolve(&self.text.folder, name), self.site(value.span)));
            }
            Value::List(items) => items.iter().for_each(|item| self.find_images(files, item, found)),
            Value::Table(table) => table.iter().for_each(|(_, item)| self.find_images(files, item, found)),
            _ => {}
        }
    }
}

/// Where something was written.
#[derive(Clone, Debug)]
pub struct Site {
    /// `None` for the project file, whose spans outlive the version of its text that they were read from.
    text: Option<Arc<Text>>,
    span: Span,
}

impl Site {
    pub fn in_project(span: Span) -> Self {
        Self { text: None, span }
    }

    pub fn in_text(text: &Arc<Text>, span: Span) -> Self {
        Self { text: Some(text.clone()), span }
    }

    pub fn place(&self, project: &Text) -> Place {
        self.text.as_deref().unwrap_or(project).place(self.span)
    }

    pub fn error(&self, project: &Text, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.place(project), message)
    }
}

/// Images that make one cube map or array texture.
#[derive(Clone, Debug)]
pub struct StackUse {
    pub files: Vec<FileName>,
    pub is_cube: bool,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub struct TargetUse {
    pub name: String,
    pub site: Site,
    pub class: TextureClass,
    pub dimension: Dimension,
    pub is_depth: bool,
}

/// Numbers of a uniform that are written out in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// `None` for the project file.
    pub text: Option<Arc<Text>>,
    pub start: u32,
    pub numbers: Vec<Spanned<f64>>,
}

#[derive(Debug, Default)]
pub struct Bound {
    pub bindings: Bindings,
    pub errors: Vec<Diagnostic>,
    /// Warnings about names that the program lacks.
    pub unknown: Vec<Diagnostic>,
    pub images: Vec<(FileName, Site)>,
    /// Of textures that the code does not read at present.
    pub idle_images: Vec<(FileName, Site)>,
    /// By texture.
    pub stacks: BTreeMap<String, StackUse>,
    pub targets: Vec<TargetUse>,
    /// Parameters, with the type that reads each.
    pub links: Vec<(String, Scalar)>,
    /// Uniforms that hold a skin's joints, with their lengths.
    pub joints: Vec<(String, u32)>,
    /// By uniform; later ones override earlier ones.
    pub literals: BTreeMap<String, Vec<Literal>>,
    /// Members that a file tried to set, whether or not it could.
    pub attempted: Vec<String>,
    /// Whether a value was looked for among members that the interface may have left out.
    pub has_missed: bool,
}

pub fn bind(interface: &Interface, scope: Scope, layers: &[Layer]) -> Bound {
    let mut bound = Bound::default();
    for &layer in layers {
        let mut binder = Binder { interface, scope, layer, bound: &mut bound, parts: Vec::new() };
        for (key, value) in layer.uniforms.iter() {
            binder.set(key, key.span, value);
        }
        binder.finish();
    }
    // What a later layer replaced is neither loaded nor checked.
    let Bound { bindings, images, targets, .. } = &mut bound;
    images.retain(|(file, _)| bindings.textures.values().any(|texture| resources::reads_image(texture, file)));
    targets.retain(|used| bindings.textures.values().any(|texture| resources::target(texture) == Some(&used.name)));
    bound
}

/// Some numbers of a uniform, and where they come from.
struct Setting<'a> {
    member: &'a Member,
    part: Part,
    literal: Option<Literal>,
}

struct Binder<'a> {
    interface: &'a Interface,
    scope: Scope<'a>,
    layer: Layer<'a>,
    bound: &'a mut Bound,
    parts: Vec<Setting<'a>>,
}

/// Splits `weights[2]` into its name and index.
fn indexed(path: &str) -> Option<(&str, u32)> {
    let (name, index) = path.strip_suffix(']')?.rsplit_once('[')?;
    Some((name, index.parse().ok()?))
}

impl<'a> Binder<'a> {
    fn site(&self, span: Span) -> Site {
        self.layer.site(span)
    }

    fn set(&mut self, path: &str, key: Span, value: &Spanned<Value>) {
        if let Err(fault) = self.try_set(path, key, value) {
            self.bound.errors.push(self.layer.text.error(fault));
        }
    }

    fn try_set(&mut self, path: &str, key: Span, value: &Spanned<Value>) -> Result<(), Fault> {
        let interface = self.interface;
        // The longest name that the program has, and the indices after it.
        let (mut name, mut indices) = (path, Vec::new());
        while let (None, Some((outer, index))) = (interface.named(name).next(), indexed(name)) {
            name = outer;
            indices.push(index);
        }
        indices.reverse();
        let is_reserved = |member: &Member| matches!(member.fallback, Fallback::Reserved(_));
        let is_block = name.split('.').next().and_then(Builtin::block).is_some();
        if is_block || Builtin::is_reserved(name) || interface.named(name).any(is_reserved) {
            return Err(key.fault(format!("Reglow sets `{name}`; for a value of your own, use another name")));
        }
        if interface.named(name).next().is_none() {
            return self.set_group(path, key, value);
        }
        for member in interface.named(name) {
            self.bound.attempted.push(member.name.clone());
            match member.kind {
                // A texture stays loaded while its line is commented out, and is there as soon as the line is back.
                Type::Unused => self.layer.find_images(self.scope.files, value, &mut self.bound.idle_images),
                Type::Numbers(shape) => self.set_numbers(member, shape, &indices, path, key, value)?,
                _ if !indices.is_empty() => return Err(key.fault(format!("`{name}` is not an array"))),
                Type::Texture(kind) => self.set_texture(member, kind, value)?,
                Type::Buffer { min_bytes } => self.set_buffer(member, min_bytes, value)?,
            }
        }
        Ok(())
    }

    /// Sets a struct, or an array whose items have names of their own.
    fn set_group(&mut self, path: &str, key: Span, value: &Spanned<Value>) -> Result<(), Fault> {
        let interface = self.interface;
        let has = |prefix: String| interface.names_from(prefix).next().is_some();
        let (is_struct, is_array) = (has(format!("{path}.")), has(format!("{path}[")));
        let is_link = matches!(value.get("link"), Some(Spanned { value: Value::String(_), .. }))
            && interface.named(&format!("{path}.link")).next().is_none();
        self.bound.has_missed |= is_link || !is_struct && !is_array;
        match &value.value {
            _ if !is_struct && !is_array => match indexed(path) {
                Some((array, index)) if has(format!("{array}[")) => {
                    return Err(key.fault(format!("the array `{array}` has no item {index}")));
                }
                _ => self.warn_unknown(path, key),
            },
            Value::Table(_) if is_link => {
                let link = Reference::read(value)?.link.unwrap_or_default();
                self.link_group(path, &link)?;
            }
            Value::Table(table) if is_struct => {
                table.iter().for_each(|(name, member)| self.set(&format!("{path}.{}", name.value), name.span, member));
            }
            Value::List(items) if is_array => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.set(&format!("{path}[{index}]"), item.span, item));
            }
            _ if is_struct => return Err(value.unexpected(&format!("a table for the struct `{path}`"))),
            _ => return Err(value.unexpected(&format!("a list for the array `{path}`"))),
        }
        Ok(())
    }

    fn warn_unknown(&mut self, path: &str, key: Span) {
        // A key that no file holds is one that a host added.
        if !self.layer.is_implied && key != Span::default() {
            let advice = nearest(path, self.interface.names_from(String::new()));
            let advice = advice.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            let fault = key.fault(format!("the shader has no uniform `{path}`{advice}"));
            self.bound.unknown.push(self.layer.text.warning(fault));
        }
    }

    fn finish(mut self) {
        // One item overrides its whole array, whichever the table lists first.
        self.parts.sort_by_key(|setting| std::cmp::Reverse(setting.part.count));
        for Setting { member, part, literal } in self.parts {
            let parts = self.bound.bindings.uniforms.entry(member.name.clone()).or_default();
            let literals = self.bound.literals.entry(member.name.clone()).or_default();
            if matches!(member.kind, Type::Numbers(shape) if shape.count() == part.count) {
                parts.clear();
                literals.clear();
            }
            parts.push(part);
            literals.extend(literal);
        }
    }
}
