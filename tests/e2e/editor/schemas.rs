//! `schemas/` follows the types. `REGLOW_UPDATE=1` writes it anew.

use std::fs;

use reglow_config::{Effect, Mesh, Project, schema};

use super::repository;

#[test]
fn the_schemas_are_current() {
    for (name, schema) in [("project", schema::<Project>()), ("effect", schema::<Effect>()), ("mesh", schema::<Mesh>())]
    {
        let path = repository(&format!("schemas/{name}.schema.json"));
        if std::env::var_os("REGLOW_UPDATE").is_some() {
            fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let shipped: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert!(shipped == schema, "{} is out of date: run this test with REGLOW_UPDATE=1", path.display());
    }
}
