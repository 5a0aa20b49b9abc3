//! The running scene, and all that the keys and the panel can do to it.

use std::sync::Arc;
use std::time::Instant;

use glam::{UVec2, Vec2};
use reglow_debug::{Paint, Trace};
use reglow_protocol::{Camera, Eye, Knob, LiveInput, Numbers, PassId};

use super::action::SceneAction;
use super::inspect::buffer_table::BufferTable;
use super::inspect::earlier::Earlier;
use super::inspect::look::{Look, Placement, Subject, Zoom};
use super::inspect::pin::{PinnedPixel, Spot, writer_of};
use super::inspect::relay::Relay;
use super::inspect::timer::Timer;
use super::media::Media;
use super::options::Options;
use super::orbit;
use super::waker::Waker;
use crate::frame::live_input::Purpose;
use crate::frame::pose::Pose;
use crate::gpu::device::Gpu;
use crate::live::{Live, News};
use crate::plan::planned::Plan;
use crate::plan::resources::Settings;

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0 / 64.0..=64.0;

/// The sizes that the keys and the panel offer for the scene, as shares of the window's.
pub const SCALES: [f32; 4] = [1.0, 0.5, 0.25, 0.125];

/// How many presses of the key for one step are remembered while a slow frame is being drawn.
const MOST_WANTED_STEPS: u32 = 8;

pub struct Session {
    pub live: Live,
    pub look: Look,
    pub earlier: Earlier,
    pub timer: Timer,
    pub pin: Option<PinnedPixel>,
    relay: Relay,
    /// Set by each frame that was asked for a trace or a painting.
    pub has_new_answers: bool,
    /// The buffer that the panel shows.
    pub table: Option<BufferTable>,
    pub media: Media,
    /// Whether the scene has to be drawn again, even if it is still.
    pub is_dirty: bool,
    /// The model's camera that the window rides on, by its index, with where it last put the eye.
    pub ridden: Option<(usize, Eye)>,
    /// The last thing worth telling, and when it happened.
    pub remark: Option<(String, Instant)>,
    /// Where the pointer last was, in the window's pixels.
    pub pointer: Option<Vec2>,
    /// The scene's size, as a share of the window's.
    pub scale: f32,
    /// The steps that have been asked for and not begun. Each waits for the one before it, so that a simulation skips none.
    wanted_steps: u32,
    /// The number of the last step that was drawn whole.
    drawn_step: Option<u64>,
    window: [u32; 2],
    settings: Settings,
}

fn scaled(window: [u32; 2], scale: f32) -> [u32; 2] {
    window.map(|side| ((side as f32 * scale).round() as u32).max(1))
}

impl Session {
    pub fn start(gpu: &Gpu, options: &Options, window: [u32; 2], waker: Waker) -> std::io::Result<Self> {
        let settings = Settings::new(scaled(window, options.scale));
        let (earlier, media) = (Earlier::new(waker.clone()), Media::new(waker.clone()));
        let mut live = Live::start(gpu, options.address.clone(), settings, move || waker.wake())?;
        live.player.live_inputs.purpose = Purpose::Window;
        live.resume = options.resume;
        Ok(Self {
            earlier,
            media,
            live,
            look: Look::default(),
            timer: Timer::default(),
            pin: None,
            relay: Relay::default(),
            has_new_answers: false,
            table: None,
            is_dirty: false,
            ridden: None,
            remark: None,
            pointer: None,
            scale: options.scale,
            wanted_steps: 0,
            drawn_step: None,
            window,
            settings,
        })
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.live.player.plan.as_ref()
    }

