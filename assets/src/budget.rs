//! A cap on what one model may decode to.

use std::sync::atomic::{AtomicU64, Ordering};

use reglow_protocol::MAX_ASSET_BYTES;

pub struct Budget {
    limit: u64,
    spent: AtomicU64,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the model decodes to more than {} MiB, the limit for its size (and 2 GiB is the limit for any)", .0 >> 20)]
pub struct Overspent(u64);

impl Budget {
    /// Compressed and sparse data expand, but not a thousandfold: a count beyond that is a mistake.
    pub fn for_input(bytes: usize) -> Self {
        Self { limit: ((64 << 20) + 1024 * bytes as u64).min(MAX_ASSET_BYTES), spent: AtomicU64::new(0) }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Call this before allocating `count` items of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<(), Overspent> {
        let bytes = (count as u64).saturating_mul(size as u64);
        let fits = bytes <= self.limit && self.spent.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.limit;
        if fits { Ok(()) } else { Err(Overspent(self.limit)) }
    }
}
