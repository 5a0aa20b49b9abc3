//! What the importer of any model format is asked for, and what it returns.

use reglow_protocol::{Blob, FileName, ImageId, Model};

use crate::Derive;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModelOptions {
    pub derive: Derive,
    /// The name of one of a glTF file's material variants.
    pub variant: Option<String>,
}

impl From<Derive> for ModelOptions {
    fn from(derive: Derive) -> Self {
        Self { derive, variant: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportedModel {
    pub model: Model,
    /// The images that its materials use. None is decoded yet, so the caller can pass over those that it knows.
    pub images: Vec<ModelImage>,
    /// The names of its material variants.
    pub variants: Vec<String>,
}

impl From<Model> for ImportedModel {
    fn from(model: Model) -> Self {
        Self { model, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelImage {
    /// For an embedded image, the model's name and its index: `fox.glb#image3`. For a file, `fur.jpg#stored`, since a
    /// shader that names the same file sees it turned by its EXIF orientation.
    pub id: ImageId,
    pub source: ImageSource,
}

impl ModelImage {
    pub(crate) fn file(name: FileName) -> Self {
        Self { id: ImageId(format!("{name}#stored").into()), source: ImageSource::File(name) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImageSource {
    File(FileName),
    Embedded(Blob),
}
