//! Writing the window's camera and MIDI controls into the project file, around whatever else it holds.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use reglow_graph::Graph;
use reglow_protocol::{Diagnostic, Eye, Lens, MidiControl, MidiLink, Place};
use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::disk::{self, Replacement};
use crate::importer::Importer;
use crate::keys::assembly::Assembly;
use crate::keys::{FromValue, Key};

/// Makes `[camera]` give this view.
pub fn save_camera(graph: &Graph<Importer>, eye: &Eye) -> Result<(), Diagnostic> {
    edit(graph, "the camera was", "camera", |camera| {
        // The shortest text that gives the same 32 bits.
        let number = |number: f32| Value::from(number.to_string().parse::<f64>().unwrap_or_default());
        let point = |point: [f32; 3]| Value::from(Array::from_iter(point.map(number)));
        let (fov, height) = match eye.lens {
            Lens::Perspective { fov } => (Some(fov), None),
            Lens::Orthographic { height } => (None, Some(height)),
        };
        let is_upright = eye.up.to_array() == [0.0, 1.0, 0.0];
        set(camera, "position", Some(point(eye.position.into())));
        set(camera, "target", Some(point(eye.target.into())));
        set(camera, "up", (!is_upright).then(|| point(eye.up.into())));
        for (key, value) in [("fov", fov), ("height", height), ("near", Some(eye.near)), ("far", Some(eye.far))] {
            set(camera, key, value.map(number));
        }
    })
}

/// Adds, changes or, for `None`, removes entries of `[midi]`.
pub fn save_midi(graph: &Graph<Importer>, links: &BTreeMap<String, Option<MidiLink>>) -> Result<(), Diagnostic> {
    let entry = |MidiLink { control, channel, ends: [min, max] }: MidiLink| {
        let (key, number) = match control {
            MidiControl::Controller(number) => ("control", number),
            MidiControl::Note(number) => ("note", number),
        };
        let whole = [(key, Some(number)), ("channel", channel)].map(|(key, it)| Some((key, i64::from(it?).into())));
        let ends = [("min", min), ("max", max)].map(|(key, end)| Some((key, Value::from(end?))));
        Value::from(InlineTable::from_iter(whole.into_iter().chain(ends).flatten()))
    };
    edit(graph, "the MIDI controls were", "midi", |midi| {
        links.iter().for_each(|(name, link)| set(midi, name, link.map(entry)));
    })
}

/// A value that is replaced keeps its place and its comment.
fn set(table: &mut dyn TableLike, key: &str, value: Option<Value>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(mut new)) => {
            new.decor_mut().clone_from(old.decor());
            *old = new;
        }
        (None, Some(new)) => drop(table.insert(key, new.into())),
        (_, None) => drop(table.remove(key)),
    }
}

fn edit(
    graph: &Graph<Importer>,
    what: &str,
    key: &str,
    change: impl FnOnce(&mut dyn TableLike),
) -> Result<(), Diagnostic> {
    let Some(assembly) = graph.value(&Key::Scene).and_then(|value| Assembly::of(value)) else { return Ok(()) };
    let (folder, file) = (graph.rules().input().folder(), assembly.document.text.name.clone());
    let replacement = || {
        if assembly.is_implied {
            bail!("these files have no project file; `reglow init` starts one");
        }
        let (_, old) = disk::read(&folder.join(file.as_str()))?;
        let mut document: DocumentMut = old.parse().ok().context("the file has errors")?;
        let table = document.entry(key).or_insert_with(toml_edit::table).as_table_like_mut();
        change(table.with_context(|| format!("`{key}` is no table"))?);
        let mut new = document.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        Ok(Replacement { file: file.clone(), old, new })
    };
    let refusal =
        |error: anyhow::Error| Diagnostic::warning(Place::file(&file), format!("{what} not saved: {error:#}"));
    disk::replace_all(folder, &[replacement().map_err(refusal)?])
}
