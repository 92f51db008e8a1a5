//! Recognises the plain call of a read tool, and answers it without the SDK.
//!
//! The SDK copies the result twice, and over HTTP starts a whole service for each request. Anything that needs a stream
//! or is in any way unusual is left to it, so that it alone words the protocol's errors.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use http::HeaderMap;
use rmcp::model::{CallToolResponse, ProtocolVersion};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::Server;
use crate::engine::{Caller, Consent, Engine, Failure, FailureKind, Invocation, Outcome};
use crate::plan::Access;
use crate::telemetry::Span;
use crate::value::{self, Val};

pub(crate) const META_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const META_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

pub(crate) struct PlainRead {
    pub id: Value,
    tool: String,
    arguments: Map<String, Value>,
    is_modern: bool,
    parent: Span,
}

impl PlainRead {
    /// Takes the call's parts out of `message` when it is one. `headers` may hold its trace's context.
    pub fn take(message: &mut Value, engine: &Engine, headers: Option<&HeaderMap>) -> Option<Self> {
        let (params, meta) = (message["params"].as_object()?, &message["params"]["_meta"]);
        let tool = params.get("name")?.as_str()?;
        let is_modern = meta.get(META_VERSION).is_some();
        let suits_era = !is_modern
            || meta[META_VERSION] == ProtocolVersion::V_2026_07_28.as_str()
                && meta[META_CAPABILITIES].as_object().is_some_and(|each| each.values().all(Value::is_object));
        let is_plain = message["jsonrpc"] == "2.0"
            && message["method"] == "tools/call"
            && (message["id"].is_i64() || message["id"].is_string())
            && params
                .iter()
                .all(|(key, part)| key == "name" || (key == "arguments" || key == "_meta") && part.is_object())
            && meta.get("progressToken").is_none();
        if !(is_plain && suits_era && engine.enabled_tool(tool)?.access == Access::Read) {
            return None;
        }
        let (tool, parent) = (tool.to_owned(), Span::of_client(meta.as_object(), headers));
        let arguments = message["params"]["arguments"].as_object_mut().map(std::mem::take).unwrap_or_default();
        Some(Self { id: message["id"].take(), tool, arguments, is_modern, parent })
    }

    /// The JSON-RPC response, unless the call was cancelled.
    pub async fn answer(self, server: &Server, caller: &Caller, cancel: &CancellationToken) -> Option<Vec<u8>> {
        let Self { id, tool, arguments, is_modern, parent } = self;
        // A read never asks.
        let consent = Consent::Unavailable;
        let call = Invocation { tool: &tool, arguments, caller, consent, cancel, progress: None, trace: None };
        let ended = AssertUnwindSafe(parent.around(Box::pin(server.engine.call(call)))).catch_unwind().await;
        if cancel.is_cancelled() {
            return None;
        }
        // As the SDK does, so that the client is not left waiting.
        let prose = || "The call failed on a fault in the server itself. Tell its operator.".to_owned();
        let mut outcome =
            ended.unwrap_or_else(|_| Outcome::Failed(Failure { kind: FailureKind::Failed, prose: prose() }));
        let (structured, size) = match &mut outcome {
            Outcome::Answered(answer) => {
                (Some(std::mem::replace(&mut answer.structured, Val::Null)), answer.text.len())
            }
            _ => (None, 0),
        };

        let mut json = Vec::with_capacity(3 * size + 512);
        append(&mut json, r#"{"jsonrpc":"2.0","id":"#, &id);
        match server.response(outcome, is_modern) {
            Ok(CallToolResponse::Complete(mut result)) => {
                result.structured_content = None;
                result.result_type = is_modern.then_some(rmcp::model::ResultType::COMPLETE);
                append(&mut json, r#","result":"#, &result);
            }
            Ok(other) => append(&mut json, r#","result":"#, &rmcp::model::ServerResult::from(other)),
            Err(error) => append(&mut json, r#","error":"#, &error),
        }
        if let Some(structured) = structured {
            // Written straight from the engine's value, as the result's last member.
            json.pop();
            json.extend_from_slice(br#","structuredContent":"#);
            value::write(&structured, &mut json);
            json.push(b'}');
        }
        json.push(b'}');
        Some(json)
    }
}

fn append(json: &mut Vec<u8>, key: &str, value: &impl Serialize) {
    json.extend_from_slice(key.as_bytes());
    serde_json::to_writer(json, value).expect("a response holds only JSON");
}
