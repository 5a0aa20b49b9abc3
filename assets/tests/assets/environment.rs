use half::f16;
use reglow_assets::{builtin_environment, environment};
use reglow_protocol::Image;

use crate::images::radiance;
use crate::{file, pixels};

/// The red channel of each row.
fn rows(atlas: &Image) -> Vec<Vec<f32>> {
    let texels = bytemuck::pod_collect_to_vec::<_, [f16; 4]>(&pixels(atlas));
    texels.chunks(atlas.size[0] as usize).map(|row| row.iter().map(|texel| texel[0].into()).collect()).collect()
}

fn prefiltered(pixels: impl Fn(usize, usize) -> [u8; 4]) -> Vec<Vec<f32>> {
    let pixels: Vec<_> = (0..64 * 32).map(|at| pixels(at % 64, at / 64)).collect();
    rows(&environment(&file("sky.hdr", radiance(64, &pixels))).unwrap())
}

const TWO: [u8; 4] = [128, 128, 128, 130];

#[test]
fn even_light_stays_even_at_every_roughness() {
    assert!(prefiltered(|_, _| TWO).iter().flatten().all(|light| (light - 2.0).abs() < 0.01));
}

#[test]
fn diffuse_light_follows_the_cosine_law() {
    let rows = prefiltered(|_, y| if y < 16 { TWO } else { [0; 4] });
    let diffuse = &rows[rows.len() * 31 / 32..];
    for (index, row) in diffuse.iter().enumerate() {
        let up = (index as f32 / (diffuse.len() - 1) as f32 * std::f32::consts::PI).cos();
        assert!(row.iter().all(|light| (light - (1.0 + up)).abs() < 0.02), "row {index}: {}", row[0]);
    }
}

#[test]
fn a_lamp_stays_in_its_place_as_it_spreads() {
    let rows = prefiltered(|x, y| if (15..17).contains(&x) && (15..17).contains(&y) { TWO } else { [0; 4] });
    let side = rows.len();
    let peaks = (0..5).map(|level| {
        let equator = &rows[side - (side >> level) + (side >> (level + 2))];
        assert!((equator[side / 4 - 3] - equator[side / 4 + 2]).abs() < 0.002, "level {level} is lopsided");
        equator[side / 4]
    });
    assert!(peaks.is_sorted_by(|sharper, rougher| sharper > rougher && *rougher > 0.0));
}

#[test]
fn the_built_in_light_shows_every_side_of_a_white_surface() {
    let rows = rows(&builtin_environment());
    assert!(rows[rows.len() * 31 / 32..].iter().flatten().all(|light| (0.15..1.5).contains(light)));
}
