//! The uniforms that glslViewer sets, beyond those that Reglow sets for every shader.

use reglow_config::Value;
use reglow_protocol::FileName;
use reglow_syntax::Outline;

use crate::hosts::host::Opened;
use crate::hosts::import::HostedEffect;
use crate::hosts::values::builtin;

/// Each with its type, and the built-in value that it holds.
const BUILTINS: [(&str, &str, &str); 12] = [
    ("u_modelMatrix", "mat4", "model"),
    ("u_viewMatrix", "mat4", "view"),
    ("u_projectionMatrix", "mat4", "projection"),
    ("u_modelViewProjectionMatrix", "mat4", "model_view_projection"),
    ("u_normalMatrix", "mat3", "normal"),
    ("u_inverseViewMatrix", "mat4", "inverse_view"),
    ("u_inverseProjectionMatrix", "mat4", "inverse_projection"),
    ("u_camera", "vec3", "camera_position"),
    ("u_cameraTarget", "vec3", "camera_target"),
    ("u_cameraDistance", "float", "camera_distance"),
    ("u_cameraNearClip", "float", "camera_near"),
    ("u_cameraFarClip", "float", "camera_far"),
];

/// Each with its type, and the value that it starts with. The panel can change these.
const DEFAULTS: [(&str, &str, &[f64]); 17] = [
    ("u_light", "vec3", &[0.0, 10.0, 10.0]),
    ("u_lightColor", "vec3", &[1.0; 3]),
    ("u_lightIntensity", "float", &[1.0]),
    ("u_lightFalloff", "float", &[0.0]),
    ("u_area", "float", &[1.0]),
    ("u_pixelDensity", "float", &[1.0]),
    ("u_play", "int", &[1.0]),
    ("u_cameraChange", "bool", &[0.0]),
    ("u_resolutionChange", "bool", &[0.0]),
    ("u_view2d", "mat3", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
    ("u_cameraFov", "float", &[35.0]),
    ("u_cameraAperture", "float", &[16.0]),
    ("u_cameraShutterSpeed", "float", &[0.008]),
    ("u_cameraSensitivity", "float", &[100.0]),
    ("u_cameraEv100", "float", &[14.966]),
    ("u_cameraExposure", "float", &[0.000_026]),
    ("u_iblLuminance", "float", &[0.78]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|(name, ..)| *name).chain(DEFAULTS.iter().map(|(name, ..)| *name))
}

/// Sets those that the stages do not declare with another type, and so for another purpose.
pub fn set(stages: &[&Outline], effect: &mut HostedEffect) {
    let fits = |name: &str, ty: &str| {
        stages.iter().all(|stage| stage.global(name).is_none_or(|it| stage.text(&it.ty) == ty && it.array.is_empty()))
    };
    for (name, _, value) in BUILTINS.into_iter().filter(|(name, ty, _)| fits(name, ty)) {
        effect.set(name, builtin(value));
    }
    for (name, _, numbers) in DEFAULTS.into_iter().filter(|(name, ty, _)| fits(name, ty)) {
        effect.set(name, Value::List(numbers.iter().map(|&number| Value::Float(number).into()).collect()));
    }
}

/// The first word of the comment on the line of a global's name.
pub fn comment<'a>(outline: &'a Outline, name: &str) -> Option<&'a str> {
    let line = outline.source()[outline.global(name)?.name.end..].lines().next()?;
    line.split_once("//")?.1.trim_start_matches('/').split_whitespace().next()
}

/// What glslCanvas loads for `uniform sampler2D u_moon; // data/moon.jpg`.
pub const IMAGES: [&str; 3] = [".png", ".jpg", ".jpeg"];

/// The samplers whose comments name an image that is there, each with that image.
pub fn commented_images<'a>(opened: &Opened, outline: &'a Outline) -> Vec<(&'a str, FileName)> {
    let samplers = outline.globals().filter(|it| outline.text(&it.ty) == "sampler2D").map(|it| outline.text(&it.name));
    let images = samplers.filter_map(|name| Some((name, opened.confined(comment(outline, name)?)?)));
    images.filter(|(_, file)| IMAGES.iter().any(|ending| file.ends_with(ending)) && opened.disk.has(file)).collect()
}
