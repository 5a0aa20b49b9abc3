//! Draws a case with the system's OpenGL, through EGL and without a display.
#![allow(unsafe_code)]

use std::sync::Once;

use glow::HasContext;
use khronos_egl as egl;

use super::case::{BUFFER_BYTES, Case, Kind, SIDE, attributes};
use super::uniforms::set_uniforms;
use crate::harness::Picture;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31dd;

const SHADERTOY_UNIFORMS: [&str; 15] = [
    "vec3 iResolution",
    "float iTime",
    "float iGlobalTime",
    "float iTimeDelta",
    "float iFrameRate",
    "int iFrame",
    "vec4 iMouse",
    "vec4 iDate",
    "float iSampleRate",
    "float iChannelTime[4]",
    "vec3 iChannelResolution[4]",
    "sampler2D iChannel0",
    "sampler2D iChannel1",
    "sampler2D iChannel2",
    "sampler2D iChannel3",
];

/// A context that is current on the thread that made it.
pub struct OpenGl(glow::Context);

impl OpenGl {
    pub fn new() -> Self {
        static ZERO: Once = Once::new();
        // SAFETY: the standard library locks the environment, and Mesa, which does not, is loaded only after this.
        // Without the setting, a variable that is read before it is set holds noise.
        ZERO.call_once(|| unsafe { std::env::set_var("glsl_zero_init", "true") });
        // SAFETY: the library is the system's, stays loaded, and gives functions for the context that is current.
        unsafe {
            let egl = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required().expect("Mesa's EGL")));
            let display =
                egl.get_platform_display(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]);
            let display = display.unwrap();
            egl.initialize(display).unwrap();
            egl.bind_api(egl::OPENGL_API).unwrap();
            let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
            let config = egl.choose_first_config(display, &wanted).unwrap().unwrap();
            let context = egl.create_context(display, config, None, &[egl::NONE]).unwrap();
            egl.make_current(display, None, None, Some(context)).unwrap();
            let load = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as _);
            Self(glow::Context::from_loader_function(load))
        }
    }

    /// The picture, and the values that its uniforms were given, as TOML. The error is the compiler's log.
    pub fn draw(&self, case: &Case) -> Result<(Picture, String), String> {
        let mut attempts = readings(case).into_iter().map(|stages| self.link(&stages));
        let first = attempts.next().unwrap();
        let program = first.or_else(|log| attempts.find_map(Result::ok).ok_or(log))?;
        let (gl, side) = (&self.0, SIDE as i32);
        let mut pixels = vec![[0; 3]; (SIDE * SIDE) as usize];
        // SAFETY: the context is current, and every slice has the size that its call is told.
        let uniforms = unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
            let formats = [(glow::COLOR_ATTACHMENT0, glow::RGBA8), (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT32F)];
            let [colour, _] = formats.map(|(attachment, format)| {
                let texture = gl.create_texture().ok();
                gl.bind_texture(glow::TEXTURE_2D, texture);
                gl.tex_storage_2d(glow::TEXTURE_2D, 1, format, side, side);
                gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, glow::TEXTURE_2D, texture, 0);
                texture
            });
            gl.viewport(0, 0, side, side);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            gl.depth_func(glow::LEQUAL);
            gl.use_program(Some(program));
            let uniforms = set_uniforms(gl, program);
            gl.bind_vertex_array(gl.create_vertex_array().ok());
            match case.kind {
                Kind::FullScreen => {
                    self.triangles(program, &[("corner", &[[-1., -1.], [3., -1.], [-1., 3.]].map(Vec::from))])
                }
                Kind::Mesh { .. } => {
                    self.triangles(program, &attributes().each_ref().map(|(name, _, values)| (*name, &values[..])));
                }
                Kind::Compute => {
                    gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, gl.create_buffer().ok());
                    gl.buffer_data_u8_slice(
                        glow::SHADER_STORAGE_BUFFER,
                        &vec![0; BUFFER_BYTES as usize],
                        glow::STATIC_DRAW,
                    );
                    gl.bind_image_texture(0, colour, 0, false, 0, glow::WRITE_ONLY, glow::RGBA8);
                    gl.dispatch_compute(SIDE / 8, SIDE / 8, 1);
                    gl.memory_barrier(glow::ALL_BARRIER_BITS);
                }
            }
            let into = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
            gl.read_pixels(0, 0, side, side, glow::RGB, glow::UNSIGNED_BYTE, into);
            assert_eq!(gl.get_error(), glow::NO_ERROR, "{}", case.name);
            uniforms
        };
        Ok((Picture::from_fn(SIDE, SIDE, |x, y| pixels[((SIDE - 1 - y) * SIDE + x) as usize]), uniforms))
    }

    fn triangles(&self, program: glow::Program, attributes: &[(&str, &[Vec<f32>])]) {
        let gl = &self.0;
        // SAFETY: the context is current, and each buffer holds every vertex that is drawn.
        unsafe {
            for (name, values) in attributes {
                let Some(location) = gl.get_attrib_location(program, name) else { continue };
                let bytes: Vec<_> = values.concat().into_iter().flat_map(f32::to_ne_bytes).collect();
                gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
                gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, &bytes, glow::STATIC_DRAW);
                gl.vertex_attrib_pointer_f32(location, values[0].len() as i32, glow::FLOAT, false, 0, 0);
                gl.enable_vertex_attrib_array(location);
            }
            gl.draw_arrays(glow::TRIANGLES, 0, attributes[0].1.len() as i32);
        }
    }

    fn link(&self, stages: &[(u32, String)]) -> Result<glow::Program, String> {
        let gl = &self.0;
        // SAFETY: the context is current.
        unsafe {
            let program = gl.create_program()?;
            for (stage, source) in stages {
                let shader = gl.create_shader(*stage)?;
                // Mesa may give these 16 bits, where desktop drivers and Reglow give them 32.
                gl.shader_source(shader, &source.replace("mediump", "highp").replace("lowp", "highp"));
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(gl.get_shader_info_log(shader));
                }
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            gl.get_program_link_status(program).then_some(program).ok_or_else(|| gl.get_program_info_log(program))
        }
    }
}

