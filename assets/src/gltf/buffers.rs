//! Where a model's bytes come from.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use reglow_protocol::{FileName, Files};

use super::fault::{Checked, Fault, each, item};
use super::schema::{Buffer, Document, Uri};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub enum Target {
    File(FileName),
    Data(Bytes),
}

pub struct Uris<'a> {
    pub model: &'a FileName,
    pub files: &'a dyn Files,
}

impl Uris<'_> {
    pub fn follow(&self, Uri(uri): &Uri) -> Checked<Target> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").ok_or_else(|| Fault::new("its data URI is not base64"))?;
            let bytes = BASE64.decode(encoded).map_err(|cause| Fault::new(format!("its data is damaged: {cause}")))?;
            return Ok(Target::Data(bytes.into()));
        }
        if uri.contains("://") {
            return Err(Fault::new(format!("{uri} is not a file's path, and Reglow downloads nothing")));
        }
        let name = |path: &str| self.files.resolve(&self.model.folder(), path);
        let (decoded, raw) = (name(&percent_decode_str(uri).decode_utf8_lossy()), name(uri));
        // Some exporters leave a `%` unescaped. The unlikely name is tried first, since a read makes a dependency.
        let is_raw = raw != decoded && self.files.read(&raw).is_ok() && self.files.read(&decoded).is_err();
        Ok(Target::File(if is_raw { raw } else { decoded }))
    }
}

pub fn load(document: &Document, mut binary: Option<Bytes>, uris: &Uris) -> Checked<Vec<Bytes>> {
    each("buffers", &document.buffers, |buffer: &Buffer| {
        if buffer.extensions.meshopt.fallback {
            return Ok(Bytes::new());
        }
        let (bytes, source) = match buffer.uri.as_ref().map(|uri| uris.follow(uri)).transpose()? {
            Some(Target::Data(bytes)) => (bytes, "its data URI".into()),
            Some(Target::File(name)) => {
                let file =
                    uris.files.read(&name).map_err(|cause| Fault::new(format!("cannot read {name}: {cause}")))?;
                (file.bytes, name.to_string())
            }
            None => match binary.take() {
                Some(bytes) => (bytes, "the binary chunk".into()),
                // A placeholder for compressed views. Any other view of it is found to be too long.
                None => return Ok(Bytes::new()),
            },
        };
        if bytes.len() < buffer.byte_length {
            return Err(Fault::new(format!("it needs {} bytes, but {source} has {}", buffer.byte_length, bytes.len())));
        }
        Ok(bytes)
    })
}

pub fn slice(buffers: &[Bytes], buffer: usize, offset: usize, length: usize) -> Checked<Bytes> {
    let bytes = item(buffers, buffer, "buffer")?;
    let end = offset.saturating_add(length);
    if end > bytes.len() {
        return Err(Fault::new(format!("it ends at byte {end}, but buffer {buffer} has {}", bytes.len())));
    }
    Ok(bytes.slice(offset..end))
}
