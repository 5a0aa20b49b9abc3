//! The window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use reglow_protocol::Presented;
use reglow_protocol::net::Address;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use crate::{Gpu, Live, SCREEN_FORMAT, Settings};

pub struct Options {
    pub address: Address,
    pub title: String,
    /// In physical pixels.
    pub size: Option<[u32; 2]>,
    pub ui: bool,
    pub on_top: bool,
    pub full_screen: bool,
}

/// Marks an error that came before the window could draw, which starting again would not mend.
#[derive(Debug)]
pub struct CannotStart;

impl std::fmt::Display for CannotStart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the viewer cannot start")
    }
}

const NO_DISPLAY: &str = "there is no display. `reglow watch --output live.png` and `reglow render` need none";

/// Runs until the window is closed.
pub fn run(options: Options, presented: impl FnMut(Presented)) -> anyhow::Result<()> {
    let events = EventLoop::new().ok().context(NO_DISPLAY).context(CannotStart)?;
    let mut app = App { options, presented, proxy: events.create_proxy(), open: None, result: Ok(()) };
    events.run_app(&mut app)?;
    app.result
}

struct App<F> {
    options: Options,
    presented: F,
    proxy: EventLoopProxy<()>,
    open: Option<Open>,
    result: anyhow::Result<()>,
}

struct Open {
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
    live: Live,
    next_frame: Instant,
}

impl Open {
    fn new(events: &ActiveEventLoop, options: &Options, proxy: EventLoopProxy<()>) -> anyhow::Result<Self> {
        let attributes = Window::default_attributes().with_title(&options.title).with_active(false);
        let attributes = match options.size {
            Some([width, height]) => attributes.with_inner_size(PhysicalSize::new(width, height)),
            None => attributes.with_inner_size(LogicalSize::new(960, 600)),
        };
        let window = Arc::new(events.create_window(attributes)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(Arc::clone(&window))?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let live = Live::start(&gpu, options.address.clone(), settings(&window), move || _ = proxy.send_event(()))?;
        let open = Self { surface, window, live, next_frame: Instant::now() };
        open.configure();
        Ok(open)
    }

    fn configure(&self) {
        let (gpu, settings) = (&self.live.player.gpu, settings(&self.window));
        let [width, height] = settings.size;
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST,
            format: SCREEN_FORMAT,
            color_space: Default::default(),
            width,
            height,
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        self.surface.configure(&gpu.device, &configuration);
        self.live.configure(settings);
    }

    fn frame(&mut self) -> anyhow::Result<Option<Presented>> {
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let player = &mut self.live.player;
        let Some(screen) = player.plan.as_ref().map(|plan| plan.screen.color.sampled.texture().clone()) else {
            return Ok(None);
        };
        self.next_frame = Instant::now() + Duration::from_micros(16_667);
        let mut encoder = player.gpu.encoder();
        player.clock.tick();
        player.draw(&mut encoder, None);
        let frame = match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) if frame.texture.size() == screen.size() => Some(frame),
            _ => None,
        };
        if let Some(frame) = &frame {
            encoder.copy_texture_to_texture(screen.as_image_copy(), frame.texture.as_image_copy(), screen.size());
        }
        player.gpu.queue.submit([encoder.finish()]);
        if let Some(frame) = frame {
            self.window.pre_present_notify();
            player.gpu.queue.present(frame);
        }
        self.live.frame_done()
    }
}

fn settings(window: &Window) -> Settings {
    let size = window.inner_size();
    Settings { size: [size.width.max(1), size.height.max(1)], precise: false }
}

impl<F: FnMut(Presented)> App<F> {
    fn step(&mut self, events: &ActiveEventLoop, work: impl FnOnce(&mut Open) -> anyhow::Result<Option<Presented>>) {
        match self.open.as_mut().map_or(Ok(None), work) {
            Ok(presented) => presented.into_iter().for_each(&mut self.presented),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }
}

impl<F: FnMut(Presented)> ApplicationHandler for App<F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Open::new(events, &self.options, self.proxy.clone()).context(CannotStart) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        self.step(events, |open| if open.live.receive()? { open.frame() } else { Ok(None) });
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => self.open.iter().for_each(Open::configure),
            WindowEvent::RedrawRequested => self.step(events, Open::frame),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = self.open.as_ref().filter(|open| open.live.player.is_moving()) else {
            return events.set_control_flow(ControlFlow::Wait);
        };
        if Instant::now() >= open.next_frame {
            open.window.request_redraw();
            events.set_control_flow(ControlFlow::Wait);
        } else {
            events.set_control_flow(ControlFlow::WaitUntil(open.next_frame));
        }
    }
}
