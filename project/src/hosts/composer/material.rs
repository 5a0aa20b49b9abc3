//! A mesh node's material: its shaders, its render state and its uniforms.

use std::sync::Arc;

use reglow_config::{Effect, Fault, Read, Spanned, State, Table, Uniforms, Value};

use super::objects::{Object, Property};
use super::{Converter, integer, list};
use crate::hosts::import::HostedEffect;
use crate::hosts::values::{string, table};

// Each list gives Reglow's word for the values of one of Composer's enumerations, from 0.
const BLEND_OPERATIONS: [&str; 6] = ["", "add", "subtract", "reverse-subtract", "min", "max"];
#[rustfmt::skip]
const BLEND_FACTORS: [&str; 15] = [
    "zero", "one", "src-alpha", "one-minus-src-alpha", "dst-alpha", "one-minus-dst-alpha", "src", "one-minus-src", "dst",
    "one-minus-dst", "constant", "one-minus-constant", "constant", "one-minus-constant", "src-alpha-saturated",
];
const CULL_MODES: [&str; 4] = ["", "front", "back", "both"];
const DEPTH_TESTS: [&str; 9] =
    ["", "greater", "greater-equal", "less", "less-equal", "equal", "not-equal", "always", "never"];
const STENCIL_TESTS: [&str; 9] =
    ["", "never", "always", "equal", "not-equal", "less", "less-equal", "greater", "greater-equal"];
const STENCIL_OPERATIONS: [&str; 8] =
    ["keep", "zero", "replace", "increment-clamp", "increment-wrap", "decrement-clamp", "decrement-wrap", "invert"];
const WRAP_MODES: [&str; 3] = ["clamp", "repeat", "mirror"];
const CUBE_FACES: [&str; 6] = ["uriRight", "uriLeft", "uriTop", "uriBottom", "uriFront", "uriBack"];

impl<'a> Converter<'a, '_> {
    /// The name of a mesh node's effect, and its values. `height` is that of the pass's picture.
    pub(super) fn material(
        &mut self,
        node: Object<'a>,
        height: f64,
    ) -> Result<Option<(Spanned<String>, Uniforms)>, Fault> {
        let Some((slot, material)) =
            node.material_slot().and_then(|slot| Some((slot, self.objects.at(slot, "material")?)))
        else {
            return Ok(None);
        };
        let (owner, settings) = if slot.is_on("private") { (node, slot) } else { (material, *material) };
        let (vertex, fragment) = (self.path(material, "uriVertex")?, self.path(material, "uriFragment")?);
        let Some(span) = fragment.as_ref().filter(|_| vertex.is_some()).map(|file| file.span) else { return Ok(None) };
        if self.path(material, "uriGeometry")?.is_some() {
            return Err(material.fault("has a geometry shader, and WebGPU has no such stage"));
        }
        let key = (owner.index, height.to_bits());
        if !self.effects.contains_key(&key) {
            let state = settings.get("options").map(|options| state(options, height)).transpose()?;
            let effect = Effect { vertex, fragment, state, defines: self.defines(material)?, ..Effect::default() };
            let hosted = Arc::new(HostedEffect { effect, ..HostedEffect::default() });
            // Nodes with private values mostly have the same state, and then they share a program.
            let known = self.effects_of_material.entry(material.index).or_default();
            let name = known.iter().find(|name| self.import.parts[*name] == hosted).cloned().unwrap_or_else(|| {
                let name = self.effect_names.fresh(material.name);
                self.import.parts.insert(name.clone(), hosted);
                known.push(name.clone());
                name
            });
            self.effects.insert(key, name);
        }
        let mut uniforms = Vec::new();
        for (name, property) in settings.get("uniforms").map(Property::entries).unwrap_or_default() {
            uniforms.extend(self.uniform(property)?.map(|value| (name.clone(), value)));
        }
        Ok(Some((Spanned { span, value: self.effects[&key].clone() }, Table(uniforms))))
    }

    /// A defines file has one macro on each line, with or without a value.
    fn defines(&self, material: Object) -> Result<Table<Spanned<Value>>, Fault> {
        let Some(name) = self.path(material, "uriDefines")? else { return Ok(Table::default()) };
        let text = self.opened.disk.text(&reglow_protocol::FileName::new(&name));
        let text = text.ok_or_else(|| name.span.fault(format!("cannot read `{}`", name.value)))?;
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        let define = |line: &str| {
            let (name, code) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            (name.to_owned(), string(code).into())
        };
        Ok(lines.map(define).collect())
    }

    /// `None` for a sampler without a texture.
    fn uniform(&self, property: Property<'a>) -> Result<Option<Spanned<Value>>, Fault> {
        let entries = property.entries();
        let names = Vec::from_iter(entries.iter().map(|(name, _)| name.as_str()));
        let has_only = |all: [&str; 4]| names.len() > 1 && names.iter().all(|name| all.contains(name));
        let part = |name: &&str| Some(property.get(name)?.0.clone());
        let is_vector = !string_of(property, "typeName").starts_with("Table");
        let value = match &property.0.value {
            Value::String(_) => match self.objects.with_id(property) {
                Some(texture) => self.texture(texture)?,
                None => None,
            },
            Value::Table(_) if entries.is_empty() => None,
            Value::Table(_) if is_vector && (has_only(["x", "y", "z", "w"]) || has_only(["i1", "i2", "i3", "i4"])) => {
                Some(Value::List(["x", "y", "z", "w", "i1", "i2", "i3", "i4"].iter().filter_map(part).collect()))
            }
            Value::Table(_) => {
                let mut members = Vec::new();
                for (name, member) in &entries {
                    members.extend(self.uniform(*member)?.map(|value| (Spanned::clone(name), value)));
                }
                // The items of an array are called 1, 2…
                let is_array = names.first() == Some(&"1");
                Some(if is_array {
                    Value::List(members.into_iter().map(|it| it.1).collect())
                } else {
                    Value::Table(Table(members))
                })
            }
            number => Some(number.clone()),
        };
        Ok(value.map(|value| Spanned { span: property.span(), value }))
    }

    fn texture(&self, texture: Object<'a>) -> Result<Option<Value>, Fault> {
        let path =
            |name| Ok(self.path(texture, name)?.map(|it| Spanned { span: it.span, value: Value::String(it.value) }));
        let source = match texture.kind {
            "Texture" => path("uri")?.map(|file| ("file", file)),
            "CubeMap" => {
                let faces = CUBE_FACES.into_iter().map(path).collect::<Result<Option<Vec<_>>, Fault>>()?;
                faces.map(|faces| ("cube", Value::List(faces).into()))
            }
            _ => self.buffers.get(&texture.index).map(|(key, name)| (*key, string(name).into())),
        };
        let Some((key, source)) = source else { return Ok(None) };
        let wrap = |name| Ok(string(texture.choice(name, &WRAP_MODES)?.unwrap_or("clamp")));
        let mut keys = vec![
            ("filter", string(if texture.is_on("magSamplingMethod") { "linear" } else { "nearest" })),
            ("wrap", list([wrap("wrapUMode")?, wrap("wrapVMode")?])),
        ];
        if matches!(key, "file" | "cube") {
            let format = texture.number("textureFormat").unwrap_or(5.0) as u32;
            let channels = match format {
                1 => "r",
                2 => "rg",
                3 | 14 | 18 => "rgb",
                _ => "rgba",
            };
            keys.extend([
                ("format", string(channels)),
                ("srgb", Value::Bool(matches!(format, 18 | 19))),
                ("mipmaps", Value::Bool(texture.number("minSamplingMethod") >= Some(2.0))),
                ("origin", string(if texture.is_on("flipTexture") { "bottom-left" } else { "top-left" })),
            ]);
        }
        let keys = keys.into_iter().map(|(key, value)| (key.to_owned(), value.into()));
        Ok(Some(Value::Table(keys.chain([(key.to_owned(), source)]).collect())))
    }
}

