//! Gives every uniform that OpenGL finds in a program a value, and writes the same down for Reglow under OpenGL's names.
#![allow(unsafe_code)]

use std::fmt::Write;

use glow::{Context, HasContext, Program, UniformLocation};
use reglow_protocol::{Builtin, Source};

use super::case::{IMAGES, SIDE, TIME, image};

const FLOATS: [u32; 4] = [glow::FLOAT, glow::FLOAT_VEC2, glow::FLOAT_VEC3, glow::FLOAT_VEC4];
const INTS: [u32; 4] = [glow::INT, glow::INT_VEC2, glow::INT_VEC3, glow::INT_VEC4];
const BOOLS: [u32; 4] = [glow::BOOL, glow::BOOL_VEC2, glow::BOOL_VEC3, glow::BOOL_VEC4];
const UINTS: [u32; 4] = [glow::UNSIGNED_INT, glow::UNSIGNED_INT_VEC2, glow::UNSIGNED_INT_VEC3, glow::UNSIGNED_INT_VEC4];

type Setter<T> = unsafe fn(&Context, Option<&UniformLocation>, &[T]);
type MatrixSetter = unsafe fn(&Context, Option<&UniformLocation>, bool, &[f32]);

const SET_FLOATS: [Setter<f32>; 4] = [
    Context::uniform_1_f32_slice,
    Context::uniform_2_f32_slice,
    Context::uniform_3_f32_slice,
    Context::uniform_4_f32_slice,
];
const SET_INTS: [Setter<i32>; 4] = [
    Context::uniform_1_i32_slice,
    Context::uniform_2_i32_slice,
    Context::uniform_3_i32_slice,
    Context::uniform_4_i32_slice,
];
const SET_UINTS: [Setter<u32>; 4] = [
    Context::uniform_1_u32_slice,
    Context::uniform_2_u32_slice,
    Context::uniform_3_u32_slice,
    Context::uniform_4_u32_slice,
];
const MATRICES: [(u32, usize, MatrixSetter); 5] = [
    (glow::FLOAT_MAT2, 4, Context::uniform_matrix_2_f32_slice),
    (glow::FLOAT_MAT3, 9, Context::uniform_matrix_3_f32_slice),
    (glow::FLOAT_MAT4, 16, Context::uniform_matrix_4_f32_slice),
    (glow::FLOAT_MAT3x2, 6, Context::uniform_matrix_3x2_f32_slice),
    (glow::FLOAT_MAT2x4, 8, Context::uniform_matrix_2x4_f32_slice),
];

/// Gives lines of TOML. The program must be in use in the current context.
pub fn set_uniforms(gl: &Context, program: Program) -> String {
    let (mut toml, mut random, mut units) = (String::new(), fastrand::Rng::with_seed(1), 1..);
    // SAFETY: the context is current, and no uniform has more than 16 numbers.
    unsafe {
        for uniform in (0..gl.get_active_uniforms(program)).filter_map(|index| gl.get_active_uniform(program, index)) {
            let array = uniform.name.strip_suffix("[0]");
            for item in 0..uniform.size {
                let name = array.map_or(uniform.name.clone(), |array| format!("{array}[{item}]"));
                let Some(location) = gl.get_uniform_location(program, &name) else { continue };
                let mut initialiser = [0.0; 16];
                gl.get_uniform_f32(program, &location, &mut initialiser);
                if let Some(texture) = bind_texture(gl, &location, uniform.utype, &mut units) {
                    _ = writeln!(toml, "'{name}' = {{ {texture}, mipmaps = false }}");
                } else if let Some(Source::Builtin(builtin)) = Source::for_name(array.unwrap_or(&name)) {
                    set(gl, &location, uniform.utype, &built_in(builtin));
                } else if initialiser == [0.0; 16] {
                    let numbers = std::array::from_fn(|_| f32::from(random.u8(2..16)) / 16.0);
                    toml.extend(
                        set(gl, &location, uniform.utype, &numbers).map(|value| format!("'{name}' = {value}\n")),
                    );
                }
            }
        }
    }
    toml
}

