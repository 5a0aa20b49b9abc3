//! The library for GLSL, which is translated from the WGSL files when a shader first asks for it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use naga::{AddressSpace, Span, StorageAccess, TypeInner};

use super::printer::Printer;

/// The includes that have a GLSL twin. The others have parts that macros switch on, which one translation cannot keep.
pub const TWINS: [&str; 12] = [
    "reglow/blur.glsl",
    "reglow/brdf.glsl",
    "reglow/camera.glsl",
    "reglow/color.glsl",
    "reglow/environment.glsl",
    "reglow/lights.glsl",
    "reglow/material.glsl",
    "reglow/mesh.glsl",
    "reglow/output.glsl",
    "reglow/shade.glsl",
    "reglow/surface.glsl",
    "reglow/vertex.glsl",
];

const HEADER: &str = "#pragma once\n#ifdef GL_ES\nprecision highp float;\nprecision highp int;\n#endif\n";

pub fn text(path: &str) -> Option<&'static str> {
    static TEXTS: LazyLock<BTreeMap<&str, String>> = LazyLock::new(translate);
    TWINS.contains(&path).then(|| TEXTS[path].as_str())
}

fn translate() -> BTreeMap<&'static str, String> {
    // WGSL's declarations may come in any order, so all the files make one module.
    let (mut whole, mut starts, mut texts) = (String::new(), Vec::new(), BTreeMap::new());
    for path in TWINS {
        let source = super::stored_text(&path.replace(".glsl", ".wgsl")).expect("each twin has its original");
        let (includes, code): (Vec<_>, Vec<_>) = source.lines().partition(|line| line.starts_with("#include"));
        let includes = String::from_iter(includes.into_iter().map(|line| line.replace(".wgsl", ".glsl") + "\n"));
        texts.insert(path, format!("{}\n\n{HEADER}{includes}", code[0]));
        starts.push(whole.len());
        whole.extend(code.into_iter().flat_map(|line| [line, "\n"]));
    }
    let module = naga::front::wgsl::parse_str(&whole).expect("the library is valid WGSL");
    let info = crate::wgsl::validate(&module).expect("the library is valid WGSL");
    let printer = Printer::new(&module, &info);
    let mut add = |span: Span, declaration: String| {
        let start = span.to_range().map_or(0, |range| range.start);
        let above = whole[..start].rsplit('\n').skip(1).take_while(|line| line.starts_with("//"));
        let comment = String::from_iter(Vec::from_iter(above).into_iter().rev().flat_map(|line| [line, "\n"]));
        let path = TWINS[starts.partition_point(|&first| first <= start) - 1];
        texts.entry(path).and_modify(|text| *text += &format!("\n{comment}{declaration}\n"));
    };

    for (handle, ty) in module.types.iter() {
        if let (Some(name), TypeInner::Struct { members, .. }) = (&ty.name, &ty.inner) {
            let member = |it: &naga::StructMember| {
                format!("    {} {};\n", printer.ty(it.ty), it.name.as_deref().unwrap_or_default())
            };
            add(
                module.types.get_span(handle),
                format!("struct {name} {{\n{}}};", String::from_iter(members.iter().map(member))),
            );
        }
    }
    for (handle, constant) in module.constants.iter() {
        let Some(name) = &constant.name else { continue };
        add(
            module.constants.get_span(handle),
            format!("const {} {name} = {};", printer.ty(constant.ty), printer.constant(constant.init)),
        );
    }
    for (handle, global) in module.global_variables.iter() {
        let name = global.name.as_deref().unwrap_or_default();
        let declaration = match (global.space, &module.types[global.ty].inner) {
            (_, TypeInner::Sampler { .. }) => continue,
            (AddressSpace::Storage { access: StorageAccess::LOAD }, &TypeInner::Array { base, .. }) => {
                format!("layout(std430) readonly buffer {name}_block {{ {} {name}[]; }};", printer.ty(base))
            }
            _ => format!("uniform {} {name};", printer.ty(global.ty)),
        };
        add(module.global_variables.get_span(handle), declaration);
    }
    for (handle, _) in module.functions.iter() {
        add(module.functions.get_span(handle), printer.function(handle));
    }
    texts
}
