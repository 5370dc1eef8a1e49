//! Wraps the service to add what tower-lsp lacks. It masks responses, turns a panic into an error, holds messages back
//! until `initialize` is answered, routes methods by prefix, and announces capabilities newer than `lsp_types`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, ErrorCode, Request, Response};
use tower_service::Service;

use super::masking::masked_json;
use super::masking::standard::mask_payload;
use super::protocol::{EXTENSION_METHOD, EXTENSION_PREFIX, PREVIEW_SCHEME};
use crate::io::lock;
use crate::text::safe;

pub struct Middleware<S> {
    inner: S,
    /// Receives the parameters of `initialize` as they were sent.
    initialize_params: Arc<Mutex<Value>>,
    /// Closes once `initialize` is answered. tower-lsp would drop the messages that a client sends before that.
    initializing: Option<oneshot::Receiver<()>>,
}

impl<S> Middleware<S> {
    pub fn new(inner: S, initialize_params: Arc<Mutex<Value>>) -> Self {
        Self { inner, initialize_params, initializing: None }
    }
}

impl<S> Service<Request> for Middleware<S>
where
    S: Service<Request, Response = Option<Response>>,
    S::Future: Send + 'static,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        if let Some(initializing) = &mut self.initializing {
            let _ = ready!(Pin::new(initializing).poll(cx));
            self.initializing = None;
        }
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (id, method) = (request.id().cloned(), request.method().to_owned());
        let barrier = (method == "initialize").then(|| {
            let (barrier, initializing) = oneshot::channel();
            self.initializing = Some(initializing);
            *lock(&self.initialize_params) = request.params().cloned().unwrap_or_default();
            barrier
        });
        let mut handler = Box::pin(self.inner.call(routed(request)));
        Box::pin(async move {
            let outcome = std::future::poll_fn(|cx| {
                let polled = catch_unwind(AssertUnwindSafe(|| handler.as_mut().poll(cx)));
                polled.unwrap_or_else(|_| Poll::Ready(Ok(id.clone().map(|id| Response::from_error(id, panicked())))))
            });
            // tower-lsp gives no response to an unknown `$/` request, but the protocol requires an error.
            let response = outcome.await?.or_else(|| Some(Response::from_error(id?, Error::method_not_found())));
            let response = response.map(|response| masked(&method, response));
            Ok(if barrier.is_some() { response.map(with_virtual_documents) } else { response })
        })
    }
}

pub fn panicked() -> Error {
    let message = "roo-ls failed on this request because of a bug; see its log for details";
    Error { code: ErrorCode::InternalError, message: message.into(), data: None }
}

fn routed(request: Request) -> Request {
    let (method, params) = match request.method() {
        // Capabilities are read from `initialize_params`, so one that `lsp_types` cannot parse does no harm.
        "initialize" => ("initialize", json!({ "capabilities": {} })),
        own if own.starts_with(EXTENSION_PREFIX) => (EXTENSION_METHOD, json!([own, request.params()])),
        _ => return request,
    };
    let Some(id) = request.id().cloned() else { return request };
    Request::build(method).id(id).params(params).finish()
}

fn masked(method: &str, response: Response) -> Response {
    let (id, mut result) = response.into_parts();
    match &mut result {
        Ok(value) => mask_payload(method, value),
        Err(error) => {
            error.message = safe::lines(&error.message).into_owned().into();
            error.data = error.data.as_ref().map(masked_json);
        }
    }
    Response::from_parts(id, result)
}

fn with_virtual_documents(response: Response) -> Response {
    let (id, mut result) = response.into_parts();
    if let Ok(result) = &mut result {
        result["capabilities"]["workspace"]["textDocumentContent"] = json!({ "schemes": [PREVIEW_SCHEME] });
    }
    Response::from_parts(id, result)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Panicking;

    impl Service<Request> for Panicking {
        type Response = Option<Response>;
        type Error = ();
        type Future = Pin<Box<dyn Future<Output = Result<Self::Response, ()>> + Send>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, _: Request) -> Self::Future {
            Box::pin(async { panic!("as a bug would") })
        }
    }

    #[tokio::test]
    async fn a_panic_becomes_an_error_reply() {
        let mut middleware = Middleware::new(Panicking, Arc::default());
        let reply = middleware.call(Request::build("a").id(7).finish()).await;
        assert_eq!(reply, Ok(Some(Response::from_error(7.into(), panicked()))));
        assert_eq!(middleware.call(Request::build("b").finish()).await, Ok(None));
    }
}
