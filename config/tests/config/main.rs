//! Reading and rewriting the TOML files.

mod errors;
mod rewrite;
mod sections;
mod values;

use std::path::Path;

use reglow_config::{Document, Read};
use reglow_protocol::{Diagnostic, File, FileName};

fn parse<T: Read>(text: &str) -> Result<Document<T>, Diagnostic> {
    let (name, identity) = (FileName::new("a.toml"), Path::new("a.toml").into());
    Document::parse(&File { name, identity, bytes: text.as_bytes().to_vec().into() })
}
