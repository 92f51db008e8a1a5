//! Takes a document and gives its OpenAPI version, or says what else it seems to be.

use std::sync::Arc;

use serde_json::Value;

use super::{lenient, syntax};
use crate::diagnostic::{Diagnostic, Source, Span};

/// Later versions of OpenAPI 3 only add to 3.1, so they need no case of their own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Swagger2,
    OpenApi30,
    OpenApi31,
}

const GIVE_A_SPEC: &str = "give the path or URL of a Swagger 2.0 or OpenAPI 3 document, in JSON or YAML";

pub fn version(source: &Arc<Source>, document: &Value) -> Result<Version, Diagnostic> {
    let stated = ["openapi", "swagger", "swaggerVersion"]
        .into_iter()
        .find_map(|key| Some((key, lenient::text(&document[key])?)));
    let Some((key, number)) = stated else {
        return Err(by_text(source).unwrap_or_else(|| by_fields(source, document)));
    };
    let mut parts = number.trim().trim_start_matches('v').split('.');
    match (parts.next(), parts.next()) {
        (Some("2"), _) => Ok(Version::Swagger2),
        (Some("3"), None | Some("0")) => Ok(Version::OpenApi30),
        (Some("3"), _) => Ok(Version::OpenApi31),
        _ => {
            let message = format!("{} states `{key}: {number}`, a version that mcpgen does not read", source.name);
            let diagnostic = Diagnostic::error("unsupported-version", message);
            let diagnostic = diagnostic.fix("convert it to Swagger 2.0 or to OpenAPI 3.0, 3.1 or 3.2");
            Err(Diagnostic { span: syntax::find(source, key, 0), ..diagnostic })
        }
    }
}

/// Recognises what is neither JSON nor YAML.
pub fn by_text(source: &Arc<Source>) -> Option<Diagnostic> {
    let text = source.text.trim_start();
    let head = text[..text.floor_char_boundary(4096)].to_ascii_lowercase();
    let has_line = |starts: &[&str]| head.lines().any(|line| starts.iter().any(|start| line.starts_with(start)));
    let (what, fix) = match () {
        () if text.is_empty() => ("is empty", GIVE_A_SPEC),
        () if head.starts_with('<') && ["<html", "<!doctype html", "<body"].iter().any(|tag| head.contains(tag)) => (
            "seems to be an HTML page, such as a login page or a documentation viewer",
            "use the address of the raw JSON or YAML; if that needs a login, download it and give its path",
        ),
        () if head.starts_with('<') => ("seems to be XML, such as a WSDL file", GIVE_A_SPEC),
        () if head.starts_with("%pdf") => ("seems to be a PDF file", GIVE_A_SPEC),
        () if head.contains('\0') => ("seems to be a binary file, such as an archive", GIVE_A_SPEC),
        () if head.starts_with("#%raml") => ("seems to be a RAML document", "convert it to OpenAPI"),
        () if head.starts_with("format: 1a") => ("seems to be an API Blueprint", "convert it to OpenAPI"),
        () if head.starts_with("version https://git-lfs") => ("seems to be a Git LFS pointer", "run `git lfs pull`"),
        () if has_line(&["[server]", "[tools.", "[[expose]]"]) => {
            ("seems to be an intents file", "give the spec first, and this file after `--intents`")
        }
        () if has_line(&["syntax = \"proto"]) => ("seems to be a Protocol Buffers file", GIVE_A_SPEC),
        () if has_line(&["type query {", "schema {"]) => ("seems to be a GraphQL schema", GIVE_A_SPEC),
        () => return None,
    };
    Some(not_a_spec(source, what, fix))
}

fn by_fields(source: &Arc<Source>, document: &Value) -> Diagnostic {
    let has = |pointer: &str| document.pointer(pointer).is_some();
    let (what, fix) = match document {
        Value::Null => ("is empty", GIVE_A_SPEC),
        Value::Array(_) => ("seems to be a list of data", GIVE_A_SPEC),
        _ if !document.is_object() => ("seems to be plain text", GIVE_A_SPEC),
        _ if has("/info/_postman_id") || has("/collection/item") || (has("/info") && has("/item")) => {
            ("seems to be a Postman collection", "convert it to OpenAPI, for example with postman-to-openapi")
        }
        _ if has("/asyncapi") => ("seems to be an AsyncAPI document, which describes messages", GIVE_A_SPEC),
        _ if has("/overlay") => ("seems to be an OpenAPI Overlay", "list it under `[api] overlays` in the intents"),
        _ if has("/arazzo") => ("seems to be an Arazzo workflow", GIVE_A_SPEC),
        _ if has("/discoveryVersion") => ("seems to be a Google Discovery document", "convert it to OpenAPI"),
        _ if has("/log/entries") => ("seems to be a HAR recording", GIVE_A_SPEC),
        _ if has("/__export_format") => ("seems to be an Insomnia export", GIVE_A_SPEC),
        _ if has("/data/__schema") || has("/__schema") => ("seems to be a GraphQL schema", GIVE_A_SPEC),
        _ if has("/paths") => {
            ("has `paths` but no `openapi` or `swagger` field", "state its version at the top, as in `openapi: 3.0.3`")
        }
        _ if has("/$schema") || has("/properties") => ("seems to be a JSON Schema", GIVE_A_SPEC),
        _ if has("/error") || has("/errors") || has("/message") => ("seems to be a server's error reply", GIVE_A_SPEC),
        _ => ("seems to be other data, with no `openapi` or `swagger` field", GIVE_A_SPEC),
    };
    not_a_spec(source, what, fix)
}

fn not_a_spec(source: &Arc<Source>, what: &str, fix: &str) -> Diagnostic {
    Diagnostic::error("not-a-spec", format!("{} is not an OpenAPI spec: it {what}", source.name))
        .fix(fix)
        .at(&Span { source: source.clone(), range: 0..0 })
}
