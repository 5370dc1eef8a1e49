//! Handles `workspace/executeCommand`.

use std::sync::Arc;

use lsp_types::{ExecuteCommandParams, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::pool::on_pool;
use super::request::{Request, parse};
use super::{actions, create, enqueue, preview, sharing};
use crate::lsp::protocol::{APPLY_FIX, DRAFT, ENQUEUE, EXPORT, IMPORT, INSPECT, NEW_COMMAND, NEW_SKILL, PREVIEW};
use crate::lsp::state::server::Server;

pub async fn execute(server: &Arc<Server>, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let (command, given) = (params.command.as_str(), params.arguments.into_iter().next().unwrap_or_default());
    let result = match command {
        // In Helix the user types the arguments, so a plain slug is accepted too.
        PREVIEW | INSPECT => {
            let given = if given.is_string() { json!({ "mode": given }) } else { given };
            preview::show(server, argument(command, given)?, command == INSPECT).await?
        }
        ENQUEUE => enqueue::enqueue(server, argument(command, given)?).await?,
        DRAFT => enqueue::draft(server, argument(command, given)?).await?,
        NEW_SKILL => in_folder(server, "name", given, create::skill).await?,
        NEW_COMMAND => in_folder(server, "name", given, create::command).await?,
        IMPORT => in_folder(server, "file", given, sharing::import).await?,
        EXPORT => in_folder(server, "mode", given, sharing::export).await?,
        APPLY_FIX => json!(actions::apply_on_disk(server, argument(command, given)?).await?),
        _ => return Err(Error::invalid_params(format!("there is no command `{command}`"))),
    };
    Ok(Some(result))
}

/// Runs a command that acts on one workspace folder. Its argument is an object, or just the value for `key`.
async fn in_folder<T: Serialize + 'static>(
    server: &Arc<Server>,
    key: &str,
    given: Value,
    handler: fn(&Request) -> Result<T>,
) -> Result<Value> {
    let params = if given.is_object() { given } else { json!({ key: given }) };
    if params[key].is_null() {
        return Err(Error::invalid_params(format!("this command needs a {key} as its argument, in quotes")));
    }
    let named: Option<Url> = parse(&params["uri"])?;
    let (handle, server) = (enqueue::folder_for(server, named.as_ref())?, server.clone());
    on_pool(move |_| {
        let view = server.state().folder(&handle).ok_or_else(Error::content_modified)?.view.clone();
        let request = Request { server: &server, view: &view, uri: handle.uri.clone(), params: &params };
        Ok(json!(handler(&request)?))
    })
    .await
}

fn argument<T: DeserializeOwned>(command: &str, given: Value) -> Result<T> {
    let parsed = match given {
        Value::Null => serde_json::from_value(json!({})).map_err(|error| error.to_string()),
        Value::Object(_) => serde_json::from_value(given).map_err(|error| error.to_string()),
        _ => Err("it has to be an object".into()),
    };
    parsed.map_err(|cause| Error::invalid_params(format!("bad argument for `{command}`: {cause}")))
}
