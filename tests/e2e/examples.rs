//! The example projects, and the shader library that they draw with.

mod marchers;
mod material;

use crate::harness::*;

/// Renders an example, which must give no warning either.
fn example(name: &str, arguments: &[&str]) -> Picture {
    let (project, folder) = (Project::empty(), format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(project.run(&["check", &folder]).stderr.matches("warning:").count(), 0);
    project.render(&[&[folder.as_str()], arguments].concat())
}

fn share(picture: &Picture, wanted: impl Fn(Rgb) -> bool) -> f32 {
    picture.pixels.iter().filter(|&&pixel| wanted(pixel)).count() as f32 / picture.pixels.len() as f32
}

fn brightness(pixel: Rgb) -> u8 {
    pixel.into_iter().max().unwrap()
}

fn is_warm([red, _, blue]: Rgb) -> bool {
    red > blue.saturating_add(40)
}

fn is_cool([red, green, blue]: Rgb) -> bool {
    is_warm([blue, green, red])
}

#[test]
fn the_showcase_has_a_sun_an_aurora_and_an_inlay_and_it_moves() {
    let picture = example("showcase", &[]);
    assert!(is_warm(picture.at(0.5, 0.42)) && brightness(picture.at(0.5, 0.42)) > 220);
    assert!(share(&picture, |[red, green, _]| green > red.saturating_add(40)) > 0.01);
    let floor = &picture.pixels[(SIZE * SIZE * 7 / 8) as usize..];
    assert!(floor.iter().filter(|&&pixel| is_warm(pixel) && brightness(pixel) > 100).count() > 50);
    assert!(picture.difference(&example("showcase", &["--time", "10"]), 30) > 0.02);
}

#[test]
fn bloom_spreads_light_beside_the_rings() {
    let picture = example("bloom", &["--size", "400x400"]);
    let [ring, near, far, corner] = [0.14, 0.12, 0.1, 0.0].map(|y| brightness(picture.at(0.5, y)));
    assert!(ring > 250 && ring > near && near > far && far > 20 && corner == 0, "{ring} {near} {far} {corner}");
}

#[test]
fn the_ball_shades_the_floor() {
    let picture = example("shadow-map", &["--size", "160x120"]);
    assert!(brightness(picture.at(0.46, 0.57)) < 130);
    for (x, y) in [(0.2, 0.7), (0.5, 0.7), (0.8, 0.6)] {
        assert!(brightness(picture.at(x, y)) > 200);
    }
}

#[test]
fn reaction_diffusion_grows_a_pattern() {
    let [early, late] =
        ["2", "200"].map(|frames| share(&example("reaction-diffusion", &["--frames", frames]), is_warm));
    assert!(early > 0.01 && late > 2.0 * early && late < 0.8, "{early} {late}");
}

#[test]
fn particles_fly_around_their_attractor() {
    let [first, later] = ["1", "10"].map(|frames| example("particles", &["--frames", frames]));
    assert!(share(&later, is_warm) > 0.02 && share(&later, is_cool) > 0.02);
    later.assert_at(0.05, 0.05, BLACK);
    assert!(first.difference(&later, 10) > 0.1);
}

#[test]
fn glass_turns_the_wall_upside_down() {
    let picture = example("glass", &[]);
    assert!(is_warm(picture.at(0.02, 0.02)) && is_cool(picture.at(0.02, 0.98)));
    assert!(is_cool(picture.at(0.5, 0.24)) && is_warm(picture.at(0.5, 0.76)));
}

#[test]
fn each_marcher_draws_the_knot_in_its_own_way() {
    let picture = example("volume", &[]);
    let [first_hit, accumulate, mip, normals] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(column, row)| {
        Picture::from_fn(SIZE / 2, SIZE / 2, |x, y| {
            picture.pixels[((row * SIZE / 2 + y) * SIZE + column * SIZE / 2 + x) as usize]
        })
    });
    assert!(share(&first_hit, |[red, _, blue]| red > 150 && red > blue) > 0.03);
    assert!(share(&accumulate, |[red, _, blue]| blue > 60 && blue > red) > 0.1);
    assert!(share(&mip, |pixel| pixel == [pixel[0]; 3] && pixel[0] > 200) > 0.03);
    assert!(share(&normals, is_cool) > 0.03);
}
