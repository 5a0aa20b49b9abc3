//! OpenGL's GLSL to naga: glslang compiles it, in a worker process, and [`lower`] rebuilds the result for WebGPU.

mod dialect;
mod explain;
mod front_end;
mod glslang;
mod log;
mod lower;
mod repair;
mod source;
#[cfg(test)]
mod tests;
mod unset;
mod worker;

use std::any::Any;

use naga::ShaderStage;
use reglow_protocol::{Diagnostic, Outcome, Place, Severity, panic_text};
use serde::{Deserialize, Serialize};

pub use self::dialect::predefined;
use self::explain::Message;
pub(crate) use self::front_end::Glsl;
use self::source::Shader;
pub use self::worker::serve_if_worker;
use crate::{Expanded, Unit, Version};

pub fn compile(expanded: &Expanded, stage: ShaderStage) -> Outcome<Unit> {
    compile_to(lower::Layout::Compact, expanded, stage)
}

fn compile_to(layout: lower::Layout, expanded: &Expanded, stage: ShaderStage) -> Outcome<Unit> {
    let _span = tracing::info_span!("glsl", file = %expanded.file()).entered();
    let (text, epilogue) = expanded.text.split_at(expanded.epilogue_start);
    let job = Job {
        text: text.into(),
        epilogue: epilogue.into(),
        entry_error: expanded.entry_error.clone(),
        version: expanded.version,
        assumed: expanded.assumed,
        stage,
        layout,
    };
    let Reply { unit, messages } = worker::run(&job).unwrap_or_else(|fate| {
        Reply::failed(Message::error(None, format!("the GLSL compiler {fate}")).hint("look at what you changed last"))
    });
    let diagnostic = |Message { severity, range, text, hint, note }| {
        let mut diagnostic = match range {
            Some(range) => expanded.error(range, text),
            None => Diagnostic::error(Place::file(expanded.file()), text),
        };
        diagnostic.trace.extend(note.map(|(label, range)| (label, expanded.place(range))));
        Diagnostic { severity, hint, ..diagnostic }
    };
    Outcome { value: unit, diagnostics: messages.into_iter().map(diagnostic).collect() }
}

#[derive(Serialize, Deserialize)]
struct Job {
    text: String,
    epilogue: String,
    entry_error: Option<String>,
    version: Option<Version>,
    assumed: Option<Version>,
    stage: ShaderStage,
    layout: lower::Layout,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    unit: Option<Unit>,
    messages: Vec<Message>,
}

impl Reply {
    fn failed(message: Message) -> Self {
        Self { unit: None, messages: vec![message] }
    }

    fn panicked(panic: Box<dyn Any + Send>) -> Self {
        Self::failed(Message::error(None, format!("Reglow failed on this shader: {}", panic_text(&*panic))))
    }
}

impl Job {
    fn run(&self) -> Reply {
        let shader = Shader {
            epilogue: &self.epilogue,
            entry_error: self.entry_error.as_deref(),
            assumed: self.assumed,
            ..Shader::new(&self.text, self.version, self.stage)
        };
        let lowered = repair::compile(&shader).map_err(|errors| shader.explain(&errors)).and_then(|(words, source)| {
            lower::lower(&words, (self.stage, self.layout), shader.text, &source.line_origins())
                .map_err(|fault| vec![shader.unsupported(fault, &source)])
        });
        match lowered {
            Ok(lower::Lowered { unit, narrowed }) => {
                let messages = narrowed.then(|| {
                    let word = ["double", "dvec2", "dvec3", "dvec4"].into_iter().find_map(|name| shader.find(name));
                    let message = Message::error(word, "WebGPU has no `double`, so this is computed as `float`");
                    Message { severity: Severity::Warning, ..message }
                });
                Reply { unit: Some(unit), messages: Vec::from_iter(messages) }
            }
            Err(messages) => Reply { unit: None, messages },
        }
    }
}
