//! Projects in memory. The first file is the shader.

use reglow_protocol::{Diagnostic, FileName, MemoryFiles, Outcome, Program, Semantic, Stage, Uniform};
use reglow_shaders::{Compiled, Compiler, Expanded, ProgramSpec, Target, Usage, translate};

pub const ES300: &str = "#version 300 es\nprecision highp float;\n";

pub struct Fixture {
    pub files: MemoryFiles,
    pub spec: ProgramSpec,
}

pub fn project(files: &[(&str, &str)]) -> Fixture {
    let spec = ProgramSpec { shader: Some(FileName::new(files[0].0)), ..ProgramSpec::default() };
    Fixture { files: files.iter().copied().collect(), spec }
}

pub fn wgsl(source: &str) -> Fixture {
    project(&[("a.wgsl", source)])
}

pub fn glsl(source: &str) -> Fixture {
    project(&[("a.frag", &format!("{ES300}{source}"))])
}

/// A WGSL fragment stage that returns `colour`, which may read `uv`.
pub fn returning(colour: &str) -> String {
    format!("@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {{ return {colour}; }}\n")
}

impl Fixture {
    pub fn on(mut self, usage: Usage) -> Self {
        self.spec.usage = usage;
        self
    }

    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.spec.defines.insert(name.into(), value.into());
        self
    }

    pub fn with_vertex(mut self, name: &str, source: &str) -> Self {
        self.files.0.insert(FileName::new(name), source.to_owned().into());
        self.spec.files.vertex = Some(FileName::new(name));
        self
    }

    pub fn expand(&self) -> Outcome<Expanded> {
        Compiler::default().expand(&self.files, self.spec.shader.as_ref().unwrap(), &self.spec)
    }

    pub fn outcome(&self) -> Outcome<Compiled> {
        Compiler::default().compile(&self.files, &self.spec)
    }

    /// Also checks that every stage survives the socket and has a translation for every backend.
    #[track_caller]
    pub fn compiled(&self) -> Compiled {
        let outcome = self.outcome();
        assert_eq!(outcome.diagnostics, []);
        let compiled = outcome.value.unwrap();
        for stage in compiled.program.stages() {
            assert_eq!(Stage::encode_module(&stage.decode_module().unwrap()), stage.module);
            for target in [Target::SpirV, Target::Wgsl, Target::Msl, Target::Hlsl] {
                assert!(!translate(stage, target).unwrap().is_empty());
            }
        }
        compiled
    }

    #[track_caller]
    pub fn error(&self) -> Diagnostic {
        let outcome = self.outcome();
        assert!(outcome.value.is_none(), "it compiled");
        outcome.diagnostics.into_iter().find(Diagnostic::is_error).expect("a failure has an error")
    }
}

/// The fragment or compute stage.
pub fn last(compiled: &Compiled) -> &Stage {
    compiled.program.stages().last().unwrap()
}

#[track_caller]
pub fn uniform<'a>(compiled: &'a Compiled, name: &str) -> &'a Uniform {
    compiled.program.stages().flat_map(Stage::uniforms).find(|uniform| uniform.name == name).expect(name)
}

pub fn semantics(compiled: &Compiled) -> Vec<Semantic> {
    let Program::Render { inputs, .. } = &compiled.program else { panic!("it is a compute program") };
    inputs.iter().filter_map(|input| input.semantic).collect()
}

/// `file:line:column`.
pub fn at(diagnostic: &Diagnostic) -> String {
    format!("{}:{}:{}", diagnostic.place.file, diagnostic.place.line, diagnostic.place.column)
}

#[track_caller]
pub fn assert_error(error: &Diagnostic, place: &str, words: &str) {
    assert!(at(error).starts_with(place) && error.message.contains(words), "wanted {place} {words:?}, got {error:#?}");
}
