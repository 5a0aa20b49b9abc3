//! Between a host's own file and a project that can be edited.

use std::collections::BTreeSet;

use reglow_config::{Document, Project};
use reglow_protocol::{Diagnostic, FileName, Files, Place};
use reglow_shaders::{Compiler, ProgramSpec};

use super::HOSTS;
use super::host::{Disk, Opened, Opening, Packed, Unpacked};

/// The files of a project that shows what `file` does. `files` reads from the folder that `file` is in.
pub fn unpack(files: &dyn Files, file: &FileName) -> Result<Unpacked, Diagnostic> {
    let error = |message: String| Diagnostic::error(Place::file(file), message);
    let owner = HOSTS.iter().find(|host| host.extension.is_some_and(|extension| file.ends_with(extension)));
    let section = owner.and_then(|host| host.section.as_ref());
    let section = section.ok_or_else(|| error(format!("`{file}` is no export that Reglow can unpack")))?;
    let content = files.read(file).map_err(|cause| error(format!("cannot read `{file}`: {cause}")))?;
    let (disk, text) = (Disk { files, exists: &|name| files.read(name).is_ok() }, content.text());
    (section.unpack)(&Opened { disk, opening: &Opening::of(file.clone()), text: &text, code: &text })
}

/// A project's table for a host as that host's own file, if the project has such a table.
pub(crate) fn pack(
    compiler: &Compiler,
    files: &dyn Files,
    spec: &ProgramSpec,
    document: &Document<Project>,
) -> Option<Result<Packed, Diagnostic>> {
    let section = HOSTS.iter().filter_map(|host| host.section.as_ref()).find(|it| (it.is_in)(&document.value))?;
    let whole_code = |path: &str| {
        let file = files.resolve(&document.text.folder, path);
        let expanded = compiler.expand(files, &file, spec).value;
        let includes = Vec::from_iter(expanded.iter().flat_map(|expanded| expanded.includes()));
        with_includes(files, &file, &includes, &mut BTreeSet::new())
    };
    Some((section.pack)(document, &whole_code))
}

/// A file's text with each file that it includes pasted in once. Its comments and conditions stay as they are written.
fn with_includes(
    files: &dyn Files,
    file: &FileName,
    includes: &[(Place, &FileName)],
    pasted: &mut BTreeSet<FileName>,
) -> String {
    let text = files.read_source(file).map(|file| file.text().into_owned()).unwrap_or_default();
    let line = |(line, number): (&str, u32)| match includes
        .iter()
        .find(|(place, _)| place.file == *file && place.line == number)
    {
        Some(&(_, included)) if pasted.insert(included.clone()) => {
            with_includes(files, included, includes, pasted).replace("#pragma once", "") + "\n"
        }
        Some(_) => "\n".to_owned(),
        None => line.to_owned(),
    };
    text.split_inclusive('\n').zip(1..).map(line).collect()
}
