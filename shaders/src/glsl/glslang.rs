//! The calls into glslang. It may abort, so they are made in a worker process.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::sync::Once;

use glslang_sys::*;
use naga::ShaderStage;

/// SPIR-V with line numbers, or else glslang's log.
///
/// Unless `vulkan` is set, glslang is told of no target, so it reads every version of GLSL by OpenGL's rules.
pub fn compile(source: &str, stage: ShaderStage, vulkan: bool) -> Result<Vec<u32>, String> {
    static START: Once = Once::new();
    // SAFETY: it has no preconditions.
    START.call_once(|| unsafe { _ = glslang_initialize_process() });

    let source = CString::new(source).map_err(|error| error.to_string())?;
    let resource = limits();
    let input = glslang_input_t {
        language: glslang_source_t::GLSL,
        stage: match stage {
            ShaderStage::Vertex => glslang_stage_t::Vertex,
            ShaderStage::Compute => glslang_stage_t::Compute,
            _ => glslang_stage_t::Fragment,
        },
        client: if vulkan { glslang_client_t::Vulkan } else { glslang_client_t::None },
        client_version: glslang_target_client_version_t::Vulkan1_0,
        target_language: if vulkan { glslang_target_language_t::SPIRV } else { glslang_target_language_t::None },
        target_language_version: glslang_target_language_version_t::SPIRV1_0,
        code: source.as_ptr(),
        default_version: 100,
        default_profile: glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: glslang_messages_t::RELAXED_ERRORS
            | glslang_messages_t::SUPPRESS_WARNINGS
            | glslang_messages_t::CASCADING_ERRORS
            | glslang_messages_t::DISPLAY_ERROR_COLUMN,
        resource: &resource,
        callbacks: glsl_include_callbacks_t { include_system: None, include_local: None, free_include_result: None },
        callbacks_ctx: std::ptr::null_mut(),
    };
    // SAFETY: `input` and what it points to outlive the shader, which outlives the program. Both are deleted once,
    // after their logs and words are copied. SPIR-V is generated only from a program that linked.
    unsafe {
        let (shader, program) = (glslang_shader_create(&input), glslang_program_create());
        let text = |log: *const c_char| CStr::from_ptr(log).to_string_lossy().into_owned();
        let automatic = glslang_shader_options_t::AUTO_MAP_BINDINGS | glslang_shader_options_t::AUTO_MAP_LOCATIONS;
        glslang_shader_set_options(shader, automatic.0);
        // Parsing preprocesses too, and skipping the separate pass keeps the columns.
        glslang_shader_set_preprocessed_code(shader, source.as_ptr());
        glslang_program_add_shader(program, shader);
        let result = if glslang_shader_parse(shader, &input) == 0 {
            Err(text(glslang_shader_get_info_log(shader)))
        } else if glslang_program_link(program, input.messages.0) == 0 {
            Err(text(glslang_program_get_info_log(program)))
        } else {
            let mut options = glslang_spv_options_t { generate_debug_info: true, ..std::mem::zeroed() };
            glslang_program_SPIRV_generate_with_options(program, input.stage, &mut options);
            let (words, count) = (glslang_program_SPIRV_get_ptr(program), glslang_program_SPIRV_get_size(program));
            match glslang_program_SPIRV_get_messages(program) {
                messages if messages.is_null() => Ok(std::slice::from_raw_parts(words, count).to_vec()),
                messages => Err(format!("ERROR: {}", text(messages))),
            }
        };
        glslang_program_delete(program);
        glslang_shader_delete(shader);
        result
    }
}

/// The values of `gl_MaxDrawBuffers` and the like. The device's real limits are checked when a pipeline is made.
fn limits() -> glslang_resource_t {
    glslang_resource_t {
        max_lights: 8,
        max_clip_planes: 8,
        max_clip_distances: 8,
        max_cull_distances: 8,
        max_combined_clip_and_cull_distances: 8,
        max_draw_buffers: 8,
        max_samples: 4,
        max_texture_units: 8,
        max_texture_coords: 8,
        max_texture_image_units: 32,
        max_vertex_texture_image_units: 32,
        max_combined_texture_image_units: 192,
        max_image_units: 32,
        max_vertex_attribs: 16,
        max_varying_vectors: 16,
        max_varying_floats: 64,
        max_varying_components: 64,
        max_vertex_output_components: 64,
        max_fragment_input_components: 60,
        max_vertex_uniform_vectors: 4096,
        max_vertex_uniform_components: 16384,
        max_fragment_uniform_vectors: 4096,
        max_fragment_uniform_components: 16384,
        min_program_texel_offset: -8,
        max_program_texel_offset: 7,
        max_compute_work_group_count_x: 65535,
        max_compute_work_group_count_y: 65535,
        max_compute_work_group_count_z: 65535,
        max_compute_work_group_size_x: 1024,
        max_compute_work_group_size_y: 1024,
        max_compute_work_group_size_z: 1024,
        max_atomic_counter_bindings: 8,
        __bindgen_anon_1: glslang_resource_s__bindgen_ty_1 { maxDualSourceDrawBuffersEXT: 1 },
        limits: glslang_limits_t::default(),
        // SAFETY: every field is an integer or a bool.
        ..unsafe { std::mem::zeroed() }
    }
}
