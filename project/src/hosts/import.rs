//! What a host makes of its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Document, Effect, Either, Param, Pass, Project, Spanned, Target, Text, Value};
use reglow_protocol::{Diagnostic, FileName, Outcome, Resize, Sampling, SoundForm, TargetFormat};
use reglow_shaders::{Wrapper, builtin_file};

use super::media::{Media, MediaSource};
use super::values::{reading_target, table};

/// Every path in it is a whole [`FileName`], and not relative to the host's file.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// The host's name, or "" for a file without a host.
    pub host: &'static str,
    /// What the spans of `project` and of the effects point into. A host keeps no more of its file here than it needs,
    /// such as the header, so that an edit of the code leaves the import as it was.
    pub text: Arc<Text>,
    /// The file as one effect, which a node or a pass of any project may use.
    pub effect: Option<Arc<HostedEffect>>,
    /// What opening the file shows. Without it, `effect` is shown as any loose shader is.
    pub project: Option<Project>,
    /// The effects that `project` uses, by the names that it has for them.
    pub parts: BTreeMap<String, Arc<HostedEffect>>,
    pub given: Given,
    /// Problems that do not stop the import.
    pub diagnostics: Vec<Diagnostic>,
}

/// The live inputs that the user has given the scene, which take the place of stand-ins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Given {
    pub sound: bool,
    pub webcam: bool,
}

/// An effect, with everything that its host does for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostedEffect {
    /// Shaders, defines, state and values. The user's own settings override them. The program may lack any uniform.
    pub effect: Effect,
    /// A file that comes before each stage.
    pub common: Option<Spanned<String>>,
    /// What goes around each shader, by its file.
    pub wrappers: BTreeMap<FileName, Wrapper>,
    /// Shaders and includes that are not on the disk.
    pub texts: BTreeMap<FileName, Arc<str>>,
    /// Further folders for `#include` to search, which `texts` may fill.
    pub include_dirs: Vec<FileName>,
    /// Whether its code may read no file outside `texts`.
    pub is_self_contained: bool,
    /// The textures that no image file holds, by the file names that the uniforms have for them.
    pub media: BTreeMap<FileName, Media>,
    /// Uniforms and textures that may stay unset without a warning.
    pub optional: Vec<String>,
    /// Whether image files have mipmaps by default.
    pub has_mipmaps: bool,
    /// The settings of samplers that belong to no texture.
    pub samplers: BTreeMap<String, Sampling>,
    /// The default layout of a sound's texture.
    pub sound_form: SoundForm,
    /// The default format of a target that it draws to.
    pub target_format: Option<TargetFormat>,
    /// What a resize does to a target that it draws to.
    pub target_resize: Resize,
}

/// A value that the user may change while the shader runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub name: Spanned<String>,
    /// A GLSL type.
    pub ty: &'static str,
    /// A number that the file does not spell out has no span.
    pub numbers: Vec<Spanned<f64>>,
    pub range: Option<[f64; 2]>,
}

impl Default for Import {
    fn default() -> Self {
        let (text, parts) = (Document::<()>::default().text, BTreeMap::new());
        Self { host: "", text, effect: None, project: None, parts, given: Given::default(), diagnostics: Vec::new() }
    }
}

impl Import {
    pub(super) fn make(
        host: &'static str,
        file: &FileName,
        given: Given,
        fill: impl FnOnce(&mut Self) -> Result<(), Diagnostic>,
    ) -> Outcome<Self> {
        let mut import = Self { host, text: Document::implied(file, ()).text, given, ..Self::default() };
        let error = fill(&mut import).err();
        let mut diagnostics = std::mem::take(&mut import.diagnostics);
        let value = error.is_none().then_some(import);
        diagnostics.extend(error);
        Outcome { value, diagnostics }
    }

    /// Has spans point into `content`, which is the start of the host's file or all of it.
    pub fn keep_text(&mut self, content: &str) {
        let mut text = Text::new(self.text.name.clone(), content.to_owned());
        text.folder = FileName::default();
        self.text = Arc::new(text);
    }

