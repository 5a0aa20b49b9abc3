//! The header's `INPUTS` and `IMPORTED`.

use reglow_config::{Fault, Spanned, Value, unknown};
use reglow_syntax::is_name;

use crate::hosts::host::Opened;
use crate::hosts::import::{Control, HostedEffect};
use crate::hosts::json;
use crate::hosts::media::TEST_PICTURE;
use crate::hosts::values::{list_at, string, string_at, table};

/// The name of an imported image, and its table.
type Imported<'a> = (Spanned<String>, &'a Spanned<Value>);

const TYPES: [&str; 9] = ["event", "bool", "long", "float", "point2D", "color", "image", "audio", "audioFFT"];

#[derive(Default)]
pub struct Inputs {
    pub controls: Vec<Control>,
    /// Their part of the prelude.
    pub declarations: String,
}

/// The string under a key that names a variable of the shader.
pub fn variable_at(object: &Spanned<Value>, key: &str) -> Result<Spanned<String>, Fault> {
    let span = object.get(key).map_or(object.span, |name| name.span);
    let name = string_at(object, key).ok_or_else(|| span.fault(format!("this needs a `{key}`")))?;
    variable(Spanned { span, value: name.to_owned() })
}

fn variable(name: Spanned<String>) -> Result<Spanned<String>, Fault> {
    match is_name(&name) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        true => Ok(name),
        false => Err(name.span.fault(format!("{:?} cannot be the name of a variable", name.value))),
    }
}

/// The sampler, and the names that older shaders have for its size.
pub fn image_declaration(name: &str, sampler: &str) -> String {
    format!(
        "uniform {sampler} {name};\n#define _{name}_imgSize IMG_SIZE({name})\n\
         #define _{name}_imgRect vec4(0, 0, IMG_SIZE({name}))\n#define _{name}_flip false\n"
    )
}

/// Declares the inputs and gives the effect their defaults.
pub fn read(opened: &Opened, header: &Value, effect: &mut HostedEffect) -> Result<Inputs, Fault> {
    let (mut inputs, mut given, mut names) = (Inputs::default(), opened.opening.pictures(), Vec::new());
    for input in list_at(header, "INPUTS") {
        let name = variable_at(input, "NAME")?;
        // Hosts keep the first of two inputs of one name.
        if names.contains(&name.value) {
            continue;
        }
        names.push(name.value.clone());
        let label = string_at(input, "LABEL").map(|label| label.replace(|it: char| it.is_control() || it == '\\', " "));
        inputs.declarations.extend(label.map(|label| format!("// {label}\n")));
        let texture = match string_at(input, "TYPE").unwrap_or_default() {
            "image" => {
                let source =
                    given.next().map_or_else(|| effect.add_media("test picture", TEST_PICTURE, None), str::to_owned);
                table([
                    (if source == "webcam" { "builtin" } else { "file" }, string(&source)),
                    ("wrap", string("clamp")),
                ])
            }
            kind @ ("audio" | "audioFFT") => {
                let columns = json::number_at(input, "MAX").map_or(512, |max| (max as i64).clamp(1, 4096));
                let form = string(if kind == "audio" { "isf-wave" } else { "isf-spectrum" });
                table([("builtin", string("sound")), ("form", form), ("columns", Value::Integer(columns))])
            }
            kind => {
                let control = control(input, kind, name)?;
                inputs.declarations += &effect.add_control(&control);
                inputs.controls.push(control);
                continue;
            }
        };
        inputs.declarations += &image_declaration(&name, "sampler2D");
        effect.set(&name, Spanned { span: name.span, value: texture });
    }
    for (name, image) in imported(header)? {
        inputs.declarations += &image_declaration(&name, import_image(opened, &name, image, effect)?);
    }
    Ok(inputs)
}

fn control(input: &Spanned<Value>, kind: &str, name: Spanned<String>) -> Result<Control, Fault> {
    let spanned = |key: &str| {
        let items =
            input.get(key).filter(|it| !matches!(it.value, Value::List(_))).into_iter().chain(list_at(input, key));
        Vec::from_iter(items.filter_map(|item| Some(Spanned { span: item.span, value: json::number(item)? })))
    };
    let numbers = |key: &str| Vec::from_iter(spanned(key).iter().map(|number| number.value));
    let (ty, count) = match kind {
        "event" | "bool" => ("bool", 1),
        "long" => ("int", 1),
        "float" => ("float", 1),
        "point2D" => ("vec2", 2),
        "color" => ("vec4", 4),
        _ => return Err(input.get("TYPE").unwrap_or(input).span.fault(unknown("input type", kind, TYPES))),
    };
    let values = numbers("VALUES");
    let lowest = [numbers("MIN"), values.clone()].concat().into_iter().reduce(f64::min);
    let highest = [numbers("MAX"), values.clone()].concat().into_iter().reduce(f64::max);
    let range = match kind {
        "float" | "color" => Some([lowest.unwrap_or(0.0), highest.unwrap_or(1.0)]),
        "long" | "point2D" => lowest.zip(highest).map(Into::into),
        _ => None,
    };
    let mut default = spanned("DEFAULT");
    let unstated = match (kind, range) {
        ("float", Some([low, high])) => low.midpoint(high),
        ("long", _) => values.first().copied().or(lowest).unwrap_or(0.0),
        _ => 0.0,
    };
    if kind == "color" && default.len() == 3 {
        default.push(1.0.into());
    }
    default.resize(count, unstated.into());
    let first = &mut default[0].value;
    *first = match kind {
        "event" => 0.0,
        "bool" => f64::from(*first != 0.0),
        "long" => f64::from(*first as i32),
        _ => *first,
    };
    Ok(Control { name, ty, numbers: default, range: range.filter(|[low, high]| low < high) })
}

/// `IMPORTED` is a table by name, or a list of tables that each have a `NAME`.
fn imported(header: &Value) -> Result<Vec<Imported<'_>>, Fault> {
    match header.get("IMPORTED").map(|found| &found.value) {
        Some(Value::Table(images)) => images.iter().map(|(name, image)| Ok((variable(name.clone())?, image))).collect(),
        _ => list_at(header, "IMPORTED").iter().map(|image| Ok((variable_at(image, "NAME")?, image))).collect(),
    }
}

/// Gives the type of the image's sampler.
fn import_image(
    opened: &Opened,
    name: &str,
    image: &Spanned<Value>,
    effect: &mut HostedEffect,
) -> Result<&'static str, Fault> {
    let locate = |path: &Spanned<Value>| {
        let Value::String(written) = &path.value else { return Err(path.unexpected("a path")) };
        let outside = || path.span.fault(format!("`{written}` is no file in this shader's folder"));
        Ok(Spanned { span: path.span, value: string(opened.confined(written).ok_or_else(outside)?.as_str()) })
    };
    let path = image.get("PATH").ok_or_else(|| image.span.fault("an imported image needs a `PATH`"))?;
    let (key, files, sampler) = match &path.value {
        Value::List(faces) => {
            let faces = Value::List(faces.iter().map(locate).collect::<Result<_, _>>()?);
            ("cube", Spanned { span: path.span, value: faces }, "samplerCube")
        }
        _ => ("file", locate(path)?, "sampler2D"),
    };
    let keys = [(key.to_owned(), files), ("wrap".to_owned(), string("clamp").into())];
    effect.set(name, Spanned { span: path.span, value: Value::Table(keys.into_iter().collect()) });
    Ok(sampler)
}
