//! The scene with its shaders as they were before their last edit, for the split view.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use reglow_protocol::{Program, ProgramId};

use crate::frame::live_input::Purpose;
use crate::frame::player::Player;
use crate::live::Live;
use crate::plan::loader::{Loader, Progress};
use crate::plan::resources::Settings;
use crate::window::waker::Waker;

type Programs = BTreeMap<ProgramId, Arc<Program>>;

pub struct Earlier {
    waker: Waker,
    current: Programs,
    /// The old versions of the programs that the last edit changed.
    replaced: Programs,
    /// Only while the view is split, since it holds its own copy of every texture and mesh.
    twin: Option<Twin>,
}

struct Twin {
    loader: Loader,
    progress: mpsc::Receiver<Progress>,
    player: Player,
    /// The revision and the settings that the loader was last given.
    given: Option<(u64, Settings)>,
}

impl Earlier {
    pub fn new(waker: Waker) -> Self {
        Self { waker, current: Programs::new(), replaced: Programs::new(), twin: None }
    }

    pub fn exists(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// The player of the earlier scene, once that has a plan.
    pub fn player(&self) -> Option<&Player> {
        Some(&self.twin.as_ref()?.player).filter(|player| player.plan.is_some())
    }

    /// Notes which programs have changed. With `settings`, it keeps the earlier scene ready to be drawn.
    pub fn follow(&mut self, live: &Live, settings: Option<Settings>) -> std::io::Result<()> {
        let Some(latest) = &live.latest else { return Ok(()) };
        if !self.current.values().map(Arc::as_ptr).eq(latest.programs.values().map(Arc::as_ptr)) {
            let mut old = std::mem::replace(&mut self.current, latest.programs.clone());
            old.retain(|id, old| latest.programs.get(id).is_some_and(|new| !old.has_same_code(new)));
            if !old.is_empty() {
                self.replaced = old;
            }
            self.replaced.retain(|id, _| latest.programs.contains_key(id));
        }
        let Some(settings) = settings.filter(|_| self.exists()) else {
            self.twin = None;
            return Ok(());
        };
        let twin = match &mut self.twin {
            Some(twin) => twin,
            None => self.twin.insert(Twin::start(live, settings, self.waker.clone())?),
        };
        let mut snapshot = latest.clone();
        snapshot.programs.extend(self.replaced.clone());
        if twin.given.replace((snapshot.revision, settings)) != twin.given {
            twin.loader.configure(settings);
            twin.loader.show(snapshot);
        }
        Ok(())
    }

    /// True if there is a new plan.
    pub fn receive(&mut self) -> bool {
        let Some(twin) = &mut self.twin else { return false };
        let mut is_new = false;
        for progress in twin.progress.try_iter() {
            if let Progress::Planned { update, .. } = progress {
                twin.player.adopt(*update);
                is_new = true;
            }
        }
        is_new
    }

    pub fn restart(&mut self) {
        self.twin.iter_mut().for_each(|twin| twin.player.restart());
    }

    /// Submits a frame with the time, camera, input and values of `present`.
    pub fn draw(&mut self, present: &Player) {
        let Some(Twin { player, .. }) = &mut self.twin else { return };
        (player.clock, player.camera.eye) = (present.clock.clone(), present.camera.eye);
        (player.input, player.hidden) = (present.input.clone(), present.hidden.clone());
        player.knobs = Arc::clone(&present.knobs);
        player.draw(None);
    }
}

impl Twin {
    fn start(live: &Live, settings: Settings, waker: Waker) -> std::io::Result<Self> {
        let (gpu, (sender, progress)) = (&live.player.gpu, mpsc::channel());
        let loader = Loader::start(gpu, settings, move |progress| _ = sender.send(progress).map(|()| waker.wake()))?;
        let mut player = Player::new(gpu);
        player.live_inputs.purpose = Purpose::Comparison;
        Ok(Self { loader, progress, player, given: None })
    }
}
