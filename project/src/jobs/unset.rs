//! Warnings about what a program reads and nothing sets, each with its likely cure.

use std::collections::BTreeMap;

use reglow_config::nearest;
use reglow_graph::Pending;
use reglow_protocol::{Builtin, Diagnostic, Outcome, Place, Scalar, Uniform, name_words};
use reglow_shaders::{Compiled, is_builtin};
use strum::IntoEnumIterator;

use crate::keys::check::{Unset, UnsetName};
use crate::keys::program::ProgramKey;
use crate::keys::{Context, Key, Value};

pub fn warn(context: &Context, key: &ProgramKey, names: &[UnsetName]) -> Result<Outcome<Value>, Pending> {
    let compiled = Key::Program(key.clone()).need::<Compiled>(context)?;
    // The items of an array of structs share a declaration, and so a warning.
    let mut by_place = BTreeMap::<Place, (&UnsetName, usize)>::new();
    for unset in names {
        let declared = compiled.as_ref().and_then(|compiled| compiled.declarations.get(&unset.name));
        let place = declared.filter(|place| !is_builtin(&place.file)).cloned();
        by_place.entry(place.unwrap_or_else(|| Place::file(&key.effect))).or_insert((unset, 0)).1 += 1;
    }
    let warning = |(place, (UnsetName { name, kind, user, cure }, count)): (Place, (&UnsetName, usize))| {
        let (stand_in, example) = match kind {
            Unset::Uniform => ("is zero", "a number or a list"),
            Unset::Texture => ("is black", "an image file or `{ target = \"…\" }`"),
            Unset::Buffer => ("holds zeros", "`{ buffer = \"…\" }`"),
        };
        let uniform = compiled.as_ref().and_then(|compiled| compiled.program.uniforms_named(name).first().copied());
        let builtin = uniform.and_then(likely_builtin).map(|it| format!("{{ builtin = \"{}\" }}", <&str>::from(it)));
        let mut hint = match cure.clone().or(builtin) {
            Some(value) => format!("it may need `{name} = {value}` in the `uniforms` of `{user}`"),
            None => format!("set it to {example} in the `uniforms` of `{user}`"),
        };
        if let Some(meant) = uniform.and_then(|_| misspelt_builtin(name)) {
            hint = format!("did you mean `{meant}`, which Reglow sets? Otherwise, {hint}");
        }
        let name = if count > 1 { format!("`{name}` (and {} more)", count - 1) } else { format!("`{name}`") };
        Diagnostic::warning(place, format!("{name} is used but not set, so it {stand_in}")).with_hint(hint)
    };
    Ok(Outcome { value: None, diagnostics: by_place.into_iter().map(warning).collect() })
}

/// One of Reglow's own names that differs from `name` by a slip, and not by a whole word.
fn misspelt_builtin(name: &str) -> Option<&'static str> {
    let known = Builtin::iter().flat_map(Builtin::uniform_names).copied();
    let letters = |name: &str| {
        let mut letters = Vec::from_iter(name.to_lowercase().chars());
        letters.sort_unstable();
        letters
    };
    let is_slip = |known: &&str| {
        let (known, given) = (letters(known), letters(name));
        known.len().abs_diff(given.len()) <= 1 && known.iter().filter(|it| !given.contains(it)).count() <= 1
    };
    nearest(name, known.filter(is_slip))
}

/// A looser guess than [`Builtin::for_common_name`], good enough for a hint but not for a value.
fn likely_builtin(uniform: &Uniform) -> Option<Builtin> {
    let words = name_words(&uniform.name.replace('.', "_"));
    let has = |starts: &[&str]| words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    let is_inverse = has(&["inv"]);
    let parts = (
        has(&["model", "world", "object", "mv"]),
        has(&["view", "cam", "eye", "mv", "vp"]),
        has(&["proj", "persp", "clip", "mvp", "vp"]),
    );
    let pick = |plain, inverse| Some(if is_inverse { inverse } else { plain });
    match (uniform.columns, uniform.rows, uniform.items) {
        (4, 4, Some(_)) if has(&["bone", "joint", "skin"]) => Some(Builtin::Joints),
        (_, _, Some(_)) => None,
        (3 | 4, _, _) if has(&["normal"]) => {
            Some(if parts.0 && !parts.1 { Builtin::WorldNormal } else { Builtin::Normal })
        }
        (4, 4, _) => match parts {
            (true, false, false) => pick(Builtin::Model, Builtin::InverseModel),
            (false, true, false) => pick(Builtin::View, Builtin::InverseView),
            (false, false, true) => pick(Builtin::Projection, Builtin::InverseProjection),
            (true, true, false) => pick(Builtin::ModelView, Builtin::InverseModelView),
            (false, true, true) => pick(Builtin::ViewProjection, Builtin::InverseViewProjection),
            (true, _, true) => pick(Builtin::ModelViewProjection, Builtin::InverseModelViewProjection),
            (false, false, false) => has(&["transform", "matrix"]).then_some(Builtin::ModelViewProjection),
        },
        (1, 3 | 4, _) if has(&["cam", "eye", "viewer"]) => Some(Builtin::CameraPosition),
        (1, 2..=4, _) if has(&["mouse", "pointer", "cursor"]) => Some(Builtin::Mouse),
        (1, 2 | 3, _) if has(&["res", "screen", "viewport", "window"]) => Some(Builtin::Resolution),
        (1, 1, _) if has(&["frame"]) => Some(Builtin::Frame),
        (1, 1, _) if uniform.scalar == Scalar::Float && has(&["delta", "dt"]) => Some(Builtin::Delta),
        (1, 1, _) if uniform.scalar == Scalar::Float && has(&["time", "elapsed", "seconds", "clock"]) => {
            Some(Builtin::Time)
        }
        _ => None,
    }
}
