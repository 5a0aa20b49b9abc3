//! The files that the editor has open.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::Url;
use reglow_config::{EFFECT_SUFFIX, MESH_SUFFIX, PROJECT_FILE};
use reglow_daemon::real_path;
use reglow_protocol::{FileName, Language};

use crate::identity::{Identity, have_same_name};

pub struct Document {
    /// As the editor spells it, which is the only spelling that it is sure to know again.
    pub uri: Url,
    pub path: PathBuf,
    pub identity: Identity,
    pub version: i32,
    pub text: String,
}

impl Document {
    /// `None` for a document that is no file.
    pub fn new(uri: Url) -> Option<Self> {
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
        Some(Self { uri, identity: Identity::of(&path), path, version: 0, text: String::new() })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn name(&self) -> FileName {
        FileName::new(&self.path.to_string_lossy())
    }

    pub fn is_toml(&self) -> bool {
        self.name().ends_with(".toml")
    }

    pub fn is_project(&self) -> bool {
        have_same_name(&self.path, PROJECT_FILE.as_ref())
    }

    /// Editors send every TOML file, whoever's it is. A host's export holds shaders, but is none.
    pub fn is_foreign(&self) -> bool {
        reglow_project::hosts::extensions().any(|extension| self.name().ends_with(extension))
            || self.is_toml()
                && !self.is_project()
                && ![EFFECT_SUFFIX, MESH_SUFFIX].iter().any(|it| self.name().ends_with(it))
    }

    pub fn language(&self) -> Language {
        reglow_shaders::language(&self.name())
    }

    /// Editors hide a byte-order mark and change line endings, neither of which is an edit.
    pub fn is_unsaved(&self) -> bool {
        saved_text(&self.path).is_none_or(|saved| !saved.lines().eq(self.text.lines()))
    }
}

pub fn saved_text(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| fs::read(path).ok())??;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

#[derive(Default)]
pub struct Documents(BTreeMap<Url, Document>);

impl Documents {
    pub fn insert(&mut self, document: Document) {
        self.0.insert(document.uri.clone(), document);
    }

    pub fn remove(&mut self, uri: &Url) -> Option<Document> {
        self.0.remove(uri)
    }

    pub fn by_uri(&self, uri: &Url) -> Option<&Document> {
        self.0.get(uri)
    }

    pub fn by_uri_mut(&mut self, uri: &Url) -> Option<&mut Document> {
        self.0.get_mut(uri)
    }

    /// The documents that Reglow has something to say about.
    pub fn own(&self) -> impl Iterator<Item = &Document> {
        self.0.values().filter(|document| !document.is_foreign())
    }

    pub fn by_path(&self, path: &Path) -> Option<&Document> {
        self.by_identity(&Identity::of(path))
    }

    pub fn by_identity(&self, identity: &Identity) -> Option<&Document> {
        self.0.values().find(|document| document.identity == *identity)
    }

    /// The URI of any file, open or not.
    pub fn uri(&self, path: &Path) -> Option<Url> {
        // A URI cannot hold `..`, and what that means depends on links.
        let direct = || if path.iter().any(|part| part == "..") { real_path(path) } else { path.into() };
        self.by_path(path).map(|document| document.uri.clone()).or_else(|| Url::from_file_path(direct()).ok())
    }

    /// The text of any file, as the editor would show it.
    pub fn text(&self, path: &Path) -> Option<Cow<'_, str>> {
        self.by_path(path).map(|document| document.text.as_str().into()).or_else(|| saved_text(path).map(Cow::from))
    }
}
