//! `reglow init`.

use std::collections::BTreeSet;

use crate::harness::*;

#[test]
fn every_template_draws_a_picture_without_a_warning() {
    for template in ["glsl", "wgsl", "model", "shadertoy", "volume"] {
        let project = Project::empty();
        project.succeed(&["init", template, "new folder"]);
        assert_eq!(project.check(&["new folder"]).diagnostics, [], "{template}");
        assert!(BTreeSet::from_iter(project.render(&["new folder"]).pixels).len() > 200, "{template}");
    }
}

#[test]
fn one_file_in_the_way_stops_all_writing() {
    let project = Project::new(&[("reglow.toml", "# mine")]);
    let output = project.run(&["init"]);
    assert!(output.code == 1 && output.stderr.contains("`reglow.toml`"), "{}", output.stderr);
    assert_eq!(project.read("reglow.toml"), "# mine");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}
