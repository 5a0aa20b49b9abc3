//! Small projects that come out green all over on a device that works.

/// The name of a green image that lies beside each scene's files.
pub const IMAGE: &str = "green.png";

/// How many frames of a scene are drawn.
pub const FRAMES: u32 = 3;

pub struct Scene {
    pub name: &'static str,
    pub project: &'static str,
    /// Each file's name and text.
    pub shaders: &'static [(&'static str, &'static str)],
}

const SHOW: (&str, &str) = (
    "show.frag",
    "uniform sampler2D u_source;
    varying vec2 v_texcoord;
    void main() { gl_FragColor = texture2D(u_source, v_texcoord); }",
);

pub const SCENES: &[Scene] = &[
    Scene {
        name: "WGSL",
        project: "[[pass]]\neffect = 'a.wgsl'\nuniforms = { share = 0.25 }",
        shaders: &[(
            "a.wgsl",
            "var<uniform> share: f32;
            @fragment fn fs() -> @location(0) vec4f { return vec4f(0.0, 4.0 * share, 0.0, 1.0); }",
        )],
    },
    Scene {
        name: "GLSL and loops",
        project: "[[pass]]\neffect = 'a.glsl'",
        shaders: &[(
            "a.glsl",
            "void mainImage(out vec4 colour, vec2 pixel) {
                float turns = 0.0;
                for (float x = 0.0; x < iResolution.x; x++) turns += abs(dFdx(pixel.x));
                colour = vec4(0, turns == iResolution.x, 0, 1);
            }",
        )],
    },
    Scene {
        name: "Maths at its edges",
        project: "[[pass]]\neffect = 'a.wgsl'\nuniforms = { one = 1.0 }",
        shaders: &[(
            "a.wgsl",
            "var<uniform> one: f32;
            @fragment fn fs() -> @location(0) vec4f {
                let zero = floor(one / 2.0);
                let ones = tanh(1000.0 * one) * -tanh(-1000.0 * one) * pow(-one, 2.0) * asinh(-1e5 * one) / -12.206
                    * atan2(one, zero) / 1.5708 * atan2(zero, -one) / 3.1416 * smoothstep(one, zero, one / 2.0) * 2.0;
                return vec4f(ones - 1.0, ones, 0.0, 1.0);
            }",
        )],
    },
    Scene {
        name: "Images and mip levels",
        project: "[[pass]]\neffect = 'a.frag'\nuniforms = { u_image = { file = 'green.png', mipmaps = true } }",
        shaders: &[(
            "a.frag",
            "#version 330
            uniform sampler2D u_image;
            out vec4 colour;
            void main() { colour = texelFetch(u_image, ivec2(0), 2); }",
        )],
    },
    Scene {
        name: "Feedback",
        project: "[[pass]]\neffect = 'add.frag'\ntarget = 'sum'\nuniforms = { u_before = { target = 'sum' } }
            [[pass]]\neffect = 'show.frag'\nuniforms = { u_source = { target = 'sum' } }
            [target.sum]\nformat = 'rgba32f'",
        shaders: &[
            SHOW,
            (
                "add.frag",
                "uniform sampler2D u_before;
                varying vec2 v_texcoord;
                void main() { gl_FragColor = vec4(0, texture2D(u_before, v_texcoord).g + 1.0 / 3.0, 0, 1); }",
            ),
        ],
    },
    Scene {
        name: "Compute",
        project: "[[pass]]\neffect = 'fill.wgsl'\nuniforms = { picture = { target = 'picture' } }
            [[pass]]\neffect = 'show.frag'\nuniforms = { u_source = { target = 'picture' } }",
        shaders: &[
            SHOW,
            (
                "fill.wgsl",
                "var picture: texture_storage_2d<rgba8unorm, write>;
                var<workgroup> count: atomic<u32>;
                @compute @workgroup_size(4, 4) fn cs(@builtin(global_invocation_id) id: vec3u) {
                    atomicAdd(&count, 1u);
                    workgroupBarrier();
                    textureStore(picture, id.xy, vec4f(0.0, f32(atomicLoad(&count)) / 16.0, 0.0, 1.0));
                }",
            ),
        ],
    },
    Scene {
        name: "Depth and multisampling",
        project: "[camera]\nposition = [0, 0, 3]\ntarget = [0, 0, 0]\nheight = 1\nnear = 0.1\nfar = 10
            [[node]]\nmesh = 'quad'\neffect = 'flat.frag'\nuniforms = { u_tint = [0, 1, 0] }
            [[node]]\nmesh = 'quad'\neffect = 'flat.frag'\nuniforms = { u_tint = [1, 0, 0] }\ntranslation = [0, 0, -1]
            [[pass]]\nnodes = 'all'\ntarget = 'quads'
            [[pass]]\neffect = 'show.frag'\nuniforms = { u_source = { target = 'quads' } }
            [target.quads]\nsamples = 4",
        shaders: &[SHOW, ("flat.frag", "uniform vec3 u_tint;\nvoid main() { gl_FragColor = vec4(u_tint, 1); }")],
    },
    Scene {
        name: "Shadow samplers",
        project: "[[pass]]\neffect = 'a.frag'",
        shaders: &[(
            "a.frag",
            "#version 330
            uniform sampler2DShadow u_unset;
            out vec4 colour;
            void main() { colour = vec4(0, texture(u_unset, vec3(0.5, 0.5, 0)), 0, 1); }",
        )],
    },
];

/// The one scene that must be stopped, and draws nothing.
pub const ENDLESS_LOOP: Scene = Scene {
    name: "Stopping an endless loop",
    project: "[[pass]]\neffect = 'a.frag'",
    shaders: &[(
        "a.frag",
        "uniform float u_step = 0.0;
        void main() {
            float x = 0.0;
            while (x < gl_FragCoord.x) x += u_step;
            gl_FragColor = vec4(x);
        }",
    )],
};
