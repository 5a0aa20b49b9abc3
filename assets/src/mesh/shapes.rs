//! The built-in meshes.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};
use reglow_protocol::{Model, Semantic};

use super::arrays::{model, triangles};
use super::attribute;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    /// Spans −1…1 in X and Y and faces +Z.
    Quad,
    /// Spans −1…1.
    Cube,
    /// Has radius 1. The middle of its texture faces +Z.
    Sphere,
}

impl Shape {
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "quad" => Some(Self::Quad),
            "cube" => Some(Self::Cube),
            "sphere" => Some(Self::Sphere),
            _ => None,
        }
    }

    pub fn model(self) -> Model {
        match self {
            Self::Quad => Patches::default().square(Vec3::Z, Vec3::X, 0.0, 1.0),
            Self::Cube => cube(1.0),
            Self::Sphere => Patches::default().grid(64, 32, |uv| {
                let ((sin, cos), y) = ((uv.x * TAU).sin_cos(), (uv.y * PI).cos());
                // Exactly zero at both poles, and equal on both sides of the seam, so that there is no crack.
                let (radius, sin) = ((1.0 - y * y).sqrt(), if uv.x == 1.0 { 0.0 } else { sin });
                let normal = vec3(-sin * radius, y, -cos * radius);
                [normal, normal, vec3(-cos, 0.0, sin)]
            }),
        }
        .model()
    }
}

/// A centred cube of side 1, whose node stretches it to the proportions of `size` · `spacing`.
pub fn volume_box(size: [u32; 3], spacing: [f32; 3]) -> Model {
    let extent = glam::UVec3::from(size).as_vec3() * Vec3::from(spacing);
    let mut model = cube(0.5).model();
    model.nodes[0].transform.scale = extent / extent.max_element();
    model
}

fn cube(half_side: f32) -> Patches {
    let [x, y, z] = Vec3::AXES;
    let faces = [(z, x), (x, -z), (-z, -x), (-x, z), (y, x), (-y, x)];
    faces.into_iter().fold(Patches::default(), |cube, (normal, right)| cube.square(normal, right, half_side, half_side))
}

#[derive(Default)]
struct Patches {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

impl Patches {
    /// `surface` gives the position, normal and tangent at each UV, which is (0,0) at the top left.
    fn grid(mut self, columns: u32, rows: u32, surface: impl Fn(Vec2) -> [Vec3; 3]) -> Self {
        for row in 0..=rows {
            for column in 0..=columns {
                if row < rows && column < columns {
                    let above = self.positions.len() as u32;
                    let below = above + columns + 1;
                    self.indices.extend([above, below, below + 1, above, below + 1, above + 1]);
                }
                let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
                let [position, normal, tangent] = surface(uv);
                self.positions.push(position);
                self.normals.push(normal);
                self.tangents.push(tangent.extend(1.0).into());
                self.uvs.push(uv);
            }
        }
        self
    }

    fn square(self, normal: Vec3, right: Vec3, distance: f32, half_side: f32) -> Self {
        self.grid(1, 1, |uv| {
            let offset = (uv * 2.0 - 1.0) * half_side;
            [normal * distance + right * offset.x - normal.cross(right) * offset.y, normal, right]
        })
    }

    fn model(self) -> Model {
        let attributes = [
            (Semantic::Position, attribute(self.positions)),
            (Semantic::Normal, attribute(self.normals)),
            (Semantic::Tangent, attribute(self.tangents)),
            (Semantic::TexCoord(0), attribute(self.uvs)),
        ];
        model(triangles(attributes.into(), Some(self.indices)))
    }
}
