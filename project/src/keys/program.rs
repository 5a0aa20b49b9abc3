//! What names a program, and what decides its render state.

use std::sync::Arc;

use reglow_config::{Document, Effect, Fault, Spanned, Text, unknown};
use reglow_protocol::{Blend, Face, FileName, Files, MaterialFeatures, PipelineState, ProgramId, State};
use reglow_shaders::{BuiltinEffect, ProgramSpec, Usage, is_builtin};
use strum::VariantNames;

use crate::files::is_file;
use crate::hosts::{HostedEffect, Import, Opening};

/// An effect, and a way of using it that needs a program of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramKey {
    /// An effect file, or a shader.
    pub effect: FileName,
    /// A vertex shader that goes with a loose fragment shader.
    pub vertex: Option<FileName>,
    pub usage: Usage,
    /// For a program that the file's name does not stand for, such as one of a host's passes.
    pub variant: Option<Variant>,
    /// For a version of the built-in material that a model calls for.
    pub features: MaterialFeatures,
    /// The vertex inputs that the node feeds for each instance.
    pub instance_inputs: Vec<String>,
    /// For the built-in sky: whether the project names an environment.
    pub has_sky_file: bool,
}

impl ProgramKey {
    pub fn new(effect: FileName, usage: Usage) -> Self {
        let (features, instance_inputs, has_sky_file) = Default::default();
        Self { effect, vertex: None, usage, variant: None, features, instance_inputs, has_sky_file }
    }

    pub fn id(&self) -> ProgramId {
        let vertex = self.vertex.as_ref().map(|vertex| format!("{vertex} + ")).unwrap_or_default();
        let usage = match self.usage {
            Usage::Any => "",
            Usage::FullScreen => " (pass)",
            Usage::Mesh => " (mesh)",
            Usage::Vertices => " (vertices)",
            Usage::Compute => " (compute)",
        };
        let mut id = match self.variant.as_ref().and_then(|variant| variant.part.as_ref()) {
            Some(part) => format!("{} ({part})", self.effect),
            None => format!("{vertex}{}{usage}", self.effect),
        };
        id.extend(self.instance_inputs.iter().map(|name| format!(" with {name}")));
        id.extend(self.has_sky_file.then_some(" with a file"));
        self.features.program(&ProgramId(id.into()))
    }

    /// Whether it is this built-in effect, or an effect file that names that as its shader.
    pub fn is(&self, builtin: BuiltinEffect, effect: Option<&Effect>) -> bool {
        match effect {
            Some(effect) => effect.shader.as_ref().is_some_and(|name| name.parse() == Ok(builtin)),
            None => self.effect == builtin.file(),
        }
    }

    /// The id of the program that has this one's vertex stage and the fragment stage of `pass`.
    pub fn joined_id(&self, pass: &Self) -> ProgramId {
        ProgramId(format!("{} under {}", self.id(), pass.id()).into())
    }

    pub fn has_effect_file(&self) -> bool {
        self.effect.ends_with(".toml")
    }
}

/// What the project and the command line add to every program.
#[derive(Debug, Default, PartialEq)]
pub struct SharedOptions {
    pub include_dirs: Vec<FileName>,
    pub defines: Vec<(String, String)>,
}

impl SharedOptions {
    pub fn spec(&self) -> ProgramSpec {
        let defines = self.defines.iter().cloned().collect();
        ProgramSpec { include_dirs: self.include_dirs.clone(), defines, ..ProgramSpec::default() }
    }
}

/// The file that `text` means by the name of an effect or a shader.
pub fn effect_file(files: &dyn Files, text: &Text, name: &Spanned<String>) -> Result<FileName, Fault> {
    if is_file(name) {
        return Ok(files.resolve(&text.folder, name));
    }
    let fault = |_| name.span.fault(unknown("built-in effect", name, BuiltinEffect::VARIANTS.iter().copied()));
    name.parse().map(BuiltinEffect::file).map_err(fault)
}

/// What an effect is drawn on, which decides its default state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Geometry,
    Volume,
    Screen,
}

/// The state of an effect. `None` leaves it to the model's materials.
pub fn state(key: &ProgramKey, effect: Option<&Effect>, hosted: Option<&Hosted>, surface: Surface) -> Option<State> {
    let is = |builtin| key.is(builtin, effect);
    let opaque = PipelineState::from_byte(PipelineState::OPAQUE);
    let defaults = match surface {
        Surface::Geometry => opaque,
        Surface::Screen => PipelineState::from_byte(0),
        // The back faces stay in view when the camera is inside the box.
        Surface::Volume => PipelineState {
            cull: Some(Face::Front),
            blend: is(BuiltinEffect::Accumulate).then_some(Blend::ALPHA),
            ..opaque
        },
    };
    match effect.into_iter().chain(hosted.map(|it| &it.effect.effect)).find_map(|effect| effect.state.as_ref()) {
        Some(state) => Some(state.resolve(defaults)),
        None => (!is(BuiltinEffect::Material))
            .then(|| State { follows_double_sided: surface == Surface::Geometry, ..defaults.into() }),
    }
}

/// Which effect of which import a program is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub opening: Arc<Opening>,
    /// A key of [`Import::parts`], or `None` for [`Import::effect`].
    pub part: Option<String>,
}

/// What a host does for one program.
#[derive(Clone, Debug)]
pub struct Hosted {
    pub host: &'static str,
    /// What the effect's spans point into.
    pub text: Arc<Text>,
    pub effect: Arc<HostedEffect>,
}

impl Variant {
    /// `None` for a built-in effect, and for an effect file that names no shader.
    pub fn of(files: &dyn Files, key: &ProgramKey, document: Option<&Document<Effect>>) -> Option<Self> {
        if key.variant.is_some() {
            return key.variant.clone();
        }
        let opening = match document {
            None if key.has_effect_file() => return None,
            None => Opening { vertex: key.vertex.clone(), ..Opening::of(key.effect.clone()) },
            Some(Document { text, value }) => {
                let resolve = |name| effect_file(files, text, name).ok();
                let main = [&value.fragment, &value.shader, &value.compute, &value.vertex].into_iter().flatten().next();
                let (file, vertex) = (resolve(main?)?, value.vertex.as_ref().and_then(resolve));
                let (vertex, host) = (vertex.filter(|it| *it != file), value.host.as_deref().cloned());
                Opening { vertex, host, ..Opening::of(file) }
            }
        };
        let opening = Arc::new(Opening { is_on_mesh: key.usage == Usage::Mesh, ..opening });
        (!is_builtin(&opening.file)).then_some(Self { opening, part: None })
    }

    pub fn find_in(&self, import: &Import) -> Option<Hosted> {
        let effect = match &self.part {
            Some(part) => import.parts.get(part),
            None => import.effect.as_ref(),
        };
        Some(Hosted { host: import.host, text: import.text.clone(), effect: effect?.clone() })
    }
}
