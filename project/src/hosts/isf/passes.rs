//! The header's `PASSES`, and ISF 1's `PERSISTENT_BUFFERS`.

use reglow_assets::{Look, StandIn};
use reglow_config::{Fault, Keyword, Length, Spanned, Target, Value, unknown};
use reglow_protocol::{Formula, TargetFormat};

use super::inputs::variable_at;
use crate::hosts::import::{Control, HostedEffect, Import};
use crate::hosts::json;
use crate::hosts::values::{list_at, reading_target, string, string_at};

const MAX_PASSES: usize = 64;

struct Buffer {
    name: String,
    target: Target,
    is_persistent: bool,
}

#[derive(Default)]
pub struct Passes {
    buffers: Vec<Buffer>,
    /// For each pass, the name of the buffer that it draws to.
    draws: Vec<Option<String>>,
}

pub fn read(header: &Value, controls: &[Control]) -> Result<Passes, Fault> {
    let (mut passes, listed) = (Passes::default(), list_at(header, "PASSES"));
    if let Some(extra) = listed.get(MAX_PASSES) {
        return Err(extra.span.fault(format!("this shader has more passes than the limit of {MAX_PASSES}")));
    }
    for pass in listed {
        let has_target = string_at(pass, "TARGET").is_some_and(|name| !name.is_empty());
        let name = has_target.then(|| variable_at(pass, "TARGET")).transpose()?.map(|name| name.value);
        if let Some(name) = name.as_ref().filter(|name| passes.targets().all(|known| known != *name)) {
            let in_version_1 = header.get("PERSISTENT_BUFFERS").and_then(|buffers| buffers.get(name));
            let is_listed = list_at(header, "PERSISTENT_BUFFERS").iter().any(|it| it.value == string(name));
            let is_marked = json::is_set(pass, "PERSISTENT") || json::is_set(pass, "persistent");
            let target = target(&Vec::from_iter([pass].into_iter().chain(in_version_1)), controls)?;
            let is_persistent = is_marked || is_listed || in_version_1.is_some();
            passes.buffers.push(Buffer { name: name.clone(), target, is_persistent });
        }
        passes.draws.push(name);
    }
    Ok(passes)
}

/// The target that these tables describe together.
fn target(tables: &[&Spanned<Value>], controls: &[Control]) -> Result<Target, Fault> {
    let side = |key: &str, whole: Formula| {
        let Some(written) = tables.iter().find_map(|table| table.get(key)) else { return Ok(Length(whole)) };
        let length = match &written.value {
            Value::String(text) => Length::parse(text).map_err(|message| written.span.fault(message))?,
            other => Length(Formula::Number(other.number().ok_or_else(|| written.unexpected("a formula"))?)),
        };
        let inputs = || controls.iter().map(|control| control.name.as_str());
        match length.0.params().into_iter().find(|name| inputs().all(|input| input != *name)) {
            Some(name) => Err(written.span.fault(unknown("input", name, inputs()))),
            None => Ok(length.clone()),
        }
    };
    let is_float = tables.iter().any(|table| json::is_set(table, "FLOAT"));
    let format = if is_float { TargetFormat::Rgba32f } else { TargetFormat::Rgba8 };
    let size = [side("WIDTH", Formula::Width)?, side("HEIGHT", Formula::Height)?];
    Ok(Target { format: Some(Keyword(format).into()), size: Some(size), ..Target::default() })
}

impl Passes {
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.buffers.iter().map(|buffer| buffer.name.as_str())
    }

    /// Gives the import a project, unless one pass that draws to the window is all there is.
    pub fn add_to(&self, import: &mut Import, effect: &HostedEffect) {
        if self.buffers.is_empty() && self.draws.len() <= 1 {
            return;
        }
        for (index, target) in self.draws.iter().enumerate() {
            let (mut effect, mut reads) = (effect.clone(), Vec::new());
            effect.set("PASSINDEX", Value::Integer(index as i64));
            for Buffer { name, is_persistent, .. } in &self.buffers {
                if *is_persistent || self.draws[..index].iter().flatten().any(|drawn| drawn == name) {
                    reads.push(reading_target(name, name));
                } else {
                    // A buffer that is not persistent starts each frame empty.
                    let empty = effect.add_media("empty", StandIn { look: Look::Solid([0; 4]), size: [1; 3] }, None);
                    effect.set(name, string(&empty));
                }
            }
            import.add_pass(&format!("pass {index}"), effect, target.as_deref()).uniforms.0 = reads;
        }
        if let Some(Some(last)) = self.draws.last() {
            import.show(last);
        }
        self.buffers.iter().for_each(|buffer| import.add_target(&buffer.name, buffer.target.clone()));
    }
}
