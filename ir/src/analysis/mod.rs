//! Facts about a module that several rewrites need. Nothing here changes a module.

mod constants;
mod cost;
mod loops;
mod sources;
mod types;

pub(crate) use constants::Pinned;
pub(crate) use cost::{BRANCH_COST, LOOP_COST, expression_costs, scalars};
pub(crate) use loops::{LoopFacts, MAX_UNROLLED, exit_test, loops};
pub(crate) use types::expression_types;
