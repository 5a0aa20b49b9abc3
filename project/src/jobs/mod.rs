//! What is done to build each key, apart from the scene itself.

pub mod check;
pub mod clip;
pub mod folder;
pub mod hosted;
pub mod load;
pub mod loose;
pub mod outcome;
pub mod outline;
pub mod plan;
pub mod program;
pub mod subject;
pub mod unset;
