//! The programs of a finished build, for the commands that describe or export them.

use std::sync::Arc;

use reglow_config::{Document, Effect};
use reglow_graph::Graph;
use reglow_protocol::{self as protocol, Diagnostic, FileName, MemoryFiles, ProgramId, State};
use reglow_shaders::{Compiled, Emitted, Flattened, ProgramSpec, Usage};
use rustc_hash::FxHashMap;

use crate::hosts::{Import, Packed};
use crate::importer::Importer;
use crate::keys::assembly::Assembly;
use crate::keys::program::{Surface, Variant, state};
use crate::keys::{FromValue, Key, Value};

/// A program of the project, with what it was made from.
#[derive(Clone, Debug)]
pub struct BuiltEffect {
    /// The effect or shader file, as the project names it. A file that is used in several ways comes once for each.
    pub file: FileName,
    pub id: ProgramId,
    pub spec: Arc<ProgramSpec>,
    pub compiled: Arc<Compiled>,
    /// Only under [`Scope::Exported`](crate::Scope::Exported).
    pub sources: Option<Arc<Vec<Flattened>>>,
    /// Only under that scope too.
    pub emitted: Option<Arc<Result<Emitted, Diagnostic>>>,
    /// The effect file, if it has one.
    pub document: Option<Arc<Document<Effect>>>,
    /// The name of the tool that its shader was written for.
    pub host: Option<&'static str>,
    /// `None` for a compute shader, and where the model's materials decide.
    pub state: Option<State>,
}

/// Every program that has been built, built-in ones included, in the order of their ids.
pub fn effects(graph: &Graph<Importer>) -> Vec<BuiltEffect> {
    fn value<T: FromValue>(graph: &Graph<Importer>, key: Key) -> Option<Arc<T>> {
        T::of(graph.value(&key)?).cloned()
    }
    let assembly = value::<Assembly>(graph, Key::Scene);
    let uses = assembly.iter().flat_map(|assembly| assembly.scene.effects());
    let states: FxHashMap<_, _> = uses.map(|used: &protocol::Effect| (&used.program, used.state)).collect();
    let built = graph.values().filter_map(|(key, built)| {
        let (Key::Program(key), Value::Compiled(compiled)) = (key, &**built) else { return None };
        if !key.features.is_empty() {
            return None;
        }
        let (id, document) = (key.id(), value::<Document<Effect>>(graph, Key::Effect(key.effect.clone())));
        let variant = Variant::of(&MemoryFiles::default(), key, document.as_deref());
        let hosted = variant.and_then(|variant| variant.find_in(&*value::<Import>(graph, variant.key())?));
        let of = |surface| state(key, document.as_ref().map(|document| &document.value), hosted.as_ref(), surface);
        let state = match (compiled.usage, states.get(&id)) {
            (Usage::Compute, _) => None,
            (_, Some(&state)) => state,
            (Usage::FullScreen, None) => of(Surface::Screen),
            (_, None) => of(Surface::Geometry),
        };
        let spec = value(graph, Key::Spec(key.clone()))?;
        let sources = value(graph, Key::Source(key.clone()));
        let host = hosted.map(|hosted| hosted.host);
        Some(BuiltEffect {
            sources,
            emitted: value(graph, Key::Emitted(key.clone())),
            host,
            file: key.effect.clone(),
            id,
            spec,
            compiled: compiled.clone(),
            document,
            state,
        })
    });
    let mut built: Vec<_> = built.collect();
    built.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    built
}

/// The project in a host's own format, if it has a table for one. Only under [`Scope::Exported`](crate::Scope::Exported).
pub fn packed(graph: &Graph<Importer>) -> Option<Arc<Packed>> {
    graph.values().find_map(|(_, value)| Packed::of(value).cloned())
}
