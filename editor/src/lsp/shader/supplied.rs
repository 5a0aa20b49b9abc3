//! The names that Reglow gives a value, and what it is.

use reglow_protocol::{BufferSource, Builtin, Factor, Semantic, Slot, Source, Texture, TextureSource};
use strum::{EnumMessage, IntoEnumIterator};

const ATTRIBUTES: [&str; 11] = [
    "a_Position",
    "a_Normal",
    "a_Tangent",
    "a_Bitangent",
    "a_TextureCoordinate",
    "a_TextureCoordinate1",
    "a_Color",
    "a_Joints0",
    "a_Weights0",
    "a_Position_Morph_0",
    "a_Normal_Morph_0",
];

const OTHERS: [(&str, &str); 11] = [
    ("v_position", "vec4: the position in the world, from the built-in vertex stage."),
    ("v_normal", "vec3: the normal in the world, from the built-in vertex stage."),
    ("v_tangent", "vec4: the tangent in the world and its sign, from the built-in vertex stage."),
    ("v_texcoord", "vec2: the mesh's first UV, or the UV of a full-screen pass."),
    ("v_texcoord1", "vec2: the mesh's second UV, from the built-in vertex stage."),
    ("v_color", "vec4: the vertex colour, from the built-in vertex stage."),
    ("u_volume", "The 3D texture of the node's `volume`."),
    ("u_tex0", "The first image on the command line. `u_tex1` is the second, and so on."),
    ("uModelBlock", "A block that Reglow fills by position: the model matrix."),
    ("uCameraBlock", "A block that Reglow fills by position: projection, view, camera position."),
    (
        "uModelCameraBlock",
        "A block that Reglow fills by position: projection · view · model, view · model, normal matrix.",
    ),
];

pub fn names() -> impl Iterator<Item = String> {
    let builtins = Builtin::iter().flat_map(|builtin| builtin.uniform_names().iter().copied());
    let fixed =
        builtins.filter(|name| !name.starts_with("reglow")).chain(ATTRIBUTES).chain(OTHERS.map(|(name, _)| name));
    let slots = Slot::iter().flat_map(|slot| ["Texture", "UVSet", "UVTransform"].map(|part| format!("u_{slot}{part}")));
    fixed
        .chain(["u_Environment", "u_SceneBackdrop"])
        .map(String::from)
        .chain(Factor::iter().map(|it| format!("u_{it}")))
        .chain(slots)
}

pub fn meaning(name: &str) -> Option<String> {
    let other = || OTHERS.iter().find(|(other, _)| *other == name).map(|(_, meaning)| meaning.to_string());
    let set = uniform(name).or_else(|| texture(name)).or_else(|| buffer(name).map(String::from));
    set.map(|meaning| format!("{meaning} Reglow sets it.")).or_else(|| attribute(name)).or_else(other)
}

fn of_builtin(builtin: Builtin) -> Option<String> {
    builtin.get_documentation().map(String::from)
}

fn uniform(name: &str) -> Option<String> {
    Some(match Source::for_name(name)? {
        Source::Builtin(builtin) => of_builtin(builtin)?,
        Source::Factor(factor) => format!("The glTF material's {factor}; by default {:?}.", factor.default_value()),
        Source::UvSet(slot) => format!("int: the UV set of the glTF material's {slot} texture, or −1 if it has none."),
        Source::UvTransform(slot) => format!("mat3: the UV transform of the glTF material's {slot} texture."),
        _ => return None,
    })
}

fn texture(name: &str) -> Option<String> {
    Some(match Texture::for_name(name)?.source {
        TextureSource::Material(slot) => format!("The glTF material's {slot} texture."),
        TextureSource::Backdrop => "What the pass has drawn before its first surface that lets light through.".into(),
        _ => "The project's `environment`, as a prefiltered panorama.".into(),
    })
}

fn buffer(name: &str) -> Option<&'static str> {
    Some(match BufferSource::for_name(name)? {
        BufferSource::Joints => "A mat4 for each joint: its world matrix · its inverse bind matrix.",
        BufferSource::MorphWeights => "A float for each morph target: its weight.",
        BufferSource::MorphDeltas => "Nine floats for each target and vertex: position, normal and tangent deltas.",
        BufferSource::Instances => "A mat4 for each instance of a model's node, if one draw has them all.",
        BufferSource::Lights => "Four vec4 for each punctual light.",
        BufferSource::Named(_) => return None,
    })
}

fn attribute(name: &str) -> Option<String> {
    let meaning = match Semantic::from_name(name)? {
        // Any name that starts with an underscore would pass for one.
        Semantic::Custom(_) => return None,
        Semantic::Position => "vec3: the position".into(),
        Semantic::Normal => "vec3: the normal, which is computed if it is missing,".into(),
        Semantic::Tangent => "vec3, or vec4 with the sign: the tangent, which is computed if it is missing,".into(),
        Semantic::Bitangent => "vec3: normal × tangent · sign".into(),
        Semantic::TexCoord(set) => format!("vec2: UV set {set}"),
        Semantic::Color(set) => format!("vec3 or vec4: colour set {set}, which is white if it is missing,"),
        Semantic::Joints(set) => format!("vec4: joint set {set}"),
        Semantic::Weights(set) => format!("vec4: weight set {set}"),
        Semantic::PositionMorph(target) => format!("vec3: the position's delta in morph target {target}"),
        Semantic::NormalMorph(target) => format!("vec3: the normal's delta in morph target {target}"),
        Semantic::TangentMorph(target) => format!("vec3: the tangent's delta in morph target {target}"),
    };
    Some(format!("{meaning} of the mesh's vertex."))
}
