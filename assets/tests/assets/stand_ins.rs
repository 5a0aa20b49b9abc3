use reglow_assets::{Look, StandIn, Surface};

use crate::pixels;

fn texels(look: Look, side: u32) -> Vec<[u8; 4]> {
    pixels(&StandIn { look, size: [side, side, 1] }.image().unwrap()).as_chunks().0.to_vec()
}

/// The mean difference in red between each texel and the one that comes `step` later.
fn contrast(texels: &[[u8; 4]], step: usize) -> f64 {
    let differences = texels.iter().zip(&texels[step..]).map(|(a, b)| f64::from(a[0].abs_diff(b[0])));
    differences.sum::<f64>() / (texels.len() - step) as f64
}

#[test]
fn colour_noise_is_white_and_holds_the_next_slice() {
    let noise = texels(Look::ColorNoise, 256);
    for (index, texel) in noise.iter().enumerate() {
        let shifted = noise[(index / 256 + 17) % 256 * 256 + (index + 37) % 256];
        assert_eq!([texel[0], texel[2]], [shifted[1], shifted[3]]);
    }
    // Independent bytes differ by a third of their range.
    assert!([1, 2, 256, 257].iter().all(|&step| (contrast(&noise, step) - 85.3).abs() < 1.5));
}

#[test]
fn blue_noise_has_every_value_equally_often_and_unlike_neighbours() {
    let noise = texels(Look::BlueNoise, 64);
    assert!((0..=255).all(|value| noise.iter().filter(|texel| texel[2] == value).count() == 16));
    assert!(contrast(&noise, 1) > 95.0 && contrast(&noise, 64) > 95.0);
}

#[test]
fn the_dithering_matrix_is_bayers() {
    let matrix = pixels(&StandIn { look: Look::Bayer, size: [8, 8, 1] }.image().unwrap());
    assert_eq!(matrix[..10], [0, 32, 8, 40, 2, 34, 10, 42, 48, 16].map(|rank| rank * 4));
}

#[test]
fn the_font_has_each_letter_in_its_cell() {
    let font = texels(Look::Font, 512);
    let middle =
        |character: u8| font[(usize::from(character / 16) * 32 + 16) * 512 + usize::from(character % 16) * 32 + 16];
    let [stem, ring, space] = [b'I', b'O', b' '].map(middle);
    assert!(stem[0] > 200 && stem[3] < 128, "{stem:?}");
    assert!(ring[0] == 0 && (140..180).contains(&ring[3]), "{ring:?}");
    assert_eq!([space[0], space[3]], [0, 255]);
}

#[test]
fn surfaces_tile_and_cube_faces_meet() {
    let surface = texels(Look::Surface(Surface { dark: [0; 3], light: [255; 3], patches: [2, 2] }), 256);
    assert!(contrast(&surface, 255 * 256) < 8.0 && contrast(&surface, 128 * 256) > 16.0);
    let [right, front] = [0, 4].map(|face| texels(Look::CubeFace { face, ground: [90; 3], is_blurred: true }, 64));
    assert!((0..64).all(|row| right[row * 64][0].abs_diff(front[row * 64 + 63][0]) < 8));
}