/// What Reglow sets in the first frame.
fn built_in(builtin: Builtin) -> [f32; 16] {
    let numbers: &[f32] = match builtin {
        Builtin::Resolution => &[SIDE as f32, SIDE as f32, 1.0],
        Builtin::ChannelResolution => &[image(0).width as f32, image(0).height as f32, 1.0],
        Builtin::Time | Builtin::ChannelTime => &[TIME],
        Builtin::Delta => &[1.0 / 60.0],
        Builtin::FrameRate => &[60.0],
        Builtin::SampleRate => &[44100.0],
        _ => &[],
    };
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
}

/// Gives the value as TOML. Integers are five times their numbers, and bools are whether those are over a half.
fn set(gl: &Context, location: &UniformLocation, ty: u32, numbers: &[f32; 16]) -> Option<String> {
    fn toml<T: std::fmt::Debug>(values: &[T]) -> String {
        if let [value] = values { format!("{value:?}") } else { format!("{values:?}") }
    }
    let (size, location) = (|types: [u32; 4]| types.iter().position(|&other| other == ty), Some(location));
    let (ints, bools) = (numbers.map(|number| (number * 5.0) as i32), numbers.map(|number| number > 0.5));
    // SAFETY: the context is current, and each setter is given one value of its type.
    unsafe {
        Some(if let Some(last) = size(FLOATS) {
            SET_FLOATS[last](gl, location, &numbers[..=last]);
            toml(&numbers[..=last])
        } else if let Some(last) = size(INTS) {
            SET_INTS[last](gl, location, &ints[..=last]);
            toml(&ints[..=last])
        } else if let Some(last) = size(UINTS) {
            SET_UINTS[last](gl, location, &ints.map(i32::cast_unsigned)[..=last]);
            toml(&ints[..=last])
        } else if let Some(last) = size(BOOLS) {
            SET_INTS[last](gl, location, &bools.map(i32::from)[..=last]);
            toml(&bools[..=last])
        } else {
            let &(_, count, setter) = MATRICES.iter().find(|matrix| matrix.0 == ty)?;
            setter(gl, location, false, &numbers[..count]);
            toml(&numbers[..count])
        })
    }
}

/// If the uniform is a sampler, gives it the next unit, and gives the keys that name the same texture in TOML.
fn bind_texture(
    gl: &Context,
    location: &UniformLocation,
    ty: u32,
    units: &mut std::ops::RangeFrom<u32>,
) -> Option<String> {
    let (target, wrap) = match ty {
        glow::SAMPLER_2D => (glow::TEXTURE_2D, glow::REPEAT),
        glow::SAMPLER_2D_RECT => (glow::TEXTURE_RECTANGLE, glow::CLAMP_TO_EDGE),
        glow::SAMPLER_CUBE => (glow::TEXTURE_CUBE_MAP, glow::CLAMP_TO_EDGE),
        _ => return None,
    };
    let unit = units.next()?;
    let (faces, toml) = match target {
        glow::TEXTURE_CUBE_MAP => (
            (0..IMAGES).map(|face| (glow::TEXTURE_CUBE_MAP_POSITIVE_X + face, face)).collect(),
            format!("cube = {:?}", (0..IMAGES).map(|face| format!("{face}.png")).collect::<Vec<_>>()),
        ),
        _ => (vec![(target, unit % IMAGES)], format!("file = '{}.png', origin = 'top-left'", unit % IMAGES)),
    };
    // SAFETY: the context is current, and the pixels are as many as the call is told.
    unsafe {
        gl.active_texture(glow::TEXTURE0 + unit);
        gl.bind_texture(target, gl.create_texture().ok());
        for (face, number) in faces {
            let image = image(number);
            let (side, pixels) = (image.width as i32, glow::PixelUnpackData::Slice(Some(image.pixels.as_flattened())));
            gl.tex_image_2d(face, 0, glow::RGBA8 as i32, side, side, 0, glow::RGB, glow::UNSIGNED_BYTE, pixels);
        }
        for (key, value) in
            [(glow::TEXTURE_MIN_FILTER, glow::LINEAR), (glow::TEXTURE_WRAP_S, wrap), (glow::TEXTURE_WRAP_T, wrap)]
        {
            gl.tex_parameter_i32(target, key, value as i32);
        }
        gl.uniform_1_i32(Some(location), unit as i32);
    }
    Some(toml)
}
