//! Whether a request's headers are beyond reproach, so that it may be answered without the SDK's own checks.

use http::HeaderMap;
use http::header::{ACCEPT, CONTENT_TYPE};
use rmcp::model::ProtocolVersion;
use serde_json::Value;

use super::endpoint::PROTOCOL_VERSION;
use crate::server::direct::META_VERSION;

/// For a `tools/call`.
pub(super) fn suit(headers: &HeaderMap, message: &Value, is_modern: bool) -> bool {
    let header = |name: &str| {
        let mut values = headers.get_all(name).iter();
        values.next().filter(|_| values.next().is_none())?.to_str().ok()
    };
    let (params, version) = (&message["params"], header(PROTOCOL_VERSION));
    let stated_version = params["_meta"].get(META_VERSION);
    let suits_era = if is_modern {
        stated_version.and_then(Value::as_str) == version
            && header("mcp-method") == Some("tools/call")
            && header("mcp-name") == params["name"].as_str()
    } else {
        let is_known = ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| version == Some(known.as_str()));
        stated_version.is_none() && (is_known || !headers.contains_key(PROTOCOL_VERSION))
    };
    let accepts = |kind| header(ACCEPT.as_str()).is_some_and(|all| all.split(',').any(|one| one.trim() == kind));
    suits_era
        && header(CONTENT_TYPE.as_str()) == Some("application/json")
        && accepts("application/json")
        && accepts("text/event-stream")
}
