//! The form of a program that really runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Blob, Program, ProgramId};

use crate::gpu::store::Store;

/// A program whose modules may have been rewritten, and what the rewritten modules read besides its resources.
pub struct Variant {
    pub program: Arc<Program>,
    /// For each stage, the bindings that follow those of its resources.
    pub extras: [Vec<Extra>; 2],
}

pub type Variants = BTreeMap<ProgramId, Arc<Variant>>;

#[derive(Clone)]
pub enum Extra {
    /// A buffer that all the program's draws share. Other content of the same length plans nothing anew.
    Data(Blob),
    /// Four bytes of storage that all programs share and may write.
    LoopReport,
}

impl Extra {
    /// The most data that is bound as a uniform buffer. More is bound as read-only storage.
    pub const MOST_UNIFORM_BYTES: usize = reglow_ir::MAX_BLOCK_BYTES as usize;

    fn length(&self) -> Option<usize> {
        match self {
            Self::Data(data) => Some(data.bytes().len()),
            Self::LoopReport => None,
        }
    }

    /// The buffer for the extra with this index in this stage of a program.
    pub fn buffer(
        &self,
        store: &mut Store,
        program: &ProgramId,
        [stage, index]: [usize; 2],
    ) -> Result<wgpu::Buffer, String> {
        match self.length() {
            Some(bytes) => store.storage_buffer(format!("data {stage}.{index} of {program}"), bytes as u64),
            None => loop_report(store),
        }
    }
}

pub fn loop_report(store: &mut Store) -> Result<wgpu::Buffer, String> {
    store.buffer("loop report".into(), 4)
}

impl Variant {
    pub fn as_written(program: &Arc<Program>) -> Self {
        Self { program: Arc::clone(program), extras: Default::default() }
    }

    pub fn reports_loops(&self) -> bool {
        self.all_extras().any(|(_, extra)| matches!(extra, Extra::LoopReport))
    }

    /// Each extra, with its stage and its index there.
    pub fn all_extras(&self) -> impl Iterator<Item = ([usize; 2], &Extra)> {
        let stages = self.extras.iter().enumerate();
        stages.flat_map(|(stage, extras)| extras.iter().enumerate().map(move |(index, extra)| ([stage, index], extra)))
    }

    /// Whether draws that were prepared for the one serve the other as well.
    pub fn runs_like(&self, other: &Self) -> bool {
        let [extras, too] = [self, other].map(|it| it.all_extras().map(|(at, extra)| (at, extra.length())));
        self.program.has_same_code(&other.program) && extras.eq(too)
    }
}
