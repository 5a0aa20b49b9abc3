//! The running scene, and all that the keys and the panel can do to it.

use std::time::Instant;

use reglow_protocol::net::Address;
use reglow_protocol::{Camera, Eye, Presented, Request};

use super::action::SceneAction;
use super::inspect::{Earlier, Look, Subject, Timer};
use super::{Waker, orbit};
use crate::{Gpu, Live, Plan, Pose, Settings};

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0 / 64.0..=64.0;

pub struct Session {
    pub live: Live,
    pub look: Look,
    pub earlier: Earlier,
    pub timer: Timer,
    /// Whether the scene has to be drawn again, even if it is still.
    pub is_dirty: bool,
    /// The model's camera that the window rides on, by its index, with where it last put the eye.
    pub ridden: Option<(usize, Eye)>,
    /// The last thing worth telling, and when it happened.
    pub remark: Option<(String, Instant)>,
    settings: Settings,
}

impl Session {
    pub fn start(gpu: &Gpu, address: Address, size: [u32; 2], waker: Waker) -> std::io::Result<Self> {
        let settings = Settings { size, precise: false };
        Ok(Self {
            earlier: Earlier::new(waker.clone()),
            live: Live::start(gpu, address, settings, move || waker.wake())?,
            look: Look::default(),
            timer: Timer::default(),
            is_dirty: false,
            ridden: None,
            remark: None,
            settings,
        })
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.live.player.plan.as_ref()
    }

    /// The window's, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.settings.size
    }

    pub fn reads_keys(&self) -> bool {
        self.plan().is_some_and(|plan| plan.keyboard.is_some())
    }

    pub fn reads_pointer(&self) -> bool {
        self.plan().is_some_and(|plan| plan.motion.pointer)
    }

    pub fn wants_frame(&self) -> bool {
        self.is_dirty || self.live.player.is_moving()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.remark = Some((text.into(), Instant::now()));
    }

    /// True if there is a new plan, so that a frame is due.
    pub fn receive(&mut self) -> anyhow::Result<bool> {
        let is_new = self.live.receive()?;
        self.is_dirty |= is_new;
        Ok(self.earlier.receive() | is_new)
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.configure(Settings { size, ..self.settings });
    }

    fn configure(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.live.configure(settings);
        }
    }

    pub fn move_camera(&mut self, change: impl FnOnce(&mut Eye, &Camera)) {
        let player = &mut self.live.player;
        if let Some(plan) = &player.plan {
            change(&mut player.rig.eye, &plan.snapshot.scene.camera);
            self.is_dirty = true;
        }
    }

    pub fn seek(&mut self, time: f64) {
        self.live.player.clock.time = time.max(0.0);
        self.is_dirty = true;
    }

    /// Starts or stops measuring the passes. That takes a frame, which would step a paused simulation.
    pub fn set_timing(&mut self, is_wanted: bool) {
        let is_start = !std::mem::replace(&mut self.timer.is_wanted, is_wanted) && is_wanted;
        self.is_dirty |= is_start && self.plan().is_some_and(|plan| !plan.motion.every_frame);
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
        let (player, look) = (&mut self.live.player, &mut self.look);
        let Some(plan) = &player.plan else { return };
        let time = player.clock.time;
        match action {
            SceneAction::Pause => player.clock.set_paused(!player.clock.paused),
            SceneAction::Step => {
                player.clock.set_paused(true);
                player.clock.step();
                self.is_dirty = true;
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
                self.is_dirty = true;
            }
            SceneAction::FrameAll => {
                if let Some(bounds) = Pose::new(&plan.snapshot, time).bounds() {
                    orbit::frame(&mut player.rig.eye, bounds, self.settings.size);
                    self.is_dirty = true;
                }
            }
            SceneAction::ProjectCamera => {
                player.rig.reset(plan);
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
                let mut later = Subject::all(plan).skip_while(|subject| *subject != look.subject);
                look.subject = later.nth(1).unwrap_or_default();
            }
            SceneAction::Channel(channel) => look.channel = channel,
            SceneAction::Probe => look.probes ^= true,
            SceneAction::MarkInvalid => look.marks_invalid ^= true,
            SceneAction::Split => look.split = look.split.xor(Some(0.5)),
            SceneAction::SaveValues => self.live.send(&Request::SaveKnobs),
        }
    }

    /// Records the scene's next frame, unless it would equal the last.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let is_due = self.wants_frame();
        if is_due {
            self.live.player.clock.tick();
            // Any other hand on the camera ends the ride.
            self.ridden = self.ridden.filter(|(_, eye)| *eye == self.live.player.rig.eye);
            if let Some((index, _)) = self.ridden {
                self.ride(index);
            }
        }
        let player = &mut self.live.player;
        self.earlier.draw(encoder, player, is_due);
        if is_due {
            let queries = self.timer.begin(player);
            player.draw(encoder, queries.as_ref());
        }
        self.is_dirty = false;
    }

    /// Does all that can wait until the frame is on its way. Tells of the revision that it was the first to show.
    pub fn frame_done(&mut self) -> anyhow::Result<Option<Presented>> {
        let presented = self.live.frame_done()?;
        self.timer.collect(&self.live.player.gpu)?;
        if self.plan().is_some_and(|plan| self.look.subject.source(plan).is_none()) {
            self.look.subject = Subject::Picture;
        }
        // Changing it compiles every pipeline that draws to the window, so a glance at a target does not.
        let precise = self.look.needs_floats() && (self.settings.precise || self.look.subject == Subject::Picture);
        self.configure(Settings { precise, ..self.settings });
        self.earlier.follow(&self.live, self.look.split.map(|_| self.settings))?;
        Ok(presented)
    }
}
