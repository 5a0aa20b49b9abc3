//! Files that were written for other tools, which are called hosts.
//!
//! A host knows its files by their content, and turns them into an [`Import`]: an ordinary project, and effects with
//! the code that the tool would put around them. Nothing outside this folder knows a particular host, and nothing in it
//! knows the graph. To add a host, write a module with a [`Host`] in it and list that in [`HOSTS`].

mod bonzomatic;
mod composer;
mod compute_toys;
mod glslviewer;
mod host;
mod import;
mod isf;
mod json;
mod media;
mod packing;
mod shadertoy;
mod splice;
mod three;
mod values;
mod written;

use reglow_config::{Document, Project, unknown};
use reglow_protocol::{Diagnostic, FileName, Files, Outcome, Place};
use reglow_shaders::Wrapper;

use self::host::Host;
pub use self::host::{Devices, Packed};
pub(crate) use self::host::{Disk, Opened, Opening};
pub(crate) use self::import::{HostedEffect, Import};
pub(crate) use self::media::{Media, MediaSource};
pub(crate) use self::packing::pack;
pub use self::packing::unpack;
pub(crate) use self::splice::splice;
pub use self::written::written_places;

/// The first host that recognises a file gets it.
const HOSTS: &[Host] =
    &[isf::HOST, bonzomatic::HOST, shadertoy::HOST, three::HOST, glslviewer::HOST, compute_toys::HOST, composer::HOST];

/// What `--host` and an effect's `host` take for a file that is to be read as it is.
const NO_HOST: &str = "none";

/// What `--host` and an effect's `host` take.
pub fn names() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().map(|host| host.name).chain([NO_HOST])
}

/// The extensions, with their dots, of the files that only a host can open.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().filter_map(|host| host.extension)
}

/// The functions that make a file a whole shader for some host, as `main` does for GLSL.
pub fn entry_points() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().filter_map(|host| host.entry_point)
}

/// The declarations that a shader's host puts above it, with comments on their meanings, for an editor.
pub fn prelude(files: &dyn Files, file: &FileName) -> Option<String> {
    let Wrapper { prelude, declaring, .. } = wrapper(files, file)?;
    let Some(declaring) = declaring else { return Some(prelude) };
    Some(prelude + &written::declarations(&files.read_source(file).ok()?.text(), declaring))
}

/// What a shader's host puts around it.
pub fn wrapper(files: &dyn Files, file: &FileName) -> Option<Wrapper> {
    let (opening, text) = (Opening::of(file.clone()), files.read_source(file).ok()?.text().into_owned());
    let disk = Disk { files, exists: &|name| files.read(name).is_ok() };
    let effect = import(&Opened { disk, opening: &opening, text: &text, code: &text }).value?.effect?;
    effect.wrappers.get(file).cloned()
}

/// The host that a file was written for, or that the user named.
fn host_of(opened: &Opened) -> Result<Option<&'static Host>, Diagnostic> {
    let file = opened.file();
    let error = |message: String| Diagnostic::error(Place::file(file), message);
    let owner = HOSTS.iter().find(|host| host.extension.is_some_and(|extension| file.ends_with(extension)));
    match (opened.opening.host.as_deref(), owner) {
        (_, Some(owner)) => Ok(Some(owner)),
        (Some(NO_HOST), _) => Ok(None),
        (Some(name), _) => {
            HOSTS.iter().find(|host| host.name == name).map(Some).ok_or_else(|| error(unknown("host", name, names())))
        }
        (None, _) => Ok(HOSTS.iter().find(|host| (host.recognises)(opened))),
    }
}

pub(crate) fn is_recognised(opened: &Opened) -> bool {
    HOSTS.iter().any(|host| (host.recognises)(opened))
}

/// What a file's host makes of it. For a file without a host, the import is empty.
pub(crate) fn import(opened: &Opened) -> Outcome<Import> {
    match host_of(opened) {
        Ok(Some(host)) => {
            Import::make(host.name, opened.file(), opened.opening.given(), |import| (host.import)(opened, import))
        }
        Ok(None) => Ok(Import::default()).into(),
        Err(error) => Err(error).into(),
    }
}

/// Whether a project file has a table that only a host understands.
pub(crate) fn has_section(project: &Project) -> bool {
    HOSTS.iter().filter_map(|host| host.section.as_ref()).any(|section| (section.is_in)(project))
}

/// The project with ordinary passes in place of a host's table.
pub(crate) fn expand_section(disk: Disk, opening: &Opening, document: &Document<Project>) -> Outcome<Import> {
    let mut sections = HOSTS.iter().filter_map(|host| Some((host.name, host.section.as_ref()?)));
    match sections.find(|(_, section)| (section.is_in)(&document.value)) {
        Some((host, section)) => {
            Import::make(host, &document.text.name, opening.given(), |import| (section.expand)(disk, document, import))
        }
        None => Ok(Import::default()).into(),
    }
}
