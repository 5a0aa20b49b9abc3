use naga::ShaderStage;
use reglow_shaders::{Compiler, Flattened};

use crate::fixture::*;

fn export(fixture: &Fixture) -> Vec<Flattened> {
    Compiler::default().export(&fixture.files, &fixture.spec).value.unwrap()
}

#[test]
fn flattened_wgsl_stands_alone() {
    let library = "// Credit stays.\r\n@group(2) @binding(5) var<uniform> k: f32;\r\noverride N = 1.0;";
    let main = format!("#include \"lib\"\n{}", returning("vec4f(k * N * GAIN)"));
    let fixture = project(&[("a.wgsl", &main), ("lib", library)]).define("GAIN", "2").define("N", "3");
    let [flat] = &export(&fixture)[..] else { panic!("there is one file") };
    assert!(flat.source.starts_with("// Credit stays.\n") && !flat.source.contains('#'));
    assert_eq!(flat.entries, [(ShaderStage::Fragment, "fs".into())]);
    assert_eq!(flat.bindings.iter().map(|it| (&*it.name, it.group, it.binding)).collect::<Vec<_>>(), [("k", 2, 5)]);
    assert!(wgsl(&flat.source).compiled().program.has_same_code(&fixture.compiled().program));
}

#[test]
fn flattened_glsl_stands_alone() {
    let main = format!("// Above.\n{ES300}#include \"lib\"\nout vec4 o; void main() {{ o = C * GAIN; }}");
    let fixture = project(&[("a.frag", &main), ("lib", "#define C \\\n vec4(1) // white")]).define("GAIN", "2.0");
    let [flat] = &export(&fixture)[..] else { panic!("there is one file") };
    assert!(flat.source.starts_with("#version 300 es\n"));
    assert!(project(&[("a.frag", &flat.source)]).compiled().program.has_same_code(&fixture.compiled().program));
}

#[test]
fn two_wgsl_files_become_one_unless_their_names_clash() {
    let vertex = "#include \"lib\"\n@vertex fn vs() -> @builtin(position) vec4f { return ONE; }";
    for (name, files) in [("fs", 1), ("vs", 2)] {
        let fragment = format!("#include \"lib\"\n@fragment fn {name}() -> @location(0) vec4f {{ return ONE; }}");
        let fixture = project(&[("a.wgsl", &fragment), ("lib", "const ONE = vec4f(1);")]).with_vertex("v.wgsl", vertex);
        let exported = export(&fixture);
        assert_eq!((exported.len(), exported.iter().flat_map(|file| &file.entries).count()), (files, 2));
    }
}
