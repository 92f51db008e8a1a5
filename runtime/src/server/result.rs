//! An outcome in MCP's terms.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, ErrorCode, Implementation, MetaObject, ResourceContents,
};

use crate::answer::{Answer, Attachment};
use crate::engine::{Failure, FailureKind, Outcome};
use crate::value;

/// What models take as an image. Another kind in an image block would fail the host's whole request.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Modern results name their server.
pub(super) fn response(outcome: Outcome, server: Option<Implementation>) -> Result<CallToolResponse, ErrorData> {
    let meta = server.map(naming);
    match outcome {
        Outcome::Failed(Failure { kind: FailureKind::UnknownTool | FailureKind::InvalidState, prose }) => {
            Err(ErrorData::invalid_params(prose, None))
        }
        Outcome::Failed(Failure { kind: FailureKind::CannotAsk, prose }) if meta.is_some() => {
            let needed = serde_json::json!({ "requiredCapabilities": { "elicitation": {} } });
            Err(ErrorData::new(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, prose, Some(needed)))
        }
        Outcome::Ask { question, token } => {
            let mut result = super::consent::input_required(question, token);
            result.meta = meta;
            Ok(result.into())
        }
        outcome => {
            let mut result = tool_result(outcome);
            result.meta = meta;
            Ok(result.into())
        }
    }
}

pub(super) fn naming(server: Implementation) -> MetaObject {
    let mut meta = MetaObject::new();
    meta.insert("io.modelcontextprotocol/serverInfo".into(), serde_json::json!(server));
    meta
}

pub(crate) fn tool_result(outcome: Outcome) -> CallToolResult {
    match outcome {
        Outcome::Answered(answer) | Outcome::Replayed(answer) => {
            let Answer { text, structured, attachments } = answer;
            let blocks = attachments.into_iter().enumerate().map(attachment);
            let mut result = CallToolResult::success([ContentBlock::text(text)].into_iter().chain(blocks).collect());
            result.structured_content = Some(value::to_json(&structured));
            result
        }
        Outcome::Failed(Failure { prose, .. }) | Outcome::Ask { question: prose, .. } => {
            CallToolResult::error(vec![ContentBlock::text(prose)])
        }
    }
}

pub(super) fn attachment((index, Attachment { media_type, bytes }): (usize, Attachment)) -> ContentBlock {
    let data = BASE64_STANDARD.encode(bytes);
    if IMAGE_TYPES.contains(&media_type.as_str()) {
        ContentBlock::image(data, media_type)
    } else if media_type.starts_with("audio/") {
        ContentBlock::audio(data, media_type)
    } else {
        ContentBlock::resource(
            ResourceContents::blob(data, format!("attachment:{}", index + 1)).with_mime_type(media_type),
        )
    }
}
