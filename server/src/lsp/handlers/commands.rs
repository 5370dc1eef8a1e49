//! `workspace/executeCommand`.

use std::sync::Arc;

use lsp_types::ExecuteCommandParams;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::{actions, enqueue, preview};
use crate::lsp::protocol::{APPLY_FIX, DRAFT, ENQUEUE, INSPECT, PREVIEW};
use crate::lsp::state::server::Server;

pub async fn execute(server: &Arc<Server>, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let (command, given) = (params.command.as_str(), params.arguments.into_iter().next().unwrap_or_default());
    let result = match command {
        // In Helix arguments are typed by hand, so the mode alone will do.
        PREVIEW | INSPECT => {
            let given = if given.is_string() { json!({ "mode": given }) } else { given };
            preview::show(server, argument(command, given)?, command == INSPECT).await
        }
        ENQUEUE => enqueue::enqueue(server, argument(command, given)?).await,
        DRAFT => enqueue::draft(server, argument(command, given)?).await,
        APPLY_FIX => actions::apply_on_disk(server, argument(command, given)?).await,
        _ => Err(Error::invalid_params(format!("there is no command `{command}`"))),
    };
    result.map(Some)
}

fn argument<T: DeserializeOwned>(command: &str, given: Value) -> Result<T> {
    let parsed = match given {
        Value::Null => serde_json::from_value(json!({})).map_err(|error| error.to_string()),
        Value::Object(_) => serde_json::from_value(given).map_err(|error| error.to_string()),
        _ => Err("it has to be an object".into()),
    };
    parsed.map_err(|cause| Error::invalid_params(format!("bad argument for `{command}`: {cause}")))
}
