//! The values, textures and buffers that Reglow supplies to shaders, and the names that ask for them.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::{BufferSource, Factor, Origin, Slot, Source, Texture, TextureSource};

/// In `{ builtin = "…" }` each goes by its name in snake case. Projections suit the language of the stage that reads
/// them. A matrix fills a smaller one with its top left, and a vector is cut or padded with zeros.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumMessage, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    /// mat4: model space to world space.
    Model,
    /// mat4: world space to view space.
    View,
    /// mat4: view space to clip space.
    Projection,
    /// mat4: view · model.
    ModelView,
    /// mat4: projection · view.
    ViewProjection,
    /// mat4: projection · view · model.
    ModelViewProjection,
    /// mat4: the inverse transpose of view · model.
    Normal,
    /// mat4: the inverse transpose of the model matrix.
    WorldNormal,
    /// mat4: world space to model space.
    InverseModel,
    /// mat4: view space to world space.
    InverseView,
    /// mat4: clip space to view space.
    InverseProjection,
    /// mat4: view space to model space.
    InverseModelView,
    /// mat4: clip space to world space.
    InverseViewProjection,
    /// mat4: clip space to model space.
    InverseModelViewProjection,
    /// vec3: the camera's position in the world.
    CameraPosition,
    /// vec3: the point that the camera looks at, in the world.
    CameraTarget,
    /// float: the distance from the camera to its target.
    CameraDistance,
    /// float: the distance to the near clipping plane.
    CameraNear,
    /// float: the distance to the far clipping plane.
    CameraFar,
    /// vec2: pixels of the target being drawn. As a vec3, Z is 1.
    Resolution,
    /// mat4 array: each joint's world matrix · its inverse bind matrix.
    Joints,
    /// float array: the weight of each morph target.
    MorphWeights,
    /// float: seconds since the start.
    Time,
    /// float: seconds since the frame before.
    Delta,
    /// int or float: frames since the start, from 0.
    Frame,
    /// float: frames a second.
    FrameRate,
    /// vec2: the pointer in pixels, from the same corner as the fragment coordinate.
    Mouse,
    /// vec4: where the pointer was last dragged, then where it was pressed, signed as on Shadertoy.
    #[strum(to_string = "shadertoy_mouse")]
    MouseDrag,
    /// vec4: year, month from 0, day, seconds since midnight.
    Date,
    /// vec3 array: the sizes of `iChannel0` to `iChannel3`.
    ChannelResolution,
    /// float array: the time, once for each channel.
    ChannelTime,
    /// float: 44100.
    SampleRate,
    /// int: joints in this draw's skin, or 0.
    JointCount,
    /// int: morph targets of this primitive.
    MorphCount,
    /// int: vertices in this primitive.
    VertexCount,
    /// int: the matrices in `reglow_instances`, or 0 if the model matrix already places this draw's instance.
    InstanceMatrixCount,
    /// int: how many times each vertex runs, which is 4 where `gl_PointSize` makes squares of points, and else 1.
    PointCorners,
    /// float: the project's `exposure`.
    Exposure,
    /// bool: the project's `tone_map`.
    ToneMap,
    /// int: punctual lights in the scene.
    LightCount,
    /// bool: whether the project has `output = "srgb"`, so that shaders should write linear colour.
    LinearOutput,
    /// int: the layer or slice of the target that is being drawn, from 0. A cube's are +X, −X, +Y, −Y, +Z and −Z.
    CubeFace,
    /// int: which run of a repeated pass this is, from 0.
    Repetition,
}

