//! A shader in a file of its own, with the directives of VS Code's Shader Toy extension if it has any.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{Fault, Span, Spanned, Text, Value};
use reglow_protocol::{Diagnostic, FileName, Language, Place};
use reglow_shaders::FileType;
use reglow_syntax::{Lexer, Token, TokenKind};

use super::channel::{Channels, set};
use super::wrapper::{self, Entry};
use crate::hosts::host::Opened;
use crate::hosts::import::{Control, HostedEffect, Import};
use crate::hosts::json;
use crate::hosts::media::TEST_PICTURE;
use crate::hosts::values::{string, table};

/// The starts of the directives' names.
const DIRECTIVES: [&str; 6] =
    ["iChannel", "iUniform", "iKeyboard", "iVertex", "iFirstPersonControls", "StrictCompatibility"];
const MAX_CHANNELS: usize = 10;
/// The most shaders that may feed each other.
const MAX_SHADERS: usize = 32;
/// What `{}` may stand for in the path of a cube's faces.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

/// The tokens of each directive, after its `#`.
fn lines(text: &str) -> Vec<Vec<Token<'_>>> {
    if !text.contains("#i") && !text.contains("#Strict") {
        return Vec::new();
    }
    let is_ours = |name: &str| DIRECTIVES.iter().any(|start| name.starts_with(start));
    let tokens = Vec::from_iter(Lexer::new(text, Language::Glsl).filter(|token| token.directive.is_some_and(is_ours)));
    tokens.chunk_by(|a, b| a.line == b.line).map(|line| line[1..].to_vec()).filter(|line| !line.is_empty()).collect()
}

pub fn are_in(opened: &Opened) -> bool {
    opened.language() == Some(Language::Glsl)
        && DIRECTIVES.iter().any(|name| opened.text.contains(&format!("#{name}")))
        && !lines(opened.text).is_empty()
}

/// One shader, with its directives read.
struct Shader {
    effect: HostedEffect,
    /// The channels that read a shader's picture: the channel's name, that shader, and the texture's settings.
    feeds: Vec<(String, FileName, Value)>,
    controls: Vec<Control>,
}

pub fn import(opened: &Opened, import: &mut Import) -> Result<(), Diagnostic> {
    let last = lines(opened.text).last().and_then(|line| line.last()).map(|token| token.end());
    let line_end = |end: usize| opened.text[end..].find('\n').map_or(opened.text.len(), |length| end + length);
    import.keep_text(&opened.text[..last.map_or(0, line_end)]);
    let shader = read(opened, opened.file(), opened.text, &import.text)?;
    import.effect = Some(Arc::new(shader.effect.clone()));
    if !shader.feeds.is_empty() {
        let mut chain = Chain { opened, import, seen: vec![opened.file().clone()], controls: Vec::new(), shows: false };
        chain.add(opened.file(), shader)?;
        let (controls, shows) = (chain.controls, chain.shows);
        import.share(&controls);
        shows.then(|| import.show(&target_name(opened.file())));
    }
    Ok(())
}

fn target_name(file: &FileName) -> String {
    file.as_str().replace('/', " ")
}

/// Adds the passes of shaders that read each other, those that are read first.
struct Chain<'a> {
    opened: &'a Opened<'a>,
    import: &'a mut Import,
    seen: Vec<FileName>,
    controls: Vec<Control>,
    /// Whether the opened shader is itself read, so that it draws to a target.
    shows: bool,
}

impl Chain<'_> {
    fn add(&mut self, file: &FileName, Shader { effect, feeds, controls }: Shader) -> Result<(), Diagnostic> {
        for (_, source, _) in &feeds {
            self.shows |= source == self.opened.file();
            if self.seen.contains(source) {
                continue;
            }
            let error = |message: String| Diagnostic::error(Place::file(file), message);
            if self.seen.len() == MAX_SHADERS {
                return Err(error(format!("more shaders feed each other than the limit of {MAX_SHADERS}")));
            }
            self.seen.push(source.clone());
            let code = self.opened.disk.text(source).ok_or_else(|| error(format!("cannot read `{source}`")))?;
            let mut shader = read(self.opened, source, &code, &Text::new(source.clone(), code.clone()))?;
            // The effect's spans would be taken for places in the opened file.
            shader.effect.effect.uniforms.0.iter_mut().for_each(|(key, value)| forget_spans(key, value));
            for control in &mut shader.controls {
                control.name.span = Span::default();
                control.numbers.iter_mut().for_each(|number| number.span = Span::default());
            }
            self.add(source, shader)?;
        }
        self.controls.extend(controls);
        let name = target_name(file);
        let target = (file != self.opened.file() || self.shows).then_some(name.as_str());
        let pass = self.import.add_pass(&name, effect, target);
        for (channel, source, mut texture) in feeds {
            set(&mut texture, "target", string(&target_name(&source)));
            pass.uniforms.0.push((channel.into(), texture.into()));
        }
        Ok(())
    }
}

