//! From tabs to ordinary passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Document, Either, Keyword, Length, Pass, Project, Shadertoy, Spanned, Tab, Target, Uniforms};
use reglow_protocol::{Diagnostic, FileName, Language, TargetFormat};
use reglow_shaders::FileType;
use reglow_syntax::Lexer;

use super::channel::{self, Channels};
use super::wrapper::{self, CHANNELS, Entry};
use crate::hosts::host::Disk;
use crate::hosts::import::Import;
use crate::hosts::values::{builtin, string_at};

const CUBE_SIDE: u32 = 1024;

/// The code of an export's tabs, by the names that its [`Shadertoy`] has for them.
pub type Embedded = BTreeMap<FileName, Arc<str>>;

pub fn expand_section(disk: Disk, document: &Document<Project>, import: &mut Import) -> Result<(), Diagnostic> {
    let mut project = document.value.clone();
    let (toy, own_passes) = (project.shadertoy.take().unwrap_or_default(), std::mem::take(&mut project.pass));
    (import.text, import.project) = (document.text.clone(), Some(project));
    add_tabs(disk, &toy, None, import);

    let project = import.project.get_or_insert_default();
    if own_passes.is_empty() && !project.pass.is_empty() && !project.node.is_empty() {
        let (nodes, clear) = (Some(Either::Short("all".to_owned().into())), Some(Either::Short(false).into()));
        project.pass.push(Pass { nodes, clear, ..Pass::default() }.into());
    }
    for tab in &mut project.pass {
        tab.value.name.take_if(|name| own_passes.iter().any(|own| own.name.as_deref() == Some(&name.value)));
    }
    project.pass.extend(own_passes);
    let mut unwritten = Vec::new();
    project.pass.iter_mut().for_each(|pass| spell_out_tabs(&mut pass.value.uniforms, &mut unwritten));
    unwritten.iter().for_each(|name| declare(project, name));
    Ok(())
}

/// Lets any pass read a tab's target by its bare name, and notes the ones that are read.
fn spell_out_tabs(uniforms: &mut Uniforms, read: &mut Vec<String>) {
    for (_, value) in &mut uniforms.0 {
        let texture = channel::as_table(value);
        if let Some(name) = string_at(&texture, "target").filter(|name| channel::is_tab(name)) {
            read.push(name.to_owned());
            *value = texture;
        }
    }
}

/// Adds a pass for each tab that holds code.
pub fn add_tabs(disk: Disk, toy: &Shadertoy, embedded: Option<&Embedded>, import: &mut Import) {
    import.given.sound |= import.project.as_ref().is_some_and(|project| project.sound.is_some());
    let code_of = |file: &FileName| match embedded {
        Some(tabs) => tabs.get(file).map(|code| code.to_string()),
        None => disk.text(file),
    };
    for (tab, target) in toy.tabs() {
        let file = disk.files.resolve(&import.text.folder, &tab.shader);
        // Some shaders have their `mainSound` in the Common tab, so that the picture can call it too.
        let common = toy.common.as_ref().filter(|_| target == Some(Shadertoy::SOUND));
        let common = common.and_then(|name| code_of(&disk.files.resolve(&import.text.folder, name)));
        let common = common.filter(|code| Lexer::new(code, Language::Glsl).any(|token| token.text == "mainSound"));
        let code = common.or_else(|| code_of(&file));
        if code.as_ref().is_some_and(|code| Lexer::new(code, Language::Glsl).next().is_none()) {
            continue;
        }
        if let Some(extra) = tab.channels.get(CHANNELS) {
            import.diagnostics.push(import.text.error(extra.span.fault("a tab has four channels")));
        }
        let mut effect = wrapper::effect(&file);
        effect.effect.shader = Some(tab.shader.clone());
        effect.common.clone_from(&toy.common);
        if let Some(tabs) = embedded {
            let is_needed = |name: &FileName| *name == file || toy.common.iter().any(|it| it.value == name.as_str());
            effect.texts.extend(tabs.iter().filter(|(name, _)| is_needed(name)).map(|(a, b)| (a.clone(), b.clone())));
            effect.is_self_contained = true;
            effect.optional.extend((0..CHANNELS).map(|index| format!("iChannel{index}")));
        }
        let mut channels = Channels {
            disk,
            text: &import.text,
            is_export: embedded.is_some(),
            given: import.given,
            effect: &mut effect,
        };
        let bound = tab.channels.iter().take(CHANNELS).enumerate();
        let samplers = Vec::from_iter(bound.map(|(index, channel)| channels.bind(index, channel)));
        let entry = match target {
            Some(Shadertoy::CUBE) => Entry::Cubemap,
            Some(Shadertoy::SOUND) => {
                effect.set(wrapper::SOUND_BLOCK, builtin("frame"));
                import.add_target(Shadertoy::SOUND, Target { sound: Some(true), ..Target::default() });
                Entry::sound(&code.unwrap_or_default())
            }
            _ => Entry::Image,
        };
        if FileType::of(&file).is_none_or(|file_type| file_type.language == Language::Glsl) {
            effect.wrappers.insert(file, wrapper::wrapper(entry, &samplers));
        }

        let textures = effect.effect.uniforms.iter().filter_map(|(_, texture)| string_at(texture, "target"));
        let project = import.project.get_or_insert_default();
        textures.chain(target).filter(|name| channel::is_tab(name)).for_each(|name| declare(project, name));
        import.add_pass(target.unwrap_or("image"), effect, target).uniforms.clone_from(&tab.uniforms);
        place_last_pass(import, tab);
    }
}

fn place_last_pass(import: &mut Import, tab: &Spanned<Tab>) {
    if let Some(pass) = import.project.as_mut().and_then(|project| project.pass.last_mut()) {
        pass.span = tab.span;
        pass.value.effect.iter_mut().for_each(|name| name.span = tab.shader.span);
    }
}

/// A tab's target exists, and holds zeros, even while the tab has no code.
fn declare(project: &mut Project, name: &str) {
    let targets = &mut project.target.0;
    let index = targets.iter().position(|(declared, _)| declared.value == name).unwrap_or(targets.len());
    if index == targets.len() {
        targets.push((name.to_owned().into(), Target::default()));
    }
    if name == Shadertoy::CUBE {
        let cube = &mut targets[index].1;
        cube.cube = Some(true);
        cube.format.get_or_insert(Keyword(TargetFormat::Rgba16f).into());
        cube.size.get_or_insert([CUBE_SIDE; 2].map(Length::pixels));
    }
}
