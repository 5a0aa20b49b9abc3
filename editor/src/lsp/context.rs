//! Everything that a request is answered from.

use lsp_types::{self as lsp, Url};

use super::daemons::Daemons;
use super::documents::{Document, Documents};
use super::files::FileCache;
use super::pinned::Pins;
use super::text;
use super::workspace::Workspace;

pub struct Context {
    pub documents: Documents,
    pub workspace: Workspace,
    pub cache: FileCache,
    pub daemons: Daemons,
    pub pins: Pins,
}

impl Context {
    /// An open document, and the offset of a position in it.
    pub fn locate(&self, place: &lsp::TextDocumentPositionParams) -> Option<(&Document, usize)> {
        let document = self.documents.by_uri(&place.text_document.uri)?;
        Some((document, text::offset(&document.text, place.position)))
    }

    pub fn shader(&self, uri: &Url) -> Option<&Document> {
        self.documents.by_uri(uri).filter(|document| !document.is_toml())
    }
}
