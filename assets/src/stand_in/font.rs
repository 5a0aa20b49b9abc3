//! A distance field of Latin-1, traced from the Hack typeface, which the window's panel carries anyway.

use ab_glyph::{Font, FontRef, OutlineCurve, Point};
use glam::{Vec2, vec2};

const CELLS: f32 = 16.0;
/// The type's size and the place of its baseline, in cells from the top. A letter is about half a cell wide.
const EM: f32 = 0.72;
const BASELINE: f32 = 0.75;

/// The outline of each character as straight edges, in a cell of size 1 whose Y runs down.
pub struct Glyphs(Vec<Vec<[Vec2; 2]>>);

impl Glyphs {
    pub fn new() -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the typeface is built in");
        let scale = EM / font.units_per_em().unwrap_or(1.0);
        let outline = |character: char| {
            let glyph = font.glyph_id(character);
            let origin = vec2(0.5 - 0.5 * font.h_advance_unscaled(glyph) * scale, BASELINE);
            let curves = font.outline(glyph).filter(|_| !character.is_control()).into_iter().flat_map(|it| it.curves);
            curves.flat_map(|curve| edges(&curve, |point| origin + vec2(point.x, -point.y) * scale)).collect()
        };
        Self((0..=u8::MAX).map(char::from).map(outline).collect())
    }

    pub fn texel(&self, uv: Vec2, width: f32) -> [u8; 4] {
        let (cell, point) = ((uv * CELLS).floor(), (uv * CELLS).fract());
        let (mut away, mut winding) = (vec2(0.5, 0.0), 0);
        for &[start, end] in &self.0[(cell.y * CELLS + cell.x) as usize] {
            let (edge, offset) = (end - start, point - start);
            let found = offset - edge * (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
            if found.length_squared() < away.length_squared() {
                away = found;
            }
            if (start.y <= point.y) != (end.y <= point.y) && edge.perp_dot(offset) * edge.y > 0.0 {
                winding += edge.y.signum() as i32;
            }
        }
        let sign = if winding == 0 { 1.0 } else { -1.0 };
        let (distance, gradient) = (sign * away.length(), 0.5 + 0.5 * sign * away.normalize_or_zero());
        [0.5 - distance * width / CELLS, gradient.x, gradient.y, 0.5 + distance].map(|it| (it * 255.0 + 0.5) as u8)
    }
}

fn edges(curve: &OutlineCurve, place: impl Fn(Point) -> Vec2) -> Vec<[Vec2; 2]> {
    let (controls, steps) = match *curve {
        OutlineCurve::Line(a, b) => (vec![a, b], 1),
        OutlineCurve::Quad(a, b, c) => (vec![a, b, c], 3),
        OutlineCurve::Cubic(a, b, c, d) => (vec![a, b, c, d], 6),
    };
    let at = |step: u8| {
        let mut points = Vec::from_iter(controls.iter().copied().map(&place));
        while points.len() > 1 {
            points = points.array_windows().map(|[a, b]| a.lerp(*b, f32::from(step) / f32::from(steps))).collect();
        }
        points[0]
    };
    (0..steps).map(|step| [at(step), at(step + 1)]).filter(|[start, end]| start != end).collect()
}