fn forget_spans(key: &mut Spanned<String>, value: &mut Spanned<Value>) {
    (key.span, value.span) = Default::default();
    match &mut value.value {
        Value::List(items) => items.iter_mut().for_each(|item| forget_spans(key, item)),
        Value::Table(table) => table.0.iter_mut().for_each(|(key, value)| forget_spans(key, value)),
        _ => {}
    }
}

/// What the directives say about one channel.
#[derive(Default)]
struct Channel<'a> {
    source: Option<Spanned<&'a str>>,
    settings: Vec<(&'static str, Value)>,
    is_cube: bool,
}

fn read(opened: &Opened, file: &FileName, code: &str, text: &Text) -> Result<Shader, Diagnostic> {
    let mut shader = Shader { effect: wrapper::effect(file), feeds: Vec::new(), controls: Vec::new() };
    let (lines, mut channels, mut declarations) = (lines(code), BTreeMap::<usize, Channel>::new(), String::new());
    for line in &lines {
        let span = Span::from(line[0].start..line[line.len() - 1].end());
        let words = Vec::from_iter(line.iter().map(|token| token.text.trim_matches('"')));
        let number = words[0].strip_prefix("iChannel").and_then(|number| number.parse().ok());
        let result = match (number.filter(|&index| index < MAX_CHANNELS), &words[..]) {
            (Some(index), &[_, source]) => {
                channels.entry(index).or_default().source = Some(Spanned { span, value: source });
                Ok(())
            }
            (Some(index), &[_, ":", ":", key, value]) => {
                channels.entry(index).or_default().set(key, value).map_err(|message| span.fault(message))
            }
            (_, ["iUniform", ..]) => control(&line[1..], span).map(|control| shader.controls.push(control)),
            (_, ["iKeyboard"]) => {
                shader.effect.set("iKeyboard", string("keyboard"));
                declarations += &keyboard();
                Ok(())
            }
            (_, ["iVertex", path]) => {
                let vertex = opened.disk.files.resolve(&file.folder(), path.trim_start_matches("file://"));
                shader.effect.effect.vertex = Some(Spanned { span, value: vertex.to_string() });
                shader.effect.wrappers.insert(vertex, wrapper::wrapper(Entry::Image, &[]));
                Ok(())
            }
            (_, ["StrictCompatibility" | "iFirstPersonControls"]) => Ok(()),
            _ => Err(span.fault("expected `#iChannel0 \"file://…\"` or `#iChannel0::Setting \"…\"`, up to channel 9")),
        };
        result.map_err(|fault| text.error(fault))?;
    }

    let mut samplers = vec![None; channels.keys().next_back().map_or(0, |last| last + 1)];
    for (index, channel) in channels {
        samplers[index] = shader.bind(opened, file, text, index, channel)?;
    }
    let mut wrapper = wrapper::wrapper(Entry::Image, &samplers);
    if !lines.is_empty() {
        wrapper.prelude += include_str!("extension.glsl");
        wrapper.prelude += &declarations;
        wrapper.prelude.extend(shader.controls.iter().map(|control| shader.effect.add_control(control)));
        (wrapper.directives, wrapper.is_left_out_of_exports) = (DIRECTIVES.into(), false);
    }
    shader.effect.wrappers.insert(file.clone(), wrapper);
    Ok(shader)
}

impl Channel<'_> {
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match (key, value) {
            ("Type", "Texture2D" | "CubeMap") => self.is_cube = value == "CubeMap",
            ("WrapMode", "Repeat" | "Clamp" | "Mirror") => self.settings.push(("wrap", string(&value.to_lowercase()))),
            ("MagFilter", "Nearest" | "Linear") => self.settings.push(("filter", string(&value.to_lowercase()))),
            ("MinFilter", _) if value.starts_with("Nearest") || value.starts_with("Linear") => {
                self.settings.push(("mipmaps", Value::Bool(value.contains("MipMap"))));
            }
            _ => return Err(format!("a channel has no setting `{key} \"{value}\"`")),
        }
        Ok(())
    }
}