impl Builtin {
    /// The uniforms that get this value unasked.
    pub fn uniform_names(self) -> &'static [&'static str] {
        match self {
            Self::Model => &["u_MMatrix", "uWorldMatrix"],
            Self::View => &["u_VMatrix", "uViewMatrix"],
            Self::Projection => &["u_PMatrix", "uProjectionMatrix"],
            Self::ModelView => &["u_MVMatrix", "uWorldViewMatrix"],
            Self::ViewProjection => &["u_VPMatrix"],
            Self::ModelViewProjection => &["u_MVPMatrix", "uWorldViewProjectionMatrix"],
            Self::Normal => &["u_NMatrix", "uNormalMatrix"],
            Self::WorldNormal => &["u_WorldNormalMatrix"],
            Self::InverseModel => &["u_InverseMMatrix"],
            Self::InverseView => &["u_InverseVMatrix"],
            Self::InverseProjection => &["u_InversePMatrix"],
            Self::InverseModelView => &["u_InverseMVMatrix"],
            Self::InverseViewProjection => &["u_InverseVPMatrix"],
            Self::InverseModelViewProjection => &["u_InverseMVPMatrix"],
            Self::CameraPosition => &["u_CameraWorldPosition", "uCameraPosition"],
            Self::Resolution => &["u_resolution", "u_Resolution", "uResolution", "iResolution", TARGET_SIZE],
            Self::Joints => &["u_jointMat"],
            Self::MorphWeights => &["u_MorphWeights"],
            Self::Time => &["u_time", "iTime", "iGlobalTime"],
            Self::Delta => &["u_delta", "iTimeDelta"],
            Self::Frame => &["u_frame", "iFrame"],
            Self::FrameRate => &["iFrameRate"],
            Self::Mouse => &["u_mouse"],
            Self::MouseDrag => &["iMouse"],
            Self::Date => &["u_date", "iDate"],
            Self::ChannelResolution => &["iChannelResolution"],
            Self::ChannelTime => &["iChannelTime"],
            Self::SampleRate => &["iSampleRate"],
            Self::JointCount => &["u_JointCount"],
            Self::MorphCount => &["u_MorphCount"],
            Self::VertexCount => &["u_VertexCount"],
            Self::InstanceMatrixCount => &["u_InstanceMatrixCount"],
            Self::PointCorners => &[POINT_CORNERS],
            Self::Exposure => &["u_SceneExposure"],
            Self::ToneMap => &["u_SceneToneMap"],
            Self::LightCount => &["u_LightCount"],
            Self::LinearOutput => &["u_LinearOutput"],
            Self::CameraTarget | Self::CameraDistance | Self::CameraNear | Self::CameraFar => &[],
            Self::Repetition => &["u_Repetition"],
            Self::CubeFace => &["u_CubeFace", "u_TargetLayer"],
        }
    }

    /// The members of a block that is filled by position.
    pub fn block(name: &str) -> Option<&'static [Builtin]> {
        match name {
            "uModelBlock" => Some(&[Self::Model]),
            "uCameraBlock" => Some(&[Self::Projection, Self::View, Self::CameraPosition]),
            "uModelCameraBlock" => Some(&[Self::ModelViewProjection, Self::ModelView, Self::Normal]),
            _ => None,
        }
    }

    /// Whether it is an error to give the uniform called `name` a value by hand.
    pub fn is_reserved(name: &str) -> bool {
        use Builtin::*;
        let reserved =
            [Model, View, Projection, ModelView, ModelViewProjection, Normal, CameraPosition, Resolution, Joints];
        name != "iResolution" && reserved.iter().any(|builtin| builtin.uniform_names().contains(&name))
    }
}

/// The textures whose sizes [`Builtin::ChannelResolution`] lists.
pub const CHANNEL_TEXTURES: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// The `vec2` uniform that a GLSL stage is given in order to count `gl_FragCoord` from the bottom.
pub const TARGET_SIZE: &str = "reglow_target_size";

/// The uniform that a vertex stage gains by setting a point's size.
pub const POINT_CORNERS: &str = "reglow_point_corners";

fn slot(name: &str, suffix: &str) -> Option<Slot> {
    name.strip_prefix("u_")?.strip_suffix(suffix)?.parse().ok()
}

impl Source {
    /// What Reglow gives a uniform of this name.
    pub fn for_name(name: &str) -> Option<Self> {
        let builtin = Builtin::iter().find(|builtin| builtin.uniform_names().contains(&name));
        (builtin.map(Self::Builtin))
            .or_else(|| name.strip_prefix("u_")?.parse::<Factor>().ok().map(Self::Factor))
            .or_else(|| slot(name, "UVSet").map(Self::UvSet))
            .or_else(|| slot(name, "UVTransform").map(Self::UvTransform))
    }
}

impl Texture {
    /// What Reglow gives a texture of this name.
    pub fn for_name(name: &str) -> Option<Self> {
        let source = match name {
            "u_Environment" => TextureSource::Environment,
            "u_SceneBackdrop" => TextureSource::Backdrop,
            _ => TextureSource::Material(slot(name, "Texture")?),
        };
        Some(Self::new(source, Origin::TopLeft))
    }
}

impl BufferSource {
    /// What Reglow gives a storage buffer of this name.
    pub fn for_name(name: &str) -> Option<Self> {
        match name {
            "reglow_joints" => Some(Self::Joints),
            "reglow_morph_weights" => Some(Self::MorphWeights),
            "reglow_morph_deltas" => Some(Self::MorphDeltas),
            "reglow_instances" => Some(Self::Instances),
            "reglow_lights" => Some(Self::Lights),
            _ => None,
        }
    }
}
