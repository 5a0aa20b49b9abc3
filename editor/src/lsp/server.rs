//! The session with one editor: its start, its documents, and what the server tells it unasked.

use std::ops::ControlFlow;

use lsp_server::{Message, Notification, Request};
use lsp_types::notification::{self as notifications, Notification as _};
use lsp_types::{self as lsp, Url};
use reglow_protocol::net::Address;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::context::Context;
use super::daemons::{Daemons, News};
use super::diagnostics::Published;
use super::dispatch::{NotificationDispatcher, RequestDispatcher};
use super::documents::Document;
use super::{requests, reveal, text};

/// Its parameters stay JSON, so that no capability of an unknown shape can stop the start.
enum Initialize {}

impl lsp::request::Request for Initialize {
    type Params = Value;
    type Result = Value;
    const METHOD: &str = "initialize";
}

/// Some editors send `{}` where the protocol has no parameters.
enum Shutdown {}

impl lsp::request::Request for Shutdown {
    type Params = Value;
    type Result = ();
    const METHOD: &str = "shutdown";
}

pub struct Server {
    context: Context,
    published: Published,
    news: mpsc::UnboundedReceiver<News>,
    /// Whether the editor can be told to ask for inlay hints again.
    refreshes_hints: bool,
    /// Whether it can be told to open a file.
    shows_documents: bool,
    sent_requests: i32,
    /// The messages that are yet to be written.
    pub outbox: Vec<Message>,
    pub is_shut_down: bool,
}

impl Server {
    pub fn new(sockets: Vec<Address>) -> Self {
        let (sender, news) = mpsc::unbounded_channel();
        let (documents, workspace, cache, pins) = Default::default();
        Self {
            context: Context { documents, workspace, cache, daemons: Daemons::new(sockets, sender), pins },
            published: Published::default(),
            news,
            refreshes_hints: false,
            shows_documents: false,
            sent_requests: 0,
            outbox: Vec::new(),
            is_shut_down: false,
        }
    }

    /// Waits for the next diagnostics, or for news from a window. Nothing is lost if the future is dropped.
    pub async fn work(&mut self) {
        tokio::select! {
            () = self.context.workspace.next() => self.publish(),
            Some(news) = self.news.recv() => self.pass_on(news),
        }
    }

    fn pass_on(&mut self, news: News) {
        match news {
            News::Pin(news) => {
                if self.context.pins.take(news) && self.refreshes_hints {
                    self.request::<lsp::request::InlayHintRefreshRequest>(());
                }
            }
            News::Click(place) => {
                if let Some(params) = reveal::show(&self.context, &place).filter(|_| self.shows_documents) {
                    self.request::<lsp::request::ShowDocument>(params);
                }
            }
        }
    }

