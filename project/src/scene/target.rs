//! Targets: which there are, their formats, and whether each use of them can work.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{self as config, Length, Span, Spanned, Words, unknown};
use reglow_protocol::{
    Diagnostic, Dimension, Formula, Pass, Place, Resize, SOUND_TARGET_SIZE, Scalar, Target, TargetFormat, TargetSize,
    TextureClass,
};

use super::resolver::Resolver;
use crate::bind::TargetUse;
use crate::keys::assembly::Record;

/// Each target, with the place that decides its format.
pub type Targets = BTreeMap<String, (Target, Place)>;

/// A pass as the project has it, as the scene has it, and its record.
pub type PassViews<'a> = (&'a Spanned<config::Pass>, &'a Pass, &'a Record);

/// The format of a target that the shader declares as this storage texture.
fn storage_format(class: TextureClass) -> Option<TargetFormat> {
    let TextureClass::Storage { format, .. } = class else { return None };
    TargetFormat::WORDS.iter().filter_map(|word| TargetFormat::from_word(word)).find(|it| it.storage() == format)
}

/// A size without a formula is known before there is a window.
fn size(sides: &[Length; 2]) -> TargetSize {
    match sides {
        [Length(Formula::Number(_)), Length(Formula::Number(_))] => {
            TargetSize::Pixels(sides.each_ref().map(|side| side.0.pixels([0; 2], &|_| None)))
        }
        _ => TargetSize::Formula(Box::new(sides.clone().map(|side| side.0))),
    }
}

/// What the passes do to a target.
struct Written {
    place: Place,
    /// The format that a writer implies.
    format: Option<TargetFormat>,
    resize: Resize,
}

/// The targets that something draws to or that the project declares.
pub fn find_targets(resolver: &mut Resolver, nodes: &[Arc<Record>], passes: &[PassViews]) -> Targets {
    let text = resolver.text;
    let records = || nodes.iter().map(Arc::as_ref).chain(passes.iter().map(|(.., record)| *record));
    let mut written = BTreeMap::<String, Written>::new();
    let mut note = |name: &String, place: Place, format: Option<TargetFormat>, resize: Resize| {
        let target = written.entry(name.clone()).or_insert(Written { place, format, resize });
        target.format = target.format.or(format);
    };
    for read in records().flat_map(|record| &record.reads) {
        if let TextureClass::Storage { write: true, .. } = read.class {
            note(&read.name, read.site.place(text), storage_format(read.class), Resize::Stretch);
        }
    }
    for (source, _, record) in passes.iter().filter(|(_, pass, _)| !pass.targets.is_empty()) {
        for name in source.targets() {
            note(name, text.place(name.span), record.target_format, record.target_resize);
        }
    }
    for (name, _) in resolver.project.target.iter() {
        written.entry(name.to_string()).or_insert_with(|| {
            // A program that is broken may be the one that writes it, and a host declares what its shaders read.
            if name.span != Span::default() && !records().any(|record| record.is_broken) {
                resolver.diagnostics.push(text.warning(name.span.fault(format!("no pass draws to `{}`", name.value))));
            }
            Written { place: text.place(name.span), format: None, resize: Resize::Stretch }
        });
    }
    let mut targets: Targets =
        written.into_iter().map(|(name, it)| (name.clone(), target(resolver, &name, it))).collect();
    match_outputs(resolver, &mut targets, passes);
    for name in passes.iter().filter_map(|(source, ..)| source.cover.as_ref()) {
        if !targets.contains_key(name.as_str()) {
            let message = unknown("target", name, targets.keys().map(String::as_str));
            resolver.diagnostics.push(text.error(name.span.fault(message)));
        }
    }
    targets
}

fn target(resolver: &Resolver, name: &str, written: Written) -> (Target, Place) {
    let target = Target { resize: written.resize, ..Target::new(written.format.unwrap_or(TargetFormat::Rgba16f)) };
    let Some((key, declared)) = resolver.project.target.iter().find(|(key, _)| key.value == name) else {
        return (target, written.place);
    };
    if declared.sound == Some(true) {
        let sound =
            Target { size: TargetSize::Pixels(SOUND_TARGET_SIZE), is_sound: true, ..Target::new(TargetFormat::Rg32f) };
        return (sound, resolver.text.place(key.span));
    }
    let pixels = declared.size.as_ref().map(size);
    let target = Target {
        format: declared.format.map_or(target.format, |format| format.0),
        size: pixels.or(declared.scale.map(|scale| TargetSize::Scale(scale.0))).unwrap_or(target.size.clone()),
        samples: declared.samples.map_or(target.samples, |samples| samples.0),
        is_cube: declared.cube.unwrap_or(false),
        layers: declared.layers.map_or(0, |layers| layers.0),
        slices: declared.slices.map_or(0, |slices| slices.0),
        ..target
    };
    (target, resolver.text.place(declared.format.map_or(key.span, |format| format.span)))
}

