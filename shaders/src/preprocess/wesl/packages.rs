//! Finds the file of a WESL module, by way of `wesl.toml`.

use std::collections::BTreeMap;

use reglow_protocol::{Diagnostic, File, FileName, Files, Place, ReadError};
use serde::Deserialize;

use crate::preprocess::run::NEEDS_BEVY;

const MANIFEST: &str = "wesl.toml";

/// The root of a package whose `wesl.toml` names none, unless the shader that is being compiled lies outside it.
const USUAL_ROOT: &str = "shaders";

/// The keys of `wesl.toml` that bear on imports. The others are for package managers and editors.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    package: Settings,
    /// Earlier editions have this outside `[package]`.
    root: Option<String>,
    dependencies: Dependencies,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    root: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a table of dependencies, or \"auto\"")]
enum Dependencies {
    Listed(BTreeMap<String, Dependency>),
    Auto(Auto),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Auto {
    Auto,
}

impl Default for Dependencies {
    fn default() -> Self {
        Self::Auto(Auto::Auto)
    }
}

#[derive(Clone, Default, Deserialize)]
struct Dependency {
    path: Option<String>,
    package: Option<String>,
}

struct Package {
    /// The folder of its `wesl.toml`, or else of the shader.
    folder: FileName,
    /// The folder that `package::` stands for.
    root: FileName,
    /// The file of the module `package` itself, without its extension.
    root_module: FileName,
    dependencies: BTreeMap<String, Dependency>,
}

/// A module, which need not have a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    package: usize,
    /// Its file without the extension, which is also the folder of its children.
    path: FileName,
}

impl Module {
    /// The folder that holds its children.
    pub fn folder(&self) -> &FileName {
        &self.path
    }
}

/// The package of one shader, and those that its imports have led to.
pub struct Packages<'a> {
    files: &'a dyn Files,
    packages: Vec<Package>,
}

/// An error that has no place yet is about the import that was being followed.
type Found<T> = Result<T, Diagnostic>;

fn unplaced(message: String) -> Diagnostic {
    Diagnostic::error(Place::default(), message)
}

impl<'a> Packages<'a> {
    /// Looks for the nearest `wesl.toml` above `shader`. Also gives the shader's own module.
    pub fn around(files: &'a dyn Files, shader: &FileName) -> Found<(Self, Module)> {
        let identity = files.read(shader).map(|file| file.identity).ok();
        let levels = identity.as_ref().map_or(1, |path| path.ancestors().count().saturating_sub(1).max(1));
        let folders = std::iter::successors(Some(shader.folder()), |folder| Some(files.resolve(folder, "..")));
        let manifest = folders.take(levels).find_map(|folder| files.read(&folder.join(MANIFEST)).ok());
        let package = match manifest {
            Some(manifest) => {
                let usual = manifest.identity.with_file_name(USUAL_ROOT);
                let is_in_usual_root = identity.is_none_or(|path| path.starts_with(usual));
                Package::described(files, &manifest, if is_in_usual_root { USUAL_ROOT } else { "." })?
            }
            None => Package::at(shader.folder(), shader.folder()),
        };
        let path = FileName::new(shader.as_str().rsplit_once('.').map_or(shader.as_str(), |(stem, _)| stem));
        let path = if path == package.root_module { package.root.clone() } else { path };
        Ok((Self { files, packages: vec![package] }, Module { package: 0, path }))
    }

    /// The module that a path such as `super::lights` names, as seen from the module `from`.
    pub fn module(&mut self, from: &Module, segments: &[&str]) -> Found<Module> {
        let mut module = from.clone();
        for (index, &segment) in segments.iter().enumerate() {
            let root = &self.packages[module.package].root;
            module = match segment {
                "super" if module.path == *root => {
                    let error = unplaced("this `super` leads out of the package".into());
                    return Err(error.with_hint(format!("put a `{MANIFEST}` with a `root` above all the modules")));
                }
                "super" => Module { path: module.path.folder(), ..module },
                "package" if index == 0 => Module { path: root.clone(), ..module },
                name if index == 0 => self.dependency(from.package, name)?,
                name => Module { path: module.path.join(name), ..module },
            };
        }
        Ok(module)
    }

    /// The files that may hold a module, in the order to try them.
    pub fn candidates(&self, module: &Module) -> [FileName; 2] {
        let package = &self.packages[module.package];
        let path = if module.path == package.root { &package.root_module } else { &module.path };
        ["wesl", "wgsl"].map(|extension| FileName::new(&format!("{path}.{extension}")))
    }

    fn dependency(&mut self, user: usize, name: &str) -> Found<Module> {
        let user = &self.packages[user];
        let Dependency { path, package } = user.dependencies.get(name).cloned().unwrap_or_default();
        let published = package.as_deref().unwrap_or(name);
        let installed = format!("node_modules/{published}");
        let folder = self.files.resolve(&user.folder, path.as_deref().unwrap_or(&installed));
        let file = folder.join(MANIFEST);
        let package = match self.files.read(&file) {
            Ok(manifest) => Package::described(self.files, &manifest, USUAL_ROOT)?,
            Err(ReadError::Missing) if path.is_none() && published.starts_with("bevy") => {
                return Err(unplaced(NEEDS_BEVY.into()));
            }
            Err(ReadError::Missing) if path.is_none() => {
                let own = format!("for a module of your own, write `package::{name}`");
                let hint = format!("{own}; for a library, give it a `path` in the `[dependencies]` of `{MANIFEST}`");
                return Err(unplaced(format!("cannot find the package `{name}`")).with_hint(hint));
            }
            Err(error) => return Err(unplaced(format!("cannot read `{file}`: {error}"))),
        };
        let path = package.root.clone();
        let known = self.packages.iter().position(|other| other.root == path);
        self.packages.extend(known.is_none().then_some(package));
        Ok(Module { package: known.unwrap_or(self.packages.len() - 1), path })
    }
}

impl Package {
    fn at(folder: FileName, root: FileName) -> Self {
        Self { folder, root_module: root.join("package"), root, dependencies: BTreeMap::new() }
    }

    fn described(files: &dyn Files, file: &File, default_root: &str) -> Found<Self> {
        let (text, folder) = (file.text(), file.name.folder());
        let manifest: Manifest = toml::from_str(&text).map_err(|error| {
            Diagnostic::error(Place::new(&file.name, &text, error.span().unwrap_or_default()), error.message())
        })?;
        let root = manifest.package.root.or(manifest.root).unwrap_or_else(|| default_root.into());
        let mut package = match root.strip_suffix(".wesl").or(root.strip_suffix(".wgsl")) {
            Some(stem) => {
                let root_module = files.resolve(&folder, stem);
                Self { root_module: root_module.clone(), ..Self::at(folder, root_module.folder()) }
            }
            None => Self::at(folder.clone(), files.resolve(&folder, &root)),
        };
        if let Dependencies::Listed(dependencies) = manifest.dependencies {
            package.dependencies = dependencies;
        }
        Ok(package)
    }
}
