//! compute.toys, where a shader is a series of WGSL compute entry points that store to a `screen`.

mod directives;
mod library;
mod settings;

use reglow_config::{Buffer, Either, EntryPoints, Keyword, Length, Spanned, Target, Text, Value, Whole};
use reglow_protocol::{Diagnostic, Filter, Language, Sampling, TargetFormat, Wrap};
use reglow_shaders::Wrapper;
use reglow_syntax::{DeclarationKind, Lexer, Outline, mentions};

use self::directives::{Directives, Runs};
use self::library::STRING_MAX_LEN;
use self::settings::Settings;
use super::host::{Host, Opened};
use super::import::{HostedEffect, Import};
use super::values::{builtin, reading_target, string, table};

pub const HOST: Host = Host::new("compute-toys", recognises, import);

/// The screen of a shader that needs its size at compile time, unless the command line gives one. It is the window's
/// first size, and a resize only scales the picture.
const FIXED_SIZE: [u32; 2] = [960, 600];
const STORAGE_BYTES: u32 = 128 << 20;

fn recognises(opened: &Opened) -> bool {
    if opened.language() != Some(Language::Wgsl)
        || !opened.text.contains("@workgroup_size")
        || !opened.text.contains("screen")
    {
        return false;
    }
    let outline = Outline::new(opened.text, Language::Wgsl);
    // A project's own include may declare a `screen`. The site's shaders never include a file by its extension.
    let has_own_modules =
        !outline.imports.is_empty() || outline.includes.iter().any(|it| outline.text(it).contains('.'));
    outline.uses_undeclared("screen") && !has_own_modules
}

fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let is_used = |name: &str| mentions(opened.text, Language::Wgsl, name);
    let source = Text::new(opened.file().clone(), opened.text.to_owned());
    let size = opened.opening.size.unwrap_or(FIXED_SIZE);
    let macros = [("SCREEN_WIDTH", size[0]), ("SCREEN_HEIGHT", size[1]), ("STRING_MAX_LEN", STRING_MAX_LEN as u32)];
    let directives = Directives::read(opened.text, &macros).map_err(|fault| source.error(fault))?;
    let mut effect = HostedEffect::of(opened.file());
    macros.iter().for_each(|(name, number)| effect.define(name, &number.to_string()));
    library::supply(opened, &source, &directives.includes, &mut effect, import)?;
    let settings = Settings::read(opened, &mut effect, import)?;
    let (format, texel) = if settings.is_float32 {
        (TargetFormat::Rgba32f, "rgba32float")
    } else {
        (TargetFormat::Rgba16f, "rgba16float")
    };

    let is_fixed = macros[..2].iter().any(|(name, _)| is_used(name));
    let target = |format| Target {
        format: Some(Keyword(format).into()),
        size: is_fixed.then(|| size.map(Length::pixels)),
        ..Target::default()
    };
    import.add_target("screen", target(TargetFormat::Rgba16f));
    let mut uniforms = vec![reading_target("screen", "screen")];
    if ["pass_in", "pass_out", "passLoad", "passStore", "passSampleLevelBilinearRepeat"].into_iter().any(is_used) {
        import.add_target("passes", Target { layers: Some(Whole(4).into()), ..target(format) });
        uniforms.extend(["pass_in", "pass_out"].map(|name| reading_target(name, "passes")));
    }
    uniforms.extend(directives.storage.iter().map(|name| add_buffer(import, name, STORAGE_BYTES)));
    if is_used("mouse") {
        let mouse = add_buffer(import, "mouse", 32);
        uniforms.push(mouse.clone());
        let pass = import.add_pass("mouse", own_effect(opened, "mouse.wgsl", include_str!("mouse.wgsl")), None);
        pass.dispatch = Some(Either::Short(vec![Whole(1)]).into());
        pass.uniforms.0.extend([mouse, reading_target("picture", "screen")]);
    }

    let mut wrapper = declare(&directives, &settings, texel, &mut effect);
    wrapper.prelude += &aliases(opened.text);
    wrapper.is_early_wgsl = opened.text.contains("@stage(") || is_used("type");
    if directives.includes.iter().any(|name| name.value == "string") {
        wrapper.strings = library::strings(opened.text).map_err(|fault| source.error(fault))?;
    }
    // Before `#storage`, the site had this one buffer for every shader.
    let outline = Outline::new(opened.text, Language::Wgsl);
    if directives.storage.is_empty() && outline.uses_undeclared("atomic_storage") {
        wrapper.prelude += "var<storage, read_write> atomic_storage: array<atomic<i32>>;\n";
        uniforms.push(add_buffer(import, "atomic_storage", STORAGE_BYTES));
    }
    effect.wrappers.insert(opened.file().clone(), wrapper);
    uniforms.extend(settings.links());
    let functions = outline.globals().filter(|it| it.kind == DeclarationKind::Function);
    let mut names =
        Vec::from_iter(functions.filter(|it| outline.has_qualifier(it, "compute")).map(|it| outline.text(&it.name)));
    // The two branches of an `#ifdef` may each have a version of one entry point.
    names.dedup();
    for name in names {
        let mut effect = effect.clone();
        effect.effect.entry_points = Some(EntryPoints { compute: Some(name.to_owned()), ..EntryPoints::default() });
        let pass = import.add_pass(&format!("{name}()"), effect, None);
        pass.uniforms.0.clone_from(&uniforms);
        pass.dispatch =
            directives.workgroups.get(name).map(|counts| Either::Short(Vec::from(counts.map(Whole))).into());
        pass.cover = pass.dispatch.is_none().then(|| "screen".to_owned().into());
        match directives.runs.get(name) {
            Some(Runs::Once) => pass.once = Some(true),
            Some(&Runs::EachFrame(count)) => pass.repeat = Some(Whole(count)),
            None => {}
        }
    }
    let show = own_effect(opened, "window.wgsl", include_str!("window.wgsl"));
    import.add_pass("window", show, None).uniforms.0.push(reading_target("picture", "screen"));
    import.effect = Some(effect.into());
    Ok(())
}

