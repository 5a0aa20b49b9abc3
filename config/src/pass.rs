//! `[[pass]]`, `[target]` and `[shadertoy]`.

use reglow_protocol::{Order, TargetFormat};

use crate::read::tables;
use crate::{
    Camera, Either, Fault, Indirect, Keyword, Length, Names, Positive, Samples, Side, Span, Spanned, Uniforms, Value,
    Whole,
};

/// The most workgroups along one axis that WebGPU promises.
pub type Workgroups = Whole<0, 65_535>;

/// The most colour outputs that WebGPU promises.
const MAX_TARGETS: usize = 8;

tables! {
    /// A draw of nodes, a full-screen effect, or a compute shader.
    #[derive(Default)]
    pub struct Pass checked by check {
        /// What the panel, and `{ builtin = "…", pass = "…" }`, call it.
        pub name: Option<Spanned<String>>,
        /// "all", or the names of the nodes to draw, each with its descendants.
        pub nodes: Option<Names>,
        /// A `*.effect.toml` file or one shader file. With `nodes`, it replaces their own effects.
        pub effect: Option<Spanned<String>>,
        /// The target to draw to, or one for each colour output. Default: the window.
        pub target: Option<Names>,
        /// Whether to clear first, or the colour to clear to. Default: `true` with `nodes`, else `false`.
        pub clear: Option<Spanned<Either<bool, Either<[f32; 3], [f32; 4]>>>>,
        /// The view that `nodes` are drawn from. Default: the project's.
        pub camera: Option<Spanned<Camera>>,
        /// The order that `nodes` are drawn in. Default: the project's.
        pub order: Option<Spanned<Keyword<Order>>>,
        /// Workgroups along X, Y and Z, for a compute shader, or the buffer that holds those three numbers. Default:
        /// enough to cover its first storage texture.
        pub dispatch: Option<Spanned<Either<Vec<Workgroups>, Indirect>>>,
        /// For a compute shader: the target whose size the workgroups cover, in place of `dispatch`.
        pub cover: Option<Spanned<String>>,
        /// Whether it runs only in the first frame, and again when its program or values change. Default: `false`.
        pub once: Option<bool>,
        /// How many times it runs in a frame, which `u_Repetition` counts. Default: 1.
        pub repeat: Option<Whole<1, 4096>>,
        /// Values, textures and buffers by the shader's names. They override the effect's.
        #[schemars(default)]
        pub uniforms: Uniforms,
    }

    /// A texture that passes draw to and read.
    #[derive(Default)]
    pub struct Target checked by check {
        /// Default: "rgba16f"; "rgba32f" if a Shadertoy shader draws it; a storage texture's own format.
        pub format: Option<Spanned<Keyword<TargetFormat>>>,
        /// Its size as a share of the window's. Default: 1.
        pub scale: Option<Spanned<Positive>>,
        /// Its width and height in pixels, in place of `scale`. Each may be a formula, as in "$WIDTH / 4".
        pub size: Option<[Length; 2]>,
        /// Samples a pixel. Default: 1.
        pub samples: Option<Samples>,
        /// Whether it is a cube map. A pass draws each of its six faces, which `u_CubeFace` counts. Default: `false`.
        pub cube: Option<bool>,
        /// Makes it an array of so many layers. A pass draws each, which `u_TargetLayer` counts.
        pub layers: Option<Spanned<Side>>,
        /// Makes it a 3D texture of so many slices. A pass draws each, which `u_TargetLayer` counts.
        pub slices: Option<Spanned<Side>>,
        /// Whether it holds sound: a pass draws 512×64 samples to it at a time, left in red and right in green.
        pub sound: Option<bool>,
    }

    /// The tabs of a Shadertoy shader. A tab whose file is empty is skipped.
    #[derive(Default)]
    pub struct Shadertoy {
        /// The file of the Common tab, which comes before each of the others.
        pub common: Option<Spanned<String>>,
        /// Drawn to the target "buffer_a".
        pub buffer_a: Option<Spanned<Tab>>,
        /// Drawn to the target "buffer_b".
        pub buffer_b: Option<Spanned<Tab>>,
        /// Drawn to the target "buffer_c".
        pub buffer_c: Option<Spanned<Tab>>,
        /// Drawn to the target "buffer_d".
        pub buffer_d: Option<Spanned<Tab>>,
        /// A `mainCubemap`, drawn to the cube target "cube_a".
        pub cube_a: Option<Spanned<Tab>>,
        /// Drawn to the window.
        pub image: Option<Spanned<Tab>>,
        /// A `mainSound`, which is played aloud.
        pub sound: Option<Spanned<Tab>>,
        /// What the site knows of the shader, such as its `name` and `username`, for `reglow build` to pack.
        #[schemars(default, with = "crate::Table<serde_json::Value>")]
        pub info: Uniforms,
    }

    /// One tab of a Shadertoy shader.
    pub struct Tab {
        /// The file that holds its `mainImage`.
        pub shader: Spanned<String>,
        /// What `iChannel0` to `iChannel3` read: "buffer_a" to "buffer_d", "cube_a", "keyboard", a sound, a video, a texture, or "" for nothing.
        #[schemars(default, length(max = 4))]
        pub channels: Vec<Spanned<Value>>,
        /// Values for uniforms of your own.
        #[schemars(default)]
        pub uniforms: Uniforms,
    }
}

