//! Turns a shader's files into one text: includes, macros and conditions in both languages, and WESL's imports.
//!
//! `loader` reads a file and `scan` cuts it into code and directives, once for each content. `run` follows the
//! directives of one shader, and `wesl` joins the modules that it imports. The result is an [`Expanded`].

mod assertions;
mod code;
mod condition;
mod expanded;
mod include;
mod limits;
mod loader;
mod macros;
mod run;
mod scan;
mod search;
mod splice;
mod wesl;
mod wrapping;

use reglow_protocol::Outcome;
use reglow_syntax::Language;

pub(crate) use self::expanded::Places;
pub use self::expanded::{Expanded, Version};
pub(crate) use self::loader::Job;
use self::loader::Loader;
pub use self::loader::language;
pub use self::search::include_candidates;
pub use self::wesl::{Module, Packages};

#[derive(Default)]
pub(crate) struct Preprocessor {
    loader: Loader,
}

impl Preprocessor {
    /// After an error, the value holds what came before it.
    pub fn expand(&self, job: Job) -> Outcome<Expanded> {
        let _span = tracing::debug_span!("preprocess", file = %job.file).entered();
        let mut outcome = run::expand(&self.loader, job);
        if !outcome.has_errors()
            && language(job.file) == Language::Wgsl
            && let Some(root) = &mut outcome.value
        {
            outcome.diagnostics.extend(wesl::link(&self.loader, job, root).err().map(|error| *error));
        }
        outcome
    }
}
