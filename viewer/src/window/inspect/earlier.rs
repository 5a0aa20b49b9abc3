//! The scene with its shaders as they were before their last edit, for the split view.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use reglow_protocol::{Program, ProgramId, Snapshot};

use crate::window::Waker;
use crate::{Live, Loader, Plan, Player, Progress, Settings};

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
    given: Option<(Snapshot, Settings)>,
    is_dirty: bool,
}

impl Earlier {
    pub fn new(waker: Waker) -> Self {
        Self { waker, current: Programs::new(), replaced: Programs::new(), twin: None }
    }

    pub fn exists(&self) -> bool {
        !self.replaced.is_empty()
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.twin.as_ref()?.player.plan.as_ref()
    }

    /// Notes which programs have changed. With `settings`, it keeps the earlier scene ready to be drawn.
    pub fn follow(&mut self, live: &Live, settings: Option<Settings>) -> std::io::Result<()> {
        let Some(latest) = &live.latest else { return Ok(()) };
        if !self.current.values().map(Arc::as_ptr).eq(latest.programs.values().map(Arc::as_ptr)) {
            let mut old = std::mem::replace(&mut self.current, latest.programs.clone());
            old.retain(|id, old| latest.programs.get(id).is_some_and(|new| !Arc::ptr_eq(old, new) && old != new));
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
        let identity = |snapshot: &Snapshot| (snapshot.revision, Arc::as_ptr(&snapshot.knobs));
        if twin.given.as_ref().is_none_or(|(old, with)| (identity(old), *with) != (identity(&snapshot), settings)) {
            twin.loader.configure(settings);
            twin.loader.show(snapshot.clone());
            twin.given = Some((snapshot, settings));
        }
        Ok(())
    }

    /// True if there is a new plan.
    pub fn receive(&mut self) -> bool {
        let Some(twin) = &mut self.twin else { return false };
        for progress in twin.progress.try_iter() {
            if let Progress::Planned { update, .. } = progress {
                twin.player.adopt(*update);
                twin.is_dirty = true;
            }
        }
        twin.is_dirty
    }

    pub fn restart(&mut self) {
        self.twin.iter_mut().for_each(|twin| twin.player.restart());
    }

    /// Records a frame with the time, camera and input of `present`, if that `is_due` to draw one or the plan is new.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, present: &Player, is_due: bool) {
        let Some(Twin { player, is_dirty, .. }) = &mut self.twin else { return };
        if std::mem::take(is_dirty) || is_due {
            (player.clock, player.rig.eye) = (present.clock.clone(), present.rig.eye);
            (player.input, player.hidden) = (present.input.clone(), present.hidden.clone());
            player.hidden_parts.clone_from(&present.hidden_parts);
            player.draw(encoder, None);
        }
    }
}

impl Twin {
    fn start(live: &Live, settings: Settings, waker: Waker) -> std::io::Result<Self> {
        let (gpu, (sender, progress)) = (&live.player.gpu, mpsc::channel());
        let loader = Loader::start(gpu, settings, move |progress| _ = sender.send(progress).map(|()| waker.wake()))?;
        Ok(Self { loader, progress, player: Player::new(gpu), given: None, is_dirty: false })
    }
}