fn string_of<'a>(property: Property<'a>, key: &str) -> &'a str {
    crate::hosts::values::string_at(property.0, key).unwrap_or_default()
}

fn state(options: Property, height: f64) -> Result<State, Fault> {
    let word_or_off = |word: Option<&str>| word.map_or(Value::Bool(false), string);
    let (cull, mut depth_test) =
        (options.choice("cullmode", &CULL_MODES)?, options.choice("depthFunction", &DEPTH_TESTS)?);
    // Culling both faces draws no triangle.
    depth_test = if cull == Some("both") { Some("never") } else { depth_test };
    let mut keys = vec![
        ("cull", word_or_off(cull.filter(|&faces| faces != "both"))),
        ("depth_test", word_or_off(depth_test)),
        ("depth_write", Value::Bool(options.is_on("depthwrite") && depth_test.is_some())),
    ];
    let component = |part: &str| {
        let Some(operation) = options.choice(&format!("blendOperation{part}"), &BLEND_OPERATIONS)? else {
            return Ok(None);
        };
        let factor =
            |end| Ok(string(options.choice(&format!("blendFactor{end}{part}"), &BLEND_FACTORS)?.unwrap_or("one")));
        Ok::<_, Fault>(Some(table([
            ("operation", string(operation)),
            ("src_factor", factor("Src")?),
            ("dst_factor", factor("Dest")?),
        ])))
    };
    if let Some(color) = component("Color")? {
        let constant = options.vector::<4>("blendColor").unwrap_or_default().map(|it| Value::Float(it.into()));
        let alpha = component("Alpha")?.unwrap_or_else(|| color.clone());
        keys.push(("blend", table([("color", color), ("alpha", alpha), ("constant", list(constant))])));
    }
    if let Some(mask) = options.get("colorWriteMask") {
        let letters = ["red", "green", "blue", "alpha"].into_iter().filter(|name| !mask.is_off(name));
        keys.push(("color_mask", Value::String(letters.map(|name| &name[..1]).collect())));
    }
    if let Some(stencil) = options.get("stencilOptions")
        && let Some(compare) = stencil.choice("stencilFunc", &STENCIL_TESTS)?
    {
        let operation = |name| Ok::<_, Fault>(string(stencil.choice(name, &STENCIL_OPERATIONS)?.unwrap_or("keep")));
        let stencil = table([
            ("compare", string(compare)),
            ("reference", integer(stencil.number("stencilRef").unwrap_or(1.0))),
            ("read_mask", integer(stencil.number("stencilMask").unwrap_or(255.0))),
            ("fail_op", operation("stencilOpStencilFail")?),
            ("depth_fail_op", operation("stencilOpDepthFail")?),
            ("pass_op", operation("stencilOpDepthSucc")?),
        ]);
        keys.push(("stencil", stencil));
    }
    if let Some(region) =
        options.get("scissorOptions").filter(|it| it.is_on("scissorEnable")).and_then(|it| it.get("scissorRegion"))
    {
        let [x, y, width, rows] =
            ["offsetX", "offsetY", "width", "height"].map(|name| region.number(name).unwrap_or(0.0));
        // Composer counts rows from the bottom.
        let (left, top) = (x.max(0.0), (height - y - rows).max(0.0));
        keys.push(("scissor", list([left, top, x + width - left, height - y - top].map(|it| integer(it.max(0.0))))));
    }
    State::read(&table(keys).into()).map_err(|fault| options.span().fault(fault.message))
}
