//! The graph's rules for a project: which job builds each key, and what viewers get of its value.

use std::path::Path;

use reglow_config::{Document, Effect, Project};
use reglow_graph::{Pending, Rules};
use reglow_protocol::net::Part;
use reglow_protocol::{FileName, Outcome};
use reglow_shaders::Compiler;

use crate::files::{FileKind, image_id};
use crate::hosts::Opening;
use crate::input::{Input, Scope};
use crate::jobs::outcome::{quietly, with_file};
use crate::jobs::{check, clip, folder, hosted, outline, program, subject, unset};
use crate::keys::load::{AssetId, Load};
use crate::keys::{Context, FromValue, Key, Value};
use crate::scene;

pub struct Importer {
    input: Input,
    scope: Scope,
    compiler: Compiler,
}

impl Importer {
    pub fn new(input: Input, scope: Scope) -> Self {
        Self { input, scope, compiler: Compiler::default() }
    }

    /// Builds programs that must not be run: see [`Compiler::for_diagnostics`].
    pub fn for_diagnostics(self) -> Self {
        Self { compiler: Compiler::for_diagnostics(), ..self }
    }

    pub fn input(&self) -> &Input {
        &self.input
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
            Key::Scene => match subject::plan(&self.input, &self.scope, context)? {
                Outcome { value: Some(plan), .. } => scene::assemble(context, &plan)?.map(Value::from),
                Outcome { value: None, diagnostics } => Outcome { value: None, diagnostics },
            },
            Key::Project(file) => {
                let previous = context.previous().and_then(Document::<Project>::of).map(|it| &**it);
                with_file(context, file, |file| Document::parse_after(file, previous).into()).map(Value::from)
            }
            Key::Effect(file) => {
                with_file(context, file, |file| Document::<Effect>::parse(file).into()).map(Value::from)
            }
            Key::Packed(file) => hosted::pack(&self.compiler, context, file)?.map(Value::from),
            Key::Hosted(opening) => {
                if self.scope == Scope::Exported && FileKind::of(&opening.file) == Some(FileKind::Project) {
                    context.want(Key::Packed(opening.file.clone()));
                }
                let host = opening.host.clone().or_else(|| self.input.options.host.clone());
                hosted::import(
                    &self.compiler,
                    context,
                    &Opening {
                        host,
                        devices: self.input.options.devices,
                        size: self.input.options.size,
                        ..Opening::clone(opening)
                    },
                )?
                .map(Value::from)
            }
            Key::SharedOptions => program::shared_options(&self.input, context)?.map(Value::from),
            Key::Spec(program) => program::spec(context, program)?.map(Value::from),
            Key::Program(program) => {
                if self.scope == Scope::Exported && !reglow_shaders::is_builtin(&program.effect) {
                    context.want(Key::Source(program.clone()));
                    context.want(Key::Emitted(program.clone()));
                }
                program::compile(&self.compiler, context, program)?.map(Value::from)
            }
            Key::Joined { node, pass } => program::join(&self.compiler, context, node, pass)?.map(Value::from),
            Key::Emitted(program) => program::emit(&self.compiler, context, program)?.map(Value::from),
            Key::Source(program) => {
                program::with_spec(context, program, |spec| self.compiler.export(context, spec))?.map(Value::from)
            }
            Key::Interface(program, detail) => program::reflect(context, program, *detail)?.map(Value::from),
            Key::Outline(file) => outline::outline(&self.compiler, context, file)?.map(Value::from),
            Key::Latest => {
                folder::latest(context, matches!(self.scope, Scope::Everything | Scope::Exported))?.map(Value::from)
            }
            Key::Library(file) => outline::check_library(&self.compiler, context, file)?,
            Key::Image(_)
            | Key::Load(
                Load::Volume { .. } | Load::Environment(_) | Load::Embedded(..) | Load::Stored(_) | Load::Media(_),
            ) if matches!(self.scope, Scope::Text | Scope::Files(_)) => quietly(None),
            Key::Image(file) => clip::image_or_clip(context, file, self.input.options.is_watched).map(Value::from),
            Key::Load(load) => load.run(context),
            Key::Asset(id) => id.fill(context)?,
            Key::Unset(program, names) => unset::warn(context, program, names)?,
            Key::Demands(model, demands) => check::demands(context, model, demands),
            Key::Stack(stack) => stack.check(context),
        })
    }

    fn parts(&self, key: &Key, value: &Value) -> Vec<Part> {
        let part = match (key, value) {
            (_, Value::Assembly(assembly)) => Part::Scene(assembly.scene.clone()),
            (Key::Program(program), Value::Compiled(compiled)) => {
                Part::Program(program.id(), compiled.program.clone().into())
            }
            (Key::Joined { node, pass }, Value::Compiled(compiled)) => {
                Part::Program(node.joined_id(pass), compiled.program.clone().into())
            }
            (Key::Image(file), Value::Image(image)) => Part::Image(image_id(file), image.clone()),
            (Key::Asset(AssetId::Image(id) | AssetId::Embedded(_, id)), Value::Image(image)) => {
                Part::Image(id.clone(), image.clone())
            }
            (Key::Asset(AssetId::Model(id)), Value::Model(loaded)) => Part::Model(id.clone(), loaded.model.clone()),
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

    fn most_listed(&self, file: &FileName) -> usize {
        folder::most_listed(file, &self.scope)
    }

    fn is_heavy(&self, key: &Key) -> bool {
        match key {
            Key::Load(load) => load.is_heavy(),
            other => matches!(other, Key::Image(_)),
        }
    }
}