    pub fn take(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::Request(request) => {
                let mut dispatcher = RequestDispatcher::new(request);
                dispatcher.on::<Initialize>(|params| Ok(self.initialize(&params))).on::<Shutdown>(|_| {
                    self.is_shut_down = true;
                    Ok(())
                });
                requests::answer(&mut dispatcher, &self.context);
                self.outbox.push(dispatcher.finish().into());
            }
            Message::Notification(notification) if notification.method == notifications::Exit::METHOD => {
                return ControlFlow::Break(());
            }
            Message::Notification(notification) => {
                let mut dispatcher = NotificationDispatcher::new(notification);
                dispatcher
                    .on::<notifications::DidOpenTextDocument>(|params| self.open(params.text_document))
                    .on::<notifications::DidChangeTextDocument>(|params| self.change(params))
                    .on::<notifications::DidSaveTextDocument>(|params| self.save(&params.text_document.uri))
                    .on::<notifications::DidCloseTextDocument>(|params| self.close(&params.text_document.uri))
                    .on::<notifications::DidChangeWorkspaceFolders>(|params| self.change_folders(&params.event))
                    .on::<notifications::DidChangeConfiguration>(|params| self.configure(&params.settings));
                if let Some(message) = dispatcher.finish() {
                    self.notify::<notifications::LogMessage>(lsp::LogMessageParams {
                        typ: lsp::MessageType::ERROR,
                        message,
                    });
                }
            }
            Message::Response(_) => {}
        }
        ControlFlow::Continue(())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| Url::parse(uri.as_str()?).ok());
        self.context.workspace.folders = uris.filter_map(|uri| uri.to_file_path().ok()).collect();
        self.refreshes_hints = params["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true;
        self.shows_documents = params["capabilities"]["window"]["showDocument"]["support"] == true;
        self.configure(&params["initializationOptions"]);
        json!({
            "serverInfo": { "name": "reglow", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": requests::capabilities(),
        })
    }

    fn configure(&mut self, settings: &Value) {
        if let Some(is_on) = settings.get("reglow").unwrap_or(settings)["showUnsaved"].as_bool() {
            self.context.daemons.show_unsaved(is_on);
        }
    }

    fn open(&mut self, lsp::TextDocumentItem { uri, version, text, .. }: lsp::TextDocumentItem) {
        if let Some(document) = Document::new(uri.clone()) {
            self.context.documents.insert(document);
            self.set_text(&uri, version, text);
        }
        self.find_projects();
    }

    fn change(
        &mut self,
        lsp::DidChangeTextDocumentParams { text_document, content_changes }: lsp::DidChangeTextDocumentParams,
    ) {
        let Some(document) = self.context.documents.by_uri(&text_document.uri) else { return };
        let text = content_changes.into_iter().fold(document.text.clone(), text::apply);
        self.set_text(&text_document.uri, text_document.version, text);
    }

    fn set_text(&mut self, uri: &Url, version: i32, text: String) {
        let _span = tracing::info_span!("keystroke").entered();
        let Some(document) = self.context.documents.by_uri_mut(uri) else { return };
        (document.version, document.text) = (version, text);
        // A document without edits must not hide what another program writes to the file.
        self.context.daemons.set_unsaved(&document.path, document.is_unsaved().then_some(&document.text));
        self.context.workspace.set_overlay(&document.path, Some(&document.text));
    }

    fn save(&mut self, uri: &Url) {
        if let Some(document) = self.context.documents.by_uri(uri) {
            self.context.daemons.set_unsaved(&document.path, None);
        }
        self.find_projects();
    }

    fn close(&mut self, uri: &Url) {
        if let Some(document) = self.context.documents.remove(uri) {
            self.context.daemons.set_unsaved(&document.path, None);
            self.context.workspace.set_overlay(&document.path, None);
        }
        self.find_projects();
    }

    fn change_folders(&mut self, event: &lsp::WorkspaceFoldersChangeEvent) {
        let (folders, path) =
            (&mut self.context.workspace.folders, |it: &lsp::WorkspaceFolder| it.uri.to_file_path().ok());
        folders.retain(|kept| !event.removed.iter().filter_map(path).any(|removed| removed == *kept));
        folders.extend(event.added.iter().filter_map(path));
        self.find_projects();
    }

    fn find_projects(&mut self) {
        self.context.workspace.find_projects(&self.context.documents);
        self.publish();
    }

    fn publish(&mut self) {
        let Context { workspace, documents, .. } = &mut self.context;
        workspace.find_loose_files(documents);
        for params in self.published.update(workspace, documents) {
            self.notify::<notifications::PublishDiagnostics>(params);
        }
    }

    /// The editor's response is ignored.
    fn request<R: lsp::request::Request>(&mut self, params: R::Params) {
        self.sent_requests += 1;
        self.outbox.push(Request::new(self.sent_requests.into(), R::METHOD.into(), params).into());
    }

    fn notify<N: lsp::notification::Notification>(&mut self, params: N::Params) {
        self.outbox.push(Notification::new(N::METHOD.into(), params).into());
    }
}
