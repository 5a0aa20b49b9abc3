//! From the user's files to a scene and its resources: the keys of a project, and the jobs that build them.
//!
//! ```text
//! Scene ─needs→ Project, Effect, Hosted, Interface ─needs→ Program ─needs→ Spec ─needs→ Effect, Search, Hosted
//!       ─wants→ Image, Slot ─needs→ Load ─wants→ Image, Slot
//!       ─wants→ Unset, Fit, Stack
//! ```
//!
//! The scene needs only what is small and seldom changes, so an edit of a shader's code, an image or a model stops
//! short of it, and it never waits for a decoder.

mod audit;
mod bind;
mod effect;
mod folder;
mod hosted;
pub mod hosts;
mod input;
mod interface;
mod key;
mod load;
mod loose;
mod outline;
mod save;
mod scene;

use std::path::Path;

use reglow_config::{Document, Effect, Project, Read};
use reglow_graph::{Pending, Rules};
use reglow_protocol::net::Part;
use reglow_protocol::{Diagnostic, File, FileName, Files, ImageId, Outcome, Place, ReadError};
use reglow_shaders::Compiler;

pub use effect::{BuiltEffect, effects};
pub use input::Input;
pub use interface::Shape;
pub use key::{Key, Value};
pub use loose::FileKind;
pub use save::save_knobs;

use load::{Load, Slot};

type Context<'a> = reglow_graph::Context<'a, Importer>;

/// What to build of an [`Input`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Of a folder that has no project file, only the file that was saved last.
    Shown,
    /// As `Shown`, without reading any pixels.
    Text,
    /// Of a folder that has no project file, every file.
    Everything,
    /// As `Everything`, with each program's [`BuiltEffect::sources`].
    Exported,
    /// No scene, but the diagnostics of these files, each as a part of whatever uses it.
    Files(Vec<FileName>),
}

pub struct Importer {
    input: Input,
    scope: Scope,
    compiler: Compiler,
}

impl Importer {
    pub fn new(input: Input, scope: Scope) -> Self {
        Self { input, scope, compiler: Compiler::default() }
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }
}

impl Rules for Importer {
    type Key = Key;
    type Value = Value;

    fn folder(&self) -> &Path {
        self.input.folder()
    }

    fn root(&self) -> Key {
        Key::Scene
    }

    fn run(&self, key: &Key, context: &Context) -> Result<Outcome<Value>, Pending> {
        Ok(match key {
            Key::Scene => scene::assemble(&self.input, &self.scope, context)?.map(Value::from),
            Key::Project(file) => parse::<Project>(context, file).map(Value::from),
            Key::Effect(file) => parse::<Effect>(context, file).map(Value::from),
            Key::Hosted(opening) => hosted::import(&self.compiler, context, opening)?.map(Value::from),
            Key::Search => effect::search(&self.input, context)?.map(Value::from),
            Key::Spec(program) => effect::spec(context, program)?.map(Value::from),
            Key::Program(program) => {
                if self.scope == Scope::Exported {
                    context.want(Key::Source(program.clone()));
                }
                effect::with_spec(context, program, |spec| self.compiler.compile(context, spec))?.map(Value::from)
            }
            Key::Source(program) => {
                effect::with_spec(context, program, |spec| self.compiler.export(context, spec))?.map(Value::from)
            }
            Key::Interface(program, detail) => interface::reflect(context, program, *detail)?.map(Value::from),
            Key::Outline(file) => outline::outline(&self.compiler, context, file)?.map(Value::from),
            Key::Latest => {
                folder::latest(context, matches!(self.scope, Scope::Everything | Scope::Exported))?.map(Value::from)
            }
            Key::Library(file) => outline::check_library(&self.compiler, context, file)?,
            Key::Image(_)
            | Key::Load(Load::Volume { .. } | Load::Environment(_) | Load::Embedded(..) | Load::Media(_))
                if matches!(self.scope, Scope::Text | Scope::Files(_)) =>
            {
                quietly(None)
            }
            Key::Image(file) => load::image(context, file).map(Value::from),
            Key::Load(load) => load.run(context),
            Key::Slot(slot) => slot.fill(context)?,
            Key::Unset(program, names) => audit::unset(context, program, names)?,
            Key::Fit(model, demands) => audit::fit(context, model, demands),
            Key::Stack(stack) => stack.check(context),
        })
    }

    fn parts(&self, key: &Key, value: &Value) -> Vec<Part> {
        let part = match (key, value) {
            (_, Value::Assembly(assembly)) => Part::Scene(assembly.scene.clone()),
            (Key::Program(program), Value::Compiled(compiled)) => {
                Part::Program(program.id(), compiled.program.clone().into())
            }
            (Key::Image(file), Value::Image(image)) => Part::Image(image_id(file), image.clone()),
            (Key::Slot(Slot::Image(id) | Slot::Embedded(_, id)), Value::Image(image)) => {
                Part::Image(id.clone(), image.clone())
            }
            (Key::Slot(Slot::Model(id)), Value::Model(loaded)) => Part::Model(id.clone(), loaded.model.clone()),
            _ => return Vec::new(),
        };
        vec![part]
    }

    fn asset(&self, key: &Key) -> Option<FileName> {
        let file = match key {
            Key::Effect(file) | Key::Image(file) | Key::Library(file) => file,
            Key::Program(program) => &program.effect,
            Key::Load(load) => load.file()?,
            Key::Hosted(opening) if FileKind::of(&opening.file) == Some(FileKind::Export) => &opening.file,
            _ => return None,
        };
        (!reglow_shaders::is_builtin(file)).then(|| file.clone())
    }

    fn is_heavy(&self, key: &Key) -> bool {
        match key {
            Key::Load(load) => load.is_heavy(),
            other => matches!(other, Key::Image(_)),
        }
    }
}

fn image_id(file: &FileName) -> ImageId {
    ImageId(file.as_str().into())
}

/// A result with nothing to report. Without a value, the key keeps its last good one.
fn quietly<T>(value: Option<T>) -> Outcome<T> {
    Outcome { value, diagnostics: Vec::new() }
}

/// Works on a file's content. That it is missing is left for whoever names it to report, since they know the line.
fn with_file<T>(context: &Context, name: &FileName, work: impl FnOnce(&File) -> Outcome<T>) -> Outcome<T> {
    match context.read(name) {
        Ok(file) => work(&file),
        Err(ReadError::Missing) => quietly(None),
        Err(error) => Err(Diagnostic::error(Place::file(name), unreadable(name, &error))).into(),
    }
}

fn unreadable(name: &FileName, error: &ReadError) -> String {
    format!("cannot read `{name}`: {error}")
}

fn parse<T: Read>(context: &Context, name: &FileName) -> Outcome<Document<T>> {
    with_file(context, name, |file| Document::parse(file).into())
}

/// A name with no extension is a built-in.
fn is_file(name: &str) -> bool {
    name.rsplit(['/', '\\']).next().is_some_and(|last| last.trim_end_matches('.').contains('.'))
}
