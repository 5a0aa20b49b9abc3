//! A shader to compare, and the scene that both sides draw it in.

use crate::harness::{Picture, Project};

pub const SIDE: u32 = 64;
pub const TIME: f32 = 0.7;
pub const IMAGES: u32 = 6;
pub const BUFFER_BYTES: i32 = 1 << 18;

/// Three triangles that cut through each other. The last faces away.
const POSITIONS: [[f32; 3]; 9] = [
    [-0.91, -0.83, -0.9],
    [0.87, -0.62, 0.7],
    [-0.23, 0.93, 0.1],
    [-0.71, 0.41, 0.6],
    [0.33, -0.94, -0.4],
    [0.92, 0.77, -0.6],
    [-0.96, 0.13, 0.3],
    [-0.81, 0.95, 0.2],
    [-0.31, 0.84, -0.2],
];

/// Each with its name in a shader, its key in a mesh file, and its numbers for every vertex.
pub fn attributes() -> [(&'static str, &'static str, [Vec<f32>; 9]); 4] {
    [
        ("a_Position", "positions", POSITIONS.map(Vec::from)),
        ("a_Normal", "normals", POSITIONS.map(|[x, _, _]| vec![x, 0.0, (1.0 - x * x).sqrt()])),
        ("a_TextureCoordinate", "uvs", POSITIONS.map(|[x, y, z]| vec![x * 0.5 + 0.5, (y + z) * 0.3 + 0.5])),
        ("a_Color", "colors", POSITIONS.map(|[x, y, z]| vec![x.abs(), y * y, z * 0.5 + 0.5, 1.0])),
    ]
}

/// A smooth picture with no symmetry, and unlike that of any other number.
pub fn image(number: u32) -> Picture {
    Picture::from_fn(16, 16, |x, y| {
        let mut colour = [x * 15 + 10, y * 12 + number * 12, 240 - x * y / 2 - number * 20].map(|value| value as u8);
        colour.rotate_left(number as usize % 3);
        colour
    })
}

pub enum Kind<'a> {
    FullScreen,
    Mesh { vertex: &'a str },
    Compute,
}

pub struct Case<'a> {
    pub name: &'a str,
    pub kind: Kind<'a>,
    pub source: &'a str,
}

impl<'a> Case<'a> {
    /// A line `=== NAME` starts a case, and a line `---` ends its vertex shader.
    pub fn parse(text: &'a str) -> impl Iterator<Item = Self> {
        text.split("\n=== ").skip(1).map(|case| {
            let (name, source) = case.split_once('\n').unwrap();
            match source.split_once("\n---\n") {
                Some((vertex, source)) => Self { name, kind: Kind::Mesh { vertex }, source },
                None if source.contains("local_size_x") => Self { name, kind: Kind::Compute, source },
                None => Self { name, kind: Kind::FullScreen, source },
            }
        })
    }

    pub fn files(&self) -> Vec<(&'static str, &'a str)> {
        match self.kind {
            Kind::FullScreen => vec![("a.frag", self.source)],
            Kind::Mesh { vertex } => vec![("a.vert", vertex), ("a.frag", self.source)],
            Kind::Compute => vec![("a.comp", self.source)],
        }
    }

    /// `uniforms` are lines of TOML.
    pub fn project(&self, uniforms: &str) -> Project {
        let project = Project::new(&self.files());
        for number in 0..IMAGES {
            project.write(&format!("{number}.png"), image(number).png());
        }
        let scene = match self.kind {
            Kind::FullScreen => format!("[[pass]]\neffect = 'a.frag'\n[pass.uniforms]\n{uniforms}"),
            Kind::Mesh { .. } => {
                project.write("a.effect.toml", "vertex = 'a.vert'\nfragment = 'a.frag'\nstate.cull = false\n");
                project.write(
                    "a.mesh.toml",
                    attributes().map(|(_, key, values)| format!("{key} = {values:?}\n")).concat(),
                );
                format!("[[node]]\nmesh = 'a.mesh.toml'\neffect = 'a.effect.toml'\n[node.uniforms]\n{uniforms}")
            }
            Kind::Compute => {
                let show = "uniform sampler2D t; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(t, v_texcoord); }";
                project.write("show.frag", show);
                let buffer =
                    self.buffer().map(|name| format!("{name}.buffer = 'b'\n[buffer.b]\nbytes = {BUFFER_BYTES}"));
                let buffer = buffer.unwrap_or_default();
                format!(
                    "[target.t]\nformat = 'rgba8'\n[[pass]]\neffect = 'a.comp'\ndispatch = [8, 8, 1]\n[pass.uniforms]\n\
                     result.target = 't'\n{uniforms}{buffer}\n[[pass]]\neffect = 'show.frag'\nuniforms.t.target = 't'\n"
                )
            }
        };
        project.write("reglow.toml", scene);
        project
    }

    /// The last name in the line that declares a buffer.
    fn buffer(&self) -> Option<&str> {
        let line = self.source.lines().find(|line| line.contains(" buffer "))?;
        line.split(|character: char| !character.is_alphabetic()).rfind(|word| !word.is_empty())
    }
}