    /// Adds a full-screen pass to the project. `name` is the pass's and its effect's. No target means the window.
    pub fn add_pass(&mut self, name: &str, effect: HostedEffect, target: Option<&str>) -> &mut Pass {
        self.parts.insert(name.to_owned(), Arc::new(effect));
        let passes = &mut self.project.get_or_insert_default().pass;
        let (name, target) = (Some(name.to_owned().into()), target.map(|name| Either::Short(name.to_owned().into())));
        &mut passes.push_mut(Pass { effect: name.clone(), name, target, ..Pass::default() }.into()).value
    }

    pub fn add_target(&mut self, name: &str, target: Target) {
        self.project.get_or_insert_default().target.0.push((name.to_owned().into(), target));
    }

    /// Adds a pass that copies a target to the window.
    pub fn show(&mut self, target: &str) {
        let copy = HostedEffect::with_code(self.text.name.join("window.frag"), include_str!("window.frag"));
        self.add_pass("window", copy, None).uniforms.0.push(reading_target("shown", target));
    }

    /// Makes each control one parameter that all the passes share, so that it has one slider.
    pub fn share(&mut self, controls: &[Control]) {
        let Some(project) = &mut self.project else { return };
        for Control { name, ty, numbers, range } in controls {
            let numbers = numbers.clone();
            let (min, max) = (range.map(|[min, _]| min), range.map(|[_, max]| max));
            project.params.0.insert(name.value.clone(), Param { numbers, is_bool: *ty == "bool", min, max });
            let link = table([("link", Value::String(name.value.clone()))]);
            project.pass.iter_mut().for_each(|pass| pass.value.uniforms.0.push((name.clone(), link.clone().into())));
        }
    }
}

impl HostedEffect {
    pub fn of(shader: &FileName) -> Self {
        Self { effect: Effect { shader: Some(shader.to_string().into()), ..Effect::default() }, ..Self::default() }
    }

    /// An effect whose shader is the host's own, under a name from [`Opened::part`](super::Opened::part).
    pub fn with_code(shader: FileName, code: &str) -> Self {
        Self { texts: [(shader.clone(), code.into())].into(), ..Self::of(&shader) }
    }

    /// Whether it is one of those that [`Self::with_code`] makes, which have none of the user's uniforms.
    pub fn is_hosts_own(&self) -> bool {
        let shader = self.effect.shader.as_ref();
        !self.is_self_contained && shader.is_some_and(|shader| self.texts.contains_key(&FileName::new(shader)))
    }

    pub fn set(&mut self, uniform: &str, value: impl Into<Spanned<Value>>) {
        self.effect.uniforms.0.push((uniform.to_owned().into(), value.into()));
    }

    pub fn define(&mut self, name: &str, code: &str) {
        self.effect.defines.0.push((name.to_owned().into(), Value::String(code.to_owned()).into()));
    }

    /// Gives the name by which a uniform can read `source` as if it were an image file. The warning is reported if a
    /// shader reads it.
    pub fn add_media(&mut self, name: &str, source: impl Into<MediaSource>, warning: Option<Diagnostic>) -> String {
        let file = builtin_file(&format!("media/{}.png", name.replace(['/', '\\'], " ")));
        self.media.insert(file.clone(), Media { source: source.into(), warning });
        file.to_string()
    }

    /// Sets a control's default, and gives the line that declares it, whose comment holds the slider's range.
    pub fn add_control(&mut self, control: &Control) -> String {
        let Control { name, ty, numbers, range } = control;
        let numbers = numbers.iter().map(|number| Spanned { span: number.span, value: Value::Float(number.value) });
        self.effect.uniforms.0.push((name.clone(), Spanned { span: name.span, value: Value::List(numbers.collect()) }));
        let range = range.map(|[min, max]| format!(" // {min:?} to {max:?}")).unwrap_or_default();
        format!("uniform {ty} {};{range}\n", name.value)
    }
}
