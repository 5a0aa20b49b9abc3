//! Targets: which there are, their formats, and whether each use of them can work.

use std::collections::BTreeMap;

use reglow_config::{Length, Span, Words, unknown};
use reglow_protocol::{
    Diagnostic, Formula, Item, Place, Resize, Scene, Target, TargetFormat, TargetSize, TextureClass,
};

use super::{Builder, Draft};
use crate::bind::TargetUse;

/// The format of a target that the shader declares as this storage texture.
fn storage_format(class: TextureClass) -> Option<TargetFormat> {
    let TextureClass::Storage { format, .. } = class else { return None };
    TargetFormat::WORDS.iter().filter_map(|word| TargetFormat::from_word(word)).find(|it| it.storage() == format)
}

fn size(sides: &[Length; 2]) -> TargetSize {
    match sides {
        [Length(Formula::Number(_)), Length(Formula::Number(_))] => {
            TargetSize::Pixels(sides.each_ref().map(|side| side.0.pixels([0; 2], &|_| None)))
        }
        _ => TargetSize::Pixels(sides.each_ref().map(|side| side.0.pixels([1280, 720], &|_| None))),
    }
}

/// What the passes do to a target.
struct Written {
    place: Place,
    /// The format that a writer implies.
    format: Option<TargetFormat>,
    resize: Resize,
}

impl Builder<'_> {
    pub(super) fn targets(&mut self, scene: &mut Scene, drafts: &mut [Draft]) {
        let written = self.written(scene, drafts);
        let undrawn = self.project.target.iter().filter(|(name, _)| !written.contains_key(name.as_str()));
        let mut declared = Vec::new();
        for (name, _) in undrawn {
            declared.push((
                name.to_string(),
                Written { place: self.text.place(name.span), format: None, resize: Resize::Stretch },
            ));
            // A program that is broken may be the one that writes it, and a host declares what its shaders read.
            if name.span != Span::default() && !drafts.iter().any(|draft| draft.is_spoilt) {
                self.diagnostics.push(self.text.warning(name.span.fault(format!("no pass draws to `{}`", name.value))));
            }
        }
        scene.targets = written.into_iter().chain(declared).map(|(name, written)| self.target(name, written)).collect();

        let has_broken_pass = drafts[scene.nodes.len()..].iter().any(|draft| draft.is_spoilt);
        for draft in drafts.iter_mut() {
            for read in std::mem::take(&mut draft.reads) {
                match scene.targets.get(&read.name) {
                    Some(target) => {
                        if let Some(error) = misfit(&read, target) {
                            let place = self.places.of(&Item::Target(read.name));
                            self.spoil(draft, error.with_trace("the target is set here", place));
                        }
                    }
                    None => {
                        let message = unknown("target", &read.name, scene.targets.keys().map(String::as_str));
                        let hint = match has_broken_pass {
                            true => "a pass that has errors of its own may be the one that writes it",
                            false => "a target exists once a pass draws to it, or `[target.NAME]` declares it",
                        };
                        self.spoil(draft, read.site.error(message).with_hint(hint));
                    }
                }
            }
        }
        self.match_outputs(scene, drafts);
    }

    fn written(&self, scene: &Scene, drafts: &[Draft]) -> BTreeMap<String, Written> {
        let mut written = BTreeMap::<String, Written>::new();
        let mut note = |name: &String, place: Place, format: Option<TargetFormat>, resize: Resize| {
            let target = written.entry(name.clone()).or_insert(Written { place, format, resize });
            target.format = target.format.or(format);
        };
        for read in drafts.iter().flat_map(|draft| &draft.reads) {
            if let TextureClass::Storage { write: true, .. } = read.class {
                note(&read.name, read.site.text.place(read.site.span), storage_format(read.class), Resize::Stretch);
            }
        }
        for (pass, draft) in scene.passes.iter().zip(&drafts[scene.nodes.len()..]) {
            for (name, &span) in pass.targets.iter().zip(&draft.draws) {
                note(name, self.text.place(span), draft.target_format, draft.target_resize);
            }
        }
        written
    }

    fn target(&mut self, name: String, written: Written) -> (String, Target) {
        let mut place = written.place;
        let mut target = Target::new(written.format.unwrap_or(TargetFormat::Rgba16f));
        target.resize = written.resize;
        if let Some((key, declared)) = self.project.target.iter().find(|(key, _)| key.value == name) {
            let pixels = declared.size.as_ref().map(size);
            place = self.text.place(declared.format.map_or(key.span, |format| format.span));
            target = Target {
                format: declared.format.map_or(target.format, |format| format.0),
                size: pixels.or(declared.scale.map(|scale| TargetSize::Scale(scale.0))).unwrap_or(target.size.clone()),
                samples: declared.samples.map_or(target.samples, |samples| samples.0),
                is_cube: declared.cube.unwrap_or(false),
                ..target
            };
        }
        self.places.0.insert(Item::Target(name.clone()), place);
        (name, target)
    }

    /// The outputs of one pass must be alike. Those that are not follow the first, so that the pass still draws.
    fn match_outputs(&mut self, scene: &mut Scene, drafts: &[Draft]) {
        for (pass, draft) in scene.passes.iter().zip(&drafts[scene.nodes.len()..]) {
            let Some(first) = pass.targets.first() else { continue };
            let shape = (scene.targets[first].size.clone(), scene.targets[first].samples);
            for (name, &span) in pass.targets.iter().zip::<&[Span]>(&draft.draws) {
                if let Some(target) =
                    scene.targets.get_mut(name).filter(|it| (&it.size, it.samples) != (&shape.0, shape.1))
                {
                    (target.size, target.samples) = shape.clone();
                    let message =
                        format!("`{name}` and `{first}` are drawn together, so they need the same size and samples");
                    self.diagnostics.push(self.site(span).error(message));
                }
            }
        }
    }
}

fn misfit(read: &TargetUse, target: &Target) -> Option<Diagnostic> {
    let name = &read.name;
    let message = match read.class {
        _ if read.is_cube && !target.is_cube => {
            format!("the shader declares a cube map, but `{name}` has no `cube = true`")
        }
        _ if target.is_cube && !read.is_cube => format!("`{name}` is a cube, but the shader declares a 2D texture"),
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
    Some(read.site.error(message))
}