    /// The window's size, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.window
    }

    /// The values from the panel and `reglow set` that differ from the files'.
    pub fn changed_values(&self) -> impl Iterator<Item = (&Knob, &Numbers)> {
        self.live.latest.iter().flat_map(|latest| latest.knobs.iter())
    }

    pub fn reads_keys(&self) -> bool {
        self.plan().is_some_and(|plan| plan.live_inputs.iter().any(|it| it.key.input == LiveInput::Keyboard))
    }

    pub fn reads_pointer(&self) -> bool {
        self.plan().is_some_and(|plan| plan.motion.pointer)
    }

    pub fn wants_frame(&self) -> bool {
        self.is_dirty || self.wanted_steps > 0 || self.live.player.is_moving()
    }

    /// Whether frames are so slow that each is drawn in bands, apart from the window's own frames.
    pub fn is_in_bands(&self) -> bool {
        self.live.player.pacing.is_slow || self.live.player.is_halfway()
    }

    /// Where in the window the texture that is looked at lies.
    pub fn placement(&self) -> Option<Placement> {
        Some(self.look.subject.shown(&self.live.player)?.place(self.window, self.look.zoom))
    }

    /// Magnifies about the pointer, by so many pixels a texel. At the size that it has anyway, the zoom ends.
    pub fn zoom_to(&mut self, factor: impl FnOnce(f32) -> f32) {
        let (Some(shown), Some(placement)) = (self.look.subject.shown(&self.live.player), self.placement()) else {
            return;
        };
        let anchor = self.pointer.unwrap_or(UVec2::from(self.window).as_vec2() / 2.0);
        let zoom = Zoom::about(anchor, &placement, factor(placement.texel_size.x));
        self.look.zoom = (zoom.factor > shown.place(self.window, None).texel_size.x).then_some(zoom);
    }

    /// The middle of the texel under the pointer, as a share of the texture's width and height.
    fn pointed(&self) -> Option<Spot> {
        let placement = self.placement()?;
        Some(Spot::Fraction((placement.texel_at(self.pointer?)?.as_vec2() + 0.5) / placement.texels.as_vec2()))
    }

    /// Pins the pixel under the pointer, in the target that is looked at or else in the pass that is traced already.
    pub fn pin_pointed(&mut self) {
        if let Some(spot) = self.pointed() {
            let writer = self.plan().and_then(|plan| writer_of(plan, &self.look.subject));
            self.pin_at(spot, writer.or(self.pin.as_ref().and_then(|pin| pin.pass)));
        }
    }

    /// A pin that is moved keeps its choice of turns and its selected value.
    pub fn pin_at(&mut self, spot: Spot, pass: Option<PassId>) {
        let pin = self.pin.get_or_insert_with(|| PinnedPixel::new(spot, pass));
        (pin.spot, pin.pass, self.is_dirty) = (spot, pass, true);
    }

    /// Draws this in place of the picture, from the traced pass if there is one.
    pub fn paint(&mut self, paint: Option<Paint>) {
        let traced = self.pin.as_ref().zip(self.plan()).and_then(|(pin, plan)| pin.query(plan).pass);
        let debugger = &mut self.live.player.debugger;
        (debugger.paint, debugger.paint_pass) = (paint, traced);
        (self.look.subject, self.is_dirty) = (Subject::Picture, true);
    }

    pub fn toggle_paint(&mut self, paint: Paint) {
        self.paint(Some(paint).filter(|paint| Some(paint) != self.live.player.debugger.paint.as_ref()));
    }

    /// The pinned pixel's latest trace.
    pub fn trace(&self) -> Option<Arc<Trace>> {
        self.live.player.debugger.trace()?.clone().ok()
    }

    /// Tells editors of the pinned values. If that has to wait, returns when to call again.
    pub fn relay(&mut self) -> Option<Instant> {
        let reading = self.pin.as_mut().and_then(|pin| pin.reading(&self.live.player));
        self.relay.update(&self.live, reading)
    }

    pub fn set_scale(&mut self, scale: f32) {
        self.scale = scale;
        self.resize(self.window);
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.remark = Some((text.into(), Instant::now()));
    }

    pub fn receive(&mut self) -> anyhow::Result<News> {
        let mut news = self.live.receive()?;
        news.is_picture_new |= self.earlier.receive();
        self.is_dirty |= news.is_picture_new;
        if let Some(paint) = news.paint.take() {
            self.paint(paint);
            self.live.player.debugger.paint_pass = None;
        }
        Ok(news)
    }

    pub fn resize(&mut self, window: [u32; 2]) {
        self.window = window;
        self.configure(Settings { size: scaled(window, self.scale), ..self.settings });
    }

    fn configure(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.live.configure(settings);
        }
    }

    pub fn move_camera(&mut self, change: impl FnOnce(&mut Eye, &Camera)) {
        let player = &mut self.live.player;
        if let Some(plan) = &player.plan {
            change(&mut player.camera.eye, &plan.snapshot.scene.camera);
            self.is_dirty = true;
        }
    }

    pub fn seek(&mut self, time: f64) {
        self.live.player.clock.time = time.max(0.0);
        self.is_dirty = true;
    }

    /// Starts or stops measuring the passes, which takes a frame.
    pub fn set_timing(&mut self, is_wanted: bool) {
        self.is_dirty |= !std::mem::replace(&mut self.timer.is_wanted, is_wanted) && is_wanted;
    }

    pub fn cameras(&self) -> Vec<(String, Eye)> {
        let cameras = |plan: &Plan| orbit::model_cameras(&plan.snapshot, self.live.player.clock.time, plan.bounds);
        self.plan().map(cameras).unwrap_or_default()
    }

    /// Moves to one of [`Self::cameras`] and stays with it. Returns its name, if there is one.
    pub fn ride(&mut self, index: usize) -> Option<String> {
        self.ridden = None;
        let (name, eye) = self.cameras().into_iter().nth(index)?;
        self.ridden = Some((index, eye));
        self.move_camera(|old, _| *old = eye);
        Some(name)
    }

    pub fn act(&mut self, action: SceneAction) {
        let is_on_pin = self.pin.as_ref().is_some_and(|pin| Some(pin.spot) == self.pointed());
        let (player, look) = (&mut self.live.player, &mut self.look);
        let Some(plan) = &player.plan else { return };
        let time = player.clock.time;
        match action {
            SceneAction::Pause => {
                // The step on the screen was drawn with no way back, so the scene stops at the next one.
                player.clock.tick();
                player.clock.set_paused(!player.clock.paused);
                (self.wanted_steps, self.is_dirty) = (0, true);
            }
            SceneAction::Step => {
                player.clock.set_paused(true);
                self.wanted_steps = MOST_WANTED_STEPS.min(self.wanted_steps + 1);
            }
            SceneAction::Skip(seconds) => self.seek(time + seconds),
            SceneAction::Hasten(factor) => {
                let speed = (player.clock.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
                player.clock.speed = speed;
                self.say(format!("Speed {speed}×"));
            }
            SceneAction::Restart => {
                player.restart();
                self.earlier.restart();
                (self.wanted_steps, self.drawn_step, self.is_dirty) = (0, None, true);
            }
            SceneAction::FrameAll => {
                if let Some(bounds) = Pose::new(&plan.snapshot, time).bounds() {
                    orbit::frame(&mut player.camera.eye, bounds, self.settings.size);
                    self.is_dirty = true;
                }
            }
            SceneAction::ProjectCamera => {
                player.camera.reset(plan);
                (self.ridden, self.is_dirty) = (None, true);
            }
            SceneAction::NextCamera => match self.ride(self.ridden.map_or(0, |(index, _)| index + 1)) {
                Some(name) => self.say(name),
                None => {
                    self.act(SceneAction::ProjectCamera);
                    self.say("The project's camera");
                }
            },
            SceneAction::NextSubject => {
                let mut later = Subject::all(player).skip_while(|subject| *subject != look.subject);
                look.subject = later.nth(1).unwrap_or_default();
            }
            SceneAction::Channel(channel) => look.channel = channel,
            SceneAction::Probe => look.probes ^= true,
            SceneAction::MarkInvalid => look.marks_invalid ^= true,
            SceneAction::Split => look.split = look.split.xor(Some(0.5)),
            SceneAction::Zoom => {
                self.zoom_to(|factor| if factor < 32.0 { (factor * 4.0).max(8.0).round() } else { 0.0 })
            }
            SceneAction::Rescale(factor) => {
                self.set_scale((self.scale * factor).clamp(SCALES[SCALES.len() - 1], SCALES[0]));
                self.say(format!("Render scale {}%", self.scale * 100.0));
            }
            SceneAction::Pin if !is_on_pin => self.pin_pointed(),
            SceneAction::Pin | SceneAction::Unpin => self.pin = None,
            SceneAction::PaintTurns => self.toggle_paint(Paint::LoopTurns),
            SceneAction::PaintFaults => self.toggle_paint(Paint::FirstFault),
            SceneAction::SaveValues => self.media.save(&self.live),
            SceneAction::Media(action) => {
                let remark = self.media.act(action, &mut self.live);
                self.say(remark);
            }
        }
    }

    /// Submits the scene's next frame or band, unless it would equal the last.
    pub fn draw(&mut self) {
        let is_asked = self.pin.is_some() || self.live.player.debugger.paint.is_some();
        self.has_new_answers |= is_asked && (self.wants_frame() || self.live.player.is_halfway());
        if self.live.player.is_halfway() {
            self.live.draw(None);
        } else if self.wants_frame() {
            if self.wanted_steps > 0 && self.drawn_step == Some(self.live.player.clock.frame) {
                self.wanted_steps -= 1;
                self.live.player.clock.step();
            }
            self.live.player.tick();
            // Any other hand on the camera ends the ride.
            self.ridden = self.ridden.filter(|(_, eye)| *eye == self.live.player.camera.eye);
            if let Some((index, _)) = self.ridden {
                self.ride(index);
            }
            self.live.player.debugger.query = self.pin.as_ref().zip(self.plan()).map(|(pin, plan)| pin.query(plan));
            self.table.iter_mut().for_each(|table| table.is_stale = true);
            self.earlier.draw(&self.live.player);
            let queries = self.timer.begin(&self.live.player);
            self.live.draw(queries.as_ref());
            self.is_dirty = false;
        }
        if !self.live.player.is_halfway() {
            self.drawn_step = Some(self.live.player.clock.frame);
        }
    }

    /// Does all that can wait until the window's frame is on its way.
    pub fn frame_done(&mut self) -> anyhow::Result<()> {
        self.live.player.gpu.health()?;
        self.timer.collect(&self.live.player)?;
        if self.plan().is_some() && self.look.subject.shown(&self.live.player).is_none() {
            self.look.subject = Subject::Picture;
        }
        // Changing it compiles every pipeline that draws to the window, so a glance at a target does not.
        let precise = self.look.needs_floats() && (self.settings.precise || self.look.subject == Subject::Picture);
        self.configure(Settings { precise, ..self.settings });
        self.earlier.follow(&self.live, self.look.split.map(|_| self.settings))?;
        Ok(())
    }
}
