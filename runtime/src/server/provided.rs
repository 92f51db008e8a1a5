//! Resources and prompts in MCP's terms. They have no `isError`, so a failure is a protocol error with its prose.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rmcp::ErrorData;
use rmcp::model::{
    CompleteRequestParams, CompleteResult, CompletionInfo, ContentBlock, GetPromptResult, PromptMessage, Reference,
    ResourceContents, Role,
};
use serde_json::json;

use crate::engine::{Caller, Contents, Engine, Failure, FailureKind, Prompted};

pub(crate) fn contents(uri: String, contents: Contents) -> ResourceContents {
    match contents {
        Contents::Text { media_type, text } => ResourceContents::text(text, uri).with_mime_type(media_type),
        Contents::Binary(file) => {
            ResourceContents::blob(BASE64_STANDARD.encode(file.bytes), uri).with_mime_type(file.media_type)
        }
    }
}

pub(crate) fn prompt(Prompted { description, resources, attachments, text }: Prompted) -> GetPromptResult {
    let resources = resources.into_iter().map(|(uri, held)| ContentBlock::resource(contents(uri, held)));
    let attachments = attachments.into_iter().enumerate().map(super::result::attachment);
    let blocks = resources.chain(attachments).chain([ContentBlock::text(text)]);
    let mut result = GetPromptResult::new(blocks.map(|block| PromptMessage::new(Role::User, block)).collect());
    result.description = description;
    result
}

pub(super) fn completion(
    engine: &Engine,
    caller: &Caller,
    CompleteRequestParams { r#ref, argument, .. }: CompleteRequestParams,
) -> Result<CompleteResult, ErrorData> {
    let values = match r#ref {
        Reference::Prompt(prompt) => engine.complete_prompt(caller, &prompt.name, &argument.name, &argument.value),
        Reference::Resource(template) => {
            engine.complete_resource(caller, &template.uri, &argument.name, &argument.value)
        }
        _ => None,
    };
    let mut values = values.ok_or_else(|| ErrorData::invalid_params("There is no such prompt or template.", None))?;
    let total = values.len();
    values.truncate(CompletionInfo::MAX_VALUES);
    let completion = CompletionInfo::with_pagination(values, total.try_into().ok(), total > CompletionInfo::MAX_VALUES);
    completion.map(CompleteResult::new).map_err(|reason| ErrorData::internal_error(reason, None))
}

/// `uri` is the resource that was asked for, if one was.
pub(super) fn error(Failure { kind, prose }: Failure, uri: Option<&str>) -> ErrorData {
    let data = uri.map(|uri| json!({ "uri": uri }));
    match kind {
        FailureKind::NotFound if uri.is_some() => ErrorData::resource_not_found(prose, data),
        FailureKind::NotFound | FailureKind::InvalidArguments => ErrorData::invalid_params(prose, data),
        _ => ErrorData::internal_error(prose, data),
    }
}
