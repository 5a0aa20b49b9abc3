//! An effect's uniforms, attributes and state.

use reglow_project::BuiltEffect;
use reglow_protocol::{POINT_CORNERS, ResourceKind, Stage, TARGET_SIZE};
use serde_json::{Value, json};

use super::Sheet;
use crate::export::describe::{self, with};

pub fn sheet(effect: &BuiltEffect) -> Sheet {
    let (compiled, described) = (&effect.compiled, describe::effect(effect));
    // What a stage that Reglow adds reads is not the author's concern.
    let own = || compiled.program.stages().filter(|stage| !describe::is_added(effect, stage));
    let declared = |mut rows: Vec<Value>| {
        let mut seen = std::collections::BTreeSet::new();
        rows.retain(|row| seen.insert(row["name"].to_string()));
        Vec::from_iter(rows.into_iter().map(|row| {
            let name = row["name"].as_str().unwrap_or_default();
            let place = compiled.declarations.get(name).map(|place| format!("{}:{}", place.file, place.line));
            let more = json!({ "declared": place, "value": described["values"][name] });
            with(row, more)
        }))
    };
    let uniforms = own()
        .flat_map(Stage::uniforms)
        .filter(|it| ![TARGET_SIZE, POINT_CORNERS].contains(&it.name.as_str()))
        .map(describe::uniform);
    let resources = own().flat_map(|stage| &stage.resources);
    let resources =
        resources.filter(|it| !matches!(it.kind, ResourceKind::Block { .. } | ResourceKind::Sampler { .. }));
    let stages = describe::stages(&compiled.program).map(
        |(kind, stage)| json!({ "stage": kind, "language": describe::language(stage.language), "file": stage.file }),
    );
    let facts = ["file", "usage", "defines", "workgroup_size", "outputs", "state"];
    (facts
        .into_iter()
        .fold(Sheet::default().fact("kind", "effect"), |sheet, key| sheet.fact(key, described[key].clone())))
    .fact("unused", compiled.unused.clone())
    .table("stages", &["stage", "language", "file"], stages)
    .table(
        "attributes",
        &["name", "location", "semantic"],
        described["attributes"].as_array().cloned().unwrap_or_default(),
    )
    .table(
        "uniforms",
        &["name", "type", "supplied", "default", "value", "range", "declared"],
        declared(uniforms.collect()),
    )
    .table(
        "resources",
        &["name", "kind", "dimension", "sample_type", "format", "bytes", "writable", "supplied", "value", "declared"],
        declared(resources.map(describe::resource).collect()),
    )
}
