//! The window's surface: whether a frame can be shown, and when the next one is due.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureUsages};
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Fullscreen, Window, WindowLevel};

use super::focus;
use super::options::Options;
use crate::gpu::device::Gpu;
use crate::plan::resources::SCREEN_FORMAT;

/// The time between frames on a monitor that does not tell its own.
const USUAL_PERIOD: Duration = Duration::from_micros(16_667);

/// The pause after a surface has refused a frame.
const RETRY: Duration = Duration::from_millis(250);

/// How often to ask, while drawing, about what no event reports.
const SURVEY: Duration = Duration::from_secs(1);

pub struct Display {
    surface: wgpu::Surface<'static>,
    instance: wgpu::Instance,
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub is_on_top: bool,
    pub is_occluded: bool,
    pub is_minimized: bool,
    /// Keeps the last size that was not empty.
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_empty: bool,
    is_refusing: bool,
    /// Whether a frame that the compositor has not asked for could block for as long as the window is hidden.
    needs_invitation: bool,
    period: Duration,
    next_frame: Instant,
    next_survey: Instant,
}

impl Display {
    pub fn open(events: &ActiveEventLoop, options: &Options) -> anyhow::Result<Self> {
        let instance = std::thread::spawn(Gpu::instance);
        let attributes = Window::default_attributes()
            .with_title(&options.title)
            .with_window_level(level(options.on_top))
            .with_fullscreen(options.full_screen.then_some(Fullscreen::Borderless(None)));
        let attributes = match options.size {
            Some([width, height]) => attributes.with_inner_size(PhysicalSize::new(width, height)),
            None => attributes.with_inner_size(LogicalSize::new(960, 600)),
        };
        let window = Arc::new(focus::open_inactive(events, attributes)?);
        let instance = instance.join().ok().context("the graphics driver would not load")?;
        let surface = instance.create_surface(Arc::clone(&window))?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let formats = offered.formats.iter().copied().filter(|format| !format.is_srgb());
        let format = formats.min_by_key(|&format| (format != SCREEN_FORMAT, format.block_copy_size(None)));
        // Wayland paces frames with its own callbacks, and there only a mailbox never blocks.
        let is_wayland = matches!(window.window_handle()?.as_raw(), RawWindowHandle::Wayland(_));
        let has_mailbox = is_wayland && offered.present_modes.contains(&PresentMode::Mailbox);
        let configuration = wgpu::SurfaceConfiguration {
            usage: TextureUsages::RENDER_ATTACHMENT | offered.usages & TextureUsages::COPY_DST,
            format: format.context("the display offers no format that shows colours as they are written")?,
            color_space: Default::default(),
            width: 1,
            height: 1,
            present_mode: if has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo },
            // With 2, the processor records a frame while the GPU draws the last. A software driver gains nothing by that.
            desired_maximum_frame_latency: if gpu.is_software() && !has_mailbox { 1 } else { 2 },
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        let mut display = Self {
            surface,
            instance,
            window,
            gpu,
            is_on_top: options.on_top,
            is_occluded: false,
            is_minimized: false,
            configuration,
            is_configured: false,
            is_empty: false,
            is_refusing: false,
            needs_invitation: is_wayland && !has_mailbox,
            period: USUAL_PERIOD,
            next_frame: Instant::now(),
            next_survey: Instant::now(),
        };
        display.resize(display.window.inner_size());
        Ok(display)
    }

    /// In pixels; neither is zero or past the device's limit.
    pub fn size(&self) -> [u32; 2] {
        [self.configuration.width, self.configuration.height]
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    pub fn resize(&mut self, size: PhysicalSize<u32>) {
        let size = [size.width, size.height].map(|side| side.min(self.gpu.limits.max_texture_dimension_2d));
        self.is_empty = size.contains(&0);
        if !self.is_empty && size != self.size() {
            [self.configuration.width, self.configuration.height] = size;
            self.is_configured = false;
        }
    }

    pub fn toggle_on_top(&mut self) {
        self.is_on_top ^= true;
        self.window.set_window_level(level(self.is_on_top));
    }

    pub fn toggle_full_screen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// The earliest time for the next frame. `None` while nobody could see it.
    pub fn next_frame(&self) -> Option<Instant> {
        (!(self.is_empty || self.is_occluded || self.is_minimized)).then_some(self.next_frame)
    }

    /// Whether a frame may be shown at once, without waiting for its turn.
    pub fn is_ready(&self) -> bool {
        self.next_frame().is_some() && !self.is_refusing && !self.needs_invitation
    }

    /// Begins a frame, unless none can be shown now.
    pub fn acquire(&mut self) -> anyhow::Result<Option<SurfaceTexture>> {
        if self.is_empty {
            return Ok(None);
        }
        let _span = tracing::info_span!("acquire").entered();
        let now = Instant::now();
        let mut frame = self.try_acquire()?;
        if frame.is_none() && !self.is_configured {
            frame = self.try_acquire()?;
        }
        self.is_refusing = frame.is_none();
        // Counted from when this frame was due, so that a timer's lateness does not add up.
        let paced = (self.next_frame + self.period).clamp(now + self.period / 2, now + self.period);
        self.next_frame = if self.is_refusing { Instant::now() + RETRY } else { paced };
        Ok(frame)
    }

    fn try_acquire(&mut self) -> anyhow::Result<Option<SurfaceTexture>> {
        if !std::mem::replace(&mut self.is_configured, true) {
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => self.is_configured = false,
            CurrentSurfaceTexture::Lost => {
                self.gpu.health()?;
                self.surface = self.instance.create_surface(Arc::clone(&self.window))?;
                self.is_configured = false;
            }
        }
        Ok(None)
    }

    pub fn present(&self, frame: SurfaceTexture) {
        let _span = tracing::info_span!("present").entered();
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
    }

    /// Notices another monitor's refresh rate, and a window that X11 has put away.
    pub fn survey(&mut self) {
        let now = Instant::now();
        if now >= self.next_survey {
            let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
            self.period = period(rate);
            self.is_minimized = self.window.is_minimized() == Some(true);
            self.next_survey = now + SURVEY;
        }
    }
}

fn level(is_on_top: bool) -> WindowLevel {
    if is_on_top { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal }
}

/// Windows gives a rate of 0 or 1 Hz for "the hardware's default".
fn period(millihertz: Option<u32>) -> Duration {
    millihertz.filter(|&rate| rate > 1000).map_or(USUAL_PERIOD, |rate| Duration::from_secs(1000) / rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_that_means_default_gives_the_usual_period() {
        assert_eq!([None, Some(0), Some(1000)].map(period), [USUAL_PERIOD; 3]);
        assert_eq!(period(Some(125_000)), Duration::from_millis(8));
    }
}
