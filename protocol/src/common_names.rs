//! The names that tutorials and other engines give to matrices, the time and a mesh's attributes.
//!
//! Unlike Reglow's own names, these are guesses. They count only where nothing else gives a value.

use crate::{Builtin, Scalar, Semantic, Uniform};

/// The words of `u_viewProj`, `uViewProj` or `view_proj`, in lower case.
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let letters = Vec::from_iter(name.chars());
    for (at, &letter) in letters.iter().enumerate() {
        // A capital starts a word after a small letter, and also before one, as in `MVPMatrix`.
        let is_small = |at: usize| letters.get(at).is_some_and(|it| it.is_lowercase());
        if letter == '_' || letter.is_uppercase() && (is_small(at.wrapping_sub(1)) || is_small(at + 1)) {
            words.push(String::new());
        }
        words.last_mut().into_iter().filter(|_| letter != '_').for_each(|word| word.extend(letter.to_lowercase()));
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A name's words run together, without a first one that only tells what kind of variable it is.
fn stem(name: &str, prefixes: &[&str]) -> String {
    match &name_words(name)[..] {
        [first, rest @ ..] if !rest.is_empty() && prefixes.contains(&first.as_str()) => rest.concat(),
        all => all.concat(),
    }
}

impl Builtin {
    /// What a uniform most likely stands for, going by its name and type. A normal matrix counts as the one for view space.
    pub fn for_common_name(uniform: &Uniform) -> Option<Self> {
        let own_name = uniform.name.rsplit('.').next().filter(|_| !uniform.name.contains('['))?;
        let stem = stem(own_name, &["u", "g", "m"]);
        let matrix = ["matrix", "mat"].iter().find_map(|word| stem.strip_suffix(word).or(stem.strip_prefix(word)));
        let name = matrix.filter(|_| uniform.columns > 1).unwrap_or(&stem).replace("projection", "proj");
        if uniform.items.is_some() || uniform.scalar == Scalar::Bool {
            return None;
        }
        Some(match (uniform.columns, uniform.rows, name.replace("world", "model").as_str()) {
            (4, 4, "model") => Self::Model,
            (4, 4, "view") => Self::View,
            (4, 4, "proj") => Self::Projection,
            (4, 4, "modelview" | "mv") => Self::ModelView,
            (4, 4, "viewproj" | "projview" | "vp") => Self::ViewProjection,
            (4, 4, "modelviewproj" | "mvp" | "wvp") => Self::ModelViewProjection,
            (4, 4, "invview" | "inverseview" | "viewinverse") => Self::InverseView,
            (4, 4, "invproj" | "inverseproj" | "projinverse") => Self::InverseProjection,
            (4, 4, "invviewproj" | "inverseviewproj") => Self::InverseViewProjection,
            (3, 3, "normal") | (4, 4, "normal") => Self::Normal,
            (1, 1, "frame" | "framecount" | "frameindex") => Self::Frame,
            (1, 2 | 3, "resolution" | "screensize" | "viewportsize") => Self::Resolution,
            _ if uniform.scalar != Scalar::Float => return None,
            (1, 3 | 4, "camerapos" | "cameraposition" | "campos" | "eyepos" | "eyeposition" | "viewpos") => {
                Self::CameraPosition
            }
            (1, 1, "time" | "globaltime" | "elapsedtime") => Self::Time,
            (1, 1, "deltatime" | "timedelta") => Self::Delta,
            _ => return None,
        })
    }
}

impl Semantic {
    /// What a vertex input such as `aPos`, `in_normal` or `vertexTexCoord` most likely stands for.
    pub fn from_common_name(name: &str) -> Option<Self> {
        let stem = stem(name, &["a", "i", "in", "v", "attr", "vert", "vertex"]);
        let word = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let set = if word == stem { 0 } else { stem[word.len()..].parse().ok()? };
        Some(match (word, set) {
            ("pos" | "position" | "vertex" | "vertexposition", 0) => Self::Position,
            ("norm" | "normal" | "vertexnormal", 0) => Self::Normal,
            ("tangent", 0) => Self::Tangent,
            ("bitangent" | "binormal", 0) => Self::Bitangent,
            ("col" | "color" | "colour" | "vertexcolor", _) => Self::Color(set),
            ("uv" | "texcoord" | "texcoords" | "texturecoord" | "texturecoords", _) => Self::TexCoord(set),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_into_words_in_any_style() {
        for name in ["u_view_proj", "uViewProj", "U_VIEW_PROJ", "_u_viewProj"] {
            assert_eq!(name_words(name), ["u", "view", "proj"]);
        }
        assert_eq!(name_words("uMVPMatrix"), ["u", "mvp", "matrix"]);
    }

    #[test]
    fn attributes_go_by_their_common_names() {
        for (name, expected) in [
            ("aPos", Some(Semantic::Position)),
            ("aVertexPosition", Some(Semantic::Position)),
            ("vertex", Some(Semantic::Position)),
            ("in_normal", Some(Semantic::Normal)),
            ("aTexCoords", Some(Semantic::TexCoord(0))),
            ("a_uv1", Some(Semantic::TexCoord(1))),
            ("aOffset", None),
            ("instancePosition", None),
        ] {
            assert_eq!(Semantic::from_common_name(name), expected, "{name}");
        }
    }
}
