//! What the command line's paths ask for.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use reglow_config::PROJECT_FILE;
use reglow_protocol::FileName;

use super::Context;
use super::loose::FileKind;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Subject {
    Project(FileName),
    Loose(Vec<FileName>),
    /// One that had no project file at the start.
    Folder,
}

#[derive(Clone, Debug)]
pub struct Input {
    folder: PathBuf,
    subject: Subject,
}

impl Input {
    /// An error means a wrong call.
    pub fn new(paths: &[PathBuf]) -> anyhow::Result<Self> {
        for path in paths {
            path.metadata().with_context(|| format!("cannot open `{}`", path.display()))?;
        }
        let current = std::env::current_dir().context("cannot find the current folder")?;
        let in_folder = |folder: PathBuf| {
            let has_project = folder.join(PROJECT_FILE).symlink_metadata().is_ok();
            (folder, if has_project { Subject::Project(FileName::new(PROJECT_FILE)) } else { Subject::Folder })
        };
        let (folder, subject) = match paths {
            [] => in_folder(current),
            [path] if path.is_dir() => in_folder(std::path::absolute(path)?),
            [path] if FileKind::of(&name(path, &current)?) == Some(FileKind::Project) => {
                let path = std::path::absolute(path)?;
                let folder = path.parent().unwrap_or(&path);
                (folder.to_owned(), Subject::Project(name(&path, folder)?))
            }
            _ => {
                let files = paths.iter().map(|path| loose_name(path, &current)).collect::<Result<_, _>>()?;
                (current, Subject::Loose(files))
            }
        };
        Ok(Self { folder, subject })
    }

    /// The absolute folder that file names are relative to.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A folder becomes a project once it has the file.
    pub(super) fn subject(&self, context: &Context) -> Subject {
        let project = FileName::new(PROJECT_FILE);
        match &self.subject {
            Subject::Folder if context.exists(&project) => Subject::Project(project),
            subject => subject.clone(),
        }
    }
}

fn name(path: &Path, folder: &Path) -> anyhow::Result<FileName> {
    let relative = path.strip_prefix(folder).unwrap_or(path);
    Ok(FileName::new(relative.to_str().with_context(|| format!("the name `{}` is not Unicode", path.display()))?))
}

fn loose_name(path: &Path, current: &Path) -> anyhow::Result<FileName> {
    let name = name(path, current)?;
    match FileKind::of(&name) {
        kind if path.is_dir() || kind == Some(FileKind::Project) => {
            bail!("`{}` is a project, so it must be the only path", path.display())
        }
        None => {
            bail!("`{name}` is no project, shader, effect, model or image; Reglow opens {}", FileKind::extensions())
        }
        Some(_) => Ok(name),
    }
}