/// The ways in which a program that hosts this shader might hand it to OpenGL.
fn readings(case: &Case) -> Vec<Vec<(u32, String)>> {
    let source = case.source;
    let stated = source.lines().find(|line| line.starts_with("#version"));
    let versions = match stated {
        Some(version) => vec![version],
        None if source.contains("mainImage") => vec!["#version 300 es", "#version 330", "#version 120"],
        None => vec!["#version 110", "#version 100", "#version 120", "#version 130"],
    };
    let stages = |version: &str| {
        let modern = !["100", "110", "120"].iter().any(|number| version.ends_with(number));
        let text = |code: &str| if stated.is_some() { code.into() } else { format!("{version}\n{code}") };
        let (input, output) = if modern { ("in", "out") } else { ("attribute", "varying") };
        let full_screen = format!(
            "{version}\n{input} vec2 corner; {output} vec2 v_texcoord;
            void main() {{ v_texcoord = corner * .5 + .5; gl_Position = vec4(corner, 0, 1); }}"
        );
        let fragment = text(&shadertoy(source, version, modern).unwrap_or(source.into()));
        match case.kind {
            Kind::FullScreen => vec![(glow::VERTEX_SHADER, full_screen), (glow::FRAGMENT_SHADER, fragment)],
            Kind::Mesh { vertex } => vec![(glow::VERTEX_SHADER, text(vertex)), (glow::FRAGMENT_SHADER, fragment)],
            Kind::Compute => vec![(glow::COMPUTE_SHADER, text(source))],
        }
    };
    versions.into_iter().map(stages).collect()
}

fn shadertoy(source: &str, version: &str, modern: bool) -> Option<String> {
    if !source.contains("mainImage") || source.contains("void main(") {
        return None;
    }
    let declared = |uniform: &str| {
        let name = uniform.split([' ', '[']).nth(1).unwrap();
        let mut declarations = source.lines().filter(|line| line.starts_with("uniform") || line.starts_with("const"));
        declarations.any(|line| line.split([' ', ',', ';', '[']).any(|word| word == name))
    };
    let uniforms = SHADERTOY_UNIFORMS.iter().filter(|uniform| !declared(uniform));
    let mut uniforms: String = uniforms.map(|uniform| format!("uniform {uniform};\n")).collect();
    if source.contains("iChannel1, vec3(") {
        uniforms = uniforms.replace("sampler2D iChannel1", "samplerCube iChannel1");
    }
    let precision = if version.ends_with("es") { "precision highp float; precision highp int;" } else { "" };
    let (declaration, output) = if modern { ("out vec4 toy_out;", "toy_out") } else { ("", "gl_FragColor") };
    Some(format!(
        "#define HW_PERFORMANCE 1\n{precision}{uniforms}{declaration}\n{source}
        void main() {{ vec4 toy = vec4(0); vec2 toy_at = gl_FragCoord.xy; mainImage(toy, toy_at); {output} = toy; }}"
    ))
}
