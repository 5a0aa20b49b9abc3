//! OBJ's material libraries, as glTF's materials. Where tools disagree on a meaning, Blender's is taken.

use std::collections::HashMap;

use glam::{Mat3, Vec2};
use reglow_protocol::{
    Diagnostic, Factor, File, FileName, Files, Filter, Material, MaterialTexture, Place, Sampling, Slot, Wrap,
};

use crate::{ModelImage, mesh};

/// The materials of all the libraries that one OBJ file names. A fault in them costs a material, not the model.
pub struct Library<'a> {
    model: &'a File,
    files: &'a dyn Files,
    pub materials: Vec<Material>,
    pub images: Vec<ModelImage>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Library<'a> {
    pub fn new(model: &'a File, files: &'a dyn Files) -> Self {
        Self { model, files, materials: Vec::new(), images: Vec::new(), diagnostics: Vec::new() }
    }

    /// Reads what follows `mtllib`, and returns the materials as the OBJ parser wants them, which is to find their indices.
    pub fn load(&mut self, paths: &str) -> (Vec<tobj::Material>, HashMap<String, usize>) {
        let mut found = Vec::new();
        // Spaces part several libraries, but are also common in the name of one.
        let several = paths.split_whitespace().all(|path| FileName::new(path).ends_with(".mtl"));
        for path in paths.split(|letter| several && letter == ' ').filter(|path| !path.is_empty()) {
            let name = self.find(&self.model.name, path);
            match self.files.read(&name) {
                Ok(file) => found.extend(self.read(&file)),
                Err(cause) => {
                    self.warn(&self.model.name, format!("cannot read {name}: {cause}, so its materials are white"))
                }
            }
        }
        let indices = found.iter().enumerate().map(|(index, material)| (material.name.clone(), index)).collect();
        (found, indices)
    }

    /// Exporters write the paths of their own machine, so a file that is not there is looked for beside `from`.
    fn find(&self, from: &FileName, path: &str) -> FileName {
        let name = |path| self.files.resolve(&from.folder(), path);
        let (written, beside) = (name(path), name(path.rsplit(['/', '\\']).next().unwrap_or(path)));
        let is_beside = beside != written && self.files.read(&beside).is_ok() && self.files.read(&written).is_err();
        if is_beside { beside } else { written }
    }

    fn warn(&mut self, file: &FileName, message: String) {
        self.diagnostics.push(Diagnostic::warning(Place::file(file), message));
    }

    fn read(&mut self, file: &File) -> Vec<tobj::Material> {
        let text = String::from_iter(file.text().lines().map(|line| spelled_out(line) + "\n"));
        let mut unread = text.as_bytes();
        let Ok((sources, _)) = tobj::load_mtl_buf(&mut unread) else {
            let read = text[..text.len() - unread.len()].trim_end();
            let place = Place::new(&file.name, &text, read.rfind('\n').map_or(0, |end| end + 1)..read.len());
            self.diagnostics
                .push(Diagnostic::warning(place, "this line cannot be read, so the library's materials are white"));
            return Vec::new();
        };
        for source in &sources {
            let material = self.material(source, file, &text);
            self.materials.push(material);
        }
        sources
    }

    fn material(&mut self, source: &tobj::Material, file: &File, text: &str) -> Material {
        let other = |key: &str| source.unknown_param.get(key);
        let number = |key: &str| other(key).and_then(|value| value.parse::<f32>().ok());
        let alpha = source.dissolve.or(number("Tr").map(|clear| 1.0 - clear)).unwrap_or(1.0);
        // A map takes the place of its colour, which exporters leave at anything.
        let [red, green, blue] = source.diffuse.filter(|_| source.diffuse_texture.is_none()).unwrap_or([1.0; 3]);
        let emissive = other("map_Ke").map(|_| [1.0; 3]).or(source.emissive);
        let roughness =
            number("Pr").or(source.shininess.map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt()));
        let alpha_map = source.dissolve_texture.as_deref().map(Map::parse);
        let color_map = source.diffuse_texture.as_deref().map(Map::parse);
        let has_alpha_map =
            alpha_map.as_ref().zip(color_map.as_ref()).is_some_and(|(alpha, color)| alpha.path == color.path);
        // Blender writes a normal map as `map_Bump`. In any other spelling it is a map of heights.
        let is_normal_map = |map: &&String| text.contains(&format!("map_Bump {map}"));
        let normal_map =
            other("norm").or(source.normal_texture.as_ref().filter(is_normal_map)).map(|map| Map::parse(map));

        let mut material = Material { name: source.name.clone(), double_sided: true, ..mesh::plastic() };
        let factors = [
            (Factor::BaseColorFactor, Some(vec![red, green, blue, alpha])),
            (Factor::EmissiveFactor, emissive.map(Vec::from)),
            (Factor::RoughnessFactor, roughness.map(|value| vec![value])),
            (Factor::MetallicFactor, number("Pm").map(|value| vec![value])),
            (Factor::NormalScale, normal_map.as_ref().map(|map| vec![map.bump])),
            (Factor::AlphaMode, (alpha < 1.0 || has_alpha_map).then(|| vec![2.0])),
        ];
        material.factors.extend(factors.into_iter().filter_map(|(factor, value)| Some((factor, value?))));
        let unused = [
            ("bump", source.normal_texture.is_some() && normal_map.is_none()),
            ("map_d", alpha_map.is_some() && !has_alpha_map),
            ("map_Ks", source.specular_texture.is_some()),
            ("map_Ns", source.shininess_texture.is_some()),
            ("map_Pr", other("map_Pr").is_some()),
            ("map_Pm", other("map_Pm").is_some()),
        ];
        let unused = Vec::from_iter(unused.into_iter().filter_map(|(key, is_unused)| is_unused.then_some(key)));
        if !unused.is_empty() {
            self.warn(&file.name, format!("the material `{}` is drawn without its {}", source.name, unused.join(", ")));
        }
        let emissive_map = other("map_Ke").map(|map| Map::parse(map));
        for (slot, map) in [(Slot::BaseColor, color_map), (Slot::Normal, normal_map), (Slot::Emissive, emissive_map)] {
            material.textures.extend(map.map(|map| (slot, self.texture(&file.name, map))));
        }
        material
    }

    fn texture(&mut self, library: &FileName, map: Map) -> MaterialTexture {
        let image = ModelImage::file(self.find(library, map.path));
        let (id, smooth) = (image.id.clone(), Filter::Linear);
        if !self.images.contains(&image) {
            self.images.push(image);
        }
        let sampling =
            Sampling { magnify: smooth, minify: smooth, mipmaps: Some(smooth), wrap: [map.wrap; 2], compare: None };
        // The options are for a V that runs up the picture.
        let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
        MaterialTexture {
            image: id,
            sampling,
            uv_set: 0,
            uv_transform: Mat3::from_scale_angle_translation(map.scale, 0.0, offset),
        }
    }
}

