//! What a host is, and what it is given.

use reglow_config::{Document, Project};
use reglow_media::sound::EXTENSIONS;
use reglow_protocol::{Diagnostic, FileName, Files, Language};
use reglow_shaders::FileType;

use super::import::{Given, Import};

pub struct Host {
    /// What `--host` calls it.
    pub name: &'static str,
    /// The extension of its files that are no shaders, such as ".json".
    pub extension: Option<&'static str>,
    /// The function that its shaders have in place of `main`.
    pub entry_point: Option<&'static str>,
    /// This runs on every save of every shader, so it should rule most files out with a search for a word.
    pub recognises: fn(&Opened) -> bool,
    /// Fills in the import. After an error, the last good import stays in use.
    pub import: fn(&Opened, &mut Import) -> Result<(), Diagnostic>,
    pub section: Option<Section>,
}

/// A table of `reglow.toml` that describes passes in a host's own terms.
pub struct Section {
    pub is_in: fn(&Project) -> bool,
    pub expand: fn(Disk, &Document<Project>, &mut Import) -> Result<(), Diagnostic>,
    /// Turns one of the host's files into a project with this table.
    pub unpack: fn(&Opened) -> Result<Unpacked, Diagnostic>,
    /// Turns the table into one of the host's files.
    pub pack: fn(&Document<Project>, WholeCode) -> Result<Packed, Diagnostic>,
}

/// The names and contents of a new project's files. The first is the one to start editing.
pub type Unpacked = Vec<(String, Vec<u8>)>;

/// Gives the code of the file that a project means by a path, with its includes pasted in.
pub type WholeCode<'a> = &'a dyn Fn(&str) -> String;

/// A project in a host's own format.
#[derive(Debug, PartialEq)]
pub struct Packed {
    pub name: &'static str,
    pub content: String,
}

impl Host {
    /// A host whose files are shaders with a `main`.
    pub const fn new(
        name: &'static str,
        recognises: fn(&Opened) -> bool,
        import: fn(&Opened, &mut Import) -> Result<(), Diagnostic>,
    ) -> Self {
        Self { name, extension: None, entry_point: None, recognises, import, section: None }
    }
}

/// A file to open, and the files that were named with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opening {
    pub file: FileName,
    pub vertex: Option<FileName>,
    /// The images, videos and sounds on the command line.
    pub images: Vec<FileName>,
    pub devices: Devices,
    /// As in [`BuildOptions`](crate::BuildOptions).
    pub size: Option<[u32; 2]>,
    /// The models on the command line.
    pub models: Vec<FileName>,
    /// Whether the shader is drawn on a node's mesh.
    pub is_on_mesh: bool,
    /// The host that the user named.
    pub host: Option<String>,
}

/// The devices that the command line asks for. No file of a host's can open one without that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Devices {
    pub microphone: bool,
    pub webcam: bool,
}

impl Opening {
    /// What the command line gives to a shader's textures, in order: files, and the names of built-in textures.
    pub fn textures(&self) -> impl Iterator<Item = &str> {
        let devices = [self.devices.webcam.then_some("webcam"), self.devices.microphone.then_some("microphone")];
        self.images.iter().map(FileName::as_str).chain(devices.into_iter().flatten())
    }

    /// As [`Opening::textures`], without the sounds.
    pub fn pictures(&self) -> impl Iterator<Item = &str> {
        let is_sound = |name: &str| EXTENSIONS.iter().any(|extension| FileName::new(name).ends_with(extension));
        self.textures().filter(move |name| *name != "microphone" && !is_sound(name))
    }

    pub fn given(&self) -> Given {
        Given { sound: self.pictures().count() < self.textures().count(), webcam: self.devices.webcam }
    }

    pub fn of(file: FileName) -> Self {
        Self {
            file,
            vertex: None,
            images: Vec::new(),
            devices: Devices::default(),
            size: None,
            models: Vec::new(),
            is_on_mesh: false,
            host: None,
        }
    }
}

/// A host's way to other files. The import is made again when anything changes that it has looked at.
#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub files: &'a dyn Files,
    /// Unlike a read, this does not depend on the file's content.
    pub exists: &'a dyn Fn(&FileName) -> bool,
}

impl Disk<'_> {
    pub fn has(&self, file: &FileName) -> bool {
        (self.exists)(file)
    }

    pub fn text(&self, file: &FileName) -> Option<String> {
        Some(self.files.read_source(file).ok()?.text().into_owned())
    }
}

/// A file that is being recognised or imported.
#[derive(Clone, Copy)]
pub struct Opened<'a> {
    pub disk: Disk<'a>,
    pub opening: &'a Opening,
    /// The file's content.
    pub text: &'a str,
    /// As `text`, but with its includes pasted in if it has no entry point of its own.
    pub code: &'a str,
}

impl Opened<'_> {
    pub fn file(&self) -> &FileName {
        &self.opening.file
    }

    /// `None` for a file that is no shader.
    pub fn language(&self) -> Option<Language> {
        FileType::of(self.file()).map(|file_type| file_type.language)
    }

    /// Whether this is GLSL that has `name` outside its comments.
    pub fn glsl_mentions(&self, name: &str) -> bool {
        self.language() == Some(Language::Glsl) && reglow_syntax::mentions(self.code, Language::Glsl, name)
    }

    /// The file with the same name and another extension, such as "vs".
    pub fn sibling(&self, extension: &str) -> FileName {
        let stem = self.file().as_str().rsplit_once('.').map_or(self.file().as_str(), |(stem, _)| stem);
        FileName::new(&format!("{stem}.{extension}"))
    }

    /// The name for a text that is embedded in this file or made for it. No file on a disk can have that name.
    pub fn part(&self, name: &str) -> FileName {
        self.file().join(name)
    }

    /// The file that a stranger's `path` means, unless that lies outside this file's folder.
    pub fn confined(&self, path: &str) -> Option<FileName> {
        let inside = FileName::new(path);
        let first = inside.as_str().split('/').next().unwrap_or_default();
        // A colon starts a drive's name or a URL.
        (!matches!(first, "" | "..") && !path.contains(':')).then(|| self.file().folder().join(inside.as_str()))
    }
}
