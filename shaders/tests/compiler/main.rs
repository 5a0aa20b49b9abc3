//! The compiler, through its public interface.

mod errors;
mod export;
mod fixture;
mod fuzz;
mod limits;
mod link;
mod numbers;
mod positions;
mod preprocess;
mod reflect;
mod stability;
mod unused;
mod wesl;
mod wgsl;