impl Pass {
    fn check(&self, span: Span) -> Result<(), Fault> {
        let targets = self.targets();
        let repeated = |index: usize| targets[..index].iter().any(|earlier| earlier.value == targets[index].value);
        let (span, message) = match self {
            Self { nodes: None, effect: None, .. } => (span, "a pass needs `nodes` or an `effect`"),
            Self { nodes: None, camera: Some(camera), .. } => (camera.span, "only a pass with `nodes` has a `camera`"),
            Self { nodes: None, order: Some(order), .. } => (order.span, "only a pass with `nodes` has an `order`"),
            Self { nodes: Some(_), dispatch: Some(counts), .. } => {
                (counts.span, "a pass with `nodes` has no `dispatch`")
            }
            Self { cover: Some(name), .. } if self.nodes.is_some() || self.dispatch.is_some() => {
                (name.span, "a pass with `nodes` or `dispatch` has no `cover`")
            }
            Self { dispatch: Some(Spanned { span, value: Either::Short(counts) }), .. }
                if !(1..=3).contains(&counts.len()) =>
            {
                (*span, "`dispatch` is the number of workgroups along X, Y and Z")
            }
            Self { effect: None, uniforms, .. } if !uniforms.0.is_empty() => {
                (uniforms.0[0].0.span, "a pass without an `effect` has no uniforms; set them on its nodes")
            }
            _ if targets.len() > MAX_TARGETS => (targets[MAX_TARGETS].span, "a pass draws to 8 targets at most"),
            _ => match (0..targets.len()).find(|&index| repeated(index)) {
                Some(index) => (targets[index].span, "this pass already draws to that target"),
                None => return Ok(()),
            },
        };
        Err(span.fault(message))
    }

    /// None for the window.
    pub fn targets(&self) -> &[Spanned<String>] {
        self.target.as_ref().map_or(&[], Names::as_slice)
    }

    pub fn workgroups(&self) -> Option<[u32; 3]> {
        let Either::Short(counts) = &self.dispatch.as_ref()?.value else { return None };
        Some(std::array::from_fn(|axis| counts.get(axis).map_or(1, |count| count.0)))
    }

    /// The colour to clear to, where `true` means `default`.
    pub fn clear_colour(&self, default: [f32; 4]) -> Option<[f32; 4]> {
        match self.clear.map_or(Either::Short(self.nodes.is_some()), |clear| clear.value) {
            Either::Short(clear) => clear.then_some(default),
            Either::Long(Either::Short([red, green, blue])) => Some([red, green, blue, 1.0]),
            Either::Long(Either::Long(colour)) => Some(colour),
        }
    }
}

impl Target {
    fn check(&self, span: Span) -> Result<(), Fault> {
        if self.sound == Some(true) && *self != (Self { sound: self.sound, ..Self::default() }) {
            return Err(span.fault("a target with `sound = true` takes no other key"));
        }
        let mut stacked = [self.layers, self.slices].into_iter().flatten();
        if let Some(second) = stacked.nth(usize::from(self.cube != Some(true))) {
            return Err(second.span.fault("a target has only one of `cube`, `layers` and `slices`"));
        }
        if let Some(count) = self.layers.or(self.slices).filter(|_| self.samples.is_some_and(|samples| samples.0 > 1)) {
            return Err(count.span.fault("a target with `layers` or `slices` has one sample a pixel"));
        }
        match (self.scale, &self.size) {
            (Some(scale), _) if self.cube == Some(true) => Err(scale.span.fault("a cube has a `size`, and no `scale`")),
            (Some(scale), Some(_)) => Err(scale.span.fault("give either `scale` or `size`")),
            (Some(scale), _) if scale.0 > 16.0 => Err(scale.span.fault("a target's `scale` is 16 at most")),
            _ => Ok(()),
        }
    }
}

impl Shadertoy {
    pub const BUFFERS: [&str; 4] = ["buffer_a", "buffer_b", "buffer_c", "buffer_d"];
    pub const CUBE: &str = "cube_a";
    pub const SOUND: &str = "sound";

    /// The tabs in the order that they run, each with the target that it draws to.
    pub fn tabs(&self) -> impl Iterator<Item = (&Spanned<Tab>, Option<&'static str>)> {
        let buffers = [&self.buffer_a, &self.buffer_b, &self.buffer_c, &self.buffer_d];
        let tabs = buffers.into_iter().zip(Self::BUFFERS.map(Some)).chain([
            (&self.cube_a, Some(Self::CUBE)),
            (&self.image, None),
            (&self.sound, Some(Self::SOUND)),
        ]);
        tabs.filter_map(|(tab, target)| Some((tab.as_ref()?, target)))
    }

    /// The tab under this key.
    pub fn tab_mut(&mut self, key: &str) -> Option<&mut Option<Spanned<Tab>>> {
        let tabs = [&mut self.buffer_a, &mut self.buffer_b, &mut self.buffer_c, &mut self.buffer_d];
        let mut tabs = Self::BUFFERS.into_iter().zip(tabs).chain([
            (Self::CUBE, &mut self.cube_a),
            ("image", &mut self.image),
            (Self::SOUND, &mut self.sound),
        ]);
        tabs.find(|(name, _)| *name == key).map(|(_, tab)| tab)
    }
}
