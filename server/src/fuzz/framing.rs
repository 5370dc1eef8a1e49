//! The language server's input: frames, and the messages in them.

#[path = "../lsp/framing.rs"]
mod subject;

use serde::Deserialize;
use tower_lsp::jsonrpc::{Request, Response};

pub fn check(mut input: &[u8]) {
    check_body(input);
    while let Some(body) = subject::next_body(&mut input).expect("a slice can be read") {
        check_body(&body);
    }
}

/// Checks that tower-lsp can decode every message that is accepted, and that any other gets an error response.
fn check_body(body: &[u8]) {
    match subject::decode(body) {
        Ok(message) => {
            let frame = subject::frame(&message);
            let mut rest = &frame[..];
            let body = subject::next_body(&mut rest).expect("a slice can be read").expect("a frame holds a body");
            assert!(rest.is_empty() && serde_json::from_slice::<Message>(&body).is_ok(), "{message}");
        }
        Err(response) => assert!(response.is_error()),
    }
}

/// The type that tower-lsp decodes, which it does not export.
#[derive(Deserialize)]
#[serde(untagged)]
#[expect(dead_code, reason = "only whether it decodes is of interest")]
enum Message {
    Response(Response),
    Request(Request),
}
