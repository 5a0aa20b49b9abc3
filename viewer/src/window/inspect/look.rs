//! What the window shows, and how.

use std::fmt;

use glam::{UVec2, Vec2};
use reglow_protocol::{ImageId, Output};

use crate::Plan;

#[derive(Clone, Default, PartialEq)]
pub struct Look {
    pub subject: Subject,
    pub channel: Channel,
    /// Whether the lowest value is shown as black, and the highest as white.
    pub fits_range: bool,
    /// Whether NaN and infinity stand out.
    pub marks_invalid: bool,
    /// Whether the value under the pointer is read.
    pub probes: bool,
    /// The fraction of the window, from the left, that shows the shaders before their last edit.
    pub split: Option<f32>,
}

impl Look {
    /// Whether eight bits a channel would hide what is asked for.
    pub fn needs_floats(&self) -> bool {
        self.fits_range || self.marks_invalid || self.probes
    }

    /// Whether the window shows the scene's picture and nothing else.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
pub enum Channel {
    #[default]
    #[strum(to_string = "RGB")]
    Color,
    #[strum(to_string = "R")]
    Red,
    #[strum(to_string = "G")]
    Green,
    #[strum(to_string = "B")]
    Blue,
    #[strum(to_string = "A")]
    Alpha,
}

#[derive(Clone, Default, PartialEq)]
pub enum Subject {
    #[default]
    Picture,
    Target(String),
    /// Of a target, or of the window.
    Depth(Option<String>),
    Image(ImageId),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Picture => f.write_str("The picture"),
            Self::Target(name) => write!(f, "Target {name}"),
            Self::Depth(None) => f.write_str("Depth"),
            Self::Depth(Some(name)) => write!(f, "Depth of {name}"),
            Self::Image(id) => id.fmt(f),
        }
    }
}

impl Subject {
    pub fn all(plan: &Plan) -> impl Iterator<Item = Self> {
        let targets =
            plan.targets.keys().flat_map(|name| [Self::Target(name.clone()), Self::Depth(Some(name.clone()))]);
        let all = [Self::Picture, Self::Depth(None)].into_iter().chain(targets);
        all.filter(|subject| subject.source(plan).is_some()).chain(plan.images.keys().cloned().map(Self::Image))
    }

    pub fn source<'a>(&self, plan: &'a Plan) -> Option<Source<'a>> {
        let is_srgb = plan.snapshot.scene.output == Output::Srgb;
        let (view, is_flipped, is_linear) = match self {
            Self::Picture => (&plan.screen.color.sampled, false, is_srgb && plan.settings.precise),
            Self::Target(name) => (&plan.targets.get(name)?.color.sampled, false, is_srgb),
            Self::Depth(None) => (&plan.screen.depth.as_ref()?.sampled, false, false),
            Self::Depth(Some(name)) => (&plan.targets.get(name)?.depth.as_ref()?.sampled, false, false),
            Self::Image(id) => {
                let (view, is_flipped) = plan.images.get(id)?;
                (view, *is_flipped, view.texture().format().is_srgb())
            }
        };
        Some(Source { view, is_flipped, is_linear, fills_window: matches!(self, Self::Picture | Self::Depth(None)) })
    }
}

/// The texture behind a [`Subject`].
pub struct Source<'a> {
    pub view: &'a wgpu::TextureView,
    /// Stored bottom row first.
    pub is_flipped: bool,
    /// Its colours have yet to be encoded for the screen.
    pub is_linear: bool,
    fills_window: bool,
}

impl Source<'_> {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    pub fn is_depth(&self) -> bool {
        self.view.texture().format().has_depth_aspect()
    }

    /// Its top left corner and its size in a window, in whole pixels.
    pub fn place(&self, window: [u32; 2]) -> (Vec2, Vec2) {
        let (window, own) = (UVec2::from(window).as_vec2(), self.size().as_vec2());
        let size = if self.fills_window { window } else { (own * (window / own).min_element()).round().max(Vec2::ONE) };
        (((window - size) / 2.0).floor(), size)
    }
}