/// Gives the entry of `uniforms` that binds the buffer to the variable of the same name.
fn add_buffer(import: &mut Import, name: &str, bytes: u32) -> (Spanned<String>, Spanned<Value>) {
    let buffer = Buffer { bytes: Some(Whole(bytes).into()), ..Buffer::default() };
    import.project.get_or_insert_default().buffer.0.push((name.to_owned().into(), buffer));
    (name.to_owned().into(), table([("buffer", string(name))]).into())
}

fn own_effect(opened: &Opened, name: &str, code: &str) -> HostedEffect {
    let mut effect = HostedEffect::with_code(opened.part(name), &[include_str!("picture.wgsl"), code].concat());
    effect.set("drag", builtin("shadertoy_mouse"));
    effect
}

/// Declares what the site declares, and feeds it.
fn declare(directives: &Directives, settings: &Settings, texel: &str, effect: &mut HostedEffect) -> Wrapper {
    let mut prelude = include_str!("prelude.wgsl").to_owned() + &settings.declaration();
    prelude += &format!("var pass_out: texture_storage_2d_array<{texel}, write>;\n");
    for (name, filter, mipmaps) in [
        ("nearest", Filter::Nearest, Filter::Nearest),
        ("bilinear", Filter::Linear, Filter::Nearest),
        ("trilinear", Filter::Linear, Filter::Linear),
    ] {
        for (suffix, wrap) in [("", Wrap::Clamp), ("_repeat", Wrap::Repeat)] {
            let sampling =
                Sampling { magnify: filter, minify: filter, mipmaps: Some(mipmaps), wrap: [wrap; 2], compare: None };
            effect.samplers.insert(format!("{name}{suffix}"), sampling);
            prelude += &format!("var {name}{suffix}: sampler;\n");
        }
    }
    directives.calculated.iter().for_each(|(name, number)| effect.define(name, number));
    // Each member goes by its whole name, since `time` alone may also be short for a slider.
    for (member, source) in
        [("time.elapsed", "time"), ("time.delta", "delta"), ("time.frame", "frame"), ("dispatch.id", "repetition")]
    {
        effect.set(member, builtin(source));
    }
    effect.set("_keyboard", string("keyboard"));
    Wrapper {
        prelude,
        declaring: Some(("storage", "var<storage, read_write>")),
        directives: directives::NAMES.into(),
        ..Wrapper::default()
    }
}

/// HLSL's names for the scalars, vectors and matrices. Early shaders declare some themselves, and those are left out.
fn aliases(source: &str) -> String {
    let mut types = Vec::new();
    for (name, scalar) in [("int", "i32"), ("uint", "u32"), ("float", "f32"), ("bool", "bool")] {
        types.extend((name != scalar).then(|| (name.to_owned(), scalar.to_owned())));
        types.extend((2..=4).map(|size| (format!("{name}{size}"), format!("vec{size}<{scalar}>"))));
    }
    for columns in 2..=4 {
        types.extend((2..=4).map(|rows| (format!("float{columns}x{rows}"), format!("mat{columns}x{rows}f"))));
    }
    let words = Vec::from_iter(Lexer::new(source, Language::Wgsl).map(|token| token.text));
    let own = Vec::from_iter(words.windows(2).filter(|pair| matches!(pair[0], "type" | "alias")).map(|pair| pair[1]));
    types.retain(|(name, _)| !own.contains(&name.as_str()));
    types.iter().map(|(name, ty)| format!("alias {name} = {ty};\n")).collect()
}
