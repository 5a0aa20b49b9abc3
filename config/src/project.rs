//! `reglow.toml`.

use glam::Vec3;
use reglow_protocol::{self as protocol, Lens, Order, Output};

use crate::read::{field, tables};
use crate::{
    Buffer, Fault, Hierarchy, Keyword, Midi, Node, Params, Pass, Positive, Read, Samples, Shadertoy, Shared, Span,
    Spanned, Table, Target, Value, Version, Whole,
};

pub const PROJECT_FILE: &str = "reglow.toml";
/// What `reglow build` writes beside its shaders.
pub const MANIFEST_FILE: &str = "reglow-manifest.json";

tables! {
    /// A Reglow project. A path is relative to this file.
    #[derive(Default)]
    pub struct Project checked by check {
        /// Of this format. Default: 1.
        pub version: Option<Version>,
        /// Folders that `#include` searches.
        #[schemars(default)]
        pub include_dirs: Vec<Spanned<String>>,
        /// Red, green and blue. Default: black.
        pub background: Option<[f32; 3]>,
        /// How many million operations one pixel, vertex or invocation may spend in loops. Default: 100.
        pub loop_budget: Option<Whole<1, 1_000_000>>,
        /// "raw" (the default): colours reach the screen as written. "srgb": they are linear, and encoded on the way.
        pub output: Option<Keyword<Output>>,
        /// "sorted" (the default): blended draws come last, far to near. "scene": everything is drawn depth first.
        pub order: Option<Keyword<Order>>,
        /// Samples a pixel in the window: 1 or 4. Default: 4 if the built-in material draws to the window.
        pub samples: Option<Spanned<Samples>>,
        /// A panorama or a cube map, such as a `.hdr`, `.exr` or `.ktx2` file, that lights the built-in material.
        pub environment: Option<Spanned<String>>,
        /// What the built-in material multiplies all light by. Default: 1, with the lights of models dimmed if they are blinding.
        pub exposure: Option<Positive>,
        /// `false` makes the built-in material keep values above 1, for a later pass to work on. Default: `true`.
        pub tone_map: Option<bool>,
        /// A sound file that plays with the scene, or "microphone". Textures read it as `{ builtin = "sound" }`.
        pub sound: Option<Spanned<String>>,
        /// Default: it looks from +Z and fits the scene.
        pub camera: Option<Camera>,
        /// Values that uniforms link to, with `{ link = "name" }`.
        #[schemars(default)]
        pub params: Params,
        /// The MIDI controls that set values, by the values' names as `reglow set` takes them.
        #[schemars(default)]
        pub midi: Table<Midi>,
        /// The things in the scene.
        #[schemars(default, with = "Vec<Node>")]
        pub node: Vec<Shared<Node>>,
        /// What is drawn, in order. Default: one pass that draws every node to the window.
        #[schemars(default)]
        pub pass: Vec<Spanned<Pass>>,
        /// Settings of the textures that passes draw to, by name.
        #[schemars(default)]
        pub target: Table<Target>,
        /// Storage buffers, by name.
        #[schemars(default)]
        pub buffer: Table<Buffer>,
        /// The tabs of a Shadertoy shader. They run before any `[[pass]]`.
        pub shadertoy: Option<Shadertoy>,
    }

    /// Whatever is left out is chosen so that the scene fits.
    #[derive(Default)]
    pub struct Camera checked by check {
        /// Where it is.
        pub position: Option<[f32; 3]>,
        /// What it looks at.
        pub target: Option<Spanned<[f32; 3]>>,
        /// The direction that is up in the picture. Default: +Y.
        pub up: Option<[f32; 3]>,
        /// The vertical field of view in degrees. Default: 35.
        pub fov: Option<Spanned<Positive>>,
        /// The height of an orthographic view, in place of `fov`.
        pub height: Option<Spanned<Positive>>,
        /// The distance to the nearest thing drawn.
        pub near: Option<Spanned<f32>>,
        /// The distance to the farthest thing drawn.
        pub far: Option<Spanned<f32>>,
    }
}

impl Project {
    /// Reads a project whose nodes have been read apart from the rest.
    pub(crate) fn read_with_nodes(root: &Spanned<Value>, node: Vec<Shared<Node>>) -> Result<Self, Fault> {
        // Passes name nodes, so they cannot be checked without them.
        let mut rest = root.clone();
        if let Value::Table(table) = &mut rest.value {
            table.0.retain(|(key, _)| key.value != "pass");
        }
        let project = Self { node, pass: field(root, "pass")?, ..Self::read(&rest)? };
        project.check(root.span).map(|()| project)
    }

    fn check(&self, _: Span) -> Result<(), Fault> {
        if let Some(samples) = self.samples.filter(|samples| ![1, 4].contains(&samples.0)) {
            return Err(samples.span.fault("the window has 1 or 4 samples a pixel"));
        }
        let hierarchy = Hierarchy::new(&self.node)?;
        self.pass.iter().filter_map(|pass| pass.nodes.as_ref()).try_for_each(|names| hierarchy.select(names).map(drop))
    }
}

impl Camera {
    fn check(&self, _: Span) -> Result<(), Fault> {
        let (span, message) = match *self {
            Self { fov: Some(_), height: Some(height), .. } => (height.span, "give either `fov` or `height`"),
            Self { fov: Some(fov), .. } if fov.0 >= 180.0 => (fov.span, "`fov` must be below 180 degrees"),
            Self { near: Some(near), height: None, .. } if *near <= 0.0 => (near.span, "`near` must be above 0"),
            Self { near, far: Some(far), .. } if *far <= near.map_or(0.0, |near| *near) => {
                (far.span, "`far` must be beyond `near`")
            }
            Self { position: Some(position), target: Some(target), .. } if position == *target => {
                (target.span, "the camera's `target` must differ from its `position`")
            }
            _ => return Ok(()),
        };
        Err(span.fault(message))
    }

    pub fn resolve(&self) -> protocol::Camera {
        let perspective = self.fov.map(|fov| Lens::Perspective { fov: fov.0 });
        let orthographic = self.height.map(|height| Lens::Orthographic { height: height.0 });
        protocol::Camera {
            position: self.position.map(Vec3::from),
            target: self.target.map(|target| target.value.into()),
            up: self.up.and_then(|up| Vec3::from(up).try_normalize()),
            lens: perspective.or(orthographic).unwrap_or_default(),
            near: self.near.map(|near| near.value),
            far: self.far.map(|far| far.value),
        }
    }
}
