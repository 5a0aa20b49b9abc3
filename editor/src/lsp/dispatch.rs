//! Gives each message to the handler for its type. A handler that panics fails that one message, and no more.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Notification, Request, Response};
use lsp_types as lsp;
use reglow_protocol::panic_text;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An error is a message for the user, such as why a name cannot be renamed.
pub type Answer<R> = Result<<R as lsp::request::Request>::Result, String>;

fn guarded<P: DeserializeOwned, T>(
    params: Value,
    handler: impl FnOnce(P) -> Result<T, String>,
) -> Result<T, (ErrorCode, String)> {
    let params = serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    match catch_unwind(AssertUnwindSafe(|| handler(params))) {
        Ok(result) => result.map_err(|message| (ErrorCode::RequestFailed, message)),
        Err(panic) => Err((ErrorCode::InternalError, format!("Reglow failed on this: {}", panic_text(&*panic)))),
    }
}

pub struct RequestDispatcher {
    request: Request,
    response: Option<Response>,
}

impl RequestDispatcher {
    pub fn new(request: Request) -> Self {
        Self { request, response: None }
    }

    pub fn on<R: lsp::request::Request>(&mut self, handler: impl FnOnce(R::Params) -> Answer<R>) -> &mut Self {
        if self.request.method == R::METHOD {
            let id = self.request.id.clone();
            self.response = Some(match guarded(self.request.params.take(), handler) {
                Ok(result) => Response::new_ok(id, result),
                Err((code, message)) => Response::new_err(id, code as i32, message),
            });
        }
        self
    }

    pub fn finish(self) -> Response {
        let Request { id, method, .. } = self.request;
        let unknown = format!("Reglow does not answer `{method}`");
        self.response.unwrap_or_else(|| Response::new_err(id, ErrorCode::MethodNotFound as i32, unknown))
    }
}

pub struct NotificationDispatcher {
    notification: Notification,
    failure: Option<String>,
}

impl NotificationDispatcher {
    pub fn new(notification: Notification) -> Self {
        Self { notification, failure: None }
    }

    pub fn on<N: lsp::notification::Notification>(&mut self, handler: impl FnOnce(N::Params)) -> &mut Self {
        if self.notification.method == N::METHOD {
            let result = guarded(self.notification.params.take(), |params| {
                handler(params);
                Ok(())
            });
            self.failure = result.err().map(|(_, message)| format!("{}: {message}", N::METHOD));
        }
        self
    }

    /// What went wrong, if anything did.
    pub fn finish(self) -> Option<String> {
        self.failure
    }
}

#[cfg(test)]
mod tests {
    use lsp_server::Request;
    use lsp_types::request::Shutdown;

    #[test]
    fn a_panic_becomes_an_error_response() {
        let mut dispatcher = super::RequestDispatcher::new(Request::new(1.into(), "shutdown".into(), ()));
        dispatcher.on::<Shutdown>(|()| panic!("out of range"));
        let response = serde_json::to_value(dispatcher.finish()).unwrap();
        assert_eq!(response["error"]["message"], "Reglow failed on this: out of range");
    }
}
