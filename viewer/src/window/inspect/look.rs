//! What the window shows, and how.

use std::fmt;

use glam::{UVec2, Vec2};
use reglow_protocol::{ImageId, Output};

use crate::frame::player::Player;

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
    pub zoom: Option<Zoom>,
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

/// A magnified view.
#[derive(Clone, Copy, PartialEq)]
pub struct Zoom {
    /// The window's pixels along one side of a texel.
    pub factor: f32,
    /// Where the texture's top left corner is in the window, which it may lie far outside.
    pub corner: Vec2,
}

impl Zoom {
    const MOST: f32 = 128.0;

    /// The zoom that leaves the texel at the window's pixel `anchor` where it is.
    pub fn about(anchor: Vec2, before: &Placement, factor: f32) -> Self {
        let factor = factor.min(Self::MOST);
        Self { factor, corner: (anchor - (anchor - before.corner) / before.texel_size * factor).round() }
    }
}

/// Where a texture lies in the window, in the window's pixels.
#[derive(Clone, Copy)]
pub struct Placement {
    pub corner: Vec2,
    pub texel_size: Vec2,
    /// The texture's own size.
    pub texels: UVec2,
}

impl Placement {
    /// The texel that a pixel of the window shows, counted from the top left.
    pub fn texel_at(&self, pixel: Vec2) -> Option<UVec2> {
        let at = (pixel.floor() + 0.5 - self.corner) / self.texel_size;
        (at.cmpge(Vec2::ZERO) & at.cmplt(self.texels.as_vec2())).all().then(|| at.as_uvec2())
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
    /// The depth of a target, or else of the window.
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
    pub fn all(player: &Player) -> impl Iterator<Item = Self> {
        let targets = player.plan.iter().flat_map(|plan| plan.resources.targets.keys());
        let targets = targets.flat_map(|name| [Self::Target(name.clone()), Self::Depth(Some(name.clone()))]);
        let images = player.plan.iter().flat_map(|plan| plan.images.keys()).cloned().map(Self::Image);
        let all = [Self::Picture, Self::Depth(None)].into_iter().chain(targets);
        all.filter(|subject| subject.shown(player).is_some()).chain(images)
    }

    /// Of a cube or an array, this shows the first layer.
    pub fn shown<'a>(&self, player: &'a Player) -> Option<Shown<'a>> {
        let plan = player.plan.as_ref()?;
        let (is_srgb, targets) = (plan.snapshot.scene.output == Output::Srgb, &plan.resources.targets);
        let (view, is_flipped, is_linear) = match self {
            Self::Picture => (player.picture_view()?, false, is_srgb && plan.settings.precise),
            Self::Target(name) => {
                (Some(&targets.get(name)?.color).filter(|it| it.is_picture())?.sampled_layer(0), false, is_srgb)
            }
            Self::Depth(None) => (&plan.resources.screen.depth.as_ref()?.sampled, false, false),
            Self::Depth(Some(name)) => (&targets.get(name)?.depth.as_ref()?.sampled, false, false),
            Self::Image(id) => {
                let (view, is_flipped) = plan.images.get(id)?;
                (view, *is_flipped, view.texture().format().is_srgb())
            }
        };
        Some(Shown { view, is_flipped, is_linear, fills_window: matches!(self, Self::Picture | Self::Depth(None)) })
    }
}

/// The texture behind a [`Subject`].
pub struct Shown<'a> {
    pub view: &'a wgpu::TextureView,
    /// Whether it is stored bottom row first.
    pub is_flipped: bool,
    /// Whether its colours have yet to be encoded for the screen.
    pub is_linear: bool,
    fills_window: bool,
}

impl Shown<'_> {
    pub fn is_depth(&self) -> bool {
        self.view.texture().format().has_depth_aspect()
    }

    /// Without a zoom, a target or an image is as large as it fits, in the middle.
    pub fn place(&self, window: [u32; 2], zoom: Option<Zoom>) -> Placement {
        let texels = UVec2::new(self.view.texture().width(), self.view.texture().height());
        if let Some(Zoom { factor, corner }) = zoom {
            return Placement { corner, texel_size: Vec2::splat(factor), texels };
        }
        let (window, own) = (UVec2::from(window).as_vec2(), texels.as_vec2());
        let size = if self.fills_window { window } else { (own * (window / own).min_element()).round().max(Vec2::ONE) };
        Placement { corner: ((window - size) / 2.0).floor(), texel_size: size / own, texels }
    }
}