/// A line as the parser needs it. It panics on a grey that is given as one number, and refuses a map with no path.
fn spelled_out(line: &str) -> String {
    let words = Vec::from_iter(line.split_whitespace().take_while(|word| !word.starts_with('#')));
    match words[..] {
        [key @ ("Ka" | "Kd" | "Ks" | "Ke"), red] => format!("{key} {red} {red} {red}"),
        [key @ ("Ka" | "Kd" | "Ks" | "Ke"), red, green] => format!("{key} {red} {green} {red}"),
        [key] if key != "newmtl" => String::new(),
        _ => line.into(),
    }
}

/// What follows a keyword such as `map_Kd`: options, then a path that may have spaces.
struct Map<'a> {
    path: &'a str,
    scale: Vec2,
    offset: Vec2,
    bump: f32,
    wrap: Wrap,
}

impl<'a> Map<'a> {
    fn parse(text: &'a str) -> Self {
        let mut map = Self { path: text, scale: Vec2::ONE, offset: Vec2::ZERO, bump: 1.0, wrap: Wrap::Repeat };
        let split = |text: &'a str| text.split_once([' ', '\t']).map(|(word, rest)| (word, rest.trim_start()));
        while let Some((option, rest)) = split(map.path).filter(|(word, _)| word.starts_with('-')) {
            let Some((first, mut rest)) = split(rest) else { break };
            let mut numbers = Vec::from_iter(first.parse::<f32>());
            while let Some((Ok(number), after)) = split(rest).map(|(word, after)| (word.parse(), after))
                && (1..3).contains(&numbers.len())
                && matches!(option, "-s" | "-o" | "-t" | "-mm")
            {
                numbers.push(number);
                rest = after;
            }
            match (option, &numbers[..]) {
                ("-s", &[u, ..]) => map.scale = Vec2::new(u, numbers.get(1).copied().unwrap_or(1.0)),
                ("-o", &[u, ..]) => map.offset = Vec2::new(u, numbers.get(1).copied().unwrap_or(0.0)),
                ("-bm", &[strength]) => map.bump = strength,
                ("-clamp", _) if first == "on" => map.wrap = Wrap::Clamp,
                _ => {}
            }
            map.path = rest;
        }
        map.path = map.path.trim_matches('"');
        map
    }
}
