//! What the command line's paths ask for.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use reglow_config::PROJECT_FILE;
use reglow_protocol::FileName;

use crate::files::FileKind;
use crate::hosts::Devices;
use crate::keys::Context;
use crate::sequence::Sequence;

/// What to build of an [`Input`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Of a folder that has no project file, only the file that was saved last.
    Shown,
    /// As `Shown`, without reading any pixels.
    Text,
    /// Of a folder that has no project file, every file.
    Everything,
    /// As `Everything`, with each program's [`BuiltEffect::sources`](crate::BuiltEffect::sources).
    Exported,
    /// No scene, but the diagnostics of these files, each as a part of whatever uses it.
    Files(Vec<FileName>),
}

/// What the command line adds to every program of a project.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// Absolute folders that `#include` searches before the project's own.
    pub include_dirs: Vec<PathBuf>,
    /// Macros with their text. They override an effect file's.
    pub defines: Vec<(String, String)>,
    /// The tool that shaders were written for, unless an effect file names one.
    pub host: Option<String>,
    pub devices: Devices,
    /// The picture's size, if the command line fixes it.
    pub size: Option<[u32; 2]>,
    /// Whether the files may be saved again while the scene is shown.
    pub is_watched: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Project(FileName),
    Loose(Vec<FileName>),
    /// One that had no project file at the start.
    Folder,
}

#[derive(Clone, Debug)]
pub struct Input {
    folder: PathBuf,
    subject: Subject,
    pub options: BuildOptions,
}

impl Input {
    /// An error means a wrong call.
    pub fn new(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let is_sequence = |path: &Path| Sequence::of(&FileName::new(&path.to_string_lossy())).is_some();
        for path in paths.iter().filter(|path| !is_sequence(path)) {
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
        Ok(Self { folder, subject, options: BuildOptions::default() })
    }

    /// The absolute folder that file names are relative to.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folders of [`BuildOptions::include_dirs`], as the project names files.
    pub(crate) fn include_dirs(&self) -> impl Iterator<Item = FileName> {
        self.options.include_dirs.iter().filter_map(|path| name(path, &self.folder).ok())
    }

    /// A folder becomes a project once it has the file.
    pub(crate) fn subject(&self, context: &Context) -> Subject {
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
            bail!(
                "`{name}` is no project, shader, effect, model, image, sound or video; Reglow opens {}",
                FileKind::extensions()
            )
        }
        Some(_) => Ok(name),
    }
}