/// The outputs of one pass must be alike. Those that are not follow the first, so that the pass still draws.
fn match_outputs(resolver: &mut Resolver, targets: &mut Targets, passes: &[PassViews]) {
    for (source, pass, _) in passes {
        let Some(first) = pass.targets.first() else { continue };
        let model = targets[first].0.clone();
        for name in source.targets() {
            if let Some((target, _)) = targets.get_mut(name.as_str())
                && (&target.size, target.samples) != (&model.size, model.samples)
            {
                target.size.clone_from(&model.size);
                target.samples = model.samples;
                let message = format!(
                    "`{}` and `{first}` are drawn together, so they need the same size and samples",
                    name.value
                );
                resolver.diagnostics.push(resolver.text.error(name.span.fault(message)));
            }
        }
    }
}

/// Marks a node or pass as broken if it reads a target that does not exist, or in a way that the target does not allow.
pub fn check_reads(resolver: &Resolver, targets: &Targets, record: &mut Arc<Record>, has_broken_pass: bool) {
    let error = |read: &TargetUse| -> Option<Diagnostic> {
        let Some((target, place)) = targets.get(&read.name) else {
            let message = unknown("target", &read.name, targets.keys().map(String::as_str));
            return Some(read.site.error(resolver.text, message).with_hint(match has_broken_pass {
                true => "a pass that has errors of its own may be the one that writes it",
                false => "a target exists once a pass draws to it, or `[target.NAME]` declares it",
            }));
        };
        Some(read.site.error(resolver.text, misfit(read, target)?).with_trace("the target is set here", place.clone()))
    };
    for error in Vec::from_iter(record.reads.iter().filter_map(error)) {
        Arc::make_mut(record).fail(error);
    }
}

fn misfit(read: &TargetUse, target: &Target) -> Option<String> {
    let name = &read.name;
    let (shape, what) = match target {
        Target { is_cube: true, .. } => (Dimension::Cube, "a cube"),
        Target { layers: 1.., .. } => (Dimension::D2Array, "an array"),
        Target { slices: 1.., .. } => (Dimension::D3, "a 3D texture"),
        _ => (Dimension::D2, "flat"),
    };
    // No storage texture is a cube, so a shader writes the faces as six layers.
    let is_faces =
        target.is_cube && read.dimension == Dimension::D2Array && matches!(read.class, TextureClass::Storage { .. });
    let message = match read.class {
        _ if read.dimension != shape && !read.is_depth && !is_faces => match read.dimension {
            Dimension::Cube => format!("the shader declares a cube map, but `{name}` has no `cube = true`"),
            Dimension::D2Array => format!("the shader declares an array, but `{name}` has no `layers`"),
            Dimension::D3 => format!("the shader declares a 3D texture, but `{name}` has no `slices`"),
            _ => format!("`{name}` is {what}, but the shader declares a 2D texture"),
        },
        TextureClass::Sampled { scalar, .. } if scalar != target.format.scalar() && !read.is_depth => {
            let numbers = |scalar| match scalar {
                Scalar::Float => "floats",
                Scalar::Int => "signed integers",
                _ => "unsigned integers",
            };
            let (held, declared) = (numbers(target.format.scalar()), numbers(scalar));
            format!(
                "`{name}` has the format \"{}\" of {held}, but the shader declares a texture of {declared}",
                target.format
            )
        }
        TextureClass::Storage { .. } if target.samples > 1 => {
            format!("`{name}` has `samples`, so it is no storage texture")
        }
        TextureClass::Storage { format, .. } if format != target.format.storage() => {
            let declared = format!("{format:?}").to_lowercase();
            let advice =
                storage_format(read.class).map_or("no target has that format".into(), |it| format!("that is \"{it}\""));
            format!("`{name}` has the format \"{}\", but the shader declares `{declared}`; {advice}", target.format)
        }
        TextureClass::Sampled { multisampled: true, .. } | TextureClass::Depth { multisampled: true }
            if target.samples == 1 =>
        {
            format!("the shader declares a multisampled texture, but `{name}` has no `samples`")
        }
        _ => return None,
    };
    Some(message)
}