impl Shader {
    /// Gives the type of the channel's sampler.
    fn bind(
        &mut self,
        opened: &Opened,
        file: &FileName,
        text: &Text,
        index: usize,
        channel: Channel,
    ) -> Result<Option<&'static str>, Diagnostic> {
        let Some(Spanned { span, value: source }) = channel.source else { return Ok(None) };
        let locate = |path: &str| opened.disk.files.resolve(&file.folder(), path);
        let path = source.trim_start_matches("file://");
        let mut texture = table([("mipmaps", Value::Bool(false)), ("wrap", string("repeat"))]);
        channel.settings.into_iter().for_each(|(key, value)| set(&mut texture, key, value));
        if path.contains("://") {
            let warning = text.warning(span.fault("Reglow downloads nothing, so a test picture stands in for this"));
            let warning = warning.with_hint("save the image beside the shader, and write `file://` and its name");
            set(&mut texture, "file", string(&self.effect.add_media(path, TEST_PICTURE, Some(warning))));
        } else if source == "self" || FileType::of(&locate(path)).is_some() {
            let source = if source == "self" { file.clone() } else { locate(path) };
            if !opened.disk.has(&source) {
                return Err(text.error(span.fault(format!("cannot read `{source}`: there is no such file"))));
            }
            self.feeds.push((format!("iChannel{index}"), source, texture));
            return Ok(Some("sampler2D"));
        } else if channel.is_cube {
            let sets = FACE_NAMES.map(|names| names.map(|name| locate(&path.replace("{}", name))));
            let faces = sets.iter().find(|faces| faces.iter().all(|face| opened.disk.has(face))).ok_or_else(|| {
                text.error(span.fault("cannot find six faces: `{}` stands for `px`, `nx`, `py`, `ny`, `pz` and `nz`"))
            })?;
            let faces = faces.iter().map(|face| Spanned { span, value: string(face.as_str()) });
            set(&mut texture, "cube", Value::List(faces.collect()));
        } else {
            set(&mut texture, "file", string(locate(path).as_str()));
        }
        if let Value::Table(table) = &mut texture {
            table.0.iter_mut().for_each(|(_, value)| value.span = span);
        }
        let mut channels = Channels {
            disk: opened.disk,
            text,
            is_export: false,
            given: opened.opening.given(),
            effect: &mut self.effect,
        };
        Ok(channels.bind(index, &Spanned { span, value: texture }))
    }
}

/// Reads `float gain = 1.0 in { 0.0, 2.0 } step 0.1`, of which the first two words are needed.
fn control(tokens: &[Token], span: Span) -> Result<Control, Fault> {
    const TYPES: [(&str, usize); 8] =
        [("float", 1), ("int", 1), ("vec2", 2), ("vec3", 3), ("vec4", 4), ("ivec2", 2), ("ivec3", 3), ("ivec4", 4)];
    let usage = || span.fault("expected a uniform like `float gain = 1.0 in { 0.0, 2.0 }`");
    let [ty, name, rest @ ..] = tokens else { return Err(usage()) };
    let written = if ty.text == "color3" { "vec3" } else { ty.text };
    let &(glsl_type, count) = TYPES.iter().find(|(ty, _)| *ty == written && name.is_name()).ok_or_else(usage)?;
    let numbers_after = |word: &str| {
        let part = rest.iter().skip_while(|token| token.text != word).skip(1);
        let part = Vec::from_iter(part.take_while(|token| !matches!(token.text, "in" | "step")));
        let numbers = (0..part.len()).filter(|&at| part[at].kind == TokenKind::Number).map(|at| {
            let is_negative = at > 0 && part[at - 1].text == "-";
            let size = json::number(&string(part[at].text.trim_end_matches(['f', 'F'])))?;
            let span = Span::from(part[at - usize::from(is_negative)].start..part[at].end());
            Some(Spanned { span, value: if is_negative { -size } else { size } })
        });
        numbers.collect::<Option<Vec<_>>>().ok_or_else(usage)
    };
    let (mut numbers, ends) = (numbers_after("=")?, Vec::from_iter(numbers_after("in")?.iter().map(|end| end.value)));
    let (lows, highs) = ends.split_at(ends.len() / 2);
    let range = lows.iter().copied().reduce(f64::min).zip(highs.iter().copied().reduce(f64::max));
    let range = range.or((ty.text == "color3").then_some((0.0, 1.0))).filter(|(low, high)| low < high);
    if numbers.len() <= 1 && numbers.len() != count {
        let every = numbers.first().map(|number| number.value).or(range.map(|(low, _)| low)).unwrap_or(0.0);
        numbers = vec![every.into(); count];
    }
    let name = Spanned { span: name.range().into(), value: name.text.to_owned() };
    Ok(Control { name, ty: glsl_type, numbers, range: range.map(Into::into) })
}

/// The constants and functions that `#iKeyboard` asks for.
fn keyboard() -> String {
    let run = |first: u32, names: &'static str| names.split(' ').map(String::from).zip(first..);
    let numbered = |first: u32, stem: &'static str, from: u32, to: u32| {
        (from..=to).map(move |n| format!("{stem}{n}")).zip(first..)
    };
    let keys = (('A'..='Z').chain('0'..='9').map(|key| (key.to_string(), u32::from(key))))
        .chain(run(8, "Backspace Tab"))
        .chain(run(13, "Enter"))
        .chain(run(16, "Shift Ctrl Alt Pause Caps"))
        .chain(run(27, "Escape"))
        .chain(run(32, "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow"))
        .chain(run(45, "Insert Delete"))
        .chain(run(91, "LeftWindow RightWindows Select"))
        .chain(numbered(96, "Numpad", 0, 9))
        .chain(run(106, "NumpadMultiply NumpadAdd"))
        .chain(run(109, "NumpadSubtract NumpadPeriod NumpadDivide"))
        .chain(run(144, "NumLock ScrollLock"))
        .chain(numbered(112, "F", 1, 12))
        .chain(run(186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"))
        .chain(run(219, "OpenBracket BackSlash CloseBraket SingleQuote"));
    keys.map(|(name, code)| format!("const int Key_{name} = {code};\n")).collect::<String>()
        + include_str!("keyboard.glsl")
}
