//! What a frame asks of the device, as wgpu's own log tells it.

use std::cell::RefCell;
use std::path::Path;

use reglow_daemon::build_once;
use reglow_project::{Importer, Input, Scope};
use reglow_viewer::{Gpu, Player};

const FRAMES: usize = 10;

thread_local!(static CREATED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Creations;

impl log::Log for Creations {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("wgpu_core")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata())
            && let Some((_, rest)) = record.args().to_string().split_once("::create_")
        {
            CREATED.with_borrow_mut(|created| created.extend(rest.split([' ', '(']).next().map(String::from)));
        }
    }

    fn flush(&self) {}
}

#[test]
fn a_frame_creates_nothing_but_its_command_encoder() {
    log::set_logger(&Creations).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    let gpu = Gpu::open(&Gpu::instance(), None).unwrap();
    for example in ["showcase", "particles", "reaction-diffusion", "shadow-map", "volume"] {
        let input = Input::new(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example)]).unwrap();
        let snapshot = build_once(Importer::new(input, Scope::Shown), |_, _| {}).snapshot().clone();
        let (mut player, _) = Player::load(&gpu, snapshot, [32, 32]).unwrap();
        CREATED.take();
        for _ in 0..FRAMES {
            player.draw_alone().unwrap();
            player.clock.step();
        }
        assert_eq!(CREATED.take(), ["command_encoder"; FRAMES], "{example}");
    }
}
